"""One checker for all exercises: it tries an answer on several inputs, and names what went wrong."""

import inspect
import io
from collections.abc import Callable, Iterable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from ottools.checker import compare, reading
from ottools.checker.attempt import Attempt, Function, attempt
from ottools.checker.cases import Case, small_problems
from ottools.checker.diagnosis import Trial, Trials
from ottools.checker.errors import explain
from ottools.checker.feedback import Feedback, listing

VERDICTS: dict[str, Feedback] = {}  # the last verdict on each exercise in this Python, which `progress` reads


@dataclass(eq=False, repr=False)
class Exercise:
    """A task with `check(answer)`, `hint()` and `solution()`.

    `oracle` is the solution. If it takes no arguments, the answer is a value and not a function.
    `hints` are Markdown, from a nudge to nearly the answer. `mistakes` gives, under each mistake's name, a
    function that makes it and what to say. `vary` turns one of the standard small problems into this
    exercise's cases, and `inputs` are cases of your own in their place. A case is a dict of arguments.

    `judge` stands in for the comparison with the oracle where several answers are right: given the result
    and the case, it returns a complaint or None. `review` does the same for all the results and cases
    together, once each has passed. An answer is stopped after `steps` of Python's instructions on one case.
    """

    oracle: Function
    hints: Sequence[str] = ()
    mistakes: dict[str, tuple[Function, str]] = field(default_factory=dict)
    vary: Callable[[Case], Iterable[Case]] | None = None
    judge: Callable[[Any, Case], str | None] | None = None
    review: Callable[[list[Any], list[Case]], str | None] | None = None
    steps: int = 2_000_000
    inputs: Sequence[Case] = ()
    _hints_given: int = field(default=0, init=False)

    def __post_init__(self) -> None:
        if not self.vary:  # the author should hear of an argument that has no values, and not a learner
            self.cases()

    @property
    def name(self) -> str:
        return self.oracle.__name__

    @property
    def solution_text(self) -> str:
        return inspect.getsource(self.oracle)

    @property
    def _label(self) -> str:
        """All of a lesson's exercises are called `task`, so a learner may be asking the wrong one."""
        return f"This is for `{self.name}`. For another exercise, run that exercise's cell first."

    def __repr__(self) -> str:
        return f"<Exercise {self.name!r}: try .check(answer), .hint() or .solution()>"

    def hint(self, step: int | None = None) -> Feedback:
        """Show the next hint, or the one of that number, below those that come before it."""
        if not (last := len(self.hints)):
            return Feedback("No hints", f"{self._label}\n`task.solution()` shows a worked answer.").show()
        if step is None:
            step = min(self._hints_given + 1, last)
        if step not in range(1, last + 1):
            raise ValueError(f"This exercise has hints 1 to {last}, and no hint {step!r}.")
        self._hints_given = step
        lines = [self._label, *(f"{k}. {text}" for k, text in enumerate(self.hints[:step], 1))]
        if step < last:
            lines.append(f"For the next, run `task.hint()` again, or ask for `task.hint({step + 1})`.")
        else:
            lines.append("That is the last hint. `task.solution()` shows a worked answer.")
        return Feedback(f"Hint {step} of {last}", "\n".join(lines)).show()

    def solution(self) -> Feedback:
        return Feedback("Solution", f"{self._label}\nHere is one way.", self.solution_text).show()

    def check(self, answer: Any) -> Feedback:
        """Show a verdict on the answer, and return it. Only an interrupt makes this raise."""
        verdict = self.verdict(answer)
        # A stub that is left below the learner's own cell does not take the answer's place.
        if verdict.heading != "Not started" or self.name not in VERDICTS:
            VERDICTS[self.name] = verdict
        return verdict.show()

    def cases(self) -> list[Case]:
        names = inspect.signature(self.oracle).parameters
        if not names:
            return [{}]
        vary = self.vary or (lambda problem: [problem])
        cases = self.inputs or [case for base in small_problems() for case in vary(base)]
        if missing := [name for name in names if any(name not in case for case in cases)]:
            example = ", ".join(f"{name!r}: ..." for name in names)
            raise ValueError(
                f"The cases of {self.name!r} have no value for {' or '.join(missing)}. Give it "
                f"inputs=[{{{example}}}, ...], or name its arguments from: {', '.join(cases[0])}."
            )
        return [{name: case[name] for name in names} for case in cases]

    def verdict(self, answer: Any) -> Feedback:
        if reading.is_untouched(answer):
            advice = (
                "Replace the `...` and run the cell again. For help, add `task.hint()` or `task.solution()`."
            )
            return Feedback("Not started", advice)
        cases = self.cases()
        if cases[0] and not callable(answer):
            advice = f"Pass the function itself, without calling it: `task.check({self.name})`."
            return Feedback("Not yet", advice)
        function = answer if callable(answer) else lambda: answer

        passed: list[Trial] = []
        trials = (self._try(function, case) for case in cases)
        for trial in trials:
            if complaint := _about_conduct(*trial):
                return Feedback("Not yet", complaint, listing(trial[0]))
            if trial[1].error is not None or self._about_value(*trial):
                with redirect_stdout(io.StringIO()):  # the last thing printed belongs to the case shown
                    return self._refusal(function, trial, Trials(trial, passed, trials))
            passed.append(trial)
        results = [compare.as_numbers(yours.value) for _, yours, _ in passed]
        if self.review and (complaint := self.review(results, cases)):
            return Feedback("Not yet", complaint)

        said = f"It passed all {len(cases)} cases." if cases[0] else "Well done."
        if reading.outside_names(function).get("np", ...) is None:
            said += " To call it yourself, first run `import numpy as np`."
        return Feedback("Correct", said)

    def _try(self, function: Function, case: Case) -> Trial:
        expected = attempt(self.oracle, case)
        if expected.error is not None:
            raise expected.error  # the exercise is at fault, and not the answer
        return case, attempt(function, case, self.steps), expected

    def _about_value(self, case: Case, yours: Attempt, expected: Attempt) -> str | None:
        if complaint := compare.wrong_form(yours.value, expected.value):
            return complaint
        if self.judge is not None:
            parts = isinstance(expected.value, tuple)
            result = tuple(map(compare.as_numbers, yours.value)) if parts else compare.as_numbers(yours.value)
            return self.judge(result, case)
        if compare.same(yours.value, expected.value):
            return None
        return "Your result differs from the expected one in the case below." if case else "That is not it."

    def _refusal(self, function: Function, failed: Trial, trials: Trials) -> Feedback:
        case, yours, expected = failed
        name = next((name for name, (mistake, _) in self.mistakes.items() if trials.show(mistake)), "")
        cause = self.mistakes[name][1] if name else self._about_notebook(function)

        if yours.error is not None:
            complaint, advice, evidence = explain(yours.error, case)
            details = f"{evidence}\n\n{listing(case)}".strip()
        else:
            complaint, advice = self._about_value(case, yours, expected) or "", ""
            if case and not (cause or self.judge):
                advice = trials.pattern()
            if not advice and (unused := reading.unused_arguments(function)):
                advice = f"Your function never uses `{'` or `'.join(unused)}`."
            # For a value, the expected result is the solution, which is shown only on request.
            details = (
                listing(case | {"you returned": yours.value, "expected": expected.value}) if case else ""
            )
        return Feedback("Not yet", f"{complaint} {cause or advice}".strip(), details, mistake=name)

    def _about_notebook(self, function: Function) -> str:
        names = reading.notebook_variables(
            function, {*small_problems()[0], *self.oracle.__code__.co_varnames}
        )
        if not names:
            return ""
        return (
            f"Your code takes `{'` and `'.join(names)}` from the notebook, where the values belong to "
            "another problem. Work out all that you need from the function's own arguments."
        )


def _about_conduct(case: Case, yours: Attempt, expected: Attempt) -> str | None:
    """A complaint about anything but the value itself."""
    if yours.error is not None:
        return None
    if case and yours.value is None:
        return "Your function gave back nothing. Is a `return` missing? Printing is not returning."
    return compare.changed_input(case, yours.arguments) or compare.wrong_gradient(yours, expected)
