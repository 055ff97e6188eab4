"""What the book and the slides both take from a lesson's cells."""

import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

import nbformat

from ottools.course.edition import exercise_names, exercises_in, lessons

ROOT = Path(__file__).resolve().parents[2]
ONLY_IN_JUPYTER = ("<progress", 'class="ot-asleep"')


def read(lesson: Path) -> Any:
    """The lesson, without what only Jupyter needs: progress bars, notes under stills, verdicts on stubs."""
    notebook: Any = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        if is_exercise(cell):
            cell.outputs = []
        elif cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if not any(sign in output.get("data", {}).get("text/html", "") for sign in ONLY_IN_JUPYTER)
            ]
    return notebook


def title(notebook: Any) -> str:
    return notebook.cells[0].source.splitlines()[0].removeprefix("# ")


def is_exercise(cell: Any) -> bool:
    return "exercise" in cell.metadata.get("tags", [])


@cache
def exercises() -> dict[str, dict[str, Any]]:
    """Each exercise's `hints` and `solution`, and whether it can be checked `in_page`."""
    names = [name for lesson in lessons() for name in exercises_in(lesson)]
    command = [sys.executable, "-m", "tools.publish.survey", *names]
    done = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE)
    if done.returncode:
        raise SystemExit("The exercises could not be read: see the message above.")
    return json.loads(done.stdout.splitlines()[-1])


def help_for(cell: Any) -> dict[str, str]:
    """An exercise's hints in their order and then its solution, as Markdown under their headings."""
    task = exercises()[exercise_names(cell.source)[0]]
    hints = {f"Hint {k} of {len(task['hints'])}": hint for k, hint in enumerate(task["hints"], 1)}
    return hints | {"Solution": f"```python\n{task['solution']}```"}
