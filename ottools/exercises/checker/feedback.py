"""What an exercise says to the learner."""

import html
import re
from dataclasses import dataclass, field

COLOURS = {"Correct": "#1E9E7C", "Not yet": "#D55E00"}


@dataclass
class Feedback:
    """A verdict, a hint or a solution. It is true when it is the verdict "Correct"."""

    heading: str
    text: str
    details: str = ""  # shown as it is, in fixed-width type
    exercise: str = ""  # which one a verdict is about
    _shown_in_cell: int | None = field(default=None, compare=False)

    def __bool__(self) -> bool:
        return self.heading == "Correct"

    def __repr__(self) -> str:
        return f"{self.heading}. {self.text}\n{self.details}".rstrip()

    def as_html(self) -> str:
        text = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(self.text))
        details = f"<pre>{html.escape(self.details)}</pre>" if self.details else ""
        # Only the bar has a colour, so the words follow the notebook's theme.
        bar = f"border-left: 4px solid {COLOURS.get(self.heading, '#888888')}; padding: 4px 10px"
        return f'<div class="tex2jax_ignore" style="{bar}"><b>{self.heading}.</b> {text}{details}</div>'

    def show(self) -> "Feedback":
        """Show it now, wherever in its cell the call stands, and not again if it is the last line."""
        from IPython.core.getipython import get_ipython
        from IPython.display import display

        shell = get_ipython()
        if shell is None:
            print(self)
        elif self._shown_in_cell != shell.execution_count:
            self._shown_in_cell = shell.execution_count
            for_progress = {"verdicts": {self.exercise: self.heading}} if self.exercise else {}
            display({"text/html": self.as_html(), "text/plain": repr(self)}, metadata=for_progress, raw=True)
        return self

    def _ipython_display_(self) -> None:
        self.show()
