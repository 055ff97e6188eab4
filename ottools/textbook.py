"""The algorithms as the lessons teach them. For real work, use `ottools.sinkhorn`."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from ottools.problem import Matrix, Problem, Vector, check_settings, marginal_error, plan_cost
from ottools.results import ConvergenceError, SinkhornResult, objective
from ottools.solvers.reduction import reduce

__all__ = ["half_steps", "marginal_error", "sinkhorn_knopp"]

INSTEAD = "Use ottools.sinkhorn(), which works with logarithms, or a larger reg."


def half_steps(cost_matrix: ArrayLike, source: ArrayLike, target: ArrayLike, reg: float) -> Iterator[Matrix]:
    """Sinkhorn's plans without end: the kernel, then with its rows repaired, then its columns, and so on.

    Nothing is guarded, so that a lesson can watch it fail: at small `reg` the plans turn to NaN.
    """
    cost_matrix, source, target = Problem(cost_matrix, source, target).arrays
    reg, _, _ = check_settings(reg)
    with np.errstate(all="ignore"):
        plan = np.exp(-cost_matrix / reg)
    while True:
        for axis, weights in ((1, source[:, None]), (0, target[None, :])):
            yield plan.copy()
            with np.errstate(all="ignore"):
                plan = plan * _repair(weights, plan.sum(axis=axis, keepdims=True))


def sinkhorn_knopp(
    cost_matrix: ArrayLike,
    source: ArrayLike,
    target: ArrayLike,
    reg: float,
    tol: float = 1e-9,
    max_iter: int = 100_000,
) -> tuple[Matrix, float]:
    """The plan and its cost, by u = r / (K v) and v = c / (Kᵀ u) in turn until the marginals fit.

    Raises `ValueError` where float64 cannot hold K = exp(−C/λ) or the scalings, and `ConvergenceError`
    when the iterations run out.

    >>> plan, cost = sinkhorn_knopp([[0, 1], [1, 0]], [50, 50], [50, 50], reg=1)
    >>> round(cost, 2)
    26.89
    """
    reg, tol, max_iter = check_settings(reg, tol, max_iter)
    problem = Problem(cost_matrix, source, target)
    reduce(problem, harmless_spread=np.inf)  # refuses a problem with no feasible plan
    cost_matrix, source, target = problem.arrays
    kernel = _kernel(cost_matrix, reg)

    v = np.ones(len(target))
    with np.errstate(all="ignore"):
        for _ in range(max_iter):
            u = _repair(source, kernel @ v)
            v = _repair(target, kernel.T @ u)
            plan = u[:, None] * kernel * v
            error = marginal_error(plan, source, target)
            if error <= tol:
                return plan, plan_cost(cost_matrix, plan)
            if not np.isfinite(error):
                raise ValueError(f"At reg = {reg:g} the scalings u and v overflow float64. {INSTEAD}")
        f, g = reg * np.log(u), reg * np.log(v)
    value = objective(f, g, plan.sum(axis=1), plan.sum(axis=0))
    raise ConvergenceError(
        f"After {max_iter:,} iterations the marginal error is {error:.2g}, above tol = {tol:g}. "
        "Plain Sinkhorn crawls at small reg: use ottools.sinkhorn(), or raise max_iter.",
        SinkhornResult(plan, plan_cost(cost_matrix, plan), f, g, value, max_iter, error),
    )


def _repair(wanted: Vector, actual: Vector) -> Vector:
    """The factors that turn `actual` into `wanted`. A place with no weight gets 0, not 0/0."""
    return np.where(wanted > 0, wanted / actual, 0.0)


def _kernel(cost_matrix: Matrix, reg: float) -> Matrix:
    with np.errstate(over="ignore", under="ignore"):
        kernel = np.exp(-cost_matrix / reg)
    # One lost entry is enough: the iteration would treat its route as forbidden, and may converge wrongly.
    lost = ((kernel < np.finfo(float).tiny) | (kernel == np.inf)) & (cost_matrix < np.inf)
    if lost.any():
        i, j = np.argwhere(lost)[0]
        fault = "underflows" if cost_matrix[i, j] > 0 else "overflows"
        raise ValueError(
            f"The kernel {fault} at cost_matrix[{i}, {j}]: exp({-cost_matrix[i, j]:g} / {reg:g}) is beyond "
            f"float64, so the cost of that route is lost. {INSTEAD}"
        )
    return kernel
