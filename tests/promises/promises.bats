#!/usr/bin/env bats
# Two promises to the users of each release, for which `record` has made an archive here:
# 1. its verbs, options, boxes, variables, exit statuses and JSON fields keep working;
# 2. what they stored with it opens whole.
# shellcheck disable=SC2016,SC2030,SC2031 # other shells expand these; each test has its own store
load ../common
load ../support/store-helpers
load ../support/store-apt
load fixtures

SUITE_STORE=${CROSSBOX_STORE:-${XDG_CACHE_HOME:-$HOME/.cache}/crossbox}

setup() {
	enter_work_folder
}

teardown() {
	stop_server
	make_removable
}

# for_each_release COMMAND...: runs it among what the release stored, with today's build installed.
for_each_release() {
	local archive
	for archive in "$BATS_TEST_DIRNAME"/*.tar.xz; do
		echo "release ${archive##*/}"
		STORED=$BATS_TEST_TMPDIR/${archive##*/}
		mkdir -p "$STORED/installed" && cd "$STORED" || return
		tar --xattrs --xattrs-include='user.*' --no-same-owner -xpf "$archive"
		ln -s "$BUILD" installed/bin
		ln -s "$SUITE_STORE" toolkit-store
		"$@"
	done
}

# within FOLDER COMMAND...: in that stored folder, at the place where it was made.
within() {
	at_mnt "$STORED" env -C "$1" XDG_DATA_HOME=/mnt/data "${@:2}"
}

# --help is reached only after the options before it have been read.
check_options() {
	local command
	contains "$(<options)" 'crossbox run --emulate'
	while read -ra command; do
		echo "${command[*]}"
		contains "$("${command[@]}" --help </dev/null)" 'Usage: '
	done <options
	run ! crossbox run --no-such-option --help
}

@test "every released verb and option is accepted" {
	for_each_release check_options
}

check_box_names() {
	local name
	export CROSSBOX_STORE=$PWD/empty
	contains "$(<boxes)" cuda13.0
	same "$(crossbox list --json | jq -r '.[].name' | grep -cxFf boxes)" "$(wc -l <boxes)"
	for name in $(<boxes) default; do
		refused '--offline forbids' crossbox pull --offline "$name"
		write_box heir.ini "from = $name"
		refused '--offline forbids' crossbox pull --offline heir.ini
	done
}

@test "every released box is listed, and loads as far as its first download" {
	for_each_release check_box_names
}

@test "the exit statuses are as released" {
	touch plain
	run -42 crossbox run -- sh -c 'exit 42'
	run -1 crossbox audit /bin/true
	run -1 crossbox verify -- sh -c 'date +%N'
	run -1 crossbox matrix --box default -- false
	run -124 crossbox run --timeout 1 -- sleep 60
	run -125 crossbox run --box none -- true
	run -125 crossbox no-such-verb
	run -126 crossbox run -- ./plain
	run -127 crossbox run -- no-such-tool
	run -143 crossbox run -- sh -c 'kill -TERM $$'
}

check_json() {
	contains "$(<json)" 'files.[].gpu.[] string'
	same "$(LC_ALL=C comm -23 json ../fields)" ''
}

@test "every released JSON field is there, with its type" {
	json_fields crossbox >../fields
	for_each_release check_json
}

# follows_mirror BOX VARIABLE FOLDER: without its mirror key, the box comes from the variable's.
follows_mirror() {
	local before
	before=$(requests "/$3/")
	grep -v '^mirror' "$1.ini" >"plain-$1.ini"
	with_fixtures env "$2=$URL/$3" crossbox pull "plain-$1.ini"
	(($(requests "/$3/") > before))
}

@test "the released variables act" {
	start_server
	(isolate_apt)
	write_fixtures
	write_fixture_boxes
	export CROSSBOX_STORE=$BATS_TEST_TMPDIR/store
	CROSSBOX_LAYER_BYTES=1 refused CROSSBOX_LAYER_BYTES crossbox pull dir.ini
	CROSSBOX_LAYER_ENTRIES=1 refused CROSSBOX_LAYER_ENTRIES crossbox pull dir.ini
	CROSSBOX_BOX=dir.ini crossbox pull
	same "$(cat "$CROSSBOX_STORE"/v1/views/*/root/text)" text
	follows_mirror apt CROSSBOX_DEBIAN_MIRROR debian
	follows_mirror redist CROSSBOX_REDIST_MIRROR redist
	follows_mirror apk CROSSBOX_ALPINE_MIRROR alpine

	write_box busy.ini '[layer one]' 'source = tar' "url = $URL/busy.tar"
	plan busy.tar 'status 503'
	CROSSBOX_RETRIES=1 refused 'HTTP 503' crossbox pull busy.ini
	same "$(requests busy.tar)" 2
	plan busy.tar stall
	CROSSBOX_RETRIES=0 CROSSBOX_STALL_SECONDS=2 refused ' 2 s' crossbox pull busy.ini
}

