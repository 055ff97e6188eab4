"""A transport problem, and the measures of a plan for it."""

from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ottools import tables
from ottools.checks import Array, Checked, Matrix, Vector, check_size, check_values, numbers
from ottools.tables import Labels


def check_problem(
    cost_matrix: ArrayLike, source: ArrayLike, target: ArrayLike, max_routes: float = np.inf, remedy: str = ""
) -> Checked:
    """One problem as a user brings it. One that is too large is refused before its costs are read."""
    source, target = tables.aligned(cost_matrix, source, target)
    supply, demand = numbers(source, "source", ndim=1), numbers(target, "target", ndim=1)
    check_size((len(supply), len(demand)), max_routes, remedy)
    return check_values(np, numbers(cost_matrix, "cost_matrix", ndim=2), supply, demand)


class Problem:
    """Costs, supplies and demands as float64 arrays, with names and places for the pictures.

    `cost_matrix[i, j]` is the cost of one unit from source i to target j; `inf` forbids the route.
    If the totals differ by rounding, `target` is rescaled to the total of `source`. A table's labels become
    the names, and labelled weights and places are put in its order.

    >>> Problem([[1, 2], [3, 1]], source=[5, 5], target=[4, 6]).target
    array([4., 6.])
    """

    def __init__(
        self,
        cost_matrix: ArrayLike,
        source: ArrayLike,
        target: ArrayLike,
        *,
        source_names: Sequence[str] | None = None,
        target_names: Sequence[str] | None = None,
        source_xy: ArrayLike | None = None,
        target_xy: ArrayLike | None = None,
        unit: str = "units",
    ) -> None:
        source, rows, source_names = _named("source", source, source_names, tables.labels(cost_matrix, 0))
        target, columns, target_names = _named("target", target, target_names, tables.labels(cost_matrix, 1))
        checked = check_problem(cost_matrix, source, target)
        self.cost_matrix: Matrix = checked.cost_matrix
        self.source: Vector = checked.source
        self.target: Vector = checked.target
        n, m = self.cost_matrix.shape
        self.source_names, self.target_names = (
            _names(source_names, n, "source"),
            _names(target_names, m, "target"),
        )
        target_xy = tables.same_coordinates(target_xy, "target_xy", source_xy)
        rows = _order_of(source_xy, rows, self.source_names)
        columns = _order_of(target_xy, columns, self.target_names)
        self.source_xy = None if source_xy is None else _points(source_xy, "source", n, rows)
        self.target_xy = None if target_xy is None else _points(target_xy, "target", m, columns)
        self.unit = unit

    @classmethod
    def from_points(
        cls, source_xy: ArrayLike, target_xy: ArrayLike, source: ArrayLike, target: ArrayLike, **labels: Any
    ) -> Self:
        """The problem whose costs are the straight-line distances between points on a map."""
        target_xy = tables.same_coordinates(target_xy, "target_xy", source_xy)
        for side, xy, weights in (("source", source_xy, source), ("target", target_xy, target)):
            order, names = tables.labels(xy), labels.get(f"{side}_names")
            weights, _, labels[f"{side}_names"] = _named(side, weights, names, order)
            weights = tables.weights_in_order(weights, side, order, f"the rows of {side}_xy")
            labels[side] = numbers(weights, side, ndim=1)
            labels[f"{side}_xy"] = _points(xy, side, len(labels[side]))
        return cls(distances(labels["source_xy"], labels["target_xy"]), **labels)

    @property
    def arrays(self) -> tuple[Matrix, Vector, Vector]:
        """`(cost_matrix, source, target)`, in the order that every solver takes them."""
        return self.cost_matrix, self.source, self.target

    @property
    def mass(self) -> float:
        return float(self.source.sum())

    def __repr__(self) -> str:
        return f"<Problem: {len(self.source)} sources, {len(self.target)} targets, {self.mass:g} {self.unit}>"


