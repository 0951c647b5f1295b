#!/usr/bin/env bats
# uv and micromamba pick packages for aarch64, and write the files that emulation gives.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
	export CROSSBOX_BOX=debian12
}

install_uv() {
	crossbox run --net -- sh -ec "python3 -m venv tools; tools/bin/pip install --quiet uv==$1"
}

# As its own manual has it: one file from the package, as it is.
unpack_micromamba() {
	crossbox run --net -- sh -ec 'curl -fsSL "$0" | tar -xj bin/micromamba' \
		"$(printf '%s\n' '[box]' 'format = 1' '[layer a]' 'source = conda' 'channels = conda-forge' 'depends = no' \
			'packages = micromamba=2.9.0' >a.ini && crossbox lock ./a.ini >&2 && grep -om1 'https://[^"]*micromamba-[^"]*' a.lock)"
	crossbox which bin/micromamba
}

@test "uv sync installs the same fifty packages" {
	install_uv 0.14.0
	cp "$PROJECT"/tests/bench/uv/* .
	crossbox run --net -- sh -ec 'tools/bin/pip download --quiet -d wheels -r requirements.txt
		tools/bin/uv add --quiet --no-sync --no-index --find-links wheels --requirements requirements.txt'
	alike 'export UV_PROJECT_ENVIRONMENT=/tmp/venv; tools/bin/uv sync --frozen --offline; cd /tmp/venv
		ls -d lib/*/*/*.dist-info | wc -l; cat lib/*/*/numpy-*/WHEEL | grep -m1 Tag
		find . -type f ! -name RECORD ! -name uv_cache.json | sort | xargs -d "\n" cksum | cksum'
	same "${lines[0]}" 50
	contains "${lines[1]}" aarch64
	ran_as twin uv "$(cat stats)"
	fails ran_as qemu uv "$(cat stats)"
}

@test "uv downloads a Python for aarch64, and finds one that it has" {
	install_uv 0.9.5
	alike 'tools/bin/uv venv --quiet /tmp/venv; cat /tmp/venv/pyvenv.cfg'
	fails ran_as qemu python3.11 "$(cat stats)"
	alike --env UV_PYTHON_INSTALL_MIRROR=file:///none 'tools/bin/uv venv --python 3.12.3 2>&1 || true'
	contains "$output" aarch64-unknown-linux-gnu
	alike 'own=~/.local/share/uv/python/cpython-3.11.2-linux-aarch64-gnu/bin; mkdir -p $own; cp /usr/bin/python3.11 $own
		tools/bin/uv venv --quiet /tmp/venv; grep home /tmp/venv/pyvenv.cfg'
	contains "$output" linux-aarch64-gnu
}

# The history has the time, and so has the bytecode, that of its sources.
@test "micromamba makes the same environment" {
	unpack_micromamba
	crossbox run --net --scratch /tmp/env -- bin/micromamba create --quiet --yes --root-prefix "$PWD/mamba" --prefix /tmp/env -c conda-forge python=3.12 make
	alike 'bin/micromamba create --quiet --yes --offline --root-prefix "$PWD/mamba" --prefix /tmp/env -c conda-forge python=3.12 make
		cd /tmp/env; bin/make --version | sed -n 2p; find . | sort | cksum
		find . -type f ! -name history ! -name "*.pyc" | sort | xargs -d "\n" cksum | cksum'
	contains "${lines[0]}" aarch64
	ran_as twin micromamba "$(cat stats)"
}

@test "a twin that runs with Debian 12's glibc tells the version of the root's" {
	unpack_micromamba
	sed 's/bookworm/trixie/; s/ usr-is-merged//' "$PROJECT/tests/bench/base.ini" >trixie.ini
	alike --box ./trixie.ini 'bin/micromamba info | grep -o "__glibc.*"'
	same "$output" __glibc=2.41=0
	ran_as twin micromamba "$(cat stats)"
}
