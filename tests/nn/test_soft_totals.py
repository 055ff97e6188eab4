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
