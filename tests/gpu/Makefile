# Builds into the working folder, in a box or outside.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
EXAMPLES = $(HERE)../../examples
NVCC = nvcc -O2 -arch=$(ARCH)
ARCH = sm_90
EACH_RUNTIME = saxpy thrust rdc generator runtime

all: $(EACH_RUNTIME:=-static) $(EACH_RUNTIME:=-shared) driver libraries speed

saxpy.a: $(EXAMPLES)/saxpy/saxpy.cu
thrust.a: $(EXAMPLES)/thrust/sort.cu
runtime.a: $(HERE)runtime.cu
saxpy.a thrust.a runtime.a:
	$(NVCC) -lib $^ -o $@
rdc.a generator.a:
	cp -R $(EXAMPLES)/$(@:.a=) $(EXAMPLES)/report.h .
	$(MAKE) -C $(@:.a=)
	$(NVCC) -lib -rdc=true $(@:.a=)/*.cu -o $@
%-static: %.a
	$(NVCC) $< -o $@
%-shared: %.a
	$(NVCC) -cudart shared $< -o $@
driver: $(HERE)driver.cu
	$(NVCC) -cudart none -x c++ $< -lcuda -lnvrtc -lnvidia-ml -o $@
libraries speed: %: $(HERE)%.cu
	$(NVCC) $< -lcublas -lcublasLt -lcufft -lcurand -lcusparse -lcusolver -o $@
