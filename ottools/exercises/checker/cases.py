"""The seeded inputs on which answers are tried."""

from typing import Any

import numpy as np

Case = dict[str, Any]

# Smallest first, so that the first failure is the easiest to read. Only a square matrix lets a transposed
# answer run to the end, and only the others expose its shape.
SHAPES = [(2, 3), (3, 2), (3, 3), (4, 5), (1, 3)]


def small_problems() -> list[Case]:
    """For each shape, a value for every name that the lessons use. `plan` is feasible."""
    random = np.random.default_rng(7)
    problems = []
    for k, (n, m) in enumerate(SHAPES):
        plan = random.integers(1, 10, (n, m)).astype(float)
        cost_matrix = 0.5 + 0.2 * random.permutation(n * m).reshape(n, m)  # no ties
        reg = (0.5, 2.0, 0.7)[k % 3]
        problems.append(
            {
                "plan": plan,
                "source": plan.sum(axis=1),
                "target": plan.sum(axis=0),
                "cost_matrix": cost_matrix,
                "reg": reg,
                "kernel": np.exp(-cost_matrix / reg).round(2) + 0.01,
                "u": random.uniform(1.2, 4, n).round(1),
                "v": random.uniform(1.2, 4, m).round(1),
                "f": random.uniform(-1, 2, n).round(1),
                "g": random.uniform(-1, 2, m).round(1),
                "source_xy": random.integers(-5, 6, (n, 2)).astype(float),
                "target_xy": random.integers(-5, 6, (m, 2)).astype(float),
                "n": n,
                "m": m,
                "iterations": 2 + k,
            }
        )
    return problems
