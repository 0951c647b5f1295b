#!/usr/bin/env bats
# Which programs run as twins, and what `verify` makes of one that is not faithful.
load ../common

# A program for both machines that writes an object-like ELF file: a copy of a real one, in
# which the twin changes a byte if it is built with PLANT.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p target/bin good/bin bad/bin
	cat >tool.c <<-'END'
		#include <stdio.h>
		#include <string.h>
		int main(int count, char **words)
		{
			if (count > 1 && strstr("--version --help -v -V", words[1]))
				return puts(VERSION) < 0;
			return printf("const char word[] = \"%s\";\n", WORD) < 0;
		}
	END
	crossbox run -- gcc -DVERSION='"1"' -DWORD='"right"' tool.c -o target/bin/tool
	cc -static -DVERSION='"1"' -DWORD='"right"' tool.c -o good/bin/tool
	cc -static -DVERSION='"1"' -DWORD='"wrong"' tool.c -o bad/bin/tool
	for box in good:1.0 bad:1.0 bad:1.1; do
		cat >"${box/:/-}.ini" <<-END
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
			path = ${box%:*}
			mount = /usr/local
			version = ${box#*:}
			twins = bin/tool
		END
	done
}

setup() {
	enter_work_folder
	echo 'int main(void) { return 0; }' >main.c
}

@test "the heavy tools all run as twins, and under --emulate none does" {
	echo '__global__ void k() {} int main() {}' >k.cu
	run -0 crossbox run --stats -- sh -c 'nvcc -rdc=true k.cu && gcc main.c'
	for tool in nvcc cicc ptxas cudafe++ fatbinary nvlink cc1 cc1plus aarch64-linux-gnu-{as,ld.bfd,gcc-12}; do
		ran_as twin "$tool" "$output"
	done
	lacks "$output" qemu
	run -0 crossbox run --stats --emulate -- gcc -c main.c
	grep -E '^cc1 +qemu +1 ' <<<"$output"
	lacks "$output" twin
}

@test "the foreign file stays in place, and a changed one loses its twin" {
	run -0 crossbox run --stats -- sh -c 'cp /usr/local/cuda/bin/fatbinary . && ./fatbinary --help'
	contains "$(readelf -h fatbinary)" AArch64
	grep -E '^fatbinary +twin' <<<"$output"
	printf x | dd of=fatbinary bs=1 seek=$(($(stat -c %s fatbinary) - 1)) conv=notrunc status=none
	run -0 crossbox run --stats -- ./fatbinary --help
	grep -E '^fatbinary +qemu' <<<"$output"
}

@test "a box file declares a twin of its own" {
	run -0 crossbox run --box "$BATS_FILE_TMPDIR/good-1.0.ini" --stats -- tool
	grep -E '^tool +twin' <<<"$output"
	run -0 crossbox verify --box "$BATS_FILE_TMPDIR/good-1.0.ini" -- tool
	contains "$output" $'exit status (0)\ntwins checked: tool'
}

@test "a box file says when its twin is not to be used" {
	cp -R "$BATS_FILE_TMPDIR"/{target,bad} .
	{ cat "$BATS_FILE_TMPDIR/bad-1.0.ini" && echo 'emulate-if = --exact* -x'; } >crossbox.ini
	contains "$(crossbox run -- tool --other)" '"wrong"'
	contains "$(crossbox run -- tool --other --exact=1)" '"right"'
	contains "$(crossbox run -- tool -x)" '"right"'
}

@test "a twin of another version is not used" {
	run -0 crossbox run --box "$BATS_FILE_TMPDIR/bad-1.1.ini" --stats -- tool
	contains "$output" '"right"'
	grep -E '^tool +qemu' <<<"$output"
	contains "$(crossbox which --box "$BATS_FILE_TMPDIR/bad-1.1.ini" tool)" \
		"it is version 1.0, and the twin in layer 'tool-twin' is version 1.1"
}

@test "NVIDIA's ptxas of another release is no twin" {
	cat >crossbox.ini <<-END
		[box]
		format = 1
		from = default
		[layer cuda-twins]
		packages = nvidia-cuda-nvcc==13.0.48
		twins = ptxas
	END
	run -0 crossbox run --stats -- ptxas --version
	contains "$output" V13.0.88
	grep -E '^ptxas +qemu' <<<"$output"
}

