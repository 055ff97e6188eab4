"""The checks on what an explorer is given, and scales that suit a problem."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ottools.explorers.controls import power_of_ten
from ottools.problem import Problem, check_problem
from ottools.scenes.table import MAX_PLACES, check_drawable
from ottools.solvers.reduction import reduce

BY_HAND = 6  # places on each side, for explorers with a control for each place or route


def accept(problem: Problem, limit: int = MAX_PLACES) -> Problem:
    """The problem, once we know that it can be drawn and has a feasible plan."""
    check_drawable(problem, limit)
    reduce(check_problem(*problem.arrays))
    return problem


def cost_unit(problem: Problem) -> float:
    """A round number as large as the cost differences that matter. It sets the range of λ."""
    return power_of_ten(float(reduce(check_problem(*problem.arrays)).spread))


def places(problem: Problem, symbols: str) -> list[tuple[str, str, str]]:
    """A name, a label and a colour for each source's control, and then for each target's."""
    sides = zip(symbols, (problem.source_names, problem.target_names), ("supply", "demand"), strict=True)
    return [
        (f"{symbol}{k}", f"{symbol} at {name}", colour)
        for symbol, names, colour in sides
        for k, name in enumerate(names)
    ]


def stacked(values: Any, ndim: int, complaint: str) -> NDArray[np.float64]:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(complaint) from None
    if array.ndim != ndim or not array.size or not np.isfinite(array).all():
        raise ValueError(complaint)
    return array
