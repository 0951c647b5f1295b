#!/usr/bin/env bats
# One suite for every exec mode and isolation, and the machines that force each of them.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p layer/bin host
	cp "$PROJECT/tests/support/exec-probe.c" .
	cc -pthread exec-probe.c -o host/exec-probe
	crossbox run -- gcc -pthread exec-probe.c -o layer/bin/exec-probe
	crossbox run -- gcc -pthread -static exec-probe.c -o layer/bin/static-probe
	(cd host && ./exec-probe all "$PWD/exec-probe" >../native)
}

setup() {
	enter_work_folder
	cp -R "$PROJECT/examples/." .
}

# modes_of COMMAND...: the exec mode and isolation that a run under it comes to.
modes_of() {
	"$@" crossbox run --json-status-fd 7 -- true 7>&1 2>warnings | jq -r 'select(.event == "start") | "\(.exec) \(.isolation)"'
}

# check_execs MODE EXCEPTIONS: all cases are as on the host, but those that docs/reference/modes.md lists.
check_execs() {
	crossbox run $1 --layer "$BATS_FILE_TMPDIR/layer" /usr/local -- \
		sh -c 'exec-probe all "$(command -v exec-probe)"' >seen
	run diff "$BATS_FILE_TMPDIR/native" seen
	same "$(sed -n 's/^> \([a-z_]*\):.*/\1/p' <<<"$output" | xargs)" "$2" || { echo "$output" && false; }
	grep -x 'spawn_missing: 127 -> 0' seen
	same "$(crossbox run $1 --layer "$BATS_FILE_TMPDIR/layer" /usr/local -- sh -c 'static-probe show')" \
		'[static-probe] [show] '
}

@test "binfmt: exec behaves as on the host" {
	needs_private_binfmt
	check_execs "${MODES[0]}" 'by_closing_descriptor spawn_missing'
}

@test "trace: exec behaves as on the host" {
	check_execs "${MODES[1]}" 'spawn_missing'
	check_execs "${MODES[3]}" 'spawn_missing'
}

@test "wrap: exec behaves as on the host" {
	check_execs "${MODES[2]}" 'spawn_missing'
	check_execs "${MODES[4]}" 'spawn_missing'
}

