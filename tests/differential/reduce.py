"""Cuts lines from a case while it still shows its difference."""

import re
import tempfile
import time
from dataclasses import replace


def cut_lines(text, still_differs, deadline):
    """Tries to drop each half, then each quarter, and so on down to each line."""
    kept = re.findall(r"[^\n]*\n|[^\n]+", text)
    size = len(kept)
    while size > 1:
        size, start = (min(size, len(kept)) + 1) // 2, 0
        while start < len(kept) and time.monotonic() < deadline:
            rest = kept[:start] + kept[start + size :]
            if rest and still_differs("".join(rest)):
                kept = rest
                if size > 1 and len(kept) <= size:
                    break
            else:
                start += size
    return "".join(kept)


def reduce(runner, case, judgement, scratch_parent, seconds):
    deadline = time.monotonic() + seconds

    def still_differs(smaller):
        """With the same exit statuses, so that it does not slip into another fault."""
        with tempfile.TemporaryDirectory(dir=scratch_parent) as scratch:
            twins = runner.run(smaller, scratch, emulate=False)
            if twins.status != judgement.twins.status:
                return False
            emulated = runner.run(smaller, scratch, emulate=True)
        is_alike = emulated.status == judgement.emulated.status
        return is_alike and bool(twins.differs_in(emulated) & judgement.parts)

    def with_text(name, text):
        if name is None:
            return replace(case, script=text)
        return replace(case, files={**case.files, name: text})

    texts = {None: case.script, **case.files}
    for name in sorted(texts, key=lambda name: -texts[name].count("\n")):

        def check(text, name=name):
            return still_differs(with_text(name, text))

        case = with_text(name, cut_lines(texts[name], check, deadline))
    return case
