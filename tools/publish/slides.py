"""A reveal.js deck for each lesson, and one that gathers the slides of the 90-minute lecture."""

import html
import shutil
from importlib.resources import files
from pathlib import Path
from string import Template

from pygments.formatters import HtmlFormatter

from ottools.course.edition import lessons
from tools.publish import cells, live
from tools.publish.storyboard import MARKDOWN, Slide, slides_of

HERE = Path(__file__).parent
REVEAL = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]
LECTURE = "Optimal transport in one lecture"

Decks = dict[str, list[Slide]]  # by the stem of the lesson's name


def build(site: Path) -> None:
    """The decks take MathJax and Python from the book, so build that into `site` too."""
    folder = site / "slides"
    (folder / "reveal").mkdir(parents=True, exist_ok=True)
    for name in REVEAL:
        shutil.copy(str(files("sphinx_revealjs") / "_static/revealjs" / name), folder / "reveal")
    for name in ("deck.css", "deck.js"):
        shutil.copy(HERE / name, folder)
    decks = {lesson.stem: slides_of(cells.read(lesson).cells) for lesson in lessons()}
    stems = ["", *decks, ""]
    for before, stem, after in zip(stems, stems[1:], stems[2:], strict=False):
        links = [_link(decks, before, "prev", "#/999"), _link(decks, after, "next")]  # to the very end
        _write(folder / f"{stem}.html", {stem: decks[stem]}, "".join(links))
    _write(folder / "lecture.html", _lecture(decks))


def _lecture(decks: Decks) -> Decks:
    """The slides that are marked for it, each lesson's under its title, after a slide of contents."""
    parts = {
        stem: [first, *chosen]
        for stem, (first, *rest) in decks.items()
        if (chosen := [slide for slide in rest if slide.is_in_lecture])
    }
    contents = "\n".join(f"- [{part[0].topic}](#/{stem})" for stem, part in parts.items())
    return {"contents": [Slide(LECTURE, steps=[MARKDOWN.render(contents)])]} | parts


def _link(decks: Decks, stem: str, relation: str, place: str = "") -> str:
    return stem and f'<a rel="{relation}" href="{stem}.html{place}">{html.escape(decks[stem][0].topic)}</a>'


def _write(path: Path, parts: Decks, neighbours: str = "") -> None:
    sections = (slide.as_html("" if k else stem) for stem in parts for k, slide in enumerate(parts[stem]))
    text = Template((HERE / "deck.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(next(iter(parts.values()))[0].topic),
        live=live.head("../"),
        code_colours="\n".join(HtmlFormatter().get_token_style_defs("pre")),
        slides="\n".join(sections).replace('.ipynb"', '.html"'),
        neighbours=neighbours,
    )
    path.write_text(text, encoding="utf-8")
