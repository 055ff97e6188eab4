"""A number for each place, as a bar."""

from collections.abc import Sequence

from ottools.problem import Problem
from ottools.scenes.panel import Panel, Span
from ottools.scenes.style import shortened, text_width


class Bars(Panel):
    """A row for each source and then for each target, in which x runs over `span`. Row k is at y = k."""

    def __init__(
        self, problem: Problem, span: Span, title: str, width: float = 200, height: float = 290
    ) -> None:
        sides = ("source", "supply", problem.source_names), ("target", "demand", problem.target_names)
        self.rows = [
            (shortened(name, 70), colour, f"{side} {k}")
            for side, colour, names in sides
            for k, name in enumerate(names)
        ]
        count, left = len(self.rows), max(text_width(name) for name, _, _ in self.rows) + 18
        height = max(height, 40 + 24 * count)
        margins = left, 6, 58, max(8, height - 30 - 46 * count)
        super().__init__(width + left - 27, height, span, (count - 0.5, -0.5), title, margins)

    def show(self, values: Sequence[float], texts: Sequence[str]) -> list[float]:
        """Draw the bars, and return where each ends."""
        ends = [min(max(value, self.x.low), self.x.high) for value in values]
        for k, ((name, colour, link), end, text) in enumerate(zip(self.rows, ends, texts, strict=True)):
            self.box((self.x.low, self.x.high), (k - 0.25, k + 0.25), "faint", 0.45)
            self.box((self.x.low, self.x.high), (k - 0.45, k + 0.45), "glow", 0.5, link)
            self.box((0, end), (k - 0.25, k + 0.25), colour)
            self.text(self.x.low, k, name, colour, (-13, 0), anchor="end", bold=len(name) <= 2)
            self.text(self.x.high, k, text, shift=(13, 0), anchor="start", room=44)
        self.line([0, 0], [-0.5, len(ends) - 0.5], "muted", 1)
        return ends
