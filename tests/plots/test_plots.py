import matplotlib
import numpy as np
import pytest

from ottools import Problem, examples, plots
from ottools.scenes import Polygon
from ottools.scenes.overview import overview


def test_a_picture_ignores_and_keeps_the_learners_style():
    plain = plots.costs(examples.flour()).image
    with matplotlib.rc_context({"figure.facecolor": "black", "text.color": "white"}):
        assert plots.costs(examples.flour()).image == plain
        assert matplotlib.rcParams["text.color"] == "white"


def test_a_plan_as_lists_or_with_nan_can_be_drawn():
    assert "costs 210.0" in plots.plan([[40, 20, 0], [0, 10, 50]], examples.flour()).alt
    assert "costs nan" in plots.plan(np.full((2, 3), np.nan), examples.flour()).alt


def test_a_plan_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match=r"shape \(3, 2\)"):
        plots.plan(np.ones((3, 2)), examples.flour())


@pytest.mark.parametrize(
    ("problem", "corners"),
    [
        (examples.flour(), [[40, 20], [30, 30], [0, 30], [0, 10], [10, 0], [40, 0]]),
        (Problem(np.ones((2, 3)), [1, 5], [2, 2, 2]), [[1, 0], [0, 1], [0, 0]]),
    ],
)
def test_the_polygons_corners(problem, corners):
    np.testing.assert_allclose(Polygon(problem).corners, corners)


@pytest.mark.parametrize("shape", [(40, 300), (13, 1), (700, 900)])
@pytest.mark.parametrize("has_map", [True, False])
def test_a_large_plan_is_drawn_as_an_overview_with_what_each_source_sends(shape, has_map):
    random = np.random.default_rng(0)
    plan = random.integers(1, 9, shape) * (random.random(shape) < 0.01) + np.eye(*shape)
    points = {
        f"{side}_xy": random.random((k, 2)) for side, k in zip(("source", "target"), shape, strict=True)
    }
    problem = Problem(np.ones(shape), plan.sum(axis=1) + 1, plan.sum(axis=0), **(points if has_map else {}))
    stock, routes = overview(plan, problem)
    assert len(routes.marks) < 1700
    if shape == (40, 300):
        texts = [mark["text"] for mark in stock.marks if mark["kind"] == "text"]
        assert [float(text) for text in texts[5::3]] == plan.sum(axis=1).tolist()
        assert f"costs {plan.sum():.1f}" in plots.plan(plan, problem).alt
