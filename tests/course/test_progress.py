import re

import nbformat
import pytest

from ottools.course import cli, edition

ANSWERS = {
    "total_stock": "return source.sum()",
    "amounts_sent": "return plan.sum(1)",
    "plan_cost": "return 0",
}


def work(folder, name, first="", last=""):
    """Fill in the answers above, and add a cell at each end."""
    edition.copy_missing_lessons(folder)
    notebook = nbformat.read(folder / name, as_version=4)
    for cell in notebook.cells:
        for exercise in set(edition.exercise_names(cell.source)) & set(ANSWERS):
            cell.source = cell.source.replace("...  # your code here", ANSWERS[exercise])
    notebook.cells = [nbformat.v4.new_code_cell(first), *notebook.cells, nbformat.v4.new_code_cell(last)]
    nbformat.write(notebook, folder / name)


def test_a_learner_sees_each_exercise_and_no_file_changes(tmp_path, capsys):
    work(tmp_path, "01_noodles.ipynb", first="import mine\nopen('mine.py', 'w').close()")
    (tmp_path / "mine.py").write_text("x = 1")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    cli.main(["progress", str(tmp_path)])
    said = capsys.readouterr().out
    assert re.search(
        r"01_noodles +1/\d\n +Correct: amounts_sent\n +Not yet: plan_cost\n +Not started: ", said
    )
    assert re.search(r"1 of \d\d exercises pass", said)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_loop_or_a_crash_costs_only_its_notebook(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work(tmp_path / "one", "00_start_here.ipynb", first="while True: print('again')")
    work(tmp_path / "one", "01_noodles.ipynb", first="1 / 0")
    work(tmp_path / "twö", "00_start_here.ipynb", last="import os; os._exit(1)")
    (tmp_path / "twö" / "01_noodles.ipynb").write_text("{")
    (tmp_path / "twö" / "02_best_plan.ipynb").unlink()
    cli.main(["progress", "one", "twö", "--timeout", "20"])
    _, _, one, two, *notes = capsys.readouterr().out.splitlines()
    assert one.split() == ["one", "!0", "!1", *"0" * 13, "1"]
    assert two.split() == ["twö", "!1", "!0", "!0", *"0" * 12, "1"]
    causes = ["stopped after 20 seconds", "ZeroDivisionError", "crashed", "not a notebook", "missing"]
    assert all(cause in note for cause, note in zip(causes, notes, strict=True))


def test_the_help_says_that_it_runs_code(capsys):
    with pytest.raises(SystemExit):
        cli.main(["progress", "--help"])
    assert "executes the code" in " ".join(capsys.readouterr().out.split())


def test_a_folder_without_lessons_is_explained(tmp_path):
    with pytest.raises(SystemExit, match="There are no lessons in"):
        cli.main(["progress", str(tmp_path / "nowhere")])
