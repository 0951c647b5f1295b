#!/usr/bin/env bats
# shellcheck disable=SC2016 # the boxes' shells expand these
load ../common

# Boxes that differ in a variable alone share one view in the store.
setup_file() {
	local name
	for name in old new; do
		printf '[box]\nformat = 1\nfrom = default\n[env]\nWHICH = %s\n' $name \
			>"$BATS_FILE_TMPDIR/$name.ini"
		crossbox pull "$BATS_FILE_TMPDIR/$name.ini"
	done
}

setup() {
	enter_work_folder
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
	OLD=$BATS_FILE_TMPDIR/old.ini NEW=$BATS_FILE_TMPDIR/new.ini LOGS=$BATS_TEST_TMPDIR/logs
}

both() {
	crossbox matrix --box "$OLD" --box "$NEW" --logs "$LOGS" "$@"
}

# first_error TEXT: what the table shows for a command that prints TEXT and fails.
first_error() {
	crossbox matrix --box "$OLD" --json -- sh -c 'printf "$1"; exit 2' sh "$1" |
		jq -r '.[0].first_error'
}

nothing_is_left() {
	same "$(find "$TMPDIR" . -name '.crossbox-matrix-*')" ""
}

@test "the table gives each box's result and first error, and the logs are kept" {
	printf '#ifdef old\n#error too old\n#endif\n' >a.c
	run -1 both -- sh -c 'echo "in $WHICH"; gcc -D"$WHICH" -c a.c'
	[[ ${lines[0]} =~ ^BOX\ +RESULT\ +TIME\ +FIRST\ ERROR$ ]]
	[[ ${lines[1]} =~ old.ini\ +fail\ +[0-9.]+\ s\ +a.c:2:2:\ error:\ #error\ too\ old$ ]]
	[[ ${lines[2]} =~ new.ini\ +pass\ +[0-9.]+\ s$ ]]
	same "${lines[3]}" "1 of 2 passed. The logs are in $LOGS"
	contains "$(<"$LOGS/old.log")" $'in old\na.c:2:2: error'
	same "$(<"$LOGS/new.log")" "in new"
}

@test "each box has its own copy at the same path, and the working folder is unchanged" {
	mkdir 'a b,c:é' && cd 'a b,c:é'
	echo first >file
	both --isolation=namespace -- sh -ec 'echo "$WHICH" >>file; mkdir made; pwd; cat file'
	same "$(<"$LOGS/old.log")" "$PWD"$'\nfirst\nold'
	same "$(<"$LOGS/new.log")" "$PWD"$'\nfirst\nnew'
	same "$(ls -A) $(<file)" "file first"
	nothing_is_left
}

@test "without namespaces the command works where its copy lies" {
	echo first >file
	restricted docker crossbox matrix --box "$OLD" --logs "$LOGS" -- sh -ec 'cat file; rm file'
	contains "$(<"$LOGS/old.log")" first
	same "$(ls -A)" file
}

@test "logs and copies inside the working folder stay out of the copies" {
	touch file
	crossbox matrix --box "$OLD" --box "$OLD" --logs logs --scratch . -- ls -A
	same "$(cat logs/old.log logs/old-2.log)" $'file\nfile'
	nothing_is_left
}

@test "--json, with the logs in their default place and the options of a run" {
	run -1 crossbox matrix --box "$OLD" --box "$NEW" --json --env WANT=new -- \
		sh -c 'test "$WHICH" = "$WANT" || exit 3'
	same "$(jq -c 'map([.result, .status, .first_error, (.seconds | type)])' <<<"$output")" \
		'[["fail",3,"exit status 3, and no output","number"],["pass",0,null,"number"]]'
	[[ -f $(jq -r '.[1].log' <<<"$output") ]]
	same "$(ls -A)" ""
}

@test "the first error is a tool's diagnosis, else a failed step, else the last line" {
	same "$(first_error 'cc -Werror error.c\nmake: *** [a] Error 1\n\033[1mb.c:1: \033[31merror:\033[0m x\r\nc.c:1: error: y\n')" \
		"b.c:1: error: x"
	same "$(first_error 'one\nptxas fatal   : no\ntwo\n')" "ptxas fatal   : no"
	same "$(first_error 'one\nmake: *** [a] Error 1\ntwo\n')" "make: *** [a] Error 1"
	same "$(first_error 'one\ntwo\377\n\n')" "two?"
}

@test "a missing command and a timeout are failures of that box" {
	run -1 both --json -- no-such-program
	same "$(jq -c 'map(.result, .status)' <<<"$output")" '["fail",127,"fail",127]'
	run -1 crossbox matrix --box "$OLD" --timeout 1 --json --logs "$LOGS" -- sh -c 'sleep 60; echo survived'
	lacks "$(<"$LOGS/old.log")" survived
	same "$(jq '.[0].status' <<<"$output")" 124
	contains "$output" --timeout
}

@test "JUnit XML is valid whatever the log holds" {
	python3 -c 'import sys; sys.stdout.buffer.write(b"x" * 300000 + bytes(range(256)) +
		b"\xed\xa0\x80\xef\xbf\xbf\xc0\x80\xf4\x90\x80\x80\nerror: <a b=\"&\">]]> \xc3\xa9\x01\n")' >bytes
	run -1 both --junit ../out.xml -- sh -c 'cat bytes; test "$WHICH" = new'
	same "$(xmllint --xpath 'concat(//testsuite/@tests, //testsuite/@failures)' ../out.xml)" 21
	same "$(xmllint --xpath 'string(//failure/@message)' ../out.xml)" 'error: <a b="&">]]> é?'
	cmp bytes "$LOGS/old.log"
}

@test "a launcher gets all jobs at once" {
	mkdir ../met
	both --launcher 'env "A=b c"' --env A --bind "$BATS_TEST_TMPDIR/met" /met --timeout 100 -- \
		sh -c 'echo "$A"; touch "/met/$WHICH"
			until [ -e /met/old ] && [ -e /met/new ]; do sleep 0.1; done'
	same "$(<"$LOGS/new.log")" "b c"
	nothing_is_left
}

@test "a launcher that does not run the job gives an error, never a pass" {
	run -1 both --launcher true --junit ../out.xml -- true
	[[ ${lines[1]} =~ error.*did\ not\ wait ]]
	same "$(xmllint --xpath 'string(//testsuite/@errors)' ../out.xml)" 2
	run -1 both --launcher no-such-launcher -- true
	contains "${lines[1]}" "no-such-launcher: not found"
}

@test "an interrupt ends the jobs, even deaf ones, and removes the copies" {
	local pid status=0
	env --default-signal=INT crossbox matrix --box "$OLD" --box "$NEW" --logs "$LOGS" -- \
		sh -c 'trap "" INT TERM; echo ready; sleep 120; echo "$0"' "$BATS_TEST_TMPDIR" 3>&- &
	pid=$!
	eventually grep -qs ready "$LOGS/old.log"
	compgen -G "$TMPDIR/.crossbox-matrix-*"
	pgrep -f "sleep 120.*$BATS_TEST_TMPDIR"
	kill -INT $pid
	wait $pid || status=$?
	same $status 130
	nothing_is_left
	[[ ! -e $LOGS/new.log ]]
	eventually fails pgrep -f "sleep 120.*$BATS_TEST_TMPDIR"
	same "$(<"$LOGS/old.log")" ready
}

@test "bad arguments are refused before any job starts" {
	refused "lacks its boxes" crossbox matrix -- true
	refused "did you mean 'cuda13.0'" both --box cdua13.0 -- true
	refused "one box at a time" both --persist state -- true
	[[ ! -e $LOGS ]]
	refused "--scratch" both --scratch missing -- true
	refused "--junit" both --junit missing/out.xml -- true
}
