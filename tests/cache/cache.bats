#!/usr/bin/env bats
# --cache.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	CACHE=$BATS_TEST_TMPDIR/cache
	echo '#define VALUE 1' >value.h
	echo '#include "value.h"
		int main(void) { return VALUE; }' >main.c
}

# cached [OPTION...] -- COMMAND...: prints its messages and the table. A file that was changed in the
# same tick of the clock as a step began is not trusted.
cached() {
	sleep 0.05
	crossbox run --cache "$CACHE" --stats "$@" 2>&1
}

# gives STATUS [OPTION...] -- COMPILER...: the program that it builds ends so, on a miss and on a hit.
gives() {
	local report
	for _ in miss hit; do
		report=$(cached "${@:2}" -o main)
		echo "$report"
		run "-$1" crossbox run -- ./main
	done
	ran_as cache cc1 "$report"
}

write_kernel() {
	echo '__global__ void fill(float *x) { *x = 2; }
		int main() { return 3; }' >k.cu
}

@test "C and C++ are replayed with their warnings and dependency files, in every mode" {
	echo '#include "value.h"
		int f() { int unused; return VALUE; }' | tee a.c >b.cc
	build='gcc -Wall -g -MD -c a.c; g++ -Wall -pipe -MMD -MF b.deps -c b.cc; gcc -E a.c; cat a.d b.deps; cksum a.o b.o'
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		expected=$(crossbox run "${options[@]}" -- sh -ec "$build" 2>&1)
		contains "$expected" 'unused variable'
		for _ in miss hit; do
			rm a.o b.o a.d b.deps
			report=$(cached "${options[@]}" -- sh -ec "$build")
			same "${report%$'\nprogram  '*}" "$expected"
		done
		contains "$report" 'cache: 4 hit, 0 kept, 1 not kept' # the assembler behind the pipe
	done
}

@test "a link is replayed as a program, and a changed library, a new one in front of it and LD_LIBRARY_PATH each count" {
	mkdir first second one two
	echo 'int value(void); int main(void) { return value(); }' >main.c
	library() { echo "int value(void) { return $2; }" | crossbox run -- sh -ec "gcc -xc -c - -o v.o; ar rcs $1/libv.a v.o"; }
	for step in 'second 1' 'second 2' 'first 3'; do
		library "${step% *}" "${step#* }"
		rm -f main
		gives "${step#* }" -- gcc main.c -Lfirst -Lsecond -lv
	done
	rm main
	run -0 cached -- sh -c 'umask 027; gcc main.c -Lfirst -Lsecond -lv -o main'
	contains "$output" 'cache: 3 hit, 0 kept, 0 not kept'
	same "$(stat -c %a main)" 750
	cached -- sh -c ': >main; exec 3<main; gcc main.c -Lfirst -Lsecond -lv -o main; cmp main - <&3'

	crossbox run -- sh -ec 'echo "int inner;" | gcc -xc -shared - -o one/libinner.so
		echo "extern int inner; int value(void) { return inner; }" | gcc -xc -shared -fPIC - -Lone -linner -o libouter.so'
	cached --env LD_LIBRARY_PATH=one -- gcc main.c libouter.so
	run -1 cached --env LD_LIBRARY_PATH=two -- gcc main.c libouter.so
	contains "$output" "undefined reference to \`inner'"
}

@test "a file that the assembler includes counts, and a random build id or a listing is not kept" {
	echo '__asm__(".data; value: .incbin \"value\"; .text"); extern char value; int main(void) { return value; }' >main.c
	for value in 1 2; do
		printf '%b' "\\00$value" >value
		gives $value -- gcc -no-pie main.c
	done
	run -0 cached -- gcc -no-pie main.c -Wa,-ag=listing -Wl,--build-id=uuid
	contains "$output" 'its build id is random'
	contains "$output" 'as: it is asked to report on its own run'
}

@test "a changed header, a new one in front of it, a flag and a variable each count" {
	mkdir first second
	mv value.h second
	gives 1 -- gcc -Ifirst -Isecond main.c
	echo '#define VALUE 2' >second/value.h
	gives 2 -- gcc -Ifirst -Isecond main.c
	echo '#define VALUE 3' >first/value.h
	gives 3 -- gcc -Ifirst -Isecond main.c
	gives 2 -- gcc -Isecond -Ifirst main.c
	gives 3 --env CPATH=first -- gcc main.c
	gives 2 --env CPATH=second -- gcc main.c
	rm first/value.h
	ran_as cache cc1 "$(cached -- gcc -Ifirst -Isecond main.c -o main)"
	run -2 crossbox run -- ./main
}

