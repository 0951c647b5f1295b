"""Runs cases with twins and with --emulate, and compares all that they make. Prints TAP."""

import argparse
import hashlib
import math
import os
import signal
import sys
import time
from pathlib import Path

from . import explained, finding
from .case import Case, read_tree
from .catalogue import CORPORA, Context
from .crossbox import Broken, Crossbox, Stopped
from .judge import DIFFERENT, judge
from .report import Report, note
from .runner import Runner
from .schedule import Progress, run_all
from .sources import GUEST, Sources
from .state import State
from .trial import try_case

PROJECT = Path(__file__).resolve().parents[2]
BY_NAME = {corpus.name: corpus for corpus in CORPORA}


def positive(text):
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is no number above 0")
    return int(text)


def corpus_choice(text):
    name, has_count, count = text.partition("=")
    if name not in BY_NAME:
        raise argparse.ArgumentTypeError(f"no corpus '{name}'; there are {', '.join(BY_NAME)}")
    return name, positive(count) if has_count else None


def parse_options():
    parser = argparse.ArgumentParser(
        prog="scripts/differential",
        description=__doc__,
        epilog=f"Corpora: {' '.join(f'{c.name}={c.full}' for c in CORPORA)}. "
        "CROSSBOX_BUILD names the folder of the crossbox to test.",
    )
    add, seconds = parser.add_argument, {"type": float, "metavar": "SECONDS"}
    add("corpora", nargs="*", type=corpus_choice, metavar="CORPUS[=COUNT]", help="default: all")
    add("--seed", type=int, default=1, metavar="N", help="picks the cases; default: 1")
    add("--budget", default=math.inf, help="start no case after this time", **seconds)
    add("--quick", action="store_true", help="a few cases, with small downloads")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), metavar="N",
        help="cases at a time; default: one a processor")
    add("--box", default="cuda13.0", metavar="NAME|FILE", help="default: cuda13.0")
    add("--state", type=Path, default=PROJECT / "build-differential", metavar="DIR",
        help="keeps corpora, results and differences; default: build-differential")
    add("--timeout", type=positive, default=120, metavar="SECONDS",
        help="for one run of a case; default: 120")
    add("--reduce", default=120, help="for reducing one difference; default: 120", **seconds)
    add("--repeat", type=Path, metavar="DIR", help="run only the case that a difference left there")
    options = parser.parse_intermixed_args()
    options.state = options.state.resolve()
    if os.path.isfile(options.box):
        options.box = os.path.abspath(options.box)
    if options.repeat and not (options.repeat / "case.json").is_file():
        parser.error(f"{options.repeat} holds no case; name a folder below differences/")
    return options


def chosen_counts(options):
    if not options.corpora:
        return {c.name: c.quick if options.quick else c.full for c in CORPORA}
    return {
        name: count or (max(BY_NAME[name].quick, 1) if options.quick else BY_NAME[name].full)
        for name, count in options.corpora
    }


def repeat(runner, options):
    judgement = judge(runner, Case.load(options.repeat), options.state)
    print("\n".join([*finding.describe(judgement, 200), judgement.verdict]))
    return int(judgement.verdict == DIFFERENT)


def compare(crossbox, runner, options):
    deadline = time.monotonic() + options.budget
    box_text = Path(options.box).read_text(errors="replace") if os.path.isfile(options.box) else ""
    identity = repr((crossbox.digest(), options.box, box_text, runner.box_id, read_tree(GUEST)))
    folder = options.state / hashlib.sha256(identity.encode()).hexdigest()[:12]
    state = State(folder, settings=f"{explained.DIGEST} {options.reduce}")
    context = Context(options.seed, runner.sources, runner)
    progresses = [
        Progress(BY_NAME[name], count, BY_NAME[name].cases(context))
        for name, count in chosen_counts(options).items()
        if count
    ]

    def work(name, case):
        result = try_case(runner, state, options, name, case)
        crossbox.check_unchanged()
        return result

    report = Report()
    note(f"seed {options.seed}, box {options.box}, results in {state.folder}")
    try:
        run_all(progresses, state, work, report, options.jobs, deadline, crossbox.stop)
    finally:
        report.close(progresses)
    return int(report.failures > 0)


def main():
    options = parse_options()
    sys.stdout.reconfigure(errors="backslashreplace")
    try:
        (options.state / "empty").mkdir(parents=True, exist_ok=True)
        build = Path(os.environ.get("CROSSBOX_BUILD") or PROJECT / "build").resolve()
        crossbox = Crossbox(build, options.state / "empty")
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: crossbox.stop())
        sources = Sources(crossbox, options.state / "corpora", options.box)
        runner = Runner(crossbox, sources, options.box, options.timeout)
        return repeat(runner, options) if options.repeat else compare(crossbox, runner, options)
    except Stopped:
        return 130
    except (Broken, OSError) as error:
        print(f"Bail out! {error}")
        return 2


sys.exit(main())
