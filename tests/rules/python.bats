#!/usr/bin/env bats
# Python's twin and its bytecode.
# shellcheck disable=SC2016 # the box's shell reads these
load ../common

setup() {
	enter_work_folder
}

# only_as HOW COMMAND...: every Python of the command ends up running that way.
only_as() {
	local report
	report=$(crossbox run --stats -- "${@:2}" 2>&1) || { echo "$report" && return 1; }
	ran_as "$1" python3.11 "$report"
	[[ $1 == qemu ]] || fails ran_as qemu python3.11 "$report" 2>/dev/null
}

build_module() {
	mkdir -p "$1"
	crossbox run -- sh -ec 'gcc -shared -fPIC -I/usr/include/python3.11 -x c - -o "$0/small$(python3-config --extension-suffix)"' \
		"$1" <"$PROJECT/tests/bench/small/small.c"
}

# as_emulated: the code on standard input prints the same as a twin. It lies where a tool of the
# build does, since code that prints is otherwise emulated.
as_emulated() {
	mkdir -p tool-1.dist-info
	cat >pathspec.py
	echo 'import pathspec' >setup.py
	only_as twin python3 setup.py
	same "$(crossbox run -- python3 setup.py)" "$(crossbox run --emulate -- python3 setup.py)"
}

@test "pip, venv and Meson run as twins, and other programs are emulated" {
	only_as twin python3 -m venv v
	only_as twin v/bin/pip list
	only_as twin python3 -m pip --version
	only_as twin meson --version
	echo 'print(1)' >program.py
	only_as qemu python3 program.py
	only_as qemu python3 -c 'print(1)'
	only_as qemu python3 -m json.tool /dev/stdin <<<1
}

@test "the twin answers as the target" {
	as_emulated <<'SOURCE'
import importlib.machinery, os, platform, sys, sysconfig
from pip._vendor.packaging import tags
print(platform.machine(), platform.platform(), platform.libc_ver(), sys.version, sys.executable)
print(sysconfig.get_platform(), sysconfig.get_config_vars(), importlib.machinery.EXTENSION_SUFFIXES)
print(sys.implementation, os.uname().machine, [str(tag) for tag in tags.sys_tags()])
SOURCE
	contains "$(crossbox run -- python3 setup.py)" cp311-cp311-manylinux_2_36_aarch64
}

@test "its math is that of the target's libm" {
	as_emulated <<'SOURCE'
import math
for name in "sin", "cos", "tan", "exp", "log", "atan", "erf", "sinh", "log10", "expm1":
    print([getattr(math, name)(n / 7).hex() for n in range(1, 200)], (len(name) / 7) ** 0.3)
SOURCE
}

@test "only a program's own math starts the target's libm" {
	mkdir tool-1.dist-info
	echo 'import pathspec' >setup.py
	cat >pathspec.py <<'SOURCE'
import math, os, random
int("12")
before = os.listdir("/proc")
math.sin(1)
print(len(os.listdir("/proc")) - len(before))
SOURCE
	same "$(crossbox run -- python3 setup.py)" 1
}

@test "a setup.py that tests or uses ctypes is emulated" {
	echo 'print(1)' >setup.py
	only_as qemu python3 setup.py test
	echo 'import ctypes; ctypes.CDLL("libm.so.6").cos' >setup.py
	only_as qemu python3 setup.py
}

@test "a setup.py with a target's module in reach is emulated, and imports it" {
	build_module package
	echo 'from package import small; assert small.twice(2) == 4' >setup.py
	only_as qemu python3 setup.py
	mkdir project
	echo 'import small' >project/setup.py
	only_as qemu sh -c 'cd project && PYTHONPATH=../package python3 setup.py'
}

@test "a build does not fail for what its own code imports, and does its work once" {
	build_module .hidden
	printf '%s\n' 'import ctypes' 'try: ctypes.CDLL("libnone.so.1")' 'except OSError: print("none")' >helper.py
	printf '%s\n' 'import sys' 'open("log", "a").write("once")' 'import helper' 'sys.path.append(".hidden")' \
		'import small' 'print(small.twice(2))' >setup.py
	same "$(crossbox run -- python3 setup.py 2>&1 | xargs) $(<log)" 'none 4 once'
	printf '%s\n' 'import sys' 'sys.path.append(".hidden")' 'import small' >setup.py
	silent crossbox run -- python3 setup.py
}

