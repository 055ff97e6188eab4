"""Independent answers to the exercises and questions of lesson 16."""

import numpy as np
from scipy import optimize, special
from scipy.optimize import minimize_scalar
from scipy.special import kl_div

import ottools
from tests.material.drawing import draws
from tests.material.references import reference
from tests.optional import ot


def unequal(case):
    source, target = case.uniform(case.n), case.uniform(case.m)
    mass = 0.7 * min(source.sum(), target.sum())
    return {"source": source, "target": target, "mass": mass, "penalty": float(case.uniform())}


@reference(unequal)
def dummy_weights(source, target, mass):
    plan = np.pad(mass * np.outer(source / source.sum(), target / target.sum()), (0, 1))
    plan[:-1, -1], plan[-1, :-1] = source - plan[:-1].sum(1), target - plan[:, :-1].sum(0)
    return plan.sum(1), plan.sum(0)


@reference(unequal)
def total_fine(plan, source, target, penalty):
    return penalty * (special.kl_div(plan.sum(1), source).sum() + special.kl_div(plan.sum(0), target).sum())


@reference(lambda case: {"distance": 2 + float(case.uniform()), "share": case.random.uniform(0.2, 0.9)})
def penalty_for_reach(distance, share, reg):
    def slope(penalty):
        below, above = (
            distance**2 * p + (reg + 2 * penalty) * special.kl_div(p, 1) for p in (share - 1e-6, share + 1e-6)
        )
        return above - below

    return optimize.brentq(slope, -reg, 1e4)


@reference(unequal)
def soft_plan(kernel, source, target, reg, penalty, iterations):
    f, g, shrink = 0 * source, 0 * target, 1 / (1 / reg + 1 / penalty)
    for _ in range(iterations):
        f = shrink * (np.log(source) - special.logsumexp(g / reg + np.log(kernel), axis=1))
        g = shrink * (np.log(target) - special.logsumexp(f / reg + np.log(kernel.T), axis=1))
    return kernel * np.exp(np.add.outer(f, g) / reg)


LOOP = """v, t = np.ones(len(c)), {}
for _ in range(iterations):
    u = {}
    v = {}
np.diag(u) @ K @ np.diag(v)"""
UPDATES = "(r / (K @ v)) ** t", "(c / (u @ K)) ** t"
RIGHT = {
    "dummy_weights": ["np.r_[r, sum(c) - mass], np.r_[c, sum(r) - mass]"],
    "total_fine": [
        "s, t = P.sum(1), P.sum(0)\n"
        "penalty * (s @ np.log(s / r) + t @ np.log(t / c) - 2 * P.sum() + r.sum() + c.sum())"
    ],
    "penalty_for_reach": ["distance * distance / (2 * np.log(1 / share)) - reg / 2"],
    "soft_plan": [LOOP.format("1 / (1 + reg / penalty)", *UPDATES)],
}
WRONG = {
    "dummy_weights": {"np.r_[r, sum(r) - mass], np.r_[c, sum(c) - mass]": "each other's weights"},
    "total_fine": {
        "s, t = P.sum(1), P.sum(0)\npenalty * (s @ np.log(s / r) + t @ np.log(t / c))": "left out",
    },
    "penalty_for_reach": {"-distance**2 / np.log(share) - reg": "Both ends"},
    "soft_plan": {
        LOOP.format("reg / (reg + penalty)", *UPDATES): "close to 1",
        LOOP.format("penalty / (reg + penalty)", "r / (K @ v) ** t", "c / (u @ K) ** t"): "brackets",
    },
}


# The questions


def test_weight_of_the_dummy_source():
    for (*weights, mass), answer in draws("weight_of_the_dummy_source"):
        source, target = np.reshape(weights, (2, 2))
        plan = ot.partial.partial_wasserstein(source, target, np.eye(2) + 1, mass)
        assert (target - plan.sum(axis=0)).sum() == answer


def test_load_of_a_lone_route():
    def objective(p, r, c, cost, reg, penalty):
        return cost * p + reg * kl_div(p, np.sqrt(r * c)) + penalty * (kl_div(p, r) + kl_div(p, c))

    for numbers, answer in draws("load_of_a_lone_route"):
        assert (
            minimize_scalar(objective, bounds=(0, 50), args=tuple(numbers), options={"xatol": 1e-9}).x
            == answer
        )


def test_only_the_dummy_keeps_within_the_stock_at_the_least_cost():
    costs, source, target = np.array([[1.0], [9.0]]), np.array([2.0, 2.0]), np.array([3.0])
    assert ottools.exact(costs, source, target, mass=3).plan.ravel().tolist() == [2, 1]
    assert ot.emd2(source * 3 / 4, target, costs) > 2 + 9
    assert ottools.sinkhorn(costs, source, target, 0.1, penalty=(1, np.inf)).plan[0, 0] > 2


def test_the_penalty_scales_as_a_cost():
    costs, source, target = np.array([[1e-4, 4e-4], [9e-4, 2e-4]]), [1, 2], [3, 1]
    plan = ottools.sinkhorn(costs, source, target, 1e-4, penalty=1e-3).plan
    for factor in (1, 100, 100**2):
        other = ottools.sinkhorn(100**2 * costs, source, target, 1, penalty=1e-3 * factor).plan
        assert np.allclose(other, plan) == (factor == 100**2) and other.sum() < 1.001 * plan.sum()
