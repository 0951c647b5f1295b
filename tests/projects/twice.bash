# Builds the project in twice/, in the working folder.

copy_twice() {
	cp -R "$PROJECT/tests/projects/twice/." .
}

# check_cmake_output TOOLKIT: $output is that of configuring, building and testing in out/.
# shellcheck disable=SC2154
check_cmake_output() {
	contains "$output" "headers: $1/include"
	contains "$output" "probe: aarch64"
	contains "$output" "100% tests passed"
	crossbox audit out/main
}

# cmake_inside WAY [OPTION...]
cmake_inside() {
	run -0 crossbox run "${@:2}" -- sh -ec \
		"cmake -G Ninja -B out -DWAY=$1; ninja -C out; ctest --test-dir out"
}

# meson_inside [OPTION...]
meson_inside() {
	run -0 crossbox run "$@" -- sh -ec 'meson setup out; meson test -C out'
	contains "$output" "probe: aarch64"
	crossbox audit out/main out/runtime out/libtwice.so
}

# cmake_outside WAY FOLDER: with the host's CMake and that wrap folder.
cmake_outside() {
	# shellcheck disable=SC2016
	run -0 sh -ec 'cmake -G Ninja -B out -DWAY="$1" --toolchain "$2/toolchain.cmake"
		ninja -C out; ctest --test-dir out' sh "$1" "$2"
	check_cmake_output "$(realpath "$2/root/usr/local/cuda")"
}

# meson_outside FOLDER
meson_outside() {
	run -0 env -u CUDA_ROOT CUDA_HOME="$1" CUDA_PATH="$1" meson setup out --cross-file "$1/meson.ini"
	contains "$output" "probe: aarch64"
	meson test -C out
	crossbox audit out/main out/runtime out/libtwice.so
}
