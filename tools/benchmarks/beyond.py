"""Time clouds, grids, soft totals and barycenters beside POT and OTT-JAX, and compare their answers.

python -m tools.benchmarks.beyond [clouds] [grids] [soft] [barycenters] [agree]

OTT-JAX is in none of the course's extras: pip install "jax==0.6.*" ott-jax
"""

import sys
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import numpy as np
import ot
from ott.geometry import geometry, grid, pointcloud
from ott.solvers import linear
from PIL import Image

import ottools
from ottools import examples
from ottools.problem import Matrix, Vector, squared_distances
from tools.benchmarks.solvers import TOL, plane, pot_threshold
from tools.benchmarks.timing import milliseconds


def seconds(*solvers: Callable[[], Any]) -> list[float]:
    return [ms / 1000 for ms, _ in milliseconds(*solvers)]


def compiled(space: Any, source: Vector, target: Vector, **options: Any) -> Callable[[], Any]:
    """OTT-JAX's solver, compiled beforehand. It stops on the L1 error of one marginal, as the other fits."""
    solve = jax.jit(partial(linear.solve, threshold=TOL, max_iterations=100_000, **options))
    ready = solve.lower(space, source, target).compile()
    return lambda: jax.block_until_ready(ready(space, source, target))


def two_clouds(kind: str, size: int) -> tuple[Matrix, Matrix, float]:
    random = np.random.default_rng(0)
    if kind == "colours":
        x, y = (random.choice(examples.photo(name).reshape(-1, 3), size) for name in ("coffee", "chelsea"))
        return x, y, 0.03
    if kind == "8-D":
        return random.normal(size=(size, 8)), random.random((size, 8)), 0.4
    return random.normal(size=(size, 10)), random.normal(0.3, 1, (size, 10)), 1


def clouds() -> None:
    print("| Points | Size | ottools | POT, stored | OTT-JAX, online | MB |")
    for kind in ("colours", "10-D", "8-D"):
        for size in (6000, 30_000):
            (x, y, reg), even = two_clouds(kind, size), np.full(size, 1 / size)
            solvers: list[Callable[[], Any]] = [
                partial(ottools.sinkhorn, ottools.Clouds(x, y), even, even, reg, TOL)
            ]
            if size == 6000:
                costs = squared_distances(x, y)
                threshold = pot_threshold(costs, even, even, reg)
                solvers.append(partial(ot.sinkhorn, even, even, costs, reg, stopThr=threshold))
                online = pointcloud.PointCloud(x, y, epsilon=reg, batch_size=256)
                solvers.append(compiled(online, even, even, lse_mode=False))
            times = [f"{time:.2f}" for time in seconds(*solvers)] + ["", ""]
            tracemalloc.start()
            ottools.sinkhorn(ottools.Clouds(x, y), even, even, reg, 0.1)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            print(f"| {kind} | {size:,} | {' | '.join(times[:3])} | {peak:.0f} |", flush=True)


def grey(name: str, size: int) -> Matrix:
    pixels = np.asarray(Image.fromarray(examples.photo(name).mean(axis=2)).resize((size, size)), float).clip(
        1e-3
    )
    return pixels / pixels.sum()


def grids() -> None:
    print("| Grid | λ | ottools | OTT-JAX | OTT-JAX, plain |")
    for size, reg in ((64, 16), (64, 2), (128, 64), (256, 256)):
        source, target = grey("coffee", size).ravel(), grey("chelsea", size).ravel()
        space = grid.Grid(grid_size=(size, size), epsilon=reg / (size - 1) ** 2)
        ours, *theirs = milliseconds(
            partial(ottools.sinkhorn, ottools.Grid((size, size)), source, target, reg, TOL),
            *(compiled(space, source, target, lse_mode=mode) for mode in (True, False)),
        )
        cells = (f"{ms / 1000:.2f}" if found.converged else "fails" for ms, found in theirs)
        print(f"| {size}² | {reg} | {ours[0] / 1000:.3f} | {' | '.join(cells)} |", flush=True)


def soft() -> None:
    print("| Size | λ | ρ | ottools | POT sinkhorn | POT sinkhorn_translation_invariant |")
    for size in ((300, 300), (1000, 1000), (2000, 1500)):
        costs, source, target = plane(*size)
        for reg, rho in ((0.1, 1), (0.01, 1), (0.01, 0.1), (0.002, 1)):
            solvers = soft_solvers(costs, source, 2 * target, reg, rho)
            times = (ms for ms, _ in milliseconds(*filter(None, solvers)))
            cells = [f"{next(times):,.1f} ms" if solver else "wrong" for solver in solvers]
            print(f"| {size[0]:,} × {size[1]:,} | {reg} | {rho} | {' | '.join(cells)} |", flush=True)


