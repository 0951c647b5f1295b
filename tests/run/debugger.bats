#!/usr/bin/env bats
# gdb on the host, with the files of a box.
load ../common

setup() {
	enter_work_folder
	echo 'int boom(int *p) { return *p; }' >lib.c
	echo 'int boom(int *); int main(void) { return boom(0); }' >main.c
}

@test "--debug shows a library and its source that lie in the box's own /tmp" {
	crossbox run --timeout 60 --debug prog -- sh -ec 'mkdir /tmp/own; mv ./*.c /tmp/own; cd /tmp/own
		gcc -g -shared -fPIC lib.c -o libboom.so; gcc -g main.c -L. -lboom -o prog; LD_LIBRARY_PATH=/tmp/own ./prog' 2>log 3>&- &
	eventually grep -q 'waits for gdb' log
	run -0 timeout 50 gdb-multiarch -q -batch -x "$(sed -n 's/.* -x //p' log)" -ex continue -ex bt -ex kill
	wait $! || :
	contains "$output" 'in boom (p=0x0) at lib.c:1'
	contains "$output" 'return *p;'
}

@test "a core file opens with one command" {
	# shellcheck disable=SC2016 # the box's shell expands it
	run -139 crossbox run -- sh -ec 'gcc -g -shared -fPIC lib.c -o libboom.so; gcc -g main.c -L. -lboom -o prog
		ulimit -c unlimited; LD_LIBRARY_PATH=$PWD ./prog'
	run -0 crossbox gdb ./prog qemu_prog_*.core -batch -ex 'set backtrace past-main' -ex bt
	contains "$output" 'in boom (p=0x0) at lib.c:1'
	contains "$output" __libc_start_main
	[[ -e libboom.so ]]
	refused 'neither in the box nor in the project' crossbox gdb absent qemu_prog_*.core
	refused 'ulimit -c unlimited' crossbox gdb ./prog absent.core
}

@test "gdb in a box points to --debug, whether it is there or not" {
	run -127 crossbox run -- gdb
	contains "$output" 'crossbox run --debug PROGRAM'
	run -0 crossbox run -- sh -c 'cp /usr/bin/id gdb; ./gdb'
	contains "$output" 'crossbox run --debug PROGRAM'
}
