#!/usr/bin/env bats
# --gpu with NVIDIA's libraries from other packages than the box's, and with no GPU.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

# install FOLDER WHEEL...
install() {
	crossbox run --net -- sh -c 'python3 -m venv --without-pip "$0" && pip --python "$0/bin/python" install -q --no-deps "$@"' "$@"
}

setup_file() {
	export CROSSBOX_GPU_DRIVER=none
	cd "$BATS_FILE_TMPDIR" || return
	mkdir driver
	cc -shared -fPIC -Wl,-Bsymbolic "$PROJECT/tests/gpu/own/driver.c" -o driver/libcuda.so.1
	install new nvidia-cuda-runtime==13.2.51
	mkdir apart
	install apart/old nvidia-cuda-runtime-cu12==12.9.79
	cat >ask.py <<-'END'
		import ctypes, glob, sys
		library, version = ctypes.CDLL(glob.glob(sys.argv[1])[0]), ctypes.c_int()
		library.cudaRuntimeGetVersion(ctypes.byref(version))
		print(version.value, library.cudaFree(None), "gpu-library/lib" in open("/proc/thread-self/maps").read())
	END
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
	NEW=$(echo new/lib/*/*/nvidia/cu13/lib)
}

@test "a venv's runtime is paired before a run with no network, in a box with no toolkit" {
	same "$(crossbox run --gpu --box debian12 -- python3 ask.py "$NEW/libcudart.so.13")" '13020 35 True'
	same "$(crossbox run --gpu --isolation=none -- python3 ask.py "$NEW/libcudart.so.13")" '13020 35 True'
}

@test "a runtime of CUDA 12 is paired at its first call, if the run has a network" {
	local old='apart/old/lib/*/*/nvidia/cuda_runtime/lib/libcudart.so.12'
	same "$(crossbox run --gpu --net -- python3 ask.py "$old")" '12090 35 True'
	same "$(crossbox run --gpu --offline -- python3 ask.py "$old")" '12090 35 True'
}

@test "a runtime from Debian's package, or in a conda prefix, is paired by that package's version" {
	printf '%s\n' '[box]' 'format = 1' 'from = debian12' '[layer runtime]' 'source = apt' 'suite = trixie' 'components = non-free' \
		'packages = libcudart12' 'depends = no' 'include = usr/lib' >apart/debian.ini
	same "$(crossbox run --gpu --net --box apart/debian.ini -- python3 ask.py '/usr/lib/*/libcudart.so.12')" '12040 35 True'
	mkdir -p apart/conda/{conda-meta,lib}
	crossbox run --net -- pip install -q --no-deps --target apart/wheel nvidia-cuda-runtime-cu12==12.6.77
	cp apart/wheel/nvidia/*/lib/libcudart.so.12 apart/conda/lib
	jq -n '{name: "cuda-cudart", version: "12.6.77", build: "h3ae8b8a_0", subdir: "linux-aarch64", files: ["lib/libcudart.so.12"]}' \
		>apart/conda/conda-meta/cuda-cudart-12.6.77-h3ae8b8a_0.json
	same "$(crossbox run --gpu --net -- python3 ask.py apart/conda/lib/libcudart.so.12)" '12060 35 True'
}

@test "a static runtime gets the twin of its own release" {
	echo 'int cudaRuntimeGetVersion(int *); int cudaOwn(void) { return cudaRuntimeGetVersion(0) ? 7 : 8; }' >own.c
	crossbox run -- gcc -shared -fPIC own.c "$NEW/libcudart_static.a" -o own.so
	same "$(crossbox run --gpu --net -- python3 -c 'import ctypes
print(ctypes.CDLL("./own.so").cudaOwn(), "gpu-library/lib" in open("/proc/thread-self/maps").read())')" '7 True'
}

@test "a copy with no package is known by its name, and a changed one is refused" {
	local copy=apart/libcudart-0123abcd.so.13.2.51 at
	cp "$NEW/libcudart.so.13" $copy
	same "$(crossbox run --gpu --net -- python3 ask.py $copy)" '13020 35 True'
	at=$(readelf -SW $copy | sed -n 's/.* \.text *PROGBITS *[0-9a-f]* \([0-9a-f]*\).*/\1/p')
	printf '\1\2\3\4' | dd of=$copy bs=1 seek=$((0x$at + 0x40000)) conv=notrunc status=none
	refused 'run this once with --net' crossbox run --gpu -- python3 ask.py $copy
	refused 'run this once with --net' crossbox run --gpu --isolation=none -- python3 ask.py $copy
	run -125 crossbox run --gpu --net -- python3 ask.py $copy
	contains "$output" "another build than NVIDIA's wheel"
	echo 'int cudaRuntimeGetVersion(void) { return 0; }' | crossbox run -- gcc -shared -x c - -o apart/libcudart.so.13
	refused 'tells its version' crossbox run --gpu --net -- python3 ask.py apart/libcudart.so.13
}

