"""The suites of m4, mawk, Perl, dpkg, file and Texinfo."""

import re

from ..case import Case, lines, read

# These start Perl again and again, wait, or look at the process itself.
PERL_LEFT_OUT = re.compile(r"fresh_perl|run_multiple_progs|runperl|watchdog|\b(sleep|alarm|fork|syscall|times?)\b")
PERL_FOLDERS = re.compile(r"set_up_inc\b[^;]*;|@INC *= [^;]*;|chdir '?t'?[^;]*;")


def m4_cases(context):
    top = context.sources.folder("m4")
    for path in context.shuffled(top.glob("checks/[0-9]*")):
        text = read(path)
        if "temp" in text:
            continue
        status, options = re.search(r"expected status: (\d+)\n.*extra options: (.*)", text).groups()
        script = f"M4PATH=/corpus/examples m4 -d {options} - <input"
        yield Case(path.name, script, ["m4"], {"input": text}, "m4", (0, int(status)))


def mawk_cases(context):
    top = context.sources.folder("mawk")
    pairs = [(program, data) for program in top.glob("*/*.awk") for data in top.glob("test/*.dat")]
    for program, data in context.shuffled(pairs):
        script = f"mawk -f program /corpus/test/{data.name}"
        yield Case(f"{program.name}-{data.name}", script, ["mawk"], {"program": read(program)}, "mawk", (0, 1, 2))


def perl_cases(context):
    """Each runs under the name of a tool, which the twin serves."""
    top = context.sources.folder("perl") / "t"
    for path in context.shuffled(path for name in ("op", "comp", "uni", "io") for path in top.glob(f"{name}/*.t")):
        text = read(path)
        if PERL_LEFT_OUT.search(text) or len(text) > 60_000:
            continue
        script = "cp test.t /usr/bin/dh_test && ln -s /corpus/t/*.pl /corpus/t/lib . && PERL_HASH_SEED=0 perl /usr/bin/dh_test"
        yield Case(str(path.relative_to(top)), script, ["perl"], {"test.t": PERL_FOLDERS.sub("1;", text)}, "perl")


def dpkg_cases(context):
    top = context.sources.folder("dpkg") / "tests"
    for path in context.shuffled(top.glob("t-*")):
        script = (
            f"cp -Rp /corpus/tests/*.mk /corpus/tests/dpkg* /corpus/tests/{path.name} . && "
            "mkdir -p dpkgdb/updates && touch dpkgdb/status && "
            f"SOURCE_DATE_EPOCH=1 make -C {path.name} build test-case"
        )
        yield Case(path.name, script, ["dpkg", "dpkg-deb"], source="dpkg")


def file_cases(context):
    """Its own samples, and then the files of other suites, a hundred at a time."""
    for path in context.shuffled(context.sources.folder("file").glob("tests/*.testfile")):
        script = "; ".join(f"file {options} /corpus/tests/{path.name}" for options in ("", "-k", "--mime", "--extension"))
        yield Case(path.name, script, ["file"], source="file")
    top = context.sources.folder("perl")
    paths = context.shuffled(f"/corpus/{path.relative_to(top)}" for path in top.rglob("*") if path.is_file())
    for start in range(0, len(paths), 100):
        yield Case(f"perl-{start}", "file -f list", ["file"], {"list": lines(paths[start : start + 100])}, "perl")


def texinfo_cases(context):
    top = context.sources.folder("texinfo")
    for path in context.shuffled(path for path in top.rglob("*.texi") if path.stat().st_size < 30_000):
        name = str(path.relative_to(top))
        options = context.random(name).choice(["", "", "--html", "--plaintext", "--xml", "--docbook"])
        script = f"PERL_HASH_SEED=0 makeinfo --force -c TEST=1 {options} /corpus/{name} -o out"
        yield Case(name, script, ["perl"], source="texinfo", statuses=(0, 1), additions=("texinfo",))
