"""A class list gives the right names however it was saved, or a message with the cause."""

import sys

import openpyxl
import pytest

from sinkhorn_course import roster

NAMES = ["Ada Lovelace", "Émile Borel", "Wei Wang"]


def names_in(tmp_path, content, name="class.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return roster.read(tmp_path / name).names


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lovelace\nÉmile Borel\nWei Wang",
        "\n Ada\u00a0 Lovelace \r\n\r\nE\u0301mile Borel\r\n\r\nWei Wang\r\n\r\n",
        '"Ada Lovelace";;\rÉmile Borel;;\rWei Wang;;\r;;\r',
        "\ufeffName\nAda Lovelace\nÉmile Borel\n\nWei Wang\n",
        "ID,Student name,E-mail\n1,Ada Lovelace,a@example.com\n,,\n2,Émile Borel,\n3,Wei Wang,\n",
        "Maths, autumn;;\nName:;Dr X;\n\nSurname;First name;id\nLovelace;Ada;1\nBorel;Émile;2\nWang;Wei;3",
        "sep=;\nName;Vorname\nLovelace;Ada\nBorel;Émile\nName;Vorname\nWang;Wei\n",
        "student\tfull_name\n1\tAda Lovelace\n2\tÉmile Borel\n3\tWei Wang\n",
        "Name,First name\nAda Lovelace,Ada\nÉmile Borel,Émile\nWei Wang,Wei\n",
        "Name,Efternamn\nAda,Lovelace\nÉmile,Borel\nWei,Wang\n",
        "Name, Role\nAda Lovelace, Student\nÉmile Borel, Student\nWei Wang, Student\n",
        "Name\nAda Lovelace\nÉmile Borel\nWei Wang\n".encode("cp1252"),
        "Name\tID\r\nAda Lovelace\t1\r\nÉmile Borel\t2\r\nWei Wang\t3\r\n".encode("utf-16"),
        "LastName,FirstName,ID,Week 1\n,,,Manual Posting\n    Points Possible,,,5.00\nLovelace,Ada,1,4\n"
        "Borel,Émile,2,\nWang,Wei,3,5\nStudent,Test,9,\n",
        'Nome,Sobrenome,"Endereço de email"\nAda,Lovelace,a@example.com\nÉmile,Borel,\nWei,Wang,\n',
    ],
)
def test_the_same_names_however_they_are_saved(tmp_path, text):
    assert names_in(tmp_path, text) == NAMES


@pytest.mark.parametrize(
    "text",
    [
        "Lovelace, Ada\nBorel, Émile\n",
        'Name\n"Lovelace, Ada"\nBorel, Émile\n',
        'Student,ID\n"Lovelace, Ada",1\n"Borel, Émile",2\n',
        "Name;ID\nLovelace, Ada;1\nBorel, Émile;2\n",
        'Student,ID,Week 1\n,,Manual Posting\n    Points Possible,,5.00\n"Lovelace, Ada",1,4\n'
        '"Borel, Émile",2,\n"Student, Test",9,\n',
    ],
)
def test_last_comma_first_is_one_name(tmp_path, text):
    assert names_in(tmp_path, text) == ["Lovelace, Ada", "Borel, Émile"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "0 names"),
        ("Name\n", "0 names"),
        ("Ada\nWei\nada\n", "Rows 1 and 3 both have 'ada'.*add an initial"),
        ("1,Ada\n2,Wei\n", "which of the columns '1', 'Ada'.*no headings"),
        ("Ada, a@example.com\n", "which of the columns"),
        ("Name,ID\nLovelace, Ada,1\n", "Row 2 has more cells"),
        ("Name,ID\nAda,1\n,2\n", "Row 3 has '2' but no name"),
        ("Name,Mark\nAda,1\nTotal,1\n", "Row 3, 'Total', looks like a note or a total"),
        ("Name,Mark\nAda,1\nOverall average,1\n", "Row 3, 'Overall average', looks like a note"),
        ("Transport\n\nAda\nWei\n", "Row 1, 'Transport', may be a title"),
        ("Class of 2027\nAda\nWei\n", "may be a title"),
        ("First name,Nazwisko\nAda,Lovelace\n", "not clear which of the columns"),
        ("Name,Name\nAda,Wei\n", "not clear which of the columns"),
        ("Nome,Família\nAda,Lovelace\n", "which of the columns 'Nome', 'Família'.*--names"),
        ("Name\nAda\n".encode("utf-16-le"), "CSV UTF-8"),
        ("Ada\x1b[2J\n", "cannot be printed"),
        ('Name\n"Ada\nWei\n', "quote that is not closed"),
        ("Name\nAda\n```\n", "Row 3.*looks like a note"),
        ("Ada " * 30, "over 100 characters"),
        pytest.param("\n".join(f"s{k}" for k in range(1001)), "1,001 names", id="long"),
    ],
)
def test_what_is_in_doubt_is_refused(tmp_path, content, cause):
    with pytest.raises(ValueError, match=cause):
        names_in(tmp_path, content)


def test_where_the_columns_are_in_doubt_it_asks(tmp_path, monkeypatch):
    (path := tmp_path / "class.csv").write_text("Nazwisko;Imię\nLovelace;Ada\n", encoding="utf-8")
    assert roster.read(path, ["Imię", "Nazwisko"]).names == ["Ada Lovelace"]
    asked = []
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: asked.append(question) or "Imię, Nazwisko")
    assert roster.read(path).names == ["Ada Lovelace"] and "'Nazwisko', 'Imię'" in asked[0]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    rows = [[k, *name.split()] for k, name in enumerate(NAMES)]
    for row in [["Optimal transport"], [], ["ID", "First name", "Last name"], *rows]:
        book.active.append(row)
    other = book.create_sheet("Staff")
    book.save(tmp_path / "class.xlsx")
    assert roster.read(tmp_path / "class.xlsx").names == NAMES
    other.append(["Name"])
    book.save(tmp_path / "class.xlsx")
    with pytest.raises(ValueError, match="tabs Sheet, Staff"):
        roster.read(tmp_path / "class.xlsx")
    with pytest.raises(ValueError, match="not a workbook"):
        names_in(tmp_path, "Ada\n", "class.xlsx")
