#!/usr/bin/env bats
# numpy from its source archive. The emulated build takes over an hour of processor time, even with
# the tuned qemu.
load ../common
load ../support/images

@test "numpy's wheel has the same bytes as under emulation" {
	enter_work_folder
	export CROSSBOX_BOX=manylinux_2_28
	fetch_sdist numpy 2.3.5 >numpy.tar.gz
	crossbox run --net --env 'PIP_*' -- sh -ec 'python3.12 -m venv v; v/bin/pip install meson-python Cython'
	for how in --stats --emulate; do
		mkdir source
		tar -xzf numpy.tar.gz -C source --strip-components=1
		crossbox run --with qemu:tuned $how --env SOURCE_DATE_EPOCH=1700000000 -- sh -ec '. v/bin/activate
			pip wheel --no-index --no-deps --no-build-isolation -Cbuild-dir=out -Csetup-args=-Dallow-noblas=true -w source ./source' 2>"log$how"
		mv source "source$how"
	done
	ran_as twin cc1plus "$(cat log--stats)"
	cmp source--stats/numpy-*.whl source--emulate/numpy-*.whl
}
