#!/usr/bin/env bats
# The manylinux boxes, and cibuildwheel through the engine.
#   CROSSBOX_TEST_PYTHONS  cibuildwheel's selection; default: all that the example names
# shellcheck disable=SC2016,SC2028 # the box's shell and compiler read these
load ../common

OLD_LOADER=(/opt/glibc-2.28/lib64/ld-linux-aarch64.so.1 --library-path /opt/glibc-2.28/lib64:/opt/old)

setup_file() {
	mkdir -p "$BATS_FILE_TMPDIR"/{slow,differential}
	cp -R "$BATS_TEST_DIRNAME/libstdcxx" "$BATS_FILE_TMPDIR/slow"
	cp -R "$PROJECT/tests/differential/boxes" "$BATS_FILE_TMPDIR/differential"
	export OLD_BOX=$BATS_FILE_TMPDIR/slow/libstdcxx/box.ini
	crossbox pull manylinux_2_28 "$OLD_BOX"
}

setup() {
	enter_work_folder
	export CROSSBOX_BOX=manylinux_2_28
}

write_sources() {
	echo '#include <math.h>
		#include <pthread.h>
		#include <stdio.h>
		static void *work(void *x) { printf("%g\n", pow(2, *(double *)x)); return x; }
		int main(void) { pthread_t t; double x = 3; return pthread_create(&t, 0, work, &x) || pthread_join(t, 0); }' >c.c
	echo '#include <filesystem>
		#include <format>
		#include <iostream>
		int main() { std::cout << std::format("{:.1f} {}\n", 1.25, std::filesystem::path("a.b").stem().string()); }' >cxx.cc
	printf '%s\n' 'use omp_lib' 'print "(l1)", omp_get_max_threads() > 0' 'end' >fortran.f90
}

@test "each Python's pip is a twin, by any of its names" {
	run -0 crossbox run --stats -- sh -ec 'for python in /opt/python/*/bin/python python3.14t; do $python -m pip --version; done'
	lacks "$output" qemu
}

@test "gcc, g++ and gfortran are twins, and what they build runs on glibc 2.28 and libstdc++ 8" {
	write_sources
	run -0 crossbox run --stats -- sh -ec 'gcc -pthread c.c -lm -o c; g++ -std=c++20 -flto cxx.cc -o cxx
		gfortran -c fortran.f90; gfortran -fopenmp fortran.o -o fortran; gcc -static c.c -lm -pthread -o static; cmake -E true; ninja --version'
	for tool in cc1 cc1plus f951 lto1 aarch64-linux-gnu-ld.bfd cmake ninja; do ran_as twin $tool "$output"; done
	passes_audit GLIBCXX_3.4.2 c cxx static
	for program in c:8 'cxx:1.2 a' fortran:T; do
		same "$(crossbox run --box "$OLD_BOX" -- "${OLD_LOADER[@]}" "./${program%:*}")" "${program#*:}"
	done
	same "$(crossbox run --isolation=none -- sh -ec 'g++ -std=c++20 cxx.cc -o moved; ./moved')" '1.2 a'
}

@test "what the native gcc does for offloading comes out with twins too, and plain OpenMP keeps its twin" {
	echo 'int main(void) { int n = 0;
		_Pragma("omp parallel for reduction(+:n)") for (int i = 0; i < 4; i++) n += i; return n - 6; }' >plain.c
	sed 's/omp parallel/omp target parallel/' plain.c >target.c
	printf '%s\n' '#pragma omp declare target' 'int shared;' '#pragma omp end declare target' >declared.cc
	crossbox verify -- sh -ec 'for name in plain target; do gcc -g -fopenmp $name.c -lm -o $name; ./$name; done
		g++ -fopenmp -frandom-seed=1 -c declared.cc; gcc -g -fopenmp -frandom-seed=2 -c target.c; gcc target.o -lgomp -lm -o apart'
	run -0 crossbox run --stats -- gcc -fopenmp -c plain.c
	ran_as twin cc1 "$output"
	fails ran_as qemu cc1 "$output"
}

