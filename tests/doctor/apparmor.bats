#!/usr/bin/env bats
# The text of doctor's AppArmor remedy. tests/slow/kernels/apparmor.bats has a kernel load it.
# shellcheck disable=SC2016 # other shells expand these
load ../common

setup() {
	enter_work_folder
	COPY="$PWD/it's a*{b}"
	mkdir -p "$COPY"/{bin,libexec/crossbox}
	cp "$BUILD/crossbox" "$COPY/bin"
	cp "$BUILD/sandbox" "$COPY/libexec/crossbox"
}

# on_restricting_host COMMAND...: the sysctl reads as on Ubuntu 24.04, and namespaces are refused
# because the caller's id is not mapped.
on_restricting_host() {
	unshare -Urm sh -ec 'mount -t tmpfs none /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		echo "Seccomp: 0" >/proc/sys/kernel/status; mount --bind /proc/sys/kernel/status /proc/$$/status
		exec unshare -U "$@"' - "$@"
}

@test "the profile names this copy's real files, and nothing in their path is a pattern" {
	ln -s "$COPY/bin/crossbox" link
	run -0 ./link doctor --apparmor-profile
	for program in bin/crossbox libexec/crossbox/{sandbox,overlay_probe}; do
		contains "$output" '/work/it\047s a\052\173b\175/'"$program\" flags=(unconfined) {"$'\n  userns,'
	done
	refused 'no JSON form' crossbox doctor --apparmor-profile --json
}

@test "the remedy is one line that installs that profile, in a file of this copy's own" {
	mkdir fake
	printf '#!/bin/sh\necho "$*" >>calls; [ "$1" != tee ] || cat >profile\n' >fake/sudo
	chmod +x fake/sudo
	run -0 on_restricting_host "$COPY/bin/crossbox" doctor
	remedy=$(grep -m 1 apparmor_parser <<<"$output")
	PATH=$PWD/fake:$PATH sh -c "$remedy"
	same "$(<profile)" "$("$COPY/bin/crossbox" doctor --apparmor-profile)"
	file=/etc/apparmor.d/$(awk '$1 == "profile" { print $2; exit }' profile)
	same "$(<calls)" "tee $file"$'\n'"apparmor_parser -r $file"
	lacks "$(on_restricting_host crossbox doctor)" "$file"

	run -1 on_restricting_host "$COPY/libexec/crossbox/sandbox" --rootfs . -- /bin/true
	contains "$output" "${remedy##*  }"
}
