#!/usr/bin/env bats
# matrix over the shipped toolkits. The older two download about 2.5 GB.
load ../common

@test "a file that uses cudaLibrary_t fails on the old toolkits and passes on CUDA 13" {
	enter_work_folder
	crossbox pull cuda11.8 cuda12.4
	echo 'cudaLibrary_t library;' >new.cu
	run -1 crossbox matrix --box cuda11.8 --box cuda12.4 --box cuda13.0 --logs ../logs -- \
		nvcc -arch=sm_80 -c new.cu
	[[ ${lines[1]} =~ ^cuda11.8\ +fail.*\"cudaLibrary_t\"\ is\ undefined ]]
	[[ ${lines[2]} =~ ^cuda12.4\ +fail.*\"cudaLibrary_t\"\ is\ undefined ]]
	[[ ${lines[3]} =~ ^cuda13.0\ +pass ]]
	same "$(ls -A)" new.cu
}
