"""Independent answers to the exercises and questions of lesson 14."""

import numpy as np
import pytest
from scipy import optimize, special
from scipy.optimize import brentq
from scipy.special import logsumexp, softmax

from ottools import examples
from tests.material.drawing import draws
from tests.material.references import at_tiny_reg, reference, slopes
from tests.optional import ot


@reference(at_tiny_reg)
def absorbed_kernel(cost_matrix, g, reg):
    shares = special.softmax((g - cost_matrix) / reg, axis=1)
    return [row / max(row) for row in shares]


@reference(lambda draw: {"regs": draw["u"][:2], "prices": draw.normal(2, draw.m)})
def predict_prices(regs, prices, reg):
    return np.polyval(np.polyfit(regs, prices, 1), reg)


@reference(lambda draw: {"points": draw.normal(2, draw.m), "steps": draw.normal(2, draw.m)})
def anderson_mix(points, steps):
    t = optimize.minimize_scalar(lambda t: np.square([t, 1 - t] @ steps).sum()).x
    return [t, 1 - t] @ (points + steps)


@reference()
def curvature_matrix(plan):
    """How fast the column sums grow with g/λ, while the rows are kept right."""
    return slopes(lambda g: plan.sum(1) @ special.softmax(np.log(plan) + g, axis=1), np.zeros(plan.shape[1]))


RIGHT = {
    "absorbed_kernel": ["e = (g - C) / reg\nnp.exp(e - e.max(1, keepdims=True))"],
    "predict_prices": ["t = (reg - regs[0]) / (regs[1] - regs[0])\n(1 - t) * prices[0] + t * prices[1]"],
    "anderson_mix": [
        "d = steps[0] - steps[1]\nt = -d @ steps[1] / (d @ d + 1e-12)\n[t, 1 - t] @ (points + steps)"
    ],
    "curvature_matrix": ["np.diag(sum(P)) - P.T @ np.diag(1 / P.sum(1)) @ P"],
}
WRONG = {
    "absorbed_kernel": {"softmax((g - C) / reg, axis=1)": "differs"},
    "predict_prices": {"prices[1] + (prices[1] - prices[0]) * 3 / 16": "never uses"},
    "anderson_mix": {
        "d = steps[1] - steps[0]\nt = np.clip(steps[1] @ d / (d @ d), 0, 1)\n"
        "[t, 1 - t] @ (points + steps)": "differs"
    },
    "curvature_matrix": {"np.diag(P.sum(0)) + P.T @ (P / P.sum(1)[:, None])": "differs"},
}


# The questions


CEMENT = examples.cement()
COSTS, SOURCE, TARGET = CEMENT.cost_matrix, CEMENT.source / 2000, CEMENT.target / 2000


def test_slope_of_the_semi_dual():
    for (c1, c2, *entries), answer in draws("slope_of_the_semi_dual"):
        plan = np.reshape(entries, (2, 2))  # the plan at g = 0 and λ = 1, for the costs −log P
        source = plan.sum(axis=1)
        up, down = (
            source @ (np.log(source) - logsumexp(g + np.log(plan), axis=1)) + g @ [c1, c2]
            for g in np.array([[1e-5, 0], [-1e-5, 0]])
        )
        assert np.isclose(source.sum(), c1 + c2) and (up - down) / 2e-5 == answer


def test_price_at_the_next_stage():
    for (first, reg1, second, reg2, reg3), answer in draws("price_at_the_next_stage"):
        assert np.polyval(np.polyfit([reg1, reg2], [first, second], 1), reg3) == answer


def plan_at(g, reg):
    logs = (g - COSTS) / reg
    return SOURCE[:, None] * np.exp(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


def plain_steps(g, reg, count):
    for _ in range(count):
        g = g + reg * np.log(TARGET / plan_at(g, reg).sum(axis=0))
    return g


def test_absorbing_takes_the_same_steps():
    known = plain_steps(np.zeros(4), 0.1, 3)
    plan = plan_at(known, 0.1)
    for count in range(1, 6):
        plan = ot.bregman.projR(ot.bregman.projC(plan, TARGET), SOURCE)
        assert np.allclose(plan, plan_at(plain_steps(known, 0.1, count), 0.1))


def in_stages(regs):
    g = np.zeros(4)
    for reg in regs:
        g = plain_steps(g, reg, 500)
    return g, np.abs(plan_at(g, regs[-1]).sum(axis=0) - TARGET).sum()


def test_the_last_digits_crawl_on_a_flat_hill_and_not_at_a_smaller_reg():
    g, error = in_stages([0.5, 0.05])
    assert 1e-5 < error < 1e-3 and np.exp(-COSTS / 0.05).min() > 0
    assert in_stages([1, 0.1, 0.01, 0.001, 0.0001])[1] < 1e-9
    bends = [(plan_at(g + h, 0.05) - plan_at(g - h, 0.05)).sum(axis=0) / 2e-6 for h in 1e-6 * np.eye(4)]
    _, least, *_, most = np.linalg.eigvalsh(bends)  # the first is the freedom to raise all prices alike
    assert 0 < least < most / 100


# The review


GREYS, WANTED = np.array([0.1, 0.2, 0.3]), np.array([0.25, 0.7, 0.9])
OWN_SHARES, WANTED_SHARES = np.full(3, 1 / 3), np.array([0.1, 0.6, 0.3])
GAPS = np.subtract.outer(GREYS, WANTED) ** 2


def new_greys(reg, **options):
    return ot.sinkhorn(OWN_SHARES, WANTED_SHARES, GAPS, reg, **options) @ WANTED / OWN_SHARES


def test_price_after_a_softmax():
    def excess(change, reg, beliefs):
        return np.exp((reg * np.log(beliefs) + change) / reg).sum() - 1

    for (reg, *beliefs), answer in draws("price_after_a_softmax"):
        assert brentq(excess, -10, 10, args=(reg, beliefs)) == answer


def test_a_softmax_sends_each_colour_to_the_nearest_however_rare():
    assert softmax(-GAPS / 0.005, axis=1) @ WANTED == pytest.approx(0.25)
    assert new_greys(0.005).min() > 0.5


def test_only_a_smaller_reg_brings_back_the_spread():
    faded = new_greys(1, stopThr=1e-6)
    assert new_greys(0.01).std() > 10 * faded.std()
    for options in ({"stopThr": 1e-12}, {"method": "sinkhorn_stabilized"}):
        assert new_greys(1, **options) == pytest.approx(faded, abs=1e-4)
    prices = 100 * np.log(ot.sinkhorn(OWN_SHARES, WANTED_SHARES, GAPS, 100, log=True)[1]["u"] / OWN_SHARES)
    assert new_greys(1, warmstart=(prices - prices.mean(), np.zeros(3))) == pytest.approx(faded, abs=1e-4)
