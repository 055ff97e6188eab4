"""The lessons as they are installed, and a learner's copies of them."""

import os
from pathlib import Path
from typing import Any

from ottools.course.base import base_of, mark, stamped
from ottools.course.notebook import exercise_names, read, serialise, text_of, write_whole

_PACKAGE = Path(__file__).resolve().parents[1]
# Inside the package if it is installed, beside it in a checkout.
FOLDER = _PACKAGE / "lessons" if (_PACKAGE / "lessons").is_dir() else _PACKAGE.parent / "notebooks"


def lessons() -> list[Path]:
    return sorted(FOLDER.glob("[0-9][0-9]_*.ipynb"))


def about(lesson: Path) -> dict[str, Any]:
    """A lesson's `minutes`, the lessons that it `needs`, and whether it needs `torch`."""
    notebook = read(lesson)
    return {"needs": [], "torch": False} | (notebook["metadata"].get("course", {}) if notebook else {})


def torch_lessons() -> list[Path]:
    return [lesson for lesson in lessons() if about(lesson)["torch"]]


def has_lessons(folder: Path) -> bool:
    return any(os.path.lexists(folder / lesson.name) for lesson in lessons())


def copy_missing_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that `folder` lacks, each with a record of its base, and return them."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in lessons() if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        notebook = read(lesson)
        content = serialise(stamped(notebook, lesson.name)) if notebook else lesson.read_bytes()
        write_whole(folder / lesson.name, content)
    return missing


def sources(path: Path) -> list[str] | None:
    """The text of each cell that is not empty, or None if the file is no notebook."""
    notebook = read(path)
    return [text for text in map(text_of, notebook["cells"]) if text] if notebook else None


def is_untouched(lesson: Path, folder: Path) -> bool:
    """Whether the copy has only cells that this edition or its own gave it. Running them changes nothing."""
    copy, edition = read(folder / lesson.name), read(lesson)
    if not copy or not edition:
        return False
    given = {known.content for known in [*base_of(copy, lesson.name)[1], *map(mark, edition["cells"])]}
    return all(mark(cell).content in given for cell in copy["cells"] if text_of(cell))


def exercises_in(lesson: Path) -> list[str]:
    return exercise_names("\n".join(sources(lesson) or []))
