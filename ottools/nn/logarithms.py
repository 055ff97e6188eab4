"""A plan's logarithm and its backward pass. Neither forms the plan, whose entries may underflow."""

from typing import Any

import torch
from torch import Tensor

from ottools.checks import Settings
from ottools.nn.functions import Batched, pull_back
from ottools.nn.gradients import MOST_USED, firmness, solve

MOST_REPAIRS = 10_000  # one is usual; a soft place that the solver left out takes some 10 ρ / λ


class LogPlan(Batched):
    """log P, and each side's log of its scaling over its weight, which is only for the backward pass."""

    @staticmethod
    def forward(costs: Tensor, source: Tensor, target: Tensor, settings: Settings) -> Any:
        f, g = (prices / settings.reg for prices in solve(costs, source, target, settings)[1:])
        kernel, firm = costs.double() / -settings.reg, firmness(settings)
        logs = kernel + f[..., None] + g[..., None, :]
        total = logs.logsumexp((-2, -1), keepdim=True)
        # The solver's tolerance does not see a place that ships almost nothing, but its logarithm does.
        for _ in range(MOST_REPAIRS):
            net_f = (-firm[0] * (kernel + g[..., None, :]).logsumexp(-1)).nan_to_num(posinf=0)
            f = net_f + source.double().log()
            net_g = (-firm[1] * (kernel + f[..., None]).logsumexp(-2)).nan_to_num(posinf=0)
            g = net_g + target.double().log()
            last, logs = logs, kernel + f[..., None] + g[..., None, :]
            logs += total - logs.logsumexp((-2, -1), keepdim=True)
            if torch.allclose(logs, last, rtol=1e-13, atol=settings.tol**0.5):
                break
        return logs, net_f, net_g

    @staticmethod
    def setup_context(ctx: Any, inputs: Any, output: Any) -> None:
        *given, ctx.settings = inputs
        ctx.save_for_backward(*given, *output)

    @staticmethod
    def backward(ctx: Any, *upstream: Any) -> Any:
        return *pull_back(_gradients, ctx.settings, upstream[0], *ctx.saved_tensors), None


def _gradients(settings: Settings, by_logs: Tensor, *saved: Tensor) -> tuple[Tensor, ...]:
    """As for a plan, but with a and b times their places' sums. So it needs only shares, and no division."""
    costs, source, target, logs, net_f, net_g = (part.double() for part in saved)
    kernel, pull = costs / -settings.reg, by_logs.masked_fill(logs.isinf(), 0)
    row_shares, column_shares = (logs.softmax(axis).nan_to_num(0) for axis in (-1, -2))
    a, b = _best_fit(row_shares, column_shares, pull, firmness(settings))
    # a + t and b − t fit alike, or nearly. The penalties say what part of the whole pull belongs to b.
    (rho, other_rho), plan_shares = settings.penalty, logs.flatten(-2).softmax(-1).view_as(logs)
    part = 0 if rho == torch.inf else 1 / (1 + (rho + settings.reg) / other_rho)
    shift = (part * pull.sum((-2, -1)) - b.sum(-1))[..., None]
    a, b = a - shift * plan_shares.sum(-1), b + shift * plan_shares.sum(-2)
    response = pull - row_shares * a[..., None] - column_shares * b[..., None, :]
    gradients, unexplained = [response / -settings.reg], response.sum((-2, -1))[..., None]
    for weights, exponent, own, other in (
        (source, kernel + net_f[..., None], pull.sum(-1), b),
        (target, kernel.mT + net_g[..., None], pull.sum(-2), a),
    ):
        # Each route's share of the other side's place, per unit of weight. That has a limit at no weight.
        rates = (exponent - (exponent + weights.log()[..., None]).logsumexp(-2, keepdim=True)).exp()
        rates = torch.where(weights[..., None] > 0, rates, rates.clamp(max=MOST_USED)).nan_to_num(0)
        slopes = torch.where(weights > 0, own / weights, 0) - (rates @ other[..., None])[..., 0]
        gradients.append(slopes - unexplained / (2 * weights.sum(-1, keepdim=True)))
    return tuple(gradients)


def _best_fit(rows: Tensor, columns: Tensor, pull: Tensor, firm: list[float]) -> tuple[Tensor, Tensor]:
    """The a and b for which each is `firm` times its place's pull, less its shares of the other side's."""
    if pull.shape[-1] > pull.shape[-2]:
        return _best_fit(columns.mT, rows.mT, pull.mT, firm[::-1])[::-1]
    both, by_row = firm[0] * firm[1], firm[0] * pull.sum(-1, keepdim=True)
    matrix = (rows.mT @ columns).mul_(-both)
    # As in `solve_curvature`, the diagonal follows from the other entries, and is slightly damped.
    matrix.diagonal(0, -2, -1).zero_().copy_(max(1 - both, 1e-13) - matrix.sum(-2))
    b = torch.linalg.solve(matrix, firm[1] * (pull.sum(-2)[..., None] - rows.mT @ by_row))
    return (by_row - firm[0] * columns @ b)[..., 0], b[..., 0]
