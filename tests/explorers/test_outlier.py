import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ottools.explorers import Outlier
from ottools.explorers.outlier import REG, SOURCES, TARGETS
from tests.explorers.test_explorers import texts
from tests.optional import ot


@pytest.mark.parametrize(("x", "y", "penalty"), [(-1.5, 0.4, 1), (2.3, -1, 0.3), (-3, 1.5, 20)])
def test_the_loads_are_pots(x, y, penalty):
    explorer = Outlier()
    explorer.set(x=x, y=y, penalty=penalty)
    costs, source, target = cdist([*SOURCES, (x, y)], TARGETS, "sqeuclidean"), np.ones(6), np.ones(5)
    hard = ot.sinkhorn(source * 5 / 6, target, costs, REG, numItermax=20_000)
    soft = ot.unbalanced.sinkhorn_unbalanced(
        source, target, costs, REG, penalty, c=np.full((6, 5), 30**-0.5), numItermax=20_000
    )
    for panel, plan in zip(explorer.scene.panels, (hard, soft), strict=True):
        shown = [float(text) for text in texts(panel) if text[0].isdigit()]
        assert shown == pytest.approx([*plan.diagonal(), plan[-1].sum()], abs=0.0051)


def test_the_challenge_needs_both_a_drag_and_a_higher_penalty():
    explorer = Outlier()
    explorer.set(x=-4.5)
    assert not explorer.is_solved
    explorer.reset()
    explorer.set(penalty=5)
    assert not explorer.is_solved
    explorer.set(x=-4.5)
    assert explorer.is_solved
