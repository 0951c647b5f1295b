# Four small CUDA files and a Thrust sort, as a shared library.
VPATH = ..:../examples/saxpy:../examples/extension
OBJECTS = saxpy.o scale.o sort.o part1.o part2.o

libbench.so: $(OBJECTS)
	nvcc -arch=sm_90 -shared $^ -o $@
%.o: %.cu
	$(LAUNCHER) nvcc -O2 -arch=sm_90 -Xcompiler -fPIC -c $< -o $@
part1.cu part2.cu: part%.cu: ../cmake/part.cu.in
	sed s/@PART@/$*/ $< >$@
