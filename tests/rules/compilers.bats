#!/usr/bin/env bats
# Where a compiler's or a linker's twin would answer from its own machine.
# shellcheck disable=SC2016 # for the box's shell
load ../common

setup() {
	enter_work_folder
}

# ran TOOL HOW...: the ways in which --stats, in $output, says that it ran.
ran() {
	local tool=$1
	shift
	same "$(awk -v tool="$tool" '$1 == tool { print $2 }' <<<"$output" | sort | xargs)" "$*"
}

write_strncmp() {
	cat >a.c <<-'END'
		#warning once
		int f(void) { const char *a = "pear", *b = "apple"; return __builtin_strncmp(a, b, 8); }
	END
}

@test "a folded strncmp has Arm's value, and its warnings come once" {
	write_strncmp
	run -0 crossbox run --stats -- gcc -O2 -S a.c
	ran cc1 qemu twin
	same "$(grep -c 'warning: #warning' <<<"$output")" 1
	grep -P 'mov\tw0, 120$' a.s
	sed -i 's/apple/pear/' a.c
	run -0 crossbox run --stats -- gcc -O2 -S a.c
	ran cc1 twin
}

# as_emulated TOOL COMMAND...: it makes the file `out` as it does under emulation, where TOOL went.
as_emulated() {
	crossbox run --emulate -- "${@:2}" -o expected
	run -0 crossbox run --stats -- "${@:2}" -o out
	ran "$1" qemu twin
	cmp expected out
}

@test "what gcc numbers in the order of its own arguments is numbered as on Arm" {
	echo 'int a[10]; int main(int i, char **v) { return a[i] << (long)i; }' | tee checks.c >checks.cc
	cat >size.c <<-'END'
		unsigned long f(unsigned long n, int k) {
			char *p = __builtin_malloc(n);
			while (k--) { *p = k; p += k; }
			return __builtin_dynamic_object_size(p, 0) + __builtin_dynamic_object_size(p, 2);
		}
	END
	as_emulated cc1 gcc -fsanitize=undefined -S checks.c
	as_emulated cc1plus g++ -fsanitize=shift -S checks.cc
	as_emulated cc1 gcc -O2 -S size.c
	crossbox run -- gcc -fsanitize=bounds -flto -c checks.c
	as_emulated lto1 gcc -fsanitize=bounds -flto checks.o
	run -0 crossbox run --stats -- gcc -O2 -fsanitize=address -D_FORTIFY_SOURCE=3 -S checks.c
	ran cc1 twin
}

@test "a run that is taken back loses no input and doubles no output" {
	write_strncmp
	expected=$(crossbox run --emulate -- gcc -O2 -xc -S - -o - <a.c 2>&1)
	contains "$expected" 'w0, 120'
	same "$(crossbox run -- gcc -O2 -xc -S - -o - <a.c 2>&1)" "$expected"
	run -0 crossbox run -- bash -c 'gcc -w -O2 -pipe -c a.c && gcc -w -O2 -xc -c <(cat a.c) -o b.o &&
		objdump -d a.o b.o'
	same "$(grep -c '#120' <<<"$output")" 2
}

@test "the message of a rerun that fails is shown, on a terminal too" {
	cat >a.c <<-'END'
		void too_large(void) __attribute__((error("only on Arm")));
		void f(void) { const char *a = "pear", *b = "apple"; if (__builtin_strncmp(a, b, 8) > 99) too_large(); }
	END
	run -1 crossbox run -- gcc -O2 -c a.c
	contains "$output" 'only on Arm'
	run -1 script -qec 'crossbox run -- gcc -O2 -c a.c' /dev/null
	contains "$output" 'only on Arm'
}

@test "a compiler can talk to its module mapper over its streams" {
	echo 'export module m;' >m.cc
	mkfifo answers
	run -0 crossbox run --timeout 60 -- sh -c 'g++ -fmodules-ts "-fmodule-mapper=<>" -c m.cc <answers |
		{ read -r hello && echo "$hello" >&2; } >answers'
	contains "$output" 'HELLO 1 GCC'
}

# as_on_arm SOURCE NVCC_OPTION...: nvcc prints, writes and ends as it does under qemu.
as_on_arm() {
	echo "$1" >k.cu
	crossbox verify -- sh -c 'nvcc "$@" k.cu 2>&1; echo $?' nvcc "${@:2}"
}

