"""torch's transforms give what plain autograd gives, one problem at a time."""

import pytest
import torch

from ottools.nn import SinkhornDistance, SinkhornDivergence, log_plan

INPUTS = torch.rand(3, 4, 2, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
LOSSES = {
    "plan": lambda C: SinkhornDistance(0.3)(C, [1, 1, 0, 2], [2, 2])[0].square().sum(),
    "cost": lambda C: SinkhornDistance(0.3)(C.T, [2, 2], [1, 1, 1, 1])[1],
    "soft": lambda C: SinkhornDistance(0.3, penalty=1)(C, C[:, 0], [2, 2])[1],
    "log plan": lambda C: log_plan(C, [1, 1, 1, 1], [2, 2], 0.3).square().sum(),
    "divergence": lambda x: SinkhornDivergence(0.3)(x, INPUTS[0] + 0.5),
}


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_grad_vmap_and_vectorised_jacobians(loss):
    values = torch.stack([loss(one) for one in INPUTS])
    gradients = torch.stack([torch.autograd.functional.jacobian(loss, one) for one in INPUTS])
    torch.testing.assert_close(torch.func.grad(loss)(INPUTS[1]), gradients[1])
    torch.testing.assert_close(torch.func.jacrev(loss)(INPUTS[1]), gradients[1])
    torch.testing.assert_close(
        torch.autograd.functional.jacobian(loss, INPUTS[1], vectorize=True), gradients[1]
    )
    torch.testing.assert_close(torch.vmap(loss)(INPUTS), values)
    torch.testing.assert_close(torch.vmap(torch.func.grad(loss), in_dims=2)(INPUTS.movedim(0, 2)), gradients)


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_a_gradient_of_a_gradient_is_refused(loss):
    with pytest.raises(RuntimeError, match="second derivative"):
        torch.func.grad(lambda x: torch.func.grad(loss)(x).square().sum())(INPUTS[1])


@pytest.mark.parametrize("shape", [(4, 2), (2, 4)])
def test_a_plan_can_be_changed_in_place(shape):
    costs, gradients = INPUTS[0].reshape(shape).requires_grad_(), []
    for double in (torch.Tensor.mul, torch.Tensor.mul_):
        plan, _ = SinkhornDistance(0.3)(costs, [shape[1]] * shape[0], [shape[0]] * shape[1])
        gradients += torch.autograd.grad(double(plan, 2).square().sum(), costs)
    torch.testing.assert_close(*gradients)
