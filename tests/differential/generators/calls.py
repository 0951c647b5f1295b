"""C functions whose calls gcc can fold, which it may do with its own machine's C library."""

from ..case import Case, encode, lines
from .values import Values

FUNCTIONS = 120
# s is a string, c a character, n a length, d a real number and i an integer.
CALLS = {
    "int": "strcmp:ss strncmp:ssn memcmp:ssn bcmp:ssn strcasecmp:ss strncasecmp:ssn",
    "long": "strlen:s strnlen:sn strspn:ss strcspn:ss toupper:c tolower:c isdigit:c "
    "isascii:c clzll:i ffsll:i",
    "const void *": "strchr:sc strrchr:sc memchr:scn strstr:ss strpbrk:ss index:sc",
    "double": "pow:dd fmod:dd exp:d log:d sin:d tgamma:d ldexp:di fma:ddd nextafter:dd rint:d "
    "sqrt:d fmin:dd copysign:dd lround:d ilogb:d powl:dd cbrtf:d",
}


def literal(data):
    return '"' + "".join(chr(b) if b < 128 else f"\\{b:03o}" for b in data) + '"'


def string(v, name, shared, setup):
    """gcc folds in several passes, and each sees through other ways of naming a string."""
    text = literal(encode(v.pick("", shared) + v.word()) + b"pad"[: v.small()])
    form = v.pick("", "const char *{} = {};", "const char *{} = {};", "char {}[48] = {};",
                  "static const char {}[] = {};")
    setup.append(form.format(name, text))
    return (name if form else text) + v.pick("", "", "", " + 1")


def real(v):
    text = v.decimal().replace("inf", "__builtin_inf()").replace("nan", '__builtin_nan("")')
    return text + "." * text.lstrip("-").isdigit()


def function(v, index, result):
    name, kinds = v.pick(*CALLS[result].split()).split(":")
    setup, shared = [], v.word()
    makers = {
        "s": lambda: string(v, f"s{len(setup)}", shared, setup),
        "c": lambda: v.pick(str(v.rng.randrange(-128, 300)), f"'\\{encode(shared)[0]:o}'"),
        "n": lambda: str(v.pick(1, 2, 3, 5, 8, 16, 40)),
        "d": lambda: real(v),
        "i": lambda: f"{v.integer() % 2**64}ull",
    }
    call = f"__builtin_{name}({', '.join(makers[kind]() for kind in kinds)})"
    return f"{result} f{index}(void) {{ {' '.join(setup)} return {call}; }}"


def make_case(name, rng, turn):
    v = Values(rng)
    results = ["int", "int", "int", "long", "const void *", "double"]
    source = lines(function(v, i, rng.choice(results)) for i in range(FUNCTIONS))
    driver, compiler = v.pick(("gcc", "cc1"), ("gcc", "cc1"), ("g++", "cc1plus"))
    level = ["-O2", "-O1", "-O3 -ffast-math", "-Os", "-O0"][turn % 5]
    script = f"{driver} {level} {v.pick('', '', '-fsigned-char')} -w -S calls.c"
    return Case(name, script, [compiler], {"calls.c": source})
