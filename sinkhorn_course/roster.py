"""The names in a class list: one a line, or a spreadsheet saved as CSV or .xlsx."""

import re
import sys
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from ottools.reading import tidy
from ottools.spreadsheets import cells
from ottools.tables import is_total
from sinkhorn_course.terminal import as_text

MOST_NAMES = 1000
LONGEST_NAME = 100  # characters; more would not fit at the top of a page

# Headings, in lower case and with nothing but their plain letters.
HEADINGS = {
    "first": re.compile(
        r"(student)?((first|given|fore)names?|first|vorname|prenom|voornaam|fornavn|fornamn)"
    ),
    "last": re.compile(
        r"(student)?((last|family|sur)names?|last|nachname|nomdefamille|apellidos?|cognome|sobrenome|apelido"
        r"|achternaam|efternamn|efternavn|etternavn|sukunimi)"
    ),
    "whole": re.compile(r"(students?|learner|participant)?(full|display)?names?|nom|nome|nombre|naam"),
    "person": re.compile(r"students?|learners?|participants?"),  # also used for a column of ids
}
NOT_A_NAME = re.compile(
    r"(?i)^#|:( |$)|^[\W_]+$|\d[-/.]\d\d?[-/.]\d|^\d+ (rows|students|names)|^\(\d+ rows"
    r"|^((grand |sub)?totals?|sum|(overall |class |group )?average|mean|count|n/a|null|none)\W*\d*$"
)
# Two rows in Canvas's export are nobody. Its test student's name may be in one cell, or in two.
CANVAS_POINTS, CANVAS_STUDENT = "Points Possible", ("Student, Test", "Test Student")
TITLE = re.compile(r"(?i)\b(20\d\d|class|course|export\w*|group|list|register|report|roster|students|term)\b")
ADD_HEADINGS = "If there are no headings, put a row of them above the names, such as Name."

Row = list[str]


@dataclass
class Roster:
    names: list[str]
    source: str  # where in the file they were found, for the lecturer to confirm


def read(path: Path, chosen: list[str] | None = None) -> Roster:
    """The names in the file's order, from the columns that are `chosen` or else from those that we know."""
    try:
        rows = cells(path)[0]
        if sum(map(bool, _headings([list(map(str, row)) for row in rows], chosen))) < 2:
            rows = list(map(_as_one_name, rows))
        return _roster([[str(tidy(cell)) for cell in row] for row in rows], chosen)
    except OSError as error:
        raise ValueError(f"Cannot read the roster {path}: {error.strerror}.") from None
    except ValueError as error:
        raise ValueError(f"Cannot use the roster {path}. {error}") from None


def _as_one_name(row: Row) -> Row:
    """In a plain list, the comma of "Lovelace, Ada" is part of the name."""
    line = ",".join(map(str, row)).rstrip(",;")
    return [line.strip('"')] if re.fullmatch(r"[^,]+(, [^,@\d]+)?", line) else row


def _kind(heading: str) -> str | None:
    letters = re.sub("[^a-z0-9]", "", unicodedata.normalize("NFD", heading.lower()))
    is_label = heading.endswith(":")  # as in a title's "Name:, Optimal transport"
    return next((kind for kind, words in HEADINGS.items() if words.fullmatch(letters) and not is_label), None)


def _headings(rows: list[Row], chosen: list[str] | None) -> Row:
    return next((row for row in rows if (chosen[0] in row if chosen else any(map(_kind, row)))), [])


def _name_columns(headings: Row, chosen: list[str] | None) -> list[int]:
    """The column of whole names, or those of the first and the last. In doubt, we ask."""
    first, last, whole, person = ([k for k, h in enumerate(headings) if _kind(h) == of] for of in HEADINGS)
    whole, filled = whole or person, [heading for heading in headings if heading]
    if not chosen and (len(first) == len(last) == 1 or len(filled) == len(first + last) == 1):
        return first + last
    if not chosen and len(whole) == 1 and len(first + last) < 2:  # beside "Vorname", "Name" is the other half
        is_half = headings[whole[0]].lower() in ("nom", "nome", "nombre", "naam")  # perhaps
        if first or last or len(filled) == 1 or not is_half:
            return first + whole + last
    doubt = f"It is not clear which of the columns {', '.join(map(repr, filled))} hold the names."
    if not chosen and sys.stdin and sys.stdin.isatty():
        chosen = re.split(r"\s*,\s*", input(as_text(f"{doubt} Type their headings, with commas: ")).strip())
    if not chosen or set(chosen) - set(filled):
        raise ValueError(f'{doubt} Say so, as in --names "First name" --names "Last name". {ADD_HEADINGS}')
    return list(map(headings.index, chosen))


def _roster(rows: list[Row], chosen: list[str] | None) -> Roster:
    headings = _headings(rows, chosen) or next((row for row in rows if sum(map(bool, row)) > 1), [])
    start = rows.index(headings) + 1 if headings else 0
    points = next((k for k, row in enumerate(rows, 1) if CANVAS_POINTS in row), 0)  # above it are settings
    body = enumerate(rows[max(start, points) :], max(start, points) + 1)
    filled = [(place, row) for place, row in body if any(row) and row != headings]
    if headings:
        columns = _name_columns(headings, chosen)
        names = [(place, _under(headings, columns, row, place)) for place, row in filled]
        source = f"under {' and '.join(repr(headings[k]) for k in columns)} in row {start}"
    else:
        names, source = _plain(filled), "one a line"
    names = [(place, name) for place, name in names if name not in CANVAS_STUDENT]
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
    names = [(place, max(row)) for place, row in filled]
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
        if NOT_A_NAME.search(name) or is_total(name):
            raise ValueError(f"Row {place}, {name!r}, looks like a note or a total. Delete the row.")
        if (earlier := seen.setdefault(name.casefold(), place)) != place:
            raise ValueError(
                f"Rows {earlier} and {place} both have {name!r}. Delete one, or if they are two people, "
                "add an initial or an id in brackets to the later name."
            )
