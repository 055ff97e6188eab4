"""Independent answers to the exercises and questions of lesson 00."""

import math

import numpy as np
import pytest
from scipy.differentiate import derivative

from tests.material.drawing import draws
from tests.material.references import reference


@reference()
def total_stock(source):
    return math.fsum(source)


RIGHT = {
    "total_stock": ["np.sum(r)", "sum(r)", "int(r.sum())"],
}
WRONG = {
    "total_stock": {"r[0] + r[1]": "differs", "print(r.sum())": "`return` missing"},
}


# The questions


def test_matrix_times_vector():
    for (*entries, v1, v2), answer in draws("matrix_times_vector"):
        assert (np.reshape(entries, (2, 2)) @ [v1, v2])[0] == answer


def test_partial_slope():
    for (a, b, x, y), answer in draws("partial_slope"):
        assert derivative(lambda x, a, b, y: a * x**2 * y + b * y, x, args=(a, b, y)).df == answer


def test_shape_after_broadcasting():
    a, b = np.ones(3), np.ones(4)
    assert (a[:, None] + b).max(axis=0).shape == (4,)
    assert (a[:, None] + b).max(axis=0, keepdims=True).shape == (1, 4)
    with pytest.raises(ValueError, match="broadcast"):
        np.add(a, b)
