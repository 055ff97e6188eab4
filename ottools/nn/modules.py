"""The two modules and `log_plan`: shapes and dtypes on the way in and out."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ottools import tables
from ottools.checks import Settings, check_settings, check_shape, check_size, first, numbers
from ottools.nn.clouds import Least
from ottools.nn.functions import Plainly, uncompiled
from ottools.nn.gradients import Transport
from ottools.nn.logarithms import LogPlan
from ottools.solvers.entropic import MAX_ROUTES
from ottools.spaces import Clouds


class _Solver(torch.nn.Module):
    @uncompiled
    def __init__(
        self,
        reg: float,
        tol: float | None = None,
        max_iter: int = 100_000,
        *,
        penalty: float | tuple[float, float] | None = None,
    ) -> None:
        super().__init__()
        if getattr(reg, "requires_grad", False):
            raise ValueError("reg gets no gradient. To learn it, use reg=1 and divide the costs by yours.")
        self.reg, _, self.max_iter, self.penalty = check_settings(
            reg, 1.0 if tol is None else tol, max_iter, penalty
        )
        self.tol = tol

    def extra_repr(self) -> str:
        return f"reg={self.reg:g}" + f", penalty={self.penalty}" * (min(self.penalty) < np.inf)

    def _settings(self, dtype: torch.dtype) -> Settings:
        tol = self.tol if self.tol is not None else 1e-11 if dtype == torch.float64 else 1e-7
        return check_settings(self.reg, tol, self.max_iter, self.penalty)


class SinkhornDistance(_Solver):
    """The plan P that minimises ⟨C, P⟩ + λ Σ P log P, and its cost ⟨C, P⟩. Both are differentiable.

    Call it with `cost_matrix` (..., n, m), `source` (..., n) and `target` (..., m); leading axes broadcast.
    The results have the dtype and device of `cost_matrix`. By default `tol` is 1e-11 for float64 and 1e-7
    for the other types. `target` is rescaled to the total of `source`, and its gradient allows for that.
    With `penalty`, as in `ottools.sinkhorn`, the totals may differ and nothing is rescaled.

    >>> plan, cost = SinkhornDistance(reg=1)(torch.tensor([[0.0, 1], [1, 0]]), [50, 50], [50, 50])
    >>> cost
    tensor(26.8941)
    """

    @uncompiled
    def forward(self, cost_matrix: Any, source: Any, target: Any) -> tuple[Tensor, Tensor]:
        with _stored(cost_matrix, source, target) as (problem, dtype, device):
            plan, cost, _, _ = Transport.apply(*problem, self._settings(dtype))
            return _as(plan, dtype, "The plan").to(device), _as(cost, dtype, "The cost").to(device)


@uncompiled
def log_plan(
    cost_matrix: Any,
    source: Any,
    target: Any,
    reg: float,
    tol: float = 1e-11,
    max_iter: int = 100_000,
    *,
    penalty: float | tuple[float, float] | None = None,
) -> Tensor:
    """log P for the plan of `SinkhornDistance`, with the same arguments. Use it for a loss such as −log P.

    It is finite and differentiable even where P underflows. It is −inf only on forbidden routes and at zero
    weights, and those entries pass no gradient back. If groups of places exchange less than `tol` of the
    mass, the entries between them are right only for weights within `tol` of yours, and their gradients are
    not reliable. That does not affect Σ Y log P as a function of the costs, where Y has the sums of P. With a
    `penalty` above 300 λ, the entries of a place that ships almost nothing may be inexact too.

    >>> log_plan(torch.tensor([[200.0, 0], [0, 200]]), [1, 1], [1, 1], reg=1).diag()
    tensor([-200., -200.])
    """
    settings = SinkhornDistance(reg, tol, max_iter, penalty=penalty)._settings(torch.float64)
    with _stored(cost_matrix, source, target) as (problem, dtype, device):
        logs = LogPlan.apply(*problem, settings)[0]
        Plainly.apply(_check_range, logs.detach().nan_to_num(neginf=0), dtype, "The logarithm")
        return logs.to(dtype, copy=True).to(device)


class SinkhornDivergence(_Solver):
    """How far apart two clouds are: T(x, y) − T(x, x)/2 − T(y, y)/2, for the cost |x − y|².

    T is the least value of ⟨C, P⟩ + λ Σ P log P. Call it with points `x` (..., n, d) and `y` (..., m, d),
    and optionally weights `source` (..., n) and `target` (..., m). Weights that are left out are even, with
    the other side's total, or 1. The result is proportional to that total, and differentiable in all four.
    With `penalty`, one ρ for both clouds, the totals may differ: see docs/conventions.md. Large clouds are
    solved as `ottools.Clouds` are, on the CPU and with no matrix, up to 10,000,000,000 routes in all.

    >>> x = torch.tensor([[0.0], [1.0]])
    >>> SinkhornDivergence(reg=1)(x, x + 3)
    tensor(9.)
    """

    @uncompiled
    def forward(self, x: Any, y: Any, source: Any = None, target: Any = None) -> Tensor:
        source = tables.weights_in_order(source, "source", tables.labels(x), "the rows of x")
        target = tables.weights_in_order(target, "target", tables.labels(y), "the rows of y")
        y = tables.same_coordinates(y, "y", x)
        x, y = _tensor(x, "x", "n", "d"), _tensor(y, "y", "m", "d")
        if x.shape[-1] != y.shape[-1]:
            raise ValueError(f"A point of x has {x.shape[-1]} coordinates, but one of y has {y.shape[-1]}.")
        dtype, device = torch.promote_types(x.dtype, y.dtype), y.device if x.is_cpu else x.device
        dtype = _result_type(dtype, device)
        x, y = (points.to(_workplace(device)).double() for points in (x, y))
        source, target = _weights(x, source, "x", "source"), _weights(y, target, "y", "target")
        source, target = (
            _even(x, target) if source is None else source,
            _even(y, source) if target is None else target,
        )
        most = max(x.shape[-2], y.shape[-2])
        batch = _batch_shape(
            (most, most), Clouds.max_routes, x=x.shape[:-2], y=y.shape[:-2], **_batch_axes(source, target)
        )

        settings = self._settings(dtype)
        if settings.penalty[0] != settings.penalty[1]:
            raise ValueError("A divergence treats both clouds alike, so it takes one penalty, and not two.")
        # With hard totals, a shift between the clouds only adds its square, so we solve without it.
        x, centre_x = _centre(x, source)
        y, centre_y = (y - centre_x, centre_x) if settings.is_soft else _centre(y, target)
        one, other = (x, source), (y, target)
        between = _transport(*one, *other, batch, settings)
        within = sum(_transport(*cloud, *cloud, cloud[0].shape[:-2], settings) for cloud in (one, other))
        value = between - within / 2 + ((centre_x - centre_y) ** 2).sum((-2, -1))
        supply, demand = source.double().sum(-1), target.double().sum(-1)
        gap = supply.sqrt() - demand.sqrt()
        gap = gap * (gap.abs() > 1e-15 * supply.sqrt())  # a large ρ would magnify the rounding of the sums
        value = value + (settings.penalty[0] + self.reg / 2) * gap**2 if settings.is_soft else supply * value
        return _as(value, dtype, "The divergence").to(device)


@contextmanager
def _stored(cost_matrix: Any, source: Any, target: Any) -> Iterator[Any]:
    """Three tensors with the same batch axes, and the results' dtype and device. Errors name table cells."""
    source, target = tables.aligned(cost_matrix, source, target)
    with tables.naming_cells(cost_matrix=cost_matrix, source=source, target=target):
        costs = _tensor(cost_matrix, "cost_matrix", "n", "m")
        weights = _tensor(source, "source", "n"), _tensor(target, "target", "m")
        check_shape(costs.shape[-2:], weights[0].shape[-1], weights[1].shape[-1])
        batch = _batch_shape(
            costs.shape[-2:], MAX_ROUTES, cost_matrix=costs.shape[:-2], **_batch_axes(*weights)
        )
        dtype, device = _result_type(costs.dtype, costs.device), costs.device
        costs = costs.to(_workplace(device)).to(dtype if costs.is_floating_point() else torch.float64)
        costs = costs.expand(*batch, -1, -1)
        yield (costs, *(w.to(costs.device).expand(*batch, -1) for w in weights)), dtype, device


