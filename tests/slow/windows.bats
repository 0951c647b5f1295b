#!/usr/bin/env bats
load ../common

setup() {
	enter_work_folder
	cp "$PROJECT"/examples/windows/* .
}

@test "a Makefile builds a Windows generator and runs it" {
	run -0 crossbox run --box mingw --timeout 300 -- make
	contains "$output" "a long has 4 bytes"
	contains "$(crossbox which --box mingw ./generate.exe)" "runs as: wine"
	run -126 crossbox run -- ./generate.exe
	contains "$output" "--box mingw"
}

@test "a C++ program gets its arguments and gives its status, in trace mode" {
	printf '#include <iostream>\nint main(int, char **v) { std::cout << v[1]; return 7; }\n' >echo.cc
	# shellcheck disable=SC2016
	run -7 --separate-stderr crossbox run --box mingw --exec=trace --timeout 300 -- \
		sh -c '$CXX echo.cc -o echo.exe && ./echo.exe "two words"'
	same "$output" "two words"
}
