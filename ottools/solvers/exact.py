"""Exact transport: the linear programme of lesson 02, on SciPy's HiGHS."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import Checked, Mask, Matrix, Settings, Vector
from ottools.problem import Problem, check_problem, plan_cost
from ottools.results import ExactResult
from ottools.solvers.reduction import WALL, Reduced, reduce
from ottools.solvers.stages import ascend
from ottools.solvers.swaps import staircase
from ottools.solvers.unbalanced import ship_part

MAX_ROUTES = 1_000_000
ALL_AT_ONCE = 5_000  # routes that HiGHS solves faster together than a few at a time
NEW_ROUTES = 8  # for each source and target, in each round

# HiGHS works to an absolute tolerance of 1e-7. At these sizes that is 13 digits of the costs and weights.
SCALE = 2.0**20

Method = Callable[[Matrix, Vector, Vector], tuple[Matrix, Vector, Vector]]


def exact(
    cost_matrix: ArrayLike | Problem,
    source: ArrayLike | None = None,
    target: ArrayLike | None = None,
    *,
    mass: float | None = None,
) -> ExactResult:
    """Minimise ⟨C, P⟩ over plans P ≥ 0 with row sums `source` and column sums `target`.

    `cost_matrix` is n × m, with `inf` for a forbidden route. If plans tie, you get one of them.
    A `Problem`, labels and `mass` work as in `sinkhorn`. The limit is 1,000,000 routes.

    >>> exact([[1, 2], [2, 10]], [1, 1], [1, 1]).plan
    array([[0., 1.],
           [1., 0.]])
    """
    remedy = "Use ottools.sinkhorn(), or a network simplex such as POT's emd."
    problem = check_problem(cost_matrix, source, target, MAX_ROUTES, remedy, equal=mass is None)
    solve = partial(cheapest, method=_few_routes_at_a_time)
    return solve(problem) if mass is None else ship_part(problem, mass, solve)


def cheapest(problem: Checked, method: Method) -> ExactResult:
    """Solve by a `method` that works to an absolute 1e-7, and knows no forbidden routes."""
    reduced = reduce(problem)
    plan, f, g = reduced.restore(*_solve(reduced, float(problem.source.sum()), method))
    _price_empty_places(problem.cost_matrix, f, g)
    return ExactResult(plan, plan_cost(problem.cost_matrix, plan), f, g, asked=problem.asked())


def _solve(reduced: Reduced, mass: float, method: Method) -> tuple[Matrix, Vector, Vector]:
    n, m = reduced.cost_matrix.shape
    # Routes up to `spread` can carry everything, so no detour over them costs as much as this cap. Dearer
    # routes stay unused at the capped cost too, and numbers like 1e30 never reach HiGHS.
    spread = float(reduced.spread) or reduced.cost_matrix.min(where=reduced.cost_matrix > 0, initial=1)
    cost_unit, mass_unit = _power_of_two(spread) / SCALE, _power_of_two(mass) / SCALE
    costs = np.minimum(reduced.cost_matrix, 2 * (n + m) * SCALE * cost_unit) / cost_unit
    plan, f, g = method(costs, *(w * (mass / mass_unit) for w in (reduced.source, reduced.target)))
    plan = np.where(reduced.cost_matrix < np.inf, plan * mass_unit, 0)
    f, g = f * cost_unit, g * cost_unit

    # Beside a huge cost that has to be paid, ordinary costs fall under the tolerance. Let them break the tie.
    is_tight = (reduced.cost_matrix - f[:, None] - g <= 1e-6 * cost_unit) | (plan > 0)
    small_costs = np.where(reduced.cost_matrix < reduced.spread / WALL, reduced.cost_matrix, 0)
    if small_costs[is_tight].any():
        ties = check_problem(np.where(is_tight, small_costs, np.inf), plan.sum(axis=1), plan.sum(axis=0))
        plan = cheapest(ties, method).plan
    return plan, f, g


def _few_routes_at_a_time(costs: Matrix, source: Vector, target: Vector) -> tuple[Matrix, Vector, Vector]:
    """A best plan uses few routes. So solve on a few, add those that undercut its prices, and repeat."""
    n, m = costs.shape
    if n * m <= ALL_AT_ONCE:
        return _highs(costs, np.ones((n, m), dtype=bool), source, target)
    chosen, _ = staircase(source, target)  # so that there is a feasible plan
    # Sinkhorn's prices, however rough, tell which other routes to try first.
    roughly = Settings(reg=1e-4 * SCALE, tol=1e-2, max_iter=250)
    rough = ascend(np, costs, source[:, None], target[None, :], SCALE, roughly)
    slack, enough = costs - rough.f - rough.g, np.inf
    while True:
        for axis in (0, 1):
            count = min(NEW_ROUTES, costs.shape[axis])
            best = np.argpartition(slack, count - 1, axis).take(range(count), axis)
            is_new = np.take_along_axis(slack, best, axis) < enough
            np.put_along_axis(chosen, best, is_new | np.take_along_axis(chosen, best, axis), axis)
        plan, f, g = _highs(costs, chosen, source, target)
        slack, enough = np.where(chosen, np.inf, costs - f[:, None] - g), -1e-7
        if slack.min() >= enough:
            return plan, f, g


def _highs(costs: Matrix, chosen: Mask, source: Vector, target: Vector) -> tuple[Matrix, Vector, Vector]:
    from scipy.optimize import linprog
    from scipy.sparse import csr_array

    (n, m), (rows, columns) = costs.shape, np.nonzero(chosen)
    routes = np.arange(len(rows))
    sums = csr_array(
        (np.ones(2 * len(routes)), (np.concatenate([rows, n + columns]), np.tile(routes, 2))),
        (n + m, len(routes)),
    )
    weights = np.concatenate([source, target])
    # HiGHS disowns a right answer whose total cost is lost in the rounding of the prices. A toll on every
    # route then makes the total large, and changes no plan.
    for toll in (0, SCALE):
        answer = linprog(
            costs[chosen] + toll, A_eq=sums, b_eq=weights, method="highs-ds", options={"presolve": False}
        )
        if answer.success:
            plan = np.zeros((n, m))
            plan[chosen] = answer.x.clip(0)
            return plan, answer.eqlin.marginals[:n] - toll, answer.eqlin.marginals[n:]
    raise RuntimeError(f"HiGHS did not solve the linear programme: {answer.message}")


def _power_of_two(size: float) -> float:
    """A unit near `size` that we can divide by without rounding."""
    return float(2.0 ** np.frexp(size)[1])


def _price_empty_places(cost_matrix: Matrix, f: Vector, g: Vector) -> None:
    """Raise each price of -inf to the highest that keeps f + g ≤ C."""
    for costs, own, other in ((cost_matrix, f, g), (cost_matrix.T, g, f)):
        empty = own == -np.inf
        highest = (costs[empty] - other).min(axis=1)
        own[empty] = np.where(highest < np.inf, highest, 0.0)
