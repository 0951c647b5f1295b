"""CUDA sources with one expression a line, in initialisers, device code and templates."""

import re

from ..case import Case, lines
from .cuda_expressions import INTEGERS, REALS, Expressions

EXPRESSIONS = 200
INVALID_EXPRESSIONS = 20
SHARE_OF_CODE = 0.3
SHAPES = """
template <class T> struct Named { const char *name; T value; };
template <class T> struct Mixed { char tag; T values[2]; short bits : 5; };
template <class T> struct Linked { T value; Named<T> inner; const void *next; };
template <class T> struct __attribute__((packed)) Packed { char tag; T value; };
template <class T> union Either { T value; unsigned char bytes[16]; };
template <class T> struct Made { T value; constexpr __host__ __device__ Made(T v) : value(v) {} };
template <class T, int N> __device__ T scaled(T x) { return x * N; }
__device__ int anchor;
"""
# T is a type, N a name and E the expression.
INITIALISERS = [
    "SPACE T N = E;",
    'SPACE Named<T> N = {"N", E};',
    "SPACE T N[3] = {1, E};",
    "SPACE Mixed<T> N = {'a', {E, 2}, 3};",
    'SPACE Linked<T> N[2] = {{1, {"N", E}, &anchor}};',
    "SPACE Packed<T> N = {1, E};",
    "SPACE Either<T> N = {E};",
    "__device__ T *N() { static T kept = E; return &kept; }",
]
CODE = [
    "__global__ void N(T *p) { *p = E; }",
    "__global__ void N(T *p, int i) { const T table[] = {1, 2, (T)(E), 4}; *p = table[i]; }",
    "__global__ void N(T *p) { *p = scaled<T, 3>(E); }",
    "__global__ void N(T *p) { *p = Made<T>(E).value; }",
    "template <class U> __global__ void N(U *p) { *p = E; } template __global__ void N(T *);",
    "__global__ void N(T *p) { auto f = [](T x) { return -x; }; *p = f(E); }",
]
OUTPUTS = ["-ptx", "-cubin", "-ptx", "-cubin", "-c", "-ptx", "-cubin -rdc=true"]
OPTIONS = ["--use_fast_math", "-lineinfo", "-ftz=true", "-fmad=false", "-prec-div=false", "-O2"]
OPTIONS += ["-std=c++14", "-std=c++20", "--expt-relaxed-constexpr", "-Xptxas -O1", "-G"]
OPTIONS += ["-Xcompiler -fsigned-char"]
SPACES = ["__device__", "__device__", "__constant__", "__managed__"]
KINDS = [*REALS * 9, *INTEGERS]
NAN_USES = ["{}", "{}", "{}", "-{}", "{} + 1", "(float){}", "(double){} * 2"]


def source_case(name, rng, output, rows):
    """A row is a form, a type and an expression."""

    def line(index, form, kind, expression):
        marks = {"SPACE": rng.choice(SPACES), "T": kind, "N": f"v{index}", "E": expression}
        return re.sub(r"\b(SPACE|T|N|E)\b", lambda mark: marks[mark[0]], form)

    options = [f"-arch=sm_{rng.choice([75, 80, 90])}", *rng.sample(OPTIONS, rng.randrange(3))]
    script = f"nvcc -w {' '.join(options)} {output} -include shapes.h a.cu"
    files = {"a.cu": lines(line(i, *row) for i, row in enumerate(rows)), "shapes.h": SHAPES}
    tools = ["cicc"] + ["ptxas"] * (output != "-ptx") + ["cudafe++"] * (output == "-c")
    return Case(name, script, tools, files, expressions=len(rows))


def valid_case(name, rng, turn):
    """No operation is invalid, since one NaN can send the whole file to qemu."""
    e = Expressions(rng)

    def row(kind):
        if rng.random() < SHARE_OF_CODE:
            return rng.choice(CODE), kind, e.folded(kind, e.fraction)
        return rng.choice(INITIALISERS), kind, e.constant(kind)

    rows = [row(rng.choice(KINDS)) for _ in range(EXPRESSIONS)]
    return source_case(name, rng, OUTPUTS[turn % len(OUTPUTS)], rows)


def invalid_case(name, rng, turn):
    """NaNs and casts out of range. A file has them in one form of line and one type, or those
    that a rule spots would hide those that it misses."""
    e = Expressions(rng)
    forms = [*INITIALISERS, rng.choice(CODE), rng.choice(CODE)]
    form, real, use = forms[turn % len(forms)], rng.choice(REALS), rng.choice(NAN_USES)

    def nan(kind):
        return f"({kind})({use.format(e.invalid(kind))})"

    if form in INITIALISERS:
        rows = [(form, real, nan(real)) for _ in range(INVALID_EXPRESSIONS)]
    else:
        operand, kinds = [nan, e.constant][turn % 2], rng.choices(KINDS, k=INVALID_EXPRESSIONS)
        rows = [(form, kind, e.folded(kind, operand)) for kind in kinds]
    return source_case(name, rng, rng.choice(["-ptx", "-ptx", "-cubin"]), rows)
