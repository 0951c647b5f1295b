# Shared by every suite. scripts/test sets CROSSBOX_STORE to a store that holds the shipped boxes.
bats_require_minimum_version 1.5.0

PROJECT=$(cd "${BASH_SOURCE[0]%/*}/.." && pwd)
BUILD=${CROSSBOX_BUILD:-$PROJECT/build}
PATH=$BUILD:$PATH
unset CROSSBOX_BOX CROSSBOX_EXEC MAKEFLAGS

# Each test begins in an empty working folder of its own.
enter_work_folder() {
	mkdir "$BATS_TEST_TMPDIR/work"
	cd "$BATS_TEST_TMPDIR/work" || return
}

# For a teardown: bats cannot remove a store's read-only folders, or an overlay's own of mode 0.
# Files are left alone, since they may be hard links into a store.
make_removable() {
	find "$BATS_TEST_TMPDIR" -type d ! -perm -700 -exec chmod u+rwx {} \;
}

# contains TEXT PART: an empty PART would be in any text, so it is in none.
contains() {
	[[ $2 && $1 == *"$2"* ]] && return
	printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}

# made_by STATUS LEAST: a function begins with the status of the last $(...) among its arguments. What
# a failed command printed lacks everything, so it proves nothing.
made_by() {
	(($1 < $2)) && return
	echo "the command that gave this text ended with status $1; check it with \`run\` first" >&2
	return 1
}

# lacks TEXT PART
lacks() {
	made_by $? 1 || return
	[[ $1 != *"$2"* ]] && return
	printf 'did not expect: %s\nin: %s\n' "$2" "$1" >&2
	return 1
}

# same ACTUAL EXPECTED
same() {
	local made=$?
	[[ $2 ]] || made_by "$made" 124 || return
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
	awk -v how="$1" -v name="$2" '($1 == name || index($1, name ":") == 1) && $2 == how { found = 1 } END { exit !found }' <<<"$3" && return
	printf 'expected that %s ran as %s\nin: %s\n' "$2" "$1" "$3" >&2
	return 1
}

# alike [OPTION...] SCRIPT: as root, it prints the same with twins as without. Leaves that in $output, and
# --stats in the file `stats`.
alike() {
	run -0 --separate-stderr crossbox run --uid 0 "${@:1:$#-1}" --emulate -- sh -ec "${!#}"
	# shellcheck disable=SC2154 # `run` sets it
	same "$(crossbox run --uid 0 "${@:1:$#-1}" --stats -- sh -ec "${!#}" 2>stats)" "$output"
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
	local part=$1 message status
	shift
	message=$("$@" 2>&1 >/dev/null && echo /0 || echo "/$?")
	status=${message##*/} message=${message%/*}
	contains "$message" "$part" && same "$status" 125 && contains "$message" $'\n  ' &&
		same "${message: -1}" $'\n'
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

# start_listeners SOCKET: servers of the test's own. Sets TCP and UDP to their ports; the file REACHED
# has a line more for each time that one is reached. A teardown calls stop_listeners.
start_listeners() {
	REACHED=$BATS_TEST_TMPDIR/reached
	python3 "$PROJECT/tests/support/listeners.py" "$1" >"$REACHED" 3>&- &
	LISTENERS=$!
	eventually test -s "$REACHED"
	# shellcheck disable=SC2034 # for the suites
	read -r TCP UDP <"$REACHED"
}

stop_listeners() {
	[[ ! ${LISTENERS-} ]] || kill "$LISTENERS"
}

# kernel_answer PROBE: what PROBE prints, asked once for all tests. A probe asks the kernel itself
# and never crossbox, or a bug of crossbox would turn into a skip.
kernel_answer() {
	local answer=$BATS_RUN_TMPDIR/kernel-$1
	if [[ ! -e $answer ]]; then
		mkdir -p "$BATS_RUN_TMPDIR/probe"
		(cd "$BATS_RUN_TMPDIR/probe" && "$1") >"$answer.$$" && mv "$answer.$$" "$answer" || return
	fi
	echo "$(<"$answer")"
}

# granted_on_tmpfs SCRIPT: prints whether it succeeds in a new user namespace, on a tmpfs of its own.
granted_on_tmpfs() {
	# shellcheck disable=SC2016 # the other shell expands these
	unshare -Urm sh -ec 'mount -t tmpfs none .; cd "$PWD"; if sh -ec "$0" 2>/dev/null; then echo yes; else echo no; fi' "$1"
}

probe_private_binfmt() {
	granted_on_tmpfs 'mount -t binfmt_misc none .'
}

probe_overlay() {
	granted_on_tmpfs 'mkdir a b; mount -t overlay -o lowerdir=a:b none a'
}

# 188 is setxattr.
probe_tmpfs_attributes() {
	# shellcheck disable=SC2016 # Perl's variables
	granted_on_tmpfs 'perl -e "exit !!syscall(188, \$path = q(.), \$name = q(user.a), 0, 0, 0)"'
}

# 444 is landlock_create_ruleset, which with these arguments gives the version.
probe_landlock() {
	perl -e '$version = syscall(444, 0, 0, 1); print $version < 0 ? 0 : $version'
}

# A probe that could not be made counts as a yes, so that the test runs and shows what is wrong.
has_private_binfmt() {
	[[ $(kernel_answer probe_private_binfmt) != no ]]
}

has_overlay() {
	[[ $(kernel_answer probe_overlay) != no ]]
}

has_tmpfs_attributes() {
	[[ $(kernel_answer probe_tmpfs_attributes) != no ]]
}

# has_landlock [VERSION]: by default 2, the first that crossbox uses.
has_landlock() {
	local version
	version=$(kernel_answer probe_landlock) || return 0
	((version >= ${1:-2}))
}

# but_for_overlay TEXT: less the warning that each run prints on a kernel without overlays.
but_for_overlay() {
	if has_overlay; then echo "$1"; else sed '/^crossbox: warning: no overlay,/d' <<<"$1"; fi
}

needs_private_binfmt() {
	has_private_binfmt || skip 'needs a private binfmt_misc (Linux 6.7)'
}

needs_overlay() {
	has_overlay || skip 'needs overlays in user namespaces (Linux 5.11)'
}

needs_tmpfs_attributes() {
	has_tmpfs_attributes || skip 'needs user.* attributes on tmpfs (Linux 6.6)'
}

# needs_landlock [VERSION]
needs_landlock() {
	local -A since=([2]=5.19 [3]=6.2 [4]=6.7 [5]=6.10 [6]=6.12)
	has_landlock "$@" || skip "needs version ${1:-2} of Landlock (Linux ${since[${1:-2}]})"
}

# For a test that downloads. Only the guests of tests/slow/kernels set this variable.
needs_network() {
	[[ ! ${CROSSBOX_TEST_OFFLINE-} ]] || skip 'needs the network, which a guest lacks'
}

# Every way that a run can be carried out on this kernel. A mode keeps its index when another is
# left out, and "${MODES[@]::1}" is the best.
# shellcheck disable=SC2034 # for the suites
MODES=('--exec=binfmt --isolation=namespace' '--exec=trace --isolation=namespace'
	'--exec=wrap --isolation=namespace' '--exec=trace --isolation=none' '--exec=wrap --isolation=none')
# The exec modes that catch a program built during the run, the best first.
CATCHING_EXECS=(binfmt trace)
# shellcheck disable=SC2034 # for the suites
if ! has_private_binfmt; then
	unset 'MODES[0]'
	CATCHING_EXECS=(trace)
fi
