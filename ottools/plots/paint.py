"""Paint a scene with matplotlib, as the browser paints it."""

import io
from base64 import b64decode
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.image import imread
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from ottools.plots.style import Picture, styled
from ottools.scenes import Scene
from ottools.scenes.style import PALETTE, text_width

POINT = 0.72  # of a pixel, at 100 pixels to the inch
GAP, HEADLINE = 12, 34  # pixels
NARROWER = 0.94  # DejaVu Sans is wider than a browser's type


class _ScenePicture(Picture):
    """It is painted only when it is shown, which `progress` and `Experiment` never do."""

    scene: Scene

    def __init__(self, scene: Scene, description: str) -> None:
        has_photo = any(mark.get("smooth") for panel in scene.panels for mark in panel.marks)
        self.scene, self.description = scene, description
        self.kind = "jpeg" if has_photo else "png"  # a photograph would be large as PNG

    @cached_property
    def figure(self) -> Figure:  # type: ignore[override]
        return _figure(self.scene)


def picture_of(scene: Scene, description: str) -> Picture:
    """The scene, without its handles and the marks that light up."""
    return _ScenePicture(scene, description)


def _figure(scene: Scene) -> Figure:
    row = sum(panel.width + GAP for panel in scene.panels) + GAP
    width = max(row, min(920, text_width(scene.headline, 17)))
    height = max(panel.height for panel in scene.panels) + HEADLINE + 6
    with styled():
        figure = Figure(figsize=(width / 100, height / 100), dpi=100)
        FigureCanvasAgg(figure)
        size = POINT * min(17, width / (text_width(scene.headline, 1) or 1))
        figure.suptitle(scene.headline, y=1 - 8 / height, fontsize=size, fontweight="bold")
        left = (width - row) / 2 + GAP
        for panel in scene.panels:
            bottom = height - HEADLINE - panel.height
            axes = figure.add_axes(
                (left / width, bottom / height, panel.width / width, panel.height / height)
            )
            for order, mark in enumerate(mark for mark in panel.marks if not mark["link"]):
                _paint(axes, mark, zorder=order, alpha=mark["opacity"], clip_on=False)
            axes.set(xlim=(0, panel.width), ylim=(panel.height, 0), aspect="auto")
            axes.set_axis_off()
            left += panel.width + GAP
    return figure


def _paint(axes: Axes, mark: dict[str, Any], **look: Any) -> None:
    kind, points = mark["kind"], np.reshape(mark["points"], (-1, 2))
    fill, stroke = (_colour(mark.get(paint, "none")) for paint in ("fill", "stroke"))
    width, (x, y) = POINT * mark.get("width", 0), points.T
    if kind == "line":
        dash: Any = (0, [POINT * length / width for length in mark["dash"]]) if mark["dash"] else "-"
        axes.add_line(
            Line2D(x, y, color=stroke, linewidth=width, linestyle=dash, solid_capstyle="butt", **look)
        )
    elif kind == "area":
        axes.add_artist(Polygon(points, facecolor=fill, linewidth=0, **look))
    elif kind == "text":
        look |= {"size": NARROWER * POINT * mark["size"], "weight": "bold" if mark["bold"] else "normal"}
        look |= {"ha": {"start": "left", "middle": "center", "end": "right"}[mark["anchor"]]}
        look |= {"va": "center_baseline", "rotation": -mark["angle"], "rotation_mode": "anchor"}
        axes.text(x[0], y[0], mark["text"], color=fill, **look)
    elif kind == "image":
        pixels = imread(io.BytesIO(b64decode(mark["picture"].partition(",")[2])))
        smoothing = "antialiased" if mark["smooth"] else "nearest"
        axes.imshow(pixels, extent=(x[0], x[1], y[1], y[0]), interpolation=smoothing, **look)
    else:
        look |= {"marker": "s" if kind == "squares" else "o", "markersize": 2 * POINT * mark["radius"]}
        axes.add_line(Line2D(x, y, linestyle="", mfc=fill, mec=stroke, mew=width, **look))


def _colour(name: str) -> str:
    return PALETTE[name][0] if name in PALETTE else name
