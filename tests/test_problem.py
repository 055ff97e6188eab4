import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import ottools
from ottools import examples, textbook
from ottools.problem import squared_distances

SOLVERS = {
    "exact": lambda *arrays: ottools.exact(*arrays).plan,
    "sinkhorn": lambda *arrays: ottools.sinkhorn(*arrays, 1).plan,
    "textbook": lambda *arrays: textbook.sinkhorn_knopp(*arrays, 1)[0],
}
COSTS = [[1, 2, 4], [3, 3, 2]]
INF = np.inf


@pytest.fixture(params=SOLVERS)
def solve(request):
    return SOLVERS[request.param]


@pytest.mark.parametrize(
    ("costs", "source", "target", "message"),
    [
        (np.transpose(COSTS), [3, 3], [2, 2, 2], "3 × 2, but source has 2.*transposed"),
        (COSTS, [3, 3], [3, 3], "must be 2 × 2"),
        ([[1, 2, 4], [3, 3]], [3, 3], [2, 2, 2], "ragged: row 1 has length 2"),
        ([1, 2, 4], [6], [2, 2, 2], "must be a matrix"),
        (COSTS, [[3], [3]], [2, 2, 2], r"source must be a flat list.*\(2, 1\)"),
        (COSTS, ["3", "3"], [2, 2, 2], "source must hold real numbers"),
        (COSTS, [3, 3j], [2, 2, 2], "source must hold real numbers"),
        (COSTS, [3, 3], [2, np.nan, 2], r"target\[1\] is nan"),
        (COSTS, [3, INF], [2, 2, 2], r"source\[1\] is inf"),
        (COSTS, [0, 0], [0, 0, 0], "nothing to ship"),
        (COSTS, [], [], "nothing to ship"),
        ([[1, 2, 4], [3, -INF, 2]], [3, 3], [2, 2, 2], "-inf at row 1, column 1"),
        (np.ma.masked_equal(COSTS, 4), [3, 3], [2, 2, 2], "masked"),
        (COSTS, [3e8, 3e8 + 1], [2e8, 2e8, 2e8], "600000001 but target to 600000000.*dummy target"),
        (COSTS, [0.5, 0.5], [0.33, 0.33, 0.33], "0.99"),
        ([[1, INF, 4], [3, INF, 2]], [3, 3], [2, 2, 2], r"target\[1\] has a weight, but no open route"),
        ([[0, INF], [INF, 0]], [1 - 1e-7, 1e-7], [1 - 2e-7, 2e-7], "No plan avoids"),
    ],
)
def test_bad_input_is_refused_with_its_cause(solve, costs, source, target, message):
    with pytest.raises(ValueError, match=message):
        solve(costs, source, target)


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int64, np.float16, np.float32, object])
def test_every_number_type_gives_the_plan_of_clean_input(solve, dtype):
    arrays = COSTS, [120, 120], [80, 60, 100]  # the total does not fit in int8
    clean = solve(*(np.array(values, dtype=float) for values in arrays))
    np.testing.assert_array_equal(solve(*(np.array(values, dtype=dtype) for values in arrays)), clean)
    np.testing.assert_array_equal(solve(*arrays), clean)


@pytest.mark.parametrize("target", [[0.3333333] * 3, np.full(3, 1 / 3, np.float32), [Fraction(1, 3)] * 3])
def test_totals_may_differ_by_rounding(solve, target):
    np.testing.assert_allclose(solve(COSTS, [0.5, 0.5], target).sum(axis=0), 1 / 3)


def test_inputs_are_never_changed(solve):
    arrays = examples.cement().arrays
    for array in arrays:
        array.flags.writeable = False
    assert solve(*arrays).shape == (3, 4)


@pytest.mark.parametrize(
    "settings", [{"reg": 0}, {"reg": np.nan}, {"reg": INF}, {"reg": "1"}, {"tol": 0}, {"max_iter": 0.5}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must"):
        ottools.sinkhorn(*examples.flour().arrays, **{"reg": 1} | settings)


SOLVE_AND_CHECK = """
import ottools
arrays = ottools.examples.cement().arrays
print(f"{ottools.sinkhorn(*arrays, 1e-4).cost:.2f} {ottools.textbook.sinkhorn_knopp(*arrays, 1)[1]:.2f}")
ottools.exercise("amounts_sent").check(lambda plan: plan.sum(axis=1))
"""


def test_the_package_imports_solves_and_checks_with_numpy_alone(numpy_alone):
    said = subprocess.check_output([sys.executable, "-c", numpy_alone + SOLVE_AND_CHECK], text=True)
    assert said.startswith("10819.59 11337.18\nCorrect")


@pytest.mark.parametrize("dimensions", [1, 2, 3, 4, 50])
def test_squared_distances_agree_with_scipy(dimensions):
    x, y = np.split(np.random.default_rng(0).normal(size=(2, 12, dimensions)), [5], axis=1)
    expected = [cdist(*clouds, "sqeuclidean") for clouds in zip(x, y, strict=True)]
    np.testing.assert_allclose(squared_distances(x, y), expected, rtol=1e-12)


def test_distances_on_a_map_far_from_its_origin_are_exact():
    places = np.array([[0, 0], [3, 4]]) + 1e9
    assert ottools.Problem.from_points(places, places, [1, 1], [1, 1]).cost_matrix.tolist() == [
        [0, 5],
        [5, 0],
    ]


def test_without_torch_nn_says_how_to_install_it():
    code = "import sys; sys.modules['torch'] = None; import ottools.nn"
    assert (
        "pip install torch"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
