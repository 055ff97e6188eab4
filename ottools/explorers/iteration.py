"""Explorers for lessons 06 to 08: Sinkhorn's steps, when to stop them, and where they break."""

from itertools import islice
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ottools.explorers.base import Explorer
from ottools.explorers.controls import accept, choice, cost_unit, counter, round_numbers
from ottools.plots.panels import Map, Table, dot
from ottools.plots.style import ALARM, COST_SHADES, CURVES, MUTED, PLAN, use_log_scale, write
from ottools.problem import Problem, marginal_error
from ottools.textbook import repair_in_logs, scalings


def _half_steps(problem: Problem, regs: list[float], count: int) -> NDArray[np.float64]:
    """The plans of `textbook.half_steps`, indexed by λ and half-step. Logarithms suit any costs."""
    with np.errstate(all="ignore"):
        log_kernels = -problem.cost_matrix / np.reshape(regs, (-1, 1, 1))
        goals, start = (np.log(problem.source), np.log(problem.target)), np.zeros_like(log_kernels[:, 0])
    plans = [log_kernels]
    for log_u, *log_vs in islice(scalings(log_kernels, *goals, start, repair_in_logs), count // 2):
        plans += [log_kernels + log_u[..., None] + log_v[:, None] for log_v in log_vs]
    return np.exp(np.stack(plans, axis=1).clip(max=600))


class HalfSteps(Explorer):
    """Play Sinkhorn's row and column repairs, one at a time."""

    LAST = 40

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem)
        unit = cost_unit(problem)
        regs = round_numbers(0.05 * unit, 5 * unit)
        self.plans = dict(zip(regs, _half_steps(problem, regs, self.LAST), strict=True))
        controls = {"step": counter("half-step", self.LAST, value=1), "reg": choice("λ", regs, near=unit)}
        super().__init__(controls, height=3.4, play="step")

    def prepare(self, figure: Figure) -> None:
        left, middle, self.curve = figure.subplots(1, 3, width_ratios=[2.7, 5.2, 2.1])
        self.map, self.table = Map(left, self.problem), Table(middle, self.problem)
        middle.set_title(f"the plan, in {self.problem.unit}")
        self.curve.set(xlim=(0, self.LAST), ylim=(1e-12, 3), xlabel="half-step", title="marginal error")
        use_log_scale(self.curve, "y")

    def draw(self, values: dict[str, Any]) -> str:
        step = values["step"]
        plans = self.plans[values["reg"]]
        errors = marginal_error(plans, self.problem.source, self.problem.target).clip(1e-300)
        self.map.show(plans[step])
        self.table.show(plans[step])
        self.curve.plot(errors, color="#CCCCCC")
        self.curve.plot(errors[: step + 1], color=PLAN)
        dot(self.curve, step, errors[step].clip(1e-12, 3), size=9)
        done = "the kernel" if step == 0 else "rows repaired" if step % 2 else "columns repaired"
        return f"Half-step {step}: {done}. The marginal error is {errors[step].round(16):.2g}"


