"""Lines for bash and dash. A case keeps to one subject, and each line has a subshell."""

from ..case import Case, lines
from .values import LOCALES, Values

LINES = 40


def arithmetic(v, is_bash):
    sum_ = v.arithmetic("+ - * / / % % << >> & | ^ < ==" + " **" * is_bash)
    left, right = v.rng.choices(["(-9223372036854775807 - 1)", "9223372036854775807", "-1"], k=2)
    return v.pick(
        f"echo $(({sum_}))",
        f"echo $(({left} {v.pick(*'/%*-')} {right}))",
        f"echo $(({left} {v.pick('/', '%', '<<', '>>')} {right}))",
        f"x={v.integer()}; : $((x {v.pick('/', '%', '*', '<<', '>>')}= {v.integer()})); echo $x",
        f"[ {v.integer()} {v.pick('-lt', '-eq', '-ge')} {v.integer()} ]",
        f"set -- a b; {v.pick('shift', 'exit', 'umask')} {v.integer()}",
    )


def printf(v, letters, value):
    start = "%" + v.pick("", "", "+", "#", "0", "-", " ") + v.pick("", "", "8", "30")
    start += v.pick("", ".0", ".1", ".2", ".17", ".30")
    return f"printf '{start}{v.pick(*letters)}\\n' \"{value}\""


def fractions(v, is_bash):
    return printf(v, "feEgGa", v.decimal())


def formats(v, is_bash):
    kinds = [
        ("diouxX", str(v.integer())),
        ("dxu", f"'{v.letter()}"),
        ("sbc" + "q" * is_bash, v.word()),
        ("b", f"\\0{v.rng.randrange(256):o}"),
    ]
    return printf(v, *v.pick(*kinds))


def patterns(v, is_bash):
    return v.pick(
        f"case {v.pick(v.word(), v.letter())} in {v.glob()}) echo in ;; *) echo out ;; esac",
        f"case {v.letter()} in {v.bracket()}) echo in ;; *) echo out ;; esac",
        f'x={v.word()}; echo "${{x{v.pick("#", "##", "%", "%%")}{v.glob()}}}" ${{#x}}',
        f"cd names; echo {v.pick('*', v.glob())}",
    )


def strings(v, is_bash):
    choices = [
        f"[ {v.word()} \\{v.pick('<', '>')} {v.word()} ]",
        f"IFS={v.letter()}; x='{v.words()}'; set -- $x; echo $# \"$*\"",
        f"echo '{v.words()}' | {{ IFS={v.letter()} read -r a b; echo \"$a|$b\"; }}",
        f"alias {v.word()}=a {v.word()}=b {v.word()}=c; alias",
        f"trap 'echo {v.words()}' USR1; trap",
        f"getopts {v.word()} x -{v.letter()}; echo \"$x\"",
    ]
    if is_bash:
        keys = " ".join(f"[{v.word()}]={i}" for i in range(8))
        edit = v.pick("^^", ",,", "@Q", "@A", f":{v.integer()}", ": -2:1", f"//{v.glob()}/-")
        choices += [
            f'declare -A h=({keys}); echo "${{!h[@]}}"',
            f'x={v.word()}; echo "${{x{edit}}}"',
            f"[[ {v.word()} {v.pick('<', '>')} {v.word()} ]]",
            f"r='{v.regex()}'; [[ {v.word()} =~ $r ]] && echo \"$BASH_REMATCH\"",
            f"echo $'\\u{v.rng.randrange(0x3000):04x}'",
            f"echo $'\\x{v.rng.randrange(1, 256):02x}\\c{v.letter()}'",
            f"read -r -n {v.small()} -d {v.letter()} x <<<'{v.words()}'; echo \"$x\"",
            f"RANDOM={v.integer()}; echo $RANDOM $RANDOM",
            f"printf '%(%F %T)T\\n' {v.rng.getrandbits(v.pick(31, 33, 56))}",
        ]
    return v.pick(*choices)


def machine(v, is_bash):
    choices = [f"ulimit -{v.pick(*'SH')}{v.pick(*'cdflmnstv')}", f"kill -l {v.rng.randrange(70)}"]
    if is_bash:
        choices.append("echo $" + v.pick("HOSTTYPE", "MACHTYPE", "{BASH_VERSINFO[*]}", "BASH"))
    return v.pick(*choices, "trap", "umask", 'echo "$0 $-"')


SUBJECTS = [fractions, formats, patterns, arithmetic, strings, machine]


def make_case(name, rng, turn):
    shell, subject = ["bash", "dash"][turn % 2], SUBJECTS[turn // 2 % len(SUBJECTS)]
    v = Values(rng)
    files = {f"names/{v.word()}": "" for _ in range(8 * (subject is patterns))}
    files["lines.sh"] = lines(f'({subject(v, shell == "bash")}); echo "$?"' for _ in range(LINES))
    return Case(name, f"LC_ALL={rng.choice(LOCALES)} {shell} lines.sh", [shell], files)
