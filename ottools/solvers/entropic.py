"""The default solver: checks on the way in, and the user's units on the way out."""

import numpy as np
from numpy.typing import ArrayLike

from ottools.problem import Matrix, Problem, Settings, Vector, check_settings, check_size, plan_cost
from ottools.results import ConvergenceError, SinkhornResult, objective
from ottools.solvers import ascent
from ottools.solvers.reduction import Reduced, reduce

MAX_ROUTES = 100_000_000
TOO_LARGE = "Cluster or sample the points, or use GeomLoss or OTT-JAX."

# float64 keeps 16 digits of a cost, and the plan depends on cost / λ. This leaves it four.
FINEST_REG = 1e-12
HARMLESS = 1e4  # costs up to this many λ need no reduction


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

    >>> sinkhorn([[0, 1], [1, 0]], [50, 50], [50, 50], reg=1).plan.round(2)
    array([[36.55, 13.45],
           [13.45, 36.55]])
    """
    settings = check_settings(reg, tol, max_iter)
    check_size(source, target, MAX_ROUTES, TOO_LARGE)
    problem = Problem(cost_matrix, source, target)
    reduced = reduce_for(problem, settings.reg)

    supply, demand = problem.mass * reduced.source, problem.mass * reduced.target
    found = ascend(reduced.cost_matrix, supply, demand, reduced.spread, settings)
    plan, f, g = reduced.restore(found.plan, found.f[:, 0], found.g[0])
    value = objective(f[reduced.rows], g[reduced.columns], found.sent[:, 0], found.received[0])
    cost = plan_cost(problem.cost_matrix, plan)
    return converged(
        SinkhornResult(plan, cost, f, g, value, found.iterations, found.error.item()), settings.tol
    )


def ascend(
    costs: Matrix, source: Vector, target: Vector, spread: float, settings: Settings
) -> ascent.Solution:
    """`ascent.solve` on NumPy arrays."""
    with np.errstate(under="ignore", over="ignore", divide="ignore"):  # on routes that carry nothing
        np.setbufsize(512)  # until the block ends; NumPy then broadcasts along long rows without a copy
        return ascent.solve(np, costs, source[:, None], target[None, :], spread, settings)


def reduce_for(problem: Problem, reg: float) -> Reduced:
    """The reduced problem, once we know that float64 can solve it at this λ."""
    reduced = reduce(problem, harmless_spread=HARMLESS * reg)
    spread = max(reduced.spread, reduced.column_minima.max())
    if reg < FINEST_REG * spread:
        raise ValueError(
            f"reg = {reg:g} is too small for float64 to resolve against costs that differ by {spread:g} on "
            f"routes that the plan needs. Use reg > {FINEST_REG * spread:.3g}, or ottools.exact()."
        )
    return reduced


def converged(result: SinkhornResult, tol: float) -> SinkhornResult:
    """The result, or a `ConvergenceError` that carries it."""
    if not result.marginal_error <= tol:
        raise ConvergenceError(
            f"After {result.iterations:,} iterations the marginal error is {result.marginal_error:.2g}, "
            f"above tol = {tol:g}. Raise max_iter or tol. The last result is in this error's .result.",
            result,
        )
    return result
