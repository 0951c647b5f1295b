"""The build of crossbox that is under test, and the processes that the suite has started."""

import hashlib
import os
import subprocess
import threading

PASSED_THROUGH = ("TERM", "COLORTERM", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL", "MFLAGS")


class Stopped(Exception):
    """The suite was told to stop, so the run in hand says nothing."""


class Broken(Exception):
    """The suite cannot go on; the text says why."""


class Crossbox:
    def __init__(self, build, empty_folder):
        self.build = build
        self.folder = empty_folder
        self.environment = {k: v for k, v in os.environ.items() if k not in PASSED_THROUGH}
        self.running = set()
        self.lock = threading.RLock()
        self.is_stopped = False
        if not (build / "crossbox").is_file():
            raise Broken(f"{build} holds no crossbox; build it, or set CROSSBOX_BUILD")
        self.times = self.file_times()

    def files(self):
        paths = [*self.build.glob("crossbox*"), *self.build.glob("boxes/*.ini")]
        paths += self.build.glob("boxes/templates/*")
        return sorted(path for path in paths if path.is_file())

    def file_times(self):
        return [path.stat().st_mtime_ns for path in self.files()]

    def digest(self):
        return hashlib.sha256(b"".join(path.read_bytes() for path in self.files())).hexdigest()

    def check_unchanged(self):
        if self.file_times() != self.times:
            raise Broken(f"{self.build} was built again during the run; start again")

    def call(self, words, output=subprocess.PIPE, errors=subprocess.PIPE):
        """In a session of its own, so that Ctrl-C cannot pass for a case's result."""
        with self.lock:
            if self.is_stopped:
                raise Stopped
            process = subprocess.Popen(
                [self.build / "crossbox", *words],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=self.folder,
                env=self.environment,
                start_new_session=True,
                umask=0o022,
            )
            self.running.add(process)
        printed = process.communicate()
        with self.lock:
            self.running.discard(process)
            if self.is_stopped:
                raise Stopped
        return subprocess.CompletedProcess(words, process.returncode, *printed)

    def output_of(self, words):
        result = self.call(words)
        if result.returncode != 0:
            raise Broken(result.stderr.decode(errors="replace").strip() or f"{words} failed")
        return result.stdout

    def stop(self):
        with self.lock:
            self.is_stopped = True
            for process in self.running:
                process.terminate()
