"""Whether the cells of a merge still fit together: who sets each name that a cell uses."""

import ast
import builtins
import re
import warnings
from functools import cache
from itertools import takewhile
from symtable import SymbolTable, symtable
from typing import NamedTuple

from ottools.course.merge import Fate, Merge, Slot
from ottools.course.notebook import Cell, text_of


class Names(NamedTuple):
    uses: set[str]  # from other cells
    sets: set[str]


class Misfit(NamedTuple):
    """`user` needs `name`, and `setter` no longer sets it above that cell."""

    user: Slot
    name: str
    setter: Slot


def _globals_read(table: SymbolTable) -> set[str]:
    own = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()
    }
    return own.union(*map(_globals_read, table.get_children()))


def names_of(cell: Cell | None) -> Names:
    return _names_in(text_of(cell) if cell and cell["cell_type"] == "code" else "")


@cache
def _names_in(text: str) -> Names:
    uses: set[str] = set()
    sets: set[str] = set()
    code = re.sub(r"(?m)^[%!].*", "", text)  # IPython's magics are no Python
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = {node: symtable(ast.unparse(node), "cell", "exec") for node in ast.parse(code).body}
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return Names(uses, sets)
    for node, table in tables.items():
        read = _globals_read(table)
        bound = {each.get_name() for each in table.get_symbols() if each.is_assigned() or each.is_imported()}
        if isinstance(node, ast.AugAssign):
            read |= bound
        elif not isinstance(node, ast.Assign):  # a loop, say, reads the names that it has just set
            read -= bound
        uses |= read - sets
        sets |= bound
    return Names(uses - set(dir(builtins)), sets)


def _setters(cells: dict[Slot, Cell | None]) -> dict[tuple[Slot, str], Slot | None]:
    """For each name that a cell uses, the last cell above that sets it."""
    latest: dict[str, Slot] = {}
    found: dict[tuple[Slot, str], Slot | None] = {}
    for slot, cell in cells.items():
        uses, sets = names_of(cell)
        found |= {(slot, name): latest.get(name) for name in sorted(uses)}
        latest |= dict.fromkeys(sets, slot)
    return found


def misfits(merge: Merge) -> list[Misfit]:
    """The names that the merge takes away from a cell, so that it fails, or meets an older value."""
    before = _setters({slot: slot.copy for slot in merge.before})
    edition = _setters({slot: slot.edition for slot in merge.edition})
    found = []
    for (user, name), now in _setters({slot: slot.result for slot in merge.after}).items():
        has_our_text = user.fate in (Fate.SAME, Fate.NEW, Fate.REPLACED)
        wanted = (edition if has_our_text else before).get((user, name))
        if not wanted or wanted is now or ((user, name) in before and before[user, name] is now):
            continue
        # Another cell will do if the learner wrote it or, for a cell of theirs, if it took the name over.
        if now and (not now.edition or not (has_our_text or name in names_of(now.copy).sets)):
            continue
        found.append(Misfit(user, name, wanted))
    return found


def refit(merge: Merge) -> list[Slot]:
    """Mend the misfits that need no text changed. Returns the cells that got the edition's above them."""
    doubled = []
    while True:
        for misfit in misfits(merge):
            if (
                misfit.setter.fate is Fate.BOTH_CHANGED
                and misfit.name in names_of(misfit.setter.edition).sets
            ):
                doubled.append(_keep_both(merge, misfit.setter))
                break
            if _lift_new_cells(merge.after, misfit):
                break
        else:
            return doubled


def _keep_both(merge: Merge, slot: Slot) -> Slot:
    """The lesson needs a name from the new text. The learner's runs second, so its values still count."""
    new, own = Slot(edition=slot.edition), Slot(copy=slot.copy)
    for slots, replacement in ((merge.before, [own]), (merge.edition, [new]), (merge.after, [new, own])):
        place = slots.index(slot)
        slots[place : place + 1] = replacement
    return own


def _lift_new_cells(slots: list[Slot], misfit: Misfit) -> bool:
    """If the edition split the cell above the learner's, the part that sets the name stays above it."""
    start = slots.index(misfit.user)
    run = list(takewhile(lambda slot: slot.fate is Fate.NEW or not slot.edition, slots[start:]))
    for length, last in enumerate(run, 1):
        if misfit.user.copy and last.edition and misfit.name in names_of(last.edition).sets:
            slots[start : start + length] = sorted(run[:length], key=lambda slot: not slot.edition)
            return True
    return False
