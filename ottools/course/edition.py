"""The lessons as they are installed, and a learner's copies of them."""

import json
import os
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any


def lessons() -> list[Path]:
    """The lessons of this edition: inside the package if it is installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    folder = package / "lessons" if (package / "lessons").is_dir() else package.parent / "notebooks"
    return sorted(folder.glob("[0-9][0-9]_*.ipynb"))


def about(lesson: Path) -> dict[str, Any]:
    """A lesson's `minutes`, the lessons that it `needs`, and whether it needs `torch`."""
    return {"needs": [], "torch": False} | json.loads(lesson.read_bytes())["metadata"].get("course", {})


def torch_lessons() -> list[Path]:
    return [lesson for lesson in lessons() if about(lesson)["torch"]]


def copy_missing_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that `folder` lacks, and return them."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in lessons() if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        # Copy, then rename: half a lesson would never be replaced.
        with TemporaryDirectory(dir=folder, prefix=".copying-") as scratch:
            shutil.copyfile(lesson, Path(scratch, lesson.name)).rename(folder / lesson.name)
    return missing


def sources(path: Path) -> list[str] | None:
    """The text of each cell that is not empty, or None if the file is no notebook."""
    try:
        texts = ["".join(cell["source"]).strip() for cell in json.loads(path.read_bytes())["cells"]]
    except (OSError, ValueError, KeyError, TypeError):
        return None
    return [text for text in texts if text]


def differs(lesson: Path, folder: Path) -> bool:
    """Whether the copy has other text or code. Running a lesson does not make it differ."""
    return sources(folder / lesson.name) != sources(lesson)


def exercises_in(lesson: Path) -> list[str]:
    return exercise_names("\n".join(sources(lesson) or []))


def exercise_names(text: str) -> list[str]:
    return re.findall(r'ottools\.exercise\("(\w+)"\)', text)
