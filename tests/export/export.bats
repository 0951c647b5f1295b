#!/usr/bin/env bats
# Images, read back by skopeo, umoci and tar.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
	fixture tar a.tar.gz 'usr/share/data=data' 'usr/share/same=>usr/share/data' 'bin->usr/bin' 'usr/bin/' \
		"usr/share/$(printf 'long%.0s' {1..50})/ünï=x"
	fixture tar native.tar.gz 'usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2=loader'
	layer_box tar 'path = a.tar.gz' 'licence = Some Terms' \
		'[layer system-twins]' 'source = tar' 'path = native.tar.gz' 'role = runtime' \
		'[env]' 'PATH = /usr/bin' 'GREETING = hello there'
}

is_the_root() {
	cmp "$1/usr/local/bin/crossbox" "$BUILD/crossbox"
	[[ -x $1/usr/local/bin/crossbox && $1/usr/share/data -ef $1/usr/share/same ]]
	[[ -x $1/.crossbox/dispatch && -f $(echo "$1"/usr/share/long*/ünï) ]]
	same "$(cat "$1"/{lib64,usr/lib/x86_64-linux-gnu}/ld-linux-x86-64.so.2)" loaderloader
	same "$(stat -c %Y "$1/usr/share/data") $(stat -c %a "$1/tmp")" '1600000000 1777'
}

@test "an OCI archive passes through skopeo and umoci" {
	run -0 crossbox export --format=oci image.tar
	contains "$output" 'the image holds files that come under Some Terms'
	same "$(skopeo inspect --config oci-archive:image.tar |
		jq -c '[.os, .architecture, .config.Entrypoint, .config.Cmd, .config.Env]')" \
		'["linux","amd64",["/usr/local/bin/crossbox","run","--"],["/bin/sh"],["PATH=/usr/bin","GREETING=hello there"]]'
	skopeo copy --quiet oci-archive:image.tar oci:layout:box
	umoci unpack --rootless --image layout:box bundle
	is_the_root bundle/rootfs
	same "$(skopeo inspect docker-archive:image.tar | jq -r '.Labels["crossbox.licences"]')" 'Some Terms'
}

@test "a tar is the image's root, in a file or a pipe" {
	crossbox export --format=tar root.tar
	crossbox export --format=tar - | cmp - root.tar
	mkdir root
	tar -xpf root.tar -C root
	is_the_root root
}

@test "a box's own x86_64 loader stays" {
	printf '%s\n' '[layer own]' 'source = tar' 'path = own.tar.gz' >>crossbox.ini
	fixture tar own.tar.gz 'lib64->usr/lib64' 'usr/lib64/ld-linux-x86-64.so.2=own'
	crossbox export --format=tar root.tar
	same "$(tar -xOf root.tar usr/lib64/ld-linux-x86-64.so.2)" own
	same "$(tar -tf root.tar | sort | uniq -d)" ''
}

@test "another store, time, umask and locale give the same bytes" {
	crossbox export first.tar
	sleep 1
	umask 077
	CROSSBOX_STORE=$BATS_TEST_TMPDIR/other LC_ALL=C TZ=Asia/Tokyo crossbox export second.tar
	cmp first.tar second.tar
}

@test "a read-only store can be exported from" {
	pull
	read_only "$CROSSBOX_STORE" crossbox export image.tar
}

@test "a file that cannot be written is named, and the old one stays" {
	refused 'cannot write nowhere/image.tar' crossbox export nowhere/image.tar
	refused 'not a regular file' crossbox export .
	refused "does not take 'zip'" crossbox export --format=zip image.zip
	mkdir small
	export -f refused contains same
	# shellcheck disable=SC2016
	unshare -Urm bash -ec '
		mount -t tmpfs -o size=64k none small
		echo old >small/image.tar
		refused "No space left" crossbox export small/image.tar
		same "$(ls small) $(<small/image.tar)" "image.tar old"'
}
