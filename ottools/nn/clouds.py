"""The least objective between two clouds. By the envelope theorem, its gradient holds the plan still."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ottools.checks import Settings, check_values, in_numpy
from ottools.nn.functions import Batched, pull_back
from ottools.nn.gradients import MOST_USED, firmness, solve
from ottools.problem import squared_distances
from ottools.solvers import entropic
from ottools.solvers.clouds import CloudKernel
from ottools.spaces import Clouds

STORED = 10_000_000  # routes of one problem on a CPU; beyond this, blocks are as quick as a stored matrix


class Least(Batched):
    """The value, and its slopes in float64 clouds and their weights.

    With hard totals it is ⟨C, P⟩ + λ Σ P log(P / (r c)), for weights scaled to a total of 1. With a penalty
    it is the least objective less the terms in the totals alone, which comes to (2ρ + λ) (√(Σr Σc) − ΣP).
    """

    @staticmethod
    def forward(x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        routes = x.shape[-2] * y.shape[-2]
        is_large = (x.is_cpu and routes > STORED) or routes * x.shape[:-2].numel() > entropic.MAX_ROUTES
        pair = (_InBlocks if is_large else _Stored)(x, y, source, target, settings)
        return _least(pair, source.double(), target.double())

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        ctx.save_for_backward(*output[1:])

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        return *pull_back(_scaled, upstream[0], *ctx.saved_tensors), None


def _scaled(pull: Tensor, *slopes: Tensor) -> tuple[Tensor, ...]:
    return tuple(pull.reshape(*pull.shape, *[1] * (slope.ndim - pull.ndim)) * slope for slope in slopes)


class _Stored:
    """Two clouds with their prices f and g."""

    def __init__(self, x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> None:
        self.clouds, self.settings, self.costs = (x, y), settings, squared_distances(x, y)
        self.f, self.g = solve(self.costs, source, target, settings)[1:]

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
            found.append(entropic.solve(problem._replace(xp=np), settings)[1:3])
        self.f, self.g = self._stacked(found)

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


def _least(pair: _Stored, source: Tensor, target: Tensor) -> tuple[Tensor, ...]:
    """All from the prices. A large ρ would multiply the rounding errors of the plan's sums."""
    (x, y), supply, demand = pair.clouds, source.sum(-1, keepdim=True), target.sum(-1, keepdim=True)
    r, c, reg, rho = source / supply, target / demand, pair.settings.reg, pair.settings.penalty[0]
    firm, scale = firmness(pair.settings)[0], rho + reg
    # Net prices are softmins. They are finite where a weight is 0.
    net_f, to = pair.view(0, pair.g)
    net_g, back = pair.view(1, firm * net_f + reg * r.log())
    if pair.settings.is_soft:
        # The solver gives no price to a place that is too far off. It ships nothing, but a zero weight
        # beside it must see it, so we look once more.
        net_f, to = pair.view(0, firm * net_g + reg * c.log())
        net_f = net_f.masked_fill(pair.f.isinf() & (r > 0), np.inf)
        net_g = net_g.masked_fill(pair.g.isinf() & (c > 0), np.inf)
    income_f, income_g = _soft_mean(net_f, r, scale), _soft_mean(net_g, c, scale)
    value, net_f, net_g = income_f + firm * income_g, net_f - income_f, net_g - income_g
    if x.shape == y.shape and (is_same := (x == y).all(-1).all(-1) & (source == target).all(-1)).any():
        # The answer is symmetric too. At small λ the marginals are too blunt to enforce that.
        net_f, net_g = (torch.where(is_same[..., None], (net_f + net_g) / 2, net) for net in (net_f, net_g))
        to, back = (torch.where(is_same[..., None, None], (to + back) / 2, mean) for mean in (to, back))
    if pair.settings.is_soft:
        log_share, mass = -value / (scale + rho), supply.sqrt() * demand.sqrt()  # it ships share × mass
        value = -(scale + rho) * log_share.expm1() * mass
        r, net_f = _soft_side(r, net_f / -scale, log_share, mass)
        c, net_g = _soft_side(c, net_g / -scale, log_share, mass)
        net_f, net_g = value / 2 - scale * net_f, value / 2 - scale * net_g
    by_x, by_y = 2 * r[..., None] * (x - to), 2 * c[..., None] * (y - back)
    return value[..., 0], by_x, by_y, net_f / supply, net_g / demand


def _soft_mean(prices: Tensor, shares: Tensor, scale: float) -> Tensor:
    """−scale log Σ shares exp(−prices / scale), which tends to the mean as the scale grows."""
    if scale == np.inf:
        return (shares * prices).sum(-1, keepdim=True)
    prices = prices.masked_fill(shares == 0, np.inf)
    least = prices.amin(-1, keepdim=True)
    exponent = (least - prices) / scale
    excess, whole = ((shares * term).sum(-1, keepdim=True) for term in (exponent.expm1(), exponent.exp()))
    return least - scale * torch.where(excess > -0.5, excess.log1p(), whole.log())


def _soft_side(shares: Tensor, tilt: Tensor, log_share: Tensor, mass: Tensor) -> tuple[Tensor, Tensor]:
    """The places' sums, and how far each sum over its share is above the total that is shipped."""
    used = (log_share + tilt).exp()
    used = torch.where(shares > 0, used, used.clamp(max=MOST_USED))
    above = torch.where(tilt < 1, log_share.exp() * tilt.expm1(), used - log_share.exp())
    return mass * shares * used, mass * above
