"""All that is done for one case: it is judged, then explained or reduced."""

import re
import time

from . import explained, finding
from .judge import DIFFERENT, EXPLAINED, TIMED_OUT, judge
from .reduce import reduce


def way_of(case, outcome):
    """Says "twin" only if each tool that the case is for ran, and never under qemu."""
    ways = [outcome.ways_of(tool) for tool in case.tools]
    if any("qemu" in way for way in ways):
        return "qemu"
    return "twin" if all(ways) else "none"


def try_case(runner, state, options, name, case):
    began = time.monotonic()
    judgement = judge(runner, case, state.scratch)
    result = {
        "name": name,
        "digest": case.digest(),
        "settings": state.settings,
        "verdict": judgement.verdict,
        "succeeded": case.has_succeeded(judgement.emulated),
        "way": "none" if judgement.verdict == TIMED_OUT else way_of(case, judgement.twins),
        "expressions": case.expressions,
        "seconds": round(time.monotonic() - began, 2),
        "notes": [],
    }
    if not result["succeeded"]:
        last = judgement.emulated.errors.decode(errors="replace").strip().split("\n")[-1]
        result["failure"] = f"status {judgement.emulated.status}: {last[:200]}"
    if judgement.verdict != DIFFERENT:
        return result
    if limits := explained.explain(name, judgement):
        return {**result, "verdict": EXPLAINED, "notes": [f"a limit: {', '.join(limits)}"]}

    smaller = reduce(runner, case, judgement, state.scratch, options.reduce)
    if smaller != case:
        check = judge(runner, smaller, state.scratch)
        smaller, judgement = (smaller, check) if check.verdict == DIFFERENT else (case, judgement)
    folder = state.folder / "differences" / re.sub(r"[^\w.+-]", "-", name)
    finding.save(folder, case, smaller, judgement, options)
    return {**result, "notes": [*finding.describe(judgement)[:24], f"repeat: {folder}/repeat"]}
