#!/usr/bin/env bats
# Each way of installing, from a clone of the last commit that is gone by the time crossbox runs.
# shellcheck disable=SC2016 # another shell expands these
load ../common
load ../support/store-apt

setup_file() {
	export MADE=$BATS_FILE_TMPDIR PREFIX="$BATS_FILE_TMPDIR/a prefix"
	git -c safe.directory='*' clone --quiet --upload-pack "git -c safe.directory='*' upload-pack" \
		"file://$PROJECT" "$MADE/clone"
	cd "$MADE/clone" || return
	meson setup build --prefix "$PREFIX"
	meson install -C build
	CROSSBOX_BUILD=build scripts/package "$MADE"
	cp -r examples "$MADE"
	cd / && rm -rf "$MADE/clone"
}

setup() {
	enter_work_folder
}

# check_installation PREFIX
check_installation() {
	local crossbox=$1/bin/crossbox
	cp -r "$MADE/examples" .
	same "$("$crossbox" --version)" "$(crossbox --version)"
	contains "$("$crossbox" list)" cuda13.0
	"$crossbox" run -- nvcc -arch=sm_90 examples/saxpy/saxpy.cu -o saxpy
	"$crossbox" run -- ./saxpy
	"$crossbox" audit saxpy
	ls "$1"/share/{man/man1/crossbox.1*,man/man5/crossbox.ini.5*,crossbox/crossbox.apparmor} \
		"$1"/share/{bash-completion/*/crossbox,zsh/*/_crossbox,fish/*/crossbox.fish}
}

@test "meson install, to any prefix" {
	check_installation "$PREFIX"
}

@test "the .deb" {
	dpkg-deb -x "$MADE"/*.deb ../root
	contains "$(dpkg-deb -f "$MADE"/*.deb Depends)" libarchive
	check_installation ../root/usr
	printf '%s\n' 'FROM crossbox/cuda13.0' 'COPY . .' 'RUN nvcc -arch=sm_90 saxpy/saxpy.cu -o /program && /program' >examples/Dockerfile
	run -0 ../root/usr/bin/crossbox build --stats -t from-deb examples
	ran_as twin ptxas "$output"
	../root/usr/bin/crossbox engine -- sh -ec 'docker run --rm from-deb /program; docker rmi from-deb'
}

@test "the tarball, wherever it is unpacked" {
	mkdir '../a b,c:é'
	tar -C '../a b,c:é' --strip-components=1 -xf "$MADE"/*.tar.gz
	ls '../a b,c:é'/share/doc/crossbox/licences/{libc6,libarchive*,musl-dev,SOURCES}
	check_installation '../a b,c:é'
}

@test "the tarball's helper works in a root without glibc, libcurl or libarchive" {
	mkdir unpacked files
	tar -C unpacked --strip-components=1 -xf "$MADE"/*.tar.gz
	echo unpacked by the helper >files/note
	tar -cJf files.tar.xz files
	printf '[box]\nformat = 1\n[layer files]\nsource = tar\npath = files.tar.xz\n' >box.ini
	crossbox run --box musl-host --isolation=namespace --env CROSSBOX_STORE=store -- sh -ec '
		test ! -e /usr/lib/x86_64-linux-gnu/libc.so.6; unpacked/bin/crossbox pull ./box.ini'
	same "$(cat store/*/views/*/root/files/note)" "unpacked by the helper"
	chmod -R u+w store
}

# in_bare_root COMMAND...: in a root with only BusyBox, the certificates where RHEL has them, and
# the tarball. The caller keeps its id, and of its environment only what says where the network is.
in_bare_root() {
	local name passed=()
	for name in http_proxy https_proxy no_proxy CROSSBOX_DEBIAN_MIRROR PIP_INDEX_URL; do
		[[ -z ${!name-} ]] || passed+=(--setenv "$name" "${!name}")
	done
	bwrap --unshare-user --unshare-pid --bind "$BARE" / --dev /dev --proc /proc --chdir /home/work \
		--clearenv --setenv HOME /home --setenv PATH '/bin:/opt/a b/bin' "${passed[@]}" -- "$@"
}

make_bare_root() {
	BARE=$BATS_TEST_TMPDIR/bare
	mkdir -p "$BARE"/{bin,tmp,etc/pki/tls/certs,home/work,'opt/a b'}
	printf '%s\n' '[box]' 'format = 1' 'arch = x86_64' '[layer busybox]' 'source = apt' \
		'packages = busybox-static' 'depends = no' >busybox.ini
	crossbox run --box ./busybox.ini -- busybox cp /bin/busybox .
	mv busybox "$BARE/bin"
	for name in $("$BARE/bin/busybox" --list | grep -vx busybox); do ln -s busybox "$BARE/bin/$name"; done
	cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$BARE/etc/pki/tls/certs/ca-bundle.crt"
	cp /etc/{resolv.conf,hosts} "$BARE/etc"
	tar -C "$BARE/opt/a b" --strip-components=1 -xf "$MADE"/*.tar.gz
	cp -r "$MADE/examples" "$BARE/home/work"
}

teardown() {
	make_removable
}

@test "with only BusyBox and certificates, the tarball pulls the default box and compiles the example" {
	make_bare_root
	run -0 in_bare_root crossbox run --exec=trace -- nvcc -arch=sm_90 examples/saxpy/saxpy.cu -o saxpy
	contains "$output" 'python-host'
	run -0 in_bare_root crossbox run --exec=trace -- ./saxpy
	contains "$output" 'char is unsigned'
	contains "$output" 'CPU: correct'

	printf '%s\n' '[box]' 'format = 1' 'from = default' '[layer own]' 'source = apt' 'packages = hello' \
		'[layer wheels]' 'source = wheel' 'packages = six' 'mount = /usr/lib/python3/dist-packages' \
		>"$BARE/home/work/crossbox.ini"
	in_bare_root crossbox lock
	same "$(in_bare_root crossbox run --exec=trace -- sh -c 'hello; python3 -c "import six"')" 'Hello, world!'
	contains "$(in_bare_root crossbox run --exec=trace --with ed -- ed --version)" 'GNU ed'
}

@test "the tarball's own apt checks signatures" {
	make_bare_root
	make_signing_key
	cd "$BARE/home/work"
	python3 "$PROJECT/tests/support/store-fixture.py" apt archive 'tool;1;x=x'
	gpg --armor --export >keyring.asc
	printf '%s\n' '[box]' 'format = 1' '[layer one]' 'source = apt' 'suite = stable' 'packages = tool' \
		'mirror = file:///home/work/archive' >crossbox.ini
	refused 'debian-archive-keyring.gpg is too old' in_bare_root crossbox lock crossbox.ini
	echo 'keyring = keyring.asc' >>crossbox.ini
	in_bare_root crossbox lock crossbox.ini
	sed -i 's/^Components: main/& more/' archive/dists/stable/InRelease
	refused BADSIG in_bare_root crossbox lock crossbox.ini
}
