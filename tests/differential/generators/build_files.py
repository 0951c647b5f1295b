"""Lines for make and CMake."""

from ..case import Case, lines
from .values import LOCALES, Values

LINES = 40


def make_line(v):
    call = v.pick(
        f"sort {v.words()}",
        f"sort {v.words()}",
        f"words {v.words(v.letter())}",
        f"word {v.small() + 1},{v.words()}",
        f"wordlist 2,{v.rng.randrange(2**31)},{v.words()}",
        f"{v.pick('filter', 'filter-out')} {v.letter()}% %{v.letter()},{v.words()}",
        f"patsubst {v.letter()}%,%{v.word()},{v.words()}",
        f"subst {v.letter()},{v.word()},{v.words()}",
        f"{v.pick('strip', 'basename', 'suffix', 'notdir', 'abspath')} {v.words()}",
        f"wildcard names/{v.pick('*', v.glob())}",
        f"foreach n,{v.words()},$(eval v$n := 1)) $(filter v%,$(.VARIABLES)",
        v.pick("MAKE_HOST", ".FEATURES", ".INCLUDE_DIRS", ".LIBPATTERNS", "MAKE_VERSION"),
    )
    return f"$(info $({call}))"


def make_case(name, rng, turn):
    v = Values(rng)
    files = {f"names/{v.word()}": "" for _ in range(8)}
    rules = [f"all: {v.words()} ; $(info $^ | $+ | $?)", "%:: ; $(info $@)"]
    files["Makefile"] = lines([make_line(v) for _ in range(LINES)] + rules)
    return Case(name, f"LC_ALL={LOCALES[turn % 2]} make -r", ["make"], files)


def cmake_line(v):
    order = f"COMPARE {v.pick('STRING', 'NATURAL', 'FILE_BASENAME')}"
    order += f" CASE {v.pick('SENSITIVE', 'INSENSITIVE')}"
    number = v.pick(v.integer(), v.decimal())
    test = v.pick(
        f'"{v.word()}" {v.pick("STRLESS", "STRGREATER", "VERSION_LESS")} "{v.word()}"',
        f"{number} {v.pick('LESS', 'EQUAL', 'VERSION_GREATER')} {v.integer()}",
    )
    low, high = sorted([v.letter(), v.letter()])
    operator = v.pick("+", "-", "*", "<<", ">>", "^")
    operands = [max(-(2**63) + 1, min(v.integer(), 2**63 - 1)) for _ in range(2)]
    change = v.pick("TOUPPER", "TOLOWER", "LENGTH", "STRIP", "HEX", "MAKE_C_IDENTIFIER")
    fact = v.pick("IS_64BIT", "HAS_FPU", "HAS_SSE2", "HAS_MMX", "OS_PLATFORM", "OS_NAME")
    fact = v.pick(fact, "PROCESSOR_NAME", "PROCESSOR_DESCRIPTION", "NUMBER_OF_PHYSICAL_CORES")
    command = v.pick(
        f'set(x "{v.words(";")}")\nlist(SORT x {order})',
        f'set(x "{v.words(";")}")\nlist(SORT x {order})',
        f'string({change} "{v.words()}" x)',
        f'string(REGEX MATCHALL "[{v.pick("", "^")}{low}{high}a-z]+" x "{v.words()}")',
        f'string(COMPARE LESS "{v.word()}" "{v.word()}" x)',
        f"string(ASCII {v.rng.randrange(128, 256)} x)",
        f"string(RANDOM LENGTH 9 ALPHABET {v.word()} RANDOM_SEED {v.small()} x)",
        f'string(JSON x ERROR_VARIABLE e GET "[{number}]" 0)',
        f'string(JSON x ERROR_VARIABLE e SET "{{}}" "{v.word()}" 1)',
        f'math(EXPR x "{operands[0]} {operator} {operands[1]}")',
        f"set(x no)\nif({test})\nset(x yes)\nendif()",
        f'file(GLOB x RELATIVE /case "names/{v.pick("*", "?*", v.letter() + "*")}")',
        f'file(WRITE f "{v.words()}")\nfile(STRINGS f x {v.pick("", "ENCODING UTF-8")})',
        f'separate_arguments(x {v.pick("UNIX", "WINDOWS")}_COMMAND "{v.words()}")',
        f"cmake_host_system_information(RESULT x QUERY {fact})" if v.small() == 0 else "set(x)",
    )
    return command


def cmake_case(name, rng, turn):
    v = Values(rng)
    files = {f"names/{v.word()}": "" for _ in range(8)}
    files["lines.cmake"] = lines(f'{cmake_line(v)}\nmessage("${{x}}")' for _ in range(LINES))
    return Case(name, f"LC_ALL={LOCALES[turn % 2]} cmake -P lines.cmake", ["cmake"], files)
