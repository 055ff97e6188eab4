"""Forward and backward through a batch, beside POT's batched solver and unrolled loops."""

from collections.abc import Callable
from functools import partial
from itertools import islice

import ot
import torch
from torch import Tensor

from ottools.nn import SinkhornDistance
from ottools.textbook import scalings
from tools.benchmarks.timing import milliseconds

REG = 0.01
TOL = 1e-5  # float32 loops cannot get much further
Solver = Callable[[Tensor, Tensor, Tensor], tuple[Tensor, Tensor]]


def scaling_loop(costs: Tensor, source: Tensor, target: Tensor, count: int) -> tuple[Tensor, Tensor]:
    kernel = torch.exp(-costs / REG)
    u, _, v = next(islice(scalings(kernel, source, target, torch.ones_like(target)), count - 1, None))
    plan = u[:, :, None] * kernel * v[:, None]
    return plan, (costs * plan).sum((1, 2))


def log_loop(costs: Tensor, source: Tensor, target: Tensor, count: int) -> tuple[Tensor, Tensor]:
    def repair(gain: Tensor, g: Tensor, wanted: Tensor) -> Tensor:
        return wanted - torch.logsumexp(gain + g[:, None], 2)

    gain = -costs / REG
    steps = scalings(gain, source.log(), target.log(), torch.zeros_like(target), repair)
    f, _, g = next(islice(steps, count - 1, None))
    plan = torch.exp(gain + f[:, :, None] + g[:, None])
    return plan, (costs * plan).sum((1, 2))


def pot(costs: Tensor, source: Tensor, target: Tensor, count: int, method: str) -> tuple[Tensor, Tensor]:
    result = ot.solve_batch(costs, REG, source, target, max_iter=count, tol=0, method=method, grad="autodiff")
    return result.plan, result.value_linear


def gradient(solver: Solver, costs: Tensor, weights: Tensor) -> Tensor:
    costs = costs.clone().requires_grad_()
    return torch.autograd.grad(solver(costs, weights, weights)[1].sum(), costs)[0]


def saved_matrices(solver: Solver, costs: Tensor, source: Tensor, target: Tensor) -> float:
    """The memory that a forward pass keeps for backward, as a multiple of the costs' own."""
    sizes = {}

    def note(tensor: Tensor) -> Tensor:
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
        solver(costs.clone().requires_grad_(), source, target)
    return sum(sizes.values()) / costs.nbytes


def batch() -> None:
    x, y = torch.rand(2, 64, 100, 2, generator=torch.Generator().manual_seed(0))
    costs, weights = torch.cdist(x, y) ** 2, torch.full((64, 100), 0.01)
    costs /= costs.amax((1, 2), keepdim=True)

    def error(count: int) -> Tensor:
        return (scaling_loop(costs, weights, weights, count)[0].sum(2) - weights).abs().sum(1).max()

    count = next(count for count in range(10, 10_000, 10) if error(count) <= TOL)
    solvers: dict[str, Solver] = {
        "ottools": SinkhornDistance(REG, TOL),
        "ottools, default tol": SinkhornDistance(REG),
        "POT, log_sinkhorn (its default)": partial(pot, count=count, method="log_sinkhorn"),
        "POT, sinkhorn": partial(pot, count=count, method="sinkhorn"),
        "unrolled, log form": partial(log_loop, count=count),
        "unrolled, scaling form": partial(scaling_loop, count=count),
    }
    truth = gradient(partial(scaling_loop, count=10 * count), costs.double(), weights.double())
    timed = milliseconds(*(partial(gradient, solver, costs, weights) for solver in solvers.values()))
    print(f"The others get {count} iterations.\n| Solver | ms | Saved cost matrices | Gradient error |")
    for (name, solver), (ms, found) in zip(solvers.items(), timed, strict=True):
        miss, saved = (found - truth).norm() / truth.norm(), saved_matrices(solver, costs, weights, weights)
        print(f"| {name} | {ms:,.0f} | {saved:,.0f} | {miss:.0e} |")
