"""The semi-dual when a side's totals are soft: a penalty ρ lets its sums differ from its weights.

The best total to ship has a formula, so we climb on shares that add up to 1, as for hard totals. A place
whose price is p asks for a share in proportion to weight × exp(−p / (ρ + λ)). At ρ = inf it is the weight.
"""

from typing import Any

from ottools.checks import Array
from ottools.solvers.dual import Point, SemiDual
from ottools.solvers.geometry import Kernel

LIGHTEST = 1e-45  # as in `dual`, but a soft place's share can still grow by exp(ROAMING)


class SoftDual(SemiDual):
    """`source` and `target` are the shares that the places ask for at the absorbed prices."""

    def __init__(self, kernel: Kernel, source: Array, target: Array, penalty: tuple[float, float]) -> None:
        super().__init__(kernel, source, target)
        self.log_weights, self.penalty = (self.xp.log(source), self.xp.log(target)), penalty
        self.reweigh()

    def reweigh(self) -> None:
        kernel, (log_source, log_target) = self.kernel, self.log_weights
        self.give = [kernel.reg / (rho + kernel.reg) for rho in self.penalty]  # 0 for a hard side
        self.true_source = shares(self.xp, log_source - self.give[0] * kernel.f / kernel.reg, -2)
        self.true_target = shares(self.xp, log_target - self.give[1] * kernel.g / kernel.reg, -1)
        self.source, self.target = self.true_source.clip(min=LIGHTEST), self.true_target.clip(min=LIGHTEST)

    def at(self, y: Array) -> Point:
        xp, (row_give, column_give) = self.xp, self.give
        v = self.target * xp.exp((1 - column_give) * y)
        row_sums, column_sums = self.kernel.sweep(v, self.source, 1 - row_give)
        sent, by_rows = _tilted(xp, self.source, xp.log(row_sums), row_give, -2)
        wanted, by_columns = _tilted(xp, self.target, -y, column_give, -1)
        u, received = sent / row_sums, column_sums * v / xp.exp(row_give * by_rows)
        error = abs(received - wanted).sum(axis=-1, keepdims=True)
        height = -by_rows - (1 - column_give) * by_columns
        return Point(y, u, v, sent, received, wanted, height, error, self.kernel.noise)

    def links(self, point: Point) -> Array:
        """Soft sides link every pair of targets, through the shares that must add up to 1."""
        (row_give, column_give), links = self.give, super().links(point)
        links *= (1 - row_give) * (1 - column_give)
        links += row_give * (1 - column_give) * point.received.mT * point.received
        links += column_give * point.wanted.mT * point.wanted
        return links


def shares(xp: Any, logs: Array, axis: int) -> Array:
    """Numbers in proportion to exp(logs) that add up to 1."""
    sizes = xp.exp(logs - xp.amax(logs, axis=axis, keepdims=True))
    return sizes / sizes.sum(axis=axis, keepdims=True)


def _tilted(xp: Any, weights: Array, x: Array, give: float, axis: int) -> tuple[Array, Array]:
    """The shares of weights × exp(give x), and log Σ of those over `give`, which at 0 is the mean of x."""
    mean = (weights * x).sum(axis=axis, keepdims=True)
    if give == 0:
        return weights, mean
    exponent = give * (x - mean)
    excess = (weights * xp.expm1(exponent)).sum(axis=axis, keepdims=True)  # keeps its digits at a tiny `give`
    return weights * xp.exp(exponent) / (1 + excess), mean + xp.log1p(excess) / give
