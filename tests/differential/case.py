"""A case: a script, and the files that it starts with. Text holds any byte, as a path does."""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass, field

INPUT_TIME = 1_700_000_000
# A failure with one of these says that the case was set up wrongly, and little about a tool.
MISSING = re.compile(
    rb"fatal error: .*No such file|unrecognized (command-line )?option|cannot find|can't open"
    rb"|cannot open|No rule to make target"
)
NEVER_RAN = re.compile(rb": (command |inaccessible or )?not found$|: Syntax error: ", re.MULTILINE)


def encode(text):
    return text.encode("utf-8", "surrogateescape")


def decode(data):
    return data.decode("utf-8", "surrogateescape")


def read(path):
    return decode(path.read_bytes())


def lines(items):
    return "".join(f"{item}\n" for item in items)


@dataclass(frozen=True)
class Case:
    name: str
    script: str
    tools: list  # the twins that it is meant to try
    files: dict = field(default_factory=dict)
    source: str = ""  # the fetched tests that it sees at /corpus
    statuses: tuple = (0,)  # those with which it has done what it is for
    expressions: int = 0
    additions: tuple = ()  # for --with

    def digest(self):
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:24]

    def has_succeeded(self, outcome):
        if outcome.status not in self.statuses or NEVER_RAN.search(outcome.errors):
            return False
        return outcome.status == 0 or not MISSING.search(outcome.errors)

    def write_files(self, folder):
        folder.mkdir()
        for name, text in self.files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(encode(text))
        for path in [folder, *folder.rglob("*")]:
            os.utime(path, (INPUT_TIME, INPUT_TIME))

    def save(self, folder):
        folder.mkdir(parents=True)
        self.write_files(folder / "files")
        (folder / "script").write_bytes(encode(self.script))
        facts = {"name": self.name, "tools": self.tools, "source": self.source}
        facts["additions"] = self.additions
        (folder / "case.json").write_text(json.dumps(facts) + "\n")

    @classmethod
    def load(cls, folder):
        facts = json.loads((folder / "case.json").read_text())
        return cls(script=read(folder / "script"), files=read_tree(folder / "files"), **facts)


def read_tree(top):
    paths = sorted(path for path in top.rglob("*") if path.is_file())
    return {str(path.relative_to(top)): read(path) for path in paths}
