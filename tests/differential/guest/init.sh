# shellcheck shell=sh
# Stands in for the init.sh that the test scripts of sed, grep and coreutils begin with. Theirs
# works in a folder with a random name, removes it, and tells only of failures. With this one a
# test stays in the case's folder, and prints what it checks.
Exit() { exit "${1:-0}"; }
warn_() { echo "$*" >&2; }
fail_() { warn_ "$@" && exit 1; }
skip_() { warn_ "$@" && exit 77; }
fatal_() { warn_ "$@" && exit 99; }
framework_failure_() { fatal_ "$@"; }
path_prepend_() { :; }
compare() { diff -a "$@"; }
compare_() { compare "$@"; }

returns_() {
	wanted_=$1
	shift
	"$@"
	set -- $?
	echo "status $1" >&9
	[ "$1" = "$wanted_" ]
}

exec 9>&2
# shellcheck disable=SC1090 # the suite's own functions
. "${SUITE_FUNCTIONS:?}"
print_ver_() { :; }
require_en_utf8_locale_() { :; }
require_compiled_in_MB_support() { :; }
require_timeout_() { :; }
