"""The results so far, kept apart for each build of crossbox and each box."""

import fcntl
import json
import shutil

from .crossbox import Broken
from .judge import DIFFERENT, EXPLAINED


class State:
    def __init__(self, folder, settings):
        """A difference is tried again if the settings that explain and reduce it have changed."""
        self.folder, self.settings = folder, settings
        self.scratch = folder / "scratch"
        folder.mkdir(parents=True, exist_ok=True)
        self.file = (folder / "results.jsonl").open("a+")
        try:
            fcntl.flock(self.file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Broken(f"another run uses {folder}; wait, or give another --state") from None
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)

        self.file.seek(0)
        text = self.file.read()
        # A run that was killed may have left half a line.
        whole = text[: text.rfind("\n") + 1]
        self.file.truncate(len(whole))
        self.results = {result["digest"]: result for result in map(json.loads, whole.splitlines())}

    def find(self, case):
        result = self.results.get(case.digest())
        if not result or result["verdict"] not in (DIFFERENT, EXPLAINED):
            return result
        return result if result["settings"] == self.settings else None

    def add(self, result):
        self.file.write(json.dumps(result) + "\n")
        self.file.flush()
