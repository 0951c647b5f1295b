#!/usr/bin/env bats
# crossbox-runtime before the real runc. An ordinary user's container has a user namespace, and so a
# binfmt_misc; root's has none, and so the tracer.
# shellcheck disable=SC2016 # for the container's shell and jq
load ../common
load ../support/busybox

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	busybox_for aarch64 arm
	busybox_for x86_64 busybox
}

setup() {
	enter_work_folder
	export CROSSBOX_RUNTIME=runc
	mkdir -p rootfs/{bin,dev,proc,sys,tmp}
	cp "$BATS_FILE_TMPDIR/arm" rootfs/bin/busybox
	for name in $("$BATS_FILE_TMPDIR/busybox" --list | grep -vx busybox); do ln -s busybox "rootfs/bin/$name"; done
	if [[ $EUID == 0 ]]; then runc spec; else runc spec --rootless; fi
	edit '.process.terminal = false | .root.readonly = false | .process.noNewPrivileges = false | del(.linux.resources)'
	ID=crossbox-test-$$
}

teardown() {
	runtime delete --force "$ID" || :
}

runtime() {
	crossbox-runtime --root "$BATS_TEST_TMPDIR/state" "$@"
}

edit() {
	jq "$@" config.json >edited && mv edited config.json
}

script() {
	edit --arg script "$1" '.process.args = ["sh", "-ec", $script]'
}

@test "a foreign container runs, twice from one bundle, and its root stays as it was" {
	local before tracer=1
	[[ $EUID == 0 ]] || ! has_private_binfmt || tracer=0
	before=$(find rootfs -printf '%p %T@ %C@\n')
	script 'uname -m; ls -a / | xargs; grep TracerPid /proc/self/status | cut -f2; cat; exit 7'
	for _ in 1 2; do
		run -7 --separate-stderr runtime run "$ID" <<<typed
		same "$(xargs <<<"$output")" "aarch64 . .. bin dev proc sys tmp $tracer typed"
	done
	same "$(find rootfs -printf '%p %T@ %C@\n')" "$before"
}

@test "a native container is passed on untouched" {
	cp "$BATS_FILE_TMPDIR/busybox" rootfs/bin/busybox
	script 'uname -m; echo $$'
	cp config.json before
	same "$(runtime run "$ID" | xargs)" 'x86_64 1'
	cmp config.json before
}

@test "the command has only its own capabilities, cannot change crossbox's files, and can become another user" {
	edit '.process.capabilities |= with_entries(.value = if .key == "ambient" then [] else ["CAP_SETUID", "CAP_SETGID"] end)'
	mkdir rootfs/etc
	echo 'other:x:5:5::/:/bin/sh' >rootfs/etc/passwd
	script 'grep -E "Cap(Prm|Bnd)" /proc/self/status | cut -f2; for file in dispatch pairs/new run/init; do touch /dev/.crossbox/$file || echo kept; done
		[ "$(cut -d" " -f1 /proc/self/uid_map)" = 0 ] || :; grep -q 4294967295 /proc/self/uid_map || { echo 5; exit; }; cd /bin; su other -c "./id -u"'
	run -0 --separate-stderr runtime run "$ID"
	same "$(xargs <<<"$output")" '00000000000000c0 00000000000000c0 kept kept kept 5'
}

@test "create, start, exec, kill and delete work, and what exec leaves running can still start programs" {
	script 'trap "exit 9" TERM; touch /tmp/ready; while :; do sleep 0.1; done'
	runtime create "$ID" </dev/null >/dev/null 2>&1 3>&-
	runtime start "$ID"
	eventually test -e rootfs/tmp/ready
	same "$(runtime exec "$ID" uname -m)" aarch64
	jq '.process | .args = ["sh", "-c", "(until [ -e /tmp/go ]; do sleep 0.1; done; /bin/uname -m >/tmp/later) >/dev/null 2>&1 & exit 3"]' config.json >process.json
	run -3 runtime exec --process process.json "$ID" 3>&-
	touch rootfs/tmp/go
	eventually grep -q aarch64 rootfs/tmp/later
	runtime kill "$ID" TERM
	eventually sh -c 'runc --root "$0/state" state "$1" | grep -q stopped' "$BATS_TEST_TMPDIR" "$ID"
	eventually fails pgrep -f "^crossbox-runtime.*create $ID"
}

@test "a container that is deleted before it starts leaves no process" {
	script true
	runtime create "$ID" </dev/null >/dev/null 2>&1 3>&-
	pgrep -f "^crossbox-runtime.*create $ID"
	runtime delete --force "$ID"
	eventually fails pgrep -f "^crossbox-runtime.*create $ID"
}

@test "annotations choose the processor and ask for figures, and a wrong one is refused in the log too" {
	script 'grep -m1 "CPU part" /proc/cpuinfo'
	edit '.annotations = {"dev.crossbox.cpu": "cortex-a72", "dev.crossbox.stats": "true", "dev.crossbox.emulate": "1"}'
	run -0 runtime run "$ID"
	contains "$output" 0xd08
	ran_as qemu busybox "$output"
	edit '.annotations = {"dev.crossbox.cache": "/etc"}'
	refused 'dev.crossbox.cache is unknown' runtime --log log --log-format json run "$ID"
	contains "$(jq -r .msg log)" dev.crossbox.cache
}

@test "numbers of 64 bits and odd texts reach the real runtime as they were, and BuildKit's emulator does not" {
	edit '.process.args = ["/dev/.buildkit_qemu_emulator", "echo", "a\\\"", "18446744073709551615"] | .process.rlimits = [{type: "RLIMIT_CPU", hard: 77, soft: 77}]'
	sed -i 's/: 77\b/: 18446744073709551615/' config.json
	same "$(runtime run "$ID")" 'a\" 18446744073709551615'
	grep -q '"hard":18446744073709551615' config.json
}

@test "called runc, it finds the real one; and it says when there is none" {
	mkdir bin
	ln -s "$BUILD/crossbox-runtime" bin/runc
	unset CROSSBOX_RUNTIME
	contains "$(PATH=$PWD/bin:$PATH runc --version)" spec
	refused 'install runc or crun' env PATH="$PWD/bin" runc --version
}
