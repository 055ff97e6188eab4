"""Backward passes that need only the solution. Lesson 10 derives them."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ottools.checks import Settings, check_values
from ottools.problem import squared_distances
from ottools.solvers import entropic
from ottools.solvers.dual import solve_curvature

NO_MASS = 1e-200  # less than this cannot be divided by safely


class Transport(torch.autograd.Function):
    """The plan and its cost."""

    @staticmethod
    def forward(ctx: Any, costs: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        plan, f, g = _solve(costs, source, target, settings)
        ctx.save_for_backward(costs, plan, f, g, source, target)
        ctx.settings = settings
        return plan, (costs * plan).nansum((-2, -1))  # an unused forbidden route gives inf × 0

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        _refuse_second_derivative()
        (costs, plan, f, g, *weights), (by_plan, by_cost) = ctx.saved_tensors, upstream
        if not by_plan.sum().isfinite():
            # A loss such as P log P has no finite slope at 0. A route that carries nothing cannot respond.
            by_plan = torch.where(by_plan.isfinite() | (plan.to(costs.dtype) > 0), by_plan, 0)
        if ctx.settings.is_soft:
            return *_implicit_soft(costs.double(), plan, f, g, weights, ctx.settings, by_plan, by_cost), None
        return *_implicit(costs.double(), plan, f, g, ctx.settings.reg, by_plan, by_cost), None


class KLForm(torch.autograd.Function):
    """⟨C, P⟩ + λ Σ P log(P / (r c)) between float64 clouds, with both weights scaled to a total of 1."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        costs = squared_distances(x, y)
        plan, _, g = _solve(costs, source, target, settings)
        reg, r, c = settings.reg, source.double(), target.double()
        ctx.totals = r.sum(-1, keepdim=True), c.sum(-1, keepdim=True)
        plan, r, c = plan / ctx.totals[0][..., None], r / ctx.totals[0], c / ctx.totals[1]
        # Net prices, f − λ log r and g − λ log c, are softmins. They are finite where a weight is 0.
        net_f = _softmin(costs - g[..., None, :], reg)
        net_g = _softmin(costs.mT - (net_f + reg * r.log())[..., None, :], reg)
        if x.shape == y.shape and (is_same := (x == y).all(-1).all(-1) & (source == target).all(-1)).any():
            # The answer is symmetric too. At small λ the marginals are too blunt to enforce that.
            plan = torch.where(is_same[..., None, None], (plan + plan.mT) / 2, plan)
            net_f, net_g = (
                torch.where(is_same[..., None], (net_f + net_g) / 2, net) for net in (net_f, net_g)
            )
        income_f, income_g = (r * net_f).sum(-1, keepdim=True), (c * net_g).sum(-1, keepdim=True)
        ctx.save_for_backward(x, y, plan, net_f - income_f, net_g - income_g)
        return (income_f + income_g)[..., 0]

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        _refuse_second_derivative()
        (x, y, plan, net_f, net_g), pull = ctx.saved_tensors, upstream[0][..., None]
        return *_by_points(x, y, plan, pull), pull * net_f / ctx.totals[0], pull * net_g / ctx.totals[1], None


class SoftForm(torch.autograd.Function):
    """The least objective between float64 clouds with one penalty ρ, less the terms in the weights alone.

    That comes to −(2ρ + λ) times the total that is shipped.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, y: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        costs, reg, rho = squared_distances(x, y), settings.reg, settings.penalty[0]
        plan, f, g = _solve(costs, source, target, settings)
        total, slopes = plan.sum((-2, -1)), []
        for weights, sums, net in (
            (source, plan.sum(-1), costs - g[..., None, :]),
            (target, plan.sum(-2), costs.mT - f[..., None, :]),
        ):
            used = _share_used(sums, weights.double(), _softmin(net, reg), rho + reg)
            slopes.append(
                reg * total[..., None] / (2 * weights.double().sum(-1, keepdim=True)) - (rho + reg) * used
            )
        ctx.save_for_backward(x, y, plan, *slopes)
        return -(2 * rho + reg) * total

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        _refuse_second_derivative()
        (x, y, plan, by_source, by_target), pull = ctx.saved_tensors, upstream[0][..., None]
        return *_by_points(x, y, plan, pull), pull * by_source, pull * by_target, None


def _by_points(x: Tensor, y: Tensor, plan: Tensor, pull: Tensor) -> list[Tensor]:
    """The gradients of a least objective in both clouds, for which the plan may be held still."""
    sides = (plan, x, y), (plan.mT, y, x)
    return [
        2 * pull[..., None] * (loads.sum(-1, keepdim=True) * own - loads @ other)
        for loads, own, other in sides
    ]


def _solve(
    costs: Tensor, source: Tensor, target: Tensor, settings: Settings
) -> tuple[Tensor, Tensor, Tensor]:
    """The plans and the prices f and g, in float64. The three inputs have the same batch axes."""
    if costs.shape[:-2].numel() == 0:
        return costs.double(), source.double(), target.double()
    problem = check_values(torch, costs.detach(), source.detach(), target.detach(), not settings.is_soft)
    return entropic.solve(problem, settings)[:3]


def _refuse_second_derivative() -> None:
    if torch.is_grad_enabled():
        raise RuntimeError("ottools.nn has no second derivative: do not use create_graph=True.")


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
    pull.mul_(by_cost[..., None, None]).add_(by_plan)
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
    reg, firm = settings.reg, [1 / (1 + settings.reg / rho) for rho in settings.penalty]
    (row_shares, row_price), (column_shares, column_price) = (
        _shares(costs, plan, f, g, reg),
        _shares(costs.mT, plan.mT, g, f, reg),
    )
    pull = torch.where((row_shares > 0) | (column_shares.mT > 0), costs, 0)  # no inf from a forbidden route
    pull.mul_(by_cost[..., None, None]).add_(by_plan)
    a, b = _best_fit(plan, row_shares, column_shares, pull, firm)
    response = pull.sub_(a[..., None]).sub_(b[..., None, :]).mul_(plan)
    gradients, unexplained = (
        [by_cost[..., None, None] * plan - response / reg],
        response.sum((-2, -1))[..., None],
    )
    sides = (a, b), (plan.sum(-1), plan.sum(-2)), weights, (row_price, column_price), settings.penalty, firm
    for fit, sums, weight, price, rho, share in zip(*sides, strict=True):
        used = _share_used(sums, weight.double(), price, rho + reg)
        gradients.append(used * fit / share - unexplained / (2 * weight.double().sum(-1, keepdim=True)))
    return gradients


def _share_used(sums: Tensor, weights: Tensor, price: Tensor, scale: float) -> Tensor:
    """Each place's sum over its weight. With no weight, that follows from its price beside the busiest's."""
    busiest = sums.argmax(-1, keepdim=True)
    used = sums / weights
    limit = used.gather(-1, busiest) * torch.exp((price.gather(-1, busiest) - price) / scale)
    return torch.where(weights > 0, used, limit)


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
    # With hard totals the curvature is singular, as a + t and b − t fit equally well. Slight damping picks a t.
    damping = 1 / firm[1] - firm[0] or 1e-13
    b = solve_curvature(torch, (plan.mT @ row_shares).mul_(firm[0]), received, damping, slopes).mT
    a = row_means - firm[0] * (row_shares @ b)
    return a[..., 0], firm[1] * (torch.linalg.vecdot(column_shares, pull.mT) - (column_shares @ a)[..., 0])
