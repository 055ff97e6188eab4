"""The names in a class list: one a line, or a spreadsheet saved as CSV or .xlsx."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

MOST_NAMES = 1000
MOST_BYTES = 2_000_000
LONGEST_NAME = 100  # characters; more would not fit at the top of a page
SEPARATORS = ",;\t|"

# Headings, in lower case and with nothing but their plain letters.
HEADINGS = {
    "first": re.compile(r"(student)?((first|given|fore)names?|first|vorname|prenom|voornaam)"),
    "last": re.compile(r"(student)?((last|family|sur)names?|last|nachname|nomdefamille|apellidos?|cognome)"),
    "whole": re.compile(r"(students?|learner|participant)?(full|display)?names?|nom|nome|nombre|naam"),
    "person": re.compile(r"students?|learners?|participants?"),  # also used for a column of ids
}
NOT_A_NAME = re.compile(
    r"(?i)^#|:( |$)|^[\W_]+$|\d[-/.]\d\d?[-/.]\d|^\d+ (rows|students|names)|^\(\d+ rows"
    r"|^((grand |sub)?totals?|sum|average|mean|count|points possible|n/a|null|none)\W*\d*$"
)
TITLE = re.compile(r"(?i)\b(20\d\d|class|course|export\w*|group|list|register|report|roster|students|term)\b")
ADD_HEADINGS = "Put a row of headings above the names, with Name, or with First name and Last name."

Row = list[str]


@dataclass
class Roster:
    names: list[str]
    source: str  # where in the file they were found, for the lecturer to confirm


def read(path: Path) -> Roster:
    """The names in the file's order. A ValueError says what is in the way, and what to do."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise ValueError(f"It is over {MOST_BYTES // 10**6} MB. Save the names in a file of their own.")
        rows = _workbook(content) if path.suffix.lower() in (".xlsx", ".xlsm") else _text(content)
        return _roster(rows)
    except OSError as error:
        raise ValueError(f"Cannot read the roster {path}: {error.strerror}.") from None
    except (ValueError, csv.Error) as error:
        raise ValueError(f"Cannot use the roster {path}. {error}") from None


def _tidy(cell: object) -> str:
    """One spelling for what looks the same, as a name decides its sheet's numbers."""
    visible = re.sub("[\ufeff\u200b\u200e\u200f\u00ad]", "", "" if cell is None else str(cell))
    return unicodedata.normalize("NFC", " ".join(visible.split()))


def _workbook(content: bytes) -> list[Row]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        tabs = {tab.title: [list(map(_tidy, row)) for row in tab.values] for tab in book.worksheets}
    except Exception:  # a damaged file can fail in the zip, in the XML or in openpyxl
        raise ValueError("It is not a workbook that can be opened. Save it as CSV UTF-8.") from None
    used = {title: rows for title, rows in tabs.items() if any(map(any, rows))}
    if len(used) > 1:
        raise ValueError(f"It has the tabs {', '.join(used)}. Save the one with the class as CSV UTF-8.")
    return next(iter(used.values()), [])


def _text(content: bytes) -> list[Row]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError("It is not UTF-8 text. Save it as CSV UTF-8, or as .xlsx.") from None

    def split(separator: str) -> list[Row]:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return [list(map(_tidy, row)) for row in rows]

    table = max(map(split, SEPARATORS), key=lambda rows: sum(map(bool, _headings(rows))))
    if len(_headings(table)) > 1:
        return table
    return [_line(line) for line in text.splitlines()]


def _line(line: str) -> Row:
    """A line of a plain list. In "Lovelace, Ada" the comma is part of the name, and elsewhere it is not."""
    line = line.strip(f"{SEPARATORS} ")
    if quoted := re.fullmatch(r'"((?:[^"]|"")*)"', line):
        return [_tidy(quoted[1].replace('""', '"'))]
    return list(map(_tidy, re.split(r'[;\t|]|,(?!\s)|(?<=[\d"]),|,(?=[^(]*[@\d,])', line)))


def _kind(heading: str) -> str | None:
    letters = re.sub("[^a-z0-9]", "", unicodedata.normalize("NFD", heading.lower()))
    is_label = heading.endswith(":")  # as in a title's "Name:, Optimal transport"
    return next((kind for kind, words in HEADINGS.items() if words.fullmatch(letters) and not is_label), None)


