"""The folder .venv, and the stamp file that says which parts are installed in it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
CHANGING = FOLDER / "course.changing"  # lists the packages as they were before an installer began
# Each module is compiled when it is first used, so Python must be allowed to keep the result.
VARIABLES = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
VARIABLES["PATH"] = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])


def ask(*arguments: str) -> str:
    """What the environment's Python prints. It is empty if that Python is missing, or fails."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = [str(PYTHON), "-P", "-X", "utf8", *arguments]
        return subprocess.run(command, capture_output=True, check=True).stdout.decode().strip()
    return ""


@cache
def _site() -> Path:
    code = "import sys, sysconfig, tomllib; assert sys.prefix != sys.base_prefix; "  # tomllib came with 3.11
    return Path(ask("-c", f"{code}print(sysconfig.get_path('purelib'))") or FOLDER / "missing")


def site() -> Path:
    """The folder of the packages."""
    if not _site().is_dir():  # we or another start may have made the environment since we last asked
        _site.cache_clear()
    return _site()


def packages() -> dict[str, str]:
    names = (path.stem.lower().partition("-") for path in site().glob("[!~]*.dist-info"))
    return {name: version for name, _, version in names}


def _listing() -> str:
    return ascii(sorted(set(os.listdir(site())) - {"__pycache__"}))


def is_whole() -> bool:
    """False if there is no environment, or if an installer stopped after it had begun to change it."""
    if not site().is_dir() or (FOLDER / "course.unfinished").exists():  # the first release left that file
        return False
    return not CHANGING.exists() or CHANGING.read_text() == _listing()


@contextmanager
def changing() -> Iterator[None]:
    CHANGING.write_text(_listing())
    try:
        yield
        CHANGING.unlink()
    finally:
        if is_whole():
            CHANGING.unlink(missing_ok=True)


def stamps() -> dict[str, object]:
    """The file lies among the packages, so that it is lost with them when Python is upgraded."""
    with suppress(OSError, ValueError):
        return json.loads((site() / "course.json").read_bytes()) if not CHANGING.exists() else {}
    return {}


def stamp(part: str, arguments: list[str]) -> None:
    write_json(site() / "course.json", stamps() | {part: arguments})


def write_json(path: Path, value: object) -> None:
    """A reader sees the old file or the new, and never a part of either."""
    (draft := FOLDER / f"draft{os.getpid()}").write_text(json.dumps(value))
    draft.replace(path)


def try_to_lock(file: IO[bytes]) -> bool:
    """The lock lasts until the file is closed, or its process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:  # some network drives have no locks, and there we go on without one
        return not isinstance(error, BlockingIOError | PermissionError)
    return True
