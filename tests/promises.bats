#!/usr/bin/env bats
# Two promises to the users of each release, which is built here from the history:
# 1. its verbs, options, boxes, variables, exit statuses and JSON fields keep working;
# 2. what they stored with it opens whole.
# shellcheck disable=SC2016,SC2030,SC2031 # other shells expand these; each test has its own store
load common
use_best_mode
# store-helpers drops these, and a release may need them for a file that today's boxes lack.
# shellcheck disable=SC2034 # for support/promises
mapfile -t NETWORK_SETTINGS < <(env | grep -iE '^([a-z]+_proxy|CROSSBOX_DEBIAN_MIRROR)=')
load support/store-helpers
load support/store-apt
load support/promises

setup_file() {
	export MISSING FIXTURES=$BATS_FILE_TMPDIR/fixtures WWW
	MISSING=$(missing_release)
	make_signing_key
	[[ ! $MISSING ]] || return 0
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR start_server
	mkdir "$FIXTURES"
	cd "$FIXTURES" || return
	(isolate_apt)
	write_fixtures
	write_fixture_boxes
	for_each_release build_release
	for_each_release store_fixture_boxes
}

teardown_file() {
	stop_server
	gpgconf --kill gpg-agent
}

setup() {
	[[ ! $MISSING ]] || skip "git finds no commit $MISSING here; the release is built from the whole history"
	export TMPDIR=$BATS_TEST_TMPDIR
}

teardown() {
	make_removable
}

# Prints each option of the help text on standard input, once for each choice, with values that fit.
example_options() {
	sed -nE '/^  --/ { s/^  //; s/  .*//; s/, --/\n--/g; p }' |
		sed -E 's/NAME\|FILE/default/; s/NAME\[?=VALUE\]?/A=b/; s/HOST:INSIDE.*/\/tmp:\/mnt/; s/GUEST/\/mnt/
			s/ (N|SECONDS)$/ 1/; s/ SIZE$/ 1G/; s/ (DIR|HOST)/ \/tmp/; s/ MODEL$/ cortex-a72/; s/ [A-Z]+$/ word/' |
		awk -F '[=|]' '/\|/ { for (i = 2; i <= NF; i++) print $1 "=" $i; next } 1'
}

# takes_options HELP COMMAND...: --help is reached only after the options before it have been read.
takes_options() {
	local options option
	options=$(example_options <<<"$1")
	contains "$options" --help
	run ! "${@:2}" --no-such-option --help
	while read -ra option; do
		echo "${*:2} ${option[*]}"
		run -0 "${@:2}" "${option[@]}" --help </dev/null
		contains "${lines[0]}" 'Usage: '
	done <<<"$options"
}

check_options() {
	local verbs verb
	export CROSSBOX_BOX=none
	verbs=$(released --help | sed -n '/^Verbs:/,/^$/ s/^  \([a-z]*\) .*/\1/p')
	contains "$verbs" run
	for verb in $verbs; do
		takes_options "$(released "$verb" --help)" crossbox "$verb"
	done
	takes_options "$("$RELEASE/libexec/crossbox/sandbox" --help)" sandbox
	contains "$(crossbox --version)" 'crossbox '
}

@test "every released verb and option is accepted" {
	for_each_release check_options
}

check_box_names() {
	local names name
	export CROSSBOX_STORE=$PWD/empty
	names=$(released list --json | jq -r '.[].name')
	contains "$names" cuda13.0
	for name in $names; do
		crossbox list --json | jq -e --arg name "$name" 'any(.name == $name)'
	done
	for name in $names default; do
		refused '--offline forbids' crossbox pull --offline "$name"
		write_box heir.ini "from = $name"
		refused '--offline forbids' crossbox pull --offline heir.ini
	done
}

@test "every released box is listed, and loads as far as its first download" {
	for_each_release check_box_names
}

# exits STATUS ARGUMENT...
exits() {
	run "-$1" released "${@:2}"
	run "-$1" crossbox "${@:2}"
}

check_statuses() {
	exits 0 run -- true
	exits 42 run -- sh -c 'exit 42'
	exits 1 audit /bin/true
	exits 1 verify -- sh -c 'date +%N'
	exits 1 matrix --box default -- false
	exits 124 run --timeout 1 -- sleep 60
	exits 125 run --box none -- true
	exits 125 no-such-verb
	exits 126 run -- ./crossbox.ini
	exits 127 run -- no-such-tool
	exits 143 run -- sh -c 'kill -TERM $$'
}

# The path and type of each value in the JSON on standard input.
json_fields() {
	jq -r '"top \(type)", ((.event? // "") as $event | paths as $path |
		"\($event) \($path | map(strings // "[]") | join(".")) \(getpath($path) | type)")' | sort -u
}

