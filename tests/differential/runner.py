"""Runs a case once, with twins or without, and gathers all that it made."""

import os
import re
import stat
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .case import decode, encode
from .crossbox import Broken
from .sources import GUEST

STATS_HEAD = re.compile(rb"program +how +runs +own CPU +elapsed\n")
# Macros run under qemu for the twin.
STATS_ROW = re.compile(rb"^(?!rustc:macros )(.+?)(?::\S+)? +(twin|qemu) +\d+ ", re.MULTILINE)
EMULATED_NOTE = re.compile(rb"crossbox: note: .* ran emulated for .*\n")
TIMED_OUT = 124
# In blocks of 512 bytes. It also holds for what a case prints.
LARGEST_FILE = 131072
STATUS, OUTPUT, ERRORS = "exit status", "standard output", "standard error"


@dataclass
class Outcome:
    status: int
    parts: dict  # all that is compared, by name
    ran: set  # pairs of a program and how it ran

    @property
    def errors(self):
        return self.parts[ERRORS]

    @property
    def timed_out(self):
        return self.status == TIMED_OUT

    def differs_in(self, other):
        names = self.parts.keys() | other.parts.keys()
        return {name for name in names if self.parts.get(name) != other.parts.get(name)}

    def ways_of(self, tool):
        return {how for name, how in self.ran if re.search(rf"(^|-){re.escape(tool)}(-\d+)?$", name)}


def gather(folder, prefix, parts):
    for path in folder.iterdir():
        name, mode = prefix + path.name, path.lstat().st_mode
        parts[f"mode of {name}"] = stat.filemode(mode).encode()
        if stat.S_ISLNK(mode):
            parts[f"link {name}"] = encode(os.readlink(path))
        elif stat.S_ISDIR(mode):
            path.chmod(0o700)
            gather(path, f"{name}/", parts)
        elif stat.S_ISREG(mode):
            # Its mode may be recorded yet under the name of another link.
            path.chmod(mode | stat.S_IRUSR)
            parts[f"file {name}"] = path.read_bytes()
            path.chmod(mode)


class Runner:
    def __init__(self, crossbox, sources, box, timeout):
        self.crossbox, self.sources, self.box, self.timeout = crossbox, sources, box, timeout
        # A native shell runs the scripts where the box has one: it is quick, and is no twin.
        probe = "ls /host/bin/sh || echo /bin/sh; echo $CCACHE_NAMESPACE"
        answer = crossbox.output_of(["run", "--box", box, "--", "sh", "-c", probe])
        self.shell, self.box_id = decode(answer).splitlines()
        self.twins = {}

    def has_twin(self, tool):
        if tool not in self.twins:
            answer = self.crossbox.call(["which", "--box", self.box, tool])
            self.twins[tool] = b"runs as: twin" in answer.stdout
        return self.twins[tool]

    def run(self, case, scratch, emulate, skipped_pids=0):
        """The case's folder stays in scratch, so that no later run gets its inode numbers."""
        top = Path(tempfile.mkdtemp(dir=scratch))
        case.write_files(top / "case")
        words = ["run", "--box", self.box, "--exec=trace", "--isolation=namespace", "--stats"]
        words += ["--timeout", str(self.timeout), "--pids", "256", "--memory", "4G"]
        words += ["--bind", top / "case", "/case", "--chdir", "/case", "--ro-bind", GUEST, "/guest"]
        if case.source:
            words += ["--ro-bind", self.sources.folder(case.source), "/corpus"]
        words += [f"--with={name}" for name in case.additions]
        if emulate:
            words.append("--emulate")
        script = f"ulimit -f {LARGEST_FILE}; {'(:); ' * skipped_pids}{case.script}\nexit $?"
        with open(top / "output", "wb") as output, open(top / "errors", "wb") as errors:
            words += ["--", self.shell, "-c", encode(script)]
            status = self.crossbox.call(words, output, errors).returncode

        printed = (top / "errors").read_bytes()
        heads = list(STATS_HEAD.finditer(printed))
        if not heads:
            raise Broken(f"crossbox could not run {case.name}: {decode(printed[-500:])}")
        rows = STATS_ROW.findall(printed, heads[-1].end())
        parts = {
            STATUS: b"%d\n" % status,
            OUTPUT: (top / "output").read_bytes(),
            ERRORS: EMULATED_NOTE.sub(b"", printed[: heads[-1].start()]),
        }
        (top / "case").chmod(0o700)
        gather(top / "case", "", parts)
        return Outcome(status, parts, {(decode(name), decode(how)) for name, how in rows})
