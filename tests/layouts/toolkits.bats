#!/usr/bin/env bats
# The default box's toolkit, as build systems see it.
load ../common
load ../support/toolkits

setup() {
	enter_work_folder
}

@test "the toolkit has the usual shape, and only relative links that lead somewhere" {
	crossbox run --chdir /usr/local/cuda -- ls lib64/libcudart.so lib64/stubs/libcuda.so.1 \
		targets/{sbsa,aarch64}-linux/{include/cuda.h,lib/libcudart_static.a} \
		nvvm/lib64/libnvvm.so version.json
	run -0 crossbox run -- find /usr/local/cuda/ -xtype l -o -lname '/*'
	same "$output" ""
}

@test "programs run with either runtime, and find no driver" {
	check_runtimes 13.0
}

@test "the driver's stub serves links and no run" {
	check_driver_stub
}

@test "CMake's CUDA language and FindCUDAToolkit work" {
	check_cmake_language 13.0
}

@test "Meson's CUDA support works" {
	write_cuda_program
	write_driver_program
	cat >meson.build <<'MESON'
project('p', 'c', 'cuda')
executable('main', 'main.cu')
executable('driver', 'driver.c', dependencies: dependency('cuda', modules: ['cuda']))
MESON
	crossbox run -- sh -ec 'meson setup out; ninja -C out'
	same "$(crossbox run -- out/main)" "13.0 no driver"
	crossbox audit out/main out/driver
}

@test "cudaLibrary_t is there" {
	compile_new_api
}

@test "gcc --coverage links and runs" {
	echo 'int main(void) { return 0; }' >main.c
	crossbox run -- sh -ec 'gcc --coverage main.c -o main; ./main'
	test -s main.gcda
}

@test "a toolkit that rejects the box's gcc is refused before the build" {
	mkdir -p old/include
	echo '#define CUDA_VERSION 11080' >old/include/cuda.h
	refused "pairs CUDA 11.8 with gcc 12" crossbox run --layer old /usr/local/cuda -- true
}

@test "the toolkit has the profiler's headers, NVTX, NVML and its stub, cuobjdump and nvdisasm" {
	check_small_parts
}

@test "--with cuda: adds a library of the toolkit's own update" {
	echo '#include <nvFatbin.h>
		int main(void) { unsigned major, minor; nvFatbinVersion(&major, &minor); return major * 10 + minor; }' >main.c
	run -130 crossbox run --with cuda:nvfatbin -- sh -ec 'nvcc main.c -lnvfatbin -o main; ./main'
	update() { jq -r '.layers[].files[] | select(.package == "cuda-toolkit").version' "$@" | sort -u; }
	same "$(update "$CROSSBOX_STORE"/v1/locks/{cuda13.0,with-*}.lock)" "$(update "$CROSSBOX_STORE"/v1/locks/cuda13.0.lock)"
}

@test "an unknown release or part lists those that exist" {
	refused 'cuda12.4, cuda12.6, cuda12.8, cuda12.9, cuda13.0' crossbox run --box cuda12.5 -- true
	refused 'there are manylinux_2_28-cuda12.6, ' crossbox run --box manylinux_2_28-cuda11.8 -- true
	refused 'cublas, cufft, cufile' crossbox run --with cuda:blas -- true
	refused 'has no CUDA toolkit' crossbox run --box debian12 --with cuda:cublas -- true
	refused "'cuda:' lacks a name" crossbox run --with cuda: -- true
}

@test "a release that is newer than the list is a box too" {
	refused '--offline forbids' crossbox run --offline --box manylinux_2_28-cuda13.42 -- true
}
