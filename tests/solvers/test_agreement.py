"""One answer, however the costs are held: as a matrix, as clouds or a grid, stored or not, or in torch."""

from importlib.util import find_spec

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist
from scipy.special import kl_div, logsumexp

import ottools
from ottools import Clouds, Grid
from ottools.solvers import unstored

PENALTIES = [1e-6, 0.1, 1, 30, 1e7, 1e15, np.inf]


def awkward(random):
    """Pixels of a line: a cluster, and perhaps a far cluster, an outlier, and weights of 0."""
    weights = np.zeros((2, 60))
    for side in weights:
        side[random.integers(3) + np.arange(4)] = random.random(4) * [1, *(random.random(3) < 0.7)]
        side[random.integers(30, 55) + np.arange(random.choice([0, 1, 3]))] = 10.0 ** -random.integers(4)
    penalty = tuple(random.choice(PENALTIES, 2))
    if min(penalty) > 100:
        weights /= weights.sum(axis=1, keepdims=True)
    return *weights, random.choice([0.5, 1, 10]), penalty


def test_all_agree(request, monkeypatch):
    points = np.arange(60.0)[:, None]
    costs = cdist(points, points, "sqeuclidean")
    for seed in range(request.config.getoption("--problems") // 2):
        source, target, reg, penalty = awkward(np.random.default_rng(seed))
        arguments, options = (source, target, reg), {"penalty": penalty}
        right, others = ottools.sinkhorn(costs, *arguments, **options), []
        for small in (unstored.STORABLE, 0):
            with monkeypatch.context() as patch:
                patch.setattr(unstored, "STORABLE", small)
                others += [
                    ottools.sinkhorn(it, *arguments, **options) for it in (Clouds(points, points), Grid(60))
                ]
        plans = [(other.plan, other.cost) for other in others]
        if find_spec("torch"):
            plans.append(ottools.nn.SinkhornDistance(reg, **options)(costs, source, target))
        total = right.plan.sum()
        for plan, cost in plans:
            assert abs(np.asarray(plan) - right.plan).sum() <= 1e-6 * total, seed
            assert float(cost) == pytest.approx(right.cost, rel=1e-6, abs=1e-5 * total), seed
        for other in others:
            assert other.objective == pytest.approx(right.objective, rel=1e-6, abs=1e-5 * total), seed


@pytest.mark.parametrize("kind", ["a line", "two clusters"])
def test_a_hard_problem_just_past_a_million_routes_needs_no_more_steps_than_one_below(kind):
    def steps(size):
        random = np.random.default_rng(0)
        x, y = random.normal(size=(2, size, 2)) + 100 * (np.arange(size) < size // 2)[:, None]
        space = Grid(size) if kind == "a line" else Clouds(x, y)
        return ottools.sinkhorn(space, *random.dirichlet([5] * size, 2), 1, max_iter=5000).iterations

    assert steps(1001) < 3 * steps(1000)


@pytest.mark.parametrize("size", [100, 101, 301, 400])
def test_far_clusters_are_solved_without_a_matrix_in_hundreds_of_steps(size, monkeypatch):
    random = np.random.default_rng(0)
    x, y = random.normal(size=(2, size, 2)) + np.outer(np.arange(size) < size // 2, [100, 0])
    source, target = (w / w.sum() for w in 1 + 0.1 * random.random((2, size)))
    right = ottools.sinkhorn(cdist(x, y, "sqeuclidean"), source, target, 1)  # by Newton's steps
    monkeypatch.setattr(unstored, "STORABLE", 0)
    assert (
        abs(ottools.sinkhorn(Clouds(x, y), source, target, 1, max_iter=1000).plan - right.plan).sum() < 1e-7
    )


def test_strides_on_a_stored_matrix_end_at_the_plan_that_a_batch_finds_without_them():
    torch = pytest.importorskip("torch")
    random = np.random.default_rng(1)
    x, y = random.normal(size=(2, 450, 2)) + np.outer(np.arange(450) % 2, [100, 0])
    costs, weights = cdist(x, y, "sqeuclidean"), random.dirichlet([50] * 450, 2)
    right = ottools.nn.SinkhornDistance(1)(torch.tensor(costs)[None], *weights)[0][0].numpy()
    for plan in (
        ottools.sinkhorn(costs, *weights, 1).plan,
        ottools.nn.SinkhornDistance(1)(costs, *weights)[0],
    ):
        assert abs(np.asarray(plan) - right).sum() < 1e-7


@pytest.mark.parametrize(("far", "distance", "penalty"), [(1, 1e6, 1), (500, 1e5, None)])
def test_very_wide_clouds_just_past_a_million_routes_have_the_matrixs_answer(far, distance, penalty):
    x, y = np.random.default_rng(0).normal(size=(2, 1001, 2))
    x[:far, 0] += distance
    y[:far, 0] += 0 if penalty else distance
    even = np.full(1001, 1 / 1001)
    right = ottools.sinkhorn(cdist(x, y, "sqeuclidean"), even, even, 0.5, penalty=penalty)
    result = ottools.sinkhorn(Clouds(x, y), even, even, 0.5, penalty=penalty)
    assert abs(result.plan - right.plan).sum() < 1e-8 and result.cost == pytest.approx(right.cost, rel=1e-8)


@pytest.mark.parametrize("dimensions", [1, 2, 8])
@pytest.mark.parametrize("distance", [1e4, 1e8])
def test_clusters_far_apart_have_the_plans_and_costs_that_each_has_alone(dimensions, distance):
    random = np.random.default_rng(0)
    x, y = random.integers(-16, 16, (2, 2, 6, dimensions)) / 8  # these stay exact when they are moved
    even, apart = np.full(6, 1 / 8), np.array([0, distance])[:, None, None]
    costs = [cdist(*pair, "sqeuclidean") for pair in zip(x, y, strict=True)]
    plans = [ottools.textbook.plan_after(it, even, even, 2, 2000) for it in costs]
    result = ottools.sinkhorn(
        Clouds(np.vstack(x + apart), np.vstack(y + apart)), [1 / 8] * 12, [1 / 8] * 12, 2
    )
    np.testing.assert_allclose(result.plan, block_diag(*plans), atol=1e-8)
    assert result.cost == pytest.approx(np.vdot(costs, plans), rel=1e-7)


@pytest.mark.parametrize("dimensions", [2, 8])
@pytest.mark.parametrize("weight", [0.1, 1e-6, 1e-30])
def test_hard_totals_with_a_far_outlier_have_the_matrixs_answer(dimensions, weight):
    x, y = np.random.default_rng(0).normal(size=(2, 20, dimensions))
    x[0, 0], source = 1e7, np.r_[weight, np.full(19, (1 - weight) / 19)]
    right, result = (
        ottools.sinkhorn(it, source, np.full(20, 0.05), 0.5)
        for it in (cdist(x, y, "sqeuclidean"), Clouds(x, y))
    )
    np.testing.assert_allclose(result.plan, right.plan, atol=1e-8)
    assert (result.cost, result.objective) == pytest.approx((right.cost, right.objective), rel=1e-8)


def by_the_textbook(costs, source, target, reg, penalty):
    """Lesson 16's loop, in logarithms."""
    logs = np.log(np.outer(source, target) / np.sqrt(sum(source) * sum(target))) - costs / reg
    u, v = 0, np.zeros(len(target))
    for _ in range(3000):
        u = (np.log(source) - logsumexp(logs + v, axis=1)) * penalty[0] / (penalty[0] + reg)
        v = (np.log(target) - logsumexp(logs + u[:, None], axis=0)) * penalty[1] / (penalty[1] + reg)
    return np.exp(logs + u[:, None] + v)


@pytest.mark.parametrize("small", [unstored.STORABLE, 0], ids=["stored", "not stored"])
@pytest.mark.parametrize(
    ("far", "reg", "penalty", "shipped"), [(50, 1, (1, 0.1), 0.787), (30, 0.1, (1, 1), 1.155)]
)
def test_a_cloud_with_an_outlier_ships_the_rest(far, reg, penalty, shipped, small, monkeypatch):
    monkeypatch.setattr(unstored, "STORABLE", small)
    clouds = Clouds([0, far], [0, 1, 2])
    plan = ottools.sinkhorn(clouds, [1, 1], [1, 1, 1], reg, penalty=penalty).plan
    np.testing.assert_allclose(
        plan, by_the_textbook(np.asarray(clouds), [1, 1], [1, 1, 1], reg, penalty), atol=1e-7
    )
    assert plan.sum() == pytest.approx(shipped, abs=1e-3)


@pytest.mark.parametrize("rho", [1e3, 1e5, 1e9, 1e15, 1e40])
@pytest.mark.parametrize("is_turned", [False, True])
def test_a_huge_penalty_has_the_objective_of_a_hard_side(rho, is_turned):
    costs, hard, soft = np.array([[0, 1], [1, 0]]), np.array([60, 40]), np.array([30, 30])
    plan = ottools.sinkhorn(costs, hard, soft, 0.1, penalty=(rho if rho < 1e6 else np.inf, 1)).plan
    value = np.vdot(costs, plan) + 0.1 * kl_div(plan, np.outer(hard, soft) / np.sqrt(6000)).sum()
    value += kl_div(plan.sum(axis=0), soft).sum() + (
        rho * kl_div(plan.sum(axis=1), hard).sum() if rho < 1e6 else 0
    )
    weights, penalty = ((soft, hard), (1, rho)) if is_turned else ((hard, soft), (rho, 1))
    assert ottools.sinkhorn(costs, *weights, 0.1, penalty=penalty).objective == pytest.approx(value, rel=1e-7)


@pytest.mark.parametrize("mass", [1e-9, 1e-12, 1e-20])
def test_a_tiny_mass_is_shipped_exactly(mass):
    """So little leaves every weight as it is, and the plan is in proportion to r_i c_j K_ij."""
    costs, source, target = (
        np.array([[0.5, 1, 2], [1, 0.2, 3]]),
        np.array([0.6, 0.4]),
        np.array([0.2, 0.3, 0.5]),
    )
    shape, result = (
        np.outer(source, target) * np.exp(-costs),
        ottools.sinkhorn(costs, source, target, 1, mass=mass),
    )
    np.testing.assert_allclose(result.plan, mass * shape / shape.sum(), rtol=1e-7)
    np.testing.assert_allclose(result.plan, np.exp(result.f[:, None] + result.g - costs), rtol=1e-7)
    cheapest = ottools.exact(costs, source, target, mass=mass)
    np.testing.assert_allclose(cheapest.plan, [[0, 0, 0], [0, mass, 0]], rtol=1e-9)
    assert result.cost == pytest.approx(np.vdot(costs, result.plan), rel=1e-9, abs=0)


def test_a_share_at_the_edge_of_float64_ships_nothing():
    costs = cdist([[2030.94], [2002.03]], [[2029.09], [2029.92], [1030.38], [1000.15]], "sqeuclidean")
    source, target, reg = np.array([0.51, 0.03]), np.array([0.1, 0.59, 0.36, 0.44]), 0.02
    logs = np.log(np.outer(source, target) / np.sqrt(source.sum() * target.sum())) - costs / reg
    v = np.zeros(4)
    for _ in range(2000):  # the plain loop, in logarithms, at ρ = 1
        u = (np.log(source) - logsumexp(logs + v, axis=1))[:, None] / (1 + reg)
        v = (np.log(target) - logsumexp(logs + u, axis=0)) / (1 + reg)
    result = ottools.sinkhorn(costs, source, target, reg, penalty=1)
    np.testing.assert_allclose(result.plan, np.exp(logs + u + v), atol=1e-8)
    assert np.isfinite(result.objective)
