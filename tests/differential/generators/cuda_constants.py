"""Constant expressions over every arithmetic type, for CUDA's two front ends.

The sources leave CUDA's headers out, which would take most of an emulated run's time.
"""

import struct

from ..case import Case, lines
from .cuda_expressions import INTEGERS, Expressions

EXPRESSIONS, IN_A_ROW = 10_000, 50
NVCC = "nvcc -D__CUDA_RUNTIME_H__ -include lean.h --keep"
LEAN = """
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
template <class T> __host__ __device__ constexpr T same(T x) { return x; }
template <class T> __host__ __device__ constexpr T over(T x, T y) { return x / y; }
template <class T, class U> __host__ __device__ constexpr T to(U x) { return x; }
template <long long N> struct [[deprecated]] Shown {};
"""
# A type, how its literal is spelled, and the powers of ten of its least normal and greatest number.
REALS = {
    "float": ("{}f", -38, 38),
    "double": ("{}", -308, 308),
    "long double": ("{}L", -4932, 4932),
}
QUADS = ("long double",)
WIDE = ["__int128", "unsigned __int128"]
WHOLE = [*INTEGERS, "bool", "char16_t", "char32_t", "unsigned short", "long long", *WIDE]


class Constants(Expressions):
    """None of these is a reason to leave the twin."""

    def spelled(self, kind, text):
        return f"({self.pick('', '', '-')}{REALS[kind][0].format(text)})"

    def digits(self):
        # A last digit of 3 or 7 keeps a fraction off the points half-way between two numbers.
        fraction = self.rng.randrange(10 ** self.pick(0, 2, 7, 16, 24, 33, 60))
        return f"{self.rng.randint(1, 9)}.{fraction}{self.pick(3, 7)}"

    def literal(self, kind):
        bits = self.rng.getrandbits(self.pick(4, 23, 52, 112, 130))
        power = self.rng.randint(-9, 9)
        return self.spelled(
            kind, self.pick(self.digits(), f"{self.digits()}e{-abs(power)}", f"0x1.{bits:x}p{power}")
        )

    def edge(self, kind):
        """Near the ends of its type's range, or beyond them by an operation."""
        _, least, most = REALS[kind]
        digits = self.digits()[:30].rstrip("05") + "1"
        small = self.spelled(kind, f"{digits}e{least - self.rng.randrange(6)}")
        large = self.spelled(kind, f"{digits}e{most - 1}")
        if kind in QUADS:
            return self.pick(f"({small} * 1e4930L)", f"({large} / 1e4930L)")
        return self.pick(small, large, f"({small} / 3)", f"({large} * 99)", f"({small} * {large})")

    def real(self, kind, depth=2):
        if depth == 0:
            return self.literal(kind)
        left, right = self.real(kind, depth - 1), self.literal(kind)
        return self.pick(
            f"({left} {self.pick(*'+-*/')} {right})",
            f"({left} {self.pick(*'+-*/')} {right})",
            f"over({left}, {right})",
            f"(({kind}){self.real(self.pick(*REALS), depth - 1)})",
            f"(({kind}){self.whole(self.pick(*WHOLE), 0)})",
            f"({left} {self.pick('<', '>=', '==')} {right} ? {right} : {self.literal(kind)})",
            f"(({kind})__builtin_fabs((double){left}))",
        )

    def whole(self, kind, depth=2):
        high, low = self.rng.getrandbits(self.pick(1, 30, 62)), self.rng.getrandbits(64)
        real = self.pick(*REALS)
        choices = [self.integer(depth), f"((unsigned __int128){high}ul << 64 | {low}ul)"]
        if depth:
            choices += [
                f"(long)({self.literal(real)} * {self.rng.getrandbits(self.pick(4, 40, 50))})",
                f"({self.real(real, 1)} < {self.literal(real)})",
                f"__builtin_{self.pick('isnan', 'isinf', 'isnormal')}({self.literal('double')})",
                f"__builtin_{self.pick('popcount', 'clz', 'ctz', 'parity')}ll({low | 1}ul)",
                f'__builtin_strcmp("\\x{low & 255 | 1:x}", "\\x{high & 255 | 1:x}")',
                f"({self.whole(WIDE[1], 0)} {self.pick(*'+-*/%')} {low | 1}ul)",
            ]
        return f"(({kind}){self.pick(*choices)})"

    def constant(self, kind):
        if kind not in REALS:
            return self.whole(kind)
        return self.edge(kind) if self.rng.random() < 0.2 else self.real(kind)


def for_device(kind, expression):
    """Device code has no wider float than double, so it gets the bits that a double loses."""
    if kind in QUADS:
        return "double", f"(double)({expression} - (double){expression})"
    return kind, expression


def row(e, name):
    kind, form = e.pick(*REALS, *REALS, *WHOLE[:: e.pick(1, 2, 3)]), e.rng.randrange(5)
    values = [e.constant(kind) for _ in range(IN_A_ROW)]
    if form == 0:
        return [f"{kind} {name}[] = {{", *(f"({kind}){value}," for value in values), "};"]
    if form == 1 and kind in WHOLE:
        return [f"Shown<(long long){value}> {name}_{i};" for i, value in enumerate(values)]
    pairs = [for_device(kind, value) for value in values]
    kind, values = pairs[0][0], [f"({pairs[0][0]}){value}" for _, value in pairs]
    if form == 2:
        return [f"__global__ void {name}({kind} *p) {{", *(f"*p++ = {v};" for v in values), "}"]
    return [f"__device__ {kind} {name}[] = {{", *(f"{value}," for value in values), "};"]


def lean_case(name, source, script, **more):
    files = {"a.cu": lines(source), "lean.h": LEAN}
    return Case(name, script, ["cicc", "cudafe++"], files, **more)


def make_case(name, rng, turn):
    e = Constants(rng)
    source = [line for index in range(EXPRESSIONS // IN_A_ROW) for line in row(e, f"v{index}")]
    script = f"{NVCC} -arch=compute_80 -diag-suppress 1046,20208 -std=c++{[17, 14][turn % 2]} -cuda a.cu"
    return lean_case(name, source, script, expressions=EXPRESSIONS)


def half_values():
    return (struct.unpack("<e", struct.pack("<H", bits))[0] for bits in range(0x7C00))


def bfloat_values():
    return (struct.unpack("<f", struct.pack("<I", bits << 16))[0] for bits in range(0x7F80))


def half_cases(_context):
    """Every finite literal of the two types. Before gcc 13 they have no suffix, and are cast."""
    for kind, suffix, values in ("__fp16", "f16", half_values()), ("__bf16", "bf16", bfloat_values()):
        # Arm's nvcc refuses the least half, so that is one of the corners.
        literals = [f"HALF({value:.8e})," for value in values if suffix != "f16" or value != 2**-24]
        old = f"({kind})literal" if suffix == "f16" else "literal"
        source = [
            "#if __GNUC__ >= 13",
            f"#define HALF(literal) (float)literal##{suffix}",
            "#elif __CUDACC_VER_MAJOR__ < 12",  # it has neither type
            "#define HALF(literal) (float)literal",
            "#else",
            f"#define HALF(literal) (float){old}",
            "#endif",
            *["float values[] = {", *literals, "};"],
        ]
        yield lean_case(suffix, source, f"{NVCC} -arch=compute_80 -w -cuda a.cu", expressions=len(literals))
