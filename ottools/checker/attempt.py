"""Running a learner's function, so that nothing it does stops the notebook."""

import builtins
import copy
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import numpy as np

from ottools.checker.cases import Case
from ottools.checker.watch import Watch

Function = Callable[..., Any]


@dataclass
class Attempt:
    """What a function returned or raised, and the copies of the case's values that it was given."""

    arguments: Case
    value: Any = None
    error: BaseException | None = None


def attempt(function: Function, case: Case, steps: int | None = None) -> Attempt:
    """Call the function on copies of the case's values, and stop it after that many steps."""
    arguments = copy.deepcopy(case)
    values = arguments.values()
    with _surroundings():
        try:
            return Attempt(arguments, Watch(steps).call(function, *values) if steps else function(*values))
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() too
            return Attempt(arguments, error=error)


@contextmanager
def _surroundings() -> Iterator[None]:
    """NumPy is there as `np` even in a lesson that has not imported it, and autograd is on."""
    lent = not hasattr(builtins, "np")
    vars(builtins).setdefault("np", np)
    autograd = getattr(sys.modules.get("torch"), "enable_grad", nullcontext)
    try:
        with np.errstate(all="ignore"), autograd():  # the verdict names inf and NaN
            yield
    finally:
        if lent:
            del vars(builtins)["np"]
