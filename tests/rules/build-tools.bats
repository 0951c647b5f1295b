#!/usr/bin/env bats
# The twins of the shells, build tools and core tools give what the aarch64 programs give.
# shellcheck disable=SC2016 # the box's tools expand these
load ../common

# Locales with another character set, and with other marks in numbers.
setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	printf '%s\n' '[box]' 'format = 1' 'from = default' '[layer locales]' 'source = apt' \
		'packages = locales' 'depends = no' >crossbox.ini
	mkdir locales
	crossbox run -- localedef -i de_DE -f ISO-8859-15 locales/de_DE.ISO-8859-15
}

setup() {
	enter_work_folder
	OPTIONS=()
}

# as_on_arm TOOL ARGUMENT...: its twin runs, and prints and ends as the tool does under --emulate.
# Leaves what both printed in $output.
as_on_arm() {
	local way script='"$@" >printed 2>&1; echo "status $?" >>printed'
	for way in emulate stats; do
		crossbox run "${OPTIONS[@]}" --$way -- sh -c "$script" - "$@" 2>figures
		mv printed $way.out
	done
	ran_as twin "${TOOL:-$1}" "$(<figures)" || return
	lacks "$(grep "^${TOOL:-$1} " figures)" qemu || return
	cmp -s emulate.out stats.out || { diff -a emulate.out stats.out | head -20 >&2 && return 1; }
	output=$(<stats.out)
}

# gives TEXT TOOL ARGUMENT...: as above, with success and just that text.
gives() {
	as_on_arm "${@:2}" && same "$output" "$1"$'\nstatus 0'
}

# in_latin9 TOOL ARGUMENT...: as_on_arm, with the locale de_DE.ISO-8859-15.
in_latin9() {
	[[ -d locales ]] || cp -R "$BATS_FILE_TMPDIR/locales" .
	TOOL=$1 as_on_arm env LOCPATH="$PWD/locales" LC_ALL=de_DE.ISO-8859-15 "$@"
}

@test "make sorts bytes as unsigned" {
	printf 'all:\n\t@echo $(sort z.c é.c a.c)\n' >Makefile
	gives 'a.c z.c é.c' make
}

@test "CMake's natural order compares bytes as unsigned" {
	echo 'set(l é 1é z 1z 10 a 2)
		list(SORT l COMPARE NATURAL)
		message("${l}")' >sort.cmake
	gives '1z;1é;2;10;a;z;é' cmake -P sort.cmake
}

@test "CMake names Ninja's rules as on Arm" {
	echo 'cmake_minimum_required(VERSION 2.8.12)
		project(p C)
		add_library(café one.c)' >CMakeLists.txt
	touch one.c
	TOOL=cmake as_on_arm sh -c 'cmake -GNinja -B build -DCMAKE_C_COMPILER_FORCED=1 >log 2>&1 &&
		grep "^rule C_COMP" build/CMakeFiles/rules.ninja && rm -r build'
	contains "$output" 'caf.c3.a9_'
}

@test "dash's ranges compare bytes as unsigned" {
	mkdir names && touch names/{A,z,é}
	gives $'in\nout\nnames/z names/é\nbc' dash -c 'case z in [a-ÿ]) echo in;; *) echo out;; esac
		case A in [é-z]) echo in;; *) echo out;; esac
		echo names/[a-é]*
		x=zbc; echo ${x#[a-é]}'
}

@test "dash ends a here-document where it does on Arm" {
	printf 'cat <<é\none\né\necho two\n' >script
	gives $'one\né\necho two' dash script
	printf 'cat <<Eé\none\nEé\nEè\necho two\n' >script
	as_on_arm dash script
}

@test "bash's tables keep Arm's order" {
	gives 'éあb 0 0ÿc x жÉ-. жy中 ñc 😀x' bash -c 'declare -A h=([éあb]=0 [0]=1 [😀x]=2 [ñc]=3 [0ÿc]=4
		[x]=5 [жÉ-.]=6 [жy中]=7); echo "${!h[@]}"'
	# Enough keys for the table to grow, and each way into it.
	as_on_arm bash -c 'declare -A h; for i in {1..5000}; do h[é$i]=$i; done
		unset "h[é7]"; copy() { local -I h; echo "${h[é9]} ${!h[*]}"; }; copy
		for name in é ñ ж z; do hash -p /bin/true $name; complete -f $name; done; hash; complete'
	contains "$output" 'complete -f ж'
}