# keeps_fields FIELD SCRIPT: in the script, $0 is crossbox. FIELD shows that the case is the one meant.
keeps_fields() {
	local old new
	old=$(sh -c "$2" "$RELEASE/bin/crossbox" | json_fields)
	new=$(sh -c "$2" "$BUILD/crossbox" | json_fields)
	contains "$old" "$1"
	same "$(comm -23 <(echo "$old") <(echo "$new"))" ''
}

check_json() {
	echo '__global__ void kernel() {}' >kernel.cu
	echo 'int main(void) { return 0; }' >main.c
	crossbox run -- sh -ec 'nvcc -arch=sm_90 -cubin kernel.cu; gcc main.c -o main'
	ar rc native.a "$FIXTURES/new.o"

	keeps_fields 'checks.binfmt.works boolean' '"$0" doctor --json'
	RESTRICT=$BUILD/tests/restrict keeps_fields 'checks.trace.remedy string' '"$RESTRICT" docker-no-ptrace "$0" doctor --json'
	keeps_fields '[].size number' '"$0" list --json'
	keeps_fields 'culprits.[] string' '"$0" verify --json -- grep -c x86_64 /proc/self/maps'
	keeps_fields 'differences.[].sections.[] string' '"$0" verify --json -- sh -c "date +.ascii\ \\\"%N\\\" | as"'
	keeps_fields '[].first_error null' '"$0" matrix --json --box default -- true'
	keeps_fields '[].first_error string' '"$0" matrix --json --box default -- false'
	keeps_fields 'files.[].gpu.[] string' '"$0" audit --json main kernel.cubin'
	keeps_fields 'files.[].findings.[].member string' '"$0" audit --json native.a /bin/true'
	keeps_fields 'start pid number' '"$0" run --json-status-fd 7 -- true 7>&1'
	keeps_fields 'exit signal number' '"$0" run --json-status-fd 7 -- sh -c "kill \$\$" 7>&1'
}

# in_default_project CHECK: the checks share one copy of the store, to assemble its views once.
in_default_project() {
	need_default_box
	local -x CROSSBOX_STORE=$STORED/shared-store
	[[ -d $CROSSBOX_STORE ]] || cp -al "$STORED/default-store" "$CROSSBOX_STORE"
	cp "$STORED"/default/crossbox.* .
	"$1"
}

@test "the exit statuses are as released" {
	for_each_release in_default_project check_statuses
}