def _headings(rows: list[Row]) -> Row:
    return next((row for row in rows if any(map(_kind, row))), [])


def _name_columns(headings: Row) -> list[int]:
    """The column of whole names, or those of the first and the last."""
    first, last, whole, person = ([k for k, h in enumerate(headings) if _kind(h) == of] for of in HEADINGS)
    whole = whole or person
    if len(first) == len(last) == 1:
        return first + last
    if len(whole) == 1 and len(first + last) < 2:
        return first + whole + last  # beside "Vorname", "Name" is the other half
    if sum(map(bool, headings)) == 1:
        return first + last
    found = ", ".join(repr(heading) for heading in headings if heading)
    raise ValueError(
        f"It is not clear which of the columns {found} hold the names. "
        "Call just one of them Name, or two of them First name and Last name."
    )


def _roster(rows: list[Row]) -> Roster:
    headings = _headings(rows)
    start = rows.index(headings) + 1 if headings else 0
    filled = [(place, row) for place, row in enumerate(rows[start:], start + 1) if any(row)]
    if headings:
        columns = _name_columns(headings)
        names = [(place, _under(headings, columns, row, place)) for place, row in filled if row != headings]
        source = f"under {' and '.join(repr(headings[k]) for k in columns)} in row {start}"
    else:
        names, source = _plain(filled), "one a line"
    if not 0 < len(names) <= MOST_NAMES:
        raise ValueError(f"It has {len(names):,} names, and must have from 1 to {MOST_NAMES:,}.")
    _check(names)
    return Roster([name for _, name in names], source)


def _under(headings: Row, columns: list[int], row: Row, place: int) -> str:
    if any(row[len(headings) :]):
        raise ValueError(
            f"Row {place} has more cells than there are headings. Give each column a heading, "
            'and put a name with a comma in quotes: "Lovelace, Ada".'
        )
    parts = [row[k] for k in columns if k < len(row) and row[k]]
    if not parts:
        raise ValueError(f"Row {place} has {next(filter(None, row))!r} but no name. Add one, or delete it.")
    if all(map(_kind, parts)) or (len(row) == 1 < len(headings) and re.search("[;|]", row[0])):
        raise ValueError(f"Row {place} starts a second table. Keep one table, with one row of headings.")
    for k in columns:  # "Name" may hold the whole name, even beside a column with half of it
        if _kind(headings[k]) == "whole" and k < len(row) and len(parts) == 2:
            half, whole = (set(re.findall(r"\w+", text)) for text in (parts[1 - columns.index(k)], row[k]))
            if half < whole:
                return row[k]
    return " ".join(parts)


def _plain(filled: list[tuple[int, Row]]) -> list[tuple[int, str]]:
    names = []
    for place, row in filled:
        name, *others = filter(None, row)
        if others:
            raise ValueError(f"Row {place} has several cells, and no column is called Name. {ADD_HEADINGS}")
        names.append((place, name))
    gaps = [below - above > 1 for (above, _), (below, _) in zip(names, names[1:], strict=False)]
    if gaps and (TITLE.search(names[0][1]) or (gaps[0] and not all(gaps))):
        raise ValueError(f"Row {names[0][0]}, {names[0][1]!r}, may be a title. {ADD_HEADINGS}")
    return names


def _check(names: list[tuple[int, str]]) -> None:
    seen: dict[str, int] = {}
    for place, name in names:
        if any(unicodedata.category(char) == "Cc" or char == "\ufffd" for char in name):
            raise ValueError(f"Row {place} has characters that cannot be printed. Save it as CSV UTF-8.")
        if len(name) > LONGEST_NAME or name.count('"') % 2:
            raise ValueError(
                f"The name in row {place} has over {LONGEST_NAME} characters, or a quote that is not closed. "
                "Put each name on one line of its own."
            )
        if NOT_A_NAME.search(name):
            raise ValueError(f"Row {place}, {name!r}, looks like a note or a total. Delete the row.")
        if (earlier := seen.setdefault(name.casefold(), place)) != place:
            raise ValueError(
                f"Rows {earlier} and {place} both have {name!r}. Delete one, or if they are two people, "
                "add an initial or an id in brackets to the later name."
            )
