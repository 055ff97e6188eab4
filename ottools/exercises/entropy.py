"""Exercises of lesson 04."""

import numpy as np

from ottools.exercises.checker import Exercise


def entropic_objective(cost_matrix: np.ndarray, plan: np.ndarray, reg: float) -> float:
    used = plan[plan > 0]  # 0 log 0 counts as 0
    return (cost_matrix * plan).sum() + reg * (used * np.log(used)).sum()


def softmin_shares(costs: np.ndarray, reg: float) -> np.ndarray:
    weights = np.exp(-costs / reg)
    return weights / weights.sum()


def independent_plan(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    return np.outer(source, target) / source.sum()


def reg_for_budget(source: np.ndarray, target: np.ndarray, budget: float) -> float:
    return budget / (source.sum() * np.log(min(len(source), len(target))))


EXERCISES = [
    Exercise(
        entropic_objective,
        hints=[
            "There are two terms: the cost from lesson 01, and λ times Σ P log P. What should an empty "
            "route add to the second?",
            "0 log 0 counts as 0, but NumPy makes it NaN. `plan[plan > 0]` picks the entries whose "
            "logarithm exists.",
            "With `used = plan[plan > 0]`, the sum is `(used * np.log(used)).sum()`. Give it its weight, "
            "and add the cost.",
        ],
        mistakes={
            "log of zero": (
                lambda costs, plan, reg: (costs * plan).sum() + reg * (plan * np.log(plan)).sum(),
                "NumPy makes 0 · log 0 into NaN. Leave the zeros out of that sum.",
            ),
            "no λ": (
                lambda costs, plan, reg: entropic_objective(costs, plan, 1),
                "Σ P log P needs its weight λ.",
            ),
            "subtracted": (
                lambda costs, plan, reg: entropic_objective(costs, plan, -reg),
                "Σ P log P is added, not subtracted.",
            ),
            "base 2": (
                lambda costs, plan, reg: entropic_objective(costs, plan, reg / np.log(2)),
                "Use the natural logarithm, `np.log`.",
            ),
        },
        vary=lambda case: [
            case,
            case | {"plan": case["plan"] * (case["cost_matrix"] > np.median(case["cost_matrix"]))},
        ],
    ),
    Exercise(
        softmin_shares,
        hints=[
            "Each route gets a weight that falls as its cost rises. How do weights become shares of one "
            "tonne?",
            "The weight of a route is exp(−cost/λ), and `np.exp` gives them all at once. Divide them by "
            "their sum.",
        ],
        mistakes={
            "sign of the exponent": (
                lambda costs, reg: softmin_shares(-costs, reg),
                "The dearest route gets most: check the exponent's sign.",
            ),
            "no λ": (lambda costs, reg: softmin_shares(costs, 1), "You have left out λ."),
            "times λ": (
                lambda costs, reg: softmin_shares(costs, 1 / reg),
                "Divide the costs by λ; you multiply.",
            ),
            "not normalised": (lambda costs, reg: np.exp(-costs / reg), "The shares should add up to 1."),
        },
        vary=lambda case: [case | {"costs": case["cost_matrix"][0]}],
    ),
    Exercise(
        independent_plan,
        hints=[
            "Every factory splits its supply in the same proportions. What share of the whole demand "
            "belongs to site j?",
            "`np.outer(source, target)` holds every supply times every demand. What do its rows add up to, "
            "and what should they?",
            "Row i of that matrix adds up to `source[i]` times the total mass. One division repairs all the "
            "rows.",
        ],
        mistakes={
            "not divided": (np.outer, "That is right only if the total is 1. Divide by the total mass."),
            "divided twice": (
                lambda r, c: np.outer(r, c) / r.sum() ** 2,
                "Your plan adds up to 1. Divide by the total mass only once.",
            ),
        },
    ),
    Exercise(
        reg_for_budget,
        hints=[
            "Find the bound on the extra cost, just above. Which of its quantities do you know, and which "
            "is asked for?",
            "Set λ · M · log(min(n, m)) equal to the budget, and solve for λ. M is the total of `source`, "
            "and n and m are the lengths of the two vectors.",
        ],
        mistakes={
            "no mass": (
                lambda r, c, budget: reg_for_budget(r, c, budget) * r.sum(),
                "The budget is for the whole mass, so M belongs in the formula.",
            ),
            "larger side": (
                lambda r, c, budget: budget / (r.sum() * np.log(max(len(r), len(c)))),
                "The bound uses the smaller of n and m.",
            ),
            "no logarithm": (
                lambda r, c, budget: budget / (r.sum() * min(len(r), len(c))),
                "The bound holds the logarithm of min(n, m).",
            ),
        },
        vary=lambda case: [case | {"budget": 5.0 * case["m"]}] * (case["n"] > 1),
    ),
]
