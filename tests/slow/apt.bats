#!/usr/bin/env bats
load ../common

teardown() {
	make_removable
}

@test "apt-get installs under --uid 0 --net, also in a root without crossbox's settings for it" {
	enter_work_folder
	crossbox run --uid 0 --persist ../state -- rm /etc/apt/apt.conf.d/50crossbox
	crossbox run --uid 0 --net --persist ../state -- \
		sh -c 'apt-get -o Acquire::Check-Valid-Until=false update && apt-get install -y hello'
	same "$(crossbox run --persist ../state -- hello)" "Hello, world!"
}

PACKAGES=(gawk vim-tiny nano flex bison default-jre-headless ruby lua5.4 tcl guile-3.0 nodejs python3-yaml php-cli
	libblas-dev libopenblas-dev openmpi-bin libhdf5-dev postgresql-client sqlite3 fontconfig shared-mime-info
	libglib2.0-bin sudo openssh-client cron tzdata locales man-db imagemagick xml-core)

@test "--with gives the files and links that apt-get install does" {
	local package
	# What records the time or the download differs, and so do the random names of font caches.
	# shellcheck disable=SC2016 # the box's shell expands it
	local list='cd /; find etc usr var opt ! -type d \( -type l -printf "%p " -exec readlink -m {} \; -o -print \) |
		grep -vE "^var/(log|cache|tmp|lib/apt)/|^var/lib/dpkg/.*([Ll]ock|-old)|^usr/lib/python3.*/__pycache__/" | sort'
	enter_work_folder
	mkdir lists
	local apt="apt-get -o Dir::State::lists=$PWD/lists -o Dir::Cache::pkgcache=$PWD/cache -o APT::Sandbox::User=root"
	crossbox run --box debian12 --uid 0 --net -- sh -c "$apt update"
	for package in ${CROSSBOX_TEST_PACKAGES:-"${PACKAGES[@]}"}; do
		crossbox run --box debian12 --uid 0 --net --with "$package" -- sh -ec "($list)" >with
		crossbox run --box debian12 --uid 0 --net --env DEBIAN_FRONTEND=noninteractive -- sh -ec \
			"$apt install -y --no-install-recommends $package >/dev/null; ($list)" >installed ||
			echo "$package: apt-get fails" >>differences
		diff with installed | sed "s/^/$package: /" >>differences
	done
	same "$(<differences)" ''
}
