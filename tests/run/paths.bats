#!/usr/bin/env bats
# Spaces, commas, colons and letters beyond ASCII, in each path that a user chooses.
load ../common
load ../projects/twice

ODD="Zoë's 箱, a b"

setup() {
	enter_work_folder
}

enter() {
	mkdir "$1"
	cd "$1" || return
	copy_twice
}

# A store of that name, which shares the files of the usual one where it can.
use_store() {
	local store=$BATS_TEST_TMPDIR/$1 part
	mkdir -p "$store/v1/views"
	for part in locks layers; do
		cp -al "$CROSSBOX_STORE/v1/$part" "$store/v1" 2>/dev/null ||
			cp -an "$CROSSBOX_STORE/v1/$part" "$store/v1"
	done
	export CROSSBOX_STORE=$store
}

teardown() {
	make_removable
}

# build_and_run [OPTION...]
build_and_run() {
	same "$(crossbox run "$@" -- sh -ec 'nvcc -arch=sm_80 main.c twice.cu -o main; ./main')" \
		"42 with CUDA 13000"
}

@test "the working folder" {
	enter "$ODD: c"
	build_and_run
	build_and_run --isolation=none
	crossbox audit "$PWD/main"
}

@test "a box file, a layer and a bound folder" {
	mkdir -p "$ODD: c/$ODD: sdk" "$ODD: data"
	touch "$ODD: c/$ODD: sdk/sdk.h" "$ODD: data/data.h"
	printf '[box]\nformat = 1\nfrom = default\n[layer sdk]\nsource = dir\npath = %s\nmount = %s\n' \
		"$ODD: sdk" "/opt/$ODD" >"$ODD: c/$ODD.ini"
	crossbox run --box "$ODD: c/$ODD.ini" --ro-bind "$ODD: data" "/$ODD: d" -- \
		ls "/opt/$ODD/sdk.h" "/$ODD: d/data.h"
}

@test "the store; for wrapped tools it can hold no colon" {
	copy_twice
	use_store "$ODD: c"
	build_and_run
	build_and_run --isolation=none
	refused "a store whose path holds" crossbox wrap arm
}

@test "a wrap folder's commands" {
	enter "$ODD: c"
	crossbox wrap "$ODD: arm"
	"$ODD: arm/bin/nvcc" -arch=sm_80 main.c twice.cu -o main
	"$ODD: arm/bin/crossbox-run" ./main
}

@test "CMake through a wrap folder" {
	enter "Zoë 箱, a b"
	crossbox wrap "arm ü, 2"
	cmake_outside language "$PWD/arm ü, 2"
}

# Meson cannot get a build folder with a comma or a quote through nvcc to the linker.
@test "Meson through a wrap folder" {
	crossbox wrap "$ODD"
	enter "Zoë 箱"
	meson_outside "$OLDPWD/$ODD"
}
