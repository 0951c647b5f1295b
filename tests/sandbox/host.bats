#!/usr/bin/env bats
# How a run fits among the caller's things: ids, the folders around it, and make's jobserver.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup() {
	enter_work_folder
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
	mkfifo '../a fifo'
	MAKEFLAGS+=" --jobserver-auth=fifo:${PWD%/*}/a\\ fifo" crossbox run -- sh -c 'cd ..; test -p "a fifo"'
	mkdir bin
	echo 'it knows --jobserver-style' | tee bin/make >bin/gmake
	chmod +x bin/*
	same "$(crossbox run --env PATH="$PWD/bin:/usr/bin" -- printenv MAKEFLAGS)" "$MAKEFLAGS"
}
