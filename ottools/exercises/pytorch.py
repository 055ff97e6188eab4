"""Exercises of lesson 09."""

from collections.abc import Callable

import torch

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case, Formula, random_for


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


def _alone_and_in_batches(case: Case) -> list[Case]:
    """The case as tensors, then in a batch as long as its rows, then in a 2 × 4 grid of problems."""
    random = random_for(case)
    return [
        case
        | {
            name: torch.tensor(case[name] * random.integers(1, 4, batch + case[name].shape))
            for name in ("u", "kernel", "v", "cost_matrix")
        }
        for batch in [(), (case["m"],), (2, 4)]
    ]


def _hills(case: Case) -> list[Case]:
    hills = {"g": "lambda x: (x**4).sum()", "source_xy": "lambda x: (x[0] * x.cos()).mean()"}
    return [
        {"loss": Formula(loss), "position": torch.tensor(case[start]), "rate": case["reg"] / 10}
        for start, loss in hills.items()
    ]


EXERCISES = [
    Exercise(
        batched_plan,
        hints=[
            "Shapes are lined up from the right. Against `(..., n, m)`, which shape must u have to scale "
            "the rows, and which v to scale the columns?",
            "u needs the shape `(..., n, 1)`, and v the shape `(..., 1, m)`. In an index, `...` stands for "
            "all the batch axes, and `None` adds an axis.",
            "`u[..., :, None]` does it for u. Do the same for v, with the `None` one place earlier, and "
            "multiply all three.",
        ],
        mistakes={
            "rows only": (lambda u, k, v: u[..., None] * k, "The columns are not scaled yet."),
            "no kernel": (lambda u, k, v: u[..., None] * v[..., None, :], "The kernel is missing."),
            "no axis for v": (
                lambda u, k, v: u[..., None] * k * v,
                "In a batch, v needs a new axis too, or its batch axis lines up with the rows.",
            ),
            "axes from the front": (
                lambda u, k, v: u[:, None] * k * v,
                "A batch comes in front of the other axes, so start each index with `...`.",
            ),
        },
        vary=_alone_and_in_batches,
    ),
    Exercise(
        batched_softmin,
        hints=[
            "The formula holds the log of a sum of exponentials. Which function, met above, computes that "
            "safely?",
            "PyTorch has it too: `torch.logsumexp(exponents, dim=...)`. Count the axis from the end, so "
            "that a batch does not move it.",
            "The exponents are `-cost_matrix / reg`, and a row runs along `dim=-1`. One factor is still "
            "missing in front.",
        ],
        mistakes={
            "axis from the front": (
                lambda costs, reg: -reg * torch.logsumexp(-costs / reg, dim=1),
                "`dim=1` runs along a row only when there is no batch. Count from the end.",
            ),
            "columns": (lambda costs, reg: batched_softmin(costs.mT, reg), "That runs down the columns."),
            "naive": (
                lambda costs, reg: -reg * (-costs / reg).exp().sum(-1).log(),
                "The exponentials underflow. Use `torch.logsumexp`.",
            ),
        },
        vary=lambda case: [*_alone_and_in_batches(case), _alone_and_in_batches(case | {"reg": 1e-4})[0]],
    ),
    Exercise(
        squared_distances,
        hints=[
            "You wrote nearly this in lesson 02, as `distance_matrix`. Which step is not needed now?",
            "`source_xy[:, None, :] - target_xy[None, :, :]` works on tensors too, and has the shape `(n, "
            "m, 2)`.",
            "Square it with `** 2`, and add up the last axis with the tensor's own `.sum(dim=...)`. A "
            "function from `np` would cut off the gradients.",
        ],
        mistakes={
            "root": (lambda x, y: squared_distances(x, y).sqrt(), "Leave out the root."),
            "transposed": (
                lambda x, y: squared_distances(y, x),
                "Rows should be factories, and columns sites.",
            ),
        },
        vary=lambda case: [
            {xy: torch.tensor(case[xy], requires_grad=True) for xy in ("source_xy", "target_xy")}
        ],
    ),
    Exercise(
        descent_step,
        hints=[
            "You need the gradient of `loss` at `position`. What must be true of a tensor before autograd "
            "will find its gradient?",
            "Make `here = position.clone().requires_grad_()`, compute `loss(here)`, and call `.backward()` "
            "on the result.",
            "`backward()` returns nothing: it leaves the gradient in `here.grad`. Move from `position` "
            "against that gradient, by `rate` times its length.",
        ],
        mistakes={
            "uphill": (
                lambda loss, x, rate: descent_step(loss, x, -rate),
                "You step uphill: subtract the gradient.",
            ),
            "no rate": (lambda loss, x, rate: descent_step(loss, x, 1), "Multiply the gradient by `rate`."),
            "step only": (
                lambda loss, x, rate: descent_step(loss, x, rate) - x,
                "That is the step. Return the new position.",
            ),
        },
        vary=_hills,
    ),
]