@test "half-precision constants have Arm's values, and --stats says why qemu made them" {
	as_on_arm '__fp16 third = 0.333; float sum = (__fp16)0.1 + (__fp16)2049;' -cuda
	run -0 crossbox run --stats -- nvcc -cuda k.cu
	contains "$output" 'cudafe++: its source has the type __fp16'
}

@test "a literal that Arm's nvcc refuses or rounds twice is refused or rounded" {
	as_on_arm '__device__ float tiny = 1e-50f;' -ptx
	as_on_arm '__device__ float tie = 1.00000005960464477539062500000000000000000001f;' -ptx
}

@test "a folded memcmp, a NaN's sign and a large float as an integer are Arm's" {
	as_on_arm 'constexpr int order = __builtin_memcmp("pear", "apple", 4); __device__ int n = order;' -ptx
	as_on_arm 'template <bool> __global__ void k() {}
		template __global__ void k<__builtin_signbit(__builtin_inf() - __builtin_inf())>();' -ptx
	as_on_arm '__device__ __int128 n = (__int128)1e30;' -ptx
	as_on_arm '__global__ void k(double *p) { *p = ceil(4e19); }' -ptx
}

@test "rounding up, and the sign of an ordinary number, keep both front ends' twins" {
	echo '__host__ __device__ double f() { return ceil(2.5) + copysign(2.0, -1.0 / 3); }' >k.cu
	run -0 crossbox run --stats -- nvcc -cuda k.cu
	ran_as twin cudafe++ "$output"
	lacks "$output" qemu
}

@test "a long double in a kernel's signature has Arm's name" {
	as_on_arm 'template <class T> __global__ void k(T t, decltype(t * 0.3L) *) {}
		void start() { k<<<1, 1>>>(1, nullptr); }' -w -c
}

@test "a NaN that cicc folds has Arm's bits, however it is spelled" {
	cat >nan.cu <<-'END'
		struct Option { const char *name; float value; };
		__device__ Option in_struct = {"unset", 0.0f / 0.0f};
		__device__ float negated = -(0.0f / 0.0f);
		__device__ double in_array[2] = {__builtin_inf() * 0};
	END
	run -0 crossbox run --stats -- nvcc -w -ptx nan.cu
	ran cicc qemu twin
	same "$(echo *)" 'nan.cu nan.ptx'
	contains "$(cat nan.ptx)" 'in_struct[2] = {generic($str), 2147483647}'
	contains "$(cat nan.ptx)" 'negated = 0fFFFFFFFF'
	contains "$(cat nan.ptx)" 'in_array[16] = {255, 255, 255, 255, 255, 255, 255, 127'
	run -0 crossbox run --stats -- nvcc -w -cubin --keep nan.cu
	ran cicc qemu twin
	contains "$(cat nan.ptx)" 'negated = 0fFFFFFFFF'
}

@test "a NaN that a constant expression converts to an unsigned integer has Arm's value" {
	echo 'struct Made { unsigned value; __device__ constexpr Made(unsigned v) : value(v) {} };' >made.h
	for nan in '0.0f / 0.0f' '__builtin_nanf("")'; do
		echo "__global__ void k(unsigned *p) { *p = Made((unsigned)($nan * 100)).value; }" >nan.cu
		crossbox run -- nvcc -w -include made.h -cubin --keep nan.cu
		grep -P 'mov.u32\s+%r1, -1;' nan.ptx
	done
	echo '__global__ void k(unsigned *p, float x) { *p = (unsigned)(x * 1.5f) + (unsigned)-1.5 + (int)(0.0 / 0.0); }' >plain.cu
	run -0 crossbox run --stats -- nvcc -w -ptx plain.cu
	ran cicc twin
}

@test "a NaN that the source names keeps the twin, and its bits" {
	printf '#include <cmath>\n__device__ float named = NAN;\n' >nan.cu
	for phase in -ptx -cubin; do
		run -0 crossbox run --stats -- nvcc $phase --keep nan.cu
		ran cicc twin
		contains "$(cat nan.ptx)" 'named = 0f7FC00000'
	done
}

@test "a NaN that ptxas folds has Arm's sign" {
	cat >nan.ptx <<-'END'
		.version 8.0
		.target sm_90
		.address_size 64
		.visible .global .f64 value = (1e308 * 1e308 - 1e308 * 1e308);
	END
	run -0 crossbox run --stats -- ptxas -arch=sm_90 nan.ptx -o nan.cubin
	ran ptxas qemu twin
	contains "$(readelf -x .nv.global.init nan.cubin)" '00000000 0000f87f'
}

