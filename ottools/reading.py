"""The table in a spreadsheet's rows: its headings, its names and its numbers. What is in doubt is refused."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ottools import spreadsheets
from ottools.tables import is_total, subtotals

Column = dict[int, Any]  # the cells that are not empty, by their row's number in the file

# For each decimal mark, a number as it is written with that mark. Its thousands may be set apart.
NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d?\d?([{other} '’]\d\d\d)+|\d+)([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)?|[-+]?inf", re.I
    )
    for mark, other in (".,", ",.")
}


def read_table(
    path: str | PathLike[str], decimal: str | None = None, sheet: str | None = None, names: str | None = None
) -> Any:
    """A DataFrame from a .csv, .tsv or .xlsx file, as a spreadsheet saves it in any country.

    Numbers come as numbers, and names as text. The index is the first column of text, or the one whose
    heading is `names`. With `names=""` there is none. A title above the headings and empty rows are left out.
    A total is refused, and so is a number such as 1.200 if nothing shows whether its point is a decimal
    point: then say so with `decimal="."` or `decimal=","`. `sheet` names a tab of a workbook. The limits are
    50 MB and 5,000,000 cells.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", but is {decimal!r}.')
    try:
        return _table(*spreadsheets.cells(Path(path).expanduser(), sheet), decimal, names)
    except ValueError as error:
        raise ValueError(f"Cannot use {Path(path).name}. {error}") from None


def tidy(cell: Any) -> Any:
    """One spelling for text that looks the same. A workbook's numbers stay, and its dates become text."""
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return cell
    visible = re.sub("[\ufeff\u200b\u200e\u200f\u00ad]", "", str(cell))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _table(rows: spreadsheets.Rows, separator: str, decimal: str | None, chosen: str | None) -> Any:
    import pandas

    if separator == "," and len(rows[0]) == 1 and all(_readings(",".join(row)) for row in rows[1:] if row):
        if decimal != ",":
            raise ValueError(
                'If it is one column with decimal commas, give read_table decimal=",". '
                "If it is two columns, put a heading above each."
            )
        rows = [[",".join(row)] for row in rows]
    columns: dict[int, Column] = {}
    for number, row in enumerate(rows, 1):
        for k, cell in enumerate(map(tidy, row)):
            if cell != "":
                columns.setdefault(k, {})[number] = cell
    top = _row_of_headings(columns, chosen)
    columns = {k: it for k in sorted(columns) if (it := {n: c for n, c in columns[k].items() if n >= top})}
    headings = {k: str(column.pop(top, "")) for k, column in columns.items()}
    numbers = sorted({number for column in columns.values() for number in column})
    _refuse_second_headings(columns, top, numbers)
    names = _column_of_names(columns, headings, chosen)
    _check_headings(columns, headings, top, names)
    index = None
    if names is not None:
        labels = columns.pop(names)
        for number in numbers:
            if number not in labels:
                raise ValueError(f"{_place(names, number)} has no name. Add one, or delete a row of totals.")
            if columns and not any(number in column for column in columns.values()):
                raise ValueError(f"Row {number} has only {labels[number]!r}. Fill it in, or delete it.")
            if is_total(str(labels[number])) or str(labels[number]) == headings[names]:
                raise ValueError(
                    f"{_place(names, number)}, {labels[number]!r}, is a total or a heading. Delete its row."
                )
        index = pandas.Index([_name(labels[number]) for number in numbers], name=headings[names] or None)
    proved = {k: _marks_in(column) for k, column in columns.items() if not _is_text(column)}
    in_file = set().union(*proved.values())
    for k, own in proved.items():
        marks = {decimal} if decimal else own or _likely(columns[k], in_file, separator)
        columns[k] = {number: _value(cell, marks, k, number) for number, cell in columns[k].items()}
    values = {
        headings[k]: [column.get(number, np.nan) for number in numbers] for k, column in columns.items()
    }
    table = pandas.DataFrame(values, index)
    _refuse_sums(table, numbers)
    return table


def _refuse_second_headings(columns: dict[int, Column], top: int, numbers: list[int]) -> None:
    """A title as wide as the table is taken for its headings. Then text comes next, or after a gap."""
    for above, number in pairwise([top, *numbers]):
        may_be_headings = (above == top or number > above + 1) and all(
            number in column and not _readings(column[number]) for column in columns.values()
        )
        if may_be_headings:
            if all(map(_is_text, columns.values())):
                return
            raise ValueError(
                f"Row {number} has no numbers. If it is a row of the table, write its numbers as digits, "
                f"with no unit. If row {top} is a title, delete all the rows above the headings."
            )


def _check_headings(
    columns: dict[int, Column], headings: dict[int, str], top: int, names: int | None
) -> None:
    counts = Counter(headings.values())
    for k, heading in headings.items():
        if not heading and k != names:
            raise ValueError(
                f"{_place(k, min(columns[k]))} has no heading above it. Give it one, or clear it. "
                f"If row {top} is a title, delete that row."
            )
        if is_total(heading) and len(columns) > 2:
            raise ValueError(f"{_place(k, top)}, {heading!r}, heads a column of totals. Delete or rename it.")
        if heading and counts[heading] > 1:
            raise ValueError(f"Two columns in row {top} are called {heading!r}. Rename one.")


