"""The three-way merge of a learner's copy, its base and the installed edition, cell by cell."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import Any

from ottools.course.notebook import Cell, Notebook, tags_of, text_of
from sinkhorn_course.base import KEY, Mark, mark, with_ids


class Fate(Enum):
    SAME = auto()  # the copy agrees with the edition
    OWN = auto()  # the learner added or edited it, and the edition has not changed it
    DELETED = auto()  # the learner deleted it, and the edition has not changed it
    NEW = auto()
    REPLACED = auto()
    REMOVED = auto()
    BOTH_CHANGED = auto()
    EDITED_BUT_REMOVED = auto()
    DELETED_BUT_CHANGED = auto()


@dataclass(eq=False)
class Slot:
    """One cell of a lesson, in each of the three versions that have it."""

    base: Mark | None = None
    copy: Cell | None = None
    edition: Cell | None = None
    is_guess: bool = False  # only its place suggests that the copy's cell is this one

    @cached_property
    def fate(self) -> Fate:
        base = self.base and self.base.content
        copy, edition = (cell and mark(cell).content for cell in (self.copy, self.edition))
        if edition in (base, copy):
            return Fate.DELETED if not copy else Fate.SAME if copy == edition else Fate.OWN
        if copy == base:
            return Fate.NEW if not base else Fate.REPLACED if edition else Fate.REMOVED
        if not copy:
            return Fate.DELETED_BUT_CHANGED
        return Fate.BOTH_CHANGED if edition else Fate.EDITED_BUT_REMOVED

    @property
    def result(self) -> Cell | None:
        """The cell after the update, if there is one."""
        cell = self.edition if self.fate in (Fate.NEW, Fate.REPLACED, Fate.REMOVED) else self.copy
        if cell and self.copy and self.edition and not self.is_guess:
            return cell | {
                "id": self.edition["id"],
                "metadata": _metadata(self.base, self.copy, self.edition),
            }
        return cell


def _metadata(base: Mark | None, copy: Cell, edition: Cell) -> dict[str, Any]:
    """The cell's metadata from the side that changed it. If both did, the learner's wins and tags add up."""
    if base and base.settings == mark(copy).settings:
        return edition["metadata"]
    if base and base.settings == mark(edition).settings:
        return copy["metadata"]
    tags = [tag for cell in (copy, edition) for tag in tags_of(cell)]
    return edition["metadata"] | copy["metadata"] | ({"tags": list(dict.fromkeys(tags))} if tags else {})


@dataclass
class Merge:
    """The slots in the order of the copy, of the edition, and of the result, where some are empty."""

    before: list[Slot]
    edition: list[Slot]
    after: list[Slot]

    @property
    def reordered(self) -> bool:
        remaining = [slot for slot in self.before if slot.result]
        return remaining != [slot for slot in self.after if slot.copy and slot.result]

    @property
    def has_changes(self) -> bool:
        """Whether the edition brings anything that a learner would see."""
        return self.reordered or any(
            slot.fate not in (Fate.SAME, Fate.OWN, Fate.DELETED) for slot in self.after
        )


def merge(base: list[Mark], copy: Notebook, edition: Notebook) -> Merge:
    """`edition` must be stamped."""
    old = [Slot(base=known) for known in base]
    new = _find_in_base(edition["cells"], old)
    mine = _find_in_lesson(copy["cells"], old, new)
    return Merge(mine, new, _order(old, mine, new))


def merged_notebook(slots: list[Slot], copy: Notebook, edition: Notebook) -> Notebook:
    """The results of the slots, with the learner's metadata and with the edition as the new base."""
    cells = {slot: cell for slot in slots if (cell := slot.result)}
    own = [slot for slot in cells if not slot.edition or slot.is_guess]
    reserved = frozenset(cell["id"] for cell in edition["cells"])
    cells |= zip(own, with_ids([cells[slot] for slot in own], reserved), strict=True)
    ours = {key: value for key, value in edition["metadata"].items() if key in ("course", KEY)}
    return edition | {
        "cells": list(cells.values()),
        "metadata": edition["metadata"] | copy["metadata"] | ours,
    }


# Which cell is which. An id is the best clue, but pasting and splitting change it, and some editors drop it.

Clue = Callable[[Mark], Hashable]


def _id_and_content(known: Mark) -> Hashable:
    return known.id, known.content


def _exercise(known: Mark) -> Hashable:
    return known.kind if known.kind.startswith("exercise:") else None


