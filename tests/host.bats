#!/usr/bin/env bats
# How a run fits among the caller's things: ids, the folders around it, and make's jobserver.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load common
use_best_mode

setup() {
	enter_work_folder
}

# notes COMMAND...: what crossbox says, but for what the kernel lacks.
notes() {
	"$@" 2>&1 >/dev/null | grep -v 'crossbox doctor' || true
}

# from FOLDER COMMAND...: runs it in a new FOLDER, on a /tmp of its own.
from() {
	unshare -Urm sh -ec 'mount -t tmpfs none /tmp; mkdir -p "$1"; cd "$1"; shift; exec "$@"' - "$@"
}

@test "root of a user namespace with one id unpacks files of other owners" {
	touch file
	tar --owner=1001 --group=127 -cf archive.tar file
	for mode in "${MODES[@]}"; do
		rm file
		unshare -Ur crossbox run $mode -- sh -ec 'tar -xf archive.tar; mkdir -m 0 shut; touch shut/file; rm -r shut'
		test -e file
	done
}

@test "output beside the working folder is reported, and the command's status stands" {
	mkdir -p build data/in
	cd build
	for exec in "${CATCHING_EXECS[@]}" wrap; do
		run -0 crossbox run --exec=$exec -- sh -c 'up=..; mkdir -p $up/dist/empty && echo wheel >$up/dist/out.whl'
		contains "$output" '../dist/out.whl was written outside the working folder'
		contains "$output" --top
	done
	run -3 crossbox run -- sh -c 'cd ..; touch a b; cd ..; touch c; exit 3'
	contains "$output" '../a and 2 more were written'
	contains "$(notes crossbox run --ro-bind ../data/in "${PWD%/*}/data/in" -- touch ../data/out)" '../data/out was written'
}

@test "scratch files, and what a bind keeps, are not reported" {
	mkdir build
	cd build
	same "$(notes crossbox run -- sh -c 'mktemp; touch /tmp/a /var/tmp/a /a ~/a 2>&1; mkdir ../empty; touch ../gone; rm ../gone')" ''
	same "$(notes crossbox run --bind .. "${PWD%/*}" -- touch ../kept)" ''
	test -e ../kept
}

@test "in a folder directly under /tmp, output is told from scratch files by its name" {
	[[ $BUILD$CROSSBOX_STORE != */tmp/* || $BUILD$CROSSBOX_STORE == */var/tmp/* ]] || skip 'needs a build and a store outside /tmp'
	same "$(notes from /tmp/build crossbox run -- sh -c 'mktemp; touch /tmp/out /tmp/a.whl')" ''
	contains "$(notes from /tmp/build crossbox run -- touch ../out)" '../out was written'
	contains "$(notes from /tmp/build crossbox run -- sh -c 'cd ..; mkdir dist; touch dist/a log')" '../dist/a was written'
}

@test "without namespaces such a write is refused, with the same remedy" {
	needs_landlock
	run -1 crossbox run --isolation=none -- sh -c 'mkdir -p ../dist && echo wheel >../dist/out.whl'
	contains "$output" '../dist lies outside the working folder'
	contains "$output" --top
	lacks "$(notes crossbox run --isolation=none -- cat ../work/missing)" --top
}

@test "the box's make takes its jobs from a FIFO jobserver, and gives them back" {
	printf 'all: a b\na b:\n\t@touch $@.began; until test -e a.began -a -e b.began; do sleep 0.1; done; echo $(WORD)\n' >Makefile
	fifo="$BATS_TEST_TMPDIR/a fifo"
	mkfifo "$fifo"
	exec 8<>"$fifo"
	for mode in "${MODES[@]}"; do
		rm -f ./*.began
		printf + >&8
		run -0 --separate-stderr env MAKEFLAGS="-j2 --jobserver-auth=fifo:${fifo// /\\ } -- WORD=built" \
			crossbox run $mode --timeout 60 -- make 8>&-
		same "$(xargs <<<"$output")" 'built built'
		# shellcheck disable=SC2154 # bats sets it
		lacks "$stderr" jobserver
		read -r -t 60 -n 1 token <&8
		same "$token" +
		fails read -r -t 0 <&8
	done
	run -0 env MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/gone" crossbox run -- make
	contains "$output" 'jobserver unavailable'
}

@test "ninja and a newer make are left the FIFO" {
	mkfifo fifo
	export MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/fifo"
	same "$(crossbox run -- printenv MAKEFLAGS | grep -o -- '--jobserver-auth=[^ ]*')" "--jobserver-auth=fifo:$PWD/fifo"
	mkdir bin
	echo 'it knows --jobserver-style' | tee bin/make >bin/gmake
	chmod +x bin/*
	same "$(crossbox run --env PATH="$PWD/bin:/usr/bin" -- printenv MAKEFLAGS)" "$MAKEFLAGS"
}
