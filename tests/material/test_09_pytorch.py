"""Independent answers to the exercises and questions of lesson 09."""

import numpy as np
import pytest
from scipy.spatial import distance

from ottools import examples
from tests.material.drawing import draws
from tests.material.references import at_tiny_reg, in_decimals, reference, slopes
from tests.optional import ot, torch


def in_a_batch(draw):
    batch = [(), (3,), (2, 3)][draw.seed % 3]
    names = ("u", "kernel", "v", "cost_matrix")
    return {name: draw.uniform(*batch, *draw[name].shape) for name in names} | at_tiny_reg(draw)


@reference(in_a_batch, tensors=True)
def batched_plan(u, kernel, v):
    return np.einsum("...i,...ij,...j->...ij", u, kernel, v)


@reference(in_a_batch, tensors=True)
def batched_softmin(cost_matrix, reg):
    return -reg * np.apply_along_axis(in_decimals, -1, -cost_matrix / reg)


@reference(tensors=True)
def squared_distances(source_xy, target_xy):
    return distance.cdist(source_xy, target_xy, "sqeuclidean")


@reference(
    lambda draw: {
        "loss": lambda x: (x**3).sum() * (x[0, 1] + 1),
        "position": draw["kernel"],
        "rate": draw["reg"],
    },
    tensors=True,
)
def descent_step(loss, position, rate):
    return position - rate * slopes(loss, position)


OFFSETS = "d = x[:, None] - y\n"


RIGHT = {
    "batched_plan": [
        "torch.diag_embed(u) @ K @ torch.diag_embed(v)",
        "u.unsqueeze(-1) * v.unsqueeze(-2) * K",
    ],
    "batched_softmin": ["low = C.amin(-1)\nlow - reg * ((low[..., None] - C) / reg).exp().sum(-1).log()"],
    "squared_distances": [
        "torch.cdist(x, y) ** 2",
        "(x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T",
        "D = torch.zeros(len(x), len(y))\nfor i in range(len(x)):\n    D[i] = ((x[i] - y) ** 2).sum(1)\nD",
    ],
    "descent_step": [
        "here = position.clone().requires_grad_()\nloss(here).backward()\nhere - rate * here.grad",
        "position - rate * torch.autograd.functional.jacobian(loss, position)",
    ],
}
WRONG = {
    "batched_plan": {
        "u[..., :, None] * K * v": "v needs a new axis",
        "u[:, None] * K * v": "start each index",
    },
    "batched_softmin": {
        "-reg * np.log(np.sum(np.exp(-C / reg), axis=-1))": "PyTorch's own",
        "-reg * logsumexp(-C / reg, axis=-1)": "PyTorch's own",
    },
    "squared_distances": {
        "((x[:, None] - y) ** 2).sum(-1).detach()": "no gradient can flow",
        "((x[:, None] - y.detach()) ** 2).sum(-1)": "gradient in `target_xy`",
        "((x[:, None] - y) ** 2).sum(-1).detach().requires_grad_()": "gradient in `source_xy`",
        OFFSETS + "(d * d.detach()).sum(-1)": "gradient in `source_xy`",
        "np.square(x[:, None] - y).sum(-1)": "PyTorch's own",
    },
    "descent_step": {
        "loss(position).backward()\nposition - rate * position.grad": "`requires_grad_()`",
        "g = loss(position.clone().requires_grad_()).backward()\nrate * g": "`g` is `None`. `backward()`",
        "loss(position.requires_grad_()).backward()\nposition.grad": "changed its input `position`",
        "position - rate * 4 * position**3": "never uses `loss`",
    },
}


# The questions


def test_gradient_after_two_passes():
    for (start, a, b), answer in draws("gradient_after_two_passes"):
        x = torch.tensor(start, requires_grad=True)
        (a * x * x).backward()
        (b * x).backward()
        assert x.grad.item() == answer


def test_factory_after_a_step():
    for (start, p1, s1, p2, s2, rate), answer in draws("factory_after_a_step"):
        z = torch.tensor(start, requires_grad=True)
        (p1 * (z - s1) ** 2 + p2 * (z - s2) ** 2).backward()
        torch.optim.SGD([z], lr=rate).step()
        assert z.item() == answer


def scaled(kernel, source, target, iterations=300):
    v = torch.ones_like(target)
    for _ in range(iterations):
        u = source / (kernel @ v)
        v = target / (kernel.T @ u)
    return u[:, None] * kernel * v


def test_only_the_log_domain_is_a_cure_for_float32():
    cement, reg = examples.cement(), 0.05
    problem = cement.source / 2000, cement.target / 2000, cement.cost_matrix
    source, target, costs = (torch.tensor(part).float() for part in problem)
    truth = ot.sinkhorn(*problem, reg, stopThr=1e-4, numItermax=5000)
    by_prices = ot.sinkhorn(source, target, costs, reg, method="sinkhorn_log", stopThr=1e-4, numItermax=5000)
    assert by_prices.dtype == torch.float32 and np.allclose(by_prices.numpy(), truth, atol=1e-3)

    kernel = torch.exp(-costs / reg)
    assert scaled(kernel, source, target).isnan().all() and scaled(kernel, source, target, 3000).isnan().all()
    assert scaled(torch.exp(-(costs / 100) / (reg / 100)), source, target).isnan().all()
    assert np.abs(scaled(kernel + 1e-8, source, target).numpy() - truth).max() > 0.05


def test_only_the_total_is_constant_in_a_descent():
    cement = examples.cement()
    source, target, sites = map(torch.tensor, (cement.source, cement.target, cement.target_xy))
    position, rows, steps = torch.tensor([3.0, 2.0], dtype=torch.float64), [], []
    for _ in range(15):
        position.requires_grad_()
        costs = torch.cdist(torch.cat([torch.tensor(cement.source_xy[:2]), position[None]]), sites) ** 2
        plan = scaled(torch.exp(-costs / 2), source, target)
        step = -1e-4 * torch.autograd.grad((costs * plan).sum(), position)[0]
        position = position.detach() + step
        rows.append(plan[2].tolist())
        steps.append(step.numpy())
    assert np.sum(rows, axis=1) == pytest.approx(cement.source[2], rel=1e-4)
    assert np.ptp(rows, axis=0).max() > 100
    assert np.ptp([np.arctan2(*step) for step in steps]) > 0.3
    assert np.linalg.norm(steps[-1]) < np.linalg.norm(steps[0]) / 2
