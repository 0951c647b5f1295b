"""binutils' test suites: the commands in their .d files, and the other tools over their sources."""

import re
import shlex
from fnmatch import fnmatch
from itertools import count

from ..case import Case, lines, read
from .gcc import TRIPLET

GAS_FOLDERS = [f"gas/{name}" for name in ["aarch64", "all", "cfi", "cfi-sframe", "elf", "macros"]]
LD_FOLDERS = ["ld-aarch64", "ld-discard", "ld-elf", "ld-gc", "ld-ifunc", "ld-linkonce", "ld-misc"]
LD_FOLDERS += ["ld-pie", "ld-scripts", "ld-sframe", "ld-undefined"]
TOOL_FOLDERS = ["binutils-all", "binutils-all/aarch64"]
LARGEST_SOURCE = 200_000
EMULATIONS = {
    "[aarch64_choose_ilp32_emul]": "aarch64linux32",
    "[aarch64_choose_lp64_emul]": "aarch64linux",
}
# A command, and options of which each case takes some.
TOOLS = [
    ("nm {} a.o", "-a -n -p -r -S -C -l -P -td -fsysv --size-sort --special-syms --synthetic"),
    ("objdump -h {} a.o", "-d -D -r -s -t -x -w -W -g -z -l -Mno-aliases -Mnotes --sframe"),
    ("readelf -h {} a.o", "-a -W -t -g -n -r -s -w -wF -wL -x.text -p.strtab -Uescape -Ux"),
    ("strip {} a.o -o b.o", "-g -x -X -s -R.data --strip-unneeded --only-keep-debug"),
    ("objcopy {} a.o b", "-Obinary -Osrec -Oihex -Overilog -Oelf64-little --gap-fill=0xe9"),
    ("objcopy {} a.o b.o", "--weaken --prefix-symbols=é --add-symbol=ü=.text:4 --localize-hidden"),
    ("objcopy {} a.o b.o", "--compress-debug-sections=zstd --add-section=.é=a.s --strip-dwo"),
    ("objcopy {} a.o b.o", "--change-addresses=-0x80000001 --add-gnu-debuglink=a.s -j.text"),
    ("ar -rc {} l.a a.o a.s", "-s -S -v -P -f --thin"),
    ("ar -rcS l.a a.o && ranlib {} l.a", "-D"),
    ("gcc-ar rcS l.a a.o && gcc-ranlib l.a && gcc-nm {} l.a", "-a -n -s -C"),
]


def directives(path):
    found = {}
    for line in read(path).split("\n"):
        if setting := re.match(r"#\s*(\w+):\s*(.*)", line):
            found.setdefault(setting[1], []).append(setting[2].strip())
    return found


def is_for_us(found):
    def names_us(key):
        return any(fnmatch(TRIPLET, word) for word in " ".join(found.get(key, [])).split())

    wanted = "target" not in found or names_us("target") or "[" in "".join(found["target"])
    return wanted and not names_us("notarget") and not names_us("skip")


def options(text, folder):
    for call, value in {**EMULATIONS, "$srcdir/$subdir": f"/corpus/{folder}"}.items():
        text = text.replace(call, value)
    text = re.sub(r"\[.*?\]|\$\w+", "", text)
    return shlex.join(word.strip('"') for word in text.split())


def is_usable(source):
    return source.suffix == ".s" and source.is_file() and source.stat().st_size < LARGEST_SOURCE


def dump_case(top, name):
    path, folder = top / name, name.rpartition("/")[0]
    found = directives(path)
    sources = [text.partition(" ") for text in found.get("source", [f"{path.stem}.s"])]
    paths = [path.parent / source for source, _, _ in sources]
    if not is_for_us(found) or any("tmpdir/" in text for text in found.get("ld", [])):
        return None
    if not all(map(is_usable, paths)):
        return None

    def given(key):
        return options(found.get(key, [""])[0], folder)

    steps = [
        f"as -I/corpus/{folder} {given('as')} {options(extra, folder)} {source.name} -o {i}.o"
        for i, (source, (_, _, extra)) in enumerate(zip(paths, sources))
    ]
    tools, last = ["as"], "0.o"
    if "ld" in found:
        objects = " ".join(f"{i}.o" for i in range(len(paths)))
        flags = options(" ".join(found["ld"]), folder)
        steps.append(f"ld -L/corpus/{folder} {flags} -Map=map -o linked {objects}")
        tools, last = ["ld.bfd"], "linked"
    for tool in ("objcopy", "strip"):
        if found.get("PROG") == [tool]:
            steps.append(f"{tool} {given(tool)} {last}")
            tools = [tool]
    expects_error = "error" in found or "error_output" in found
    for tool in ("objdump", "readelf", "nm"):
        if tool in found and not expects_error:
            steps.append(f"{tool} {given(tool)} {last}")
    script = "set -e; " + lines(steps)
    files = {source.name: read(source) for source in paths}
    return Case(name, script, tools, files, "binutils", (0, 1) if expects_error else (0,))


def names_in(context, folders, pattern):
    top = context.sources.folder("binutils")
    paths = (path for folder in folders for path in (top / folder).glob(pattern))
    return top, context.shuffled(str(path.relative_to(top)) for path in paths)


def dump_cases(context, folders):
    top, names = names_in(context, folders, "*.d")
    yield from filter(None, (dump_case(top, name) for name in names))


def gas_cases(context):
    return dump_cases(context, GAS_FOLDERS)


def ld_cases(context):
    return dump_cases(context, LD_FOLDERS)


def tool_cases(context):
    yield from dump_cases(context, TOOL_FOLDERS)
    top, names = names_in(context, ["gas/elf", "ld-aarch64", "ld-elf", *TOOL_FOLDERS], "*.s")
    names = [name for name in names if is_usable(top / name)]
    for turn in count():
        for name in names:
            rng = context.random(f"{name}/{turn}")
            command, choices = rng.choice(TOOLS)
            chosen = rng.sample(choices.split(), min(len(choices.split()), rng.randint(1, 3)))
            tool = re.findall(r"(?:^|&& )([\w-]+)", command)[-1]
            assemble = f"as -I/corpus/{name.rpartition('/')[0]} {rng.choice(['', '-g'])} a.s -o a.o"
            script = f"{assemble} && {command.format(' '.join(chosen))}"
            files = {"a.s": read(top / name)}
            yield Case(f"{name}-{tool}-{turn}", script, [tool], files, "binutils")
