#!/usr/bin/env bats
# The twins of Perl, m4, mawk, dpkg and apt.
# shellcheck disable=SC2016 # the box's programs read these
load ../common

setup() {
	enter_work_folder
	export CROSSBOX_BOX=debian12
}

# ran HOW PROGRAM...
ran() {
	local program
	for program in "${@:2}"; do
		grep -qE "^$program +$1 " stats || same "$(cat stats)" "$program as $1"
	done
}

@test "autoreconf runs as twins, and writes the same files" {
	cp -R "$PROJECT/tests/bench/autotools" source
	alike 'cp -R source /tmp/source; cd /tmp/source; autoreconf -i; cksum configure aclocal.m4 Makefile.in'
	ran twin m4 perl:autom4te perl:automake
	lacks "$(grep ^perl stats)" qemu
}

@test "dpkg and apt install an arm64 package, refuse an amd64 one, and keep the same database" {
	for machine in arm64 amd64; do
		mkdir -p $machine/{DEBIAN,opt/é}
		printf 'Package: own-%s\nVersion: 1\nArchitecture: %s\nMaintainer: none\nDescription: none\n' $machine $machine >$machine/DEBIAN/control
		touch $machine/opt/é/{ñ,あ,z,ÿx}
	done
	alike 'export SOURCE_DATE_EPOCH=1; for machine in a??64; do dpkg-deb --root-owner-group -b $machine /tmp; done; cksum /tmp/*.deb
		apt-get -qq install /tmp/*arm64.deb >/dev/null; dpkg -i /tmp/*amd64.deb 2>&1 && exit 1
		dpkg -S "/opt/é/*"; apt-config dump | grep Architecture; cksum /var/lib/dpkg/status; dpkg --version'
	contains "$output" 'does not match system (arm64)'
	ran twin dpkg dpkg-deb dpkg-query apt-get apt-config tar
}

@test "file is emulated where it may start a decompressor" {
	echo text | gzip -n >text.gz
	alike --with file 'file text.gz'
	ran twin file
	alike --with file 'file -bz text.gz'
	ran qemu file
}

@test "mawk has Arm's NaN" {
	alike 'echo 1e308 -nan | mawk "{ big = \$1 * 10; print big - big, -(big * 0), log(-1), \$2 + 0, big - big == 0 }"'
	contains "$output" 'nan -nan nan'
	ran twin mawk
}

@test "Perl's twin serves only the system's tools" {
	echo 'use Config; use POSIX; print "$Config{archname} @INC ", (uname)[4], " ", 2.5 ** 0.3' >dh_own
	alike 'cp dh_own /usr/bin; perl /usr/bin/dh_own'
	ran twin perl:dh_own
	for command in 'perl dh_own' 'cp dh_own /usr/bin; PERL5LIB=. perl /usr/bin/dh_own' 'cp dh_own /usr/bin; perl -I. /usr/bin/dh_own'; do
		alike "$command"
		lacks "$(grep ^perl stats)" twin
	done
}

@test "a module with no twin gives Perl to qemu at the start, and stops it by name later" {
	local install='top=$(perl -MConfig -e "print \$Config{vendorarch}"); mkdir -p $top/auto/$0
		echo "void boot_Own(void) {}" | gcc -shared -x c - -o $top/auto/$0/Own.so; cp dh_* /usr/bin; exec perl /usr/bin/$1 $top/auto/$0/Own.so'
	echo 'use DynaLoader; BEGIN { print DynaLoader::dl_load_file($ARGV[0]) ? "loaded" : "failed" }' >dh_early
	sed 's/BEGIN//' dh_early >dh_late
	same "$(crossbox run -- sh -ec "$install" Own dh_early)" loaded
	refused 'cannot load the module' crossbox run -- sh -ec "$install" Own dh_late
	same "$(crossbox run -- sh -ec "$install" Term/ReadLine dh_late)" loaded
}
