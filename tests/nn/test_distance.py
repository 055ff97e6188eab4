import importlib
import sys

import numpy as np
import pytest
import torch

import ottools
from ottools import examples
from ottools.nn import SinkhornDistance
from ottools.solvers import stages

INF = np.inf


def gradients(reg, *arrays, dtype=torch.float64):
    inputs = [torch.tensor(array, dtype=dtype, requires_grad=True) for array in arrays]
    return torch.autograd.grad(SinkhornDistance(reg)(*inputs)[1].sum(), inputs)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize(
    ("reg", "cost"), [(1, 11_337.18), (0.5, 11_082.21), (0.1, 10_829.91), (1e-4, 10_819.59)]
)
def test_cement(dtype, reg, cost):
    plan, found = SinkhornDistance(reg)(*(torch.tensor(x, dtype=dtype) for x in examples.cement().arrays))
    assert found.item() == pytest.approx(cost, abs=0.005)
    assert plan.dtype == found.dtype == dtype


def test_noodles():
    plan, _ = SinkhornDistance(1)(*examples.noodles().arrays)
    np.testing.assert_allclose(plan, 1000 * np.exp(np.eye(3) - 1) / (1 + 2 / np.e))


def test_hard_cases(hard_case):
    plan, cost = SinkhornDistance(hard_case["reg"])(*map(torch.from_numpy, hard_case["arrays"]))
    error = np.abs(plan.double().numpy() - hard_case["plan"]).sum()
    assert error <= hard_case["rtol"] * np.sum(hard_case["plan"])
    assert cost.item() == pytest.approx(hard_case["cost"], rel=hard_case["rtol"], abs=0)


def test_refused_cases(refused_case):
    with pytest.raises(ValueError, match=refused_case["pattern"]):
        SinkhornDistance(refused_case["reg"])(*map(torch.from_numpy, refused_case["arrays"]))


@pytest.mark.parametrize("reg", [1, 0.1, 0.01])
@pytest.mark.parametrize("shape", [(3, 4), (4, 3), (2, 3, 3), (1, 3)])
def test_gradients_agree_with_finite_differences(reg, shape):
    random = np.random.default_rng(0)
    inputs = [torch.tensor(random.random(size), requires_grad=True) for size in (shape, shape[-2], shape[-1])]
    assert torch.autograd.gradcheck(
        lambda C, a, b: SinkhornDistance(reg)(C, a.softmax(0), b.softmax(0)), inputs
    )


def test_a_second_derivative_is_refused():
    costs = torch.tensor(examples.flour().cost_matrix, requires_grad=True)
    _, cost = SinkhornDistance(1)(costs, [60, 60], [40, 30, 50])
    with pytest.raises(RuntimeError, match="second derivative"):
        torch.autograd.grad(cost, costs, create_graph=True)


def test_a_batch_is_solved_together_with_shared_or_own_weights(monkeypatch):
    random = np.random.default_rng(0)
    costs, source, target = random.random((2, 3, 4, 5)), random.dirichlet([1] * 4, (2, 1)), np.full(5, 0.2)
    costs[0, 1, 0, 0], costs[1, 2] = INF, 1e6 * costs[1, 2]
    calls, climb = [], stages.climb_in_stages
    monkeypatch.setattr(stages, "climb_in_stages", lambda *arguments: calls.append(1) or climb(*arguments))
    plans, found = SinkhornDistance(0.05)(costs, source, target)
    assert len(calls) == 1
    for item in np.ndindex(2, 3):
        alone = ottools.sinkhorn(costs[item], source[item[0], 0], target, 0.05)
        np.testing.assert_allclose(plans[item], alone.plan, atol=1e-8)
        assert found[item].item() == pytest.approx(alone.cost)


def test_an_empty_batch():
    plan, cost = SinkhornDistance(1)(torch.zeros(0, 2, 3), [3, 3], [2, 2, 2])
    assert plan.shape == (0, 2, 3) and cost.shape == (0,)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16, torch.float32])
