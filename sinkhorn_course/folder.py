"""A learner's folder, and the copies of the lessons that go into it."""

import os
from pathlib import Path

from ottools.course import edition
from ottools.course.notebook import Notebook, read
from ottools.course.syllabus import linked
from sinkhorn_course.base import stamped
from sinkhorn_course.writing import serialise, write_whole


def given(lesson: Path) -> Notebook | None:
    """The lesson as a learner gets it: linked to this edition's others, and with a record of its base."""
    notebook, titles = read(lesson), edition.FOR_LOOKING_UP
    others = [f"[{titles[page.name]}]({page.name})" for page in edition.pages() if page.name in titles]
    return notebook and stamped(linked(notebook, lesson.name, edition.entries(), others), lesson.name)


def has_lessons(folder: Path) -> bool:
    return any(os.path.lexists(folder / lesson.name) for lesson in edition.lessons())


def copy_missing_lessons(folder: Path) -> list[Path]:
    """Copy the pages that `folder` lacks, and return them."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [lesson for lesson in edition.pages() if not os.path.lexists(folder / lesson.name)]
    for lesson in missing:
        notebook = given(lesson)
        write_whole(folder / lesson.name, serialise(notebook) if notebook else lesson.read_bytes())
    return missing
