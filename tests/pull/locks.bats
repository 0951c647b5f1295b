#!/usr/bin/env bats
# A lock holds the shipped boxes that it was made with. tests/promises has locks of format 1.
load ../common
load ../support/store-helpers

# ship NAME FILE [LINE...]: a shipped box or fragment, whose layer holds that file.
ship() {
	printf '%s\n' '[box]' 'format = 1' "${@:3}" "[layer ${1##*/}]" 'source = text' "lines = $2=text" >"$BOXES/$1.ini"
}

# Boxes are pinned, and then a release changes what is shipped.
setup() {
	local own=$BATS_TEST_TMPDIR/installed
	enter_own_store
	BOXES=$own/boxes PATH=$own:$PATH
	mkdir -p "$BOXES/with/twin" && cp "$BUILD"/{crossbox{,-fetch,-dispatch,-cacher,-*.so},*.py} "$own"
	ship base first
	ship middle between 'from = base'
	ship with/twin/tool old-fragment
	box 'from = middle' 'with = twin:tool'
	crossbox pull base && pull
	ship base second
	ship with/twin/tool new-fragment
}

files_are() {
	same "$(find "$ROOT" -maxdepth 1 -type f -printf '%f\n' | sort | xargs)" "$*"
}

@test "a lock gives the same box, even with nothing shipped, until \`lock\` renews it" {
	local before
	before=$(cat crossbox.lock "$STORE/locks/base.lock")
	crossbox pull --offline base
	mv "$BOXES" ../away
	CROSSBOX_STORE=$BATS_TEST_TMPDIR/empty pull --offline
	files_are between first old-fragment
	same "$(cat crossbox.lock "$STORE/locks/base.lock")" "$before"
	mv ../away "$BOXES"
	crossbox lock
	pull
	files_are between new-fragment second
}

@test "a box file's own change keeps the lock's texts, unless it inherits from another box" {
	printf '%s\n' '[layer own]' 'source = text' 'lines = own=text' >>crossbox.ini
	pull
	files_are between first old-fragment own
	ship newer third 'from = base'
	box 'from = newer'
	pull
	files_are second third
	same "$(jq -c '.boxes | keys' crossbox.lock)" '["base","newer"]'
}

@test "a lock that an editor or jq has rewritten gives the same box" {
	jq -Sc . crossbox.lock | sed 's/":/" \r\n:/g' >rewritten && cp rewritten crossbox.lock
	pull --offline
	files_are between first old-fragment
	cmp rewritten crossbox.lock
}

# hostile PART LINE...: a lock whose box has those lines too is refused.
hostile() {
	jq '.boxes.base += $ARGS.positional' ../good.lock --args "${@:2}" >crossbox.lock
	refused "$1" crossbox run --offline -- true
}

@test "a lock's texts reach nothing of the host" {
	cp crossbox.lock ../good.lock
	hostile "'[run]' would reach the host" '[run]' 'bind = / /host'
	hostile "'path' would reach the host" '[layer home]' 'source = dir' "path = $BATS_TEST_TMPDIR"
	hostile "'url' would reach the host" '[layer home]' 'source = tar' "url = file://$PWD/a.tar"
	hostile "'builder' would reach the host" '[layer built]' 'source = build' 'packages = a' 'run = true' 'builder = own.ini'
	hostile "lacks the box '../own.ini'" '[box]' 'from = ../own.ini'
	jq '{hidden: {boxes: (.boxes | .base += ["[env]", "A = b"])}} + .' ../good.lock >crossbox.lock
	refused 'no table of boxes' crossbox pull --offline
}

@test "a lock of a later format or edition is refused, and kept" {
	sed -i 's/"format": 2/"format": 3/' crossbox.lock
	refused 'install a newer crossbox' crossbox run -- true
	refused 'install a newer crossbox' crossbox lock
	contains "$(<crossbox.lock)" '"format": 3'
	echo '{"format": 1, "edition": 3, "layers": []}' >crossbox.lock
	refused 'its edition is neither 1 nor 2' crossbox pull
}

@test "the source 'text' writes lines, and a script can run" {
	layer_box text "lines = \"bin/a=#!/bin/sh\" 'bin/a=echo \"a, b\" # c' ../b=" 'mount = /opt'
	pull
	same "$("$ROOT/opt/bin/a")" 'a, b'
	same "$(stat -c '%a %s' "$ROOT/opt/b")" '644 1'
	layer_box text 'lines = a'
	refused 'write "PATH=TEXT"' crossbox pull
}
