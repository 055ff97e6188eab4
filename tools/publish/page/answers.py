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
    """Stands for a name of the lesson that a page cannot have."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __repr__(self) -> str:
        return f"<{self._name}, which needs the notebook>"

    def __call__(self, *_: Any, **__: Any) -> NoReturn:
        raise ImportError(f"{self._name} needs the notebook, since this page has NumPy alone.")

    def __getattr__(self, name: str) -> "Absent":
        if name.startswith("_") or name in ("ndim", "shape", "cost_matrix"):  # the checker asks for these
            raise AttributeError(name)
        return Absent(f"{self._name}.{name}")


def check(request: str, _: Any = None) -> str:
    """The verdict on `code` as an answer to the exercise `name`, which follows the lesson's `steps`."""
    asked, printed = json.loads(request), Printed()
    with redirect_stdout(printed), redirect_stderr(printed):
        verdict = _verdict(asked["name"], asked["code"], asked["steps"])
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
            step["needs"], step["sets"] = [], []
            with suppress(SyntaxError):
                step["compiled"] = _compiled(step["code"], step["answers"])
                step["needs"] = list(_names(step["compiled"], "LOAD_NAME"))
                step["sets"] = list(_names(step["compiled"], "STORE_NAME"))
    chosen: set[int] = set()
    waiting = [(name, len(steps)) for name in _names(answer, "LOAD_NAME", "LOAD_GLOBAL")]
    while waiting:
        name, before = waiting.pop()
        k = next((k for k in reversed(range(before)) if name in steps[k]["sets"]), None)
        if k is not None and k not in chosen:
            chosen.add(k)
            code = steps[k].setdefault("compiled", compile(steps[k]["code"], LESSON, "exec"))
            waiting += [(name, k) for name in steps[k]["needs"]]
            waiting += [(name, len(steps)) for name in _names(code, "LOAD_GLOBAL")]  # read when it is called
    return [steps[k] for k in sorted(chosen)]


def _run_step(step: Step, names: dict[str, Any], limit: int) -> None:
    is_learners = "answers" in step
    failure = attempt(lambda: exec(step["compiled"], names), {}, limit if is_learners else None).error
    if failure is not None and not is_learners:
        names.update({name: Absent(name) for name in step["sets"]})
