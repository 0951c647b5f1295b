"""Words and numbers on which two machines are likely to disagree."""

ASCII = list("abcxyzABZ0179") + ["_", ".", "-"]
LETTERS = list("éÉßñÿµıİſαΩжЯ中あ€") + ["\u00a0", "\u0301", "\u2003", "\U0001f600"]
# Bytes that are no UTF-8, as case.encode reads them.
BYTES = [chr(0xDC00 + byte) for byte in (0x80, 0x81, 0x82, 0x85, 0x88, 0xA0, 0xC3, 0xE9, 0xFF)]
LOCALES = ["C", "C.UTF-8"]
EDGES = [2**bits + step for bits in (7, 8, 15, 16, 31, 32, 53, 63, 64) for step in (-1, 0, 1)]


class Values:
    """Each case has its own alphabet. One that is all ASCII keeps a rule that sends other text
    to qemu from hiding the twin."""

    def __init__(self, rng):
        self.rng = rng
        self.alphabet = ASCII + rng.choice([[], LETTERS, LETTERS, LETTERS + BYTES])

    def pick(self, *choices):
        return self.rng.choice(choices)

    def letter(self):
        return self.rng.choice([c for c in self.alphabet if c not in ".-"])

    def word(self):
        return self.letter() + "".join(self.rng.choices(self.alphabet, k=self.rng.randrange(5)))

    def words(self, between=" "):
        return between.join(self.word() for _ in range(self.rng.randint(2, 7)))

    def small(self):
        return self.rng.randrange(6)

    def integer(self):
        size = self.pick(self.rng.choice(EDGES), self.rng.choice(EDGES), self.rng.randrange(70))
        return self.pick(size, -size, size, -size, -1, 0, -(2**63))

    def decimal(self):
        digits = self.rng.randrange(10 ** self.pick(1, 2, 2, 3, 9, 17, 25))
        return self.pick("", "", "-") + self.pick(
            f"0.{digits}",
            f"{self.small()}.{digits}5",
            f"{digits}e{self.pick(-4950, -324, -45, -3, 10, 38, 308, 4932)}",
            f"0x1.{digits:x}p{self.small()}",
            self.pick("inf", "nan", "0.0", str(digits)),
        )

    def bracket(self, negation="!"):
        low, high = sorted([self.letter(), self.letter()])
        kind = self.pick("alpha", "upper", "lower", "print", "space", "punct", "alnum", "cntrl")
        inside = self.pick(f"{low}-{high}", f"{low}-{high}", low + high, f"[:{kind}:]")
        return f"[{self.pick('', '', negation)}{inside}]"

    def glob(self):
        middle = self.pick(self.bracket(), self.letter())
        return self.pick("", "*", "?") + middle + self.pick("", "*")

    def regex(self):
        atoms = [self.bracket("^"), self.bracket("^"), self.letter(), ".", r"\w", r"\W"]
        return "".join(atom + self.pick("", "", "*") for atom in self.rng.sample(atoms, 2))

    def arithmetic(self, operators, depth=2):
        if depth == 0:
            number = self.integer()
            return f"({number + 1} - 1)" if number < 0 else str(number)
        left, right = (self.arithmetic(operators, self.rng.randrange(depth)) for _ in range(2))
        return f"({left} {self.rng.choice(operators.split())} {right})"
