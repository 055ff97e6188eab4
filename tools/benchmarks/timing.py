"""How the benchmarks take a time."""

import time
from collections.abc import Callable
from statistics import median
from typing import Any


def milliseconds(*solvers: Callable[[], Any]) -> list[tuple[float, Any]]:
    """Each solver's median time and its result, from three rounds of seven runs, or fewer after 3 seconds."""
    times: list[list[float]] = [[] for _ in solvers]
    results: list[Any] = [None] * len(solvers)
    for k in [k for _ in range(3) for k in range(len(solvers)) for _ in range(7)]:
        if sum(times[k]) < 3:
            results[k] = None
            start = time.perf_counter()
            results[k] = solvers[k]()
            times[k].append(time.perf_counter() - start)
    return [(1000 * median(laps), result) for laps, result in zip(times, results, strict=True)]