def _pair(found: dict[int, Slot], cells: dict[int, Hashable], slots: dict[Slot, Hashable]) -> None:
    """Add to `found` the free cells and free slots that have the same label, in their order."""
    waiting, taken = defaultdict(list), set(found.values())
    for slot, label in slots.items():
        if slot not in taken and label is not None:
            waiting[label].append(slot)
    for index, label in cells.items():
        if index not in found and waiting[label]:
            found[index] = waiting[label].pop(0)


def _pair_by(clue: Clue, found: dict[int, Slot], marks: list[Mark], slots: dict[Slot, Mark]) -> None:
    _pair(found, dict(enumerate(map(clue, marks))), {slot: clue(known) for slot, known in slots.items()})


def _find_in_base(cells: list[Cell], old: list[Slot]) -> list[Slot]:
    """A slot for each of the edition's cells. Text goes before ids, which some tools number afresh."""
    found: dict[int, Slot] = {}
    marks, bases = list(map(mark, cells)), {slot: slot.base for slot in old if slot.base}
    clues: list[Clue] = [_id_and_content, lambda m: m.content, lambda m: (m.id, m.kind), _exercise]
    for clue in clues:
        _pair_by(clue, found, marks, bases)
    for index, cell in enumerate(cells):
        found.setdefault(index, Slot()).edition = cell
    return [found[index] for index in range(len(cells))]


def _find_in_lesson(cells: list[Cell], old: list[Slot], new: list[Slot]) -> list[Slot]:
    """A slot for each of the learner's cells. Ids go before text, since a cell's duplicate is their own."""
    found: dict[int, Slot] = {}
    marks, bases = list(map(mark, cells)), {slot: slot.base for slot in old if slot.base}
    editions = {slot: mark(slot.edition) for slot in new if slot.edition}
    clues: list[Clue] = [_id_and_content, lambda m: m.id, lambda m: m.content, _exercise]
    for clue in clues:
        _pair_by(clue, found, marks, bases)
        _pair_by(clue, found, marks, editions)

    # The learner may have written, somewhere else, the very line that the edition now adds.
    in_place = _in_order([found[index] for index in sorted(found)], new)
    found = {
        index: slot
        for index, slot in found.items()
        if slot.base or slot in in_place or marks[index].id == editions[slot].id
    }

    # What is left stands in for a missing cell of its kind, if both follow the same known cell.
    places, gaps, paired = {}, {}, set(found.values())
    above: Slot | None = None
    for index, cell in enumerate(cells):
        above = found.get(index, above)
        places[index] = (above, marks[index].kind) if text_of(cell) else None
    above = None
    for slot, known in bases.items():
        above = slot if slot in paired else above
        gaps[slot] = (above, known.kind)
    _pair(found, dict(places), dict(gaps))
    for slot in set(found.values()) - paired:
        slot.is_guess = True

    for index, cell in enumerate(cells):
        found.setdefault(index, Slot()).copy = cell
    return [found[index] for index in range(len(cells))]


# Where each cell goes.


def _in_order(slots: list[Slot], reference: list[Slot]) -> set[Slot]:
    """The slots that have not been moved from their order in `reference`."""
    common = set(slots) & set(reference)
    slots, reference = ([slot for slot in side if slot in common] for side in (slots, reference))
    blocks = SequenceMatcher(None, slots, reference, autojunk=False).get_matching_blocks()
    return {slot for start, _, size in blocks for slot in slots[start : start + size]}


def _order(old: list[Slot], mine: list[Slot], new: list[Slot]) -> list[Slot]:
    """The edition's order, but a cell that the learner added or moved follows the same cell as before."""
    top = Slot()
    order = [top, *new]

    def new_cells_after(slot: Slot) -> slice:
        start = end = order.index(slot) + 1
        while end < len(order) and not order[end].base and not order[end].copy:
            end += 1
        return slice(start, end)

    # Keep a removed cell's position, after its replacements, so that the learner's cells stay below them.
    for above, slot in pairwise([top, *old]):
        if not slot.edition:
            order.insert(new_cells_after(above).stop, slot)

    # A new cell between two cells that the learner moved together goes with them.
    between = {}
    for above, slot in pairwise(mine):
        if above in order and order[(run := new_cells_after(above)).stop :][:1] == [slot]:
            between[slot] = order[run]

    sure = [slot for slot in mine if not slot.is_guess]
    steady = _in_order(sure, old) | {slot for slot in _in_order(sure, new) if not slot.base}
    for above, slot in pairwise([top, *mine]):
        if slot not in steady:
            moving = [*between.get(slot, []), slot]
            order = [other for other in order if other not in moving]
            place = order.index(above) + 1
            order[place:place] = moving
    return order[1:]
