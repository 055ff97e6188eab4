"""Stages of falling λ, each of which starts from the prices that the last ones predict."""

from itertools import pairwise
from math import ceil, log
from typing import Any, NamedTuple

import numpy as np

from ottools.checks import Array, Settings
from ottools.solvers.ascent import Ascent
from ottools.solvers.dual import SemiDual
from ottools.solvers.geometry import StoredKernel
from ottools.solvers.progress import Bar
from ottools.solvers.soft_dual import SoftDual


class Solution(NamedTuple):
    """A plan, its prices and its sums. If the steps ran out, `error` is above the tolerance."""

    plan: Array
    f: Array
    g: Array
    sent: Array
    received: Array
    error: Array
    iterations: int


def schedule(spread: float, reg: float) -> list[float]:
    """Each stage's λ, in even steps of at most a factor of 10 down to `reg`.

    The first is 1/150 of the costs' spread, where the textbook's kernel is safe and a cold start is quick.
    """
    journey = max(spread / 150 / reg, 1)
    count = ceil(log(journey) / log(10))
    return [*(reg * journey ** (k / count) for k in range(count, 0, -1)), reg]


def handover(spread: float, reg: float, tol: float) -> float:
    """The error at which an early stage may stop: loose, unless stranded mass could have 10,000 λ to go."""
    return tol if spread > 1e4 * reg else max(1e-4, tol)


def climb_in_stages(dual: SemiDual, regs: list[float], enough: float, tol: float, max_iter: int) -> Ascent:
    with Bar(len(regs)) as bar:
        ascent, last = Ascent(dual, tol, bar), None
        for now, then in pairwise(regs):
            ascent.climb(enough, max_iter - 1)  # the last stage always gets a step
            g = dual.prices(ascent.point)
            # Prices move almost along a straight line in λ, so two stages predict the next.
            ascent.restart(g if last is None else g + (g - last) * then / now, then)
            last, bar.stage = g, bar.stage + 1
        ascent.climb(tol, max_iter)
        if ascent.point.noise:  # only a sweep in float64 may say that we have arrived
            dual.kernel.sharpen()
            ascent.point = dual.at(ascent.point.y)
            ascent.climb(tol, max_iter)
    return ascent


def ascend(
    xp: Any, costs: Array, source: Array, target: Array, spread: float, settings: Settings
) -> Solution:
    """Solve for costs between 0 and `spread`, except on routes that no plan needs, and equal totals.

    In place of the costs there may be a function from λ to a kernel that is not stored.
    """
    is_stored = not callable(costs)
    if is_stored and costs.shape[-1] > costs.shape[-2]:  # keep y, and so Newton's matrix, on the smaller side
        turned = settings._replace(penalty=(settings.penalty[1], settings.penalty[0]))
        plan, g, f, received, sent, error, steps = ascend(xp, costs.mT, target.mT, source.mT, spread, turned)
        return Solution(plan.mT, f.mT, g.mT, sent.mT, received.mT, error, steps)

    reg, tol = settings.reg, 0.9 * settings.tol  # the rest is for rounding on the way out
    regs, mass = schedule(spread, reg), source.sum(axis=-2, keepdims=True)
    with np.errstate(under="ignore", over="ignore", divide="ignore"):  # on routes that carry nothing
        np.setbufsize(512)  # until the block ends; NumPy then broadcasts along long rows without a copy
        kernel = StoredKernel(xp, costs, regs[0]) if is_stored else costs(regs[0])
        shares = source / mass, target / mass
        dual = SoftDual(kernel, *shares, settings.penalty) if settings.is_soft else SemiDual(kernel, *shares)
        ascent = climb_in_stages(dual, regs, handover(spread, reg, tol), tol, settings.max_iter)
        # Back to the true weights. Each side takes the root of the mass, so that neither leaves float64.
        point, rows, columns = ascent.point, dual.true_source / dual.source, dual.true_target / dual.target
        u, v = point.u * (rows * mass**0.5), point.v * (columns * mass**0.5)
        f, g = kernel.f + reg * xp.log(u), kernel.g + reg * xp.log(v)
        # A place whose scaling has underflowed has the price -inf, and must then ship nothing.
        sent, received = point.sent * rows * mass * (u > 0), point.received * columns * mass * (v > 0)
        return Solution(kernel.into_plan(u, v), f, g, sent, received, point.error, ascent.steps)
