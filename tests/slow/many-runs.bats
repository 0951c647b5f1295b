#!/usr/bin/env bats
load ../common

@test "1,000 short runs, 16 at a time, leave no process, mount or temporary file" {
	enter_work_folder
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
	mkdir "$TMPDIR"
	mark=3600.$RANDOM$RANDOM
	mounts=$(cat /proc/self/mounts)
	crossbox pull
	for ((run = 0; run < 1000; run++)); do
		echo "${MODES[run % ${#MODES[@]}]} --timeout 60 -- sh -c 'mktemp; sleep $mark & echo >>count'"
	done | timeout 140 xargs -P 16 -L 1 crossbox run >/dev/null
	same "$(wc -l <count)" 1000
	fails marker_runs "$mark"
	same "$(cat /proc/self/mounts)" "$mounts"
	same "$(ls -A "$TMPDIR")" ''
}
