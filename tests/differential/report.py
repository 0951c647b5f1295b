"""TAP, and the closing table."""

from .judge import DIFFERENT, EXPLAINED, SAME, TIMED_OUT, UNSTABLE
from .schedule import counts

SKIPPED = {UNSTABLE: "it differs from itself", TIMED_OUT: "it timed out under emulation"}
COLUMNS = {
    "compared": lambda result: result["verdict"] in (SAME, DIFFERENT, EXPLAINED),
    "succeeded": counts,
    "as twin": lambda result: counts(result) and result["way"] == "twin",
    "to qemu": lambda result: counts(result) and result["way"] == "qemu",
    "different": lambda result: result["verdict"] == DIFFERENT,
    "explained": lambda result: result["verdict"] == EXPLAINED,
    "unstable": lambda result: result["verdict"] == UNSTABLE,
    "timed out": lambda result: result["verdict"] == TIMED_OUT,
    "seconds": lambda result: result["seconds"],
}


def note(text):
    for line in text.split("\n"):
        print(f"# {line}", flush=True)


def row(title, cells):
    note(f"{title:<26}" + "".join(f"{cell:>10}" for cell in cells))


def sums(results, weight=lambda result: 1):
    return [round(sum(of(r) * weight(r) for r in results)) for of in COLUMNS.values()]


class Report:
    def __init__(self):
        self.number = self.failures = self.resumed = 0

    def line(self, is_ok, text):
        self.number += 1
        self.failures += not is_ok
        print(f"{'ok' if is_ok else 'not ok'} {self.number} differential: {text}", flush=True)

    def case(self, result, is_resumed):
        self.resumed += is_resumed
        reason = SKIPPED.get(result["verdict"])
        skip = f" # SKIP {reason}" if reason else ""
        self.line(result["verdict"] != DIFFERENT, result["name"] + skip)
        if "failure" in result and not reason:
            note(f"not counted, for it fails under emulation with {result['failure']}")
        for text in result["notes"]:
            note(text)

    def close(self, progresses):
        groups = {}
        for progress in progresses:
            groups.setdefault(progress.corpus.group, []).extend(progress.results)
            if progress.is_used_up and progress.counted < progress.wanted:
                have = f"{progress.counted} cases that work, of {progress.wanted} wanted"
                self.line(False, f"{progress.corpus.name} has only {have}")
        row("corpus", COLUMNS)
        for progress in progresses:
            row(progress.corpus.name, sums(progress.results))
        for group, results in groups.items():
            row(f"all {group}", sums(results))
        device = [r for results in groups.values() for r in results if r["expressions"]]
        if device:
            row("device expressions", sums(device, lambda result: result["expressions"])[:4])
        if self.resumed:
            note(f"results from earlier runs of this build: {self.resumed}")
        if any(progress.needs_more() or progress.running for progress in progresses):
            note("stopped early; the same command goes on from here")
        print(f"1..{self.number}", flush=True)
