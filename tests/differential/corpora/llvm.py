"""The tests of Clang and lld. Their RUN lines give the commands; what checks those is left out."""

import re

from ..case import Case, lines, read

RELEASE = 22
TOOLS = f"/usr/lib/llvm-{RELEASE}"
ADDITIONS = (f"clang-{RELEASE}", f"lld-{RELEASE}")
FRONT_END = f"clang -cc1 -internal-isystem {TOOLS}/lib/clang/{RELEASE}/include -nostdsysteminc"
SUBSTITUTIONS = {
    "%clang_cc1": FRONT_END,
    "%clangxx": "clang++",
    "%clang ": "clang ",
    "%itanium_abi_triple": "aarch64-unknown-linux-gnu",
    "%ms_abi_triple": "aarch64-pc-windows-msvc",
    "%t": "/case/t",
}
MAKERS = re.compile(r"(not )?(clang|ld\.lld|llvm-mc|llvm-as|llvm-ar|echo|rm|mkdir|cd|cp)\b")
CHECKERS = re.compile(r"(not )?(FileCheck|llvm-(read|objdump|nm|dwarf)|grep|count|cmp|diff|ls)")
LARGE, MOST_COMMANDS = 12000, 6


def commands_of(text, folder, file):
    """None if the test needs a tool or a substitution that is not known here."""
    joined = "\n".join(re.findall(r"\bRUN: *(.*)", text)).replace("\\\n", " ")
    known = {**SUBSTITUTIONS, "%s": file, "%S": f"/corpus/{folder}", "%p": f"/corpus/{folder}"}
    commands = []
    for line in joined.splitlines():
        for mark, value in known.items():
            line = line.replace(mark, value)
        stages = line.split(" | ")
        while stages and CHECKERS.match(stages[-1].strip()):
            stages.pop()
        command = " | ".join(stages)
        if "%" in command or not all(MAKERS.match(stage.strip()) for stage in stages):
            return None
        commands += [re.sub(r"^not ", "! ", command)] if stages else []
    return commands[:MOST_COMMANDS]


def cases(context, patterns, tool):
    top = context.sources.folder("llvm")
    for path in context.shuffled(path for pattern in patterns for path in top.glob(pattern)):
        name, text = str(path.relative_to(top)), read(path)
        commands = commands_of(text, name.rpartition("/")[0], f"/case/{path.name}")
        if len(text) > LARGE or "Inputs/" in name or not any(tool in c for c in commands or []):
            continue
        script = lines([f"set -e; PATH={TOOLS}/bin:$PATH", *commands])
        yield Case(name, script, [tool], {path.name: text}, "llvm", additions=ADDITIONS)


def clang_cases(context):
    folders = ("CodeGen", "CodeGenCXX", "Sema", "SemaCXX", "Preprocessor", "Lexer", "AST")
    patterns = [f"clang/test/{folder}/**/*.{end}" for folder in folders for end in ("c", "cpp")]
    return cases(context, [*patterns, "clang/test/CodeGenCUDA/*.cu"], "clang")


def driver_cases(context):
    return cases(context, ["clang/test/Driver/*.c", "clang/test/Driver/*.cpp"], "clang")


def lld_cases(context):
    return cases(context, ["lld/test/ELF/**/*.s", "lld/test/ELF/lto/*.ll"], "lld")
