"""SWIG's test suite, and patchelf on the box's own programs and libraries."""

from itertools import count

from ..case import Case, read

LANGUAGES = ["-python", "-python", "-python -builtin", "-python -doxygen", "-java", "-csharp", "-ruby"]
EDITS = [
    "--set-rpath '$ORIGIN/../{name}'",
    "--force-rpath --set-rpath /{name}",
    "--set-soname lib{name}.so",
    "--add-needed lib{name}.so",
    "--replace-needed libc.so.6 libc-{name}.so.6",
    "--set-interpreter /{name}/ld.so",
    "--remove-rpath",
    "--shrink-rpath",
    "--clear-symbol-version memcpy",
    "--no-default-lib",
    "--page-size 4096 --add-rpath {name}",
]


def swig_cases(context):
    top = context.sources.folder("swig")
    for path in context.shuffled(top.glob("*.i")):
        language = context.random(path.name).choice(LANGUAGES)
        script = f"swig -c++ {language} -I/corpus {path.name}"
        yield Case(path.name, script, ["swig"], {path.name: read(path)}, "swig", (0, 1))


def patchelf_cases(context):
    for index in count():
        rng = context.random(f"patchelf/{index}")
        files = rng.choice(["/usr/lib/aarch64-linux-gnu/lib*.so.*.*", "/usr/bin/[a-z]*sum"])
        script = f"set -- {files}; shift $(({rng.randrange(1000)} % $#)); cp $1 file"
        for edit in rng.sample(EDITS, rng.randrange(1, 4)):
            name = "".join(rng.choices("ab-é", k=rng.choice([1, 9, 300, 5000])))
            script += f"; patchelf {edit.format(name=name)} file"
        script += "; patchelf --print-rpath --print-needed file"
        yield Case(f"{context.seed}-{index}", script, ["patchelf"])
