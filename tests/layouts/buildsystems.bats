#!/usr/bin/env bats
# Build systems inside a box, and what makes a build independent of its builder.
# toolkits.bats has CMake's CUDA language and the driver's stub.
load ../common
load ../projects/twice

setup() {
	enter_work_folder
	copy_twice
}

@test "FindCUDAToolkit works without the CUDA language" {
	cmake_inside toolkit
	check_cmake_output /usr/local/cuda
}

@test "the legacy FindCUDA works" {
	cmake_inside legacy
	check_cmake_output /usr/local/cuda
}

@test "-arch=native gets advice, and an architecture by name gets none" {
	run crossbox run -- nvcc -arch=native --dryrun -c twice.cu
	contains "$output" "-arch=sm_90"
	run crossbox run -- nvcc --gpu-architecture native --dryrun -c twice.cu
	contains "$output" "a box sees none"
	run -0 crossbox run -- nvcc -arch=sm_80 --dryrun -c twice.cu
	lacks "$output" "crossbox:"
}

@test "user, host name, TMPDIR and time zone do not reach the output" {
	local build=(nvcc -arch=sm_80 -g -lineinfo main.c twice.cu -o main)

	crossbox run -- "${build[@]}"
	mv main first
	crossbox run --uid 4321 --gid 4321 --hostname other --env TMPDIR=/var/tmp --env TZ=UTC-9 -- \
		"${build[@]}"
	cmp first main
}
