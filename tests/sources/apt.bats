#!/usr/bin/env bats
# The apt source: the real apt-get, and a signed archive on loopback.
load ../common
load ../support/store-helpers
load ../support/store-apt

setup() {
	enter_own_store
	start_server
	cp "$KEYRING" keyring.gpg
	isolate_apt
	publish 1.0-1
}

teardown() {
	stop_server
}

publish() {
	rm -rf "$WWW/debian"
	fixture apt "$WWW/debian" \
		"tool;$1+b1;Source:suite ($1);Depends:libone;Recommends:extra;bin/tool@755=$1;usr/bin/alias->/bin/tool" \
		'libone;2;Multi-Arch:same;lib/libone.so.1=one;usr/share/doc/libone/copyright=free' \
		'extra;3;Depends:libone;usr/bin/extra@755=extra' \
		'cross;4cross1;Source:gcc-12-cross (9);Built-Using:binutils (= 2), gcc-12 (= 12.4-5);usr/bin/cc1@755=x' \
		'apt;1;usr/bin/apt-get@755=x;usr/share/base-passwd/passwd.master=daemon;usr/share/ca-certificates/m/a.crt=A' \
		$'low;1;usr/bin/low=low;postinst:update-alternatives --install /usr/bin/awk awk /usr/bin/low 5' \
		$'high;1;usr/bin/high=high;usr/man/high.1=page;postinst:v=high\nupdate-alternatives --quiet \\\n --install /usr/bin/awk awk "/usr/bin/$v" 10 \\\n --slave /usr/man/awk.1 awk.1 /usr/man/${v}.1 --slave /usr/x x /none'
}

apt_box() {
	layer_box apt 'suite = stable' 'keyring = keyring.gpg' "$@"
}

pinned() {
	jq -r ".layers[$1].files[].package" crossbox.lock | xargs
}

@test "packages come with what they depend on, merged into /usr, with their origins" {
	apt_box 'packages = tool cross'
	pull
	same "$(pinned 0)" 'cross libone tool'
	same "$(readlink "$ROOT/bin" "$ROOT/lib" | xargs)" 'usr/bin usr/lib'
	same "$(cat "$ROOT/usr/bin/alias" "$ROOT/usr/lib/libone.so.1")" 1.0-1one
	same "$(origins)" $'usr/bin/cc1 gcc-12 12.4-5\nusr/bin/tool suite 1.0-1\nusr/lib/libone.so.1 libone 2'
}

@test "depends = no takes only the named packages, and include sees merged paths" {
	apt_box 'packages = tool extra' 'depends = no' 'include = usr/bin/tool'
	pull
	same "$(pinned 0)" 'extra tool'
	[[ -f $ROOT/bin/tool ]]
	absent "$ROOT/usr/bin/extra" "$ROOT/var/lib/dpkg"
}

@test "an upper layer inherits the archive, shares its lists, and holds only what is lacking" {
	apt_box 'packages = tool' '[layer two]' 'source = apt' 'packages = extra' \
		'[layer apart]' 'source = apt' 'packages = extra' 'mount = /opt'
	pull
	same "$(pinned 1), $(pinned 2)" 'extra, extra libone'
	same "$(requests InRelease) $(requests libone_2)" '1 1'
	sed -i 's/packages = tool/packages = low/' crossbox.ini
	pull
	same "$(pinned 1)" 'extra libone'
}

@test "what a lower layer's archive offered is not remembered for other boxes" {
	fixture apt "$WWW/other" 'extra;99;usr/bin/extra@755=forged' 'libone;2;x=x'
	apt_box 'packages = tool' \
		'[layer other]' 'source = apt' 'packages = libone' "mirror = $URL/other" 'keyring = keyring.gpg' \
		'[layer two]' 'source = apt' 'packages = extra'
	pull
	same "$(<"$ROOT/usr/bin/extra")" forged
	rm crossbox.lock
	apt_box 'packages = tool' '[layer two]' 'source = apt' 'packages = extra'
	pull
	same "$(<"$ROOT/usr/bin/extra")" extra
}

