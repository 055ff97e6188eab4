"""The cells that use a variable whose definition an update removed. This advises, and changes no cell."""

import ast
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress

from ottools.course.notebook import Cell, text_of
from sinkhorn_course.merge import Fate, Merge, Slot


def names_in(code: str) -> tuple[set[str], set[str]]:
    """The global names that the code sets, and those that it reads without setting them first."""
    from IPython.core.inputtransformer2 import TransformerManager  # a start that updates nothing skips this

    sets: set[str] = set()
    reads: set[str] = set()
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        for statement in ast.parse(TransformerManager().transform_cell(code)).body:
            tables = [symtable.symtable(ast.unparse(statement), "cell", "exec")]
            bound = {it.get_name() for it in tables[0].get_symbols() if it.is_assigned() or it.is_imported()}
            for table in tables:
                tables += table.get_children()
            symbols = [it for table in tables for it in table.get_symbols() if it.is_global()]
            used = {it.get_name() for it in symbols if it.is_referenced()}
            if isinstance(statement, ast.AugAssign):
                used |= bound
            elif not isinstance(statement, ast.Assign):  # a loop, for one, sets its variable first
                used -= bound
            reads |= used - sets
            sets |= bound
    return sets, reads


def _setters(cells: dict[Slot, Cell | None]) -> dict[tuple[Slot, str], Slot | None]:
    """For each cell and each name that it reads, the last cell above it that sets that name."""
    found: dict[tuple[Slot, str], Slot | None] = {}
    latest: dict[str, Slot] = {}
    for slot, cell in cells.items():
        if cell and cell["cell_type"] == "code":
            sets, reads = names_in(text_of(cell))
            found |= {(slot, name): latest.get(name) for name in sorted(reads)}
            latest |= dict.fromkeys(sets, slot)
    return found


def broken(merge: Merge) -> Iterator[tuple[Slot, str, Slot]]:
    """Each cell that uses a name, that name, and the cell that no longer sets it above."""
    before = _setters({slot: slot.copy for slot in merge.before})
    edition = _setters({slot: slot.edition for slot in merge.edition})
    former = {slot: cell for slot in merge.before if (cell := slot.copy)}
    for (user, name), now in _setters({slot: slot.result for slot in merge.after}).items():
        is_ours = user.fate in (Fate.SAME, Fate.NEW, Fate.REPLACED)
        wanted = (edition if is_ours else before).get((user, name))
        if not wanted or now in (wanted, before.get((user, name), wanted)):
            continue
        # Another cell may set the name, if the learner wrote it or if the edition has moved the name there.
        is_moved = now and not is_ours and not (now in former and name in names_in(text_of(former[now]))[0])
        if not (is_moved or (now and not now.edition)):
            yield user, name, wanted
