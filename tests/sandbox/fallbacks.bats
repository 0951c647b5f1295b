#!/usr/bin/env bats
# What may cost a run its isolation, and what an old kernel must not cost it.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup() {
	enter_work_folder
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
}

teardown() {
	make_removable
}

# limited KIND COUNT COMMAND...: in a user namespace of our own that allows so many namespaces.
limited() {
	unshare -Ur sh -ec 'echo "$2" >"/proc/sys/user/max_$1_namespaces"; shift 2; exec "$@"' - "$@"
}

tmp_is_empty() {
	[[ ! $(ls -A "$TMPDIR") ]]
}

@test "where only network namespaces are refused, the others stay and the network is cut" {
	touch ../hidden
	probe='socket(S, 1, 1, 0) or die; print socket(S, 2, 1, 0) ? "open" : "$!", " ", -e "../hidden" ? "shown" : "hidden"'
	for inner in env 'unshare -U --map-user=1000 --map-group=1000'; do
		run -0 limited net 0 $inner crossbox run --scratch .. -- perl -e "$probe"
		contains "${lines[0]}" 'no network namespace, so a filter cuts the network'
		same "${lines[1]}" 'Network is unreachable hidden'
	done
	run -0 limited net 0 crossbox run --scratch .. --net -- perl -e "$probe"
	lacks "$output" 'network namespace'
	same "${lines[-1]}" 'open hidden'
}

@test "a limit of 0 on another kind is a refusal" {
	for kind in user mnt; do
		run -0 limited $kind 0 crossbox run -- true
		contains "$output" 'warning: no namespaces'
	done
}

@test "namespaces that are used up end the run" {
	for kind in net:-n mnt:-m ipc:-i; do
		# The one that is allowed is held by the caller.
		refused "user.max_${kind%:*}_namespaces" limited ${kind%:*} 1 unshare ${kind#*:} crossbox run -- touch ran
	done
	refused user.max_user_namespaces limited user 1 unshare -Ur crossbox run -- touch ran
	test ! -e ran
}

@test "a want of memory or processes ends the run" {
	for type in overlay proc tmpfs; do
		refused 'free some memory' restricted no-memory-for-$type crossbox run -- touch ran
	done
	refused 'a limit on processes is reached' restricted no-more-processes crossbox run -- touch ran
	test ! -e ran
}

@test "a want of descriptors never weakens a run" {
	best=$(crossbox run -- true 2>&1)
	for ((most = 4; most < 40; most++)); do
		run bash -c 'ulimit -n $0; exec crossbox run --exec=trace -- true' $most
		# Where changes go to disk, removing them takes a descriptor for each level of folders.
		((status == 0)) && [[ $output != *'is left behind'* ]] && break
		lacks "$(grep -v 'is left behind: .*Too many open files' <<<"${output#"$best"}")" warning
		failures=$((failures + 1))
	done
	same "$status $output" "0 $best"
	((failures > 2))
}

@test "an init that is killed ends the run, unless a filter killed it" {
	refused 'killed by signal 9 while it was being set up' restricted killed-at-mount crossbox run -- touch ran
	test ! -e ran
	run -0 restricted kills-for-mount crossbox run -- true
	contains "$output" 'warning: no namespaces'
}

@test "an init that is killed later is named as the cause" {
	crossbox run --json-status-fd 7 -- sh -c 'touch ready; sleep 600' 7>events 2>log 3>&- &
	eventually test -e ready
	eventually test -s events
	kill -KILL "$(awk '/^PPid/ { print $2 }' "/proc/$(jq .pid events)/status")"
	status=0
	wait $! || status=$?
	same $status 137
	contains "$(<log)" 'first process was killed'
}

@test "a folder of the box can be removed and made again" {
	needs_overlay
	for machine in env 'restricted no-tmpfs-attributes'; do
		silent $machine crossbox run -- sh -ec 'rm -r /usr/share/doc/bash; mkdir /usr/share/doc/bash; ls /usr/share/doc/bash'
		tmp_is_empty
	done
	crossbox run -- test -e /usr/share/doc/bash/copyright
}

@test "changes that went to disk are removed even when the runner is killed" {
	needs_overlay
	[[ $(stat -fc %T .) == @(ext2/ext3|xfs|btrfs) ]] || skip 'needs TMPDIR on a local disk'
	"$BUILD/tests/restrict" no-tmpfs-attributes crossbox run -- sh -c 'mkdir -m 0 /shut; touch /made ready; sleep 600' 3>&- &
	eventually test -e ready
	compgen -G "$TMPDIR/crossbox-*/*/changes/made"
	kill -KILL $!
	eventually tmp_is_empty
}

@test "--tmpfs-size holds there too, and a failure names the price" {
	needs_overlay
	run -1 restricted no-tmpfs-attributes crossbox run --tmpfs-size 1M -- sh -c 'head -c 2M /dev/zero >/big'
	contains "$output" 'No space left'
	contains "$output" 'before Linux 6.6'
}

@test "--writable copies the root where there is no overlay" {
	mkdir -p root/old
	echo 'int main(void) { return rmdir("/old") != 0; }' | cc -static -include unistd.h -x c - -o root/remove
	run -1 restricted no-overlay crossbox run --root root -- /remove
	contains "$output" 'read-only without --writable'
	silent restricted no-overlay crossbox run --root root --writable -- /remove
	test -d root/old
	tmp_is_empty
}

@test "the filter asks for no mitigations against speculation" {
	restricted no-mitigations crossbox run -- true
}