def _as(result: Tensor, dtype: torch.dtype, name: str) -> Tensor:
    """A copy of a float64 result, which the caller may change, in the type of the input."""
    Plainly.apply(_check_range, result.detach(), dtype, name)
    return result.to(dtype, copy=True)


def _check_range(result: Tensor, dtype: torch.dtype, name: str) -> tuple[()]:
    size = max(map(abs, result.aminmax())) if result.numel() else 0
    if size > torch.finfo(dtype).max:
        raise ValueError(
            f"{name} reaches {size:.6g}, which is too large for {dtype}. "
            "Convert the input with .float() or .double(), or measure it in a larger unit."
        )
    return ()


def _check_finite(points: Tensor, cloud: str) -> tuple[()]:
    if not points.isfinite().all():
        place = first(~points.isfinite())
        raise ValueError(f"{cloud}{list(place)} is {points[place]}. Every coordinate must be finite.")
    return ()


def _tensor(values: Any, name: str, *axes: str) -> Tensor:
    if not isinstance(values, Tensor):
        if isinstance(values, list | tuple) and any(getattr(v, "requires_grad", False) for v in values):
            raise ValueError(f"{name} is a list of tensors. Join them with torch.stack().")
        array = numbers(values, name)
        values = torch.from_numpy(array.astype(array.dtype.newbyteorder("=")))
    if values.is_complex():
        raise ValueError(f"{name} must hold real numbers, but holds {values.dtype}. Convert it first.")
    if values.ndim < len(axes) or 0 in values.shape[-len(axes) :]:
        advice = " For points on a line, add [:, None]." if axes[-1] == "d" and values.ndim == 1 else ""
        raise ValueError(
            f"{name} must be (..., {', '.join(axes)}) and not empty, but is {tuple(values.shape)}.{advice}"
        )
    return values


