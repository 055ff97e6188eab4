"""Independent answers to the exercises and questions of lesson 12."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import minimize_scalar
from scipy.spatial import KDTree
from scipy.special import softmax

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


@reference(lambda draw: {"boxes": draw.random.integers(0, 9, 3 * draw.n) ** 3})
def box_weights(boxes):
    return [count / len(boxes) for _, count in sorted(Counter(boxes).items())]


def colours(draw):
    counts = {"pixels": draw.m + 3, "colours": draw.n, "shifts": draw.n, "wanted": draw.m}
    return {name: draw.random.random((count, 3)) for name, count in counts.items()} | {"blend": draw["reg"]}


@reference(colours)
def barycentres(plan, wanted):
    return [np.average(wanted, axis=0, weights=row) for row in plan]


@reference(colours)
def shift_by_nearest(pixels, colours, shifts):
    return [pixel + shifts[KDTree(colours).query(pixel)[1]] for pixel in pixels]


@reference(colours)
def shift_softly(pixels, colours, shifts, blend):
    bells = (stats.multivariate_normal.pdf(colours, pixel, blend / 2) for pixel in pixels)
    return pixels + [np.average(shifts, axis=0, weights=bell) for bell in bells]


RIGHT = {
    "box_weights": [
        "k = np.bincount(boxes)\nk[k > 0] / k.sum()",
        "[(boxes == b).mean() for b in sorted(set(boxes))]",
    ],
    "barycentres": ["(P / (P.sum(1, keepdims=True) + 1e-8)) @ wanted"],
    "shift_by_nearest": ["[p + shifts[((colours - p) ** 2).sum(1).argmin()] for p in pixels]"],
    "shift_softly": [
        "w = np.exp(-cdist(pixels, colours) ** 2 / blend)\npixels + w @ shifts / w.sum(1)[:, None]"
    ],
}
WRONG = {
    "box_weights": {"np.sort(np.unique(boxes, return_counts=True)[1]) / len(boxes)": "differs"},
    "barycentres": {"P @ wanted / P.sum(1)": "Two shapes"},
    "shift_by_nearest": {
        "pixels + shifts[cdist(pixels, colours, 'cityblock').argmin(1)]": "differs",
        "(pixels + shifts[cdist(pixels, colours).argmin(1)]).clip(0, 1)": "differs",
    },
    "shift_softly": {"softmax(-cdist(pixels, colours) ** 2 / blend, axis=1) @ (colours + shifts)": "differs"},
}


# The questions


def test_red_of_a_new_colour():
    for numbers, answer in draws("red_of_a_new_colour"):
        row, reds = np.reshape(numbers, (2, 3))
        assert minimize_scalar(lambda z, row, reds: row @ (z - reds) ** 2, args=(row, reds)).x == answer


def test_pixel_after_soft_shift_with_shares_that_some_blend_gives():
    for (*palettes, pixel, near, far), answer in draws("pixel_after_soft_shift"):
        old, new = np.reshape(palettes, (2, 2))
        squared = (pixel - old) ** 2
        blend = (squared[1] - squared[0]) / np.log(near / far)
        moved = np.average(pixel + new - old, weights=softmax(-squared / blend))
        assert blend > 0 and 0 <= moved <= 1 and moved == answer


def recoloured(pixels, wanted, reg):
    transport = ot.da.SinkhornTransport(reg_e=reg, method="sinkhorn_log")
    return transport.fit(Xs=pixels, Xt=wanted).transform(Xs=pixels)


def test_a_scrambled_reference_gives_the_same_picture():
    random = np.random.default_rng(0)
    pixels, wanted = random.random((2, 30, 3))
    assert np.allclose(recoloured(pixels, random.permutation(wanted), 0.1), recoloured(pixels, wanted, 0.1))


def test_a_flat_picture_turns_dark_grey():
    wanted = np.repeat([[0.0], [0], [0], [1]], 3, axis=1)
    assert recoloured(np.full((8, 3), 0.8), wanted, 0.005) == pytest.approx(0.25)
