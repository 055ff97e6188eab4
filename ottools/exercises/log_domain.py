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
        "An entry dies when cost / λ passes the limit. Which route gets there first as λ falls?",
        {
            "That is where the last entry dies. The dearest route goes first.": lambda costs, limit: (
                costs.min() / limit
            ),
            "That is 1/λ. Solve cost / λ = limit for λ.": lambda costs, limit: limit / costs.max(),
        },
        vary=lambda case: [case | {"limit": 745 if case["n"] % 2 else 104}],
    ),
    Exercise(
        log_sum_exp,
        "Subtract `x.max()` before `np.exp`, and add it back after `np.log`.",
        {
            "exp has overflowed or underflowed. Take the largest entry out first.": lambda x: np.log(
                np.exp(x).sum()
            ),
            "You took the largest entry out. Add it back.": lambda x: log_sum_exp(x) - x.max(),
            "Take out the largest entry, not the smallest.": lambda x: (
                x.min() + np.log(np.exp(x - x.min()).sum())
            ),
        },
        vary=lambda case: [{"x": case["g"]}, {"x": case["g"] - 1000}, {"x": 2000 * case["g"]}],
    ),
    Exercise(
        update_g,
        "Mirror the update of f. The sum now runs over i, which is axis 0, and f needs `[:, None]`.",
        {
            "Your exponentials leave float64. Keep them inside `logsumexp`.": lambda costs, f, c, reg: (
                reg * np.log(c / np.exp((f[:, None] - costs) / reg).sum(0))
            ),
            "That is log v, and g is λ log v.": lambda costs, f, c, reg: update_g(costs, f, c, reg) / reg,
            "log c needs its factor λ too.": lambda costs, f, c, reg: (
                update_g(costs, f, c, reg) + (1 - reg) * np.log(c)
            ),
            "The term λ log c is missing.": lambda costs, f, c, reg: update_g(costs, f, np.ones_like(c), reg),
        },
        vary=_also_at_tiny_reg,
    ),
    Exercise(
        log_sinkhorn_plan,
        "v = 1 means g = 0. Update f and then g in the loop. At the end take one `np.exp`, of the whole of "
        "(f + g − C)/λ.",
        {
            "You still form the kernel, u or v. Keep to f and g until one last `np.exp`.": sinkhorn_plan,
            "You update g first. That has the same limit, but here we asked for f first.": (
                lambda costs, r, c, reg, k: log_sinkhorn_plan(costs.T, c, r, reg, k).T
            ),
            "The last exponent needs dividing by λ.": lambda costs, r, c, reg, k: (
                log_sinkhorn_plan(costs, r, c, reg, k) ** reg
            ),
        },
        vary=_also_at_tiny_reg,
    ),
]
