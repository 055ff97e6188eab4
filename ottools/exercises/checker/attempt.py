"""Running a learner's function, so that nothing it does stops the notebook."""

import copy
import dis
import re
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

PATIENCE = 5.0  # seconds; every solution needs a small share of this

# What the commonest errors mean in these exercises.
ADVICE = {
    "matmul|not aligned|size mismatch|cannot be multiplied": (
        "A matrix product needs the last axis on its left to match the first on its right. Do you need a "
        "`.T`, or did you mean `*`, which goes entry by entry?"
    ),
    "broadcast|must match the size": (
        "Two shapes do not fit. Arrays are lined up from their last axis, so a vector that belongs to the "
        "rows needs `[..., :, None]`, and one that belongs to the columns does not. Check each `axis` too."
    ),
    "NoneType": "Something is `None`. `backward()` returns nothing, and `.grad` starts as `None`.",
    "leaf Variable": "A tensor that requires a gradient cannot be changed in place. Build a new one.",
    r"numpy\(\) on Tensor": "Gradients cannot pass through NumPy. Keep to PyTorch's own operations.",
}


class Failure(Exception):
    """The answer is wrong. The arguments are what to say, and optionally what to show."""


class _OutOfTime(BaseException):
    """Not an Exception, so that a learner's `except Exception` cannot swallow it."""


def is_untouched(answer: Any) -> bool:
    """Whether the answer is still `...`, or a function whose body is."""
    if not hasattr(answer, "__code__"):
        return answer is ...
    idle = ("RESUME", "NOP", "RETURN_VALUE")
    return all(
        step.opname in idle or (step.opname.endswith("_CONST") and step.argval in (None, ...))
        for step in dis.get_instructions(answer)
    )


def as_array(value: Any) -> Any:
    return np.asarray(value.detach().cpu() if hasattr(value, "detach") else value)


def attempt(function: Callable[..., Any], case: dict[str, Any]) -> Any:
    """What `function` returns for copies of the case's values."""
    arguments = copy.deepcopy(case)
    deadline = time.monotonic() + PATIENCE
    own_file = getattr(getattr(function, "__code__", None), "co_filename", None)

    def watch(frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_code.co_filename != own_file:
            return None
        if time.monotonic() > deadline:
            raise _OutOfTime
        return watch

    debugger = sys.gettrace()
    try:
        with np.errstate(all="ignore"):  # we name inf and NaN ourselves
            sys.settrace(debugger or watch)
            result = function(*arguments.values())
    except _OutOfTime:
        raise Failure(
            f"Your function was still running after {PATIENCE:g} seconds. Does its loop update "
            "everything that its stopping test looks at?"
        ) from None
    except Exception as error:
        raise _explain(error, own_file, list(case)) from None
    finally:
        sys.settrace(debugger)

    for name, before in case.items():
        if getattr(before, "requires_grad", None) != getattr(arguments[name], "requires_grad", None):
            raise Failure(f"Your function changed its input `{name}`: call `requires_grad_()` on a clone.")
        if hasattr(before, "shape") and not np.array_equal(as_array(before), as_array(arguments[name])):
            raise Failure(
                f"Your function changed its input `{name}`, which the caller still needs. Operators such as "
                "`*=` and `-=`, and assignments such as `x[i] = ...`, write into the caller's array. Build a "
                "new one, or work on a copy."
            )
    return result


def _explain(error: Exception, own_file: str | None, names: list[str]) -> Failure:
    what = f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == own_file]
    if not frames:
        return Failure(f"We called your function with `({', '.join(names)})`, and that failed.", what)
    advice = next((text for pattern, text in ADVICE.items() if re.search(pattern, what)), "")
    said = f"Your code raised an error on line {frames[-1].lineno}. {advice}".strip()
    return Failure(said, f"{frames[-1].line}\n{what}")
