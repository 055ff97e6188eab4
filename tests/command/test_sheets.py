"""Sheets and their key, as written and as Chromium prints them."""

import html
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ottools.course.edition import lessons
from ottools.course.notebook import read
from ottools.questions import Worked, calculation
from sinkhorn_course import sheets
from sinkhorn_course.sheet_questions import questions_in

pytest.importorskip("mdit_py_plugins", reason="sheets need the teach extra")

IMPORTS = "from ottools.questions import *"
PRODUCT = """
@calculation
def product(random):
    a, b = random.integers(2, LARGEST, 2)
    return Worked(f"What is ${a} \\\\cdot {b}$? {a} times {b}.", a * b, "Multiply.", [(a + b, "Added.")])
product"""
CHOICE = 'Choice("sign", "A load is?", ("At least 0", "Yes."), [("Negative", "No."), ("Whole", "No.")])'
AWKWARD = ["<b>Bo</b><script>document.body.remove()</script>", r"$x^2$ \(y\) \begin{a}", "*Al* & {{ 1 }}"]


def notebook(path, *cells):
    """Each cell is its code, or its code and its tags."""
    pairs = [(cell,) if isinstance(cell, str) else cell for cell in cells]
    made = [{"cell_type": "code", "source": code, "metadata": {"tags": tags}} for code, *tags in pairs]
    Path(path).write_text(json.dumps({"cells": made}))


def write(names, *options, lesson="own.ipynb"):
    Path("class.txt").write_text("\n".join(names), encoding="utf-8")
    sheets.run([lesson, "--roster", "class.txt", "--out", "out", *options])


def printed(folder="out"):
    sections = Path(folder, "sheets.html").read_text("utf-8").split("</main>")[0].split("<section")[1:]
    return {re.search("<bdi[^>]*>(.*?)</bdi>", section)[1]: section.strip() for section in sections}


@pytest.fixture(autouse=True)
def own_lesson(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    unneeded = "LARGEST = 7\nraise SystemExit\nplots.plan(LARGEST)"
    notebook("own.ipynb", IMPORTS, unneeded, "def unfinished(:", PRODUCT, CHOICE)


def test_a_lesson_is_named_in_several_ways():
    for word in ("6", "06", "sinkhorn", "Sinkhorn", "06_sinkhorn", "06_sinkhorn.ipynb", "6-6"):
        assert [path.stem for path in sheets.notebooks(word)] == ["06_sinkhorn"]
    assert [path.name[:2] for path in sheets.notebooks("01-03")] == ["01", "02", "03"]
    for word in ("99", "03-01", "01-99", "lost.ipynb"):
        with pytest.raises(ValueError, match="no lesson or notebook.*06_sinkhorn"):
            sheets.notebooks(word)


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.stem)
def test_each_question_cell_of_a_lesson_is_found(lesson):
    tags = [cell["metadata"].get("tags", ()) for cell in read(lesson)["cells"]]
    assert len(questions_in(lesson, review=True)) == sum("question" in own for own in tags)
    assert len(questions_in(lesson, review=False)) == sum("question" in t and "review" not in t for t in tags)


def test_review_is_on_request_and_nothing_comes_twice():
    ours = 'ottools.question("repaired_entry")'
    review = ('ottools.question("after_the_columns")', "question", "review")
    notebook("own.ipynb", ours, review, 'ottools.question("repaired_entry", seed=3)')
    for wanted, names in {False: ["repaired_entry"], True: ["repaired_entry", "after_the_columns"]}.items():
        assert [question.name for question in sheets.gather([Path("own.ipynb")] * 2, wanted)] == names


@pytest.mark.parametrize("folder", [".", "week"])
def test_a_module_in_the_working_folder_or_beside_the_notebook(folder):
    Path("week").mkdir()
    Path(folder, "mine.py").write_text(f"from ottools.questions import Choice\nQUESTIONS = [{CHOICE}]")
    notebook("week/own.ipynb", 'ottools.question("sign")')
    assert questions_in(Path("week/own.ipynb"), False)[0].ask().right.text == "At least 0"


