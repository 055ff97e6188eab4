"""The results of problem set III, checked with a solver that shares no code with ottools."""

import itertools
import math
from typing import NamedTuple

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, rel_entr, xlogy
from scipy.stats import energy_distance

each_seed = pytest.mark.parametrize("seed", range(6))
HALVES, ONE = np.array([0.5, 0.5]), np.array([1.0])
SWAP = np.array([[0.0, 1], [1, 0]])


class Solution(NamedTuple):
    plan: np.ndarray
    f: np.ndarray
    g: np.ndarray
    objective: float
    kl_form: float


def kl(p, q):
    return rel_entr(p, q).sum()


def objective(costs, plan, reg):
    return (costs * plan).sum() + reg * xlogy(plan, plan).sum()


def solve(costs, r, c, reg):
    kernel, v = np.exp(-costs / reg), np.ones(len(c))
    for _ in range(100_000):
        u = r / (kernel @ v)
        v = c / (u @ kernel)
        if np.abs(u * (kernel @ v) - r).sum() < 1e-13:
            plan = u[:, None] * kernel * v
            kl_form = (costs * plan).sum() + reg * kl(plan, np.outer(r, c))
            return Solution(plan, reg * np.log(u), reg * np.log(v), objective(costs, plan, reg), kl_form)
    raise AssertionError("The sums do not fit.")


def between(x, r, y, c, reg, power=2):
    return solve(cdist(x, y) ** power, r, c, reg)


def divergence(x, r, y, c, reg, power=2):
    own = between(x, r, x, r, reg, power).kl_form + between(y, c, y, c, reg, power).kl_form
    return between(x, r, y, c, reg, power).kl_form - own / 2


def weights(rng, size):
    return rng.dirichlet(np.full(size, 3.0))


def problem(seed):
    """Costs with ties, zeros and negative entries."""
    rng = np.random.default_rng(seed)
    n, m = rng.integers(2, 6, 2)
    return rng, rng.integers(-1, 3, (n, m)).astype(float), weights(rng, n), weights(rng, m)


def clouds(seed, dimension=2):
    """They share one point."""
    rng = np.random.default_rng(seed)
    x, y = rng.random((4, dimension)), rng.random((3, dimension))
    y[0] = x[0]
    return rng, x, weights(rng, 4), y, weights(rng, 3)


def pair(a):
    return np.array([[-a], [a]], dtype=float)


@each_seed
def test_1a_offsets_keep_the_plan(seed):
    rng, costs, r, c = problem(seed)
    rho, gamma = rng.normal(size=len(r)), rng.normal(size=len(c))
    old, new = solve(costs, r, c, 1), solve(costs + rho[:, None] + gamma, r, c, 1)
    assert_allclose(new.plan, old.plan, atol=1e-11)
    assert new.kl_form == pytest.approx(old.kl_form + rho @ r + gamma @ c)


@each_seed
@pytest.mark.parametrize("reg", [0.3, 5])
def test_1bc_a_shift_changes_only_the_term_of_the_means(seed, reg):
    rng, x, r, y, c = clouds(seed)
    t, gap = rng.normal(size=2), r @ x - c @ y
    old, new = between(x, r, y, c, reg), between(x + t, r, y, c, reg)
    assert_allclose(new.plan, old.plan, atol=1e-11)
    assert new.kl_form == pytest.approx(old.kl_form + 2 * t @ gap + t @ t)
    assert divergence(x + t, r, x, r, reg) == pytest.approx(t @ t)
    centred = divergence(x - r @ x, r, y - c @ y, c, reg)
    assert divergence(x, r, y, c, reg) == pytest.approx(gap @ gap + centred)


@pytest.mark.parametrize("t", [1, 2.5])
def test_1d_plain_distances_measure_a_shift_too_short(t):
    x = np.array([[0.0], [1]])
    assert_allclose(between(x + t, HALVES, x, HALVES, 1, power=1).plan, 0.25)
    own = between(x, HALVES, x, HALVES, 1, power=1).kl_form
    assert own > 0.3
    assert divergence(x + t, HALVES, x, HALVES, 1, power=1) == pytest.approx(t - own)
    assert between(x + 0.9, HALVES, x, HALVES, 1, power=1).plan[0, 0] > 0.26