@test "verify names a planted twin, the file and the section, and leaves the folder alone" {
	build='tool >word.c && gcc -c word.c && rm word.c main.c && ar rcs libword.a word.o'
	run -1 crossbox verify --box "$BATS_FILE_TMPDIR/bad-1.0.ini" -- sh -c "$build"
	contains "$output" 'word.o differs in .rodata'
	contains "$output" 'libword.a differs in word.o:.rodata'
	contains "$output" $'cause: the twin of tool\n'
	same "$(ls -A)" main.c
}

@test "verify --json gives the same verdict, on standard output too" {
	run -1 --separate-stderr crossbox verify --json --box "$BATS_FILE_TMPDIR/bad-1.0.ini" -- \
		sh -c 'tool; tool | grep -q right'
	same "$(jq -c '[.identical, .status, .emulated_status, .culprits, [.differences[].what]]' <<<"$output")" \
		'[false,1,0,["tool"],["exit status","standard output"]]'
}

@test "verify tells a build that differs from itself" {
	run -1 crossbox verify -- sh -c 'date +%s%N >stamp; mktemp -p .  >/dev/null; gcc -c main.c'
	contains "$output" $'stamp differs\n  cause: the build differs from itself'
	lacks "$output" 'the twin of'
	lacks "$output" main.o
}

@test "verify runs at the working folder's own path, and works without namespaces" {
	run -0 crossbox verify -- sh -c "test \"\$(pwd)\" = '$PWD'"
	contains "$output" 'exit status (0)'
	run -0 restricted docker crossbox verify -- gcc -g -c main.c
	contains "$output" 'exit status (0)'
	same "$(ls -A)" main.c
	refused 'cannot compare runs with --emulate' crossbox verify --emulate -- true
}

@test "the target's loader variables pass through a twin without affecting it" {
	mkdir lib
	cp "$(realpath /lib/x86_64-linux-gnu/libm.so.6)" lib/libc.so.6
	run -0 crossbox run --env LD_LIBRARY_PATH="$PWD/lib" --env LD_BIND_NOW=1 --stats -- sh -c env
	contains "$output" "LD_LIBRARY_PATH=$PWD/lib"
	contains "$output" LD_BIND_NOW=1
	grep -E '^env +twin' <<<"$output"
}

@test "a compiler plugin sends the compiler to qemu" {
	echo 'int plugin_is_GPL_compatible; int puts(); int plugin_init() { return puts("loaded") < 0; }' >plugin.c
	run -0 crossbox run --stats -- sh -c 'gcc -shared -fPIC plugin.c -o plugin.so && gcc -fplugin=./plugin.so -c main.c'
	contains "$output" loaded
	grep -E '^cc1 +qemu +1 ' <<<"$output"
}

@test "verify and matrix give every run the folder as it was at the start" {
	crossbox verify -- gcc -v -c main.c 2>log
	contains "$(<log)" cc1
	mkdir ../seen
	ln main.c ../seen/live
	cp "$BATS_FILE_TMPDIR"/{good-1.0,bad-1.0}.ini ../seen
	cp -R "$BATS_FILE_TMPDIR"/{target,good,bad} ../seen
	seen=$(realpath ../seen)
	crossbox matrix --box ../seen/good-1.0.ini --box ../seen/bad-1.0.ini --bind "$seen" "$seen" -- \
		sh -c "wc -l <main.c >>'$seen/lines'; echo >>'$seen/live'"
	same "$(xargs <../seen/lines) $(wc -l <main.c)" '1 1 3'
}

# own_box LINE...: the default box and these lines, beside the folders of setup_file.
own_box() {
	cp -R "$BATS_FILE_TMPDIR"/{target,good} .
	printf '%s\n' '[box]' 'format = 1' 'from = default' "$@" >crossbox.ini
	# A view that the store has is not assembled again.
	echo "$BATS_RUN_TMPDIR $BATS_TEST_NUMBER" >target/new
}

TOOL=('[layer tool]' 'source = dir' 'path = target' 'mount = /usr/local')
TOOL_TWIN=('[layer tool-twin]' 'source = dir' 'path = good' 'mount = /usr/local' 'version = 1')

@test "a box whose twins all pair is pulled without a word of them" {
	own_box "${TOOL[@]}" 'version = 1' "${TOOL_TWIN[@]}" 'twins = bin/*'
	cp good/bin/tool good/bin/only-here
	run -0 crossbox pull
	lacks "$output" twin
}

