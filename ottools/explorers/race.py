"""The explorer for lessons 10 and 14: how quickly the errors of several methods fall."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import in_numpy
from ottools.explorers.base import Explorer, Values
from ottools.explorers.controls import choice, written
from ottools.scenes import Graph, Panel, Scene
from ottools.scenes.graph import power_text
from ottools.scenes.style import CURVES

CEILING = 30


class Race(Explorer):
    """Replay recorded errors. `errors[λ][method]` has a value for each of `iterations`, or ends early."""

    def __init__(
        self,
        iterations: ArrayLike,
        errors: Mapping[float, Mapping[str, ArrayLike]],
        measure: str,
        floor: float = 1e-9,
    ) -> None:
        """`measure` names the error, and values under `floor` are drawn at the floor."""
        self.iterations, self.measure, self.floor = np.asarray(iterations), measure, floor
        self.errors = {
            float(reg): {name: in_numpy(run).astype(float) for name, run in runs.items()}
            for reg, runs in errors.items()
        }
        self.names = list(next(iter(self.errors.values()), []))
        lengths = [len(run) for runs in self.errors.values() for run in runs.values()]
        if any(list(runs) != self.names for runs in self.errors.values()) or not 0 < len(self.names) <= 4:
            raise ValueError("Give the same methods, at most four, for every λ.")
        if not 0 < min(lengths) <= max(lengths) <= len(self.iterations) or self.iterations.min() < 1:
            raise ValueError("Give each method one error for each iteration listed, counting from 1.")
        self.arguments = (self.iterations, self.errors, measure, floor), {}
        regs = sorted(self.errors)
        self.drawn = np.unique(np.geomspace(1, len(self.iterations), 150).round().astype(int)) - 1
        stops = choice("iterations", self.iterations[self.drawn].tolist(), near=30, between=True)
        super().__init__({"reg": choice("λ", regs, near=regs[len(regs) // 2]), "iteration": stops})

    def settle(self, values: Values, changes: Values) -> Values:
        values = values | changes
        return values | {"iteration": self.iterations[self._index(values["iteration"])].item()}

    def draw(self, values: Values) -> Scene:
        iteration, now, runs = (
            values["iteration"],
            self._index(values["iteration"]),
            self.errors[values["reg"]],
        )
        spans = (0.9, 1.1 * self.iterations[-1]), (self.floor / 3, CEILING)
        graph = Graph(440, 330, *spans, xlabel="iterations", ylabel=self.measure, log="xy")
        graph.line([iteration] * 2, spans[1], "muted", 1)
        board = Panel(260, 20 + 58 * len(runs), (0, 1), (len(runs) - 0.3, -0.4))
        for k, ((name, run), (colour, dash)) in enumerate(zip(runs.items(), CURVES, strict=False)):
            shown, last = run.clip(self.floor, CEILING), min(now, len(run) - 1)
            drawn = np.r_[self.drawn[self.drawn < len(run)], len(run) - 1]
            for panel, x, y in ((graph, self.iterations[drawn], shown[drawn]), (board, [0, 0.16], [k, k])):
                panel.line(x, y, "glow", 12, opacity=0.6, link=f"method {k}")
                panel.line(x, y, colour, 2.5, dash)
            graph.dots(self.iterations[last], shown[last], colour, 6)
            error = f"under {self.floor:g}" if run[last] < self.floor else f"{run[last]:.2g}"
            has_finished = last == len(run) - 1 < len(self.iterations) - 1
            score = f"finished in {self.iterations[last]:,}" if has_finished else f"error {error}"
            board.text(0.2, k, name, colour, bold=True, anchor="start", room=200)
            board.text(0.2, k + 0.36, score, anchor="start")
        graph.dots(iteration, 10, "muted", 5, "square")
        graph.handle("The iteration", iteration, 10, ("iteration", None))

        power = max(-6, int(np.ceil(np.log10(self.floor))) + 1)
        goal = 10.0**power
        first = min((int(np.argmax(run < goal)) for run in runs.values() if (run < goal).any()), default=-1)
        is_first = first >= 0 and first <= now <= self.drawn[np.searchsorted(self.drawn, first)]
        challenge = f"Drag the line to where the quickest method's error falls below {power_text(power)}."
        return Scene(
            f"At λ = {written(values['reg'])}, after iteration {iteration:,}",
            [graph, board],
            challenge * (first >= 0),
            is_first,
        )

    def _index(self, iteration: float) -> int:
        return int(np.abs(self.iterations - iteration).argmin())
