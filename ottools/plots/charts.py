"""Pictures of any problem, plan or curve."""

from collections.abc import Mapping

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from ottools import tables
from ottools.plots.panels import Map, Table, check_drawable, finite_size
from ottools.plots.style import COST_SHADES, CURVES, Picture, new_figure, settle, styled, use_log_scale
from ottools.problem import Matrix, Problem, default_names, plan_cost
from ottools.results import amount


def plan(plan: ArrayLike, problem: Problem, title: str | None = None) -> Picture:
    """A plan on the map, and as a table with its row and column sums."""
    plan = _matrix_for(plan, problem)
    cost = plan_cost(problem.cost_matrix, plan)
    with styled():
        figure = new_figure(3.5, title or f"This plan costs {amount(cost, abs(cost))}")
        left, right = figure.subplots(1, 2, width_ratios=[2, 3])
        panels = Map(left, problem), Table(right, problem)
        right.set_title(f"the plan, in {problem.unit}")
        settle(figure)
        for panel in panels:
            panel.show(plan)
        return Picture(figure, "The plan's routes on a map, and its table with row and column sums.")


def plans(plans: Mapping[str, ArrayLike], problem: Problem, title: str) -> Picture:
    """Several plans side by side, on one colour scale. The keys are their captions."""
    matrices = [_matrix_for(plan, problem) for plan in plans.values()]
    with styled():
        figure = new_figure(2.7, title)
        row = figure.subplots(1, len(plans), squeeze=False)[0]
        tables = [Table(axes, problem, margins=False) for axes in row]
        for axes, caption in zip(row, plans, strict=True):
            axes.set_title(caption)
        figure.supxlabel(f"in {problem.unit}", fontsize=10)
        settle(figure)
        for table, matrix in zip(tables, matrices, strict=True):
            table.show(matrix)
        return Picture(figure, f"Tables of {len(plans)} plans: {'; '.join(plans)}.")


def costs(problem: Problem, title: str = "What one unit costs on each route") -> Picture:
    """The places on the map, and the cost matrix."""
    check_drawable(problem)
    matrix = problem.cost_matrix
    with styled():
        figure = new_figure(3.2, title)
        left, right = figure.subplots(1, 2, width_ratios=[2, 3])
        places, table = Map(left, problem), Table(right, problem, margins=False)
        right.set_title("the cost matrix")
        settle(figure)
        for i, j in np.argwhere(matrix < np.inf):
            left.plot(*np.transpose([places.starts[i], places.ends[j]]), color="#CCCCCC", linewidth=0.8)
        places.show(np.zeros_like(matrix))
        table.fill(matrix / (finite_size(matrix) or 1), [f"{cost:.5g}" for cost in matrix.flat], COST_SHADES)
        return Picture(figure, "A map of the sources and targets, and a table of the costs between them.")


def curves(
    x: ArrayLike, curves: Mapping[str, ArrayLike], title: str, xlabel: str, ylabel: str, log: str = ""
) -> Picture:
    """Named curves over one `x`. `log` is "x", "y" or "xy" for logarithmic axes."""
    x = np.asarray(x)
    with styled():
        figure = new_figure(3.5, title, width=7.6)
        axes = figure.subplots()
        for k, (name, y) in enumerate(curves.items()):
            colour, dashes = CURVES[k % len(CURVES)]
            axes.plot(x, y, dashes, color=colour, label=name, marker="o" * (len(x) <= 25), markersize=5)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        if x.dtype.kind == "i":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        use_log_scale(axes, log)
        axes.grid(color="#E8E8E8")
        if len(curves) > 1:
            axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        return Picture(figure, f"A graph of {ylabel} against {xlabel}: {'; '.join(curves)}.")


def _matrix_for(values: ArrayLike, problem: Problem) -> Matrix:
    check_drawable(problem)
    for axis, side, names in ((0, "source", problem.source_names), (1, "target", problem.target_names)):
        if names != default_names(len(names), side) or set(names) == set(tables.labels(values, axis) or ()):
            values = tables.in_order(values, "the plan", names, "the problem's names", axis)
    matrix = np.asarray(values, dtype=float)
    if matrix.shape != problem.cost_matrix.shape:
        raise ValueError(f"The plan has shape {matrix.shape}, but the problem {problem.cost_matrix.shape}.")
    return matrix
