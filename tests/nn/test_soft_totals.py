import numpy as np
import pytest
import torch

import ottools
from ottools.nn import SinkhornDistance, SinkhornDivergence

INF = np.inf


def tensors(*shapes, seed=0):
    random = np.random.default_rng(seed)
    return [torch.tensor(0.1 + random.random(shape), requires_grad=True) for shape in shapes]


@pytest.mark.parametrize("penalty", [1, (0.05, 3), (INF, 0.5), (2, INF)])
@pytest.mark.parametrize(("shape", "reg"), [((2, 3, 4), 0.5), ((4, 2), 0.02)])
def test_the_plans_are_numpys_and_the_gradients_those_of_finite_differences(penalty, shape, reg):
    costs, source, target = tensors(shape, shape[-2], shape[:-2] + shape[-1:])
    closed, solver = torch.zeros(shape), SinkhornDistance(reg, 1e-13, penalty=penalty)
    closed[..., 0, 0] = INF
    plans = solver(costs + closed, source, target)[0].detach()
    for item in np.ndindex(shape[:-2]):
        alone = ottools.sinkhorn(
            (costs + closed)[item].detach(), source.detach(), target[item].detach(), reg, penalty=penalty
        )
        np.testing.assert_allclose(plans[item], alone.plan, atol=1e-8)
    assert torch.autograd.gradcheck(
        lambda C, r, c: solver(C + closed, r, c), (costs, source, target), fast_mode=True
    )


@pytest.mark.parametrize("module", [SinkhornDistance, SinkhornDivergence])
def test_the_gradient_at_a_zero_weight_is_the_one_sided_slope(module):
    x, y, target = (part.detach() for part in tensors((3, 2), (4, 2), 4))

    def loss(source):
        solver = module(0.3, 1e-14, penalty=1.5)
        return (
            solver(x, y, source, target)
            if module is SinkhornDivergence
            else solver(x @ y.T, source, target)[1]
        )

    source = torch.tensor([0, 1, 2], dtype=torch.float64, requires_grad=True)
    slope = (loss(source.detach() + 1e-7 * torch.eye(3)[0]) - loss(source.detach())) / 1e-7
    assert torch.autograd.grad(loss(source), source)[0][0].item() == pytest.approx(slope.item(), abs=1e-5)


def test_the_divergence_is_the_debiased_objective_and_has_true_gradients():
    x, y, source, target = inputs = tensors((3, 2), (4, 2), 3, 4)

    def least(x, y, r, c):
        return ottools.sinkhorn(
            *(part.detach() for part in (torch.cdist(x, y) ** 2, r, c)), 0.2, penalty=0.7
        ).objective

    expected = least(x, y, source, target) - least(x, x, source, source) / 2 - least(y, y, target, target) / 2
    expected += 0.2 / 2 * (source.sum().item() ** 0.5 - target.sum().item() ** 0.5) ** 2
    divergence = SinkhornDivergence(0.2, penalty=0.7)
    assert divergence(*inputs).item() == pytest.approx(expected)
    assert divergence(x, x, source, source).item() == 0
    assert torch.autograd.gradcheck(divergence, inputs, fast_mode=True)


def test_a_far_outlier_costs_no_more_than_dropping_it():
    x = torch.tensor([[0.0], [1000]], dtype=torch.float64)
    near = SinkhornDivergence(0.1, penalty=1)(x, [[0.0]], [1, 1e-2], [1])
    assert near.item() == pytest.approx(
        SinkhornDivergence(0.1, penalty=1)(x * 50, [[0.0]], [1, 1e-2], [1]).item()
    )
    assert 0 < near < 0.011


def test_a_high_penalty_gives_the_balanced_divergence():
    x, y = tensors((5, 2), (6, 2))
    assert SinkhornDivergence(0.1, penalty=1e7)(x, y).item() == pytest.approx(
        SinkhornDivergence(0.1)(x, y).item(), rel=1e-5
    )


def test_a_divergence_refuses_two_penalties():
    with pytest.raises(ValueError, match="one penalty"):
        SinkhornDivergence(1, penalty=(1, 2))([[0]], [[1]])


def value_and_gradients(loss, *inputs):
    inputs = [torch.as_tensor(part, dtype=torch.float64).detach().requires_grad_() for part in inputs]
    value = loss(*inputs)
    return value.detach(), *torch.autograd.grad(value, inputs)


@pytest.mark.parametrize("penalty", [1e10, 1e15, 1e30, 1e100])
def test_a_huge_penalty_keeps_the_digits_of_the_value_and_of_its_gradients(penalty):
    def found(divergence):
        return value_and_gradients(
            lambda x, y, r, c: divergence(x, y, 3 * r / r.sum(), 3 * c / c.sum()),
            *tensors((5, 2), (6, 2), 5, 6),
        )

    soft, hard = SinkhornDivergence(0.1, penalty=penalty), SinkhornDivergence(0.1)
    torch.testing.assert_close(found(soft), found(hard), rtol=0, atol=1e-8)


@pytest.mark.parametrize("penalty", [1e-6, 1, 1e6, 1e15])
@pytest.mark.parametrize(("r", "c", "distance"), [(1, 1, 1e-3), (2, 2, 3), (1, 4, 1), (1, 4, 1e3)])
def test_two_points_have_a_closed_form_at_every_penalty(penalty, r, c, distance):
    def exact(x, y, r, c):
        scale = 2 * penalty + 0.1
        lost = -torch.expm1(-(x - y).square().sum() / scale)
        return scale * ((r.sqrt() - c.sqrt()) ** 2 / 2 + (r * c).sqrt() * lost).sum()

    inputs = [[0]], [[distance]], [r], [c]
    found = value_and_gradients(SinkhornDivergence(0.1, penalty=penalty), *inputs)
    torch.testing.assert_close(found, value_and_gradients(exact, *inputs), rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("module", [SinkhornDistance, SinkhornDivergence])
@pytest.mark.parametrize("others", [[0, 1], [0, 1000], [999, 1000]])
def test_a_far_zero_weight_changes_no_other_gradient_and_has_a_finite_one(module, others):
    def loss(x, y, source, target):
        solver = module(0.1, penalty=1)
        if module is SinkhornDivergence:
            return solver(x, y, source, target)
        return solver((x - y.T) ** 2, source, target)[1]

    y = np.array(others)[:, None]
    value, by_x, by_y, by_r, by_c = value_and_gradients(loss, [[0.2], [0.7], [1000]], y, [1, 2, 0], [1, 1])
    without = value_and_gradients(loss, [[0.2], [0.7]], y, [1, 2], [1, 1])
    torch.testing.assert_close((value, by_x[:2], by_y, by_r[:2], by_c), without)
    assert by_x[2] == 0 and by_r[2].float().isfinite()
    if module is SinkhornDivergence and 1000 in others:
        assert by_r[2] < -1e6  # the least weight there would serve a point that is left out


@pytest.mark.parametrize("penalty", [1e15, (1e15, 3e15), (INF, 1e15), (1e30, INF)])
def test_at_a_huge_penalty_a_cost_has_the_slopes_of_finite_differences(penalty):
    solver = SinkhornDistance(0.1, 1e-13, penalty=penalty)
    assert torch.autograd.gradcheck(lambda *inputs: solver(*inputs)[1], tensors((3, 4), 3, 4))
