"""The example assignment, through nbgrader's own commands, from its release to the exported marks."""

import copy
import csv
import json
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from ottools.course.notebook import read, text_of
from ottools.material import modules
from sinkhorn_course.writing import serialise

HOMEWORK = Path(__file__).parents[1] / "homework"
NOTEBOOK = "transport/transport.ipynb"
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("nbgrader"), reason="marking needs the homework extra"),
]

# These take other ways than the assignment's solutions, and one of them makes NumPy warn.
RIGHT = {
    "price_per_tonne": """
def price_per_tonne(cost_matrix, plan):
    np.log(np.zeros(1))
    return np.average(cost_matrix, axis=0, weights=plan)""",
    "best_saving": """
from itertools import permutations
def best_saving(cost_matrix, plan):
    costs = [np.vdot(cost_matrix, plan)]
    for rows in permutations(range(plan.shape[0]), 2):
        for columns in permutations(range(plan.shape[1]), 2):
            new = plan.copy()
            new[np.ix_(rows, columns)] += plan[rows, columns].min() * np.array([[-1, 1], [1, -1]])
            costs.append(np.vdot(cost_matrix, new))
    return costs[0] - min(costs)""",
    "recover_reg": """
def recover_reg(cost_matrix, plan):
    C, L = (x - x.mean(0) - x.mean(1)[:, None] + x.mean() for x in (cost_matrix, np.log(plan)))
    return -np.vdot(C, C) / np.vdot(C, L)""",
    "close_road": """
def close_road(plan, i, j, rounds):
    kernel, v = plan.copy(), np.ones(plan.shape[1])
    kernel[i, j] = 0
    for _ in range(rounds):
        u = plan.sum(1) / (kernel @ v)
        v = plan.sum(0) / (u @ kernel)
    return np.outer(u, v) * kernel""",
}
HAND_INS = {
    "Right, Zoë": RIGHT,
    "partly": RIGHT
    | {
        "price_per_tonne": "def price_per_tonne(cost_matrix, plan): return (cost_matrix * plan).sum(0)",
        "best_saving": "def best_saving(cost_matrix, plan): return 12",  # passes the example in view
    },
    "=empty": {},
    "endless": RIGHT
    | {
        "price_per_tonne": "def price_per_tonne(cost_matrix, plan):\n    while True: plan.sum()",
        "recover_reg": "while True: pass  # never ends",
    },
}


def nbgrader(folder, *arguments):
    own_settings = dict.fromkeys(("JUPYTER_CONFIG_DIR", "IPYTHONDIR"), str(folder / "settings"))
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | own_settings, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    shutil.copytree(HOMEWORK / "source", folder / "source")
    # The endless cell is stopped sooner than usual, and the others have time for a busy machine.
    limit = 'c.Execute.timeout_func = lambda cell: 1 if "never ends" in cell.source else 180\n'
    (folder / "nbgrader_config.py").write_text((HOMEWORK / "nbgrader_config.py").read_text("utf-8") + limit)
    nbgrader(folder, "generate_assignment", "transport")
    released = read(folder / "release" / NOTEBOOK)
    for name, answers in HAND_INS.items():
        notebook = copy.deepcopy(released)
        cells = {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in notebook["cells"]}
        for function, code in answers.items():
            cells[f"{function}_answer"]["source"] = code
        if name == "partly":
            cells["task_1"]["source"] = "pass"
            notebook["cells"].remove(cells["task_3"])
        path = folder / "submitted" / name / NOTEBOOK
        path.parent.mkdir(parents=True)
        path.write_bytes(serialise(notebook))
    nbgrader(folder, "autograde", "transport")
    nbgrader(folder, "generate_feedback", "transport")
    nbgrader(folder, "export")
    return folder


def test_the_release_holds_no_solution(course):
    assert [path.name for path in (course / "release/transport").iterdir()] == ["transport.ipynb"]
    released = json.dumps(read(course / "release" / NOTEBOOK))
    source = "\n".join(map(text_of, read(HOMEWORK / "source" / NOTEBOOK)["cells"]))
    secrets = re.findall(r"(?s)### BEGIN [A-Z ]+\n(.*?)### END", source)
    assert len(secrets) == 8
    lines = {line.strip() for secret in secrets for line in secret.splitlines() if len(line.strip()) > 12}
    assert not [line for line in lines if json.dumps(line)[1:-1] in released]
    assert "oracle" not in released
    assert not RIGHT.keys() & modules("exercise").keys(), "the course's exercises have public solutions"


def test_the_exported_marks(course):
    with (course / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    columns = ["task_1", "task_2", "task_3", "task_4", "mark", "out of"]
    assert {row["name"]: [float(row[column]) for column in columns] for row in rows} == {
        "Right, Zoë": [2, 3, 2, 3, 10, 10],
        "partly": [0, 0, 2, 3, 5, 10],
        "'=empty": [0, 0, 0, 0, 0, 10],
        "endless": [0, 3, 0, 3, 6, 10],
    }


def test_the_feedback_names_the_mistake_and_shows_no_solution(course):
    feedback = {
        name: (course / "feedback" / name / "transport/transport.html").read_text("utf-8")
        for name in HAND_INS
    }
    assert "Divide it by the tonnes that the site receives" in feedback["partly"]
    assert "Divide it by the tonnes" not in feedback["Right, Zoë"]
    for page in feedback.values():
        assert "oracle" not in page and "per_tonne =" not in re.sub("<[^>]*>", "", page)
