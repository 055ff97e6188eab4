import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from ottools.course import cli, edition, progress

ANSWERS = {"amounts_sent": "return plan.sum(1)", "plan_cost": "return 0"}
STUBS = ["amounts_sent(plan)", "is_feasible(plan, source, target)", "plan_cost(cost_matrix, plan)"]
NAMES = ["00_first.ipynb", "01_second.ipynb", "02_third.ipynb"]
# A verdict as the checker sends it, for the tests that need not wait for NumPy.
PASS = "display({'text/plain': ''}, metadata={'verdicts': {'amounts_sent': 'Correct'}}, raw=True)"


@pytest.fixture(autouse=True)
def short_course(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(edition, "FOLDER", tmp_path_factory.mktemp("edition"))
    cells = [new_code_cell("import ottools")]
    for stub in STUBS:
        name = stub.partition("(")[0]
        cells.append(new_code_cell(f'def {stub}:\n    ...\nottools.exercise("{name}").check({name})'))
    for name in NAMES:
        nbformat.write(new_notebook(cells=cells), edition.FOLDER / name)


def replace_cells(folder, name, *sources):
    edition.copy_missing_lessons(folder)
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), folder / name)


@pytest.mark.slow
def test_a_learner_sees_each_exercise_and_no_file_changes(tmp_path, capsys):
    edition.copy_missing_lessons(tmp_path)
    notebook = nbformat.read(tmp_path / NAMES[1], as_version=4)
    for cell in notebook.cells:
        for exercise in set(edition.exercise_names(cell.source)) & set(ANSWERS):
            cell.source = cell.source.replace("...", ANSWERS[exercise])
    notebook.cells.insert(0, new_code_cell("import mine\nopen('mine.py', 'w').close()"))
    nbformat.write(notebook, tmp_path / NAMES[1])
    (tmp_path / "mine.py").write_text("x = 1")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    cli.main(["progress", str(tmp_path)])
    said = capsys.readouterr().out
    assert re.search(
        r"01_second +1/3\n +Correct: amounts_sent\n +Not yet: plan_cost\n +Not started: is_feasible", said
    )
    assert "1 of 9 exercises pass" in said
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.slow
def test_an_error_or_a_crash_costs_only_its_notebook(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    replace_cells(tmp_path / "one", NAMES[1], "1 / 0", PASS)
    replace_cells(tmp_path / "twö", NAMES[0], PASS, "import os; os._exit(1)")
    (tmp_path / "twö" / NAMES[1]).write_text("{")
    (tmp_path / "twö" / NAMES[2]).unlink()
    cli.main(["progress", "one", "twö"])
    _, _, one, two, *notes = capsys.readouterr().out.splitlines()
    assert one.split() == ["one", "0", "!1", "0", "1"]
    assert two.split() == ["twö", "!1", "!0", "!0", "1"]
    causes = ["ZeroDivisionError", "crashed", "not a notebook", "missing"]
    assert all(cause in note for cause, note in zip(causes, notes, strict=True))


@pytest.mark.slow
def test_an_endless_loop_is_stopped(tmp_path, capsys):
    replace_cells(tmp_path, NAMES[0], "while True: print('again')")
    cli.main(["progress", str(tmp_path), "--timeout", "1"])
    first, *_, last = capsys.readouterr().out.splitlines()
    assert "stopped after 1 seconds" in first and last == "0 of 9 exercises pass."


def test_a_lesson_that_was_only_run_is_not_started_even_in_an_older_edition(tmp_path, monkeypatch):
    lesson = edition.copy_missing_lessons(tmp_path)[0]
    copy = nbformat.read(tmp_path / lesson.name, as_version=4)
    copy.cells[0].execution_count = 99
    copy.cells.append(new_code_cell())  # Shift+Enter on the last cell adds one
    nbformat.write(copy, tmp_path / lesson.name)
    newer = nbformat.read(lesson, as_version=4)
    newer.cells[0].source += "\nimport numpy"
    nbformat.write(newer, lesson)

    runs = []
    monkeypatch.setattr(progress, "_run", lambda path, *_: runs.append(path))
    assert set(progress.examine(lesson, tmp_path, 1).verdicts.values()) == {"Not started"} and not runs
    copy.cells[1].source += "\n# mine"
    nbformat.write(copy, tmp_path / lesson.name)
    progress.examine(lesson, tmp_path, 1)
    assert runs == [tmp_path / lesson.name]


def test_the_help_says_that_it_runs_code(capsys):
    with pytest.raises(SystemExit):
        cli.main(["progress", "--help"])
    assert "executes the code" in " ".join(capsys.readouterr().out.split())


def test_a_folder_without_lessons_is_explained(tmp_path):
    with pytest.raises(SystemExit, match="There are no lessons in"):
        cli.main(["progress", str(tmp_path / "nowhere")])
