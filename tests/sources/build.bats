#!/usr/bin/env bats
# The build source. Its builder is a box that holds this machine's /bin/sh and nothing else.
# shellcheck disable=SC2016
load ../common
load ../support/store-helpers
load ../support/store-apt

setup() {
	enter_own_store
	start_server
	isolate_apt
	fixture apt "$WWW/debian" 'hello;1-1;greeting=upstream'
	mkdir -p shell/bin
	cp /bin/sh shell/bin
	ldd /bin/sh | grep -o '/[^ ]*' | xargs cp --parents -t shell
	printf '%s\n' '[box]' 'format = 1' 'arch = x86_64' '[layer shell]' 'source = dir' 'path = shell' \
		>builder.ini
}

teardown() {
	stop_server
}

build_box() {
	layer_box build 'suite = stable' "keyring = $KEYRING" 'packages = hello' \
		"builder = ${2-builder.ini}" "run = $1"
}

@test "what the recipe installs from the upstream source becomes the layer" {
	build_box 'read -r word <greeting; echo "built from $word" >"$DESTDIR/result"'
	pull crossbox.ini
	same "$(<"$ROOT/result")" 'built from upstream'
	same "$(jq -r '.layers[0].files[] | "\(.name) \(.sha256)"' crossbox.lock)" \
		"hello_1.orig.tar.gz $(sha256 "$WWW/debian/pool/hello_1.orig.tar.gz")"
	absent "$ROOT/greeting"
}

@test "a recipe that fails shows the end of its log, and keeps the whole" {
	build_box 'echo the cause >&2; echo half >"$DESTDIR/file"; exit 3'
	refused $'status 3\n  | the cause' crossbox pull crossbox.ini
	contains "$(cat "$STORE"/logs/*.log)" 'the cause'
	same "$(find "$STORE/layers" -name file)" ''
}

@test "a recipe that installs nothing is told so" {
	build_box true
	refused 'installed nothing' crossbox pull crossbox.ini
}

@test "a box that builds itself is refused, and does not hang" {
	build_box true crossbox.ini
	refused 'needed to build itself' timeout 120 crossbox pull crossbox.ini
}

@test "a box file that was only found may not build" {
	build_box true
	refused 'name it with --box' crossbox pull
}
