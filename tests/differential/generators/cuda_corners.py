"""Constants on which the two builds of CUDA's front ends are known to differ, or might.

A file has one expression, since one that a rule spots would hide those that it misses.
"""

from fractions import Fraction

from .cuda_constants import NVCC, Constants, lean_case

SUFFIXES = {"float": ("f", 24), "double": ("", 53)}
# E is the expression, of a type that fits a double or a long. The last two are in a header.
FORMS = [
    "__device__ auto v = E;",
    "__global__ void k(double *p) { *p = E; }",
    "__global__ void k(long *p) { const auto v = E; *p = v < 1 ? 3 : v > 2; }",
    "constexpr auto v = E; __constant__ double c = v; Shown<(v > 0)> s;",
    "__host__ __device__ constexpr auto f() { return E; } __global__ void k(double *p) { *p = f(); }",
    "template <class T> __global__ void k(T *p) { *p = E; } template __global__ void k(double *);",
    "auto host = E; struct S { double v = E; } s;",
    '# 1 "/usr/include/other.h" 1 3\n__device__ double f() { return E; }\n__global__ void k(double *p) { *p = f(); }',
]


def decimal(value):
    places = 0
    while value.denominator > 1:
        value, places = value * 10, places + 1
    return f"{value.numerator}.0e-{places}"


def tie(e):
    suffix, bits = SUFFIXES[e.pick(*SUFFIXES)]
    return decimal(Fraction(2**bits + e.pick(1, 1, 5)) * 2 ** e.rng.randrange(12)) + suffix


def long_literal(e):
    suffix, bits = SUFFIXES[e.pick(*SUFFIXES)]
    half_way = Fraction(2**bits + 4 * e.rng.getrandbits(20) + 1, 2**bits)
    return decimal(half_way + Fraction(1, 10 ** e.pick(45, 70, 200))) + suffix


def made_nan(e):
    zero, infinity = f"{e.pick('', '-')}0.0", "__builtin_inf()"
    return e.pick(f"({zero} / 0.0)", f"({infinity} * {zero})", f"({infinity} - {infinity})",
                  f"over({zero}, 0.0)", "(0.0f / 0.0f)", "(double)(0.0L / 0.0L)")


def named_nan(e):
    return e.pick('__builtin_nan("")', '-__builtin_nanf("")', '__builtin_nans("")')


def large(e):
    return f"{e.digits()}e{e.rng.randint(19, 36)}{e.pick('', 'f', 'L')}"


def half(e):
    return e.pick("__fp16", "__fp16", "_Float16")


def text(e):
    return '"' + "".join(e.pick("a", "z", "\\377") for _ in range(9)) + '"'


KINDS = [
    tie,
    long_literal,
    lambda e: e.pick("(float)6e-8f16", "1e-50f", "6.9e-46f", "1e-400", "2.4e-324", "(double)1e-5000L"),
    lambda e: e.pick("1e39f", "1e309", "(double)1e5000L", "0x1p-1080", "0x1p128f"),
    lambda e: f"(double)({half(e)}){e.digits()}",
    lambda e: f"(double)(({half(e)}){e.rng.randint(1, 99)} / ({half(e)})7)",
    lambda e: f"(double){e.digits()[:6]}{e.pick('f16', 'F16', 'bf16')}",
    lambda e: f"(double){e.digits()}{e.pick('q', 'w', 'f32x', 'f64x', 'f128', 'd')}",
    lambda e: f"(double)(_Float{e.pick(32, 64, 128, '32x')})(unsigned __int128)-{e.rng.randint(1, 999)}",
    lambda e: f"(double)({e.digits()}f{e.pick(32, 64)} / {e.digits()}f32)",
    lambda e: f"(long)(({e.pick('', 'unsigned ')}__int128){large(e)} >> {e.pick(0, 9, 40)})",
    lambda e: f"(long)(to<__int128>({large(e)}) >> 20)",
    lambda e: f"({e.pick('unsigned', 'unsigned long', 'char')}){large(e)}",
    lambda e: f"(double)__builtin_ceill({e.digits()}e19L)",
    lambda e: f"__builtin_{e.pick('floor', 'trunc', 'round', 'rint', 'lround', 'ceil')}({large(e)})",
    made_nan,
    lambda e: f"{made_nan(e)} {e.pick(*'+-*/')} {named_nan(e)}",
    lambda e: f"{named_nan(e)} {e.pick(*'+-*/')} {e.pick(named_nan(e), '2')}",
    lambda e: f"__builtin_signbit({made_nan(e)})",
    lambda e: f"__builtin_copysign(2.0, {made_nan(e)})",
    lambda e: f"__builtin_bit_cast(long, (double){made_nan(e)}) >> 40",
    lambda e: f"[](double x) {{ return __builtin_signbit(x); }}({made_nan(e)})",
    lambda e: f"({e.pick('unsigned', 'unsigned long')}){e.pick(named_nan, made_nan)(e)}",
    lambda e: f"to<{e.pick('unsigned', 'unsigned long', 'char')}>({named_nan(e)})",
    lambda e: f'(__builtin_nansl("") {e.pick("> 1", "!= 0", "+ __builtin_nanl(nullptr)")}) != 0',
    lambda e: f"__builtin_memcmp({text(e)}, {text(e)}, {e.rng.randint(1, 9)})",
    lambda e: f"__builtin_strncmp({text(e)}, {text(e)}, 9) + __builtin_strcmp({text(e)}, {text(e)})",
    lambda e: f"sizeof({e.pick('__float80', '__float128', '__builtin_va_list')})",
    lambda e: f"sizeof({e.pick('float', 'int')} __attribute__((mode({e.pick('XF', 'TF', 'HF')}))))",
]


def make_case(name, rng, turn):
    """It counts whether or not it compiles: to refuse is a result too."""
    expression = KINDS[turn % len(KINDS)](Constants(rng))
    source = [rng.choice(FORMS).replace(" E;", f" ({expression});")]
    script = f"{NVCC} -arch=compute_80 -std=c++17 -cuda a.cu 2>&1; echo $?"
    return lean_case(name, source, script, expressions=1)
