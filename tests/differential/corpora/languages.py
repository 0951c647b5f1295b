"""The tests of Go's and Rust's compilers. They are compiled and linked, and not run."""

import re

from ..case import Case, read

GO_TOOLS = "export GOARCH=arm64 PATH=$(echo /usr/lib/go-*/pkg/tool/linux_arm64):$PATH"
RUST_LEFT_OUT = re.compile(r"#!\[(cfg_attr.*)?feature|aux-|proc-macro|compile-flags|revisions|only-|needs-|^mod \w+;", re.MULTILINE)


def go_cases(context):
    top = context.sources.folder("go") / "test"
    for path in context.shuffled(top.rglob("*.go")):
        text = read(path) if path.is_file() else ""
        kind = re.match(r"// (run|compile)\n", text)
        if not kind or len(text) > 30_000:
            continue
        script = f"{GO_TOOLS}; compile -p main a.go" + (" && link a.o" if kind[1] == "run" else "")
        yield Case(str(path.relative_to(top)), script, ["compile"], {"a.go": text}, additions=("golang-go",))


def rust_cases(context):
    top = context.sources.folder("rust") / "ui"
    for path in context.shuffled(top.rglob("*.rs")):
        text = read(path) if path.is_file() else ""
        if "run-pass" not in text or RUST_LEFT_OUT.search(text) or "auxiliary" in path.parts:
            continue
        name = str(path.relative_to(top))
        edition = re.search(r"edition: *(\d+)", text)
        options = context.random(name).choice(["", "-O", "-g -O", "--crate-type=lib -g --emit=link,metadata,dep-info"])
        script = f"rustc --edition={edition[1] if edition else 2015} {options} a.rs"
        yield Case(name, script, ["rustc"], {"a.rs": text}, additions=("rustc-web",))


def macro_cases(context):
    top = context.sources.folder("rust") / "ui" / "proc-macro"
    for path in context.shuffled(top.glob("*.rs")):
        text = read(path)
        names = re.findall(r"^//@ proc-macro: *(\S+)", text, re.MULTILINE)
        if not names or not re.search(r"(check|build|run)-pass", text) or re.search("aux-|revisions", text):
            continue
        files = {name: read(top / "auxiliary" / name) for name in names}
        edition = re.search(r"edition: *(\d+)", text)
        steps = [f"rustc --edition=2021 --crate-type=proc-macro --extern proc_macro {name}" for name in names]
        steps += [f"rustc --edition={edition[1] if edition else 2015} -L . -g --crate-type=lib a.rs", "rm *.so"]
        script = "export RUSTC_BOOTSTRAP=1; " + " && ".join(steps)
        yield Case(path.name, script, ["rustc"], {**files, "a.rs": text}, additions=("rustc-web",))