def _refuse_sums(table: Any, numbers: list[int]) -> None:
    amounts = table.select_dtypes("number").to_numpy(float)
    words = zip(table.index, *table.select_dtypes(exclude="number").to_numpy().T, strict=True)
    found, is_filled = list(subtotals(list(words), amounts)), ~np.isnan(amounts[-1])
    last, sums = amounts[-1, is_filled], np.nansum(amounts[:-1, is_filled], axis=0)
    if len(table) > 3 and np.isfinite(last).all() and last.any() and np.allclose(last, sums, atol=0):
        found.append(-1)  # a total in a language that we lack
    if found:
        raise ValueError(
            f"Row {numbers[found[0]]} is the total of other rows. Delete it. If it is a real place, move it."
        )


def _name(cell: Any) -> str:
    """Without the apostrophe that keeps it as text in a CSV file."""
    return bare if spreadsheets.as_cell(bare := str(cell)[1:]) == cell else str(cell)


def _place(column: int, row: int) -> str:
    from openpyxl.utils import get_column_letter

    return f"Cell {get_column_letter(column + 1)}{row}"


def _row_of_headings(columns: dict[int, Column], chosen: str | None) -> int:
    """The first row with a cell in each well-filled column. The first column may lack its heading."""
    longest = max(map(len, columns.values()), default=0)
    if longest < 2:
        raise ValueError("It must have a row of headings, and at least one row below that.")
    beside_first = [columns[k] for k in sorted(columns)[1:] if len(columns[k]) > 1] or list(columns.values())
    fullest = max(map(len, beside_first))
    main = [column for column in beside_first if 2 * len(column) > fullest]
    top = min(set.intersection(*map(set, main)), default=min(main[0]))
    readings = [_readings(column[top]) if top in column else {} for column in columns.values()]
    above = Counter(number for column in columns.values() for number in column if number < top)
    if any(readings) and above and above[max(above)] > 1:  # those are the headings, and one is missing
        return max(above)
    problem = f"Row {top} has numbers where the headings should be. Put a heading above each column"
    if all(readings) or any(value % 1 for reading in readings for value in reading.values()):
        raise ValueError(f"{problem}.")
    if top in (first := columns[min(columns)]) and any(readings[1:]) and not chosen:
        raise ValueError(f"{problem}. If they are headings, give read_table names={str(first[top])!r}.")
    return top


def _readings(cell: Any) -> dict[str, float]:
    """The cell's value for each decimal mark with which it is a number. Digits such as 007 are a name."""
    if not isinstance(cell, str):
        return dict.fromkeys(".,", cell)
    if re.fullmatch(r"0\d+", cell):
        return {}
    cell = cell.replace("−", "-")
    texts = {mark: re.sub(rf"[^-+\w{mark}]", "", cell) for mark in ".," if NUMBER[mark].fullmatch(cell)}
    return {
        mark: int(it) if it.lstrip("+-").isdigit() else float(it.replace(",", "."))
        for mark, it in texts.items()
    }


def _is_text(column: Column) -> bool:
    words = [cell for cell in column.values() if not _readings(cell)]
    return 2 * len(words) > len(column) or any(map(str.isdigit, words))


def _column_of_names(columns: dict[int, Column], headings: dict[int, str], chosen: str | None) -> int | None:
    if chosen is not None:
        found = [k for k, heading in headings.items() if heading.casefold() == chosen.casefold()]
        if chosen and not found:
            raise ValueError(f"It has no column {chosen!r}, but {list(headings.values())}.")
        return next(iter(found), None)
    if not headings[first := min(columns)]:
        return first
    text = next((k for k, column in columns.items() if _is_text(column)), None)
    if text is not None and (text == first or len(set(columns[text].values())) == len(columns[text])):
        return text
    if len(columns) > 1 and "".join(map(str, columns[first].values())).isdigit():
        raise ValueError(
            f"The column {headings[first]!r} holds whole numbers. If they are names, give read_table "
            f"names={headings[first]!r}. If the rows have no names, give it names=''."
        )
    return first if text is None and not all(map(_readings, columns[first].values())) else text


def _marks_in(column: Column) -> set[str]:
    """The decimal marks that its cells prove, as 40,42 proves the comma."""
    return {mark for found in map(_readings, column.values()) if len(found) == 1 for mark in found}


def _likely(column: Column, marks: set[str], separator: str) -> set[str]:
    """For a column that proves no decimal mark: the file's other `marks`, or the point beside commas."""
    texts = list(map(str, column.values()))
    if separator == ";":  # it comes with decimal commas, so a point elsewhere may have been pasted in
        marks = marks - {"."}
    if not marks and separator == "," and "," not in "".join(texts):
        marks = {"."}
    # A program that writes 800 would write 1.2, and one that writes 1.200 would write 800.000.
    is_odd = any(map(str.isdigit, texts)) and any(it[-4:-3] in marks and it[-1] == "0" for it in texts)
    return set() if is_odd else marks


def _value(cell: Any, marks: set[str], column: int, row: int) -> Any:
    found = _readings(cell)
    values = {found[mark] for mark in marks & found.keys()} or set(found.values())
    if len(values) > 1:
        raise ValueError(
            f"{_place(column, row)}, {cell}, may mean {found['.']:g} or {found[',']:g}. Write no mark "
            'between the thousands, or tell read_table the decimal mark: decimal="." or decimal=",".'
        )
    return values.pop() if values else cell  # text among numbers stays, and a solver will name it
