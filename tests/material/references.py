"""For each exercise, random inputs and a right answer that owe nothing to its solution or to its cases."""

import inspect
from decimal import Decimal
from functools import cache

import numpy as np

from tests.optional import ot, torch

DRAWS = 12
REFERENCES = {}


def reference(change=lambda case: {}, tensors=False, draws=DRAWS):
    """Register a right answer. `change` adapts a random problem to the exercise."""

    def register(function):
        REFERENCES[function.__name__] = function, change, tensors, draws
        return function

    return register


class Draw(dict):
    """A random balanced problem, with a value for each name that the exercises share."""

    def __init__(self, seed):
        self.seed, self.random = seed, np.random.default_rng([2024, seed])
        n, m = self.n, self.m = self.random.integers(2, 7, 2).tolist()
        plan = self.uniform(n, m) * 10.0 ** (seed % 4 - 2)
        super().__init__(
            n=n,
            m=m,
            plan=plan,
            source=plan.sum(1),
            target=plan.sum(0),
            cost_matrix=self.uniform(n, m),
            kernel=self.uniform(n, m),
            u=self.uniform(n),
            v=self.uniform(m),
            f=self.normal(n),
            g=self.normal(m),
            source_xy=self.normal(n, 2),
            target_xy=self.normal(m, 2),
            reg=float(self.uniform()),
            iterations=seed % 4 + 1,
        )

    def uniform(self, *shape):
        return self.random.uniform(0.2, 3, shape)

    def normal(self, *shape):
        return self.random.normal(size=shape)

    def with_zeros(self):
        """The plan with some routes empty, but no row or column."""
        keep = self.random.random((self.n, self.m)) < 0.6
        keep[self.random.integers(self.n)] = keep[:, self.random.integers(self.m)] = True
        return self["plan"] * keep


@cache
def examples(name):
    """Pairs of arguments and the value that they should give."""
    function, change, tensors, draws = REFERENCES[name]
    pairs = []
    for draw in map(Draw, range(draws)):
        case = draw | change(draw)
        arguments = [case[parameter] for parameter in inspect.signature(function).parameters]
        value = function(*arguments)
        if tensors:
            arguments = [torch.tensor(x) if isinstance(x, np.ndarray) else x for x in arguments]
        pairs.append((arguments, value))
    return pairs


def table(rows, columns, entry):
    return np.array([[entry(i, j) for j in range(len(columns))] for i in range(len(rows))])


def slopes(function, point, step=1e-5):
    """The gradient, by central differences."""
    moves = step * np.eye(point.size).reshape(-1, *point.shape)
    found = np.array([(function(point + move) - function(point - move)) / (2 * step) for move in moves])
    return found.reshape(point.shape + found.shape[1:])


def entropic_plan(costs, source, target, reg):
    return ot.sinkhorn(
        source, target, costs, reg, stopThr=1e-14 * source.sum(), numItermax=50_000, warn=False
    )


def rows_first(cost_matrix, source, target, reg, iterations, method):
    """POT repairs the columns first, so it is given the transposed problem."""
    return ot.sinkhorn(target, source, cost_matrix.T, reg, method, iterations, stopThr=0, warn=False).T


def at_tiny_reg(draw):
    return {"reg": 1e-4} if draw.seed % 2 else {}


def in_decimals(exponents):
    """log Σ exp by the plain formula, in numbers whose range is wide enough for it."""
    return float(sum(Decimal(x).exp() for x in exponents).ln())
