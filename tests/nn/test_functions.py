"""torch's transforms give what plain autograd gives, one problem at a time."""

import subprocess
import sys

import pytest
import torch

from ottools.nn import SinkhornDistance, SinkhornDivergence, log_plan
from ottools.nn.modules import _result_type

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


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_the_compiler_steps_over_us(loss):
    graphs = []

    def step(x):
        value = loss(x.sin()).cos()
        return value, torch.autograd.grad(value, x)

    def backend(graph, _):
        graphs.append(graph)
        return graph.forward

    torch.compiler.reset()
    compiled = torch.compile(step, backend=backend)
    for one in INPUTS:
        x = one.clone().requires_grad_()
        torch.testing.assert_close(compiled(x), step(x))
    assert len(graphs) <= 4  # the caller's own operations; tracing the solver makes dozens


@pytest.mark.slow
def test_eager_use_does_not_import_the_compiler():
    code = """
import sys, torch, ottools.nn
ottools.nn.log_plan(torch.eye(2).requires_grad_(), [1, 1], [1, 1], 1).trace().backward()
assert "torch._dynamo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("given", "device", "expected"),
    [
        (torch.int64, "mps", torch.float32),
        (torch.float64, "mps", torch.float32),  # a NumPy cloud beside one on the GPU
        (torch.float16, "mps", torch.float16),
        (torch.int64, "cpu", torch.float64),
    ],
)
def test_apples_gpus_get_no_float64(given, device, expected):
    assert _result_type(given, torch.device(device)) == expected
