#!/usr/bin/env bats
# What a command finds in a box, and how its end reaches the caller.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup() {
	enter_work_folder
}

@test "exit statuses pass through, and a signal's is 128 and its number" {
	for mode in "${MODES[@]}"; do
		run -42 crossbox run $mode -- sh -c 'exit 42'
		run -143 crossbox run $mode -- sh -c 'kill -TERM $$'
		run -138 crossbox run $mode --emulate -- sh -c 'kill -USR1 $$'
	done
}

@test "a command that is missing gives 127, and one that cannot run 126" {
	touch data
	for mode in "${MODES[@]}"; do
		run -127 crossbox run $mode -- no-such-tool
		contains "$output" 'command not found in the box'
		contains "$output" '--with PACKAGE'
		run -126 crossbox run $mode -- ./data
		contains "$output" 'permission to execute'
	done
}

@test "a missing loader is named, however the program is started" {
	echo 'int main(void) { return 0; }' >main.c
	crossbox run -- gcc main.c -Wl,--dynamic-linker=/lib/ld-musl-aarch64.so.1 -o foreign
	cc main.c -o native
	for exec in "${CATCHING_EXECS[@]}"; do
		run -127 crossbox run --exec=$exec -- sh -c ./foreign
		contains "$output" 'its loader /lib/ld-musl-aarch64.so.1 is not in this box'
		run -127 crossbox run --exec=$exec -- sh -c ./native
		contains "$output" 'its loader /lib64/ld-linux-x86-64.so.2 is not in this box'
	done
}

@test "an architecture without an emulator is named" {
	crossbox run -- cp /usr/bin/true other
	printf '\x16\x00' | dd of=other bs=1 seek=18 conv=notrunc status=none
	for mode in "${MODES[@]}"; do
		run -126 crossbox run $mode -- ./other
		contains "$output" 'it is a program for s390x, and crossbox has no emulator'
	done
}

@test "signals reach the command" {
	for mode in "${MODES[@]}"; do
		for signal in TERM HUP USR1; do
			rm -f ready
			crossbox run $mode -- sh -c "trap 'exit 7' $signal; sleep 60 & touch ready; wait" 3>&- &
			eventually test -e ready
			kill -$signal $!
			status=0
			wait $! || status=$?
			same $status 7
		done
	done
}

@test "no process outlives the run, even one in a session of its own" {
	mark=3600.$RANDOM$RANDOM
	for mode in "${MODES[@]}"; do
		timeout 120 crossbox run $mode --env MARK=$mark -- sh -c \
			'setsid sh -c "touch ready; exec sleep $MARK" & until rm ready 2>/dev/null; do :; done'
		fails marker_runs $mark
	done
}

@test "killing the runner ends everything inside, and leaves no temporary file" {
	mark=3600.$RANDOM$RANDOM
	mkdir "$BATS_TEST_TMPDIR/tmp"
	for mode in "${MODES[@]}"; do
		TMPDIR=$BATS_TEST_TMPDIR/tmp crossbox run $mode -- sh -c "setsid sleep $mark & touch ready; wait" 3>&- &
		runner=$!
		eventually rm ready
		marker_runs $mark
		kill -KILL $runner
		eventually fails marker_runs $mark 2>/dev/null
		same "$(ls -A "$BATS_TEST_TMPDIR/tmp")" ''
	done
}

@test "init reaps orphans" {
	run -0 crossbox run -- sh -ec 'pid=$(sh -c "sleep 600 >/dev/null & echo \$!")
		grep PPid /proc/$pid/status
		kill -KILL $pid
		for try in $(seq 600); do test -e /proc/$pid || exit 0; sleep 0.1; done
		grep State /proc/$pid/status; exit 1'
	same "$(but_for_overlay "$output")" $'PPid:\t1'
}

