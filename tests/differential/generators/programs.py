"""Programs for mawk and m4, and options for the packers."""

from ..case import Case, lines
from .values import LOCALES, Values

LINES = 12
PACKED_FILES = ["/usr/lib/aarch64-linux-gnu/lib[a-z]*.so.*.*", "/usr/include/*.h", "/usr/share/perl/*.*.*/*.pm"]


def number(v, depth=2):
    if depth == 0:
        return v.pick(f'("{v.decimal()}" + 0)', f"({v.integer()})", str(v.small()), "$1", "(1e308 * 10)")
    left, right = number(v, v.rng.randrange(depth)), number(v, v.rng.randrange(depth))
    function = v.pick("-", "int", "sqrt", "log", "exp", "sin", "cos")
    return v.pick(f"({left} % {right})", f"({left} {v.pick(*'+-*^<')} {right})", f"({function}({left}))", f"atan2({left}, {right})")


def mawk(v):
    statement = v.pick(
        f"print {number(v)}",
        f'printf "{v.pick("%.17g", "%d", "%u", "%x", "%c", "%e", "%5s")}\\n", {number(v)}',
        f"print substr($0, {number(v, 1)}, {number(v, 1)})",
        f"seen[{number(v)}]; for (key in seen) print key",
        "for (i = 1; i <= NF; i++) seen[$i]; for (key in seen) print key",
        f'print gsub(/{v.bracket("^")}/, "<&>"), $0',
        f'print split($0, parts, "{v.letter()}"), index($0, "{v.letter()}"), $2 < "{v.word()}", toupper($0)',
        f"srand({v.integer()}); print rand()",
    )
    return f"mawk '{{ {statement} }}' input"


def m4(v):
    call = v.pick(
        f"eval([{v.arithmetic('+ - * / % << >> & ^ <')}], {v.rng.randrange(2, 37)})",
        f"format([{v.pick('%.17g', '%a', '%d', '%u', '%c', '%5s')}], [{v.pick(v.decimal(), v.integer())}])",
        f"translit([{v.words()}], [{v.letter()}-{v.letter()}], [{v.word()}])",
        f"patsubst([{v.words()}], [{v.regex()}], [<\\&>])",
        f"substr([{v.words()}], {v.integer()}) index([{v.words()}], [{v.letter()}]) incr({v.integer()})",
        f"define([{v.word()}], 1)define([{v.word()}], 2)dumpdef",
        f"changequote([{v.letter()}], [{v.letter()}]){v.words()}",
    )
    return f"echo 'changequote([, ]){call}' | m4"


def packer(v):
    choice = f"set -- {v.pick(*PACKED_FILES)}; shift $(({v.rng.randrange(1000)} % $#)); head -c 300000 $1 |"
    tool = v.pick("gzip -n", "gzip -n --rsyncable", "xz", "xz --arm64 --lzma2", "xz -T2", "bzip2")
    return f"{choice} {tool} -{v.rng.randrange(1, 8)} | cksum"


def tar(v):
    options = f"--format={v.pick('gnu', 'ustar', 'v7', 'oldgnu')} --sort=name --mtime=@{abs(v.integer())}"
    style = v.pick("c", "escape", "shell", "locale")
    return f"tar -c {options} --exclude='{v.glob()}' names | tee -a archives | tar -tv --quoting-style={style}"


SUBJECTS = [mawk, m4, mawk, packer, mawk, tar]


def make_case(name, rng, turn):
    v, subject = Values(rng), SUBJECTS[turn % len(SUBJECTS)]
    files = {"input": lines(f"{v.decimal()} {v.words()}" for _ in range(8))}
    files |= {f"names/{v.word()}": v.words() for _ in range(8)}
    script = lines(f'export LC_ALL={rng.choice(LOCALES)}; {subject(v)}; echo "$?"' for _ in range(LINES))
    return Case(name, script, ["head" if subject is packer else subject.__name__], files)
