"""A plan's backward pass, which needs only the solution. Lesson 10 derives it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ottools.checks import Settings, check_values
from ottools.nn.functions import Batched, pull_back
from ottools.solvers import entropic
from ottools.solvers.dual import solve_curvature

NO_MASS = 1e-200  # less than this cannot be divided by safely
# Beside a place that is left out, a zero weight's slope can overflow. We stop at this sum per unit of weight.
MOST_USED = 1e15


class Transport(Batched):
    """The plan, its cost, and the prices f and g, which are only for the backward pass."""

    @staticmethod
    def forward(costs: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        plan, f, g = solve(costs, source, target, settings)
        return plan, (costs * plan).nansum((-2, -1)), f, g  # an unused forbidden route gives inf × 0

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        (*given, ctx.settings), (plan, _, f, g) = inputs, output
        ctx.save_for_backward(*given, plan, f, g)

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        return *pull_back(_gradients, ctx.settings, *upstream[:2], *ctx.saved_tensors), None


def solve(costs: Tensor, source: Tensor, target: Tensor, settings: Settings) -> tuple[Tensor, ...]:
    """The plans and the prices f and g, in float64. The inputs have the same batch axes."""
    if costs.shape[:-2].numel() == 0:
        return tuple(torch.empty_like(like, dtype=torch.float64) for like in (costs, source, target))
    problem = check_values(torch, costs.detach(), source.detach(), target.detach(), not settings.is_soft)
    return entropic.solve(problem, settings)[:3]


def firmness(settings: Settings) -> list[float]:
    """ρ / (ρ + λ) for each side, which is 1 for a hard one."""
    return [1 / (1 + settings.reg / rho) for rho in settings.penalty]


def _gradients(settings: Settings, by_plan: Tensor, by_cost: Tensor, *saved: Tensor) -> tuple[Tensor, ...]:
    costs, source, target, plan, f, g = saved
    if plan.numel() and plan.amin().to(costs.dtype) == 0:
        # A loss such as P log P has no finite slope at 0. A route that carries nothing cannot respond.
        by_plan = torch.where(by_plan.isfinite() | (plan.to(costs.dtype) > 0), by_plan, 0)
    if settings.is_soft:
        return tuple(_implicit_soft(costs.double(), plan, f, g, [source, target], settings, by_plan, by_cost))
    return _implicit(costs.double(), plan, f, g, settings.reg, by_plan, by_cost)


def _softmin(costs: Tensor, reg: float) -> Tensor:
    return -reg * torch.logsumexp(costs / -reg, -1)


def _implicit(
    costs: Tensor, plan: Tensor, f: Tensor, g: Tensor, reg: float, by_plan: Tensor, by_cost: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """A loss's gradients in the costs and both weights, from its gradients in the plan and the cost."""
    row_shares, row_price = _shares(costs, plan, f, g, reg)
    column_shares, column_price = _shares(costs.mT, plan.mT, g, f, reg)
    # The prices explain most of the cost's gradient. Taking them out keeps it accurate at small λ.
    pull = (costs - row_price[..., None]).sub_(column_price[..., None, :]).clamp_(max=1e4 * reg)
    pull = torch.addcmul(by_plan, pull, by_cost[..., None, None])
    a, b = _best_fit(plan, row_shares, column_shares, pull)
    by_costs = (
        pull.sub_((a + reg * by_cost[..., None])[..., None]).sub_(b[..., None, :]).mul_(plan).div_(-reg)
    )
    a, b = a + by_cost[..., None] * row_price, b + by_cost[..., None] * column_price
    # The total of `target` follows that of `source`, so scaling `target` changes nothing.
    received = plan.sum(-2)
    mean = (received * b).sum(-1, keepdim=True) / received.sum(-1, keepdim=True)
    return by_costs, a + mean, b - mean


