"""Answers as people write them: other ways to be right, and plausible ways to be wrong.

Each is the body of the exercise's function, whose last line is returned. A wrong one comes with words that
its verdict must hold.
"""

import inspect
import re
import textwrap
from contextlib import suppress

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax, xlogy

import ottools
from ottools import textbook
from tests.material.answers import IN_LOGS
from tests.material.lessons import RIGHT, RUNNABLE, WRONG

IMPORTS = {f.__name__: f for f in (cdist, logsumexp, softmax)} | {"xlogy": xlogy}
IMPORTS |= {"np": np, "ottools": ottools, "textbook": textbook}
with suppress(ImportError):
    import torch

    IMPORTS["torch"] = torch
TASKS = {task.name: task for task in RUNNABLE}
# The answers use the lessons' symbols.
SYMBOLS = {"cost_matrix": "C", "plan": "P", "source": "r", "target": "c", "kernel": "K"}
SYMBOLS |= {"source_xy": "x", "target_xy": "y"}


def check(name, body):
    if name not in TASKS:
        pytest.skip("its lesson needs a package that is not installed")
    task, namespace = TASKS[name], dict(IMPORTS)
    arguments = ", ".join(SYMBOLS.get(name, name) for name in inspect.signature(task.oracle).parameters)
    code = textwrap.indent(re.sub(r"(.+)\Z", r"return \1", body), "    ")
    exec(f"def answer({arguments}):\n{code}", namespace)
    return task.check(namespace["answer"] if arguments else namespace["answer"]())


@pytest.mark.parametrize("name", RIGHT)
def test_other_right_answers_pass(name):
    for body in RIGHT[name]:
        assert check(name, body), body


@pytest.mark.filterwarnings("ignore:__array_wrap__")  # from NumPy's functions on tensors
@pytest.mark.parametrize("name", WRONG)
def test_wrong_answers_are_told_what_is_wrong(name):
    for body, words in WRONG[name].items():
        verdict = check(name, body)
        assert verdict.heading == "Not yet" and words in verdict.text, body


@pytest.mark.slow
def test_a_solver_in_the_log_domain_is_given_the_steps_that_it_needs():
    unfinished = "while textbook.marginal_error(np.exp((f[:, None] + g - C) / reg), r, c) > tol"
    assert check("solve_to_tolerance", IN_LOGS.format(unfinished))


def test_each_exercise_is_tried_both_ways():
    assert set(TASKS) <= set(RIGHT) & set(WRONG)


@pytest.mark.parametrize(
    ("name", "body", "false_advice"),
    [
        ("batched_plan", "u[..., :, None] * K * v", "does not"),
        ("batched_plan", "u[:, None] * K * v[..., None, :]", "v needs"),
        ("plan_cost", "total = None\ntotal + 1", "backward"),
        ("position_gradient", "np.sum(P, axis=1)", "None"),
        ("update_v", "c / (u @ K.T)", "`.T`"),
        ("relocation_slopes", "(f - f[:, None]).T", "sources"),
    ],
)
def test_advice_that_does_not_fit_is_left_out(name, body, false_advice):
    verdict = check(name, body)
    assert verdict.heading == "Not yet" and false_advice not in verdict.text


def test_right_values_of_the_wrong_type_are_not_called_close():
    pytest.importorskip("torch")
    verdict = TASKS["relocation_slopes"].check(lambda f: (f - f[:, None]).numpy())
    assert "we need a tensor" in verdict.text and "close" not in verdict.text