@test "bash sorts aliases and functions as on Arm" {
	gives $'alias z=\'1\'\nalias é=\'2\'\ndeclare -f z\ndeclare -f é' \
		bash -c 'alias z=1 é=2; alias; é() { :; }; z() { :; }; declare -F'
}

@test "bash takes single bytes as on Arm" {
	gives $'0 \xff' bash -c $'getopts \xff option -\xff; echo $? $option'
	in_latin9 bash -c $'x="a\xe9b \xffc \xe9\xc9"; echo "${x^^} ${x,,} ${x~} ${x~~}"'
	contains "$output" $'A\xc9B \xbeC'
}

@test "bash names the target" {
	gives 'aarch64 aarch64-unknown-linux-gnu' bash -c 'echo $HOSTTYPE $MACHTYPE'
}

@test "diff quotes a file's name as on Arm" {
	echo 1 >é && echo 2 >$'é \1\t"'
	as_on_arm diff -u é $'é \1\t"'
	contains "$output" $'--- é\t'
	contains "$output" '+++ "é \001\t\""'
}

@test "sort takes no byte for a thousands separator that Arm does not" {
	printf '1\x80000\n2\n' >numbers
	gives "$(<numbers)" sort -n numbers
}

@test "bash's printf computes in binary128" {
	gives '0.1 0.5 0.8 0x1.8p+0' bash -c "printf '%.1f %.1f %.1f %a\n' 0.15 0.45 0.85 1.5"
	gives '0.1000000000000000000000000000000000048' bash -c 'printf -v x %.37f 0.1; echo $x'
}

write_printf_script() {
	cat >script <<-'END'
		numbers=(0 -0 "0${1}15" "-1234567${1}891" 0x1fp-3 1e-4950 1e4000 inf -nan "'A" 1x '')
		for letter in a e f g A E F G; do
			for flags in '' '#' "'" - + ' ' 0 "#'0+" '-0 '; do
				for size in '' 30 .0 24.3 .40; do
					printf "[%$flags$size$letter]" "${numbers[@]}"
					printf -v text "[%$flags${size}L$letter]" "${numbers[@]}"
					echo "$text"
				done
			done
			printf "[%*.*$letter]" 20 2 3 -20 -1 3 0 0 3 9 1
			printf "[%.-3$letter] [%*$letter] [%.*$letter] %s\n" 1 12 2 3 4 end
		done
	END
}

@test "bash's printf agrees for each conversion, flag, width and precision" {
	write_printf_script
	as_on_arm bash script .
	contains "$output" '[0x1.04p+6]'
	in_latin9 bash script ,
	contains "$output" '[-1.234.567,891000]'
}

@test "the shells' printf has Arm's range errors" {
	as_on_arm bash -c 'printf "%g\n" 1e-4940 1e-4960 1e-4970 1.18973149535723176508e4932 1e4933 \
		3.36210314311209350626267781732175260e-4932 0x1p-16382
		set -o posix; printf "%g\n" 2.2250738585072013e-308 2.2250738585072014e-308'
	contains "$output" '260e-4932: Numerical result out of range'
	as_on_arm dash -c 'printf "%g\n" -2.2250738585072013e-308 2.2250738585072014e-308'
	contains "$output" '013e-308: Numerical result out of range'
}

@test "a division that traps on x86 has Arm's result" {
	local least='(-9223372036854775807 - 1)'
	gives '-9223372036854775808 0 -7 -3 -1' dash -c "trap '' FPE
		echo \$(($least / -1)) \$(($least % -1)) \$((7 / -1)) \$((-7 / 2)) \$((-7 % 2))"
	printf 'math(EXPR x "%s")\nlist(APPEND all ${x})\n' "$least / -1" "$least % -1" '7 % 0' \
		'-7 / 2' '-7 % 2' >math.cmake
	echo 'message("${all}")' >>math.cmake
	gives '-9223372036854775808;0;7;-3;-1' cmake -P math.cmake
	gives caught dash -c 'trap "echo caught" FPE; kill -FPE $$'
}

