"""Strip a problem of all that cannot change its best plan, so that the solvers meet one kind of input."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ottools.problem import Matrix, Problem, Vector
from ottools.solvers.feasibility import ship_what_fits

GAP = 1e3  # a route this many times dearer than all the routes that we need does not set the scale
WALL = 1e9  # and at this many times it stands for "forbidden": we do not use it to make up for rounding


@dataclass
class Reduced:
    """A problem with positive weights that add up to 1, and costs of 0 or more with no large offset."""

    cost_matrix: Matrix
    source: Vector
    target: Vector
    rows: NDArray[np.bool_]  # which of the original rows these are
    columns: NDArray[np.bool_]
    row_minima: Vector  # what was taken off their costs
    column_minima: Vector
    spread: float  # the dearest route that matters

    def restore(self, plan: Matrix, f: Vector, g: Vector) -> tuple[Matrix, Vector, Vector]:
        """A plan and prices for the original costs. Places with no weight get the price -inf."""
        all_f, all_g = np.full(len(self.rows), -np.inf), np.full(len(self.columns), -np.inf)
        all_f[self.rows], all_g[self.columns] = f + self.row_minima, g + self.column_minima
        if self.rows.all() and self.columns.all():
            return plan, all_f, all_g
        whole = np.zeros((len(self.rows), len(self.columns)))
        whole[np.ix_(self.rows, self.columns)] = plan
        return whole, all_f, all_g


def reduce(problem: Problem, harmless_spread: float = 0.0) -> Reduced:
    """The reduced problem, or a `ValueError` if there is no feasible plan.

    Costs between 0 and `harmless_spread` are left as they are.
    """
    rows, columns = problem.source > 0, problem.target > 0
    costs = problem.cost_matrix
    if not (rows.all() and columns.all()):
        costs = costs[np.ix_(rows, columns)]

    source, target = problem.source[rows] / problem.mass, problem.target[columns] / problem.mass
    dearest = float(costs.max())
    if dearest < harmless_spread and problem.cheapest >= 0:  # spare the copy
        return Reduced(costs, source, target, rows, columns, 0 * source, 0 * target, dearest)

    row_minima = costs.min(axis=1)
    _check_connected(row_minima, rows, "source")
    costs = costs - row_minima[:, None]
    column_minima = costs.min(axis=0)
    _check_connected(column_minima, columns, "target")
    costs -= column_minima

    reduced = Reduced(costs, source, target, rows, columns, row_minima, column_minima, float(costs.max()))
    if reduced.spread == np.inf:
        _check_feasible(reduced, problem)
    _look_past_huge_costs(reduced, harmless_spread, problem.rounding)
    return reduced


def _check_connected(minima: Vector, kept: NDArray[np.bool_], side: str) -> None:
    if minima.max() == np.inf:
        raise ValueError(
            f"No plan avoids the forbidden routes: {side}[{np.flatnonzero(kept)[minima.argmax()]}] has a "
            "weight, but no open route to a place that has one too. Give one of its routes a finite cost."
        )


def _check_feasible(reduced: Reduced, problem: Problem) -> None:
    is_open = reduced.cost_matrix < np.inf
    shipment = ship_what_fits(is_open, reduced.source, reduced.target, problem.rounding)
    if not shipment.fits:
        rows = np.flatnonzero(reduced.rows)[shipment.blocked]
        columns = np.flatnonzero(reduced.columns)[is_open[shipment.blocked].any(axis=0)]
        raise ValueError(
            f"No plan avoids the forbidden routes: rows {np.array2string(rows, threshold=8)} supply "
            f"{problem.source[rows].sum():.12g} but reach only columns "
            f"{np.array2string(columns, threshold=8)}, which want {problem.target[columns].sum():.12g}. "
            "Give another route from those rows a finite cost, or change the weights."
        )
    reduced.source, reduced.target = shipment.source, shipment.target
    reduced.spread = float(reduced.cost_matrix.max(where=is_open, initial=0))


def _look_past_huge_costs(reduced: Reduced, harmless_spread: float, rounding: float) -> None:
    """Lower `spread` for as long as far cheaper routes can carry everything."""
    while reduced.spread > harmless_spread:
        is_cheap = reduced.cost_matrix <= reduced.spread / GAP
        spread = float(reduced.cost_matrix.max(where=is_cheap, initial=0))
        allowance = rounding if reduced.spread > WALL * max(spread, harmless_spread) > 0 else 0.0
        shipment = ship_what_fits(is_cheap, reduced.source, reduced.target, allowance)
        if not shipment.fits:
            return
        reduced.source, reduced.target, reduced.spread = shipment.source, shipment.target, spread
