"""The CSV file: a row for each hand-in, with 1 or 0 for each exercise."""

import csv
import io
import os
import stat
from collections import Counter
from pathlib import Path
from tempfile import TemporaryFile

from ottools.spreadsheets import as_cell
from sinkhorn_course.handins.copies import Lesson
from sinkhorn_course.handins.results import HandIn
from sinkhorn_course.terminal import as_text
from sinkhorn_course.writing import write_whole


def check_writable(path: Path) -> None:
    """Raise OSError now, and not after the whole class has been run."""
    if path.exists():
        path.open("r+b").close()  # on Windows, this fails while a spreadsheet has it open
    TemporaryFile(dir=path.resolve().parent).close()


def write(path: Path, hand_ins: list[HandIn], edition: list[Lesson]) -> None:
    uses = Counter(["folder", "total", "notes", *(name for lesson in edition for name in lesson.exercises)])
    columns = [
        name if uses[name] == 1 else f"{name} ({lesson.path.stem})"
        for lesson in edition
        for name in lesson.exercises
    ]
    text = io.StringIO()
    # Quoted, or a spreadsheet that splits at semicolons would find a second cell in a name.
    table = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    table.writerow(["folder", *columns, "total", "notes"])
    for name, hand_in in zip(_names([hand_in.path for hand_in in hand_ins]), hand_ins, strict=True):
        marks = [int(found == "Correct") for report in hand_in.reports for found in report.verdicts.values()]
        table.writerow([as_cell(name), *marks, hand_in.passed, as_cell(as_text("; ".join(_notes(hand_in))))])
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    write_whole(path.resolve(), text.getvalue().encode("utf-8-sig"), mode)  # Excel needs the signature


def _notes(hand_in: HandIn) -> list[str]:
    """What tells a 0 for a wrong answer from one for work that was missing, or could not be run."""
    troubles = [f"in {report.file}, {report.trouble[0]}" for report in hand_in.reports if report.trouble]
    missing = ", ".join(report.lesson.path.name[:2] for report in hand_in.reports if not report.file)
    return [*hand_in.notes[:3], *troubles, *([f"not handed in: {missing}"] if missing else [])]


def _names(paths: list[Path]) -> list[str]:
    """Each path, without the folders that they all lie in."""
    wholes = [Path(os.path.abspath(path)) for path in paths]
    shared = [folder for folder in wholes[0].parents if all(folder in path.parents for path in wholes)]
    return [as_text((path.relative_to(shared[0]) if shared else path).as_posix()) for path in wholes]