@test "the adapters hold for Debian 13's builds too" {
	local tools='bash dash coreutils diffutils make cmake'
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' \
		'[layer system]' 'source = apt' 'suite = trixie' "packages = $tools" \
		'[layer system-twins]' 'source = apt' 'suite = trixie' "packages = $tools" \
		'twins = bash dash make cmake diff sort' 'include = usr/bin usr/lib/x86_64-linux-gnu' \
		>crossbox.ini
	as_on_arm bash -c 'declare -A h=([é]=0 [ñc]=1 [x]=2 [ж]=3); printf "%s %a\n" "${!h[*]}" 0.1'
	gives 0 dash -c 'case z in [a-ÿ]) echo $(((-9223372036854775807 - 1) % -1));; esac'
	gives 'z é' make -f /dev/null --eval 'a:;@echo $(sort é z)'
	printf '%s\n' 'math(EXPR x "7 % 0")' 'set(l é ${x})' 'list(SORT l COMPARE NATURAL)' \
		'message("${l}")' >script
	gives '7;é' cmake -P script
	printf '1\x80000\n2\n' >'é 1'
	gives "$(<'é 1')" sort -n 'é 1'
	as_on_arm diff -u 'é 1' script
	contains "$output" '--- "é 1"'
}

@test "twins find their character sets, and GCONV_PATH does not show" {
	local mode
	printf '\xe9\xbd\n' >text
	for mode in namespace none; do
		OPTIONS=("--isolation=$mode")
		in_latin9 bash -c 'printf "\u20ac\n"; env | grep GCONV'
		same "$output" $'\xa4\nstatus 1'
		in_latin9 sed 's/.*/\U&/' text
		same "$output" $'\xc9\xbc\nstatus 0'
	done
}

@test "a script changes its character set" {
	local first
	cp -R "$BATS_FILE_TMPDIR/locales" .
	for first in C C.UTF-8; do
		TOOL=bash gives $'\xa4' env LOCPATH="$PWD/locales" LANG=$first \
			bash -c 'x=é; : ${#x}; LC_ALL=de_DE.ISO-8859-15; printf "\u20ac\n"'
	done
}

@test "a script changes to a locale of the archive" {
	cp "$BATS_FILE_TMPDIR/crossbox.ini" .
	mkdir archive
	OPTIONS=(--bind "$PWD/archive" /usr/lib/locale)
	crossbox run "${OPTIONS[@]}" -- sh -c 'localedef -i C -f UTF-8 xx_XX.UTF-8 &&
		localedef -i de_DE -f ISO-8859-15 de_DE.ISO-8859-15'
	TOOL=bash gives $'€\n\xa4' env LANG=xx_XX.UTF-8 \
		bash -c 'printf "\u20ac\n"; LC_ALL=de_DE.ISO-8859-15; printf "\u20ac\n"'
}

@test "a character set that comes too late for the twin stops it" {
	cp -R "$BATS_FILE_TMPDIR/locales" .
	refused 'cannot change from UTF-8 to the character set ISO-8859-15' \
		crossbox run -- env LANG=C.UTF-8 bash -c \
		'export LOCPATH=$PWD/locales; /bin/true; LC_ALL=de_DE.ISO-8859-15; echo reached >&2'
}

@test "what a twin cannot do faithfully goes to qemu" {
	run -0 crossbox run --stats -- sh -c 'GCONV_PATH=/nowhere sed q /dev/null; wc --debug -l /dev/null'
	ran_as qemu sed "$output"
	ran_as qemu wc "$output"
	lacks "$output" avx2
	run -0 crossbox run --stats -- sh -c 'ls -s --block-size=1000; BLOCK_SIZE=1000 ls -s'
	grep -E '^ls +qemu +2 ' <<<"$output"
	same "$(printf 'a\xe9b' | crossbox run -- xargs -d '\xe9')" 'a b'
	same "$(printf 'a\xffb' | crossbox run -- xargs -rd$'\xff')" 'a b'
	crossbox run -- find . -mtime --1e30
	run -0 crossbox run --stats -- env LANG=fr_FR sort -n /dev/null
	ran_as qemu sort "$output"
}

@test "a module for the target stops the twin, and loads under --emulate" {
	echo 'int plugin_is_GPL_compatible; int module_gmk_setup(void) { return 1; }' >module.c
	crossbox run -- gcc -shared module.c -o module.so
	printf -- '-load module.so\nall:\n\t@echo "[$(.LOADED)]"\n' >Makefile
	refused 'cannot load the module ./module.so' crossbox run -- make
	same "$(crossbox run --emulate -- make)" '[module.so]'
	refused 'cannot load the module' crossbox run -- bash -c 'enable -f ./module.so x || true'
	mkdir lib && mv module.so lib
	refused 'lib/module.so' crossbox run -- env LD_LIBRARY_PATH="$PWD/lib" make
	as_on_arm make
	contains "$output" "No rule to make target 'module.so'"
}
