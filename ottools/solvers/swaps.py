"""A cheapest plan with NumPy alone: the swaps of lesson 02, chosen by the prices of lesson 03."""

from itertools import pairwise
from typing import Any

import numpy as np

from ottools.checks import Mask, Matrix, Vector


def staircase(source: Vector, target: Vector) -> tuple[tuple[Any, Any], Vector]:
    """The n + m − 1 routes and their loads, in the feasible plan that fills the targets in order."""
    ends = np.r_[source.cumsum()[:-1], target.cumsum()[:-1]]
    order = np.argsort(ends, kind="stable")
    is_down = order < len(source) - 1
    steps = np.r_[0, is_down.cumsum()], np.r_[0, (~is_down).cumsum()]
    return steps, np.diff(np.r_[0, ends[order], source.sum()]).clip(0)


def by_swaps(costs: Matrix, source: Vector, target: Vector) -> tuple[Matrix, Vector, Vector]:
    """The plan and its prices: swap goods onto a route that undercuts the prices, until none does by 1e-7."""
    (n, m), (steps, loads), has_moved = costs.shape, staircase(source, target), True
    routes, plan = np.zeros((n, m), dtype=bool), np.zeros((n, m))
    routes[steps], plan[steps] = True, loads
    while True:
        prices, towards_root = _prices(costs, routes)
        slack = costs - prices[:n, None] - prices[n:]
        undercuts = (slack < -1e-7) & ~routes
        if not undercuts.any():
            return plan, prices[:n], prices[n:]
        # After a swap of nothing, taking the first route that undercuts keeps us from going in circles.
        i, j = divmod(int(slack.argmin() if has_moved else undercuts.argmax()), m)
        path = _path(n + j, i, towards_root)
        cycle = [(min(ends), max(ends) - n) for ends in pairwise(path)]
        losing, gaining = cycle[::2], [(i, j), *cycle[1::2]]
        amount, emptied = min((plan[route], route) for route in losing)
        for sign, changed in ((-1, losing), (1, gaining)):
            for route in changed:
                plan[route] += sign * amount
        routes[emptied], routes[i, j], has_moved = False, True, amount > 0


def _prices(costs: Matrix, routes: Mask) -> tuple[Vector, dict[int, int]]:
    """The f and g that make the routes tight, and each place's next on their tree towards source 0."""
    n, m = costs.shape
    neighbours: list[list[tuple[int, float]]] = [[] for _ in range(n + m)]
    for (i, j), cost in zip(np.argwhere(routes).tolist(), costs[routes].tolist(), strict=True):
        neighbours[i].append((n + j, cost))
        neighbours[n + j].append((i, cost))
    prices, towards_root, reached = [0.0] * (n + m), {0: 0}, [0]
    for place in reached:
        for other, cost in neighbours[place]:
            if other not in towards_root:
                prices[other], towards_root[other] = cost - prices[place], place
                reached.append(other)
    return np.array(prices), towards_root


def _path(start: int, end: int, towards_root: dict[int, int]) -> list[int]:
    up, down = [start], [end]
    while up[-1] != 0:
        up.append(towards_root[up[-1]])
    while down[-1] not in up:
        down.append(towards_root[down[-1]])
    return up[: up.index(down[-1])] + down[::-1]
