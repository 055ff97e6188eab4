"""Exercises of lesson 12."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case, random_for


def box_weights(boxes: np.ndarray) -> np.ndarray:
    _, counts = np.unique(boxes, return_counts=True)
    return counts / counts.sum()


def barycentres(plan: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return plan @ wanted / plan.sum(axis=1)[:, None]


def shift_by_nearest(pixels: np.ndarray, colours: np.ndarray, shifts: np.ndarray) -> np.ndarray:
    nearest = cdist(pixels, colours).argmin(axis=1)
    return pixels + shifts[nearest]


def shift_softly(pixels: np.ndarray, colours: np.ndarray, shifts: np.ndarray, blend: float) -> np.ndarray:
    shares = softmax(-cdist(pixels, colours, "sqeuclidean") / blend, axis=1)
    return pixels + shares @ shifts


def _with_colours(case: Case) -> list[Case]:
    n, m = case["n"], case["m"]
    random = random_for(case)
    pixels, colours, wanted, shifts = (
        random.random((count, 3)).round(2) for count in (n * m - 1, m + 1, m, m + 1)
    )
    boxes = random.choice(np.append(0, random.integers(1, 5000, m)), n * m)
    made = {"pixels": pixels, "colours": colours, "wanted": wanted, "shifts": shifts - 0.5, "boxes": boxes}
    return [case | made | {"blend": case["reg"] / 5}]


EXERCISES = [
    Exercise(
        box_weights,
        hints=[
            "Work the example by hand. Which boxes occur in `[7, 0, 7, 7]`, and how often?",
            "`np.unique(boxes, return_counts=True)` returns two arrays: the boxes that occur, in order, and "
            "how often each does. Turn the second into shares.",
        ],
        mistakes={
            "counts": (
                lambda boxes: box_weights(boxes) * len(boxes),
                "Those are counts. Divide by their total.",
            ),
            "empty boxes": (lambda boxes: np.bincount(boxes) / len(boxes), "Leave out the empty boxes."),
        },
        vary=_with_colours,
    ),
    Exercise(
        barycentres,
        hints=[
            "Row i of the plan says how much of colour i goes to each target colour. You want the mean of "
            "those colours, with these amounts as weights.",
            "`plan @ wanted` gives the weighted sums. A weighted mean also divides by the sum of its "
            "weights.",
            "Each row has its own divisor, its sum in the plan. Stand those sums on end with `[:, None]`.",
        ],
        mistakes={
            "not divided": (lambda P, y: P @ y, "Divide each row by what its colour sends."),
            "total": (lambda P, y: P @ y / P.sum(), "Divide by each row's own sum, not by the total."),
            "one destination": (lambda P, y: y[P.argmax(1)], "That picks one destination. Average them all."),
        },
        vary=_with_colours,
    ),
    Exercise(
        shift_by_nearest,
        hints=[
            "There are two steps: find each pixel's nearest palette colour, and then look up that colour's "
            "shift.",
            "`cdist(pixels, colours)` has a row for each pixel. `argmin` along the right axis gives the "
            "number of its nearest colour.",
            "If `nearest` holds those numbers, `shifts[nearest]` has one shift for each pixel. Add it to "
            "the pixel's own colour.",
        ],
        mistakes={
            "replaced": (
                lambda p, x, s: (x + s)[cdist(p, x).argmin(1)],
                "That replaces the pixel. Add the shift to its own colour.",
            ),
            "shifts only": (
                lambda p, x, s: shift_by_nearest(p, x, s) - p,
                "Those are the shifts. Add them to the pixels.",
            ),
            "farthest": (lambda p, x, s: p + s[cdist(p, x).argmax(1)], "That is the farthest colour."),
        },
        vary=_with_colours,
    ),
    Exercise(
        shift_softly,
        hints=[
            "In place of one nearest colour, each pixel gives every palette colour a share. They are lesson "
            "04's soft shares, with β for λ.",
            'The costs are `cdist(pixels, colours, "sqeuclidean")`. Each pixel has a row, and its shares '
            "must add up to 1.",
            "Take the `softmax` of minus the costs over `blend`, with `axis=1`. Then `shares @ shifts` is "
            "each pixel's mean shift.",
        ],
        mistakes={
            "no axis": (
                lambda p, x, s, b: p + softmax(-(cdist(p, x) ** 2) / b) @ s,
                "The shares of each pixel must add up to 1: use `axis=1`.",
            ),
            "wrong axis": (
                lambda p, x, s, b: p + softmax(-(cdist(p, x) ** 2) / b, axis=0) @ s,
                "A pixel is a row, so its shares run along `axis=1`.",
            ),
            "plain distance": (
                lambda p, x, s, b: p + softmax(-cdist(p, x) / b, axis=1) @ s,
                "Use the squared distance.",
            ),
            "sign of the exponent": (
                lambda p, x, s, b: shift_softly(p, x, s, -b),
                "Near colours should get the large shares: check the sign.",
            ),
            "shifts only": (
                lambda p, x, s, b: shift_softly(p, x, s, b) - p,
                "Those are the shifts. Add them to the pixels.",
            ),
        },
        vary=_with_colours,
    ),
]
