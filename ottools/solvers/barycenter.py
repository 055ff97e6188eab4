"""The debiased barycenter of histograms on a grid, by a loop of blurs that Anderson's method speeds up."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import Matrix, Vector, check_settings, check_weights, numbers
from ottools.results import ConvergenceError
from ottools.solvers.ascent import Mixer
from ottools.solvers.grid import Blur
from ottools.solvers.progress import Bar
from ottools.solvers.stages import schedule
from ottools.spaces import MAX_PIXELS, Grid


def barycenter(
    histograms: ArrayLike,
    reg: float,
    weights: ArrayLike | None = None,
    tol: float = 1e-6,
    max_iter: int = 100_000,
    *,
    smoothing: float = 0.03,
) -> Matrix:
    """The histogram, adding up to 1, whose weighted mean divergence from the `histograms` is least.

    They share a grid of 1 to 3 axes, as in `Grid`, and `reg` is λ in squared pixels. Each is divided by its
    total, and so are the `weights`, which are even by default. `tol` bounds the L1 error of the equations
    for the optimum. The limit is 4,194,304 pixels in all the histograms together.

    A small term keeps the answer smooth: see docs/conventions.md. With `smoothing=0` it is left out, and
    shapes with sharp edges then give a speckled average, which is slow to reach. If all the histograms
    that have a weight are equal, the result is that histogram, with no smoothing.

    >>> barycenter([[1, 0, 0, 0, 0], [0, 0, 0, 0, 1]], reg=0.1, weights=[1, 3]).round(3)
    array([0., 0., 0., 1., 0.])
    """
    reg, tol, max_iter, _ = check_settings(reg, tol, max_iter)
    if not 0 <= smoothing <= 1:
        raise ValueError(f"smoothing must be from 0 to 1, but is {smoothing!r}.")
    shapes, shares = _checked(histograms, weights)
    if (shapes == shapes[0]).all():  # a histogram's divergence from itself is 0, and none is lower
        return shapes[0]
    regs = schedule(sum((length - 1) ** 2 for length in shapes.shape[1:]) / 10, reg)
    with np.errstate(all="ignore"), Bar(len(regs)) as bar:
        loop = _Loop(shapes, shares, smoothing, bar)
        for now, then in pairwise(regs):
            loop.run(now, max(tol, 1e-3), max_iter - 1)
            loop.logs[:-1] *= now / then  # the prices stay
            bar.stage += 1
        average, error = loop.run(reg, tol, max_iter)
    if not error <= tol:
        raise ConvergenceError(
            f"After {loop.steps:,} iterations the error is {error:.2g}, above tol = {tol:g}. "
            "Raise max_iter, tol or reg. The last histogram is in this error's .result.",
            average / average.sum(),
        )
    return average / average.sum()


class _Loop:
    """The plan from histogram k to the average a is u_k K v_k, and the one from a to itself is d K d.

    At the optimum these have the right sums, and a follows equation (4) of lesson 17. `logs` holds the
    logarithms of the v_k, and last of d.
    """

    def __init__(self, shapes: Matrix, shares: Vector, smoothing: float, bar: Bar) -> None:
        self.smoothing = smoothing
        self.log_shapes, self.is_inked, self.bar = np.log(shapes), shapes > 0, bar
        self.shares = shares.reshape(-1, *[1] * (shapes.ndim - 1))
        self.logs, self.steps = np.zeros((len(shapes) + 1, *shapes.shape[1:])), 0

    def repair(self, blur: Blur) -> tuple[Matrix, Matrix, float]:
        """One plain round from `logs`: where it leads, the average, and the error before it."""
        log_v, log_d = self.logs[:-1], self.logs[-1]
        arriving = blur(np.where(self.is_inked, self.log_shapes - blur(log_v, self.is_inked), -np.inf))
        log_average = (1 - self.smoothing) * log_d + (self.shares * arriving).sum(axis=0)
        log_average = (log_average - log_average.max()) / (1 - self.smoothing / 2)
        total = (average := np.exp(log_average)).sum()
        log_average, average, own = log_average - np.log(total), average / total, blur(log_d)
        error = (self.shares * abs(np.exp(log_v + arriving) - average)).sum()
        error += abs(np.exp(log_d + own) - average).sum()
        return (
            np.concatenate([log_average - arriving, [(log_d + log_average - own) / 2]]),
            average,
            float(error),
        )

    def run(self, reg: float, tol: float, max_steps: int) -> tuple[Matrix, float]:
        """With no height to check a mixed step against, we undo one that makes the error much worse."""
        blur, mixer = Blur(self.logs.shape[1:], reg), Mixer(np, self.logs.reshape(1, -1), memory=8)
        last: Any = None  # the plain round before this one: where it led, and its step
        best = np.inf
        while True:
            (goal, average, error), self.steps = self.repair(blur), self.steps + 1
            if error <= tol or self.steps >= max_steps:
                return average, error
            self.bar.show(self.steps, error, tol)
            if last and not error < 3 * best:
                self.logs, last, best = last[0], None, np.inf
                mixer.forget(True)
                continue
            step = (goal - self.logs).reshape(1, -1)
            if last:
                mixer.record((goal - last[0]).reshape(1, -1), step - last[1])
            last, best = (goal, step), min(best, error)
            correction = mixer.correction(step, np.tile(average.ravel(), len(goal)))
            self.logs = goal + correction.clip(-5, 5).reshape(goal.shape)


def _checked(histograms: ArrayLike, weights: ArrayLike | None) -> tuple[Matrix, Vector]:
    """The histograms that count, and their shares, all scaled to a total of 1."""
    if isinstance(histograms, list | tuple) and len(sizes := {np.shape(one) for one in histograms}) > 1:
        raise ValueError(f"The histograms must share one grid, but have the shapes {sorted(sizes)}.")
    shapes = numbers(histograms, "histograms")
    if shapes.ndim < 2 or not 0 < shapes.size <= MAX_PIXELS:
        raise ValueError(
            f"Give a list of histograms, with at most {MAX_PIXELS:,} pixels in all, not {shapes.shape}."
        )
    Grid(shapes.shape[1:])
    flat = np.array([check_weights(np, one.ravel(), f"histograms[{k}]")[0] for k, one in enumerate(shapes)])
    shares = np.ones(len(flat)) if weights is None else numbers(weights, "weights", ndim=1)
    if len(shares) != len(flat):
        raise ValueError(f"There are {len(flat)} histograms, but {len(shares)} weights. Give one each.")
    shares = check_weights(np, shares, "weights")[0]
    counts = shares > 0
    return (flat / flat.sum(axis=1, keepdims=True)).reshape(shapes.shape)[counts], shares[
        counts
    ] / shares.sum()
