#!/usr/bin/env bats
# Python wheels: built by the target's Python, repaired, installed and imported.
load ../common

setup() {
	enter_work_folder
	cp -R "$PROJECT/tests/projects/wheel/." .
}

# check_wheel KIND TAG ANSWER [BOX]: builds where CROSSBOX_BOX says, and imports in BOX.
check_wheel() {
	crossbox run --exec=trace --env KIND="$1" -- sh -e <<'SCRIPT'
python3 -m pip wheel --no-build-isolation --no-deps --no-index -w dist .
python3 -m auditwheel repair -w repaired dist/*.whl
python3 -m pip install --no-index --target site repaired/*.whl
SCRIPT
	contains "$(ls repaired)" "$2"
	crossbox audit repaired/*.whl
	same "$(crossbox run --box "${4:-debian12}" --chdir site -- \
		python3 -c 'import sample; print(sample.answer)')" "$3"
}

@test "a wheel that imports and links casadi works in a box without it" {
	CROSSBOX_BOX=./glibc.ini check_wheel casadi manylinux_2_ "cos(x)"
	ls site/sample.libs/libcasadi-*
}

@test "a wheel with a CUDA extension works in a box without CUDA" {
	CROSSBOX_BOX=./glibc.ini check_wheel cuda manylinux cudaErrorInsufficientDriver
	contains "$(crossbox audit repaired/*.whl)" sm_80
}

@test "a musllinux wheel" {
	CROSSBOX_BOX=./musl.ini check_wheel plain musllinux_1_2_aarch64 plain musl-aarch64
}
