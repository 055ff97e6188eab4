"""What an update did to one lesson, in words: a summary for the terminal, and a page with the texts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import ndiff

from ottools.course.notebook import Cell, text_of
from sinkhorn_course.dependencies import broken
from sinkhorn_course.merge import Fate, Merge, Slot

COUNTED = {Fate.REPLACED: "replaced", Fate.NEW: "added", Fate.REMOVED: "removed"}
FOR_THE_LEARNER = {
    Fate.BOTH_CHANGED: "both you and the edition changed it. Yours stays.",
    Fate.EDITED_BUT_REMOVED: "the edition removed it, but you had changed it. Yours stays.",
    Fate.DELETED_BUT_CHANGED: "the edition changed it, but you had deleted it. It stays out.",
}


def _text(cell: Cell | None) -> str:
    return text_of(cell) if cell else ""


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _difference(old: Cell | None, new: Cell | None) -> str:
    lines = ndiff(_text(old).splitlines(), _text(new).splitlines())
    return _fenced("\n".join(line for line in lines if not line.startswith("?")), "diff")


class Changes:
    def __init__(self, merge: Merge) -> None:
        self.merge = merge
        self.numbers = {slot: n for n, slot in enumerate((slot for slot in merge.after if slot.result), 1)}
        conflicts = (slot for slot in merge.after if slot.fate in FOR_THE_LEARNER)
        self.notes = [f"{self._label(slot)}: {FOR_THE_LEARNER[slot.fate]}" for slot in conflicts]
        lost = defaultdict(list)
        for user, name, setter in broken(merge):
            lost[user, setter].append(f"`{name}`")
        for (user, setter), names in lost.items():
            number = self.numbers.get(setter)
            cause = f"cell {number} does not set for it now" if number else "came from a cell that is gone"
            self.notes.append(f"{self._label(user)}: check it. It uses {', '.join(names)}, which {cause}.")

    def _label(self, slot: Slot) -> str:
        """A notebook shows no numbers beside its cells, so give the first words too."""
        line = _text(slot.result or slot.copy or slot.edition).partition("\n")[0]
        words = line if len(line) <= 40 else f"{line[:37]}..."
        return f'Cell {self.numbers[slot]}, "{words}"' if slot in self.numbers else f'The cell "{words}"'

    def summary(self) -> str:
        fates = Counter(slot.fate for slot in self.merge.after)
        parts = [f"{fates[fate]} {verb}" for fate, verb in COUNTED.items() if fates[fate]]
        if self.merge.reordered:
            parts.append("some moved")
        own = sum(
            slot.fate in (Fate.OWN, Fate.BOTH_CHANGED, Fate.EDITED_BUT_REMOVED) and bool(_text(slot.copy))
            for slot in self.merge.after
        )
        if own:
            parts.append(f"{own} of yours kept")
        return f"of its cells, {', '.join(parts)}." if parts else "no cell's text has changed."

    def page(self, name: str) -> str:
        """Markdown, in which all text from the notebooks is fenced."""
        return "\n\n".join(self._paragraphs(name)) + "\n"

    def _paragraphs(self, name: str) -> Iterator[str]:
        yield f"# What the update did to {name}"
        yield f"{self.summary().capitalize()} Cells are counted from the top of the updated lesson."
        if self.notes:
            yield "## For you to look at"
            yield _fenced("\n".join(self.notes))
        for slot in self.merge.after:
            if slot.fate in (Fate.BOTH_CHANGED, Fate.DELETED_BUT_CHANGED):
                number = self.numbers.get(slot)
                yield f"### The new text of {f'cell {number}' if number else 'a cell that you deleted'}"
                yield _fenced(_text(slot.edition))
                if slot.copy:
                    yield "Yours (-) beside it (+):"
                    yield _difference(slot.copy, slot.edition)
        if changed := [slot for slot in self.merge.after if slot.fate in COUNTED]:
            yield "## Changes to cells that you had not touched"
        for slot in changed:
            number = self.numbers.get(slot)
            yield f"### {f'Cell {number}' if number else 'A cell'}, {COUNTED[slot.fate]}"
            yield _difference(slot.copy, slot.edition)
