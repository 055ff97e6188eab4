"""`sinkhorn-course progress`: run saved lessons, and see which of their exercises pass."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sinkhorn_course.handins import gradebook, lines
from sinkhorn_course.handins.copies import course
from sinkhorn_course.handins.marking import Marking
from sinkhorn_course.handins.runner import NoKernel
from sinkhorn_course.terminal import say, stop

BAR = 24  # characters


def show(paths: list[Path], seconds: float, jobs: int | None = None, csv: Path | None = None) -> None:
    if csv:
        with _writing(csv):
            gradebook.check_writable(csv)
    if not (edition := course()):
        stop("This edition of the course has no lessons.")
    try:
        with _stopping_on_signals(), Marking(paths, edition, seconds, jobs) as marking:
            marking.while_waiting = _draw_bar
            for line in _report(marking):
                _draw_bar(None)
                if not say(line) and not csv:
                    return
    except NoKernel:
        stop(f"Cannot run the notebooks: {sys.executable} did not start a kernel with ottools.")
    if csv:
        with _writing(csv):
            gradebook.write(csv, marking.hand_ins, edition)


def _report(marking: Marking) -> Iterator[str]:
    if len(marking.paths) > 1:
        return lines.for_a_class(marking, marking.paths, marking.edition)
    (hand_in,) = marking
    if not hand_in.has_lessons:
        why = "".join(f" ({note})" for note in hand_in.notes[:1])
        stop(f"There are no lessons in {hand_in.path.absolute()}{why}. Name the folder that you work in.")
    return lines.for_a_learner(hand_in)


def _draw_bar(share_done: float | None) -> None:
    """Draw it on a terminal, or with None erase it."""
    if sys.stderr and sys.stderr.isatty():
        bar = "" if share_done is None else f"[{'#' * round(BAR * share_done):.<{BAR}}] {share_done:.0%}"
        print(bar.ljust(BAR + len("[] 100%")), end="\r", file=sys.stderr, flush=True)


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """The kernels get no signal from the terminal, so however we are told to stop, we must stop them."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handled = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]  # not under nohup
    for number in handled:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        _draw_bar(None)
        for number in handled:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        stop(f"Cannot write {path}: {error.strerror}. Name a file that you can write to.")
