"""Independent answers to the exercises and questions of lesson 08."""

import math

import numpy as np
from scipy import optimize
from scipy.optimize import bisect, brentq
from scipy.special import logsumexp, xlogy

from tests.material.answers import IN_LOGS
from tests.material.drawing import draws
from tests.material.references import at_tiny_reg, in_decimals, reference, rows_first
from tests.optional import ot


@reference(lambda draw: {"limit": 100 * draw["reg"]})
def underflow_reg(cost_matrix, limit):
    return optimize.brentq(lambda reg: min(limit - cost / reg for cost in cost_matrix.flat), 1e-9, 1e3)


@reference(lambda draw: {"x": draw["g"] * [1, 1500][draw.seed % 2] - [0, 0, 1000][draw.seed % 3]})
def log_sum_exp(x):
    return in_decimals(x)


@reference(at_tiny_reg)
def update_g(cost_matrix, f, target, reg):
    """The price at which each column adds up to its demand."""

    def excess(g, j):
        return np.logaddexp.reduce((f + g - cost_matrix[:, j]) / reg) - math.log(target[j])

    return [optimize.brentq(excess, -100, 100, args=j) for j in range(len(target))]


@reference(at_tiny_reg)
def log_sinkhorn_plan(cost_matrix, source, target, reg, iterations):
    return rows_first(cost_matrix, source, target, reg, iterations, "sinkhorn_log")


RIGHT = {
    "underflow_reg": ["np.max(C / limit)"],
    "log_sum_exp": ["np.logaddexp.reduce(x)", "max(x) + np.log(sum(np.exp(a - max(x)) for a in x))"],
    "update_g": ["reg * (np.log(c) - logsumexp((f - C.T) / reg, axis=-1))"],
    "log_sinkhorn_plan": [IN_LOGS.format("for _ in range(iterations)")],
}
WRONG = {
    "underflow_reg": {"C.max() / 745": "never uses `limit`"},
    "log_sum_exp": {"x.max()": "differs", "x[0] + np.log(np.exp(x - x[0]).sum())": "NaN or inf"},
    "update_g": {"reg * np.log(c) + (C - f[:, None]).min(0)": "differs"},
    "log_sinkhorn_plan": {IN_LOGS.format("for _ in range(3)"): "never uses `iterations`"},
}


# The questions


def test_reg_of_a_dead_row():
    def all_rows_live(reg, costs):
        return np.exp(np.float32(-costs / reg)).any(axis=1).all() - 0.5

    for (*costs, _, limit), answer in draws("reg_of_a_dead_row"):
        found = bisect(all_rows_live, 0.01, 1, args=(np.reshape(costs, (2, 3)),))
        assert found * 150 * np.log(2) / limit == answer  # the true limit: float32 rounds 2^-150 to 0


def test_far_out_log_sum():
    for x, answer in draws("far_out_log_sum"):
        assert not np.exp(x).any() and logsumexp(x) == answer


def test_one_lost_entry_forbids_a_route_that_should_be_full():
    costs, source, target = np.array([[0.0, 400], [400, 750]]), np.array([0.6, 0.4]), np.array([0.5, 0.5])
    plain = np.exp(-costs)
    assert (plain == 0).sum() == 1
    for _ in range(3000):
        plain = ot.bregman.projC(ot.bregman.projR(plain, source), target)
    asked, forbidden = (
        ot.sinkhorn(source, target, costs + [[0, 0], [0, toll]], 1, method="sinkhorn_log", numItermax=5000)
        for toll in (0, 1e6)
    )
    assert np.allclose(plain.sum(axis=1), source) and np.allclose(plain, forbidden)
    assert plain[1, 1] == 0 and asked[1, 1] > 0.39


def test_the_iterations_in_logs_are_the_same():
    costs, source, target = 1 - np.eye(2), np.array([0.6, 0.4]), np.array([0.5, 0.5])
    options = {"reg": 0.1, "numItermax": 15, "warn": False, "warmstart": (np.zeros(2), np.zeros(2))}
    plain, logs = (
        ot.sinkhorn(source, target, costs, method=method, **options)
        for method in ("sinkhorn", "sinkhorn_log")
    )
    assert np.allclose(plain, logs) and not np.allclose(plain.sum(axis=0), target, atol=0.01)


# The review


COSTS, SOURCE, TARGET = np.array([[0.0, 5], [5, 0]]), np.array([0.7, 0.3]), np.array([0.4, 0.6])


def test_price_after_a_repair():
    def shortfall(new, reg, held, sent, price):
        cost = price - reg * np.log(sent)  # of a single route that carries the whole row, with g = 0
        return held - np.exp((new - cost) / reg)

    for numbers, answer in draws("price_after_a_repair"):
        assert brentq(shortfall, 0, 20, args=tuple(numbers)) == answer


def test_only_subtracting_cures_high_costs():
    high = COSTS + 1000
    asked = ot.sinkhorn(SOURCE, TARGET, high, 1, method="sinkhorn_log")
    assert np.allclose(ot.sinkhorn(SOURCE, TARGET, high - 1000, 1), asked)
    assert not np.exp(-high).any() and not np.exp(-(high / 1000) / 0.001).any()
    for costs in (high / 1000, -np.log(np.exp(-high) + 1e-30)):
        assert np.allclose(ot.sinkhorn(SOURCE, TARGET, costs, 1), np.outer(SOURCE, TARGET), atol=1e-3)
    assert not np.allclose(asked, np.outer(SOURCE, TARGET), atol=0.1)


def test_an_early_stop_gives_bounds_though_its_own_objective_is_below_them():
    def objective(plan):
        return np.sum(COSTS * plan + xlogy(plan, plan))

    early = ot.bregman.projC(ot.bregman.projR(np.exp(-COSTS), SOURCE), TARGET)
    dual = SOURCE @ (np.log(early) + COSTS) @ TARGET  # the income: the plan's total is right
    rounded = early * np.minimum(SOURCE / early.sum(axis=1), 1)[:, None]
    left, wanted = SOURCE - rounded.sum(axis=1), TARGET - rounded.sum(axis=0)
    rounded += np.outer(left, wanted) / left.sum()
    assert objective(early) < dual < objective(ot.sinkhorn(SOURCE, TARGET, COSTS, 1)) < objective(rounded)
