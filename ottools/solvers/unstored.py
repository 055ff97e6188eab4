"""Clouds and grids: the way to the stages and back, and a result that does without its plan."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ottools.checks import Checked, Matrix, Settings, Vector, check_size, numbers
from ottools.distances import squared_distances
from ottools.results import SinkhornResult, amount
from ottools.solvers.clouds import CloudKernel, reach
from ottools.solvers.geometry import Kernel
from ottools.solvers.grid import GridKernel
from ottools.solvers.reduction import Reduced
from ottools.solvers.stages import Scaled
from ottools.spaces import MAX_STORED, Grid, Space


@dataclass
class Unstored:
    """A space's weighted points, moved near the origin, from which the kernel is made."""

    space: Space
    rows: Any
    columns: Any
    x: Matrix
    y: Matrix

    def kernel(self, reg: float) -> Kernel:
        if isinstance(self.space, Grid):
            return GridKernel(self.space.lengths, self.rows, self.columns, reg)
        return CloudKernel(self.x, self.y, reg)


def reduce_space(problem: Checked, settings: Settings) -> Reduced:
    """Leave out the points without weight, and centre the rest.

    Moving one cloud against the other adds a term for each row and each column. With hard totals that changes
    no plan, so each is centred by itself.
    """
    space, rows, columns = problem.cost_matrix, problem.source > 0, problem.target > 0
    source, target = problem.source[rows] / problem.source.sum(), problem.target[columns] / problem.target.sum()
    origin = space.x[rows][source.argmax()]  # first, so that the means keep their digits far from 0
    x, y = space.x[rows] - origin, space.y[columns] - origin
    centres = source @ x, target @ y
    if settings.is_soft or isinstance(space, Grid):
        centres = ((centres[0] + centres[1]) / 2,) * 2
    x, y, shift = x - centres[0], y - centres[1], centres[0] - centres[1]
    spread = sum((length - 1) ** 2 for length in space.lengths) if isinstance(space, Grid) else reach(x, y)
    costs, offsets = Unstored(space, rows, columns, x, y), (2 * x @ shift + shift @ shift, -2 * y @ shift)
    return Reduced(np, costs, source, target, rows, columns, *offsets, np.array(float(spread)))
