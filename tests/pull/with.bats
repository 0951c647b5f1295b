#!/usr/bin/env bats
# --with and `with =`: their pins against a signed archive on loopback, and runs with Debian's own.
# shellcheck disable=SC2016 # the box's shell expands these
load ../common
# store-helpers drops these, and Debian's archive may need them.
mapfile -t NETWORK_SETTINGS < <(env | grep -iE '^([a-z]+_proxy|CROSSBOX_DEBIAN_MIRROR)=')
load ../support/store-helpers
load ../support/store-apt

teardown() {
	stop_server
}

publish() {
	rm -rf "$WWW/debian"
	fixture apt "$WWW/debian" "tool;$1;Depends:libone;usr/bin/tool=$1" 'libone;2;usr/lib/libone=one' \
		"extra;$1;Depends:libone;usr/bin/extra=extra $1" "more;1:$1;usr/bin/more=more $1"
}

# use_archive LINE...: a box of the package `tool`, with these lines in [box].
use_archive() {
	enter_own_store
	start_server
	cp "$KEYRING" keyring.gpg
	isolate_apt
	publish 1
	system_box "$@"
}

system_box() {
	box "$@" '[layer one]' 'source = apt' 'suite = stable' 'keyring = keyring.gpg' 'packages = tool'
}

# holds OPTION...: what the box's programs say, with these options.
holds() {
	crossbox export --format=tar "$@" root.tar 2>export.log || { cat export.log >&2 && return 1; }
	tar -xOf root.tar --wildcards '*usr/bin/[emt][xo][tro]*'
}

identify_lock() {
	stat -c '%i %y' crossbox.lock && cat crossbox.lock
}

@test "--with leaves the lock as it would be without, and the box too" {
	local plain before
	use_archive
	crossbox pull
	plain=$(<crossbox.lock) before=$(identify_lock)
	publish 2
	same "$(holds --with extra)" 'extra 21'
	same "$(identify_lock)" "$before"
	same "$(holds --offline)" 1
	same "$(jq -r '.layers[].files[].package' "$STORE"/locks/with-*)" extra
	rm crossbox.lock
	crossbox pull --with more
	same "$(<crossbox.lock)" "$plain"
	refused "write 'with = extra'" crossbox lock --with extra
}

@test "it is pulled once and kept: in any order, offline, after gc and in another checkout" {
	local asked
	use_archive
	refused '--offline forbids' crossbox pull --offline --with extra
	crossbox pull --with more=1:1 --with extra
	publish 2
	asked=$(requests /)
	same "$(holds --with extra,more=1:1 --with extra)" 'extra 1more 11'
	crossbox gc
	same "$(holds --offline --with extra --with more=1:1)" 'extra 1more 11'
	same "$(requests /)" "$asked"
	lacks "$(crossbox list --json | jq -r '.[].name')" .lock
	read_only "$CROSSBOX_STORE" crossbox pull --with extra --with more=1:1
	mkdir ../other
	sed "s|keyring.gpg|$PWD/keyring.gpg|" crossbox.ini | tee ../other/box.ini >box.ini
	crossbox pull box.ini --with extra
	cp box.lock ../other
	crossbox pull ../other/box.ini --offline --with extra
}

@test "\`lock\` renews it, even where the box's own pins stay, and gc then frees the old files" {
	use_archive
	same "$(holds --with extra)" 'extra 11'
	rm -r "$WWW/debian"
	fixture apt "$WWW/debian" 'tool;1;Depends:libone;usr/bin/tool=1' 'libone;2;usr/lib/libone=one' \
		'extra;2;usr/bin/extra=extra 2'
	crossbox lock
	crossbox gc
	same "$(count layers)" 1
	same "$(holds --with extra)" 'extra 21'
}

@test "'with' in a box file is pinned in its lock, and adds up along 'from'" {
	use_archive 'with = extra'
	mv crossbox.ini parent.ini
	box 'from = parent.ini' 'with = more'
	same "$(holds)" 'extra 1more 11'
	same "$(jq -r '.layers[] | .name, .files[].package' crossbox.lock | xargs)" 'one libone tool with extra with-2 more'
	publish 2
	same "$(holds --offline)" 'extra 1more 11'
	same "$(count locks)" 0
}

@test "what cannot be added is refused, with its cause" {
	use_archive
	refused 'Unable to locate package absent' crossbox run --with absent -- true
	refused "knows no prefix 'rpm:'" crossbox run --with rpm:tool -- true
	refused "'-o' is not a name" crossbox run --with=-o -- true
	refused "'../x' is not a name" crossbox run --with ../x -- true
	refused '--with lacks a value' crossbox run --with '' -- true
	refused "not made from Debian's packages" crossbox run --box emulator --with tool -- true
	system_box 'with = tool rpm:tool'
	refused "crossbox.ini:3: cannot add 'rpm:tool'" crossbox pull
	box 'from = default' '[run]' 'with = tool'
	refused 'move the line to [box]' crossbox pull
}

@test "every verb that runs something gets the package, and ccache its twin" {
	local with=(--with ccache --with libgsl-dev)
	enter_work_folder
	((${#NETWORK_SETTINGS[@]} == 0)) || export "${NETWORK_SETTINGS[@]}"
	run -127 crossbox run -- ccache --version
	run -0 crossbox run "${with[@]}" --stats -- sh -ec 'ccache --version; pkg-config --libs gsl'
	contains "$output" -lgsl
	ran_as twin ccache "$output"
	with+=(--offline)
	silent crossbox run "${with[@]}" -- true
	contains "$(crossbox which "${with[@]}" ccache)" twin
	contains "$(crossbox shell "${with[@]}" <<<'ccache --version')" 'ccache version'
	crossbox verify "${with[@]}" -- ccache --version
	crossbox matrix --box default "${with[@]}" --logs ../logs -- ccache --version
	crossbox wrap "${with[@]}" arm
	contains "$(arm/bin/pkg-config --libs gsl)" -lgsl
}
