"""What `entropic` does for one problem, for a batch of tensors: the checks, the reduction and the units."""

import numpy as np
import torch
from torch import Tensor

from ottools.problem import Problem, Settings, plan_cost, rounding
from ottools.results import SinkhornResult, objective
from ottools.solvers import ascent, entropic
from ottools.solvers.reduction import Reduced


def solve(costs: Tensor, source: Tensor, target: Tensor, settings: Settings) -> tuple[Tensor, Tensor, Tensor]:
    """The plans and the prices f and g, in float64. The three inputs have the same batch axes."""
    reg = settings.reg
    if costs.shape[:-2].numel() == 0:
        return costs.double(), source.double(), target.double()
    allowance = torch.maximum(_rounding(source), _rounding(target))
    r, c = source.double(), target.double()
    mass, demand = r.sum(-1, keepdim=True), c.sum(-1, keepdim=True)
    is_balanced = (mass - demand).abs() <= allowance[..., None] * mass
    c = torch.where(is_balanced & (demand > 0), c * (mass / demand), c)

    row_minima, column_minima = costs.amin(-1).double(), torch.zeros_like(c)
    reduced = costs.double() - row_minima[..., None]
    spreads, shares_r, shares_c = reduced.amax((-2, -1)), r / mass, c / mass
    # NaN fails these tests too. The few problems that fail them are refused or reduced one by one.
    is_plain = (spreads < entropic.HARMLESS * reg) & is_balanced[..., 0]
    is_plain &= (shares_r >= 0).all(-1) & (shares_c >= 0).all(-1)
    for item in map(tuple, (~is_plain).nonzero().tolist()):
        one = _reduce(costs[item], r[item], c[item], float(allowance[item]), reg, item)
        # Places without weight get free routes and no share.
        whole = np.zeros(costs.shape[-2:])
        whole[np.ix_(one.rows, one.columns)] = one.cost_matrix
        reduced[item], spreads[item] = reduced.new_tensor(whole), one.spread
        for vectors, kept, values in (
            (shares_r, one.rows, one.source),
            (shares_c, one.columns, one.target),
            (row_minima, one.rows, one.row_minima),
            (column_minima, one.columns, one.column_minima),
        ):
            vectors[item] = 0
            vectors[item][torch.from_numpy(kept)] = vectors.new_tensor(values)

    weights = (mass * shares_r)[..., :, None], (mass * shares_c)[..., None, :]
    found = ascent.solve(torch, reduced, *weights, float(spreads.max()), settings)
    plan, f, g = found.plan, found.f[..., 0] + row_minima, found.g[..., 0, :] + column_minima
    if not found.error.max() <= settings.tol:
        worst = np.unravel_index(int(found.error.argmax()), spreads.shape)
        C, P, a, b = (x[worst].double().numpy(force=True) for x in (costs, plan, f, g))
        value, error = objective(a, b, P.sum(axis=1), P.sum(axis=0)), float(found.error.max())
        entropic.converged(
            SinkhornResult(P, plan_cost(C, P), a, b, value, found.iterations, error), settings.tol
        )
    return plan, f, g


def _rounding(weights: Tensor) -> Tensor:
    eps = torch.finfo(weights.dtype).eps if weights.is_floating_point() else 0
    values = weights.double()
    with np.errstate(invalid="ignore"):
        return values.new_tensor(rounding(values.numpy(force=True), eps))


def _reduce(
    costs: Tensor, source: Tensor, target: Tensor, allowance: float, reg: float, item: tuple[int, ...]
) -> Reduced:
    try:
        problem = Problem(*(x.double().numpy(force=True) for x in (costs, source, target)))
        problem.rounding = allowance
        return entropic.reduce_for(problem, reg)
    except ValueError as error:
        raise ValueError(f"In problem {list(item)} of the batch: {error}" if item else error) from None
