# Shared by every suite. scripts/test sets CROSSBOX_STORE to a store that holds the shipped boxes.
bats_require_minimum_version 1.5.0

PROJECT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
BUILD=${CROSSBOX_BUILD:-$PROJECT/build}
PATH=$BUILD:$PATH
unset CROSSBOX_BOX MAKEFLAGS

# Each test begins in an empty working folder of its own.
enter_work_folder() {
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

# trace_by_default: for a suite that emulates much. Its runs are traced unless they name a mode, as
# every long emulated batch is; the other suites cover the private binfmt_misc.
trace_by_default() {
	# shellcheck disable=SC2317 # the suite calls it
	crossbox() {
		case $1 in
		run | verify) command crossbox "$1" --exec=trace "${@:2}" ;;
		*) command crossbox "$@" ;;
		esac
	}
}

# contains TEXT PART: an empty PART would be in any text, so it is in none.
contains() {
	[[ $2 && $1 == *"$2"* ]] && return
	printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}

# lacks TEXT PART
lacks() {
	[[ $1 != *"$2"* ]] && return
	printf 'did not expect: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}

# same ACTUAL EXPECTED
same() {
	[[ $1 == "$2" ]] && return
	printf 'expected: %s\nactual:   %s\n' "$2" "$1" >&2
	return 1
}

# silent COMMAND...: succeeds, and prints nothing.
silent() {
	local printed status=0
	printed=$("$@" 2>&1) || status=$?
	same "$printed" '' && same "$status" 0
}

# ran_as HOW PROGRAM TEXT: the table of --stats in TEXT has that row.
ran_as() {
	awk -v how="$1" -v name="$2" '$1 == name && $2 == how { found = 1 } END { exit !found }' <<<"$3" && return
	printf 'expected that %s ran as %s\nin: %s\n' "$2" "$1" "$3" >&2
	return 1
}

# passes_audit PART ARGUMENT...: audit finds no fault, and its report has PART.
passes_audit() {
	local report status=0
	report=$(crossbox audit "${@:2}") || status=$?
	echo "$report"
	same "$status" 0 && contains "$report" "$1"
}

# refused PART COMMAND...: crossbox itself fails, with one message that has a cause and a remedy.
refused() {
	local part=$1 message status=0
	shift
	message=$("$@" 2>&1 >/dev/null) || status=$?
	contains "$message" "$part" && same "$status" 125 && contains "$message" $'\n  '
}

# restricted PROFILE COMMAND...: see support/restrict.c.
restricted() {
	"$BUILD/tests/restrict" "$@"
}

# eventually COMMAND...: waits for something that another process is about to do.
eventually() {
	local tries
	for ((tries = 0; tries < 600; tries++)); do
		"$@" && return
		sleep 0.1
	done
	printf 'never came true: %s\n' "$*" >&2
	return 1
}

# fails COMMAND...: `! COMMAND` does not fail a test.
fails() {
	if "$@"; then
		printf 'should have failed: %s\n' "$*" >&2
		return 1
	fi
}

# marker_runs MARK: whether a process has MARK in its command line.
marker_runs() {
	grep -qsaF -f <(echo "$1") /proc/[0-9]*/cmdline
}

# Every way that a run can be carried out.
# shellcheck disable=SC2034 # for the suites
MODES=('--exec=binfmt --isolation=namespace' '--exec=trace --isolation=namespace'
	'--exec=wrap --isolation=namespace' '--exec=trace --isolation=none' '--exec=wrap --isolation=none')
