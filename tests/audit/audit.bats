#!/usr/bin/env bats
# crossbox audit, on files that the default box builds.
# shellcheck disable=SC2016 # $ORIGIN is for the loader
load ../common

write_sources() {
	echo 'int answer(void) { return 42; }' >answer.c
	echo 'int answer(void); int main(void) { return answer(); }' >user.c
	echo 'int answer(void); int relay(void) { return answer(); }' >relay.c
	echo 'int relay(void); int main(void) { return relay(); }' >top.c
	echo 'int main(void) { return 0; }' >plain.c
	echo 'int cuInit(unsigned); int main(void) { return cuInit(0); }' >driver.c
	echo '#include <string>
		int main(int, char **v) { return std::string(*v).size(); }' >text.cc
	echo 'void *PyModule_Create2(void); void *PyInit_m(void) { return PyModule_Create2(); }' >m.c
	echo 'extern char _ZTINSt6thread6_StateE; void *state = &_ZTINSt6thread6_StateE;' >thread.c
	echo 'int future(void); int main(void) { return future(); }' >future.c
	echo 'GLIBCXX_3.4.99 { future; };' >future.map
	echo 'GLIBC_2.0 { future; };' >gcc.map
	echo 'int future(void) { return 0; }' >newer.c
	echo '__global__ void kernel(int *p) { *p = 1; }' >kernel.cu
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	write_sources
	cc -c answer.c -o stray.o
	cc plain.c -o native
	crossbox run -- sh -e <<'SCRIPT'
mkdir lib newer
so="gcc -shared -fPIC"
gcc plain.c -o plain
gcc -static plain.c -o static
g++ text.cc -o text
gcc -c answer.c
ar rc clean.a answer.o
ar rcS mixed.a answer.o stray.o
$so answer.c -Wl,-soname,libanswer.so.1 -o lib/libanswer.so.1
$so relay.c lib/libanswer.so.1 -o lib/librelay.so
$so relay.c -o lib/libloose.so
gcc user.c lib/libanswer.so.1 -o bare
gcc user.c lib/libanswer.so.1 -Wl,-rpath,'$ORIGIN/lib' -o origin
gcc user.c lib/libanswer.so.1 -Wl,-rpath,"$PWD/lib" -o absolute
gcc top.c -Llib -lrelay -Wl,-rpath-link,lib,-rpath,'$ORIGIN/lib' -o runpath
gcc top.c -Llib -lrelay -Wl,-rpath-link,lib,-rpath,'$ORIGIN/lib',--disable-new-dtags -o rpath
gcc top.c answer.o -Llib -lloose -Wl,-rpath,'$ORIGIN/lib' -o host
gcc driver.c -lcuda -o driver
gcc driver.c -lcuda -Wl,-rpath,/usr/local/cuda/lib64/stubs -o stubbed
cp /usr/local/cuda/lib64/stubs/libcuda.so stub.so
gcc plain.c -Wl,-z,max-page-size=4096 -o small-pages
gcc plain.c -Wl,--dynamic-linker=/lib/ld-other.so -o other-loader
$so m.c -o module.so
$so m.c thread.c -o underlinked.so
$so m.c relay.c lib/libanswer.so.1 -Wl,-rpath,'$ORIGIN/../m.libs' -o bundling.so
$so newer.c -Wl,-soname,libstdc++.so.6,--version-script=future.map -o newer/libstdc++.so.6
gcc future.c newer/libstdc++.so.6 -o future
$so -nostdlib answer.c -Wl,-soname,libc.musl-aarch64.so.1 -o musl.so
$so -nostdlib newer.c -Wl,-soname,libgcc_s.so.1,--version-script=gcc.map -o newer/libgcc_s.so.1
$so -nostdlib relay.c future.c musl.so newer/libgcc_s.so.1 -o for-musl.so
nvcc -c kernel.cu -gencode arch=compute_80,code=[sm_80,compute_80] \
	-gencode arch=compute_90a,code=sm_90a -gencode arch=compute_100f,code=sm_100f
nvcc -dc kernel.cu -gencode arch=compute_90,code=lto_90 -o lto.o
nvcc -cubin kernel.cu -arch=sm_90
nvcc -arch=sm_80 kernel.o plain.c -cudart shared -o gpu
SCRIPT
}

setup() {
	enter_work_folder
	cp -a "$BATS_FILE_TMPDIR"/. .
}

