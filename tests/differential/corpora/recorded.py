"""Suites that Perl drives. A native Perl records their commands once, and each is a case."""

import re

from ..case import Case, read, read_tree

# These wait, or race by design.
MAKE_LEFT_OUT = re.compile(r"sleep|#HELPER#|(^|\s)-[jlO]|\bkill\b|\bload\b|guile")


def records(context, name, recorder, pattern):
    """A record is a folder with the files `command` and `status`, and the folder `files`."""
    top = context.sources.recorded(name, recorder, pattern)
    for folder in context.shuffled(top.iterdir()):
        statuses = (0, int(read(folder / "status")))
        yield folder.name, read(folder / "command"), read_tree(folder / "files"), statuses


def make_cases(context):
    for name, command, files, statuses in records(context, "make", "record-make.pl", "scripts/*/*"):
        if not any(MAKE_LEFT_OUT.search(text) for text in (command, *files.values())):
            yield Case(name, command, ["make"], files, statuses=statuses)


def table_cases(context, source, pattern):
    for name, record, files, statuses in records(context, source, "record-table.pl", pattern):
        tool, _, command = record.partition("\n")
        if "\0" not in command and context.runner.has_twin(tool):
            yield Case(name, command, [tool], files, statuses=statuses)
