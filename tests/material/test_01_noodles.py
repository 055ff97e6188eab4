"""Independent answers to the exercises and questions of lesson 01."""

import math

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.material.drawing import draws
from tests.material.references import (
    reference,
)
from tests.optional import ot


@reference()
def amounts_sent(plan):
    return [math.fsum(row) for row in plan]


def perhaps_broken(draw):
    plan, kind = draw.with_zeros(), draw.seed % 5
    i, j = draw.random.integers(draw.n), draw.random.integers(draw.m)
    if kind == 0:
        plan[i, j] = -plan.max() / 7
    weights = {"source": plan.sum(1) * (1 + 1e-15), "target": plan.sum(0)}
    if kind in (1, 2):
        plan[i, j] += plan.max()
        plan[i - (kind == 1), j - (kind == 2)] += 0 if draw.seed % 2 else plan.max()
        weights |= {"target": plan.sum(0)} if kind == 1 else {"source": plan.sum(1)}
    return {"plan": plan} | weights


@reference(perhaps_broken, draws=60)
def is_feasible(plan, source, target):
    sums = zip(map(math.fsum, [*plan, *plan.T]), [*source, *target], strict=True)
    return min(plan.flat) >= 0 and all(math.isclose(*pair) for pair in sums)


@reference()
def plan_cost(cost_matrix, plan):
    return np.trace(cost_matrix.T @ plan)


@reference(draws=1)
def two_shops():
    return ot.emd([1800.0, 1200], [1000.0, 1000, 1000], 1 - np.eye(2, 3))


@reference()
def normalise(plan):
    return plan / np.linalg.norm(plan.ravel(), 1)


ROWS, COLUMNS, SIGNS = "np.allclose(P.sum(1), r)", "np.allclose(P.sum(0), c)", "(P >= 0).all()"


RIGHT = {
    "amounts_sent": ["[sum(row) for row in P]", "P @ np.ones(P.shape[1])"],
    "is_feasible": [
        f"{ROWS} & {COLUMNS} & np.all(P >= -1e-9)",
        "max(abs(P.sum(1) - r).max(), abs(P.sum(0) - c).max()) < 1e-6 and P.min() >= 0",
        "(P.sum(1).round(6) == r.round(6)).all() and np.isclose(sum(P), c).all() and not (P < 0).any()",
    ],
    "plan_cost": ["np.vdot(C, P)", "np.einsum('ij,ij', C, P)"],
    "two_shops": ["np.array([[1000.0, 0, 800], [0, 1000, 200]])", "((1000, 0, 800), (0, 1000, 200))"],
    "normalise": ["P = P.copy()\nP /= np.sum(P)\nP", "(P / (P.sum() + 1e-8)).astype('float32')"],
}
WRONG = {
    "amounts_sent": {"np.ones(len(P)) @ P": "column sums", "P.sum(1).astype(int)": "differs"},
    "is_feasible": {
        f"np.isclose(P[0].sum(), r[0]) and np.isclose(P[:, 0].sum(), c[0]) and {SIGNS}": "differs",
        f"np.allclose(P.sum(1)[:2], r[:2]) and {COLUMNS} and {SIGNS}": "differs",
        f"{ROWS} and np.allclose(P.sum(0)[[0, -1]], c[[0, -1]]) and {SIGNS}": "differs",
        f"{ROWS} and {COLUMNS} and P[0, 0] >= 0": "differs",
        f"{ROWS} and {COLUMNS} and (P[:3, :3] >= 0).all()": "differs",
        f"{ROWS} and {COLUMNS} and (P > -0.5).all()": "differs",
        f"abs(P.sum(1) - r).max() < 0.5 and {COLUMNS} and {SIGNS}": "differs",
        f"{ROWS} and {COLUMNS} and P >= 0": "we need True or False",
        f"P.sum(1) == r and {COLUMNS}": "a whole array",
    },
    "plan_cost": {"-np.vdot(C, P)": "sign", "round((C * P).sum())": "differs", "C.max()": "never uses `P`"},
    "two_shops": {
        "[[600, 600, 600], [400, 400, 400]]": "costs 2,000. There is a cheaper one",
        "[[1000, 800], [0, 1000, 200]]": "We need a 2 × 3 array",
    },
    "normalise": {
        "P /= P.sum()\nP": "changed its input `plan`",
        "100 * P / P.sum()": "always 100 times",
        "(P / P.sum()).round(4)": "It is close",
    },
}


# The questions


def reach(source, target, fixed, route):
    """The least and the most that a route can carry, when some loads are fixed."""
    n, m = len(source), len(target)
    rules = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    bounds = [(fixed.get(k, 0), fixed.get(k)) for k in range(n * m)]
    return [
        sign * linprog(sign * np.eye(n * m)[route], A_eq=rules, b_eq=[*source, *target], bounds=bounds).fun
        for sign in (1, -1)
    ]


def test_forced_load():
    for (*weights, first, second), answer in draws("forced_load"):
        assert reach(weights[:2], weights[2:], {0: first, 1: second}, route=5) == [answer, answer]


def test_cost_of_keeping():
    for (towns, held, kept, fare), answer in draws("cost_of_keeping"):
        away = 1 - np.eye(int(towns))
        plan = np.where(away, (held - kept) / (towns - 1), kept)
        assert plan.min() > 0 and np.allclose(plan.sum(axis=0), held)
        assert np.vdot(fare * away, plan) == answer


def test_the_opposite_corner_rises():
    assert reach([100, 100], [100, 100], {0: 60}, route=3) == pytest.approx([60, 60])


def test_a_share_is_of_all_the_goods_and_of_nothing_else():
    plan, costs = np.array([[10, 20], [40, 30]]), np.array([[1, 0], [1, 1]])
    wholes = [plan.sum(), plan[0].sum(), plan[:, 1].sum()]
    assert [plan[0, 1] / whole == 0.2 for whole in wholes] == [True, False, False]
    assert (costs * plan)[0, 1] / np.vdot(costs, plan) != 0.2
