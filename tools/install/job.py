"""One piece of an installation: its programs run into a log, and a single line says how it is going."""

import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import IO

from tools.install.environment import Environment

# What an installer's log says, and what that means. The first that fits is the cause.
NETWORK = "The package index could not be reached. Check your network, and pip's proxy settings."
NO_BUILD = "pip finds no build of a package that it needs, for this system and this version of Python."
CONFLICT = (
    "The versions that it needs conflict with pip's constraints, or with those in .venv. "
    "That folder holds nothing of yours, and you can delete it."
)
CAUSES = {
    r"No space left|not enough space|quota exceeded": "The disk is full.",
    r"Long Path|WinError 206": (
        "Windows refuses paths as long as those inside it. Move the course to a short path such as "
        r"C:\course, or enable long paths in Windows."
    ),
    r"No module named ensurepip|ensurepip is disabled": (
        "This Python cannot make environments. On Debian or Ubuntu, install the package python3-venv."
    ),
    r"CERTIFICATE_VERIFY_FAILED": "The package index's certificate is not trusted. See pip's setting `cert`.",
    r"connection broken|Connection(Error|Pool)|IncompleteRead|incomplete.download|Failed to fetch": NETWORK,
    r"HASHES|Wheel .* is invalid": "A download arrived damaged.",
    r"ResolutionImpossible": CONFLICT,
    r"No matching distribution": NO_BUILD,
}

# Runs a module at a low priority, and deaf to the Ctrl+C that is meant for JupyterLab.
IN_THE_BACKGROUND = """import os, runpy, signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)
if hasattr(os, "nice"):
    os.nice(10)
runpy.run_module(sys.argv.pop(1), run_name="__main__", alter_sys=True)"""


class Failed(Exception):
    """Its message names the cause, for the learner."""


class Stopped(Exception):
    """The course is closing, and its background work with it."""


class Job:
    """Runs the installer's programs. `stop` is given only to a job in the background, and ends it."""

    def __init__(self, environment: Environment, stop: threading.Event | None = None) -> None:
        self.environment, self.stop = environment, stop
        self.log = environment.folder / "course.log"
        self.lock: IO[bytes] | None = None
        self.show: Callable[[str], None] = lambda doing: None

    def pause(self, doing: str) -> None:
        self.show(doing)
        if self.stop is None:
            time.sleep(0.1)
        elif self.stop.wait(0.2):
            raise Stopped

    def run(
        self,
        module: str,
        *arguments: str | Path,
        variables: Mapping[str, str] = {},
        describe: Callable[[str], str] = lambda output: "",
    ) -> str:
        """Run `python -m module` in the environment, and give its output."""
        start = ["-c", IN_THE_BACKGROUND] if self.stop else ["-m"]
        command: Sequence[str | Path] = [self.environment.python, "-P", *start, module, *arguments]
        # Packages on PYTHONPATH would pass for installed ones, and uv is to follow pip's settings alone.
        inherited = {
            name: value
            for name, value in self.environment.variables().items()
            if name != "PYTHONPATH" and not name.startswith("UV_")
        }
        with self.log.open("ab") as log, self.log.open(encoding="utf-8", errors="replace") as reader:
            reader.seek(0, os.SEEK_END)
            process = subprocess.Popen(
                command,
                env={**inherited, "PYTHONIOENCODING": "utf-8", **variables},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Should we be killed, the program keeps the lock until it has finished.
                pass_fds=[self.lock.fileno()] if self.lock and os.name != "nt" else [],
                creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0) if self.stop else 0,
            )
            output = ""
            try:
                while process.poll() is None:
                    output += reader.read()
                    self.pause(describe(output))
            finally:
                process.terminate()
                process.wait()
            output += reader.read()
        if process.returncode not in (0, 1, 2):
            raise Failed("The installer was cut short, perhaps for lack of memory.")
        if process.returncode:
            causes = (cause for pattern, cause in CAUSES.items() if re.search(pattern, output))
            raise Failed(next(causes, "The installer gave up, and its log says why."))
        return output


class Display:
    """A line for one part. On a terminal it is redrawn as the work goes on; elsewhere it is written once."""

    def __init__(self, title: str) -> None:
        self.title, self.began, self.spinner = title, time.monotonic(), cycle("|/-\\")
        if not sys.stdout.isatty():
            print(f"{title} ...", end=" ", flush=True)

    def __call__(self, doing: str) -> None:
        if sys.stdout.isatty():
            self._draw(f"{self.title} {next(self.spinner)} {self._seconds()}  {doing}")

    def close(self, outcome: str) -> None:
        if sys.stdout.isatty():
            self._draw("")
            print(f"\r{self.title} ...", end=" ")
        print(f"{outcome} ({self._seconds()})", flush=True)

    def _seconds(self) -> str:
        return f"{time.monotonic() - self.began:.0f} s"

    def _draw(self, line: str) -> None:
        width = shutil.get_terminal_size().columns - 1  # a line that wrapped could not be redrawn
        print("\r" + line[:width].ljust(width), end="", flush=True)
