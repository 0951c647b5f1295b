"""Tests that others wrote. A box file in boxes/ fetches each set, and the state folder keeps it."""

import hashlib
import shutil
import threading
from functools import cached_property
from pathlib import Path

HERE = Path(__file__).parent
GUEST = HERE / "guest"


class Sources:
    def __init__(self, crossbox, folder, box):
        self.crossbox = crossbox
        self.box = box
        self.top = folder
        folder.mkdir(exist_ok=True)
        self.known = {}
        self.lock = threading.Lock()

    @cached_property
    def gcc_release(self):
        """Debian 13 has the sources of gcc 12 and later."""
        printed = self.crossbox.output_of(["run", "--box", self.box, "--", "gcc", "-dumpversion"])
        return max(int(printed.split(b".")[0]), 12)

    def recipe(self, name):
        text = (HERE / "boxes" / f"{name}.ini").read_text()
        return text.replace("@GCC@", str(self.gcc_release)) if "@GCC@" in text else text

    def run(self, name, command, folder):
        """Runs a native command in the source's own box, with the folder at /out."""
        # Copies, since crossbox writes a lock beside a box file.
        (self.top / "boxes").mkdir(exist_ok=True)
        for each in ("unpacker", name):
            box = self.top / "boxes" / f"{each}.ini"
            box.write_text(self.recipe(each))
        return self.crossbox.output_of(
            ["run", "--box", box, "--exec=trace", "--timeout", "900", "--pids", "256"]
            + ["--memory", "4G", "--ro-bind", GUEST, "/guest", "--bind", folder, "/out"]
            + ["--chdir", "/out", "--", "sh", "-c", command]
        )

    def folder(self, name):
        with self.lock:
            if name not in self.known:
                self.known[name] = self.fetch(name)
            return self.known[name]

    def fetch(self, name):
        digest = hashlib.sha256(self.recipe(name).encode()).hexdigest()
        folder = self.top / f"{name}-{digest[:12]}"
        if not folder.exists():
            print(f"# fetching the tests of {name}", flush=True)
            partial = folder.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            self.run(name, "cp -R /corpus/. .", partial)
            partial.rename(folder)
        return folder

    def recorded(self, name, recorder, pattern):
        """The folder into which guest/RECORDER has written the commands of a suite in Perl."""
        digest = hashlib.sha256((GUEST / recorder).read_bytes()).hexdigest()
        folder = self.folder(name).with_suffix(f".{digest[:12]}")
        if not folder.exists():
            partial = folder.with_suffix(".recording")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            each = f'(cd "$(mktemp -d)" && timeout 20 perl /guest/{recorder} "$test") || :'
            self.run(name, f"for test in /corpus/{pattern}; do {each}; done", partial)
            partial.rename(folder)
        return folder