@test "every mode builds the same objects, with twins" {
	cp "$PROJECT"/tests/identity/{host.c,host.cpp,device.cu,types.h} .
	cat >Makefile <<-'END'
		all: device.o rdc/polynomial.o c.o cpp.o program
		device.o: ; nvcc -w -arch=sm_90 -g -c device.cu
		rdc/polynomial.o: ; $(MAKE) -B -C rdc polynomial.o
		c.o: ; gcc -O2 -g -c host.c -o $@
		cpp.o: ; g++ -O2 -g -c host.cpp -o $@
		program: cpp.o ; g++ cpp.o -o $@
	END
	for mode in "${MODES[@]}"; do
		run -0 crossbox run $mode --stats -- make -B -j2
		for tool in cicc cc1 cc1plus; do ran_as twin $tool "$output"; done
		lacks "$output" qemu
		lacks "$output" jobserver
		sha256sum ./*.o rdc/*.o program >sums
		test -e first || cp sums first
		diff first sums
		contains "$(crossbox run $mode -- ./program)" 'int main(int, char**)'
	done
}

@test "musl-host works in every mode" {
	echo 'int main(void) { return (char)-1 < 0; }' >main.c
	for mode in "${MODES[@]}"; do
		crossbox run --box musl-host $mode -- sh -c 'gcc main.c -o main && ls --help 2>&1 | grep BusyBox'
		crossbox run --box musl-host $mode -- ./main
	done
}

@test "auto takes the best that the machine grants, and warns once of what is lost" {
	needs_overlay
	needs_landlock
	same "$(modes_of env)" "${CATCHING_EXECS[0]} namespace"
	same "$(cat warnings)" ''
	same "$(modes_of restricted no-binfmt)" 'trace namespace'
	same "$(cat warnings)" ''
	same "$(modes_of restricted docker)" 'wrap none'
	contains "$(cat warnings)" 'warning: no namespaces'
	same "$(wc -l <warnings)" 1
	same "$(modes_of restricted docker-no-ptrace)" 'wrap none'
	same "$(wc -l <warnings)" 1
}

@test "CROSSBOX_EXEC gives the exec mode, unless the command line does" {
	same "$(modes_of env CROSSBOX_EXEC=wrap)" 'wrap namespace'
	same "$(CROSSBOX_EXEC=wrap crossbox run --exec=trace --json-status-fd 7 -- true 7>&1 | jq -rs '.[0].exec')" trace
	refused "did you mean 'trace'?" env CROSSBOX_EXEC=trac crossbox run -- true
}

@test "without an overlay the box is read-only, and still builds" {
	run -0 restricted no-overlay crossbox run -- sh -c 'make -C generator generated.h && id -un && ! touch /usr/bin/new'
	contains "$output" 'warning: no overlay'
	grep aarch64 generator/generated.h
	refused 'cannot mount an overlay' restricted no-overlay crossbox run --persist "$BATS_TEST_TMPDIR/kept" -- true
}

@test "under a masked /proc the box still builds, and nothing outlives it" {
	mark=3600.$RANDOM$RANDOM
	run -0 unshare -Urm sh -c 'mount --bind /dev/null /proc/cmdline && exec "$@"' - \
		crossbox run -- sh -c "sleep $mark & make -C generator generated.h"
	contains "$output" 'warning: /proc is masked'
	grep aarch64 generator/generated.h
	fails marker_runs $mark
}

@test "a store on overlayfs serves, also when it is stacked too deep for one more" {
	needs_overlay
	crossbox pull
	mkdir empty once twice
	run -0 unshare -Urm sh -c '
		mount -t overlay -o "lowerdir=$CROSSBOX_STORE:empty" overlay once &&
		mount -t overlay -o lowerdir=once:empty overlay twice &&
		CROSSBOX_STORE=$PWD/once crossbox run -- uname -m &&
		CROSSBOX_STORE=$PWD/twice crossbox run -- uname -m'
	same "${lines[0]} ${lines[2]}" 'aarch64 aarch64'
	contains "${lines[1]}" 'warning: no overlay'
}

@test "a mode that is named outright works or fails, with the cause" {
	refused 'private binfmt_misc' restricted no-binfmt crossbox run --exec=binfmt -- true
	refused 'seccomp filter forbids it' restricted docker crossbox run --exec=binfmt -- true
	refused 'seccomp filter forbids it' restricted docker crossbox run --isolation=namespace -- true
	refused 'ptrace' restricted no-ptrace crossbox run --exec=trace -- true
	refused '--exec=binfmt needs namespaces' crossbox run --exec=binfmt --isolation=none -- true
	refused '--writable needs namespaces' restricted docker crossbox run --writable -- true
}

@test "where nothing can confine a run, it stops unless it is told to go on" {
	refused 'nothing would confine the command' restricted docker-no-landlock crossbox run -- touch ran
	test ! -e ran
	same "$(restricted docker-no-landlock crossbox run --isolation=none -- uname -m)" aarch64
	same "$(modes_of restricted docker-no-landlock env CROSSBOX_ISOLATION=none)" 'wrap none'
	refused "did you mean 'none'?" env CROSSBOX_ISOLATION=non crossbox run -- true
}

@test "in a container with an empty store, make pulls the box and runs what it builds" {
	needs_network
	cd generator
	cp ../report.h . && sed -i 's|\.\./report|report|' main.cu
	run -0 restricted docker env CROSSBOX_STORE="$BATS_TEST_TMPDIR/store" crossbox run -- make
	rm -rf "$BATS_TEST_TMPDIR/store"
	contains "$output" "NVIDIA's CUDA Toolkit End User License Agreement"
	contains "$output" 'generated on aarch64'
	contains "$output" 'generator: correct'
}

@test "in a container, a CMake project with try_run builds and runs, and finds nothing of the host" {
	test -e /usr/include/seccomp.h
	cat >CMakeLists.txt <<-'END'
		cmake_minimum_required(VERSION 3.20)
		project(probe C CUDA)
		try_run(ran built ${CMAKE_BINARY_DIR} ${CMAKE_SOURCE_DIR}/generator/generate.c RUN_OUTPUT_VARIABLE header)
		file(WRITE ${CMAKE_BINARY_DIR}/generated.h "${header}")
		find_path(HOST_ONLY seccomp.h)
		find_path(OWN stdio.h)
		message(STATUS "${CMAKE_SYSTEM_PROCESSOR} ${HOST_ONLY} ${OWN}")
		add_executable(program generator/main.cu)
		target_include_directories(program PRIVATE ${CMAKE_BINARY_DIR})
	END
	run -0 restricted docker crossbox run -- sh -c 'cmake -B build && cmake --build build && build/program'
	contains "$output" 'aarch64 HOST_ONLY-NOTFOUND /usr/include'
	contains "$output" 'generated on aarch64'
}

@test "in a container, a header or library that only the host has is not found" {
	test -e /usr/include/seccomp.h
	echo '#include <seccomp.h>' | tee host.c >host.cu
	echo 'int main(void) { return 0; }' >main.c
	for command in 'gcc -c host.c' 'gcc -I/usr/include -c host.c' 'nvcc -c host.cu' '--emulate gcc -c host.c'; do
		run -1 restricted docker crossbox run $command
		contains "$output" 'seccomp.h: No such file'
	done
	run -1 restricted docker crossbox run -- gcc main.c -L/usr/lib/x86_64-linux-gnu -lseccomp
	contains "$output" 'cannot find -lseccomp'
	lacks "$output" 'skipping incompatible'
	run -1 restricted docker crossbox run -- pkg-config --exists libseccomp
}

@test "without ptrace too, nvcc compiles and links, and a fresh program starts" {
	restricted docker-no-ptrace crossbox run -- nvcc -arch=sm_90 saxpy/saxpy.cu -o program
	contains "$(restricted docker-no-ptrace crossbox run -- ./program)" 'CPU: correct'
	for machine in docker-no-ptrace no-ptrace; do
		contains "$(restricted $machine crossbox run --exec=wrap -- make -BC generator)" 'generator: correct'
	done
}

@test "doctor says what works, and for the rest the blocker and the remedy" {
	needs_overlay
	! has_private_binfmt || same "$(crossbox doctor --json | jq -c '[.exec, .isolation, ([.checks[].works] | all)]')" '["binfmt","namespace",true]'
	same "$(restricted no-binfmt crossbox doctor --json | jq -c '[.exec, .checks.binfmt.works, .checks.overlay.works]')" \
		'["trace",false,true]'
	run -0 restricted docker-no-ptrace crossbox doctor
	contains "$output" "a seccomp filter forbids it, as Docker's default profile does"
	contains "$output" 'remedy: allow ptrace'
	contains "$output" 'runs here use --exec=wrap --isolation=none'
}

@test "doctor names a sysctl, in a user namespace that has it" {
	run -0 unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && crossbox doctor'
	contains "$output" 'the sysctl user.max_user_namespaces is 0'
}

@test "doctor names a stale entry of binfmt_misc, in a user namespace that has one" {
	needs_private_binfmt
	run -0 unshare -Urm sh -c 'table=/proc/sys/fs/binfmt_misc; mount -t binfmt_misc none $table &&
		printf %s ":gone:M::\x7fELF\x07::/no/such/qemu:" >$table/register && crossbox doctor'
	contains "$output" "the host's entry 'gone' is stale: its interpreter /no/such/qemu is gone"
}
