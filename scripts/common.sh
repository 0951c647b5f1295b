# shellcheck shell=sh
# Shared by the scripts beside it, which source it from the project's top folder.

BUILD_PACKAGES="gcc libc6-dev meson ninja-build pkg-config musl-tools gcc-12-aarch64-linux-gnu
	libseccomp-dev libcap-dev libjansson-dev nettle-dev libgmp-dev libcurl4-openssl-dev libarchive-dev
	libelf-dev libdw-dev libffi-dev libyaml-dev zlib1g-dev libzstd-dev libxxhash-dev
	libhiredis-dev scdoc"
# The clients that resolve boxes. debootstrap knows Debian's mirror on a host that is not Debian.
RESOLVER_PACKAGES="ca-certificates debian-archive-keyring debootstrap gpgv python3-pip"

as_root() {
	if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages NAME...: asks for root only if one is missing.
install_packages() {
	missing=
	for package in "$@"; do
		dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
			missing="$missing $package"
	done
	[ -n "$missing" ] || return 0
	echo "installing:$missing" >&2
	as_root apt-get -qq update || echo "some package lists could not be updated" >&2
	# shellcheck disable=SC2086 # a list of names
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends \
		-o DPkg::Lock::Timeout=300 \
		$missing >/dev/null
}

# build_project [MESON OPTION...]
build_project() {
	# shellcheck disable=SC2086 # lists of names
	install_packages $BUILD_PACKAGES $RESOLVER_PACKAGES
	if [ ! -f build/build.ninja ]; then
		meson setup build "$@" >/dev/null
	elif [ $# -gt 0 ]; then
		meson configure build "$@" >/dev/null
	fi
	ninja -C build
}
