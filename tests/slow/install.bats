#!/usr/bin/env bats
# Each way of installing, from a clone of the last commit that is gone by the time crossbox runs.
# shellcheck disable=SC2016 # another shell expands these
load ../common

setup_file() {
	export MADE=$BATS_FILE_TMPDIR PREFIX="$BATS_FILE_TMPDIR/a prefix"
	git -c safe.directory='*' clone --quiet --upload-pack "git -c safe.directory='*' upload-pack" \
		"file://$PROJECT" "$MADE/clone"
	cd "$MADE/clone" || return
	meson setup build --prefix "$PREFIX"
	meson install -C build
	CROSSBOX_BUILD=build scripts/package "$MADE"
	cp -r examples "$MADE"
	cd / && rm -rf "$MADE/clone"
}

setup() {
	enter_work_folder
}

# check_installation PREFIX
check_installation() {
	local crossbox=$1/bin/crossbox
	cp -r "$MADE/examples" .
	same "$("$crossbox" --version)" "$(crossbox --version)"
	contains "$("$crossbox" list)" cuda13.0
	"$crossbox" run -- nvcc -arch=sm_90 examples/saxpy/saxpy.cu -o saxpy
	"$crossbox" run -- ./saxpy
	"$crossbox" audit saxpy
	ls "$1"/share/{man/man1/crossbox.1*,man/man5/crossbox.ini.5*,crossbox/crossbox.apparmor} \
		"$1"/share/{bash-completion/*/crossbox,zsh/*/_crossbox,fish/*/crossbox.fish}
}

@test "meson install, to any prefix" {
	check_installation "$PREFIX"
}

@test "the .deb" {
	dpkg-deb -x "$MADE"/*.deb ../root
	contains "$(dpkg-deb -f "$MADE"/*.deb Depends)" libarchive
	check_installation ../root/usr
}

@test "the tarball, wherever it is unpacked" {
	mkdir '../a b,c:é'
	tar -C '../a b,c:é' --strip-components=1 -xf "$MADE"/*.tar.gz
	ls '../a b,c:é'/share/doc/crossbox/licences/{libc6,libarchive*,musl-dev,SOURCES}
	check_installation '../a b,c:é'
}

@test "the tarball's helper works in a root without glibc, libcurl or libarchive" {
	mkdir unpacked files
	tar -C unpacked --strip-components=1 -xf "$MADE"/*.tar.gz
	echo unpacked by the helper >files/note
	tar -cJf files.tar.xz files
	printf '[box]\nformat = 1\n[layer files]\nsource = tar\npath = files.tar.xz\n' >box.ini
	crossbox run --box musl-host --isolation=namespace --env CROSSBOX_STORE=store -- sh -ec '
		test ! -e /usr/lib/x86_64-linux-gnu/libc.so.6; unpacked/bin/crossbox pull ./box.ini'
	same "$(cat store/*/views/*/root/files/note)" "unpacked by the helper"
	chmod -R u+w store
}