def test_low_precision_under_autocast_and_no_grad(dtype):
    costs = torch.tensor([[0.0, 1, 2], [1, 0, 3]], dtype=dtype, requires_grad=True)
    source, target = torch.full((2,), 1 / 2, dtype=dtype), torch.full((3,), 1 / 3, dtype=dtype)
    with torch.autocast("cpu", dtype=torch.bfloat16):
        plan, cost = SinkhornDistance(0.5)(costs, source, target)
        cost.backward()
    assert plan.dtype == cost.dtype == costs.grad.dtype == dtype
    expected = gradients(0.5, costs.tolist(), [1 / 2] * 2, [1 / 3] * 3)[0]
    np.testing.assert_allclose(costs.grad.double(), expected, atol=4 * torch.finfo(dtype).eps)
    with torch.no_grad():
        assert torch.equal(SinkhornDistance(0.5)(costs, source, target)[0], plan)


@pytest.mark.parametrize("reg", [1, 0.1, 0.01, 1e-4])
def test_float32_gradients_agree_with_float64(reg):
    arrays = [array.astype(np.float32) for array in examples.cement().arrays]
    single, double = gradients(reg, *arrays, dtype=torch.float32), gradients(reg, *arrays)
    # At small λ cement's prices are all but free, and so are the gradients in its weights.
    for ours, exact in list(zip(single, double, strict=True))[: 3 if reg >= 0.1 else 1]:
        assert (ours - exact).norm() <= 1e-5 * exact.norm()


def test_the_gradient_of_the_cost_is_not_the_plan():
    # With a share p on each diagonal route, the cost of [[0, 1], [1, 0]] is 1 − 2p, and p = 1 / (2 + 2/e).
    p = 1 / (2 + 2 / np.e)
    assert gradients(1, 1 - np.eye(2), [0.5] * 2, [0.5] * 2)[0][0, 0] == pytest.approx(p + p * (1 - 2 * p))


def test_a_nearly_one_to_one_plan_is_its_own_gradient():
    for reg in (1e-2, 1e-3, 1e-8):
        by_costs, *by_weights = gradients(reg, 1 - np.eye(4), np.ones(4), np.ones(4))
        np.testing.assert_allclose(by_costs, np.eye(4), atol=1e-6)
        assert all(gradient.isfinite().all() for gradient in by_weights)


def test_gradients_beside_a_forbidden_route():
    costs = torch.rand(3, 3, dtype=torch.float64, generator=torch.Generator().manual_seed(0))
    closed = torch.tensor([[0, INF, 0], [0, 0, 1e30], [0, 0, 0]])
    solver = SinkhornDistance(0.1)
    assert torch.autograd.gradcheck(
        lambda C: solver(C + closed, [1, 2, 3], [2, 2, 2]), costs.requires_grad_()
    )


def test_the_gradient_at_a_zero_weight_is_the_one_sided_slope():
    costs, source, target = examples.cement().cost_matrix, np.array([0, 1.0, 1]), np.array([0, 0.5, 0.5, 1])
    _, by_source, by_target = gradients(1, costs, source, target)
    for more_source, more_target in (
        ([1, -1, 0], [0] * 4),
        ([0] * 3, [1, 0, -1, 0]),
        ([1, 0, 0], [0, 1, 0, 0]),
    ):
        start, moved = (
            ottools.sinkhorn(
                costs, source + t * np.array(more_source), target + t * np.array(more_target), 1, 1e-14
            )
            for t in (0, 1e-7)
        )
        slope = by_source.numpy() @ more_source + by_target.numpy() @ more_target
        assert slope == pytest.approx((moved.cost - start.cost) / 1e-7, abs=1e-5)


@pytest.mark.parametrize("reg", [1, 0.003])
def test_saved_memory_does_not_grow_with_the_iterations(reg):
    costs, saved = torch.rand(30, 30, generator=torch.Generator().manual_seed(0), requires_grad=True), []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda x: saved.append(x.nbytes) or x.detach(), lambda x: x
    ):
        SinkhornDistance(reg)(costs, torch.ones(30), torch.ones(30))
    assert 0 < sum(saved) <= 4 * costs.nbytes