@each_seed
def test_2ab_the_gap_above_the_tangent_is_a_kl_so_the_objective_is_convex(seed):
    rng, costs, r, c = problem(seed)
    old = solve(costs, r, c, 0.7)
    plan = rng.random(costs.shape)
    plan[0, 0] = 0
    plan /= plan.sum()
    new_r, new_c = plan.sum(axis=1), plan.sum(axis=0)
    tangent = old.objective + old.f @ (new_r - r) + old.g @ (new_c - c)
    assert objective(costs, plan, 0.7) == pytest.approx(tangent + 0.7 * kl(plan, old.plan))
    chord = 0.3 * old.objective + 0.7 * solve(costs, new_r, new_c, 0.7).objective
    assert solve(costs, 0.3 * r + 0.7 * new_r, 0.3 * c + 0.7 * new_c, 0.7).objective < chord


@each_seed
def test_2c_the_gap_is_of_second_order(seed):
    rng, costs, r, c = problem(seed)
    old = solve(costs, r, c, 2)
    least = old.plan.min()
    dr, dc = least / 4 * (weights(rng, len(r)) - r), least / 4 * (weights(rng, len(c)) - c)

    def gap(t):
        return (
            solve(costs, r + t * dr, c + t * dc, 2).objective - old.objective - t * (old.f @ dr + old.g @ dc)
        )

    trial = old.plan + np.outer(dr, c) + np.outer(r, dc)
    assert_allclose(trial.sum(axis=1), r + dr)
    assert_allclose(trial.sum(axis=0), c + dc)
    assert trial.min() >= least / 2
    squares = ((trial - old.plan) ** 2 / old.plan).sum()
    assert 0 < gap(1) <= 2 * kl(trial, old.plan) <= 2 * squares <= 2 * 2 / least * (dr @ dr + dc @ dc)
    assert gap(1) / gap(0.5) == pytest.approx(4, rel=0.05)


@each_seed
@pytest.mark.parametrize("scale", [0, 1])
def test_2d_the_kl_form_lies_above_its_tangent_in_one_clouds_weights(seed, scale):
    rng, costs, r, c = problem(seed)
    new_r = weights(rng, len(r))
    old, new = solve(scale * costs, r, c, 0.7), solve(scale * costs, new_r, c, 0.7)
    excess = kl(new.plan, old.plan) - kl(new_r, r)
    gap = new.kl_form - old.kl_form - (old.f - 0.7 * np.log(r)) @ (new_r - r)
    assert gap == pytest.approx(0.7 * excess, abs=1e-10)
    assert excess > 0 if scale else abs(excess) < 1e-12
    both_changed = solve(scale * costs, new_r, weights(rng, len(c)), 0.7)
    assert kl(both_changed.plan, old.plan) > kl(new_r, r)


def test_2e_the_kl_form_is_not_convex_in_both_weights():
    low, middle, high = (solve(SWAP, r, r, 1).kl_form for r in np.array([[0.1, 0.9], HALVES, [0.9, 0.1]]))
    assert max(low, high) <= 2 * 0.1 * 0.9 < middle


@each_seed
@pytest.mark.parametrize("size", [1e-3, 1])
def test_3ab_the_error_of_the_tangent_in_the_costs(seed, size):
    rng, costs, r, c = problem(seed)
    change = size * rng.normal(size=costs.shape)
    old, new = solve(costs, r, c, 0.7), solve(costs + change, r, c, 0.7)
    error = new.objective - old.objective - (change * old.plan).sum()
    response = (change * (new.plan - old.plan)).sum()
    assert error == pytest.approx(0.7 * kl(new.plan, old.plan) + response, abs=1e-11)
    assert -(np.ptp(change) ** 2) / (8 * 0.7) <= error < 0
    assert solve(costs + change / 2, r, c, 0.7).objective > (old.objective + new.objective) / 2


