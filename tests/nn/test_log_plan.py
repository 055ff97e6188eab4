"""`log_plan` against closed forms, finite differences and an unrolled loop in float64."""

import numpy as np
import pytest
import torch

from ottools.nn import SinkhornDistance, log_plan

INF = np.inf
PENALTIES = [None, 1, (0.05, 3), (INF, 0.5), (2, INF)]


def tensors(*shapes):
    random = np.random.default_rng(0)
    return [torch.tensor(0.1 + random.random(shape), requires_grad=True) for shape in shapes]


def unrolled(costs, source, target, reg, penalty):
    firm = 1 / (1 + reg / np.broadcast_to(penalty or INF, 2))
    if penalty is None:
        target = target * source.sum() / target.sum()
    start = (source[:, None] * target / (source.sum() * target.sum()).sqrt()).log() - costs / reg
    v = torch.zeros_like(target)
    for _ in range(600):
        u = firm[0] * (source.log() - (start + v).logsumexp(1))
        v = firm[1] * (target.log() - (start + u[:, None]).logsumexp(0))
    return start + u[:, None] + v


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("c", [1, 20, 30, 95, 110, 1000, 1e6])
def test_a_sure_and_wrong_plan_has_a_finite_loss_and_its_true_gradient(c, dtype):
    costs = (c * torch.eye(2, dtype=dtype)).requires_grad_()
    loss = -log_plan(costs, [1, 1], [1, 1], 1).diag().mean()
    loss.backward()
    assert loss.dtype == dtype and loss.item() == pytest.approx(np.logaddexp(0, c))
    torch.testing.assert_close(costs.grad, (torch.eye(2, dtype=dtype) - 0.5) / (1 + np.exp(-c)))


@pytest.mark.parametrize("scale", [1, 30, 1000])
def test_the_gradient_of_a_matching_loss_is_the_truth_less_the_plan(scale):
    costs = (scale * torch.randn(20, 6, 6, generator=torch.Generator().manual_seed(0))).requires_grad_()
    logs = log_plan(costs, torch.ones(6), torch.ones(6), 0.5)
    (-logs.diagonal(0, 1, 2).sum()).backward()
    plans = SinkhornDistance(0.5)(costs, torch.ones(6), torch.ones(6))[0]
    torch.testing.assert_close(logs.exp(), plans)
    torch.testing.assert_close(costs.grad, (torch.eye(6) - plans) / 0.5)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("shape", [(3, 4), (4, 3)])
def test_values_and_gradients_are_the_loops_where_routes_and_whole_places_underflow(shape, penalty, dtype):
    costs, source, target, pull = (part.detach() for part in tensors(shape, *shape, shape))
    costs[0, 1] += 500
    costs[2] += 3000
    source[1] *= 1e-20
    target *= source.sum() / target.sum() if penalty is None else 1
    inputs = [part.to(dtype).requires_grad_() for part in (costs, source, target)]
    found = log_plan(*inputs, 0.5, penalty=penalty)
    expected = unrolled(*(part.double() for part in inputs), 0.5, penalty)
    torch.testing.assert_close(found, expected.to(dtype), rtol=1e-6, atol=1e-5)
    torch.testing.assert_close(
        *(torch.autograd.grad((pull * logs).sum(), inputs) for logs in (found, expected)),
        rtol=1e-5,
        atol=1e-5,
    )


@pytest.mark.parametrize("penalty", PENALTIES)
def test_a_batch_with_a_forbidden_route_has_the_slopes_of_finite_differences(penalty):
    closed = torch.zeros(3, 4)
    closed[0, 0] = INF

    def open_routes(costs, source, target):
        if penalty is None:
            target = target * source.sum() / target.sum(-1, keepdim=True)
        logs = log_plan(costs + closed, source, target, 0.3, 1e-13, penalty=penalty)
        assert (logs.isinf() == closed.isinf()).all()
        return logs.flatten(-2)[..., 1:]

    assert torch.autograd.gradcheck(open_routes, tensors((2, 3, 4), 3, (2, 4)), fast_mode=True)


@pytest.mark.parametrize("penalty", [1e15, (1e15, 3e15), (INF, 1e15)])
def test_a_huge_penalty_has_the_slopes_of_finite_differences(penalty):
    assert torch.autograd.gradcheck(
        lambda *inputs: log_plan(*inputs, 0.3, 1e-13, penalty=penalty), tensors((3, 4), 3, 4)
    )


@pytest.mark.parametrize("penalty", [None, 1.5])
def test_padding_changes_nothing_and_its_weight_has_the_one_sided_slope(penalty):
    costs, pull = tensors((3, 4), (2, 3))
    source = torch.tensor([0, 1, 2.0], dtype=torch.float64, requires_grad=True)

    def logs(costs, source, target=(0, 1, 1, 1)):
        return log_plan(costs, source, torch.tensor(target) * source.sum() / 3, 0.3, 1e-14, penalty=penalty)

    found, small = logs(costs, source), logs(costs[1:, 1:], source[1:], (1, 1, 1))
    assert found[0].isneginf().all() and found[:, 0].isneginf().all()
    torch.testing.assert_close(found[1:, 1:], small)
    # Whatever comes back to an entry that is −inf must be ignored.
    upstream = torch.nn.functional.pad(pull.detach(), (1, 0, 1, 0), value=np.nan)
    by_costs, by_source = torch.autograd.grad(found, (costs, source), upstream)
    torch.testing.assert_close(by_costs, torch.autograd.grad(small, costs, pull)[0])
    slope = (pull * (logs(costs, source + 1e-7 * torch.eye(3)[0]) - found)[1:, 1:]).sum() / 1e-7
    assert by_source[0].item() == pytest.approx(slope.item(), abs=1e-5)


def test_a_soft_place_with_no_open_route_has_finite_gradients():
    costs, source, target = inputs = tensors((3, 2), 3, 2)
    closed = torch.tensor([[INF], [0], [0]])
    assert torch.autograd.gradcheck(lambda C, r, c: log_plan(C + closed, r, c, 1, penalty=1)[1:], inputs)


def test_an_empty_batch_and_bad_input():
    costs = torch.zeros(0, 2, 3, requires_grad=True)
    log_plan(costs, [3, 3], [2, 2, 2], 1).sum().backward()
    assert costs.grad.shape == (0, 2, 3)
    with pytest.raises(ValueError, match="totals must be equal"):
        log_plan([[0]], [1], [2], 1)
    with pytest.raises(ValueError, match="too large for torch.float16"):
        log_plan(1000 * torch.eye(2).half(), [1, 1], [1, 1], 0.01)
