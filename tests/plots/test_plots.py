import matplotlib
import numpy as np
import pytest

from ottools import Problem, examples, plots
from ottools.scenes import Polygon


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
