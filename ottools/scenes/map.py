"""A plan on a map: sources as blue squares, targets as orange discs, and routes as wide as their load."""

import numpy as np

from ottools.problem import Matrix, Problem
from ottools.scenes.graph import draw_key
from ottools.scenes.panel import Panel
from ottools.scenes.style import shortened, text_width
from ottools.scenes.table import finite_size, largest_entry

KEY = [[("supply", "supply", "square"), ("demand", "demand", "disc")]]


class Map(Panel):
    """The places of a problem. `frame` holds points that the map shows in their stead, to keep it still."""

    def __init__(
        self, problem: Problem, width: float = 300, height: float = 290, frame: Matrix | None = None
    ) -> None:
        self.problem = problem
        self.starts, self.ends = _places(problem)
        self.names = problem.source_names + problem.target_names
        self.radius = min(13, width / 26) if len(self.names) <= 9 else 9
        self.has_long_names = max(map(len, self.names)) > 2
        points = np.vstack([self.starts, self.ends]) if frame is None else frame
        low, high = points.min(axis=0), points.max(axis=0)
        low, high = (low - 1, high + 1) if (low == high).all() else (low, high)
        is_sketch = problem.source_xy is None or problem.target_xy is None
        side = min(42, max(20, max(map(text_width, self.names)) / 2))
        margins = side, 42, side, 20 + 14 * self.has_long_names + 12 * is_sketch
        super().__init__(width, height, (low[0], high[0]), (low[1], high[1]), margins=margins, equal=True)
        draw_key(self, KEY)
        if is_sketch:
            self.label(width / 2, height - 8, "not to scale", "muted", size=12)

    def routes(self, plan: Matrix, colour: str = "plan") -> None:
        """A line for each route in use, linked to its cell in a `Table`."""
        # A kernel ships almost nothing, and its routes must still show: thin, but in proportion.
        full = min(largest_entry(self.problem), 5 * finite_size(plan) or np.inf)
        loads = np.nan_to_num(plan / full).clip(0, 1.5).tolist()
        starts, ends = (
            np.c_[self.x(xy[:, 0]), self.y(xy[:, 1])].round(1).tolist() for xy in (self.starts, self.ends)
        )
        routes = [(i, j, start + end) for i, start in enumerate(starts) for j, end in enumerate(ends)]
        for i, j, points in sorted(routes, key=lambda route: loads[route[0]][route[1]]):  # the busiest on top
            self.add(
                "line",
                0.6,
                f"route {i} {j}",
                points=points,
                stroke="glow",
                width=10 + 10 * loads[i][j],
                dash=[],
            )
        for i, j, points in routes:
            if loads[i][j] > 1e-3:
                self.add("line", 0.7, points=points, stroke=colour, width=round(12 * loads[i][j], 2), dash=[])

    def places(self, sized: bool = False) -> None:
        """The places, each linked to its row or column in a `Table`. If `sized`, they grow with weight."""
        problem = self.problem
        heaviest = max(problem.source.max(), problem.target.max())
        sides = (
            ("source", self.starts, problem.source_names, problem.source, "supply", "square"),
            ("target", self.ends, problem.target_names, problem.target, "demand", "disc"),
        )
        labels = []
        for side, points, names, weights, colour, shape in sides:
            radii = self.radius * (0.55 + 0.75 * np.sqrt(weights / heaviest) if sized else 1 + 0 * weights)
            for k, ((x, y), name, radius) in enumerate(
                zip(points.tolist(), names, radii.tolist(), strict=True)
            ):
                self.dots(x, y, "glow", radius + 5, shape, 0.7, f"{side} {k}")
                self.dots(x, y, colour, radius - (shape == "square"), shape)
                if self.has_long_names:
                    labels.append((x, y, shortened(name, 92, 12.5), radius + 9))
                else:
                    self.text(x, y, name, "paper", size=min(15, 1.3 * radius), bold=True, room=1.5 * radius)
        for x, y, name, drop in labels:  # last, so that no place covers a name
            self.text(x, y, name, shift=(0, drop), size=12.5)

    def show(self, plan: Matrix) -> None:
        """The routes, and the places on top of them."""
        self.routes(plan)
        self.places()


def _places(problem: Problem) -> tuple[Matrix, Matrix]:
    starts, ends = problem.source_xy, problem.target_xy
    if starts is None or ends is None:
        n, m = problem.cost_matrix.shape
        return _column(n, 0), _column(m, 0.8)
    if np.array_equal(starts, ends):  # a town's shop stands just outside it, so that local sales show
        return starts + 0.6 * (starts - starts.mean(axis=0)), ends
    return starts, ends


def _column(count: int, x: float) -> Matrix:
    return np.c_[np.full(count, x), -(np.arange(count) + 0.5) / count]
