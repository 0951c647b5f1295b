"""gcc's test suite. Its directives choose options; what it expects of the output is not read."""

import re
import shlex
from dataclasses import replace
from fnmatch import fnmatch

from ..case import Case, read

TRIPLET = "aarch64-unknown-linux-gnu"
# Tests in these need several files, a plugin, a profile or another driver.
LEFT_OUT = re.compile(r"/(plugin|pch|lto|compat|modules|tree-prof|vmx|dfp|fixed-point|rtl|acle)/")
# Under emulation these take ten times as long as the usual test.
HEAVY_HEADER = re.compile(r'#\s*include\s*(<(?!c[a-z]+>|new>|typeinfo>)\w+>|.*(arm_|neon|sve))')
COMPILERS = {"gcc": "cc1", "g++": "cc1plus", "gfortran": "f951"}
LARGE = 5000
SHARE_OF_HEAVY = 0.02
LEVELS = ["-O0", "-O1", "-O2", "-O2", "-O3", "-Os", "-Og", "-Ofast"]
EXTRAS = ["-g", "-g", "-g3", "-fPIC", "-Wall -Wextra", "-funroll-loops", "-mcpu=neoverse-v1"]
EXTRAS += ["-fstack-protector-all", "-ffunction-sections", "-fsigned-char", "-fverbose-asm"]
# What the suite's driver gives the tests of a folder.
FOLDER_OPTIONS = {
    "vect": "-O2 -ftree-vectorize",
    "sve": "-march=armv8.2-a+sve",
    "sve2": "-march=armv8.5-a+sve2",
    "gomp": "-fopenmp",
    "goacc": "-fopenacc",
    "analyzer": "-fanalyzer",
    "asan": "-fsanitize=address",
    "coarray": "-fcoarray=single",
    "coroutines": "-std=c++20",
}


def applies(selector):
    """Reads only the machines that a selector names, and takes its other demands as met."""
    machines = re.findall(r"[\w?*\[\]]+-[\w*]+-[\w*.]+|\b(?:ia32|ilp32|x32)\b", selector)
    return not machines or any(fnmatch(TRIPLET, m) for m in machines) != ("!" in selector)


def directive_options(text):
    found = re.findall(r'\{\s*dg-(?:additional-)?options\s+"([^"]*)"(.*)', text)
    return [word for words, selector in found if applies(selector) for word in words.split()]


def make_case(top, name, rng, driver):
    is_cxx = driver == "g++"
    text, (folder, _, file) = read(top / name), name.rpartition("/")
    action = re.search(r"\{\s*dg-do\s+(\w+)(.*)", text)
    action, selector = action.groups() if action else ("run" if "execute" in name else "", "")
    is_heavy = len(text) > LARGE or HEAVY_HEADER.search(text)
    if not applies(selector) or "dg-additional-sources" in text:
        return None
    # These list variables by their addresses in the compiler, which change from run to run.
    if re.search(r"-g[cb]tf", text):
        return None
    if is_heavy and rng.random() > SHARE_OF_HEAVY:
        return None

    words = [driver, f"-I/corpus/{folder}", rng.choice(LEVELS)]
    for extra in rng.sample(EXTRAS, rng.randrange(3)):
        words += extra.split()
    for part in folder.split("/"):
        words += FOLDER_OPTIONS.get(part, "").split()
    if is_cxx and (standard := re.search(r"c\+\+(\d\d|2a)", selector)):
        words.append(f"-std=gnu++{standard[1]}")
    # Many tests save their temporaries only to read the assembly, and that would cost the twin.
    keeps_temporaries = rng.random() < 0.1
    words += [w for w in directive_options(text) if keeps_temporaries or "save-temps" not in w]
    words.append(file)
    tools = [COMPILERS[driver]]
    if action == "preprocess":
        words.append("-E")
    elif action in ("run", "link") and rng.random() < 0.3:
        words += ["-lm", *rng.choice([[], [], ["-static"], ["-flto"]])]
        tools.append("ld.bfd")
    else:
        words.append("-c" if action == "assemble" else rng.choice(["-S", "-c"]))
    # Without a seed, gcc marks these outputs with a random number or the time.
    if re.search(r"-flto|coverage|-fprofile|-fcompare-debug|-fopen(mp|acc)", " ".join(words)):
        words.append("-frandom-seed=1")
    statuses = (0, 1) if "dg-error" in text else (0,)
    return Case(name, shlex.join(words), tools, {file: text}, "gcc", statuses)


def cases(context, patterns, driver="gcc"):
    top = context.sources.folder("gcc")
    names = [str(path.relative_to(top)) for pattern in patterns for path in top.glob(pattern)]
    for name in context.shuffled(name for name in names if not LEFT_OUT.search(name)):
        chosen = "g++" if name.endswith(".C") else driver
        if case := make_case(top, name, context.random(name), chosen):
            yield case


def c_cases(context):
    return cases(context, ["gcc.dg/**/*.c", "gcc.c-torture/**/*.c", "c-c++-common/**/*.c"])


def cxx_cases(context):
    return cases(context, ["g++.dg/**/*.C", "c-c++-common/*.c"], driver="g++")


def aarch64_cases(context):
    return cases(context, ["gcc.target/aarch64/**/*.c", "g++.target/aarch64/**/*.C"])


def fortran_cases(context):
    patterns = [f"gfortran.dg/**/*.{ending}" for ending in ("f", "f90", "F90", "f03", "f08")]
    additions = () if context.runner.has_twin("gfortran") else ("gfortran",)
    return (replace(case, additions=additions) for case in cases(context, patterns, "gfortran"))


def header_cases(context):
    """Each test has a header to precompile. That is then removed, so the image has to serve."""
    top = context.sources.folder("gcc")
    for path in context.shuffled([*top.glob("gcc.dg/pch/*.c"), *top.glob("g++.dg/pch/*.C")]):
        driver, ending = ("gcc", ".h") if path.suffix == ".c" else ("g++", ".H")
        name, header = str(path.relative_to(top)), path.stem + ending
        if not path.with_suffix(f"{ending}s").exists():
            continue
        files = {path.name: read(path), header: read(path.with_suffix(f"{ending}s"))}
        rng = context.random(name)
        words = [driver, "-I.", f"-I/corpus/{name.rpartition('/')[0]}", rng.choice(LEVELS)]
        words += rng.choice([[], ["-g"], ["-g3"]])
        first, second = (
            shlex.join([*words, *directive_options(files[file]), file])
            for file in (header, path.name)
        )
        script = f"{first} && rm {header} && {second} -S; status=$?; rm -f *.gch; exit $status"
        statuses = (0, 1) if "dg-error" in files[path.name] else (0,)
        yield Case(name, script, [COMPILERS[driver]], files, "gcc", statuses)
