"""Independent answers to the exercises and questions of lesson 03."""

import math

import numpy as np
import pytest
from scipy import optimize
from scipy.optimize import brentq, linprog, minimize_scalar

from tests.material.drawing import draws
from tests.material.references import reference, slopes, table
from tests.optional import ot


@reference()
def income(f, g, source, target):
    """What she would earn route by route, under any feasible plan."""
    return np.vdot(np.add.outer(f, g), ot.emd(source, target, np.zeros((len(f), len(g)))))


@reference()
def delivery_prices(cost_matrix, f):
    n, m = cost_matrix.shape
    ceilings = table(f, range(m), lambda i, j: cost_matrix[i, j] - f[i]).ravel()
    return optimize.linprog(-np.ones(m), np.tile(np.eye(m), (n, 1)), ceilings, bounds=(None, None)).x


def perhaps_a_proof(draw):
    costs = draw["cost_matrix"].copy()
    plan, log = ot.emd(draw["source"], draw["target"], costs, log=True)
    costs[draw.random.integers(draw.n), draw.random.integers(draw.m)] += [0, 0.3, -0.3, 1e-5][
        draw.seed // 4 % 4
    ]
    return {"cost_matrix": costs, "plan": plan * (plan > 1e-12), "f": log["u"], "g": log["v"]}


@reference(perhaps_a_proof, draws=64)
def proves_optimal(cost_matrix, plan, f, g):
    """Weak duality: the prices are acceptable, and earn what the plan costs."""
    acceptable = all(f[i] + g[j] < cost + 1e-9 for (i, j), cost in np.ndenumerate(cost_matrix))
    return acceptable and math.isclose(
        f @ plan.sum(1) + g @ plan.sum(0), np.vdot(cost_matrix, plan), rel_tol=1e-11
    )


@reference(lambda draw: dict(zip(("a", "b", "total"), draw.uniform(3), strict=True)))
def kiln_price(a, b, total):
    """The slope of the smallest bill in the size of the order."""
    return slopes(lambda t: optimize.minimize_scalar(lambda x: a * x**2 + b * (t - x) ** 2).fun, total)


SLACK = "s = C - f[:, None] - g\n"


RIGHT = {
    "income": ["(f * r).sum() + (g * c).sum()", "np.r_[f, g].dot(np.r_[r, c])"],
    "delivery_prices": ["[min(column - f) for column in C.T]", "-(f - C.T).max(1)"],
    "proves_optimal": [
        SLACK + "s.min() >= -1e-9 and np.allclose(s[P > 1e-9], 0)",
        SLACK + "np.all(s > -1e-9) and abs((s * P).sum()) < 1e-8",
        SLACK + "not ((s < -1e-9) | ((P != 0) & (s > 1e-9))).any()",
    ],
    "kiln_price": [
        "2 * a * b * total / (a + b)",
        "np.linalg.solve([[2 * a, 0, -1], [0, 2 * b, -1], [1, 1, 0]], [0, 0, total])[2]",
    ],
}
WRONG = {
    "income": {"f @ c + g @ r": "matrix product", "abs(f) @ r + abs(g) @ c": "differs"},
    "delivery_prices": {"(C - f).min(0)": "Two shapes", "(C - f[:, None]).min(0).clip(0)": "differs"},
    "proves_optimal": {
        SLACK + "s[0].min() >= -1e-9 and np.allclose(s[P > 0], 0)": "has a slack of -0.5",
        SLACK + "s.min() >= -1e-9 and np.allclose(s[P >= 1], 0)": "has a slack of 0.5",
        SLACK + "s.min() >= -1e-3 and abs(s[P > 0]).max() < 1e-3": "do not prove",
        SLACK + "s.min() >= 0 and not s[P > 0].any()": "within `1e-9`",
    },
    "kiln_price": {"4 * total / 3": "never uses `a` or `b`"},
}


# The questions


PAIRS = [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]]  # f_i + g_j, route by route


def test_highest_income():
    for (*numbers, f1, f2), answer in draws("highest_income"):
        costs, weights = numbers[:4], np.array(numbers[4:])
        bounds = [(f1, f1), (f2, f2), (None, None), (None, None)]
        assert weights[:2].sum() == weights[2:].sum()
        assert -linprog(-weights, A_ub=PAIRS, b_ub=costs, bounds=bounds).fun == answer


def test_multiplier_of_an_order():
    def surplus(price, a, b, order):
        return sum(minimize_scalar(lambda x, k=k: k * x**2 - price * x).x for k in (a, b)) - order

    for numbers, answer in draws("multiplier_of_an_order"):
        assert round(brentq(surplus, 0, 2000, args=tuple(numbers)), 3) == answer


@pytest.mark.parametrize("crosswise, lowest", [(115, 230), (120, 240), (130, 250)])
def test_the_lowest_cost_can_be_anywhere_between_plan_and_prices(crosswise, lowest):
    costs, prices = np.array([[125.0, crosswise], [crosswise, 125]]), np.array([0, 0, 115, 115])
    assert np.trace(costs) == 250 and prices.sum() == 230 and (PAIRS @ prices <= costs.ravel()).all()
    assert ot.emd2([1.0, 1], [1.0, 1], costs) == lowest


def test_a_proof_implies_only_that_routes_with_slack_are_empty():
    costs, plan, prices = np.array([1, 2, 2, 10]), np.array([0, 1, 1, 0]), np.array([0, 8, -6, 2])
    slack = costs - PAIRS @ prices
    assert slack.min() == 0 and prices.sum() == costs @ plan
    assert not plan[slack > 0].any()
    assert slack[plan == 0].min() == 0 and slack[costs.argmin()] > 0 and prices.min() < 0


# The review


def test_saving_of_a_swap():
    for numbers, answer in draws("saving_of_a_swap"):
        costs, plan = np.reshape(numbers, (2, 2, 3))[:, :, [0, 2]].copy()
        lowest = ot.emd2(plan.sum(axis=1), plan.sum(axis=0), costs)
        assert np.vdot(costs, plan) - lowest == answer


def test_most_left_to_save():
    for numbers, answer in draws("most_left_to_save"):
        costs, plan, (f, g) = np.reshape(numbers, (3, 2, 2))
        slack = costs - np.add.outer(f, g)
        assert slack.min() >= 0 and np.vdot(slack, plan) == answer


def test_the_source_with_spare_supply_has_the_higher_price():
    costs, weights = np.array([[3.0, 0], [1, 0]]), np.array([2.0, 1, 2, 1])
    plan = ot.emd(weights[:2], weights[2:], costs)
    assert plan[0, 1] > 0 and plan[1, 1] == 0
    pairs = [[1, 0, 1, 0], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 0, 1]]

    def least(direction):
        proofs = pairs, costs.ravel(), [weights], [np.vdot(costs, plan)]
        return linprog(direction, *proofs, bounds=(-10, 10)).fun

    assert least([1, -1, 0, 0]) == pytest.approx(2) and least([1, 0, 0, 0]) < 0
