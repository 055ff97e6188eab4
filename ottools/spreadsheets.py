"""A spreadsheet's file as rows of cells, and a table as a file. `reading` finds the table in the rows."""

import csv
import io
import re
from itertools import groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any

from ottools.tables import are_names, labels

MOST_BYTES, MOST_CELLS = 50_000_000, 5_000_000
SEPARATORS = "\t;|,"  # the comma is last, since it also occurs inside numbers and names

# What a spreadsheet takes for a formula, a number or a date: it starts with no letter, or is like "Mar-1".
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
NOT_TEXT = re.compile(rf"[\W\d].*|true|false|({MONTH})[a-z]*[\W\d]*\d", re.IGNORECASE | re.DOTALL)
CONTROLS = re.compile("[\0-\x08\v\f\x0e-\x1f]")  # XML does not allow these

Rows = list[list[Any]]


def cells(path: Path, sheet: str | None = None) -> tuple[Rows, str]:
    """Every row, the empty ones too, and a text file's separator. Only a workbook's cells can be numbers."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise ValueError("We cannot read this kind of file. Save it as .xlsx, or as CSV.")
    with path.open("rb") as file:
        if len(content := file.read(MOST_BYTES + 1)) > MOST_BYTES:
            raise ValueError(f"It is over the limit of {MOST_BYTES // 10**6} MB.")
    is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
    rows, separator = (_workbook(content, sheet), "") if is_workbook else _text(content)
    if sum(map(len, rows)) > MOST_CELLS:
        raise ValueError(f"It is over the limit of {MOST_CELLS:,} cells.")
    return rows, separator


def _text(content: bytes) -> tuple[Rows, str]:
    from bs4 import UnicodeDammit

    text = content and UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("It is not text that we can read. Save it as CSV UTF-8, or as .xlsx.")

    def split(separator: str, strict: bool = False) -> Any:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict)

    def longest_run(separator: str) -> int:
        """A table's rows all have its separator. A title or a decimal comma puts another in only some."""
        runs = groupby(len(row) > 1 for row in islice(split(separator), 100) if row)
        return max((len(list(run)) for is_split, run in runs if is_split), default=0)

    try:
        return list(split(separator := max(SEPARATORS, key=longest_run), strict=True)), separator
    except csv.Error:
        raise ValueError("It has a quote that is not closed. Save it again from a spreadsheet.") from None


def _workbook(content: bytes, sheet: str | None) -> Rows:
    from openpyxl import load_workbook

    tabs: dict[str, Rows] = {}
    try:
        for tab in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
            tab.reset_dimensions()  # some programs record too small a size
            tabs[tab.title], count = [], 0
            for row in tab.values:
                if count <= MOST_CELLS:
                    tabs[tab.title].append(["" if it is None else it for it in row])
                    count += len(row)
    except Exception:  # a damaged file can fail in the zip, in the XML or in openpyxl
        raise ValueError("It is not a workbook that can be opened. Save it as CSV UTF-8.") from None
    used = [title for title, rows in tabs.items() if any(it != "" for row in rows for it in row)]
    if len(chosen := used if sheet is None else [it for it in used if it == sheet]) != 1 and used:
        raise ValueError(
            f"It has the tabs {', '.join(used)}. Keep one, or give read_table its name as sheet=."
        )
    return tabs[chosen[0]] if chosen else []


def as_cell(words: str) -> str:
    """Text for a CSV file, with an apostrophe in front if a spreadsheet would not keep it as text."""
    return f"'{words}" if NOT_TEXT.fullmatch(words) else words


def write_table(table: Any, path: str | PathLike[str]) -> None:
    """Write a DataFrame to a new .xlsx or .csv file, in which names stay text. It replaces no file.

    An index of names becomes the first column. A workbook opens rightly in any language. A CSV file is UTF-8
    with commas and decimal points, and has an apostrophe before a name such as `007` or `=x`.
    """
    from openpyxl import Workbook

    # Whole numbers are the rows' names, unless they are 0, 1, 2, ... or there are names in a column.
    are_codes = are_names(labels(table)) and table.select_dtypes(exclude=["number", "bool"]).empty
    if table.index.name is not None or table.index.dtype.kind not in "iu" or are_codes:
        table = table.reset_index()
    rows = [
        list(map(str, table.columns)),
        *table.astype(object).where(table.notna(), None).to_numpy().tolist(),
    ]
    content = io.BytesIO()
    if Path(path).suffix.lower() == ".xlsx":
        tab = (book := Workbook()).worksheets[0]
        for i, row in enumerate(rows, 1):
            for j, value in enumerate(row, 1):
                if isinstance(value, str) and CONTROLS.search(value):
                    raise ValueError(f"A workbook cannot hold the control character in {value!r}. Remove it.")
                cell = tab.cell(i, j, str(value) if value in (float("inf"), -float("inf")) else value)
                cell.data_type = "s" if isinstance(cell.value, str) else cell.data_type  # and not a formula
        book.save(content)
    elif Path(path).suffix.lower() == ".csv":
        writer = csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC)
        writer.writerows([as_cell(it) if isinstance(it, str) else it for it in row] for row in rows)
        content.write(text.getvalue().encode("utf-8-sig"))  # Excel needs the signature
    else:
        raise ValueError(f"Give {Path(path).name} the ending .xlsx or .csv.")
    with open(path, "xb") as file:
        file.write(content.getvalue())