@test "twins of another release are named in one line, whose remedy brings them back" {
	own_box "${TOOL[@]}" '[layer cuda-twins]' 'source = wheel' 'packages = nvidia-cuda-nvcc==13.0.48 nvidia-nvvm==13.0.88' \
		'depends = no' 'layout = cuda' 'runtime = system-twins' 'twins = nvcc cicc ptxas cudafe++ fatbinary nvlink'
	run -0 crossbox pull
	same "$(grep -c emulated <<<"$output")" 1
	contains "$output" "cudafe++, fatbinary, nvcc, nvlink, ptxas will be emulated: layer 'cuda' and"
	contains "$output" '(nvidia-cuda-nvcc 13.0.88 against nvidia-cuda-nvcc 13.0.48)'
	remedy='packages = nvidia-nvvm==13.0.88 nvidia-cuda-nvcc==13.0.88'
	contains "$output" "in $PWD/crossbox.ini, give [layer cuda-twins] '$remedy'"
	sed -i "s/^packages.*/$remedy/" crossbox.ini
	run -0 crossbox pull
	lacks "$output" emulated
	contains "$(crossbox which ptxas)" 'runs as: twin'
}

@test "each other cause of a lost twin has its line" {
	own_box "${TOOL[@]}" "${TOOL_TWIN[@]}" 'twins = tool alone script covered' \
		'[layer cover]' 'source = dir' 'path = cover' 'mount = /' \
		'[layer shell]' 'source = dir' 'path = shell' 'mount = /opt' 'version = 1' \
		'[layer shell-twin]' 'source = dir' 'path = shell-twin' 'mount = /opt' 'version = 1' 'twins = bash'
	mkdir -p cover/usr/local/bin shell shell-twin
	cp good/bin/tool good/bin/alone
	cp good/bin/tool shell-twin/bash
	cp target/bin/tool shell/bash
	cp target/bin/tool target/bin/covered
	cp good/bin/tool good/bin/covered
	echo '#!/bin/sh' | tee good/bin/script >cover/usr/local/bin/covered
	run -0 crossbox pull
	contains "$output" "tool will be emulated: layer 'tool' and its twins in layer 'tool-twin' are not known"
	contains "$output" "covered will run without the twins in layer 'tool-twin': layer 'cover' has other"
	contains "$output" "the twins alone in layer 'tool-twin' are unused: the box has no aarch64 program"
	contains "$output" "the twins script in layer 'tool-twin' are unused: they are not programs for x86_64"
	contains "$output" "bash will be emulated: the twins in layer 'shell-twin' are built in a way"
	same "$(grep -c "^  .* in $PWD/crossbox.ini" <<<"$output")" 5
}

@test "a twin of one's own is dropped if it names its machine, or loads modules" {
	own_box "${TOOL[@]}" 'version = 1' "${TOOL_TWIN[@]}" 'twins = tool loader' 'runtime = system-twins'
	cc -static -DVERSION='"1 x86_64"' -DWORD='"right"' "$BATS_FILE_TMPDIR/tool.c" -o good/bin/tool
	echo 'void *dlopen(); int main(int n, char **words) { return n > 5 && dlopen(words[1], 1); }' >loader.c
	cc loader.c -o good/bin/loader
	crossbox run --box default -- gcc loader.c -o target/bin/loader
	run -0 crossbox pull
	contains "$output" "tool will be emulated: the twin in layer 'tool-twin' fails the probe of --version, with '1 x86_64' for '1'"
	contains "$output" "loader will be emulated: the twin in layer 'tool-twin' loads modules"
	same "$(crossbox run -- tool --version)" 1
}

@test "a mend that no longer works makes its probe drop the twin" {
	local own=$BATS_TEST_TMPDIR/installed
	mkdir "$own"
	# shellcheck disable=SC2153 # common.bash sets it
	cp -RL "$BUILD"/{crossbox{,-fetch,-dispatch,-cacher,-*.so},*.py,boxes} "$own"
	# Another build of crossbox, in which cicc's pointers to member functions go unnoticed.
	sed -i 's/void (\*f)();/void (*g)();/' "$own/crossbox-dispatch"
	grep -o '[0-9a-f]\{16,\}' "$BUILD/build_id.c" | while read -r id; do
		sed -i "s/$id/$(rev <<<"$id")/g" "$own"/crossbox{,-fetch}
	done
	run -0 "$own/crossbox" pull
	contains "$output" "cicc will be emulated: its twin fails the probe of a pointer to a member"
	contains "$("$own/crossbox" which ptxas)" 'runs as: twin'
}

@test "a twin that another layer makes up for is not lost" {
	own_box "${TOOL[@]}" 'version = 2' "${TOOL_TWIN[@]}" 'twins = tool' \
		'[layer newer]' 'source = dir' 'path = good' 'mount = /usr/local' 'version = 2' 'twins = tool'
	run -0 crossbox pull
	lacks "$output" twin
}
