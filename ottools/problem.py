"""A transport problem, checked once, at the door."""

from collections.abc import Sequence
from functools import cached_property
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]

# Totals this close count as equal. It covers weights that were once float32, or were copied from a printout.
ROUNDING = 1e-6


class Problem:
    """Costs, supplies and demands as float64 arrays, with names and places for the pictures.

    `cost_matrix[i, j]` is the cost of one unit from source i to target j; `inf` forbids the route.
    If the totals differ by rounding, `target` is rescaled to the total of `source`.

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
        costs = numbers(cost_matrix, "cost_matrix", ndim=2)
        supply, demand = _weights(source, "source"), _weights(target, "target")
        check_shape(costs.shape, len(supply), len(demand))
        self.rounding = max(_rounding(supply), _rounding(demand))
        self.cheapest = _cheapest(costs)
        self.cost_matrix: Matrix = costs.astype(float, copy=False)
        self.source: Vector = supply.astype(float)
        self.target: Vector = _balance(self.source, demand.astype(float), self.rounding)
        if source_names is not None:
            self.source_names = _names(source_names, len(supply), "source")
        if target_names is not None:
            self.target_names = _names(target_names, len(demand), "target")
        self.source_xy = None if source_xy is None else _points(source_xy, "source_xy", len(supply))
        self.target_xy = None if target_xy is None else _points(target_xy, "target_xy", len(demand))
        self.unit = unit

    @classmethod
    def from_points(
        cls, source_xy: ArrayLike, target_xy: ArrayLike, source: ArrayLike, target: ArrayLike, **labels: Any
    ) -> Self:
        """The problem whose costs are the straight-line distances between points on a map."""
        starts = _points(source_xy, "source_xy", len(_weights(source, "source")))
        ends = _points(target_xy, "target_xy", len(_weights(target, "target")))
        return cls(distances(starts, ends), source, target, source_xy=starts, target_xy=ends, **labels)

    @cached_property
    def source_names(self) -> list[str]:
        return default_names(len(self.source), "source")

    @cached_property
    def target_names(self) -> list[str]:
        return default_names(len(self.target), "target")

    @property
    def arrays(self) -> tuple[Matrix, Vector, Vector]:
        """`(cost_matrix, source, target)`, in the order that every solver takes them."""
        return self.cost_matrix, self.source, self.target

    @property
    def mass(self) -> float:
        return float(self.source.sum())

    def __repr__(self) -> str:
        return f"<Problem: {len(self.source)} sources, {len(self.target)} targets, {self.mass:g} {self.unit}>"


def distances(starts: Matrix, ends: Matrix) -> Matrix:
    return np.linalg.norm(starts[:, None] - ends, axis=2)


def plan_cost(cost_matrix: Matrix, plan: Matrix) -> float:
    """⟨C, P⟩, in which an unused forbidden route costs nothing."""
    order: Any = "F" if plan.flags.f_contiguous else "C"  # the order that needs no copy
    with np.errstate(invalid="ignore"):
        total = cost_matrix.ravel(order) @ plan.ravel(order)
    if np.isnan(total):  # inf × 0
        used = plan != 0
        total = cost_matrix[used] @ plan[used]
    return float(total)


def marginal_error(plan: Matrix, source: Vector, target: Vector) -> float:
    """Share of the mass that the plan takes from, or brings to, the wrong place."""
    misplaced = np.abs(plan.sum(axis=1) - source).sum() + np.abs(plan.sum(axis=0) - target).sum()
    return float(misplaced / source.sum())


class Settings(NamedTuple):
    reg: float
    tol: float
    max_iter: int


def check_settings(reg: float, tol: float = 1.0, max_iter: int = 1) -> Settings:
    """A solver's settings as plain numbers, or a `ValueError`."""
    reg, tol = float(numbers(reg, "reg", ndim=0)), float(numbers(tol, "tol", ndim=0))
    if not 0 < reg < np.inf:
        raise ValueError(f"reg must be positive and finite, but is {reg:g}. ottools.exact() solves reg = 0.")
    if not 1e-300 <= reg <= 1e300:
        raise ValueError(
            f"reg = {reg:g} is at the edge of float64. Measure it and the costs in another unit."
        )
    if not 0 < tol < np.inf:
        raise ValueError(f"tol must be positive and finite, but is {tol:g}. Try 1e-9.")
    if tol < 1e-15:
        raise ValueError(f"tol = {tol:g} is finer than float64 can add up a plan. Try 1e-13.")
    if not float(numbers(max_iter, "max_iter", ndim=0)).is_integer() or max_iter < 1:
        raise ValueError(f"max_iter must be a whole number of at least 1, but is {max_iter!r}.")
    return Settings(reg, tol, int(max_iter))


