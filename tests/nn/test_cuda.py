"""On a CUDA GPU the results stay there, and agree with the NumPy solver and with finite differences."""

import numpy as np
import pytest
import torch

import ottools
from ottools import nn

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def on_gpu(array, dtype=torch.float64):
    return torch.tensor(array, dtype=dtype, device="cuda", requires_grad=True)


@pytest.mark.parametrize("penalty", [None, 0.5])
@pytest.mark.parametrize("reg", [1, 0.02, 0.001])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_batch_gives_the_plans_of_the_numpy_solver(dtype, reg, penalty):
    rng = np.random.default_rng(0)
    costs, source, target = rng.random((3, 20, 30)), rng.dirichlet(np.ones(20)), np.full(30, 1 / 30)
    costs[:, 2, 3] = np.inf
    given = on_gpu(costs, dtype)
    plans, totals = nn.SinkhornDistance(reg, penalty=penalty)(given, source, target)
    totals.sum().backward()
    assert all(it.is_cuda and it.dtype == dtype and it.isfinite().all() for it in (plans, totals, given.grad))
    for cost_matrix, plan in zip(given.numpy(force=True), plans.numpy(force=True), strict=True):
        expected = ottools.sinkhorn(cost_matrix, source, target, reg, penalty=penalty).plan
        np.testing.assert_allclose(plan, expected, atol=1e-6)


def test_the_hard_cases(hard_case):
    costs, source, target = hard_case["arrays"]
    plan, _ = nn.SinkhornDistance(hard_case["reg"])(on_gpu(costs), source, target)
    expected = np.array(hard_case["plan"], dtype=float)
    np.testing.assert_allclose(plan.numpy(force=True), expected, atol=1e-6 * expected.sum())


@pytest.mark.parametrize("penalty", [None, 0.5])
def test_gradients_agree_with_finite_differences(penalty):
    rng = np.random.default_rng(1)
    costs, x, y = (on_gpu(rng.random(shape)) for shape in ((3, 4), (5, 2), (4, 2)))
    weights = [0.2, 0.3, 0.5], [0.25] * 4
    for function, inputs in (
        (lambda it: nn.SinkhornDistance(0.2, penalty=penalty)(it, *weights), costs),
        (lambda it: nn.log_plan(it, *weights, 0.2, penalty=penalty), costs),
        (nn.SinkhornDivergence(0.2, penalty=penalty), (x, y)),
    ):
        assert torch.autograd.gradcheck(function, inputs, eps=1e-4)


@pytest.mark.parametrize("size", [50, 1500])
def test_a_shifted_cloud_is_the_squared_shift_away(size):
    x = on_gpu(np.random.default_rng(2).random((size, 2)))
    value = nn.SinkhornDivergence(0.1)(x, x.detach() + 3)
    value.backward()
    assert value.is_cuda and value.item() == pytest.approx(18)
    np.testing.assert_allclose(x.grad.numpy(force=True), -6 / size, rtol=1e-5)