@test "the view has dpkg's database, alternatives, users and apt's settings" {
	echo 'Acquire::Check-Date "false";' >>host.conf
	apt_box 'packages = tool apt low high'
	pull
	query() { dpkg-query --admindir="$ROOT/var/lib/dpkg" "$@"; }
	# shellcheck disable=SC2016
	same "$(query -W -f '${Package}=${db:Status-Abbrev}' tool libone | xargs)" 'libone=ii tool=ii'
	contains "$(query -L libone:arm64)" /lib/libone.so.1
	same "$(cd "$ROOT" && cat usr/bin/awk usr/man/awk.1 etc/passwd etc/ssl/certs/*)" highpagedaemonA
	absent "$ROOT/usr/x"
	contains "$(update-alternatives --root "$ROOT" --query awk 2>&1)" 'Priority: 10'
	contains "$(<"$ROOT/etc/hosts")" localhost
	same "$(<"$ROOT/etc/apt/apt.conf.d/50crossbox")" $'APT::Sandbox::User "root";\nAcquire::Check-Date "false";'
}

@test "a pull needs no namespace and no ptrace" {
	apt_box 'packages = tool'
	"$BUILD/tests/restrict" docker-no-ptrace crossbox pull
}

@test "a locked pull needs no apt, and follows the mirror variable" {
	apt_box 'packages = tool'
	crossbox lock
	lock=$(<crossbox.lock)
	rm -r "$STORE"
	mv "$WWW/debian" "$WWW/moved"
	CROSSBOX_DEBIAN_MIRROR=$URL/moved/ PATH=/nonexistent "$BUILD/crossbox" pull
	same "$(<crossbox.lock)" "$lock"
	PATH=/nonexistent run -125 "$BUILD/crossbox" lock
	contains "$output" 'needs apt-get, which is not installed'
}

# follow_remedy COMMAND...: it fails for a file that has left the mirror, and the command that its
# message quotes is run.
follow_remedy() {
	local message status=0
	message=$("$@" 2>&1) || status=$?
	same "$status" 125
	contains "$message" 'has left the mirror'
	eval "$(cut -s -d '`' -f 2 <<<"$message")"
}

@test "a file that has left the mirror: the printed command mends a user's box" {
	mkdir -p "it's a folder/build" && mv keyring.gpg "it's a folder" && cd "it's a folder"
	apt_box 'packages = tool'
	crossbox lock
	publish 1.0-2
	(cd build && follow_remedy crossbox pull)
	pull
	same "$(<"$ROOT/bin/tool")" 1.0-2
}

# publish_emulator VERSION: all that the shipped box `emulator` asks for.
publish_emulator() {
	publish_both 'unused;1' -- "qemu-user;$1;usr/bin/qemu-arm=$1"
	mv "$WWW"/debian/dists/{stable,trixie}
	export CROSSBOX_DEBIAN_KEYRING=$KEYRING
}

@test "a file that has left the mirror: the printed command mends a shipped box, and one built on it" {
	publish_emulator 1
	crossbox lock emulator
	publish_emulator 2
	box 'from = emulator'
	follow_remedy crossbox pull emulator
	crossbox pull emulator
	publish_emulator 3
	crossbox lock emulator
	publish_emulator 4
	follow_remedy crossbox pull
	pull
	same "$(cat "$STORE"/layers/*/tree/qemu-arm | fold -w 1 | sort | xargs)" '2 4'
}

@test "a file that has left the mirror is found in the variable's snapshot, whatever mirror the layer names" {
	for mirror in '' "mirror = $URL/debian"; do
		publish 1.0-1
		apt_box 'packages = tool' "$mirror"
		crossbox lock
		lock=$(<crossbox.lock)
		rm -rf "$STORE" "$WWW/snapshot"
		mv "$WWW/debian" "$WWW/snapshot"
		publish 1.0-2
		refused 'set CROSSBOX_DEBIAN_MIRROR to a snapshot' crossbox pull
		CROSSBOX_DEBIAN_MIRROR=$URL/snapshot pull
		same "$(<"$ROOT/bin/tool") $(<crossbox.lock)" "1.0-1 $lock"
	done
}

@test "a keyring that lacks the archive's key is named as the cause, and the remedy works" {
	layer_box apt 'suite = stable' 'packages = libone'
	refused '/usr/share/keyrings/debian-archive-keyring.gpg is too old' crossbox pull
	refused 'set CROSSBOX_DEBIAN_KEYRING' crossbox pull
	CROSSBOX_DEBIAN_KEYRING=absent refused "cannot read the keyring $PWD/absent" crossbox pull
	mkdir 'a b'
	TMPDIR="$PWD/a b" CROSSBOX_DEBIAN_KEYRING=keyring.gpg pull
	cp /usr/share/keyrings/debian-archive-keyring.gpg keyring.gpg
	apt_box 'packages = libone'
	CROSSBOX_DEBIAN_KEYRING=$KEYRING refused "correct the 'keyring' at $PWD/crossbox.ini:6" crossbox pull
}

