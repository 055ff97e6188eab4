"""The kernel of two clouds, worked out afresh in blocks of rows at every step."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Event
from typing import Any

import numpy as np

from ottools.checks import Matrix, Vector
from ottools.solvers.geometry import LOWEST_EXPONENT, Kernel

BLOCK = 800_000  # bytes; a block stays in a core's cache from the product that makes it to its last use
# A rough sweep is in float32, which takes half the time. Its entries are times exp(ROUGH_HEADROOM), so that
# the first stage's, down to exp(−150), all lie above exp(ROUGH_LOWEST). float32 ends near exp(−87).
ROUGH_LOWEST, ROUGH_HEADROOM = -85, 65
ROUGH_NOISE = 1e-5  # a sum of many terms in float32 loses its smallest ones
ROUGH_SPREAD = 1e4  # in λ; beyond this, float32 leaves an exponent fewer than three decimals
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

Work = Callable[[slice, Matrix, Matrix], Any]


class CloudKernel(Kernel):
    """The exponent (f + g − |x − y|²) / λ is one matrix product, of points with two more coordinates."""

    xp = np

    def __init__(self, x: Matrix, y: Matrix, reg: float) -> None:
        self.x, self.y = x, y
        self.spread, self._is_rough = reach(x, y), True
        self._set(np.zeros((len(x), 1)), np.zeros((1, len(y))), reg)

    @property
    def noise(self) -> float:
        return ROUGH_NOISE if self._is_rough and self.spread < ROUGH_SPREAD * self.reg else 0.0

    def sharpen(self) -> None:
        self._is_rough = False

    def absorb(self, g: Matrix, reg: float) -> None:
        f = np.empty((len(self.x), 1))
        self._set(np.zeros_like(f), g, reg)

        def tops(rows: slice, exponent: Matrix, columns: Matrix) -> None:
            f[rows] = -exponent.max(axis=1, keepdims=True)
            exponent += f[rows]
            np.maximum(columns, exponent.max(axis=0), out=columns)

        lift = -self._in_blocks(tops, -np.inf, exponentiate=False).max(axis=0)
        self._set(reg * f, g + reg * lift, reg)

    def sweep(self, v: Matrix, source: Matrix, power: float = 1) -> tuple[Matrix, Matrix]:
        """A block's u needs only that block, so one `exp` serves both half-steps."""
        row_sums, is_rough = np.empty_like(source), self.noise > 0
        unit, column = (np.exp(-ROUGH_HEADROOM), v.T.astype(np.float32)) if is_rough else (1, v.T)
        asked = source * unit ** (1 - power)

        def both(rows: slice, kernel: Matrix, columns: Matrix) -> None:
            row_sums[rows] = kernel @ column
            columns += (asked[rows] / row_sums[rows] ** power).astype(kernel.dtype).T @ kernel

        column_sums = self._in_blocks(both, 0, is_rough=is_rough).sum(axis=0)
        if is_rough and not all(0 < sums.min() <= sums.max() < np.inf for sums in (row_sums, column_sums)):
            self.sharpen()  # a sum has left the range of float32
            return self.sweep(v, source, power)
        return unit * row_sums, column_sums

    def times(self, values: Matrix) -> Matrix:
        product = np.empty((len(self.x), values.shape[1]))
        self._in_blocks(lambda rows, kernel, _: np.matmul(kernel, values, out=product[rows]), 0)
        return product

    def view(self, g: Matrix) -> tuple[Vector, Matrix]:
        """From each x: the softmin of its costs less g, and the mean of y under the softmin's shares."""
        softmins, means = np.empty(len(self.x)), np.empty_like(self.x)
        self._set(np.zeros_like(self.f), g, self.reg)

        def look(rows: slice, exponent: Matrix, _: Matrix) -> None:
            top = exponent.max(axis=1, keepdims=True)
            exponent -= top
            exponent.clip(LOWEST_EXPONENT, np.inf, out=exponent)
            sums = np.exp(exponent, out=exponent).sum(axis=1, keepdims=True)
            softmins[rows], means[rows] = -self.reg * (top + np.log(sums))[:, 0], exponent @ self.y / sums

        self._in_blocks(look, 0, exponentiate=False)
        return softmins, means

    def _set(self, f: Matrix, g: Matrix, reg: float) -> None:
        x, y, self.f, self.g, self.reg = self.x, self.y, f, g, reg
        # The row's own term comes last. Its rounding is the same all along the row, and u makes up for that.
        self._left = np.c_[np.ones(len(x)), x, f[:, 0] - (x * x).sum(axis=1)] / reg
        self._right = np.c_[g[0] - (y * y).sum(axis=1), 2 * y, np.ones(len(y))].T.copy()

    def _in_blocks(
        self, work: Work, start: float, exponentiate: bool = True, is_rough: bool = False
    ) -> Matrix:
        """Call `work` on every block, with a row that is its thread's own. Return those rows."""
        left, right, lowest, headroom = self._left, self._right, LOWEST_EXPONENT, 0
        if is_rough:
            lowest, headroom = ROUGH_LOWEST, ROUGH_HEADROOM
            left, right = left.astype(np.float32), right.astype(np.float32)
            left[:, -1] += headroom
        may_underflow = (self.f.min() + self.g.min() - self.spread) / self.reg + headroom < lowest
        (n, m), size, is_over = (len(self.x), len(self.y)), BLOCK // left.itemsize, Event()
        height = max(size // m, min(8, 8 * size // m), 1)
        # As many as BLAS may use, so that a limit on a shared machine holds for us too.
        threads = min(
            CORES, 16, *(library["num_threads"] for library in _libraries().select(user_api="blas").info())
        )
        own_rows = np.full((threads, 1, m), float(start))

        def share(thread: int) -> None:
            buffer = np.empty((height, m), left.dtype)
            with np.errstate(all="ignore"):
                for top in range(thread * height, n, threads * height):
                    if is_over.is_set():
                        return
                    rows = slice(top, min(top + height, n))
                    block = np.matmul(left[rows], right, out=buffer[: rows.stop - top])
                    if exponentiate:
                        if may_underflow:
                            block.clip(lowest, np.inf, out=block)
                        np.exp(block, out=block)
                    work(rows, block, own_rows[thread])

        with _libraries().limit(limits=1), ThreadPoolExecutor(threads) as pool:
            try:
                list(pool.map(share, range(threads)))
            finally:
                is_over.set()  # after Ctrl+C, the threads stop at their next block
        return own_rows


def reach(x: Matrix, y: Matrix) -> float:
    """A bound on the squared distances between two clouds about the origin."""
    return float(sum(np.sqrt((points * points).sum(axis=1).max()) for points in (x, y)) ** 2)


@cache
def _libraries() -> Any:
    """BLAS's own threads would fight ours for the cores."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
