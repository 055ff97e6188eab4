"""Exercises of lesson 13."""

import numpy as np
import torch

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def put_together(plans: torch.Tensor, pieces: torch.Tensor) -> torch.Tensor:
    return plans.mT @ pieces


def matching_loss(plans: torch.Tensor, places: torch.Tensor) -> torch.Tensor:
    return -plans.gather(-1, places[..., None]).log().mean()


def share_wholly_right(plans: torch.Tensor, places: torch.Tensor) -> float:
    is_right = plans.argmax(dim=-1) == places
    return is_right.all(dim=-1).double().mean().item()


def attention_weights(queries: torch.Tensor, keys: torch.Tensor) -> torch.Tensor:
    return torch.softmax(queries @ keys.T / keys.shape[-1] ** 0.5, dim=-1)


def _puzzles(case: Case) -> list[Case]:
    """Batches in which the first puzzles are solved and the last has two pieces swapped."""
    count, size = case["n"] + 1, case["m"] + 1
    random = np.random.default_rng(10 * count + size)
    places = np.array([np.roll(np.arange(size), k + 1) for k in range(count)])
    guesses = places.copy()
    guesses[-1, :2] = guesses[-1, 1::-1]
    plans = random.random((count, size, size)) + 3 * np.eye(size)[guesses]
    arrays = {"plans": plans / plans.sum(axis=-1, keepdims=True), "places": places}
    arrays["pieces"] = random.random((count, size, size)).round(1)
    return [{name: torch.tensor(array) for name, array in arrays.items()}]


def _puzzles_with_gradients(case: Case) -> list[Case]:
    return [puzzle | {"plans": puzzle["plans"].requires_grad_()} for puzzle in _puzzles(case)]


EXERCISES = [
    Exercise(
        put_together,
        "The sum runs over the pieces, which are the plan's rows. `.mT` transposes the last two axes.",
        {
            "That sums over the places. Transpose each plan first.": lambda plans, pieces: plans @ pieces,
            "This needs a matrix product, `@`.": lambda plans, pieces: plans * pieces,
        },
        vary=_puzzles,
    ),
    Exercise(
        matching_loss,
        "`plans.gather(-1, places[..., None])` picks, from each row, the entry in its true place.",
        {
            "Take the mean, not the sum.": lambda plans, places: (
                matching_loss(plans, places) * places.numel()
            ),
            "A piece is a row, and its place is a column.": lambda plans, places: matching_loss(
                plans.mT, places
            ),
            "Take the logarithm first.": lambda plans, places: -plans.gather(-1, places[..., None]).mean(),
        },
        vary=_puzzles_with_gradients,
    ),
    Exercise(
        share_wholly_right,
        "Compare `plans.argmax(dim=-1)` with `places`. Then `.all(dim=-1)`, and `.double().mean()`.",
        {
            "That is the share of pieces. A digit needs all its pieces right.": lambda plans, places: (
                (plans.argmax(-1) == places).double().mean()
            ),
            "A piece is a row, so its largest belief is found along `dim=-1`.": lambda plans, places: (
                share_wholly_right(plans.mT, places)
            ),
            "That is a count. Divide by the number of digits.": lambda plans, places: (
                share_wholly_right(plans, places) * len(places)
            ),
        },
        vary=_puzzles,
    ),
    Exercise(
        attention_weights,
        "`queries @ keys.T` holds all the dot products. `torch.softmax(..., dim=-1)` normalises each row.",
        {
            "Divide by the root of d first.": lambda q, k: (q @ k.T).softmax(-1),
            "Each query's weights add up to 1, so normalise along a row.": lambda q, k: (
                attention_weights(k, q).T
            ),
        },
        vary=lambda case: [
            {"queries": torch.tensor(case["source_xy"]) / 4, "keys": torch.tensor(case["target_xy"]) / 4}
        ],
    ),
]