@test "folded math keeps the twin only where the target's libm agrees" {
	echo '__global__ void k(double *p) { *p = sin(1.3) + pow(1.1, 2.5); }' >same.cu
	run -0 crossbox run --stats -- nvcc -ptx same.cu
	ran cicc twin
	# On a processor without FMA, x86's libm ends this one in 6f.
	echo '__global__ void k(double *p) { *p = sin(0.259); }' >other.cu
	run -0 crossbox run --stats --env GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4 -- nvcc -ptx other.cu
	ran cicc qemu twin
	contains "$(cat other.ptx)" "$((0x3fd0642c1d85096e))"
}

@test "the files that --keep leaves have Arm's spelling" {
	echo '__device__ double d = 0.1; long double third = 1.0L / 3;' >k.cu
	run -0 crossbox run --stats -- nvcc -cubin --keep k.cu
	ran cicc twin
	contains "$(cat k.cudafe1.gpu)" 'double d = (0.1000000000000000056);'
	contains "$(cat k.cudafe1.c)" 'third = (0.33333333333333333333333333333333332L);'
}

@test "device code has Arm's pointers to member functions, and its array cookies" {
	echo 'struct S { __device__ virtual int f() { return 1; } };
		__device__ int (S::*p)() = &S::f;' >member.cu
	run -0 crossbox run --stats -- nvcc -ptx member.cu
	ran cicc qemu twin
	contains "$(cat member.ptx)" 'p[16] = {0, 0, 0, 0, 0, 0, 0, 0, 1}'
	echo 'struct S { __device__ ~S() {} }; __global__ void k(S **p) { *p = new S[1000]; }' >array.cu
	run -0 crossbox run --stats -- nvcc -cubin --keep array.cu
	ran cicc qemu twin
	contains "$(cat array.cudafe1.gpu)" ', 1UL, 16UL, '
}

@test "the host's pointers to member functions cost the twin only with --keep" {
	echo 'struct S { virtual int f(); }; int (S::*p)() = &S::f;
		__global__ void k(int **p) { *p = new int[3]; }' >host.cu
	run -0 crossbox run --stats -- nvcc -cubin host.cu
	ran cicc twin
	crossbox run -- nvcc -cubin --keep host.cu
	contains "$(cat host.cudafe1.c)" 'p = {((void (*)())0LL),1L};'
}

@test "x86's own types are unknown in device code, and va_list keeps the twin" {
	echo '__device__ int n = sizeof(__float80);' >x86.cu
	run ! crossbox run -- nvcc -cubin x86.cu
	contains "$output" 'identifier "__float80" is undefined'
	echo '__device__ int n = sizeof(va_list);' >list.cu
	run -0 crossbox run --stats -- nvcc -ptx list.cu
	ran cicc twin
	contains "$(cat list.ptx)" 'n = 24;' # as the aarch64 cicc has it
}

@test "-Xptxas -v is not nvcc's -v" {
	echo '__global__ void k() {}' >k.cu
	run -0 crossbox run --stats -- nvcc -cubin -Xptxas -v k.cu
	contains "$output" 'ptxas info'
	ran nvcc twin
}

@test "gcc reads specs that a build adds beside its folder" {
	same "$(crossbox run -- sh -ec 'printf "*cpp:\n+ -DADDED=7\n" >/usr/lib/gcc/aarch64-linux-gnu/specs
		echo ADDED | gcc -E -P -')" 7
}

@test "a preloaded library reaches every tool" {
	cat >clock.c <<-'END'
		long time(long *now) { return now ? *now = 978350400 : 978350400; }
	END
	mkdir lib
	crossbox run -- gcc -shared -fPIC clock.c -o lib/clock.so
	run -0 crossbox run --stats --env LD_LIBRARY_PATH="$PWD/lib" --env LD_PRELOAD=clock.so -- \
		sh -c 'echo __DATE__ | cpp -P'
	contains "$output" '"Jan  1 2001"'
	lacks "$output" twin
	lacks "$output" 'cannot be preloaded'
}

