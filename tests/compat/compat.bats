#!/usr/bin/env bats
# `sandbox` and `overlay_probe`, called as Sandbox.jl and BinaryBuilderBase call them.
# shellcheck disable=SC2016
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p root/tmp
	crossbox run --box musl-host -- cp -a /bin /sbin /lib /usr root/
	chmod -R u+w root
	ROOT=$PWD/root
	crossbox wrap --box musl-host wrapped
	TARGET=$(realpath wrapped/root)/opt/aarch64-linux-gnu
	export ROOT TARGET
}

setup() {
	unset SUDO_UID SUDO_GID FORCE_SANDBOX_MODE
	enter_work_folder
}

# inside SCRIPT [OPTION...]
inside() {
	sandbox --rootfs "$ROOT" "${@:2}" -- /bin/sh -c "PATH=/bin:/usr/bin:/sbin; $1"
}

@test "the runner says nothing of its own, with no environment at all" {
	run -0 env -i "$BUILD/sandbox" --rootfs "$ROOT" -- /bin/sh -c 'echo hello julia'
	same "$output" "hello julia"
	run -0 --separate-stderr inside 'echo out' --verbose
	same "$output" out
}

@test "the environment, input and further descriptors pass through" {
	run -0 env -i PATH=a LD_LIBRARY_PATH=b SUDO_GID=0 "$BUILD/sandbox" --rootfs "$ROOT" -- /usr/bin/env
	same "$output" $'PATH=a\nLD_LIBRARY_PATH=b\nFORCE_SANDBOX_MODE=unprivileged'
	inside 'cat >&7' <<<piped 7>seven
	same "$(<seven)" piped
}

@test "ids, host name, folder and entry point" {
	same "$(inside 'id -u; id -g' | xargs)" "0 0"
	run -0 inside 'echo $(id -u) $(id -g) $(uname -n) $PWD' --uid 999 --gid 5 --hostname sandy --cd /new/folder
	same "$output" "999 5 sandy /new/folder"
	same "$(sandbox --rootfs "$ROOT" --entrypoint /bin/echo -- first second)" "first second"
}

@test "each type of mount keeps or refuses writes" {
	mkdir rw ro ov rov
	echo text | tee ov/old >file
	run -0 inside 'for d in rw ro ov rov bin; do touch /$d/new 2>/dev/null && echo $d; done; cat /ov/old /file' \
		--mount "$PWD/rw:/rw" --mount "$PWD/ro:/ro:ro" --mount "$PWD/ov:/ov:ov" \
		--mount "$PWD/rov:/rov:rov" --mount "$PWD/file:/file:ro"
	same "$(xargs <<<"$output")" "rw ov bin text text"
	same "$(find . "$ROOT/bin/" -name new)" ./rw/new
}

@test "mounts are made from the last to the first" {
	mkdir outer inner
	touch inner/mark
	inside 'test -e /a/b/mark' --mount "$PWD/inner:/a/b" --mount "$PWD/outer:/a"
}

@test "a bad mount is skipped, and other mistakes exit 1" {
	run -0 inside true --mount relative:/a --mount "$PWD:/b:odd"
	same "${#lines[@]}" 2
	run -1 inside true --mount "$PWD/absent:/a"
	contains "$output" "has to exist"
	run -1 sandbox --rootfs absent -- /bin/true
	run -1 sandbox --rootfs "$ROOT" -- true
	contains "$output" 'give its whole path'
	lacks "$output" --with
}

@test "--persist keeps the root and overlays, in the layout of Sandbox.jl" {
	mkdir lower
	for _ in 1 2; do
		inside 'echo a >>/note; echo b >>/overlayed/note' --persist kept --userxattr \
			--mount "$PWD/lower:/overlayed:ov"
	done
	same "$(cat kept/upper/{rootfs,overlayed-437e7689}/note | xargs)" "a a b b"
	chmod -R u+rwx kept
}

@test "--tmpfs-size limits changes" {
	run -1 inside 'dd if=/dev/zero of=/big bs=1M count=4' --tmpfs-size 1M
	contains "$output" "No space left"
}

@test "uid 0 may mount, and the runner nests" {
	inside 'mkdir /m && mount -t tmpfs tmpfs /m'
	run -0 inside '/sandbox --rootfs /inner -- /bin/echo nested' --mount "$BUILD/sandbox:/sandbox:ro" \
		--mount "$ROOT:/inner:ro"
	same "$output" nested
}

@test "the status passes through, and signals go both ways" {
	run -7 inside 'exit 7'
	run -0 python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
		sandbox --rootfs "$ROOT" -- /bin/sh -c 'kill -TERM $$'
	same "$output" -15
	sandbox --rootfs "$ROOT" -- /bin/sh -c 'trap "echo heard; exit" USR1; echo ready; /bin/sleep 60 & wait' >out 3>&- &
	eventually grep -q ready out
	kill -USR1 $!
	eventually grep -q heard out
}

@test "overlay_probe answers, and leaves nothing" {
	overlay_probe --userxattr "$ROOT" "$PWD"
	overlay_probe --tmpfs --uid 5 --gid 5 "$ROOT" "$PWD"
	same "$(ls -A)" ""
	run -1 overlay_probe "$ROOT" "$PWD/absent"
	run -1 restricted docker overlay_probe "$ROOT" "$PWD"
}

@test "a foreign root runs with the caller's store, and is refused without one" {
	run -0 bash -c 'env -i HOME=/root "$@"; exit' - "$BUILD/sandbox" --rootfs "$TARGET" -- /bin/uname -m
	same "$output" aarch64
	CROSSBOX_STORE=$PWD/empty run -1 sandbox --rootfs "$TARGET" -- /bin/uname -m
	contains "$output" "crossbox pull"
}

@test "the shards of one target are merged, and changes to them vanish" {
	mkdir -p one/bin two/bin
	touch one/bin/a two/bin/b
	run -0 inside 'touch /opt/t/bin/c; ls /opt/t/bin; ! touch /plain/d 2>/dev/null' \
		--map "$PWD/one:/opt/t/One-1" --map "$PWD/two:/opt/t/Two-2" --map "$PWD/one:/plain"
	same "$(xargs <<<"$output")" "a b c"
	same "$(echo ./*/bin/*)" "./one/bin/a ./two/bin/b"
}

@test "BinaryBuilder's command line compiles CUDA in a musl root" {
	cp -r "$PROJECT/examples/"{saxpy,report.h} .
	ln -s "$BUILD/sandbox" linked
	PATH=/bin:/usr/bin:/opt/aarch64-linux-gnu/usr/bin:/opt/aarch64-linux-gnu/usr/local/cuda/bin \
		./linked --rootfs "$ROOT" --cd /workspace/saxpy --workspace "$PWD:/workspace" \
		--map "$TARGET:/opt/aarch64-linux-gnu/CUDA-13.0" -- \
		/bin/sh -c 'TMPDIR=/tmp nvcc -arch=sm_90 saxpy.cu -o saxpy && ./saxpy'
	contains "$(readelf -hS saxpy/saxpy)" AArch64
	contains "$(readelf -SW saxpy/saxpy)" .nv_fatbin
}
