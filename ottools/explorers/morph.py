"""The explorer for lesson 00: one cloud carried to another."""

import numpy as np

from ottools import examples
from ottools.explorers.base import Explorer, Values
from ottools.explorers.controls import slider, written
from ottools.scenes import Panel, Scene


class Morph(Explorer):
    """Drag a point along its route, and carry a whole disc to a heart."""

    def __init__(self) -> None:
        self.starts, self.ends = examples.clouds()
        self.destinations = examples.destinations(self.starts, self.ends)
        self.held = [int(self.starts[:, 1].argmax()), 0, int(self.starts[:, 1].argmin())]
        super().__init__({"way": slider("share of the way (%)", 0, 0, 100, 1)})

    def draw(self, values: Values) -> Scene:
        ways, journeys = self.controls["way"].notches, self.destinations - self.starts
        points = self.starts + values["way"] / 100 * journeys
        panel = Panel(720, 290, (-1.1, 4.75), (-1.15, 1.15), equal=True)
        panel.dots(self.starts[:, 0], self.starts[:, 1], "supply", 2, "square", 0.35)
        panel.dots(self.ends[:, 0], self.ends[:, 1], "demand", 2.2, opacity=0.45)
        panel.dots(points[:, 0], points[:, 1], radius=2.8)
        for k in self.held:
            route = self.starts[k] + np.outer(ways, journeys[k]) / 100
            panel.line(route[[0, -1], 0], route[[0, -1], 1], "muted", 1.5, ":")
            panel.dots(points[k, 0], points[k, 1], radius=7)
            panel.handle_along("A point of the cloud", points[k, 0], points[k, 1], "way", ways, route)
        headline = f"{written(values['way'])}% of the way from the disc to the heart"
        return Scene(headline, [panel], "Drag a ringed point to the end of its route.", values["way"] == 100)
