"""Seeded random problems. A plan with the right sums and the Gibbs form is the optimum (lesson 05).

For the long run: python course.py test tests/solvers/test_properties.py --problems 5000
"""

import numpy as np
import pytest

import ottools
from ottools.textbook import marginal_error

EPS = np.finfo(float).eps


def ordinary(random, shape=None):
    n, m = shape or random.integers(1, 61, 2)
    x, y = random.random((n, 1, 2)), random.random((1, m, 2))
    costs = [
        random.random((n, m)),
        random.integers(0, 4, (n, m)).astype(float),
        np.abs(x - y)[..., 0],
        ((x - y) ** 2).sum(axis=2),
    ][random.integers(4)]
    counts = random.integers(1, 4, (n, m)).astype(float)
    source, target = [
        (np.full(n, 1 / n), np.full(m, 1 / m)),
        (random.dirichlet([1] * n), random.dirichlet([1] * m)),
        (counts.sum(axis=1), counts.sum(axis=0)),
    ][random.integers(3)]
    return costs, source, target, (np.ptp(costs) or 1) * 10 ** random.uniform(-6, 2)


def awkward(random, shape=None):
    """Any scale, offset and mass, with zero or tiny weights, and with routes that are closed."""
    costs, _, _, reg = ordinary(random, shape)
    n, m = costs.shape
    plan = random.integers(1, 4, (n, m)) * (random.random((n, m)) < random.choice([0.05, 0.3, 1]))
    plan = plan * 10 ** (-random.choice([0, 12]) * random.random((n, 1)))
    plan[random.integers(n), random.integers(m)] = 1
    plan *= 10 ** random.uniform(-20, 20)
    scale = 10 ** random.uniform(-20, 20)
    costs = scale * (costs + random.choice([0, -3, 1e4]) * random.random((n, 1)))
    closed = (plan == 0) & (random.random((n, m)) < random.choice([0, 0.5, 1]))
    costs[closed] = random.choice([np.inf, 1e15 * scale, 1e300])
    return costs, plan.sum(axis=1), plan.sum(axis=0), scale * reg


def certify(result, costs, source, target, reg):
    assert marginal_error(result.plan, source, target) <= 1e-9
    used = np.ix_(source > 0, target > 0)
    f, g = result.f[source > 0, None], result.g[target > 0]
    with np.errstate(over="ignore"):
        gibbs = np.exp((f + g - costs[used]) / reg)
    digits_lost = 8 * EPS * (np.abs(f).max() + np.abs(g).max()) / reg  # in storing the prices
    np.testing.assert_allclose(result.plan[used], gibbs, rtol=1e-11 + digits_lost, atol=1e-250 * source.sum())
    assert not result.plan[source == 0].any() and not result.plan[:, target == 0].any()


@pytest.fixture
def seeds(request):
    return range(request.config.getoption("--problems"))


@pytest.mark.parametrize("make", [ordinary, awkward])
def test_every_result_has_the_sums_and_the_gibbs_form(make, seeds):
    for seed in seeds:
        print("seed", seed)
        *arrays, reg = make(np.random.default_rng(seed))
        for array in arrays:
            array.flags.writeable = False
        certify(ottools.sinkhorn(*arrays, reg), *arrays, reg)


@pytest.mark.parametrize("seed", [737, 5143, 5940, 6745])
def test_a_little_mass_with_far_to_go_is_not_stranded(seed):
    *arrays, reg = awkward(np.random.default_rng(seed))
    certify(ottools.sinkhorn(*arrays, reg, max_iter=1000), *arrays, reg)


@pytest.mark.parametrize("make", [ordinary, awkward])
@pytest.mark.parametrize("method", ["network simplex", "HiGHS", "HiGHS on a few routes at a time"])
def test_exact_comes_with_prices_that_prove_it(make, seeds, method, monkeypatch):
    monkeypatch.setattr("ottools.solvers.programme.FEW_ROUTES", np.inf if method == "HiGHS" else 0)
    if method != "network simplex":
        monkeypatch.setattr("ottools.solvers.programme._emd", lambda: None)
    # At 680 the interior-point method stalls. In the other three, free routes carry all beside huge ones.
    for seed in [*seeds[::4], 680, 155, 2968, 4494]:
        print("seed", seed)
        costs, source, target, _ = make(np.random.default_rng(seed))
        best = ottools.exact(costs, source, target)
        slack, size = costs - best.f[:, None] - best.g, np.abs(costs[best.plan > 0]).max()
        assert marginal_error(best.plan, source, target) <= 1e-11 and best.plan.min() >= 0
        assert slack[np.ix_(source > 0, target > 0)].min() >= -1e-9 * size
        assert slack[best.plan > 0] @ best.plan[best.plan > 0] <= 1e-9 * size * source.sum()


def test_permuting_transposing_and_shifting_a_row_change_nothing(seeds):
    for seed in seeds[::4]:
        print("seed", seed)
        random = np.random.default_rng(seed)
        costs, source, target, reg = ordinary(random)
        rows, columns = random.permutation(len(source)), random.permutation(len(target))
        shifted = costs + 100 * random.normal(size=(len(source), 1))
        plan = ottools.sinkhorn(costs, source, target, reg).plan
        for other, same in (
            (
                ottools.sinkhorn(costs[rows][:, columns], source[rows], target[columns], reg),
                plan[rows][:, columns],
            ),
            (ottools.sinkhorn(costs.T, target, source, reg), plan.T),
            (ottools.sinkhorn(shifted, source, target, reg), plan),
        ):
            assert np.abs(other.plan - same).sum() <= 1e-7 * source.sum()


@pytest.mark.parametrize("make", [ordinary, awkward])
def test_a_batch_gives_what_its_problems_give_alone(make, seeds):
    torch = pytest.importorskip("torch")
    for seed in seeds[::20]:
        print("seed", seed)
        random = np.random.default_rng(seed)
        shape = tuple(random.integers(1, 31, 2))
        problems = [make(random, shape) for _ in range(6)]
        with np.errstate(over="ignore"):
            problems = [(costs / reg, source, target) for costs, source, target, reg in problems]
        inputs = [torch.tensor(np.array(part), requires_grad=True) for part in zip(*problems, strict=True)]
        plans, costs = ottools.nn.SinkhornDistance(1)(*inputs)
        for plan, problem in zip(plans.detach().numpy(), problems, strict=True):
            assert np.abs(plan - ottools.sinkhorn(*problem, 1).plan).sum() <= 1e-7 * problem[1].sum()
        (costs.sum() + (plans**2).sum()).backward()
        assert all(part.grad.isfinite().all() for part in inputs)
