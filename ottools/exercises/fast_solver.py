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
            "regs": case["reg"] * np.array([10 * case["n"], 1 + case["m"]]),
            "reg": case["reg"],
            "prices": points,
            "points": points,
            "steps": steps,
        }
    ]


EXERCISES = [
    Exercise(
        absorbed_kernel,
        hints=[
            "An entry is exp((f + g − C)/λ). If the largest entry in a row is 1, what is the largest "
            "exponent there?",
            "It is 0. So `f[i]` must cancel the largest of `g[j] - cost_matrix[i, j]` in its row. Lesson "
            "03's haulier chose her prices in the same way.",
            "f is the minimum of `cost_matrix - g` along each row. Add up the whole exponent before you "
            "take one `np.exp`.",
        ],
        mistakes={
            "no f": (
                lambda C, g, reg: np.exp((g - C) / reg),
                "f is missing. Choose it so that each row's largest exponent is 0.",
            ),
            "divided too late": (
                lambda C, g, reg: (K := np.exp((g - C) / reg)) / K.max(axis=1, keepdims=True),
                "exp leaves float64 before you divide. Subtract inside the exponent.",
            ),
            "one f": (lambda C, g, reg: np.exp((g - C - (g - C).max()) / reg), "Each row needs its own f."),
        },
        vary=lambda case: [case, case | {"reg": 1e-4}],
    ),
    Exercise(
        predict_prices,
        hints=[
            "Think of one price, drawn against λ. You know two points on a straight line, and want a third.",
            "The slope is the change in the prices over the change in λ. NumPy finds it for all the prices "
            "at once.",
            "Start from `prices[1]`, and add the slope times the way from `regs[1]` to `reg`.",
        ],
        mistakes={
            "no prediction": (
                lambda regs, prices, reg: prices[1],
                "Those are the last stage's prices. Go on along the line.",
            ),
            "whole change": (
                lambda regs, prices, reg: 2 * prices[1] - prices[0],
                "That repeats the whole of the last change. λ now moves by less.",
            ),
            "at zero": (
                lambda regs, prices, reg: predict_prices(regs, prices, 0),
                "That is the line's value at λ = 0.",
            ),
        },
        vary=_with_two_steps,
    ),
    Exercise(
        anderson_mix,
        hints=[
            "With d = s¹ − s⁰, the mixed step is s¹ − t d. Write its squared length as a dot product, and "
            "multiply out.",
            "That gives s¹ · s¹ − 2t s¹ · d + t² d · d. Set the derivative in t to 0.",
            "The best t is (s¹ · d) / (d · d). Mix the points and the steps alike, with t for row 0 and 1 − "
            "t for row 1, and add the two mixtures.",
        ],
        mistakes={
            "no step": (lambda g, s: anderson_mix(g - s, s), "That is the mixed point. Take its step too."),
            "t swapped": (
                lambda g, s: (g + s).sum(0) - anderson_mix(g, s),
                "t belongs to the older point, and 1 − t to the newer.",
            ),
            "plain step": (lambda g, s: g[1] + s[1], "That is the plain step from the newer point."),
        },
        vary=_with_two_steps,
    ),
    Exercise(
        curvature_matrix,
        hints=[
            "B has two terms: one on the diagonal alone, and a sum over the sources i. Build them one at a "
            "time.",
            "`np.diag` turns the plan's column sums into the first. In the second, `plan[i, j] * plan[i, "
            "k]` is divided by the sum of row i.",
            "Divide each row of the plan by its sum. Then the sum over i is one matrix product, with "
            "`plan.T` on the left.",
        ],
        mistakes={
            "not divided": (lambda P: np.diag(P.sum(0)) - P.T @ P, "Each term of the sum is divided by r_i."),
            "diagonal only": (lambda P: np.diag(P.sum(0)), "That is only the diagonal term."),
            "no diagonal": (
                lambda P: curvature_matrix(P) - np.diag(P.sum(0)),
                "The column sums are missing from the diagonal.",
            ),
        },
    ),
]
