"""What the commands say. A name from a user's file or folder stays text."""

import os
import shlex
import subprocess
import sys
from typing import NoReturn

FOLDER_VARIABLE = "SINKHORN_COURSE_FOLDER"  # the default folder; course.py sets it


def as_text(line: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def say(line: str) -> bool:
    """Print it, and return False if the program that reads our output has closed it, as `head` does."""
    try:
        print(as_text(line), flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return False
    return True


def stop(line: str) -> NoReturn:
    sys.exit(as_text(line))


def command(*words: str) -> str:
    """A command to be typed, in the way that this one was started."""
    through_course_py = sys.argv[0].endswith("cli.py") and FOLDER_VARIABLE in os.environ
    program = ["python", "course.py"] if through_course_py else ["sinkhorn-course"]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*program, *words])