@each_seed
@pytest.mark.parametrize("theta", [0.5, 1, 1.9])
def test_3c_a_step_towards_the_targets_goes_downhill(seed, theta):
    _, x, r, y, c = clouds(seed)
    old = between(x, r, y, c, 0.3)
    pull = old.plan @ y / r[:, None] - x
    fall = old.kl_form - between(x + theta * pull, r, y, c, 0.3).kl_form
    assert fall >= theta * (2 - theta) * r @ (pull**2).sum(axis=1) > 0


@each_seed
def test_3c_the_step_is_against_the_gradient(seed):
    rng, x, r, y, c = clouds(seed)
    gradient = 2 * (r[:, None] * x - between(x, r, y, c, 0.3).plan @ y)
    move = 1e-5 * rng.normal(size=x.shape)
    ahead, behind = (between(x + sign * move, r, y, c, 0.3).kl_form for sign in (1, -1))
    assert (ahead - behind) / 2 == pytest.approx((gradient * move).sum(), abs=1e-11)


@pytest.mark.parametrize("theta", [0.5, 2.1])
def test_3c_a_single_point_reaches_the_bound_so_a_longer_step_goes_uphill(theta):
    old, new = (between(np.array([[x]]), ONE, pair(1), HALVES, 1).kl_form for x in (1.0, 1 - theta))
    assert old - new == pytest.approx(theta * (2 - theta))


@each_seed
def test_3d_a_large_reg_gives_the_independent_cost_and_the_energy_distance(seed):
    _, costs, r, c = problem(seed)
    for reg in (1, 100):
        assert 0 <= r @ costs @ c - solve(costs, r, c, reg).kl_form <= np.ptp(costs) ** 2 / (8 * reg)
    _, x, r, y, c = clouds(seed, dimension=1)
    limit = energy_distance(x[:, 0], y[:, 0], r, c) ** 2 / 2
    assert divergence(x, r, y, c, 1e4, power=1) == pytest.approx(limit, abs=1 / 8e4)


def test_3e_the_constant_is_the_best():
    t, reg = 0.02, 0.5
    old, new = (solve(costs, HALVES, HALVES, reg) for costs in (0 * SWAP, t * SWAP))
    error = new.objective - old.objective - t / 2
    assert error == pytest.approx(-reg * np.log(np.cosh(t / (2 * reg))))
    assert error == pytest.approx(-(t**2) / (8 * reg), rel=1e-3)


@pytest.mark.parametrize(("a", "b"), [(0, 1), (0.4, 1), (1, 1), (1.5, 0.3)])
def test_4a_two_points_against_two(a, b):
    formula = a**2 + b**2 - 0.8 * np.log(np.cosh(2 * a * b / 0.8))
    assert between(pair(a), HALVES, pair(b), HALVES, 0.8).kl_form == pytest.approx(formula)


@pytest.mark.parametrize(("reg", "best"), [(1, 0.958), (1.9, 0.379), (2, 0), (3, 0)])
def test_4b_the_best_model_is_too_small(reg, best):
    def loss(a):
        return between(pair(a), HALVES, pair(1), HALVES, reg).kl_form

    def slope(a):
        plan = between(pair(a), HALVES, pair(1), HALVES, reg).plan
        return np.vdot(pair(a) - 2 * plan @ pair(1), pair(1))

    # At reg = 2 the loss is 1 + a⁴/6 near 0. Rounding hides its lowest point, but not the sign of its slope.
    assert slope(0.5) == pytest.approx((loss(0.5 + 1e-5) - loss(0.5 - 1e-5)) / 2e-5)
    for a in np.append(np.linspace(0.01, 2, 40), [best - 5e-4, best + 5e-4]):
        assert np.sign(slope(a)) == np.sign(a - best)
    assert (loss(0.1) < loss(0)) == (reg < 2)


@pytest.mark.parametrize("reg", [0.5, 2, 10])
def test_4c_the_divergence_is_lowest_at_the_data(reg):
    for a in (0, 0.5, 0.99, 1, 1.01, 2):
        found = divergence(pair(a), HALVES, pair(1), HALVES, reg)
        ratio = np.cosh(2 * a**2 / reg) * np.cosh(2 / reg) / np.cosh(2 * a / reg) ** 2
        assert found == pytest.approx(reg / 2 * np.log(ratio), abs=1e-11)
        assert (found > 1e-8) == (a != 1)