@test "a header counts though its size and time stay, and so does one that was only asked for" {
	gives 1 -- gcc main.c
	cp -p value.h old.h
	echo '#define VALUE 4' >value.h
	touch -r old.h value.h
	gives 4 -- gcc main.c
	echo 'int main(void) { return
		#if __has_include("extra.h")
		5 +
		#endif
		1; }' >main.c
	gives 1 -- gcc main.c
	: >extra.h
	gives 6 -- gcc main.c
}

@test "#pragma once takes two files for one just as it would without the cache" {
	printf '#pragma once\n+1\n' | tee one.h >two.h
	printf 'int main(void) { return 0\n#include "one.h"\n#include "two.h"\n; }\n' >main.c
	touch -d 2001-01-01 one.h two.h
	gives 1 -- gcc main.c
	touch -d 2002-01-01 two.h
	gives 2 -- gcc main.c
}

@test "the working folder counts where it reaches the object" {
	mkdir one two
	for folder in one two; do
		for flag in -g -flto; do
			contains "$(cached --chdir $folder -- gcc $flag -c "$PWD/main.c" -o cached.o)" '0 not kept'
			mv $folder/cached.o kept.o
			crossbox run --chdir $folder -- gcc $flag -c "$PWD/main.c" -o cached.o
			cmp kept.o $folder/cached.o
		done
	done
}

@test "what could differ next time is not kept, and --stats says why" {
	echo 'const char *time = __TIME__;' >time.c
	contains "$(cached -- gcc -c time.c)" 'cc1: it uses the date or the time'
	contains "$(cached --env SOURCE_DATE_EPOCH=1 -- gcc -S time.c)" '1 kept'
	cached --env SOURCE_DATE_EPOCH=62 -- gcc -c time.c
	grep -qa 00:01:02 time.o
	contains "$(cached -- gcc -x c -c - -o x.o <time.c)" 'its standard input'
	contains "$(cached -- gcc -ftime-report -c main.c)" 'report on its own run'
	contains "$(cached --env DEPENDENCIES_OUTPUT=deps -- gcc -c main.c)" 'changes a file that it has not made'
	contains "$(cached --emulate -- gcc -c main.c)" 'cc1: it was emulated'
	contains "$(cached -- sh -c 'mkfifo pipe.h; echo >pipe.h & gcc -include pipe.h -S main.c')" '0 kept, 1 not kept'
	echo broken >main.c
	for _ in 1 2; do
		run -1 cached -- gcc -c main.c
		contains "$output" error
		lacks "$output" '1 hit'
	done
}

@test "a pragma that compares times is never replayed, however it is spelled" {
	local pragma
	echo grammar >g.y
	for pragma in $'#pragma GCC\tdependency "g.y"' '#  pragma GCC /* and */ dependency "value.h"' \
		'_Pragma("GCC dependency \"value.h\"")' $'#pragma GCC depen\\\ndency "value.h"' \
		'SAY(dependency "value.h")' 'JOIN(depen, dency)'; do
		printf '%s\n' '#include "value.h"' '#define TEXT(x) _Pragma(#x)' '#define SAY(x) TEXT(GCC x)' \
			'#define JOIN(a, b) SAY(a##b "g.y")' "$pragma" >times.c
		contains "$(cached -- gcc -c times.c)" 'cc1: it uses the date or the time'
	done
	: >empty.h
	printf '%s\n' '#include "empty.h"' '#if __has_include("g.y")' 'char *a = "no dependency ";' '#endif' >times.c
	contains "$(cached -- gcc -S times.c)" '1 kept'
}

@test "a header counts under a folder with the name of the box's own" {
	mkdir -p .crossbox/layers
	mv value.h .crossbox/layers
	gives 1 -- gcc -I"$PWD/.crossbox/layers" main.c
	echo '#define VALUE 2' >.crossbox/layers/value.h
	gives 2 -- gcc -I"$PWD/.crossbox/layers" main.c
	echo '#define VALUE 3' >.crossbox/layers/value.h
	gives 3 -- gcc -I"/.crossbox/layers/../..$PWD/.crossbox/layers" main.c
}

