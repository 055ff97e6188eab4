"""Naming a mistake. A diagnosis must hold on every case, since on one it may be a coincidence."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ottools.exercises.checker.attempt import Attempt, Function, attempt
from ottools.exercises.checker.cases import Case
from ottools.exercises.checker.compare import as_numbers, same

Trial = tuple[Case, Attempt, Any]  # a case, the learner's attempt on it, and the expected value


def makes_mistake(trials: list[Trial], mistake: Function) -> bool:
    """Whether the answer returns what the mistake does, wherever that runs, and is at least once wrong."""
    seen = False
    for case, yours, expected in trials:
        wrong = attempt(mistake, case)
        if wrong.error is None:
            if not same(yours.value, wrong.value):
                return False
            seen = seen or not same(yours.value, expected)
    return seen


def pattern(trials: list[Trial]) -> str:
    """How the results stand to the expected ones, if that is always the same way."""
    results = [(case, as_numbers(yours.value), as_numbers(expected)) for case, yours, expected in trials]
    if any(got is None or wanted is None or wanted.dtype == bool for _, got, wanted in results):
        return ""

    def always(change: Callable[[Any, Case], Any], tolerance: float = 1e-6) -> bool:
        return all(same(got, change(wanted, case), tolerance) for case, got, wanted in results)

    case, got, wanted = results[0]
    with np.errstate(all="ignore"):
        factor = got.sum() / wanted.sum()
    if always(lambda x, _: -x):
        return "The size is right, but the sign is not."
    if "reg" in case and (always(lambda x, c: x * c["reg"]) or always(lambda x, c: x / c["reg"])):
        return "Your result is off by exactly a factor of λ."
    if wanted.ndim == 2 and always(lambda x, _: x.T):
        return "Your result is transposed: its rows should be its columns."
    if always(lambda x, _: x, tolerance=0.02):
        return "It is close. Do you round, or add a small number that is not small enough?"
    if 0 < abs(factor) < np.inf and always(lambda x, _: factor * x):
        return f"Your result is always {factor:.4g} times the expected one."
    return ""
