"""Endless loops are stopped however they are written, and nothing else is."""

import functools
import itertools
import signal
import sys
import time

import numpy as np
import pytest

import ottools
from ottools import textbook
from ottools.checker import watch

LOOPS = {
    "plain": "while True:\n        plan = plan + 0",
    "on one line": "while True: pass",
    "in a helper": "helper()",
    "in a generator": "return list(endless())",
    "in a comprehension": "return [0 for _ in itertools.count()]",
    "in a library": "return list(textbook.half_steps([[1]], [1], [1], 1))",
    "catching Exception": "while True:\n        try: plan = plan + 0\n        except Exception: pass",
    "catching everything": "while True:\n        try: helper()\n        except: pass",
    "keeping what it caught": (
        "caught = []\n    while True:\n        try:\n            while True: pass\n"
        "        except BaseException as error: caught.append(error)"
    ),
    "catching it and returning": "try: helper()\n    except: return plan.sum(axis=1)",
    "again in finally": "try: helper()\n    finally: helper()",
}


@pytest.fixture
def task(monkeypatch):
    task = ottools.exercise("amounts_sent")
    monkeypatch.setattr(task, "steps", 20_000)
    return task


def in_a_notebook(body):
    """The function with that body, in a later cell than its helpers."""
    namespace = {"itertools": itertools, "textbook": textbook, "sys": sys}
    helpers = "def helper():\n    while True: pass\ndef endless():\n    while True: yield 0"
    exec(compile(helpers, "<cell 1>", "exec"), namespace)
    exec(compile(f"def answer(plan):\n    {body}", "<cell 2>", "exec"), namespace)
    return namespace["answer"]


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("wrap", [lambda f: f, functools.partial, np.errstate(all="ignore")])
def test_an_endless_loop_gets_a_verdict(task, loop, wrap):
    assert "still running" in task.check(wrap(in_a_notebook(LOOPS[loop]))).text
    assert sys.gettrace() is None and task.check(lambda plan: plan.sum(axis=1))


def test_a_loop_under_no_grad_is_stopped_and_autograd_comes_back(task):
    torch = pytest.importorskip("torch")
    for loop in ("on one line", "catching everything"):
        assert "still running" in task.check(torch.no_grad()(in_a_notebook(LOOPS[loop]))).text
        assert torch.is_grad_enabled()


def test_a_stopped_function_still_tidies_up(task):
    tidied = []

    def answer(plan):
        try:
            while True:
                pass
        finally:
            tidied.append(True)

    assert not task.check(answer) and tidied == [True]


def test_a_slow_machine_changes_no_verdict(task, monkeypatch):
    clock = itertools.count(step=5)  # five seconds for each line
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))

    def answer(plan):
        columns = plan.T
        sums = sum(columns)
        return sums

    assert task.check(answer)


def test_a_loop_of_very_slow_steps_is_stopped_by_the_clock(task, monkeypatch):
    monkeypatch.setattr(task, "steps", 10**12)
    monkeypatch.setattr(watch, "LAST_RESORT", 0)
    assert "still running" in task.check(in_a_notebook(LOOPS["plain"])).text


def test_a_first_import_is_free(task, tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("for _ in range(50_000): pass")
    monkeypatch.syspath_prepend(tmp_path)
    assert task.check(in_a_notebook("import slow_to_import\n    return plan.sum(axis=1)"))


@pytest.mark.parametrize(
    ("body", "words"), [("sys.exit()", "use `return`"), ("return answer(plan)", "calls itself")]
)
def test_other_ways_of_not_returning_get_a_verdict(task, body, words):
    assert words in task.check(in_a_notebook(body)).text


def test_ctrl_c_interrupts(task):
    def answer(plan):
        while True:
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            task.check(answer)
    finally:
        signal.signal(signal.SIGINT, before)
    assert sys.gettrace() is None
