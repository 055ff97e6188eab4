"""The course's exercises: one checker, and a module of exercises for each lesson."""

from collections.abc import Iterator
from difflib import get_close_matches
from importlib import import_module
from importlib.util import find_spec

from ottools.exercises.checker import Exercise

_LESSONS = (
    "noodles",
    "best_plan",
    "prices",
    "entropy",
    "derivation",
    "sinkhorn",
    "convergence",
    "log_domain",
    "divergence",
    "colour_transfer",
    "fast_solver",
)
_TORCH_LESSONS = ("pytorch", "gradients", "learning_to_match")


def exercise(name: str) -> Exercise:
    """The exercise of that name, with `check(answer)`, `hint()` and `solution()`."""
    names = []
    for task in catalogue():
        if task.name == name:
            return task
        names.append(task.name)
    guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(str(name), names, n=1))
    missing = "" if find_spec("torch") else " The PyTorch exercises need torch, which is not installed."
    raise ValueError(f"There is no exercise called {name!r}.{guess}{missing}")


def catalogue() -> Iterator[Exercise]:
    """Every exercise that can run here. Those that import torch come last."""
    for lesson in _LESSONS + (_TORCH_LESSONS if find_spec("torch") else ()):
        yield from import_module(f"{__name__}.{lesson}").EXERCISES
