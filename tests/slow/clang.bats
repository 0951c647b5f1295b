#!/usr/bin/env bats
# From a musl root: nvcc, and Clang as the CUDA compiler with the box's ptxas and fatbinary.
load ../common
load ../projects/twice

setup() {
	enter_work_folder
	copy_twice
}

@test "nvcc compiles relocatable device code from musl-host" {
	printf '[box]\nformat = 1\nfrom = musl-host\n' >crossbox.ini
	crossbox run -- sh -ec 'nvcc -arch=sm_80 -dc twice.cu; nvcc -arch=sm_80 main.c twice.o -o main'
	same "$(crossbox run -- ./main)" "42 with CUDA 13000"
	passes_audit sm_80 main
}

@test "Clang compiles it with the twins of ptxas and fatbinary" {
	cp "$PROJECT/tests/projects/clang.ini" crossbox.ini
	run -0 crossbox run --stats -- clang++ --target=aarch64-linux-gnu \
		--sysroot=/opt/aarch64-linux-gnu --cuda-path=/opt/aarch64-linux-gnu/usr/local/cuda \
		--offload-arch=sm_80 --no-offload-new-driver -fgpu-rdc -c twice.cu
	ran_as twin ptxas "$output"
	ran_as twin fatbinary "$output"
	crossbox run -- nvcc -arch=sm_80 main.c twice.o -o main
	same "$(crossbox run -- ./main)" "42 with CUDA 11080"
	passes_audit sm_80 main
}

@test "CMake takes Clang as its CUDA compiler" {
	cp "$PROJECT/tests/projects/clang.ini" crossbox.ini
	crossbox run --exec=trace -- cmake -G Ninja -B out -DWAY=language -DCMAKE_SYSTEM_NAME=Linux \
		-DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_SYSROOT=/opt/aarch64-linux-gnu \
		-DCMAKE_CROSSCOMPILING_EMULATOR=env -DCMAKE_CUDA_COMPILER=clang++ \
		-DCMAKE_CUDA_COMPILER_TARGET=aarch64-linux-gnu -DCMAKE_CUDA_FLAGS=--no-offload-new-driver
	crossbox run -- ninja -C out
	same "$(crossbox run -- out/main)" "42 with CUDA 11080"
}
