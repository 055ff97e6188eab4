"""Independent answers to the exercises and questions of lesson 11."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import approx_fprime, minimize
from scipy.spatial import distance
from scipy.special import rel_entr, xlogy

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


@reference(lambda draw: {"plan": (plan := draw.with_zeros()) / plan.sum()})
def kl_form(cost_matrix, plan, reg):
    information = stats.entropy(plan.sum(0)) + stats.entropy(plan.sum(1)) - stats.entropy(plan.ravel())
    return np.vdot(cost_matrix, plan) + reg * information


@reference(
    lambda draw: {
        "measure": lambda x, y: distance.cdist(x, y).mean(),
        "x": draw["f"][:, None],
        "y": draw["v"][:, None],
    }
)
def debiased(measure, x, y):
    """For the mean gap, it is half the square of the energy distance."""
    return stats.energy_distance(x.ravel(), y.ravel()) ** 2 / 2


@reference(lambda draw: {"x": draw["f"], "y": draw["u"]})
def sorted_cost(x, y):
    return ot.emd2([], [], np.subtract.outer(x, y) ** 2)


RIGHT = {
    "kl_form": [
        "(P * (C + reg * np.log(P / np.outer(P.sum(1), P.sum(0)) + 1e-12))).sum()",
        "r, c = P.sum(1), P.sum(0)\n"
        "(C * P).sum() + reg * (xlogy(P, P).sum() - r @ np.log(r) - c @ np.log(c))",
    ],
    "debiased": ["measure(y, x) - 0.5 * (measure(x, x) + measure(y, y))"],
    "sorted_cost": ["sum((a - b) ** 2 for a, b in zip(sorted(x), sorted(y))) / len(x)"],
}
WRONG = {
    "kl_form": {"P.sum(dim=1)": "NumPy arrays", "(C * P + reg * xlogy(P, P * P.size)).sum()": "differs"},
    "debiased": {"max(0, measure(x, y) - measure(x, x) / 2 - measure(y, y) / 2)": "differs"},
    "sorted_cost": {
        "a, b = x.sort(), y.sort()\n((a - b) ** 2).mean()": "`a` and `b` are `None`. A function",
        "((np.sort(x) - y) ** 2).mean()": "differs",
    },
}


# The questions


def solved(x, y, reg):
    """The costs and the entropic plan of two evenly weighted clouds on a line."""
    costs = np.subtract.outer(x, y).astype(float) ** 2
    return costs, ot.sinkhorn(ot.unif(len(x)), ot.unif(len(y)), costs, reg, stopThr=1e-12, numItermax=10_000)


def objective(x, y, reg):
    costs, plan = solved(x, y, reg)
    return (costs * plan + reg * xlogy(plan, plan)).sum()


def kl_form_between(x, y, reg):
    costs, plan = solved(x, y, reg)
    return (costs * plan + reg * rel_entr(plan, 1 / plan.size)).sum()


def divergence(x, y, reg, measure=kl_form_between):
    return measure(x, y, reg) - (measure(x, x, reg) + measure(y, y, reg)) / 2


def test_divergence_of_one_point():
    for (x, *y, reg, own), answer in draws("divergence_of_one_point"):
        rounding = own - kl_form_between(y, y, reg)
        assert abs(rounding) <= 0.05 and divergence([x], y, reg) - rounding / 2 == answer


def test_cheapest_on_a_line():
    for points, answer in draws("cheapest_on_a_line"):
        assert ot.emd2([], [], np.subtract.outer(points[:3], points[3:]) ** 2) == answer


def test_a_cloud_that_starts_on_the_data_shrinks_to_its_centre():
    y = np.array([0.0, 0.5, 2])
    assert kl_form_between(y, y, 5) > 0.1
    assert minimize(kl_form_between, y, args=(y, 5)).x == pytest.approx(y.mean(), abs=0.01)


def test_what_the_divergence_promises():
    random = np.random.default_rng(0)
    for reg in (1, 3, 10):
        for y, noise in random.uniform(-1, 1, (10, 2, 4)):
            x = y + 0.1 * noise
            assert divergence(x, y, reg) > divergence(y, y, reg) == 0
            assert divergence(x, y[:3], reg, objective) == pytest.approx(divergence(x, y[:3], reg))
    legs = divergence([0], [-1, 1], 1), divergence([-1, 1], [-2, 2], 1)
    assert np.sqrt(legs).sum() < np.sqrt(divergence([0], [-2, 2], 1))
    assert divergence([1], [-2, 2], 1e5) == pytest.approx(1, abs=1e-3)  # the cheapest plan costs 5


# The review


X, Y = np.array([0.2, 0.6, 1.1]), np.array([0.0, 0.5, 1.5])


def test_slope_of_the_divergence():
    for (x1, x2, y, reg, blur), answer in draws("slope_of_the_divergence"):
        rounding = blur - solved([x1, x2], [x1, x2], reg)[1][0, 1]
        up, down = (divergence([x1 + nudge, x2], [y], reg) for nudge in (1e-4, -1e-4))
        assert abs(rounding) <= 0.005 and (up - down) / 2e-4 + 2 * rounding * (x2 - x1) == answer


def test_only_the_term_against_itself_mends_the_narrow_cloud():
    for loss in (objective, kl_form_between):
        assert minimize(loss, X, args=(Y, 1)).x.std() < 0.8 * Y.std()
    mended = minimize(lambda x: objective(x, Y, 1) - objective(x, x, 1) / 2, X)
    assert mended.x == pytest.approx(Y, abs=0.01)


def test_only_the_cost_needs_the_response():
    def held(x, y, start, end):
        return (np.subtract.outer(x, y) ** 2 * solved(start, end, 1)[1]).sum()

    def gradient(function):
        return approx_fprime(X, function, 1e-6)

    between, own = gradient(lambda x: held(x, Y, X, Y)), gradient(lambda x: held(x, x, X, X))
    assert gradient(lambda x: objective(x, Y, 1)) == pytest.approx(between, abs=1e-4)
    assert gradient(lambda x: kl_form_between(x, Y, 1)) == pytest.approx(between, abs=1e-4)
    assert gradient(lambda x: divergence(x, Y, 1)) == pytest.approx(between - own / 2, abs=1e-4)
    assert np.abs(gradient(lambda x: np.vdot(*solved(x, Y, 1))) - between).max() > 0.05
