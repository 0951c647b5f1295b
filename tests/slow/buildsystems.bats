#!/usr/bin/env bats
# Build systems that are slow under emulation, runs without namespaces, and a second builder.
load ../common
load ../projects/twice

setup() {
	enter_work_folder
	copy_twice
}

# cmake_without_namespaces WAY
cmake_without_namespaces() {
	cmake_inside "$1" --isolation=none
	check_cmake_output /usr/local/cuda
}

@test "Meson builds and tests a CUDA project" {
	meson_inside
}

@test "libtool builds and installs a CUDA library, with namespaces and without" {
	local isolation
	crossbox run --exec=trace -- autoreconf -i
	for isolation in namespace none; do
		mkdir "$isolation"
		# shellcheck disable=SC2016
		crossbox run --exec=trace --isolation="$isolation" --chdir "$isolation" -- \
			sh -ec '../configure; make; ./main; make install DESTDIR="$PWD/stage"'
		crossbox audit "$isolation"/stage/usr/local/{bin/main,lib/libtwice.so.0}
	done
}

@test "without namespaces: CMake's CUDA language" {
	cmake_without_namespaces language
}

@test "without namespaces: FindCUDAToolkit" {
	cmake_without_namespaces toolkit
}

@test "without namespaces: the legacy FindCUDA" {
	cmake_without_namespaces legacy
}

@test "without namespaces: Meson" {
	meson_inside --isolation=none
}

@test "one lock gives the same bytes from another store, whatever its path" {
	local build=(nvcc -arch=sm_80 -g -lineinfo main.c twice.cu -o main)
	local other="$BATS_TEST_TMPDIR/störe, two" isolation

	printf '[box]\nformat = 1\nfrom = cuda13.0\n' >crossbox.ini
	crossbox lock
	crossbox run -- "${build[@]}"
	mv main first
	mkdir scratch
	export CROSSBOX_STORE=$other TMPDIR=$PWD/scratch
	crossbox run --uid 4321 --hostname other --env TMPDIR -- "${build[@]}"
	cmp first main

	build=(nvcc -arch=sm_80 -c twice.cu)
	for isolation in namespace none; do
		crossbox run --isolation="$isolation" -- "${build[@]}"
		mv twice.o "$isolation.o"
	done
	cmp namespace.o none.o
}
