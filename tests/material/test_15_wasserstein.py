"""Independent answers to the exercises and questions of lesson 15."""

import numpy as np
import pytest

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


def on_a_line(draw):
    x, y = draw.normal(draw.n), draw.normal(draw.m)
    source, target = (draw[side] / draw[side].sum() for side in ("source", "target"))
    plan = ot.emd(source, target, ot.dist(x[:, None], y[:, None]))
    return {"x": x, "y": y, "plan": plan, "p": [1, 2, 3, 1.5][draw.seed % 4], "t": draw.random.random()}


@reference(on_a_line)
def distance_from_plan(x, y, plan, p):
    return ot.wasserstein_1d(x, y, plan.sum(1), plan.sum(0), p) ** (1 / p)


@reference(lambda draw: on_a_line(draw) | {"y": draw.normal(draw.n)})
def distance_of_samples(x, y, p):
    return ot.emd2([], [], ot.dist(x[:, None], y[:, None], "euclidean") ** p) ** (1 / p)


def with_a_share(draw):
    """Every other share lies exactly on a step."""
    x, source = draw.normal(4), draw.random.permutation([1, 3, 5, 7]) / 16
    return {"x": x, "source": source, "share": source[x.argmin()] if draw.seed % 2 else draw.random.random()}


@reference(with_a_share, draws=24)
def quantile_of(x, source, share):
    return np.quantile(x, share, weights=source, method="inverted_cdf")


@reference(on_a_line)
def mass_on_the_way(x, y, plan, t):
    routes = [route for route in np.ndindex(plan.shape) if plan[route]]
    return np.array([np.interp(t, [0, 1], [x[i], y[j]]) for i, j in routes]), plan[plan.nonzero()]


RIGHT = {
    "distance_from_plan": ["np.vdot(P, abs(np.subtract.outer(x, y)) ** p) ** (1 / p)"],
    "distance_of_samples": ["np.linalg.norm(np.subtract(sorted(x), sorted(y)), p) / len(x) ** (1 / p)"],
    "quantile_of": [
        "min(place for place in x if r[x <= place].sum() >= share)",
        "k = x.argsort()\nx[k][np.searchsorted(r[k].cumsum(), share)]",
    ],
    "mass_on_the_way": ["i, j = P.nonzero()\nx[i] + t * (y[j] - x[i]), P[i, j]"],
}
WRONG = {
    "distance_from_plan": {
        "(P * abs(x[:, None] - y) ** p).sum()": "p-th root",
        "np.sqrt((P * abs(x[:, None] - y) ** p).sum())": "p = 2 alone",
    },
    "distance_of_samples": {
        "np.mean(abs(x - y) ** p) ** (1 / p)": "Sort both",
        "np.linalg.norm(np.sort(x) - np.sort(y), p)": "1/n",
    },
    "quantile_of": {
        "np.sort(x)[np.searchsorted(r.cumsum(), share)]": "not their weights",
        "min([place for place in x if r[x <= place].sum() > share], default=x.max())": "use >=",
    },
    "mass_on_the_way": {
        "i, j = P.nonzero()\nt * x[i] + (1 - t) * y[j], P[i, j]": "backwards",
        "(x[:, None] + t * (y - x[:, None])).ravel(), P.ravel()": "carry nothing",
    },
}


# The questions


def squared(x, y):
    return np.subtract.outer(x, y) ** 2.0


def test_four_points_on_a_line():
    for places, answer in draws("four_points_on_a_line"):
        assert ot.emd2([], [], squared(places[:4], places[4:])) == answer


def test_between_two_gaussians():
    for numbers, answer in draws("between_two_gaussians"):
        means, variances = np.reshape(numbers, (2, 2)).T
        assert ot.gaussian.bures_wasserstein_distance(*means[:, None], *variances[:, None, None]) == answer


def test_doubling_the_shift_doubles_w2_and_leaves_total_variation():
    places, bump = np.arange(15), np.r_[0.2, 0.5, 0.3, np.zeros(12)]
    for shift in (5, 10):
        assert ot.emd2(bump, np.roll(bump, shift), 1 - np.eye(15)) == pytest.approx(1)
        assert ot.emd2(bump, np.roll(bump, shift), squared(places, places)) ** 0.5 == pytest.approx(shift)


def test_halfway_by_moving():
    sides, halves = [np.array([[0.0], [2]]), np.array([[6.0], [12]])], [np.full(2, 0.5)] * 2
    middle = ot.lp.free_support_barycenter(sides, halves, np.array([[0.0], [1]]))
    np.testing.assert_allclose(middle.ravel(), [3, 7])
