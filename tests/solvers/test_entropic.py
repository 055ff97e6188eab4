import tracemalloc

import numpy as np
import pytest
from scipy.special import xlogy

import ottools
from ottools import examples
from ottools.textbook import marginal_error
from tests.optional import ot

INF = np.inf


@pytest.mark.parametrize(
    ("reg", "cost"), [(1, 11_337.18), (0.5, 11_082.21), (0.1, 10_829.91), (1e-4, 10_819.59)]
)
def test_cement(reg, cost):
    assert ottools.sinkhorn(*examples.cement().arrays, reg).cost == pytest.approx(cost, abs=0.005)


def test_noodles():
    kernel = np.exp(np.eye(3) - 1)
    np.testing.assert_allclose(
        ottools.sinkhorn(*examples.noodles().arrays, 1).plan, 1000 * kernel / (1 + 2 / np.e)
    )


def test_the_published_two_by_two(published):
    case = published["two by two"]
    result = ottools.sinkhorn(case["cost_matrix"], case["source"], case["target"], case["reg"])
    np.testing.assert_allclose(result.plan, case["plan"], atol=1e-8)


@pytest.mark.parametrize("index", range(4))
def test_the_gaussian_closed_form(published, index):
    case = published["Gaussians"]["cases"][index]

    def on_a_grid(mean, covariance):
        axis = np.linspace(-6, 6, 121 if len(mean) == 1 else 31)
        standard = np.stack(np.meshgrid(*[axis] * len(mean)), axis=-1).reshape(-1, len(mean))
        weights = np.exp(-(standard**2).sum(axis=1) / 2)
        return mean + standard @ np.linalg.cholesky(covariance).T, weights / weights.sum()

    (x, source), (y, target) = (on_a_grid(case[f"mean_{side}"], case[f"cov_{side}"]) for side in "ab")
    result = ottools.sinkhorn(((x[:, None] - y) ** 2).sum(axis=2), source, target, case["epsilon"])
    in_kl_form = result.objective - case["epsilon"] * (source @ np.log(source) + target @ np.log(target))
    assert in_kl_form == pytest.approx(case["regularised_cost"], rel=1e-6)
    if "cross_covariance" in case:
        covariance = (x - case["mean_a"]).T @ result.plan @ (y - case["mean_b"])
        assert covariance.item() == pytest.approx(case["cross_covariance"], rel=1e-6)


