"""`sinkhorn-course progress`: run saved lessons, and see which of their exercises pass."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from ottools.course.edition import exercises_in, is_untouched, lessons, sources

LARGEST_COPY = 50_000_000  # bytes; larger files beside the lessons are left behind


@dataclass
class Report:
    """One lesson in one folder. `verdicts` has the last verdict on each exercise, or "Not checked"."""

    lesson: Path
    verdicts: dict[str, str] = field(default_factory=dict)
    trouble: str = ""

    @property
    def passed(self) -> int:
        return list(self.verdicts.values()).count("Correct")


class _Listener(NotebookClient):
    """Keeps the verdicts and the first error, and drops all other output, of which there may be no end."""

    report: Report

    def output(self, outs: Any, msg: dict[str, Any], display_id: Any, cell_index: int) -> None:
        content = msg["content"]
        for name, verdict in content.get("metadata", {}).get("verdicts", {}).items():
            if name in self.report.verdicts:
                self.report.verdicts[name] = verdict
        if msg["msg_type"] == "error" and not self.report.trouble:
            error = " ".join(f"{content['ename']}: {content['evalue']}".split())
            self.report.trouble = f"a cell raised {error[:80]!r}"


def examine(lesson: Path, folder: Path, seconds: float) -> Report:
    """Run the folder's copy of a lesson, in a scratch folder, for at most that long."""
    names = exercises_in(lesson)
    if is_untouched(lesson, folder):
        return Report(lesson, dict.fromkeys(names, "Not started"))
    report, path = Report(lesson, dict.fromkeys(names, "Not checked")), folder / lesson.name
    if sources(path) is None:
        report.trouble = "the file is not a notebook" if path.exists() else "the file is missing"
        return report
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        # The cells may read the learner's files, but what they write must not replace any.
        for file in folder.iterdir():
            with suppress(OSError):
                if file.is_file() and file.stat().st_size <= LARGEST_COPY:
                    shutil.copyfile(file, Path(scratch, file.name))
        try:
            _run(path, report, scratch, seconds)
        except CellTimeoutError:
            report.trouble = f"it was stopped after {seconds:g} seconds"
        except DeadKernelError:
            report.trouble = "Python crashed"
        except Exception as error:  # whatever one notebook does, the others still get their turn
            report.trouble = f"it could not be run ({type(error).__name__})"
    return report


def _run(path: Path, report: Report, scratch: str, seconds: float) -> None:
    notebook: Any = nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    deadline = time.monotonic() + seconds
    client = _Listener(
        notebook,
        kernel_name="python3",
        allow_errors=True,
        shutdown_kernel="immediate",
        store_widget_state=False,
        timeout_func=lambda _: max(1, round(deadline - time.monotonic())),
    )
    client.report = report
    client.log.disabled = True
    client.execute(cwd=scratch, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def for_a_learner(folder: Path, seconds: float) -> Iterator[str]:
    passed = total = 0
    for lesson in lessons():
        report = examine(lesson, folder, seconds)
        passed, total = passed + report.passed, total + len(report.verdicts)
        yield f"{lesson.stem:24}{report.passed}/{len(report.verdicts)}  {report.trouble}".rstrip()
        if set(report.verdicts.values()) & {"Correct", "Not yet"}:
            for verdict in ("Correct", "Not yet", "Not started", "Not checked"):
                if names := [name for name, found in report.verdicts.items() if found == verdict]:
                    yield f"    {verdict}: {', '.join(names)}"
    yield f"{passed} of {total} exercises pass."


def for_a_class(folders: list[Path], seconds: float) -> Iterator[str]:
    width, notes = max(len("exercises"), *(len(str(folder)) for folder in folders)), []

    def row(label: object, cells: list[Any], total: object) -> str:
        return f"{label!s:{width}}" + "".join(f"{cell:>4}" for cell in cells) + f"{total:>7}"

    counts = [len(exercises_in(lesson)) for lesson in lessons()]
    yield row("lesson", [lesson.name[:2] for lesson in lessons()], "total")
    yield row("exercises", counts, sum(counts))
    for folder in folders:
        reports = [examine(lesson, folder, seconds) for lesson in lessons()]
        cells = [f"{'!' * bool(report.trouble)}{report.passed}" for report in reports]
        notes += [
            f"! {folder / report.lesson.name}: {report.trouble}" for report in reports if report.trouble
        ]
        yield row(folder, cells, sum(report.passed for report in reports))
    yield from notes
