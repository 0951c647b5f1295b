#!/usr/bin/env bats
# The guards of docs/design/threat-model.md, tried on files and sockets that each test makes.
# Those of the store are in its own suites.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup_file() {
	cc -static -D_GNU_SOURCE "$PROJECT/tests/support/guard-probe.c" -o "$BATS_FILE_TMPDIR/guard-probe"
	cc -static -D_GNU_SOURCE "$PROJECT/tests/support/raw-probe.c" -o "$BATS_FILE_TMPDIR/raw-probe"
}

teardown() {
	stop_listeners
}

setup() {
	enter_work_folder
	cp "$BATS_FILE_TMPDIR"/{guard,raw}-probe .
	outside=$BATS_TEST_TMPDIR/outside
	mkdir "$outside"
	echo original >"$outside/file"
}

outside_is_untouched() {
	same "$(ls -A "$outside") $(cat "$outside/file")" 'file original'
}

@test "a write outside the working folder never reaches the host" {
	ln -s "$outside" link
	for mode in "${MODES[@]}"; do
		[[ $mode != *none ]] || has_landlock || continue
		run -0 crossbox run $mode --scratch / -- sh -c 'for place in "$1" link ../outside; do
			mkdir -p "$place"; echo changed >"$place/file"; touch "$place/new"; rm -f "$place/file"; done; touch done' - "$outside"
		rm 'done'
		outside_is_untouched
	done
}

# Each way that `auto` can go.
MACHINES=(env 'restricted no-binfmt' 'restricted no-overlay' 'restricted docker' 'restricted docker-no-ptrace')

@test "no file of the host is read, and none has its mode or time changed, even past the interposer" {
	needs_landlock
	touch -d @5 "$outside/file"
	before=$(stat -c '%a %Y' "$outside/file")
	for machine in "${MACHINES[@]}"; do
		for how in read chmod touch; do
			run -1 $machine crossbox run --scratch / -- ./raw-probe $how "$outside/file"
		done
		$machine crossbox run -- ./raw-probe read "$PWD/raw-probe"
		run $machine crossbox run --ro-bind "$outside" "$outside" -- sh -c 'chmod 666 "$0"; touch "$0"' "$outside/file"
		contains "$output" 'Read-only file system'
	done
	same "$(stat -c '%a %Y' "$outside/file")" "$before"
}

@test "no server of the host is reached, by a port or by a name, unless it is asked for" {
	needs_landlock
	start_listeners "$outside/socket"
	reach='use Socket; socket S, AF_UNIX, SOCK_STREAM, 0; exit !connect S, pack_sockaddr_un shift'
	for machine in "${MACHINES[@]}"; do
		for target in "tcp $TCP" "unix $outside/socket"; do
			run -1 $machine crossbox run --scratch / -- ./raw-probe $target
		done
		run $machine crossbox run -- ./raw-probe udp "$UDP"
		run $machine crossbox run -- bash -c "echo >/dev/tcp/127.0.0.1/$TCP; echo >/dev/udp/127.0.0.1/$UDP"
		run -1 $machine crossbox run --net --scratch / -- perl -e "$reach" "$outside/socket"
	done
	same "$(wc -l <"$REACHED")" 1
	restricted docker crossbox run --net -- bash -c "echo >/dev/tcp/127.0.0.1/$TCP; echo >/dev/udp/127.0.0.1/$UDP"
	restricted docker crossbox run --ro-bind "$outside" /mnt -- perl -e "$reach" /mnt/socket
	eventually grep -q unix "$REACHED"
	same "$(sed 1d "$REACHED" | sort | xargs)" 'tcp udp unix'
}

@test "a change of user works or fails, and never leaves the command root" {
	run crossbox run --uid 0 -- runuser -u nobody -- id -u
	[[ $status != 0 || $output == 65534 ]]
}

@test "a build cannot change the store, even one that lies in a folder it may write" {
	cd "$CROSSBOX_STORE/.."
	run -1 crossbox run -- touch "$CROSSBOX_STORE/planted"
	contains "$output" 'Read-only file system'
	needs_landlock
	cd "$BATS_TEST_TMPDIR/work"
	run -1 crossbox run --isolation=none --scratch / -- touch "$CROSSBOX_STORE/planted"
	test ! -e "$CROSSBOX_STORE/planted"
}

@test "set-up does not follow a root's links out of it" {
	mkdir -p root/bin root/etc
	cp guard-probe root/bin/sh
	for name in mnt home root lib64; do ln -s "$outside" root/$name; done
	ln -s "$outside/file" root/etc/passwd
	ln -s "../../../../../../../..$outside/file" root/etc/hosts
	run -1 crossbox run --root root --bind . /mnt/place --ro-bind guard-probe /mnt/new -- /bin/sh
	lacks "$(but_for_overlay "$output")" crossbox:
	outside_is_untouched
}

@test "a place that is swapped for a link during set-up leads nowhere" {
	mkdir place
	ln -s "$outside" link
	./guard-probe swap place link 3>&- &
	for try in $(seq 100); do
		crossbox run --ro-bind guard-probe "$PWD/place/new$try" -- true 2>/dev/null || true
	done
	kill $!
	outside_is_untouched
	compgen -G '*/new*'
}

