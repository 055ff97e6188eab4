"""Independent answers to the exercises and questions of lesson 13."""

import numpy as np
from scipy import special
from scipy.special import softmax

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot, torch


def puzzles(draw):
    places = draw.random.permuted(np.tile(np.arange(draw.m), (draw.n + 2, 1)), axis=1)
    plans = special.softmax(draw.normal(*places.shape, draw.m) + 2.5 * np.eye(draw.m)[places], axis=-1)
    return {"plans": plans, "places": places, "pieces": draw.normal(*places.shape, draw.n)}


@reference(puzzles, tensors=True)
def put_together(plans, pieces):
    return np.einsum("dij,dip->djp", plans, pieces)


@reference(puzzles, tensors=True)
def matching_loss(plans, places):
    return torch.nn.functional.nll_loss(torch.tensor(plans).log().mT, torch.tensor(places)).item()


@reference(puzzles, tensors=True)
def share_wholly_right(plans, places):
    wrong = {digit for (digit, i), j in np.ndenumerate(places) if plans[digit, i, j] < max(plans[digit, i])}
    return 1 - len(wrong) / len(places)


@reference(
    lambda draw: {"queries": draw.normal(draw.n, draw.seed + 1), "keys": draw.normal(draw.m, draw.seed + 1)},
    tensors=True,
)
def attention_weights(queries, keys):
    inputs = map(torch.tensor, (queries, keys, np.eye(len(keys))))
    return torch.nn.functional.scaled_dot_product_attention(*inputs).numpy()


RIGHT = {
    "put_together": [
        "torch.bmm(plans.transpose(1, 2), pieces)",
        "torch.einsum('dij,dip->djp', plans, pieces)",
    ],
    "matching_loss": [
        "-(plans.gather(2, places.unsqueeze(2)) + 1e-8).log().mean()",
        "torch.nn.functional.nll_loss(plans.log().flatten(0, 1), places.flatten())",
    ],
    "share_wholly_right": [
        "(plans.argmax(2) == places).all(1).float().mean()",
        "sum(torch.equal(p.argmax(1), q) for p, q in zip(plans, places)) / len(plans)",
    ],
    "attention_weights": ["(queries @ keys.mT / np.sqrt(queries.shape[1])).softmax(1)"],
}
WRONG = {
    "put_together": {"pieces.mT @ plans": "we need a 3 × 4 × 3 array"},
    "matching_loss": {"-plans.amax(-1).log().mean()": "never uses `places`"},
    "share_wholly_right": {
        "1 - 1 / len(places)": "never uses `plans`",
        "(plans.argmax(-1) == places)[:, :2].all(-1).double().mean()": "differs",
        "(plans.amax(-1) > 0.5).all(-1).double().mean()": "never uses `places`",
    },
    "attention_weights": {"(queries @ keys.T / 2**0.5).softmax(-1)": "d is not always 2"},
}


# The questions


def layer(costs, reg=1):
    return ot.sinkhorn(np.ones(len(costs)), np.ones(len(costs)), costs, reg, stopThr=1e-12)


def test_belief_under_competition():
    for (*costs, reg), answer in draws("belief_under_competition"):
        assert layer(np.reshape(costs, (2, 2)), reg)[0, 0] == answer


def test_slope_in_the_true_cost():
    for (reg, *beliefs, place), answer in draws("slope_in_the_true_cost"):
        costs = -reg * np.log([np.roll(beliefs, piece) for piece in range(3)])
        truth, nudge = np.roll(np.eye(3), int(place) - 1, axis=1), np.zeros((3, 3))
        nudge[0, int(place) - 1] = 1e-5
        up, down = (-(truth * np.log(layer(costs + sign * nudge, reg))).sum() for sign in (1, -1))
        assert np.allclose(layer(costs, reg)[0], beliefs) and (up - down) / 2e-5 == answer


def test_a_constant_in_a_column_changes_only_the_softmax():
    costs = np.random.default_rng(0).random((4, 4))
    raised = costs + np.array([3, 0, 0, 0])
    assert np.allclose(layer(raised), layer(costs))
    assert (softmax(-raised, axis=1)[:, 0] < softmax(-costs, axis=1)[:, 0] / 2).all()


def test_attention_fits_only_its_rows():
    queries, keys = np.random.default_rng(0).normal(size=(2, 6, 4))
    attention = softmax(queries @ keys.T / 2, axis=1)
    assert np.allclose(attention, ot.bregman.projR(np.exp(queries @ keys.T / 2), np.ones(6)))
    assert not np.allclose(attention.sum(axis=0), 1) and not np.allclose(attention, attention.T)
    assert (attention.argmax(axis=1) != np.arange(6)).any()
