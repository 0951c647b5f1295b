"""Random C programs from Csmith."""

import tempfile
from itertools import count

from ..case import Case, decode
from .gcc import LEVELS

FEATURES = ["--float", "--packed-struct", "--no-volatiles", "--inline-function", "--no-safe-math"]


def cases(context):
    for index in count():
        rng = context.random(f"csmith/{index}")
        command = f"csmith --seed {rng.getrandbits(31)} --concise --max-funcs 3 "
        command += " ".join(["--max-block-depth 3", *rng.sample(FEATURES, 2)])
        with tempfile.TemporaryDirectory() as folder:
            source = decode(context.sources.run("csmith", command, folder))
        script = f"gcc -w -I/corpus {rng.choice(LEVELS)} {rng.choice(['', '-g'])} -c a.c"
        yield Case(f"{context.seed}-{index}", script, ["cc1", "as"], {"a.c": source}, "csmith")