class StoppingRules(Explorer):
    """Stop when the plan moves little, or when the marginals fit, and compare what each rule returns."""

    LAST = 3000
    RULES = ("plan's movement", "marginal error")

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem)
        unit = cost_unit(problem)
        regs = round_numbers(0.03 * unit, unit)
        self.plans = dict(zip(regs, _half_steps(problem, regs, 2 * self.LAST)[:, ::2], strict=True))
        self.measures = {
            reg: (
                np.abs(np.diff(plans, axis=0)).max(axis=(1, 2)) / problem.mass,
                marginal_error(plans[1:], problem.source, problem.target),
            )
            for reg, plans in self.plans.items()
        }
        thresholds = [1e-6, 1e-5, 1e-4, 1e-3, 1e-2]
        controls = {"reg": choice("λ", regs, near=0.05 * unit), "tol": choice("threshold", thresholds, 1e-4)}
        super().__init__(controls, height=3.7)

    def prepare(self, figure: Figure) -> None:
        self.curve, right = figure.subplots(1, 2, width_ratios=[4, 5])
        for rule, (colour, dashes) in zip(self.RULES, CURVES, strict=False):
            self.curve.plot([], [], dashes, color=colour, label=rule)
        self.curve.set(xlim=(0.9, self.LAST), ylim=(1e-8, 3), xlabel="iteration", ylabel="share of the mass")
        use_log_scale(self.curve, "xy")
        self.curve.legend(loc="lower center", bbox_to_anchor=(0.45, 1), ncols=2, columnspacing=1)
        self.table = Table(right, self.problem)
        right.set_title(f"what the movement rule returns, in {self.problem.unit}")

    def draw(self, values: dict[str, Any]) -> str:
        reg, tol = values["reg"], values["tol"]
        self.curve.plot([0.9, self.LAST], [tol, tol], color=MUTED, linewidth=1)
        stops = []
        for measure, (colour, dashes) in zip(self.measures[reg], CURVES, strict=False):
            self.curve.plot(np.arange(1, self.LAST + 1), measure.clip(1e-12), dashes, color=colour)
            below = np.flatnonzero(measure < tol)[:1]
            dot(self.curve, below + 1, measure[below].clip(1e-8), colour)
            stops.append(int(below[0]) + 1 if below.size else None)
        self.table.show(self.plans[reg][stops[0] or self.LAST])
        early, late = (f"stops at iteration {k:,}" if k else f"runs past {self.LAST:,}" for k in stops)
        return f"The movement rule {early}; the marginal rule {late}"


class DyingKernel(Explorer):
    """Lower λ, and watch the kernel's entries turn to 0 in float32 and then in float64."""

    ITERATIONS = 100
    TYPES: tuple[Any, ...] = (np.float32, np.float64)

    def __init__(self, problem: Problem) -> None:
        self.problem = accept(problem)
        unit = cost_unit(problem)
        control = choice("λ", round_numbers(1e-3 * unit, unit), near=0.05 * unit)
        super().__init__({"reg": control}, columns=1, height=3.3)

    def prepare(self, figure: Figure) -> None:
        self.tables = [Table(axes, self.problem, margins=False) for axes in figure.subplots(1, 2)]
        for table, dtype in zip(self.tables, self.TYPES, strict=True):
            table.axes.set_title(f"K = exp(−C/λ) in {dtype.__name__}")
            table.axes.set_ylim(1.25 * len(self.problem.source) - 0.5, -0.5)

    def draw(self, values: dict[str, Any]) -> str:
        n, m = self.problem.cost_matrix.shape
        dead = []
        for table, dtype in zip(self.tables, self.TYPES, strict=True):
            with np.errstate(all="ignore"):
                kernel = np.exp((-self.problem.cost_matrix / values["reg"]).astype(dtype))
                used_up = np.log(kernel.astype(float)) / np.log(float(np.finfo(dtype).smallest_subnormal))
                failure = self._first_failure(kernel)
            colours = COST_SHADES(used_up.clip(0, 1).ravel())
            colours[kernel.ravel() == 0] = to_rgba(ALARM)
            table.paint(colours, [f"{entry:.1e}" if entry else "0" for entry in kernel.flat])
            dead.append(np.count_nonzero((kernel == 0) & (self.problem.cost_matrix < np.inf)))
            outcome = "no NaN, but a route is lost" if dead[-1] else "all is well"
            if failure:
                outcome = f"inf or NaN in iteration {failure}"
            write(
                table.axes,
                [((m - 1) / 2, 1.14 * n - 0.5)],
                [outcome],
                ALARM if failure or dead[-1] else PLAN,
            )
        return (
            f"At λ = {values['reg']:g}, float32 has lost {dead[0]} of {n * m} entries, and float64 {dead[1]}"
        )

    def _first_failure(self, kernel: NDArray[Any]) -> int | None:
        source, target = self.problem.source.astype(kernel.dtype), self.problem.target.astype(kernel.dtype)
        steps = islice(scalings(kernel, source, target, np.ones_like(target)), self.ITERATIONS)
        for iteration, (u, _, v) in enumerate(steps, 1):
            if not (np.isfinite(u).all() and np.isfinite(v).all()):
                return iteration
        return None