def check_size(source: ArrayLike, target: ArrayLike, max_routes: int, remedy: str) -> None:
    """Refuse a problem that is too large, without reading its costs."""
    n, m = len(numbers(source, "source", ndim=1)), len(numbers(target, "target", ndim=1))
    if n * m > max_routes:
        raise ValueError(f"{n:,} × {m:,} is more than the limit of {max_routes:,} routes. {remedy}")


def default_names(count: int, side: str) -> list[str]:
    """A, B, C for sources and a, b, c for targets; indices when the alphabet is too short."""
    letters = ascii_uppercase if side == "source" else ascii_lowercase
    return list(letters[:count] if count <= len(letters) else map(str, range(count)))


def numbers(values: ArrayLike, name: str, ndim: int | None = None) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Fill them in: np.inf forbids a route, 0 is no weight.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} is ragged: {_odd_row(values)}. Make every row the same length.") from None
    if array.dtype == object:  # fractions, or integers too long for int64
        try:
            array = array.astype(float)
        except (TypeError, ValueError):
            raise ValueError(f"{name} must hold real numbers, in a list or an array.") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, but holds {array.dtype.name}. Convert it first.")
    if ndim is not None and array.ndim != ndim:
        wanted = ("one number", "a flat list of numbers", "a matrix (a list of rows)")[ndim]
        raise ValueError(f"{name} must be {wanted}, but has shape {array.shape}.")
    return array


def _odd_row(rows: Any) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for i, length in enumerate(lengths):
        if length != lengths[0]:
            return f"row {i} has length {length} and row 0 has length {lengths[0]}"
    return "some entries are lists and some are numbers"


def _weights(values: ArrayLike, name: str) -> NDArray[Any]:
    weights = numbers(values, name, ndim=1)
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if bad.size:
        raise ValueError(
            f"{name}[{bad[0]}] is {weights[bad[0]]:g}. Weights are amounts: make each finite and at least 0."
        )
    if not weights.any():
        raise ValueError(f"{name} holds nothing to ship. Give it at least one positive weight.")
    return weights


def check_shape(shape: tuple[int, ...], n: int, m: int) -> None:
    if shape != (n, m):
        advice = "It looks transposed: pass its .T" if shape == (m, n) else f"It must be {n} × {m}"
        raise ValueError(
            f"cost_matrix is {shape[0]} × {shape[1]}, but source has {n} entries and target has {m}. "
            f"{advice}, with a row for each source and a column for each target."
        )


def _cheapest(costs: NDArray[Any]) -> float:
    if not (cheapest := float(costs.min())) > -np.inf:
        i, j = np.argwhere(~(costs > -np.inf))[0]
        raise ValueError(
            f"cost_matrix is {costs[i, j]:g} at row {i}, column {j}, counting from 0. "
            "Give that route a finite cost, or np.inf to forbid it."
        )
    return cheapest


def rounding(weights: NDArray[Any], eps: float) -> NDArray[np.float64]:
    """By what share a total of weights that were stored with precision `eps` may be off through rounding."""
    are_counts = ((weights == np.round(weights)) & (eps * weights <= 1)).all(axis=-1)
    return np.where(are_counts, 1e-14, max(ROUNDING, 2 * eps))


def _rounding(weights: NDArray[Any]) -> float:
    eps = float(np.finfo(weights.dtype).eps) if weights.dtype.kind == "f" else 0
    return float(rounding(weights.astype(float), eps))


def _balance(source: Vector, target: Vector, allowance: float) -> Vector:
    supply, demand = source.sum(), target.sum()
    if not abs(supply - demand) <= allowance * supply:
        raise ValueError(
            f"source adds up to {supply:.12g} but target to {demand:.12g}, and the totals must be equal. "
            "To compare shares, normalise: divide each by its own total. If the difference is real, add a "
            f"dummy {'target' if supply > demand else 'source'} site with weight {abs(supply - demand):.12g} "
            "and routes that cost 0."
        )
    return target * (supply / demand)


def _names(names: Sequence[str], count: int, side: str) -> list[str]:
    if len(names) != count:
        raise ValueError(f"{side}_names has {len(names)} names for {count} weights. Give one name each.")
    return [str(name) for name in names]


def _points(values: ArrayLike, name: str, count: int) -> Matrix:
    points = numbers(values, name, ndim=2).astype(float)
    if points.shape != (count, 2) or not np.isfinite(points).all():
        raise ValueError(f"{name} must be {count} rows of finite (x, y), one for each weight.")
    return points


def squared_distances(starts: Matrix, ends: Matrix) -> Matrix:
    return ((starts[:, None] - ends) ** 2).sum(axis=2)
