"""Exercises of lesson 10."""

from typing import Any

import numpy as np
import torch

from ottools.exercises.checker import Exercise
from ottools.exercises.checker.cases import Case
from ottools.solvers.entropic import sinkhorn


def position_gradient(plan: torch.Tensor, source_xy: torch.Tensor, target_xy: torch.Tensor) -> torch.Tensor:
    return 2 * (plan.sum(dim=1)[:, None] * source_xy - plan @ target_xy)


def relocation_slopes(f: torch.Tensor) -> torch.Tensor:
    return f[None, :] - f[:, None]


def cost_gradient(
    cost_matrix: torch.Tensor,
    plan: torch.Tensor,
    row_part: torch.Tensor,
    column_part: torch.Tensor,
    reg: float,
) -> torch.Tensor:
    residual = cost_matrix - row_part[:, None] - column_part
    return plan - plan * residual / reg


def distance_gradient(plan: torch.Tensor, source_xy: torch.Tensor, target_xy: torch.Tensor) -> torch.Tensor:
    offsets = source_xy[:, None, :] - target_xy[None, :, :]
    lengths = torch.linalg.vector_norm(offsets, dim=-1, keepdim=True)
    directions = offsets / torch.where(lengths > 0, lengths, 1)
    return (plan[:, :, None] * directions).sum(dim=1)


def as_tensors(case: Case) -> list[Case]:
    return [{name: torch.tensor(x) if isinstance(x, np.ndarray) else x for name, x in case.items()}]


def _solved_and_split(case: Case) -> list[Case]:
    costs, (n, m) = case["cost_matrix"], case["plan"].shape
    plan = sinkhorn(costs, case["source"], case["target"], case["reg"], tol=1e-13).plan
    root, design = (
        np.sqrt(plan).reshape(-1, 1),
        np.hstack([np.repeat(np.eye(n), m, 0), np.tile(np.eye(m), (n, 1))]),
    )
    parts = np.linalg.lstsq(root * design, root[:, 0] * costs.ravel())[0]
    return as_tensors(case | {"plan": plan, "row_part": parts[:n], "column_part": parts[n:]})


def _also_on_a_site(case: Case) -> list[Case]:
    on_a_site = np.vstack([case["target_xy"][:1], case["source_xy"][1:]])
    close_by = {name: case[name] / 1000 for name in ("source_xy", "target_xy")}
    return as_tensors(case) + as_tensors(case | {"source_xy": on_a_site}) + as_tensors(case | close_by)


def _with_reg(reg: float, *case: Any) -> torch.Tensor:
    costs, plan, a, b, _ = case
    return cost_gradient(costs, plan, a, b, reg)


def _through_a_root(plan: torch.Tensor, x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    offsets = x[:, None] - y
    return (plan[..., None] * offsets / offsets.norm(dim=-1, keepdim=True)).sum(1)


EXERCISES = [
    Exercise(
        position_gradient,
        "Σ_j P_ij x_i is x_i times a row sum, and Σ_j P_ij y_j is a row of `plan @ target_xy`.",
        {
            "The derivative of a square brings down a 2.": lambda P, x, y: position_gradient(P, x, y) / 2,
            "x_i is multiplied by its row's sum, which is not 1.": lambda P, x, y: 2 * (x - P @ y),
        },
        vary=as_tensors,
    ),
    Exercise(
        relocation_slopes,
        "The supply falls by 1 at i and rises by 1 at k. Rows are i, and columns are k.",
        {
            "The tonne leaves i and arrives at k.": lambda f: f[:, None] - f,
            "One supply falls, so its price counts with a minus sign.": lambda f: f[:, None] + f,
        },
        vary=as_tensors,
    ),
    Exercise(
        cost_gradient,
        "Take W = C in equation (3), and add the direct effect, which is the plan.",
        {
            "That is the effect through the plan. Add the direct one.": lambda *case: (
                cost_gradient(*case) - case[1]
            ),
            "That is the objective's gradient. The plan's response is missing.": lambda C, P, *_: P,
            "The response is divided by λ.": lambda *case: _with_reg(1, *case),
            "A dearer route loses cement: check the sign of the response.": lambda *case: _with_reg(
                -case[-1], *case
            ),
        },
        vary=_solved_and_split,
    ),
    Exercise(
        distance_gradient,
        "Divide the offsets by their lengths, but first replace each length of 0 by 1 with `torch.where`.",
        {
            "A factory stands on a site here. Keep that 0 out of the division or the root.": _through_a_root,
            "That is the gradient for squared distance.": position_gradient,
            "Weight each direction by its load.": lambda P, x, y: distance_gradient(torch.ones_like(P), x, y),
        },
        vary=_also_on_a_site,
    ),
]
