"""Exercises of lesson 02."""

import numpy as np

from ottools.exercises.checker import Exercise


def distance_matrix(source_xy: np.ndarray, target_xy: np.ndarray) -> np.ndarray:
    differences = source_xy[:, None, :] - target_xy[None, :, :]  # n × m × 2
    return np.sqrt((differences**2).sum(axis=2))


def greedy_plan(cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray) -> np.ndarray:
    left, wanted = source.copy(), target.copy()
    plan = np.zeros(cost_matrix.shape)
    for route in np.argsort(cost_matrix, axis=None):
        i, j = np.unravel_index(route, cost_matrix.shape)
        plan[i, j] = min(left[i], wanted[j])
        left[i] -= plan[i, j]
        wanted[j] -= plan[i, j]
    return plan


def column_rules(n: int, m: int) -> np.ndarray:
    return np.tile(np.eye(m), n)  # n copies of the m × m identity, side by side


def add_dummy(
    cost_matrix: np.ndarray, source: np.ndarray, target: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    free_routes = np.zeros((len(source), 1))
    spare = source.sum() - target.sum()
    return np.hstack([cost_matrix, free_routes]), np.append(target, spare)


EXERCISES = [
    Exercise(
        distance_matrix,
        hints=[
            "Start with one factory and one site. By Pythagoras, how far apart are they?",
            "Two loops over i and j will do. Without loops, `source_xy[:, None, :] - target_xy[None, :, :]` "
            "holds every difference, in an n × m × 2 array.",
            "Square those differences, add up along the last axis, which holds dx and dy, and take "
            "`np.sqrt`.",
        ],
        mistakes={
            "squared": (
                lambda x, y: distance_matrix(x, y) ** 2,
                "Those are the squared distances. Take the root.",
            ),
            "transposed": (
                lambda x, y: distance_matrix(y, x),
                "Rows should be factories, and columns sites.",
            ),
            "city blocks": (
                lambda x, y: np.abs(x[:, None] - y).sum(2),
                "That is |dx| + |dy|. We want the straight line.",
            ),
        },
    ),
    Exercise(
        greedy_plan,
        hints=[
            "Do it by hand first. When a route's turn comes, which two numbers limit what it can carry?",
            "Start from a plan of zeros. Keep copies of `source` and `target`, say `left` and `wanted`, to "
            "record what remains.",
            "Loop over the routes from cheap to dear. Route `(i, j)` carries the smaller of `left[i]` and "
            "`wanted[j]`. Subtract that amount from both before you go on.",
        ],
        mistakes={
            "dearest first": (
                lambda costs, r, c: greedy_plan(-costs, r, c),
                "You start with the dearest route.",
            ),
            "row by row": (
                lambda costs, r, c: greedy_plan(np.arange(costs.size).reshape(costs.shape), r, c),
                "You take the routes row by row. Take them in order of cost.",
            ),
            "demand not reduced": (
                lambda costs, r, c: np.vstack([greedy_plan(costs[[i]], r[[i]], c) for i in range(len(r))]),
                "A site receives more than it wants. Subtract from its demand too.",
            ),
            "nothing reduced": (
                lambda costs, r, c: np.minimum(r[:, None], c),
                "Subtract what you ship from what is left and from what is wanted.",
            ),
        },
    ),
    Exercise(
        column_rules,
        hints=[
            "Write out `plan.ravel()` for a 2 × 3 plan. Which of its six entries go to the first site?",
            "Entry (i, j) stands at position i·m + j of the flat list. So rule j needs a 1 at positions j, "
            "m + j, 2m + j, and so on.",
            "For n = 2 and m = 3 that is two 3 × 3 identity matrices, side by side. `np.eye` makes one, and "
            "`np.tile` or `np.hstack` lines up copies.",
        ],
        mistakes={
            "row rules": (lambda n, m: np.repeat(np.eye(n), m, axis=1), "Those are the rules for the rows."),
            "column by column": (
                lambda n, m: np.repeat(np.eye(m), n, axis=1),
                "That fits a plan flattened column by column; `ravel` goes row by row.",
            ),
        },
    ),
    Exercise(
        add_dummy,
        hints=[
            "The dummy is one more site, which takes whatever stays at home. What does it cost to ship "
            "there, and how much must it want?",
            "Its routes cost 0, and its demand is the total supply less the total demand.",
            "`np.hstack` can join an n × 1 array of zeros to the costs, and `np.append` one more number to "
            "`target`. Return both, with a comma between them.",
        ],
        mistakes={
            "sign of the demand": (
                lambda costs, r, c: (
                    add_dummy(costs, r, c)[0],
                    np.append(c, c.sum() - r.sum()),
                ),
                "The dummy's demand has the wrong sign.",
            ),
            "dummy row": (
                lambda costs, r, c: (
                    np.vstack([costs, np.zeros(len(c))]),
                    add_dummy(costs, r, c)[1],
                ),
                "The dummy is a site, so it needs a column, not a row.",
            ),
            "dummy first": (
                lambda costs, r, c: tuple(np.roll(x, 1, axis=-1) for x in add_dummy(costs, r, c)),
                "The dummy comes last, after the real sites.",
            ),
        },
        vary=lambda case: [case | {"source": case["source"] + np.arange(2, case["n"] + 2) / 4}],
    ),
]
