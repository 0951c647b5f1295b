"""Expressions for CUDA sources. One that does not compile would waste a whole file."""

REALS = ["float", "double"]
INTEGERS = ["char", "signed char", "unsigned char", "short", "wchar_t", "int", "unsigned", "long"]
INTEGERS += ["unsigned long long"]
# The least denormal, and about the least and the greatest normal number.
ENDS = {"float": ("1e-45", "1.2e-38", "3.4e38"), "double": ("5e-324", "2.3e-308", "1.7e308")}
UNARY = "sin cos tan asin acos atan sinh cosh tanh asinh exp exp2 exp10 expm1 log log2 log10 log1p"
UNARY += " sqrt rsqrt cbrt erf erfc floor ceil trunc round rint nearbyint fabs logb"
BINARY = "pow atan2 hypot fmod remainder fmin fmax fdim copysign nextafter"
INTRINSICS = "__expf __logf __sinf __cosf __log2f __saturatef __frcp_rn __fsqrt_rz __frsqrt_rn"


class Expressions:
    def __init__(self, rng):
        self.rng = rng

    def pick(self, *choices):
        return self.rng.choice(choices)

    def literal(self, kind):
        """Finite, and far enough from the ends that a few operations leave it so."""
        digits = self.rng.randrange(1, 10 ** self.pick(1, 3, 8, 17, 24))
        text = self.pick(
            f"{self.rng.randint(1, 9)}.{digits}",
            f"0.{digits}",
            f"1.{digits}e{self.rng.randint(-4, 4)}",
            f"0x1.{digits:x}p{self.rng.randint(-9, 9)}",
        )
        return f"({self.pick('', '', '-')}{text}{'f' * (kind == 'float')})"

    def fraction(self, kind):
        """Between 0 and 1, where each function is defined."""
        return f"0.{self.rng.randrange(1, 10 ** self.pick(1, 3, 6))}{'f' * (kind == 'float')}"

    def edge(self, kind):
        """Zeros, denormals and the largest numbers, but no NaN."""
        f = "f" * (kind == "float")
        tiny, least, most = ENDS[kind]
        text = self.pick(
            f"0.0{f}",
            f"0.0{f} * {self.literal(kind)}",
            tiny + f,
            f"{least}{f} / {self.rng.randint(2, 999)}",
            most + f,
            f"__builtin_huge_val{f}()",
            f"{self.literal(kind)} / 0.0{f}",
        )
        return f"({self.pick('', '-')}({text}))"

    def invalid(self, kind):
        """A NaN whose sign and payload the machine that folds it may choose."""
        f = "f" * (kind == "float")
        zero, infinity = f"{self.pick('', '-')}0.0{f}", f"__builtin_huge_val{f}()"
        text = self.pick(
            f"{zero} / 0.0{f}",
            f"{zero} / 0.0{f}",
            f"{infinity} - {infinity}",
            f"{zero} * {infinity}",
            f"{infinity} / {infinity}",
            f'__builtin_nan{f}("")',
        )
        return f"({text})"

    def real(self, kind, depth=2):
        if depth == 0:
            return self.literal(kind)
        left, right = self.real(kind, depth - 1), self.real(kind, self.rng.randrange(depth))
        if depth == 1:
            return f"({left} {self.pick(*'*/')} {right})"
        return self.pick(
            f"({left} {self.pick(*'+-*/')} {right})",
            f"({left} {self.pick(*'+-*/')} {right})",
            f"(({kind}){self.real(self.pick(*REALS), depth - 1)})",
            f"(({kind}){self.integer(0)})",
            f"(({kind})({self.literal('double')[:-1]}L) / {self.rng.randint(1, 99)}))",
            f"({left} < {right} ? {self.literal(kind)} : {self.literal(kind)})",
        )

    def integer(self, depth=2):
        if depth == 0:
            return self.pick(
                f"{self.rng.getrandbits(self.pick(4, 8, 31, 32, 63))}ll",
                f"'\\x{self.rng.randrange(256):x}'",
                f"L'\\x{self.rng.getrandbits(32):x}'",
                f'"é€"[{self.rng.randrange(5)}]',
                f"{self.pick('sizeof', 'alignof')}({self.pick('long double', *INTEGERS)})",
                f"(int){self.literal(self.pick(*REALS))}",
            )
        left, right = self.integer(depth - 1), self.integer(self.rng.randrange(depth))
        return self.pick(
            f"(({self.pick(*INTEGERS)}){left})",
            f"((unsigned long long){left} {self.pick(*'+-*')} {right})",
            f"({left} {self.pick('&', '|', '^', '<', '>=')} {right})",
            f"({left} {self.pick('/', '%', '>>')} {self.rng.randint(1, 31)})",
        )

    def constant(self, kind):
        if kind not in REALS:
            return f"({kind}){self.integer()}"
        return self.edge(kind) if self.rng.random() < 0.25 else self.real(kind)

    def folded(self, kind, operand):
        """Only for device code: calls, and casts that may be out of range."""
        if kind not in REALS:
            return f"({kind})({operand(self.pick(*REALS))} * 100)"
        f = "f" * (kind == "float")
        return self.pick(
            f"{self.pick(*UNARY.split())}{f}({operand(kind)})",
            f"{self.pick(*UNARY.split())}{f}({operand(kind)})",
            f"{self.pick(*BINARY.split())}{f}({operand(kind)}, {operand(kind)})",
            f"fma{f}({operand(kind)}, {self.real(kind)}, {self.constant(kind)})",
            f"{self.pick(*INTRINSICS.split())}({operand('float')})",
            f"{operand(kind)} {self.pick(*'+-*/')} {self.constant(kind)}",
        )
