"""What a learner's function mentions. This chooses the words of a verdict, and never makes it "Correct".

Python's instructions change with each release. So we name none, and compare with functions of our own.
"""

import dis
import inspect
from collections.abc import Collection, Iterator
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from ottools.checker.watch import is_learners


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _example(body: str) -> list[dis.Instruction]:
    module = compile(f"def example():\n    {body}", "<example>", "exec")
    return list(_instructions(next(it for it in module.co_consts if isinstance(it, CodeType))))


_STUBS = ("...", "...\n    return", "return ...")
_DOING_NOTHING = {(step.opcode, step.argval) for stub in _STUBS for step in _example(stub)}
_READING_A_GLOBAL = {step.opcode for step in _example("return name") if step.argval == "name"}


def is_untouched(answer: Any) -> bool:
    """Whether the answer is still `...`, or a function whose body is."""
    function = _plain(answer)
    if function is None:
        return answer is ...
    return all((step.opcode, step.argval) in _DOING_NOTHING for step in _instructions(function.__code__))


def notebook_variables(answer: Any, familiar: Collection[str]) -> list[str]:
    """The notebook's arrays and problems that the answer reads, and other data under a `familiar` name."""
    return [
        name
        for name, value in outside_names(answer).items()
        if not (value is None or callable(value) or inspect.ismodule(value))
        and (name in familiar or getattr(value, "ndim", 0) != 0 or hasattr(value, "cost_matrix"))
    ]


def outside_names(answer: Any) -> dict[str, Any]:
    """The global names that the answer and its helpers read, with their values, or None if they have none."""
    found: dict[str, Any] = {}
    waiting = [answer]
    while waiting:
        function = _plain(waiting.pop())
        if function is None or not is_learners(function.__code__.co_filename):
            continue
        for step in _instructions(function.__code__):
            if step.opcode in _READING_A_GLOBAL and step.argval not in found:
                found[step.argval] = function.__globals__.get(step.argval)
                waiting.append(found[step.argval])
    return found


def unused_arguments(answer: Any) -> list[str]:
    function = _plain(answer)
    if function is None or not is_learners(function.__code__.co_filename):
        return []
    code = function.__code__
    used: set[str] = set()
    for step in _instructions(code):
        if step.opcode in (*dis.haslocal, *dis.hasfree):  # one instruction may take two variables
            used.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    required = code.co_varnames[: code.co_argcount - len(function.__defaults__ or ())]
    return [name for name in required if name not in used]


def _plain(answer: Any) -> FunctionType | None:
    """The function beneath any decorators and `partial`."""
    if isinstance(answer, partial):
        return _plain(answer.func)
    function = inspect.unwrap(answer) if callable(answer) else None
    return function if isinstance(function, FunctionType) else None
