"""Independent answers to the exercises and questions of lesson 02."""

import math

import numpy as np
import pytest
from scipy.spatial import distance

from tests.material.drawing import draws
from tests.material.references import (
    reference,
    slopes,
)
from tests.optional import ot


@reference()
def distance_matrix(source_xy, target_xy):
    return distance.cdist(source_xy, target_xy)


@reference()
def greedy_plan(cost_matrix, source, target):
    plan = np.zeros_like(cost_matrix)
    for _, (i, j) in sorted((cost, route) for route, cost in np.ndenumerate(cost_matrix)):
        plan[i, j] = min(source[i] - sum(plan[i]), target[j] - sum(plan[:, j]))
    return plan


@reference()
def column_rules(n, m):
    return slopes(lambda flat: flat.reshape(n, m).sum(0), np.zeros(n * m)).T


@reference(lambda draw: {"source": draw["source"] + draw["u"]})
def add_dummy(cost_matrix, source, target):
    return [[*row, 0] for row in cost_matrix], [*target, math.fsum([*source, *-target])]


RIGHT = {
    "distance_matrix": ["cdist(x, y)", "[[np.hypot(a - p, b - q) for p, q in y] for a, b in x]"],
    "greedy_plan": [
        """C, r, c, P = C.copy(), list(r), list(c), np.zeros_like(C)
while sum(r) > 0:
    i, j = divmod(C.argmin(), len(c))
    P[i, j] = amount = min(r[i], c[j])
    r[i], c[j], C[i, j] = r[i] - amount, c[j] - amount, np.inf
P"""
    ],
    "column_rules": ["np.kron(np.ones(n), np.eye(m)).astype(bool)", "np.hstack([np.eye(m, dtype=int)] * n)"],
    "add_dummy": [
        "[np.c_[C, 0 * r], [*c, sum(r) - sum(c)]]",
        "np.pad(C, [(0, 0), (0, 1)]), np.r_[c, r.sum() - c.sum()]",
    ],
}
WRONG = {
    "distance_matrix": {"np.linalg.norm(x - y)": "Two shapes", "abs(x[:, :1] - y[:, 0])": "differs"},
    "greedy_plan": {"np.outer(r, c) / r.sum()": "never uses `C`"},
    "column_rules": {"np.tile(np.eye(3), n)": "2 × 6 array"},
    "add_dummy": {"np.c_[C, 0 * r]": "Return 2 things", "np.c_[C, 0 * r], [*c, 1.25]": "differs"},
}


# The questions


def test_lowest_cost_by_hand():
    for numbers, answer in draws("lowest_cost_by_hand"):
        assert ot.emd2(numbers[4:6], numbers[6:], np.reshape(numbers[:4], (2, 2))) == answer


def test_cost_at_the_jump():
    for (across, back, home), answer in draws("cost_at_the_jump"):
        tried = np.arange(40) + 0.5
        loads = [ot.emd([1.0, 1], [1.0, 1], np.array([[x, across], [back, home]]))[0, 0] for x in tried]
        (jump,) = np.flatnonzero(np.diff(loads))
        assert tried[jump : jump + 2].mean() == answer


def test_a_slightly_dearer_route_moves_the_plan_and_hardly_the_cost():
    weights, before = np.full(2, 500.0), np.array([[0.995, 1], [1, 1]])
    after = before + [[0.01, 0], [0, 0]]
    assert np.abs(ot.emd(weights, weights, after) - ot.emd(weights, weights, before)).max() == 500
    assert 0 < ot.emd2(weights, weights, after) - ot.emd2(weights, weights, before) <= 10


def test_between_two_cheapest_plans_all_tie():
    costs, weights = np.array([[1.0, 2], [3, 4]]), np.ones(2)
    straight, crossed = np.eye(2), 1 - np.eye(2)
    for plan in (straight, crossed, (straight + crossed) / 2):
        assert np.allclose([plan.sum(axis=0), plan.sum(axis=1)], 1)
        assert np.vdot(costs, plan) == pytest.approx(ot.emd2(weights, weights, costs))
