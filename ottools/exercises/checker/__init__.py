"""One checker for all exercises."""

from ottools.exercises.checker.cases import Case
from ottools.exercises.checker.exercise import Exercise

__all__ = ["Case", "Exercise"]
