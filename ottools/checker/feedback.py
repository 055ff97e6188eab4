"""What an exercise says to the learner."""

import html
import re
import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np

COLOURS = {"Correct": "#1E9E7C", "Not yet": "#D55E00"}
LONGEST_VALUE = 3000  # characters, since a wrong answer may return a list of any length
CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


@dataclass
class Feedback:
    """A verdict, a hint or a solution. It is true when it is the verdict "Correct"."""

    heading: str
    text: str
    details: str = ""  # shown as it is, in fixed-width type
    mistake: str = ""  # the name of the usual mistake that the answer makes, if it makes one
    _shown_in_cell: int | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.heading == "Correct"

    def __repr__(self) -> str:
        gap = "\n" if "\n" in self.text else " "
        # An error's message is the learner's text, whose control codes must not drive a terminal.
        return CONTROL_CODES.sub("\ufffd", f"{self.heading}.{gap}{self.text}\n{self.details}".rstrip())

    def as_html(self) -> str:
        text = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(self.text))
        if "\n" in text:
            text = "".join(f'<div style="margin-top: 4px">{line}</div>' for line in text.splitlines())
        details = f"<pre>{html.escape(self.details)}</pre>" if self.details else ""
        # Only the bar has a colour, so the words follow the notebook's theme.
        bar = f"border-left: 4px solid {COLOURS.get(self.heading, '#888888')}; padding: 4px 10px"
        return f'<div class="tex2jax_ignore" style="{bar}"><b>{self.heading}.</b> {text}{details}</div>'

    def show(self) -> "Feedback":
        """Show it now, wherever in its cell the call stands, and not again if it is the last line."""
        shell = sys.modules["IPython"].get_ipython() if sys.modules.get("IPython") else None
        if shell is None:
            print(self)
        elif self._shown_in_cell != shell.execution_count:
            from IPython.display import display

            self._shown_in_cell = shell.execution_count
            display({"text/html": self.as_html(), "text/plain": repr(self)}, raw=True)
        return self

    def _ipython_display_(self) -> None:
        self.show()


def listing(values: dict[str, Any]) -> str:
    """Each value after its name, with the rows of an array lined up."""
    lines = []
    with np.printoptions(precision=4, threshold=60, legacy="1.25"):
        for name, value in values.items():
            text = f"{value:.8g}" if isinstance(value, float) else str(value)[:LONGEST_VALUE]
            lines.append(f"{name}: " + text.replace("\n", "\n" + " " * (len(name) + 2)))
    return "\n".join(lines)
