#!/usr/bin/env bats
# --root, with a small Debian root for each architecture.
load ../common

setup() {
	enter_work_folder
}

# runs_root ARCH SUITE MACHINE
runs_root() {
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' "arch = $1" '[layer system]' 'source = apt' \
		"suite = $2" 'packages = dash busybox' >small.ini
	mkdir root
	crossbox run --box ./small.ini -- busybox cp -a /bin /lib /usr root/
	crossbox run --box ./small.ini -- sh -c '! test -e /lib64 || busybox cp -a /lib64 root/'
	chmod -R u+w root
	for mode in "${CATCHING_EXECS[@]}"; do
		run -0 crossbox run --root root --exec="$mode" -- sh -c 'busybox uname -m | busybox cat'
		same "$output" "$3"
	done
	contains "$(crossbox which --root root busybox)" "arch:    $1"
}

@test "an aarch64 root" {
	runs_root aarch64 bookworm aarch64
}

@test "a ppc64le root" {
	runs_root ppc64le bookworm ppc64le
}

@test "a riscv64 root" {
	runs_root riscv64 trixie riscv64
}

@test "an armv7 root" {
	runs_root armv7 bookworm armv7l
}

@test "a folder that is no root is refused" {
	refused "holds no program" crossbox run --root . -- true
	refused "cannot open" crossbox run --root absent -- true
}
