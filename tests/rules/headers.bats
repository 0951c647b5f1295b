#!/usr/bin/env bats
# Precompiled headers.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	echo 'template <class T> T twice(T x) { return x + x; }
		#define VALUE 3' >inner.h
	echo '#include "inner.h"' >all.h
	echo '#include "all.h"
		int main() { return twice(VALUE); }' >main.cc
	COMPILE='g++ -O1 -g -Winvalid-pch -Werror'
}

@test "the twin writes and reads one, in every mode, and the object is that of emulation" {
	build="rm -f *.gch; $COMPILE all.h; $COMPILE -H -c main.cc"
	crossbox run --emulate -- sh -ec "$build"
	mv main.o emulated.o
	for mode in "${MODES[@]}"; do
		read -ra options <<<"$mode"
		run -0 crossbox run "${options[@]}" --stats -- sh -ec "$build"
		contains "$output" '! all.h.gch'
		ran_as twin cc1plus "$output"
		fails ran_as qemu cc1plus "$output"
		[[ $mode == *none ]] || cmp main.o emulated.o
	done
}

@test "each side reads the other's, also once its sources have changed" {
	crossbox run --emulate -- sh -ec "$COMPILE all.h; $COMPILE -c main.cc -o expected.o"
	cp -p inner.h first.h
	for writer in --stats --emulate; do
		cp -p first.h inner.h
		crossbox run $writer -- sh -ec "$COMPILE all.h"
		echo '#error the image holds another text' >inner.h
		for reader in --stats --emulate; do
			crossbox run $reader -- sh -ec "$COMPILE -c main.cc"
			cmp main.o expected.o
		done
	done
}

@test "one that does not fit is refused as under emulation" {
	build='g++ -O2 -DVALUE=3 -fno-rtti all.h; g++ -Winvalid-pch -fno-exceptions -g -c main.cc; cksum main.o'
	same "$(crossbox run -- sh -ec "$build" 2>&1)" "$(crossbox run --emulate -- sh -ec "$build" 2>&1)"
	contains "$(crossbox run -- sh -ec "$build" 2>&1)" '[-Winvalid-pch]'
}

@test "verify compares the objects and not the images" {
	crossbox verify -- sh -ec "$COMPILE all.h; $COMPILE -c main.cc"
}

@test "the cache sees a change that reaches a compile only through the image" {
	for value in 3 4 3; do
		sed -i "s/VALUE ./VALUE $value/" inner.h
		sleep 0.05
		run "-$((2 * value))" crossbox run --cache ../cache -- sh -ec "$COMPILE all.h; $COMPILE main.cc; ./a.out"
	done
}
