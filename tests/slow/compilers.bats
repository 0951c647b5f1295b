#!/usr/bin/env bats
# The twins that --with brings along.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	LLVM=(--with clang-22 --with lld-22)
}

# only_twins TOOLS OPTION... -- COMMAND...: verify passes, and none of those tools is emulated.
only_twins() {
	local report tool
	crossbox verify "${@:2}"
	report=$(crossbox run --stats "${@:2}" 2>&1)
	for tool in $1; do
		ran_as twin "$tool" "$report"
		fails ran_as qemu "$tool" "$report" 2>/dev/null
	done
}

@test "gfortran" {
	cp "$PROJECT/tests/bench/fortran/solve.f90" .
	only_twins f951 --with gfortran -- gfortran -O3 -g solve.f90
	same "$(crossbox run --with gfortran -- ./a.out)" ' T'
}

@test "Clang and lld build for Arm with no flag, also with LTO" {
	echo '#include <iostream>
		int main() { std::cout << (char(-1) > 0) << sizeof(long double); }' >a.cc
	only_twins 'clang lld' "${LLVM[@]}" -- clang++-22 -O2 -g -flto -fuse-ld=lld a.cc
	same "$(crossbox run -- ./a.out)" 116
}

@test "Clang is replayed until a header, or the list of gcc's releases, changes; not with the time or a precompiled header" {
	cached() { sleep 0.05 && crossbox run "${LLVM[@]}" --cache cache --stats "$@" 2>&1; }
	mkdir -p first second gcc/lib/gcc/aarch64-linux-gnu/12
	touch gcc/lib/gcc/aarch64-linux-gnu/12/crtbegin.o
	echo '#include "value.h"
		int main() { int unused; return VALUE; }' >a.cc
	for step in 'second 1' 'second 2' 'first 3'; do
		echo "#define VALUE ${step#* }" >"${step% *}/value.h"
		for outcome in '0 hit, 1 kept' '1 hit, 0 kept'; do
			run -0 cached -- clang++-22 -Wall -g -MD -Ifirst -Isecond -c a.cc
			contains "$output" "$outcome"
			contains "$output" 'unused variable'
		done
		contains "$(cat a.d)" "${step% *}/value.h"
		run "-${step#* }" crossbox run -- sh -c 'gcc a.o && ./a.out'
	done
	for release in 12 13; do
		mkdir -p gcc/include/c++/$release gcc/lib/gcc/aarch64-linux-gnu/$release
		touch gcc/lib/gcc/aarch64-linux-gnu/$release/crtbegin.o
		echo "release$release" >gcc/include/c++/$release/which
		echo '#include <which>' >b.cc
		contains "$(cached -- clang++-22 --gcc-toolchain=gcc -E b.cc)" "release$release"
	done
	echo 'const char *now = __TIME__;' >c.c
	contains "$(cached -- clang-22 -c c.c)" 'it uses the date or the time'
	contains "$(cached -- clang-22 -c first/value.h)" 'it uses a precompiled header'
}

@test "Clang folds math and NaNs as on Arm" {
	for n in $(seq 300); do
		echo "double f$n(void) { return __builtin_tan($n.3) + __builtin_sinh(0.$n) + __builtin_log10($n.7); }"
	done >a.c
	echo 'double g(void) { return __builtin_sqrt(-1) + __builtin_fmod(1, 0); }' >>a.c
	crossbox verify "${LLVM[@]}" -- clang-22 -O2 -fno-math-errno -c a.c
}

@test "Clang's notes on unsafe buffers, which it orders by address, are the foreign program's" {
	echo 'void f(int *p) { *(p + 1) = 1; *(p + 2) = 1; *(p + 3) = 1; }' >a.cpp
	run -0 crossbox run --stats "${LLVM[@]}" -- clang++-22 -fsyntax-only -Wunsafe-buffer-usage -fsafe-buffer-usage-suggestions a.cpp
	ran_as qemu clang "$output"
}

@test "Clang is the CUDA compiler in the default box, alone and under CMake" {
	cp -R "$PROJECT"/examples/{saxpy,report.h} .
	only_twins 'clang ptxas' "${LLVM[@]}" -- clang++-22 --offload-arch=sm_90 -cuid=1 --cuda-device-only -c saxpy/saxpy.cu -o a.cubin
	crossbox run "${LLVM[@]}" -- clang++-22 --offload-arch=sm_90 saxpy/saxpy.cu -L/usr/local/cuda/lib64 -lcudart -o saxpy/saxpy
	passes_audit sm_90 saxpy/saxpy
	printf '%s\n' 'cmake_minimum_required(VERSION 3.25)' 'project(p CUDA)' 'add_executable(p saxpy/saxpy.cu)' >CMakeLists.txt
	crossbox run "${LLVM[@]}" -- sh -ec 'cmake -B b -DCMAKE_CUDA_COMPILER=clang++-22 -DCMAKE_CUDA_ARCHITECTURES=90 -DCMAKE_CUDA_FLAGS=--offload-arch=sm_90; make -C b'
	passes_audit sm_90 b/p
}