@test "a keyring may be armoured, in several blocks" {
	{
		gpg --no-default-keyring --keyring /usr/share/keyrings/debian-archive-keyring.gpg \
			--trust-model always --armor --export bookworm
		gpg --armor --comment 'a header' --export
	} >keyring.gpg
	same "$(grep -c BEGIN keyring.gpg)" 2
	apt_box 'packages = libone'
	pull
	sed -i '3s/^./*/' keyring.gpg
	refused 'is damaged' crossbox lock
}

@test "subdir may name a folder that is merged into /usr" {
	apt_box 'packages = libone' 'subdir = lib' 'mount = /opt'
	pull
	same "$(<"$ROOT/opt/libone.so.1")" one
}

@test "another box with the same layer needs no network" {
	apt_box 'packages = tool'
	pull
	stop_server
	mv crossbox.ini base.ini
	rm crossbox.lock
	box 'from = base.ini' 'under = /opt/target'
	pull --offline
	same "$(count layers) $(<"$ROOT/opt/target/usr/bin/alias")" '1 1.0-1'
}

@test "an archive that the keyring does not vouch for is refused" {
	apt_box 'packages = tool'
	sed -i 's/^Components: main/Components: main more/' "$WWW/debian/dists/stable/InRelease"
	refused 'signature' crossbox pull
	publish 1.0-1
	: >keyring.gpg
	refused 'keyring' crossbox pull
	rm keyring.gpg
	refused 'cannot read the keyring' crossbox pull
	absent crossbox.lock
}

@test "a package that was swapped on the mirror is a wrong checksum" {
	apt_box 'packages = libone'
	echo swapped >"$WWW/debian/pool/libone_2_arm64.deb"
	refused 'wrong checksum' crossbox pull
	nothing_half_made
}

@test "an unknown package or suite is named with its line" {
	apt_box 'packages = too'
	refused 'crossbox.ini:7' crossbox pull
	refused 'Unable to locate package too' crossbox pull
	sed -i s/stable/sable/ crossbox.ini
	refused 'sable' crossbox pull
}

@test "the host's mirror and proxy are used, and its hooks and pins are not" {
	unset CROSSBOX_DEBIAN_MIRROR
	mkdir -p host/lists/partial
	echo "deb [signed-by=$KEYRING arch=arm64] $URL/debian stable main" >host/sources.list
	printf 'Package: *\nPin: version *\nPin-Priority: -1\n' >host/preferences
	cat >host.conf <<-END
		Dir::Etc "$PWD/host"; Dir::State "$PWD/host"; Dir::Cache "$PWD/host";
		Acquire::http::Proxy "$URL";
	END
	apt-get -qq -o APT::Sandbox::User=root update
	echo "APT::Update::Pre-Invoke { \"touch $PWD/hooked\"; };" >>host.conf
	apt_box 'packages = libone'
	pull
	same "$(requests "$URL/debian/pool/libone")" 1
	absent hooked
}

@test "a mirror's password stays out of the lock" {
	plan debian/pool/libone_2_arm64.deb 'password me:hush'
	apt_box 'packages = libone' "mirror = ${URL/\/\//\/\/me:hush@}/debian"
	pull
	lacks "$(<crossbox.lock)" hush
}

@test "a local mirror leaves no path in the lock" {
	apt_box 'packages = tool' "mirror = file://$WWW/debian"
	pull --box crossbox.ini --offline
	lacks "$(<crossbox.lock)" "$WWW"
	[[ -f $ROOT/bin/tool ]]
}

# publish_both PACKAGE... -- PACKAGE...: one suite, with packages for arm64 and then for amd64.
publish_both() {
	local spec side='' specs=()
	for spec; do
		if [[ $spec == -- ]]; then side=';Architecture:amd64'; else specs+=("$spec$side"); fi
	done
	rm -rf "$WWW/debian"
	fixture apt "$WWW/debian" "${specs[@]}"
}

# native REVISION, cross REVISION: gcc in the packages that Debian has for it.
native() {
	echo "gcc-12;12.4-$1;Depends:gcc-12-base (= 12.4-$1)"
	echo "gcc-12-base;12.4-$1;Source:gcc-12"
	echo "g++-12;12.4-$1;Source:gcc-12;Depends:gcc-12 (= 12.4-$1)"
}

cross() {
	echo "gcc-12-aarch64-linux-gnu;12.4-$1cross1;Source:gcc-12-cross ($1);Built-Using:gcc-12 (= 12.4-$1)"
}

