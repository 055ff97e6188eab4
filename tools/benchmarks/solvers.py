"""Time the solvers beside POT's. Run `python -m tools.benchmarks.solvers [pot] [cement] [large] [batch]`."""

import sys
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import islice
from statistics import geometric_mean

import numpy as np
import ot
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import ottools
from ottools import examples
from ottools.problem import Matrix, Vector, marginal_error
from ottools.textbook import scalings
from tools.benchmarks.batch import batch
from tools.benchmarks.timing import milliseconds

TOL = 1e-6
REGS = (0.1, 0.01, 0.001)
LOG_LIMIT = 2000  # iterations of POT's sinkhorn_log, which at the end is far behind its plain method
Arrays = tuple[Matrix, Vector, Vector]


def problem(x: Matrix, y: Matrix) -> Arrays:
    costs = cdist(x, y, "sqeuclidean")
    costs /= costs.max()
    return costs, np.full(len(x), 1 / len(x)), np.full(len(y), 1 / len(y))


def plane(n: int, m: int) -> Arrays:
    """A uniform square against a Gaussian cloud."""
    random = np.random.default_rng(0)
    return problem(random.random((n, 2)), random.normal(0.7, 0.25, (m, 2)))


def three_kinds() -> Iterator[tuple[str, Arrays]]:
    random = np.random.default_rng(0)
    yield "plane", plane(1000, 1000)
    photos = (examples.photo(name).reshape(-1, 3) for name in ("coffee", "chelsea"))
    yield "colours", problem(*(random.choice(pixels, 1000) for pixels in photos))
    yield "digits", problem(*np.array_split(random.permutation(load_digits().data), 2))


def pot_threshold(costs: Matrix, source: Vector, target: Vector, reg: float) -> float:
    """POT tests an L2 error every tenth iteration. This one stops it at its first test that meets `TOL`."""
    kernel = np.exp(-costs / reg)
    tests = islice(scalings(kernel.T, target, source, source), 0, None, 10)  # POT repairs the columns first
    errors = (v * (u @ kernel) - target for v, _, u in tests)
    return 1.0001 * float(np.linalg.norm(next(error for error in errors if abs(error).sum() <= TOL))) + 1e-15


def pot() -> None:
    print("| Points | λ | ottools | POT sinkhorn | POT sinkhorn_log | POT emd | Speed-up |")
    ratios = []
    for name, (costs, source, target) in three_kinds():
        for reg in REGS:
            threshold = pot_threshold(costs, source, target, reg)
            theirs = partial(ot.sinkhorn, source, target, costs, reg, stopThr=threshold)
            (ours, result), *others, (emd, _) = milliseconds(
                partial(ottools.sinkhorn, costs, source, target, reg, TOL),
                partial(theirs, numItermax=10**6),
                partial(theirs, method="sinkhorn_log", numItermax=LOG_LIMIT),
                partial(ot.emd, source, target, costs, numItermax=10**7),
            )
            finished = [marginal_error(plan, source, target) <= 1.01 * TOL for _, plan in others]
            assert finished[0] and marginal_error(result.plan, source, target) <= TOL
            ratios.append(min(ms for ms, _ in others) / ours)
            cells = (
                f"{'' if done else '> '}{ms:,.0f}" for (ms, _), done in zip(others, finished, strict=True)
            )
            print(f"| {name} | {reg} | {ours:,.0f} | {' | '.join(cells)} | {emd:,.0f} | {ratios[-1]:.1f} |")
    print(f"Geometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}")


def cement() -> None:
    arrays = examples.cement().arrays
    regs = np.geomspace(1e-11, 100, 27)
    times = [ms for ms, _ in milliseconds(*(partial(ottools.sinkhorn, *arrays, reg) for reg in regs))]
    print(f"Cement, λ from 1e-11 to 100: {min(times):.1f} to {max(times):.1f} ms")
    (ours, _), (theirs, _) = milliseconds(
        partial(ottools.sinkhorn, *arrays, 1), partial(ot.sinkhorn, *arrays[1:], arrays[0], 1)
    )
    print(f"At λ = 1: {ours:.2f} ms, and POT {theirs:.2f} ms")
    for size in (100, 300, 1000):
        arrays = plane(size, size)
        (ours, _), (theirs, _) = milliseconds(
            partial(ottools.exact, *arrays), partial(ot.emd, *arrays[1:], arrays[0], numItermax=10**7)
        )
        print(f"exact, {size} × {size}: {ours:,.0f} ms, and POT's emd {theirs:,.1f} ms")


def large() -> None:
    print("| Size | λ | Seconds | Iterations | Peak memory, in cost matrices |")
    for n, m in ((1000, 1000), (3162, 3162), (5000, 5000), (20, 50_000), (50_000, 20)):
        arrays = plane(n, m)
        for reg in (0.1, 0.001, 1e-5):
            ((ms, result),) = milliseconds(partial(ottools.sinkhorn, *arrays, reg, TOL))
            iterations, result = result.iterations, None
            tracemalloc.start()
            ottools.sinkhorn(*arrays, reg, TOL)
            peak = tracemalloc.get_traced_memory()[1] / arrays[0].nbytes
            tracemalloc.stop()
            print(f"| {n:,} × {m:,} | {reg:g} | {ms / 1000:.2f} | {iterations:,} | {peak:.1f} |", flush=True)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="ot")
    parts = {part.__name__: part for part in (pot, cement, large, batch)}
    for name in sys.argv[1:] or parts:
        parts[name]()
