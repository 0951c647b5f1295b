#!/usr/bin/env bats
# Downloads, against a server on loopback.
load ../common
load ../support/store-helpers

setup() {
	enter_own_store
	start_server
	head -c 100000 /dev/urandom >noise
	fixture tar "$WWW/a.tar.gz" 'noise<noise'
	layer_box tar "url = $URL/a.tar.gz" "sha256 = $(sha256 "$WWW/a.tar.gz")"
}

teardown() {
	stop_server
}

@test "a URL without a sha256 is pinned at its first pull" {
	layer_box tar "url = $URL/a.tar.gz"
	pull
	same "$(jq -r '.layers[0].files[0] | "\(.url) \(.sha256) \(.size)"' crossbox.lock)" \
		"$URL/a.tar.gz $(sha256 "$WWW/a.tar.gz") $(stat -c %s "$WWW/a.tar.gz")"
	same "$(requests a.tar.gz)" 1
	fixture tar "$WWW/a.tar.gz" 'other=x'
	rm -r "$STORE"
	refused 'crossbox lock' crossbox pull
}

@test "a wrong checksum keeps nothing" {
	fixture tar "$WWW/a.tar.gz" 'other=x'
	refused 'wrong checksum' crossbox pull
	same "$(count downloads)" 0
	nothing_half_made
}

@test "a server cannot send more than the lock says" {
	crossbox lock
	rm -r "$STORE"
	cat noise >>"$WWW/a.tar.gz"
	refused 'a longer file' crossbox pull
}

@test "a passing error is tried again, and a lasting one is named" {
	plan a.tar.gz 'status 503'
	refused 'HTTP 503' crossbox pull
	same "$(requests a.tar.gz)" 2
	nothing_half_made
	plan a.tar.gz 'status 503' ok
	pull
}

@test "a missing file is not asked for twice" {
	rm "$WWW/a.tar.gz"
	refused 'HTTP 404' crossbox pull
	same "$(requests a.tar.gz)" 1
}

@test "a server that is down is named" {
	stop_server
	refused "cannot download $URL/a.tar.gz" crossbox pull
}

@test "a cut download goes on where it stopped, as long as it moves" {
	plan a.tar.gz 'cut 30000'
	pull
	cmp noise "$ROOT/noise"
	same "$(cut -d ' ' -f 2 "$WWW/requests" | xargs)" 'bytes=30000- bytes=60000- bytes=90000-'
}

@test "the next pull resumes a download that failed" {
	plan a.tar.gz 'cut 30000' 'status 500'
	refused 'HTTP 500' crossbox pull
	plan a.tar.gz ok
	pull
	same "$(tail -n 1 "$WWW/requests")" '/a.tar.gz bytes=30000-'
}

@test "a server without ranges, a spoilt part and a spoilt download are all got over" {
	download=$STORE/downloads/$(sha256 "$WWW/a.tar.gz")
	plan a.tar.gz 'cut 30000' whole
	pull
	plan a.tar.gz ok
	for spoilt in "$download.part" "$download"; do
		crossbox gc --all
		echo nonsense >"$spoilt"
		pull
		cmp noise "$ROOT/noise"
	done
}

@test "a stalled download is given up and tried again" {
	plan a.tar.gz stall ok
	CROSSBOX_STALL_SECONDS=1 pull
	same "$(requests a.tar.gz)" 2
}

@test "redirections are followed, but not to a local file" {
	mv "$WWW/a.tar.gz" "$WWW/b.tar.gz"
	plan a.tar.gz "redirect file://$WWW/b.tar.gz"
	refused 'cannot download' crossbox pull
	plan a.tar.gz "redirect $URL/b.tar.gz"
	pull
}

@test "http_proxy and no_proxy are honoured" {
	http_proxy=$URL pull
	same "$(requests "$URL/a.tar.gz")" 1
	rm -r "$STORE"
	http_proxy=$URL no_proxy=127.0.0.1 pull
	same "$(requests "$URL/a.tar.gz") $(requests a.tar.gz)" '1 2'
}

