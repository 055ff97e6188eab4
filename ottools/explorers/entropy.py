"""Explorers for lessons 04 and 05: what λ does, and the form of the entropic optimum."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ottools.explorers.base import Explorer
from ottools.explorers.controls import BY_HAND, accept, choice, cost_unit, log_slider, places, round_numbers
from ottools.plots.panels import Map, Polygon, Table, dot
from ottools.plots.style import INK, PLAN, use_log_scale
from ottools.problem import Problem
from ottools.results import amount
from ottools.solvers.entropic import sinkhorn
from ottools.solvers.exact import exact


class _Dial(Explorer):
    """An explorer whose one control is λ, from `lowest` to 100 cost units."""

    def __init__(self, problem: Problem, lowest: float, height: float) -> None:
        self.problem = accept(problem)
        self.best = exact(*problem.arrays)
        unit = cost_unit(problem)
        self.results = {
            reg: sinkhorn(*problem.arrays, reg) for reg in round_numbers(lowest * unit, 100 * unit)
        }
        super().__init__({"reg": choice("λ", list(self.results), near=unit)}, columns=1, height=height)

    def _compare(self, reg: float) -> str:
        costs = self.results[reg].cost, self.best.cost
        cost, best = (amount(value, max(map(abs, costs)), 6) for value in costs)
        return f"At λ = {reg:g} the plan costs {cost}; the cheapest costs {best}"


class RegDial(_Dial):
    """Turn λ, and watch the entropic plan go from the cheapest plan to the independent one."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, lowest=1e-4, height=3.3)

    def prepare(self, figure: Figure) -> None:
        left, middle, self.curve = figure.subplots(1, 3, width_ratios=[4, 4, 3.6])
        self.map, self.table = Map(left, self.problem), Table(middle, self.problem, margins=False)
        middle.set_title(f"the plan, in {self.problem.unit}")
        self.curve.plot(list(self.results), [result.cost for result in self.results.values()], color=PLAN)
        self.curve.axhline(self.best.cost, linestyle="--", color=INK, linewidth=1, label="cheapest")
        self.curve.set(xlabel="λ", ylabel="cost ⟨C, P⟩")
        use_log_scale(self.curve, "x")
        self.curve.set_xticks(list(self.results)[::12])
        self.curve.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)

    def draw(self, values: dict[str, Any]) -> str:
        result = self.results[values["reg"]]
        self.map.show(result.plan)
        self.table.show(result.plan)
        dot(self.curve, values["reg"], result.cost)
        return self._compare(values["reg"])


class EntropicPath(_Dial):
    """Turn λ for a 2 × 3 problem, and follow the entropic plan through the polygon of all plans."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem, lowest=1e-2, height=3.9)

    def prepare(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2)
        self.polygon, self.table = Polygon(left, self.problem), Table(right, self.problem)
        left.plot(*np.array([result.plan[0, :2] for result in self.results.values()]).T, color=PLAN)
        independent = self.problem.source[0] * self.problem.target[:2] / self.problem.mass
        left.plot(*self.best.plan[0, :2], "*", color=INK, markersize=16, label="cheapest plan")
        left.plot(*independent, "D", color=INK, markersize=8, label="independent plan")
        left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, handletextpad=0, borderaxespad=0)
        right.set_title(f"the plan, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        plan = self.results[values["reg"]].plan
        dot(self.polygon.axes, *plan[0, :2])
        self.table.show(plan)
        return self._compare(values["reg"])


class ScaleByHand(Explorer):
    """Scale the kernel's rows and columns until the sums fit. By default `reg` suits the costs."""

    CLOSE = 0.03  # a notch of a slider is 2.3%, so every sum can be brought this close

    def __init__(self, problem: Problem, reg: float | None = None) -> None:
        self.problem = accept(problem, BY_HAND)
        self.reg = cost_unit(problem) if reg is None else reg
        answer = sinkhorn(*problem.arrays, self.reg)
        log_u, log_v = (prices[prices > -np.inf] / (self.reg * np.log(10)) for prices in (answer.f, answer.g))
        shift = (log_u.mean() - log_v.mean()) / 2
        needed = np.r_[log_u - shift, log_v + shift, 0]
        if np.abs(needed).max() > 100:
            raise ValueError(
                f"At reg = {self.reg:g} the scalings are too extreme for sliders. Pass a larger reg."
            )
        low, high = np.floor(needed.min()) - 1, np.ceil(needed.max()) + 1
        self.kernel = np.exp(-problem.cost_matrix / self.reg)
        controls = {key: log_slider(label, low, high, colour) for key, label, colour in places(problem, "uv")}
        super().__init__(controls, columns=3, height=3.3)

    def prepare(self, figure: Figure) -> None:
        left, right = figure.subplots(1, 2, width_ratios=[2, 3])
        self.map, self.table = Map(left, self.problem), Table(right, self.problem)
        right.set_title(f"diag(u) K diag(v) at λ = {self.reg:g}, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        _, source, target = self.problem.arrays
        u, v = np.split(np.array(list(values.values())), [len(source)])
        plan = u[:, None] * self.kernel * v
        self.map.show(plan)
        fitting = self.table.show(plan, tolerance=self.CLOSE)
        if fitting == len(values):
            return f"All sums fit to within {self.CLOSE:.0%}: you have all but found the entropic plan"
        return f"{fitting} of the {len(values)} sums fit to within {self.CLOSE:.0%}"
