import pickle

import numpy as np
import pytest

import ottools
from ottools import examples


def test_a_result_shows_as_a_table_with_margins():
    result = ottools.exact(*examples.flour().arrays)
    assert [line.split() for line in repr(result).splitlines()[1:]] == [
        ["A", "40.00", "20.00", "0.00", "60.00"],
        ["B", "0.00", "10.00", "50.00", "60.00"],
        ["received", "40.00", "30.00", "50.00", "120.00"],
        ["cost", "210.0000"],
    ]
    assert "<tr><th>received</th><td>40.00</td>" in result._repr_html_()


def test_a_large_result_shows_a_summary_with_its_busiest_routes():
    weights = np.arange(1, 201)
    lines = repr(ottools.exact(2 - np.eye(200), weights, weights)).splitlines()
    assert [line.split() for line in lines[1:-1]] == [
        [f"{k}", f"{k}", f"{k + 1}.0"] for k in range(199, 194, -1)
    ]
    assert lines[-1].startswith("20,100 units from 200 sources to 200 targets, on 200 routes")
    assert lines[-1].endswith("cost 20,100.00")


def test_a_problems_names_and_unit_stay_with_its_result_and_stay_text():
    names = ["<b>North", "\x1b[2JSouth"]
    problem = ottools.Problem([[1], [2]], [3, 4], [5], source_names=names, unit="<i>loaves")
    for result in (ottools.exact(problem, mass=5), ottools.sinkhorn(problem, 0.01, mass=5)):
        assert (result.source_names, result.target_names, result.unit) == (names, ["a"], "<i>loaves")
        assert "2.000 <i>loaves left at the sources" in repr(result) and "\x1b" not in repr(result)
        assert "&lt;b&gt;North" in result._repr_html_() and "<i>" not in result._repr_html_()


def test_a_convergence_error_survives_pickling():
    with pytest.raises(ottools.ConvergenceError) as caught:
        ottools.sinkhorn(*examples.cement().arrays, 0.1, max_iter=2)
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(caught.value)).result.plan, caught.value.result.plan
    )
