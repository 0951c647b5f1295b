#!/usr/bin/env bats
# Twins for the packages of a root, from repositories on loopback. The programs are real ones.
# shellcheck disable=SC2016,SC2030,SC2031 # other shells expand these; each test has its own mirror
load ../common
load ../support/store-helpers
load ../support/store-apt

LIBRARIES=usr/lib/aarch64-linux-gnu

setup_file() {
	make_signing_key
	cd "$BATS_FILE_TMPDIR" || return
	crossbox run -- sh -ec 'mkdir arm64 amd64 nvidia
		take() { cd "$1"; for name in $3; do cp -L "$(ls usr/bin/$name usr/lib/*-gnu/$name 2>/dev/null)" "$OLDPWD/$2"; done; cd - >/dev/null; }
		both="dash sed sleep libc.so.6 libacl.so.1 libselinux.so.1 libpcre2-8.so.0"
		take / arm64 "$both ld-linux-aarch64.so.1"
		take /.crossbox/layers/system-twins amd64 "$both ld-linux-x86-64.so.2"
		cp /usr/local/cuda/bin/fatbinary nvidia/arm64; cp /.crossbox/layers/cuda-twins/bin/fatbinary nvidia/amd64
		mkdir libraries; cd /usr/lib/aarch64-linux-gnu
		cp -L libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 libstdc++.so.6 libgcc_s.so.1 "$OLDPWD/libraries"'
}

# The tests share the store, so each has a sed and a version of its own.
setup() {
	enter_work_folder
	start_server
	VERSION=4.$RANDOM$RANDOM-1
	cp -R "$BATS_FILE_TMPDIR"/{arm64,amd64} .
	echo "$VERSION" >>arm64/sed
	export CROSSBOX_UBUNTU_MIRROR=$URL/ubuntu CROSSBOX_UBUNTU_KEYRING=$KEYRING CROSSBOX_RETRIES=1
	export CROSSBOX_NVIDIA_MIRROR=$URL/nvidia CROSSBOX_NVIDIA_KEYRING=$KEYRING
	publish "$VERSION"
	mkdir -p root/{usr/bin,$LIBRARIES,etc,var/lib/dpkg/info,tmp}
	ln -s usr/bin usr/lib root/ && ln -s dash root/usr/bin/sh
	ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 root/usr/lib/
	cp arm64/{dash,sleep} root/usr/bin && cp arm64/*.so.* root/$LIBRARIES
	printf '%s\n' ID=ubuntu VERSION_CODENAME=jammy >root/etc/os-release
	ROOT=$BATS_TEST_TMPDIR/root
	mv root "$ROOT"
}

teardown() {
	stop_server
	make_removable
}

libc_of() {
	local file members=''
	for file in "$1"/*.so.*; do members+=";usr/lib/$2-linux-gnu/${file##*/}@755<$file"; done
	echo "libc6;2.36-1;Architecture:$1$members"
}

# publish VERSION: of sed. Its libacl counts as a part of it.
publish() {
	local arch specs=()
	for arch in arm64 amd64; do
		specs+=("sed;$1;Architecture:$arch;Depends:libc6, libacl1;usr/bin/sed@755<$arch/sed" "libc6-dev;2.36-1;Architecture:$arch")
	done
	SUITE=${SUITE:-jammy} fixture apt "$WWW/ubuntu" "${specs[@]}" "$(libc_of amd64 x86_64)" \
		"$(libc_of arm64 aarch64 | sed 's,;[^;]*libacl[^;]*,,');usr/lib/ld-linux-aarch64.so.1->aarch64-linux-gnu/ld-linux-aarch64.so.1" \
		"libacl1;$1;Source:sed;$LIBRARIES/libacl.so.1<arm64/libacl.so.1" "libacl1;$1;Source:sed;Architecture:amd64"
}

# record FOLDER PACKAGE VERSION PATH: as dpkg does.
record() {
	mkdir -p "$1/info"
	printf '%s\n' /. "$4" >"$1/info/$2.list"
	printf '%s\n' "Package: $2" 'Status: install ok installed' 'Architecture: arm64' "Version: $3" '' >>"$1/status"
}

