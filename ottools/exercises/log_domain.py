"""Exercises of lesson 08."""

import numpy as np
from scipy.special import logsumexp

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case
from ottools.exercises.sinkhorn import sinkhorn_plan


def underflow_reg(cost_matrix: np.ndarray, limit: float) -> float:
    return cost_matrix.max() / limit


def log_sum_exp(x: np.ndarray) -> float:
    top = x.max()
    return top + np.log(np.exp(x - top).sum())


def update_g(cost_matrix: np.ndarray, f: np.ndarray, target: np.ndarray, reg: float) -> np.ndarray:
    return reg * np.log(target) - reg * logsumexp((f[:, None] - cost_matrix) / reg, axis=0)


def log_sinkhorn_plan(
    cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray, reg: float, iterations: int
) -> np.ndarray:
    g = np.zeros(len(target))
    for _ in range(iterations):
        f = reg * np.log(source) - reg * logsumexp((g - cost_matrix) / reg, axis=1)
        g = reg * np.log(target) - reg * logsumexp((f[:, None] - cost_matrix) / reg, axis=0)
    return np.exp((f[:, None] + g - cost_matrix) / reg)


def _also_at_tiny_reg(case: Case) -> list[Case]:
    return [case, case | {"reg": 1e-4}]


EXERCISES = [
    Exercise(
        underflow_reg,
        hints=[
            "An entry of the kernel is exp(−cost/λ). As λ falls, which route's exponent reaches the limit "
            "first?",
            "The dearest route dies first, when its cost over λ equals `limit`. Solve that for λ.",
        ],
        mistakes={
            "last entry": (
                lambda costs, limit: costs.min() / limit,
                "That is where the last entry dies. The dearest route goes first.",
            ),
            "upside down": (
                lambda costs, limit: limit / costs.max(),
                "That is 1/λ. Solve cost / λ = limit for λ.",
            ),
        },
        vary=lambda case: [case | {"limit": 745 if case["n"] % 2 else 104}],
    ),
    Exercise(
        log_sum_exp,
        hints=[
            "`np.exp(2000)` overflows. What happens to the log-sum-exp if you subtract the same number from "
            "every entry?",
            "It falls by just that number. So choose a number that leaves no exponent above 0, and one "
            "equal to 0.",
            "Let `top = x.max()`. Apply the plain formula to `x - top`, and then undo the shift.",
        ],
        mistakes={
            "naive": (
                lambda x: np.log(np.exp(x).sum()),
                "exp has overflowed or underflowed. Take the largest entry out first.",
            ),
            "not added back": (
                lambda x: log_sum_exp(x) - x.max(),
                "You took the largest entry out. Add it back.",
            ),
            "smallest out": (
                lambda x: x.min() + np.log(np.exp(x - x.min()).sum()),
                "Take out the largest entry. With any other, an exponential can still overflow.",
            ),
        },
        vary=lambda case: [
            {"x": x} for x in (case["g"], case["g"] - 1000, 2000 * case["g"], np.repeat(case["f"], 2))
        ],
    ),
    Exercise(
        update_g,
        hints=[
            "Take logarithms of v = c / (Kᵀu), and multiply by λ. Remember that g = λ log v and f = λ log u.",
            "Mirror the update of f. The sum now runs over the sources i, and the weights are `target`.",
            "The exponents are `(f[:, None] - cost_matrix) / reg`. Take their `logsumexp` down each column, "
            "subtract it from `np.log(target)`, and do not forget λ.",
        ],
        mistakes={
            "leaves the log domain": (
                lambda costs, f, c, reg: reg * np.log(c / np.exp((f[:, None] - costs) / reg).sum(0)),
                "Your exponentials leave float64. Keep them inside `logsumexp`.",
            ),
            "log v": (
                lambda costs, f, c, reg: update_g(costs, f, c, reg) / reg,
                "That is log v, and g is λ log v.",
            ),
            "log c without λ": (
                lambda costs, f, c, reg: update_g(costs, f, c, reg) + (1 - reg) * np.log(c),
                "log c needs its factor λ too.",
            ),
            "no log c": (
                lambda costs, f, c, reg: update_g(costs, f, np.ones_like(c), reg),
                "The term λ log c is missing.",
            ),
        },
        vary=_also_at_tiny_reg,
    ),
    Exercise(
        log_sinkhorn_plan,
        hints=[
            "Keep the shape of lesson 06's loop, with f and g in place of u and v. If v = 1, what is g = λ "
            "log v?",
            "Start from `g = np.zeros(len(target))`. In the loop, update f as the lesson does, and then g "
            "as in the last exercise.",
            "After the loop, take one `np.exp`, of the whole of (f + g − C)/λ, with f stood on end. Any "
            "earlier `np.exp` would underflow.",
        ],
        mistakes={
            "plain Sinkhorn": (
                sinkhorn_plan,
                "You still form the kernel, u or v. Keep to f and g until one last `np.exp`.",
            ),
            "g first": (
                lambda costs, r, c, reg, k: log_sinkhorn_plan(costs.T, c, r, reg, k).T,
                "You update g first. That has the same limit, but here we asked for f first.",
            ),
            "last exponent": (
                lambda costs, r, c, reg, k: log_sinkhorn_plan(costs, r, c, reg, k) ** reg,
                "The last exponent needs dividing by λ.",
            ),
        },
        vary=_also_at_tiny_reg,
    ),
]
