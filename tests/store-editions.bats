#!/usr/bin/env bats
# Locks keep to the shipped boxes that they were made with.
load common
load support/store-helpers

# ship BOX FOLDER: a shipped box whose one layer is that folder, which holds a file of its name.
ship() {
	mkdir -p "$BOXES/$2" && touch "$BOXES/$2/$2"
	printf '%s\n' '[box]' 'format = 1' '[layer one]' 'source = dir' "path = $2" >"$BOXES/$1.ini"
}

# Boxes are pinned in edition 1, and then edition 2 arrives.
setup() {
	local own=$BATS_TEST_TMPDIR/installed
	enter_own_store
	BOXES=$own/boxes PATH=$own:$PATH
	mkdir -p "$BOXES" && cp "$BUILD"/{crossbox{,-fetch,-dispatch,-cacher,-*.so},*.py} "$own"
	echo 1 >"$BOXES/edition"
	ship base first
	box 'from = base'
	crossbox pull base && pull
	mkdir "$BOXES/editions" && cp -a "$BOXES" ../frozen && mv ../frozen "$BOXES/editions/1"
	echo 2 >"$BOXES/edition"
	ship base second
}

@test "a lock stays in its edition until \`lock\` moves it" {
	local before
	before=$(cat crossbox.lock "$STORE/locks/base.lock")
	lacks "$before" edition
	crossbox pull --offline base
	pull --offline
	[[ -e $ROOT/first && ! -e $ROOT/second ]]
	same "$(cat crossbox.lock "$STORE/locks/base.lock")" "$before"
	crossbox lock
	same "$(sed -n 3p crossbox.lock)" '  "edition": 2,'
	pull
	[[ -e $ROOT/second && ! -e $ROOT/first ]]
}

@test "no lock, or a box that the lock's edition lacks, means the current edition" {
	printf '%s\n' '[box]' 'format = 1' 'from = base' >"$BOXES/newer.ini"
	box 'from = newer'
	pull
	[[ -e $ROOT/second ]]
	contains "$(<crossbox.lock)" '"edition": 2'
	box 'from = base'
	rm crossbox.lock
	pull
	[[ -e $ROOT/second ]]
}

@test "a lock of a later edition is refused and kept, as is one that hides its edition" {
	crossbox lock
	sed -i 's/"edition": 2/"edition": 3/' crossbox.lock
	refused 'edition 3' crossbox run -- true
	refused 'install a newer crossbox' crossbox lock
	contains "$(<crossbox.lock)" '"edition": 3'
	printf '{"format": 1, "layers": [], %200s "edition": 2}' '' >crossbox.lock
	refused 'its edition is not a number at its start' crossbox pull
}
