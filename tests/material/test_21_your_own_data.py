"""Independent answers to the exercises and questions of lesson 21."""

import math

import numpy as np
import pytest
from scipy import optimize
from scipy.optimize import linprog
from scipy.stats import norm

from tests.material.drawing import draws
from tests.material.references import reference, table
from tests.optional import ot


def places(case):
    sizes = {"depots": case.n, "cities": case.m}
    return {name: case.random.uniform([-80, -180], [80, 180], (size, 2)) for name, size in sizes.items()}


@reference(places)
def great_circle_km(depots, cities):
    def haversine(i, j):
        a, b, c, d = map(math.radians, (*depots[i], *cities[j]))
        square = math.sin((a - c) / 2) ** 2 + math.cos(a) * math.cos(c) * math.sin((b - d) / 2) ** 2
        return 2 * 6371 * math.asin(math.sqrt(square))

    return table(depots, cities, haversine)


@reference()
def nearest_loads(cost_matrix, target):
    return np.bincount(cost_matrix.argmin(0), target, len(cost_matrix))


@reference()
def mean_hauls(cost_matrix, plan):
    return np.average(cost_matrix, axis=0, weights=plan)


@reference()
def new_depot_rents(cost_matrix, g):
    return np.array([optimize.linprog([1], -np.ones((len(g), 1)), row - g).fun for row in cost_matrix])


HAVERSINE = """(a, b), (p, q) = {0}(depots).T[:, :, None], {0}(cities).T
2 * 6371 * np.arcsin(np.sqrt(np.sin((a - p) / 2) ** 2 + np.cos(a) * np.cos(p) * np.sin((b - q) / 2) ** 2))"""
RIGHT = {
    "great_circle_km": [HAVERSINE.format("np.radians")],
    "nearest_loads": ["np.array([c[C.argmin(0) == i].sum() for i in range(len(C))])"],
    "mean_hauls": ["np.einsum('ij,ij->j', C, P / P.sum(0))"],
    "new_depot_rents": ["np.array([max(0, *(g - row)) for row in C])"],
}
WRONG = {
    "great_circle_km": {HAVERSINE.format("np.array"): "radians"},
    "nearest_loads": {"np.bincount(C.argmin(0), minlength=len(C))": "Add up their orders"},
    "mean_hauls": {"(C * P).sum(0)": "Divide by the pallets"},
    "new_depot_rents": {"(g - C).max(1)": "cannot be negative"},
}


# The questions


def least_cost(costs, stock, orders):
    stock, orders = np.array(stock, dtype=float), np.array(orders, dtype=float)
    return ot.emd2(stock, np.r_[orders, stock.sum() - orders.sum()], np.c_[costs, 0 * stock])


def test_saving_of_more_stock():
    for (order, near, held, far, extra), answer in draws("saving_of_more_stock"):
        before, after = (least_cost([near, far], [held + more, 999], [order]) for more in (0, extra))
        assert before - after == answer


def test_rent_of_a_new_site():
    for numbers, answer in draws("rent_of_a_new_site"):
        prices, distances = np.reshape(numbers, (2, 3))
        assert linprog([1], -np.ones((3, 1)), distances - prices).fun == answer


def test_more_stock_saves_nothing_where_some_is_left():
    costs = np.random.default_rng(0).integers(1, 30, (3, 5))
    assert len({least_cost(costs, [4, 5, stock], [3] * 5) for stock in (16, 17, 1000)}) == 1


def test_the_higher_rent_may_save_less():
    def saving(at_a, at_b):
        costs, orders = [[0, 5000], [5000, 0], [900, 600]], [15, 2000]
        return least_cost(costs, [10, 10, 9000], orders) - least_cost(
            costs, [10 + at_a, 10 + at_b, 9000], orders
        )

    assert (saving(1, 0), saving(0, 1)) == (900, 600)
    assert saving(1000, 0) < saving(0, 1000) <= 600_000


# The review


def test_all_but_one_on_a_line():
    for numbers, answer in draws("all_but_one_on_a_line"):
        costs = np.subtract.outer(numbers[:3], numbers[3:]) ** 2
        assert ot.emd2(np.ones(3), np.ones(3), np.c_[costs, np.zeros(3)]) == answer


def test_distance_to_the_barycenter():
    levels = norm.ppf((np.arange(100_000) + 0.5) / 100_000)
    for (m1, m2, s1, s2, weight), answer in draws("distance_to_the_barycenter"):
        first, second = m1 + s1 * levels / levels.std(), m2 + s2 * levels / levels.std()
        assert ot.wasserstein_1d(first, (1 - weight) * first + weight * second, p=2) ** 0.5 == answer


def test_soft_raking_keeps_the_odds_ratio_and_not_the_sums():
    table, totals = np.array([[40.0, 10], [20, 30]]), np.array([50.0, 50])
    plan = ot.unbalanced.sinkhorn_unbalanced(totals, totals, np.zeros((2, 2)), 1, 1, c=table)
    assert plan[0, 0] * plan[1, 1] / (plan[0, 1] * plan[1, 0]) == pytest.approx(40 * 30 / (10 * 20))
    assert plan[:, 0].sum() > 51