install_sed() {
	cp arm64/sed "$ROOT/usr/bin"
	record "$ROOT/var/lib/dpkg" sed "${1:-$VERSION}" /bin/sed
}

in_root() {
	crossbox run --root "$ROOT" --stats "$@"
}

# is_emulated PART: and sed still works.
is_emulated() {
	run -0 crossbox which --root "$ROOT" --json sed
	same "$(jq -r .runs_as <<<"${output#"${output%%\{*}"}")" qemu
	contains "$output" "$1"
	run -0 in_root -- sh -c 'echo a | sed s/a/works/'
	contains "$output" works
	ran_as qemu sed "$output"
}

# As a build does it. The root has no cp, so the files are bound in.
INSTALL_LATE='while read -r line; do echo "$line"; done <late/status >/var/lib/dpkg/status
	printf "/.\n$PWD/late/sed\n" >/var/lib/dpkg/info/sed.list'
prepare_late() {
	record late sed "$VERSION" /bin/sed
	cp arm64/sed late
}

@test "a root's package gets its twin with no option, in every mode, and is fetched once" {
	install_sed
	run -0 in_root -- sed --version
	contains "$output" 'fetching the twins of sed'
	ran_as twin sed "$output"
	stop_server
	for mode in "${MODES[@]}"; do
		# shellcheck disable=SC2086 # two options
		run -0 in_root $mode -- sh -c 'sed --version'
		ran_as twin sed "$output"
		lacks "$output" fetching
	done
	run -0 crossbox which --root "$ROOT" --json sed
	same "$(jq -r '"\(.package) \(.version) \(.runs_as) \(.file)"' <<<"$output")" "sed $VERSION twin null"
	lacks "$(crossbox list)" pairs
}

@test "a container's other users can reach a twin" {
	install_sed
	crossbox run --root "$ROOT" -- sed --version
	[[ -z $(find "$CROSSBOX_STORE"/v1/pairs/*/*/.crossbox -cnewer "$ROOT/etc/os-release" -type d ! -perm -005) ]]
}

@test "a build cannot change the store's pairs" {
	install_sed
	for mode in "${MODES[@]}"; do
		# shellcheck disable=SC2086 # two options
		run -0 in_root $mode -- sh -c 'test -d /.crossbox/pairs/files && ! (: >/.crossbox/pairs/files/own)'
	done
}

@test "a changed file is emulated, even with its old size and time" {
	install_sed
	in_root -- sed --version
	printf x | dd of="$ROOT/usr/bin/sed" bs=1 seek=$(($(stat -c %s arm64/sed) - 1)) conv=notrunc status=none
	touch -d @1600000000 "$ROOT/usr/bin/sed"
	is_emulated "it is not the file that the repository has in sed $VERSION"
}

@test "so is a program whose own library is changed" {
	install_sed
	echo more >>"$ROOT/$LIBRARIES/libacl.so.1"
	is_emulated "/$LIBRARIES/libacl.so.1 is not as sed $VERSION has it"
}

@test "another vendor's package of that name and version is emulated" {
	install_sed
	echo vendor >>"$ROOT/usr/bin/sed"
	is_emulated 'it is not the file that the repository has'
}

@test "a forged database chooses no package, address or key" {
	mkdir -p "$ROOT/etc/apt"
	echo "deb [trusted=yes] $URL/forged jammy main" >"$ROOT/etc/apt/sources.list"
	install_sed "1$VERSION"
	is_emulated "the repository does not have sed 1$VERSION"
	for version in "1 libc6" '-oDebug::x=1' "1;$URL/forged" '$(id)'; do
		: >"$ROOT/var/lib/dpkg/status"
		install_sed "$version"
		is_emulated 'knows no repository'
	done
	rm "$ROOT/var/lib/dpkg/info/sed.list"
	record "$ROOT/var/lib/dpkg" libacl1 "$VERSION" /bin/sed
	is_emulated 'libacl1 is not in the catalogue'
	rm "$ROOT/var/lib/dpkg/info/libacl1.list"
	is_emulated 'no package owns it'
	same "$(requests forged) $(requests .deb)" '0 0'
}

@test "an archive that another key has signed gives no twin" {
	install_sed
	CROSSBOX_UBUNTU_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg is_emulated 'no valid key'
	same "$(requests .deb)" 0
}

@test "a version of the updates is found there" {
	SUITE=jammy-updates publish "$VERSION.1"
	install_sed "$VERSION.1"
	run -0 in_root -- sed --version
	ran_as twin sed "$output"
}

@test "twenty processes that meet a new package cause one download" {
	prepare_late
	run -0 in_root --net -- sh -ec "$INSTALL_LATE"'
		for n in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do late/sed -n 1p /etc/os-release 2>>errors & done; wait'
	same "$(grep -c ID=ubuntu <<<"$output") $(grep -c 'fetching the twins of sed' <<<"$output")" '20 1'
	grep -E '^sed +twin +20 ' <<<"$output"
	same "$(requests "sed_${VERSION}_amd64.deb") $(requests "sed_${VERSION}_arm64.deb") $(wc -c <errors)" '1 1 0'
}

@test "a run without --net downloads nothing after its start, and --offline nothing at all" {
	prepare_late
	run -0 in_root -- sh -ec "$INSTALL_LATE; late/sed --version; /.crossbox/dispatch --which late/sed"
	ran_as qemu sed "$output"
	contains "$output" 'a run with --net fetches it'
	install_sed
	for options in --offline '--offline --net'; do
		# shellcheck disable=SC2086 # one or two options
		run -0 in_root $options -- sed --version
		ran_as qemu sed "$output"
	done
	same "$(requests ubuntu)" 0
	run -0 in_root -- sed --version
	ran_as twin sed "$output"
}

@test "a failed download means emulation, said aloud, and a pull tries again" {
	install_sed
	plan "ubuntu/pool/sed_${VERSION}_amd64.deb" 'status 500'
	run -0 in_root -- sed --version
	contains "$output" 'the programs of sed will be emulated, since their twins cannot be had'
	ran_as qemu sed "$output"
	plan "ubuntu/pool/sed_${VERSION}_amd64.deb" ok
	crossbox pull --root "$ROOT"
	run -0 in_root -- sed --version
	ran_as twin sed "$output"
}

@test "a box of packages goes without twins that cannot be fetched, until a pull can" {
	box 'from = emulator' '[layer one]' 'source = apt' 'suite = jammy' "mirror = $URL/ubuntu" "keyring = keys" 'packages = sed'
	cp "$KEYRING" keys
	plan "ubuntu/pool/sed_${VERSION}_amd64.deb" 'status 500'
	echo "$VERSION" >>amd64/sed && publish "$VERSION"
	run -0 crossbox run --stats -- sed --version
	contains "$output" 'the programs of sed will be emulated until `crossbox pull'
	ran_as qemu sed "$output"
	contains "$(jq -r '.layers[] | select(.name == "one-twins").files[].name' crossbox.lock)" "sed_${VERSION}_amd64.deb"
	plan "ubuntu/pool/sed_${VERSION}_amd64.deb" ok
	crossbox pull
	run -0 crossbox run --stats -- sed --version
	ran_as twin sed "$output"
	printf '%s\n' '[layer one-twins]' 'twins = none' >>crossbox.ini
	run -0 crossbox run --stats -- sed --version
	ran_as qemu sed "$output"
}

@test "a run says in one line what ran emulated for long, why, and the cure" {
	local spin='sed -n ":a;ba" /etc/os-release & while read -r _ _ _ _ _ _ _ _ _ _ _ _ _ ticks _ </proc/$!/stat && [ $ticks -lt 400 ]; do sleep 0.2; done; kill $!'
	install_sed "1$VERSION"
	crossbox pull --root "$ROOT"
	run -0 crossbox run --root "$ROOT" -- sh -c "$spin"
	[[ $output == "crossbox: note: sed ran emulated for "[3-9]" s or more: the repository does not have sed 1$VERSION; install the version that it has" ]]
	silent crossbox run --root "$ROOT" -- sed -n '' /etc/os-release
}

image_box() {
	install_sed
	tar -C "$ROOT" -cf image.tar .
	box 'from = emulator' '[layer image]' 'source = tar' 'path = image.tar'
}

@test "a box file's lock pins the twins of its image, for that box alone" {
	image_box
	crossbox lock
	contains "$(jq -r '.pairs[].lock.layers[].files[].name' crossbox.lock)" "sed_${VERSION}_amd64.deb"
	lacks "$(<crossbox.lock)" "$KEYRING"
	local before shared=$CROSSBOX_STORE/v1
	before=$(<crossbox.lock)
	# Another machine, when the archive lists nothing any more.
	rm -r "$WWW/ubuntu/dists"
	export CROSSBOX_STORE=$BATS_TEST_TMPDIR/store CROSSBOX_UBUNTU_KEYRING=/dev/null
	mkdir -p "$CROSSBOX_STORE/v1/layers"
	grep -h ' qemu$' "$shared"/views/*/layers | sort -u | while read -r id _; do
		cp -al "$shared/layers/$id" "$CROSSBOX_STORE/v1/layers"
	done
	run -0 crossbox run --stats -- sed --version
	ran_as twin sed "$output"
	same "$(<crossbox.lock)" "$before"
	same "$(find "$CROSSBOX_STORE/v1/pairs" -name sed | wc -l)" 0
}

@test "an exported root carries its twins" {
	install_sed
	crossbox export --root "$ROOT" --format=tar image.tar
	mkdir image && tar -C image -xf image.tar
	run -0 bwrap --unshare-user --bind image / --proc /proc --dev /dev --tmpfs /tmp --chdir /tmp \
		--unsetenv TMPDIR --setenv PATH /usr/bin /usr/local/bin/crossbox run --stats -- sed --version
	ran_as twin sed "$output"
}

@test "an environment that a link in the project leads to is not looked at" {
	mkdir -p ../outside/{bin,conda-meta} && cp arm64/sed ../outside/bin/make && ln -s ../outside linked
	echo '["bin/make"]' >../outside/conda-meta/make-4.4-h0_0.json
	CROSSBOX_CONDA_MIRROR=$URL/conda silent crossbox run -- true
	same "$(requests conda)" 0
}

@test "NVIDIA's packages pair from its flat repository" {
	local arch folder name=cuda-nvcc-13-0
	for arch in arm64:sbsa amd64:x86_64; do
		cp "$BATS_FILE_TMPDIR/nvidia/${arch%:*}" fatbinary && echo "$VERSION" >>fatbinary
		SUITE=flat fixture apt "$WWW/nvidia/ubuntu2204/${arch#*:}" \
			"$name;$VERSION;Architecture:${arch%:*};Source:cuda-nvcc;Depends:absent;usr/local/cuda-13.0/bin/fatbinary@755<fatbinary"
		folder=$ROOT/usr/local/cuda-13.0/bin
		[[ -d $folder ]] || { mkdir -p "$folder" && cp fatbinary "$folder"; }
	done
	cp "$BATS_FILE_TMPDIR"/libraries/* "$ROOT/$LIBRARIES"
	record "$ROOT/var/lib/dpkg" $name "$VERSION" /usr/local/cuda-13.0/bin/fatbinary
	needs_network
	run -0 in_root -- /usr/local/cuda-13.0/bin/fatbinary --help
	ran_as twin fatbinary "$output"
}

@test "Alpine's packages pair, and their twins run on musl" {
	needs_network
	cat >uname.c <<-END
		#include <stdio.h>
		#include <stdlib.h>
		#include <sys/utsname.h>
		extern char **environ;
		int main(int count, char **words)
		{
			struct utsname name;
			for (char **at = environ; *at; at++)
				if (**at == 'L' && (*at)[1] == 'D')
					puts(*at);
			uname(&name);
			return !printf("%s %s %s $VERSION\n", name.machine, words[0], realpath("/proc/self/exe", NULL));
		}
	END
	musl-gcc uname.c -o x86_64 && cp -L /lib/ld-musl-x86_64.so.1 .
	crossbox run --with musl-tools -- sh -ec 'musl-gcc uname.c -o aarch64; cp -L /lib/ld-musl-aarch64.so.1 .'
	mkdir keys && openssl genrsa -out private 2048 2>/dev/null && openssl rsa -in private -pubout -out keys/test.rsa.pub 2>/dev/null
	for arch in aarch64 x86_64; do
		fixture apk "$WWW/alpine/v3.21/main/$arch" private RSA256 "coreutils;${VERSION%-1}-r0;D:musl;bin/uname@755<$arch" \
			"musl;1.2-r0;lib/ld-musl-$arch.so.1@755<ld-musl-$arch.so.1"
	done
	rm -r "$ROOT" && mkdir -p "$ROOT"/{bin,etc,lib/apk/db}
	cp aarch64 "$ROOT/bin/uname" && cp ld-musl-aarch64.so.1 "$ROOT/lib" && ln -s uname "$ROOT/bin/sh"
	printf '%s\n' ID=alpine VERSION_ID=3.21.2 >"$ROOT/etc/os-release"
	printf '%s\n' P:coreutils "V:${VERSION%-1}-r0" F:bin R:uname '' >"$ROOT/lib/apk/db/installed"
	export CROSSBOX_ALPINE_MIRROR=$URL/alpine CROSSBOX_ALPINE_KEYRING=keys
	run -0 --separate-stderr in_root --env LD_LIBRARY_PATH=/own -- uname
	same "$output" $'LD_LIBRARY_PATH=/own\n'"aarch64 uname /bin/uname $VERSION"
	# shellcheck disable=SC2154 # run sets it
	ran_as twin uname "$stderr"
}

# make_rpm MACHINE FOLDER NAME LINE [PATH]: of the files in tree/, in that repository.
make_rpm() {
	printf '%s\n' "Name: $3" 'Epoch: 1' "Version: ${VERSION%-1}" 'Release: 1.el9' 'Summary: none' 'License: none' 'AutoReqProv: no' "$4" \
		'%description' '%install' "cp -a $PWD/tree/. %{buildroot}" '%files' "${5:-/usr/*/*}" >spec
	rpmbuild --quiet -bb --target "$1" -D "_topdir $PWD/rpm" -D "_rpmdir $2" -D '__os_install_post %{nil}' -D '_build_id_links none' spec
	rm -r tree
}

