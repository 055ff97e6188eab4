"""Exercises of lessons 00 and 01."""

from collections.abc import Iterator

import numpy as np

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def total_stock(source: "np.ndarray") -> float:
    return source.sum()


def amounts_sent(plan: np.ndarray) -> np.ndarray:
    return plan.sum(axis=1)


def is_feasible(plan: np.ndarray, source: np.ndarray, target: np.ndarray) -> bool:
    rows_fit = np.allclose(plan.sum(axis=1), source)
    columns_fit = np.allclose(plan.sum(axis=0), target)
    return bool(rows_fit and columns_fit and (plan >= 0).all())


def plan_cost(cost_matrix: np.ndarray, plan: np.ndarray) -> float:
    return (cost_matrix * plan).sum()


def two_shops() -> list[list[int]]:
    # Each shop serves its own town for nothing, and town C takes what is left.
    return [[1000, 0, 800], [0, 1000, 200]]


def normalise(plan: np.ndarray) -> np.ndarray:
    return plan / plan.sum()


def _plans_good_and_bad(case: Case) -> Iterator[Case]:
    plan, source, target = case["plan"], case["source"], case["target"]
    yield case
    yield case | {"plan": plan / 2}
    yield case | {"plan": plan * 2}
    along_a_row = np.zeros_like(plan)
    along_a_row[0, :2] = 1, -1
    yield case | {"plan": plan + along_a_row}
    if len(plan) > 1:
        down_a_column = np.zeros_like(plan)
        down_a_column[:2, 0] = 1, -1
        yield case | {"plan": plan + down_a_column}
        swap = np.outer(down_a_column[:, 0], along_a_row[0])
        yield case | {"plan": plan - (plan[0, 0] + 2) * swap}
        yield case | {"plan": plan - min(plan[0, 0], plan[1, 1]) * swap}
    yield case | {"plan": plan * 0.1, "source": source / 10, "target": target / 10}


def _judge_two_shops(plan: np.ndarray, _: Case) -> str | None:
    if (plan < 0).any():
        return "An amount cannot be negative."
    if not np.allclose(plan.sum(axis=1), [1800, 1200]):
        return f"Your shops send {plan.sum(axis=1).tolist()} packs, and they hold [1800, 1200]."
    if not np.allclose(plan.sum(axis=0), 1000):
        return f"The towns receive {plan.sum(axis=0).tolist()} packs, and each wants 1000."
    if not np.allclose(plan.diagonal(), 1000):
        return f"That plan is feasible, and costs {plan.sum() - plan.trace():,g}. There is a cheaper one."
    return None


EXERCISES = [
    Exercise(
        total_stock,
        "An array has a method that adds up its entries: `source.sum()`. Remember to `return` it.",
        {"That is how many shops there are. We want how many packs they hold.": len},
    ),
    Exercise(
        amounts_sent,
        "Shop i sends everything in row i. `plan.sum(axis=k)` makes axis k disappear; keep the shops' axis.",
        {
            "Those are the column sums: which axis runs along a row?": lambda plan: plan.sum(axis=0),
            "That is the grand total. Give `sum` an `axis`.": lambda plan: plan.sum(),
        },
    ),
    Exercise(
        is_feasible,
        "There are three conditions. Compare sums with `np.allclose`, and join the three with `and`.",
        {
            "The sums fit, but can a shop send a negative amount?": lambda plan, r, c: (
                np.allclose(plan.sum(1), r) and np.allclose(plan.sum(0), c)
            ),
            "You check what the shops send, but not what the towns receive.": lambda plan, r, c: (
                np.allclose(plan.sum(1), r) and (plan >= 0).all()
            ),
            "You check what the towns receive, but not what the shops send.": lambda plan, r, c: (
                np.allclose(plan.sum(0), c) and (plan >= 0).all()
            ),
            "A sum that is too small is wrong too. Take the size of the difference.": lambda plan, r, c: (
                (plan.sum(1) - r < 1e-6).all() and (plan.sum(0) - c < 1e-6).all() and (plan >= 0).all()
            ),
            "An unused route carries 0, and that is allowed.": lambda plan, r, c: (
                np.allclose(plan.sum(1), r) and np.allclose(plan.sum(0), c) and (plan > 0).all()
            ),
            "`==` is too strict for floats: 0.1 + 0.2 != 0.3. Use `np.allclose`.": lambda plan, r, c: (
                (plan.sum(1) == r).all() and (plan.sum(0) == c).all() and (plan >= 0).all()
            ),
        },
        vary=_plans_good_and_bad,
    ),
    Exercise(
        plan_cost,
        "Multiply the two matrices entry by entry, with `*`, and add everything up.",
        {
            "Those are the costs of the single routes. Add them up.": lambda costs, plan: costs * plan,
            "`@` pairs each cost with other routes' amounts. Use `*`.": lambda costs, plan: (
                costs @ plan.T
            ).sum(),
            "You have left out the amounts.": lambda costs, plan: costs.sum(),
            "That is the cost per pack. We want the total.": lambda costs, plan: np.average(
                costs, weights=plan
            ),
        },
    ),
    Exercise(
        two_shops,
        "Local sales are free, so make all you can. What has each shop left, and who still wants some?",
        {"Rows are shops, and columns are towns.": lambda: np.transpose(two_shops())},
        judge=_judge_two_shops,
    ),
    Exercise(
        normalise,
        "Divide every entry by the same number: the total amount shipped.",
        {
            "Each of your rows adds up to 1. The whole matrix should.": lambda plan: (
                plan / plan.sum(1)[:, None]
            ),
            "Each of your columns adds up to 1. The whole matrix should.": lambda plan: plan / plan.sum(0),
            "Your largest entry is 1. The sum of the entries should be.": lambda plan: plan / plan.max(),
        },
    ),
]
