"""signatures.py SEED COUNT: writes a library of functions with random types, and their caller.

Each folds its arguments into a number. Most pass them on to a callback of their own type, and make
their result from that one's. The caller prints the same wherever the two sides agree.
"""

import random
import sys
from pathlib import Path

INTEGERS = ["signed char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long"]
FLOATS = ["float", "double"]
HELPERS = """#include "made.h"
static unsigned long state = 1;
static long next(void) { return (long)(state = state * 6364136223846793005 + 1) >> 20; }
static void mix(long value) { state = state * 31 + (unsigned long)value; }
"""
rng = random.Random(int(sys.argv[1]))
leaves = {name: [("", name)] for name in [*INTEGERS, *FLOATS, "void *", "__int128", "_Bool"]}
header, library, caller, calls = [], [HELPERS], ["#include <stdio.h>\n", HELPERS], []


def add_struct(name):
    kind = rng.choice(["struct"] * 5 + ["union"])
    choices = rng.choice([["float"], ["double"], FLOATS, INTEGERS + FLOATS, list(leaves)])
    members, own = [], []
    for index in range(rng.randint(1, 5)):
        member, count = rng.choice(choices), rng.choice([0, 0, 0, 0, 1, 2, 3])
        is_bits = member in INTEGERS and not count and rng.random() < 0.1
        members.append(f"{member} m{index}{f'[{count}]' if count else ':5' * is_bits};")
        places = [f".m{index}[{at}]" for at in range(count)] or [f".m{index}"]
        if kind == "struct" or not own:
            own += [(place + path, leaf) for place in places for path, leaf in leaves[member]]
    is_aligned = len(own) == 2 and all(leaf == "double" for _, leaf in own)
    if len(own) <= 24:
        attribute = "__attribute__((aligned(16)))" * is_aligned
        header.append(f"typedef {kind} {attribute} {{ {' '.join(members)} }} {name};")
        leaves[name] = own


def fill(name, kind):
    values = dict.fromkeys(FLOATS, "(next() % 4096) / 8.0")
    values |= {"void *": "(void *)next()", "__int128": "(__int128)next() * 99999999999"}
    lines = (f"{name}{path} = {values.get(leaf, 'next()')};" for path, leaf in leaves[kind])
    return f"{kind} {name}; {' '.join(lines)}"


def fold(name, kind):
    forms = {"float": "{} * 8", "double": "{} * 8", "__int128": "{} % 1000000007"}
    values = (forms.get(leaf, "{}").format(name + path) for path, leaf in leaves[kind])
    return " ".join(f"mix((long)({value}));" for value in values)


def add_function(name):
    choices = rng.choice([list(leaves), list(leaves), INTEGERS + FLOATS])
    result = rng.choice(choices)
    arguments = {f"a{index}": rng.choice(choices) for index in range(rng.randint(1, 18))}
    listed, names = ", ".join(f"{k} {a}" for a, k in arguments.items()), ", ".join(arguments)
    folds = " ".join(fold(*each) for each in arguments.items())
    ending = f"{fill('made', result)} return made; }}"
    head = f"{result} {name}({listed}, {result} (*back)({listed}))"
    header.append(f"{head};")
    library.append(f"{head} {{ {folds} {result} r = back({names}); {fold('r', result)} {ending}")
    caller.append(f"static {result} back_{name}({listed}) {{ {folds} {ending}")
    fills = " ".join(fill(*each) for each in arguments.items())
    calls.append(f"{{ {fills} {result} r = {name}({names}, back_{name}); {fold('r', result)} }}")
    calls.append(f'printf("{name} %lx\\n", state);')


def add_plain_function(name):
    """With no callback and nothing but words, as those that launch a kernel."""
    choices = ["int", "long", "void *", "words2", "words3", "words4"]
    arguments = {f"a{index}": rng.choice(choices) for index in range(rng.randint(1, 12))}
    head = f"long {name}({', '.join(f'{k} {a}' for a, k in arguments.items())})"
    header.append(f"{head};")
    folds = " ".join(fold(*each) for each in arguments.items())
    library.append(f"{head} {{ {folds} return next(); }}")
    fills = " ".join(fill(*each) for each in arguments.items())
    calls.append(f'{{ {fills} printf("{name} %lx\\n", {name}({", ".join(arguments)})); }}')


for number in (2, 3, 4):
    header.append(f"typedef struct {{ int m[{number}]; }} words{number};")
    leaves[f"words{number}"] = [(f".m[{at}]", "int") for at in range(number)]
for number in range(40):
    add_struct(f"s{number}")
for number in range(int(sys.argv[2])):
    (add_function if number % 4 else add_plain_function)(f"f{number}")
Path("made.h").write_text("\n".join(header) + "\n")
Path("made.c").write_text("\n".join(library) + "\n")
Path("main.c").write_text("\n".join([*caller, "int main(void) {", *calls, "}\n"]))
