#!/usr/bin/env bats
# The default box's toolkit, as build systems see it.
load common
load toolkits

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
