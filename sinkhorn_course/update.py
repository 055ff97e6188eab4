"""`sinkhorn-course update`: bring a learner's folder to the installed edition, and keep their work.

For each lesson we write the former file and the page of changes, and only then replace the lesson, in one
rename that carries its new base. So an update that is killed leaves every lesson either old or new.
"""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from ottools.course.edition import pages
from ottools.course.notebook import Notebook, parse
from sinkhorn_course.base import base_of, mark, shared_cells
from sinkhorn_course.changes import Changes
from sinkhorn_course.folder import copy_missing_lessons, given
from sinkhorn_course.merge import Merge, merge, merged_notebook
from sinkhorn_course.writing import UNFINISHED, serialise, write_whole

FORMER_FILES = "before-update"  # in the learner's folder, with a folder inside it for each update
OPEN_TABS = (
    "If a lesson is open in JupyterLab, close its tab and open it again. If JupyterLab asks, choose Save and "
    "then Overwrite, which keeps your unsaved work, and run this update once more."
)


class LeftAlone(Exception):
    """A file is not updated. The message says why."""


def _compare(lesson: Path, path: Path, content: bytes) -> tuple[Merge, Notebook, Notebook] | None:
    """The merge, the copy and the edition, or None if the copy is already based on this edition."""
    if path.samefile(lesson):
        return None
    copy, edition = parse(content), given(lesson)
    if edition is None:
        raise LeftAlone(f"the edition's own file, {lesson}, is not a notebook.")
    if copy is None:
        raise LeftAlone("it is not a notebook. For a fresh copy, rename it and update again.")
    (origin, base), latest = base_of(copy, lesson.name), base_of(edition, lesson.name)[1]
    if base == latest:
        return None
    known = latest if origin else latest + base
    if origin != lesson.name and not shared_cells(list(map(mark, copy["cells"])), known):
        raise LeftAlone("it holds another notebook. For a fresh copy, rename it and update again.")
    return merge(base, copy, edition), copy, edition


def pending(folder: Path) -> list[Path]:
    """The lessons for which the edition has something that the folder's copy has not been given."""
    found = []
    for lesson in pages():
        path = folder / lesson.name
        with suppress(OSError, LeftAlone):
            if (compared := _compare(lesson, path, path.read_bytes())) and compared[0].has_changes:
                found.append(lesson)
    return found


class Update:
    """Iterate over it to do the work, and to get the lines to print."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written: list[Path] = []
        self.failed: list[Path] = []

    def __iter__(self) -> Iterator[str]:
        for leftover in self.folder.glob(f".*{UNFINISHED}"):
            with suppress(OSError):
                leftover.unlink()
        added = copy_missing_lessons(self.folder)
        for lesson in pages():
            if lesson in added:
                yield f"{lesson.name}: newly copied."
                continue
            try:
                changes = self._update(lesson)
            except (LeftAlone, OSError) as error:
                self.failed.append(lesson)
                yield f"{lesson.name} was not updated: {error}"
                continue
            if changes:
                yield f"{lesson.name}: {changes.summary()}"
                yield from (f"    {note}" for note in changes.notes)
        names = {lesson.name for lesson in pages()}
        if others := sorted(path.name for path in self.folder.glob("[!.]*.ipynb") if path.name not in names):
            yield f"Left alone, as no lesson of this edition has that name: {', '.join(others)}"
        if self.written:
            yield f"Your former files, and the new text of every changed cell, are in {self._archive}"
            yield OPEN_TABS
        if not self.failed:
            yield f"The lessons in {self.folder} are up to date."

    @cached_property
    def _archive(self) -> Path:
        """A folder that did not exist before, made when the first file needs it."""
        parent, today = self.folder / FORMER_FILES, time.strftime("%Y-%m-%d")
        parent.mkdir(exist_ok=True)
        for number in count(1):
            archive = parent / (today if number == 1 else f"{today}_{number}")
            with suppress(FileExistsError):
                archive.mkdir()
                break
        return archive

    def _update(self, lesson: Path) -> Changes | None:
        path = (self.folder / lesson.name).resolve()  # a link stays a link, and its file is updated
        former = path.read_bytes()
        if not (compared := _compare(lesson, path, former)):
            return None
        merged, copy, edition = compared
        mode = stat.S_IMODE(path.stat().st_mode)
        if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):
            if not merged.has_changes:
                return None
            raise LeftAlone("it is read-only.")
        changes = Changes(merged)
        content = serialise(merged_notebook(merged.after, copy, edition))
        write_whole(self._archive / lesson.name, former, mode)
        if merged.has_changes:
            page = changes.page(lesson.name).encode(errors="backslashreplace")
            write_whole(self._archive / f"{lesson.stem}-changes.md", page, mode)

        def check_again() -> None:
            if path.read_bytes() != former:
                raise LeftAlone("it was saved just now. Update again.")

        write_whole(path, content, mode, check_again)
        self.written.append(lesson)
        return changes
