# What every CUDA box has to do. Each function works in the box that CROSSBOX_BOX chooses.

write_cuda_program() {
	cat >main.cu <<'SOURCE'
#include <cstdio>
__global__ void kernel(int *p) { *p = 1; }
int main()
{
	int count;
	bool no_driver = cudaGetDeviceCount(&count) == cudaErrorInsufficientDriver;
	printf("%d.%d %s\n", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10,
	       no_driver ? "no driver" : "driver");
}
SOURCE
}

write_driver_program() {
	cat >driver.c <<'SOURCE'
#include <cuda.h>
int main(void)
{
	CUdeviceptr p = 0;
	cuMemAlloc(&p, 1);
	cuMemcpyDtoD(p, p, 1);
	cuStreamSynchronize(0);
	return cuInit(0);
}
SOURCE
}

# check_runtimes RELEASE
check_runtimes() {
	write_cuda_program
	crossbox run -- sh -ec 'nvcc -arch=sm_80 -c main.cu
		nvcc -arch=sm_80 main.o -o static; nvcc -arch=sm_80 -cudart shared main.o -o shared'
	same "$(crossbox run -- ./static)" "$1 no driver"
	same "$(crossbox run -- ./shared)" "$1 no driver"
	passes_audit libcudart.so static shared
}

check_driver_stub() {
	local status=0
	write_driver_program
	echo 'int call(void); int main(void) { return call(); }' >user.c
	crossbox run -- sh -e <<'SCRIPT'
nvcc -arch=sm_80 driver.c -lcuda -o by-nvcc
gcc -I"$CUDA_HOME/include" -DCUDA_API_PER_THREAD_DEFAULT_STREAM driver.c -lcuda -o by-gcc
gcc -I"$CUDA_HOME/include" -Dmain=call -shared -fPIC driver.c -lcuda -o libcall.so
gcc user.c -L. -lcall -o indirect
SCRIPT
	crossbox audit by-nvcc by-gcc indirect libcall.so
	contains "$(crossbox run -- ./by-gcc 2>&1)" "libcuda.so.1: cannot open"
	crossbox run --env LD_LIBRARY_PATH=/usr/local/cuda/lib64/stubs -- ./by-gcc || status=$?
	same "$status" 34
}

# check_cmake RELEASE: builds the CMakeLists.txt on standard input, whose program is `main`.
check_cmake() {
	write_cuda_program
	write_driver_program
	{ echo 'cmake_minimum_required(VERSION 3.18)' && cat; } >CMakeLists.txt
	crossbox run -- sh -ec 'cmake -G Ninja -B out -DCMAKE_CUDA_ARCHITECTURES=80; ninja -C out'
	same "$(crossbox run -- out/main)" "$1 no driver"
	crossbox audit out/main out/driver
}

# check_cmake_language RELEASE
check_cmake_language() {
	check_cmake "$1" <<CMAKE
project(p C CXX)
enable_language(CUDA)
find_package(CUDAToolkit $1 REQUIRED)
if(TARGET CUDA::cublas)
	message(FATAL_ERROR "found a cuBLAS that is not there")
endif()
add_executable(main main.cu)
add_executable(driver driver.c)
target_link_libraries(driver CUDA::cuda_driver CUDA::cudart)
CMAKE
}

# check_cmake_legacy RELEASE
check_cmake_legacy() {
	check_cmake "$1" <<CMAKE
project(p C CXX)
find_package(CUDA $1 REQUIRED)
cuda_add_executable(main main.cu OPTIONS -arch=sm_80)
cuda_add_executable(driver driver.c)
target_link_libraries(driver cuda)
CMAKE
}

compile_new_api() {
	echo 'cudaLibrary_t library;' >new.cu
	crossbox run -- nvcc -arch=sm_80 -c new.cu
}

check_small_parts() {
	cat >parts.cu <<'SOURCE'
#include <cstdio>
#include <cuda.h>
#include <cudaProfiler.h>
#include <cuda_profiler_api.h>
#include <nvml.h>
#include <nvtx3/nvToolsExt.h>
__global__ void kernel(int *p) { *p = 1; }
int main()
{
	nvtxRangePushA("range");
	printf("%d %d\n", cuProfilerStart(), nvmlInit());
	return !*nvmlErrorString(NVML_ERROR_DRIVER_NOT_LOADED);
}
SOURCE
	# shellcheck disable=SC2016 # the box's shell expands it
	run -0 crossbox run -- sh -ec 'nvcc -arch=sm_80 -c parts.cu; nvcc -arch=sm_80 parts.o -lcuda -lnvidia-ml -o parts
		cuobjdump -xelf all parts.o; nvdisasm parts*.cubin; LD_LIBRARY_PATH=$CUDA_HOME/lib64/stubs ./parts'
	# shellcheck disable=SC2154 # run sets it
	contains "$output" _Z6kernelPi
	contains "$output" '34 9'
}
