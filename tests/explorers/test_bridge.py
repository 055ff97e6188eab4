import numpy as np
import pytest
from scipy import stats

from ottools.explorers import Bridge
from ottools.explorers.bridge import COUNT, PLACES, SMOOTHING, TIMES
from tests.explorers.test_explorers import drag
from tests.optional import ot


def plan_by_pot(bridge, reg):
    costs = ot.dist(bridge.starts[:, None], bridge.ends[:, None])
    return ot.sinkhorn(ot.unif(COUNT), ot.unif(COUNT), costs, reg, stopThr=1e-12, numItermax=10_000)


@pytest.mark.parametrize("reg", [0.5, 5])
def test_the_headline_gives_the_share_that_changes_sides(reg):
    bridge, half = Bridge(), COUNT // 2
    bridge.set(reg=reg)
    assert f" {2 * plan_by_pot(bridge, reg)[:half, half:].sum():.1%} " in bridge.headline


@pytest.mark.parametrize("reg", [0.01, 0.43, 5])
def test_no_reg_blurs_the_ends(reg):
    bridge = Bridge()
    for time, points in ((0, bridge.starts), (1, bridge.ends)):
        wanted = stats.norm.pdf(PLACES[:, None], points, SMOOTHING).mean(axis=1)
        assert bridge.density(time, reg) == pytest.approx(wanted, abs=1e-7)
    paths = bridge.paths(reg)
    assert paths[0] == pytest.approx(bridge.starts) and np.isin(paths[-1], bridge.ends).all()


def test_the_cloud_has_the_variance_of_the_lessons_formula():
    bridge, t, reg = Bridge(), 0.3, 1.0
    covariance = bridge.starts @ plan_by_pot(bridge, reg) @ bridge.ends
    wanted = (1 - t) ** 2 * bridge.starts.var() + t**2 * bridge.ends.var()
    wanted += t * (1 - t) * (2 * covariance + reg / 2) + SMOOTHING**2
    assert np.trapezoid(PLACES**2 * bridge.density(t, reg), PLACES) == pytest.approx(wanted, rel=2e-3)


def test_the_paths_wander_with_half_of_reg_in_a_unit_of_time():
    paths = Bridge().paths(3)
    kicks = np.diff(paths, axis=0)
    assert kicks.var(axis=0, ddof=1).mean() / TIMES[1] == pytest.approx(3 / 2, rel=0.1)


def test_the_challenge_takes_both_handles():
    bridge = Bridge()
    drag(bridge, "Time", x=1)
    assert not bridge.is_solved
    drag(bridge, "λ", x=2)
    assert not bridge.is_solved
    drag(bridge, "λ", x=3)
    assert bridge.is_solved
    drag(bridge, "Time", x=0.5)
    assert not bridge.is_solved
