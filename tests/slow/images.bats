#!/usr/bin/env bats
# Real images and environments, with no box file and no option.
# shellcheck disable=SC2016 # other shells expand these
load ../common
load ../support/images

setup_file() {
	cd "$BATS_FILE_TMPDIR" && start_registry
}

teardown_file() {
	stop_registry
}

setup() {
	enter_work_folder
	PATH=$BATS_FILE_TMPDIR/insecure:$PATH
	cp -R "$PROJECT/tests/bench/cmake" "$PROJECT/examples" .
}

# mostly_native TEXT: of the processor time in that table of --stats, under a tenth is qemu's.
mostly_native() {
	awk '$2 ~ /^(twin|qemu)$/ { all += $4; slow += $2 == "qemu" ? $4 : 0 }
		END { printf "# %.1f%% under qemu\n", 100 * slow / all; exit slow * 10 >= all }' <<<"$1" >&3
}

# builds_as_emulated IMAGE [FIRST-STEP]
builds_as_emulated() {
	local build="${2:-:}; cmake -B out cmake && make -C out -j2" option
	for option in --emulate ''; do
		crossbox engine $option -- docker run --rm -v .:/work -w /work "$REGISTRY/$1" sh -ec "$build"
		mv out "out$option.made"
	done
	same "$(find out.made/CMakeFiles/parts.dir -name '*.o' | wc -l)" 20
	diff -r -x '*.d' -x '*.make' out{,--emulate}.made/CMakeFiles/parts.dir
	cmp out{,--emulate}.made/program
}

# stats_in IMAGE [FIRST-STEP]: the engine has no --stats, so the image's files become a root.
stats_in() {
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' '[layer image]' 'source = oci' "image = $REGISTRY/$1" \
		'[env]' 'PATH = /usr/local/cuda/bin:/usr/sbin:/usr/bin' >image.ini
	local options=(--box ./image.ini --uid 0 --persist "$BATS_TEST_TMPDIR/changes")
	crossbox run "${options[@]}" --net -- sh -ec "${2:-:}"
	run -0 crossbox run "${options[@]}" --stats -- sh -ec 'cmake -B out cmake && make -C out -j2'
	ran_as twin cc1plus "$output"
	mostly_native "$output"
}

INSTALL='apt-get update -qq; apt-get install -qq --no-install-recommends g++ make cmake >/dev/null'

teardown() {
	make_removable
}

@test "Debian 13 with its compiler" {
	push_image trixie trixie g++ make cmake
	builds_as_emulated trixie
	stats_in trixie
}

@test "Debian 13, whose compiler the build installs" {
	push_image trixie-bare trixie
	contains "$(crossbox engine --stats -- docker run --rm "$REGISTRY/trixie-bare" sh -ec \
		'apt-get update; apt-get install -qq --no-install-recommends python3-minimal; python3 -V' 2>&1 | grep -E '^python3.13 ')" twin
	builds_as_emulated trixie-bare "$INSTALL"
	stats_in trixie-bare "$INSTALL"
}

@test "Debian 12's compiler gets a twin that is built from its source" {
	push_image bookworm bookworm g++ make cmake
	crossbox engine -- docker pull "$REGISTRY/bookworm"
	crossbox pull --build-twins
	builds_as_emulated bookworm
	stats_in bookworm
}

@test "Debian 12, whose compiler the build installs" {
	push_image bookworm-bare bookworm
	builds_as_emulated bookworm-bare "$INSTALL"
	stats_in bookworm-bare "$INSTALL"
}

@test "a venv's nvcc, CMake and Ninja, with a conda environment's compilers" {
	make_venv venv
	make_conda_env conda linux-aarch64
	local nvcc=(venv/lib/python3*/site-packages/nvidia/cu13/bin/nvcc)
	local build="${nvcc[0]} -ccbin conda/bin/aarch64-conda-linux-gnu-g++ -arch=sm_90 -c examples/saxpy/saxpy.cu"
	run -0 crossbox run --box debian12 --stats -- sh -ec "$build; venv/bin/ninja --version; venv/lib/*/*/cmake/data/bin/cmake --version"
	for tool in nvcc cicc ptxas cc1plus aarch64-conda-linux-gnu-as cmake ninja; do
		ran_as twin "$tool" "$output"
	done
	mostly_native "$output"
	crossbox verify --box debian12 -- sh -ec "rm saxpy.o; $build"
}

@test "Debian 11's tools pair, on its own old glibc" {
	printf '%s\n' '[box]' 'format = 1' 'from = emulator' '[layer system]' 'source = apt' 'suite = bullseye' \
		'packages = bash dash coreutils diffutils findutils grep sed make cmake ninja-build g++ gfortran python3 clang lld' >crossbox.ini
	run -0 crossbox pull --check
	lacks "$output" emulated
	sed s/@PART@/1/ cmake/part.cpp.in >part.cpp
	run -0 crossbox verify -- bash -ec 'g++ -O2 -flto -shared part.cpp; clang++ -fuse-ld=lld -shared -fPIC part.cpp -o b.so; env | sort'
	for tool in cc1plus lto1 clang lld sort; do
		contains "$output" "$tool"
	done
}
