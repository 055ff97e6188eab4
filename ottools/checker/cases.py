"""The seeded inputs on which answers are tried."""

from typing import Any

import numpy as np

Case = dict[str, Any]

# Smallest first, so that the first failure is the easiest to read. Only a square matrix lets a transposed
# answer run to the end, and only the others expose its shape.
SHAPES = [(2, 3), (3, 2), (3, 3), (4, 5), (6, 4), (1, 3)]
REGS = [0.5, 2.0, 0.7, 1.5, 0.9, 0.3]
ITERATIONS = [2, 3, 1, 4, 7, 5]


def small_problems() -> list[Case]:
    """For each shape, a value for every name that the lessons use. `plan` is feasible."""
    random = np.random.default_rng(238)  # gives the first cases no equal sums or prices
    problems = []
    for k, ((n, m), reg, iterations) in enumerate(zip(SHAPES, REGS, ITERATIONS, strict=True)):
        # Whole amounts first, and then quarters, which still add up without rounding.
        parts = 1 if k < 3 else 4
        plan = random.integers(1, 10, (n, m)) / parts
        places = (random.permutation(list(np.ndindex(11, 11))) - 5) / parts  # no two alike
        cost_matrix = 0.5 + 0.05 * k + 0.2 * random.permutation(n * m).reshape(n, m)  # no ties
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
                "source_xy": places[:n],
                "target_xy": places[-m:],
                "n": n,
                "m": m,
                "iterations": iterations,
            }
        )
    return problems


def random_for(problem: Case) -> np.random.Generator:
    """A source of further values, which is the same in every check and differs between the problems."""
    return np.random.default_rng([problem["n"], problem["m"]])


class Formula:
    """A function for a case to hold. It is listed as the `lambda` that it is."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.function = eval(compile(text, __file__, "eval"), {"np": np})  # so that it is not the learner's

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def __repr__(self) -> str:
        return self.text
