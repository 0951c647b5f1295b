"""The differences that are documented limits, from explained.ini."""

import configparser
import hashlib
import re
from pathlib import Path

from .finding import changed_lines

TEXT = (Path(__file__).parent / "explained.ini").read_text()
DIGEST = hashlib.sha256(TEXT.encode()).hexdigest()[:12]
LIMITS = configparser.ConfigParser(interpolation=None)
LIMITS.read_string(TEXT)


def limit_for(case_name, part, line):
    for name in LIMITS.sections():
        limit = LIMITS[name]
        asked = {"cases": case_name, "parts": part, "lines": line}
        if limit["reason"] and all(re.fullmatch(limit[key], asked[key]) for key in asked):
            return name
    return None


def explain(case_name, judgement):
    """The names of the limits that cover every changed line between them, or none."""
    names = {
        limit_for(case_name, part, line)
        for part in judgement.parts
        for line in changed_lines(judgement, part) or [""]
    }
    return [] if None in names else sorted(names)
