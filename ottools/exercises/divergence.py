"""Exercises of lesson 11."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def kl_form(cost_matrix: np.ndarray, plan: np.ndarray, reg: float) -> float:
    independent = np.outer(plan.sum(axis=1), plan.sum(axis=0))
    return (cost_matrix * plan).sum() + reg * xlogy(plan, plan / independent).sum()


def debiased(measure: "Callable", x: np.ndarray, y: np.ndarray) -> float:
    return measure(x, y) - measure(x, x) / 2 - measure(y, y) / 2


def sorted_cost(x: np.ndarray, y: np.ndarray) -> float:
    return ((np.sort(x) - np.sort(y)) ** 2).mean()


def _in_shares(case: Case) -> list[Case]:
    with_a_gap = case["plan"].copy()
    with_a_gap[0, 0] *= case["n"] == 1  # a lone row must keep its entries, or a weight would be 0
    return [case | {"plan": plan / plan.sum()} for plan in (case["plan"], with_a_gap)]


class _MeanGap:
    """A measure that can say what it is."""

    def __call__(self, x: np.ndarray, y: np.ndarray) -> float:
        return np.abs(x[:, None] - y).mean()

    def __repr__(self) -> str:
        return "lambda x, y: np.abs(x[:, None] - y).mean()"


EXERCISES = [
    Exercise(
        kl_form,
        "r and c are the plan's own row and column sums. `xlogy(a, b)` is a log b, and is 0 where a is 0.",
        {
            "That is the objective. Divide by r_i c_j inside the log.": lambda C, P, reg: (
                C * P + reg * xlogy(P, P)
            ).sum(),
            "The second term is multiplied by λ.": lambda C, P, reg: kl_form(C, P, 1),
            "Add the cost ⟨C, P⟩.": lambda C, P, reg: kl_form(0 * C, P, reg),
            "An empty route gives 0 × log 0. Use `xlogy`.": lambda C, P, reg: (
                C * P + reg * P * np.log(P / np.outer(P.sum(1), P.sum(0)))
            ).sum(),
        },
        vary=_in_shares,
    ),
    Exercise(
        debiased,
        "Call `measure` three times: on x and y, on x and x, and on y and y.",
        {
            "Subtract half of each, not the whole.": lambda T, x, y: T(x, y) - T(x, x) - T(y, y),
            "y has its own term too.": lambda T, x, y: T(x, y) - T(x, x) / 2,
            "Take half from each cloud, so that x and y play the same part.": lambda T, x, y: (
                T(x, y) - T(x, x)
            ),
        },
        vary=lambda case: [{"measure": _MeanGap(), "x": case["f"], "y": case["g"]}],
    ),
    Exercise(
        sorted_cost,
        "`np.sort` returns a sorted copy. Each pair carries the weight 1/n.",
        {
            "Sort both clouds first.": lambda x, y: ((x - y) ** 2).mean(),
            "Each point has the weight 1/n: take the mean.": lambda x, y: len(x) * sorted_cost(x, y),
            "Leave out the root.": lambda x, y: sorted_cost(x, y) ** 0.5,
            "The cost is the squared distance.": lambda x, y: np.abs(np.sort(x) - np.sort(y)).mean(),
        },
        vary=lambda case: [{"x": case["g"], "y": case["v"]}],
    ),
]
