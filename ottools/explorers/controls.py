"""Sliders that look alike, with ranges that suit the problem at hand."""

from collections.abc import Sequence
from typing import Any

import ipywidgets as widgets
import numpy as np

from ottools.plots.panels import MAX_PLACES, check_drawable
from ottools.plots.style import DEMAND, SUPPLY
from ottools.problem import Problem, check_problem
from ottools.solvers.reduction import reduce

BY_HAND = 6  # places on each side, for explorers with a slider for each place or route


def _look(label: str, colour: str | None = None) -> dict[str, Any]:
    style = {"description_width": "initial", "handle_color": colour}
    return {"description": label, "style": style, "layout": {"width": "auto"}}


def slider(label: str, value: float, low: float, high: float, step: float, colour: str | None = None) -> Any:
    decimals = max(0, -int(np.floor(np.log10(step))))
    readout = f".{decimals}f" if decimals < 6 else ".3g"
    return widgets.FloatSlider(
        value, min=low, max=high, step=step, readout_format=readout, **_look(label, colour)
    )


def log_slider(label: str, low: float, high: float, colour: str) -> Any:
    """From 10**low to 10**high, starting at 1."""
    return widgets.FloatLogSlider(
        1, min=low, max=high, step=0.01, readout_format=".3g", **_look(label, colour)
    )


def counter(label: str, last: int, value: int = 0) -> Any:
    return widgets.IntSlider(value, min=0, max=last, **_look(label))


def choice(label: str, options: Sequence[float], near: float) -> Any:
    value = min(options, key=lambda option: abs(np.log(option / near)))
    return widgets.SelectionSlider(options=[(f"{x:g}", x) for x in options], value=value, **_look(label))


def round_numbers(low: float, high: float) -> list[float]:
    """1, 1.5, 2, 3, 5, 7, 10, 15 and so on, between `low` and `high`."""
    powers = range(int(np.floor(np.log10(low))), int(np.ceil(np.log10(high))) + 1)
    numbers = [float(f"{digits}e{power}") for power in powers for digits in (1, 1.5, 2, 3, 5, 7)]
    return [number for number in numbers if 0.999 * low <= number <= 1.001 * high]


def power_of_ten(size: float) -> float:
    """The largest power of ten that is not above `size`, or 1 for a size of 0."""
    return float(10.0 ** np.floor(np.log10((size or 1) * (1 + 1e-9))))


def cost_unit(problem: Problem) -> float:
    """A round number as large as the cost differences that matter. It sets the range of λ."""
    return power_of_ten(float(reduce(check_problem(*problem.arrays)).spread))


def places(problem: Problem, symbols: str) -> list[tuple[str, str, str]]:
    """A key, a label and a colour for each source's slider, and then for each target's."""
    sides = zip(symbols, (problem.source_names, problem.target_names), (SUPPLY, DEMAND), strict=True)
    return [
        (f"{symbol}{k}", f"{symbol} at {name}", colour)
        for symbol, names, colour in sides
        for k, name in enumerate(names)
    ]


def accept(problem: Problem, limit: int = MAX_PLACES) -> Problem:
    """The problem, once we know that it can be drawn and has a feasible plan."""
    check_drawable(problem, limit)
    reduce(check_problem(*problem.arrays))
    return problem
