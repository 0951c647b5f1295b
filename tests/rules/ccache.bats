#!/usr/bin/env bats
# ccache passes nvcc through, and caches gcc as it always does.
# shellcheck disable=SC2016,SC2030,SC2031 # the box's shell expands these; each test sets its own options
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	printf '%s\n' '[box]' 'format = 1' 'from = default' 'with = ccache' >twin.ini
	sed 's/^with = ccache$/[layer ccache]\nsource = apt\npackages = ccache\n[layer ccache-twins]\ntwins = none/' twin.ini >emulated.ini
	crossbox pull ./twin.ini ./emulated.ini
}

setup() {
	enter_work_folder
	BOX=$BATS_FILE_TMPDIR/twin.ini OPTIONS=()
	CACHE=$PWD/cache
	mkdir "$CACHE"
}

in_box() {
	crossbox run --box "$BOX" --env CCACHE_DIR="$CACHE" --timeout 200 "${OPTIONS[@]}" -- "$@"
}

# counts HITS MISSES
counts() {
	same "$(in_box ccache --print-stats | awk '{ n[$1] = $2 } END {
		print n["direct_cache_hit"] + n["preprocessed_cache_hit"], n["cache_miss"] }')" "$*"
}

# only_if CONDITION WORD: a source that has WORD only where the condition holds.
only_if() {
	printf '#if %s\nextern const char word[] = "%s";\n#endif\n' "$@"
}

host_edit() {
	only_if '!defined __CUDA_ARCH__' "$1" >k.cu
}

holds() {
	contains "$(strings k.o)" "$1"
}

# passes_through COMMAND...: its k.o follows an edit that ccache would miss, and nothing is cached.
passes_through() {
	local word
	for word in first-word other-word; do
		host_edit "$word"
		in_box "$@"
		holds "$word"
	done
	counts 0 0
}

@test "an edit that only the host sees, as a twin, emulated, and without namespaces" {
	passes_through ccache nvcc -c k.cu
	OPTIONS=(--isolation=none)
	passes_through ccache nvcc -c k.cu
	BOX=$BATS_FILE_TMPDIR/emulated.ini OPTIONS=()
	contains "$(crossbox which --box "$BOX" ccache)" 'runs as: qemu'
	passes_through ccache nvcc -c k.cu
}

@test "however nvcc is named, and whatever turns ccache on" {
	mkdir links
	ln -s /usr/bin/ccache links/nvcc
	echo '-c k.cu' >arguments
	passes_through sh -c 'PATH=$PWD/links:$PATH nvcc -c k.cu'
	passes_through env CCACHE_NODISABLE=1 ccache /usr/local/cuda/bin/nvcc @arguments
	echo 'compiler = nvcc' >"$CACHE/ccache.conf"
	passes_through ccache cc -c k.cu
}

@test "a variable's option reaches a file without CUDA, also through a ccache that the build brought" {
	in_box cp /usr/bin/ccache .
	echo >>ccache
	printf '#define TEXT(x) #x\n#define SHOW(x) TEXT(x)\nextern const char word[] = SHOW(WORD);\n' >k.cpp
	for word in first-word other-word; do
		in_box env NVCC_APPEND_FLAGS=-DWORD=$word ./ccache nvcc -c k.cpp
		holds "$word"
	done
	counts 0 0
}

@test "another assembler behind the same gcc is a miss, thanks to the box's namespace" {
	echo 'int x;' >a.c
	in_box ccache gcc -c a.c
	mkdir -p other/usr/bin
	printf '#!/bin/sh\necho another assembler >&2\nexit 1\n' >other/usr/bin/as
	chmod +x other/usr/bin/as
	OPTIONS=(--layer other /)
	run ! in_box ccache gcc -c a.c
	contains "$output" 'another assembler'
}

@test "a source from a pipe reaches nvcc whole" {
	host_edit first-word
	in_box sh -c 'cat k.cu | ccache nvcc -x cu -c - -o k.o'
	holds first-word
}

@test "gcc finds what an unguarded ccache stored, and starts nothing more" {
	echo 'int x;' >a.c
	in_box /lib/ld-linux-aarch64.so.1 /usr/bin/ccache gcc -c a.c
	OPTIONS=(--stats)
	run -0 in_box ccache gcc -c a.c
	grep -E '^ccache +twin +1 ' <<<"$output"
	counts 1 1
}