@test "a header that changes while the compiler runs is not kept" {
	echo '#include "value.h"
		constexpr long slow() { long n = 0; for (int i = 0; i < 1500; i++) for (int j = 0; j < 1500; j++) n += j; return n; }
		static_assert(slow() > 0);
		int main() { return VALUE; }' >main.cc
	run -0 cached -- sh -c 'g++ -H -fconstexpr-ops-limit=1000000000 main.cc & sleep 0.7; echo "#define VALUE 2" >value.h; wait'
	contains "$output" 'an input changed while it ran'
}

@test "another run's links to the store's files are no change, but a linked header's rewrite is" {
	printf '#include "%s"\n' value.h regex >main.cc
	crossbox wrap ../arm
	header=$(realpath ../arm/root/usr/include/stdc-predef.h)
	ln "$header" link
	rm link
	ln value.h linked.h
	cp -p value.h old.h
	for mode in "${MODES[@]::1}" "${MODES[-1]}"; do
		read -ra options <<<"$mode"
		for change in "ln '$header' link; rm link:0 hit, 1 kept" 'cp -p old.h value.h:an input changed'; do
			timeout 100 sh -c "until [ -e end ]; do ${change%:*}; sleep 0.02; done" &
			run -0 cached "${options[@]}" -- g++ -S main.cc
			touch end
			wait $!
			rm -r end "$CACHE"
			contains "$output" "${change##*:}"
		done
	done
}

@test "a warning on a terminal keeps its colours" {
	echo 'int f() { int unused; return 0; }' >a.c
	cached -- gcc -Wall -c a.c
	for _ in 1 2; do
		run -0 env TERM=xterm script -qec "crossbox run --env TERM --cache '$CACHE' -- gcc -Wall -c a.c" /dev/null
		contains "$output" $'\e[01;35m'
	done
	lacks "$(cached -- gcc -Wall -c a.c)" $'\e['
}

@test "nvcc's steps serve another build folder, unless they have debug information" {
	write_kernel
	mkdir one two
	for flag in -O2 -G -g -Xcompiler=-fprofile-arcs,-frandom-seed=1; do
		cached --chdir one -- nvcc $flag -c "$PWD/k.cu"
		run -0 cached --chdir two -- nvcc $flag -c "$PWD/k.cu"
		[[ $flag != -O2 ]] || contains "$output" ' 0 kept, 0 not kept'
		mv two/k.o cached.o
		crossbox run --chdir two -- nvcc $flag -c "$PWD/k.cu"
		cmp two/k.o cached.o
	done
}

@test "under nvcc, a folder of -I counts only if something is found in it" {
	echo '#include <value.h>
		__global__ void set(int *to) { *to = VALUE; }' >k.cu
	mkdir empty other first last
	mv value.h last
	echo '#define VALUE 2' >first/value.h
	with() {
		cached -- nvcc "-I$PWD/$1" -isystem "$PWD/$2" -MD -c k.cu
	}
	with empty last
	# gcc hands the folder to the assembler too, whose whole command counts.
	run -0 with other last
	contains "$output" 'cache: 7 hit, 1 kept, 0 not kept'
	ran_as twin aarch64-linux-gnu-as "$output"
	for folders in 'first last' 'empty first' 'last last' 'missing last' 'other last'; do
		read -r one two <<<"$folders"
		with "$one" "$two"
		cat k.o k.d >cached
		crossbox run -- nvcc "-I$PWD/$one" -isystem "$PWD/$two" -MD -c k.cu
		cat k.o k.d | cmp - cached
	done
	cp first/value.h other
	with other last
	contains "$(cat k.d)" other/value.h
}

