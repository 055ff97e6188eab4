"""A lesson as a chapter of the book, with its explorers live and its exercises to be answered in place."""

import ast
import html
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager
from nbformat.v4 import new_markdown_cell

from ottools.course.notebook import exercise_names, tags_of, text_of
from ottools.questions import Asked
from sinkhorn_course.dependencies import names_in
from sinkhorn_course.folder import given
from tools.publish import cells, live
from tools.publish.storyboard import MARKDOWN

NEEDS_THE_NOTEBOOK = "This exercise needs the notebook: it uses a library that cannot run in a page."
DOWNLOAD = (
    '<p class="ot-download"><button type="button">Download this lesson as a notebook</button> '
    '<span role="status">with your answers in it.</span></p>'
)


def raw(text: str) -> str:
    """HTML that Markdown leaves as it is, blank lines included."""
    return f"~~~~~~{{raw}} html\n{text}\n~~~~~~"


def for_reading(lesson: Path) -> Any:
    notebook = cells.read(lesson)
    kept = []
    for cell in notebook.cells:
        if "neighbours" in cell.metadata.get("tags", []):  # the book has links of its own
            continue
        if cells.is_exercise(cell):
            kept.append(new_markdown_cell(_exercise(cell)))
        else:
            kept += [new_markdown_cell(_question(it)) for it in cells.questions_in(cell)] or _with_explorers(
                cell
            )
    steps = f'<div class="ot-lesson" hidden>{live.data_html(steps_of(notebook))}</div>'
    notebook.cells = [*kept, new_markdown_cell(raw(steps + DOWNLOAD))]
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "python"}
    return notebook


def for_looking_up(page: Path) -> Any:
    """Its code is hidden, as a reader wants only what that gives."""
    notebook = cells.read(page)
    for cell in notebook.cells:
        cell.metadata.tags = ["remove-input"] if cell.cell_type == "code" else []
    return notebook


def for_download(lesson: Path) -> dict[str, Any]:
    """A learner's copy, and for each exercise the index of its cell and the lines that follow the answer."""
    notebook = given(lesson) or {}
    places = {
        exercise_names(text_of(cell))[0]: [k, cells.parts_of_exercise(text_of(cell))[1]]
        for k, cell in enumerate(notebook["cells"])
        if cells.is_exercise(cell)
    }
    return {"notebook": notebook, "places": places}


def steps_of(notebook: Any) -> list[dict[str, Any]]:
    """The lesson's statements, and the places of the answers among them. See page/answers.py."""
    steps: list[dict[str, Any]] = []
    for cell in notebook.cells:
        if cells.is_exercise(cell):
            steps.append(
                {"answers": exercise_names(cell.source)[0], "code": cells.parts_of_exercise(cell.source)[0]}
            )
        elif cell.cell_type == "code" and "question" not in tags_of(cell):
            is_slow = "run-once" in tags_of(cell)
            for code in _statements(cell.source):
                steps.append({"code": None if is_slow else code, "sets": sorted(names_in(code)[0])})
    return steps


def _statements(source: str) -> Iterator[str]:
    """Each import stands alone, so that a library which a page lacks does not take the others with it."""
    for node in ast.parse(TransformerManager().transform_cell(source)).body:
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in list(node.names):
                node.names = [alias]
                yield ast.unparse(node)
        else:
            yield ast.unparse(node)


def _exercise(cell: Any) -> str:
    name, stub = exercise_names(cell.source)[0], cells.parts_of_exercise(cell.source)[0]
    folds = [
        f'<details class="ot-{heading.split()[0].lower()}">\n'
        f"<summary>{heading}</summary>\n\n{text}\n\n</details>"
        for heading, text in cells.help_for(cell).items()
    ]
    if not cells.exercises()[name]["in_page"]:
        start = ['<div class="ot-notebook-only">', f"```python\n{stub}\n```", f"*{NEEDS_THE_NOTEBOOK}*"]
        return "\n\n".join([*start, *folds, "</div>"])
    form = f"""<div class="ot-exercise" data-name="{name}">
<div class="ot-editor"><pre aria-hidden="true"></pre><textarea aria-label="Your answer: {name}"
 aria-describedby="keys-{name}" rows="4" wrap="off" spellcheck="false" autocapitalize="off" autocomplete="off"
 autocorrect="off">{html.escape(stub)}</textarea></div>
<div class="ot-actions"><button type="button" class="ot-check">Check</button>
<button type="button" class="ot-stop" hidden>Stop</button>
<button type="button" class="ot-again">Start again</button>
<small id="keys-{name}">Shift+Enter checks. Esc, then Tab, leaves the box.</small></div>
<div class="ot-verdict" role="status"></div>"""
    return "\n\n".join([raw(form), *folds, "</div>"])


def _question(asked: Asked) -> str:
    folds = asked.as_markdown(inline=MARKDOWN.renderInline)
    return f'<div class="ot-question" data-name="{html.escape(asked.name)}">\n\n{folds}\n\n</div>'


def _with_explorers(cell: Any) -> list[Any]:
    """The cell, and then its explorers, out of reach of the theme's styles for outputs."""
    stills = [output for output in cell.get("outputs", []) if output.get("metadata", {}).get("explorer")]
    for still in stills:
        cell.outputs.remove(still)
    for output in cell.get("outputs", []):
        for kind, details in output.get("metadata", {}).items():
            if kind.startswith("image/") and "alt" in details:
                cell.metadata["mystnb"] = {"image": {"alt": details["alt"]}}
    return [cell, *(new_markdown_cell(raw(live.explorer_html(still))) for still in stills)]
