"""The lessons as they are stored. nbval runs them."""

import ast
import re
import symtable
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest

import ottools
from ottools.course.edition import exercise_names
from ottools.exercises import catalogue

ROOT = Path(__file__).parents[2]
LESSONS = {path: nbformat.read(path, as_version=4) for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


def cells(path, kind="code", tag=None):
    found = [cell for cell in LESSONS[path].cells if cell.cell_type == kind]
    return [cell for cell in found if tag is None or tag in cell.metadata.get("tags", [])]


def prose(path):
    return "\n\n".join(cell.source for cell in cells(path, "markdown"))


def exercise_name(cell):
    return exercise_names(cell.source)[0]


def global_names(table):
    own = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return own.union(*map(global_names, table.get_children()))


@each_lesson
def test_it_is_stored_executed_small_and_clean(path):
    nbformat.validate(LESSONS[path])
    assert path.stat().st_size < 1.5e6
    assert [cell.execution_count for cell in cells(path)] == list(range(1, len(cells(path)) + 1))
    for output in (output for cell in cells(path) for output in cell.outputs):
        assert output.output_type != "error" and output.get("name") != "stderr"
        for kind in {"image/png", "image/jpeg"} & set(output.get("data", {})):
            assert output.metadata[kind]["alt"]
    text = re.sub(r'"image/\w+": "[^"]*"', "", path.read_text(encoding="utf-8"))
    assert "widgets" not in LESSONS[path].metadata and "jupyter.widget" not in text
    assert not re.search(r"/(home|root|tmp|Users|work)/|site-packages|\b[A-Z]:\\\\|Traceback", text)


@each_lesson
def test_it_has_the_parts_of_a_lesson(path):
    assert all(cell.metadata.slideshow.slide_type for cell in LESSONS[path].cells)
    assert (
        cells(path, tag="exercise") and cells(path, tag="explorer") and cells(path, tag="nbval-check-output")
    )
    assert all("image/png" in cell.outputs[-1].data for cell in cells(path, tag="explorer"))
    if not path.name.startswith("00"):
        assert all(
            part in prose(path) for part in ("Pen and paper", "<details>", "## Recap", "Further reading")
        )


@each_lesson
def test_its_prose_renders_everywhere_and_hides_no_step(path):
    assert not re.search(r"\\(label|eqref|mbox)\b|\\begin\{equation", prose(path))
    assert not re.search(r"it can be shown|\bsimply\b|\bobviously\b", prose(path), re.IGNORECASE)


@each_lesson
def test_its_time_is_the_one_in_the_tables(path):
    minutes = re.search(r"\*\*(\d+) minutes\*\*", prose(path))[1]
    tables = [(ROOT / "README.md").read_text(encoding="utf-8"), prose(next(iter(LESSONS)))]
    for table in tables[: 1 if path.name.startswith("00") else 2]:
        assert re.search(rf"{path.name}\).*\| {minutes} \|", table)


@pytest.mark.parametrize(
    "path", [*LESSONS, *ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_no_link_is_broken(path):
    text = prose(path) if path in LESSONS else path.read_text(encoding="utf-8")
    links = re.findall(r"\]\(([^)\s#]+)[^)\s]*\)", re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.DOTALL))
    assert [link for link in links if "://" not in link and not (path.parent / link).exists()] == []


@each_lesson
def test_each_stub_is_not_started_and_each_pasted_solution_passes(path):
    statements = [node for cell in cells(path) for node in ast.parse(cell.source).body]
    imports = "\n".join(
        ast.unparse(node) for node in statements if isinstance(node, ast.Import | ast.ImportFrom)
    )
    if "torch" in imports:
        assert path.name[:2] in ("09", "10", "11", "13")
        pytest.importorskip("torch")
    for cell in cells(path, tag="exercise"):
        name, namespace = exercise_name(cell), {}
        task = ottools.exercise(name)
        exec(f"{imports}\n{cell.source}", namespace)
        assert task.check(namespace[name]).heading == "Not started"
        exec(task.solution().details, namespace)
        assert task.check(namespace[name])
        assert task.hint().text


@each_lesson
def test_no_other_cell_depends_on_an_answer(path):
    exercises = cells(path, tag="exercise")
    others = "\n".join(cell.source for cell in cells(path) if cell not in exercises)
    used = global_names(symtable.symtable(others, path.name, "exec"))
    assert used.isdisjoint({"task", *map(exercise_name, exercises)})


@pytest.mark.skipif(not find_spec("torch"), reason="the PyTorch exercises need torch")
def test_the_lessons_set_every_exercise_once():
    in_lessons = [exercise_name(cell) for path in LESSONS for cell in cells(path, tag="exercise")]
    assert sorted(in_lessons) == sorted({task.name for task in catalogue()})
