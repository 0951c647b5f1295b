#!/usr/bin/env bats
# ccache in front of nvcc: never a stale object, and still a hit for what has not changed.
# shellcheck disable=SC2016,SC2030,SC2031 # backquotes for sed; each test sets its own options
load common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	sed -n '/^```ini/,/^```$/{/```/!p}' "$PROJECT/docs/how-to/cache.md" >twin.ini
	sed 's/^with = ccache$/[layer ccache]\nsource = apt\npackages = ccache/' twin.ini >emulated.ini
	crossbox pull ./twin.ini ./emulated.ini
}

setup() {
	enter_work_folder
	BOX=$BATS_FILE_TMPDIR/twin.ini OPTIONS=()
	CACHE=$PWD/cache
	mkdir "$CACHE"
	printf '#ifndef __CUDA_ARCH__\nconst char *word() { return WORD; }\n#endif\n' >macro.cu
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

# sees EDIT COMMAND...: the command's k.o follows `EDIT WORD`, and is then found in the cache.
sees() {
	local word
	in_box ccache --zero-stats --clear
	for word in first-word other-word other-word; do
		"$1" "$word"
		rm -f k.o
		in_box "${@:2}"
		holds "$word"
	done
	counts 1 2
}

@test "an edit that only the host sees, as a twin and emulated" {
	sees host_edit ccache nvcc -c k.cu
	BOX=$BATS_FILE_TMPDIR/emulated.ini
	contains "$(crossbox which --box "$BOX" ccache)" 'runs as: qemu'
	sees host_edit ccache nvcc -c k.cu
}

@test "the same in every mode" {
	for mode in "${MODES[@]:1}"; do
		read -ra OPTIONS <<<"$mode"
		sees host_edit ccache nvcc -c k.cu
	done
}

@test "however nvcc is named" {
	mkdir links
	ln -s /usr/bin/ccache links/nvcc
	ln -s /usr/bin/ccache links/gcc
	sees host_edit ccache /usr/local/cuda/bin/nvcc -c k.cu
	sees host_edit sh -c 'PATH=$PWD/links:$PATH nvcc -c k.cu'
	echo 'compiler = nvcc' >"$CACHE/ccache.conf"
	sees host_edit ccache cc -c k.cu
}

@test "a ccache that the build has brought" {
	in_box cp /usr/bin/ccache .
	echo >>ccache
	contains "$(crossbox which --box "$BOX" ./ccache)" 'runs as: qemu'
	sees host_edit ./ccache nvcc -c k.cu
}

@test "an edit that only one GPU architecture sees, whichever it is" {
	device_edit() {
		printf '__device__ char word[16] =\n#if __CUDA_ARCH__ == %s0\n"%s"\n#endif\n"";\n' "$arch" "$1" >k.cu
	}
	for arch in 80 90; do
		sees device_edit ccache nvcc -c k.cu --no-compress \
			-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
	done
}

@test "a header that only the host includes, also when a new one hides it" {
	header_edit() { only_if 1 "$1" >far/host.h; }
	mkdir near far
	printf '#ifndef __CUDA_ARCH__\n#include <host.h>\n#endif\n' >k.cu
	sees header_edit ccache nvcc -Inear -Ifar -c k.cu
	only_if 1 near-word >near/host.h
	in_box ccache nvcc -Inear -Ifar -c k.cu
	holds near-word
}

@test "options in a file, for the host compiler, and in nvcc's variables" {
	file_edit() { printf '#define WORD "%s"\n' "$1" >"$1.h" && echo "-include $1.h" >options; }
	sees file_edit ccache nvcc --options-file=options -c macro.cu -o k.o
	printf '#define TEXT(x) #x\n#define QUOTE(x) TEXT(x)\n#define WORD QUOTE(BARE)\n' >quote.h
	bare_edit() { echo "$1" >word; }
	sees bare_edit sh -c 'ccache nvcc -include quote.h -Xcompiler=-DBARE=$(cat word) -c macro.cu -o k.o'
	# ccache 4.7 parts these two words, fails to preprocess, and so caches nothing.
	for word in first-word other-word; do
		in_box ccache nvcc -include quote.h -Xcompiler -DBARE=$word -c macro.cu -o k.o
		holds $word
	done
	for variable in NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS; do
		sees bare_edit sh -c "$variable=-DBARE=\$(cat word) ccache nvcc -include quote.h -c macro.cu -o k.o"
	done
}

@test "a variable's option that changes no source, for a file without CUDA too" {
	echo 'int twice(int x) { return 2 * x; }' | tee k.cu >k.cpp
	for source in k.cu k.cpp; do
		in_box ccache nvcc -c $source
		in_box env NVCC_APPEND_FLAGS='-Xcompiler -ffunction-sections' ccache nvcc -c $source
		holds .text._Z5twicei
	done
	counts 0 4
}

@test "another host compiler behind NVCC_CCBIN" {
	compiler_edit() {
		[[ -e $1 ]] || printf '#!/bin/sh\nexec g++ -Wa,--defsym,%s=1 "$@"\n' "'\"$1\"'" >"$1"
		chmod +x "$1"
		cp -p "$1" host-g++
	}
	: >k.cu
	sees compiler_edit env NVCC_CCBIN="$PWD/host-g++" ccache nvcc -c k.cu
}

@test "whatever ccache.conf says, and its own extra files still count" {
	echo one >extra
	printf '%s\n' 'run_second_cpp = false' 'depend_mode = true' 'compiler_check = none' \
		'inode_cache = true' "extra_files_to_hash = $PWD/extra" 'ignore_options = -D*' \
		'sloppiness = include_file_mtime,include_file_ctime,system_headers,time_macros' \
		>"$CACHE/ccache.conf"
	sees host_edit ccache nvcc -MD -c k.cu
	echo two >extra
	in_box ccache nvcc -MD -c k.cu
	counts 1 3
}

@test "an entry that an unguarded ccache left in the same namespace is not served" {
	OPTIONS=(--env CCACHE_NAMESPACE=shared)
	# Run by its loader, ccache is not seen.
	unguarded() { in_box /lib/ld-linux-aarch64.so.1 /usr/bin/ccache nvcc -c k.cu; }
	host_edit first-word && unguarded
	host_edit other-word && unguarded
	holds first-word
	in_box ccache nvcc -c k.cu
	holds other-word
}

@test "CMake's launcher, with hits in another folder under base_dir" {
	mkdir one two
	printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'set(CMAKE_CUDA_ARCHITECTURES 90)' \
		'project(k CUDA)' 'add_library(k OBJECT k.cu)' 'target_include_directories(k PRIVATE .)' |
		tee one/CMakeLists.txt >two/CMakeLists.txt
	build() {
		host_edit "$2" && mv k.cu "$1"
		in_box env CCACHE_DISABLE=1 cmake -GNinja -S "$1" -B "$1/b"
		in_box env CCACHE_BASEDIR="$PWD/$1" ninja -C "$1/b"
		contains "$(strings "$1/b/CMakeFiles/k.dir/k.cu.o")" "$2"
	}
	build one first-word
	build one other-word
	counts 0 2
	build two other-word
	counts 1 2
}

@test "what no hash could cover goes past the cache" {
	printf '#ifndef __CUDA_ARCH__\nasm(".incbin \\"data\\"");\n#endif\n' >bin.cu
	printf '#!/bin/sh\nexec nvcc "$@"\n' >wrapper
	chmod +x wrapper
	for word in first-word other-word; do
		echo "$word.." >data
		echo "-DWORD='\"$word\"'" >flags
		host_edit $word
		for command in 'nvcc -c bin.cu -o k.o' 'nvcc -Xcompiler=@flags -c macro.cu -o k.o' \
			'./wrapper -c k.cu' 'nvcc -c k.cu --output-file=k.o -keep'; do
			rm -f k.o
			# shellcheck disable=SC2086
			in_box ccache $command
			holds $word
		done
	done
	in_box env NVCC_APPEND_FLAGS=-MD ccache nvcc -c k.cu
	[[ -s k.d ]]
	counts 0 0
}

@test "a source from a pipe reaches nvcc whole" {
	host_edit first-word
	in_box sh -c 'cat k.cu | ccache nvcc -x cu -c - -o k.o'
	holds first-word
}

@test "an error is nvcc's own, and is shown once" {
	echo '#error planted' >k.cu
	run -1 in_box nvcc -c k.cu
	plain=$output
	run -1 in_box ccache nvcc -c k.cu
	same "$output" "$plain"
}

@test "nvcc -E shows the device side alone, with ccache or without" {
	host_edit first-word
	in_box nvcc -E k.cu >plain
	in_box ccache nvcc -E k.cu | cmp - plain
	fails grep first-word plain
	grep -q cuda_runtime.h plain
}

@test "gcc finds what an unguarded ccache stored, and starts nothing more" {
	echo 'int x;' >a.c
	in_box /lib/ld-linux-aarch64.so.1 /usr/bin/ccache gcc -c a.c
	OPTIONS=(--stats)
	run -0 in_box ccache gcc -c a.c
	grep -E '^ccache +twin +1 ' <<<"$output"
	counts 1 1
}