@pytest.mark.slow
def test_neither_torch_nor_plots_is_imported():
    code = (
        "import sys; from sinkhorn_course.cli import main; main(['sheet', '9-10']);"
        "assert not {'torch', 'matplotlib'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
    assert 'class="name blank"' in Path("sheets/09_10/sheets.html").read_text("utf-8")


def test_a_notebook_of_ones_own_runs_from_the_top_and_changes_no_file(capsys):
    Path("largest.txt").write_text("4")
    setup = "sizes = []\nlist.append(sizes, int(open('largest.txt').read()))\nopen('largest.txt', 'w')"
    notebook("own.ipynb", IMPORTS, setup, "1 / 0", "%%time\nLARGEST = sizes[0]", PRODUCT)
    (question,) = questions_in(Path("own.ipynb"), False)
    assert {question.ask(seed).right.text for seed in range(30)} == {"$6$", "$9$"}
    assert Path("largest.txt").read_text() == "4" and "Cell 3 of own.ipynb failed" in capsys.readouterr().out


def test_a_question_that_was_added_to_a_lesson_and_never_run_is_found():
    lesson = read(lessons()[0])
    lesson["cells"].append({"cell_type": "code", "source": 'ottools.question("repaired_entry")'})
    Path("own.ipynb").write_text(json.dumps(lesson))
    names = [question.name for question in questions_in(Path("own.ipynb"), False)]
    assert names == [*(it.name for it in questions_in(lessons()[0], False)), "repaired_entry"]


def test_a_question_that_fails_is_named():
    notebook("own.ipynb", IMPORTS, ("1 + 1", "question"))
    with pytest.raises(SystemExit, match="cell 2 of own.ipynb.*last line must be the question"):
        write(["Ada"])
    notebook("own.ipynb", IMPORTS, PRODUCT)
    with pytest.raises(SystemExit, match="'product' failed. NameError.*LARGEST"):
        write(["Ada"])
    notebook("own.ipynb", IMPORTS, CHOICE, CHOICE.replace("A load", "A price"))
    with pytest.raises(SystemExit, match="Two questions are called 'sign'"):
        write(["Ada"])


def test_late_names_and_the_order_change_nobodys_sheet():
    names = [f"Pupil {letter}" for letter in "MNOPQRSTUVWX"]
    write(names, "--seed", "0")
    before = printed()
    draws = [draw for draw, _ in sheets._record(Path("out/key.html")).values()]
    assert max(draws) > 1, "some of these must clash"
    write(names[::-1], "--out", "reversed", "--seed", "0")
    assert printed("reversed") == before
    write([*(f"Late {letter}" for letter in "ABCDEFGH"), *names])
    assert before.items() < printed().items()
    assert len({re.search(r"\d+ times \d+", sheet)[0] for sheet in printed().values()}) == 20
    write(names, "--out", "other", "--seed", "resit")
    assert re.findall(r"\d+ times \d+", str(printed("other"))) != re.findall(r"\d+ times \d+", str(before))


def seed_in_key(folder="out"):
    return html.unescape(re.search("<th>Seed (.*?)</th>", Path(folder, "key.html").read_text("utf-8"))[1])


def test_by_default_only_the_key_tells_how_to_make_the_same_sheets():
    notebook("own.ipynb", IMPORTS, "LARGEST = 10**6", PRODUCT)
    write(["Ada", "Wei"])
    write(["Ada", "Wei"], "--out", "guess")
    assert not set(printed("guess").values()) & set(printed().values())
    assert seed_in_key() not in Path("out/sheets.html").read_text("utf-8")
    write(["Ada", "Wei"], "--out", "again", "--seed", seed_in_key())
    assert printed("again") == printed()


@pytest.mark.parametrize("options", [(), ("--seed", ""), ("--seed", 'é "2" &amp; <b>\n')])
def test_a_folder_keeps_its_seed(options):
    notebook("own.ipynb", IMPORTS, "LARGEST = 10**6", PRODUCT)
    write(["Wei"], *options)
    before = printed()
    Path("out/sheets.html").unlink()
    write(["Ada", "Wei"])
    assert before.items() < printed().items()


def test_a_lost_key_is_made_again_from_its_seed():
    write(["Ada"])
    seed, key = seed_in_key(), Path("out/key.html").read_bytes()
    Path("out/key.html").unlink()
    with pytest.raises(SystemExit, match="sheets without their key.*--seed"):
        write(["Ada"])
    write(["Ada"], "--seed", seed)
    assert Path("out/key.html").read_bytes() == key


def test_more_names_than_numbers_are_refused():
    coin = calculation(lambda random: Worked(f"{random.integers(2)}", 1, "", [(2, "")]))
    with pytest.raises(ValueError, match="about 2 sets of numbers, and there are 3 names"):
        sheets.deal([coin], ["A", "B", "C"], "0", {})


def test_no_other_key_and_no_roster_is_overwritten():
    write(["Ada", "Wei"], "--seed", "0")
    key = Path("out/key.html").read_bytes()
    with pytest.raises(SystemExit, match="other questions or numbers.*--out"):
        write(["Ada", "Wei"], "--seed", "1")
    with pytest.raises(SystemExit, match="Wei, who is not on the roster"):
        write(["Ada"])
    assert Path("out/key.html").read_bytes() == key
    Path("key.html").write_text("Ada")
    with pytest.raises(SystemExit, match="key.html is in the way"):
        sheets.run(["own.ipynb", "--roster", "key.html", "--out", "."])
    assert Path("key.html").read_text() == "Ada"


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(sheets, "MATHJAX", "absent-mathjax")
    with pytest.raises(SystemExit, match="absent-mathjax.*teach extra"):
        write(["Ada"])
    assert not Path("out").exists()


@pytest.mark.slow
def test_in_a_browser_the_key_fits_the_sheets_and_each_name_has_its_own_leaves():
    browser = pytest.importorskip("tools.browser")
    if not browser.CHROMIUM:
        pytest.skip("needs Chromium")
    more = [PRODUCT.replace("product", f"product_{k}") for k in range(12)]
    notebook("own.ipynb", IMPORTS, "LARGEST = 99", CHOICE, *more)
    write(AWKWARD, "--seed", "<i>week 2")
    with browser.new_page() as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))

        def visit(name):
            page.goto(Path("out", name).resolve().as_uri())
            page.wait_for_selector("body[data-ready]")
            assert page.locator("mjx-container").count() and not page.locator("[data-mjx-error]").count()
            assert ("seed <i>week 2" in page.inner_text("main")) == (name == "key.html")

        visit("sheets.html")
        assert page.locator("header .name").all_inner_texts() == [n for n in AWKWARD for _ in range(4)]
        assert page.locator(".spare").count() == 3
        assert not re.search("Multiply|Added|Yes", page.inner_text("main"))
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 12
        marks = [sheet.locator(".mark").first.inner_text() for sheet in page.locator(".sheet").all()]
        assert len(set(marks)) == 3
        expected = []
        for sheet in page.locator(".sheet").all():
            letter = sheet.locator(".option", has_text="At least 0").locator(".letter").inner_text()
            pairs = re.findall(r"(\d+) times (\d+)", sheet.inner_text())
            expected.append([letter, *(str(int(a) * int(b)) for a, b in pairs)])

        visit("key.html")
        assert page.locator(".answers .name").all_inner_texts() == AWKWARD
        assert page.locator(".answers .mark").all_inner_texts() == marks
        answers = page.evaluate(
            """() => [...document.querySelectorAll(".answers tbody tr")].map(row =>
                [...row.querySelectorAll("td")].map(cell => cell.innerText.trim() || String.fromCodePoint(
                    ...[...cell.querySelectorAll("use")].map(glyph => parseInt(glyph.dataset.c, 16)))))"""
        )
        assert answers == expected
        assert len(requests) == 2


@pytest.mark.slow
def test_running_a_notebook_leaves_no_error_for_the_end_of_the_program():
    notebook("own.ipynb", IMPORTS, "LARGEST = 4", PRODUCT)
    code = "from sinkhorn_course.cli import main; main(['sheet', 'own.ipynb'])"
    assert subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stderr == b""
