"""Costs that are never stored: squared distances between two clouds of points, or between a grid's pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from math import prod
from typing import Any

import numpy as np

from ottools import tables
from ottools.checks import Matrix, check_size, numbers
from ottools.problem import squared_distances

MAX_PIXELS = 2048**2
MAX_STORED = 100_000_000  # entries of a matrix of costs or loads


class Space(ABC):
    """It stands for the matrix of |x_i − y_j|². `np.asarray` builds that, if it is not too large."""

    x: Matrix
    y: Matrix
    max_routes: float
    device = "cpu"
    axes: Sequence[Any] = ()  # the labels of x and y, if both came as tables

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.x), len(self.y)

    @abstractmethod
    def flat_weights(self, weights: Any, name: str) -> Any:
        """One side's weights as a flat list, in the order of its points."""

    def __array__(self, dtype: Any = None, copy: Any = None) -> Matrix:
        check_size(self.shape, MAX_STORED, "Only sinkhorn() without mass= does without the matrix.")
        if self.y.shape[1] <= 3:
            return squared_distances(self.x, self.y)
        x, y = (points - self.y.mean(axis=0) for points in (self.x, self.y))
        costs = squared_distances(x, y)
        # The product has lost the digits of points that are near each other and far from the centre.
        i, j = np.nonzero(costs < 1e-4 * (x * x).sum(axis=1, keepdims=True))
        if len(i):
            costs[i, j] = sum((own[i] - other[j]) ** 2 for own, other in zip(self.x.T, self.y.T, strict=True))
        return costs


class Clouds(Space):
    """The costs |x_i − y_j|² between the rows of `x`, which is n × d, and those of `y`, which is m × d.

    `sinkhorn` works them out in blocks as it goes, so that its memory grows with n + m. Only for a hard
    problem of up to 25,000,000 routes does it store them. The limit is
    10,000,000,000 routes, such as 100,000 points on each side.

    >>> from ottools import sinkhorn
    >>> round(sinkhorn(Clouds([[0], [1]], [[3], [4]]), [0.5, 0.5], [0.5, 0.5], reg=0.01).cost, 6)
    9.0
    """

    max_routes = 10_000_000_000

    def __init__(self, x: Any, y: Any) -> None:
        y = tables.same_coordinates(y, "y", x)
        self.tables: tuple[Any, Any] = x, y
        self.x, self.y = _cloud(x, "x"), _cloud(y, "y")
        if self.x.shape[1] != self.y.shape[1]:
            raise ValueError(
                f"A point of x has {self.x.shape[1]} coordinates, but one of y has {self.y.shape[1]}."
            )
        if hasattr(x, "iloc") and hasattr(y, "iloc"):
            self.axes = [points.index for points in self.tables]

    def flat_weights(self, weights: Any, name: str) -> Any:
        cloud, points = ("x", self.tables[0]) if name == "source" else ("y", self.tables[1])
        return tables.weights_in_order(weights, name, tables.labels(points), f"the rows of {cloud}")


class Grid(Space):
    """The costs |x − y|² between the pixels of a grid of 1 to 3 axes, which lie one unit apart.

    The weights have the grid's shape, and a result counts the pixels row by row. The limits are 4,194,304
    pixels, such as 2,048 × 2,048, and 4,096 along an axis.

    >>> from ottools import sinkhorn
    >>> round(sinkhorn(Grid((2, 3)), [[1, 0, 0], [0, 0, 0]], [[0, 0, 0], [0, 0, 1]], reg=1).cost, 6)
    5.0
    """

    max_routes = np.inf

    def __init__(self, shape: int | Sequence[int]) -> None:
        lengths = np.atleast_1d(numbers(shape, "shape"))
        if lengths.ndim > 1 or not 1 <= len(lengths) <= 3 or lengths.dtype.kind == "f" or lengths.min() < 1:
            raise ValueError(
                f"A grid's shape is 1 to 3 whole numbers, as in Grid(image.shape), not {shape!r}."
            )
        self.lengths = tuple(lengths.tolist())
        if prod(self.lengths) > MAX_PIXELS or max(self.lengths) > 4096:
            raise ValueError(
                f"{self.lengths} is beyond the limits of 4,194,304 pixels and 4,096 along an axis. Shrink it."
            )
        self.x = self.y = np.indices(self.lengths, dtype=float).reshape(len(lengths), -1).T

    def flat_weights(self, weights: Any, name: str) -> Any:
        array = numbers(weights, name)
        if array.shape not in (self.lengths, (len(self.x),)):
            advice = " For a colour picture, take one channel or their mean." * (
                array.shape[:-1] == self.lengths
            )
            raise ValueError(f"{name} has shape {array.shape}, but the grid {self.lengths}.{advice}")
        return array.ravel()


def _cloud(points: Any, name: str) -> Matrix:
    with tables.naming_cells(**{name: points}):
        cloud = numbers(points, name).astype(float)
        cloud = cloud[:, None] if cloud.ndim == 1 else cloud  # points on a line
        if cloud.ndim != 2 or not cloud.size:
            raise ValueError(f"{name} must have a row for each point, but has shape {cloud.shape}.")
        if not (np.abs(cloud) < 1e150).all():
            i, k = np.argwhere(~(np.abs(cloud) < 1e150))[0]
            raise ValueError(
                f"{name}[{i}, {k}] is {cloud[i, k]:g}. Every coordinate and its square must be finite."
            )
    return cloud