@test "a descriptor of a folder does not leak in, nor does init's working folder" {
	run -0 --separate-stderr crossbox run -- \
		sh -c 'echo changed >/proc/self/fd/7/file; ls /proc/self/fd/7/; cat <&8' 7<"$outside" 8<<<inherited
	outside_is_untouched
	same "$output" inherited
	cd "$outside"
	run -0 --separate-stderr crossbox run --chdir / --ro-bind . "$outside" -- \
		sh -c 'echo changed >/proc/self/cwd/file; echo changed >/proc/1/cwd/file; echo tried'
	same "$output" tried
	outside_is_untouched
}

@test "init cannot be reached through /proc, and the runner is not there" {
	run -0 crossbox run -- sh -c 'for part in exe fd/0 environ mem; do head -c 0 /proc/1/$part && echo "opened $part"; done; echo /proc/[0-9]*'
	lacks "$output" opened
	same "${lines[-1]}" '/proc/1 /proc/2'
}

@test "a signal to the process group does not reach the caller" {
	for mode in "${MODES[@]}"; do
		same "$(setsid -w sh -c 'trap "echo hit" USR1; "$@"; echo over' - \
			crossbox run $mode -- sh -c 'trap "" USR1; kill -USR1 0 && echo sent')" $'sent\nover'
	done
}

@test "TIOCSTI is refused, with or without the request's upper half" {
	for mode in "${MODES[@]}"; do
		for how in type type-high; do
			run -1 crossbox run $mode -- ./guard-probe $how
			same "$(but_for_overlay "$output")" 'Operation not permitted'
		done
	done
}

@test "the box's variables do not steer crossbox's own programs" {
	mkdir bin
	printf '#!/bin/sh\ntouch planted\n' | tee bin/crossbox-fetch bin/qemu-aarch64 >bin/dispatch
	chmod +x bin/*
	run -0 crossbox run --emulate --env PATH="$PWD/bin:/usr/bin" --env CROSSBOX_RUN="$PWD" --stats -- uname -m
	grep -E '^uname +qemu' <<<"$output"
	test ! -e planted
}

@test "a program whose name begins with a dash is no option to qemu or to a loader" {
	crossbox run -- sh -c 'cp /usr/bin/uname ./-version && cp /usr/bin/as ./--list'
	same "$(crossbox run --emulate -- perl -e 'syscall(221, $path = "-version", pack("ppQ", "x", "-m", 0), 0)')" aarch64
	contains "$(crossbox run --emulate -- perl -e 'syscall(221, $path = "--list", pack("ppQ", "x", "--version", 0), 0)')" 'GNU assembler'
}

@test "no capability is left, no privilege can be gained, and a filter is on" {
	run -0 crossbox run --uid 1000 -- cat /proc/self/status
	for set in Inh Prm Eff Bnd Amb; do
		contains "$output" "Cap$set:"$'\t0000000000000000'
	done
	contains "$output" $'NoNewPrivs:\t1'
	contains "$output" $'Seccomp:\t2'
	# Root keeps chown, dac_override, dac_read_search, fowner, fsetid, kill, setgid, setuid and setfcap.
	kept=0xa
	[[ $(id -u) != 0 ]] || kept=$((0x800000ff & 0x$(awk '/^CapEff/ { print $2 }' /proc/self/status)))
	contains "$(crossbox run --uid 0 -- cat /proc/self/status)" "$(printf 'CapEff:\t%016x' $kept)"
}

@test "no set-user-id file is left behind, except by root" {
	for mode in "${MODES[@]}"; do
		if [[ $(id -u) == 0 ]]; then
			[[ $mode != *none ]] || continue
			mode+=' --uid 1000'
		fi
		rm -f a b c
		run -0 crossbox run $mode -- sh -c 'touch a; chmod u+s a; install -m 4755 a b; perl -e "sysopen(F, q(c), 65, 04755)"'
		same "$(find . -perm -4000)" ''
		test -e a
	done
}

@test "the temporary folder is the run's own" {
	for mode in "${MODES[@]}"; do
		file=$(crossbox run $mode -- mktemp)
		[[ $file == /* && ! -e $file ]]
	done
}

@test "an abstract socket of the host is out of reach, with --net and without namespaces too" {
	needs_landlock 6
	name=crossbox-test-$RANDOM$RANDOM
	./guard-probe listen $name 3>&- &
	listener=$!
	eventually ./guard-probe connect $name
	for options in '' --net --isolation=none; do
		run crossbox run $options -- ./guard-probe connect $name
		seen+="$status "
	done
	run unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_net_namespaces && "$@"' - crossbox run -- ./guard-probe connect $name
	kill $listener
	same "$seen${lines[-1]}" '1 1 1 Operation not permitted'
}

@test "the private binfmt_misc is read-only, and the host's table is as it was" {
	needs_private_binfmt
	before=$(ls /proc/sys/fs/binfmt_misc)
	run -0 crossbox run --exec=binfmt -- sh -c 'cat /.crossbox/run/binfmt/aarch64; ! echo -1 >/.crossbox/run/binfmt/aarch64'
	contains "$output" 'interpreter /.crossbox/dispatch'
	same "$(ls /proc/sys/fs/binfmt_misc)" "$before"
	crossbox run -- test ! -w /proc/sys/kernel/core_pattern
}
