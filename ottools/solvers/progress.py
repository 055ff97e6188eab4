"""A progress bar for a solve that takes long."""

import sys
import time
from math import log

QUIET, REFRESH = 3.0, 0.25  # seconds before the bar first shows, and between its updates


class Bar:
    """It fills as the error falls, on a logarithmic scale, through each of the stages. It leaves no trace."""

    def __init__(self, stages: int) -> None:
        self.stages, self.stage, self.width = stages, 0, 0
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.due = time.monotonic() + QUIET if is_watched else float("inf")

    def show(self, steps: int, error: float, goal: float) -> None:
        if time.monotonic() < self.due:
            return
        share = min(max(log(error / 2) / log(min(goal, 1) / 2), 0), 1) if error > 0 else 1
        filled = "#" * round(24 * (self.stage + share) / self.stages)
        stage = f"stage {self.stage + 1} of {self.stages}, " * (self.stages > 1)
        self._write(f"[{filled:.<24}] {stage}step {steps:,}, error {error:.0e}")
        self.due = time.monotonic() + REFRESH

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, *_: object) -> None:
        if self.width:
            self._write("")

    def _write(self, line: str) -> None:
        print(line.ljust(self.width), end="\r", file=sys.stderr, flush=True)
        self.width = max(self.width, len(line))
