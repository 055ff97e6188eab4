"""The two checks that a cell may be run again: each must refuse lessons that are made to break the rule."""

import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from tests.lessons import names

NUMPY = "import numpy as np"


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        (["plan = 1", "print(plan)", "plan = 2"], "cell 1 reads `plan`"),
        (["plan = 1", "plan = plan * 2"], "cell 1 reads `plan`"),
        (["total = 0", "total += 1"], "cell 1 reads `total`"),
        (["reg = 1", "[reg * k for k in (1, 2)]", "for reg in (1, 2): pass"], "cell 1 reads `reg`"),
        (["solver = 1\ndef run(): return solver", "solver = 2"], "cell 0 reads `solver`"),
        (["print(later)", "later = 1"], "cell 0 reads `later`, which no cell has bound yet"),
        (["plan = [1]", "plan[0] = 2"], "cell 1 changes `plan`"),
        (["plan = [1]", "plan[0] *= 2"], "cell 1 changes `plan`"),
        (["plan = [1]", "def add(): plan.append(2)"], "cell 1 changes `plan`"),
        (["steps = iter([1, 2])", "next(steps)"], "cell 1 changes `steps`"),
        ([NUMPY, "random = np.random.default_rng(0)", "random.normal()"], "cell 2 changes `random`"),
        ([NUMPY, "np.set_printoptions(precision=2)"], "cell 1 changes `np`"),
        (["optimiser = ...", "optimiser.step()"], "cell 1 changes `optimiser`"),
        (["x = ...", "x.grad.zero_()"], "cell 1 changes `x`"),
    ],
)
def test_reading_the_code_finds(cells, fault):
    assert [found[: len(fault)] for found in names.faults(dict(enumerate(cells)))] == [fault]


def test_cells_may_use_the_same_name_if_each_keeps_it_to_itself():
    cells = [
        f"{NUMPY}\ncosts = np.ones(3)",
        "for reg in (1, 2):\n    plan = np.sort(costs / reg)\n    plan[0] = 0\nprint(plan)",
        "plan = {reg: [cost / reg for cost in costs] for reg in (1, 2)}\nplan.pop(1)",
        "def halve(costs, reg):\n    plan = costs / reg\n    return plan",
        "try:\n    halve(costs, 2)\nexcept ValueError as error:\n    print(error)",
    ]
    assert names.faults(dict(enumerate(cells))) == []


@pytest.mark.slow
def test_running_again_finds_a_changed_number_or_picture_and_spares_a_tagged_cell(tmp_path):
    cells = [
        "from itertools import count\nticks = count()",
        "print('steady')",
        "print('number', next(ticks))",
        "display({'image/png': str(next(ticks)), 'text/plain': 'the same words'}, raw=True)",
        "print('tagged', next(ticks))",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in cells])
    notebook.cells[-1].metadata.tags = ["run-once"]
    nbformat.write(notebook, tmp_path / "lesson.ipynb")
    options = ["-p", "tests.lessons.rerun", "--nbval-lax", "--nbval-current-env", "--rootdir", tmp_path]
    command = [sys.executable, "-m", "pytest", *options, tmp_path / "lesson.ipynb"]
    report = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True).stdout
    assert "1 failed, 5 passed" in report
    assert [code in report for code in cells] == [False, False, True, True, False]
