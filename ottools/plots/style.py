"""The course's colours and type, and the step from a matplotlib figure to a picture in a notebook."""

import io
from base64 import b64encode
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from ottools.scenes import Scene, style
from ottools.scenes.graph import power_text

SUPPLY, DEMAND, PLAN, INK, MUTED = (
    style.PALETTE[name][0] for name in ("supply", "demand", "plan", "ink", "muted")
)
CURVES = [(style.PALETTE[name][0], dash) for name, dash in style.CURVES]

WIDTH = 9.2  # inches; at 100 pixels each, this fits a notebook on a laptop

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 11,
    "axes.titlesize": 11.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.08,
    "legend.frameon": False,
    "legend.fontsize": 10,
    "lines.linewidth": 2,
    "text.parse_math": False,  # a $ in a learner's name for a place is a dollar
    # Opaque, so that the picture reads the same on a dark theme.
    **dict.fromkeys(["figure.facecolor", "axes.facecolor"], "white"),
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK),
}


def styled() -> AbstractContextManager[None]:
    """Apply the course's style without changing the learner's own matplotlib settings."""
    return matplotlib.rc_context(_SETTINGS)


def new_figure(height: float, title: str, width: float = WIDTH) -> Figure:
    figure = Figure(figsize=(width, height), dpi=100, layout="constrained")
    FigureCanvasAgg(figure)
    figure.suptitle(title, fontsize=12.5, fontweight="bold")
    return figure


def use_log_scale(axes: Axes, which: str) -> None:
    for letter in which:
        axes.set(**{f"{letter}scale": "log"})
        axis = axes.xaxis if letter == "x" else axes.yaxis
        axis.set_major_formatter(FuncFormatter(_power_label))
        axis.set_minor_formatter(NullFormatter())


def _power_label(value: float, _: int) -> str:
    power = round(np.log10(value))
    return power_text(power) if np.isclose(value, 10.0**power, atol=0) else f"{value:,g}"


class Picture:
    """A figure, shown when it is a cell's last line. `figure.savefig(...)` saves it."""

    scene: Scene | None = None  # if it was painted from one

    def __init__(self, figure: Figure, description: str, kind: str = "png") -> None:
        self.figure, self.description, self.kind = figure, description, kind

    @property
    def alt(self) -> str:
        return " ".join(f"{self.figure.get_suptitle()} ({self.description})".split())

    @cached_property
    def image(self) -> bytes:
        buffer = io.BytesIO()
        with styled():
            self.figure.savefig(
                buffer, format=self.kind, dpi=150, facecolor="white", pil_kwargs={"quality": 85}
            )
        return buffer.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        kind, width = f"image/{self.kind}", round(100 * self.figure.get_figwidth())
        data = {kind: b64encode(self.image).decode(), "text/plain": f"[Figure: {self.alt}]"}
        return data, {kind: {"alt": self.alt, "width": width}}