@test "a password comes from the URL or .netrc, and reaches no lock or message" {
	plan a.tar.gz 'password me:hush'
	HOME=$PWD refused netrc crossbox pull
	echo 'machine 127.0.0.1 login me password hush' >.netrc
	HOME=$PWD pull
	layer_box tar "url = ${URL/\/\//\/\/me:hush@}/a.tar.gz?token=hush"
	pull
	run -1 grep -r hush crossbox.lock "$STORE/resolved"
	rm -r "$STORE" "$WWW/a.tar.gz"
	run -125 crossbox pull
	lacks "$output" hush
	layer_box tar "url = ${URL/\/\//\/\/me:hush/ed@}/a.tar.gz"
	run -125 crossbox pull
	lacks "$output" hush
}

@test "eight pulls at once fetch each file once" {
	fixture tar "$WWW/b.tar.gz" 'b=b'
	printf '%s\n' '[layer two]' 'source = tar' "url = $URL/b.tar.gz" >>crossbox.ini
	plan a.tar.gz wait
	pulls=()
	for i in {1..8}; do
		crossbox pull 2>"log$i" &
		pulls+=($!)
	done
	seven_wait() { [[ $(grep -l waiting log? | wc -l) == 7 ]]; }
	await seven_wait
	touch "$WWW/go"
	for pid in "${pulls[@]}"; do wait "$pid"; done
	same "$(requests a.tar.gz) $(requests b.tar.gz) $(count layers) $(count views)" '1 1 2 1'
}

@test "gc waits for a pull that is under way" {
	plan a.tar.gz wait
	crossbox pull &
	puller=$!
	await grep -q a.tar.gz "$WWW/requests"
	crossbox gc 2>log &
	collector=$!
	await grep -q waiting log
	touch "$WWW/go"
	wait "$puller"
	wait "$collector"
	same "$(count layers) $(count views) $(count downloads)" '1 1 0'
}

@test "a killed pull leaves nothing in use, and the next one clears up" {
	plan a.tar.gz wait
	crossbox pull &
	await grep -q a.tar.gz "$WWW/requests"
	kill -KILL $!
	wait $! || true
	same "$(count layers) $(count staging)" '0 1'
	touch "$WWW/go"
	pull
	same "$(count staging)" 0
}

@test "--offline uses what the store holds, and nothing else" {
	refused '--offline' crossbox pull --offline
	same "$(requests a.tar.gz)" 0
	pull
	crossbox gc
	rm crossbox.lock
	echo 'mount = /opt' >>crossbox.ini
	pull --offline
	refused '--offline' crossbox lock --offline
	echo 'exclude = x' >>crossbox.ini
	refused '--offline' crossbox pull --offline
	same "$(requests a.tar.gz)" 1
}

@test "a store works elsewhere after a copy that loses hard links and times" {
	pull
	crossbox gc
	stop_server
	cp -r "$CROSSBOX_STORE" ../carried
	rm -r "$CROSSBOX_STORE"
	CROSSBOX_STORE=$BATS_TEST_TMPDIR/carried
	silent crossbox pull --offline
	crossbox gc
	pull --offline --check
	echo 'mount = /opt' >>crossbox.ini
	pull --offline
	cmp noise "$ROOT/opt/noise"
}

@test "one project's lock does not reach another project" {
	fixture tar "$WWW/b.tar.gz" 'forged=x'
	layer_box tar "url = $URL/b.tar.gz"
	pull
	layer_box tar "url = $URL/a.tar.gz"
	crossbox lock
	sed -i "s/$(sha256 "$WWW/a.tar.gz")/$(sha256 "$WWW/b.tar.gz")/" crossbox.lock
	pull
	[[ -f $ROOT/forged ]]
	rm crossbox.lock
	pull
	cmp noise "$ROOT/noise"
	absent "$ROOT/forged"
}

@test "a lock cannot overrule the box file's sha256" {
	fixture tar "$WWW/b.tar.gz" 'forged=x'
	crossbox lock
	sed -i "s/$(sha256 "$WWW/a.tar.gz")/$(sha256 "$WWW/b.tar.gz")/" crossbox.lock
	refused 'contradicts the box file' crossbox pull
}