def soft_solvers(costs: Matrix, source: Vector, target: Vector, reg: float, rho: float) -> list[Any]:
    """Ours and POT's two, each at the loosest power of ten that makes its plan right to `TOL`, or None."""
    reference = np.outer(source, target) / np.sqrt(source.sum() * target.sum())

    def ours(tol: float) -> Matrix:
        return ottools.sinkhorn(costs, source, target, reg, tol, penalty=rho).plan

    def pot(method: str, tol: float) -> Matrix:
        options = {"c": reference, "numItermax": 10**5, "stopThr": tol}
        return ot.sinkhorn_unbalanced(source, target, costs, reg, rho, method, **options)

    def loosest(solver: Callable[[float], Matrix]) -> Any:
        tries = (partial(solver, 10.0**-power) for power in range(4, 13))
        return next((one for one in tries if np.abs(one() - right).sum() <= TOL * right.sum()), None)

    right = ours(1e-12)
    methods = "sinkhorn", "sinkhorn_translation_invariant"
    return [loosest(ours), *(loosest(partial(pot, method)) for method in methods)]


def two_shapes(size: int, kind: str) -> Matrix:
    y, x = np.indices((size, size)) / size
    if kind == "bells":
        shapes = np.exp(
            [-((x - 0.3) ** 2 + (y - 0.3) ** 2) / 0.01, -((x - 0.7) ** 2 + (y - 0.6) ** 2) / 0.02]
        )
    else:
        shapes = np.array(
            [(x - 0.3) ** 2 + (y - 0.3) ** 2 < 0.04, (abs(x - 0.7) < 0.15) & (abs(y - 0.6) < 0.2)]
        )
    return shapes / shapes.sum(axis=(1, 2), keepdims=True)


def barycenters() -> None:
    """Both are run until they are as near to a far tighter answer as POT gets in 1,000 iterations."""
    print("| Shapes | λ | L1 error | ottools | POT |")
    for kind, reg in (("bells", 16), ("bells", 4), ("disc and box", 16), ("disc and box", 4)):
        shapes = two_shapes(64, kind)
        right = ottools.barycenter(shapes, reg, tol=1e-6, smoothing=0)
        options = {"stopThr": 1e-12, "stabThr": 1e-300}  # the default stabThr spoils the bells
        theirs = partial(ot.bregman.convolutional_barycenter2d_debiased, shapes, reg / 63**2, **options)
        error = max(np.abs(theirs(numItermax=1000) - right).sum(), 1e-3)
        counts = (partial(theirs, numItermax=int(count)) for count in np.geomspace(20, 1000, 10).round())
        pot = next((one for one in counts if np.abs(one() - right).sum() <= error), theirs)
        tries = (
            partial(ottools.barycenter, shapes, reg, tol=tol, smoothing=0)
            for tol in np.geomspace(1e-2, 1e-6, 9)
        )
        ours = next(one for one in tries if np.abs(one() - right).sum() <= error)
        print(
            f"| {kind} | {reg} | {error:.1g} | {' | '.join(f'{time:.3f}' for time in seconds(ours, pot))} |",
            flush=True,
        )


def agree() -> None:
    """The rows of docs/conventions.md, as the largest difference from our answer."""
    (costs, source, target), reg, rho = examples.cement().arrays, 0.5, 10
    source, tight = source * [1, 1, 1.5], {"threshold": 1e-11, "max_iterations": 10**5}
    root, share = np.sqrt(source.sum() * target.sum()), rho / (rho + reg)
    plan = ottools.sinkhorn(costs, source, target, reg, penalty=rho).plan
    space = geometry.Geometry(costs - reg * np.log(np.outer(source, target) / root), epsilon=reg)
    images = np.array([grey("coffee", 12), grey("chelsea", 12)])
    flat, on_a_grid = images.reshape(2, -1), grid.Grid(grid_size=(12, 12), epsilon=2 / 11**2)
    pairs = {
        "penalty, POT": (
            plan,
            ot.sinkhorn_unbalanced(
                source, target, costs, reg, rho, c=np.outer(source, target) / root, stopThr=1e-13
            ),
        ),
        "penalty, OTT-JAX": (
            plan,
            linear.solve(space, source, target, tau_a=share, tau_b=share, **tight).matrix,
        ),
        "mass, POT": (
            ottools.exact(costs, source, target, mass=1500).plan,
            ot.partial.partial_wasserstein(source, target, costs, 1500),
        ),
        "grid, OTT-JAX": (
            ottools.sinkhorn(ottools.Grid((12, 12)), images[0], images[1], 2).apply(np.arange(144)),
            linear.solve(on_a_grid, *flat, **tight).apply(np.arange(144.0) + 1e-99, axis=1),
        ),
        "barycenter, POT": (
            ottools.barycenter(images, 1, tol=1e-10, smoothing=0),
            ot.bregman.convolutional_barycenter2d_debiased(images, 1 / 11**2, stopThr=1e-13, stabThr=1e-300),
        ),
    }
    for name, (ours, theirs) in pairs.items():
        print(f"{name}: {np.abs(ours - theirs).max() / np.abs(ours).max():.0e}")


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="ot")
    jax.config.update("jax_enable_x64", True)
    parts = {part.__name__: part for part in (clouds, grids, soft, barycenters, agree)}
    for name in sys.argv[1:] or parts:
        parts[name]()
