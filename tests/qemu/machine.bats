#!/usr/bin/env bats
# A box answers as an Arm machine, to twins and to emulated programs alike.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$PROJECT/tests/support/machine-probe.c" .
	cc -static machine-probe.c -o native-probe
	crossbox run -- sh -c 'gcc machine-probe.c -o probe && gcc -static machine-probe.c -o static-probe'
}

setup() {
	enter_work_folder
	cp "$BATS_FILE_TMPDIR"/*probe .
}

# both EXPECTED ARGUMENT...: `crossbox run ARGUMENT...` prints that, with twins and without.
both() {
	same "$(crossbox run "${@:2}")" "$1" && same "$(crossbox run --emulate "${@:2}")" "$1"
}

@test "/proc/cpuinfo is an aarch64 kernel's, however it is opened, in every mode" {
	crossbox run -- ./static-probe fopen >expected
	same "$(sed '/^$/q' expected | cut -d : -f 1 | xargs)" \
		'processor BogoMIPS Features CPU implementer CPU architecture CPU variant CPU part CPU revision'
	same "$(grep -c '^Features.* asimd ' expected)" "$(getconf _NPROCESSORS_ONLN)"
	cat >read.sh <<-'END'
		check() { "$@" >seen && cmp seen expected || echo "differs: $*"; }
		check cat /proc/cpuinfo
		check cat </proc/cpuinfo
		check grep '' /proc/cpuinfo
		check sed '' /proc/cpuinfo
		check cut -b 1- /proc/self/../cpuinfo
		check env -C /proc head -n 100000 cpuinfo
		check dash -c 'cat </proc/cpuinfo'
		check make -s -f /dev/null --eval 'all: ; $(info $(file </proc/cpuinfo))'
		check ./probe fopen
		check ./probe openat
		echo 'file(READ /proc/cpuinfo text)
			file(WRITE by-cmake "${text}")' >read.cmake
		cmake -P read.cmake && check cat by-cmake
		uniq /proc/cpuinfo | grep -c 0xd0c
	END
	for mode in "${MODES[@]::1}" "${MODES[3]}" '--emulate --isolation=none'; do
		same "$(crossbox run $mode -- bash read.sh)" "$(getconf _NPROCESSORS_ONLN)"
	done
	for mode in "${MODES[@]}"; do
		crossbox run $mode -- cat /proc/cpuinfo | cmp - expected
	done
}

@test "a shell that reads /proc/cpuinfo hears of no child, and another file of that name is itself" {
	echo own >cpuinfo
	both 'processor own' -- dash -c 'trap "echo child" CHLD; read -r a _ </proc/cpuinfo; read -r b <cpuinfo; echo $a $b'
}

@test "a native program still sees the real processor" {
	same "$(crossbox run -- ./native-probe fopen | grep -m 1 ^flags)" "$(grep -m 1 ^flags /proc/cpuinfo)"
}

@test "CMake's answers about the host are the emulated one's" {
	cat >ask.cmake <<-'END'
		foreach(key NUMBER_OF_LOGICAL_CORES NUMBER_OF_PHYSICAL_CORES HOSTNAME FQDN TOTAL_VIRTUAL_MEMORY
		    TOTAL_PHYSICAL_MEMORY IS_64BIT HAS_FPU HAS_MMX HAS_MMX_PLUS HAS_SSE HAS_SSE2 HAS_SSE_FP
		    HAS_SSE_MMX HAS_AMD_3DNOW HAS_AMD_3DNOW_PLUS HAS_IA64 HAS_SERIAL_NUMBER
		    PROCESSOR_SERIAL_NUMBER PROCESSOR_NAME PROCESSOR_DESCRIPTION OS_NAME OS_RELEASE OS_VERSION
		    OS_PLATFORM DISTRIB_INFO)
		  cmake_host_system_information(RESULT value QUERY ${key})
		  message(STATUS "${key}=${value}")
		endforeach()
	END
	run -0 --separate-stderr crossbox run --stats -- cmake -P ask.cmake
	# shellcheck disable=SC2154 # run sets it
	ran_as twin cmake "$stderr"
	contains "$output" HAS_SSE2=0
	same "$output" "$(crossbox run --emulate -- cmake -P ask.cmake)"
}

@test "the register in /sys, the processor's own and /proc/cpuinfo agree for each --cpu" {
	echo 'int main(void) { unsigned long id; __asm__("mrs %0, midr_el1" : "=r"(id)); return __builtin_printf("0x%016lx", id) < 0; }' >midr.c
	crossbox run -- gcc midr.c -o midr
	models=$(crossbox run -- /.crossbox/layers/qemu/qemu-aarch64 -cpu help | tail -n +2)
	contains "$models" neoverse-v1
	for cpu in $models max,midr=0x410fd4f0; do
		read -r own listed part < <(crossbox run --cpu $cpu -- sh -c 'echo $(./midr) \
			$(cat /sys/devices/system/cpu/cpu0/regs/identification/midr_el1) $(sed -n "s/^CPU part.*: //p" /proc/cpuinfo | head -n 1)')
		same "$cpu $listed" "$cpu $own"
		same "$part" "0x${own:14:3}"
	done
}

@test "/sys lists the processors, read-only, and nothing of the host" {
	count=$(getconf _NPROCESSORS_ONLN)
	list=$(cat /sys/devices/system/cpu/online)
	both "$list $list $list $list" -- sh -c 'cd /sys/devices/system; echo $(cat cpu/possible cpu/present cpu/online node/node0/cpulist)'
	same "$(crossbox run -- ./probe processors)" "$count $count"
	same "$(crossbox run -- sh -c 'cd /sys; echo */*/* devices/virtual/net/*')" \
		'class/net/lo devices/system/cpu devices/system/node devices/virtual/net devices/virtual/net/lo'
	run -0 crossbox run -- lscpu
	for line in "CPU(s): $count" 'Model name: Neoverse-N1' 'Thread(s) per core: 1' 'NUMA node(s): 1' "L2 cache: $count MiB"; do
		contains "$(tr -s ' ' <<<"$output")" "$line"
	done
	run -1 crossbox run --uid 0 -- touch /sys/devices/system/cpu/online
	contains "$output" 'Read-only file system'
	same "$(crossbox run --ro-bind . /sys/fs/own -- ls /sys/fs/own/probe)" /sys/fs/own/probe
}

@test "a machine of 70 processors gets its lists, also from a store that cannot be written" {
	crossbox pull
	echo 0-3,8-69 >online
	run -0 unshare -Urm sh -c 'mount --bind online /sys/devices/system/cpu/online &&
		mount --bind -o ro "$CROSSBOX_STORE" "$CROSSBOX_STORE" && exec "$@"' - \
		crossbox run -- sh -c 'grep -c ^processor /proc/cpuinfo; cd /sys/devices/system/cpu
			cat online cpu33/topology/core_cpus cpu69/topology/package_cpus'
	same "$(xargs <<<"$output")" '70 0-69 00,00000002,00000000 3f,ffffffff,ffffffff'
}

@test "ulimit -s sizes an emulated program's stack, from a twin's shell and from an emulated one" {
	script='try() { (ulimit -s $1 && ./probe stack $2 && ./static-probe stack $2 && echo $(ulimit -s)) 2>/dev/null || echo $?; }
		ulimit -c 0; echo $(try 65536 30; try unlimited 200; try 8192 30; try 2048 4; try 2048 1)'
	both '65536 unlimited 139 139 2048' -- bash -c "$script"
	both '65536 unlimited 139 139 2048' --isolation=none -- dash -c "$script"
}

@test "a program that raises its own stack limit can use it, and not more" {
	ulimit -c 0
	crossbox run -- ./probe stack 30 64
	run -139 crossbox run -- ./probe stack 30 16
	same "$(crossbox run -- python3 -c 'import os, resource
resource.setrlimit(resource.RLIMIT_STACK, (1 << 26, 1 << 26))
try: resource.setrlimit(resource.RLIMIT_STACK, (1 << 27, 1 << 27))
except ValueError: os.system("ulimit -s")')" 65536
}

@test "a limit on memory binds, and one that qemu could not live under is reported" {
	both 'works ENOMEM' -- bash -c 'ulimit -v 2000000; echo $(./probe allocate 500; ./probe allocate 3000)'
	run -0 crossbox run --emulate -- bash -c 'ulimit -v 20000; ./probe allocate 1'
	same "${lines[0]}" works
	contains "${lines[1]}" 'a limit on memory was not set'
}

@test "what mends the limits leaves no trace in the environment" {
	both "$(crossbox run -- env | sort)" -- sh -c 'env | sort'
	same "$(crossbox run --env LD_PRELOAD=libm.so.6 -- bash -c 'echo $LD_PRELOAD ${!CROSSBOX*}')" libm.so.6
}

@test "a process has its own name, in every mode" {
	printf '#!/usr/bin/perl\nopen F, "/proc/$$/comm"; print <F>;\n' >a-script-with-a-long-name
	chmod +x a-script-with-a-long-name
	for mode in "${MODES[@]}"; do
		both 'bash mawk cat' $mode -- bash -c 'echo $(cat /proc/$$/comm; mawk 1 /proc/self/comm; cat /proc/self/comm)'
		same "$(crossbox run $mode -- ./a-script-with-a-long-name)" a-script-with-a
		crossbox run $mode -- perl -e 'opendir D, "/proc"; exit !grep { $_ eq $$ } readdir D'
	done
}

@test "QEMU_* variables reach a program and its children whole, and steer nothing" {
	names=$(crossbox run -- /.crossbox/layers/qemu/qemu-aarch64 -h | grep -o 'QEMU[-_][A-Z_]*' | tr - _ | sort -u)
	contains "$names" QEMU_SET_ENV
	for name in $names; do options+=(--env "$name=a=1,b c"); done
	for mode in "${MODES[@]::1}" "${MODES[4]}"; do
		both "$(printf '%s=a=1,b c\n' $names | sort)" $mode "${options[@]}" -- perl -e 'exec "env | grep -e ^QEMU -e ^a= | LC_ALL=C sort"'
	done
}

@test "AddressSanitizer needs no setting, finds an overflow, and keeps the user's options" {
	cat >asan.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		int main(int argc, char **argv)
		{
			char *block = malloc(1);
			block[argc - 1] = 0;
			free(block);
			return puts(getenv("ASAN_OPTIONS") ?: "unset") < 0;
		}
	END
	crossbox run -- sh -c 'gcc -fsanitize=address asan.c -o shared && gcc -fsanitize=address -static-libasan -s asan.c -o linked'
	run -0 crossbox run -- sh -c './shared && ./linked'
	same "${lines[0]} ${lines[1]}" 'unset unset'
	same "$(grep -c 'ran without its leak check' <<<"$output")" 1
	run -0 crossbox run --isolation=none --env ASAN_OPTIONS=exitcode=7 -- ./shared
	same "${lines[0]}" exitcode=7
	run -7 crossbox run --env ASAN_OPTIONS=symbolize=0,exitcode=7 -- ./shared over
	contains "$output" heap-buffer-overflow
	run -0 crossbox run --env ASAN_OPTIONS=detect_leaks=0 -- ./shared
	same "$output" detect_leaks=0
	run -1 crossbox run --env ASAN_OPTIONS=detect_leaks=1 -- ./shared
	contains "$output" 'that check fails under qemu'
}

@test "/usr/local has its usual folders" {
	crossbox run -- sh -c 'cd /usr/local && for name in bin etc games include lib libexec man sbin share/man src; do touch $name/new || exit; done'
}

@test "options of sockets, advice and the process's files in /proc are the kernel's, or refused" {
	cp "$PROJECT/tests/qemu/calls.c" .
	mkdir native emulated
	cc -static calls.c -o native/calls
	crossbox run -- sh -ec 'gcc calls.c -o emulated/calls; native/calls >expected; emulated/calls >printed'
	same "$(wc -l <printed)" "$(wc -l <expected)"
	diff expected printed | sed -n 's/^> //p' >different
	# The manual lists these.
	same "$(grep -v ': -' different | cut -d: -f1 | xargs)" 'advice 8, shared'
	lacks "$(cat different)" 'option 6 '
	lacks "$(cat different)" 'option 41 17,'
}

@test "a file of the process in /proc is renewed when it is read again" {
	same "$(crossbox run -- python3 -c 'import os, threading
file, end = open("/proc/self/status"), threading.Event()
count = lambda text: text.split("Threads:")[1].split()[0]
print(count(file.read()))
threading.Thread(target=end.wait).start()
file.seek(0)
print(count(file.read()))
threading.Thread(target=end.wait).start()
print(count(os.pread(file.fileno(), 4096, 0).decode()))
end.set()' | xargs)" '1 2 3'
}

@test "a program with a loader and no C library runs" {
	echo 'void _start(void) { __asm__("mov x0, 7; mov x8, 93; svc 0"); }' >bare.c
	run -7 crossbox run -- sh -c 'gcc -nostdlib bare.c && ./a.out'
}

@test "the manual names each system call that qemu lacks" {
	cp "$PROJECT/tests/qemu/calls.c" .
	crossbox run -- sh -ec 'gcc calls.c -o calls; ./calls missing >missing 2>/dev/null; gcc -E -dM -include sys/syscall.h - </dev/null >macros'
	local name listed
	listed=$(grep -oP '`\K[a-z_0-9*]+(?=`)' "$PROJECT/docs/reference/differences.md" | paste -sd'|')
	grep -qx 117 missing
	# Those left out are no calls, or answer so on Arm too.
	sed 's/.*/^#define __NR_[a-z_0-9]* &$/' missing | grep -f - macros | grep -oP '__NR_\K\w+' |
		grep -vxE '.*syscalls?|futex|lookup_dcookie|nfsservctl' >names
	while read -r name; do
		[[ $name == @($listed) ]] || same "$name" listed
	done <names
}

@test "the system calls that are missing are as documented, and fchmodat2 keeps the guard" {
	same "$(crossbox run -- sh -c './probe openat2; ./probe io_setup' | xargs)" 'ENOSYS ENOSYS'
	same "$(crossbox run --uid 0 -- ./probe openat2)" works
	touch file
	same "$(crossbox run -- sh -c './native-probe fchmodat2 600 file; ./native-probe fchmodat2 4700 file' | xargs)" 'works EPERM'
	same "$(stat -c %a file)" 600
}