# wheel TAG MEMBER=FILE...: writes m-1-cp311-cp311-TAG.whl
wheel() {
	python3 - "$@" <<'PYTHON'
import sys, zipfile
with zipfile.ZipFile(f"m-1-cp311-cp311-{sys.argv[1]}.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
    wheel.writestr("m/__init__.py", "")
    for member, file in (pair.split("=") for pair in sys.argv[2:]):
        wheel.write(file, member)
PYTHON
}

# rejected PART ARGUMENT...
rejected() {
	run -1 crossbox audit "${@:2}"
	contains "$output" "will not load"
	contains "$output" "$1"
}

@test "sound files pass, with what they need" {
	run -0 crossbox audit plain static text answer.o clean.a lib/libanswer.so.1
	contains "$output" "plain: ok (program for aarch64)"
	contains "$output" "clean.a: ok (archive for aarch64)"
	contains "$output" "libanswer.so.1: ok (library for aarch64)"
	contains "$output" "GLIBC_2.34 GLIBCXX_3.4.21 CXXABI_1.3"
	lacks "$output" warning
}

@test "a policy allows only its own versions and libraries, whatever the box has" {
	echo 'unsigned arc4random(void); unsigned chance(void) { return arc4random(); }' >chance.c
	echo '#include <filesystem>
		bool has(const char *name) { return std::filesystem::exists(name); }' >files.cc
	echo 'int omp_get_max_threads(void); int count(void) { return omp_get_max_threads(); }' >threads.c
	crossbox run -- sh -ec 'so="-shared -fPIC"; gcc $so -nostdlib chance.c -o chance.so
		g++ $so files.cc -o files.so; gcc $so -fopenmp threads.c -o threads.so'
	passes_audit ok chance.so files.so threads.so plain
	passes_audit ok --policy manylinux2014_aarch64 lib/libanswer.so.1
	passes_audit ok --policy manylinux_2_34 plain files.so
	passes_audit ok --policy manylinux_2_36 chance.so
	rejected 'GLIBC_2.34 of libc.so.6, and manylinux_2_33 has up to GLIBC_2.33' --policy manylinux_2_33 plain
	rejected 'GLIBCXX_3.4.26 of libstdc++.so.6, and manylinux_2_28 has up to GLIBCXX_3.4.24' --policy manylinux_2_28 files.so
	rejected 'needs the symbol arc4random' --policy manylinux_2_35 chance.so
	rejected 'needs libgomp.so.1, which is no part of manylinux_2_36' --policy manylinux_2_36 threads.so
	passes_audit "depend on NVIDIA's wheel" --policy manylinux_2_36 gpu
}

@test "a policy has auditwheel's symbols and versions, and so has a wheel's tag" {
	crossbox run -- sh -ec 'use() { echo "int $2(); int use(void) { return $2(); }" | gcc -w -shared -fPIC -x c - -o $1.so $3; }
		use zlib uncompress2 -l:libz.so.1; use private __libc_dynarray_resize
		use fences atomic_thread_fence -latomic; use late __cxa_thread_atexit_impl'
	rejected 'symbol uncompress2 of libz.so.1, which manylinux_2_28 does not promise' --policy manylinux_2_28 zlib.so
	passes_audit ok --policy manylinux_2_34 zlib.so
	rejected 'GLIBC_PRIVATE of libc.so.6, and manylinux_2_36 has no such version' --policy manylinux_2_36 private.so
	rejected 'manylinux_2_17 has up to LIBATOMIC_1.0' --policy manylinux2014 fences.so
	passes_audit ok --policy manylinux_2_24 fences.so
	rejected __cxa_thread_atexit_impl --policy manylinux2014 late.so
	wheel manylinux2014_aarch64 m/fences.so=fences.so
	rejected 'is tagged manylinux2014_aarch64, but it needs the version LIBATOMIC_1.2' --policy manylinux_2_36 m-*.whl
	rejected 'needs libc.so.6, which is no part of musllinux_1_2' --policy musllinux_1_2 plain
}

@test "a box's policy is the default, and a wheel's tag has to fit it" {
	printf '%s\n' '[box]' 'format = 1' 'from = default' 'policy = manylinux_2_28' >old.ini
	printf '%s\n' '[box]' 'format = 1' 'from = old.ini' >crossbox.ini
	rejected manylinux_2_28 plain
	passes_audit ok --policy none plain
	same "$(crossbox audit --json plain | jq -r '.policy, .files[0].findings[0].check' | xargs)" 'manylinux_2_28 policy'
	wheel manylinux_2_34_aarch64 m/m.so=module.so
	rejected 'the target has glibc 2.28' m-*.whl
	refused 'no manylinux or musllinux tag' crossbox audit --policy macosx_11_0 plain
	refused 'no policy as old as manylinux_2_5' crossbox audit --policy manylinux1 plain
	refused 'is for x86_64' crossbox audit --policy manylinux_2_28_x86_64 plain
}

@test "another architecture fails, also as one member of an archive" {
	rejected "is for x86_64, and the target is aarch64" native
	rejected "stray.o is for x86_64" mixed.a
	lacks "$output" answer.o
}

@test "a library is found by \$ORIGIN or among the other files" {
	rejected "needs libanswer.so.1" bare
	crossbox audit bare lib/libanswer.so.1
	crossbox audit origin
	rm -r lib
	rejected "needs libanswer.so.1" origin
}

@test "RPATH is inherited and RUNPATH is not, as the loader has it" {
	run -42 crossbox run -- ./rpath
	crossbox audit rpath
	run -127 crossbox run -- ./runpath
	rejected "librelay.so needs libanswer.so.1" runpath
}

@test "a library may take a symbol from the program that loads it" {
	rejected "needs the symbol answer" lib/libloose.so
	crossbox audit lib/libloose.so host
}

@test "a build folder in a run path is a warning, and finds nothing" {
	run -0 crossbox audit absolute lib/libanswer.so.1
	contains "$output" "warning:   it has the build folder $BATS_FILE_TMPDIR/lib"
	rejected "needs libanswer.so.1" absolute
}

@test "the driver's library may be needed, but no stub of it may be reached" {
	run -0 crossbox audit driver
	contains "$output" libcuda.so.1
	rejected "/usr/local/cuda/lib64/stubs in its run path" stubbed
	wheel linux_aarch64 m.libs/libcuda-0123abcd.so.1=stub.so
	rejected "is a stub of the driver" ./*.whl
}

@test "Python's symbols are fine in a module, and a missing one of libstdc++ is not" {
	crossbox audit module.so
	rejected _ZTINSt6thread6_StateE underlinked.so
	lacks "$output" PyModule
}

@test "a version or a loader that the target lacks fails" {
	rejected "needs the version GLIBCXX_3.4.99, which libstdc++.so.6 lacks" future
	rejected "needs the loader /lib/ld-other.so" other-loader
}

@test "segments for 4 KiB pages fail" {
	rejected "max-page-size=65536" small-pages
}

@test "GPU code is listed" {
	run -0 crossbox audit gpu
	contains "$output" "GPU code:  compute_80 sm_80 sm_90a sm_100f"
	run -0 crossbox audit lto.o kernel.cubin
	contains "$output" "GPU code:  lto_90"
	contains "$output" "GPU code:  sm_90"
}

@test "a wheel's libraries must lie where its run paths lead" {
	wheel linux_aarch64 m/m.so=bundling.so m.libs/libanswer.so.1=lib/libanswer.so.1
	crossbox audit ./*.whl
	wheel linux_aarch64 m/m.so=bundling.so m/é/libanswer.so.1=lib/libanswer.so.1
	rejected "no run path leads to m/é/libanswer.so.1" ./*.whl
}

@test "a wheel's tag must fit its content" {
	wheel manylinux_2_34_aarch64 m/tool=plain
	crossbox audit ./*_34_*.whl
	wheel manylinux2014_aarch64 m/tool=plain
	rejected "is tagged manylinux2014_aarch64, but it needs glibc 2.34" ./*2014*.whl
	wheel linux_x86_64 m/m.cpython-311-x86_64-linux-gnu.so=module.so m/lib.a=mixed.a
	rejected "but it holds code for aarch64" ./*x86_64.whl
	contains "$output" "is named for another machine"
	contains "$output" "m/lib.a(stray.o) is for x86_64"
}

@test "glibc and musl do not mix" {
	mkdir -p root/lib root/bin
	cp musl.so root/lib/ld-musl-aarch64.so.1
	cp static root/bin/sh
	cp newer/libgcc_s.so.1 root/lib
	wheel musllinux_1_2_aarch64 m/m.so=for-musl.so
	crossbox audit --root root for-musl.so static ./*.whl
	rejected "is linked against glibc" --root root plain
	rejected "is linked against musl" for-musl.so
	mkdir -p root/usr/lib/aarch64-linux-gnu
	mv root/lib/libgcc_s.so.1 root/usr/lib/aarch64-linux-gnu
	crossbox run -- cp /usr/lib/aarch64-linux-gnu/libc.so.6 root/usr/lib/aarch64-linux-gnu
	rejected "needs libgcc_s.so.1" --root root for-musl.so
}

@test "damaged files fail" {
	wheel linux_aarch64 m/m.so=module.so
	for file in plain clean.a ./*.whl; do
		truncate -s -100 "$file"
		rejected "is damaged" "$file"
	done
}

@test "what is no built file is refused" {
	mkfifo pipe
	refused "cannot read absent" crossbox audit absent
	for file in plain.c lib pipe; do
		refused "$file is not a program" crossbox audit plain "$file"
	done
}

@test "--json holds the same, whatever the names" {
	mv gpu 'a b,c:é'
	mv bare $'\xff'
	run -1 --separate-stderr crossbox audit --json 'a b,c:é' $'\xff'
	python3 -c '
import json, sys
whole = json.load(sys.stdin)
good, bad = whole["files"]
assert not whole["ok"] and good["ok"] and good["path"] == "a b,c:\xe9"
assert good["versions"]["GLIBC"] == "2.34" and "sm_80" in good["gpu"]
assert [(f["severity"], f["check"]) for f in bad["findings"]] == [("error", "library")]
' <<<"$output"
}
