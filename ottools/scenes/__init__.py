"""Pictures as plain data, laid out once with NumPy alone. A browser and matplotlib both paint them.

A `Scene` is a headline above a row of panels. `Panel` draws lines, dots, boxes, text, pixels and handles in
the coordinates of your data, and `Graph`, `Bars`, `Map`, `Table` and `Polygon` know their subjects.
A colour is "#rrggbb", or a name that follows the theme: supply, demand, plan, alarm, violet, ink, muted,
faint or paper.
"""

from ottools.scenes.bars import Bars
from ottools.scenes.graph import Graph
from ottools.scenes.map import Map
from ottools.scenes.panel import Panel, Scene
from ottools.scenes.polygon import Polygon
from ottools.scenes.table import Table

__all__ = ["Bars", "Graph", "Map", "Panel", "Polygon", "Scene", "Table"]
