"""Checking an answer that was written in a page, among the names that it would have in the notebook."""

import ast
import dis
import io
import json
import linecache
import traceback
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType
from typing import Any, NoReturn

import ottools
from ottools.exercises.checker.attempt import attempt
from ottools.exercises.checker.errors import explain
from ottools.exercises.checker.feedback import Feedback
from ottools.exercises.checker.watch import Stopped

Step = dict[
    str, Any
]  # a statement of the lesson or an earlier answer: `code`, and what it `needs` and `sets`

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
        for step in _needed(code, steps):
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
    verdict = task._verdict(names[name])
    if verdict.heading == "Not started":
        verdict.text = "Replace the `...` with your answer. There are hints below."
    return verdict


def _compiled(text: str, name: str) -> CodeType:
    filename = f"<your {name}>"
    linecache.cache[filename] = len(text), None, text.splitlines(keepends=True), filename
    return compile(ast.parse(text, filename), filename, "exec")


def _names(code: CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names(inner, *operations)


def _needed(answer: CodeType, steps: list[Step]) -> list[Step]:
    """The steps that the answer depends on, in their order. The others could be slow, or never end."""
    for step in steps:
        if "answers" in step:
            step["needs"], step["sets"] = [], [step["answers"]]
            with suppress(SyntaxError):
                code = _compiled(step["code"], step["answers"])
                step["needs"] = list(_names(code, "LOAD_NAME"))
                # A name that the lesson sets keeps the lesson's meaning, whatever an earlier answer tried.
                lessons = {name for other in steps if "answers" not in other for name in other["sets"]}
                step["sets"] += set(_names(code, "STORE_NAME")) - lessons
    chosen: dict[int, Step] = {}
    waiting = [(name, len(steps)) for name in _names(answer, "LOAD_NAME", "LOAD_GLOBAL")]
    while waiting:
        name, before = waiting.pop()
        k = next((k for k in reversed(range(before)) if name in steps[k]["sets"]), None)
        if k is not None and k not in chosen:
            chosen[k] = steps[k]
            waiting += [(name, k) for name in steps[k]["needs"]]
            with suppress(SyntaxError):  # a function reads its names when it is called
                waiting += [(name, len(steps)) for name in _names(_code_of(steps[k]), "LOAD_GLOBAL")]
    return [chosen[k] for k in sorted(chosen)]


def _code_of(step: Step) -> CodeType:
    if "answers" in step:
        return _compiled(step["code"], step["answers"])
    return compile(step["code"], LESSON, "exec")


def _run_step(step: Step, names: dict[str, Any], limit: int) -> None:
    if attempt(lambda: exec(_code_of(step), names), {}, limit).error is None:
        return
    if "answers" in step:
        reason = f"Your answer to {step['answers']}, above, does not run. Check that one first."
        names.update({name: Absent(name, reason) for name in step["sets"] if name not in names})
    else:
        names.update({name: Absent(name) for name in step["sets"]})
