"""Labelled input: pandas' tables and series, and dicts. Where two inputs have labels, those pair them."""

import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import numpy as np

Labels = list[str] | None
BY_POSITION = "or use .to_numpy() to pair the entries by position."

# What spreadsheets and pivot tables call a total, in the languages that we know.
WORDS = (
    r"(sub-?|zwischen|gesamt|eind)?(total[set]?|totaal|totaux|summe|suma|somme|ergebnis|gesamt)"
    r"|insgesamt|razem|celkem|toplam|yhteensä|összesen|итого|всего|[合总總総小][计計]|합계"
)
TOTAL = re.compile(rf"(?i)(grand )?({WORDS}|sum|all)( g[eé]n[eé]ral| geral)?:?")
# Soma is a name too. So it counts only if the numbers agree, as does any of these words in a longer name.
IN_A_NAME = re.compile(rf"(?i)(?<![a-z])({WORDS}|sum|summa|somm?a|overall)(?![a-z])")


class _Chosen(list[str]):
    """Labels that somebody chose, even if they are 0, 1, 2, ...: a dict's keys, or an index with a name."""

    def __init__(self, found: Iterable[str], levels: list[Any]) -> None:
        super().__init__(found)
        self.levels = levels  # the index's name, or those of a MultiIndex's levels


def labels(values: Any, axis: int = 0) -> Labels:
    """The labels along an axis, as text, since a CSV file's header turns the number 7 into "7"."""
    axes = [values] if isinstance(values, Mapping) else getattr(values, "axes", ())
    if axis >= len(axes):
        return None
    found, levels = list(map(_text, axes[axis])), list(getattr(axes[axis], "names", ()))
    is_chosen = isinstance(values, Mapping) or any(level is not None for level in levels)
    return _Chosen(found, levels) if is_chosen else found


def _text(key: Any) -> str:
    """One spelling for a label, whatever type a file, a pivot or a count has given it."""
    if isinstance(key, tuple):
        return _text(key[0]) if len(key) == 1 else str(tuple(map(_text, key)))
    if key is None or type(key).__name__ in ("NAType", "NaTType"):
        return "nan"
    if isinstance(key, datetime):
        return str(key).removesuffix(" 00:00:00")
    return str(int(key) if isinstance(key, float) and key.is_integer() else key)


def are_names(found: Labels) -> bool:
    """Whether the labels are more than the 0, 1, 2, ... that pandas gives to what has none."""
    return isinstance(found, _Chosen) or any(label != str(k) for k, label in enumerate(found or ()))


def is_total(label: Any) -> bool:
    text = " ".join(map(str, label)) if isinstance(label, tuple) else label  # a pivot's is ("All", "")
    return isinstance(text, str) and bool(TOTAL.fullmatch(text.strip()))


def subtotals(found: Any, amounts: Any) -> Iterator[int]:
    """The rows with a label such as "North Total" that add up two or more rows next to them, in any column.

    The word alone shows nothing, since a shop may be called Total Wine. The 1% is for rounded numbers.
    """
    marks = [-1, *(k for k, label in enumerate(found) if IN_A_NAME.search(str(label))), len(found)]
    for above, k, below in zip(marks, marks[1:], marks[2:], strict=False):
        for rows in (amounts[above + 1 : k][::-1], amounts[k + 1 : below]):
            sums = np.nancumsum(rows, axis=0, dtype=float)[1:]
            if (np.isclose(sums, amounts[k], rtol=0.01, atol=0) & np.isfinite(sums) & (sums != 0)).any():
                yield k


def refuse_totals(side: str, found: Any, weights: Any = ()) -> None:
    """A spreadsheet's row of totals would be shipped as if it were goods."""
    if found is None:
        return
    totals = [label for label in found if is_total(label)]
    if len(weights) == len(found):
        totals += [found[k] for k in subtotals(found, weights)]
    if totals:
        raise ValueError(f"The {side} {totals[0]!r} looks like a total. Delete it, or give it another name.")


def named(places: Iterable[int], found: Any) -> str:
    """Places for a message: by their labels if they have any, and otherwise by their positions."""
    words = [int(k) if found is None else str(found[k]) for k in places]
    return f"{words[:8]}{f' and {len(words) - 8:,} more' if len(words) > 8 else ''}"


def in_order(values: Any, name: str, wanted: Labels, owner: str, axis: int = 0) -> Any:
    """`values` in the order of the labels `wanted`, which belong to `owner`. Without labels, as they are."""
    own = labels(values, axis)
    if isinstance(own, _Chosen) and isinstance(wanted, _Chosen) and _is_shuffle(own.levels, wanted.levels):
        own = list(map(_text, values.axes[axis].reorder_levels(wanted.levels)))
    if isinstance(values, Mapping):
        if wanted is None:
            raise ValueError(f"{name} is a dict, but {owner} have no labels to match. Pass a list.")
        values = list(values.values())
    if own is None or wanted is None or own == wanted:
        return values
    if set(own) != set(wanted) and not (are_names(own) and are_names(wanted)):
        return values
    faults = {
        f"repeated in {name}": _repeated(own),
        f"repeated in {owner}": _repeated(wanted),
        f"missing from {name}": _without(wanted, own),
        f"missing from {owner}": _without(own, wanted),
    }
    if found := "; ".join(f"{_listing(bad)} {fault}" for fault, bad in faults.items() if bad):
        raise ValueError(
            f"The labels of {name} do not match {owner}: {found}. Correct the labels, {BY_POSITION}"
        )
    position = {label: k for k, label in enumerate(own)}
    order = [position[label] for label in wanted]
    return [values[k] for k in order] if isinstance(values, list) else values.take(order, axis=axis)


