"""A copy's base: the cells that its lesson had when it was copied, or last updated.

A copy carries its base in its own metadata, so the two are saved, renamed and handed in together.
The first release wrote none. Its cells are in first_release.json, in the same form.
"""

import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ottools.course.notebook import Cell, Notebook, exercise_names, text_of

KEY = "course_base"


class Mark(NamedTuple):
    """Enough to know a cell again. Running the cell does not change it."""

    id: str
    kind: str  # the cell's type, or "exercise:NAME"
    content: str  # a digest of its type, text and attachments
    settings: str  # a digest of its metadata


def _digest(value: Any, length: int) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:length]


def mark(cell: Cell) -> Mark:
    kind, text = cell["cell_type"], text_of(cell)
    content = _digest([kind, text, cell.get("attachments") or {}], 12)
    if kind == "code" and (names := exercise_names(text)):
        kind = f"exercise:{names[0]}"
    return Mark(str(cell.get("id", "")), kind, content, _digest(cell["metadata"], 6))


def shared_cells(cells: list[Mark], lesson: list[Mark]) -> int:
    """How many of the cells are the lesson's, or 0 if they are too few for this to be a copy of it."""
    known = {clue for cell in lesson for clue in (cell.id, cell.content)} - {""}
    shared = sum(cell.id in known or cell.content in known for cell in cells)
    # Different lessons have a cell or two in common, such as their imports.
    return shared if shared > 2 and 4 * shared > min(len(cells), len({cell.id for cell in lesson})) else 0


def with_ids(cells: list[Cell], reserved: frozenset[str] = frozenset()) -> list[Cell]:
    """Give a new id to each cell whose own is missing, invalid, repeated or `reserved`."""
    taken, result = set(reserved), []
    for cell in cells:
        name = str(cell.get("id", ""))
        while name in taken or not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name):
            name = _digest([name, text_of(cell)], 8)
        taken.add(name)
        result.append(cell | {"id": name})
    return result


def stamped(edition: Notebook, name: str) -> Notebook:
    """The lesson of that file name as a learner gets it: with an id on every cell, and as its own base."""
    cells = with_ids(edition["cells"])
    record = {"lesson": name, "cells": [" ".join(mark(cell)) for cell in cells]}
    return edition | {
        "cells": cells,
        "metadata": edition["metadata"] | {KEY: record},
        "nbformat_minor": max(5, edition.get("nbformat_minor", 0)),  # the first with ids
    }


@cache
def _first_release() -> dict[str, list[str]]:
    return json.loads(Path(__file__).with_name("first_release.json").read_bytes())


def base_of(copy: Notebook, name: str) -> tuple[str, list[Mark]]:
    """The lesson that the file called `name` is a copy of, and its base.

    Without a record we assume the first release. If that is wrong, some untouched cells look like the
    learner's work, and are kept.
    """
    try:
        record = copy["metadata"][KEY]
        return record["lesson"], [Mark(*line.split()) for line in record["cells"]]
    except (KeyError, TypeError, AttributeError):
        return "", [Mark(*line.split()) for line in _first_release().get(name, [])]
