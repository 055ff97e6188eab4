"""The cells that people copy into their own work, on input that their lessons do not show."""

import nbformat
import numpy as np
import pandas as pd
import pytest

from ottools.course.edition import FOLDER
from tests.optional import ot, torch


def defined(lesson, name):
    """What `name` is after the lesson's imports and the cell that defines it."""
    cells = [cell.source for cell in nbformat.read(FOLDER / lesson, 4).cells if cell.cell_type == "code"]
    names = {}
    exec(cells[0], names)
    exec(next(cell for cell in cells if cell.startswith((f"def {name}(", f"class {name}("))), names)
    return names[name]


@pytest.fixture(scope="module")
def log_sinkhorn():
    pytest.importorskip("torch")
    return defined("09_pytorch.ipynb", "LogSinkhorn")


def tensors(*arrays, dtype="float64"):
    return [torch.tensor(np.array(array, dtype), requires_grad=True) for array in arrays]


COSTS, SOURCE, TARGET = np.array([[np.inf, 1, 2], [1, 3, 0.5]]), np.array([2.0, 4]), np.array([1.0, 2, 3])


def test_log_sinkhorn_takes_a_forbidden_route(log_sinkhorn):
    solver, inputs = log_sinkhorn(1, tol=1e-13), tensors(COSTS, SOURCE, TARGET)
    plan, cost = solver(*inputs)
    expected = ot.sinkhorn(SOURCE, TARGET, COSTS, 1, stopThr=1e-13)
    np.testing.assert_allclose(plan.detach(), expected)
    assert cost.item() == pytest.approx(expected.flat[1:] @ COSTS.flat[1:])
    assert torch.autograd.gradcheck(lambda C, r, c: solver(C, r, c * r.sum() / c.sum())[1], inputs)


@pytest.mark.parametrize(("dtype", "tol"), [("float32", 1e-6), ("float64", 1e-12)])
@pytest.mark.parametrize("filling", [0, 7, np.inf])
def test_padding_changes_nothing_for_log_sinkhorn(log_sinkhorn, filling, dtype, tol):
    def results(*arrays):
        costs, r, c = inputs = tensors(*arrays, dtype=dtype)
        plan, cost = log_sinkhorn(1, tol)(costs, r, c * r.sum(-1, keepdim=True) / c.sum(-1, keepdim=True))
        return [part.detach().numpy() for part in (plan, cost, *torch.autograd.grad(cost.sum(), inputs))]

    padded = np.pad(COSTS, (0, 1), constant_values=filling), np.pad(SOURCE, (0, 1)), np.pad(TARGET, (0, 1))
    full = np.arange(12).reshape(3, 4) % 5, [4, 4, 4], [3, 3, 3, 3]
    batch = results(*zip(padded, full, strict=True))
    for found, alone in zip(batch, results(COSTS, SOURCE, TARGET), strict=True):
        assert np.isfinite(found).all()
        np.testing.assert_allclose(found[0][tuple(map(slice, alone.shape))], alone, atol=100 * tol)
    assert not batch[0][0, -1].any() and not batch[0][0, :, -1].any()


@pytest.fixture(scope="module")
def rake():
    return defined("18_raking.ipynb", "rake")


SURVEY = pd.DataFrame([[40, 10, 5], [20, 30, 15]], ["young", "old"], ["town", "country", "coast"])
AGES, PLACES = pd.Series({"young": 70, "old": 30}), pd.Series({"town": 20, "country": 30, "coast": 50})


def test_rake_takes_arrays_and_pandas_tables_and_pairs_by_label(rake):
    ages, places = AGES.to_numpy(float), PLACES.to_numpy(float)
    expected = ot.sinkhorn(ages, places, -np.log(SURVEY.to_numpy()), 1, stopThr=1e-12)
    np.testing.assert_allclose(rake(SURVEY.to_numpy(), ages, places), expected)
    for sums in ((AGES, PLACES), (AGES[::-1], PLACES[::-1]), (list(AGES), places)):
        np.testing.assert_allclose(rake(SURVEY, *sums).loc[SURVEY.index, SURVEY.columns], expected)


@pytest.mark.parametrize("table", [SURVEY, SURVEY.to_numpy()], ids=["pandas", "NumPy"])
def test_rake_refuses_totals_that_differ(rake, table):
    with pytest.raises(ValueError, match="totals must be equal, but are 100 and 101"):
        rake(table, [70, 30], [20, 30, 51])


@pytest.mark.parametrize(
    "arguments",
    [
        (np.array([[30, 0], [30, 40]]), [60, 40], [40, 60]),
        (SURVEY, AGES, PLACES.rename({"town": "Town"})),
        (SURVEY, AGES, [50, 50, 0]),
        (SURVEY, AGES, PLACES, 1),
    ],
    ids=["no feasible table", "misspelt label", "empty column", "too few iterations"],
)
def test_rake_never_returns_sums_that_do_not_fit(rake, arguments):
    with pytest.raises(ValueError, match="do not fit"):
        rake(*arguments)
