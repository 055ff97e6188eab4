"""Strip problems of all that cannot change their best plans, so that the solvers meet one kind of input."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ottools.checks import Array, Checked, Mask, Matrix, NoPlan, Vector, first, in_numpy, refusal
from ottools.solvers.feasibility import at_fault, ranks, ship_what_fits
from ottools.tables import named

GAP = 1e3  # a route that costs this many times more than all those that we need does not set the scale
WALL = 1e9  # and at this many times it stands for "forbidden": we do not use it to make up for rounding

Item = tuple[int, ...]  # the index of a problem in its batch


@dataclass
class Reduced:
    """Problems whose weights add up to 1, and whose costs are 0 or more with no large offset.

    Places without weight are left out. One that has a weight elsewhere in its batch stays, with free routes.
    """

    xp: Any
    cost_matrix: Array
    source: Vector
    target: Vector
    rows: Mask  # which of the original rows these are
    columns: Mask
    row_minima: Array  # what was taken off their costs
    column_minima: Array
    spread: Vector  # in each problem, the highest cost that matters, or a harmless bound on it
    labels: tuple[Any, Any] = (None, None)  # of the original rows and columns, for messages

    def restore(self, plan: Array, f: Array, g: Array) -> tuple[Array, Array, Array]:
        """Plans and prices for the original costs. Places with no weight get the price -inf."""
        plan = self._put_back(plan, 0.0, self.rows, self.columns) if hasattr(plan, "shape") else plan
        return plan, *self.everywhere(f + self.row_minima, g + self.column_minima, -np.inf)

    def everywhere(self, by_row: Array, by_column: Array, fill: float) -> tuple[Array, Array]:
        """Values for all the original rows and columns, with `fill` for those that were left out."""
        return self._put_back(by_row, fill, self.rows), self._put_back(by_column, fill, self.columns)

    def _put_back(self, values: Array, fill: float, *kept: Mask) -> Array:
        if (len(self.rows), len(self.columns)) == (self.source.shape[-1], self.target.shape[-1]):
            return values
        shape = (*values.shape[: -len(kept)], *map(len, kept))
        whole = self.xp.full(shape, fill, dtype=values.dtype, device=values.device)
        whole[(..., *np.ix_(*kept))] = values
        return whole


def reduce(problem: Checked, harmless_spread: float = 0.0) -> Reduced:
    """The reduced problems, or a `ValueError` if one has no feasible plan.

    Costs that run from near 0 to less than `harmless_spread` are left as they are, which spares a copy.
    """
    reduced = without_empty_places(problem)
    if 0 <= 2 * problem.cheapest <= reduced.spread.max() < harmless_spread:
        return reduced
    subtract_minima(reduced)
    for item in map(tuple, np.argwhere(reduced.spread >= harmless_spread).tolist()):  # few, in a batch
        own_costs = in_numpy(reduced.cost_matrix[item])
        used = _check_feasible(reduced, item, own_costs, problem) if reduced.spread[item] == np.inf else None
        _look_past_huge_costs(reduced, item, own_costs, harmless_spread, float(problem.rounding[item]))
        if used and 0 < harmless_spread < np.inf:
            _price_out_useless_routes(reduced, item, own_costs, used, harmless_spread)
    return reduced


def without_empty_places(problem: Checked) -> Reduced:
    xp, costs, source, target = problem[:4]
    rows, columns = (np.logical_or.reduce(w.reshape(-1, w.shape[-1])) for w in (source, target))
    source, target = (w / w.sum(axis=-1, keepdims=True) for w in (source, target))
    if (np.count_nonzero(rows), np.count_nonzero(columns)) != costs.shape[-2:]:
        costs, source, target = costs[(..., *np.ix_(rows, columns))], source[..., rows], target[..., columns]
    no_minima = (xp.zeros(w.shape, dtype=costs.dtype, device=costs.device) for w in (source, target))
    spread = np.full(costs.shape[:-2], float(costs.max()))
    row_minima, column_minima = no_minima
    return Reduced(
        xp, costs, source, target, rows, columns, row_minima, column_minima, spread, problem.naming.labels
    )


def subtract_minima(
    reduced: Reduced, penalty: tuple[float, float] = (np.inf, np.inf), columns_first: bool = False
) -> None:
    """Take each row's least cost off it, and each column's. With hard totals that changes no plan.

    A place that has no open route loses its weight if its side's totals are soft, and is refused otherwise.
    """
    xp, costs = reduced.xp, reduced.cost_matrix
    sides = [(-1, "source", reduced.source, reduced.rows), (-2, "target", reduced.target, reduced.columns)]
    if (is_idle := _idle_routes(reduced)) is not None:
        costs = xp.where(is_idle, np.inf, costs)
    minima: dict[str, Array] = {}
    for axis, side, weights, kept in sides[::-1] if columns_first else sides:
        least = xp.amin(costs, axis=axis, keepdims=True)
        if (is_cut_off := in_numpy(least == np.inf).squeeze(axis)).any():
            k = int(side == "target")
            _cut_off(is_cut_off, weights, kept, side, reduced.labels[k], is_soft=penalty[k] < np.inf)
            least = xp.where(least == np.inf, 0, least)
        # The first subtraction makes a copy, which the second may write over.
        costs = xp.subtract(costs, least, out=costs) if minima else costs - least
        minima[side] = least.squeeze(axis)
    if (is_idle := _idle_routes(reduced)) is not None:
        costs[is_idle] = 0
    reduced.row_minima, reduced.column_minima = minima["source"], minima["target"]
    reduced.cost_matrix, reduced.spread = costs, in_numpy(xp.amax(costs, axis=(-2, -1)))


def _idle_routes(reduced: Reduced) -> Array:
    """Those from or to a place with no weight, or None if there are none."""
    if reduced.source.all() and reduced.target.all():
        return None
    is_idle = (reduced.source == 0)[..., :, None] | (reduced.target == 0)[..., None, :]
    return reduced.xp.asarray(is_idle, device=reduced.cost_matrix.device)


def _cut_off(is_cut_off: Mask, weights: Vector, kept: Mask, side: str, labels: Any, is_soft: bool) -> None:
    is_stranded = is_cut_off & (weights > 0)
    if is_soft:  # unless no route at all is open
        is_stranded &= ~np.where(is_cut_off, 0, weights).any(axis=-1, keepdims=True)
    if is_stranded.any():
        place = first(is_stranded)
        raise refusal(
            place[:-1],
            f"No plan avoids the forbidden routes: {side}{named([np.flatnonzero(kept)[place[-1]]], labels)} "
            "has a weight, but no open route to a place that has one too. "
            "Give one of its routes a finite cost.",
            NoPlan,
        )
    weights[is_cut_off] = 0


def _check_feasible(reduced: Reduced, item: Item, costs: Matrix, problem: Checked) -> Any:
    is_open, source, target = costs < np.inf, reduced.source[item], reduced.target[item]
    shipment = ship_what_fits(is_open, source, target, float(problem.rounding[item]))
    if not shipment.fits:
        blocked = at_fault(is_open, source, target, shipment.blocked)
        rows = np.flatnonzero(reduced.rows)[blocked]
        columns = np.flatnonzero(reduced.columns)[is_open[blocked].any(axis=0) & (target > 0)]
        raise refusal(
            item,
            f"No plan avoids the forbidden routes: rows {named(rows, reduced.labels[0])} supply "
            f"{problem.source[item][rows].sum():.12g} but reach only columns "
            f"{named(columns, reduced.labels[1])}, which want "
            f"{problem.target[item][columns].sum():.12g}. "
            "Give another route from those rows a finite cost, or change the weights.",
            NoPlan,
        )
    reduced.source[item], reduced.target[item] = shipment.source, shipment.target
    reduced.spread[item] = costs.max(where=is_open, initial=0)
    return shipment.used


def _price_out_useless_routes(
    reduced: Reduced, item: Item, costs: Matrix, used: Any, harmless_spread: float
) -> None:
    """Prices would creep apart to empty the routes that no feasible plan uses, so we start them apart.

    These are offsets by row and by column, which change no plan.
    """
    is_open = costs < np.inf
    row_ranks, column_ranks = ranks(is_open, used)
    # A place whose weight is lost in the flow's rounding has a rank of its own, which we cannot trust.
    is_ranked = len(np.unique(used[0])) == len(row_ranks) and len(np.unique(used[1])) == len(column_ranks)
    if is_ranked and (is_open & (row_ranks[:, None] < column_ranks)).any():
        step, like = 2 * reduced.spread[item] + harmless_spread / 100, reduced.cost_matrix
        shifts = step * (column_ranks - row_ranks[:, None]), step * row_ranks, step * column_ranks
        routes, by_row, by_column = (reduced.xp.asarray(shift, device=like.device) for shift in shifts)
        reduced.cost_matrix[item] += routes
        reduced.row_minima[item] += by_row
        reduced.column_minima[item] -= by_column


def _look_past_huge_costs(
    reduced: Reduced, item: Item, costs: Matrix, harmless_spread: float, rounding: float
) -> None:
    """Lower the spread for as long as far cheaper routes can carry everything."""
    while (spread := float(reduced.spread[item])) > harmless_spread:
        is_cheap = costs <= spread / GAP
        lower = float(costs.max(where=is_cheap, initial=0))
        allowance = rounding if spread > WALL * max(lower, harmless_spread) > 0 else 0.0
        shipment = ship_what_fits(is_cheap, reduced.source[item], reduced.target[item], allowance)
        if not shipment.fits:
            return
        reduced.source[item], reduced.target[item] = shipment.source, shipment.target
        reduced.spread[item] = lower
