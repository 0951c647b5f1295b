#!/usr/bin/env bats
# What only the foreign programs can tell about themselves, which a pull asks once.
load ../common

setup() {
	enter_work_folder
}

# kept COMMAND: it prints what emulation prints, and starts no qemu.
kept() {
	local report
	report=$(crossbox run --stats -- sh -ec "$1" 2>&1)
	same "${report%$'\nprogram  '*}" "$(crossbox run --emulate -- sh -ec "$1" 2>&1)"
	lacks "${report##*$'\nprogram  '}" ' qemu '
}

@test "gcc's banners and specs" {
	echo 'int main(void) { return 0; }' >a.c
	kept 'gcc -v -save-temps -c a.c; g++ -v -E -x c++ /dev/null; gcc -dumpspecs; gcc -print-sysroot; echo end'
}

@test "the linker's script and emulations" {
	kept 'ld --verbose; ld -V; ld --help'
}

@test "nvcc's version and commands" {
	: >a.cu
	kept 'nvcc --version; nvcc --help; nvcc -dryrun -keep -c a.cu; nvcc -v -keep -ptx a.cu'
}

@test "a question with one word more is emulated" {
	ran_as qemu nvcc "$(crossbox run --stats -- nvcc --help --version 2>&1)"
}
