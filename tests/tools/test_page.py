"""The Python that pages run, and the fetching of their runtime, without a browser."""

import hashlib
import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import special
from scipy.spatial import distance

import ottools
from ottools.checker import catalogue
from ottools.course.edition import lessons
from tools.publish import cells, chapter, live, runtime
from tools.publish.page import answers, scipy_in_numpy

EDGES = np.array([0, 1e-300, 0.3, 1, 7, -2])
COSTS = np.random.default_rng(0).normal(size=(3, 4)) * 1000


@pytest.mark.parametrize(
    ("name", "arguments", "options"),
    [
        ("xlogy", (EDGES[:, None], EDGES), {}),
        ("xlogy", (0, 0), {}),
        ("entr", (EDGES,), {}),
        ("rel_entr", (EDGES[:, None], EDGES), {}),
        *((name, (COSTS,), {"axis": axis}) for name in ("logsumexp", "softmax") for axis in (None, 0, -1)),
        ("logsumexp", (COSTS,), {"axis": 1, "keepdims": True, "b": [0, 1, 0.5, 2]}),
        ("logsumexp", ([[-np.inf, -np.inf], [1, np.inf]], 1), {}),
        *(
            ("cdist", (COSTS, COSTS[1:] + 1, metric), {})
            for metric in ("euclidean", "sqeuclidean", "cityblock")
        ),
    ],
)
def test_the_stand_ins_agree_with_scipy(name, arguments, options):
    expected = getattr(distance if name == "cdist" else special, name)(*arguments, **options)
    found = getattr(scipy_in_numpy, name)(*arguments, **options)
    np.testing.assert_allclose(found, expected, rtol=1e-12, strict=True)


def verdict(number, name, code, **earlier):
    steps = chapter.steps_of(cells.read(lessons()[number]))
    above = steps[: [step.get("answers") for step in steps].index(name)]
    above = [step | {"code": earlier.get(step.get("answers"), step["code"])} for step in above]
    return json.loads(answers.check(json.dumps({"name": name, "code": code, "steps": above})))


def test_an_answer_sees_the_lessons_values():
    said = verdict(7, "marginal_error", "print(source.sum(), len(cement.target))")
    assert said["printed"] == f"{ottools.examples.cement().source.sum()} 4\n"


@pytest.mark.parametrize("broken", ["def update_v(:", "1 / 0", "while True: pass"])
def test_a_broken_answer_does_not_fail_a_later_one_that_makes_no_use_of_it(broken):
    solution = ottools.exercise("sinkhorn_plan").solution_text
    assert verdict(6, "sinkhorn_plan", solution, update_v=broken)["heading"] == "Correct"


@pytest.mark.parametrize("broken", ["def update_v(:", "1 / 0\ndef update_v(): pass"])
def test_a_broken_answer_is_named_in_a_later_one_that_uses_it(broken):
    said = verdict(6, "sinkhorn_plan", "def sinkhorn_plan(*_):\n    return update_v()", update_v=broken)
    assert "Your answer to update_v, above" in said["details"]


def test_as_in_the_notebook_a_name_that_an_earlier_answer_sets_counts():
    assert verdict(6, "sinkhorn_plan", "print(np)", update_v="np = None")["printed"] == "None\n"


def test_an_earlier_answer_may_bring_helpers_and_imports():
    earlier = "import math\ndef helper(): return math.pi\ndef update_v(): return helper()"
    said = verdict(6, "sinkhorn_plan", "print(update_v())", update_v=earlier)
    assert said["printed"] == f"{np.pi}\n"


@pytest.mark.parametrize(
    ("code", "sign"),
    [
        ("x = 1\n  y = 2", "line 2"),
        ("x = 1\nreturn x", "line 2"),
        ("x = “a”", "invalid character"),
        ("x = '\0'", "null bytes"),
        ("x = 1\nraise SystemExit", "line 2"),
        ("raise KeyboardInterrupt", "interrupted"),
        ("while True: pass", "far more steps"),
        ("import os.nothing", "ModuleNotFoundError"),
    ],
)
def test_code_that_cannot_run_gets_a_verdict_with_the_cause(code, sign):
    said = verdict(0, "total_stock", code)
    assert said["heading"] == "Not yet" and sign in said["text"] + said["details"]


def test_the_whole_cell_may_be_pasted_from_the_notebook():
    code = 'total_stock = np.sum\ntask = ottools.exercise("total_stock")\ntask.check(total_stock)'
    assert verdict(0, "total_stock", code)["heading"] == "Correct"


def test_only_the_end_of_a_flood_is_kept():
    printed = verdict(0, "total_stock", "for k in range(5000): print(k)")["printed"]
    assert printed.endswith("4998\n4999\n") and len(printed) <= answers.LONGEST_OUTPUT + 1


def test_data_in_a_page_cannot_end_its_element():
    value = {"name": "</script><!-- $x"}
    inner = live.data_html(value).partition(">")[2].removesuffix("</script>")
    assert "<" not in inner and json.loads(inner) == value


@pytest.mark.slow
def test_the_help_that_is_read_without_torch_is_the_exercises_own():
    for task in catalogue():
        found = cells.exercises()[task.name]
        assert (found["hints"], found["solution"]) == (list(task.hints), task.solution_text)
        assert found["in_page"] == ("torch" not in task.oracle.__globals__)


@pytest.fixture
def registry(monkeypatch, tmp_path):
    """In place of pip, a program that the test writes. The wheel that is expected holds b"right"."""
    monkeypatch.setattr(runtime, "CACHE", tmp_path)
    monkeypatch.setitem(runtime.SHA256, runtime.WHEEL, hashlib.sha256(b"right").hexdigest())
    (tmp_path / "scratch").mkdir()

    def fetch(program):
        monkeypatch.setattr(runtime, "PIP", [sys.executable, "-c", program])
        return runtime.fetch(runtime.WHEEL, tmp_path / "scratch").read_bytes()

    return fetch


def test_a_download_is_checked_and_kept_and_fetched_again_only_if_it_is_damaged(registry, tmp_path):
    offline, serve = "raise SystemExit('No route to host')", f"open({runtime.WHEEL!r}, 'w').write"
    with pytest.raises(SystemExit, match="(?s)Could not download NumPy with pip.*No route to host"):
        registry(offline)
    with pytest.raises(SystemExit, match="damaged or altered"):
        registry(f"{serve}('wrong')")
    assert registry(f"{serve}('right')") == registry(offline) == b"right"
    (tmp_path / runtime.WHEEL).write_bytes(b"rig")
    assert registry(f"{serve}('right')") == b"right"


@pytest.mark.slow
def test_a_second_publication_runs_neither_npm_nor_pip(monkeypatch):
    first = runtime.prepared()
    monkeypatch.delattr(subprocess, "run")
    assert runtime.prepared() == first
