#!/usr/bin/env bats
# `crossbox wrap`: the box's tools for the host's build systems.
load ../common
load ../projects/twice

setup() {
	enter_work_folder
	copy_twice
	ARM=$BATS_TEST_TMPDIR/arm
	crossbox wrap "$ARM"
}

@test "the commands build a CUDA program, and the runner runs it" {
	"$ARM/bin/nvcc" -arch=sm_80 -c twice.cu
	"$ARM/bin/aarch64-linux-gnu-ar" rc libtwice.a twice.o
	"$ARM/bin/cc" -c main.c
	"$ARM/bin/g++" main.o libtwice.a -L"$ARM/lib64" -lcudart -o main
	same "$("$ARM/bin/crossbox-run" ./main)" "42 with CUDA 13000"
	run -3 "$ARM/bin/crossbox-run" sh -c 'exit 3'
}

@test "the commands keep their box and store, whatever the caller's are" {
	echo 'not a box file' >crossbox.ini
	same "$(env -i CROSSBOX_BOX=none CROSSBOX_STORE=/none "$ARM/bin/gcc" -dumpmachine)" \
		aarch64-linux-gnu
}

@test "the options reach the commands" {
	mkdir sdk
	echo '#define FROM_SDK 1' >sdk/sdk.h
	crossbox wrap --layer sdk /usr/local/include --env "NOTE=it's set" --emulate "$ARM"
	cd /
	echo '#include <sdk.h>' | "$ARM/bin/cpp" >/dev/null
	same "$("$ARM/bin/crossbox-run" printenv NOTE)" "it's set"
}

@test "a header that only the host has is not found" {
	test -f /usr/include/seccomp.h
	run -1 "$ARM/bin/gcc" -I/usr/include -E -xc - <<<'#include <seccomp.h>'
	contains "$output" "seccomp.h: No such file"
}

@test "a command never finds itself on PATH" {
	local most=$(($(grep -ls "^Uid:.$UID\b" /proc/[0-9]*/task/*/status | wc -l) + 200))
	local limited=(timeout 120 prlimit --nproc="$most" env PATH="$ARM/bin")

	"${limited[@]}" gcc probe.c -o probe
	"${limited[@]}" gcc -B"$ARM/bin" probe.c -o probe
	"${limited[@]}" nvcc -ccbin "$ARM/bin/g++" -arch=sm_80 -c twice.cu
	printf '#!/bin/sh\nexec "%s/bin/crossbox-run" only-here\n' "$ARM" >"$ARM/bin/only-here"
	chmod +x "$ARM/bin/only-here"
	run -127 "${limited[@]}" only-here
}

@test "the commands work where ptrace and namespaces are refused" {
	run -0 restricted docker-no-ptrace "$ARM/bin/nvcc" -ccbin "$ARM/bin/g++" probe.c -o probe
	same "$output" ""
	same "$(restricted docker-no-ptrace "$ARM/bin/crossbox-run" ./probe)" aarch64
}

@test "CMake's CUDA language uses the box's toolkit" {
	cmake_outside language "$ARM"
}

@test "FindCUDAToolkit finds the box's toolkit" {
	cmake_outside toolkit "$ARM"
}

@test "the legacy FindCUDA finds the box's toolkit" {
	cmake_outside legacy "$ARM"
}

@test "Meson builds and tests with the cross file" {
	meson_outside "$ARM"
}

@test "the folder follows its box when the view is gone" {
	ln -sfn "$BATS_TEST_TMPDIR/v1/views/collected/root" "$ARM/root"
	test ! -e "$ARM/include/cuda.h"
	"$ARM/bin/gcc" -I"$ARM/include" -c runtime.c
}

@test "CMake refuses a build folder from before a change of the box" {
	mkdir sdk
	touch sdk/one.h
	crossbox wrap --layer sdk /opt/sdk "$ARM"
	echo 'cmake_minimum_required(VERSION 3.18)
		project(empty NONE)' >CMakeLists.txt
	cmake -B out --toolchain "$ARM/toolchain.cmake"
	touch sdk/two.h
	run -1 cmake -B out
	contains "$output" "cmake --fresh"
	cmake -B out --toolchain "$ARM/toolchain.cmake" --fresh
}

@test "a command says what to do when crossbox or its folder has moved" {
	mkdir installed
	cp -R "$BUILD"/{crossbox,crossbox-fetch,boxes} installed
	installed/crossbox wrap other
	rm -r installed
	refused "run \`crossbox wrap\`" other/bin/gcc --version
	mv "$ARM" moved
	refused "run \`crossbox wrap\`" moved/bin/gcc --version
	crossbox wrap moved
	moved/bin/gcc --version
}

@test "files that are not crossbox's are neither replaced nor removed" {
	mkdir -p mine/bin
	echo mine >mine/bin/g++
	refused "did not write it" crossbox wrap mine
	same "$(find mine ! -type d)" mine/bin/g++
	ln -sf "$PWD/absent" mine/bin/g++
	refused "did not write it" crossbox wrap mine
	mv mine/bin/g++ mine/bin/other
	cp "$ARM/toolchain.cmake" mine/copy.cmake
	crossbox wrap mine
	test -L mine/bin/other -a -f mine/copy.cmake
}

@test "a box without CUDA leaves no nvcc and no toolkit behind" {
	crossbox wrap --box debian12 "$ARM"
	test ! -e "$ARM/bin/nvcc" -a ! -L "$ARM/lib64" -a -x "$ARM/bin/gcc"
	run -1 grep nvcc "$ARM/toolchain.cmake" "$ARM/meson.ini"
}

@test "what cannot work is refused" {
	refused "needs namespaces" crossbox wrap --exec=binfmt other
	refused "has no gcc" crossbox wrap --box emulator other
	refused "cannot name" crossbox wrap 'one;two'
	refused "cannot write" crossbox wrap main.c
}
