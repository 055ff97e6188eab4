"""Whether the cells of a merge still fit together: each must get its names from the cells that it expects."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from ottools.course import kernel_needs
from ottools.course.merge import Fate, Merge, Slot
from ottools.course.notebook import Cell, text_of


class Misfit(NamedTuple):
    """`user` needs `name`, and `setter` no longer sets it above that cell."""

    user: Slot
    name: str
    setter: Slot


class _Flow:
    """The names that each cell `sets`, and for each name that it needs, the last `setter` above it."""

    def __init__(self, cells: dict[Slot, Cell | None]) -> None:
        code = {
            slot: kernel_needs.Cell("", text_of(cell) if cell and cell["cell_type"] == "code" else "")
            for slot, cell in cells.items()
        }
        kernel_needs.trace([cell for cell in code.values() if cell.code])
        self.sets = {slot: cell.sets - cell.changes for slot, cell in code.items()}
        self.setter: dict[tuple[Slot, str], Slot | None] = {}
        latest: dict[str, Slot] = {}
        for slot, cell in code.items():
            self.setter |= {(slot, name): latest.get(name) for name in sorted(cell.needs)}
            latest |= dict.fromkeys(self.sets[slot], slot)


def refit(merge: Merge) -> tuple[list[Slot], list[Misfit]]:
    """Mend the misfits that need no text changed.

    Returns the learner's cells that got the edition's version above them, and the misfits that remain.
    """
    doubled = []
    while True:
        before = _Flow({slot: slot.copy for slot in merge.before})
        edition = _Flow({slot: slot.edition for slot in merge.edition})
        found = list(_misfits(before, edition, _Flow({slot: slot.result for slot in merge.after})))
        for misfit in found:
            if misfit.setter.fate is Fate.BOTH_CHANGED and misfit.name in edition.sets[misfit.setter]:
                doubled.append(_keep_both(merge, misfit.setter))
                break
            if _lift_new_cells(merge.after, misfit, edition):
                break
        else:
            return doubled, found


def _misfits(before: _Flow, edition: _Flow, after: _Flow) -> Iterator[Misfit]:
    """The names that the merge takes away from a cell, so that it fails, or meets an older value."""
    for need, now in after.setter.items():
        user, name = need
        has_our_text = user.fate in (Fate.SAME, Fate.NEW, Fate.REPLACED)
        wanted = (edition if has_our_text else before).setter.get(need)
        if not wanted or wanted is now or (need in before.setter and before.setter[need] is now):
            continue
        # Another cell will do if the learner wrote it or, for a cell of theirs, if it took the name over.
        if now and (not now.edition or not (has_our_text or name in before.sets.get(now, ()))):
            continue
        yield Misfit(user, name, wanted)


def _keep_both(merge: Merge, slot: Slot) -> Slot:
    """The lesson needs a name from the new text. The learner's runs second, so its values still count."""
    new, own = Slot(edition=slot.edition), Slot(copy=slot.copy)
    for slots, replacement in ((merge.before, [own]), (merge.edition, [new]), (merge.after, [new, own])):
        place = slots.index(slot)
        slots[place : place + 1] = replacement
    return own


def _lift_new_cells(slots: list[Slot], misfit: Misfit, edition: _Flow) -> bool:
    """If the edition split the cell above the learner's, the part that sets the name stays above it."""
    start = slots.index(misfit.user)
    run = list(takewhile(lambda slot: slot.fate is Fate.NEW or not slot.edition, slots[start:]))
    for length, last in enumerate(run, 1):
        if misfit.user.copy and misfit.name in edition.sets.get(last, ()):
            slots[start : start + length] = sorted(run[:length], key=lambda slot: not slot.edition)
            return True
    return False
