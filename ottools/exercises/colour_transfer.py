"""Exercises of lesson 12."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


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
    random = np.random.default_rng(10 * n + m)
    pixels, colours, wanted, shifts = (
        random.random((count, 3)).round(2) for count in (n + 2, m + 1, m, m + 1)
    )
    boxes = random.choice([0, 7, 123, 999], 2 * m)
    made = {"pixels": pixels, "colours": colours, "wanted": wanted, "shifts": shifts - 0.5, "boxes": boxes}
    return [case | made | {"blend": case["reg"] / 5}]


EXERCISES = [
    Exercise(
        box_weights,
        "`np.unique(boxes, return_counts=True)` gives the boxes that occur, and how often each does.",
        {
            "Those are counts. Divide by their total.": lambda boxes: box_weights(boxes) * len(boxes),
            "Leave out the empty boxes.": lambda boxes: np.bincount(boxes) / len(boxes),
        },
        vary=_with_colours,
    ),
    Exercise(
        barycentres,
        "`plan @ wanted` gives the numerators. Each row is then divided by its row's sum in the plan.",
        {
            "Divide each row by what its colour sends.": lambda P, y: P @ y,
            "Divide by each row's own sum, not by the total.": lambda P, y: P @ y / P.sum(),
            "That picks one destination. Average them all.": lambda P, y: y[P.argmax(1)],
        },
        vary=_with_colours,
    ),
    Exercise(
        shift_by_nearest,
        "`cdist(pixels, colours).argmin(axis=1)` is each pixel's nearest colour. Index `shifts` with it.",
        {
            "That replaces the pixel. Add the shift to its own colour.": lambda p, x, s: (x + s)[
                cdist(p, x).argmin(1)
            ],
            "Those are the shifts. Add them to the pixels.": lambda p, x, s: shift_by_nearest(p, x, s) - p,
            "That is the farthest colour.": lambda p, x, s: p + s[cdist(p, x).argmax(1)],
        },
        vary=_with_colours,
    ),
    Exercise(
        shift_softly,
        "Each pixel has a row of shares, so `softmax` needs `axis=1`. Then `shares @ shifts` averages.",
        {
            "The shares of each pixel must add up to 1: use `axis=1`.": lambda p, x, s, b: (
                p + softmax(-(cdist(p, x) ** 2) / b) @ s
            ),
            "A pixel is a row, so its shares run along `axis=1`.": lambda p, x, s, b: (
                p + softmax(-(cdist(p, x) ** 2) / b, axis=0) @ s
            ),
            "Use the squared distance.": lambda p, x, s, b: p + softmax(-cdist(p, x) / b, axis=1) @ s,
            "Near colours should get the large shares: check the sign.": lambda p, x, s, b: shift_softly(
                p, x, s, -b
            ),
            "Those are the shifts. Add them to the pixels.": lambda p, x, s, b: shift_softly(p, x, s, b) - p,
        },
        vary=_with_colours,
    ),
]
