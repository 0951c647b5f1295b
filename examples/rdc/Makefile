NVCCFLAGS = -arch=sm_90 -rdc=true

rdc: main.o polynomial.o
	nvcc $(NVCCFLAGS) $^ -o $@

%.o: %.cu polynomial.h
	nvcc $(NVCCFLAGS) -c $< -o $@