def weights_in_order(weights: Any, name: str, wanted: Labels, owner: str) -> Any:
    """The same for weights, which may come as a table with one column."""
    if len(labels(weights, 1) or ()) == 1:
        weights = weights.squeeze(axis=1)
    return in_order(weights, name, wanted, owner)


def aligned(matrix: Any, source: Any, target: Any, name: str = "cost_matrix") -> tuple[Any, Any]:
    """`source` and `target` in the order of the matrix's rows and columns."""
    if type(source) is type(target) is np.ndarray:  # as in a lesson's loop, where microseconds add up
        return source, target
    rows, columns = labels(matrix, 0), labels(matrix, 1)
    for side, in_matrix, weights in (("source", rows, source), ("target", columns, target)):
        refuse_totals(side, dict.fromkeys([*(in_matrix or ()), *(labels(weights) or ())]))
    for own, right, wrong in ((labels(source), rows, columns), (labels(target), columns, rows)):
        if not (own and right and wrong and are_names(own) and set(right) != set(own) == set(wrong)):
            continue
        if are_names(right):
            raise ValueError(f"By its labels, {name} is transposed: pass its .T, with a row for each source.")
        if len(right) == len(wrong) and own != wrong:  # as when a file of distances has only a header
            bare, named = ("rows", "columns") if right is rows else ("columns", "rows")
            raise ValueError(
                f"The {bare} of {name} have no labels, and their weights have those of its {named}, in "
                f"another order. Label the {bare} too, {BY_POSITION}"
            )
    return (
        weights_in_order(source, "source", rows, f"the rows of {name}"),
        weights_in_order(target, "target", columns, f"the columns of {name}"),
    )


def same_coordinates(points: Any, name: str, other: Any) -> Any:
    """`points` with its columns in the order of the other cloud's, if the two name the same coordinates."""
    own, wanted = labels(points, 1) or [], labels(other, 1) or []
    if own and set(own) == set(wanted):
        return in_order(points, name, wanted, "the other points' columns", axis=1)
    ours, theirs = ([label.strip().casefold() for label in side] for side in (own, wanted))
    for label, opposite in zip(ours, theirs, strict=False):
        if label != opposite and label in theirs and not label.isdigit():
            raise ValueError(
                f"{name} has the columns {own}, but the other points have {wanted}, with {label!r} in "
                f"another place. Give both the same columns, {BY_POSITION}"
            )
    return points


def _is_shuffle(levels: list[Any], others: list[Any]) -> bool:
    return levels != others and set(levels) == set(others) and len(levels) == len(others) == len(set(levels))


def index_of(matrix: Any, axis: int, weights: Any) -> Any:
    """The labels that a result keeps for one side, as pandas has them: the table's, or else the weights'."""
    table, own = getattr(matrix, "axes", ()), getattr(weights, "axes", ())
    if own and are_names(labels(weights)) and not (len(table) == 2 and are_names(labels(matrix, axis))):
        return own[0]
    return table[axis] if len(table) == 2 else None


@contextmanager
def naming_cells(**inputs: Any) -> Iterator[None]:
    """If the block refuses these, and a cell of a table or a series is to blame, name it by its labels."""
    try:
        yield
    except ValueError:
        for name, values in inputs.items():
            if isinstance(values, Mapping) and "pandas" in sys.modules:
                values = sys.modules["pandas"].Series(values)
            if complaint := hasattr(values, "iloc") and _bad_cell(values, name):
                raise ValueError(complaint) from None
        raise


def _bad_cell(values: Any, name: str) -> str:
    pandas, cells, is_weight = sys.modules["pandas"], values.to_numpy(), values.ndim == 1
    found = pandas.to_numeric(cells.ravel(), errors="coerce").astype(float).reshape(cells.shape)
    is_bad = np.isnan(found) | (found == -np.inf) | (is_weight & ((found < 0) | (found == np.inf)))
    advice = "a number, or inf to forbid it" if name == "cost_matrix" else "a number"
    advice = f"Give it {'an amount of 0 or more' if is_weight else advice}."
    if not is_bad.any():  # text such as "1.900" is no number either, since it may mean 1,900
        is_bad = np.array([isinstance(cell, str) for cell in cells.flat], bool).reshape(cells.shape)
        advice = "That is text. Read the file with ottools.read_table, which finds its numbers."
    if not is_bad.any():
        return ""
    place = tuple(np.argwhere(is_bad)[0])
    where = ", column ".join(repr(str(axis[k])) for axis, k in zip(values.axes, place, strict=True))
    cell = cells[place]
    content = "is empty" if pandas.isna(cell) or not str(cell).strip() else f"holds {str(cell)!r}"
    others = f" {is_bad.sum() - 1:,} more cells are like it." if is_bad.sum() > 1 else ""
    return f"In {name}, the cell in row {where} {content}. {advice}{others}"


def _repeated(found: Iterable[str]) -> list[str]:
    return [label for label, count in Counter(found).items() if count > 1]


def _without(found: Iterable[str], others: Iterable[str]) -> list[str]:
    known = set(others)
    return [label for label in dict.fromkeys(found) if label not in known]


def _listing(found: list[str]) -> str:
    more = f" and {len(found) - 5:,} more" if len(found) > 5 else ""
    return f"{', '.join(map(repr, found[:5]))}{more} {'is' if len(found) == 1 else 'are'}"
