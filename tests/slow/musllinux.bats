#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2028 # the box's shell and compiler read these
load ../common

setup_file() {
	crossbox pull musllinux_1_2
}

setup() {
	enter_work_folder
	export CROSSBOX_BOX=musllinux_1_2
}

@test "cc links with musl, under the name that Alpine gives it" {
	echo '#include <stdio.h>
		#ifdef __GLIBC__
		#error
		#endif
		int n; int main(void) { return __atomic_fetch_add(&n, 1, __ATOMIC_SEQ_CST); }' >main.c
	run -0 crossbox run --stats -- sh -ec 'cc -c main.c; cc main.o -lm -o main; ./main; cc -static main.o -o static; ./static
		cc --coverage main.c -o covered; ./covered; readelf -d main'
	contains "$output" '[libc.musl-aarch64.so.1]'
	ran_as twin cc1 "$output"
	ran_as twin aarch64-linux-gnu-gcc-14 "$output"
	crossbox verify -- cc -O2 -g main.c -o main
}

@test "C++ throws across libraries and threads, with OpenMP and large atomics, and needs nothing of glibc" {
	echo '#include <filesystem>
		void fail() { (void)std::filesystem::file_size("/absent"); }' >module.cc
	echo '#include <atomic>
		#include <format>
		#include <future>
		#include <iostream>
		void fail();
		struct Large { long a, b, c; };
		std::atomic<Large> large;
		int main() {
			int sum = 0;
			_Pragma("omp parallel for reduction(+:sum)") for (int i = 0; i < 4; i++) sum += i;
			large = Large{1, 2, sum};
			try { std::async(std::launch::async, fail).get(); }
			catch (const std::system_error &e) { std::cout << std::format("{} {}\n", e.code().value(), large.load().c); }
		}' >main.cc
	same "$(crossbox run -- sh -ec 'g++ -shared -fPIC module.cc -o module.so
		g++ -std=c++20 -fopenmp main.cc ./module.so -latomic; ./a.out')" '2 6'
	run -0 crossbox run -- sh -c 'readelf -dV a.out module.so /usr/lib/lib*.so.[0-9]'
	lacks "$output" libc.so.6
	same "$(crossbox run --isolation=none -- sh -ec 'g++ -std=c++20 -fopenmp main.cc module.cc -latomic; ./a.out')" '2 6'
}

@test "the system's tools keep their own zlib and OpenSSL" {
	run -0 crossbox run -- /usr/bin/ldd /usr/bin/curl /usr/bin/python3 /usr/bin/git
	lacks "$output" musl
}

@test "each Python has pip, build and its modules, and takes musllinux wheels; one is built on demand" {
	local python
	for python in cp39-cp39 cp313-cp313 ${CROSSBOX_TEST_PYTHONS:-cp311-cp311}; do
		run -0 --separate-stderr crossbox run --net -- sh -ec 'manylinux-interpreters ensure $0; /opt/python/$0/bin/python -c "$1"' "$python" \
			'import build, bz2, ctypes, decimal, lzma, pip, sqlite3, ssl, zlib
from packaging.tags import sys_tags
print(next(tag for tag in sys_tags() if "linux_1" in tag.platform or "many" in tag.platform))'
		same "$output" "$python-musllinux_1_2_aarch64"
		run -0 crossbox run --offline -- sh -ec 'manylinux-interpreters ensure $0; /opt/python/$0/bin/python3-config --extension-suffix' "$python"
		contains "$output" "-aarch64-linux-$([[ $python == cp39* ]] && echo gnu || echo musl).so"
	done
}

@test "the box says what it lacks" {
	run -1 crossbox run --net -- manylinux-interpreters ensure cp312-cp312
	contains "$output" 'cannot be had'
	contains "$output" 'add cp312-musllinux* to CIBW_SKIP'
	run -1 crossbox run -- apk add gsl-dev
	contains "$output" 'build it from source'
	run -0 crossbox pull --check --with conda:yaml
	contains "$output" 'has libraries for glibc'
}
