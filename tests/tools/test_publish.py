"""The book and the slides, opened from files in Chromium with the network off."""

import pytest

pytest.importorskip("myst_nb", reason="publishing needs the teach extra")
playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
import ottools  # noqa: E402
from ottools.course.edition import exercise_names, lessons, sources  # noqa: E402
from tools import browser  # noqa: E402
from tools.publish import book, cells, slides  # noqa: E402

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not browser.CHROMIUM, reason="there is no Chromium or Chrome on PATH"),
]
each_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.stem)
expect = playwright.expect

FAULTS = """() => Reveal.getSlides().flatMap((slide, k) => {
    Reveal.slide(k, 0, 99);
    const page = slide.querySelector(".page");
    const boxes = [...page.querySelectorAll(".step, td, mjx-math, mjx-mtd")];
    const beyond = (side, limit) => Math.max(...boxes.map(box => box.getBoundingClientRect()[side])) - limit;
    const prose = [...page.querySelectorAll(".step p, .step li")];
    const words = prose.map(part => part.innerText).join(" ").split(/\\s+/);
    const found = {
        "too low": beyond("bottom", 690) > 0 && beyond("bottom", 690),
        "too wide": beyond("right", 1250) > 0 && beyond("right", 1250),
        "empty": !boxes.length,
        "wordy": words.length > 120 && words.length,
        "bad maths": page.querySelectorAll("mjx-merror").length || /\\$|\\\\\\(/.test(page.innerText),
    };
    return Object.entries(found).filter(([, size]) => size).map(fault => `slide ${k + 1}: ${fault}`);
})"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("the clone") / "site"
    book.build(folder)
    slides.build(folder)
    return folder


@pytest.fixture(scope="module")
def tab():
    with browser.new_page(1280, 720) as page:
        page.context.set_offline(True)
        yield page


@pytest.fixture
def page(tab):
    """A page that must load all that it asks for."""
    failed = []

    def note(request):
        failed.append(request.url)

    tab.on("requestfailed", note)
    yield tab
    tab.evaluate("document.fonts.ready")
    tab.remove_listener("requestfailed", note)
    assert failed == []


def letters(text):
    """What Markdown and its rendering have in common."""
    return "".join(filter(str.isalnum, text))


def open_deck(page, path):
    page.goto(path.as_uri())
    page.wait_for_function("Reveal.isReady()")


@each_lesson
def test_a_chapter_has_its_maths_pictures_hints_and_solutions(site, page, lesson):
    page.goto((site / "notebooks" / f"{lesson.stem}.html").as_uri())
    page.evaluate("window.MathJax?.startup.promise")
    text, article = "\n".join(sources(lesson)), page.locator("article")
    assert article.locator("mjx-container[display]").count() == text.count("$$") // 2
    assert article.locator("mjx-merror").count() == 0 and "$" not in article.inner_text()
    pictures = article.locator(".cell_output img")
    assert pictures.count() == lesson.read_text(encoding="utf-8").count('"alt":')
    assert pictures.evaluate_all("all => all.every(img => img.naturalWidth && !img.alt.includes('_images'))")
    folded = article.locator("details:not([open]) > summary").all_inner_texts()
    assert sum(heading.startswith(("Hint 1 of", "Hints and")) for heading in folded) == len(
        exercise_names(text)
    )


def test_nothing_is_written_beside_the_site_and_git_ignores_the_site(site):
    assert list(site.parent.iterdir()) == [site]
    assert "site/" in (cells.ROOT / ".gitignore").read_text(encoding="utf-8").splitlines()


def test_the_hints_and_a_solution_unfold_one_by_one_and_the_search_finds_a_lesson(site, page):
    page.goto((site / "notebooks/01_noodles.html").as_uri())
    hints, folds = ottools.exercise("amounts_sent").hints, page.locator("article details")
    for k, hint in enumerate(hints):
        expect(folds.nth(k).locator("p")).to_be_hidden()
        folds.nth(k).get_by_text(f"Hint {k + 1} of {len(hints)}").click()
        assert letters(folds.nth(k).locator("p").inner_text()) == letters(hint)
    solution = page.get_by_text("return plan.sum(axis=1)")
    expect(solution).to_be_hidden()
    page.locator("summary", has_text="Solution").first.click()
    expect(solution).to_be_visible()
    page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready)")  # leaving would cut them off
    page.goto((site / "search.html").as_uri() + "?q=Birkhoff")
    expect(page.locator("#search-results")).to_contain_text("07 · Convergence")


def test_every_deck_is_linked(site, page):
    page.goto((site / "decks.html").as_uri())
    links = page.locator("article li a").evaluate_all("all => all.map(link => link.href)")
    assert links == [(site / "slides" / f"{lesson.stem}.html").as_uri() for lesson in lessons()]


@each_lesson
def test_no_slide_is_cut_off_empty_or_crowded(site, page, lesson):
    open_deck(page, site / "slides" / f"{lesson.stem}.html")
    assert page.evaluate(FAULTS) == []


def test_every_hint_is_in_the_notes_and_on_no_slide(site, page):
    open_deck(page, site / "slides/01_noodles.html")
    notes, shown = (letters("".join(page.locator(part).all_text_contents())) for part in (".notes", ".page"))
    for name in exercise_names("\n".join(sources(lessons()[1]))):
        for hint in ottools.exercise(name).hints:
            assert letters(hint) in notes and letters(hint) not in shown


def test_a_derivation_appears_line_by_line_and_long_prose_is_in_the_notes(site, page):
    open_deck(page, site / "slides/05_derivation.html")
    line = page.locator("mjx-mtr.fragment").first
    line.evaluate(
        "it => Reveal.slide(Reveal.getIndices(it.closest('section')).h, 0, it.dataset.fragmentIndex - 1)"
    )
    expect(line).to_be_hidden()
    page.keyboard.press("Space")
    expect(line).to_be_visible()
    assert page.locator("aside.notes", has_text="Think of a haulier").count() == 1
    assert page.locator(".page", has_text="Think of a haulier").count() == 0