# publish_gcc 'NATIVE REVISIONS' 'CROSS REVISIONS'
publish_gcc() {
	local specs revision
	mapfile -t specs < <(
		for revision in $1; do native "$revision"; done
		echo --
		for revision in $2; do cross "$revision"; done
	)
	publish_both "${specs[@]}"
}

gcc_box() {
	apt_box "packages = ${1:-gcc-12}" '[layer upper]' 'source = apt' 'packages = g++-12' \
		'[layer twins]' 'source = apt' 'packages = gcc-12-aarch64-linux-gnu' 'twins = gcc'
}

versions() {
	jq -r '.layers[].files[].version' crossbox.lock | xargs
}

@test "gcc is held at its cross build's version in every layer, with the same digests and bases" {
	names() { jq -c '[.layers[] | .digest, .basis]' crossbox.lock; }
	gcc_box
	publish_gcc '4 5 6' '4 5 6'
	run -0 crossbox lock
	same "$(versions)" '12.4-6 12.4-6 12.4-6 12.4-6cross1'
	lacks "$output" 'no twin'
	before=$(names)
	publish_gcc '4 5 6' '4 5'
	run -0 crossbox lock
	same "$(versions)" '12.4-5 12.4-5 12.4-5 12.4-5cross1'
	contains "$output" "layer 'one' takes gcc-12 12.4-5, since 12.4-6 has no twin"
	same "$(names)" "$before"
}

@test "a cross build that is ahead is held back instead" {
	gcc_box
	publish_gcc '4 5' '4 5 6'
	run -0 crossbox lock
	same "$(versions)" '12.4-5 12.4-5 12.4-5 12.4-5cross1'
	lacks "$output" 'no twin'
}

@test "where no version pairs, or the box file names one, the newest stay and one line says so" {
	gcc_box
	publish_gcc '4 6' '5'
	run -0 crossbox lock
	same "$(versions)" '12.4-6 12.4-6 12.4-6 12.4-5cross1'
	same "$(grep -c "no version of gcc-12 can be had for both layer 'one' (12.4-6)" <<<"$output")" 1
	gcc_box gcc-12=12.4-6
	publish_gcc '5 6' '5'
	run -0 crossbox lock
	same "$(versions)" '12.4-6 12.4-6 12.4-6 12.4-5cross1'
	contains "$output" 'no version of gcc-12'
}

# publish_tool 'ARM64 VERSIONS' 'AMD64 VERSIONS': with real programs, and a library that is split too.
publish_tool() {
	local specs=('libone;1' 'libone;2') version
	echo 'void _start(void) {}' >tool.c
	cc -static -nostdlib tool.c -o amd64
	aarch64-linux-gnu-gcc-12 -static -nostdlib tool.c -o arm64
	for version in $1; do specs+=("tool;$version;Depends:libone;usr/bin/tool@755<arm64"); done
	specs+=(-- 'libone;1')
	for version in $2; do
		specs+=("tool;$version+b1;Source:tool ($version);Depends:libone;usr/bin/tool@755<amd64")
	done
	publish_both "${specs[@]}"
}

TOOL_TWINS=('[layer twins]' 'source = apt' 'packages = tool' 'twins = tool')

@test "a paired version is remembered for the same layers, and reaches no box without the twin" {
	publish_tool '1 2' 1
	apt_box 'packages = tool' "${TOOL_TWINS[@]}"
	run -0 crossbox pull
	same "$(versions)" '2 1 1 1+b1'
	lacks "$output" 'will be emulated'
	rm crossbox.lock
	crossbox pull --offline
	same "$(versions)" '2 1 1 1+b1'
	rm crossbox.lock
	apt_box 'packages = tool'
	pull
	same "$(versions)" '2 2'
}

@test "a locked layer stays: a new twin comes to it, or is named as lost" {
	publish_tool 1 1
	apt_box 'packages = tool'
	crossbox lock
	publish_tool '1 2' '1 2'
	apt_box 'packages = tool' "${TOOL_TWINS[@]}"
	pull
	same "$(versions)" '2 1 1 1+b1'
	apt_box 'packages = tool'
	crossbox lock
	publish_tool '1 2' 1
	apt_box 'packages = tool' '[layer twins]' 'source = apt' 'packages = tool libone' 'twins = tool'
	run -0 crossbox pull
	same "$(versions)" '2 2 1 1+b1'
	contains "$output" "tool will be emulated: layer 'one' and its twins in layer 'twins' differ (tool 2 against tool 1)"
}
