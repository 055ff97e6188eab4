"""Clouds and grids: the way to the stages and back, and a result that does without its plan."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from ottools.checks import Asked, Checked, Mask, Matrix, Settings, Vector, check_size
from ottools.problem import squared_distances
from ottools.results import SinkhornResult, amount
from ottools.solvers.clouds import CloudKernel, reach
from ottools.solvers.geometry import Shifted
from ottools.solvers.grid import GridKernel
from ottools.solvers.reduction import Reduced
from ottools.solvers.stages import Solution
from ottools.spaces import MAX_STORED, Clouds, Grid, Space

SMALL = 1_000_000  # routes; up to here a stored kernel is quicker, takes 8 MB, and allows Newton's steps
STORABLE = 25_000_000  # routes; up to here a kernel is stored if the climb without one is slow
WIDEST = 1e7  # in λ; blocks round each cost by 1e-16 of the squared width, which is then the default tol


def patience(space: Space, settings: Settings) -> float:
    """How many steps to try without a matrix. They cost about as much as a stored solve with Newton's."""
    routes = space.shape[0] * space.shape[1]
    if routes > STORABLE:
        return np.inf
    clouds = [np.r_[space.x, space.y]] if settings.is_soft else [space.x, space.y]  # as they will be centred
    if _is_wide(clouds, settings.reg):
        return 0
    if not isinstance(space, Grid):
        return 0 if routes <= SMALL else max(25, min(space.shape) ** 2 // 50_000)  # 500 at most
    # A blur takes this many times less work than a pass over the matrix. On a line it saves nothing.
    saving = len(space.x) / sum(space.lengths)
    return 0 if routes <= SMALL or saving <= 1 else 50 * saving


def _is_wide(clouds: list[Matrix], reg: float) -> bool:
    return any((np.ptp(points, axis=0) ** 2).sum() > WIDEST * reg for points in clouds)


def reduce_as_matrix(problem: Checked, settings: Settings, reduce: Callable[[Checked], Reduced]) -> Reduced:
    """Store the costs between the points that have a weight, and `reduce` them as any other matrix."""
    space, rows, columns = problem.cost_matrix, problem.source > 0, problem.target > 0
    x, y, source, target = space.x[rows], space.y[columns], problem.source[rows], problem.target[columns]
    if settings.is_soft:  # here a shift between the clouds would change the plan
        centres = np.zeros((2, x.shape[1]))
    elif _is_wide([x, y], settings.reg):
        # An outlier drags its cloud's mean away. Closing the gap between their boxes makes no route longer.
        edge = np.clip(0, x.min(axis=0), x.max(axis=0)).clip(y.min(axis=0), y.max(axis=0))
        centres = np.array([edge.clip(x.min(axis=0), x.max(axis=0)), edge])
    else:
        centres = np.array([source / source.sum() @ x, target / target.sum() @ y])
    x, y = x - centres[0], y - centres[1]
    reduced = reduce(Checked(np, np.asarray(Clouds(x, y)), source, target, problem.rounding, 0.0))
    by_row, by_column = _offsets(x, y, centres[0] - centres[1])
    reduced.row_minima += by_row
    reduced.column_minima += by_column
    return replace(reduced, rows=rows, columns=columns)


def _offsets(x: Matrix, y: Matrix, shift: Vector) -> tuple[Vector, Vector]:
    """What it adds to each row and each column of the costs if x is moved by `shift`."""
    return 2 * x @ shift + shift @ shift, -2 * y @ shift


def reduce_space(problem: Checked, settings: Settings) -> Reduced:
    """Leave out the points without weight, and centre the rest.

    With hard totals it changes no plan to move one cloud against the other, so each is centred by itself.
    """
    space, rows, columns = problem.cost_matrix, problem.source > 0, problem.target > 0
    source, target = (
        problem.source[rows] / problem.source.sum(),
        problem.target[columns] / problem.target.sum(),
    )
    origin = space.x[rows][source.argmax()]  # first, so that the means keep their digits far from 0
    x, y = space.x[rows] - origin, space.y[columns] - origin
    centres = source @ x, target @ y
    if settings.is_soft or isinstance(space, Grid):
        centres = ((centres[0] + centres[1]) / 2,) * 2
    x, y = x - centres[0], y - centres[1]
    costs: Any
    turned: Any
    if isinstance(space, Grid):
        costs, turned = (partial(GridKernel, space.lengths, *it) for it in ((rows, columns), (columns, rows)))
        spread = (np.maximum(x.max(axis=0) - y.min(axis=0), y.max(axis=0) - x.min(axis=0)) ** 2).sum()
    else:
        costs, turned, spread = partial(CloudKernel, x, y), partial(CloudKernel, y, x), reach(x, y)
    offsets = _offsets(x, y, centres[0] - centres[1])
    if settings.is_soft:  # as for a matrix, take the least costs off the routes, the harder side's first
        columns_first = settings.penalty[1] > settings.penalty[0]
        kernel = (turned if columns_first else costs)(settings.reg)
        kernel.absorb(0 * kernel.g, settings.reg)
        minima = kernel.f[:, 0], kernel.g[0]
        offsets = minima[::-1] if columns_first else minima
        costs = partial(Shifted, costs, offsets[0][:, None], offsets[1][None])
    return Reduced(np, costs, source, target, rows, columns, *offsets, np.array(float(spread)))


class UnstoredResult(SinkhornResult):
    """It keeps the kernel and its scalings. The plan and the cost are worked out when they are asked for."""

    def __init__(self, solution: Solution, objective: float, asked: Asked) -> None:
        known = {
            "f": solution.f,
            "g": solution.g,
            "objective": objective,
            "asked": asked,
            "_solution": solution,
        }
        vars(self).update(known, iterations=solution.iterations, marginal_error=float(solution.error))

    _solution: Solution

    @cached_property
    def plan(self) -> Matrix:
        space, scaled = self.asked.cost_matrix, self._solution.plan
        check_size(
            space.shape, MAX_STORED, "The plan is too large to build. Use .apply(values) in its place."
        )
        kernel, (rows, columns) = scaled.kernel, self._kept
        points = (
            (kernel.x, kernel.y) if isinstance(kernel, CloudKernel) else (space.x[rows], space.y[columns])
        )
        plan = squared_distances(*points)
        plan *= -1 / kernel.reg
        with np.errstate(divide="ignore", under="ignore"):
            plan += kernel.f / kernel.reg + np.log(scaled.u)
            plan += kernel.g / kernel.reg + np.log(scaled.v)
            np.exp(plan, out=plan)
        if plan.shape == space.shape:
            return plan
        whole = np.zeros(space.shape)
        whole[np.ix_(rows, columns)] = plan
        return whole

    @cached_property
    def cost(self) -> float:
        """Σ P |x − y|² needs only the plan's sums, and what it makes of y."""
        space, (sent, received) = self.asked.cost_matrix, (self._sums(1), self._sums(0))
        centre = space.y[received.argmax()]
        x, y = space.x - centre, space.y - centre
        return max(
            float(
                sent @ (x * x).sum(axis=1) + received @ (y * y).sum(axis=1) - 2 * np.vdot(x, self._times(y))
            ),
            0,
        )

    @property
    def _kept(self) -> tuple[Mask, Mask]:
        return self.asked.source > 0, self.asked.target > 0

    def _times(self, values: Matrix) -> Matrix:
        (rows, columns), product = self._kept, np.zeros((len(self.f), values.shape[1]))
        with np.errstate(divide="ignore", under="ignore"):
            product[rows] = self._solution.plan @ values[columns]
        return product

    def _sums(self, axis: int) -> Vector:
        return self._solution.sent if axis else self._solution.received

    def _lines(self) -> tuple[list[list[str]], str]:
        total = float(self._sums(1).sum())
        rows = [
            ["sources", "targets", "shipped"],
            [f"{len(self.f):,}", f"{len(self.g):,}", amount(total, total)],
        ]
        return rows, f"{self._summary()}; the plan is not stored"
