"""Takes cases from the corpora in step, so that a run that is cut short has tried them all."""

import time
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from itertools import islice

from .judge import TIMED_OUT, UNSTABLE


def counts(result):
    return result["succeeded"] and result["verdict"] not in (TIMED_OUT, UNSTABLE)


class Progress:
    """A corpus is done with the first `wanted` cases that count, however many jobs there are."""

    def __init__(self, corpus, wanted, cases):
        self.corpus, self.wanted = corpus, wanted
        # A generator has no end, even if none of its cases works in this box.
        self.cases = islice(cases, 4 * wanted + 10)
        self.results = []
        self.counted = self.running = 0
        self.is_used_up = False

    def needs_more(self):
        return not self.is_used_up and self.counted + self.running < self.wanted

    def share_done(self):
        return (self.counted + self.running) / self.wanted

    def add(self, result):
        self.results.append(result)
        self.counted += counts(result)


def run_all(progresses, state, try_case, report, jobs, deadline, stop):
    running = {}

    def start_next():
        waiting = [progress for progress in progresses if progress.needs_more()]
        if not waiting:
            return False
        progress = min(waiting, key=Progress.share_done)
        case = next(progress.cases, None)
        if case is None:
            progress.is_used_up = True
        elif result := state.find(case):
            progress.add(result)
            report.case(result, is_resumed=True)
        elif time.monotonic() < deadline:
            progress.running += 1
            running[pool.submit(try_case, f"{progress.corpus.name}/{case.name}", case)] = progress
        else:
            progresses.remove(progress)
        return True

    progresses = list(progresses)
    with ThreadPoolExecutor(jobs) as pool:
        try:
            while True:
                while len(running) < jobs and start_next():
                    pass
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    progress, result = running.pop(future), future.result()
                    progress.running -= 1
                    state.add(result)
                    progress.add(result)
                    report.case(result, is_resumed=False)
        finally:
            stop()