@each_seed
def test_4d_no_cloud_beats_the_mean_at_a_large_reg(seed):
    rng, _, r, y, c = clouds(seed, dimension=1)
    y -= c @ y
    reg, variance = np.ptp(y) ** 2 / 2, c @ y[:, 0] ** 2
    assert between(np.zeros((1, 1)), ONE, y, c, reg).kl_form == pytest.approx(variance)
    x = np.ptp(y) * rng.uniform(-1, 1, (4, 1))
    for _ in range(10):
        found = between(x, r, y, c, reg)
        assert found.kl_form >= variance - 1e-12
        x = found.plan @ y / r[:, None]
    assert between(y / 10, c, y, c, variance).kl_form < variance


def test_4d_two_points_beat_the_mean_just_below_the_threshold():
    def gain(reg):
        single = between(np.zeros((1, 1)), ONE, pair(1), HALVES, reg).kl_form
        assert between(pair(0), HALVES, pair(1), HALVES, reg).kl_form == pytest.approx(single)
        return single - between(pair(0.05), HALVES, pair(1), HALVES, reg).kl_form

    assert gain(2) < 0 < gain(1.99)


def symmetric_scaling(x, r, reg, power):
    found = between(x, r, x, r, reg, power)
    u = np.exp((found.f + found.g) / (2 * reg))
    assert_allclose(u[:, None] * np.exp(-(cdist(x, x) ** power) / reg) * u, found.plan, atol=1e-11)
    assert found.objective == pytest.approx(2 * reg * r @ np.log(u))
    return u


@each_seed
@pytest.mark.parametrize(("power", "reg"), [(1, 0.5), (2, 0.3), (2, 50), (4, 1)])
def test_5ab_the_divergence_is_above_a_quadratic_form(seed, power, reg):
    _, x, r, y, c = clouds(seed)
    z = np.concatenate([symmetric_scaling(x, r, reg, power), -symmetric_scaling(y, c, reg, power)])
    points = np.vstack([x, y])
    floor = reg / 2 * z @ np.exp(-(cdist(points, points) ** power) / reg) @ z
    found = divergence(x, r, y, c, reg, power)
    assert found >= floor
    if reg == 50:
        assert found == pytest.approx(floor, rel=0.02)


@each_seed
def test_5c_the_gaussian_kernel_is_a_sum_of_squares(seed):
    rng, points, *_ = clouds(seed)
    reg, z = 4, rng.normal(size=4)
    kernel = np.exp(-(cdist(points, points) ** 2) / reg)
    w = z * np.exp(-(points**2).sum(axis=1) / reg)
    squares = sum(
        (2 / reg) ** s / math.factorial(s) * (w @ points[:, list(chosen)].prod(axis=1)) ** 2
        for s in range(10)
        for chosen in itertools.product(range(2), repeat=s)
    )
    assert squares == pytest.approx(z @ kernel @ z, abs=1e-6)
    assert np.linalg.eigvalsh(kernel).min() > 1e-8


@each_seed
def test_5d_only_the_same_cloud_has_the_divergence_zero(seed):
    rng, x, r, y, c = clouds(seed)
    assert divergence(x, r, x[::-1], r[::-1], 0.3) == pytest.approx(0, abs=1e-11)
    assert divergence(x, r, x, weights(rng, 4), 0.3) > 1e-5
    assert divergence(x, r, y, c, 0.3) > 1e-5


@pytest.mark.parametrize("power", [2.5, 4])
def test_5e_a_higher_power_gives_a_negative_divergence(power):
    def found(reg):
        return divergence(np.zeros((1, 1)), ONE, pair(1), HALVES, reg, power)

    assert found(16) == pytest.approx(1 + 8 * logsumexp([0, -(2**power) / 16], b=0.5))
    assert found(1e5) == pytest.approx(1 - 2 ** (power - 2), abs=1e-3)
    if power == 4:
        assert round(found(16), 2) == -2.04
    for reg in (0.01, 16):
        points = np.array([[-1], [0], [1]]) * (reg / 16) ** (1 / power)
        assert np.linalg.eigvalsh(np.exp(-(cdist(points, points) ** power) / reg)).min() < -0.01
