"""The semi-dual: the hill whose top is the entropic plan.

The weights add up to 1, and the plan is u * K * v. We always choose u so that the rows fit, and we write
v = target * exp(y). That leaves y, a correction to the absorbed prices in units of λ, as the only unknown.
"""

from typing import Any, NamedTuple

from ottools.checks import Array
from ottools.solvers.geometry import Kernel, StoredKernel

ROAMING = 60  # how far y may move from 0 before it is absorbed; v then stays far inside float64
LIGHTEST = 1e-30  # lighter weights are raised to this while we climb, to keep u and v in range


class Point(NamedTuple):
    """A place on the hill, and what we see from it."""

    y: Array
    u: Array
    v: Array
    sent: Array  # the plan's row sums
    received: Array  # its column sums
    wanted: Array  # what those should be
    height: Array
    error: Array  # the marginal error, all of which is in the columns
    noise: float  # the kernel's, when we looked


class SemiDual:
    """The hill at the kernel's λ."""

    def __init__(self, kernel: Kernel, source: Array, target: Array) -> None:
        self.xp, self.kernel = kernel.xp, kernel
        self.true_source, self.true_target = source, target
        self.source, self.target = source.clip(min=LIGHTEST), target.clip(min=LIGHTEST)

    def at(self, y: Array) -> Point:
        """Two products with the kernel: all the work of one Sinkhorn iteration."""
        v = self.target * self.xp.exp(y)
        row_sums, column_sums = self.kernel.sweep(v, self.source)
        u, received = self.source / row_sums, column_sums * v
        height = self.target @ y.mT - self.source.mT @ self.xp.log(row_sums)
        error = abs(received - self.target).sum(axis=-1, keepdims=True)
        return Point(y, u, v, self.source, received, self.target, height, error, self.kernel.noise)

    def prices(self, point: Point) -> Array:
        """The lesson's g, less λ log(target)."""
        return self.kernel.g + self.kernel.reg * point.y

    def absorb(self, g: Array, reg: float) -> Point:
        """Absorb the prices `g` at `reg`, and return the point that stands for them.

        A target that `g` would starve starts closer to its share, so that y does not roam from the start.
        """
        self.kernel.absorb(g, reg)
        self.reweigh()
        return self.at((g - self.kernel.g).clip(min=-ROAMING / 2 * reg) / reg)

    def reweigh(self) -> None:
        """Hard totals ask for the same at any prices."""

    @property
    def has_curvature(self) -> bool:
        return isinstance(self.kernel, StoredKernel)

    def has_roamed(self, point: Point) -> bool:
        return bool(self.xp.count_nonzero(abs(point.y) > ROAMING))

    def sinkhorn_step(self, point: Point) -> Array:
        """The change in y that makes the columns fit."""
        return self.xp.log(point.wanted / point.received)

    def newton_step(self, point: Point, damping: Array) -> Array:
        """The change in y that leads to the top of the hill's quadratic model."""
        return solve_curvature(
            self.xp, self.links(point), point.wanted, damping, point.wanted - point.received
        )

    def links(self, point: Point) -> Array:
        """How strongly each pair of targets competes for the same sources."""
        assert isinstance(self.kernel, StoredKernel)
        root = self.kernel.scaled(point.u / point.sent**0.5, point.v)
        self.xp.clip(root, 1e-75, self.xp.inf, out=root)  # products of smaller numbers would be slow
        return root.mT @ root


def solve_curvature(xp: Any, links: Array, target: Array, damping: Array, slopes: Array) -> Array:
    """The row x with (B + damping diag(target)) x = slopes, where B is the curvature of lesson 14.

    `links` holds the sums Σ_i P_ij P_ik / r_i, so that B = diag(c) − links, and is used up. Newton's method
    needs this, and so does the gradient of a plan.
    """
    matrix = links
    matrix /= -target.mT  # equation j is divided by target j, so that a light target's counts as much
    # Each row of B adds up to 0. A diagonal found from that rule keeps digits that a subtraction would lose.
    j = xp.arange(matrix.shape[-1])
    matrix[..., j, j] = 0
    matrix[..., j, j] = damping - (1 + 1e-14) * matrix.sum(axis=-1)
    return xp.linalg.solve(matrix, (slopes / target).mT).mT
