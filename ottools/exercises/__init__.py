"""The course's exercises: one checker, and a module for each lesson, named after its notebook."""

import pkgutil
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib import import_module, resources

from ottools.exercises.checker import Exercise


class MissingPackage(ValueError):
    """The exercise exists, but its lesson needs a package that is not installed."""


def exercise(name: str) -> Exercise:
    """The exercise of that name, with `check(answer)`, `hint()` and `solution()`."""
    lessons = _lesson_of_each()
    if name not in lessons:
        guess = "".join(f" Did you mean {match!r}?" for match in get_close_matches(str(name), lessons, n=1))
        raise ValueError(f"There is no exercise called {name!r}.{guess}")
    try:
        module = import_module(f"{__name__}.{lessons[name]}")
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        if package == "ottools":
            raise
        raise MissingPackage(f"The exercise {name!r} needs {package}, which is not installed.") from None
    return next(task for task in module.EXERCISES if task.name == name)


def catalogue() -> Iterator[Exercise]:
    """Every exercise that can run with the packages installed here."""
    for name in _lesson_of_each():
        with suppress(MissingPackage):
            yield exercise(name)


@cache
def _lesson_of_each() -> dict[str, str]:
    """Each exercise's module. The modules are read and not imported, since some bring in SciPy or torch."""
    lessons: dict[str, str] = {}
    for lesson in (module.name for module in pkgutil.iter_modules(__path__) if not module.ispkg):
        source = (resources.files(__name__) / f"{lesson}.py").read_text(encoding="utf-8")
        for name in re.findall(r"\bExercise\(\s*(\w+),", source):
            if name in lessons:
                raise ValueError(f"Two exercises are called {name!r}, in {lessons[name]}.py and {lesson}.py.")
            lessons[name] = lesson
    return lessons
