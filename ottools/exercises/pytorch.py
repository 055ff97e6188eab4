"""Exercises of lesson 09."""

from collections.abc import Callable

import numpy as np
import torch

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case


def batched_plan(u: torch.Tensor, kernel: torch.Tensor, v: torch.Tensor) -> torch.Tensor:
    return u[..., :, None] * kernel * v[..., None, :]


def batched_softmin(cost_matrix: torch.Tensor, reg: float) -> torch.Tensor:
    return -reg * torch.logsumexp(-cost_matrix / reg, dim=-1)


def squared_distances(source_xy: torch.Tensor, target_xy: torch.Tensor) -> torch.Tensor:
    return ((source_xy[:, None, :] - target_xy[None, :, :]) ** 2).sum(dim=-1)


def descent_step(loss: "Callable", position: torch.Tensor, rate: float) -> torch.Tensor:
    here = position.detach().clone().requires_grad_()
    (gradient,) = torch.autograd.grad(loss(here), here)
    return (here - rate * gradient).detach()


def alone_and_in_batches(case: Case) -> list[Case]:
    """The case as tensors, then as a batch of 4, then as a 2 × 4 grid of problems."""
    arrays = {name: value for name, value in case.items() if isinstance(value, np.ndarray)}
    return [
        case | {name: torch.tensor(np.multiply.outer(factors, value)) for name, value in arrays.items()}
        for factors in (np.float64(1), np.arange(1.0, 5), np.arange(1.0, 9).reshape(2, 4))
    ]


class _Bowl:
    """A loss that can say what it is."""

    def __call__(self, position: torch.Tensor) -> torch.Tensor:
        return (position**4).sum()

    def __repr__(self) -> str:
        return "lambda position: (position**4).sum()"


EXERCISES = [
    Exercise(
        batched_plan,
        "`...` stands for all the batch axes. Give u a new last axis, and v a new last-but-one axis.",
        {
            "The columns are not scaled yet.": lambda u, k, v: u[..., None] * k,
            "The kernel is missing.": lambda u, k, v: u[..., None] * v[..., None, :],
        },
        vary=alone_and_in_batches,
    ),
    Exercise(
        batched_softmin,
        "Use `torch.logsumexp`. Whatever the batch, `dim=-1` runs along a row.",
        {
            "`dim=1` runs along a row only when there is no batch. Count from the end.": lambda costs, reg: (
                -reg * torch.logsumexp(-costs / reg, dim=1)
            ),
            "That runs down the columns.": lambda costs, reg: batched_softmin(costs.mT, reg),
            "The exponentials underflow. Use `torch.logsumexp`.": lambda costs, reg: (
                -reg * (-costs / reg).exp().sum(-1).log()
            ),
        },
        vary=lambda case: [*alone_and_in_batches(case), alone_and_in_batches(case | {"reg": 1e-4})[0]],
    ),
    Exercise(
        squared_distances,
        "It is lesson 02's `distance_matrix` without the root, and with `dim` for `axis`. Use no NumPy.",
        {
            "Leave out the root.": lambda x, y: squared_distances(x, y).sqrt(),
            "Rows should be factories, and columns sites.": lambda x, y: squared_distances(y, x),
        },
        vary=lambda case: [
            {xy: torch.tensor(case[xy], requires_grad=True) for xy in ("source_xy", "target_xy")}
        ],
    ),
    Exercise(
        descent_step,
        "Make `here = position.clone().requires_grad_()`. After `loss(here).backward()`, the gradient is in "
        "`here.grad`.",
        {
            "You step uphill: subtract the gradient.": lambda loss, x, rate: descent_step(loss, x, -rate),
            "Multiply the gradient by `rate`.": lambda loss, x, rate: descent_step(loss, x, 1),
            "That is the step. Return the new position.": lambda loss, x, rate: (
                descent_step(loss, x, rate) - x
            ),
        },
        vary=lambda case: [{"loss": _Bowl(), "position": torch.tensor(case["g"]), "rate": case["reg"] / 10}],
    ),
]
