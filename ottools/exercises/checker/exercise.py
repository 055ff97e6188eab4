"""One checker for all exercises: it tries an answer on several inputs, and names what went wrong."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ottools.exercises.checker.attempt import Failure, as_array, attempt, is_untouched
from ottools.exercises.checker.cases import Case, small_problems
from ottools.exercises.checker.feedback import Feedback

Function = Callable[..., Any]


@dataclass(frozen=True, repr=False)
class Exercise:
    """A task with `check(answer)`, `hint()` and `solution()`.

    `oracle` is the solution. If it takes no arguments, the answer is a value and not a function.
    `mistakes` maps a diagnosis to a function that makes the mistake. `vary` turns one of the standard small
    problems into this exercise's cases. `judge` stands in for the comparison with the oracle where several
    answers are right: given the answer and the case, it returns a complaint or None.
    """

    oracle: Function
    hints: list[str]
    mistakes: dict[str, tuple[Function, str]] = field(default_factory=dict)
    vary: Callable[[Case], Iterable[Case]] = lambda problem: [problem]
    judge: Callable[[Any, Case], str | None] | None = None

    @property
    def name(self) -> str:
        return self.oracle.__name__

    @property
    def solution_text(self) -> str:
        return inspect.getsource(self.oracle)

    def __repr__(self) -> str:
        return f"<Exercise {self.name!r}: try .check(answer), .hint() or .solution()>"

    def hint(self) -> Feedback:
        return Feedback("Hint", self.hints[0]).show()

    def solution(self) -> Feedback:
        return Feedback("Solution", "Here is one way.", self.solution_text).show()

    def check(self, answer: Any) -> Feedback:
        """Show a verdict on the answer, and return it. This never raises."""
        return replace(self._verdict(answer), exercise=self.name).show()

    def _verdict(self, answer: Any) -> Feedback:
        if is_untouched(answer):
            advice = (
                "Replace the `...` and run the cell again. For help, add `task.hint()` or `task.solution()`."
            )
            return Feedback("Not started", advice)
        cases = self.cases()
        try:
            function = self._as_function(answer)
            for case in cases:
                self._try(function, case, cases)
        except Failure as failure:
            return Feedback("Not yet", *failure.args)
        return Feedback("Correct", f"It passed all {len(cases)} cases." if cases[0] else "Well done.")

    def cases(self) -> list[Case]:
        names = inspect.signature(self.oracle).parameters
        if not names:
            return [{}]
        return [{name: case[name] for name in names} for base in small_problems() for case in self.vary(base)]

    def _as_function(self, answer: Any) -> Function:
        if callable(answer):
            return answer
        if inspect.signature(self.oracle).parameters:
            raise Failure(f"Pass the function itself, without calling it: `task.check({self.name})`.")
        return lambda: answer

    def _try(self, function: Function, case: Case, cases: list[Case]) -> None:
        try:
            yours = attempt(function, case)
        except Failure as failure:
            raise Failure(failure.args[0], "\n\n".join([*failure.args[1:], _listing(case)]).strip()) from None
        if yours is None:
            raise Failure(
                "Your function gave back nothing. Is a `return` missing? Printing is not returning."
            )
        expected = attempt(self.oracle, case)
        complaint = _wrong_form(yours, expected)
        if complaint is None and self.judge is not None:
            complaint = self.judge(
                tuple(_parts(yours)) if isinstance(expected, tuple) else as_array(yours), case
            )
        elif complaint is None and not _same(yours, expected):
            complaint = _wrong_value(yours, expected, case)
        if complaint is None:
            return
        diagnosis = next(
            (text for wrong, text in self.mistakes.values() if _agree(function, wrong, cases)), ""
        )
        # For a value, the expected result is the solution, which is shown only on request.
        shown = case | {"you returned": yours, "expected": expected} if case else {}
        raise Failure(f"{complaint} {diagnosis}".strip(), _listing(shown))


def _parts(value: Any) -> list[Any]:
    return [as_array(part) for part in (value if isinstance(value, tuple | list) else [value])]


def _wrong_form(yours: Any, expected: Any) -> str | None:
    """A complaint about type, shape or NaN, if there is one."""
    if isinstance(expected, tuple):
        if not isinstance(yours, tuple | list) or len(yours) != len(expected):
            return f"Return {len(expected)} things, separated by commas."
        complaints = (_wrong_form(*pair) for pair in zip(yours, expected, strict=True))
        return next((f"Look at result {k + 1}. {text}" for k, text in enumerate(complaints) if text), None)
    if hasattr(expected, "requires_grad"):
        if not hasattr(yours, "requires_grad"):
            return f"You returned a `{type(yours).__name__}`, and we need a tensor."
        if expected.requires_grad and not yours.requires_grad:
            return "No gradient can flow back through your result. Did it pass through NumPy or `detach()`?"
        if yours.dtype != expected.dtype:
            return (
                f"You returned `{yours.dtype}` for inputs of `{expected.dtype}`. Give new tensors a `dtype`."
            )
    try:
        got, wanted = as_array(yours), as_array(expected)
    except (ValueError, TypeError, RuntimeError):
        return (
            f"You returned several things of different sizes. We need only {_describe(as_array(expected))}."
        )
    if got.dtype.kind not in "biuf":
        return f"Your `{type(yours).__name__}` is not made of numbers. We need {_describe(wanted)}."
    if got.shape != wanted.shape or (wanted.dtype == bool and got.dtype != bool):
        return f"You returned {_describe(got)}, and we need {_describe(wanted)}."
    if not np.isfinite(got).all():
        return "Your result holds NaN or inf, which come from such things as 0/0, log(0) or an overflow."
    return None


def _wrong_value(yours: Any, expected: Any, case: Case) -> str:
    if not isinstance(expected, tuple | bool):
        got, wanted = as_array(yours).astype(float), as_array(expected)
        if _same(-got, wanted):
            return "The size is right, but the sign is not."
        if "reg" in case and (_same(got * case["reg"], wanted) or _same(got / case["reg"], wanted)):
            return "Your result is off by exactly a factor of λ."
        if _same(got.T, wanted):
            return "Your result is transposed: rows are sources, and columns are targets."
    return "Your result differs from the expected one in the case below." if case else "That is not it."


def _describe(array: Any) -> str:
    if array.ndim == 0:
        return "True or False" if array.dtype == bool else "one number"
    if array.ndim == 1:
        return f"an array of length {len(array)}"
    return f"a {' × '.join(map(str, array.shape))} array"


def _same(first: Any, second: Any) -> bool:
    if isinstance(second, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    first, second = as_array(first), as_array(second)
    return first.shape == second.shape and np.allclose(first, second, rtol=1e-6, atol=1e-9, equal_nan=True)


def _agree(function: Function, mistake: Function, cases: list[Case]) -> bool:
    """Whether the function does what the mistake does, on every case that the mistake survives."""
    agreed = False
    for case in cases:
        try:
            wrong = attempt(mistake, case)
        except Failure:
            continue
        try:
            agreed = _same(attempt(function, case), wrong)
        except (Failure, TypeError, ValueError, RuntimeError):
            return False
        if not agreed:
            return False
    return agreed


def _listing(values: dict[str, Any]) -> str:
    lines = []
    with np.printoptions(precision=4, threshold=60, legacy="1.25"):
        for name, value in values.items():
            text = f"{value:.8g}" if isinstance(value, float) else str(value)
            lines.append(f"{name}: " + text.replace("\n", "\n" + " " * (len(name) + 2)))
    return "\n".join(lines)
