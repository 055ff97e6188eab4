"""A folder for cells to run in, so that what they write does not reach the learner's files."""

import os
import shutil
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from sinkhorn_course.handins.files import Tree


class Scratch:
    """A copy of a tree. Between notebooks, only the files that cells have changed are copied again."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.home = TemporaryDirectory(prefix="sinkhorn-", ignore_cleanup_errors=True)
        self.root = Path(self.home.name, "work")  # so that a cell that writes to `..` is tidied away too
        self.as_copied: dict[Path, tuple[int, ...]] = {}

    def __enter__(self) -> "Scratch":
        return self

    def __exit__(self, *_: object) -> None:
        self.home.cleanup()

    def restored(self) -> Path:
        folders = {self.root / name for name in self.tree.folders}
        for parent, inner, names in os.walk(self.home.name, topdown=False):
            for path in (Path(parent, name) for name in [*names, *inner]):
                with suppress(OSError):
                    if path.is_dir() and not path.is_symlink():
                        path.rmdir()  # fails unless it is empty
                    elif self.as_copied.get(path) != _state(path):
                        path.unlink()
        for folder in [self.root, *folders]:
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
        for name, file in self.tree.files.items():
            # If a file cannot be copied, the cell that reads it fails, and is named.
            with suppress(Exception):
                if not (path := self.root / name).exists():
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with file.open() as source, path.open("xb") as target:
                        shutil.copyfileobj(source, target)
                    os.utime(path, (10**9, 10**9))  # an old time, so that any later write is detected
                    self.as_copied[path] = _state(path)
        return self.root


def _state(path: Path) -> tuple[int, ...]:
    found = path.lstat()
    return found.st_size, found.st_mtime_ns, found.st_ino, found.st_mode
