"""Exercises of lesson 07."""

from collections.abc import Iterator
from itertools import islice, pairwise

import numpy as np

from ottools import examples, textbook
from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case
from ottools.exercises.sinkhorn import sinkhorn_plan


def marginal_error(plan: np.ndarray, source: np.ndarray, target: np.ndarray) -> float:
    rows = np.abs(plan.sum(axis=1) - source).sum()
    columns = np.abs(plan.sum(axis=0) - target).sum()
    return (rows + columns) / source.sum()


def solve_to_tolerance(
    cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray, reg: float, tol: float
) -> np.ndarray:
    kernel = np.exp(-cost_matrix / reg)
    v = np.ones(len(target))
    for _ in range(20_000):
        u = source / (kernel @ v)
        v = target / (kernel.T @ u)
        # The columns have just been repaired, so all of the error is in the rows.
        if np.abs(u * (kernel @ v) - source).sum() <= tol * source.sum():
            return u[:, None] * kernel * v
    raise RuntimeError("The marginals still do not fit.")


def fill_gaps(plan: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    left = source - plan.sum(axis=1)
    wanted = target - plan.sum(axis=0)
    if left.sum() <= 0:
        return plan.copy()
    return plan + np.outer(left, wanted) / left.sum()


def _off_the_mark(case: Case) -> list[Case]:
    """Plans that ship too much here and too little there, and in all too much and too little."""
    plan = case["plan"][::-1, ::-1]
    return [case | {"plan": plan + np.eye(*plan.shape)}, case | {"plan": plan / 2}]


def _easy_and_slow(case: Case) -> Iterator[Case]:
    yield case | {"tol": 1e-6}
    yield case | {"source": case["source"] / 10_000, "target": case["target"] / 10_000, "tol": 1e-4}
    if case["n"] == 1:
        cement = dict(zip(("cost_matrix", "source", "target"), examples.cement().arrays, strict=True))
        yield from (cement | {"reg": 0.05, "tol": tol} for tol in (1e-2, 1e-8))


def _heeds_tol(plans: list[np.ndarray], cases: list[Case]) -> str | None:
    if np.array_equal(plans[-2], plans[-1]):
        rough, fine = (case["tol"] for case in cases[-2:])
        return (
            f"Your plans fit, but on a slow problem you return the same one for tol = {rough:g} as for "
            f"tol = {fine:g}. Stop as soon as the marginal error is at most `tol`."
        )
    return None


def _with_gaps(case: Case) -> list[Case]:
    """Plans with much left to ship, with little left, with one row and column full, and with nothing left."""
    gaps = case["plan"] - case["plan"] // 2
    partly = np.pad(gaps[1:, 1:], [(1, 0), (1, 0)])
    return [case | {"plan": case["plan"] - left} for left in (gaps, gaps / 128, partly, 0)]


def _judge_solver(plan: np.ndarray, case: Case) -> str | None:
    error = marginal_error(plan, case["source"], case["target"])
    if error > 1.001 * case["tol"]:
        return f"Your plan's marginal error is {error:.2g}, above tol = {case['tol']:g}."
    if (plan > 0).all():
        sums = case["cost_matrix"] + case["reg"] * np.log(plan)
        if np.allclose(sums, sums[:, :1] + sums[:1] - sums[0, 0]):
            return None
    return "The sums fit, but this plan is not a scaling of the kernel exp(−C/λ)."


def _stop_on_movement(costs: np.ndarray, r: np.ndarray, c: np.ndarray, reg: float, tol: float) -> np.ndarray:
    plans = pairwise(islice(textbook.half_steps(costs, r, c, reg), 0, None, 2))
    return next(new for old, new in plans if np.abs(new - old).max() < tol * r.sum())


EXERCISES = [
    Exercise(
        marginal_error,
        hints=[
            "How far is each row's sum from its supply, and each column's sum from its demand? Too much and "
            "too little both count.",
            "`np.abs(plan.sum(axis=1) - source).sum()` is the error of the rows. The columns have one too.",
            "Add the two errors, and divide by the mass that ought to be shipped, which the plan's own "
            "total need not equal.",
        ],
        mistakes={
            "errors cancel": (
                lambda plan, r, c: 2 * (plan.sum() - r.sum()) / r.sum(),
                "Too much here and too little there cancel in your sum. Take absolute values first.",
            ),
            "not a share": (
                lambda plan, r, c: marginal_error(plan, r, c) * r.sum(),
                "Divide by the total mass.",
            ),
            "rows only": (lambda plan, r, c: marginal_error(plan, r, plan.sum(0)), "The columns count too."),
            "the plan's total": (
                lambda plan, r, c: marginal_error(plan, r, c) * r.sum() / plan.sum(),
                "Divide by the total supply, `source.sum()`. This plan's own total is not that.",
            ),
            "columns only": (
                lambda plan, r, c: marginal_error(plan, plan.sum(1), c) * plan.sum() / r.sum(),
                "The rows count too.",
            ),
        },
        vary=_off_the_mark,
    ),
    Exercise(
        solve_to_tolerance,
        hints=[
            "This is lesson 06's loop with another way to end. What should be true of the plan when you "
            "stop?",
            "`for plan in iterates(cost_matrix, source, target, reg):` hands you the plan after each "
            "iteration, without end.",
            "Inside that loop, compute `textbook.marginal_error(plan, source, target)`. As soon as it is at "
            "most `tol`, `return` the plan.",
        ],
        mistakes={
            "stops on movement": (
                _stop_on_movement,
                "You stop when the plan moves little. Stop when its sums fit.",
            ),
            "one iteration": (
                lambda costs, r, c, reg, tol: sinkhorn_plan(costs, r, c, reg, 1),
                "Testing only the columns, just after repairing them, always passes.",
            ),
            "too few iterations": (
                lambda costs, r, c, reg, tol: sinkhorn_plan(costs, r, c, reg, 1000),
                "This case needs more than 1,000 iterations.",
            ),
        },
        vary=_easy_and_slow,
        judge=_judge_solver,
        review=_heeds_tol,
        steps=20_000_000,
    ),
    Exercise(
        fill_gaps,
        hints=[
            "What has each source left, and what does each target still want? Those two vectors are a small "
            "transport problem of their own.",
            "With `left = source - plan.sum(axis=1)`, and `wanted` likewise, build their independent plan, "
            "as in lesson 04.",
            "That plan is `np.outer(left, wanted)` over the total that is left. Add it to `plan`, unless "
            "that total is 0, in which case the plan is finished already.",
        ],
        mistakes={
            "0 over 0": (
                lambda plan, r, c: plan + np.outer(r - plan.sum(1), c - plan.sum(0)) / (r.sum() - plan.sum()),
                "If nothing is left, you divide 0 by 0. Treat that case first.",
            ),
            "not divided": (
                lambda plan, r, c: plan + np.outer(r - plan.sum(1), c - plan.sum(0)),
                "Divide the outer product by the total that is left.",
            ),
            "whole mass": (
                lambda plan, r, c: plan + np.outer(r - plan.sum(1), c - plan.sum(0)) / r.sum(),
                "Divide by the total that is left, not by the whole mass.",
            ),
            "correction only": (
                lambda plan, r, c: fill_gaps(plan, r, c) - plan,
                "That is the correction. Add it to the plan.",
            ),
        },
        vary=_with_gaps,
    ),
]
