"""Explorers for lessons 09 and 11: replays of gradient descent."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from ottools.explorers.base import Explorer, Values
from ottools.explorers.controls import choice, counter, written
from ottools.explorers.problems import accept, stacked
from ottools.problem import Problem
from ottools.results import amount
from ottools.scenes import Graph, Map, Panel, Scene
from ottools.scenes.graph import draw_key, span_of


class Descent(Explorer):
    """Drag along a recorded descent: the sources' positions, the plan and the cost at each step."""

    def __init__(self, problem: Problem, positions: ArrayLike, plans: ArrayLike, costs: ArrayLike) -> None:
        self.original = accept(problem)
        self.positions, self.plans, self.costs = (np.array(x, dtype=float) for x in (positions, plans, costs))
        (n, m), steps = problem.cost_matrix.shape, self.costs.size
        if problem.source_xy is None or problem.target_xy is None:
            raise ValueError("Here the problem needs a map: use ottools.Problem.from_points().")
        if (self.positions.shape, self.plans.shape, self.costs.ndim) != ((steps, n, 2), (steps, n, m), 1):
            raise ValueError(f"Give, for each step, {n} × 2 positions, one {n} × {m} plan and one cost.")
        if not (np.isfinite(self.positions).all() and np.isfinite(self.costs).all()):
            raise ValueError("The descent has run off to inf or NaN. Try a smaller learning rate.")
        self.arguments = (problem, self.positions, self.plans, self.costs), {}
        self.frame = np.vstack([self.positions.reshape(-1, 2), problem.target_xy])
        super().__init__({"step": counter("step", steps - 1, min(3, steps - 1))}, play="step")

    def draw(self, values: Values) -> Scene:
        step, steps = values["step"], range(len(self.costs))
        now = Problem(**vars(self.original) | {"source_xy": self.positions[step]})
        places = Map(now, 420, 340, self.frame)
        places.routes(self.plans[step])
        trails = [trail for trail in self.positions.swapaxes(0, 1) if np.ptp(trail, axis=0).any()]
        for trail in trails:
            places.line(trail[: step + 1, 0], trail[: step + 1, 1], "supply", 1.5, ":")
            places.dots(trail[: step + 1, 0], trail[: step + 1, 1], "supply", 2.2)
        places.places()
        for trail in trails:
            places.handle_along(
                "A source on its way", trail[step, 0], trail[step, 1], "step", steps, trail, radius=20
            )
        graph = Graph(380, 340, (0, max(steps[-1], 1)), span_of(self.costs), "", "step", "cost ⟨C, P⟩")
        graph.curve(steps, self.costs)
        graph.dots(step, self.costs[step])
        graph.handle("The step", step, self.costs[step], ("step", None))

        cost, start = (amount(self.costs[k], abs(self.costs[0])) for k in (step, 0))
        saved = self.costs[0] - self.costs
        return Scene(
            f"At step {step} the cost is {cost}; it started at {start}",
            [places, graph],
            "Drag to the first step that makes nine tenths of the whole saving." * bool(saved[-1] > 0),
            saved[-1] > 0 and step == np.argmax(saved >= 0.9 * saved[-1]),
        )


class Flow(Explorer):
    """Replay clouds that descend towards `shape`. `runs[λ][loss]` holds the points at each step."""

    def __init__(self, shape: ArrayLike, runs: Mapping[float, Mapping[str, ArrayLike]]) -> None:
        self.shape = np.asarray(shape, dtype=float)
        self.regs, self.names = sorted(runs), list(next(iter(runs.values()), []))
        complaint = "Give every λ the same losses, and every loss finite numbers: steps × points × 2."
        self.frames = stacked(
            [[runs[reg].get(name) for name in self.names] for reg in self.regs], 5, complaint
        )
        if self.frames.shape[-1] != 2 or self.shape.shape[1:] != (2,):
            raise ValueError("The clouds and the shape must be points in the plane.")
        self.arguments = (self.shape, self._in_brief()), {}
        points, last = np.vstack([self.shape, self.frames.reshape(-1, 2)]), self.frames.shape[2] - 1
        self.spans = span_of(points[:, 0]), span_of(points[:, 1])
        self.held = int(
            np.linalg.norm(self.frames[:, :, -1] - self.frames[:, :, 0], axis=-1).min(axis=(0, 1)).argmax()
        )
        dial = choice("λ", self.regs, near=self.regs[len(self.regs) // 2])
        super().__init__({"step": counter("step", last, last), "reg": dial}, play="step")

    def draw(self, values: Values) -> Scene:
        step, reg, panels = values["step"], values["reg"], []
        runs = self.frames[self.regs.index(reg)]
        for name, run in zip(self.names, runs, strict=True):
            panel = Panel(290, 300, *self.spans, f"descending {name}", (4, 22, 4, 4), equal=True)
            draw_key(panel, [[("our cloud", "supply", "square"), ("the shape", "demand", "disc")]])
            panel.dots(self.shape[:, 0], self.shape[:, 1], "demand", 5.5, opacity=0.25)
            panel.dots(run[step, :, 0], run[step, :, 1], "supply", 1.9, "square")
            trail = run[:, self.held]  # of a point that goes far in every run
            panel.line(trail[:, 0], trail[:, 1], "ink", 1.5, ":")
            panel.dots(trail[step, 0], trail[step, 1], "supply", 5, "square")
            panel.handle_along(
                "A point of the cloud", trail[step, 0], trail[step, 1], "step", range(len(trail)), trail
            )
            panels.append(panel)
        *radii, wanted = (cloud.var(axis=0).sum() ** 0.5 for cloud in (*runs[:, step], self.shape))
        listing = ", ".join(f"{radius:.2f}" for radius in radii)
        return Scene(
            f"Step {step} at λ = {written(reg)}: the radii are {listing}; the shape's is {wanted:.2f}",
            panels,
            "Find a λ at which every cloud ends within 5% of the shape's radius.",
            step == runs.shape[1] - 1 and all(abs(radius - wanted) <= 0.05 * wanted for radius in radii),
        )

    def _in_brief(self) -> dict[float, dict[str, ArrayLike]]:
        """The runs to about 1/1,000 of the picture's width, which is all that is seen and packs well."""
        grain = 2.0 ** np.floor(np.log2(np.ptp(self.frames) / 1000 or 1))
        frames = (self.frames / grain).round() * grain
        return {
            reg: dict(zip(self.names, runs.astype(np.float32), strict=True))
            for reg, runs in zip(self.regs, frames, strict=True)
        }
