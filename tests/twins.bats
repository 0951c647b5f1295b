#!/usr/bin/env bats
# Which programs run as twins, and what `verify` makes of one that is not faithful.
load common

# A program for both machines that writes an object-like ELF file: a copy of a real one, in
# which the twin changes a byte if it is built with PLANT.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p target/bin good/bin bad/bin
	cat >tool.c <<-'END'
		#include <stdio.h>
		int main(void) { return printf("const char word[] = \"%s\";\n", WORD) < 0; }
	END
	crossbox run -- gcc -DWORD='"right"' tool.c -o target/bin/tool
	cc -static -DWORD='"right"' tool.c -o good/bin/tool
	cc -static -DWORD='"wrong"' tool.c -o bad/bin/tool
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
	run -0 crossbox run --stats -- sh -c 'cp /usr/local/cuda/bin/fatbinary . && ./fatbinary --version'
	contains "$(readelf -h fatbinary)" AArch64
	grep -E '^fatbinary +twin' <<<"$output"
	printf x | dd of=fatbinary bs=1 seek=$(($(stat -c %s fatbinary) - 1)) conv=notrunc status=none
	run -0 crossbox run --stats -- ./fatbinary --version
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
