"""The numerical core of `ottools.sinkhorn` and `ottools.nn`: ascent on the dual, in stages of falling λ.

Lesson 14 explains each technique. Within a stage the weights add up to 1, and the plan is u * K * v with
v = target * exp(y). We always choose u so that the rows fit, which leaves y as the only unknown. Until the
end, g is the lesson's g less λ log(target).

`xp` is numpy or torch. Whatever belongs to the sources is a column, (..., n, 1), and whatever belongs to the
targets is a row, (..., 1, m). Leading axes hold a batch of problems, which take their steps together.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil, exp, log
from typing import Any, NamedTuple

from ottools.problem import Settings

Array = Any

FIRST_STAGE = 150  # spread / λ at which the iteration still converges quickly from a cold start
COOLING = 10  # λ shrinks by at most this factor from stage to stage
LOOSE = 1e-4  # the marginal error at which an early stage hands over
SHARP = 1e4  # spread / λ beyond which a loose stage can leave prices too far to go
MARGIN = 0.9  # we aim at this share of the tolerance, and keep the rest for rounding on the way out
MEMORY = 16  # past steps that Anderson acceleration mixes
LONGEST_STEP = 20  # in y; a longer step leaves the region that its model describes
ROAMING = 60  # how far y may move from 0 before it is absorbed into the kernel
LOWEST_EXPONENT = -350  # products with exp of this are not yet subnormal, which would be slow
HEADROOM = 500  # the kernel is stored times exp of this, so that only entries that are truly 0 get clipped
LIGHTEST = 1e-30  # lighter weights are raised to this while iterating, to keep u and v in range


class Point(NamedTuple):
    """The state of the iteration at one value of y."""

    y: Array
    u: Array
    v: Array
    received: Array  # column sums of the plan
    dual: Array
    error: Array


class Stage:
    """The problem at one λ, with the prices found so far absorbed into its kernel."""

    def __init__(self, xp: Any, cost_matrix: Array, source: Array, target: Array, tol: float) -> None:
        self.xp, self.cost_matrix, self.tol = xp, cost_matrix, tol
        self.source, self.target = source.clip(min=LIGHTEST), target.clip(min=LIGHTEST)
        self.kernel = xp.empty_like(cost_matrix)

    def begin(self, reg: float) -> Point:
        """Start from the textbook's kernel. At the first stage's λ it is safe."""
        xp, zero = self.xp, 0 * self.target
        xp.exp(xp.multiply(self.cost_matrix, -1 / reg, out=self.kernel), out=self.kernel)
        self.reg, self.f, self.g, self.unit = reg, 0 * self.source, zero, 1.0
        return self.at(zero)

    def absorb(self, g: Array, reg: float) -> Point:
        """Build the kernel from prices near `g`, and return the point that stands for `g`.

        A target that `g` would starve starts closer to its share, so that y does not roam from the start.
        """
        xp = self.xp
        exponent = xp.subtract(g, self.cost_matrix, out=self.kernel)
        f = -xp.amax(exponent, axis=-1, keepdims=True)
        exponent += f
        # With a top entry in every row and every column, nothing is ever divided by 0.
        lift = -xp.amax(exponent, axis=-2, keepdims=True)
        exponent += lift + HEADROOM * reg
        xp.clip(exponent, LOWEST_EXPONENT * reg, None, out=exponent)
        exponent *= 1 / reg
        xp.exp(exponent, out=exponent)
        self.reg, self.f, self.g, self.unit = reg, f, g + lift, exp(-HEADROOM)
        return self.at(-lift.clip(max=ROAMING / 2 * reg) / reg)

    def at(self, y: Array) -> Point:
        """Two products with the kernel: all the work of one Sinkhorn iteration."""
        v = self.target * self.xp.exp(y)
        row_sums = self.kernel @ v.mT * self.unit
        u = self.source / row_sums
        received = u.mT @ self.kernel * self.unit * v
        dual = self.target @ y.mT - self.source.mT @ self.xp.log(row_sums)
        return Point(y, u, v, received, dual, abs(received - self.target).sum(axis=-1, keepdims=True))

    def move(self, point: Point, step: Array) -> Point:
        """Take a step. In a batch, the problems that are solved stay where they are."""
        return self.at(point.y + step.clip(-LONGEST_STEP, LONGEST_STEP) * (point.error > self.tol))

    def prices(self, point: Point) -> Array:
        return self.g + self.reg * point.y

    def plan(self, u: Array, v: Array) -> Array:
        """u * K * v, written over the kernel."""
        plan = self.kernel
        if self.unit != 1:
            plan *= self.unit  # the clipped entries underflow to 0, as they should
        plan *= u
        plan *= v
        return plan


def sinkhorn_step(stage: Stage, point: Point) -> Array:
    """The change in y that makes the columns fit."""
    return stage.xp.log(stage.target / point.received).clip(-LONGEST_STEP, LONGEST_STEP)


def is_uphill(before: Point, after: Point) -> Array:
    """Whether the dual rose, as far as float64 can tell."""
    return after.dual >= before.dual - 1e-15 * (1 + abs(before.dual) + abs(before.y).max())


def anderson_steps(stage: Stage, point: Point) -> Iterator[Point]:
    """Mix the last few Sinkhorn steps so that their errors cancel. If the dual drops, take the plain step."""
    xp, weight = stage.xp, stage.target**0.5
    # From each step to the next: how far its end point moved, and how the step itself changed.
    moves, changes = (xp.concatenate([0 * weight] * MEMORY, axis=-2) for _ in range(2))
    identity = xp.eye(MEMORY, dtype=weight.dtype, device=weight.device)
    step, slot = sinkhorn_step(stage, point), 0
    while True:
        gram = changes @ changes.mT  # least squares, damped because rows may be alike or still 0
        mix = xp.linalg.solve(gram + identity * (1e-10 * gram + 1e-200), changes @ (weight * step).mT)
        new = stage.move(point, step - mix.mT @ moves)
        rose = is_uphill(point, new)
        if not rose.all():
            new = stage.move(point, xp.where(rose, new.y - point.y, step))
            moves, changes = moves * rose, changes * rose
        new_step = sinkhorn_step(stage, new)
        moves[..., slot : slot + 1, :] = new.y + new_step - point.y - step
        changes[..., slot : slot + 1, :] = weight * (new_step - step)
        point, step, slot = new, new_step, (slot + 1) % MEMORY
        yield point


def curvature(stage: Stage, point: Point, damping: Array) -> Array:
    """Minus the dual's second derivatives in y, with row j divided by target j, and damped."""
    root = stage.kernel * (point.u / stage.source**0.5)
    root *= point.v * stage.unit
    stage.xp.clip(root, 1e-75, None, out=root)  # products of smaller numbers would be subnormal
    matrix = root.mT @ root
    matrix /= -stage.target.mT
    # Each row adds up to 0. A diagonal found from that rule keeps the digits that a subtraction would lose.
    j = stage.xp.arange(matrix.shape[-1])
    matrix[..., j, j] = 0
    matrix[..., j, j] = damping[..., 0] - (1 + 1e-14) * matrix.sum(axis=-1)
    return matrix


