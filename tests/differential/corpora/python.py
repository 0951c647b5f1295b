"""CPython's tests, a module a case. A setup.py runs them, since the twin serves only a build."""

import re

from ..case import Case, read

# These race, or stop the twin with a message, which tests/rules/python.bats covers.
LEFT_OUT = re.compile(
    r"\b(import|from) (ctypes|socket|subprocess|multiprocessing|signal|asyncio|tkinter|curses)\b"
    r"|import_module\(.(ctypes|_tkinter|curses)|sleep\(|script_helper"
)
LARGE = 120000
# Debian's stable suites have the sources of two releases. The others take the nearest.
TESTS = dict.fromkeys(["python3.10", "python3.11", "python3.12"], "python3.11")
TESTS |= dict.fromkeys(["python3.13", "python3.14", "python3.14t"], "python3.13")
RUNNER = """\
import random, re, sys, unittest
sys.path.insert(0, "/corpus")
random.seed(1)
import test.support
test.support.use_resources = []
class Result(unittest.TestResult):
    def addSuccess(self, case):
        print("ok", case.id())
result = Result()
unittest.defaultTestLoader.loadTestsFromName("test.@NAME@").run(result)
for case, why in result.errors + result.failures + result.skipped:
    print("not ok", case.id(), re.sub("0x[0-9a-f]+", "", why.strip().rpartition("\\n")[2]))
sys.exit(result.testsRun == len(result.skipped) + len(result.errors))
"""


def cases(context, program):
    source = TESTS[program]
    for path in context.shuffled((context.sources.folder(source) / "test").glob("test_*.py")):
        text = read(path)
        if len(text) > LARGE or LEFT_OUT.search(text):
            continue
        script = f"PYTHONHASHSEED=1 {program} -B setup.py"
        files = {"setup.py": RUNNER.replace("@NAME@", path.stem)}
        yield Case(path.stem, script, [program], files, source)