@test "every released JSON field is there, with its type" {
	for_each_release in_default_project check_json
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
	cp -a "$FIXTURES" "$BATS_TEST_TMPDIR/project"
	cd "$BATS_TEST_TMPDIR/project"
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

check_fixture_boxes() {
	local name locks asked
	take_over fixtures
	locks=$(identify ./*.lock) asked=$(requests /)
	for name in "${FIXTURE_BOXES[@]}"; do
		crossbox pull --offline "$name.ini"
		same_files fixtures "$name.ini"
	done
	crossbox gc
	for name in "${FIXTURE_BOXES[@]}"; do
		run -0 crossbox pull --check "$name.ini"
		lacks "$output" damaged
	done
	same "$(identify ./*.lock)" "$locks"
	same "$(requests /)" "$asked"
}

@test "box files of every source and key open offline from a released store, with the same files" {
	for_each_release check_fixture_boxes
}

# layers_of STORE FOLDER: a line for each layer of the plain boxes, with the box, the id and the seal.
layers_of() {
	local name ids id seal
	for name in "${PLAIN_BOXES[@]}"; do
		ids=$(record_line "$1" "$(realpath "$2/$name.ini")" 2)
		[[ $ids ]] || return
		for id in $ids; do
			read -r seal _ <"$1/v1/layers/$id/note-seal" || return
			echo "$name $id $seal"
		done
	done
}

check_unpacking() {
	local name locks
	export CROSSBOX_STORE=$PWD/store
	cp -a "$STORED/fixtures" project
	cd project || return
	locks=$(identify ./*.lock)
	with_fixtures crossbox pull "${FIXTURE_BOXES[@]/%/.ini}"
	same "$(identify ./*.lock)" "$locks"
	layers_of "$STORED/fixtures-store" "$STORED/fixtures" >../released
	layers_of "$CROSSBOX_STORE" . >../today
	paste ../released ../today | awk '
		$3 != $6 { changed = 1 }
		$2 != $5 { renamed = 1 }
		$3 != $6 && $2 == $5 { bad = 1; print $1 ": the same id has another tree; a changed tree needs UNPACKER_VERSION raised" }
		END {
			if (renamed && !changed) { bad = 1; print "the same trees have other ids, so released stores lose their layers" }
			exit bad
		}'
	for name in "${FIXTURE_BOXES[@]}"; do same_files fixtures "$name.ini"; done
}

@test "released locks unpack into an empty store with the same ids, seals and files" {
	for_each_release check_unpacking
}

# keeps_to_locks CROSSBOX: the shipped box and the project both open offline, as they were pinned.
keeps_to_locks() {
	local locks=(crossbox.lock "$CROSSBOX_STORE/v1/locks/cuda13.0.lock") before
	before=$(identify "${locks[@]}")
	same "$("$1" run --offline -- sh -c 'echo "$WORD"; cat /opt/own/top/share/ü')" $'${HOME} as written\ndata'
	"$1" pull --offline crossbox.ini
	same_files default crossbox.ini
	same "$("$1" run --offline --box cuda13.0 -- uname -m)" aarch64
	"$1" pull --offline cuda13.0
	same_files default cuda13.0
	same "$(identify "${locks[@]}")" "$before"
}

check_default_box() {
	local tool
	need_default_box
	take_over default
	keeps_to_locks crossbox
	crossbox gc
	cp -R "$PROJECT"/examples/{saxpy,report.h} .
	run -0 crossbox run --offline --stats -- sh -ec 'nvcc -arch=sm_90 saxpy/saxpy.cu -o program; ./program'
	contains "$output" 'CPU: correct'
	for tool in nvcc cicc cc1plus aarch64-linux-gnu-ld.bfd; do ran_as twin $tool "$output"; done
}

@test "the default box and a project's lock give the files that they pinned, offline, and are not rewritten" {
	for_each_release check_default_box
}

# Copies this build to the folder `later`, with a next edition in which the shipped boxes differ.
imitate_later_release() {
	local edition
	mkdir later
	cp -RL "$BUILD"/{crossbox,crossbox-fetch,crossbox-dispatch,crossbox-cacher,crossbox-*.so,*.py,*.h,boxes} later
	edition=$(<later/boxes/edition)
	mkdir -p "later/boxes/editions/$edition"
	cp -R later/boxes/{*.ini,templates,manylinux,with} "later/boxes/editions/$edition"
	echo $((edition + 1)) >later/boxes/edition
	sed -i '0,/^packages = /s//&hello /' later/boxes/debian12.ini
	printf '%s\n' '[layer added]' 'source = tar' "url = $URL/added.tar.gz" >>later/boxes/emulator.ini
}

check_later_edition() {
	local later=$PWD/later/crossbox
	imitate_later_release
	need_default_box
	take_over default
	keeps_to_locks "$later"
	rm crossbox.lock
	refused '--offline forbids' "$later" pull --offline
}

@test "released locks give the same files after a later release has changed the shipped boxes" {
	for_each_release check_later_edition
}

check_persist() {
	local look='cat /etc/note /etc/issue; readlink /etc/link; stat -c %a /etc/note; ls -A /usr/share/misc; ls /etc/debian_version'
	released run --uid 0 --persist "$TMPDIR/${PWD##*/}-state" -- sh -ec 'echo new >/etc/note; chmod 640 /etc/note
		echo changed >/etc/issue; ln -s note /etc/link; rm -r /etc/debian_version /usr/share/misc
		mkdir /usr/share/misc; touch /usr/share/misc/only'
	run -2 --separate-stderr crossbox run --offline --persist "$TMPDIR/${PWD##*/}-state" -- sh -c "$look"
	same "$(xargs <<<"$output")" 'new changed note 640 only'
}

@test "a released folder of run --persist keeps what was added, changed and removed" {
	for_each_release in_default_project check_persist
}

check_sandbox_persist() {
	local options=(--rootfs "$FIXTURES/shell" --persist kept --mount "$PWD/lower:/über:ov" --mount /usr:/usr:ro)
	mkdir lower
	touch lower/gone lower/stays
	"$RELEASE/libexec/crossbox/sandbox" "${options[@]}" -- /bin/sh -ec \
		'echo root >/note; echo overlay >/über/note; /usr/bin/rm /über/gone'
	run -0 sandbox "${options[@]}" -- /bin/sh -ec 'read -r a </note; read -r b </über/note; echo $a $b /über/*'
	same "$output" 'root overlay /über/note /über/stays'
}

@test "a released folder of sandbox --persist keeps the root and each overlay" {
	for_each_release check_sandbox_persist
}

check_wrap_folder() {
	cp -R "$RELEASE" installed
	mkdir sdk
	echo '#define ANSWER 42' >sdk/sdk.h
	installed/bin/crossbox wrap --offline --layer sdk /usr/local/include --env NOTE=kept --cpu cortex-a72 --exec=trace arm
	rm -r installed/*
	ln -s "$BUILD" installed/bin

	printf '#include <sdk.h>\nint main() { return ANSWER; }\n' >main.cu
	arm/bin/nvcc main.cu -o main
	run -42 arm/bin/crossbox-run ./main
	same "$(arm/bin/crossbox-run printenv NOTE)" kept
	cmp arm/root/.crossbox/dispatch "$BUILD/crossbox-dispatch"
	printf 'cmake_minimum_required(VERSION 3.18)\nproject(empty NONE)\n' >CMakeLists.txt
	cmake -B out --toolchain "$PWD/arm/toolchain.cmake"
	crossbox wrap --offline arm
}

@test "a released wrap folder works after an upgrade in place, and can be written again" {
	for_each_release in_default_project check_wrap_folder
}
