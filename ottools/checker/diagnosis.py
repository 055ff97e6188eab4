"""Naming a mistake. A diagnosis must hold on every case, since on one it may be a coincidence."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from ottools.checker.attempt import Attempt, Function, attempt
from ottools.checker.cases import Case
from ottools.checker.compare import as_numbers, same

Trial = tuple[Case, Attempt, Attempt]  # a case, the learner's attempt on it, and the solution's


class Trials:
    """The failed trial and then the others, which are run only while some diagnosis still fits."""

    def __init__(self, failed: Trial, passed: list[Trial], untried: Iterable[Trial]) -> None:
        self.done, self.untried = [failed, *passed], iter(untried)

    def __iter__(self) -> Iterator[Trial]:
        yield from self.done
        for trial in self.untried:
            self.done.append(trial)
            yield trial

    def show(self, mistake: Function) -> bool:
        """Whether the answer returns what the mistake does wherever that runs, and is once wrong with it."""
        seen = False
        for case, yours, expected in self:
            wrong = attempt(mistake, case)
            if wrong.error is None:
                if not same(yours.value, wrong.value):
                    return False
                seen = seen or not same(yours.value, expected.value)
        return seen

    def pattern(self) -> str:
        """How the results stand to the expected ones, if that is always the same way."""
        case, yours, expected = self.done[0]
        got, wanted = as_numbers(yours.value), as_numbers(expected.value)
        if got is None or wanted is None or wanted.dtype == bool:
            return ""
        if same(got, wanted):  # the values are right, and only their form is at fault
            return ""
        with np.errstate(all="ignore"):
            factor = got.sum() / wanted.sum()
        if self._always(lambda x, _: -x):
            return "The size is right, but the sign is not."
        if "reg" in case and any(self._always(lambda x, c, k=k: x * c["reg"] ** k) for k in (1, -1)):
            return "Your result is off by exactly a factor of λ."
        if wanted.ndim == 2 and self._always(lambda x, _: x.T):
            return "Your result is transposed: its rows should be its columns."
        if self._always(lambda x, _: x, tolerance=0.02):
            return "It is close. Do you round, or add a small number that is not small enough?"
        if 0 < abs(factor) < np.inf and self._always(lambda x, _: factor * x):
            return f"Your result is always {factor:.4g} times the expected one."
        return ""

    def _always(self, change: Callable[..., Any], tolerance: float = 1e-6) -> bool:
        return all(
            same(yours.value, change(as_numbers(expected.value), case), tolerance)
            for case, yours, expected in self
        )
