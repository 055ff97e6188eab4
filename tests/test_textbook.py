from itertools import islice

import numpy as np
import pytest

import ottools
from ottools import examples, textbook
from tests.optional import ot


@pytest.mark.parametrize("reg", [1, 0.5, 0.1, 0.05])
def test_agrees_with_pot_and_stops_on_the_marginals(reg):
    costs, source, target = examples.cement().arrays
    plan, cost = textbook.sinkhorn_knopp(costs, source, target, reg)
    theirs = ot.sinkhorn(source, target, costs, reg, numItermax=100_000)
    np.testing.assert_allclose(plan, theirs, atol=1e-4)
    assert cost == pytest.approx((theirs * costs).sum())
    assert textbook.marginal_error(plan, source, target) <= 1e-9


def test_hard_cases_are_right_or_refused(hard_case):
    try:
        plan, _ = textbook.sinkhorn_knopp(*hard_case["arrays"], hard_case["reg"], max_iter=6000)
    except (ValueError, ottools.ConvergenceError) as error:
        assert "ottools.sinkhorn()" in str(error)
        assert np.abs(hard_case["arrays"][0]).max() / hard_case["reg"] > 700
    else:
        assert np.abs(plan - hard_case["plan"]).sum() <= hard_case["rtol"] * np.sum(hard_case["plan"])


@pytest.mark.parametrize(
    ("costs", "fault"),
    [
        ([[0, 400], [400, 750]], r"underflows at cost_matrix\[1, 1\]"),
        ([[0, -800], [0, 0]], r"overflows at cost_matrix\[0, 1\]"),
    ],
)
def test_one_lost_entry_of_the_kernel_is_refused(costs, fault):
    with pytest.raises(ValueError, match=rf"{fault}.*ottools\.sinkhorn"):
        textbook.sinkhorn_knopp(costs, [1, 1], [1, 1], 1)


def test_overflowing_scalings_are_refused():
    with pytest.raises(ValueError, match="scalings u and v overflow"):
        textbook.sinkhorn_knopp([[705.0]], [1e6], [1e6], 1)


def test_half_steps_repair_the_rows_and_then_the_columns():
    costs, source, target = examples.cement().arrays
    kernel, first, second = islice(textbook.half_steps(costs, source, target, 2), 3)
    np.testing.assert_allclose(kernel, np.exp(-costs / 2))
    np.testing.assert_allclose(first.sum(axis=1), source)
    np.testing.assert_allclose(second.sum(axis=0), target)


@pytest.mark.parametrize("kind", ["random", "tied", "closed"])
def test_swaps_find_pots_cheapest_cost_and_prices_that_prove_it(kind):
    random = np.random.default_rng(0)
    for _ in range(60):
        shape = random.integers(1, 13, 2)
        costs = random.integers(0, 3, shape) * 1.0 if kind == "tied" else random.normal(size=shape)
        plan = random.integers(0, 3, shape) * (random.random(shape) < 0.4) + np.eye(*shape)
        costs[(plan == 0) & (kind == "closed")] = np.inf
        source, target = plan.sum(axis=1), plan.sum(axis=0)
        best = textbook.cheapest_plan(costs, source, target)
        assert best.cost == pytest.approx(ot.emd2(source, target, costs.clip(max=1e4) + 9) - 9 * plan.sum())
        assert textbook.marginal_error(best.plan, source, target) < 1e-12 and best.plan.min() >= 0
        assert (costs - best.f[:, None] - best.g).min() > -1e-9
        assert best.f @ source + best.g @ target == pytest.approx(best.cost)
