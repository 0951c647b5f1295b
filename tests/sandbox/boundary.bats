#!/usr/bin/env bats
# Paths outside the working folder: an input is read or missed aloud, and no output is lost with status 0.
# shellcheck disable=SC2016,SC2086 # the box's shell expands these; a mode is two options
load ../common

ISOLATIONS=(--isolation=namespace --isolation=none)

setup() {
	enter_work_folder
	echo 'int main(void) { return 0; }' >main.c
	ABOVE=${PWD%/*}
}

teardown() {
	chmod -R u+rwX "$BATS_TEST_TMPDIR"
	[[ ! ${IN_TMP-} ]] || rm -rf "$IN_TMP"*
}

@test "the enclosing project can be read, with its git folder, and written with --top" {
	git init -q .
	git -c user.name=A -c user.email=a@example.org commit -q --allow-empty -m first
	git worktree add -q ../linked
	cp -R "$PROJECT/examples/." ../linked
	cd ../linked/saxpy
	for isolation in "${ISOLATIONS[@]}"; do
		crossbox run $isolation -- nvcc -E saxpy.cu -o saxpy.ii
		same "$(crossbox run $isolation -- git log --format=%s)" first
		run -1 crossbox run $isolation -- touch ../new
		contains "$output" 'Read-only file system'
		contains "$output" 'add --top'
	done
	crossbox run --top -- touch ../new
	test -e ../new
}

@test "a path on the command line that the box would hide stops the run, and the remedy works" {
	mkdir ../include
	echo '#define MINE' >../include/error.h
	ln -s ../include linked
	for isolation in "${ISOLATIONS[@]}"; do
		for option in -I../include -Ilinked "-I$ABOVE/include" '-isystem ../include' --include=../include/error.h; do
			refused "--ro-bind $ABOVE/include" crossbox run $isolation -- gcc $option -E -include error.h main.c
		done
		contains "$(crossbox run $isolation --ro-bind "$ABOVE/include" "$ABOVE/include" -- gcc -Ilinked -dM -E -include error.h main.c)" MINE
		refused "--ro-bind $ABOVE/include" crossbox run $isolation --env "CPATH=$ABOVE/include" -- true
		refused "--ro-bind $ABOVE/include" crossbox run $isolation -- true "CFLAGS=-O2 -I$ABOVE/include -g"
		crossbox run $isolation --scratch ../include -- gcc -I../include -c main.c
	done
}

@test "an input that the build seeks in vain beside the project fails the run" {
	needs_overlay
	printf '%s\n' '-include ../config.mk ../absent.mk ../.hidden' 'all:' >Makefile
	touch ../unrelated ../.hidden
	for isolation in "${ISOLATIONS[@]}"; do
		crossbox run $isolation -- make
		touch ../config.mk
		refused "looked for $ABOVE/config.mk" crossbox run $isolation -- make
		refused "looked for $ABOVE/config.mk" crossbox run $isolation --emulate -- make
		rm ../config.mk
	done
}

@test "a write beside the project fails when it is made" {
	echo 'all: ; gcc main.c -o ../out' >Makefile
	for isolation in "${ISOLATIONS[@]}"; do
		run -2 crossbox run $isolation -- make
		contains "$output" 'Read-only file system'
		run -1 crossbox run $isolation -- gcc main.c -o ../out
		contains "$output" "add --bind $ABOVE $ABOVE"
	done
	refused "add --bind $ABOVE $ABOVE" crossbox run -- dpkg-buildpackage -b
	crossbox run --bind "$ABOVE" "$ABOVE" -- make
	test -x ../out
}

@test "an output that the command line names is not thrown away, also under /tmp" {
	out=/tmp/crossbox-test-$$-$RANDOM
	echo 'install: ; install -D main.c $(DESTDIR)$(PREFIX)/share/main.c' >Makefile
	for isolation in "${ISOLATIONS[@]}"; do
		refused "$out was written outside" crossbox run $isolation -- gcc main.c -o $out
		refused "$out was written outside" crossbox run $isolation -- make install DESTDIR=$out
		refused "$out was written outside" crossbox run $isolation --env DESTDIR=$out -- make install
		refused "$out/a was written outside" crossbox run $isolation -- sh -c "mkdir $out && gcc main.c -o $out/a"
		DESTDIR=$out refused "$out was written outside" crossbox run $isolation -- make install
		PREFIX=$out refused 'add --env PREFIX' crossbox run $isolation -- make install
		refused "$out was written outside" crossbox run $isolation -- sh -c "tar cf $out main.c"
		touch "${out##*/}"
		refused "$out was written outside" crossbox run $isolation -- cp "${out##*/}" /tmp
		refused "$out was written outside" crossbox run $isolation -- sh -c "cp ${out##*/} /tmp/"
		crossbox run $isolation -- sh -c "gcc main.c -o $out && $out"
		DESTDIR=$PWD/stage crossbox run $isolation -- make install
		rm stage/share/main.c
		crossbox run $isolation --scratch /tmp -- gcc main.c -o $out
	done
	needs_overlay
	refused '/usr/local was written outside' crossbox run -- make install PREFIX=/usr/local
	refused '/opt/x was written outside' crossbox run -- sh -c 'make install PREFIX=/opt/x'
	crossbox run -- sh -c 'make install PREFIX=/opt/x; PATH=/opt/x/share:$PATH true'
	crossbox run -- make -n install PREFIX=/usr/local
	crossbox run --persist ../kept -- make install PREFIX=/usr/local
}

@test "a project that lies in /tmp loses nothing there, and misses nothing" {
	needs_overlay
	IN_TMP=$(mktemp -d /tmp/crossbox-test.XXXXXX)
	cd "$IN_TMP"
	printf '%s\n' "out: ; touch ../${IN_TMP##*/}.out" "in: ; -cat ../${IN_TMP##*/}.in" 'temporary: ; mktemp' >Makefile
	touch "$IN_TMP.in"
	for isolation in "${ISOLATIONS[@]}"; do
		refused "$IN_TMP.out was written outside" crossbox run $isolation -- make out
		refused "looked for $IN_TMP.in" crossbox run $isolation -- make in
		crossbox run $isolation -- make temporary
	done
}
