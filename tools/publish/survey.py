"""Prints, as JSON, each named exercise's hints and solution, and whether a page can check it.

It is a program of its own because it hides libraries, to see what imports without them.
"""

import json
import sys
from contextlib import suppress
from typing import Any

import ottools
from tools.publish.page import scipy_in_numpy


class OnlyNumPy:
    def find_spec(self, name: str, *_: Any) -> None:
        if name.partition(".")[0] not in {*sys.stdlib_module_names, "numpy", "ottools"}:
            raise ModuleNotFoundError(name=name)


def runs_in_a_page(names: list[str]) -> set[str]:
    found, finder = set(), OnlyNumPy()
    scipy_in_numpy.install()
    sys.meta_path.insert(0, finder)
    for name in names:
        with suppress(ImportError):
            task = ottools.exercise(name)
            task.oracle(*task.cases()[0].values())  # which may import more
            found.add(name)
    sys.meta_path.remove(finder)
    for name in scipy_in_numpy.MODULES:
        del sys.modules[name]
    return found


if __name__ == "__main__":
    in_page = runs_in_a_page(sys.argv[1:])
    about = {
        task.name: {"hints": task.hints, "solution": task.solution_text, "in_page": task.name in in_page}
        for task in map(ottools.exercise, sys.argv[1:])
    }
    print(json.dumps(about))
