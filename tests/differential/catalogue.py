"""The corpora, and how many cases a run takes from each."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import count

from .corpora import (
    binutils,
    csmith,
    debian,
    gcc,
    languages,
    llvm,
    python,
    recorded,
    scripts,
    shells,
    wheels,
)
from .generators import (
    build_files,
    calls,
    cuda,
    cuda_classes,
    cuda_constants,
    cuda_corners,
    links,
    programs,
    ptx,
    shell,
    surroundings,
    text,
)

TOOLCHAIN, BUILD_TOOLS, GENERATED = "gcc and binutils", "build tools", "generated"
LANGUAGES = "Go and Rust"
LLVM, PYTHON, DEBIAN = "Clang and lld", "Python", "Debian's tools"


@dataclass
class Context:
    seed: int
    sources: object
    runner: object

    def random(self, name):
        """Each case has its own, so that it does not depend on those before it."""
        return random.Random(f"{self.seed}/{name}")

    def shuffled(self, items):
        items = sorted(items)
        self.random("order").shuffle(items)
        return items


@dataclass
class Corpus:
    name: str
    group: str
    full: int
    quick: int
    cases: Callable


def generated(make_case):
    """`turn` lets a generator go through its kinds in order, from a start that the seed picks."""

    def cases(context):
        for index in count():
            name = f"{context.seed}-{index}"
            rng = context.random(f"{make_case.__module__}/{make_case.__name__}/{index}")
            yield make_case(name, rng, turn=context.seed + index)

    return cases


CORPORA = [
    Corpus("gcc-c", TOOLCHAIN, 500, 0, gcc.c_cases),
    Corpus("gcc-c++", TOOLCHAIN, 250, 0, gcc.cxx_cases),
    Corpus("gcc-aarch64", TOOLCHAIN, 150, 0, gcc.aarch64_cases),
    Corpus("gcc-pch", TOOLCHAIN, 55, 0, gcc.header_cases),
    Corpus("gfortran", TOOLCHAIN, 250, 0, gcc.fortran_cases),
    Corpus("gas", TOOLCHAIN, 750, 0, binutils.gas_cases),
    Corpus("ld", TOOLCHAIN, 550, 0, binutils.ld_cases),
    Corpus("binutils", TOOLCHAIN, 800, 0, binutils.tool_cases),
    Corpus("clang", LLVM, 300, 0, llvm.clang_cases),
    Corpus("clang-driver", LLVM, 60, 0, llvm.driver_cases),
    Corpus("lld", LLVM, 100, 0, llvm.lld_cases),
    Corpus("python", PYTHON, 60, 0, partial(python.cases, program="python3.11")),
    # Only for a box with those Pythons, so they have to be named.
    *(Corpus(name, PYTHON, 0, 0, partial(python.cases, program=name)) for name in python.TESTS),
    Corpus("make", BUILD_TOOLS, 150, 0, recorded.make_cases),
    Corpus("bash", BUILD_TOOLS, 80, 0, shells.bash_cases),
    Corpus("dash", BUILD_TOOLS, 30, 0, shells.dash_cases),
    Corpus("sed", BUILD_TOOLS, 40, 6, scripts.sed_cases),
    Corpus("grep", BUILD_TOOLS, 40, 0, scripts.grep_cases),
    Corpus("coreutils", BUILD_TOOLS, 160, 0, scripts.coreutils_cases),
    Corpus("m4", DEBIAN, 200, 0, debian.m4_cases),
    Corpus("mawk", DEBIAN, 80, 0, debian.mawk_cases),
    Corpus("perl", DEBIAN, 100, 0, debian.perl_cases),
    Corpus("dpkg", DEBIAN, 30, 0, debian.dpkg_cases),
    Corpus("gzip", DEBIAN, 15, 0, scripts.gzip_cases),
    Corpus("file", DEBIAN, 60, 0, debian.file_cases),
    Corpus("texinfo", DEBIAN, 80, 0, debian.texinfo_cases),
    Corpus("go", LANGUAGES, 150, 0, languages.go_cases),
    Corpus("rust", LANGUAGES, 100, 0, languages.rust_cases),
    Corpus("rust-macros", LANGUAGES, 50, 0, languages.macro_cases),
    Corpus("patchelf", BUILD_TOOLS, 100, 0, wheels.patchelf_cases),
    # Only for a box with SWIG's wheel.
    Corpus("swig", BUILD_TOOLS, 0, 0, wheels.swig_cases),
    Corpus("csmith", GENERATED, 10, 0, csmith.cases),
    Corpus("cuda", GENERATED, 25, 2, generated(cuda.valid_case)),
    Corpus("cuda-nan", GENERATED, 10, 3, generated(cuda.invalid_case)),
    Corpus("cuda-constants", GENERATED, 10, 1, generated(cuda_constants.make_case)),
    Corpus("cuda-halves", GENERATED, 2, 0, cuda_constants.half_cases),
    Corpus("cuda-corners", GENERATED, 58, 4, generated(cuda_corners.make_case)),
    Corpus("cuda-classes", GENERATED, 12, 2, generated(cuda_classes.make_case)),
    Corpus("ptx", GENERATED, 10, 2, generated(ptx.make_case)),
    Corpus("calls", GENERATED, 10, 2, generated(calls.make_case)),
    Corpus("links", GENERATED, 15, 2, generated(links.make_case)),
    Corpus("surroundings", GENERATED, 12, 2, generated(surroundings.make_case)),
    Corpus("shell-lines", GENERATED, 48, 12, generated(shell.make_case)),
    Corpus("make-lines", GENERATED, 10, 3, generated(build_files.make_case)),
    Corpus("cmake-lines", GENERATED, 10, 2, generated(build_files.cmake_case)),
    Corpus("text-lines", GENERATED, 24, 6, generated(text.make_case)),
    Corpus("program-lines", GENERATED, 60, 6, generated(programs.make_case)),
]