@test "a part that is added to the box has its twin there" {
	same "$(crossbox run --gpu --with cuda:nvjpeg -- python3 -c 'import ctypes; major = ctypes.c_int()
ctypes.CDLL("libnvjpeg.so.13").nvjpegGetProperty(0, ctypes.byref(major))
print(major.value, "/layers/gpu-with-cuda" in open("/proc/thread-self/maps").read())')" '13 True'
}

@test "a library that cannot be forwarded loads, keeps its copies of other code to itself, and stops the program by name" {
	echo '#include <stdlib.h>
		__attribute__((constructor)) static void begin(void) { abort(); }
		int nvshmem_my_pe(void) { return 0; }
		int getpagesize(void) { abort(); }' | crossbox run -- gcc -shared -fPIC -x c - -o apart/libnvshmem_host.so.3
	run -125 crossbox run --gpu -- python3 -uc 'import ctypes; it = ctypes.CDLL("apart/libnvshmem_host.so.3"); print(it.getpagesize()); it.nvshmem_my_pe()'
	same "${lines[0]}" 4096
	contains "${lines[1]}" 'cannot forward nvshmem_my_pe'
}

@test "programs find the driver by ldconfig and nvidia-smi, and all its names resolve" {
	echo 'int puts(const char *); int main(int count, char **words) { return puts(words[count - 1]) < 0; }' | cc -x c - -o driver/nvidia-smi
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		same "$(CROSSBOX_GPU_DRIVER=driver crossbox run --gpu "${options[@]}" -- sh -ec 'nvidia-smi -L
			test -e "$(/sbin/ldconfig -p | sed -n "s/.*libcuda.so.1 .*=> //p")"')" -L
	done
	CROSSBOX_GPU_DRIVER=driver refused 'cuGLGetDevices_v2: no public header' crossbox run --gpu -- \
		python3 -c 'import ctypes; ctypes.CDLL("libcuda.so.1").cuGLGetDevices_v2()'
	CROSSBOX_GPU_DRIVER=driver crossbox run --gpu -- python3 -c 'import _ctypes
for _ in range(5000): _ctypes.dlclose(_ctypes.dlopen("libcuda.so.1"))'
	lacks "$(crossbox run --gpu -- /sbin/ldconfig -p)" libcuda.so
}

@test "a root with no compiler and no toolkit reaches the driver, also under the runtime" {
	mkdir -p apart/image/root/{lib,bin,proc,dev,sys}
	cd apart/image
	echo '#include <stdio.h>
		int cuDriverGetVersion(int *); int main(void) { int version; cuDriverGetVersion(&version); printf("%d", version); }' >main.c
	crossbox run -- sh -ec 'gcc main.c -lcuda -o root/bin/sh; cp /lib/ld-linux-aarch64.so.1 /lib/aarch64-linux-gnu/libc.so.6 root/lib'
	export CROSSBOX_GPU_DRIVER=$BATS_FILE_TMPDIR/driver
	same "$(crossbox run --gpu --root root -- /bin/sh)" 99000
	if [[ $EUID == 0 ]]; then runc spec; else runc spec --rootless; fi
	jq '.root.path = "root" | .process.terminal = false | del(.linux.resources) | .annotations["dev.crossbox.gpu"] = "true"' config.json >edited
	mv edited config.json
	same "$(crossbox-runtime --root "$BATS_TEST_TMPDIR/state" run "crossbox-gpu-$$")" 99000
}

@test "the emulated processor is the same as without --gpu" {
	same "$(crossbox run --gpu -- python3 -c 'print(open("/proc/cpuinfo").read())')" \
		"$(crossbox run -- python3 -c 'print(open("/proc/cpuinfo").read())')"
}
