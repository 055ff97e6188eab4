"""Independent answers to the exercises and questions of lesson 06."""

import numpy as np
import pytest
from scipy.special import xlogy

from tests.material.answers import SCALING
from tests.material.drawing import draws
from tests.material.references import reference, rows_first
from tests.optional import ot


@reference(lambda draw: {"target": draw["v"]})
def repair_columns(plan, target):
    return ot.bregman.projC(plan, target)


@reference()
def update_v(kernel, u, target):
    return np.linalg.solve(np.diag((np.diag(u) @ kernel).sum(0)), target)


@reference()
def sinkhorn_plan(cost_matrix, source, target, reg, iterations):
    return rows_first(cost_matrix, source, target, reg, iterations, "sinkhorn")


RIGHT = {
    "repair_columns": ["P @ np.diag(c / P.sum(0))", "c * P / (P.sum(0, keepdims=True) + 1e-8)"],
    "update_v": ["c / (u @ K)", "c / ((u[:, None] * K).sum(0) + 1e-8)"],
    "sinkhorn_plan": [
        SCALING.format("(iterations := iterations - 1) >= 0"),
        """K, v = np.exp(-C / reg), np.ones_like(c)
for _ in range(iterations):
    u = r / (K @ v + 1e-8)
    v = c / (u @ K + 1e-8)
np.diag(u) @ K @ np.diag(v)""",
    ],
}
WRONG = {
    "repair_columns": {"P * c.sum() / P.sum()": "differs", "P *= c / P.sum(0)\nP": "changed its input"},
    "update_v": {"c / (K @ u)": "matrix product"},
    "sinkhorn_plan": {SCALING.format("(iterations := iterations - 1) >= -1"): "differs"},
}


# The questions


def test_repaired_entry():
    for (r1, r2, *entries), answer in draws("repaired_entry"):
        plan = np.reshape(entries[:4], (2, 2))
        assert ot.bregman.projR(plan, np.array([r1, r2]))[0, 0] == answer


def test_after_the_columns_only_the_total_is_sure():
    costs, source, target = np.array([[0.0, 0], [1, 3]]), np.array([1.0, 1]), np.array([1.0, 1])
    plan = ot.bregman.projC(ot.bregman.projR(np.exp(-costs / 0.5), source), target)
    assert plan.sum() == pytest.approx(2) and not np.allclose(plan.sum(axis=1), source)
    assert (costs * plan).sum() < ot.emd2(source, target, costs)


def test_scaling_after_one_iteration():
    for numbers, answer in draws("scaling_after_one_iteration"):
        kernel, (source, target) = np.reshape(numbers, (2, 2, 2))
        rows_fit = ot.bregman.projR(kernel, source)
        assert source.sum() == target.sum()
        assert (ot.bregman.projC(rows_fit, target) / rows_fit)[0, 0] == answer


def test_the_dual_rises_while_cost_and_objective_may_rise_too():
    costs, source, target = np.array([[0.0, 3], [1, 2]]), np.array([0.7, 0.3]), np.array([0.2, 0.8])
    plans = [np.exp(-costs)]
    for _ in range(3):
        plans.append(ot.bregman.projR(plans[-1], source))
        plans.append(ot.bregman.projC(plans[-1], target))
    # At λ = 1, log P + C is f + g on each route, and any feasible plan turns that into the income.
    duals = [source @ (np.log(plan) + costs) @ target - plan.sum() + 1 for plan in plans]
    assert (np.diff(duals) > 0).all()
    assert np.vdot(costs, plans[2]) > np.vdot(costs, plans[1])
    assert np.diff([np.sum(costs * plan + xlogy(plan, plan)) for plan in plans[1:3]]) > 0
    assert not np.isclose(plans[2].sum(axis=1), source).any()
