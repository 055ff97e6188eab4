import numpy as np
import pytest
from scipy.ndimage import uniform_filter
from scipy.spatial.distance import cdist
from scipy.special import xlogy

import ottools
from ottools import barycenter
from tests.optional import ot


def bell(mean, sigma, length=80):
    heights = np.exp(-((np.arange(length) - mean) ** 2) / (2 * sigma**2))
    return heights / heights.sum()


@pytest.mark.parametrize("reg", [0.5, 8, 50])
@pytest.mark.parametrize("weights", [None, [1, 4], [0.9, 0.1]])
def test_gaussians_of_one_width_average_to_that_width_with_no_blur(reg, weights):
    expected = bell(np.average([30, 50], weights=weights), 4)
    average = barycenter([bell(30, 4), 7 * bell(50, 4)], reg, weights, tol=1e-8, smoothing=0)
    assert np.abs(average - expected).sum() < 1e-3


@pytest.mark.parametrize("reg", [1, 4, 8, 16])
def test_sharp_shapes_have_a_smooth_average_that_a_tighter_tol_does_not_change(reg):
    shapes = ottools.examples.silhouettes(40)
    average = barycenter(shapes, reg, max_iter=300)
    assert np.abs(average - barycenter(shapes, reg, tol=1e-9)).sum() < 1e-4
    # Scattered dots would rise far above the shapes, and differ much from their neighbours.
    assert average.max() < 1.5 * shapes.max()
    assert np.abs(average - uniform_filter(average, 3)).sum() < 0.25


def test_at_small_reg_the_widths_average_on_each_axis():
    shapes = np.outer(bell(12, 2, 30), bell(14, 4, 44)), np.outer(bell(18, 3, 30), bell(30, 2, 44))
    average = barycenter(shapes, 1)
    assert average.sum() == pytest.approx(1)
    assert np.abs(average - np.outer(bell(15, 2.5, 30), bell(22, 3, 44))).sum() < 0.01


@pytest.mark.parametrize(
    ("shape", "reg", "inked"), [((5, 9), 0.05, 0.3), ((5, 9), 1, 1), ((30,), 0.3, 0.5), ((3, 2, 4), 0.5, 0.5)]
)
@pytest.mark.parametrize("smoothing", [0, 0.03, 0.5])
def test_moving_a_little_mass_anywhere_raises_the_objective_by_the_dense_solver(shape, reg, inked, smoothing):
    random, points = np.random.default_rng(2), np.argwhere(np.ones(shape))
    shapes = random.random((3, *shape)) * (random.random((3, *shape)) < inked)
    weights, costs = random.dirichlet([1] * 3), cdist(points, points, "sqeuclidean")

    def divergence(a):
        least = [ottools.sinkhorn(costs, a, b.ravel() / b.sum(), reg).objective for b in (*shapes, a)]
        return weights @ least[:-1] - least[-1] / 2 + smoothing / 2 * (least[-1] - reg * xlogy(a, a).sum())

    average = barycenter(shapes, reg, weights, smoothing=smoothing).ravel()
    nudged = [0.99 * average + 0.01 * pixel for pixel in np.eye(len(points))[::4]]
    assert min(map(divergence, nudged)) > divergence(average)


def test_it_agrees_with_pot():
    shapes, line = np.random.default_rng(0).dirichlet([3] * 12, 2), np.arange(12)[:, None]
    theirs = ot.bregman.barycenter_debiased(
        shapes.T, cdist(line, line, "sqeuclidean"), 1, stopThr=1e-12, numItermax=10**5
    )
    np.testing.assert_allclose(barycenter(shapes, 1, tol=1e-10, smoothing=0), theirs, atol=1e-6)


def test_one_shape_is_its_own_barycenter():
    square = np.pad(np.ones((4, 4)), 6)
    np.testing.assert_array_equal(barycenter([square, 2 * square], 9), square / 16)
    np.testing.assert_array_equal(barycenter([np.eye(16), square], 9, [0, 3]), square / 16)


def test_running_out_of_iterations_raises_with_the_last_histogram():
    with pytest.raises(ottools.ConvergenceError, match="After 3 iterations") as caught:
        barycenter([bell(30, 4), bell(50, 4)], 8, max_iter=3)
    assert caught.value.result.sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("histograms", "weights", "message"),
    [
        ([np.ones((2, 3)), np.ones((3, 2))], None, r"one grid.*\(2, 3\), \(3, 2\)"),
        ([1, 2], None, "a list of histograms"),
        ([[1, 1], [0, 0]], None, r"histograms\[1\] holds nothing"),
        ([[1, -1], [1, 1]], None, r"histograms\[0\]\[1\] is -1"),
        (np.eye(2), [1], "2 histograms, but 1 weights"),
        (np.eye(2), [2, -1], r"weights\[1\] is -1"),
        (np.broadcast_to(1, (2, 2048, 2048)), None, "at most 4,194,304"),
    ],
)
def test_bad_input_is_named(histograms, weights, message):
    with pytest.raises(ValueError, match=message):
        barycenter(histograms, 1, weights)
