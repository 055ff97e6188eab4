"""The default solver, and the one way from checked input to a converged plan for arrays and tensors."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import Checked, Settings, check_settings, first, in_numpy, refusal
from ottools.problem import Problem, check_problem, plan_cost
from ottools.results import ConvergenceError, SinkhornResult, objective
from ottools.solvers import unstored
from ottools.solvers.geometry import Scaled
from ottools.solvers.reduction import Reduced, reduce
from ottools.solvers.stages import Solution, ascend
from ottools.solvers.unbalanced import at_best_total, reduce_soft, reweighed, ship_part, soft_objective
from ottools.solvers.unstored import UnstoredResult, reduce_as_matrix, reduce_space
from ottools.spaces import Space

MAX_ROUTES = 100_000_000
TOO_LARGE = "For squared distances, ottools.Clouds and ottools.Grid need no matrix."

# float64 keeps 16 digits of a cost, and the plan depends on cost / λ. This leaves it four.
FINEST_REG = 1e-12
HARMLESS = 1e4  # costs up to this many λ lose no digits that matter


def sinkhorn(
    cost_matrix: ArrayLike | Problem | Space,
    source: ArrayLike | None = None,
    target: ArrayLike | None = None,
    reg: float | None = None,
    tol: float = 1e-9,
    max_iter: int = 100_000,
    *,
    mass: float | None = None,
    penalty: float | tuple[float, float] | None = None,
) -> SinkhornResult:
    """Minimise ⟨C, P⟩ + λ Σ P log P over plans with row sums `source` and column sums `target`.

    `cost_matrix` is n × m, with `inf` for a forbidden route, and `reg` is λ, in units of cost. `tol` bounds
    the L1 error of both marginals together, as a share of the total mass. Bad input raises `ValueError`;
    running out of iterations raises `ConvergenceError`. The limits are 100,000,000 routes, and a λ of 1e-12
    times the differences between the costs.

    A `Problem` stands for all three arrays. `Clouds` or a `Grid` stand for `cost_matrix`, and have limits of
    their own. If it is a DataFrame, weights in a Series or a dict are paired with its rows and columns by
    label, and the plan is in the table's order. Where the labels differ and one side's are only pandas'
    default 0, 1, 2, ..., the entries are paired by position.

    Unequal totals need one of two options. `mass` ships that much in all, and no place more than its weight.
    `penalty` is a ρ, or a pair for sources and targets, that lets the sums differ from the weights: it adds
    ρ KL(sums | weights) for each side, and inf is a side whose sums must fit. See docs/conventions.md.

    >>> sinkhorn([[0, 1], [1, 0]], [50, 50], [50, 50], reg=1).plan.round(2)
    array([[36.55, 13.45],
           [13.45, 36.55]])
    """
    if isinstance(cost_matrix, Problem) and reg is None and target is None:
        source, reg = None, cast(float, source)  # sinkhorn(problem, 0.1)
    if reg is None:
        raise TypeError("sinkhorn() needs reg, which is λ in units of cost. ottools.exact() solves reg = 0.")
    if mass is not None and penalty is not None:
        raise ValueError("Give mass or penalty, and not both: one fixes the total, and the other frees it.")
    settings = check_settings(reg, tol, max_iter, penalty)
    equal = mass is None and not settings.is_soft
    if isinstance(cost_matrix, Space) and mass is None:
        problem = check_problem(cost_matrix, source, target, cost_matrix.max_routes, "", equal, stored=False)
    else:
        problem = check_problem(cost_matrix, source, target, MAX_ROUTES, TOO_LARGE, equal)
    if mass is None:
        return _result(problem, solve(problem, settings), settings)

    def solve_padded(padded: Checked) -> SinkhornResult:
        # The dummies' weights must not water the tolerance down, as far as float64 allows.
        share = mass / padded.source.sum()
        tight = settings._replace(tol=max(settings.tol * share, min(settings.tol, 1e-13)))
        result = _result(padded, solve(padded, tight), tight)
        # A tiny mass is lost in the dummies' rounding. The plan's shape is right then, but not its total.
        routes, log_factor = result.plan[:-1, :-1], np.log(mass / result.plan[:-1, :-1].sum())
        routes *= np.exp(log_factor)
        result.f[:-1] += settings.reg * log_factor
        result.g[-1] -= settings.reg * log_factor
        return replace(
            result, cost=float(result.cost * np.exp(log_factor)), marginal_error=result.marginal_error / share
        )

    return ship_part(problem, mass, solve_padded)


def solve(problem: Checked, settings: Settings) -> Solution:
    """Reduce, ascend and restore. The vectors are flat again, and a plan that has not converged is raised."""
    space, reduced = problem.cost_matrix, partial(_reduced, settings=settings)
    if not isinstance(space, Space) or (steps := unstored.patience(space, settings)) >= settings.max_iter:
        return _solve(problem, reduced(problem), settings)
    with suppress(ConvergenceError):
        if steps:
            return _solve(problem, reduced(problem), settings._replace(max_iter=int(steps)))
    return _solve(problem, reduce_as_matrix(problem, settings, reduced), settings)


def _reduced(problem: Checked, settings: Settings) -> Reduced:
    if is_space := isinstance(problem.cost_matrix, Space):
        reduced = reduce_space(problem, settings)
    elif settings.is_soft:
        reduced = reduce_soft(problem, settings, harmless_spread=HARMLESS * settings.reg)
    else:
        reduced = reduce(problem, harmless_spread=HARMLESS * settings.reg)
    _check_resolution(reduced, settings, is_space)
    return reweighed(reduced, settings) if settings.is_soft and is_space else reduced


def _solve(problem: Checked, reduced: Reduced, settings: Settings) -> Solution:
    xp, costs, device = problem.xp, reduced.cost_matrix, problem.cost_matrix.device
    mass = 1 if settings.is_soft else problem.source.sum(axis=-1, keepdims=True)
    source, target = (xp.asarray(mass * w, device=device) for w in (reduced.source, reduced.target))
    found = ascend(
        xp, costs, source[..., :, None], target[..., None, :], float(reduced.spread.max()), settings
    )

    plan, f, g = reduced.restore(found.plan, found.f[..., 0], found.g[..., 0, :])
    sent, received = reduced.everywhere(found.sent[..., 0], found.received[..., 0, :], 0.0)
    solution = Solution(plan, f, g, sent, received, found.error[..., 0, 0], found.iterations)
    if settings.is_soft:
        solution = at_best_total(problem, solution, settings)
    if not solution.error.max() <= settings.tol:
        errors = in_numpy(solution.error)
        last = _result(problem, solution, settings, np.unravel_index(errors.argmax(), errors.shape))
        raise ConvergenceError(
            f"After {last.iterations:,} iterations the marginal error is {last.marginal_error:.2g}, above "
            f"tol = {settings.tol:g}. Raise max_iter or tol. The last result is in this error's .result.",
            last,
        )
    return solution


def _check_resolution(reduced: Reduced, settings: Settings, is_space: bool) -> None:
    reg, spread = settings.reg, reduced.spread
    if not (settings.is_soft or is_space):  # a soft place that is far off gets nothing, and a shift is exact
        spread = np.maximum(spread, in_numpy(reduced.column_minima).max(axis=-1))
    if np.count_nonzero(is_too_fine := reg < FINEST_REG * spread):
        item = first(is_too_fine)
        if settings.is_soft and spread[item] == settings.reach:
            raise refusal(
                item,
                f"Beside forbidden or very expensive routes, float64 cannot resolve reg = {reg:g} against "
                f"penalty = {min(settings.penalty):g}. Use a penalty below {reg / FINEST_REG / 100:g}, "
                "or none for totals that must fit.",
            )
        raise refusal(
            item,
            f"reg = {reg:g} is too small for float64 to resolve against costs that differ by "
            f"{spread[item]:g} on routes that the plan needs. "
            f"Use reg > {FINEST_REG * spread[item]:.3g}, or ottools.exact().",
        )


def _result(
    problem: Checked, solution: Solution, settings: Settings, item: tuple[Any, ...] = ()
) -> SinkhornResult:
    """The result for one problem of a batch, or for the only one."""
    f, g, sent, received, error = (in_numpy(part[item]) for part in solution[1:-1])
    asked = problem.asked(item)
    parts = f, g, sent, received
    value = soft_objective(asked, parts, settings) if settings.is_soft else objective(*parts)
    if isinstance(solution.plan, Scaled):
        return UnstoredResult(solution, float(value), asked)
    plan = in_numpy(solution.plan[item])
    cost = plan_cost(np.asarray(asked.cost_matrix), plan)
    return SinkhornResult(plan, cost, f, g, float(value), solution.iterations, float(error), asked=asked)
