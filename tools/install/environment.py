"""The folder .venv: making it, locking it, and mending it after an interruption."""

import csv
import json
import os
import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO


class Environment:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.folder = root / ".venv"
        self.python = self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        self.lock = self.folder / "course.lock"
        self.unfinished = self.folder / "course.changing"  # exists while packages are changed in place
        self.news = self.folder / "course-torch.json"  # ottools.course.arrival reads it

    def variables(self) -> dict[str, str]:
        """The environment variables for a program that runs in here."""
        path = os.pathsep.join([str(self.python.parent), os.environ.get("PATH", "")])
        variables = os.environ | {"PATH": path}
        # We leave each module to be compiled when it is first used, which must then happen only once.
        variables.pop("PYTHONDONTWRITEBYTECODE", None)
        if not str(self.root).isascii():  # Python 3.11 misreads the link to such a folder on Windows
            variables["PYTHONPATH"] = os.pathsep.join(filter(None, [str(self.root), os.getenv("PYTHONPATH")]))
        return variables

    def ask(self, code: str) -> str | None:
        """What the environment's Python prints for `code`, or None if it fails."""
        try:
            command = [str(self.python), "-P", "-X", "utf8", "-c", code]
            done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
        except OSError:
            return None
        return done.stdout.decode(errors="replace").strip() if done.returncode == 0 else None

    @cached_property
    def site(self) -> Path:
        """Where the packages are."""
        answer = self.ask(
            "import sys, sysconfig\n"
            "assert sys.version_info >= (3, 11) and sys.prefix != sys.base_prefix\n"
            "print(sysconfig.get_path('purelib'))"
        )
        if not answer:
            raise FileNotFoundError(f"There is no working Python in {self.folder}.")
        return Path(answer)

    def exists(self) -> bool:
        try:
            # The first release left this file when it was interrupted, with perhaps half a torch in place.
            return self.site.is_dir() and not (self.folder / "course.unfinished").exists()
        except OSError:
            return False

    def packages(self) -> dict[str, str]:
        """The version of each installed package. A name with ~ is one that pip was removing."""
        names = (path.stem.lower().partition("-") for path in self.site.glob("[!~]*.dist-info"))
        return {name: version for name, _, version in names}

    def record(self) -> dict[str, str]:
        """The parts that are installed, each with a fingerprint of what it was installed from."""
        try:
            return json.loads((self.site / "course.json").read_bytes())
        except (OSError, ValueError):
            return {}

    def write_record(self, record: dict[str, str]) -> None:
        # Among the packages, so that it is lost with them when the system's Python is upgraded.
        write_json(self.site / "course.json", record)

    def try_to_lock(self) -> IO[bytes] | None:
        """An open file that holds the lock until it is closed or we die. None if another has the lock."""
        self.folder.mkdir(exist_ok=True)
        file = self.lock.open("ab")
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except (BlockingIOError, PermissionError):
            file.close()
            return None
        except OSError:
            pass  # some network drives have no locks, and that must not keep a class out
        return file

    def _make(self) -> None:
        """An empty environment, in place of whatever was there."""
        for entry in self.folder.iterdir():
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            elif entry != self.lock:
                entry.unlink()
        venv.create(self.folder, symlinks=os.name != "nt")
        vars(self).pop("site", None)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Change packages in place. However that ends, none is left that looks installed and is not."""
        self.unfinished.touch()  # if we are killed, the next start finds this
        try:
            yield
        except Exception:
            self._mend()
            raise
        self.unfinished.unlink()

    def recover(self) -> None:
        """Make the environment if there is none. If an installer was killed in it, trust no part of it."""
        if not self.exists():
            self._make()
        elif self.unfinished.exists():
            self.write_record({})
            self._mend()
        if not self.news.exists():
            write_json(self.news, {})

    def _mend(self) -> None:
        """Remove each package that is incomplete, so that it is installed again."""
        for package in self.site.glob("*.dist-info"):
            if package.name.startswith("~"):  # pip was removing it, and its files may be its successor's now
                shutil.rmtree(package)
                continue
            files = _files(package)
            # An installer lists itself only after all the rest.
            if package / "INSTALLER" not in files or not all(map(_is_whole, files, files.values())):
                self.write_record({})
                for file in files:
                    file.unlink(missing_ok=True)
                shutil.rmtree(package)
        self.unfinished.unlink()


def _files(package: Path) -> dict[Path, str]:
    """A package's files in site-packages, with their sizes where those are known."""
    try:
        rows = csv.reader((package / "RECORD").read_text(encoding="utf-8").splitlines())
        files = {Path(os.path.normpath(package.parent / name)): size for name, _, size in rows}
    except (OSError, ValueError):
        return {}
    return {
        file: size for file, size in files.items() if package.parent in file.parents and file.suffix != ".pyc"
    }


def _is_whole(file: Path, size: str) -> bool:
    return file.is_file() and size in ("", str(file.stat().st_size))


def write_json(path: Path, value: dict[str, str]) -> None:
    """A reader sees the old file or the new, and never a part of either."""
    draft = path.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps(value))
    draft.replace(path)
