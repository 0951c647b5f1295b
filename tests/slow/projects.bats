#!/usr/bin/env bats
# Source archives from PyPI under cibuildwheel, with their own settings and tests.
#   CROSSBOX_TEST_PYTHON  a pattern for the Pythons to build with; default: cp313
load ../common
load ../support/images

setup_file() {
	python3 -m pip install --quiet --target "$BATS_FILE_TMPDIR/tools" cibuildwheel
	export PYTHONPATH=$BATS_FILE_TMPDIR/tools
	export CIBW_MANYLINUX_AARCH64_IMAGE=crossbox/manylinux_2_28 CIBW_MUSLLINUX_AARCH64_IMAGE=crossbox/musllinux_1_2
}

setup() {
	enter_work_folder
}

# builds NAME VERSION POLICY...
builds() {
	local policy
	fetch_sdist "$1" "$2" | tar -xz --strip-components=1
	for policy in "${@:3}"; do
		run -0 env CIBW_BUILD="${CROSSBOX_TEST_PYTHON:-cp313}-${policy%%_*}_aarch64" \
			crossbox engine --timeout 3000 -- python3 -m cibuildwheel --platform linux --archs aarch64
		contains "$output" 'Testing wheel'
		grep -aE '[0-9]+ passed|^Ran [0-9]+ tests' <<<"$output" | sed "s/^/# $policy: /" >&3
		crossbox audit --box "$policy" wheelhouse/*"$policy"*.whl
	done
}

BOTH=(manylinux_2_28 musllinux_1_2)

# Its settings name no tests.
@test "MarkupSafe, with uv" {
	CIBW_TEST_REQUIRES=pytest CIBW_TEST_COMMAND='pytest {project}/tests' builds markupsafe 3.0.4 "${BOTH[@]}"
}

# The two variables are those of its workflow.
@test "PyWavelets, with Meson, Cython and numpy" {
	CIBW_TEST_REQUIRES=pytest CIBW_TEST_COMMAND='pytest --pyargs pywt -m "not slow"' builds pywavelets 1.10.0 manylinux_2_28
}

@test "Levenshtein, with scikit-build-core" {
	builds levenshtein 0.28.0 manylinux_2_28
}

@test "contourpy, with pybind11" {
	builds contourpy 1.4.0 "${BOTH[@]}"
}

@test "zstandard, with before-all" {
	builds zstandard 0.26.0 manylinux_2_28
}

@test "kiwisolver" {
	builds kiwisolver 1.5.1 "${BOTH[@]}"
}

@test "mapbox-earcut, with nanobind" {
	builds mapbox-earcut 2.1.0 manylinux_2_28
}

@test "bitstruct" {
	builds bitstruct 8.24.0 "${BOTH[@]}"
}

@test "cytoolz" {
	builds cytoolz 1.2.0 manylinux_2_28
}

@test "lru-dict" {
	builds lru-dict 1.4.1 "${BOTH[@]}"
}
