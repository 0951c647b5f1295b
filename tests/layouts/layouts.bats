#!/usr/bin/env bats
# A layout is applied to the view, and never to the stored layer.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
}

teardown() {
	stop_server
}

@test "cuda: the view is laid out, and the licence is found in the layer that is not" {
	fixture tar a.tar.gz 'lib/nvidia-cuda-toolkit/bin/nvcc@755=program' 'bin/nvcc@755=script' \
		'share/doc/toolkit/copyright=terms'
	layer_box tar 'path = a.tar.gz' 'layout = cuda' 'licence = some terms'
	run -0 crossbox pull
	same "$(<"${output##*its text is in }/toolkit/copyright")" terms
	pull
	same "$(cd "$ROOT/usr/local/cuda" && cat bin/nvcc licenses/toolkit/copyright)" programterms
	same "$(cat "$STORE"/layers/*/tree/bin/nvcc)" script
}

# toolkit_box VERSION: a toolkit, and an add-on with a build for each CUDA release, as cuTENSOR has.
toolkit_box() {
	fixture tar toolkit.tar.gz "include/cuda.h=#define CUDA_VERSION $1"
	fixture tar tensor.tar.gz 'lib/11.0/libt.so.2=11.0' 'lib/11/libt.so.2=11' 'lib/12/libt.so.2=12'
	layer_box tar 'path = tensor.tar.gz' 'layout = cuda' \
		'[layer toolkit]' 'source = tar' 'path = toolkit.tar.gz' 'layout = cuda'
	crossbox lock
}

@test "cuda: of the libraries in lib/11 and lib/12, builds find those for the box's toolkit" {
	for release in 11000=11.0 11080=11 12040=12; do
		toolkit_box "${release%=*}"
		pull
		same "$(<"$ROOT/usr/local/cuda/lib64/libt.so")" "${release#*=}"
	done
	toolkit_box 13000
	run -0 crossbox pull
	contains "$output" "for CUDA 11, 11.0, 12, and none for the box's 13.0"
}

@test "old-glibc: an archive is changed in a copy" {
	echo 'long __isoc23_strtol(); long f(void) { return __isoc23_strtol(); }' | cc -xc -c - -o f.o
	mkdir folder && ar rc folder/libf.a f.o
	layer_box dir 'path = folder' 'layout = old-glibc'
	pull
	contains "$(nm "$ROOT/libf.a")" 'U strtol'
	cmp folder/libf.a "$STORE"/layers/*/tree/libf.a
	same "$(stat -c '%a %Y' "$ROOT/libf.a")" "644 $(stat -c %Y folder/libf.a)"
	run -0 crossbox pull --check
	lacks "$output" damaged
}

@test "cuda: the store has each package once, whichever boxes name it" {
	start_server
	fixture redist "$WWW" 13.0.1 'cuda_cudart;13;include/cuda.h=#define CUDA_VERSION 13000' \
		'libcublas;13;lib/libcublas.so.13=blas' 'libcurand;10;lib/libcurand.so.10=rand'
	layer_box redist "mirror = $URL" 'release = 13.0.1' 'packages = cuda_cudart' 'layout = cuda'
	crossbox pull --with cuda:cublas
	same "$(count layers)" 2
	run -0 crossbox pull --with cuda:cublas --with cuda:curand
	same "$(grep -c 'pulling layer' <<<"$output") $(count layers)" '1 3'
	contains "$output" "pulling layer 'with-cuda' (libcurand"
	sed -i 's/^packages = .*/& libcurand libcublas/' crossbox.ini
	pull
	crossbox gc
	pull --offline --check
	same "$(cat "$ROOT"/usr/local/cuda/lib64/{libcublas.so,libcurand.so}) $(count layers)" 'blasrand 3'
}