def _implicit_soft(
    costs: Tensor,
    plan: Tensor,
    f: Tensor,
    g: Tensor,
    weights: list[Tensor],
    settings: Settings,
    by_plan: Tensor,
    by_cost: Tensor,
) -> list[Tensor]:
    """The same with soft totals, where a side's sums follow only the share ρ / (ρ + λ) of a pull on them."""
    reg, firm = settings.reg, firmness(settings)
    (row_shares, row_price), (column_shares, column_price) = (
        _shares(costs, plan, f, g, reg),
        _shares(costs.mT, plan.mT, g, f, reg),
    )
    pull = torch.where((row_shares > 0) | (column_shares.mT > 0), costs, 0)  # no inf from a forbidden route
    pull = torch.addcmul(by_plan, pull, by_cost[..., None, None])
    a, b = _best_fit(plan, row_shares, column_shares, pull, firm)
    # At a large ρ, a + t and b − t fit almost alike. At the right t, the means of a and b are as ρ₁ to ρ₂.
    sent, received, part = plan.sum(-1), plan.sum(-2), 1 / (1 + settings.penalty[0] / settings.penalty[1])
    shift = ((1 - part) * (received * b).sum(-1) - part * (sent * a).sum(-1)) / sent.sum(-1).clamp(NO_MASS)
    a, b = a + shift[..., None], b - shift[..., None]
    response = pull.sub_(a[..., None]).sub_(b[..., None, :]).mul_(plan)
    gradients, unexplained = (
        [by_cost[..., None, None] * plan - response / reg],
        response.sum((-2, -1))[..., None],
    )
    sides = (a, b), (sent, received), weights, (row_price, column_price), settings.penalty, firm
    for fit, sums, weight, price, rho, share in zip(*sides, strict=True):
        used = _share_used(sums, weight.double(), price, rho + reg)
        gradients.append(used * fit / share - unexplained / (2 * weight.double().sum(-1, keepdim=True)))
    return gradients


def _share_used(sums: Tensor, weights: Tensor, price: Tensor, scale: float) -> Tensor:
    """Each place's sum over its weight. With no weight, that follows from its price beside the busiest's."""
    busiest = sums.argmax(-1, keepdim=True)
    used = sums / weights
    limit = torch.exp(used.gather(-1, busiest).log() + (price.gather(-1, busiest) - price) / scale)
    return torch.where(weights > 0, used, limit.nan_to_num(0).clamp(max=MOST_USED))


def _shares(costs: Tensor, plan: Tensor, f: Tensor, g: Tensor, reg: float) -> tuple[Tensor, Tensor]:
    """How each row would split its mass, even if it has none, and the softmin of its costs less g."""
    sent = plan.sum(-1)
    shares, price = plan / sent[..., None], f - reg * sent.log()
    empty = sent < NO_MASS
    net_costs = costs[empty] - g[..., None, :].expand_as(costs)[empty]
    shares[empty] = torch.softmax(net_costs / -reg, -1).nan_to_num()
    price[empty] = _softmin(net_costs, reg).nan_to_num(posinf=0)
    return shares, price


def _best_fit(
    plan: Tensor, row_shares: Tensor, column_shares: Tensor, pull: Tensor, firm: Sequence[float] = (1, 1)
) -> tuple[Tensor, Tensor]:
    """The a and b that minimise Σ P_ij (pull_ij − a_i − b_j)², each drawn to 0 if its side is not `firm`."""
    if plan.shape[-1] > plan.shape[-2]:
        b, a = _best_fit(plan.mT, column_shares, row_shares, pull.mT, firm[::-1])
        return a, b
    row_means = firm[0] * torch.linalg.vecdot(row_shares, pull)[..., None]
    received = plan.sum(-2, keepdim=True).clamp(min=NO_MASS)
    slopes = (pull - row_means).mul_(plan).sum(-2, keepdim=True)
    # With hard totals the curvature is singular: a + t and b − t fit alike. Slight damping picks a t.
    damping = 1 / firm[1] - firm[0] or 1e-13
    b = solve_curvature(torch, (plan.mT @ row_shares).mul_(firm[0]), received, damping, slopes).mT
    a = row_means - firm[0] * (row_shares @ b)
    return a[..., 0], firm[1] * (torch.linalg.vecdot(column_shares, pull.mT) - (column_shares @ a)[..., 0])
