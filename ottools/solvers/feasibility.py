"""Can the open routes carry everything? A maximum flow tells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ottools.checks import Mask, Vector
from ottools.solvers.swaps import staircase

Indices = NDArray[np.int32]

NOTHING = 1e-13  # a share of the mass that adding up float64 weights can lose
FEW = 12  # places on each side, as in the explorers
SAMPLE = 8  # routes for each source and target that the first flow may use
UNITS = 2**29  # SciPy's flows are int32, and it adds the capacities of opposite edges


class Shipment(NamedTuple):
    fits: bool
    source: Vector  # the weights; where they fit only up to rounding, the nearby ones that fit exactly
    target: Vector
    blocked: Mask  # rows that together hold more than their open routes can deliver
    used: tuple[Indices, Indices] | None = None  # the routes of one feasible plan, if we had to find one


def ship_what_fits(is_open: Mask, source: Vector, target: Vector, rounding: float) -> Shipment:
    """Whether a plan on the open routes exists, for weights that add up to 1."""
    # A plan fails to exist only if some rows and columns that hold more than 1 between them share no open
    # route (Hall's theorem). Two common cases spare us the flow: a few scattered closures cannot do that, and
    # one place that is all but cut off does.
    beyond_row, beyond_column = np.einsum("ij,j->i", ~is_open, target), np.einsum("i,ij->j", source, ~is_open)
    if beyond_row.max() + beyond_column.max() <= 1:
        return Shipment(True, source, target, np.zeros(len(source), dtype=bool))
    i, j = (source + beyond_row).argmax(), (target + beyond_column).argmax()
    if source[i] + beyond_row[i] > 1 + rounding + NOTHING:
        return Shipment(False, source, target, np.arange(len(source)) == i)
    if target[j] + beyond_column[j] > 1 + rounding + NOTHING:
        return Shipment(False, source, target, ~is_open[:, j])
    if max(is_open.shape) <= FEW:  # we can try every set of rows, with NumPy alone
        sets = (np.arange(2 ** len(source))[:, None] >> np.arange(len(source))) % 2 * 1.0
        excess = sets @ source - (sets @ is_open > 0) @ target
        if not NOTHING < excess.max() <= rounding + NOTHING:
            return Shipment(bool(excess.max() <= NOTHING), source, target, sets[excess.argmax()] > 0)

    # If some rows are stuck, it is usually the k that have the fewest routes, for some k.
    rows = np.argsort(-is_open.sum(axis=1), kind="stable")
    reached_at = np.where(is_open.any(axis=0), is_open[rows[::-1]].argmax(axis=0), len(rows))
    excess = (source[rows[::-1]] - np.bincount(reached_at, target, len(rows) + 1)[:-1]).cumsum()
    if excess.max() > rounding + len(rows) * NOTHING:
        return Shipment(False, source, target, np.isin(np.arange(len(rows)), rows[-1 - excess.argmax() :]))

    # A sample of the routes usually shows the way, in far less memory. Where it blocks, we sample more.
    count = SAMPLE * sum(is_open.shape)
    tried, wanted = np.zeros_like(is_open), is_open
    # Where the open routes form a triangle, the way is to fill the choosiest targets from the freest sources.
    columns = np.argsort(is_open.sum(axis=0), kind="stable")
    i, j = staircase(source[rows], target[columns])[0]
    tried[rows[i], columns[j]] = is_open[rows[i], columns[j]]
    while True:
        tried |= is_open if count >= is_open.sum() else _sample(wanted, count)
        unsent, unmet, blocked, used = _maximum_flow(tried, source, target)
        if unsent.sum() <= NOTHING:
            return Shipment(True, source, target, blocked, used)
        wanted, count = is_open & blocked[:, None] & ~tried[blocked].any(axis=0), 2 * count
        if not wanted.any():
            break
    starved = ~is_open[blocked].any(axis=0)
    fits = unsent.sum() <= rounding * min(source[blocked].sum(), target[starved].sum())
    return Shipment(bool(fits), source - unsent, target - unmet, blocked, used)


def at_fault(is_open: Mask, source: Vector, target: Vector, blocked: Mask) -> Mask:
    """The blocked rows, less each group that shares no target with the others and has enough demand."""
    unseen, guilty = blocked & (source > 0), np.zeros_like(blocked)
    while unseen.any():
        rows, columns = np.zeros_like(blocked), np.zeros(len(target), dtype=bool)
        new = np.arange(len(source)) == unseen.argmax()
        while new.any():
            rows, unseen, reached = rows | new, unseen & ~new, is_open[new].any(axis=0) & ~columns
            columns, new = columns | reached, unseen & is_open[:, reached].any(axis=1)
        guilty |= rows & (source[rows].sum() > target[columns].sum() + NOTHING)
    return guilty if guilty.any() else blocked


def ranks(is_open: Mask, used: tuple[Indices, Indices]) -> tuple[Vector, Vector]:
    """A rank for each place, which no open route lowers. No feasible plan uses a route that raises it.

    Goods can be swapped only round a cycle, out along open routes and back along used ones. So the places
    fall into groups that no plan can mix, and SciPy numbers such groups in order.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    (n, m), order = is_open.shape, np.argsort(used[1], kind="stable")
    out = np.broadcast_to(np.arange(n, n + m, dtype=np.int32), (n, m))[is_open]
    counts = np.r_[0, is_open.sum(axis=1), np.bincount(used[1], minlength=m)]
    heads = np.concatenate([out, used[0][order]])
    graph = csr_array((np.ones(len(heads)), heads, counts.cumsum().astype(np.int32)), (n + m, n + m))
    groups = -connected_components(graph, connection="strong")[1].astype(float)
    return groups[:n], groups[n:]


def _sample(routes: Mask, count: int) -> Mask:
    """About that many of the routes, or all if there are fewer."""
    return routes & (np.random.default_rng(count).random(routes.shape, np.float32) < count / routes.sum())


def _maximum_flow(
    is_open: Mask, source: Vector, target: Vector
) -> tuple[Vector, Vector, Mask, tuple[Indices, Indices]]:
    """What is left at each place when all that can has moved, the stuck rows, and the used routes."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    n, m = is_open.shape
    rows, columns = (index.astype(np.int32) for index in np.nonzero(is_open))
    start, end = n + m, n + m + 1
    tails = np.concatenate([np.full(n, start), rows, n + columns, n + np.arange(m)]).astype(np.int32)
    heads = np.concatenate([np.arange(n), n + columns, rows, np.full(m, end)]).astype(np.int32)
    shipped, unsent, unmet = np.zeros(len(rows)), source, target
    # Whole units resolve nine digits, so each round ships what the last one rounded away.
    for _ in range(3):
        unit = unsent.sum() / UNITS
        amounts = unsent, np.full(len(rows), np.inf), shipped, unmet
        room = np.concatenate([(x / unit).clip(0, 2 * UNITS - 1).astype(np.int32) for x in amounts])
        graph = csr_array((room, (tails, heads)), (end + 1, end + 1))
        flow = maximum_flow(graph, start, end).flow
        shipped += unit * flow[rows, n + columns]
        unsent, unmet = source - np.bincount(rows, shipped, n), target - np.bincount(columns, shipped, m)
        used = rows[shipped > NOTHING], columns[shipped > NOTHING]
        if unsent.sum() <= NOTHING:
            return unsent, unmet, np.zeros(n, dtype=bool), used
    reachable = breadth_first_order(graph - flow > 0, start, return_predecessors=False)
    return unsent, unmet, np.isin(np.arange(n), reachable), used
