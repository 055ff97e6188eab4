"""The least objective between two clouds. By the envelope theorem, its gradient holds the plan still."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ottools.checks import Settings, check_values, in_numpy
from ottools.nn.functions import Batched, pull_back
from ottools.nn.gradients import share_used, solve
from ottools.problem import squared_distances
from ottools.solvers import entropic
from ottools.solvers.clouds import CloudKernel
from ottools.spaces import Clouds

STORED = 10_000_000  # routes of one problem on a CPU; beyond this, blocks are as quick as a stored matrix


class Least(Batched):
    """The value, and its slopes in float64 clouds and their weights.

    With hard totals it is ⟨C, P⟩ + λ Σ P log(P / (r c)), for weights scaled to a total of 1. With a penalty
    it is the least objective less the terms in the weights alone, which comes to −(2ρ + λ) times the total.
    """

    @staticmethod
    def forward(x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        routes = x.shape[-2] * y.shape[-2]
        is_large = (x.is_cpu and routes > STORED) or routes * x.shape[:-2].numel() > entropic.MAX_ROUTES
        pair = (_InBlocks if is_large else _Stored)(x, y, source, target, settings)
        return (_soft if settings.is_soft else _hard)(pair, source.double(), target.double())

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*output[1:])

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        return *pull_back(_scaled, upstream[0], *ctx.saved_tensors), None


def _scaled(pull: Tensor, *slopes: Tensor) -> tuple[Tensor, ...]:
    return tuple(pull.reshape(*pull.shape, *[1] * (slope.ndim - pull.ndim)) * slope for slope in slopes)


class _Stored:
    """Two clouds with their prices f and g, and what their plan sends and receives."""

    def __init__(self, x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> None:
        self.clouds, self.settings, self.costs = (x, y), settings, squared_distances(x, y)
        self.f, self.g, self.sent, self.received = solve(self.costs, source, target, settings)[1:]

    def view(self, side: int, prices: Tensor) -> tuple[Tensor, Tensor]:
        """From each point of a side: the softmin of its costs less the other's prices, and where it sends."""
        exponent = (prices[..., None, :] - (self.costs.mT if side else self.costs)).div_(self.settings.reg)
        top = exponent.amax(-1, keepdim=True)
        sums = exponent.sub_(top).clamp_(min=-700).exp_().sum(-1, keepdim=True)
        return -self.settings.reg * (top + sums.log())[..., 0], exponent @ self.clouds[1 - side] / sums


class _InBlocks(_Stored):
    """The same with no matrix: one problem after another, on the CPU."""

    def __init__(self, x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> None:
        self.clouds, self.settings, found = (x, y), settings, []
        for item in np.ndindex(x.shape[:-2]):
            space = Clouds(in_numpy(x[item]), in_numpy(y[item]))
            problem = check_values(
                torch, space, source[item].detach(), target[item].detach(), not settings.is_soft
            )
            found.append(entropic.solve(problem._replace(xp=np), settings)[1:5])
        self.f, self.g, self.sent, self.received = self._stacked(found)

    def view(self, side: int, prices: Tensor) -> tuple[Tensor, Tensor]:
        own, other, known = (in_numpy(part) for part in (self.clouds[side], self.clouds[1 - side], prices))
        found = []
        for item in np.ndindex(own.shape[:-2]):
            has_weight = known[item] > -np.inf
            kernel = CloudKernel(own[item], other[item][has_weight], self.settings.reg)
            found.append(kernel.view(known[item][None, has_weight]))
        softmins, means = self._stacked(found)
        return softmins, means

    def _stacked(self, found: list[Any]) -> list[Tensor]:
        x = self.clouds[0]
        parts = (np.stack(part) for part in zip(*found, strict=True))
        return [x.new_tensor(part).reshape(*x.shape[:-2], *part.shape[1:]) for part in parts]


def _hard(pair: _Stored, source: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    (x, y), supply, demand = pair.clouds, source.sum(-1, keepdim=True), target.sum(-1, keepdim=True)
    r, c = source / supply, target / demand
    # Net prices, f − λ log r and g − λ log c, are softmins. They are finite where a weight is 0.
    net_f, to = pair.view(0, pair.g)
    net_g, back = pair.view(1, net_f + pair.settings.reg * r.log())
    if x.shape == y.shape and (is_same := (x == y).all(-1).all(-1) & (source == target).all(-1)).any():
        # The answer is symmetric too. At small λ the marginals are too blunt to enforce that.
        net_f, net_g = (torch.where(is_same[..., None], (net_f + net_g) / 2, net) for net in (net_f, net_g))
        to, back = (torch.where(is_same[..., None, None], (to + back) / 2, mean) for mean in (to, back))
    income_f, income_g = (r * net_f).sum(-1, keepdim=True), (c * net_g).sum(-1, keepdim=True)
    by_x, by_y = 2 * r[..., None] * (x - to), 2 * c[..., None] * (y - back)
    return (income_f + income_g)[..., 0], by_x, by_y, (net_f - income_f) / supply, (net_g - income_g) / demand


def _soft(pair: _Stored, source: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    reg, rho, total = pair.settings.reg, pair.settings.penalty[0], pair.sent.sum(-1, keepdim=True)
    by_points, by_weights = [], []
    for side, (weights, sums, prices) in enumerate(
        ((source, pair.sent, pair.g), (target, pair.received, pair.f))
    ):
        softmins, means = pair.view(side, prices)
        by_points.append(2 * sums[..., None] * (pair.clouds[side] - means))
        used = share_used(sums, weights, softmins, rho + reg)
        by_weights.append(reg * total / (2 * weights.sum(-1, keepdim=True)) - (rho + reg) * used)
    return -(2 * rho + reg) * total[..., 0], *by_points, *by_weights
