import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ottools import examples, explorers
from tests.explorers.test_explorers import drag
from tests.optional import ot

DISC, HEART = examples.clouds(60)
EVEN = np.full(60, 1 / 60)


def pots_plan(sources, weights, reg):
    return ot.sinkhorn(weights, EVEN, ot.dist(sources, HEART), reg, "sinkhorn_log", 20_000, 1e-11)


@pytest.mark.parametrize("reg", [0.1, 0.43, 10])
def test_at_a_source_the_shares_are_its_row_of_pots_plan(reg):
    shares = explorers.NewPoint().shares(DISC, reg)
    np.testing.assert_allclose(shares, 60 * pots_plan(DISC, EVEN, reg), atol=1e-7)


@pytest.mark.parametrize("point", [(0.55, -0.3), (0.02, 0.1), (-2, 1.3)])
def test_a_new_point_goes_where_pot_sends_a_source_of_almost_no_weight(point):
    explorer = explorers.NewPoint()
    explorer.set(x=point[0], y=point[1], reg=0.3)
    row = pots_plan(np.r_[DISC, [point]], np.r_[EVEN, 1e-13], 0.3)[-1]
    end, panel = row @ HEART / row.sum(), explorer.scene.panels[1]
    assert panel.marks[-1]["points"] == pytest.approx([panel.x(end[0]), panel.y(end[1])], abs=0.06)
    assert f"{row.max() / row.sum():.0%}, and T(x) is {cdist([end], HEART).min():.2f}" in explorer.headline


def test_the_challenge_needs_both_a_small_reg_and_the_right_place():
    explorer = explorers.NewPoint()
    assert not explorer.is_solved and not drag(explorer, "The new point", x=-0.35, y=-0.05)["solved"]
    explorer.set(reg=0.05)
    assert explorer.is_solved and not drag(explorer, "The new point", x=1, y=0)["solved"]
