"""Independent answers to the exercises and questions of lesson 17."""

import numpy as np
import pytest
from scipy import optimize, stats
from scipy.spatial.distance import cdist

from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


def weighted(draw):
    weights = draw.uniform(draw.n)
    return {
        "points": draw.normal(draw.n, draw.m),
        "arriving": draw["plan"],
        "weights": weights / sum(weights),
    }


@reference(weighted)
def line_barycenter(points, weights):
    even, start = ot.unif(points.shape[1]), np.arange(points.shape[1], dtype=float)[:, None]
    found = ot.lp.free_support_barycenter(list(points[..., None]), [even] * len(points), start, even, weights)
    return np.sort(found.ravel())


@reference(lambda draw: {"image": draw["plan"]})
def blur_image(image, reg):
    pixels = list(np.ndindex(image.shape))
    return (np.exp(-cdist(pixels, pixels, "sqeuclidean") / reg) @ image.ravel()).reshape(image.shape)


@reference(weighted)
def agreed_scalings(arriving, weights):
    return np.transpose([stats.gmean(pixel, weights=weights) / pixel for pixel in arriving.T])


@reference(lambda draw: {"kernel": draw["kernel"].T @ draw["kernel"], "histogram": draw["target"]})
def own_scaling(kernel, histogram, iterations):
    plan = kernel
    for _ in range(iterations):
        factors = (histogram / plan.sum(axis=0)) ** 0.5
        plan = plan * np.outer(factors, factors)
    return (plan.diagonal() / kernel.diagonal()) ** 0.5


BELL = "k = lambda n: np.exp(-np.subtract.outer(range(n), range(n)) ** 2 / {})\nh, w = image.shape\n"
LOOP = "d = np.ones(len(K))\nfor _ in range(iterations):\n    d = {}\nd"

RIGHT = {
    "line_barycenter": ["np.average([sorted(row) for row in points], axis=0, weights=weights)"],
    "blur_image": [BELL.format("reg") + "np.einsum('ia,jb,ab->ij', k(h), k(w), image)"],
    "agreed_scalings": ["np.exp(weights @ np.log(arriving) - np.log(arriving))"],
    "own_scaling": [LOOP.format("d * (histogram / (d * (d @ K))) ** 0.5")],
}
WRONG = {
    "line_barycenter": {"weights @ points": "Sort each row", "np.sort(points).mean(0)": "Use the weights"},
    "blur_image": {
        BELL.format("reg") + "k(h) @ image": "columns only",
        BELL.format("reg") + "image @ k(w)": "rows only",
        BELL.format("(2 * reg)") + "k(h) @ image @ k(w)": "not by 2λ",
    },
    "agreed_scalings": {
        "(weights @ arriving) / arriving": "arithmetic mean",
        "np.exp(weights @ np.log(arriving))": "That is a.",
    },
    "own_scaling": {
        LOOP.format("histogram / (K @ d)"): "full repair",
        LOOP.format("(d + histogram / (K @ d)) / 2"): "arithmetic mean",
    },
}


# The questions


def test_agreed_mass():
    for (first, second), answer in draws("agreed_mass"):
        prices = lambda mass: np.log(mass / np.array([first, second])).sum()  # noqa: B023, E731
        assert optimize.brentq(prices, 0.1, 1000) == answer


def test_blurred_variance():
    x = np.arange(-45.0, 46)
    for (variance, gap, reg), answer in draws("blurred_variance", 12):
        bumps = stats.norm.pdf(x[:, None], [-gap / 2, gap / 2], variance**0.5)
        costs = np.subtract.outer(x, x) ** 2
        average = ot.bregman.barycenter(bumps / bumps.sum(0), costs, reg, method="sinkhorn_log", stopThr=1e-6)
        assert average @ x**2 == answer


def test_two_discs_meet_in_one_of_the_mean_radius():
    points = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    disc = points[np.hypot(*points.T) < 1]
    large = 7 * disc[::-1] + [30, 0]
    partners = large[optimize.linear_sum_assignment(ot.dist(disc, large))[1]]
    assert (disc + partners) / 2 == pytest.approx(4 * disc + [15, 0])


def test_only_the_sum_of_the_axes_has_a_kernel_that_splits():
    x, y = np.indices((4, 4))
    assert [
        np.linalg.matrix_rank(np.exp(-cost)) == 1 for cost in (x + y, np.hypot(x, y), np.maximum(x, y))
    ] == [True, False, False]
