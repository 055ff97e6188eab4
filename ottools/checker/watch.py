"""Stopping a loop that never ends, without threads or signals, which a browser does not have.

The limit counts steps and not seconds, so that a busy machine gives the same verdict as an idle one.
"""

import inspect
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from ottools.material import FOLDERS, PACKAGE

CALL = 5  # steps charged for a call into a library, whose own instructions are not counted
GRACE = 20_000  # steps that a stopped function gets for its `finally` and `with` blocks
LAST_RESORT = 60.0  # seconds, for a loop whose few steps are each very slow

_LIBRARIES = (
    "<frozen",
    str(Path(inspect.__file__).parent),
    str(Path(np.__file__).parent),
    f"{PACKAGE}{os.sep}",
    f"{FOLDERS[0]}{os.sep}",
)


class Stopped(BaseException):
    """Not an Exception, so that `except Exception` lets it through."""


def is_learners(filename: str) -> bool:
    return not (filename.startswith(_LIBRARIES) or "site-packages" in filename or "dist-packages" in filename)


class Watch:
    """Calls a function, and raises `Stopped` once it has taken more than `steps` steps."""

    def __init__(self, steps: int) -> None:
        self.left = steps
        self.deadline = time.monotonic() + LAST_RESORT
        self.warned = False
        self.imports = 0

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if sys.gettrace() is not None:  # a debugger, whose breakpoints must keep working
            return function(*arguments)
        # Python 3.12 reports instructions only if some frame asked for them before tracing began.
        if frame := inspect.currentframe():
            frame.f_trace_opcodes = True
        try:
            sys.settrace(self.enter)
            result = function(*arguments)
        finally:
            sys.settrace(None)
        if self.warned:  # it caught the exception, and returned unfinished work
            raise Stopped
        return result

    def enter(self, frame: FrameType, event: str, _: Any) -> Any:
        code = frame.f_code
        # The first import of a module may take millions of steps, and they are not counted.
        if code.co_name == "<module>" and frame.f_globals.get("__file__") == code.co_filename:
            self.imports += 1
            return self.importing
        if self.imports:
            return None
        if is_learners(code.co_filename):
            frame.f_trace = self.step  # Python 3.13 heeds the next line only after this one
            frame.f_trace_opcodes = True  # lines would miss `while True: pass`
            return self.step
        self.left -= CALL
        if self.left < -GRACE:
            self.stop(frame)
        return None

    def importing(self, frame: FrameType, event: str, _: Any) -> None:
        self.imports -= event == "return"

    def step(self, frame: FrameType, event: str, _: Any) -> None:
        self.left -= 1
        if event == "line" and time.monotonic() > self.deadline:
            self.left = min(self.left, -1)
        if self.left < (-GRACE if self.warned else 0):
            self.stop(frame)

    def stop(self, frame: FrameType) -> None:
        self.warned = True
        frame.f_trace = _Tripwire(self, frame)
        raise Stopped


class _Tripwire:
    """Starts the watch again, for a loop with a bare `except:`.

    When a trace function raises, Python stops tracing and then drops the frame's `f_trace`, which is this.
    """

    def __init__(self, watch: Watch, frame: FrameType) -> None:
        self.watch, self.frame = watch, frame

    def __call__(self, *_: Any) -> None:
        pass

    def __del__(self) -> None:
        sys.settrace(self.watch.enter)
        self.frame.f_trace = self.watch.step
        self.frame.f_trace_opcodes = True
