"""Independent answers to the exercises and questions of lesson 10."""

import numpy as np
import pytest
from scipy.spatial import distance

from tests.material.drawing import draws
from tests.material.references import entropic_plan, reference, slopes, table
from tests.optional import ot


@reference(tensors=True)
def position_gradient(plan, source_xy, target_xy):
    return slopes(lambda x: np.vdot(plan, distance.cdist(x, target_xy, "sqeuclidean")), source_xy)


@reference(tensors=True)
def relocation_slopes(f):
    """By equation (2), the objective changes as f · r does."""
    tonne = np.eye(len(f))
    return table(f, f, lambda i, k: f @ (tonne[k] - tonne[i]))


def solved(draw):
    """The entropic plan, and the parts of W = C from the lesson's n + m equations."""
    costs, source, target, reg = draw["cost_matrix"], draw["source"], draw["target"], 0.5 + draw["reg"]
    plan = entropic_plan(costs, source, target, reg)
    equations = np.block([[np.diag(source), plan], [plan.T, np.diag(target)]])
    parts = np.linalg.lstsq(equations, [*(plan * costs).sum(1), *(plan * costs).sum(0)], rcond=1e-10)[0]
    return {"plan": plan, "reg": reg, "row_part": parts[: draw.n], "column_part": parts[draw.n :]}


@reference(solved, tensors=True, draws=4)
def cost_gradient(cost_matrix, plan, row_part, column_part, reg):
    return slopes(lambda C: np.vdot(C, entropic_plan(C, plan.sum(1), plan.sum(0), reg)), cost_matrix, 1e-4)


@reference(
    lambda draw: {"source_xy": np.vstack([draw["source_xy"][1:], draw["target_xy"][-1]])}, tensors=True
)
def distance_gradient(plan, source_xy, target_xy):
    """A central difference gives a route of length 0 no slope, as the exercise asks."""
    return slopes(lambda x: np.vdot(plan, distance.cdist(x, target_xy)), source_xy)


OFFSETS = "d = x[:, None] - y\n"


RIGHT = {
    "position_gradient": ["(2 * P[..., None] * (x[:, None] - y)).sum(1)"],
    "relocation_slopes": [
        "f - f.unsqueeze(1)",
        "torch.tensor([[b - a for b in f.tolist()] for a in f.tolist()])",
    ],
    "cost_gradient": ["P * (1 + (row_part[:, None] + column_part[None] - C) / reg)"],
    "distance_gradient": [
        OFFSETS + "(P[..., None] * d / (d.norm(dim=-1, keepdim=True) + 1e-8)).sum(1)",
        OFFSETS + "(P[..., None] * d / (d.square().sum(-1, keepdim=True) + 1e-8).sqrt()).sum(1)",
        OFFSETS + "(P[..., None] * torch.nn.functional.normalize(d, dim=-1)).sum(1)",
        "x = x.clone().requires_grad_()\n(P * torch.cdist(x, y)).sum().backward()\nx.grad",
    ],
}
WRONG = {
    "position_gradient": {"np.sum(2 * P[..., None] * (x[:, None] - y), axis=1)": "PyTorch's own"},
    "relocation_slopes": {"(f - f[:, None]).abs()": "differs"},
    "cost_gradient": {"P - P * (P - row_part[:, None] - column_part) / reg": "W is not the plan"},
    "distance_gradient": {
        OFFSETS + "(P[..., None] * d / d.norm(dim=-1, keepdim=True).clamp(min=1)).sum(1)": "differs"
    },
}


# The questions


COSTS, SOURCE, TARGET = np.array([[0.0, 1], [2, 0.5]]), np.array([1.0, 2]), np.array([1.5, 1.5])
TOLL = np.array([[0.0, 1], [0, 0]])


def plan_for(costs, source=SOURCE, target=TARGET):
    return ot.sinkhorn(source, target, costs, 1, stopThr=1e-12)


def objective(costs, plan):
    return (plan * (costs + np.log(plan))).sum()


def lowest(costs, *weights):
    return objective(costs, plan_for(costs, *weights))


def slope(function, at, direction):
    return (function(at + 1e-4 * direction) - function(at - 1e-4 * direction)) / 2e-4


def test_objective_after_tolls():
    for (*entries, rise, fall), answer in draws("objective_after_tolls"):
        plan = np.reshape(entries, (2, 2))  # the entropic plan for the costs −log P
        change = slope(
            lambda costs, plan=plan: lowest(costs, plan.sum(axis=1), plan.sum(axis=0)),
            -np.log(plan),
            np.array([[0, rise], [-fall, 0]]),
        )
        assert change == answer


def test_objective_after_moving_supply():
    plan = np.array([[1.0, 2], [3, 1], [2, 2]])
    for (*prices, amount, giver, taker), answer in draws("objective_after_moving_supply"):
        costs = np.add.outer(prices[:3], prices[3:]) - np.log(plan)
        move = amount * (np.eye(3)[int(taker) - 1] - np.eye(3)[int(giver) - 1])
        change = slope(
            lambda source, costs=costs: lowest(costs, source, plan.sum(axis=0)), plan.sum(axis=1), move
        )
        assert change == answer


def test_the_response_drops_out_though_it_moves_both_the_cost_and_the_entropy_term():
    plan, response = plan_for(COSTS), slope(plan_for, COSTS, TOLL)
    assert slope(lambda plan: objective(COSTS, plan), plan, response) == pytest.approx(0, abs=1e-6)
    assert abs((COSTS * response).sum()) > 0.1 and abs((np.log(plan) * response).sum()) > 0.1


def test_the_plan_held_still_is_the_gradient_of_the_objective_alone():
    held = plan_for(COSTS)[0, 1]
    assert slope(lowest, COSTS, TOLL) == pytest.approx(held, abs=1e-6)
    assert abs(slope(lambda costs: (costs * plan_for(costs)).sum(), COSTS, TOLL) - held) > 0.1
    assert abs(slope(lambda costs: ot.emd2(SOURCE, TARGET, costs), COSTS, TOLL) - held) > 0.1
