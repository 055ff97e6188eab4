import json

import numpy as np
import pytest
from scipy.stats import wasserstein_distance

from ottools import explorers
from tests.optional import ot

PLACES = np.arange(31.0)


def stroke(explorer, side, *corners):
    panel = explorer.scene.panels[side]
    trail = [[panel.x(x), panel.y(y)] for x, y in corners]
    view = json.loads(explorer.answer({"type": "stroke", "panel": side, "trail": trail}))
    assert view["message"] == ""


def only(explorer, side, place):
    stroke(explorer, side, (-3, -0.1), (33, -0.1))
    stroke(explorer, side, (place, 0.7), (place, 0.7))


def moved(explorer):
    """The green bars as they are painted, adding up to 1."""
    panel, heights = explorer.scene.panels[2], np.zeros(31)
    for mark in panel.marks:
        if mark["kind"] == "area" and mark["fill"] == "plan":
            left, low, right, _, _, high, *_ = mark["points"]
            heights[round(panel.x.value_at((left + right) / 2))] = low - high
    return heights / heights.sum()


@pytest.mark.parametrize("seed", range(5))
def test_the_distances_of_a_drawing_are_scipys_and_pots(seed):
    explorer, random = explorers.Histograms(), np.random.default_rng(seed)
    for side in (0, 1):
        stroke(explorer, side, *random.uniform((0, -0.2), (30, 1), (5, 2)))
    source, target = explorer.weights("source"), explorer.weights("target")
    w1 = wasserstein_distance(PLACES, PLACES, source, target)
    w2 = np.sqrt(ot.emd2(source, target, ot.dist(PLACES[:, None])))
    variation = ot.emd2(source, target, 1 - np.eye(31))
    assert explorer.headline == f"W₁ = {w1:.2f} and W₂ = {w2:.2f}. The total variation is {variation:.2f}"
    for t, wanted in ((0, source), (1, target)):
        explorer.set(t=t)
        np.testing.assert_allclose(moved(explorer), wanted, atol=1e-3)


def test_one_bar_travels_as_one_bar():
    explorer = explorers.Histograms()
    only(explorer, 0, 4)
    only(explorer, 1, 24)
    explorer.set(t=0.25)
    assert moved(explorer)[9] == 1 and explorer.headline.startswith("W₁ = 20.00 and W₂ = 20.00")


def test_an_empty_side_is_named_and_reset_brings_the_first_picture_back():
    explorer = explorers.Histograms()
    first = explorer.view(whole=True)
    stroke(explorer, 1, (-3, -0.1), (33, -0.1))
    assert explorer.headline == "The target is empty: draw it" and not explorer.is_solved
    explorer.answer({"type": "press", "name": "Another target"})
    assert explorer.weights("target")[[14, 27]].all() and explorer.weights("target")[20] == 0
    explorer.reset()
    assert explorer.view(whole=True) == first


@pytest.mark.parametrize(("place", "is_solved"), [(10, False), (11, True), (12, False)])
def test_the_challenge_wants_neighbours_that_do_not_overlap(place, is_solved):
    explorer = explorers.Histograms()
    assert not explorer.is_solved
    only(explorer, 0, 10)
    only(explorer, 1, place)
    assert explorer.is_solved == is_solved
