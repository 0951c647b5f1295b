"""PTX with constant expressions, and with instructions on constants that ptxas can fold."""

from ..case import Case, lines
from .values import Values

LINES = 60
HEAD = """.version 7.8
.target sm_80
.address_size 64
.visible .entry k(.param .u64 p) { .reg .b64 %p; ld.param.u64 %p, [p];"""
REALS = ["0.0", "1.0", "0.1", "3.5", "1e308", "1e-300", "1e38", "1e-45", "1e19"]
BITS = {
    "f32": ["0f00000000", "0f80000000", "0f00000001", "0f7F800000", "0fFF800000", "0f7FC00001"],
    "f64": ["0d0000000000000000", "0d8000000000000001", "0d7FF0000000000000", "0dFFF8000000000001"],
}
UNARY = ["neg", "abs", "sqrt.rn", "rcp.rn", "rsqrt.approx"]
UNARY_SINGLE = ["sin.approx", "cos.approx", "lg2.approx", "ex2.approx", "tanh.approx"]
BINARY = ["add.rn", "add.rz", "sub.rm", "mul.rp", "mul", "div.rn", "min", "max", "copysign"]


def literal(v):
    return v.pick("", "", "-") + v.pick(*REALS)


def real(v, depth):
    """PTX has no decimal spelling of infinity, so an overflow makes one."""
    if depth == 0:
        return v.pick(literal(v), literal(v), f"(1e308 * {v.pick('', '-')}1e19)")
    return f"({real(v, v.rng.randrange(depth))} {v.pick(*'+-**')} {real(v, depth - 1)})"


def operand(v, kind):
    size = int(kind[1:])
    noise = f"0{'f' if size == 32 else 'd'}{v.rng.getrandbits(size):0{size // 4}X}"
    return v.pick(v.pick(*BITS[kind]), noise, literal(v))


def integer(v):
    return f"0x{v.integer() % 2**64:x}"


def expression(v):
    kind = v.pick("f32", "f64", "f64")
    whole = f"({integer(v)} {v.pick('+', '*', '<<', '>>', '<', '^')} {integer(v)})"
    return v.pick((kind, f"mov.{kind} %r, {real(v, v.pick(1, 2, 3))}"), ("b64", f"mov.b64 %r, {whole}"))


def instruction(v):
    kind, whole = v.pick("f32", "f64"), v.pick("s32", "u32", "s64", "u64")
    a, b, c = (operand(v, kind) for _ in range(3))
    unary = v.pick(*UNARY, *(UNARY_SINGLE if kind == "f32" else []))
    divides = v.pick("div", "rem", "mul.hi")
    return v.pick(
        (kind, f"{unary}.{kind} %r, {a}"),
        (kind, f"{v.pick(*BINARY)}.{kind} %r, {a}, {b}"),
        (kind, f"fma.rn.{kind} %r, {a}, {b}, {c}"),
        (whole, f"cvt.{v.pick('rzi', 'rni', 'rmi')}.{whole}.{kind} %r, {a}"),
        ("f32", f"cvt.{v.pick('rn', 'rz')}.f32.f64 %r, {operand(v, 'f64')}"),
        (whole, f"{divides}.{whole} %r, {integer(v)}, {integer(v)}"),
    )


def make_case(name, rng, turn):
    v, subject = Values(rng), [expression, instruction][turn % 2]
    body = [
        f"{{ .reg .{kind} %r; {text}; st.global.{kind} [%p+{8 * i}], %r; }}"
        for i, (kind, text) in enumerate(subject(v) for _ in range(LINES))
    ]
    options = f"-arch={v.pick('sm_80', 'sm_90')} {v.pick('-O3', '-O3', '-O1', '-O0')}"
    files = {"a.ptx": lines([HEAD, *body, "ret; }"])}
    return Case(name, f"ptxas {options} a.ptx -o a.cubin", ["ptxas"], files)
