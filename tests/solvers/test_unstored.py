"""Clouds and grids, against the dense solver on SciPy's distances, and against closed forms."""

import pickle
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import logsumexp
from threadpoolctl import threadpool_limits

import ottools
from ottools import Clouds, Grid
from ottools.solvers import clouds, progress, unstored
from ottools.solvers.grid import Blur
from tests.optional import ot


@pytest.fixture(params=["in blocks", "stored"])
def either_way(request, monkeypatch):
    if request.param == "in blocks":
        monkeypatch.setattr(unstored, "STORABLE", 0)
        monkeypatch.setattr(clouds, "BLOCK", 2400)


def assert_agree(result, costs, source, target, reg, **options):
    dense = ottools.sinkhorn(costs, np.ravel(source), np.ravel(target), reg, **options)
    values, total = np.random.default_rng(0).normal(size=(len(dense.g), 2)), dense.plan.sum()
    assert np.abs(result.apply(values) - dense.plan @ values).sum() <= 1e-6 * total
    assert np.abs(result.plan - dense.plan).sum() <= 1e-6 * total
    assert (result.cost, result.objective) == pytest.approx(
        (dense.cost, dense.objective), rel=1e-6, abs=1e-7 * total
    )
    np.testing.assert_allclose(result.unsent, dense.unsent, atol=1e-6 * total)
    np.testing.assert_allclose(
        result.plan, np.exp((result.f[:, None] + result.g - costs) / reg), atol=1e-7 * total
    )


def weights(random, shape, total):
    amounts = random.random(shape) * (random.random(shape) < 0.7)
    amounts.flat[0] = 1
    return total * amounts / amounts.sum()


@pytest.mark.parametrize("seed", range(12))
def test_clouds_agree_with_the_dense_solver(either_way, seed):
    random = np.random.default_rng(seed)
    (n, m), dimensions, far = random.integers(1, 60, 2), [1, 2, 3, 10][seed % 4], [0, 1e6][seed % 2]
    x, y = (far + random.normal(centre, 1, (k, dimensions)) for k, centre in ((n, 0), (m, 2)))
    options = {"penalty": [None, 5, (np.inf, 1)][seed % 3]}
    source, target = weights(random, n, 7), weights(random, m, 3 if options["penalty"] else 7)
    reg = dimensions * 10 ** random.uniform(-1.7, 1)
    result = ottools.sinkhorn(Clouds(x, y), source, target, reg, **options)
    assert_agree(result, cdist(x, y, "sqeuclidean"), source, target, reg, **options)


@pytest.mark.parametrize(
    ("shape", "reg"),
    [((90,), 0.7), ((5, 9), 0.05), ((5, 9), 30), ((40, 1), 1), ((3, 4, 5), 0.3), ((6, 30), 0.5)],
)
@pytest.mark.parametrize("penalty", [None, 20])
def test_grids_agree_with_the_dense_solver(either_way, shape, reg, penalty):
    random, points = np.random.default_rng(0), np.argwhere(np.ones(shape))
    ramp = np.linspace(1, 0, len(points)).reshape(shape)
    source, target = weights(random, shape, 1) * (ramp > 0.4), weights(random, shape, 1) * (ramp < 0.7)
    source, target = 5 * source / source.sum(), 5 * target / target.sum()
    result = ottools.sinkhorn(Grid(shape), source, target, reg, penalty=penalty)
    assert_agree(result, cdist(points, points, "sqeuclidean"), source, target, reg, penalty=penalty)


@pytest.mark.parametrize(
    ("shape", "reg", "size"), [((7, 50), 100, 1), ((7, 50), 1, 400), ((3, 4, 70), 0.01, 1e4)]
)
def test_the_blur_keeps_its_digits_where_a_plain_kernel_underflows(shape, reg, size):
    random, points = np.random.default_rng(0), np.argwhere(np.ones(shape))
    h = np.where(random.random(shape) < 0.1, size * random.normal(size=shape), -np.inf)
    expected = logsumexp(h.ravel() - cdist(points, points, "sqeuclidean") / reg, axis=1)
    np.testing.assert_allclose(Blur(shape, reg)(h).ravel(), expected, rtol=1e-12, atol=1e-11)


