"""Climbing the semi-dual: by Anderson's steps while they gain digits quickly, and then by Newton's."""

from collections.abc import Iterator
from typing import Any

from ottools.checks import Array
from ottools.solvers.dual import Point, SemiDual
from ottools.solvers.progress import Bar

LONGEST_STEP = 20  # in y; a longer step leaves the region that its model describes
STRAIGHT = 3e-3  # if a step differs from the last by less than this share, the slope counts as straight
FEW = 400  # targets; up to here Newton's steps are cheap, and begin after about 100 slow ones
# Rough sweeps end at this error, or if a digit takes this many steps, since Anderson then needs more digits.
ROUGH_ERROR, ROUGH_STEPS = 3e-6, 20


class Ascent:
    """A climb towards an error of `tol`, which remembers where it is and how many steps it has taken."""

    def __init__(self, dual: SemiDual, tol: float, bar: Bar) -> None:
        self.dual, self.tol, self.bar = dual, tol, bar
        self.point, self.steps, self.uses_newton = dual.at(0 * dual.target), 0, False

    @property
    def error(self) -> float:
        return float(self.point.error.max())

    def restart(self, g: Array, reg: float) -> None:
        """Go on from the prices `g` at `reg`."""
        self.point = self.dual.absorb(g, reg)

    def climb(self, enough: float, max_steps: int) -> None:
        """Climb until the error is `enough`. Where the hill is so flat as to need Newton, go on to `tol`."""
        if self.steps >= max_steps:
            return
        self.steps += 1  # the point that we start from has had its rows repaired
        # A Newton step costs about as much as this many of Anderson's, several times over.
        patience = 5 + self.point.y.shape[-1] // 4
        method, error = self._method(), self.error
        milestone, since = error, self.steps
        while error > (self.tol if self.uses_newton else enough) and self.steps < max_steps:
            if error < ROUGH_ERROR or self.steps > since + ROUGH_STEPS:
                self.dual.kernel.sharpen()
            self.point = next(method)
            self.steps, error = self.steps + 1, self.error
            self.bar.show(self.steps, error, enough)
            if error < milestone / 10:
                milestone, since = error, self.steps
            elif self.steps > since + patience and not self.uses_newton and self.dual.has_curvature:
                self.uses_newton = True
                method = self._method()
            if self.dual.has_roamed(self.point):
                self.restart(self.dual.prices(self.point), self.dual.kernel.reg)
                method, error = self._method(), self.error

    def _method(self) -> Iterator[Point]:
        return (newton_steps if self.uses_newton else anderson_steps)(self.dual, self.point, self.tol)


def anderson_steps(dual: SemiDual, point: Point, tol: float) -> Iterator[Point]:
    """Mix the last few Sinkhorn steps so that their errors cancel. If the mix leads down, take the last.

    Between far clusters the hill is a straight slope, on which the step stays the same and no mix can cancel
    it. Unless Newton's method will soon take over, we cross it by ever longer multiples of the step.
    """
    xp, weight = dual.xp, dual.target**0.5  # heavy targets matter most
    mixer, step = Mixer(xp, weight), _limited(dual.sinkhorn_step(point))
    may_stride = step.ndim == 2 and not (dual.has_curvature and step.shape[-1] <= FEW)  # not in a batch
    stride, is_straight = 1.0, False
    while True:
        if is_straight:
            stride = min(4 * stride, LONGEST_STEP / float(abs(step).max()))
        new = _move(
            dual, point, stride * step if is_straight else step + mixer.correction(weight * step), tol
        )
        if (fell := _fell(xp, point, new)) is not None:
            new = _move(dual, point, xp.where(fell, step, new.y - point.y), tol)
            mixer.forget(fell)
            stride = max(stride / 16, 1) if is_straight else stride
        yield new
        new_step = _limited(dual.sinkhorn_step(new))
        change = weight * (new_step - step)
        if new.noise == point.noise:  # otherwise the change is partly one of rounding
            mixer.record(new.y + new_step - point.y - step, change)
        if may_stride:
            is_straight = bool(xp.linalg.norm(change) < STRAIGHT * xp.linalg.norm(weight * step))
        point, step = new, new_step


class Mixer:
    """Anderson's memory. From each step to the next: how far its end moved, and how the step changed."""

    def __init__(self, xp: Any, like: Array, memory: int = 16) -> None:
        shape = (2, *like.shape[:-2], memory, like.shape[-1])
        self.moves, self.changes = xp.zeros(shape, dtype=like.dtype, device=like.device)
        self.xp, self.identity, self.count = xp, xp.eye(memory, dtype=like.dtype, device=like.device), 0

    def record(self, move: Array, change: Array) -> None:
        slot, self.count = self.count % len(self.identity), self.count + 1
        self.moves[..., slot : slot + 1, :] = move
        self.changes[..., slot : slot + 1, :] = change

    def forget(self, where: Array) -> None:
        self.moves, self.changes = (self.xp.where(where, 0.0, past) for past in (self.moves, self.changes))

    def correction(self, step: Array, weights: Array = None) -> Array:
        """What to add to the step: the mix of past moves whose changes cancel as much of it as they can."""
        if not self.count:
            return 0 * step
        moves, changes = self.moves[..., : self.count, :], self.changes[..., : self.count, :]
        weighted = changes if weights is None else changes * weights
        gram = weighted @ changes.mT  # least squares, damped because rows may be alike or forgotten
        gram += self.identity[: self.count, : self.count] * (1e-10 * gram + 1e-200)
        slopes = weighted @ step.mT
        return -(slopes / gram if self.count == 1 else self.xp.linalg.solve(gram, slopes)).mT @ moves


def newton_steps(dual: SemiDual, point: Point, tol: float) -> Iterator[Point]:
    """Take Newton's step, shortened until it leads uphill, and then a plain one for the light targets.

    The damping is the error times `caution`, which grows when a step fails and falls when one succeeds.
    """
    xp, caution = dual.xp, 0.1 + 0 * point.error
    while True:
        step = _limited(dual.newton_step(point, (caution * point.error)[..., 0] + 1e-15))
        caution = caution / 4
        for _ in range(12):
            new = _move(dual, point, step, tol)
            if (fell := _fell(xp, point, new)) is None:
                break
            step, caution = xp.where(fell, step / 3, step), xp.where(fell, caution * 4, caution)
        point, caution = _move(dual, new, dual.sinkhorn_step(new), tol), caution.clip(1e-4, 1e4)
        yield point


def _limited(step: Array) -> Array:
    return step.clip(-LONGEST_STEP, LONGEST_STEP)


def _move(dual: SemiDual, point: Point, step: Array, tol: float) -> Point:
    """Take a step. In a batch, the problems that are solved stay where they are."""
    return dual.at(point.y + _limited(step if step.ndim == 2 else step * (point.error > tol)))


def _fell(xp: Any, before: Point, after: Point) -> Array:
    """In which problems the height fell by more than its rounding, or None if it did in none."""
    if not xp.count_nonzero(~(after.height >= before.height)):
        return None
    rounding = before.noise + 1e-15 * (1 + abs(before.height) + abs(before.y).max())
    rose = after.height >= before.height - rounding
    return None if rose.all() else ~rose
