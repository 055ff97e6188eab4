"""Exercises of lesson 14."""

import numpy as np

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def absorbed_kernel(cost_matrix: np.ndarray, g: np.ndarray, reg: float) -> np.ndarray:
    f = (cost_matrix - g).min(axis=1)
    return np.exp((f[:, None] + g - cost_matrix) / reg)


def predict_prices(regs: np.ndarray, prices: np.ndarray, reg: float) -> np.ndarray:
    slope = (prices[1] - prices[0]) / (regs[1] - regs[0])
    return prices[1] + slope * (reg - regs[1])


def anderson_mix(points: np.ndarray, steps: np.ndarray) -> np.ndarray:
    change = steps[1] - steps[0]
    t = steps[1] @ change / (change @ change)
    return t * (points[0] + steps[0]) + (1 - t) * (points[1] + steps[1])


def curvature_matrix(plan: np.ndarray) -> np.ndarray:
    links = plan.T @ (plan / plan.sum(axis=1)[:, None])
    return np.diag(plan.sum(axis=0)) - links


def _with_two_steps(case: Case) -> list[Case]:
    points, steps = np.array([case["g"], case["v"]]), np.array([case["v"] - 2, case["g"] / 4])
    return [
        {
            "regs": case["reg"] * np.array([20, 4]),
            "reg": case["reg"],
            "prices": points,
            "points": points,
            "steps": steps,
        }
    ]


EXERCISES = [
    Exercise(
        absorbed_kernel,
        "The largest exponent in row i is 0 when f_i is the smallest of C_ij − g_j.",
        {
            "f is missing. Choose it so that each row's largest exponent is 0.": lambda C, g, reg: np.exp(
                (g - C) / reg
            ),
            "exp leaves float64 before you divide. Subtract inside the exponent.": lambda C, g, reg: (
                (K := np.exp((g - C) / reg)) / K.max(axis=1, keepdims=True)
            ),
            "Each row needs its own f.": lambda C, g, reg: np.exp((g - C - (g - C).max()) / reg),
        },
        vary=lambda case: [case, case | {"reg": 1e-4}],
    ),
    Exercise(
        predict_prices,
        "The line's slope is the change in the prices over the change in λ.",
        {
            "Those are the last stage's prices. Go on along the line.": lambda regs, prices, reg: prices[1],
            "That repeats the whole of the last change. λ now moves by less.": lambda regs, prices, reg: (
                2 * prices[1] - prices[0]
            ),
            "That is the line's value at λ = 0.": lambda regs, prices, reg: predict_prices(regs, prices, 0),
        },
        vary=_with_two_steps,
    ),
    Exercise(
        anderson_mix,
        "With d = s¹ − s⁰, the mixed step is s¹ − t d. It is shortest at t = (s¹ · d) / (d · d).",
        {
            "That is the mixed point. Take its step too.": lambda g, s: anderson_mix(g - s, s),
            "t belongs to the older point, and 1 − t to the newer.": lambda g, s: (
                (g + s).sum(0) - anderson_mix(g, s)
            ),
            "That is the plain step from the newer point.": lambda g, s: g[1] + s[1],
        },
        vary=_with_two_steps,
    ),
    Exercise(
        curvature_matrix,
        "Divide each row of the plan by its sum. Then the sum over i is one matrix product with `plan.T`.",
        {
            "Each term of the sum is divided by r_i.": lambda P: np.diag(P.sum(0)) - P.T @ P,
            "That is only the diagonal term.": lambda P: np.diag(P.sum(0)),
            "The column sums are missing from the diagonal.": lambda P: (
                curvature_matrix(P) - np.diag(P.sum(0))
            ),
        },
    ),
]