publish_alma() {
	local top=$WWW/alma/9/BaseOS/$1/os component
	mkdir -p tree/usr/lib64 && cp "$2"/*.so.* tree/usr/lib64
	[[ $1 == x86_64 ]] || { mkdir tree/usr/lib && ln -s ../lib64/ld-linux-aarch64.so.1 ../lib64/lib{c.so.6,acl.so.1,selinux.so.1,pcre2-8.so.0} tree/usr/lib; }
	make_rpm "$1" "$top" glibc ''
	mkdir -p tree/usr/bin && cp "$2/sed" tree/usr/bin && ln tree/usr/bin/{sed,zed}
	make_rpm "$1" "$top" sed 'Requires: glibc filesystem'
	mkdir tree && ln -s usr/lib tree/lib
	make_rpm "$1" "$top" filesystem '' /lib
	for component in BaseOS AppStream; do
		top=$WWW/alma/9/$component/$1/os
		mkdir -p "$top" && createrepo_c --quiet "$top" && gpg --batch --armor --detach-sign "$top/repodata/repomd.xml"
	done
}

@test "AlmaLinux's packages pair, by what the root's own rpm says" {
	needs_network
	publish_alma aarch64 arm64 && publish_alma x86_64 amd64
	export CROSSBOX_ALMALINUX_MIRROR=$URL/alma CROSSBOX_ALMALINUX_KEYRING=$KEYRING
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' '[layer system]' 'source = apt' 'packages = rpm dash coreutils' \
		'[layer system-twins]' 'twins = none' >rpm.ini
	cp "$WWW"/alma/9/BaseOS/aarch64/os/aarch64/sed-*.rpm sed.rpm
	rm -r "$ROOT" && mkdir made
	crossbox run --box ./rpm.ini --uid 0 -- sh -ec 'mkdir -p /etc/rpm; echo "%_dbpath /var/lib/rpm" >/etc/rpm/macros
		rpm --install --nodeps --force --force-debian sed.rpm; rm -f /etc/os-release
		printf "%s\n" ID=\"almalinux\" VERSION_ID=\"9.5\" >/etc/os-release
		mkdir -p made/var/lib; cp -R /var/lib/rpm made/var/lib; cp -R /etc /usr /bin /lib made'
	mv made "$ROOT"
	run -0 crossbox which --root "$ROOT" sed
	contains "$output" $'package: sed\nversion: 1:'"$VERSION.el9"$'\nruns as: twin'
	box '[layer one]' 'source = rpm' "mirror = $URL/alma/9" 'components = BaseOS' 'keyring = keys' 'packages = sed' '[layer one-twins]' 'twins = none'
	cp /usr/share/keyrings/debian-archive-keyring.gpg keys
	refused "gpgv cannot resolve layer 'one'" crossbox pull
	cp "$KEYRING" keys
	pull
	cmp "$ROOT/usr/bin/sed" arm64/sed && cmp "$ROOT/usr/bin/zed" arm64/sed
}

@test "conda's packages pair if their recipes agree, whatever the flags and the build's number" {
	local name=binutils_impl_linux-aarch64 tool=bin/aarch64-conda-linux-gnu-readelf version=${VERSION%-1}
	export CROSSBOX_CONDA_MIRROR=$URL/conda
	needs_network
	echo "#include <stdio.h>"$'\n'"int main(void) { return !puts(\"$VERSION\"); }" >tool.c
	cc tool.c -o x86_64 && crossbox run -- cc tool.c -o aarch64
	fixture conda "$WWW/conda/conda-forge" \
		"$name;$version;$tool@755<aarch64;info/recipe/a.patch=one;info/recipe/build.sh=export CFLAGS=-O2" \
		"$name;$version;subdir:linux-64;number:1;$tool@755<x86_64;info/recipe/a.patch=one;info/recipe/build.sh=export CFLAGS=-O3" \
		"$name;$version.1;$tool@755<arm64/sed;info/recipe/a.patch=one" \
		"$name;$version.1;subdir:linux-64;number:1;$tool@755<amd64/sed;info/recipe/a.patch=two"
	for each in "same env:$version:aarch64" "other:$version.1:arm64/sed"; do
		IFS=: read -r prefix release file <<<"$each"
		mkdir -p "$prefix"/{bin,conda-meta} && cp "$file" "$prefix/$tool"
		echo "{\"files\": [\"$tool\"]}" >"$prefix/conda-meta/$name-$release-linuxaarch64_0.json"
	done
	run -0 crossbox run --stats -- "same env/$tool"
	ran_as twin "${tool#*/}" "$output"
	run -0 crossbox which "other/$tool"
	contains "$output" "it is $name $version.1-0, and the x86_64 build is of $version.1-1"
}

@test "what pip and apt install during a run is paired, and a venv is at the next start" {
	needs_network
	run -0 crossbox run --net --uid 0 --env 'PIP_*' --stats -- sh -ec 'pip install --quiet --prefix late ninja==1.11.1.4; $(find late -name ninja -type f -size +99k) --version'
	ran_as twin ninja "$output"
	crossbox run --net --env 'PIP_*' -- sh -ec 'python3 -m venv --without-pip v; pip --python v/bin/python install --quiet patchelf==0.17.2.2'
	run -0 crossbox run --with twin:patchelf==0.17.2.2 --stats -- sh -c 'v/bin/patchelf --version'
	ran_as twin patchelf "$output"
	same "$(crossbox which --json v/bin/patchelf | jq -r '.package + " " + .version')" 'patchelf 0.17.2.2'
	run -0 crossbox run --net --uid 0 --stats -- sh -ec 'apt-get update; apt-get download ccache libhiredis0.14; dpkg -i ./*.deb; ccache --version'
	ran_as twin ccache "$output"
}
