"""Independent answers to the exercises and questions of lesson 19."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.spatial.distance import cdist
from scipy.special import expit

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


def clouds(draw):
    x, y = draw.normal(draw.n, 1 + draw.seed % 4), draw.normal(draw.m, 1 + draw.seed % 4)
    return {"x": x, "y": y, "point": x[0] + 500 * (draw.seed % 3 == 0)}


@reference(clouds)
def shares_from_prices(point, y, g, reg):
    return special.softmax((g - cdist([point], y, "sqeuclidean")[0]) / reg)


@reference(clouds)
def cost_by_rows(x, y, f, g, reg):
    costs = cdist(x, y, "sqeuclidean")
    return np.exp(f / reg) @ (costs * np.exp(-costs / reg)) @ np.exp(g / reg)


@reference(lambda draw: {"y": np.sort(draw.normal(2)), "g": draw.normal(2)})
def border_between(y, g):
    return optimize.brentq(lambda x: special.softmax(g - (x - y) ** 2)[0] - 0.5, -1e4, 1e4)


@reference(lambda draw: {"distance": draw["reg"] + 0.5, "goal": draw["reg"] / 2, "d": draw.m + 1})
def points_needed(n, distance, goal, d):
    return optimize.brentq(lambda more: distance * (more / n) ** (-1 / d) - goal, 1, 1e9)


COSTS = "C = ((point - y) ** 2).sum(1)\n"
TABLE = "C = cdist(x, y, 'sqeuclidean')\nP = np.exp((f[:, None] + g - C) / reg)\n"
RIGHT = {
    "shares_from_prices": [
        f"{COSTS}softmax((g - C) / reg)",
        "softmax((g + 2 * y @ point - (y * y).sum(1)) / reg)",
    ],
    "cost_by_rows": [f"{TABLE}sum(loads @ costs for loads, costs in zip(P, C))"],
    "border_between": ["(np.diff(y**2 - g) / np.diff(2 * y))[0]"],
    "points_needed": ["(goal / distance * n ** (-1 / d)) ** -d"],
}
WRONG = {
    "shares_from_prices": {
        f"{COSTS}K = np.exp((g - C) / reg)\nK / K.sum()": "underflowed",
        f"{COSTS}softmax(-C / reg)": "left out the prices",
        f"{COSTS}softmax(-(C + g) / reg)": "should attract",
        f"{COSTS}softmax((g - C**0.5) / reg)": "differs",
    },
    "cost_by_rows": {f"{TABLE}P.sum()": "the mass", f"{TABLE}P[-1] @ C[-1]": "last row"},
    "border_between": {"sum(y) / 2": "midpoint", "(np.diff(y**2 + g) / np.diff(2 * y))[0]": "other way"},
    "points_needed": {"n * (goal / distance) ** d": "more points", "n * (distance / goal) ** 2": "differs"},
}


# The questions


def test_where_a_new_point_goes():
    for (left, right, g_left, g_right, reg, x), answer in draws("where_a_new_point_goes"):
        lead = g_right - g_left + (right - left) * (2 * x - left - right)
        assert left + (right - left) * expit(lead / reg) == answer


def test_gap_between_two_samples():
    for (*_, n, length), answer in draws("gap_between_two_samples"):
        ranks = np.arange(1, n + 1)
        assert 2 * stats.beta(ranks, n + 1 - ranks, scale=length).var().mean() == answer


def test_doubling_a_sample_in_30_dimensions_takes_off_a_few_per_cent():
    random = np.random.default_rng(0)
    before, after = (ot.emd2([], [], ot.dist(*random.random((2, n, 30)))) ** 0.5 for n in (500, 1000))
    assert before > 1 and after / before == pytest.approx(0.965, abs=0.02)
