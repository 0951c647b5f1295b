#!/usr/bin/env bats
# SIGKILL at seeded random points of pull, gc and export. KILL_SEED chooses the points.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
	start_server
	RANDOM=${KILL_SEED:-1}
	mkdir -p sdk
	for name in a b; do
		mkdir -p "tree/$name"
		head -c 3M /dev/urandom | split -b 10k - "tree/$name/"
		tar -czf "$WWW/$name.tar.gz" -C tree "$name"
	done
	head -c 1M /dev/urandom | split -b 10k - sdk/
	layer_box tar "url = $URL/a.tar.gz" "sha256 = $(sha256 "$WWW/a.tar.gz")" \
		'[layer two]' 'source = tar' "url = $URL/b.tar.gz" \
		'[layer three]' 'source = dir' 'path = sdk' 'mount = /sdk'
}

teardown() {
	stop_server
}

start_empty() {
	rm -rf "$CROSSBOX_STORE" crossbox.lock
}

start_full() {
	pull
}

# Whatever has its name in the store is whole, and the next pull finishes the work.
store_is_sound() {
	local view
	for view in "$STORE"/views/*; do
		[[ -d $view && $view != *.gone ]] || continue
		diff -r tree/a "$view/root/a"
		diff -r tree/b "$view/root/b"
		diff -r sdk "$view/root/sdk"
	done
	pull
	run -0 crossbox pull --check
	lacks "$output" damaged
	diff -r tree/b "$ROOT/b"
	same "$(count staging)" 0
}

image_is_whole_or_absent() {
	[[ ! -e out/image.tar ]] || cmp out/image.tar whole.tar
	rm -f out/image.tar
	store_is_sound
}

# kill_often KILLS BEFORE AFTER COMMAND...: a kill that comes after the command's end does not count.
kill_often() {
	local kills=$1 before=$2 after=$3 start span delay status tries=0
	shift 3
	"$before" 2>/dev/null
	start=${EPOCHREALTIME/[.,]/}
	"$@" &>/dev/null
	span=$((${EPOCHREALTIME/[.,]/} - start))
	while ((kills > 0)); do
		((++tries < 1000))
		"$before" 2>/dev/null
		delay=$((1 + span * RANDOM / 32768)) status=0
		printf -v delay %d.%06d $((delay / 1000000)) $((delay % 1000000))
		timeout --foreground -s KILL "$delay" "$@" &>/dev/null || status=$?
		case $status in
		137) kills=$((kills - 1)) ;;
		0 | 124) span=$((span * 9 / 10)) ;;
		*) return "$status" ;;
		esac
		echo "after $delay s: $(count downloads) downloads, $(count layers) layers, $(count views) views"
		"$after" 2>/dev/null
	done
}

@test "100 kills of a pull leave no bad store" {
	kill_often 100 start_empty store_is_sound crossbox pull
}

@test "20 kills of gc leave no bad store" {
	kill_often 20 start_full store_is_sound crossbox gc --all
}

@test "20 kills of export leave no half-written image" {
	mkdir out
	crossbox export whole.tar
	kill_often 20 start_full image_is_whole_or_absent crossbox export out/image.tar
}
