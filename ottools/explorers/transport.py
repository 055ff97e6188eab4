"""Explorers for lessons 00 to 02: plans, and the cheapest of them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ottools import examples
from ottools.explorers.base import Explorer
from ottools.explorers.controls import BY_HAND, accept, power_of_ten, slider
from ottools.plots.illustrations import cloud_destinations
from ottools.plots.panels import Map, Polygon, Table, dot, largest_entry
from ottools.plots.style import DEMAND, INK, MUTED, PLAN, SUPPLY
from ottools.problem import Problem, distances, plan_cost
from ottools.results import amount
from ottools.solvers.exact import exact


class Morph(Explorer):
    """Carry a disc of points along its transport plan to a heart."""

    def __init__(self) -> None:
        self.starts, self.ends = examples.clouds()
        self.destinations = cloud_destinations(self.starts, self.ends)
        super().__init__({"way": slider("share of the way (%)", 0, 0, 100, 1)}, columns=1, height=3.3)

    def prepare(self, figure: Figure) -> None:
        self.axes = figure.subplots()
        self.axes.plot(*self.starts.T, "s", color=SUPPLY, markersize=3, alpha=0.3)
        self.axes.plot(*self.ends.T, "o", color=DEMAND, markersize=3, alpha=0.3)
        self.axes.set(aspect="equal")
        self.axes.set_axis_off()

    def draw(self, values: dict[str, Any]) -> str:
        points = self.starts + values["way"] / 100 * (self.destinations - self.starts)
        self.axes.plot(*points.T, "o", color=PLAN, markersize=3.5)
        return f"{values['way']:.0f}% of the way from the disc to the heart"


class ShipByHand(Explorer):
    """Set the load of every route, and see shortages, the cost, and the best possible cost."""

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem, BY_HAND)
        self.best = exact(*problem.arrays).cost
        self.step = power_of_ten(largest_entry(problem) / 20)
        share = np.outer(problem.source, problem.target) / problem.mass
        start = (
            np.where(problem.cost_matrix < np.inf, np.floor(0.9 * share / self.step + 1e-9), 0) * self.step
        )
        top = np.ceil(largest_entry(problem) / self.step - 1e-9) * self.step
        controls = {
            f"route{i}_{j}": slider(f"{source} → {target}", start[i, j], 0, top, self.step)
            for i, source in enumerate(problem.source_names)
            for j, target in enumerate(problem.target_names)
        }
        super().__init__(controls, columns=len(problem.target) if len(problem.target) <= 4 else 3)

    def prepare(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=[2, 3])
        self.map, self.table = Map(left, self.problem), Table(right, self.problem)
        right.set_title(f"your plan, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        cost_matrix, source, target = self.problem.arrays
        plan = np.reshape(list(values.values()), cost_matrix.shape)
        self.map.show(plan)
        self.table.show(plan, tolerance=1e-6)
        cost = plan_cost(cost_matrix, plan)
        short, over = target - plan.sum(axis=0), plan.sum(axis=1) - source
        worst = np.abs(np.r_[short, over]).max()
        if cost == np.inf:
            return "Not allowed: you are using a forbidden route"
        if worst <= 1e-9 * self.problem.mass:
            verdict = "Feasible"
        elif worst < 0.99 * self.step:
            verdict = "Feasible to within a notch"
        elif short.max() >= 0.99 * self.step:
            verdict = f"Not feasible: {short.clip(0).sum():,g} {self.problem.unit} short"
        else:
            verdict = "Not feasible: see ▲ and ▼"
        scale = max(abs(cost), abs(self.best))
        return (
            f"{verdict}. Cost {amount(cost, scale)}; the best feasible plan costs {amount(self.best, scale)}"
        )


class MoveSite(Explorer):
    """Move one target across the map, and watch the cheapest plan jump. `site` is its index."""

    def __init__(self, problem: Problem, site: int = -1) -> None:
        self.problem, self.site = accept(problem), site
        starts, ends = problem.source_xy, problem.target_xy
        if (
            starts is None
            or ends is None
            or not np.allclose(distances(starts, ends), problem.cost_matrix, 1e-3)
        ):
            raise ValueError("Here the costs must be distances: use ottools.Problem.from_points().")
        if not -len(ends) <= site < len(ends):
            raise ValueError(f"site must be the index of a target, from 0 to {len(ends) - 1}.")
        self.starts, self.ends = starts, ends
        points = np.vstack([starts, ends])
        step = power_of_ten(np.ptp(points, axis=0).max() / 30)
        self.box = step * np.array(
            [np.floor(points.min(axis=0) / step) - 10, np.ceil(points.max(axis=0) / step) + 10]
        )
        name = problem.target_names[site]
        super().__init__(
            {
                axis: slider(f"{axis} of {name}", ends[site, k], self.box[0, k], self.box[1, k], step)
                for k, axis in enumerate("xy")
            },
            height=3.9,
        )

    def prepare(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=[4, 5])
        self.map, self.table = Map(left, self.problem, also_show=self.box), Table(right, self.problem)
        right.set_title(f"the cheapest plan, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        ends = self.ends.copy()
        ends[self.site] = values["x"], values["y"]
        best = exact(distances(self.starts, ends), self.problem.source, self.problem.target)
        self.map.show(best.plan, self.starts, ends)
        self.table.show(best.plan)
        routes = np.count_nonzero(best.plan > 1e-9 * self.problem.mass)
        return f"The cheapest plan uses {routes} routes and costs {amount(best.cost, best.cost, digits=5)}"


class Corners(Explorer):
    """Change two costs of a 2 × 3 problem, and see which corner of its polygon is cheapest."""

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem)
        costs = np.nan_to_num(problem.cost_matrix, posinf=0)
        spread = float(np.ptp(costs)) or 1.0
        step = power_of_ten(spread / 10)
        low, high = step * np.floor(costs.min() / step), step * np.ceil((costs.max() + spread) / step)
        first = problem.source_names[0]
        super().__init__(
            {
                f"cost{j}": slider(f"cost of {first} → {name}", costs[0, j], low, high, step)
                for j, name in enumerate(problem.target_names[:2])
            },
            height=3.9,
        )

    def prepare(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        self.polygon, self.table = Polygon(left, self.problem), Table(right, self.problem)
        left.set_title("all feasible plans, and each corner's cost")
        right.set_title(f"a cheapest plan, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        costs, polygon = self.problem.cost_matrix.copy(), self.polygon
        costs[0, :2] = list(values.values())
        totals = np.array([plan_cost(costs, polygon.plan_at(corner)) for corner in polygon.corners])
        scale = np.abs(totals).max()
        wins = totals <= totals.min() + 1e-12 * scale
        best = polygon.corners[wins]
        polygon.label_corners(
            [amount(total, scale, 3) for total in totals], [INK if w else MUTED for w in wins]
        )
        polygon.axes.fill(*best.T, color=PLAN, linewidth=4, alpha=0.6)
        dot(polygon.axes, *best.T)
        slope = (costs[0] - costs[1])[:2] - (costs[0] - costs[1])[2]
        if len(best) <= 2 < len(totals):
            reach = 0.7 * polygon.margin * slope / np.linalg.norm(slope)
            centre = polygon.corners.mean(axis=0)
            polygon.axes.annotate("", centre - reach, centre + reach, arrowprops={"color": MUTED, "width": 1})
        self.table.show(polygon.plan_at(best[0]))
        cost = amount(totals.min(), scale, 3)
        if len(best) == 1:
            return f"One corner is cheapest, at {cost}"
        return f"A tie: every plan {'on the marked edge ' if len(best) == 2 else ''}costs {cost}"