@test "gcc's twin links, with the commands and the variables that the native driver gives" {
	echo 'int main(void) { return 0; }' >main.c
	printf '%s\n' '#!/bin/sh' 'echo "$@"; env | grep -E "^(OFFLOAD|COLLECT|COMPILER|LIBRARY)" | sort' >show
	chmod +x show
	local link=(gcc -save-temps -g -flto main.c -lz -wrapper ./show)
	same "$(crossbox run -- "${link[@]}")" "$(crossbox run --emulate -- "${link[@]}")"
	run -0 crossbox run --stats -- gcc main.c -lz
	lacks "$output" qemu
	for library in -lm '-l m'; do
		# shellcheck disable=SC2086 # one word or two
		ran_as qemu aarch64-linux-gnu-gcc-14 "$(crossbox run --stats -- gcc main.c $library 2>&1)"
	done
}

@test "a function that glibc 2.28 lacks is neither declared nor linked" {
	echo '#include <stdlib.h>
		int main(void) { return arc4random(); }' >new.c
	run -1 crossbox run -- gcc new.c
	contains "$output" 'implicit declaration'
	run -1 crossbox run -- gcc -std=c89 new.c
	contains "$output" 'undefined reference to `arc4random'
}

@test "a module exports nothing of its static part, and shares the old part with its process" {
	echo '#include <filesystem>
		void fail() { (void)std::filesystem::file_size("/absent"); }' >module.cc
	echo '#include <exception>
		#include <system_error>
		void fail();
		int main() { try { fail(); } catch (const std::system_error &e) {
			return e.code().category() != std::generic_category() || std::uncaught_exceptions(); } return 2; }' >main.cc
	run -0 crossbox run -- sh -ec 'g++ -shared -fPIC module.cc -o module.so; g++ main.cc ./module.so; ./a.out
		nm -DC --defined-only module.so; readelf -S module.so'
	contains "$output" 'fail()'
	lacks "$output" file_size
	lacks "$output" .debug_
}

@test "libstdc++'s own tests pass as the box links them" {
	cp "$BATS_TEST_DIRNAME/libstdcxx/compare" .
	run -0 --separate-stderr crossbox run --box "$OLD_BOX" --timeout 3000 --pids 256 -- ./compare 150
	same "$(grep -v ' passes$' <<<"$output")" '150 compared, 0 failed'
}

@test "each Python has pip and build, gives extensions nothing of its prefix, and takes no newer wheel" {
	for python in cp3{9-cp39,10-cp310,11-cp311,12-cp312,13-cp313,14-cp314,14-cp314t}; do
		run -0 crossbox run -- "/opt/python/$python/bin/python" -c 'import build, ctypes, pip, sqlite3, ssl, sysconfig
from packaging.tags import sys_tags
print(next(tag for tag in sys_tags() if "many" in tag.platform))
print(sysconfig.get_config_vars("CC", "CXX", "CFLAGS", "LDFLAGS", "LDSHARED"))'
		same "${lines[0]}" "$python-manylinux_2_28_aarch64"
		contains "${lines[1]}" -shared
		lacks "${lines[1]}" /
	done
}

@test "the box has the tools and headers of PyPA's image, and says what it lacks" {
	printf '#include <%s>\n' X11/Xlib.h X11/extensions/Xrender.h X11/SM/SMlib.h GL/glx.h glib.h zlib.h expat.h >main.c
	echo 'int main(void) { return !XOpenDisplay("none") - 1; }' >>main.c
	echo '%module one' >one.i
	crossbox run -- sh -ec 'for tool in uv pipx abi3audit bison libtool gpg "git lfs"; do $tool --version; done; swig -python one.i
		cc main.c $(pkg-config --cflags glib-2.0 gl sm) -lX11 -o main; ./main; test "$(LC_ALL=en_US.UTF-8 locale charmap)" = UTF-8
		test -z "$(dpkg --audit)"; apt-get check; manylinux-interpreters ensure cp312-cp312'
	run -1 crossbox run -- manylinux-interpreters ensure cp38-cp38
	contains "$output" 'add cp38-manylinux* to CIBW_SKIP'
	run -1 crossbox run -- yum install gsl-devel
	contains "$output" '--with conda:NAME'
}

