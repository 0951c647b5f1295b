#!/usr/bin/env bats
# The older toolkits, and libraries added to a box. These download about 2.5 GB.
load ../common
load ../support/toolkits

setup_file() {
	crossbox pull cuda11.8 cuda12.4
}

setup() {
	enter_work_folder
}

# in_old_boxes CHECK: runs `CHECK RELEASE` in each, in a folder of its own.
in_old_boxes() {
	local release
	for release in 11.8 12.4; do
		mkdir "$BATS_TEST_TMPDIR/$release"
		cd "$BATS_TEST_TMPDIR/$release" || return
		CROSSBOX_BOX=cuda$release "$1" "$release"
	done
}

check_twins() {
	local stats tool
	write_cuda_program
	stats=$(crossbox run --stats -- nvcc -arch=sm_80 main.cu -o main 2>&1)
	for tool in nvcc ptxas cudafe++ fatbinary nvlink cicc; do
		ran_as twin "$tool" "$stats"
	done
}

check_thrust() {
	echo '#include <thrust/device_vector.h>
		#include <cub/cub.cuh>
		#include <cuda/std/atomic>' >headers.cu
	crossbox run -- nvcc -arch=sm_80 -M headers.cu >/dev/null
}

check_relocated() {
	write_cuda_program
	crossbox run --isolation=none -- nvcc -arch=sm_80 main.cu -o main
	same "$(crossbox run --isolation=none -- ./main)" "$1 no driver"
}

check_old_api() {
	run ! compile_new_api
	contains "$output" '"cudaLibrary_t" is undefined'
}

# check_cublas MAJOR: the box file on standard input adds cuBLAS.
check_cublas() {
	cat >crossbox.ini
	cat >main.cu <<'SOURCE'
#include <cstdio>
#include <cublas_v2.h>
int main()
{
	int major = 0;
	cublasGetProperty(MAJOR_VERSION, &major);
	printf("%d\n", major);
}
SOURCE
	crossbox run -- nvcc main.cu -lcublas -o main
	same "$(crossbox run -- ./main)" "$1"
	crossbox audit main
	run -1 crossbox audit --box default main
}

@test "programs run with either runtime, and find no driver" {
	in_old_boxes check_runtimes
}

@test "NVIDIA's tools run as twins" {
	in_old_boxes check_twins
}

@test "a file that shows what va_list is gets the answer of the aarch64 front ends" {
	echo 'template <int> __global__ void k() {} void f() { k<sizeof(__builtin_va_list)><<<1, 1>>>(); }' >list.cu
	crossbox run --box cuda11.8 -- nvcc -c --keep list.cu
	contains "$(cat list.ptx)" '.entry _Z1kILi8EEvv'
	contains "$(cat list.cudafe1.cpp)" 'k< 8>'
}

@test "classes from the twin and from qemu link together, and have the same debug code" {
	echo 'struct P { float x; __device__ P(float); __device__ ~P(); };' >p.h
	echo '__device__ P::P(float v) : x(v) {} __device__ P::~P() {}' >p.cu
	echo '__global__ void k(float *x) { *x = P(*x).x; } int main() {}' >main.cu
	crossbox run --box cuda12.4 -- nvcc -include p.h -dc p.cu
	crossbox run --box cuda12.4 --emulate -- nvcc -include p.h -dc main.cu
	crossbox run --box cuda12.4 -- nvcc p.o main.o
	crossbox verify --box cuda12.4 -- nvcc -include p.h -G -dc p.cu main.cu
}

@test "Thrust, CUB and libcu++ are there" {
	in_old_boxes check_thrust
}

@test "the driver's stub serves links and no run" {
	in_old_boxes check_driver_stub
}

@test "the small parts are there" {
	in_old_boxes check_small_parts
}

check_added_part() {
	echo '#include <nvrtc.h>
		#include <stdio.h>
		int main(void) { int major, minor; nvrtcVersion(&major, &minor); printf("%d.%d", major, minor); }' >main.c
	same "$(crossbox run --with cuda:nvrtc -- sh -ec 'nvcc main.c -lnvrtc -o main; ./main')" "$1"
}

@test "--with cuda: adds Debian's library of the same release" {
	in_old_boxes check_added_part
}

@test "later releases of CUDA 13 have twins that give what emulation gives" {
	for release in 13.1 13.5; do
		mkdir "$BATS_TEST_TMPDIR/$release"
		cd "$BATS_TEST_TMPDIR/$release"
		export CROSSBOX_BOX=cuda$release
		check_twins $release
		check_small_parts
		check_added_part $release
		cp -R "$PROJECT"/examples/{rdc,report.h} .
		crossbox verify -- sh -ec 'nvcc -arch=sm_90 main.cu -o main; make -C rdc'
	done
}

@test "the toolkits work where they lie in the store" {
	in_old_boxes check_relocated
}

@test "CMake's CUDA language and FindCUDAToolkit work" {
	in_old_boxes check_cmake_language
}

@test "CMake's legacy FindCUDA works" {
	CROSSBOX_BOX=cuda11.8 check_cmake_legacy 11.8
}

@test "cudaLibrary_t is missing" {
	in_old_boxes check_old_api
}

@test "gcc 11 is the compiler of cuda11.8 under each name" {
	for name in gcc g++ cc c++ aarch64-linux-gnu-gcc; do
		same "$(crossbox run --box cuda11.8 -- "$name" -dumpversion)" 11
	done
}

@test "a box file adds cuBLAS from NVIDIA's wheel" {
	check_cublas 13 <<'BOX'
[box]
format = 1
from = cuda13.0

[layer cublas]
source = wheel
packages = nvidia-cublas==13.0.2.14
layout = cuda
BOX
}

@test "a box file adds cuBLAS from Debian's packages" {
	check_cublas 12 <<'BOX'
[box]
format = 1
from = cuda12.4

[layer cublas]
source = apt
suite = trixie
components = non-free
packages = libcublas12 libcublaslt12
depends = no
subdir = usr
layout = cuda
BOX
}