def test_clouds_a_million_apart_have_the_plan_of_clouds_side_by_side(either_way):
    x, y, even = *np.random.default_rng(0).integers(0, 64, (2, 30, 2)) / 64, np.ones(30)
    far = ottools.sinkhorn(Clouds(x, y + 1e6), even, even, 0.01)
    np.testing.assert_allclose(
        far.plan, ottools.sinkhorn(cdist(x, y, "sqeuclidean"), even, even, 0.01).plan, atol=1e-7
    )


def test_gaussians_on_a_large_grid_have_the_closed_forms_cost_and_no_plan():
    axis, reg, (mean, sigma), (other, tau) = np.arange(128), 30, (50, 6), (70, 8)
    source, target = (np.exp(-((axis - m) ** 2) / (2 * s**2)) for m, s in ((mean, sigma), (other, tau)))
    source, target = (np.outer(one, one) / one.sum() ** 2 for one in (source, target))
    result = ottools.sinkhorn(Grid(source.shape), source, target, reg)
    covariance = np.sqrt(sigma**2 * tau**2 + reg**2 / 16) - reg / 4
    assert result.cost == pytest.approx(
        2 * ((mean - other) ** 2 + sigma**2 + tau**2 - 2 * covariance), rel=1e-7
    )
    assert "16,384" in repr(result) and "16,384" in result._repr_html_()
    assert pickle.loads(pickle.dumps(result)).apply(np.ones(128**2)) == pytest.approx(source.ravel())
    with pytest.raises(ValueError, match=r"too large to build.*\.apply"):
        _ = result.plan


