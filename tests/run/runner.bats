#!/usr/bin/env bats
# What build systems expect of a runner, and the ways to look into a build.
# shellcheck disable=SC2016
load ../common

setup() {
	enter_work_folder
}

teardown() {
	make_removable
}

is_free() {
	flock -n "$1" true
}

write_generator() {
	printf '#include <stdio.h>\nint answer(void)\n{\n\treturn 6 * 7;\n}\n' >generate.c
	echo 'int main(void) { return printf("%d", answer()) < 0; }' >>generate.c
	printf 'CFLAGS = -g\nout: generate\n\t./generate >out\n' >Makefile
}

@test "uid 0 unpacks and installs files of other owners" {
	needs_overlay
	touch file
	tar cf archive.tar --owner=1234 --group=1234 file
	crossbox run --uid 0 -- sh -ec 'tar xf archive.tar -C /tmp; install -o daemon -g daemon file /usr/bin/'
}

@test "a package installed under --persist is there in the next run, and absent without it" {
	needs_overlay
	mkdir -p package/{DEBIAN,usr/bin}
	printf '%s\n' 'Package: greet' 'Version: 1' 'Architecture: all' 'Maintainer: none' \
		'Description: greets' >package/DEBIAN/control
	printf '#!/bin/sh\necho greetings\n' >package/usr/bin/greet
	chmod -R 755 package
	dpkg-deb --root-owner-group -b package greet.deb
	crossbox run --uid 0 --persist ../state -- dpkg -i greet.deb
	run -0 crossbox run --persist ../state -- sh -c 'greet && dpkg -s greet'
	contains "$output" "install ok installed"
	run -127 crossbox run -- greet
}

@test "a folder of --persist serves one run at a time, and is never one with other files" {
	needs_overlay
	crossbox run --persist ../state -- sh -c 'touch ready; exec sleep 600' 3>&- &
	eventually test -e ready
	refused "another run is using" crossbox run --persist ../state -- true
	kill $!
	eventually is_free ../state
	refused "holds other files" crossbox run --persist . -- true
}

@test "make's jobserver reaches the command, as descriptors and as a FIFO" {
	printf 'all:\n\t+crossbox run -- make -f inner\n' >Makefile
	printf 'all: a b\na b:\n\ttouch $@.began; until test -e a.began -a -e b.began; do sleep 0.1; done\n' >inner
	run -0 timeout 60 make -j2
	lacks "$output" jobserver
	mkfifo ../fifo
	MAKEFLAGS="--jobserver-auth=fifo:$BATS_TEST_TMPDIR/fifo" crossbox run -- test -p "$BATS_TEST_TMPDIR/fifo"
}

@test "descriptors are inherited, but for that of --json-status-fd" {
	run -3 crossbox run --json-status-fd 8 -- sh -c 'echo seven >&7; test -e /dev/fd/8 || exit 3' 7>seven 8>events
	same "$(<seven)" seven
	contains "$(head -n 1 events)" '"event":"start"'
	same "$(tail -n 1 events)" '{"event":"exit","status":3,"signal":null,"timed_out":false}'
}

@test "--timeout ends even a command that ignores the signal" {
	run -124 crossbox run --timeout 1 -- sh -c 'trap "" TERM; sleep 60; touch survived'
	test ! -e survived
}

@test "killing the caller ends everything inside" {
	bash -c 'exec 9>lock; flock 9; crossbox run -- sh -c "sleep 600 & touch ready; wait"; exit' 3>&- &
	eventually test -e ready
	run -1 is_free lock
	kill -KILL $!
	eventually is_free lock
}

@test "a box runs inside a box" {
	run -0 crossbox run --uid 1000 --ro-bind "$PROJECT" "$PROJECT" --ro-bind "$BUILD" "$BUILD" \
		--ro-bind "$CROSSBOX_STORE" "$CROSSBOX_STORE" --env CROSSBOX_STORE -- \
		"$BUILD/crossbox" run --hostname inner -- uname -nm
	if has_private_binfmt; then
		same "$output" "inner aarch64"
	else
		# The outer run is traced, and a process has one tracer.
		contains "${lines[0]}" 'warning: no ptrace'
		same "${lines[*]:1}" "inner aarch64"
	fi
}

@test "gdb stops at a breakpoint in a program that make started" {
	write_generator
	crossbox run --timeout 100 --debug generate -- make 2>log 3>&- &
	eventually grep -q "waits for gdb" log
	local script
	script=$(sed -n 's/.*gdb-multiarch -x //p' log | xargs)
	eventually test -S "${script%/*}/box/socket"
	run -0 gdb-multiarch -nx -batch -x "$script" -ex 'break answer' -ex continue -ex continue
	contains "$output" "answer () at generate.c:4"
	contains "$output" "return 6 * 7;"
	wait $!
	same "$(<out)" 42
}

@test "--strace logs one program's system calls" {
	write_generator
	crossbox run --strace generate -- make
	grep -q 'write(1,' generate.*.strace
}

@test "--stats counts all of a program's threads" {
	cat >spin.c <<-'END'
		#include <pthread.h>
		#include <time.h>
		static void *spin(void *p) { while (clock() < CLOCKS_PER_SEC / 2); return p; }
		int main(void) { pthread_t t; pthread_create(&t, 0, spin, 0); return pthread_join(t, 0); }
	END
	run -0 crossbox run --stats -- sh -c 'gcc spin.c -o spin && ./spin'
	same "$(awk '$1 == "spin" { print ($4 >= 0.5) }' <<<"$output")" 1
}

@test "which says how a program runs" {
	contains "$(crossbox which ptxas)" "runs as: twin"
	contains "$(crossbox which --emulate ptxas)" "twins are turned off"
	contains "$(crossbox which python3)" "runs as: qemu"
	contains "$(crossbox which --box musl-host sh)" "runs as: native"
	run -127 crossbox which absent
}

@test "a missing library or loader is named" {
	echo 'int main(void) { return 0; }' >main.c
	crossbox run -- sh -ec 'cc -shared main.c -o libgone.so; cc main.c -Wl,--no-as-needed -L. -lgone -o needy
		cc main.c -Wl,--dynamic-linker=/lib/ld-gone.so -o lost'
	run -1 crossbox which ./needy
	contains "$output" "missing: libgone.so"
	run -127 crossbox run -- sh -c ./lost
	contains "$output" /lib/ld-gone.so
	cp /bin/true native
	run -127 crossbox run -- sh -c ./native
	contains "$output" ld-linux-x86-64.so.2
}
