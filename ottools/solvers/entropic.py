"""The default solver, and the one way from checked input to a converged plan for arrays and tensors."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import Checked, Settings, check_settings, first, in_numpy, refusal
from ottools.problem import check_problem, plan_cost
from ottools.results import ConvergenceError, SinkhornResult, objective
from ottools.solvers.reduction import Reduced, reduce
from ottools.solvers.stages import Solution, ascend

MAX_ROUTES = 100_000_000
TOO_LARGE = "Cluster or sample the points, or use GeomLoss or OTT-JAX."

# float64 keeps 16 digits of a cost, and the plan depends on cost / λ. This leaves it four.
FINEST_REG = 1e-12
HARMLESS = 1e4  # costs up to this many λ lose no digits that matter


def sinkhorn(
    cost_matrix: ArrayLike,
    source: ArrayLike,
    target: ArrayLike,
    reg: float,
    tol: float = 1e-9,
    max_iter: int = 100_000,
) -> SinkhornResult:
    """Minimise ⟨C, P⟩ + λ Σ P log P over plans with row sums `source` and column sums `target`.

    `cost_matrix` is n × m, with `inf` for a forbidden route, and `reg` is λ, in units of cost. `tol` bounds
    the L1 error of both marginals together, as a share of the total mass. Bad input raises `ValueError`;
    running out of iterations raises `ConvergenceError`. The limits are 100,000,000 routes, and a λ of 1e-12
    times the differences between the costs.

    If `cost_matrix` is a DataFrame, weights in a Series or a dict are paired with its rows and columns by
    label, and the plan is in the table's order. Where the labels differ and one side's are only pandas'
    default 0, 1, 2, ..., the entries are paired by position.

    >>> sinkhorn([[0, 1], [1, 0]], [50, 50], [50, 50], reg=1).plan.round(2)
    array([[36.55, 13.45],
           [13.45, 36.55]])
    """
    settings = check_settings(reg, tol, max_iter)
    problem = check_problem(cost_matrix, source, target, MAX_ROUTES, TOO_LARGE)
    return _result(problem, solve(problem, settings))


def solve(problem: Checked, settings: Settings) -> Solution:
    """Reduce, ascend and restore. The vectors are flat again, and a plan that has not converged is raised."""
    reduced = reduce(problem, harmless_spread=HARMLESS * settings.reg)
    _check_resolution(reduced, settings.reg)
    xp, costs, mass = problem.xp, reduced.cost_matrix, problem.source.sum(axis=-1, keepdims=True)
    source, target = (xp.asarray(mass * w, device=costs.device) for w in (reduced.source, reduced.target))
    found = ascend(
        xp, costs, source[..., :, None], target[..., None, :], float(reduced.spread.max()), settings
    )

    plan, f, g = reduced.restore(found.plan, found.f[..., 0], found.g[..., 0, :])
    sent, received = reduced.everywhere(found.sent[..., 0], found.received[..., 0, :], 0.0)
    solution = Solution(plan, f, g, sent, received, found.error[..., 0, 0], found.iterations)
    if not solution.error.max() <= settings.tol:
        errors = in_numpy(solution.error)
        last = _result(problem, solution, np.unravel_index(errors.argmax(), errors.shape))
        raise ConvergenceError(
            f"After {last.iterations:,} iterations the marginal error is {last.marginal_error:.2g}, above "
            f"tol = {settings.tol:g}. Raise max_iter or tol. The last result is in this error's .result.",
            last,
        )
    return solution


def _check_resolution(reduced: Reduced, reg: float) -> None:
    spread = np.maximum(reduced.spread, in_numpy(reduced.column_minima).max(axis=-1))
    if (is_too_fine := reg < FINEST_REG * spread).any():
        item = first(is_too_fine)
        raise refusal(
            item,
            f"reg = {reg:g} is too small for float64 to resolve against costs that differ by "
            f"{spread[item]:g} on routes that the plan needs. "
            f"Use reg > {FINEST_REG * spread[item]:.3g}, or ottools.exact().",
        )


def _result(problem: Checked, solution: Solution, item: tuple[Any, ...] = ()) -> SinkhornResult:
    """The result for one problem of a batch, or for the only one."""
    plan, f, g, sent, received, error = (in_numpy(part[item]) for part in solution[:-1])
    cost = plan_cost(in_numpy(problem.cost_matrix[item]), plan)
    return SinkhornResult(
        plan, cost, f, g, objective(f, g, sent, received), solution.iterations, float(error)
    )
