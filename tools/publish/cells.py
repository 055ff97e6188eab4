"""What the book and the slides both take from a lesson's cells."""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from myst_parser.mdit_to_docutils.base import default_slugify

from ottools.course.chart import lesson_map
from ottools.course.edition import lessons
from ottools.course.notebook import EXERCISE, exercise_names
from ottools.questions import Asked, Option
from sinkhorn_course.folder import given

ROOT = Path(__file__).resolve().parents[2]
ONLY_IN_JUPYTER = ("<progress", 'class="ot-asleep"')


def read(lesson: Path) -> Any:
    """The lesson, without what only Jupyter needs: progress bars, notes under stills, verdicts on stubs."""
    notebook: Any = nbformat.reads(json.dumps(given(lesson)), as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":  # Jupyter and Sphinx make different anchors of a heading
            cell.source = re.sub(
                r"(?<=\.ipynb#)[^)\s]+", lambda it: default_slugify(unquote(it[0])), cell.source
            )
        elif is_exercise(cell):
            cell.outputs = []
        elif "map" in cell.metadata.get("tags", []) and not cell.outputs:
            data, metadata = lesson_map()._repr_mimebundle_()
            cell.outputs = [nbformat.v4.new_output("display_data", data, metadata=metadata)]
        elif cell.cell_type == "code":
            cell.outputs = [
                output
                for output in cell.outputs
                if not any(sign in output.get("data", {}).get("text/html", "") for sign in ONLY_IN_JUPYTER)
            ]
    return notebook


def is_exercise(cell: Any) -> bool:
    return cell["cell_type"] == "code" and bool(exercise_names("".join(cell["source"])))


def exercises_of(lesson: Path) -> list[str]:
    """Those that have a stub to fill in. One that the notebook itself defines is shown as any other code."""
    return [exercise_names(cell.source)[0] for cell in read(lesson).cells if is_exercise(cell)]


def parts_of_exercise(source: str) -> tuple[str, str]:
    """The stub, and the lines that check it."""
    line_start = source.rfind("\n", 0, next(EXERCISE.finditer(source)).start()) + 1
    end = len(source[:line_start].rstrip())
    return source[:end], source[end:]


def questions_in(cell: Any) -> list[Asked]:
    """As the cell's stored outputs asked them."""
    stored = (output.get("metadata", {}).get("question") for output in cell.get("outputs", []))
    return [Asked(**it | {"options": [Option(**one) for one in it["options"]]}) for it in stored if it]


@cache
def exercises() -> dict[str, dict[str, Any]]:
    """Each exercise's `hints` and `solution`, and whether it can be checked `in_page`."""
    names = [name for lesson in lessons() for name in exercises_of(lesson)]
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
