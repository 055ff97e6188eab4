"""Each solution gives an independent value, and the checker refuses every wrong variation of it."""

import copy
import warnings

import numpy as np
import pytest

from tests.material import references
from tests.material.lessons import each_task
from tests.material.mutants import mutants
from tests.material.test_07_convergence import marginal_error


def agrees(got, wanted):
    if isinstance(wanted, tuple):
        return len(got) == len(wanted) and all(map(agrees, got, wanted))
    got, wanted = np.asarray(got.detach() if hasattr(got, "detach") else got), np.asarray(wanted)
    if got.shape != wanted.shape or (got.dtype == bool) != (wanted.dtype == bool):
        return False
    return np.allclose(got, wanted, rtol=0, atol=1e-5 * np.abs(wanted).max())


def is_right(function, name):
    """Whether it gives the independent values and leaves its inputs alone. The checker has no part in it."""
    for arguments, wanted in references.examples(name):
        copies = copy.deepcopy(arguments)
        got = function(*copies)
        if not agrees(got, wanted):
            return False
        if any(hasattr(x, "shape") and (x != y).any() for x, y in zip(arguments, copies, strict=True)):
            return False
        if name == "solve_to_tolerance" and marginal_error(got, *copies[1:3]) > copies[-1]:
            return False
    return True


@each_task
def test_each_solution_gives_an_independent_value_and_passes(task):
    assert task.name in references.REFERENCES, "Write an independent answer in the lesson's test file."
    assert is_right(task.oracle, task.name)
    assert task.check(task.oracle)


@pytest.mark.slow
@each_task
def test_the_checker_refuses_just_those_mutants_that_are_wrong(task, record_property):
    misjudged, counts = [], {"refused": 0, "equivalent": 0}
    for source in mutants(task.solution_text):
        namespace = dict(task.oracle.__globals__)
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            # Sinkhorn needs fewer iterations than this, and a mutant that never converges gives up sooner.
            exec(source.replace("range(20000)", "range(5000 if reg < 0.1 else 400)"), namespace)
            mutant = namespace[task.name]
            try:
                right = is_right(mutant, task.name)
            except Exception:
                right = False
            verdict = task.check(mutant)
        counts["equivalent" if right else "refused"] += 1
        if bool(verdict) != right:
            misjudged.append(f"{source}\n# {verdict.heading}. {verdict.text}")
    record_property("mutants", counts)
    assert not misjudged, "\n\n".join(misjudged)
    assert counts["refused"] > counts["equivalent"]
