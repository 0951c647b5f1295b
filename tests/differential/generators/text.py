"""Command lines for sed, grep and the core tools."""

from ..case import Case, lines
from .values import LOCALES, Values

LINES = 12


def sed(v):
    case = v.pick("U", "L", "u")
    program = v.pick(
        f"s/{v.regex()}/<&>/{v.pick('g', 'gI', '2', '')}",
        f"s/{v.regex()}/\\{case}&/g",
        f"y/{v.letter()}/{v.letter()}/",
        f"l {v.pick(0, 5, 20)}",
        f"s/\\x{v.rng.randrange(128, 256):x}/\\o{v.rng.randrange(128, 256):o}\\c{v.letter()}/g",
        f"{abs(v.integer())}~{abs(v.integer())}d",
    )
    return f"sed {v.pick('', '-E', '-z')} '{program}' input"


def grep(v):
    options = " ".join(v.rng.sample(["-i", "-w", "-o", "-b", "-c", "-v", "-a", "-a", "-x"], 3))
    pattern = v.pick(f"-F '{v.letter()}'", f"-{v.pick(*'EGP')} '{v.regex()}'", f"'{v.regex()}'")
    return f"grep {options} {v.pick('', '', f'-m{v.integer()}')} {pattern} input"


def sort(v):
    order = v.pick("", "-f", "-d", "-i", "-V", "-n", "-h", "-M", "-b", "-k1.2", "-k2")
    return f"sort {order} {v.pick('', '-u', '-r', '-s', f'-t{v.letter()}')} input numbers"


def tr(v):
    low, high = sorted(v.rng.randrange(256) for _ in range(2))
    chosen = v.pick(f"\\{low:o}-\\{high:o}", v.word(), "[:upper:]", "[:print:]")
    return f"tr {v.pick('', '-c', '-s', '-t')} '{chosen}' '{v.word()}' <input"


def expr(v):
    return "expr " + v.pick(
        f"{v.integer()} '{v.pick(*'+-*/%<')}' {v.integer()}",
        f"{v.word()} '{v.pick('<', '>=')}' {v.word()}",
        f"{v.word()} : '{v.regex()}'",
        f"substr {v.word()} {v.small()} {v.integer()}",
        f"index {v.word()} {v.word()}",
    )


def others(v):
    style = v.pick("c", "escape", "shell-escape", "locale", "literal")
    return v.pick(
        f"cut {v.pick(f'-b{v.small() + 1}-', f'-f2 -d{v.letter()}')} input",
        f"wc {v.pick('-m', '-w', '-L')} input",
        f"uniq {v.pick('-i', '-c', '-f1', '-w1')} input",
        f"{v.pick('head', 'tail')} -{v.pick(*'cn')} {v.integer()} input",
        f"ls {v.pick('', '-v', '-X', '-C', '-q')} --quoting-style={style} names",
        f"find names -{v.pick('name', 'iname')} '{v.glob()}'",
        f"date -u -d @{v.pick(v.integer(), v.decimal())} '+%c %N'",
        f"xargs {v.pick('-n3', f'-d{v.letter()}', '-0')} <input",
        f"env test {v.integer()} -lt {v.integer()}",
        v.pick("cat -A input", "cmp -bl input numbers", "diff -iwy input numbers"),
    )


SUBJECTS = [expr, sed, grep, sort, tr, others]


def make_case(name, rng, turn):
    v, subject = Values(rng), SUBJECTS[turn % len(SUBJECTS)]
    files = {"input": lines(v.words() for _ in range(20))}
    if subject in (sort, others):
        files["numbers"] = lines(v.pick(v.integer(), v.decimal()) for _ in range(20))
    if subject is others:
        files |= {f"names/{v.word()}": "" for _ in range(8)}
    commands = [subject(v) for _ in range(LINES)]
    script = lines(f'LC_ALL={rng.choice(LOCALES)} {command}; echo "$?"' for command in commands)
    return Case(name, script, sorted({command.split()[0] for command in commands}), files)