def test_memory_does_not_grow_with_the_routes():
    x, y, even = *np.random.default_rng(0).random((2, 3000, 3)), np.ones(3000)
    tracemalloc.start()
    result = ottools.sinkhorn(Clouds(x, y), even, even, 1, 1e-6)
    assert result.apply(y).mean(axis=0) == pytest.approx(y.mean(axis=0), rel=1e-5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6 + 1e6 * min(clouds.CORES, 16)  # the matrix would take 72 MB


@pytest.mark.parametrize("tol", [0.1, 1e-4, 1e-6, 1e-12])
@pytest.mark.parametrize("reg", [0.05, 0.4, 100])
def test_a_solve_that_starts_in_float32_reports_the_sums_and_the_error_of_its_plan(reg, tol, monkeypatch):
    monkeypatch.setattr(unstored, "STORABLE", 0)
    random = np.random.default_rng(0)
    x, y = random.normal(size=(300, 8)), random.random((200, 8))
    source, target = random.dirichlet([1] * 300), random.dirichlet([1] * 200)
    result = ottools.sinkhorn(Clouds(x, y), source, target, reg, tol)
    plan = np.exp((result.f[:, None] + result.g - cdist(x, y, "sqeuclidean")) / reg)
    np.testing.assert_allclose(plan.sum(axis=1), source, rtol=1e-12)
    np.testing.assert_allclose(plan.sum(axis=0), target - result.unmet, rtol=1e-12)
    assert result.marginal_error == pytest.approx(abs(plan.sum(axis=0) - target).sum(), abs=1e-13)
    assert result.marginal_error <= tol


@pytest.mark.parametrize("power", [1, 0.7])
@pytest.mark.parametrize(("size", "stays_rough"), [(1, True), (1e-60, False), (1e20, False), (1e60, False)])
def test_a_rough_sweep_has_five_digits_or_gives_way_to_float64(size, stays_rough, power):
    random = np.random.default_rng(0)
    x, y = np.r_[random.normal(size=(200, 3)), [[6, 0, 0]]], random.random((150, 3))
    v, source = size * random.random((1, 150)), random.random((201, 1))
    kernel, matrix = clouds.CloudKernel(x, y, 0.25), np.exp(-cdist(x, y, "sqeuclidean") / 0.25)
    assert matrix[-1].max() < np.finfo(np.float32).tiny
    with np.errstate(over="ignore"):
        row_sums, column_sums = kernel.sweep(v, source, power)
    assert (kernel.noise > 0) == stays_rough
    accuracy = 3e-5 if stays_rough else 1e-12
    np.testing.assert_allclose(row_sums, matrix @ v.T, rtol=accuracy)
    np.testing.assert_allclose(column_sums, (source / (matrix @ v.T) ** power).T @ matrix, rtol=accuracy)


@pytest.mark.parametrize("penalty", [None, 10])
def test_easy_clouds_need_float64_only_for_their_last_sweeps(penalty, monkeypatch):
    noises, sweep = [], clouds.CloudKernel.sweep
    monkeypatch.setattr(
        clouds.CloudKernel, "sweep", lambda kernel, *rest: noises.append(kernel.noise) or sweep(kernel, *rest)
    )
    random, even = np.random.default_rng(3), np.ones(1200)
    x, y = random.normal(size=(1200, 5)), random.random((1200, 5))
    ottools.sinkhorn(Clouds(x, y), even, even, 0.5, 1e-6, penalty=penalty)
    assert noises[-1] == 0 and noises.count(0) <= 2 < len(noises)


def test_exact_and_mass_take_a_small_space():
    images = [[1, 0, 0], [0, 0, 1]], [[0, 0, 1], [0, 0, 1]]
    assert ottools.exact(Grid((2, 3)), *images).cost == 4
    assert ottools.sinkhorn(Grid((2, 3)), *images, 0.01, mass=1).cost == pytest.approx(0, abs=1e-6)


def test_a_long_solve_shows_a_bar_and_an_interrupt_ends_it_and_its_threads(monkeypatch, capsys):
    def write(self, line):
        print(line)
        if "step 3" in line:
            self.width = 1
            raise KeyboardInterrupt

    monkeypatch.setitem(progress.sys.modules, "ipykernel", None)
    for name, value in {"QUIET": 0, "REFRESH": 0}.items():
        monkeypatch.setattr(progress, name, value)
    monkeypatch.setattr(progress.Bar, "_write", write)
    x, even, before = np.random.default_rng(0).random((1200, 2)), np.ones(1200), threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        ottools.sinkhorn(Clouds(x, x**2), even, even, 0.001)
    *bars, wiped = capsys.readouterr().out.splitlines()
    assert "] stage 1 of 3, step 2, error " in bars[0] and wiped == "" and threading.active_count() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Clouds([[0, 1]], [[2]]), "2 coordinates"),
        (lambda: Clouds([[0], [np.nan]], [[2]]), r"x\[1, 0\] is nan"),
        (lambda: Clouds([], [[2]]), "a row for each point"),
        (lambda: Grid((4, 4, 4, 4)), "1 to 3 whole numbers"),
        (lambda: Grid((4000, 3000)), "beyond the limits"),
        (
            lambda: ottools.sinkhorn(Grid((2, 3)), np.ones((3, 2)), np.ones((2, 3)), 1),
            r"source has shape \(3, 2\)",
        ),
        (lambda: ottools.sinkhorn(Grid((2, 2)), np.ones((2, 2, 3)), np.ones((2, 2)), 1), "colour picture"),
        (lambda: ottools.sinkhorn(Clouds([0, 1], [2]), [1], [1], 1), "source has 1 entries"),
        (
            lambda: ottools.sinkhorn(Clouds(*np.zeros((2, 10**5 + 1))), *np.ones((2, 10**5 + 1)), 1),
            "the limit",
        ),
        (lambda: ottools.sinkhorn(Clouds([0], [2]), [1], [1], 1).apply([1, 2]), "a row for each of 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("allowed", [1, 2])
def test_clouds_use_as_many_threads_as_blas_may(allowed, monkeypatch):
    pools = []
    monkeypatch.setattr(clouds, "CORES", 4)
    monkeypatch.setattr(
        clouds, "ThreadPoolExecutor", lambda size: pools.append(size) or ThreadPoolExecutor(size)
    )
    (x, y), even = np.random.default_rng(0).random((2, 1100, 2)), np.full(1100, 1 / 1100)
    with threadpool_limits(allowed, "blas"):
        cost = ottools.sinkhorn(ottools.Clouds(x, y), even, even, 0.1).cost
    assert set(pools) == {allowed}
    assert cost == pytest.approx(ot.sinkhorn2(even, even, ot.dist(x, y), 0.1))
