"""Decides whether the twins changed a case's result."""

import tempfile
from dataclasses import dataclass, field

from .runner import Outcome

SAME, DIFFERENT, EXPLAINED = "same", "different", "explained"
UNSTABLE, TIMED_OUT = "unstable", "timed out"
MOST_CONTROL_RUNS = 4


@dataclass
class Judgement:
    verdict: str
    twins: Outcome
    emulated: Outcome
    parts: set = field(default_factory=set)  # those that the twins changed


def judge(runner, case, scratch_parent):
    """A part that differs between emulated runs is not the twins' doing, but the others may be.

    The run with twins lies between two emulated ones, so a clock that it reads has moved between
    those too. The later ones get other process ids, since qemu's threads use some up.
    """
    with tempfile.TemporaryDirectory(dir=scratch_parent) as scratch:
        emulated = runner.run(case, scratch, emulate=True)
        if emulated.timed_out:
            return Judgement(TIMED_OUT, emulated, emulated)
        twins = runner.run(case, scratch, emulate=False)
        parts = twins.differs_in(emulated)
        if not parts:
            return Judgement(SAME, twins, emulated)

        again = None
        for turn in range(1, MOST_CONTROL_RUNS + 1):
            control = runner.run(case, scratch, emulate=True, skipped_pids=turn)
            if control.timed_out:
                return Judgement(TIMED_OUT, twins, emulated)
            parts -= control.differs_in(emulated)
            # A file with a random name: each run has one that no other has.
            if control.parts.keys() != emulated.parts.keys():
                parts &= emulated.parts.keys()
            if not parts:
                return Judgement(UNSTABLE, twins, emulated)
            # Twins that do not repeat themselves may have met a race that emulation has too.
            again = again or runner.run(case, scratch, emulate=False)
            if parts - again.differs_in(twins):
                break
        return Judgement(DIFFERENT, twins, emulated, parts)
