"""A plan that is too large for a table: its busiest routes, and how much of its stock each source sends."""

import numpy as np

from ottools.problem import Matrix, Problem
from ottools.scenes.graph import draw_key
from ottools.scenes.map import KEY
from ottools.scenes.panel import Panel, encoded
from ottools.scenes.style import PALETTE, shortened
from ottools.scenes.table import short

NAMED = 60  # the most rows that get their names
ROUTES = 1500  # the most that a map draws
TOP, ROW = 58, 14  # pixels above the rows, and for each


def overview(plan: Matrix, problem: Problem) -> list[Panel]:
    """The routes on a map if the problem has one, and as a shaded matrix otherwise; and the sources' bars."""
    plan, height = np.nan_to_num(plan, posinf=0).clip(0), TOP + 26 + ROW * min(max(len(plan), 26), NAMED)
    if problem.source_xy is None or problem.target_xy is None:
        return [_stock(plan, problem, height), _matrix(plan, height)]
    return [_stock(plan, problem, height), _map(plan, problem.source_xy, problem.target_xy, height)]


def _stock(plan: Matrix, problem: Problem, height: float) -> Panel:
    sent, count = plan.sum(axis=1), len(plan)
    span, rows = (0, max(sent.max(), problem.source.max())), (count - 0.5, -0.5)
    panel = Panel(
        300, height, span, rows, f"what each source sends, in {problem.unit}", (128, TOP - 24, 52, 26)
    )
    draw_key(panel, [[("sent", "supply", "square"), ("its supply", "faint", "square")]])
    edges = np.repeat(np.arange(count + 1) - 0.5, 2)
    if count > NAMED:
        for amounts, colour in ((problem.source, "faint"), (sent, "supply")):
            panel.area(np.r_[0, amounts.repeat(2), 0], edges, colour)
        panel.text(0, count / 2, f"{count:,} sources", shift=(-8, 0), anchor="end", size=12)
        panel.text(span[1], count - 0.5, short(span[1], span[1]), shift=(0, 12), size=12)
        return panel
    for i, name in enumerate(problem.source_names):
        for end, colour in ((problem.source[i], "faint"), (sent[i], "supply")):
            panel.box((0, end), (i - 0.38, i + 0.38), colour)
        panel.text(0, i, shortened(name, 104, 11), shift=(-6, 0), anchor="end", size=11)
        panel.label(2, panel.y(i), str(i + 1), "muted", 10, anchor="start")
        panel.text(span[1], i, short(sent[i], span[1]), shift=(48, 0), anchor="end", size=11, room=46)
    return panel


def _matrix(plan: Matrix, height: float) -> Panel:
    """A column shows where a target's goods come from. Those with one main source stand together."""
    (n, m), received = plan.shape, plan.sum(axis=0)
    shades = (plan / np.where(received > 0, received, 1))[:, np.argsort(plan.argmax(axis=0), kind="stable")]
    for axis, length in enumerate(shades.shape):  # no more than a screen can show, and no route is lost
        shades = np.maximum.reduceat(shades, np.arange(0, length, -(-length // 600)), axis)
    green = np.frombuffer(bytes.fromhex(PALETTE["plan"][0][1:]), np.uint8)
    pixels = 255 - (0.05 + 0.95 * shades / (shades.max() or 1))[..., None] * (255 - green)
    panel = Panel(600, height, (0, m), (n, 0), "where each target's goods come from", (4, TOP - 24, 4, 26))
    draw_key(panel, [[(f"{shades.max():.0%} of a target's goods; paler is less", "plan", "square")]])
    panel.image((0, m), (0, n), encoded(pixels.round().astype(np.uint8)), smooth=False)
    panel.text(m / 2, n, f"{m:,} targets, in the order of their main sources", shift=(0, 14), size=12.5)
    return panel


def _map(plan: Matrix, starts: Matrix, ends: Matrix, height: float) -> Panel:
    least = max(
        np.partition(plan, -min(ROUTES, plan.size), axis=None)[-min(ROUTES, plan.size)], 1e-4 * plan.max()
    )
    routes = np.argwhere((plan >= least) & (plan > 0))[:ROUTES]
    share = plan[tuple(routes.T)].sum() / (plan.sum() or 1)
    title = f"{len(routes):,} routes" + f", which carry {share:.0%} of the goods" * bool(share < 0.995)
    points = np.vstack([starts, ends])
    low, high = points.min(axis=0), points.max(axis=0)
    panel = Panel(600, height, (low[0], high[0]), (low[1], high[1]), title, (12, 34, 12, 12), equal=True)
    draw_key(panel, KEY)
    busiest = plan.max()
    for i, j in routes:
        route = np.array([starts[i], ends[j]])
        panel.line(route[:, 0], route[:, 1], width=0.5 + 4 * plan[i, j] / busiest, opacity=0.7)
    panel.dots(ends[:, 0], ends[:, 1], "demand", 2.4)
    panel.dots(starts[:, 0], starts[:, 1], "supply", 7 if len(starts) <= NAMED else 2.4, "square")
    for i, (x, y) in enumerate(starts if len(starts) <= NAMED else ()):
        panel.text(x, y, str(i + 1), "paper", size=9.5, bold=True)
    return panel
