"""Explorers for lesson 03: prices that prove a plan best."""

from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from ottools.explorers.base import Explorer
from ottools.explorers.controls import BY_HAND, accept, places, power_of_ten, slider
from ottools.plots.panels import Table, dot
from ottools.plots.style import ALARM, INK, MUTED, PLAN
from ottools.problem import Problem
from ottools.results import amount
from ottools.solvers.exact import exact


class SetPrices(Explorer):
    """Raise the haulier's prices until her income meets the cost of the cheapest plan."""

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem, BY_HAND)
        self.best = exact(*problem.arrays)
        reach = np.abs(self.best.f).max() + np.abs(self.best.g).max() or 1.0
        self.step = 5 * power_of_ten(reach / 30)
        self.reach = self.step * np.ceil(reach / self.step + 1)
        controls = {
            key: slider(label, 0, -self.reach, self.reach, self.step, colour)
            for key, label, colour in places(problem, "fg")
        }
        super().__init__(controls, columns=3, height=3.3)

    def prepare(self, figure: Figure) -> None:
        left, self.gauge = figure.subplots(1, 2, width_ratios=[3, 2])
        self.table = Table(left, self.problem, margins=False)
        left.set_title("slack of each route: cost − f − g")
        span = 0.35 * abs(self.best.cost) or self.reach * self.problem.mass
        limits = min(0, self.best.cost) - span / 3, max(0, self.best.cost) + span
        self.gauge.axhline(self.best.cost, color=INK, linestyle="--", label="cost of the cheapest plan")
        self.gauge.axhline(0, color=MUTED, linewidth=0.8)
        self.gauge.set(xlim=(-1, 1), ylim=limits, xticks=[], ylabel="money", title="the haulier's income")
        self.gauge.legend(loc="upper center", bbox_to_anchor=(0.5, 0))

    def draw(self, values: dict[str, Any]) -> str:
        cost_matrix, source, target = self.problem.arrays
        f, g = np.split(np.array(list(values.values())), [len(source)])
        slack = cost_matrix - f[:, None] - g
        tight = np.abs(slack) < 1e-6 * self.step
        broken = (slack < 0) & ~tight
        texts = np.where(tight, "0 (tight)", np.char.mod("%.5g", slack))
        colours = np.where(tight, PLAN, np.where(broken, ALARM, "#EEEEEE"))
        self.table.paint(to_rgba_array(colours.ravel()), texts.ravel().tolist())
        income = f @ source + g @ target
        self.gauge.fill(
            [-0.4, 0.4, 0.4, -0.4], [0, 0, income, income], ALARM if broken.any() else PLAN, alpha=0.8
        )
        scale = max(abs(income), abs(self.best.cost))
        earns, gap = f"Income {amount(income, scale)}", self.best.cost - income
        if broken.any():
            return f"{earns}, but not acceptable: the slack is negative on {broken.sum()} of the routes"
        if gap <= 1e-9 * scale:
            return f"{earns}. The gap is closed: no plan can cost less"
        return f"{earns}, and the prices are acceptable. The gap is {amount(gap, scale)}"


class Multiplier(Explorer):
    """Set the price at which two kilns, left to themselves, make exactly 3 tonnes."""

    def __init__(self) -> None:
        super().__init__({"price": slider("price μ", 2, 0, 7, 0.1)}, columns=1, height=3.8)

    def prepare(self, figure: Figure) -> None:
        self.plane, self.bound = figure.subplots(1, 2)
        x, y = np.meshgrid(np.linspace(0, 3.8, 80), np.linspace(0, 3.2, 80))
        levels = self.plane.contour(x, y, x**2 + 2 * y**2, [1, 3, 6, 12], colors=MUTED, linewidths=0.8)
        self.plane.clabel(levels, fmt="%g", fontsize=9, manual=[(0.2, (z / 2) ** 0.5) for z in levels.levels])
        self.plane.plot([0, 3], [3, 0], "--", color=INK, label="x + y = 3")
        self.plane.set(
            xlabel="x (tonnes)", ylabel="y (tonnes)", aspect="equal", title="curves of equal fuel bill"
        )
        self.plane.legend(loc="upper right")
        prices = np.linspace(0, 7, 100)
        self.bound.plot(prices, self._least_lagrangian(prices), color=PLAN, label="least value of L")
        self.bound.axhline(6, linestyle="--", color=INK, label="best bill with x + y = 3")
        self.bound.set(xlabel="price μ", ylabel="money", ylim=(0, 7), title="each price gives a lower bound")
        self.bound.legend(loc="lower center", bbox_to_anchor=(0.6, 0))

    @staticmethod
    def _least_lagrangian(price: Any) -> Any:
        x, y = price / 2, price / 4
        return x**2 + 2 * y**2 - price * (x + y - 3)

    def draw(self, values: dict[str, Any]) -> str:
        price = values["price"]
        x, y = price / 2, price / 4
        dot(self.plane, x, y)
        dot(self.bound, price, self._least_lagrangian(price))
        verdict = "exactly the order" if abs(x + y - 3) < 1e-9 else "too little" if x + y < 3 else "too much"
        return f"At μ = {price:.1f} the kilns make {x:.4g} + {y:.4g} = {x + y:.4g} tonnes: {verdict}"
