#!/usr/bin/env bats
# Locks, views, list, gc and repair.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
	fixture tar a.tar.gz 'bin/tool@755=one' 'share/data=data'
	layer_box tar 'path = a.tar.gz'
}

@test "pull pins a box and assembles it, and is silent the second time" {
	pull
	same "$(<"$ROOT/bin/tool")" one
	same "$(stat -c '%a %Y' "$ROOT/share/data")" '644 1600000000'
	[[ $ROOT/bin/tool -ef $(echo "$STORE"/layers/*/tree/bin/tool) ]]
	[[ -d $ROOT/sys && -d $ROOT/dev && -d $ROOT/tmp && -d $ROOT/home ]]
	contains "$(<crossbox.lock)" "$(sha256 a.tar.gz)"
	lacks "$(<crossbox.lock)" "$PWD"
	silent crossbox pull
}

@test "an unchanged lock is not rewritten, even with other line ends" {
	pull
	sed -i 's/$/\r/' crossbox.lock
	before=$(stat -c %i crossbox.lock)
	pull
	crossbox lock
	same "$(stat -c %i crossbox.lock)" "$before"
}

@test "a local archive that has changed is a wrong checksum until it is locked again" {
	pull
	fixture tar a.tar.gz 'bin/tool=two'
	refused 'wrong checksum' crossbox pull
	refused 'crossbox lock' crossbox pull
	crossbox lock
	pull
	same "$(<"$ROOT/bin/tool")" two
}

@test "a local archive is checked against its sha256" {
	layer_box tar 'path = a.tar.gz' "sha256 = $(sha256 crossbox.ini)"
	refused 'crossbox.ini:6' crossbox pull
	absent crossbox.lock
	nothing_half_made
}

@test "a missing, mistaken or broken archive is named" {
	layer_box tar 'path = none.tar'
	refused 'none.tar: No such file' crossbox pull
	mkdir folder
	layer_box tar 'path = folder'
	refused 'source = dir' crossbox pull
	layer_box dir 'path = a.tar.gz'
	refused 'source = tar' crossbox pull
	head -c 3000 /dev/urandom >noise
	fixture tar whole.tar.gz 'noise<noise'
	head -c 2000 whole.tar.gz >cut.tar.gz
	for file in noise cut.tar.gz; do
		layer_box tar "path = $file"
		refused 'cannot read the archive' crossbox pull
	done
	nothing_half_made
}

@test "unknown boxes and options, and broken box files, are refused" {
	refused "did you mean 'cuda13.0'" crossbox pull cudda13.0
	refused "did you mean '--check'" crossbox pull --chek
	refused 'one at a time' crossbox lock --box a b
	layer_box tar 'pth = a.tar.gz'
	refused 'crossbox.ini:5' crossbox pull
	absent "$STORE"
}

@test "a broken lock is named with its line, and lock replaces it" {
	printf '{\n"format": 1,\n<<<<<<< HEAD\n' >crossbox.lock
	refused 'crossbox.lock:3' crossbox pull
	crossbox lock
	pull
}

@test "a lock of a newer format is left alone" {
	echo '{"format": 3}' >crossbox.lock
	refused 'install a newer crossbox' crossbox pull
	refused 'has format 3' crossbox lock
	same "$(<crossbox.lock)" '{"format": 3}'
}

@test "a lock may name no local file and no path" {
	pull
	cp crossbox.lock good
	sed "s|\"size\"|\"url\": \"file://$PWD/a.tar.gz\", &|" good >crossbox.lock
	refused 'not a plain http or https URL' crossbox pull
	sed 's|"a.tar.gz"|"../a.tar.gz"|' good >crossbox.lock
	refused 'not a plain name' crossbox pull
	sed 's|"sha256": "...|"sha256": "../|' good >crossbox.lock
	refused 'has no SHA-256' crossbox pull
}

@test "a folder layer follows its folder, and leaves the lock alone" {
	mkdir sdk
	echo one >sdk/file
	layer_box dir 'path = sdk' 'mount = /opt/sdk'
	pull
	first=$ROOT lock=$(<crossbox.lock)
	echo two >sdk/file
	silent crossbox pull
	pull
	same "$(cat "$first/opt/sdk/file" "$ROOT/opt/sdk/file" | xargs)" 'one two'
	same "$(<crossbox.lock)" "$lock"
	chmod u+w sdk/file
	pull
	same "$(count layers)" 2
}

@test "a folder that holds the store is no layer" {
	layer_box dir 'path = .'
	CROSSBOX_STORE=$PWD/store refused 'holds the store' crossbox pull
}

@test "--layer never changes the lock" {
	pull
	lock=$(<crossbox.lock)
	mkdir extra
	echo more >extra/file
	crossbox pull --layer extra /opt/extra
	same "$(cat "$STORE"/views/*/root/opt/extra/file)" more
	same "$(<crossbox.lock)" "$lock"
}

@test "subdir, include and exclude choose files, in that order" {
	fixture tar a.tar.gz 'top-1/bin/a=a' 'top-1/bin/b=b' 'top-1/lib/x/y.so=y' 'top-1/doc/d=d' 'other/bin/c=c'
	layer_box tar 'path = a.tar.gz' 'subdir = top-*' 'include = bin lib/*' 'exclude = bin/b'
	pull
	[[ -f $ROOT/bin/a && -f $ROOT/lib/x/y.so ]]
	absent "$ROOT/bin/b" "$ROOT/bin/c" "$ROOT/doc"
	layer_box tar 'path = a.tar.gz' 'subdir = nowhere'
	refused 'nothing in layer' crossbox pull
}

@test "an upper layer merges through a lower link, and replaces files without writing into them" {
	fixture tar a.tar.gz 'usr/lib/old=old' 'usr/lib/both=lower' 'lib->usr/lib' 'was-file=x' 'was-folder/x=x'
	fixture tar b.tar.gz 'lib/both=upper' 'lib/up->../opt/far' 'opt/far=far' 'was-file/y=y' 'was-folder=z'
	layer_box tar 'path = a.tar.gz' '[layer two]' 'source = tar' 'path = b.tar.gz'
	pull
	[[ -L $ROOT/lib ]]
	same "$(cd "$ROOT" && cat usr/lib/{old,both,up} was-file/y was-folder)" oldupperfaryz
	same "$(cat "$STORE"/layers/*/tree/usr/lib/both)" lower
}

@test "absolute links become relative: to the root, the sysroot or a private layer" {
	fixture tar a.tar.gz 'bin/link->/etc/file' 'etc/file=here'
	layer_box tar 'path = a.tar.gz' 'mount = /opt/sdk' 'links = bin/more=/etc/file' \
		'[layer hidden]' 'source = tar' 'path = a.tar.gz' 'role = runtime'
	pull
	same "$(readlink "$ROOT/opt/sdk/bin/link")" ../../../etc/file
	same "$(cat "$ROOT/opt/sdk/bin/more" "$ROOT/.crossbox/layers/hidden/bin/link")" herehere
	mv crossbox.ini inner.ini
	box 'from = inner.ini' 'under = /target'
	pull
	same "$(realpath -m "$ROOT/target/opt/sdk/bin/link")" "$ROOT/target/etc/file"
}

@test "a malformed link is named" {
	layer_box tar 'path = a.tar.gz' 'links = bin/sh'
	refused 'PATH=TARGET' crossbox pull
}

@test "a licence is named once, with the place of its text" {
	fixture tar a.tar.gz 'LICENSE=terms'
	layer_box tar 'path = a.tar.gz' 'licence = Some Terms'
	run -0 crossbox pull
	contains "$output" 'comes under Some Terms'
	same "$(cat "${output##*is in }")" terms
	echo 'mount = /elsewhere' >>crossbox.ini
	silent crossbox pull
}

@test "the store is readable by all, whatever the umask and the archive say" {
	fixture tar a.tar.gz 'closed/@0' 'closed/secret@600=x' 'closed/run@700=x'
	umask 077
	pull
	same "$(find "$CROSSBOX_STORE" \( ! -perm -444 -o -type d ! -perm -755 \))" ''
}

@test "pull --check repairs a layer and its view" {
	pull
	run -0 crossbox pull --check
	lacks "$output" damaged
	echo spoilt >"$ROOT/bin/tool"
	run -0 crossbox pull --check
	contains "$output" "layer 'one' is damaged"
	same "$(cat "$ROOT/bin/tool" "$STORE"/layers/*/tree/bin/tool)" oneone
	rm "$ROOT/share/data"
	run -0 crossbox pull --check
	contains "$output" 'assembled files'
	same "$(<"$ROOT/share/data")" data
	crossbox gc
	same "$(count views)" 1
}

@test "pull --check restores permissions" {
	pull
	chmod 600 "$ROOT/share/data"
	chmod 4777 "$ROOT/bin/tool"
	chmod 700 "$ROOT/share"
	run -0 crossbox pull --check
	contains "$output" "permissions of 2 files in layer 'one' were changed"
	same "$(stat -c %a "$ROOT"/{share/data,bin/tool,share} | xargs)" '644 755 755'
	chmod 000 "$ROOT/share/data" "$ROOT/bin/tool"
	crossbox pull --check
	same "$(stat -c %a "$ROOT"/{share/data,bin/tool} | xargs)" '644 755'
	lacks "$(crossbox pull --check 2>&1)" permissions
}

@test "a layer that replaces glibc says so, in the user's file" {
	fixture tar a.tar.gz 'usr/lib/aarch64-linux-gnu/libc.so.6=stable release version 2.36.' 'lib->usr/lib'
	fixture tar same.tar.gz 'usr/lib/aarch64-linux-gnu/libc.so.6=stable release version 2.36.'
	fixture tar new.tar.gz 'lib/aarch64-linux-gnu/libc.so.6=stable release version 2.41.'
	printf '%s\n' '[layer same]' 'source = tar' 'path = same.tar.gz' '[layer aside]' 'source = tar' \
		'path = new.tar.gz' 'mount = /opt' >>crossbox.ini
	run -0 crossbox pull
	lacks "$output" glibc
	printf '%s\n' '[layer new]' 'source = tar' 'path = new.tar.gz' >>crossbox.ini
	run -0 crossbox pull
	contains "$output" "crossbox.ini:13: layer 'new' raises the box's glibc from 2.36 to 2.41"
}

@test "a toolkit that rejects a layer's glibc names that layer" {
	fixture tar a.tar.gz 'usr/local/cuda/include/cuda.h=#define CUDA_VERSION 12080' \
		'usr/include/features.h=#define __GLIBC_MINOR__ 36'
	fixture tar new.tar.gz 'usr/include/features.h=#define __GLIBC_MINOR__ 41'
	printf '%s\n' '[layer new]' 'source = tar' 'path = new.tar.gz' >>crossbox.ini
	refused "crossbox.ini:6: layer 'new' pairs CUDA 12.8 with glibc 2.41" crossbox pull
	refused "that layer's packages" crossbox pull
}

@test "a read-only store serves what it has, and says what it lacks" {
	pull
	rm crossbox.lock
	read_only "$CROSSBOX_STORE" crossbox pull
	echo 'mount = /opt' >>crossbox.ini
	refused 'cannot write to the store' read_only "$CROSSBOX_STORE" crossbox pull
	refused 'cannot write to the store' read_only "$CROSSBOX_STORE" crossbox gc
	refused 'Read-only file system' read_only "$CROSSBOX_STORE" crossbox pull
	# In a user namespace that maps no id, root is bound by permissions too.
	chmod -R a-w "$STORE/in-use" "$STORE/staging"
	refused 'Permission denied' unshare -U crossbox pull
	refused 'Permission denied' unshare -U crossbox gc
	chmod u+w "$STORE/in-use" "$STORE/staging"
}

@test "a read-only project without a lock is told how to get one" {
	refused 'cannot write the lock' read_only "$PWD" crossbox pull --box "$PWD/crossbox.ini"
}

@test "list shows shipped and pulled boxes" {
	box 'description = mine' '[layer one]' 'source = tar' 'path = a.tar.gz'
	run -0 crossbox list
	[[ $output =~ cuda13.0\ +not\ pulled ]]
	pull
	run -0 crossbox list --json
	same "$(jq -c '.[-1] | [.name, .description, .pulled, .size > 0, .default]' <<<"$output")" \
		"[\"$PWD/crossbox.ini\",\"mine\",true,true,true]"
	cd ..
	same "$(crossbox list --json | jq -r '.[] | select(.default or .pulled) | .name' | xargs)" \
		"cuda13.0 $PWD/work/crossbox.ini"
}

@test "gc keeps what a box file last needed, for as long as it exists" {
	crossbox gc
	pull
	echo 'exclude = share' >>crossbox.ini
	pull
	mkdir extra "$STORE/staging/left-over"
	crossbox pull --layer extra /extra
	crossbox gc
	same "$(count views) $(count layers) $(count staging) $(count snapshots)" '1 1 0 0'
	[[ -f $ROOT/bin/tool ]]
	rm crossbox.ini
	run -0 crossbox gc
	contains "$output" freed
	nothing_half_made
}

@test "gc --all spares a view that a run holds, and its layers" {
	pull
	# Over NFS only a lock on a file is seen by other nodes.
	flock --shared "${ROOT%/root}/layers" crossbox gc --all
	same "$(count views) $(count layers)" '1 1'
	crossbox gc --all
	nothing_half_made
}

@test "a full disk leaves the store intact, and gc works on one" {
	head -c 20M /dev/zero >big
	fixture tar big.tar.gz 'big<big'
	sed 's/a.tar.gz/big.tar.gz/' crossbox.ini >big.ini
	mkdir "$CROSSBOX_STORE"
	export -f refused contains same count nothing_half_made
	# shellcheck disable=SC2016
	STORE=$STORE unshare -Urm bash -ec '
		mount -t tmpfs -o size=12m none "$CROSSBOX_STORE"
		refused "No space left" crossbox pull big.ini
		nothing_half_made
		crossbox pull
		cp big "$CROSSBOX_STORE/filler" 2>/dev/null || crossbox gc --all
		nothing_half_made'
}
