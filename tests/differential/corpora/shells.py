"""bash's suite. dash has none, and gets those of bash's scripts that keep to POSIX."""

import re

from ..case import Case, read
from .scripts import with_box_locale

# These wait, race, or need a terminal.
LEFT_OUT = re.compile(r"(?m)\bsleep\b|/dev/tty|\bcoproc\b|read .*-t|[^&>]&$|\{THIS_SH\} .*-i")
NOT_POSIX = re.compile(
    r"\[\[|(^|[^$])\(\(|=\(|<<<|&>|[<>]\(|\$'|\$\{[!#]?\w+(\[|/|:[ \d]|\^|,|@)|\$\{!"
    r"|\b(declare|typeset|shopt|let|function|source|select|mapfile|builtin|enable|history|posix)\b",
    re.MULTILINE,
)
# Each of these is a case of its own.
RUNS_ANOTHER = re.compile(r"^\$\{?THIS_SH\}? +\./[\w-]+\.sub *$", re.MULTILINE)


def cases(context, shell):
    top = context.sources.folder("bash") / "tests"
    for path in context.shuffled([*top.glob("*.tests"), *top.glob("*.sub")]):
        text = with_box_locale(RUNS_ANOTHER.sub(":", read(path)))
        code = re.sub(r"(?m)^#.*", "", text)
        if LEFT_OUT.search(code) or (shell == "dash" and NOT_POSIX.search(code)):
            continue
        named = {top / name for name in re.findall(r"\./([\w.-]+)", code)}
        files = {other.name: read(other) for other in sorted(named) if other.is_file()}
        files[path.name] = text
        script = f"PATH=/guest/bin:$PATH TMPDIR=/tmp THIS_SH=/bin/{shell} {shell} ./{path.name}"
        # A script's status is that of its last command, which is often meant to fail.
        yield Case(path.name, script, [shell], files, statuses=(0, 1, 2))


def bash_cases(context):
    return cases(context, "bash")


def dash_cases(context):
    return cases(context, "dash")
