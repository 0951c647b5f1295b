"""A difference as people read it: its lines, and the folder that repeats it."""

import difflib
import shlex
import shutil
from pathlib import Path

from .case import encode

LAUNCHER = Path(__file__).resolve().parents[2] / "scripts" / "differential"
MOST_LINES_MATCHED = 5000


def changed_lines(judgement, part):
    """Those of the emulated run begin with -, and those of the run with twins with +."""
    old, new = (side.parts.get(part) for side in (judgement.emulated, judgement.twins))
    if old is None or new is None:
        return ["+only with twins" if old is None else "-only under emulation"]
    if old.startswith((b"\x7fELF", b"!<arch>")):
        first = next((i for i, (a, b) in enumerate(zip(old, new)) if a != b), len(old))
        return [f"-{len(old)} bytes", f"+{len(new)} bytes, others from byte {first} on"]
    old, new = (data.decode(errors="backslashreplace").split("\n") for data in (old, new))
    if len(old) == len(new) > MOST_LINES_MATCHED:
        return [line for a, b in zip(old, new) if a != b for line in (f"-{a}", f"+{b}")]
    hunks = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
    return [line for line in hunks if not line.startswith("@@")]


def describe(judgement, most=8):
    text = []
    for part in sorted(judgement.parts):
        text.append(f"{part} differs (- emulated, + with twins)")
        text += [f"  {line[:200]}" for line in changed_lines(judgement, part)[:most]]
    return text


def save(folder, original, reduced, judgement, options):
    shutil.rmtree(folder, ignore_errors=True)
    reduced.save(folder)
    original.save(folder / "original")
    for side, outcome in (("emulated", judgement.emulated), ("twins", judgement.twins)):
        (folder / side).mkdir()
        for part in judgement.parts & outcome.parts.keys():
            name = part.replace("/", "-").replace(" ", "-")[:200]
            (folder / side / name).write_bytes(outcome.parts[part])
    (folder / "difference").write_bytes(encode("\n".join(describe(judgement, 200)) + "\n"))
    command = shlex.join([str(LAUNCHER), "--box", options.box, "--state", str(options.state)])
    (folder / "repeat").write_text(f'#!/bin/sh\nexec {command} --repeat "$(dirname "$0")"\n')
    (folder / "repeat").chmod(0o755)
