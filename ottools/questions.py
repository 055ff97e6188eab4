"""Short questions of two kinds, a choice and a calculation. Notebooks, slides and sheets all use them."""

import hashlib
import html
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from string import ascii_uppercase
from typing import Any

import numpy as np

from ottools.material import find

__all__ = ["Asked", "Choice", "Option", "Question", "Worked", "calculation", "matrix", "number", "vector"]

DRAWS = 200  # a calculation that gives no fair numbers in this many tries has a fault


@dataclass
class Option:
    """An answer that is offered, and why it is right or wrong. Both are Markdown."""

    text: str
    why: str
    is_right: bool = False


@dataclass
class Asked:
    """A question with its numbers, and its options in the order in which they are shown."""

    name: str
    text: str
    options: list[Option]
    is_calculation: bool = False  # on paper it has a space to work in, and no options

    @property
    def right(self) -> Option:
        return next(option for option in self.options if option.is_right)

    @property
    def lettered(self) -> list[tuple[str, Option]]:
        return list(zip(ascii_uppercase, self.options, strict=False))

    def as_markdown(self, inline: Callable[[str], str] | None = None) -> str:
        """Each option is a fold that opens on its verdict. `inline` turns an option's text into HTML."""
        folds = [
            f'<details class="ot-option" style="margin: 0.3em 0">\n<summary style="cursor: pointer">'
            f"<b>{letter}.</b> {(inline or _inline)(option.text)}</summary>\n\n"
            + re.sub("(?m)^", "> ", f"**{'✓ Right' if option.is_right else '✗ No'}.** {option.why}")
            + "\n\n</details>"
            for letter, option in self.lettered
        ]
        return "\n\n".join([self.text, *folds])


@dataclass(repr=False)
class Question:
    """A question of either kind. As a cell's last line, it shows itself."""

    name: str
    draw: Callable[[np.random.Generator], Asked | None]
    seed: int = 0

    def ask(self, seed: int | str | None = None) -> Asked:
        """The question for that seed, which may be any text, with its options shuffled."""
        digest = hashlib.sha256(f"{self.name} {self.seed if seed is None else seed}".encode()).digest()
        random = np.random.default_rng(list(digest))
        for _ in range(DRAWS):
            asked = self.draw(random)
            if asked and len({option.text for option in asked.options}) == len(asked.options):
                asked.options = [asked.options[k] for k in random.permutation(len(asked.options))]
                return asked
        raise ValueError(f"The question {self.name!r} gave no options that all differ, in {DRAWS} tries.")

    def __repr__(self) -> str:
        asked = self.ask()
        return "\n".join([asked.text, *(f"{letter}. {option.text}" for letter, option in asked.lettered)])

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        asked = self.ask()  # the book and the slides lay it out again, from the metadata
        return {"text/markdown": asked.as_markdown(), "text/plain": repr(self)}, {"question": asdict(asked)}


def question(name: str, seed: int = 0) -> Question:
    """The question of that name, to be a cell's last line. Each `seed` gives other numbers."""
    return replace(find("question", name), seed=seed)


def Choice(name: str, text: str, right: tuple[str, str], wrong: Sequence[tuple[str, str]]) -> Question:
    """A question with one `right` answer and some `wrong` ones, each a pair of its text and its reason."""
    if not wrong or any(isinstance(pair, str) or len(pair) != 2 for pair in (right, *wrong)):
        raise ValueError(f"In {name!r}, right must be a pair (answer, why), and wrong a list of such pairs.")
    options = [Option(*right, is_right=True), *(Option(*pair) for pair in wrong)]
    return Question(name, lambda _: Asked(name, text, list(options)))


@dataclass
class Worked:
    """One draw of a calculation: its `text`, its `answer`, and the `working` that leads there.

    `mistakes` pairs the result of each usual mistake with what to say. They are the other options in a vote,
    and a guide for whoever marks a sheet. Results are shown to `decimals` places, with `unit` after them.
    """

    text: str
    answer: float
    working: str
    mistakes: Sequence[tuple[float, str]]
    unit: str = ""
    decimals: int = 3


def calculation(function: Callable[[np.random.Generator], Worked | None]) -> Question:
    """Make a question of a function that draws numbers from its argument, and returns them `Worked`.

    The numbers are drawn again if it returns None, or if two options look alike or one is not finite.
    """

    def draw(random: np.random.Generator) -> Asked | None:
        if (worked := function(random)) is None:
            return None
        results = [(worked.answer, worked.working), *worked.mistakes]
        if not np.isfinite([value for value, _ in results]).all():
            return None
        options = [
            Option(f"${number(value, worked.decimals)}$ {worked.unit}".strip(), why, is_right=k == 0)
            for k, (value, why) in enumerate(results)
        ]
        return Asked(function.__name__, worked.text, options, is_calculation=True)

    return Question(function.__name__, draw)


def number(value: float, decimals: int = 3) -> str:
    """A number for a formula, rounded as by hand, with halves going up, and with no trailing zeros."""
    text = f"{value * (1 + 1e-12):z.{decimals}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def vector(values: Iterable[float]) -> str:
    """TeX for a row of numbers in round brackets."""
    return "(" + r",\, ".join(map(number, values)) + ")"


def matrix(rows: Iterable[Iterable[float]]) -> str:
    """TeX for a matrix of numbers."""
    lines = r" \\ ".join(" & ".join(map(number, row)) for row in rows)
    return rf"\begin{{pmatrix}} {lines} \end{{pmatrix}}"


def _inline(text: str) -> str:
    """Jupyter reads formulas inside a fold's summary, but no other Markdown."""
    parts = re.split(r"(\$[^$]+\$|`[^`]+`)", text)
    for k, part in enumerate(parts):
        if not part.startswith("$"):
            words = html.escape(part.strip("`"), quote=False)
            parts[k] = f"<code>{words}</code>" if k % 2 else words
    return "".join(parts)
