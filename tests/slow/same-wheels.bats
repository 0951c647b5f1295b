#!/usr/bin/env bats
# Wheels that are built with twins and with --emulate.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
}

# same_wheel FOLDER PYTHON BOX: paths reach debug information, so the tools lie in one place for both.
same_wheel() {
	local how
	crossbox run --box "$3" --net --env 'PIP_*' -- \
		sh -ec '$0 -m venv v; v/bin/pip install setuptools Cython scikit-build-core' "$2"
	for how in --stats --emulate; do
		rm -rf source raw
		cp -R "$PROJECT/$1" source
		crossbox run --box "$3" $how --env SOURCE_DATE_EPOCH=1700000000 -- sh -ec '
			v/bin/pip wheel --no-index --no-build-isolation -w raw ./source
			auditwheel repair -w $0 raw/*.whl' "wheels$how" 2>"log$how"
	done
	grep -E '^python3\.[0-9]+t? +twin' log--stats
	fails grep -E '^python3\.[0-9]+t? +qemu' log--stats
	cmp wheels--stats/*.whl wheels--emulate/*.whl
}

@test "a C extension, for each Python" {
	for python in cp310-cp310 cp311-cp311 cp312-cp312 cp313-cp313 cp314-cp314 cp314-cp314t; do
		mkdir "$BATS_TEST_TMPDIR/$python"
		cd "$BATS_TEST_TMPDIR/$python"
		same_wheel tests/bench/small /opt/python/$python/bin/python manylinux_2_28
	done
}

@test "a Cython extension" {
	same_wheel tests/bench/cython python3.12 manylinux_2_28
}

@test "a CUDA extension with CMake" {
	same_wheel examples/extension python3.13 manylinux_2_28-cuda13.0
}
