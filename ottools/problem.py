"""A transport problem, and the measures of a plan for it."""

from collections.abc import Sequence
from contextlib import suppress
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ottools import globe, tables
from ottools.checks import (
    Array,
    Checked,
    Matrix,
    Vector,
    balanced,
    check_size,
    check_values,
    check_weights,
    numbers,
)
from ottools.tables import Labels


def check_problem(
    cost_matrix: Any,
    source: Any,
    target: Any,
    max_routes: float = np.inf,
    remedy: str = "",
    equal: bool = True,
    stored: bool = True,
) -> Checked:
    """One problem as a user brings it. One that is too large is refused before its costs are read."""
    dicts = {name: it for name, it in (("source", source), ("target", target)) if isinstance(it, dict)}
    if is_problem := isinstance(cost_matrix, Problem):
        if source is not None or target is not None:
            raise TypeError("A Problem has its own weights. Give the other arguments by name, as in reg=0.1.")
        names, unit = (cost_matrix.source_names, cost_matrix.target_names), cost_matrix.unit
        cost_matrix, source, target = cost_matrix.arrays
    elif source is None or target is None:
        raise TypeError(
            "Give source and target after cost_matrix, or an ottools.Problem in place of all three."
        )
    else:
        if hasattr(cost_matrix, "flat_weights"):  # clouds, or a grid
            source, target = (
                cost_matrix.flat_weights(source, "source"),
                cost_matrix.flat_weights(target, "target"),
            )
        source, target = tables.aligned(cost_matrix, source, target)
        names, unit = (
            (tables.index_of(cost_matrix, 0, source), tables.index_of(cost_matrix, 1, target)),
            "units",
        )
    with tables.naming_cells(**{"cost_matrix": cost_matrix, "source": source, "target": target} | dicts):
        supply, demand = numbers(source, "source", ndim=1), numbers(target, "target", ndim=1)
        check_size((len(supply), len(demand)), max_routes, remedy)
        if not is_problem:  # which has checked its own names
            tables.refuse_totals("source", names[0], supply)
            tables.refuse_totals("target", names[1], demand)
        costs = numbers(cost_matrix, "cost_matrix", ndim=2) if stored else cost_matrix
        checked = check_values(np, costs, supply, demand, equal)
    return checked._replace(naming=checked.naming._replace(labels=names, unit=unit))


class Problem:
    """Costs, supplies and demands as float64 arrays, with names and places for the pictures.

    `cost_matrix[i, j]` is the cost of one unit from source i to target j; `inf` forbids the route.
    If the totals differ by rounding, `target` is rescaled to the total of `source`. If they differ by more,
    a solver needs `mass` or `penalty`. A table's labels become the names,
    and labelled weights and places are put in its order.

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
        checked = check_problem(cost_matrix, source, target, equal=False)
        self.cost_matrix: Matrix = checked.cost_matrix
        self.source: Vector = checked.source
        self.target: Vector = checked.target
        with suppress(ValueError):
            self.target = balanced(checked.source, checked.target, checked.rounding)
        n, m = self.cost_matrix.shape
        self.source_names, self.target_names = (
            _names(source_names, n, "source"),
            _names(target_names, m, "target"),
        )
        tables.refuse_totals("source", self.source_names, self.source)
        tables.refuse_totals("target", self.target_names, self.target)
        target_xy = tables.same_coordinates(target_xy, "target_xy", source_xy)
        rows = _order_of(source_xy, rows, self.source_names)
        columns = _order_of(target_xy, columns, self.target_names)
        self.source_xy = None if source_xy is None else _points(source_xy, "source_xy", n, rows)
        self.target_xy = None if target_xy is None else _points(target_xy, "target_xy", m, columns)
        self.unit = unit

    @classmethod
    def from_points(
        cls, source_xy: ArrayLike, target_xy: ArrayLike, source: ArrayLike, target: ArrayLike, **labels: Any
    ) -> Self:
        """The problem whose costs are the straight-line distances between points on a map."""
        if globe.named_columns(source_xy) or globe.named_columns(target_xy):
            raise ValueError("Degrees of latitude and longitude are no flat map. Use Problem.from_lat_lon().")
        target_xy = tables.same_coordinates(target_xy, "target_xy", source_xy)
        parts = _side("source", source_xy, source, labels) | _side("target", target_xy, target, labels)
        return cls(distances(parts["source_xy"], parts["target_xy"]), **labels | parts)

    @classmethod
    def from_lat_lon(
        cls, source_places: Any, target_places: Any, source: ArrayLike, target: ArrayLike, **labels: Any
    ) -> Self:
        """The problem whose costs are great-circle distances, in kilometres on a spherical Earth.

        A place is a row of latitude and longitude, in degrees. In a table that has columns of those names, or
        lat and lon, they may stand anywhere.
        """
        parts: dict[str, Any] = {}
        for side, places, weights in (("source", source_places, source), ("target", target_places, target)):
            columns = globe.named_columns(places)
            parts |= _side(side, places[columns] if columns else places, weights, labels, "places")
            globe.check_degrees(parts[f"{side}_xy"], f"{side}_places", tables.labels(places))
        starts, ends = parts["source_xy"], parts["target_xy"]
        parts["source_xy"], parts["target_xy"] = globe.flattened(starts, ends)
        return cls(
            globe.arcs(distances(globe.on_the_sphere(starts), globe.on_the_sphere(ends))), **labels | parts
        )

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


def _side(side: str, points: Any, weights: Any, labels: dict[str, Any], kind: str = "xy") -> dict[str, Any]:
    """One side's arguments for `Problem`, in the order of its points."""
    order, name = tables.labels(points), f"{side}_{kind}"
    weights, _, names = _named(side, weights, labels.get(f"{side}_names"), order)
    weights = tables.weights_in_order(weights, side, order, f"the rows of {name}")
    with tables.naming_cells(**{side: weights}):
        amounts = numbers(weights, side, ndim=1)
        check_weights(np, amounts, side)
    return {side: amounts, f"{side}_names": names, f"{side}_xy": _points(points, name, len(amounts))}


def _names(names: Labels, count: int, side: str) -> list[str]:
    if names is not None and len(names) != count:
        raise ValueError(f"{side}_names has {len(names)} names for {count} weights. Give one name each.")
    return names or default_names(count, side)


def _order_of(places: Any, order: Labels, names: list[str]) -> Labels:
    """The labels that the rows of `places` must follow: the names, if those are what they are labelled by."""
    return names if sorted(tables.labels(places) or ()) == sorted(names) else order


def _points(values: ArrayLike, name: str, count: int, order: Labels = None) -> Matrix:
    with tables.naming_cells(**{name: values}):
        points = numbers(
            tables.in_order(values, name, order or tables.labels(values), f"the {name[:6]}s"), name, ndim=2
        ).astype(float)
        if points.shape != (count, 2) or not np.isfinite(points).all():
            raise ValueError(f"{name} must be {count} rows of two finite numbers, one row for each weight.")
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
