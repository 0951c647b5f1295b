#!/usr/bin/env bats
# ccache with nvcc, by the recipe in docs/how-to/cache.md, on a real Redis.
# shellcheck disable=SC2016,SC2030,SC2031 # backquotes for sed; each test sets its own options
load ../common

setup_file() {
	export PORT
	PORT=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
	redis-server --bind 127.0.0.1 --port "$PORT" --save '' --dir "$BATS_FILE_TMPDIR" \
		>"$BATS_FILE_TMPDIR/redis.log" 3>&- &
	export REDIS=$!
	eventually grep -q 'Ready to accept' "$BATS_FILE_TMPDIR/redis.log"

	mkdir "$BATS_FILE_TMPDIR/project" && cd "$BATS_FILE_TMPDIR/project" || return
	sed -n '/^```ini/,/^```$/{/```/!p}' "$PROJECT/docs/how-to/cache.md" >crossbox.ini
	echo '__global__ void kernel(int *p) { *p = 1; }' >a.cu
	crossbox pull
	compile -arch=sm_80
}

teardown_file() {
	kill "$REDIS"
	wait "$REDIS" || true
}

# Each test is another builder: the project and its lock in another folder, and an empty cache.
setup() {
	enter_work_folder
	cp "$BATS_FILE_TMPDIR"/project/{crossbox.*,a.cu} .
	FIRST=$BATS_FILE_TMPDIR/project/a.o
}

in_box() {
	crossbox run --net --env CCACHE_REMOTE_STORAGE="redis://127.0.0.1:$PORT" \
		--env CCACHE_DIR="$PWD/.ccache" --timeout 140 "${RUN_OPTIONS[@]}" -- "$@"
}

compile() {
	in_box ccache nvcc "$@" -c a.cu -o a.o
}

# counts REMOTE_HITS MISSES
counts() {
	same "$(in_box ccache --print-stats | awk '{ count[$1] = $2 }
		END { print count["remote_storage_hit"], count["cache_miss"] }')" "$*"
}

# replace PATH: puts a program that always fails there, and leaves nvcc as it is.
replace() {
	mkdir -p "other/${1%/*}"
	printf '#!/bin/sh\necho another toolkit >&2\nexit 1\n' >"other/$1"
	chmod +x "other/$1"
	RUN_OPTIONS=(--layer other /)
}

@test "a second builder gets its object from Redis" {
	contains "$(crossbox which ccache)" "runs as: twin"
	compile -arch=sm_80
	counts 1 0
	cmp a.o "$FIRST"
}

@test "the emulated ccache finds what its twin stored" {
	RUN_OPTIONS=(--emulate)
	compile -arch=sm_80
	counts 1 0
	cmp a.o "$FIRST"
}

@test "another GPU target is a miss, also when a variable chooses it" {
	compile -arch=sm_90
	RUN_OPTIONS=(--env 'NVCC_APPEND_FLAGS=-gencode arch=compute_86,code=sm_86')
	compile -arch=sm_80
	counts 0 2
}

@test "the same nvcc with another cicc is a miss, even in the same namespace" {
	local namespace
	namespace=$(in_box printenv CCACHE_NAMESPACE)
	replace usr/local/cuda/nvvm/bin/cicc
	run ! compile -arch=sm_80
	contains "$output" "another toolkit"
	RUN_OPTIONS+=(--env CCACHE_NAMESPACE="$namespace")
	run ! compile -arch=sm_80
	contains "$output" "another toolkit"
}

@test "the same nvcc and gcc with another assembler is a miss, thanks to the box's namespace" {
	local namespace
	namespace=$(in_box printenv CCACHE_NAMESPACE)
	replace usr/bin/as
	run ! compile -arch=sm_80
	contains "$output" "another toolkit"
	RUN_OPTIONS+=(--env CCACHE_NAMESPACE="$namespace")
	compile -arch=sm_80
	cmp a.o "$FIRST"
}
