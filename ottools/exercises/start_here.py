"""The exercise of lesson 00."""

import numpy as np

from ottools.exercises.checker import Exercise


def total_stock(source: "np.ndarray") -> float:
    return source.sum()


EXERCISES = [
    Exercise(
        total_stock,
        hints=[
            "`source` holds one number for each shop. What do you do with those numbers to get the stock of "
            "all the shops?",
            "An array has methods that boil it down to one number: `source.max()` gives its largest entry. "
            "Find the one that adds up, and `return` its result.",
        ],
        mistakes={"count": (len, "That is how many shops there are. We want how many packs they hold.")},
        vary=lambda case: [{"source": np.ceil(case["source"])}],  # whole packs
    ),
]
