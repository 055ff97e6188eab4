"""Lesson 21's map. Places are tables with the columns latitude, longitude and pallets."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke

from ottools.plots.style import DEMAND, MUTED, PLAN, SUPPLY, Picture, new_figure, styled
from ottools.problem import Matrix, Problem, Vector
from ottools.scenes.graph import span_of


def rent_map(depots: Any, cities: Any, plan: Matrix, g: Vector, title: str, winner: Any = None) -> Picture:
    """The routes, over the rent of a new depot at each place. It names large cities, and `winner`."""
    starts, ends = (table[["longitude", "latitude"]].to_numpy(float) for table in (depots, cities))
    across, up = (span_of(values) for values in np.vstack([starts, ends]).T)
    east, north = np.meshgrid(np.linspace(*across, 200), np.linspace(*up, 110).clip(-90, 90))
    orders, rents = cities["pallets"].to_numpy(float), []
    for sites in np.dstack([north, east]):
        costs = Problem.from_lat_lon(sites, ends[:, ::-1], np.ones(len(sites)), orders).cost_matrix
        rents.append((g - costs)[:, orders > 0].max(axis=1).clip(0))
    with styled():
        figure = new_figure(5.0, title)
        axes = figure.subplots()
        shades = LinearSegmentedColormap.from_list("", ["white", "#FFF0B3", "#FFC48C", "#F293B0", "#B58BDB"])
        bands = axes.contourf(east, north, rents, 10, cmap=shades)
        figure.colorbar(bands, shrink=0.75, pad=0.01, label="rent of a new depot, in km")
        i, j = np.nonzero(plan)
        widths = 0.6 + 3 * plan[i, j] / plan.max()
        axes.add_collection(
            LineCollection([*np.stack([starts[i], ends[j]], 1)], linewidths=widths, color=PLAN)
        )
        sizes = 4 + 120 * orders / orders.max()
        axes.scatter(ends[:, 0], ends[:, 1], sizes, DEMAND, linewidths=0, zorder=3, label="city")
        is_empty = np.isclose(plan.sum(axis=1), depots["pallets"])
        for chosen, fill, name in ((is_empty, SUPPLY, "sends all"), (~is_empty, "white", "has stock left")):
            x, y = starts[chosen].T
            axes.scatter(x, y, 24, fill, marker="s", edgecolors=SUPPLY, zorder=4, label=f"depot that {name}")
        named = [(f"{winner}\nshould grow", at, True) for at in starts[depots.index == winner][:1]]
        for k in np.argsort(-orders):  # the largest cities, unless a name would touch another
            if len(named) < 6 and all(np.hypot(*(ends[k] - at)) > np.ptp(across) / 8 for _, at, _ in named):
                named.append((str(cities.index[k]), ends[k], False))
        for name, at, is_winner in named:
            halo = [withStroke(linewidth=2.5, foreground="white")]
            place = _clear_spot(at, np.vstack([starts, ends]), np.array([across, up]))
            leader = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.6, "shrinkA": 0}
            label = axes.annotate(name, at, place, arrowprops=leader)
            label.set(ha="center", va="center", size=9, zorder=5, path_effects=halo)
            if is_winner:
                label.set(size=10, weight="bold", color=SUPPLY)
                axes.scatter(at[0], at[1], 220, SUPPLY, marker="*", edgecolors="white", zorder=6)
        axes.set_aspect(1 / np.cos(np.radians(north.mean())))
        axes.set_anchor("C")
        axes.set_axis_off()
        figure.legend(loc="outside lower center", ncols=3)
        return Picture(figure, "A map of depots, cities and routes, shaded by the rent of a new depot.")


def _clear_spot(city: Vector, places: Matrix, spans: Matrix) -> Any:
    """Of a ring of spots round a city, the one where a name is furthest from the places and from the edge."""
    name = np.ptp(spans, axis=1) * [0.06, 0.03]  # half its width and height, with a margin
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    spots = city + name * [1.6, 3] * np.c_[np.cos(angles), np.sin(angles)]
    to_places = (abs(spots[:, None] - places) / name).max(axis=2).min(axis=1)
    to_edges = (np.minimum(spots - spans[:, 0], spans[:, 1] - spots) / name).min(axis=1)
    return tuple(spots[np.minimum(to_places, to_edges).argmax()])
