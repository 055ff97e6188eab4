"""The checks that input passes once, at the door: for one problem or a batch, in NumPy or in torch."""

from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector = NDArray[np.float64]
Matrix = NDArray[np.float64]
Mask = NDArray[np.bool_]
Array = Any  # an ndarray or a tensor; `xp` is its library, numpy or torch

# Totals this close count as equal. It covers weights that were once float32, or were copied from a printout.
ROUNDING = 1e-6


class Settings(NamedTuple):
    reg: float
    tol: float
    max_iter: int
    penalty: tuple[float, float] = (np.inf, np.inf)  # on the sources' sums, and on the targets'

    @property
    def is_soft(self) -> bool:
        return min(self.penalty) < np.inf

    @property
    def reach(self) -> float:
        """A price that moves by this much has changed a soft place's share beyond recognition."""
        return 100 * (min(self.penalty) + self.reg)


class Asked(NamedTuple):
    """What a result remembers of its problem."""

    cost_matrix: Any = None
    source: Any = None
    target: Any = None
    labels: tuple[Any, Any] = (None, None)  # of the sources and of the targets, where they have any
    unit: str = "units"
    may_leave: bool = False  # whether the totals were free to differ


class NoPlan(ValueError):
    """The forbidden routes leave no feasible plan."""


class Checked(NamedTuple):
    """Problems that passed the checks, in float64. Leading axes hold a batch, and one problem has none."""

    xp: Any
    cost_matrix: Array
    source: Vector  # the weights are small, so they are in NumPy whatever the costs are in
    target: Vector
    rounding: Vector  # the share by which each problem's totals may be off
    cheapest: float
    naming: Asked = Asked()

    def weights(self) -> tuple[Array, Array]:
        """The weights, in the library and on the device of the costs."""
        source, target = (
            self.xp.asarray(w, device=self.cost_matrix.device) for w in (self.source, self.target)
        )
        return source, target

    def asked(self, item: tuple[Any, ...] = ()) -> Asked:
        costs = self.cost_matrix if self.xp is np else in_numpy(self.cost_matrix[item])
        return self.naming._replace(cost_matrix=costs, source=self.source[item], target=self.target[item])


def check_settings(reg: float, tol: float = 1.0, max_iter: int = 1, penalty: Any = None) -> Settings:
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
    if penalty is None:
        return Settings(reg, tol, int(max_iter))
    rhos = numbers(penalty, "penalty").astype(float)
    if rhos.shape not in ((), (2,)) or not ((rhos > 0) & ((rhos <= 1e307) | (rhos == np.inf))).all():
        raise ValueError(
            f"penalty must be a positive number up to 1e307, or one for the sources and one for the targets, "
            f"but is {penalty!r}. With inf, a side's sums must fit."
        )
    return Settings(reg, tol, int(max_iter), (float(rhos.flat[0]), float(rhos.flat[-1])))


def check_size(shape: tuple[int, ...], max_routes: float, remedy: str) -> None:
    if prod(map(int, shape)) > max_routes:
        size = " × ".join(f"{length:,}" for length in shape)
        raise ValueError(f"{size} is more than the limit of {max_routes:,} routes. {remedy}")


def check_shape(shape: tuple[int, ...], n: int, m: int) -> None:
    if shape != (n, m):
        advice = "It looks transposed: pass its .T" if shape == (m, n) else f"It must be {n} × {m}"
        raise ValueError(
            f"cost_matrix is {shape[0]} × {shape[1]}, but source has {n} entries and target has {m}. "
            f"{advice}, with a row for each source and a column for each target."
        )


def check_values(xp: Any, cost_matrix: Array, source: Array, target: Array, equal: bool = True) -> Checked:
    """Costs (..., n, m) and weights (..., n) and (..., m), with the same batch axes, or a `ValueError`.

    If the totals must be `equal`, and differ by rounding, `target` is rescaled to the total of `source`.
    """
    supply, supply_rounding = check_weights(xp, source, "source")
    demand, demand_rounding = check_weights(xp, target, "target")
    check_shape(cost_matrix.shape[-2:], supply.shape[-1], demand.shape[-1])
    costs, cheapest, rounding = cost_matrix, 0.0, np.maximum(supply_rounding, demand_rounding)
    if hasattr(costs, "dtype"):  # clouds and grids have checked their own
        costs = xp.asarray(costs, dtype=xp.float64)
        cheapest = _cheapest(costs)
    demand = balanced(supply, demand, rounding) if equal else demand
    return Checked(xp, costs, supply, demand, rounding, cheapest, Asked(may_leave=not equal))


