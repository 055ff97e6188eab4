"""Exercises of lesson 13."""

import numpy as np
import torch

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case, random_for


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
    """Batches in which no digit is wrong, then one, then two and so on, each in a different piece."""
    count, size = case["n"] + 1, case["m"] + 1
    random, batches = random_for(case), []
    for wrong in range(count + 1):
        places = np.array([random.permutation(size) for _ in range(count)])
        guesses = places.copy()
        for digit in random.permutation(count)[:wrong]:
            piece = (digit + wrong) % size
            guesses[digit, piece] = guesses[digit, piece - 1]
        plans = random.uniform(0.1, 1, (count, size, size)) + (1 + wrong % 3) * np.eye(size)[guesses]
        plans /= plans.sum(axis=-1, keepdims=True)
        batches.append({"plans": torch.tensor(plans), "places": torch.tensor(places)})
    return batches


def _puzzles_with_gradients(case: Case) -> list[Case]:
    return [puzzle | {"plans": puzzle["plans"].requires_grad_()} for puzzle in _puzzles(case)[-2:]]


def _with_pieces(case: Case) -> list[Case]:
    plans = _puzzles(case)[0]["plans"]
    pieces = random_for(case).random((*plans.shape[:2], case["n"] + 1)).round(1)
    return [{"plans": plans, "pieces": torch.tensor(pieces)}]


def _queries_and_keys(case: Case) -> list[Case]:
    random = random_for(case)
    return [
        {
            "queries": torch.tensor(random.normal(size=(case["n"], d)).round(1)),
            "keys": torch.tensor(random.normal(size=(case["m"], d)).round(1)),
        }
        for d in (2, case["n"] + case["m"])
    ]


EXERCISES = [
    Exercise(
        put_together,
        hints=[
            "Take one digit first. A sum of products over i is a matrix product: which axis of the plan is "
            "i, and which axis of `pieces`?",
            "`@` adds up over the last axis on its left, and treats the first axis as a batch. The pieces "
            "are the plan's rows, so swap its last two axes first.",
        ],
        mistakes={
            "not transposed": (
                lambda plans, pieces: plans @ pieces,
                "That sums over the places. Transpose each plan first.",
            ),
            "entry by entry": (lambda plans, pieces: plans * pieces, "This needs a matrix product, `@`."),
        },
        vary=_with_pieces,
    ),
    Exercise(
        matching_loss,
        hints=[
            "Each piece has a row of beliefs, of which only one counts: the one in column `places[digit, "
            "piece]`.",
            "`places[..., None]` has three axes, as `gather` needs. With it, pick one belief from each row.",
            "`plans.gather(-1, places[..., None])` holds those beliefs. Take their `.log()`, average over "
            "all of them, and mind the sign.",
        ],
        mistakes={
            "sum": (
                lambda plans, places: matching_loss(plans, places) * places.numel(),
                "Take the mean, not the sum.",
            ),
            "transposed": (
                lambda plans, places: matching_loss(plans.mT, places),
                "A piece is a row, and its place is a column.",
            ),
            "no log": (
                lambda plans, places: -plans.gather(-1, places[..., None]).mean(),
                "Take the logarithm first.",
            ),
        },
        vary=_puzzles_with_gradients,
    ),
    Exercise(
        share_wholly_right,
        hints=[
            "Go in three steps: where each piece is put, whether each digit has all its pieces right, and "
            "what share of the digits do.",
            "`plans.argmax(dim=-1) == places` says which pieces are right, with a row for each digit.",
            "`.all(dim=...)` turns each row into one True or False. PyTorch takes no mean of those until "
            "`.double()` has made them numbers.",
        ],
        mistakes={
            "share of pieces": (
                lambda plans, places: (plans.argmax(-1) == places).double().mean(),
                "That is the share of pieces. A digit needs all its pieces right.",
            ),
            "wrong axis": (
                lambda plans, places: share_wholly_right(plans.mT, places),
                "A piece is a row, so its largest belief is found along `dim=-1`.",
            ),
            "count": (
                lambda plans, places: share_wholly_right(plans, places) * len(places),
                "That is a count. Divide by the number of digits.",
            ),
        },
        vary=_puzzles,
    ),
    Exercise(
        attention_weights,
        hints=[
            "Read the formula from the inside: all the dot products of a query with a key, then a scaling, "
            "then a softmax.",
            "`queries @ keys.T` holds the dot products. d is the length of one key, which you can read from "
            "`keys.shape`.",
            "Divide by the root of d. Then use `torch.softmax`, along the axis that makes each query's "
            "weights add up to 1.",
        ],
        mistakes={
            "not scaled": (lambda q, k: (q @ k.T).softmax(-1), "Divide by the root of d first."),
            "wrong axis": (
                lambda q, k: attention_weights(k, q).T,
                "Each query's weights add up to 1, so normalise along a row.",
            ),
            "fixed d": (
                lambda q, k: (q @ k.T / 2**0.5).softmax(-1),
                "d is not always 2. Read it from the shape of `keys`.",
            ),
            "no root": (
                lambda q, k: (q @ k.T / k.shape[1]).softmax(-1),
                "Divide by the root of d, not by d.",
            ),
        },
        vary=_queries_and_keys,
    ),
]
