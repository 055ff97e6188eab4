"""Exercises of lesson 05."""

import numpy as np

from ottools.exercises.checker import Exercise


def plan_from_prices(cost_matrix: np.ndarray, f: np.ndarray, g: np.ndarray, reg: float) -> np.ndarray:
    return np.exp((f[:, None] + g - cost_matrix) / reg)


def gibbs_kernel(cost_matrix: np.ndarray, reg: float) -> np.ndarray:
    return np.exp(-cost_matrix / reg)


def scaled_plan(u: np.ndarray, kernel: np.ndarray, v: np.ndarray) -> np.ndarray:
    return u[:, None] * kernel * v


def dual_value(
    cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray, f: np.ndarray, g: np.ndarray, reg: float
) -> float:
    plan = np.exp((f[:, None] + g - cost_matrix) / reg)
    return f @ source + g @ target - reg * (plan.sum() - source.sum())


EXERCISES = [
    Exercise(
        plan_from_prices,
        hints=[
            "Read equation (2) for one route. Which three numbers meet in its exponent, and what divides "
            "them?",
            "`f[:, None]` stands f on end, so `f[:, None] + g` is the n × m matrix of all the sums `f[i] + "
            "g[j]`.",
            "Subtract the costs from that matrix, divide the whole of it by `reg`, and take `np.exp`.",
        ],
        mistakes={
            "no λ": (lambda costs, f, g, reg: plan_from_prices(costs, f, g, 1), "You have left out λ."),
            "sign of the exponent": (
                lambda costs, f, g, reg: plan_from_prices(costs, f, g, -reg),
                "The exponent has the wrong sign.",
            ),
            "prices not divided": (
                lambda costs, f, g, reg: np.exp(f[:, None] + g - costs / reg),
                "λ divides the prices too, not only the costs.",
            ),
            "minus 1": (
                lambda costs, f, g, reg: plan_from_prices(costs, f - reg, g, reg),
                "The −1 is already inside f.",
            ),
        },
    ),
    Exercise(
        gibbs_kernel,
        hints=[
            "K is the part of equation (2) that holds no prices. What is left if f and g are 0?",
            "Each entry is e to the power of minus its cost over λ. `np.exp` works entry by entry, so you "
            "need no loop.",
        ],
        mistakes={
            "sign of the exponent": (
                lambda costs, reg: np.exp(costs / reg),
                "A dearer route should get a smaller entry: check the sign.",
            ),
            "no λ": (lambda costs, reg: np.exp(-costs), "You have left out λ."),
            "times λ": (lambda costs, reg: np.exp(-costs * reg), "Divide by λ; you multiply."),
            "λ outside": (lambda costs, reg: np.exp(-costs) / reg, "λ belongs inside the exponential."),
        },
    ),
    Exercise(
        scaled_plan,
        hints=[
            "Entry (i, j) of the result is a product of three numbers. Which three?",
            "A vector lines up with the last axis, so `kernel * v` scales the columns. For the rows, a "
            "vector must stand on end, as `f[:, None]` did.",
        ],
        mistakes={
            "added up": (
                lambda u, k, v: u @ k @ v,
                "`u @ kernel @ v` adds all the entries up. Keep them apart with `*`.",
            ),
            "rows only": (lambda u, k, v: u[:, None] * k, "The columns are not scaled yet."),
            "row sums": (lambda u, k, v: u * (k @ v), "Those are the plan's row sums. We want its entries."),
        },
    ),
    Exercise(
        dual_value,
        hints=[
            "Equation (4) has two parts: the haulier's income from lesson 03, and a charge for shipping "
            "more than M.",
            "Build the plan of these prices, as in the first exercise. It ships `plan.sum()` in all, and M "
            "is `source.sum()`.",
            "The income is `f @ source + g @ target`. From it, subtract λ times the amount by which the "
            "plan's total exceeds M.",
        ],
        mistakes={
            "income only": (
                lambda costs, r, c, f, g, reg: f @ r + g @ c,
                "That is the income alone. The last term is missing.",
            ),
            "no constant": (
                lambda costs, r, c, f, g, reg: dual_value(costs, r, c, f, g, reg) - reg * r.sum(),
                "The constant λM is missing.",
            ),
            "no λ": (
                lambda costs, r, c, f, g, reg: (
                    f @ r + g @ c - plan_from_prices(costs, f, g, reg).sum() + r.sum()
                ),
                "The last term needs its factor λ.",
            ),
        },
    ),
]