def numbers(values: ArrayLike, name: str, ndim: int | None = None) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries. Fill them in: np.inf forbids a route, 0 is no weight.")
    try:
        array = np.asarray(values)
    except ValueError:
        if hasattr(values, "__array__"):  # it has said why it has no array to give
            raise
        raise ValueError(f"{name} is ragged: {_odd_row(values)}. Make every row the same length.") from None
    except (RuntimeError, TypeError) as error:  # tensors that need gradients, are on a GPU or are bfloat16
        raise ValueError(
            f"NumPy cannot read {name}. For tensors and their gradients, use ottools.nn.SinkhornDistance; "
            "if you need no gradient, pass .detach().cpu().double()."
        ) from error
    if array.dtype == object:  # fractions, or integers too long for int64
        if text := [it for it in array.flat if isinstance(it, str | bytes)][:1]:
            raise ValueError(f"{name} must hold real numbers, but holds the text {text[0]!r}.")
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


def in_numpy(array: Array) -> NDArray[Any]:
    return array.numpy(force=True) if hasattr(array, "numpy") else np.asarray(array)


def first(is_bad: Array) -> tuple[int, ...]:
    """The index of the first entry that is true."""
    return tuple(np.argwhere(in_numpy(is_bad))[0].tolist())


def refusal(item: tuple[int, ...], complaint: str, kind: type[ValueError] = ValueError) -> ValueError:
    """An error about the problem at index `item` of a batch."""
    return kind(f"In problem {list(item)} of the batch: {complaint}" if item else complaint)


def _odd_row(rows: Any) -> str:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for i, length in enumerate(lengths):
        if length != lengths[0]:
            return f"row {i} has length {length} and row 0 has length {lengths[0]}"
    return "some entries are lists and some are numbers"


def check_weights(xp: Any, values: Array, name: str) -> tuple[Vector, Vector]:
    """The weights, and by what share their total may be off through the type that they were stored in."""
    weights = in_numpy(xp.asarray(values, dtype=xp.float64, copy=True))
    if np.count_nonzero(is_bad := ~np.isfinite(weights) | (weights < 0)):
        place = first(is_bad)
        raise refusal(
            place[:-1],
            f"{name}[{place[-1]}] is {weights[place]:g}. "
            "Weights are amounts: make each finite and at least 0.",
        )
    if np.count_nonzero(is_empty := ~weights.any(axis=-1)):
        raise refusal(first(is_empty), f"{name} holds nothing to ship. Give it at least one positive weight.")
    try:
        eps = float(xp.finfo(values.dtype).eps)
    except (TypeError, ValueError):  # integers are exact
        eps = 0.0
    are_counts = ((weights == np.rint(weights)) & (eps * weights <= 1)).all(axis=-1)
    return weights, np.where(are_counts, 1e-14, max(ROUNDING, 2 * eps))


def _cheapest(costs: Array) -> float:
    if not (cheapest := float(costs.min())) > -np.inf:
        place = first(~(costs > -np.inf))
        raise refusal(
            place[:-2],
            f"cost_matrix is {costs[place]:g} at row {place[-2]}, column {place[-1]}, counting from 0. "
            "Give that route a finite cost, or np.inf to forbid it.",
        )
    return cheapest


def balanced(source: Vector, target: Vector, rounding: Vector) -> Vector:
    supplies, demands = source.sum(axis=-1), target.sum(axis=-1)
    if np.count_nonzero(differ := ~(abs(supplies - demands) <= rounding * supplies)):
        item = first(differ)
        supply, demand = supplies[item], demands[item]
        raise refusal(
            item,
            f"source adds up to {supply:.12g} but target to {demand:.12g}, and the totals must be equal. "
            "To compare shares, normalise: divide each by its own total. If the difference is real, add a "
            f"dummy {'target' if supply > demand else 'source'} site with weight {abs(supply - demand):.12g} "
            f"and routes that cost 0, which is what mass={min(supply, demand):.12g} does. Or let the sums "
            "differ from the weights, with sinkhorn's penalty=.",
        )
    return target * (supplies / demands)[..., None]
