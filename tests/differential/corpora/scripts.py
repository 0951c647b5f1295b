"""The suites of sed, grep, gzip and coreutils: their shell scripts, and the rows of their tables."""

import re
import shlex
from itertools import chain, zip_longest

from ..case import Case, read
from .recorded import table_cases

# These wait, race, take long, or need what a box lacks.
LEFT_OUT = re.compile(
    r"expensive_|require_(?!en_utf8|compiled_in|timeout|pcre)|ulimit|sleep|retry_delay|mkfifo"
    r"|gcc_shared|other-fs|truncate|seek=|getlimits|user_time_|\$PERL|\$AWK|\$\{AWK|/dev/u?random"
    r"|\d{4,}\)|seq \d{4,}|get-mb-cur-max|--preserve-root|built_programs|deep|[^&>]&$",
    re.MULTILINE,
)
FIRST_LINE = re.compile(r'^\. "\$\{srcdir=\.\}[\w/]*/init\.sh"', re.MULTILINE)
# It starts grep thousands of times.
TOO_SLOW = "hangul-syllable"
ENVIRONMENT = "LC_ALL=C LOCALE_FR_UTF8=C.UTF-8 LOCALE_FR=none abs_top_srcdir=/corpus"


def with_box_locale(text):
    """A box has no locale but C and C.UTF-8."""
    return re.sub(r"\b(en_US|fr_FR|ru_RU)\.(UTF-8|utf8)", "C.UTF-8", text)


def script_cases(context, source, pattern):
    top = context.sources.folder(source)
    for path in context.shuffled(path for path in top.glob(pattern) if path.is_file()):
        text = re.sub(r"\A(#.*\n|\n)+", "", read(path))
        if not FIRST_LINE.search(text) or LEFT_OUT.search(text) or path.name == TOO_SLOW:
            continue
        named = re.search(r"^print_ver_ (\w+)", text, re.MULTILINE)
        tool = named[1] if named else source
        if not context.runner.has_twin(tool):
            continue
        text = with_box_locale(FIRST_LINE.sub(". /guest/init.sh", text))
        folder = "/corpus/tests" if source in ("grep", "gzip") else "/corpus"
        variables = f"{ENVIRONMENT} srcdir={folder} abs_srcdir={folder}"
        script = f"mkdir t && cd t && {variables} SUITE_FUNCTIONS={folder}/init.cfg sh ../test.sh"
        yield Case(str(path.relative_to(top)), script, [tool], {"test.sh": text}, source)


def pattern_cases(context):
    """A row is STATUS@PATTERN@LINE."""
    top = context.sources.folder("grep") / "tests"
    rows = [
        (f"{table}-{number}", option, row.split("@"))
        for table, option in (("bre", "-G"), ("ere", "-E"), ("spencer1", "-E"))
        for number, row in enumerate(read(top / f"{table}.tests").split("\n"))
        if re.match(r"\d@.*@", row)
    ]
    for name, option, (status, pattern, line, *_) in context.shuffled(rows):
        script = f"grep -ob {option} -e {shlex.quote(pattern)} input"
        yield Case(name, script, ["grep"], {"input": f"{line}\n"}, statuses=(0, int(status)))


def in_turn(*sequences):
    return filter(None, chain.from_iterable(zip_longest(*sequences)))


def sed_cases(context):
    scripts = script_cases(context, "sed", "testsuite/*.sh")
    return in_turn(scripts, table_cases(context, "sed", "testsuite/*.pl"))


def grep_cases(context):
    return in_turn(script_cases(context, "grep", "tests/*"), pattern_cases(context))


def gzip_cases(context):
    return script_cases(context, "gzip", "tests/*")


def coreutils_cases(context):
    rows = table_cases(context, "coreutils", "tests/*/*.pl")
    return in_turn(script_cases(context, "coreutils", "tests/*/*.sh"), rows, rows, rows)
