"""Unequal totals, against 60-digit answers, SciPy, POT, and the conditions for an optimum."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.special import kl_div, logsumexp

import ottools
from tests.optional import ot

INF = np.inf
CASES = json.loads((Path(__file__).parents[1] / "cases" / "unequal.json").read_text(encoding="utf-8"))


def unequal(seed):
    """Weights in any unit, with zeros and forbidden routes, and λ from 1e-4 to 10 times the costs."""
    random = np.random.default_rng(seed)
    n, m = random.integers(1, 16, 2)
    x, y = random.random((n, 1, 2)), random.random((1, m, 2))
    x[0] += random.choice([0, 0, 5])  # an outlier
    costs = [random.random((n, m)), ((x - y) ** 2).sum(axis=2), random.integers(0, 3, (n, m)) / 2][seed % 3]
    is_closed = random.random((n, m)) < random.choice([0, 0.4])
    is_closed[-1], is_closed[:, -1] = False, False
    unit, scale = 10 ** random.uniform(-9, 9), 10 ** random.uniform(-3, 3)
    source, target = (unit * 10 ** random.uniform(-2, 1, k) * (random.random(k) > 0.15) for k in (n, m))
    source[-1], target[-1] = unit * random.uniform(0.1, 3, 2)
    return (
        random,
        scale * np.where(is_closed, INF, costs),
        source,
        target,
        scale * 10 ** random.uniform(-4, 1),
        scale,
    )


@pytest.fixture
def seeds(request):
    return range(request.config.getoption("--problems"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_plans_from_a_60_digit_solver(case):
    options = {name: np.array(case[name], dtype=float) for name in ("mass", "penalty") if name in case}
    plan = ottools.sinkhorn(case["cost_matrix"], case["source"], case["target"], case["reg"], **options).plan
    np.testing.assert_allclose(plan, case["plan"], rtol=1e-7, atol=1e-8 * np.sum(case["plan"]))


def test_soft_totals_meet_the_conditions_for_the_optimum(seeds):
    """The objective is convex, so P is its minimum if log(P/R) = −(C + ρ₁ log(p/r) + ρ₂ log(q/c)) / λ."""
    for seed in seeds:
        print("seed", seed)
        random, costs, source, target, reg, scale = unequal(seed)
        penalty = scale * 10 ** random.uniform(-2, 3, 2)
        if seed % 4 == 0:
            penalty[seed % 8 // 4] = INF
        result = ottools.sinkhorn(costs, source, target, reg, 1e-11, penalty=penalty)
        total = result.plan.sum()
        np.testing.assert_allclose(
            result.plan, np.exp((result.f[:, None] + result.g - costs) / reg), rtol=1e-6, atol=1e-200
        )
        assert not result.plan[source == 0].any() and not result.plan[:, target == 0].any()

        # Each side's best answer to the other's prices, in logarithms, must be what it does ship.
        root, levels = np.sqrt(source.sum() * target.sum()), []
        sides = (costs, result.g, source, result.plan.sum(1)), (costs.T, result.f, target, result.plan.sum(0))
        for (C, other, weights, sums), rho in zip(sides, penalty, strict=True):
            with np.errstate(divide="ignore"):
                reach = logsumexp((other - C[weights > 0]) / reg, axis=1)
            logs = np.log(weights[weights > 0]) + reg / (rho + reg) * reach
            assert np.abs(np.exp(logs - logsumexp(logs)) * total - sums[weights > 0]).sum() <= 1e-8 * total
            levels.append((weights, sums, rho))
        if INF in penalty:
            assert total == pytest.approx((source if penalty[0] == INF else target).sum())
        elif total > 1e-250:  # the slope of the objective along the plan itself is 0
            used = result.plan > 0
            slope = result.cost + reg * result.plan[used] @ np.log(
                result.plan[used] / (np.outer(source, target) / root)[used]
            )
            slope += sum(rho * p[p > 0] @ np.log(p[p > 0] / w[p > 0]) for w, p, rho in levels)
            assert abs(slope) <= 1e-8 * total * (penalty.sum() + reg)
        value = result.cost + reg * kl_div(result.plan, np.outer(source, target) / root).sum()
        value += sum(rho * kl_div(p, w).sum() for w, p, rho in levels if rho < INF)
        assert result.objective == pytest.approx(value, rel=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_soft_totals_agree_with_pot_given_our_reference_measure(seed):
    random = np.random.default_rng(seed)
    n, m = random.integers(2, 20, 2)
    costs, source, target = random.random((n, m)), 3 * random.random(n), random.random(m)
    penalty = [(1, 1), (0.2, 5), (2, INF)][seed % 3]
    reference = np.outer(source, target) / np.sqrt(source.sum() * target.sum())
    theirs = ot.unbalanced.sinkhorn_knopp_unbalanced(
        source, target, costs, 0.1, penalty, c=reference, stopThr=1e-14, numItermax=10**5
    )
    np.testing.assert_allclose(
        ottools.sinkhorn(costs, source, target, 0.1, penalty=penalty).plan, theirs, atol=1e-7
    )


def test_a_place_with_no_open_route_is_left_out_if_it_may_be():
    costs = [[2, INF], [INF, INF]]
    plan = ottools.sinkhorn(costs, [1, 3], [4, 12], 0.5, penalty=1).plan
    np.testing.assert_allclose(plan, [[np.exp((0.5 * np.log(0.5) + np.log(4) - 2) / 2.5), 0], [0, 0]])
    with pytest.raises(ValueError, match=r"target\[1\] has a weight, but no open route"):
        ottools.sinkhorn(costs, [1, 3], [4, 12], 0.5, penalty=(1, INF))


def by_linear_programme(costs, source, target, mass):
    (n, m), is_open = costs.shape, costs.ravel() < INF
    sums = np.vstack([np.repeat(np.eye(n), m, axis=1), np.tile(np.eye(m), n)])[:, is_open]
    return linprog(
        costs.ravel()[is_open], sums, np.r_[source, target] / mass, np.ones((1, is_open.sum())), [1]
    )


def test_part_of_the_mass(seeds):
    for seed in seeds:
        print("seed", seed)
        random, costs, source, target, reg, scale = unequal(seed)
        mass = min(source.sum(), target.sum()) * random.choice([1, random.random(), 1e-3])
        best = by_linear_programme(costs / scale, source, target, mass)
        if not best.success:
            for solve in (ottools.exact, lambda *arrays, mass: ottools.sinkhorn(*arrays, 1, mass=mass)):
                with pytest.raises(ValueError, match="cannot carry mass"):
                    solve(costs, source, target, mass=mass)
            continue
        cheapest, smooth = (
            ottools.exact(costs, source, target, mass=mass),
            ottools.sinkhorn(costs, source, target, reg, mass=mass),
        )
        assert cheapest.cost / (mass * scale) == pytest.approx(best.fun, abs=1e-6)
        for result in (cheapest, smooth):
            assert result.plan.sum() == pytest.approx(mass, rel=2e-9, abs=0)
            assert min(result.unsent.min(), result.unmet.min()) >= -2e-9 * mass
        # With the right sums, the plan is the optimum if its prices also account for what is left.
        np.testing.assert_allclose(
            smooth.plan, np.exp((smooth.f[:, None] + smooth.g - costs) / reg), rtol=1e-6, atol=1e-200
        )
        for left, prices in ((smooth.unsent, smooth.f), (smooth.unmet, smooth.g)):
            shares = np.exp((prices - prices.max()) / reg)
            np.testing.assert_allclose(
                left, left.sum() * shares / shares.sum(), atol=1e-8 * mass + 1e-12 * left.sum()
            )


def test_a_sources_price_is_what_more_stock_there_would_save():
    costs, source, target = [[1, 2], [4, 9]], np.array([3, 20]), [4, 5]
    best = ottools.exact(costs, source, target, mass=9)
    assert (best.cost, best.unsent.tolist(), best.f.tolist()) == (40, [0, 14], [-7, 0])
    assert ottools.exact(costs, source + [1, 0], target, mass=9).cost == 40 - 7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, r"adds up to 5 but target to 4.*mass=4.*penalty="),
        ({"penalty": INF}, "totals must be equal"),
        ({"mass": 4.5}, "at most the smaller total, 4,"),
        ({"mass": 0}, "above 0"),
        ({"mass": np.nan}, "above 0"),
        ({"mass": 1, "penalty": 1}, "not both"),
        ({"penalty": 0}, "penalty must be"),
        ({"penalty": (1, 2, 3)}, "penalty must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        ottools.sinkhorn(ottools.Problem(np.eye(2), [2, 3], [2, 2]), reg=1, **options)


@pytest.mark.parametrize("options", [{"mass": 1500}, {"penalty": 10}])
def test_running_out_of_iterations_raises_with_a_result_of_the_right_shape(options):
    with pytest.raises(ottools.ConvergenceError) as caught:
        ottools.sinkhorn(ottools.examples.cement(), reg=0.1, max_iter=2, **options)
    assert caught.value.result.plan.shape == (3, 4) and caught.value.result.unit == "tonnes"


def test_a_penalty_too_large_to_resolve_is_blamed_and_the_advice_works():
    problem = [[0, np.inf], [1, 0]], [1, 3], [2, 2]
    with pytest.raises(ValueError, match=r"against penalty = 1e\+15\. Use a penalty below 1e\+09"):
        ottools.sinkhorn(*problem, 0.1, penalty=1e15)
    np.testing.assert_allclose(ottools.sinkhorn(*problem, 0.1, penalty=9e8).plan, [[1, 0], [1, 2]], atol=1e-6)


def test_a_penalty_is_refused_by_name_only_at_the_edge_of_float64():
    plan = ottools.sinkhorn([[0, 1], [1, 0]], [60, 40], [50, 50], 0.01, penalty=1e307).plan
    np.testing.assert_allclose(plan, [[50, 10], [0, 40]], atol=1e-6)
    with pytest.raises(ValueError, match="penalty must be a positive number up to 1e307.*With inf"):
        ottools.sinkhorn([[0, 1], [1, 0]], [60, 40], [50, 50], 0.1, penalty=np.finfo(float).max)