def test_running_out_of_iterations_raises_with_the_worst_problem():
    costs, source, target = examples.cement().arrays
    with pytest.raises(ottools.ConvergenceError) as caught:
        SinkhornDistance(0.1, max_iter=3)(np.stack([0 * costs, costs]), source, target)
    last = caught.value.result
    assert last.marginal_error == pytest.approx(ottools.textbook.marginal_error(last.plan, source, target))


@pytest.mark.parametrize(
    ("costs", "source", "target", "message"),
    [
        (np.ones((2, 2, 2)), [[1, 1], [1, 2]], [1, 1], r"problem \[1\] of the batch: source adds up to 3"),
        (np.ones((2, 2)), [-1, -1], [-1, -1], r"source\[0\] is -1"),
        (np.ones((2, 2)), [0, 0], [0, 0], "nothing to ship"),
        (np.ones((2, 2)), [1, INF], [1, 1], r"source\[1\] is inf"),
        (np.ones((4, 3, 2)), [3, 3], [2, 2, 2], "transposed"),
        (np.ones((4, 2, 2)), np.ones((3, 2)), [1, 1], "do not broadcast"),
        ([[1, 2], [3]], [1, 1], [1, 1], "ragged"),
        ([1, 2], [1], [1, 1], r"must be \(\.\.\., n, m\)"),
        (torch.ones(1).expand(200, 1000, 1000), np.ones(1000), np.ones(1000), "more than the limit"),
    ],
)
def test_bad_input_is_named(costs, source, target, message):
    with pytest.raises(ValueError, match=message):
        SinkhornDistance(1)(costs, source, target)


def test_without_torch_the_import_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "ottools.nn")
    with pytest.raises(ImportError, match="pip install torch"):
        importlib.import_module("ottools.nn")


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("loss", [torch.special.entr, lambda plan: torch.xlogy(plan, plan), torch.sqrt])
@pytest.mark.parametrize(("corner", "lightest"), [(INF, 1), (0.5, 0), (100, 1)])
def test_a_loss_with_no_slope_at_zero_has_the_gradient_of_finite_differences(dtype, loss, corner, lightest):
    costs = torch.tensor([[0, 1, corner], [2, 0.5, 1], [1, 3, 0]], dtype=dtype, requires_grad=True)
    source, target = [1, 3, lightest], [1, 1, 2 + lightest]
    loss(SinkhornDistance(0.5)(costs, source, target)[0]).sum().backward()

    def value(nudge):
        nudged = costs.detach().numpy() + nudge.reshape(3, 3)
        return loss(torch.tensor(ottools.sinkhorn(nudged, source, target, 0.5, 1e-14).plan)).sum().item()

    slopes = [(value(nudge) - value(-nudge)) / 2e-5 for nudge in 1e-5 * np.eye(9)]
    np.testing.assert_allclose(costs.grad.ravel(), slopes, atol=1e-5)


def test_an_infinite_slope_on_a_route_in_use_is_not_hidden():
    costs = torch.zeros(2, 2, requires_grad=True)
    (SinkhornDistance(1)(costs, [1, 1], [1, 1])[0] * INF).sum().backward()
    assert not costs.grad.isfinite().any()


@pytest.mark.parametrize(("cost", "weight", "name"), [(300, 300, "cost reaches 90000"), (0, 1e5, "plan")])
def test_a_result_too_large_for_its_type_is_refused(cost, weight, name):
    with pytest.raises(ValueError, match=rf"The {name}.*torch\.float16.*\.float\(\)"):
        SinkhornDistance(1)(torch.tensor([[cost]], dtype=torch.float16), [weight], [weight])


@pytest.mark.parametrize(
    "solve",
    [ottools.exact, ottools.Problem, lambda *arrays: ottools.sinkhorn(*arrays, 1)],
    ids=["exact", "Problem", "sinkhorn"],
)
@pytest.mark.parametrize("which", range(3))
def test_numpys_solvers_point_a_tensor_with_gradients_to_nn(solve, which):
    arrays = [torch.tensor(array) for array in examples.flour().arrays]
    arrays[which].requires_grad_()
    with pytest.raises(ValueError, match=r"ottools\.nn"):
        solve(*arrays)
