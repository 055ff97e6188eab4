"""One checker for all exercises. The exercises themselves are in notebooks/material/."""

from ottools.checker.cases import Case, Formula, random_for
from ottools.checker.task import VERDICTS, Exercise
from ottools.material import find, modules

__all__ = ["VERDICTS", "Case", "Exercise", "Formula", "catalogue", "exercise", "random_for"]


def exercise(name: str) -> Exercise:
    """The exercise of that name, with `check(answer)`, `hint()` and `solution()`."""
    return find("exercise", name)


def catalogue() -> list[Exercise]:
    return [exercise(name) for name in modules("exercise")]
