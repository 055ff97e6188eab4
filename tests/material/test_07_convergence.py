"""Independent answers to the exercises and questions of lesson 07."""

import math

import numpy as np
from scipy.spatial import distance
from scipy.spatial.distance import cityblock

from tests.material.answers import SCALING
from tests.material.drawing import draws
from tests.material.references import (
    entropic_plan,
    reference,
)
from tests.optional import ot


@reference(lambda draw: {"plan": draw["plan"] * draw.uniform(draw.n, draw.m) / 1.6})
def marginal_error(plan, source, target):
    return distance.cityblock([*plan.sum(1), *plan.sum(0)], [*source, *target]) / math.fsum(target)


@reference(lambda draw: {"reg": draw["reg"] / 4, "tol": 1e-7})
def solve_to_tolerance(cost_matrix, source, target, reg, tol):
    return entropic_plan(cost_matrix, source, target, reg)


@reference(lambda draw: {"plan": draw.with_zeros() * 0.8 if draw.seed % 3 else draw["plan"]})
def fill_gaps(plan, source, target):
    left, wanted = source - plan.sum(1), target - plan.sum(0)
    return plan + entropic_plan(0 * plan, left, wanted, 1) if left.any() else plan


RIGHT = {
    "marginal_error": [
        "textbook.marginal_error(P, r, c)",
        "abs(np.r_[P.sum(1) - r, P.sum(0) - c]).sum() / c.sum()",
    ],
    "solve_to_tolerance": [
        SCALING.format("textbook.marginal_error(P, r, c) > tol"),
        "ottools.sinkhorn(C, r, c, reg, tol=tol).plan",
        "textbook.sinkhorn_knopp(C, r, c, reg, tol / 10)[0]",
        "plans = enumerate(textbook.half_steps(C, r, c, reg))\n"
        "next(P for k, P in plans if k % 200 == 0 and textbook.marginal_error(P, r, c) <= tol)",
    ],
    "fill_gaps": [
        "a, b = r - P.sum(1), c - P.sum(0)\nP + np.outer(a, b) / (b.sum() + 1e-12)",
        "a, b = r - P.sum(1), c - P.sum(0)\nP if np.allclose(a, 0) else P + a[:, None] * b / a.sum()",
    ],
}
WRONG = {
    "marginal_error": {
        "(abs(P.sum(1) - r).sum() + abs(P.sum(0) - c).sum()) / P.sum()": "own total",
        "(abs(P.sum(1) - r).sum() + abs(P.sum(0) - c).sum()) / r.sum() / 2": "0.5 times",
    },
    "solve_to_tolerance": {
        SCALING.format("textbook.marginal_error(P, r, c) > 1e-9"): "the same one for tol",
        SCALING.format("abs(P.sum(1) - r).sum() > tol"): "above tol",
        SCALING.format("abs(P.sum(1) - r).max() > tol * r.sum()"): "above tol",
        "np.outer(r, c) / r.sum()": "not a scaling of the kernel",
    },
    "fill_gaps": {
        "a, b = r - P.sum(1), c - P.sum(0)\nP + np.outer(a, b) / a.sum() if a.all() else P": "differs"
    },
}


# The questions


def iterate(costs, source, target, reg, count):
    plan = np.exp(-costs / reg)
    for _ in range(count):
        plan = ot.bregman.projC(ot.bregman.projR(plan, source), target)
    return plan


def test_error_of_a_rough_plan():
    for (*weights, a, b, c, d), answer in draws("error_of_a_rough_plan"):
        assert sum(weights[:2]) == sum(weights[2:])
        assert cityblock([a + b, c + d, a + c, b + d], weights) / sum(weights[:2]) == answer


def test_iterations_to_tolerance():
    for (error, factor, base, exponent), answer in draws("iterations_to_tolerance"):
        assert next(k for k in range(5000) if error * factor**k < base**exponent) == answer


def test_a_plan_that_is_still_but_wrong_gets_there():
    source, target = np.array([0.8, 0.2]), np.array([0.5, 0.5])
    first, second, late = (iterate(1 - np.eye(2), source, target, 0.05, count) for count in (1, 2, 200))
    assert np.abs(second - first).max() < 1e-6
    assert np.isclose(cityblock(second.sum(axis=1), source), 0.6)
    assert np.allclose(late.sum(axis=1), source)


def test_an_iterate_solves_the_problem_of_its_own_sums():
    costs, source, target = np.array([[1.0, 2], [4, 2]]), np.array([0.8, 0.2]), np.array([0.5, 0.5])
    plan = iterate(costs, source, target, 1, 1)
    sent = plan.sum(axis=1)
    assert not np.allclose(sent, source) and np.allclose(plan, ot.sinkhorn(sent, target, costs, 1))
    assert not np.allclose(ot.bregman.projR(plan, source).sum(axis=0), target)
    assert np.vdot(costs, plan) > ot.emd2(sent, target, costs) + 0.01
