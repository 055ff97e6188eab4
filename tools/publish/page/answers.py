"""Checking an answer that was written in a page, after all the code above it has run from the top."""

import ast
import io
import json
import linecache
import traceback
from contextlib import redirect_stderr, redirect_stdout
from types import CodeType
from typing import Any, NoReturn

import ottools
from ottools.checker.attempt import attempt
from ottools.checker.errors import explain
from ottools.checker.feedback import Feedback
from ottools.checker.watch import Stopped

# A statement of the lesson, with the names that it `sets`, or the `code` that `answers` an earlier exercise.
Step = dict[str, Any]

LONGEST_OUTPUT = 4000  # characters
LESSON = "site-packages/lesson"  # a library to the checker, which then blames the learner's own line


class Printed(io.TextIOBase):
    """Keeps the end of what is printed, which belongs to the case that the verdict shows."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text
        if len(self.text) > LONGEST_OUTPUT:
            self.text = "…" + self.text[-LONGEST_OUTPUT:]
        return len(text)


class Absent:
    """Stands for a name that could not be given its value, and says why when it is called."""

    def __init__(self, name: str, reason: str = "") -> None:
        self._name, self._reason = name, reason

    def __repr__(self) -> str:
        return self._reason or f"{self._name} needs the notebook, since this page has NumPy alone."

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise RuntimeError(repr(self))

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("_") or name in ("ndim", "shape", "cost_matrix"):  # the checker asks for these
            raise AttributeError(name)
        return Absent(f"{self._name}.{name}", self._reason)


def check(request: str, _: Any = None) -> str:
    """The verdict on `code` as an answer to the exercise `name`, which follows the lesson's `steps`."""
    asked, printed = json.loads(request), Printed()
    with redirect_stdout(printed), redirect_stderr(printed):
        try:
            verdict = _verdict(asked["name"], asked["code"], asked["steps"])
        except KeyboardInterrupt:
            verdict = Feedback("Not yet", "Your code interrupted the check.")
    if "ModuleNotFoundError" in verdict.details or "ImportError" in verdict.details:
        verdict.text += " This page has NumPy alone. Other libraries need the notebook."
    said = {"heading": verdict.heading, "text": verdict.text, "details": verdict.details}
    return json.dumps(said | {"printed": printed.text})


def _verdict(name: str, text: str, steps: list[Step]) -> Feedback:
    task = ottools.exercise(name)
    try:
        code = _compiled(text, name)
    except SyntaxError as error:
        evidence = "".join(traceback.format_exception_only(error)[bool(error.lineno) :]).rstrip()
        return Feedback("Not yet", f"Python cannot read line {error.lineno or 1}.", evidence)
    names: dict[str, Any] = {"__name__": "__main__", "ottools": ottools, "task": task}
    with redirect_stdout(Printed()):
        for step in steps:
            _run_step(step, names, task.steps)
    names.pop(name, None)

    failure = attempt(lambda: exec(code, names), {}, task.steps).error
    if failure is not None:
        complaint, advice, evidence = explain(failure, {})
        if isinstance(failure, Stopped):
            complaint = "Your code was still running after far more steps than it needs."
        return Feedback("Not yet", f"{complaint} {advice}".strip(), evidence)
    if name not in names:
        return Feedback("Not yet", f"Your answer must be called `{name}`, and nothing here has that name.")
    verdict = task.verdict(names[name])
    if verdict.heading == "Not started":
        verdict.text = "Replace the `...` with your answer. There are hints below."
    return verdict


def _compiled(text: str, name: str) -> CodeType:
    filename = f"<your {name}>"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    return compile(ast.parse(text, filename), filename, "exec")


def _run_step(step: Step, names: dict[str, Any], limit: int) -> None:
    if name := step.get("answers"):
        if attempt(lambda: exec(_compiled(step["code"], name), names), {}, limit).error is not None:
            names.setdefault(
                name, Absent(name, f"Your answer to {name}, above, does not run. Check that one first.")
            )
    elif step["code"] is None:
        names.update({name: Absent(name, f"{name} takes too long for this page.") for name in step["sets"]})
    elif attempt(lambda: exec(compile(step["code"], LESSON, "exec"), names), {}).error is not None:
        names.update({name: Absent(name) for name in step["sets"]})