@test "the box has its own namespaces, devices, /tmp and account" {
	for kind in user mnt pid uts ipc net; do
		inside=$(crossbox run -- readlink /proc/self/ns/$kind)
		[[ $inside == "$kind:"* && $inside != "$(readlink /proc/self/ns/$kind)" ]]
	done
	same "$(crossbox run -- hostname)" crossbox
	same "$(crossbox run --hostname arm -- hostname)" arm
	same "$(crossbox run -- ls /dev | xargs)" 'fd full null ptmx pts random shm stderr stdin stdout tty urandom zero'
	same "$(crossbox run --uid 4321 --gid 765 -- sh -c 'echo $(id -un) $(id -u) $(id -gn) $(id -g) $HOME')" \
		'builder 4321 builder 765 /home/builder'
	same "$(crossbox run -- grep -c : /proc/net/dev)" "$(unshare -Urn grep -c : /proc/net/dev)"
	same "$(crossbox run --net -- readlink /proc/self/ns/net)" "$(readlink /proc/self/ns/net)"
}

@test "files made in the working folder are the caller's, and changes to the root are dropped" {
	needs_overlay
	crossbox run --uid 0 -- sh -c 'touch made /etc/made /tmp/made'
	same "$(stat -c %u:%g made)" "$(id -u):$(id -g)"
	crossbox run -- sh -c 'test ! -e /etc/made && test ! -e /tmp/made'
}

@test "the environment is the box's, and what is passed" {
	run -0 env SECRET=1 PASSED=2 SOURCE_DATE_EPOCH=3 crossbox run --env PASSED --env 'SET=a b=c' -- env
	lacks "$output" SECRET
	for line in PASSED=2 SOURCE_DATE_EPOCH=3 'SET=a b=c' CUDA_HOME=/usr/local/cuda; do
		grep -x "$line" <<<"$output"
	done
}

@test "standard output is the command's alone, and standard input reaches it" {
	same "$(echo typed | crossbox run --stats -- cat 2>/dev/null)" typed
}

@test "--bind, --ro-bind, --layer and --chdir take any path" {
	odd="$BATS_TEST_TMPDIR/a b,c:d ü"
	mkdir "$odd"
	echo text >"$odd/file"
	crossbox run --bind "$odd" '/mnt/x:y, z' --chdir '/mnt/x:y, z' -- cp file copy
	same "$(crossbox run --ro-bind "$odd/copy" /opt/file -- cat /opt/file)" text
	run -1 crossbox run --ro-bind "$odd" /mnt -- touch /mnt/new
	contains "$output" 'Read-only file system'
	refused 'cannot reach /no/such' crossbox run --bind /no/such /mnt -- true
	refused 'cannot enter /no/such' crossbox run --chdir /no/such -- true
	needs_overlay
	same "$(crossbox run --layer "$odd" /usr/share -- sh -c 'echo more >>/usr/share/file; cat /usr/share/file' | xargs)" 'text more'
	same "$(cat "$odd/file")" text
}

@test "--cpu chooses the emulated processor" {
	echo 'int main(void) { unsigned long id; __asm__("mrs %0, midr_el1" : "=r"(id)); return __builtin_printf("%lx", id >> 4 & 0xfff) < 0; }' >cpu.c
	crossbox run -- gcc cpu.c -o cpu
	same "$(crossbox run -- ./cpu)" d0c
	same "$(crossbox run --cpu cortex-a72 -- ./cpu)" d08
	refused "no processor 'pentium'" crossbox run --cpu pentium -- true
}

@test "a run from / is refused, since the host's root would hide the box" {
	cd /
	refused "would hide the box's own" crossbox run -- true
}

@test "--memory, --pids and --tmpfs-size hold, and say by what" {
	run ! crossbox run --memory 100M -- sh -c 'touch began; head -c 400M /dev/zero | tail'
	test -e began
	contains "$output" '--memory is held by a'
	crossbox run --memory 100M -- sh -c 'head -c 10M /dev/zero | tail >/dev/null'
	run -1 crossbox run --tmpfs-size 1M -- sh -c 'head -c 2M /dev/zero >/tmp/big'
	contains "$output" 'No space left'
	printf '5.14\n%s\n' "$(uname -r)" | sort -CV || skip "before Linux 5.14 the limit counts all the user's processes"
	run crossbox run --pids 8 -- sh -c 'for i in $(seq 30); do sleep 5 & done'
	contains "$output" '--pids is held by a'
	contains "$output" 'Cannot fork'
}

@test "a lock that never ends is refused" {
	printf '[box]\nformat = 1\nfrom = default\n' >crossbox.ini
	ln -s /dev/zero crossbox.lock
	refused 'is no lock' timeout 60 crossbox run -- true
}
