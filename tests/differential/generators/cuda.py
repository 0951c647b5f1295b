"""CUDA sources with one expression a line, in initialisers, device code and templates."""

import re

from ..case import Case, lines
from .cuda_expressions import INTEGERS, REALS, Expressions

EXPRESSIONS = 200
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
SHARE_OF_CODE = 0.3


def declaration(form, space, kind, name, expression):
    """The expression goes in last, since it may hold any of the letters."""
    for mark, text in (("SPACE", space), ("T", kind), ("N", name), ("E", expression)):
        form = re.sub(rf"\b{mark}\b", lambda _, text=text: text, form)
    return form


def make_case(name, rng, turn):
    """A file has its NaNs in one form of line alone, or has none. A rule that spots a NaN sends
    the whole file to qemu, and would hide the forms that it misses."""
    e = Expressions(rng)
    nan_forms = [*INITIALISERS, rng.choice(CODE), None, None]
    nan_form, nan_kind = nan_forms[turn % len(nan_forms)], rng.choice(REALS)
    nan_use = rng.choice(["{}", "{}", "{}", "-{}", "{} + 1", "(float){}", "(double){} * 2"])

    def nan(kind):
        return f"({kind})({nan_use.format(e.invalid(kind))})"

    def line(index):
        kind = rng.choice([*REALS * 9, *INTEGERS])
        if nan_form and rng.random() < 0.04:
            form, kind = nan_form, nan_kind
            expression = e.folded(kind, nan) if form in CODE else nan(kind)
        elif rng.random() < SHARE_OF_CODE:
            form, expression = rng.choice(CODE), e.folded(kind, e.constant)
        else:
            form, expression = rng.choice(INITIALISERS), e.constant(kind)
        space = rng.choice(["__device__", "__device__", "__constant__", "__managed__"])
        return declaration(form, space, kind, f"v{index}", expression)

    output = OUTPUTS[turn % len(OUTPUTS)]
    options = " ".join(rng.sample(OPTIONS, rng.randrange(3)))
    script = f"nvcc -w -arch={e.pick('sm_75', 'sm_80', 'sm_90')} {options} {output} a.cu"
    files = {"a.cu": lines(line(index) for index in range(EXPRESSIONS)), "shapes.h": SHAPES}
    tools = ["cicc"] + ["ptxas"] * (output != "-ptx") + ["cudafe++"] * (output == "-c")
    return Case(name, script + " -include shapes.h", tools, files, expressions=EXPRESSIONS)
