#!/usr/bin/env bats
# Dockerfiles in the shapes of real projects, beside the same builder under plain qemu.
load ../common
load ../support/images
load ../support/dockerfiles

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	start_registry
	push_bases
	make_contexts
	install_builders
}

teardown_file() {
	stop_registry
	builder buildah unshare rm -rf builders/{storage,run,tmp}
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

builder() {
	"$PROJECT/tests/support/builder" "$BATS_FILE_TMPDIR/builders" "$@"
}

# files_of TAR: a line for each, with its mode, its owners and its link or contents. ldconfig's own cache has
# inode numbers.
files_of() {
	python3 - "$1" <<-'END' | grep -v ldconfig/aux-cache
		import hashlib, sys, tarfile
		with tarfile.open(sys.argv[1]) as files:
		    for each in sorted(files, key=lambda each: each.name):
		        print(each.name, oct(each.mode), each.uid, each.gid,
		              hashlib.sha256(files.extractfile(each).read()).hexdigest() if each.isfile() or each.islnk() else each.linkname)
	END
}

# buildah_files NAME FILE [--qemu] [OPTION...]
buildah_files() {
	local way=(buildah build "${@:3}")
	[[ $3 != --qemu ]] || way=(--qemu buildah build --runtime runc)
	builder "${way[@]}" --quiet --no-cache --format docker --layers --network host --ulimit "nofile=$(ulimit -Hn)" \
		--platform linux/arm64 --build-arg "REGISTRY=$REGISTRY" -t last "contexts/$1" >&2
	rm -rf "$2.image"
	builder buildah commit --quiet --rm --squash --disable-compression "$(builder buildah from --quiet --pull=never last)" "dir:$2.image" >&2
	files_of "$2.image/$(jq -r '.layers[0].digest[7:]' "$2.image/manifest.json")" >"$2"
}

changed_names() {
	{ diff "$1" "$2" || :; } | awk '/^[<>]/ { print $2 }' | sort -u
}

# is_as_plain NAME: but for the files in which two plain builds differ.
is_as_plain() {
	crossbox build --no-cache --build-arg "REGISTRY=$REGISTRY" -t "$1" -o type=tar,dest=ours.tar "contexts/$1"
	files_of ours.tar >ours
	buildah_files "$1" "$1-plain" --qemu
	cp "$1-plain" again
	cmp -s ours again || buildah_files "$1" again --qemu
	echo "# $(wc -l <ours) files; $(changed_names "$1-plain" again | wc -l) differ between two plain builds" >&3
	same "$(comm -23 <(changed_names "$1-plain" ours) <(changed_names "$1-plain" again))" ''
}

@test "a CUDA CMake project in two stages" {
	is_as_plain cuda
}

@test "apt, sudo and a Python extension" {
	is_as_plain extension
	crossbox engine -- docker run --rm extension
}

@test "uv with a cache mount" {
	is_as_plain uv
}

@test "a conda environment" {
	is_as_plain conda
	same "$(crossbox engine -- docker run --rm conda cat /machine)" aarch64
}

@test "Autotools with make check" {
	is_as_plain autotools
}

@test "buildah and podman build with the runtime, and podman runs the image" {
	local runtime=(--runtime "$BUILD/crossbox-runtime")
	crossbox build --build-arg "REGISTRY=$REGISTRY" -o type=tar,dest=ours.tar contexts/autotools
	buildah_files autotools theirs "${runtime[@]}"
	same "$(changed_names theirs <(files_of ours.tar))" ''
	builder podman "${runtime[@]}" build --quiet --no-cache --network host --ulimit "nofile=$(ulimit -Hn)" --platform linux/arm64 \
		--build-arg "REGISTRY=$REGISTRY" --target build -t built contexts/autotools
	run -0 builder podman "${runtime[@]}" run --rm --network host --annotation dev.crossbox.stats=true built sh -ec 'uname -m; rm src/regparse.lo; make -C src regparse.lo'
	builder podman system migrate
	contains "$output" aarch64
	ran_as twin cc1 "$output"
}