@test "the linker looks for a needed library in Arm's order" {
	mkdir old new
	echo 'int one(void) { return 1; }' >old.c
	echo 'int two(void) { return 2; }' >new.c
	echo 'int two(void); int middle(void) { return two(); }' >middle.c
	echo 'int middle(void); int main(void) { return middle() - 2; }' >main.c
	crossbox run -- sh -c 'for age in old new; do gcc -shared -fPIC $age.c -o $age/libdep.so; done &&
		gcc -shared -fPIC middle.c -Lnew -ldep -o libmiddle.so'
	link() { crossbox run --stats --env LD_LIBRARY_PATH="$PWD/$1" -- gcc main.c -L. -lmiddle "${@:2}"; }
	for option in -rpath -R -rpath-link; do
		run -0 link old "-Wl,$option,$PWD/new"
		ran aarch64-linux-gnu-ld.bfd twin
		run -1 link new "-Wl,$option,$PWD/old"
		contains "$output" "undefined reference to \`two'"
	done
	run -0 link new
	run -0 link old "-Wl,-rpath,$PWD/old,-rpath-link,$PWD/new"
}

@test "binutils load a plugin that they find by themselves" {
	echo 'int puts(); int onload() { return puts("loaded") < 0; }' >plugin.c
	run -0 crossbox run --stats -- sh -c 'gcc -shared -fPIC plugin.c -o plugin.so && nm plugin.so'
	ran aarch64-linux-gnu-nm twin
	run -0 crossbox run --stats -- sh -c 'cp plugin.so /usr/lib/bfd-plugins/a.so && ar rcs a.a plugin.c'
	contains "$output" loaded
	ran aarch64-linux-gnu-ar qemu
}

@test "without namespaces, a folder in an option file is the box's" {
	printf '#include <bits/wordsize.h>\n#ifndef __aarch64__\n#error\n#endif\n' >a.c
	echo '-nostdinc -I /usr/include/aarch64-linux-gnu' >options
	run -0 crossbox run --isolation=none -- gcc @options -M a.c
	contains "$output" ' /usr/include/aarch64-linux-gnu/bits/wordsize.h'
}

@test "options in a pipe reach the tool" {
	echo 'int x = VALUE;' >a.c
	echo '-DVALUE=7' >options
	run -0 crossbox run --stats -- bash -c 'nvcc -optf <(cat options) -E a.c || gcc @options -E a.c'
	contains "$output" 'int x = 7;'
	ran nvcc qemu
}

# asks_for_huge_pages ORDER: whether cc1 does, on a machine with that order of free page reporting.
asks_for_huge_pages() {
	unshare -Urm sh -ec 'mount -t tmpfs none /sys/module
		echo "$1" | install -D /dev/stdin /sys/module/page_reporting/parameters/page_reporting_order
		shift; exec "$@"' - "$1" crossbox run -- sh -c '
		gcc -E a.c -o pipe & exec 3<pipe
		grep -qs "^VmFlags:.* hg" /proc/[0-9]*/smaps && echo yes || echo no
		cat <&3 >/dev/null; wait'
}

@test "a compiler asks for huge pages, unless the machine hands its free memory back" {
	mkfifo pipe
	seq -f 'int v%g;' 50000 >a.c
	same "$(asks_for_huge_pages 4294967295)" yes
	same "$(asks_for_huge_pages 9)" no
}

@test "gcc-ar, gcc-nm and gcc-ranlib start the same tool with the same plugin" {
	echo 'int only_in_lto(void) { return 1; }' >f.c
	mkdir own
	printf '#!/bin/sh\necho "$0" "$@"\n' | tee own/{ar,nm,ranlib} >own/aarch64-linux-gnu-ar
	chmod +x own/*
	alike 'gcc -flto -c f.c -o /tmp/f.o; (cd /tmp; gcc-ar r f.a f.o 2>&1; gcc-ranlib f.a; gcc-nm -s f.a; cksum f.a)
		for tool in ar nm ranlib; do PATH=$PWD/own:$PATH gcc-$tool t; gcc-$tool -B own t; done
		GCC_EXEC_PREFIX=/none/ gcc-ar t 2>&1 || echo $?; PATH=/none /usr/bin/gcc-nm 2>&1 || echo $?'
	contains "$output" 'only_in_lto in f.o'
	same "$(awk '$1 ~ /gcc-(ar|nm|ranlib)/ { print $2 }' stats | xargs)" 'twin twin twin'
}
