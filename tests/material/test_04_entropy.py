"""Independent answers to the exercises and questions of lesson 04."""

import numpy as np
import pytest
from scipy import optimize, special, stats
from scipy.optimize import minimize
from scipy.special import xlogy

from tests.material.drawing import draws
from tests.material.references import entropic_plan, reference
from tests.optional import ot


@reference(lambda draw: {"plan": draw.with_zeros()})
def entropic_objective(cost_matrix, plan, reg):
    return np.vdot(cost_matrix, plan) - reg * special.entr(plan).sum()


@reference(lambda draw: {"costs": draw["v"]})
def softmin_shares(costs, reg):
    return special.softmax(-costs / reg)


@reference()
def independent_plan(source, target):
    return entropic_plan(np.zeros((len(source), len(target))), source, target, 1)


@reference(lambda draw: {"budget": draw["reg"]})
def reg_for_budget(source, target, budget):
    most_information = min(stats.entropy(np.ones_like(weights)) for weights in (source, target))
    return optimize.brentq(lambda reg: reg * sum(target) * most_information - budget, 0, 1e6)


RIGHT = {
    "entropic_objective": [
        "(C * P + reg * xlogy(P, P)).sum()",
        "(P * (C + reg * np.log(P + 1e-8))).sum()",
        "(C * P).sum() + reg * np.nansum(P * np.log(P))",
    ],
    "softmin_shares": ["softmax(-costs / reg)", "w = np.exp((costs.min() - costs) / reg)\nw / sum(w)"],
    "independent_plan": ["r[:, None] * c / c.sum()", "[a * c / sum(r) for a in r]"],
    "reg_for_budget": ["budget / c.sum() / min(np.log(r.size), np.log(c.size))"],
}
WRONG = {
    "entropic_objective": {"(C * P).sum() + reg * xlogy(P[P >= 1], P[P >= 1]).sum()": "expected"},
    "softmin_shares": {"(1 / costs) / (1 / costs).sum()": "never uses `reg`"},
    "independent_plan": {"np.outer(c, r) / r.sum()": "transposed"},
    "reg_for_budget": {
        "budget / (r.sum() * np.log(len(r)))": "differs",
        "budget / (r.sum() * np.log2(min(len(r), len(c))))": "0.6931 times",
    },
}


# The questions


COSTS, SOURCE, TARGET = np.array([[1.0, 2, 4], [3, 3, 2]]), np.array([60.0, 60]), np.array([40.0, 30, 50])


def entropic(costs=COSTS, reg=1.0, scale=1):
    return ot.sinkhorn(scale * SOURCE, scale * TARGET, costs, reg)


@pytest.mark.filterwarnings("ignore:Values in x were outside bounds")  # from the search in SciPy 1.15
def test_share_of_the_cheapest():
    for (*costs, reg), answer in draws("share_of_the_cheapest"):
        found = minimize(
            lambda shares, costs, reg: shares @ costs + reg * xlogy(shares, shares).sum(),
            np.full(3, 1 / 3),
            args=(costs, reg),
            bounds=[(1e-9, 1)] * 3,
            constraints={"type": "eq", "fun": lambda shares: shares.sum() - 1},
            tol=1e-12,
        )
        assert found.x[np.argmin(costs)] == answer


def test_load_at_huge_reg():
    for weights, answer in draws("load_at_huge_reg"):
        assert sum(weights[:2]) == sum(weights[2:])
        assert ot.sinkhorn(weights[:2], weights[2:], COSTS, 1e10)[0, 1] == answer


def test_turning_the_dial_up_raises_the_cost_but_can_lower_the_objective():
    regs = np.geomspace(0.3, 1000, 12)
    plans = np.array([entropic(reg=reg, scale=1 / 120) for reg in regs])
    costs = (COSTS * plans).sum(axis=(1, 2))
    assert (np.diff(costs) > 0).all()
    assert (np.diff(costs + regs * xlogy(plans, plans).sum(axis=(1, 2))) < 0).all()
    assert np.ptp(plans[-1]) > 0.08 and np.allclose(plans.sum(axis=2), SOURCE / 120)


def test_doubled_costs_are_half_the_reg():
    rivals = entropic(reg=0.5), entropic(reg=2), entropic(), entropic(scale=2)
    assert [np.allclose(entropic(2 * COSTS), plan) for plan in rivals] == [True, False, False, False]
    assert np.allclose(entropic(scale=2), 2 * entropic())
