#!/usr/bin/env bats
# --with qemu:tuned: code that it has kept or linked never stands in for other code.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup_file() {
	crossbox pull debian12 --with qemu:tuned
}

setup() {
	enter_work_folder
	export CROSSBOX_BOX=debian12
}

tuned() {
	crossbox run --with qemu:tuned "$@"
}

@test "it keeps translated code for the run, in every mode" {
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		run -0 tuned "${options[@]}" --emulate -- sh -ec 'for n in 1 2 3; do expr $n \* 7; done; ls /.crossbox/run'
		same "${lines[*]:0:3}" '7 14 21'
		contains "$output" translated-
	done
}

@test "a program or a library that is built anew runs its new code at the old address" {
	echo 'int value(void) { return VALUE; }' >value.c
	echo '#include <dlfcn.h>
		#include <stdio.h>
		int main(int count, char **names) {
			while (*++names) {
				void *library = dlopen(*names, RTLD_NOW);
				printf("%d", ((int (*)(void))dlsym(library, "value"))());
				dlclose(library);
			}
			printf("%d ", VALUE);
		}' >main.c
	run -0 tuned -- sh -ec 'for n in 1 2 3 1; do
		gcc -DVALUE=$n -shared value.c -o a.so; gcc -DVALUE=9 -shared value.c -o b.so
		gcc -DVALUE=$n main.c; ./a.out ./a.so ./b.so ./a.so; done'
	same "$output" '1911 2922 3933 1911 '
}

@test "a jump to another page follows when that page is rewritten, replaced or made inaccessible" {
	echo '#include <signal.h>
		#include <stdio.h>
		#include <sys/mman.h>
		#include <unistd.h>
		enum { ALL = PROT_READ | PROT_WRITE | PROT_EXEC, OWN = MAP_PRIVATE | MAP_ANONYMOUS, RET = 0xd65f03c0 };
		static unsigned *code;
		static void put(unsigned value) { code[1024] = 0x52800000 | value << 5, code[1025] = RET; __builtin___clear_cache(code, code + 2048); }
		static void call(void) { for (int i = 0; i < 3; i++) dprintf(1, "%d", ((int (*)(void))code)()); }
		static void end(int number) { _exit(number); }
		int main(void) {
			code = mmap(0, 8192, ALL, OWN, -1, 0), code[0] = 0x14000400;
			put(1), call(), put(2), call();
			mmap(code + 1024, 4096, ALL, OWN | MAP_FIXED, -1, 0), put(3), call();
			signal(SIGSEGV, end), mprotect(code + 1024, 4096, PROT_READ), call();
		}' >main.c
	run -11 tuned -- sh -ec 'gcc main.c; ./a.out'
	same "$output" 111222333
}

@test "threads, forks and signals work in a program whose code is kept" {
	run -0 tuned --with libpython3.11-testsuite -- sh -ec 'for _ in 1 2; do python3 -m test test_thread test_fork1 test_mmap test_wait3; done'
	same "$(grep -c '^Tests result: SUCCESS' <<<"$output")" 2
}

@test "each processor keeps its own features, and a limit on files ends nothing" {
	echo '#include <sys/auxv.h>
		int main(void) { return !!(getauxval(AT_HWCAP) & HWCAP_SVE); }' >main.c
	tuned -- gcc main.c
	run -0 tuned -- sh -c 'ulimit -f 1; ./a.out'
	run -1 tuned --cpu max -- sh -c './a.out; ./a.out'
}
