"""All the feasible plans of a 2 × 3 problem, as a polygon."""

from collections.abc import Sequence

import numpy as np

from ottools.problem import Matrix, Problem, Vector
from ottools.scenes.graph import Graph


class Polygon(Graph):
    """x and y are the first two entries of a plan's first row, which decide the rest."""

    def __init__(
        self,
        problem: Problem,
        title: str = "",
        key: Sequence[tuple[str, str, str]] = (),
        width: float = 400,
        height: float = 330,
    ) -> None:
        if problem.cost_matrix.shape != (2, 3) or np.isinf(problem.cost_matrix).any():
            raise ValueError("Only a problem with 2 sources, 3 targets and no forbidden route has a polygon.")
        self.problem, self.corners = problem, _corners(problem)
        self.margin = 0.22 * (np.ptp(self.corners, axis=0).max() or problem.mass)
        low, high = self.corners.min(axis=0) - self.margin, self.corners.max(axis=0) + self.margin
        x, y = (
            f"{axis}: {problem.unit} from {problem.source_names[0]} to {name}"
            for axis, name in zip("xy", problem.target_names, strict=False)
        )
        super().__init__(
            width, height, (low[0], high[0]), (low[1], high[1]), title, x, y, equal=True, key=key
        )
        outline = np.vstack([self.corners, self.corners[:1]])
        self.area(outline[:, 0], outline[:, 1], "plan", 0.13)
        self.line(outline[:, 0], outline[:, 1], "muted", 1.5)

    def plan_at(self, point: Vector) -> Matrix:
        first_row = np.r_[point, self.problem.source[0] - point.sum()]
        return np.array([first_row, self.problem.target - first_row])

    def label_corners(self, texts: Sequence[str], colours: Sequence[str]) -> None:
        outward = self.corners - self.corners.mean(axis=0)
        outward /= np.linalg.norm(outward, axis=1, keepdims=True).clip(1e-300)
        for (x, y), text, colour in zip(
            self.corners + 0.6 * self.margin * outward, texts, colours, strict=True
        ):
            self.text(x, y, text, colour)


def _corners(problem: Problem) -> Matrix:
    """In order round the polygon: the first source fills the targets greedily, in each of six orders."""
    corners: list[Vector] = []
    for order in ([0, 1, 2], [1, 0, 2], [1, 2, 0], [2, 1, 0], [2, 0, 1], [0, 2, 1]):
        row = np.zeros(3)
        row[order] = np.diff(np.cumsum(problem.target[order]).clip(0, problem.source[0]), prepend=0)
        if not any(np.abs(row[:2] - seen).max() < 1e-12 * problem.mass for seen in corners):
            corners.append(row[:2])
    return np.array(corners)