@test "a Python that is built on demand takes the same wheels, and builds an extension" {
	cp -R "$PROJECT/tests/bench/small/." .
	run -0 crossbox run --net -- sh -ec 'manylinux-interpreters ensure cp313-cp313t; python3.13t -m build --wheel
		python3.13t -c "import ctypes, sqlite3, ssl"; python3.13t -m pip debug --verbose; auditwheel repair dist/*.whl'
	lacks "$output" manylinux_2_29
	ls wheelhouse/small-1.0-cp313-cp313t-*manylinux_2_28_aarch64.whl
}

@test "uv takes the wheels that pip takes, and a venv's own sitecustomize still runs" {
	local tag
	for tag in 2_28 2_31; do
		mkdir "t$tag-1.dist-info"
		printf '%s\n' 'Metadata-Version: 2.1' "Name: t$tag" 'Version: 1' >"t$tag-1.dist-info/METADATA"
		printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: false' >"t$tag-1.dist-info/WHEEL"
		touch "t$tag-1.dist-info/RECORD"
		zip -qrm "t$tag-1-py3-none-manylinux_${tag}_aarch64.whl" "t$tag-1.dist-info"
	done
	crossbox run -- sh -ec 'uv venv --python python3.12 v; uv pip install --offline --python v t2_28-*'
	run ! crossbox run -- uv pip install --offline --python v t2_31-*
	contains "$output" manylinux_2_28_aarch64
	echo 'print("own")' >v/lib/python3.12/site-packages/sitecustomize.py
	same "$(crossbox run -- v/bin/python -c pass)" own
}

@test "a library from conda-forge can be bundled, and one from Debian is warned of" {
	echo '#include <yaml.h>
		int main(void) { return !*yaml_get_version_string(); }' >main.c
	run -0 crossbox run --with conda:yaml -- sh -ec 'gcc main.c -lyaml -o main; ./main; cp -L /usr/local/lib/libyaml-0.so.2 .'
	lacks "$output" 'newer glibc'
	passes_audit ok main libyaml-0.so.2
	run -0 crossbox pull --check --with libyaml-dev
	contains "$output" 'may need a newer glibc than manylinux_2_28'
}

@test "a toolkit that rejects the box's gcc is refused, with a box that would work" {
	mkdir -p toolkit/include
	echo '#define CUDA_VERSION 12060' >toolkit/include/cuda.h
	printf '%s\n' '[box]' 'format = 1' 'from = manylinux_2_28' '[layer cuda]' 'source = dir' 'path = toolkit' 'layout = cuda' >box.ini
	refused 'begin from the box manylinux_2_28-gcc13' crossbox run --box ./box.ini -- true
}

@test "cibuildwheel builds, repairs and tests a CUDA extension, which imports on the old libraries" {
	python3 -m pip install --quiet --target ../tools cibuildwheel
	cp -R "$PROJECT/examples/extension/." .
	[[ ! ${CROSSBOX_TEST_PYTHONS-} ]] || export CIBW_BUILD=$CROSSBOX_TEST_PYTHONS
	PYTHONPATH=../tools crossbox engine -- python3 -m cibuildwheel --platform linux --archs aarch64
	[[ ${CROSSBOX_TEST_PYTHONS-} ]] || same "$(find wheelhouse -name '*manylinux_2_28_aarch64.whl' | wc -l)" 5
	for wheel in wheelhouse/*.whl; do
		passes_audit sm_90 "$wheel"
		python=$(cut -d- -f3,4 <<<"$wheel")
		python3 -m zipfile -e "$wheel" "$python"
		fails grep -aE '/opt/|/usr/local|/\.crossbox' "$python"/*.so
		same "$(crossbox run --box "$OLD_BOX" --env PYTHONPATH="$python" -- \
			"${OLD_LOADER[@]}" "/opt/python/$python/bin/python" check.py)" 'GPU: none'
	done
}
