#!/usr/bin/env bats
# The main job: the real sbsa toolkit builds programs, and they run.
load ../common

setup() {
	enter_work_folder
	cp -R "$PROJECT/examples/." .
}

# check_program BOX FILE
check_program() {
	contains "$(readelf -h "$2")" AArch64
	passes_audit sm_90 --box "$1" "$2"
	run -0 crossbox run --box "$1" -- "./$2"
	contains "$output" 'CUDA runtime 13.0'
	contains "$output" 'char is unsigned'
	contains "$output" 'found no CUDA driver'
	contains "$output" 'CPU: correct'
}

@test "nvcc links device code from several files, in both boxes" {
	for box in cuda13.0 musl-host; do
		crossbox run --box "$box" -- make -B -j2 -C rdc
		check_program "$box" rdc/rdc
	done
}

@test "nvcc builds a Thrust sort, in both boxes" {
	for box in cuda13.0 musl-host; do
		crossbox run --box "$box" -- nvcc -arch=sm_90 thrust/sort.cu -o "sort-$box"
		check_program "$box" "sort-$box"
	done
}

@test "the default box is an Arm machine, where a Makefile runs the generator that it built" {
	same "$(crossbox run -- uname -m)" aarch64
	same "$(crossbox run --emulate -- uname -m)" aarch64
	run -0 crossbox run -- make -C generator
	contains "$output" 'generated on aarch64, where long double has 113 bits'
	contains "$output" 'generator: correct'
}

@test "a twin that needs its files at the root is not tried in musl-host" {
	contains "$(crossbox which --box musl-host perl)" 'where it is not at the root'
}

@test "musl-host has a musl shell, from which the glibc aarch64 tools run by name and by path" {
	# shellcheck disable=SC2016 # for the box's shell
	run -0 crossbox run --box musl-host -- sh -c 'uname -m; cp /bin/sh shell; cat /proc/$$/maps'
	same "${lines[0]}" x86_64
	contains "$output" x86_64-linux-musl/libc.so
	lacks "$output" libc.so.6
	contains "$(readelf -l shell)" /lib/ld-musl-x86_64.so.1

	bin=/opt/aarch64-linux-gnu/usr/local/cuda/bin
	for tool in nvcc ptxas; do
		crossbox run --box musl-host -- cp "$bin/$tool" copy
		contains "$(readelf -l copy)" /lib/ld-linux-aarch64.so.1
		for name in "$tool" "$bin/$tool"; do
			contains "$(crossbox run --box musl-host -- sh -c "$name --version")" V13.0.88
			contains "$(crossbox run --box musl-host --emulate -- sh -c "$name --version")" V13.0.88
		done
	done
}

@test "a build gives the same bytes from run to run, at -j1 and at -j2" {
	cp "$PROJECT/tests/identity/internal.cu" rdc
	for jobs in 1 2; do
		crossbox run -- make -B -j$jobs -C rdc NVCCFLAGS='-arch=sm_90 -rdc=true -g' rdc internal.o
		sha256sum rdc/*.o rdc/rdc >sums$jobs
	done
	diff sums1 sums2
}

@test "nvcc leaves nothing but its outputs, also for two sources of one name" {
	mkdir a b out
	echo 'int one() { return 1; }' >a/k.cu
	echo 'int one(); int main() { return one() - 1; }' >b/k.cu
	crossbox run -- sh -c 'cd out && nvcc -ptx ../a/k.cu && nvcc ../a/k.cu ../b/k.cu && ./a.out && ls -A /tmp >../left'
	same "$(cd out && echo *)" 'a.out k.ptx'
	lacks "$(cat left)" nvcc
}