@test "nvcc's steps are kept one by one, so another architecture compiles only that" {
	write_kernel
	one=(nvcc -MD -c k.cu -gencode 'arch=compute_90,code=sm_90')
	two=("${one[@]}" -gencode 'arch=compute_80,code=sm_80')
	contains "$(cached -- "${one[@]}")" '0 not kept'
	mv k.d first.d
	run -0 cached -- "${one[@]}"
	contains "$output" '0 kept, 0 not kept'
	cmp k.d first.d
	run -0 cached -- "${two[@]}"
	same "$(awk '$1 ~ /^(cicc|ptxas|cudafe..)$/ { print $1, $2, $3 }' <<<"$output" | sort | xargs)" \
		'cicc cache 1 cicc twin 1 cudafe++ cache 1 ptxas cache 1 ptxas twin 1'
	mv k.o cached.o
	crossbox run -- "${two[@]}"
	cmp k.o cached.o
}

@test "two files that differ only in nvcc's command keep their own module ids" {
	echo 'static __global__ void fill(float *x) { *x = 2; }
		static int start = (fill<<<1, 1>>>(0), 0);' >k.cu
	echo 'int main() {}' >m.cu
	run -0 cached -- sh -ec 'nvcc -rdc=true -c k.cu -o one.o; nvcc -rdc=true -c k.cu -o two.o; nvcc -rdc=true m.cu one.o two.o'
	mv two.o cached.o
	crossbox run -- nvcc -rdc=true -c k.cu -o two.o
	cmp two.o cached.o
}

@test "a step that starts threads runs as it would without the cache" {
	write_kernel
	echo '__global__ void more(float *x) { *x = 3; }' >>k.cu
	run -0 cached -- nvcc --split-compile=2 k.cu -o k
	contains "$output" 'it starts a thread'
	run -3 crossbox run -- ./k
}

@test "a damaged entry, or one under another's name, is a miss, and is replaced" {
	gives 1 -- gcc main.c
	entry=$(find "$CACHE" -name '*-0' -printf '%T@ %p\n' | sort -n | sed -n '1s/[^ ]* //p')
	cp "$entry" good
	size=$(stat -c %s good)
	for at in 0 70 $((size / 2)) $((size - 1)) cut; do
		if [[ $at == cut ]]; then
			truncate -s $((size - 9)) "$entry"
		else
			printf '\252\125' | dd of="$entry" bs=1 seek="$at" conv=notrunc status=none
		fi
		contains "$(cached -- gcc main.c -o main)" '2 hit, 1 kept'
		run -1 crossbox run -- ./main
	done
	gives 7 -- gcc -Dmain='main(void) { return 7; } int other' main.c
	find "$CACHE" -name '*-0' ! -path "$entry" -exec cp good {} \;
	gives 7 -- gcc -Dmain='main(void) { return 7; } int other' main.c
}

@test "builds that share a small cache, and are killed, get right results and keep it small" {
	echo 'const int table[] = {
		#include "numbers.h"
		}; int value = N;' >table.c
	shuf -i 1-999999 -n 3000 | sed 's/$/,/' >numbers.h
	build='for n in $(seq 12); do gcc -S -DN=$n table.c -o $0.s; grep -q "word.$n\$" $0.s; done'
	for round in 1 2 3; do
		crossbox run --cache "$CACHE" --cache-size 100K -- sh -ec "$build" one &
		first=$!
		timeout -s KILL "0.$((round * 2))" crossbox run --cache "$CACHE" --cache-size 100K -- sh -ec "$build" killed || true
		crossbox run --cache "$CACHE" --cache-size 100K -- sh -ec "$build" two
		wait $first
	done
	sum=$(find "$CACHE" -type f -printf '%s\n' | awk '{ sum += $1 } END { print sum }')
	((sum > 20000 && sum <= 102400))
	for expected in '1 kept' '1 hit'; do
		contains "$(cached --cache-size 100K -- gcc -S -DN=14 table.c)" "$expected"
	done
	contains "$(cached --cache-size 1K -- gcc -S -DN=13 table.c)" 'larger than the whole cache'
}

@test "verify goes past the cache" {
	crossbox verify --cache "$CACHE" -- gcc -c main.c
	[[ ! -e $CACHE ]]
}

@test "the box gets nothing else of the folder, and a bad one is refused" {
	mkdir "$CACHE"
	echo secret >"$CACHE/other"
	run -1 crossbox run --cache "$CACHE" --scratch / -- cat "$CACHE/other"
	rm -r "$CACHE/steps-1"
	ln -s "$BATS_TEST_TMPDIR" "$CACHE/steps-1"
	refused 'is a link' crossbox run --cache "$CACHE" -- true
	refused 'cannot write in' crossbox run --cache main.c -- true
	refused 'lies in the store' crossbox run --cache "$CROSSBOX_STORE/cache" -- true
	refused 'add --cache' crossbox run --cache-size 1G -- true
}

