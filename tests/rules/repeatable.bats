#!/usr/bin/env bats
# Objects repeat from run to run, and what crossbox does for that changes no build.
# shellcheck disable=SC2016 # for the box's shell
load ../common

setup() {
	enter_work_folder
	echo 'namespace { __global__ void k(int *p) { *p = V; } void *volatile used = (void *)k; }' >internal.cu
	echo 'int f(int x) { return x * V; }' >f.c
}

@test "objects repeat, with twins and without" {
	build='nvcc -DV=1 -g -rdc=true -c internal.cu && gcc -DV=1 -flto -pipe -c f.c && cat internal.o f.o | md5sum'
	first=$(crossbox run -- sh -c "$build")
	touch internal.cu
	same "$(crossbox run -- sh -c "mkdir /tmp/crossbox-tmp-0 && $build")" "$first"
	same "$(crossbox run --emulate -- sh -c "$build")" "$first"
}

@test "sources with one name all reach an archive" {
	mkdir a b
	echo '__global__ void first() {}' >a/k.hip
	echo '__global__ void second() {}' >b/k.hip
	echo '-x cu a/k.hip b/k.hip' >options
	run -0 crossbox run -- sh -c 'nvcc -lib --options-file=options -o k.a && nm -C k.a'
	contains "$output" 'T first()'
	contains "$output" 'T second()'
}

@test "one file with no external symbol, compiled in two folders, links" {
	mkdir a b
	echo 'int main() {}' >main.cu
	run -0 crossbox run -- sh -c 'for d in a b; do (cd $d && nvcc -DV=1 -rdc=true -c ../internal.cu); done &&
		nvcc -rdc=true main.cu a/internal.o b/internal.o'
}

@test "LTO units that differ only in a header survive ld -r" {
	echo '#include "body.h"' >unit.c
	echo 'int a(void), b(void); int main(void) { return a() + b(); }' >main.c
	run -0 crossbox run -- sh -c 'for name in a b; do echo "int $name(void) { return 0; }" >body.h &&
		gcc -O2 -flto -c unit.c && mv unit.o $name.o; done &&
		ld -r a.o b.o -o both.o && gcc -O2 -flto main.c both.o && ./a.out'
}

@test "nvcc's children get the caller's TMPDIR, spaces and all, and nothing stays in it" {
	mkdir 't d'
	printf '#!/bin/sh\necho "$TMPDIR" >>seen\nexec g++ "$@"\n' >host-g++
	chmod +x host-g++
	run -0 crossbox run --isolation=none --env TMPDIR="$PWD/t d" -- nvcc -DV=1 -ccbin ./host-g++ -c internal.cu
	same "$(sort -u seen)" "$PWD/t d"
	same "$(ls -A 't d')" ''
}

@test "a program that is only named nvcc gets just its own arguments and process id" {
	echo 'int printf(), getpid(); int main(int n) { printf("%d %d", n, getpid() < 1 << 22); }' >own.c
	run -0 crossbox run -- sh -c 'gcc -w own.c -o nvcc && ./nvcc -arch=native'
	same "$output" '2 1'
}
