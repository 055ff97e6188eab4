"""Exercises of lesson 11."""

from collections.abc import Callable

import numpy as np
from scipy.special import xlogy

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case, Formula


def kl_form(cost_matrix: np.ndarray, plan: np.ndarray, reg: float) -> float:
    independent = np.outer(plan.sum(axis=1), plan.sum(axis=0))
    return (cost_matrix * plan).sum() + reg * xlogy(plan, plan / independent).sum()


def debiased(measure: "Callable", x: np.ndarray, y: np.ndarray) -> float:
    return measure(x, y) - measure(x, x) / 2 - measure(y, y) / 2


def sorted_cost(x: np.ndarray, y: np.ndarray) -> float:
    return ((np.sort(x) - np.sort(y)) ** 2).mean()


def _in_shares(case: Case) -> list[Case]:
    with_a_gap = case["plan"].copy()
    if case["n"] > 1:  # a lone row must keep its entries, or a weight would be 0
        with_a_gap[case["m"] % case["n"], case["n"] % case["m"]] = 0
    return [case | {"plan": plan / plan.sum()} for plan in (case["plan"], with_a_gap)]


def _with_measures(case: Case) -> list[Case]:
    on_a_line = Formula("lambda x, y: np.abs(x[:, None] - y).mean()")
    on_a_map = Formula("lambda x, y: (x @ y.T).max()")
    return [
        {"measure": on_a_line, "x": case["f"], "y": case["g"]},
        {"measure": on_a_map, "x": case["source_xy"], "y": case["target_xy"]},
    ]


EXERCISES = [
    Exercise(
        kl_form,
        hints=[
            "T is the cost, plus λ times a sum that compares the plan with the independent plan. Which "
            "weights does that plan have?",
            "They are the plan's own row and column sums. The total is 1, so `np.outer` of the two is the "
            "independent plan.",
            "`xlogy(a, b)` is a log b, and is 0 where a is 0. Use it with the plan for a, and the ratio of "
            "the two plans for b.",
        ],
        mistakes={
            "objective": (
                lambda C, P, reg: (C * P + reg * xlogy(P, P)).sum(),
                "That is the objective. Divide by r_i c_j inside the log.",
            ),
            "no λ": (lambda C, P, reg: kl_form(C, P, 1), "The second term is multiplied by λ."),
            "no cost": (lambda C, P, reg: kl_form(0 * C, P, reg), "Add the cost ⟨C, P⟩."),
            "log of zero": (
                lambda C, P, reg: (C * P + reg * P * np.log(P / np.outer(P.sum(1), P.sum(0)))).sum(),
                "An empty route gives 0 × log 0. Use `xlogy`.",
            ),
        },
        vary=_in_shares,
    ),
    Exercise(
        debiased,
        hints=[
            "A cloud does not score 0 against itself. What must be taken from `measure(x, y)` so that the "
            "result is 0 when y is x?",
            "Call `measure` three times: on x and y, on x and x, and on y and y. The last two each count "
            "for half.",
        ],
        mistakes={
            "whole terms": (
                lambda T, x, y: T(x, y) - T(x, x) - T(y, y),
                "Subtract half of each, not the whole.",
            ),
            "no term for y": (lambda T, x, y: T(x, y) - T(x, x) / 2, "y has its own term too."),
            "x only": (
                lambda T, x, y: T(x, y) - T(x, x),
                "Take half from each cloud, so that x and y play the same part.",
            ),
        },
        vary=_with_measures,
    ),
    Exercise(
        sorted_cost,
        hints=[
            "On a line, the cheapest plan has no crossed routes. So where does the smallest point of x go?",
            "`np.sort` returns a sorted copy, which lines up each point with its partner.",
            "A pair costs the square of its gap, and carries the weight 1/n. So you need a mean over the "
            "pairs.",
        ],
        mistakes={
            "unsorted": (lambda x, y: ((x - y) ** 2).mean(), "Sort both clouds first."),
            "sum": (lambda x, y: len(x) * sorted_cost(x, y), "Each point has the weight 1/n: take the mean."),
            "root": (lambda x, y: sorted_cost(x, y) ** 0.5, "Leave out the root."),
            "plain distance": (
                lambda x, y: np.abs(np.sort(x) - np.sort(y)).mean(),
                "The cost is the squared distance.",
            ),
        },
        vary=lambda case: [{"x": case["g"], "y": case["v"]}, {"x": case["u"], "y": 3 * case["f"]}],
    ),
]