@test "a build reaches neither the entries nor the server that makes them" {
	local before
	gives 1 -- gcc main.c
	before=$(find "$CACHE/steps-1" -type f -exec cksum {} +)
	for mode in "${MODES[@]}"; do
		# shellcheck disable=SC2086 # a mode is two options
		run -0 crossbox run $mode --cache "$CACHE" --scratch / -- sh -c 'touch "$0/steps-1/planted"; ls "$0"/steps-1/*/*
			for process in $(grep -la -e --step[s] /proc/[0-9]*/cmdline); do
				echo found; head -c0 ${process%/*}/mem && echo opened
			done; touch /.crossbox/planted && echo opened; true' "$CACHE"
		contains "$output" found
		lacks "$output" opened
		lacks "$output" -0$'\n'
	done
	same "$(find "$CACHE/steps-1" -type f -exec cksum {} +)" "$before"
	run -1 crossbox run --cache inside -- touch inside/steps-1/planted
}

@test "an output that the build swaps while it is written, or an input that it has mapped, is not kept" {
	cached -- sh -c 'while :; do echo forged >>main.s; done & gcc -S main.c; kill $!'
	ran_as cache cc1 "$(cached -- gcc -S main.c)"
	lacks "$(<main.s)" forged
	contains "$(cached -- sh -c 'gcc -O1 -S main.c 7>>value.h')" 'an input changed'
}

@test "a cache that cannot be written is said so, and the build goes on" {
	crossbox run --cache "$CACHE" -- true
	rm -f "$CACHE/steps-1/size"
	mkdir "$CACHE/steps-1/size"
	sleep 0.05
	run -0 crossbox run --cache "$CACHE" -- gcc main.c
	contains "$output" 'could not keep some results'
	run -1 crossbox run -- ./a.out
}

@test "a found box file may have a cache in its own folder, and needs leave for another" {
	printf '%s\n' '[box]' 'format = 1' 'from = default' '[run]' 'cache = .cache/crossbox' >crossbox.ini
	crossbox run -- gcc -c main.c
	ran_as cache cc1 "$(crossbox run --stats -- gcc -c main.c 2>&1)"
	rm -r .cache
	ln -s "$BATS_TEST_TMPDIR" .cache
	refused 'reaches the host' crossbox run -- true
}

@test "wrapped tools and an engine's containers use it too" {
	crossbox wrap --cache ../cache ../arm
	sleep 0.05
	../arm/bin/gcc -S main.c
	same "$(find "$CACHE" -name '*-0' | wc -l)" 1
	crossbox engine --cache ../cache -- docker run --rm -v "$PWD:/src" -w /src crossbox/cuda13.0 gcc -O2 -S main.c
	same "$(find "$CACHE" -name '*-0' | wc -l)" 2
}

@test "pip's downloads are kept, and the wheels that it builds are not" {
	mkdir served
	echo 'import http.server as h
class Lasting(h.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=9999")
        super().end_headers()
h.test(Lasting, port=8000, bind="127.0.0.1")' >server.py
	mkdir thing-1.dist-info
	printf '%s\n' 'Metadata-Version: 2.1' 'Name: thing' 'Version: 1' >thing-1.dist-info/METADATA
	echo 'Wheel-Version: 1.0' >thing-1.dist-info/WHEEL
	python3 -m zipfile -c served/thing-1-py3-none-any.whl thing-1.dist-info
	fetch='pip download --retries 20 --trusted-host 127.0.0.1 http://127.0.0.1:8000/served/thing-1-py3-none-any.whl -d'
	crossbox run --cache "$CACHE" -- sh -ec "python3 server.py & $fetch first"
	run -0 crossbox run --cache "$CACHE" -- sh -ec "$fetch second; pip cache dir"
	cmp served/*.whl second/*.whl
	lacks "$output" "$CACHE"
	same "$(ls "$CACHE"/pip-1/*)" $'http\nhttp-v2'
}

@test "seeded edits give what they give without the cache" {
	"$PROJECT/tests/support/cache-edits" 6 1 cuda13.0
}