same_files() {
	local name
	for name in "${FIXTURE_BOXES[@]}"; do
		(files_of "$1" "$name") | diff "expected/$name" -
	done
}

check_store() {
	local locks
	export CROSSBOX_STORE=/mnt/store
	locks=$(cat project/*.lock)
	same "$(ls -A store/v1/downloads)" ''
	within project crossbox pull --offline "${FIXTURE_BOXES[@]/%/.ini}"
	within project crossbox gc
	run -0 within project crossbox pull --offline --check "${FIXTURE_BOXES[@]/%/.ini}"
	lacks "$output" damaged
	same_files "$PWD/store"
	same "$(cat project/*.lock)" "$locks"
}

@test "box files of every source and key open offline from a released store, with the same files" {
	for_each_release check_store
}

check_unpacking() {
	export CROSSBOX_STORE=/mnt/empty
	mkdir -p empty/v1 && mv downloads empty/v1
	(cd project && write_shell)
	within project crossbox pull --offline "${FIXTURE_BOXES[@]/%/.ini}"
	layers_of "$PWD/empty" | paste expected/layers - | awk '
		$3 != $6 { changed = 1 }
		$2 != $5 { renamed = 1 }
		$3 != $6 && $2 == $5 { bad = 1; print $1 ": the same id has another tree; a changed tree needs UNPACKER_VERSION raised" }
		END {
			if (renamed && !changed) { bad = 1; print "the same trees have other ids, so released stores lose their layers" }
			exit bad || !NR
		}'
	same_files "$PWD/empty"
	within project crossbox lock dir.ini
	same "$(jq .format project/dir.lock)" 2
}

@test "released locks unpack into an empty store with the same ids, seals and files" {
	for_each_release check_unpacking
}

# Only once every layer's settings agree with its pin does a pull want a file.
check_locks() {
	local box locks
	export CROSSBOX_STORE=$PWD/empty
	locks=$(cat locks/*.lock)
	for box in locks/*.ini; do
		run -125 ../later/crossbox pull --offline "$box"
		contains "$output" "layer 'qemu' of"
		run -125 env CROSSBOX_DEBIAN_MIRROR="$URL/debian" ../later/crossbox pull "$box"
		contains "$output" "pulling layer 'qemu'"
		lacks "$output" resolving
	done
	same "$(cat locks/*.lock)" "$locks"
}

@test "released locks of the shipped boxes keep their pins, whatever is shipped now" {
	start_server
	mkdir ../later
	cp -RL "$BUILD"/{crossbox,crossbox-fetch,boxes} ../later
	rm -r ../later/boxes/{*.ini,templates,with}
	for_each_release check_locks
}

check_persist() {
	local look='cat /etc/note /etc/issue; readlink /etc/link; stat -c %a /etc/note; ls -A /usr/share/misc; ls /etc/debian_version'
	run -2 --separate-stderr within runs crossbox run --offline --persist /mnt/persist -- sh -c "$look"
	same "$(xargs <<<"$output")" 'new changed note 640 only'
	(cd runs && write_shell)
	run -0 within runs sandbox --rootfs shell --persist kept --mount /mnt/runs/lower:/über:ov --mount /usr:/usr:ro -- \
		/bin/sh -ec 'read -r a </note; read -r b </über/note; echo $a $b /über/*'
	same "$output" 'root overlay /über/note /über/stays'
}

@test "a released folder of --persist keeps what was added, changed and removed" {
	for_each_release check_persist
}

check_allowance() {
	[[ -e allowed ]] || return 0
	same "$(within allowed crossbox run -- cat /opt/sdk/sdk.h)" '#define ANSWER 42'
	echo 'net = yes' >>allowed/crossbox.ini
	refused 'has changed since it was allowed' within allowed crossbox run -- true
}

@test "a released allowance holds until its box file changes" {
	for_each_release check_allowance
}

check_cache() {
	local how
	[[ -e cache ]] || return 0
	sleep 0.05
	for how in twin cache; do
		run -0 within runs crossbox run --cache /mnt/cache --stats -- gcc -E main.c
		ran_as $how cc1 "$output"
	done
}

@test "a released cache can be used, and serves none of its old entries" {
	for_each_release check_cache
}

check_wrap_folder() {
	printf '#include <sdk.h>\nint main() { return ANSWER; }\n' >runs/main.cu
	within runs arm/bin/nvcc main.cu -o main
	run -42 within runs arm/bin/crossbox-run ./main
	same "$(within runs arm/bin/crossbox-run printenv NOTE)" kept
	cmp runs/arm/root/.crossbox/dispatch "$BUILD/crossbox-dispatch"
	printf 'cmake_minimum_required(VERSION 3.18)\nproject(empty NONE)\n' >runs/CMakeLists.txt
	within runs cmake -B out --toolchain /mnt/runs/arm/toolchain.cmake
	within runs crossbox wrap --offline arm
}

@test "a released wrap folder works after an upgrade in place, and can be written again" {
	for_each_release check_wrap_folder
}