def default_names(count: int, side: str) -> list[str]:
    """A, B, C for sources and a, b, c for targets; indices when the alphabet is too short."""
    letters = ascii_uppercase if side == "source" else ascii_lowercase
    return list(letters[:count] if count <= len(letters) else map(str, range(count)))


def _named(side: str, weights: Any, given: Sequence[str] | None, order: Labels) -> tuple[Any, Labels, Labels]:
    """One side's weights, the labels whose order it follows, and its names. `order` is from the table."""
    own = tables.labels(weights)
    if known := order if tables.are_names(order) else own:  # names may have labels too
        given = tables.in_order(given, f"{side}_names", known, f"the {side}s")
    names = None if given is None else [str(name) for name in given]
    if not tables.are_names(order) and set(order or ()) != set(own or ()):
        order = names if names and sorted(names) == sorted(own or ()) else own
        if order is names and names:  # the costs have no labels, so the names tell their order
            weights = tables.weights_in_order(weights, side, names, f"{side}_names")
    if tables.are_names(order) and (names is None or sorted(names) == sorted(order or ())):
        names = order
    return weights, order, names


def _names(names: Labels, count: int, side: str) -> list[str]:
    if names is not None and len(names) != count:
        raise ValueError(f"{side}_names has {len(names)} names for {count} weights. Give one name each.")
    return names or default_names(count, side)


def _order_of(places: Any, order: Labels, names: list[str]) -> Labels:
    """The labels that the rows of `places` must follow: the names, if those are what they are labelled by."""
    return names if sorted(tables.labels(places) or ()) == sorted(names) else order


def _points(values: ArrayLike, side: str, count: int, order: Labels = None) -> Matrix:
    name = f"{side}_xy"
    points = numbers(
        tables.in_order(values, name, order or tables.labels(values), f"the {side}s"), name, ndim=2
    ).astype(float)
    if points.shape != (count, 2) or not np.isfinite(points).all():
        raise ValueError(f"{name} must be {count} rows of finite (x, y), one for each weight.")
    return points


def squared_distances(x: Array, y: Array) -> Array:
    """|x_i − y_j|² for points (..., n, d) and (..., m, d), as arrays or tensors. If d > 3, centre them."""
    if x.shape[-1] > 3:  # one matrix product is then far quicker, but loses digits far from the origin
        squares = -2 * x @ y.mT
        squares += (x * x).sum(axis=-1)[..., :, None]
        squares += (y * y).sum(axis=-1)[..., None, :]
        return squares
    squares = None
    for axis in range(x.shape[-1]):
        gaps = x[..., :, None, axis] - y[..., None, :, axis]
        gaps *= gaps
        if squares is not None:
            gaps += squares
        squares = gaps
    return squares


def distances(starts: Matrix, ends: Matrix) -> Matrix:
    return np.sqrt(squared_distances(starts, ends))


def plan_cost(cost_matrix: Matrix, plan: Matrix) -> float:
    """⟨C, P⟩, in which an unused forbidden route costs nothing."""
    order: Any = "F" if plan.flags.f_contiguous else "C"  # the order that needs no copy
    with np.errstate(invalid="ignore"):
        total = cost_matrix.ravel(order) @ plan.ravel(order)
    if np.isnan(total):  # inf × 0
        used = plan != 0
        total = cost_matrix[used] @ plan[used]
    return float(total)


def marginal_error(plan: ArrayLike, source: ArrayLike, target: ArrayLike) -> Any:
    """Share of the mass that the plan takes from, or brings to, the wrong place: one number for each plan."""
    source, target = tables.aligned(plan, source, target, "plan")
    plan, source, target = numbers(plan, "plan"), numbers(source, "source"), numbers(target, "target")
    unsent, unmet = abs(plan.sum(axis=-1) - source), abs(plan.sum(axis=-2) - target)
    errors = (unsent.sum(axis=-1) + unmet.sum(axis=-1)) / source.sum(axis=-1)
    return errors if errors.ndim else float(errors)
