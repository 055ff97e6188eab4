"""Independent answers to the exercises and questions of lesson 05."""

import math

import numpy as np
from scipy import optimize, special, stats
from scipy.optimize import brentq, minimize_scalar
from scipy.special import xlogy

from tests.material.drawing import draws
from tests.material.references import reference, table
from tests.optional import ot


@reference(lambda draw: {"reg": 1 + draw["reg"]})
def plan_from_prices(cost_matrix, f, g, reg):
    """Where each route's part of the Lagrangian is flat."""

    def amount(i, j):
        return optimize.brentq(lambda p: cost_matrix[i, j] + reg * math.log(p) - f[i] - g[j], 1e-9, 1e9)

    return table(f, g, amount)


@reference()
def gibbs_kernel(cost_matrix, reg):
    return stats.expon.sf(cost_matrix, scale=reg)


@reference()
def scaled_plan(u, kernel, v):
    return np.diag(u) @ kernel @ np.diag(v)


@reference(lambda draw: {"reg": 1 + draw["reg"]})
def dual_value(cost_matrix, source, target, f, g, reg):
    """The Lagrangian at its lowest point. The lesson's f holds the −1, so the multiplier is f + λ."""
    plan = plan_from_prices(cost_matrix, f, g, reg)
    rules = (f + reg) @ (plan.sum(1) - source) + g @ (plan.sum(0) - target)
    return np.vdot(cost_matrix, plan) - reg * special.entr(plan).sum() - rules


RIGHT = {
    "plan_from_prices": ["np.outer(np.exp(f / reg), np.exp(g / reg)) * np.exp(-C / reg)"],
    "gibbs_kernel": ["np.e ** (-C / reg)", "1 / np.exp(C) ** (1 / reg)"],
    "scaled_plan": ["np.diag(u) @ K @ np.diag(v)", "np.outer(u, v) * K"],
    "dual_value": ["f @ r + (g + reg) @ c - reg * np.exp((np.add.outer(f, g) - C) / reg).sum()"],
}
WRONG = {
    "plan_from_prices": {"np.exp((f + g - C) / reg)": "Two shapes"},
    "gibbs_kernel": {"reg * np.exp(-C / reg)": "factor of λ", "np.exp(-(C - 0.5) / reg)": "differs"},
    "scaled_plan": {"u * K * v": "Two shapes", "u[:, None] * K * ...": "A `...` is still"},
    "dual_value": {"f @ r + g @ c + reg * (np.exp((f[:, None] + g - C) / reg).sum() - r.sum())": "differs"},
}


# The questions


def test_fourth_load():
    for (*kernel, first, beside, under), answer in draws("fourth_load"):
        plan = np.array([[first, beside], [under, answer.expected]])
        found = ot.sinkhorn(plan.sum(axis=1), plan.sum(axis=0), -np.log(kernel).reshape(2, 2), 1)
        assert np.allclose(found, plan)


def test_reg_for_keeping():
    def excess(reg, towns, fare, percent):
        weights = np.full(int(towns), 100 / towns)
        return np.trace(ot.sinkhorn(weights, weights, fare * (1 - np.eye(int(towns))), reg)) - percent

    for numbers, answer in draws("reg_for_keeping"):
        assert brentq(excess, 0.1, 50, args=tuple(numbers)) == answer


def test_only_a_feasible_rescaled_kernel_is_sure_to_be_entropic():
    costs = np.array([[0.0, 2], [1, 0]])
    kernel, swap = np.exp(-costs), np.array([[1, -1], [-1, 1]])
    plan = np.outer([3, 1], [1, 4]) * kernel
    source, target = plan.sum(axis=1), plan.sum(axis=0)
    best = minimize_scalar(
        lambda t: np.sum(costs * (plan + t * swap) + xlogy(plan + t * swap, plan + t * swap)),
        bounds=(-plan.diagonal().min(), min(plan[0, 1], plan[1, 0])),
    )
    assert abs(best.x) < 1e-4
    one_round = ot.bregman.projC(ot.bregman.projR(kernel, source), target)
    for rival in (np.outer(source, target) / plan.sum(), one_round, kernel * plan.sum() / kernel.sum()):
        assert not np.allclose(rival, plan, atol=0.01)


def test_a_very_dear_route_carries_something_and_may_carry_most():
    costs, even, skewed = np.array([[50.0, 1], [1, 1]]), np.array([0.2, 0.8]), np.array([0.9, 0.1])
    assert 0 < ot.sinkhorn(even, even, costs, 1)[0, 0] < 1e-15
    assert ot.sinkhorn(skewed, skewed, costs, 1)[0, 0] > 0.8 - 1e-6
