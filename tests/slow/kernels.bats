#!/usr/bin/env bats
# Debian's own kernels under qemu-system. Each test boots a guest and runs suites in it.
#   CROSSBOX_TEST_KERNELS  which to boot; default: 5.10 6.1 6.12
#   CROSSBOX_TEST_SUITES   suites of tests/ to run whole in place of the usual tests, or `all`
#   CROSSBOX_TEST_FILTER   only the tests whose names match this regular expression
# kernels/boot runs any other command in a guest.
# shellcheck disable=SC2016 # the guest's shell expands these
load ../common

USUAL_SUITES=(kernels/hosts modes confinement run)

needs_kernel() {
	[[ " ${CROSSBOX_TEST_KERNELS:-$1} " == *" $1 "* ]] || skip 'not in CROSSBOX_TEST_KERNELS'
}

# passes_in KERNEL COMMAND...: the command prints TAP, which is shown as comments while it comes.
passes_in() {
	local log=$BATS_TEST_TMPDIR/log
	"$BATS_TEST_DIRNAME/kernels/boot" "$@" 2>&1 3>&- | tee "$log" | sed -u "s/^/# $1: /" >&3
	same "${PIPESTATUS[0]}" 0
	grep -q '^ok ' "$log"
}

# fill_store FILE...: a guest cannot download, so the suites run here first, for what they pull.
fill_store() {
	[[ ! -e $BATS_FILE_TMPDIR/filled ]] || return 0
	env -C "$PROJECT" PATH="${PATH#*"$BATS_LIBEXEC":}" bats --tap --filter "${CROSSBOX_TEST_FILTER:-.}" "$@" 3>&- || true
	touch "$BATS_FILE_TMPDIR/filled"
}

suites_pass_in() {
	local suites=("${USUAL_SUITES[@]}") files
	needs_kernel "$1"
	if [[ ${CROSSBOX_TEST_SUITES-} ]]; then
		export CROSSBOX_TEST_SYSTEM=${CROSSBOX_TEST_SYSTEM:-full}
		read -ra suites <<<"$CROSSBOX_TEST_SUITES"
	fi
	[[ ${suites[0]} != all ]] || mapfile -t suites < <(printf '%s\n' "$PROJECT"/tests/*/*.bats | grep -v /tests/slow/ | xargs basename -s .bats)
	mapfile -t files < <(cd "$PROJECT" && for suite in "${suites[@]}"; do compgen -G "tests/*/$suite.bats" | grep -vE '^tests/slow/[^/]*$'; done)
	[[ ! ${CROSSBOX_TEST_SUITES-} ]] || fill_store "${files[@]}"
	passes_in "$1" bats --tap --timing --print-output-on-failure --filter "${CROSSBOX_TEST_FILTER:-.}" "${files[@]}"
}

@test "Linux 5.10, of Debian 11" {
	suites_pass_in 5.10
}

@test "Linux 6.1, of Debian 12" {
	suites_pass_in 6.1
}

@test "Linux 6.12, of Debian 13" {
	suites_pass_in 6.12
}

@test "AppArmor on Linux 6.12, before and after a reboot" {
	needs_kernel 6.12
	[[ ! ${CROSSBOX_TEST_SUITES-}${CROSSBOX_TEST_FILTER-} ]] || skip 'other tests were chosen'
	passes_in 6.12 bash -ec 'check() { bats --tap --timing --print-output-on-failure -f "^$1" tests/slow/kernels/apparmor.bats; }
		if [[ -e ~/rebooted ]]; then check second; else check first; touch ~/rebooted; exit 133; fi'
	contains "$(<"$BATS_TEST_TMPDIR/log")" 'ok 1 second boot'
}
