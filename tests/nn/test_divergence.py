import numpy as np
import pytest
import torch

import ottools
from ottools.nn import SinkhornDivergence
from ottools.solvers import unstored


def cloud(*shape, seed=0, dtype=torch.float64):
    return torch.tensor(np.random.default_rng(seed).random(shape), dtype=dtype, requires_grad=True)


def test_it_is_the_debiased_objective_in_the_users_units():
    x, y, source, target = cloud(3, 2), cloud(4, 2, seed=1), [2, 0, 5], [1, 2, 3, 1]

    def least(x, y, source, target):
        return ottools.sinkhorn((torch.cdist(x, y) ** 2).detach(), source, target, 0.2).objective

    expected = least(x, y, source, target) - least(x, x, source, source) / 2 - least(y, y, target, target) / 2
    assert SinkhornDivergence(0.2)(x, y, source, target).item() == pytest.approx(expected)
    assert SinkhornDivergence(0.2)(x, y, source) == SinkhornDivergence(0.2)(x, y, source, [7 / 4] * 4)


@pytest.mark.parametrize("reg", [1, 0.1, 0.01])
def test_gradients_agree_with_finite_differences(reg):
    inputs = cloud(2, 4, 2), cloud(3, 2, seed=1), cloud(4, seed=2), cloud(2, 3, seed=3)
    divergence = SinkhornDivergence(reg)
    assert torch.autograd.gradcheck(
        lambda x, y, a, b: divergence(x, y, (a[0] + 1) * a.softmax(-1), (a[0] + 1) * b.softmax(-1)), inputs
    )


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("reg", [1, 0.01, 1e-5])
@pytest.mark.parametrize("size", [1, 20])
def test_a_cloud_against_itself(dtype, reg, size):
    x, weights = cloud(size, 3, dtype=dtype), cloud(size, seed=1, dtype=dtype)
    value = SinkhornDivergence(reg)(x, x.detach(), weights, weights.detach())
    assert value.dtype == dtype and abs(value) < 1e-14
    assert all(gradient.abs().max() < 1e-12 for gradient in torch.autograd.grad(value, (x, weights)))


@pytest.mark.parametrize("size", [7, 49, 103])  # even weights that do not add up to exactly 1
def test_a_cloud_against_itself_with_no_weights_given(size):
    x = cloud(size, 2, dtype=torch.float32)
    value = SinkhornDivergence(0.01)(x, x.detach())
    assert abs(value) < 1e-14 and torch.autograd.grad(value, x)[0].abs().max() < 1e-12


@pytest.mark.parametrize("reg", [1, 0.01])
def test_a_shift_of_float32_points_far_from_the_origin(reg):
    x = ((64 * cloud(30, 2, dtype=torch.float32)).round() / 64 + 100_000).detach().requires_grad_()
    value = SinkhornDivergence(reg)(x, x.detach() + torch.tensor([0.5, -0.25]))
    assert value.item() == pytest.approx(0.5**2 + 0.25**2, rel=1e-6)
    np.testing.assert_allclose(torch.autograd.grad(value, x)[0], [[-1 / 30, 0.5 / 30]] * 30, atol=1e-5)


def test_on_a_line_it_tends_to_sorting():
    x, y = cloud(12, 1), 3 * cloud(12, 1, seed=1)
    expected = ((x.sort(0).values - y.sort(0).values) ** 2).mean()
    assert SinkhornDivergence(1e-7)(x, y).item() == pytest.approx(expected.item(), abs=1e-6)


def test_lists_integers_and_zero_weights():
    assert SinkhornDivergence(1)([[0], [1]], [[3], [4]]).item() == pytest.approx(9)
    weights = torch.tensor([0.5, 0.5, 0], requires_grad=True)
    value = SinkhornDivergence(0.1)([[0], [1], [1000]], [[3], [4]], weights)
    assert value.item() == pytest.approx(9) and torch.autograd.grad(value, weights)[0].isfinite().all()


def test_a_second_derivative_is_refused():
    x = cloud(3, 2)
    with pytest.raises(RuntimeError, match="second derivative"):
        torch.autograd.grad(SinkhornDivergence(1)(x, 2 * x), x, create_graph=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([0, 1], [[2]]), r"add \[:, None\]"),
        (([[0, 1]], [[2]]), "2 coordinates"),
        (([[0], [np.nan]], [[2]]), r"x\[1, 0\] is nan"),
        (([[0]], [[2]], [1], [2]), "totals must be equal"),
        (([[0]], [[2]], [1, 1]), "2 weights, but x has 1"),
        (([[0], [1]], [[2]], [2, -1]), r"source\[1\] is -1"),
        (([[0], [1]], [[2]], [0, 0]), "nothing to ship"),
        (([[0]], [[2], [3]], None, [np.nan, 1]), r"target\[0\] is nan"),
        ((np.zeros((0, 1)), [[2]]), "not empty"),
        ((np.zeros((200_000, 1)), [[2]]), "more than the limit"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        SinkhornDivergence(1)(*arguments)


def test_a_value_too_large_for_float16_is_refused():
    x = cloud(5, 2, dtype=torch.float16)
    with pytest.raises(ValueError, match=r"too large for torch\.float16"):
        SinkhornDivergence(0.1)(x, x + 300)


def test_gradients_in_many_dimensions_agree_with_finite_differences():
    assert torch.autograd.gradcheck(SinkhornDivergence(0.5), (cloud(3, 5), cloud(2, 4, 5, seed=1)))


@pytest.mark.parametrize("penalty", [None, 2])
def test_without_a_matrix_the_value_and_the_gradients_are_the_same(monkeypatch, penalty):
    inputs = cloud(2, 30, 3), cloud(20, 3, seed=1), cloud(30, seed=2), cloud(20, seed=3)

    def value_and_gradients():
        x, y, a, b = inputs
        a, b = a * (a > 0.2), b * (b > 0.2)
        value = SinkhornDivergence(0.05, penalty=penalty)(x, y + 1, a / a.sum(), b / b.sum())
        return value.detach(), *torch.autograd.grad(value.sum(), inputs)

    stored = value_and_gradients()
    monkeypatch.setattr(ottools.nn.clouds, "STORED", 0)
    monkeypatch.setattr(ottools.nn.clouds, "squared_distances", None)
    monkeypatch.setattr(unstored, "STORABLE", 0)
    torch.testing.assert_close(value_and_gradients(), stored, rtol=1e-6, atol=1e-8)
