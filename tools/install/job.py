"""Running an installer into a log, and naming the cause if it fails."""

import os
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tools.install.environment import FOLDER, PYTHON, VARIABLES

LOG = FOLDER / "course.log"
PIP = {
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "PIP_NO_INPUT": "1",
    "PIP_USER": "0",
    "PYTHONIOENCODING": "utf-8",
}
NETWORK = "The package index could not be reached. Check your network, and pip's proxy settings."
NO_BUILD = f"pip finds no recent build of it for Python {sys.version.split()[0]} here. Try an older Python."
CONFLICT = "Its versions conflict with pip's constraints, or with those in .venv, which you can delete."
CAUSES = {  # the first pattern that is in the log gives the cause
    r"No space left|not enough space|quota exceeded": "The disk is full.",
    r"Long Path|WinError 206": r"Its paths are too long for Windows. Move the course to, say, C:\course.",
    r"No module named ensurepip|ensurepip is disabled": "On Debian or Ubuntu, first install python3-venv.",
    r"CERTIFICATE_VERIFY_FAILED": "The package index's certificate is not trusted. See pip's setting `cert`.",
    r"connection broken|Connection(Error|Pool)|IncompleteRead|incomplete.download|Failed to fetch": NETWORK,
    r"HASHES|Wheel .* is invalid": "A download arrived damaged.",
    r"(?i)No matching distribution": NO_BUILD,
    r"ResolutionImpossible": CONFLICT,
}


class Failed(Exception):
    """Its message names the cause, for the learner."""


def describe(output: str) -> str:
    if re.search(r"Installing collected|Prepared \d", output):
        return "unpacking"
    files = re.findall(r"Downloading (?:\S+/)?(\w+)\S* \((.*?B)\)", output)
    return "downloading {}, {}".format(*files[-1]) if files else "choosing versions"


@dataclass
class Job:
    wait: Callable[[str], None]  # shows what is being done, and pauses; it may raise to stop the job
    lock: IO[bytes]
    is_in_background: bool

    def run(self, *arguments: str | Path, **variables: str) -> str:
        """Run `python -m ...` in the environment, and give its output."""
        # Packages on PYTHONPATH would look installed, and uv must follow pip's settings alone.
        inherited = {name: it for name, it in VARIABLES.items() if not name.startswith(("PYTHONPATH", "UV_"))}
        with LOG.open("ab") as log, LOG.open(encoding="utf-8", errors="replace") as reader:
            reader.seek(0, os.SEEK_END)
            process = subprocess.Popen(
                [PYTHON, "-P", "-m", *arguments],
                env=inherited | PIP | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[] if os.name == "nt" else [self.lock.fileno()],  # in case it outlives us
                # In a group of its own, it does not get the Ctrl+C that is meant for JupyterLab.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
            output = ""
            try:
                if self.is_in_background and sys.platform != "win32":  # the learner's kernel comes first
                    os.setpriority(os.PRIO_PROCESS, process.pid, 19)
                while process.poll() is None:
                    output += reader.read()
                    self.wait(describe(output))
            finally:
                process.terminate()
                process.wait()
            output += reader.read()
        if process.returncode:
            causes = (cause for pattern, cause in CAUSES.items() if re.search(pattern, output))
            raise Failed(next(causes, "The installer stopped, and its log may say why."))
        return output