@pytest.mark.parametrize("seed", range(10))
def test_agrees_with_pot(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(2, 30, 2)
    costs, source, target = random.random((n, m)), random.dirichlet([1] * n), random.dirichlet([1] * m)
    theirs = ot.sinkhorn(source, target, costs, 0.05, stopThr=1e-13, numItermax=100_000)
    result = ottools.sinkhorn(costs, 7 * source, 7 * target, 0.05)
    np.testing.assert_allclose(result.plan, 7 * theirs, atol=1e-7)
    assert result.objective == pytest.approx(result.cost + 0.05 * xlogy(result.plan, result.plan).sum())


def test_hard_cases(hard_case):
    result = ottools.sinkhorn(*hard_case["arrays"], hard_case["reg"])
    assert np.abs(result.plan - hard_case["plan"]).sum() <= hard_case["rtol"] * np.sum(hard_case["plan"])
    assert result.cost == pytest.approx(hard_case["cost"], rel=hard_case["rtol"], abs=0)
    gibbs = np.exp((result.f[:, None] + result.g - hard_case["arrays"][0]) / hard_case["reg"])
    np.testing.assert_allclose(result.plan, gibbs, rtol=1e-9, atol=1e-300)


def test_refused_cases(refused_case):
    with pytest.raises(ValueError, match=refused_case["pattern"]):
        ottools.sinkhorn(*refused_case["arrays"], refused_case["reg"])


@pytest.mark.parametrize("wall", [INF, 1e9, 1e30, np.finfo(float).max])
def test_forbidden_routes_that_force_other_zeros(wall):
    costs = np.where(np.tri(5, k=-1), wall, np.random.default_rng(0).random((5, 5)))
    result = ottools.sinkhorn(costs, np.ones(5), np.ones(5), 0.01)
    np.testing.assert_allclose(result.plan, np.eye(5), atol=1e-7)
    assert result.cost == pytest.approx(costs.trace())


@pytest.mark.parametrize("wall", [INF, 1e30])
def test_forbidden_routes_that_split_float32_weights(wall):
    costs = [[0, wall], [1, wall], [wall, 0]]
    result = ottools.sinkhorn(costs, np.float32([0.1, 0.2, 0.7]), np.float32([0.3, 0.7]), 0.1)
    np.testing.assert_allclose(result.plan, [[0.1, 0], [0.2, 0], [0, 0.7]], atol=1e-7)
    assert result.cost == pytest.approx(0.2)


def test_a_reg_that_float64_cannot_resolve():
    with pytest.raises(ValueError, match=r"too small for float64.*exact\(\)"):
        ottools.sinkhorn(*examples.cement().arrays, 1e-15)


@pytest.mark.parametrize("max_iter", [1, 2, 5, 20])
def test_running_out_of_iterations_raises_with_the_last_result(max_iter):
    costs, source, target = examples.cement().arrays
    with pytest.raises(ottools.ConvergenceError, match="marginal error") as caught:
        ottools.sinkhorn(costs, source, target, 1e-4, max_iter=max_iter)
    last = caught.value.result
    assert last.iterations == max_iter
    assert last.marginal_error == pytest.approx(marginal_error(last.plan, source, target), rel=1e-5)


@pytest.mark.parametrize("mass", [1e-280, 1e280])
def test_any_total_mass(mass):
    costs, source, target = examples.cement().arrays
    result = ottools.sinkhorn(costs, mass * source, mass * target, 1e-4)
    np.testing.assert_allclose(result.plan / mass, ottools.exact(costs, source, target).plan, atol=1e-5)


@pytest.mark.parametrize(("shape", "reg"), [((300, 300), 1e-5), ((5, 20_000), 1e-5), ((20_000, 5), 1e-5)])
def test_memory_stays_within_a_few_cost_matrices(shape, reg):
    costs = np.random.default_rng(0).random(shape)
    tracemalloc.start()
    ottools.sinkhorn(costs, np.full(shape[0], 1 / shape[0]), np.full(shape[1], 1 / shape[1]), reg)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 4.5 * costs.nbytes + 20 * 8 * sum(shape)  # and 20 vectors


@pytest.mark.parametrize("wall", [INF, 1e9])
def test_so_it_does_when_forbidden_routes_split_a_large_problem(wall):
    costs = np.random.default_rng(0).random((600, 600))
    costs[:300, 300:] = costs[300:, :300] = wall
    tracemalloc.start()
    plan = ottools.sinkhorn(costs, np.ones(600), np.ones(600), 0.1).plan
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 4 * costs.nbytes and not plan[:300, 300:].any()


def test_one_narrow_way_through_is_found_among_many_routes():
    costs, source, target = np.zeros((200, 200)), np.ones(200), np.repeat([0.999, 1.001], 100)
    costs[:100, 100:] = INF
    with pytest.raises(ValueError, match=r"supply 100 but reach only columns .* which want 99\.9\."):
        ottools.sinkhorn(costs, source, target, 1)
    costs[37, 150] = 0
    assert ottools.sinkhorn(costs, source, target, 1).plan[37, 150] > 0.1


def test_numpys_settings_neither_matter_nor_change():
    with np.errstate(all="raise"):
        before = np.getbufsize()
        assert ottools.sinkhorn(*examples.cement().arrays, 1e-4).cost == pytest.approx(10_819.59)
        assert np.getbufsize() == before


def test_past_the_size_limit():
    with pytest.raises(ValueError, match="more than the limit of 100,000,000 routes"):
        ottools.sinkhorn(np.broadcast_to(1.0, (10**5, 10**5)), np.ones(10**5), np.ones(10**5), 1)


@pytest.mark.parametrize("width", [1, 7])
def test_a_large_triangle_of_forbidden_routes_takes_few_steps(width):
    random, size = np.random.default_rng(0), 420
    rows, columns = random.permutation(size) // width, random.permutation(size) // width
    costs = np.where(rows[:, None] > columns, INF, random.random((size, size)))
    result = ottools.sinkhorn(costs, np.ones(size), np.ones(size), 0.1, max_iter=300)
    block, ones = np.ix_(rows == 5, columns == 5), np.ones(width)
    np.testing.assert_allclose(result.plan[block], ot.sinkhorn(ones, ones, costs[block], 0.1), atol=1e-6)
    assert result.plan[rows[:, None] != columns].sum() < 1e-9
    np.testing.assert_allclose(result.plan, np.exp((result.f[:, None] + result.g - costs) / 0.1), atol=1e-9)