def newton_steps(stage: Stage, point: Point) -> Iterator[Point]:
    """Step to the top of the dual's quadratic model, and shorten the step until the dual really rises."""
    xp, caution = stage.xp, 0.1 + 0 * point.error
    while True:
        slope = 1 - point.received / stage.target
        step = xp.linalg.solve(curvature(stage, point, caution * point.error + 1e-15), slope.mT).mT
        step, caution = step.clip(-LONGEST_STEP, LONGEST_STEP), caution / 4
        for _ in range(12):
            new = stage.move(point, step)
            rose = is_uphill(point, new)
            if rose.all():
                break
            step, caution = xp.where(rose, step, step / 3), xp.where(rose, caution, caution * 4)
        point, caution = stage.move(new, sinkhorn_step(stage, new)), caution.clip(1e-4, 1e4)
        yield point


def climb(stage: Stage, point: Point, tol: float, budget: int, stalled: bool) -> tuple[Point, int, bool]:
    """Ascend until the error is within `tol`, or within the final tolerance if progress stalls on the way."""
    # A Newton step costs about as much as this many Sinkhorn steps, several times over.
    patience = 5 + point.y.shape[-1] // 4
    steps = (newton_steps if stalled else anderson_steps)(stage, point)
    error = float(point.error.max())
    spent, milestone, milestone_at = 1, error, 1
    while error > (stage.tol if stalled else tol) and spent < budget:
        point, spent = next(steps), spent + 1
        error = float(point.error.max())
        if error < milestone / 10:
            milestone, milestone_at = error, spent
        elif not stalled and spent - milestone_at > patience:
            steps, stalled = newton_steps(stage, point), True
        if abs(point.y).max() > ROAMING:
            point = stage.absorb(stage.prices(point), stage.reg)
            steps = (newton_steps if stalled else anderson_steps)(stage, point)
            error = float(point.error.max())
    return point, spent, stalled


def cool(stage: Stage, reg: float, spread: float, budget: int) -> tuple[Point, int]:
    """Climb at each λ of a falling series that ends with `reg`, starting from the prices found so far."""
    journey = max(spread / FIRST_STAGE / reg, 1)
    count = ceil(log(journey) / log(COOLING))
    regs = [reg * journey ** (k / count) for k in range(count, 0, -1)]
    tol = stage.tol if spread > SHARP * reg else max(LOOSE, stage.tol)
    point, last, spent, stalled = stage.begin(reg * journey), None, 0, False
    for now, then in pairwise([*regs, reg]):
        if spent < budget - 1:
            point, steps, stalled = climb(stage, point, tol, budget - 1 - spent, stalled)
            spent += steps
        # Prices change almost in proportion to λ, so two stages predict the next.
        g = stage.prices(point)
        point, last = stage.absorb(g if last is None else g + (g - last) * then / now, then), g
    point, steps, _ = climb(stage, point, stage.tol, budget - spent, stalled)
    return point, spent + steps


class Solution(NamedTuple):
    plan: Array
    f: Array
    g: Array
    sent: Array
    received: Array
    error: Array
    iterations: int


def solve(xp: Any, costs: Array, source: Array, target: Array, spread: float, settings: Settings) -> Solution:
    """The costs lie between 0 and `spread`, except on routes that no plan needs. The totals are equal.

    The caller must check `error`: the iterations may have run out.
    """
    if costs.shape[-1] > costs.shape[-2]:  # keep y, and so Newton's matrix, on the smaller side
        plan, g, f, received, sent, error, spent = solve(xp, costs.mT, target.mT, source.mT, spread, settings)
        return Solution(plan.mT, f.mT, g.mT, sent.mT, received.mT, error, spent)

    reg, tol, max_iter = settings
    mass = source.sum(axis=-2, keepdims=True)
    stage = Stage(xp, costs, source / mass, target / mass, MARGIN * tol)
    point, spent = cool(stage, reg, spread, max_iter)
    # Back to the true weights. Each side takes the root of the mass, so that neither leaves float64.
    u = point.u * (source / mass**0.5 / stage.source)
    v = point.v * (target / mass**0.5 / stage.target)
    f, g = stage.f + reg * xp.log(u), stage.g + reg * xp.log(v)
    return Solution(
        stage.plan(u, v), f, g, source, point.received / stage.target * target, point.error, spent
    )
