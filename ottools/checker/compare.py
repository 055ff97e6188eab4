"""Comparing what a learner's function did with what the solution does. Each test returns a complaint."""

from typing import Any

import numpy as np

from ottools.checker.attempt import Attempt
from ottools.checker.cases import Case

# Wide enough for float32, and for the 1e-8 that people add to a divisor or inside a logarithm.
TOLERANCE = 1e-4
KEEP_TO_TORCH = (
    "The inputs here are tensors, and NumPy's functions are made for arrays. Use PyTorch's own, such as "
    "`torch.exp(x)` and `x.sum(dim=...)`."
)


def is_tensor(value: Any) -> bool:
    return hasattr(value, "requires_grad")


def as_numbers(value: Any) -> Any:
    """The value as an array, or None if it is ragged or holds anything but real numbers."""
    try:
        array = np.asarray(value.detach().cpu() if is_tensor(value) else value)
    except (ValueError, TypeError, RuntimeError):
        return None
    return array if array.dtype.kind in "biuf" else None


def same(yours: Any, expected: Any, tolerance: float = TOLERANCE) -> bool:
    if isinstance(expected, tuple):
        return _has_parts(yours, expected) and all(
            same(*pair, tolerance) for pair in zip(yours, expected, strict=True)
        )
    got, wanted = as_numbers(yours), as_numbers(expected)
    if got is None or wanted is None or got.shape != wanted.shape:
        return False
    # An entry in which large terms cancel is judged by the size of its neighbours.
    floor = 0.1 * tolerance * np.abs(wanted[np.isfinite(wanted)]).max(initial=1e-4)
    return np.allclose(got, wanted, rtol=tolerance, atol=floor, equal_nan=True)


def changed_input(case: Case, arguments: Case) -> str | None:
    for name, before in case.items():
        after = arguments[name]
        if is_tensor(before) and before.requires_grad != after.requires_grad:
            return f"Your function changed its input `{name}`: call `requires_grad_()` on a clone."
        if hasattr(before, "shape") and not np.array_equal(as_numbers(before), as_numbers(after)):
            return (
                f"Your function changed its input `{name}`, which the caller still needs. `*=`, `-=`, "
                "`x[i] = ...` and `x.sort()` all write into the caller's array. Build a new one, or work on "
                "a copy."
            )
    return None


def wrong_form(yours: Any, expected: Any) -> str | None:
    """A complaint about type, shape or NaN, if there is one."""
    if isinstance(expected, tuple):
        if not _has_parts(yours, expected):
            return f"Return {len(expected)} things, separated by commas."
        complaints = (wrong_form(*pair) for pair in zip(yours, expected, strict=True))
        return next((f"Look at result {k + 1}. {text}" for k, text in enumerate(complaints) if text), None)
    if is_tensor(expected) and not is_tensor(yours):
        advice = KEEP_TO_TORCH if isinstance(yours, np.ndarray | np.generic) else ""
        return f"You returned a `{type(yours).__name__}`, and we need a tensor. {advice}".strip()
    got, wanted = as_numbers(yours), as_numbers(expected)
    if got is None:
        return f"We need {_describe(wanted)}, and cannot read your `{type(yours).__name__}` as that."
    if got.shape != wanted.shape or (wanted.dtype == bool and got.dtype != bool):
        return f"You returned {_describe(got)}, and we need {_describe(wanted)}."
    if not np.isfinite(got).all():
        return "Your result holds NaN or inf, which come from such things as 0/0, log(0) or an overflow."
    return None


def wrong_gradient(yours: Attempt, expected: Attempt) -> str | None:
    """Where the case's tensors require gradients, and the values agree, the gradients must too."""
    must_flow = getattr(expected.value, "requires_grad", False)
    if not (must_flow and is_tensor(yours.value) and same(yours.value, expected.value)):
        return None
    cut = "Does part of the calculation pass through NumPy, `detach()`, `item()` or `torch.tensor()`?"
    if not yours.value.requires_grad:
        return f"The values are right, but no gradient can flow back through your result. {cut}"
    try:
        gradients = _gradients(yours)
    except RuntimeError as error:
        return f"The values are right, but `backward()` fails on your result: {error}"
    for name, wanted in _gradients(expected).items():
        if not gradients[name].isfinite().all():
            return f"The values are right, but the gradient in `{name}` holds NaN or inf."
        if not same(gradients[name], wanted):
            return f"The values are right, but the gradient in `{name}` is not. {cut}"
    return None


def _gradients(run: Attempt) -> dict[str, Any]:
    import torch

    inputs = {name: value for name, value in run.arguments.items() if getattr(value, "requires_grad", False)}
    # Uneven weights, so that errors in different entries cannot cancel.
    weights = run.value.new_tensor(np.random.default_rng(0).uniform(1, 2, tuple(run.value.shape)))
    found = torch.autograd.grad(run.value, list(inputs.values()), weights, materialize_grads=True)
    return dict(zip(inputs, found, strict=True))


def _has_parts(yours: Any, expected: tuple[Any, ...]) -> bool:
    return isinstance(yours, tuple | list) and len(yours) == len(expected)


def _describe(array: Any) -> str:
    if array.ndim == 0:
        return "True or False" if array.dtype == bool else "one number"
    if array.ndim == 1:
        return f"an array of length {len(array)}"
    return f"a {' × '.join(map(str, array.shape))} array"
