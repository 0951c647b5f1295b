#!/usr/bin/env bats
# What each kernel gives an ordinary user. docs/reference/modes.md has the same as a table.
# shellcheck disable=SC2016,SC2086 # other shells expand these; a mode is two options
load guest

# Prints 2, unless mv had to copy. Emulated programs are slow in a guest, so these are twins.
RENAME_AND_LINK='mkdir from to; touch from/file; ln from/file to/link; mv from/file to; stat -c %h to/file; rm -r from to'

setup() {
	enter_work_folder
}

teardown() {
	[[ ! ${RESTORE-} ]] || sudo tee "${RESTORE%=*}" <<<"${RESTORE#*=}"
}

# set_sysctl NAME VALUE: until the test ends.
set_sysctl() {
	local file=/proc/sys/${1//.//}
	RESTORE=$file=$(<"$file")
	sudo tee "$file" <<<"$2"
}

# by_kernel 5.10 6.1 6.12: the value for the running one.
by_kernel() {
	local -A values=([5.10]=$1 [6.1]=$2 [6.12]=$3)
	echo "${values[$KERNEL]}"
}

delegated() {
	systemd-run --quiet --user --scope -p Delegate=yes "$@"
}

@test "the guest is an ordinary user's machine, with disks, cgroups v2 and no network" {
	same "$(id -u) $(stat -c %u "$CROSSBOX_STORE")" '1000 1000'
	same "$(findmnt -no FSTYPE -T .) $(findmnt -no FSTYPE -T "$CROSSBOX_STORE")" 'ext4 ext4'
	same "$(findmnt -no FSTYPE /sys/fs/cgroup)" cgroup2
	same "$(ls /sys/class/net)" lo
}

@test "the suites' probes and doctor both find what this kernel has" {
	same "$(for probe in overlay tmpfs_attributes private_binfmt landlock; do kernel_answer probe_$probe; done | xargs)" \
		"$(by_kernel 'no no no 0' 'yes no no 2' 'yes yes yes 6')"
	same "$(crossbox doctor --json | jq -r '[.exec, .isolation, (.checks | map_values(select(.works | not)) | keys[])] | join(" ")')" \
		"$(by_kernel 'trace namespace binfmt landlock overlay' 'trace namespace binfmt' 'binfmt namespace')"
}

@test "a CUDA file compiles with twins, and the program runs" {
	cp -R "$PROJECT"/examples/{saxpy,report.h} .
	run -0 crossbox run --stats -- sh -ec 'nvcc -arch=sm_90 saxpy/saxpy.cu -o program; ./program'
	for tool in cicc ptxas cc1plus; do ran_as twin $tool "$output"; done
	ran_as qemu program "$output"
	contains "$output" 'CPU: correct'
	passes_audit sm_90 program
}

@test "a folder of the box is removed and made anew, for that run alone" {
	script='test -e /usr/share/misc/magic; rm -r /usr/share/misc; test ! -e /usr/share/misc; mkdir /usr/share/misc; ls -A /usr/share/misc'
	if [[ $KERNEL == 5.10 ]]; then
		run -1 crossbox run -- sh -ec "$script"
		contains "$output" --writable
		contains "$output" 'Read-only file system'
	fi
	run -0 --separate-stderr crossbox run "$(by_kernel --writable --exec=auto --exec=auto)" -- sh -ec "$script"
	same "$output" ''
	crossbox run -- test -e /usr/share/misc/magic
}

@test "under --persist a folder of the box stays removed, or the lack of an overlay is named" {
	if [[ $KERNEL == 5.10 ]]; then
		refused 'a kernel before 5.11' crossbox run --persist ../state -- true
		return
	fi
	crossbox run --persist ../state -- rm -r /usr/share/misc
	crossbox run --persist ../state -- test ! -e /usr/share/misc
	chmod -R u+rwx ../state
}

@test "every mode renames and links between folders" {
	for mode in "${MODES[@]}"; do
		same "$(crossbox run $mode -- sh -ec "$RENAME_AND_LINK")" 2
	done
}

@test "Landlock's first version, which would refuse that, is left off, so that auto stops" {
	needs_landlock
	cc "$BATS_TEST_DIRNAME/landlock-1.c" -lseccomp -o landlock-1
	run -0 ./landlock-1 crossbox run --isolation=none -- sh -ec "$RENAME_AND_LINK"
	same "$output" 2
	refused CROSSBOX_ISOLATION=none ./landlock-1 "$BUILD/tests/restrict" docker crossbox run -- true
	contains "$(./landlock-1 crossbox doctor)" 'before Linux 5.19 it refuses every rename and link'
}

@test "the seccomp filter turns on no mitigation" {
	same "$(grep Store_Bypass /proc/self/status)" $'Speculation_Store_Bypass:\tthread vulnerable'
	for mode in "${MODES[@]}"; do
		same "$(crossbox run $mode -- grep Store_Bypass /proc/self/status)" $'Speculation_Store_Bypass:\tthread vulnerable'
	done
}

@test "where only network namespaces are refused, the others are kept" {
	set_sysctl user.max_net_namespaces 0
	run -0 crossbox run -- bash -ec 'test $$ = 2; test "$(uname -nm)" = "crossbox aarch64"
		! true 2>/dev/null >/dev/udp/127.0.0.1/9'
	: >/dev/udp/127.0.0.1/9
	contains "$output" 'no network namespace'
	contains "$(crossbox doctor)" 'the sysctl user.max_net_namespaces is 0'
}

@test "where Debian's own switch refuses user namespaces, a box runs without, and doctor names it" {
	set_sysctl kernel.unprivileged_userns_clone 0
	run "-$(by_kernel 125 0 0)" crossbox run -- uname -m
	contains "${lines[0]}" "$(by_kernel 'nothing would confine' 'no namespaces' 'no namespaces')"
	same "$(CROSSBOX_ISOLATION=none crossbox run -- uname -m)" aarch64
	contains "$(crossbox doctor)" 'the sysctl kernel.unprivileged_userns_clone is 0'
}

@test "where Yama refuses ptrace, doctor names it" {
	set_sysctl kernel.yama.ptrace_scope 2
	refused 'kernel.yama.ptrace_scope is above 1' crossbox run --exec=trace -- true
	contains "$(crossbox doctor)" 'kernel.yama.ptrace_scope is above 1'
}

@test "alone in a delegated cgroup, --memory holds for all processes together" {
	run -0 delegated crossbox run --memory 30M -- sh -c 'head -c 1M /dev/zero | tail >/dev/null'
	same "$(but_for_overlay "$output")" 'crossbox: --memory is held by a cgroup'
	run -137 delegated crossbox run --memory 30M -- sh -c 'head -c 100M /dev/zero | tail >/dev/null'
	# No resource limit counts the pages of a tmpfs.
	run -137 delegated crossbox run --memory 30M -- dd if=/dev/zero of=/dev/shm/big bs=1M count=100
}

@test "alone in a delegated cgroup, --pids holds in every mode, also beside --memory" {
	for mode in "${MODES[@]}"; do
		run -2 delegated crossbox run $mode --pids 4 --memory 1G -- sh -c 'for i in 1 2 3 4 5 6; do sleep 60 & echo $i; done'
		same "$(head -n -1 <<<"$output" | grep -v warning | xargs)" \
			'crossbox: --memory is held by a cgroup crossbox: --pids is held by a cgroup 1 2 3'
		contains "${lines[-1]}" 'Cannot fork'
	done
}

@test "a delegated cgroup is left as it was found, and serves the next run" {
	run -0 delegated sh -ec 'own=/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)
		mkdir "$own/shell" "$own/job"; echo 0 >"$own/shell/cgroup.procs"; echo +memory +pids >"$own/cgroup.subtree_control"
		for run in 1 2; do
			sh -ec "echo 0 >$own/job/cgroup.procs; exec crossbox run --pids 9 --memory 1G -- true" 2>&1 | grep -c "by a cgroup"
		done
		find "$own/job" -mindepth 1 -type d; cat "$own/job/cgroup.subtree_control" "$own/job/cgroup.type"'
	same "$(xargs <<<"$output")" '2 2 domain'
}

@test "beside other processes, or in a login session, limits are resource limits and the cgroup is untouched" {
	script='crossbox run --pids 100 --memory 1G -- dash -c "ulimit -p; ulimit -d" 2>&1 | cut -d, -f1 | grep -v warning
		cd /sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup); cat cgroup.type cgroup.subtree_control'
	expected='crossbox: --memory is held by a resource limit crossbox: --pids is held by a resource limit 100 1048576 domain'
	same "$(delegated sh -c "$script" | xargs)" "$expected"
	same "$(sh -c "$script" | xargs)" "$expected"
}

@test "as a resource limit, --pids counts the run's processes, or before Linux 5.14 all the user's" {
	others=()
	for _ in {1..10}; do
		sleep 600 3>&- &
		others+=($!)
	done
	run crossbox run --pids 8 -- sh -c 'sleep 1 & wait'
	kill "${others[@]}"
	same $status "$(by_kernel 2 0 0)"
}

@test "without namespaces, the host's files are neither read nor changed" {
	echo text | tee ../read ../written >../truncated
	cc -static -include unistd.h -xc - -o cut <<<'int main(void) { return truncate("../truncated", 0); }'
	run -125 crossbox run --isolation=none -- sh -c 'cat ../read; printf more >>../written; ./cut'
	lacks "$output" text
	same "$(stat -c %s ../written ../truncated | xargs)" '5 5'
}
