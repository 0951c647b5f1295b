#!/usr/bin/env bats
# --gpu, on a machine that need have none. tests/gpu/check is for one that has.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

OWN=$PROJECT/tests/gpu/own

# own_box NAME: a box in which the native libNAME.so.1 of this folder's NAME.c and NAME.h is a twin.
own_box() {
	mkdir -p native include
	cp "$1.h" include
	cc -O1 -w -Wno-psabi -shared -fPIC -Wl,-soname,"lib$1.so.1" "$1.c" -o "native/lib$1.so.1"
	cat >crossbox.ini <<BOX
[box]
format = 1
from = default

[layer headers]
source = dir
path = include
mount = /usr/local/include

[layer own-twins]
source = dir
path = native
role = gpu
headers = $1.h
BOX
}

setup_file() {
	export CROSSBOX_GPU_DRIVER=none FILES=$BATS_FILE_TMPDIR/files
	mkdir -p "$FILES"/{own,driver}
	cc -shared -fPIC -Wl,-Bsymbolic "$OWN/driver.c" -o "$FILES/driver/libcuda.so.580.1.2"
	ln -s libcuda.so.580.1.2 "$FILES/driver/libcuda.so.1"
	cd "$FILES/own" || return
	cp "$OWN"/* .
	own_box own
	crossbox run --gpu -- gcc caller.c -L/usr/local/cuda/lib64 -l:libown.so.1 -o caller
	cd "$FILES" || return
	echo '#include <cstdio>
		__global__ void kernel() {}
		int main() { int version = 0; cudaRuntimeGetVersion(&version); kernel<<<1, 1>>>();
			const char *name = cudaGetErrorName(cudaGetLastError());
			FILE *maps = fopen("/proc/thread-self/maps", "r"); char line[999]; bool is_native = false;
			while (fgets(line, sizeof line, maps)) is_native |= !!strstr(line, "gpu-cuda/lib/libcudart");
			printf("%d %s %d %d", CUDART_VERSION, name, cudaCreateChannelDesc<float2>().y, is_native); }' >runtime.cu
	crossbox run -- sh -ec 'nvcc -c runtime.cu; nvcc runtime.o -o static; nvcc -cudart shared runtime.o -o shared
		strip static -o stripped'
}

setup() {
	enter_work_folder
	NO_DRIVER='13000 cudaErrorInsufficientDriver 32 1'
}

own() {
	cd "$FILES/own" && crossbox run --gpu "${@:2}" -- ./caller "$1"
}

with_driver() {
	CROSSBOX_GPU_DRIVER=$FILES/driver "$@"
}

@test "every kind of argument and result arrives, in calls and in callbacks" {
	python3 "$OWN/signatures.py" 1 300
	own_box made
	cc -w -Wno-psabi main.c native/libmade.so.1 -o expected
	crossbox run --gpu -- sh -ec 'gcc -w -Wno-psabi main.c -L/usr/local/cuda/lib64 -l:libmade.so.1; ./a.out' >printed
	LD_LIBRARY_PATH=native ./expected | diff - printed
	same "$(wc -l <printed)" 300
}

@test "system calls can use a library's strings, pinned memory and heap" {
	same "$(own memory)" $'name\nother name\nlogged\npinned\nheap\nheap\nheap'
}

@test "a library sees the program's variables, and prints among its lines" {
	same "$(own surroundings --env OWN=first)" $'one first\ntwo\nthree changed 0'
}

@test "callbacks nest, come from several threads at once, and lie in structs, in every mode" {
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		[[ $mode == *wrap* ]] || same "$(own callbacks "${options[@]}")" '100 12 42 1 7 20 1'
	done
}

@test "threads, and a fork before the first call" {
	same "$(own threads)" $'4000 4000 4000 4000 2\n4000 4000 4000 4000 2'
}

@test "a signal ends a call that hangs, and a handler runs once the call is over" {
	run -142 own hanging --timeout 60
	same "$(own handled)" 1
	run -132 own crash
	contains "$output" 'in the x86_64 library, during own_crash'
}

@test "a function that cannot be forwarded fails by name" {
	refused 'own_variadic: it takes a variable number' own own_variadic
	refused 'own_file: it takes a FILE' own own_file
	refused 'own_long_double: it uses a floating-point type' own own_long_double
	run -125 own own_hold
	same "${lines[0]}" 7
	contains "${lines[1]}" 'own_hold: a function pointer lies behind'
	refused 'own_undeclared: no public header' own own_undeclared
}

@test "the real runtime, shared or static, reports that there is no driver" {
	cd "$FILES"
	for program in shared static; do
		same "$(crossbox run --gpu -- ./$program)" "$NO_DRIVER"
		same "$(crossbox run --gpu --isolation=none -- ./$program)" "$NO_DRIVER"
		same "$(crossbox run -- ./$program)" "${NO_DRIVER%1}0"
	done
}

@test "a program with AddressSanitizer is refused" {
	crossbox run -- gcc -fsanitize=address -x c - <<<'int main(void) { return 0; }'
	run -126 crossbox run --gpu -- ./a.out
	contains "$output" 'has AddressSanitizer'
}

@test "the declarations for launches are those of the toolkit" {
	echo "extern \"C\" {
		$(<"$PROJECT/data/cuda-launch.h")
		}" >launch.h
	: >empty.cu
	crossbox run -- nvcc -Xcompiler -Wno-attributes -keep -c empty.cu
	echo '#include "launch.h"' >>empty.cudafe1.stub.c
	crossbox run -- g++ -fsyntax-only -D__CUDA_ARCH__=750 -I/usr/local/cuda/include empty.cudafe1.cpp
}

@test "a runtime that a wheel bundles is forwarded" {
	crossbox run -- sh -ec 'cp -L $CUDA_HOME/lib64/libcudart.so.13 libcudart-0123abcd.so.13.0.1
		patchelf --set-soname libcudart-0123abcd.so.13.0.1 libcudart-*'
	program='import ctypes, glob
ctypes.CDLL("./" + glob.glob("libcudart-*")[0]).cudaGetDeviceCount(ctypes.byref(ctypes.c_int()))
print("gpu-cuda/lib/libcudart" in open("/proc/thread-self/maps").read())'
	same "$(crossbox run --gpu -- python3 -c "$program")" True
}

@test "the real NVRTC compiles, and gives what the aarch64 one gives" {
	echo '#include <nvrtc.h>
		#include <stdio.h>
		int main(void) { nvrtcProgram program; const char *name, *options[] = {"-arch=compute_90"}; static char ptx[9999];
			nvrtcCreateProgram(&program, "struct D { int d; __device__ ~D() { d = 1; } };"
				"template <int N> __global__ void k(long *p) { p[0] = N + (char)200; p[1] = (wchar_t)-1; p[2] = (long)new D[*p]; }", "k.cu", 0, 0, 0);
			nvrtcAddNameExpression(program, "k<3>");
			if (nvrtcCompileProgram(program, 1, options)) return 1;
			nvrtcGetLoweredName(program, "k<3>", &name); nvrtcGetPTX(program, ptx); printf("%s %s", name, ptx); }' >main.c
	crossbox run --with cuda:nvrtc -- sh -ec 'nvcc main.c -lnvrtc; ./a.out' >expected
	crossbox run --with cuda:nvrtc --gpu -- ./a.out | diff expected -
	with_driver crossbox run --with cuda:nvrtc --gpu -- ./a.out | diff expected -
	grep -q 'entry _Z1kILi3EEvPl' expected
	grep -q ', 203;' expected
}

@test "the driver's functions are found by name and version, and see CUDA_VISIBLE_DEVICES" {
	echo '#include <cuda.h>
		#include <stdio.h>
		#include <stdlib.h>
		int main(int argc, char **argv) { int count = -1, (*function)(int *);
			cuGetProcAddress(argv[1], (void **)&function, atoi(argv[2]), 0, 0); function(&count); printf("%d", count); }' >main.c
	crossbox run -- nvcc -cudart none main.c -lcuda
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		same "$(CUDA_VISIBLE_DEVICES=0,1 with_driver crossbox run --gpu "${options[@]}" -- ./a.out cuDeviceGetCount 99000)" 3
	done
	with_driver refused 'cuInit: the toolkit' crossbox run --gpu -- ./a.out cuInit 99000
	with_driver refused 'cuSecret: the toolkit' crossbox run --gpu -- ./a.out cuSecret 13000
}

@test "a stripped and a static program each get a message" {
	cd "$FILES"
	with_driver refused 'test it before it is stripped' crossbox run --gpu -- ./stripped
	crossbox run -- nvcc -Xcompiler -static runtime.o -o whole 2>/dev/null
	run ! crossbox run --gpu -- ./whole
	contains "$output" 'is linked statically'
}

@test "no driver and an old one are refused before the command" {
	CROSSBOX_GPU_DRIVER=$PWD refused 'has no libcuda.so.1' crossbox run --gpu -- true
	cp "$FILES/driver/libcuda.so.1" libcuda.so.570.1.2
	ln -s libcuda.so.570.1.2 libcuda.so.1
	CROSSBOX_GPU_DRIVER=$PWD refused 'CUDA 13 needs 580' crossbox run --gpu -- true
	unset CROSSBOX_GPU_DRIVER
	if [[ -e /dev/nvidiactl ]]; then
		same "$(crossbox doctor --json | jq .gpu.works)" true
	else
		refused '--gpus all' crossbox run --gpu -- true
		LD_LIBRARY_PATH=$PWD refused 'there is no /dev/nvidiactl' crossbox run --gpu -- true
		contains "$(crossbox doctor --json | jq .gpu.remedy)" '--gpus all'
	fi
}

@test "only --gpu shows the driver, and of its folder only the driver" {
	echo secret >"$FILES/driver/other.so"
	same "$(with_driver crossbox run --gpu -- ls /.crossbox/run/driver)" libcuda.so.1
	with_driver silent crossbox run -- sh -c '! test -e /.crossbox/run/driver -o -e /.crossbox/gpu'
	printf '%s\n' '[box]' 'format = 1' 'from = default' '[run]' 'gpu = yes' >crossbox.ini
	refused 'reaches the host' crossbox run -- true
	cp "$FILES/static" .
	same "$(crossbox run --box crossbox.ini -- ./static)" "$NO_DRIVER"
}

@test "an engine's containers get it from --gpu, or from --gpus all" {
	container=(--rm -v "$FILES:/files" crossbox/cuda13.0 /files/static)
	same "$(crossbox engine --gpu -- docker run "${container[@]}")" "$NO_DRIVER"
	same "$(crossbox engine -- docker run --gpus all "${container[@]}")" "$NO_DRIVER"
	refused CUDA_VISIBLE_DEVICES crossbox engine -- docker run --gpus 2 "${container[@]}"
}