@test "a build's own code sees Arm's constants, NaNs and program" {
	local code
	for code in os.O_DIRECTORY,os.O_DIRECT '__import__("locale").CHAR_MAX' 'os.sysconf("SC_CHAR_MIN")' \
		'__import__("math").copysign(1, float("inf") * 0)' 'open("/proc/self/exe", "rb").read(20)'; do
		printf '%s\n' 'import os, sys' "sys.exit(repr(($code)))" >setup.py
		same "$(crossbox run -- python3 setup.py 2>&1)" "$(crossbox run --emulate -- python3 setup.py 2>&1)"
	done
}

@test "the standard library and pip come with bytecode" {
	run -0 crossbox run -- python3 -v -c 'import json, pip'
	contains "$output" "code object from '/usr/lib/python3.11/json/__pycache__/"
	contains "$output" "code object from '/usr/lib/python3/dist-packages/pip/__pycache__/"
}

@test "bytecode that the twin writes has Arm's constants" {
	echo 'NAN = 1e999 - 1e999; BOTH = (1e999 * 0, 2.5 ** 0.3)' >pathspec.py
	mkdir tool-1.dist-info
	echo 'import pathspec' >setup.py
	only_as twin python3 setup.py
	show='import struct, pathspec as n; print(struct.pack("3d", n.NAN, *n.BOTH))'
	from_twin=$(crossbox run -- python3 -c "$show")
	rm -r __pycache__
	same "$from_twin" "$(crossbox run -- python3 -c "$show")"
}

@test "bytecode without a NaN has the same bytes, also where some look like one" {
	printf '%s\n' 'def f(): return b"\0\0\0\0\0\0\xf8", 30.5' >odd.py
	only_as twin python3 -m py_compile odd.py
	mv __pycache__ twin
	crossbox run --emulate -- python3 -m py_compile odd.py
	diff -r twin __pycache__
}

@test "before a restart, the twin compiles a build environment's modules as the import would" {
	mkdir -p build-env-1/tool/part
	echo 'from . import first; from .part.second import *' >build-env-1/tool/__init__.py
	echo 'if not __name__: from ..unreached import x' >build-env-1/tool/part/second.py
	echo 'print(1 is 1)' >build-env-1/tool/first.py
	touch build-env-1/tool/{unreached,unnamed}.py
	echo 'import tool.part.second' >setup.py
	run -0 crossbox run --env PYTHONPATH="$PWD/build-env-1" -- python3 setup.py
	same "$(grep -c SyntaxWarning <<<"$output")" 1
	echo >build-env-1/tool/first.py
	for how in --emulate --stats; do
		find . -name '*.pyc' -delete
		crossbox run $how --env PYTHONPATH="$PWD/build-env-1" -- python3 setup.py
		find . -name '*.pyc' -exec md5sum {} + | sort -k2 >"made$how"
	done
	same "$(diff made--{emulate,stats} | grep -o '^[<>].*' | sed 's|.*/||')" unreached.cpython-311.pyc
}

@test "a wheel is the same with twins and without" {
	for how in --stats --emulate; do
		rm -rf source
		cp -R "$PROJECT/tests/bench/small" source
		run -0 crossbox run $how --env SOURCE_DATE_EPOCH=1700000000 -- \
			pip wheel --no-index --no-build-isolation -w "wheels$how" ./source
		[[ $how == --emulate ]] || fails ran_as qemu python3.11 "$output"
	done
	cmp wheels--{stats,emulate}/small-1.0-cp311-cp311-linux_aarch64.whl
}

@test "CMake's questions about the interpreter get the twin, and a command that does more does not" {
	question='import sys, sysconfig; sys.stdout.write(sysconfig.get_config_var("EXT_SUFFIX"))'
	only_as twin python3 -c "$question"
	same "$(crossbox run -- python3 -c "$question")" .cpython-311-aarch64-linux-gnu.so
	only_as qemu python3 -c 'import sys, math; sys.stdout.write(str(math.pi))'
	only_as qemu python3 -c 'import sys; sys.stdout.write((lambda: __import__("os").name)())'
}