def _workplace(device: torch.device) -> torch.device:
    return torch.device("cpu") if device.type == "mps" else device  # Apple's GPUs have no float64


def _result_type(given: torch.dtype, device: torch.device) -> torch.dtype:
    dtype = given if given.is_floating_point else torch.float64
    return torch.float32 if dtype == torch.float64 and device.type == "mps" else dtype


def _batch_axes(source: Tensor, target: Tensor) -> dict[str, torch.Size]:
    return {"source": source.shape[:-1], "target": target.shape[:-1]}


def _batch_shape(routes: tuple[int, ...], limit: float, **shapes: torch.Size) -> tuple[int, ...]:
    try:
        batch = np.broadcast_shapes(*shapes.values())
    except ValueError:
        listing = ", ".join(f"{tuple(shape)} for {name}" for name, shape in shapes.items())
        raise ValueError(f"The batch axes do not broadcast: they are {listing}.") from None
    check_size((*batch, *routes), limit, "SinkhornDivergence takes larger clouds." * (limit == MAX_ROUTES))
    return batch


def _weights(points: Tensor, values: Any, cloud: str, name: str) -> Tensor | None:
    Plainly.apply(_check_finite, points.detach(), cloud)
    if values is None:
        return None
    weights = _tensor(values, name, "n").to(points.device)
    if weights.shape[-1] != points.shape[-2]:
        raise ValueError(
            f"{name} has {weights.shape[-1]} weights, but {cloud} has {points.shape[-2]} points."
        )
    return weights


def _even(points: Tensor, other: Tensor | None) -> Tensor:
    even = points.new_full(points.shape[-2:-1], 1 / points.shape[-2])
    if other is None:
        return even
    total = other.double().sum(-1, keepdim=True)
    return even * torch.where((total > 0) & total.isfinite(), total, 1)  # so that `other` gets the blame


def _centre(points: Tensor, weights: Tensor) -> tuple[Tensor, Tensor]:
    weights = weights.double()
    shares = (weights / weights.sum(-1, keepdim=True)).nan_to_num(0, 0, 0)  # the solver names bad weights
    centre = shares[..., None, :] @ points
    return points - centre, centre


def _transport(
    x: Tensor, source: Tensor, y: Tensor, target: Tensor, batch: Any, settings: Settings
) -> Tensor:
    clouds = x.expand(*batch, -1, -1), y.expand(*batch, -1, -1)
    return Least.apply(*clouds, source.expand(*batch, -1), target.expand(*batch, -1), settings)[0]
