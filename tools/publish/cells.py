"""What the book and the slides both take from a lesson's cells."""

from pathlib import Path
from typing import Any

import nbformat

import ottools
from ottools.course.edition import exercise_names

ROOT = Path(__file__).resolve().parents[2]


def read(lesson: Path) -> Any:
    """The lesson, without what makes sense only while it runs: progress bars and verdicts on empty stubs."""
    notebook: Any = nbformat.read(lesson, as_version=4)
    for cell in notebook.cells:
        if is_exercise(cell):
            cell.outputs = []
        elif cell.cell_type == "code":
            cell.outputs = [
                out for out in cell.outputs if "<progress" not in out.get("data", {}).get("text/html", "")
            ]
    return notebook


def title(notebook: Any) -> str:
    return notebook.cells[0].source.splitlines()[0].removeprefix("# ")


def is_exercise(cell: Any) -> bool:
    return "exercise" in cell.metadata.get("tags", [])


def help_for(cell: Any) -> dict[str, str]:
    """An exercise's hints in their order and then its solution, as Markdown under their headings."""
    try:
        task = ottools.exercise(*exercise_names(cell.source))
    except ValueError:
        return {"Hints and solution": "They are missing, because this was built without PyTorch."}
    hints = {f"Hint {k} of {len(task.hints)}": hint for k, hint in enumerate(task.hints, 1)}
    return hints | {"Solution": f"```python\n{task.solution_text}```"}
