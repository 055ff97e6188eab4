"""Pictures that one lesson needs for one point."""

import numpy as np
from scipy.special import xlogy

from ottools import examples
from ottools.plots.style import DEMAND, INK, MUTED, PLAN, SUPPLY, Picture, new_figure, styled


def two_clouds() -> Picture:
    """Lesson 00: a disc of points matched to a heart."""
    starts, ends = examples.clouds()
    routes = np.stack([starts, examples.destinations(starts, ends)])[:, ::4]
    with styled():
        figure = new_figure(3.9, "Which point should go where, if we want to move as little as we can?")
        axes = figure.subplots()
        axes.plot(routes[..., 0], routes[..., 1], color=PLAN, linewidth=0.7, alpha=0.5)
        axes.plot([], [], color=PLAN, linewidth=1, label="every fourth route")
        axes.plot(*starts.T, "s", color=SUPPLY, markersize=3.5, label="what we have")
        axes.plot(*ends.T, "o", color=DEMAND, markersize=3.5, label="what we want")
        axes.set(aspect="equal")
        axes.set_axis_off()
        figure.legend(loc="outside lower center", ncols=3)
        return Picture(figure, "A disc of 300 blue points, joined by lines to 300 orange points on a heart.")


def chords() -> Picture:
    """Lesson 04: a chord lies on a straight line, and above x log x."""
    x, ends = np.linspace(0, 2, 400), np.array([0.1, 1.7])
    panels = {"a cost, 0.5 x: the chord lies on it": lambda x: 0.5 * x}
    panels["x log x: the chord lies above it"] = lambda x: xlogy(x, x)
    with styled():
        figure = new_figure(3.4, "On x log x, the value at the average is below the average of the values")
        for axes, (caption, curve) in zip(figure.subplots(1, 2, sharey=True), panels.items(), strict=True):
            axes.axhline(0, color="#DDDDDD", linewidth=1)
            axes.plot(x, curve(x), color=PLAN, linewidth=3, label="the function")
            axes.plot(ends, curve(ends), "o--", color=INK, linewidth=1.5, label="a chord")
            axes.plot([ends.mean()] * 2, [curve(ends.mean()), curve(ends).mean()], ":", color=MUTED)
            axes.plot(ends.mean(), curve(ends.mean()), "D", color=PLAN, markersize=9, label="at the average")
            axes.set(title=caption, xlabel="amount x", xticks=[0, 0.5, 1, 1.5, 2])
        figure.axes[0].set_ylabel("value")
        figure.axes[0].legend(loc="upper left")
        return Picture(figure, "Two graphs, each with a chord between x = 0.1 and x = 1.7.")
