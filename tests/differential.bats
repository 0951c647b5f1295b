#!/usr/bin/env bats
# The differential suite itself: what it makes of a twin that is not faithful, and how it resumes.
load common

# An expr for both machines, whose twin is wrong only where it is asked for an index; a sed that
# prints the time; and a grep that cannot start.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p target/bin twin/bin
	cat >expr.c <<-'END'
		#include <stdio.h>
		#include <string.h>
		int main(int n, char **v) { return puts(strcmp(v[1], "index") ? "same" : WORD) < 0; }
	END
	crossbox run -- gcc -DWORD='"right"' expr.c -o target/bin/expr
	cc -static -DWORD='"wrong"' expr.c -o twin/bin/expr
	printf '#!/bin/sh\ndate +%%s%%N\n' >target/bin/sed
	printf '#!/bin/sh\nno-such-program\n' >target/bin/grep
	chmod +x target/bin/*
	cat >planted.ini <<-END
		[box]
		format = 1
		from = default
		[layer tool]
		source = dir
		path = target
		mount = /usr/local
		version = 1.0
		[layer tool-twin]
		source = dir
		path = twin
		mount = /usr/local
		version = 1.0
		twins = bin/expr
	END
}

setup() {
	enter_work_folder
	suite=("$PROJECT/scripts/differential" --state state --jobs 1)
	planted=("${suite[@]}" --box "$BATS_FILE_TMPDIR/planted.ini")
}

# cells CORPUS: its row of the closing table in $output, without the seconds.
cells() {
	awk -v name="$1" '$1 == "#" && $2 == name { print $3, $4, $5, $6, $7, $8, $9, $10 }' <<<"$output"
}

# text-lines takes its tools in turn: expr with seed 0, then sed, then grep.
@test "the suite finds a planted twin, and reduces the case to one line that repeats it" {
	run -1 "${planted[@]}" --seed 0 text-lines=1
	contains "$output" $'not ok 1 differential: text-lines/0-0\n# standard output differs'
	same "$(cells text-lines)" '1 1 1 0 1 0 0 0'
	found=$(echo state/*/differences/text-lines-0-0)
	same "$(wc -l <"$found/original/script") $(wc -l <"$found/script")" '12 1'
	contains "$(cat "$found/script")" 'expr index '
	run -1 "$found/repeat"
	contains "$output" $'  -right\n  +wrong\ndifferent'
	run -0 "${suite[@]}" --repeat "$found"
	same "$output" same
}

@test "a limit excuses a case only if it covers each changed line" {
	mkdir scripts tests
	cp "$PROJECT/scripts/differential" scripts
	cp -R "$PROJECT/tests/differential" tests
	command=(env CROSSBOX_BUILD="$BUILD" scripts/differential "${planted[@]:1}" --reduce 0 --seed 0 text-lines=1)
	limit=$'[planted]\ncases = text-lines/.*\nparts = standard output\nreason = planted\nlines ='
	echo "$limit -right" >tests/differential/explained.ini
	run -1 "${command[@]}"
	echo "$limit -right|\\+wrong" >tests/differential/explained.ini
	run -0 "${command[@]}"
	same "$(cells text-lines)" '1 1 1 0 0 1 0 0'
}

@test "a case that differs from itself, or fails alike for want of a program, does not count" {
	run -0 "${planted[@]}" --seed 1 text-lines=1
	contains "$output" 'text-lines/1-0 # SKIP it differs from itself'
	contains "$output" $'text-lines/1-1\n# not counted'
	same "$(cells text-lines)" '2 1 1 0 0 0 1 0'
}

@test "an interrupted run goes on where it stopped, but not with another build" {
	"${suite[@]}" ptx=500 >first &
	eventually grep -q '^ok 2 ' first
	kill -TERM $!
	wait $! || status=$?
	same "$status" 130
	contains "$(cat first)" 'stopped early'
	done=$(grep -c '^ok ' first)

	run -0 "${suite[@]}" ptx=$((done + 1))
	contains "$output" "results from earlier runs of this build: $done"
	same "$(cells ptx | cut -d' ' -f1,2)" "$((done + 1)) $((done + 1))"
	same "$(cat state/*/results.jsonl | wc -l)" $((done + 1))

	mkdir other
	cp -RL "$BUILD"/{crossbox,crossbox-dispatch,crossbox-fetch,crossbox-shim.so,boxes} other
	echo >>other/crossbox
	run -0 env CROSSBOX_BUILD=other "${suite[@]}" --budget 0 ptx=1
	same "$(cells ptx)" '0 0 0 0 0 0 0 0'
	contains "$output" 'stopped early'
}

@test "the suite refuses an unknown corpus and a box that is not there" {
	run -2 "${suite[@]}" fortran
	contains "$output" "no corpus 'fortran'; there are gcc-c, "
	run -2 "${suite[@]}" --box ./none.ini ptx=1
	contains "$output" 'Bail out! crossbox: '
}
