"""A reveal.js deck for each lesson, laid out by its cells' slide metadata (see docs/writing-a-lesson.md)."""

import html
import re
import shutil
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from ottools.course.edition import lessons
from tools.publish import cells

REVEAL = ["dist/reveal.js", "dist/reveal.css", "plugin/notes/notes.js", "LICENSE"]


def _python(code: str, *_: str) -> str:
    return highlight(code, get_lexer_by_name("python"), HtmlFormatter(nowrap=True))


def _maths(tex: str, options: dict[str, Any]) -> str:
    if not options["display_mode"]:
        return rf"\({html.escape(tex)}\)"
    return rf'<div class="{"aligned" * ("{aligned}" in tex)}">\[{html.escape(tex)}\]</div>'


MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": _python}).enable("table").use(dollarmath_plugin, renderer=_maths)
)


@dataclass
class Slide:
    topic: str  # the heading that it falls under
    title: str = ""
    steps: list[str] = field(default_factory=list)  # HTML, revealed in turn
    notes: list[str] = field(default_factory=list)  # Markdown

    def as_html(self, kind: str) -> str:
        has_picture = "<img" in "".join(self.steps[:1])  # which carries a title of its own
        title = self.title or ("" if has_picture else self.topic)
        topic = "" if title == self.topic else self.topic
        steps = (
            f'<div class="step{" fragment" * (k > 0)}">{step}</div>' for k, step in enumerate(self.steps)
        )
        notes = MARKDOWN.render("\n\n".join(self.notes))
        return (
            f'<section><div class="page {kind}"><header><p>{MARKDOWN.renderInline(topic)}</p>'
            f"<h2>{MARKDOWN.renderInline(title)}</h2></header>{''.join(steps)}</div>"
            f'<aside class="notes">{notes}</aside></section>'
        )


def build(site: Path) -> None:
    """The decks take MathJax from the book, so build that into `site` too."""
    folder = site / "slides"
    (folder / "reveal").mkdir(parents=True, exist_ok=True)
    for name in REVEAL:
        shutil.copy(str(files("sphinx_revealjs") / "_static/revealjs" / name), folder / "reveal")
    page = Template(Path(__file__).with_name("deck.html").read_text(encoding="utf-8"))
    for lesson in lessons():
        notebook = cells.read(lesson)
        sections = (slide.as_html("" if k else "first") for k, slide in enumerate(slides_of(notebook)))
        text = page.substitute(
            title=html.escape(cells.title(notebook)),
            code_colours="\n".join(HtmlFormatter().get_token_style_defs("pre")),
            slides="\n".join(sections).replace('.ipynb"', '.html"'),
        )
        (folder / f"{lesson.stem}.html").write_text(text, encoding="utf-8")


def slides_of(notebook: Any) -> list[Slide]:
    deck: list[Slide] = []
    for cell in notebook.cells:
        layout = cell.metadata.get("slideshow", {})
        kind, point = layout.get("slide_type", "fragment"), layout.get("point", "")
        is_prose = cell.cell_type == "markdown"
        if kind == "skip":
            continue
        if kind == "notes" and deck:
            deck[-1].notes.append(cell.source if is_prose else f"```python\n{cell.source}\n```")
            continue
        text = cell.source
        if heading := re.match(r"(#+) (.*)", text) if is_prose else None:
            is_minor = len(heading[1]) > 2 and deck
            deck.append(Slide(deck[-1].topic, title=heading[2]) if is_minor else Slide(heading[2]))
            text = text[heading.end() :].strip()
        elif kind in ("slide", "subslide") or not deck:
            deck.append(Slide(deck[-1].topic if deck else "", title=point))
        if point and point != deck[-1].title:
            deck[-1].steps.append(MARKDOWN.render(point))
        if not is_prose:
            _add_code(deck[-1], cell)
        elif point:
            deck[-1].notes.append(text)
        elif text:
            _add_prose(deck, text)
    return deck


def _add_prose(deck: list[Slide], text: str) -> None:
    if answer := re.match(r"<details>\s*<summary>(.*?)</summary>(.*)</details>", text, re.DOTALL):
        deck.append(Slide(deck[-1].topic, title=answer[1]))
        deck[-1].steps += [MARKDOWN.render(part) for part in answer[2].strip().split("\n\n")]
    elif deck[-1].topic == "Recap" != deck[-2].topic and not deck[-1].steps:
        deck[-1].steps += [
            MARKDOWN.render(f"- {sentence}") for sentence in re.split(r"(?<=\.) (?=[A-Z])", text)
        ]
    else:
        deck[-1].steps.append(MARKDOWN.render(text))


def _add_code(slide: Slide, cell: Any) -> None:
    """A picture stands in for the code that drew it, and so do printed results if the code is "hidden"."""
    code, results = cell.source, []
    if cells.is_exercise(cell):
        code = code[: code.index("task = ")].strip()
        slide.notes += [f"**{name}.**\n\n{text}" for name, text in cells.help_for(cell).items()]
    for output in cell.outputs:
        data = output.get("data", {"text/plain": output.get("text", "")})
        if kind := next((kind for kind in data if kind.startswith("image/")), None):
            alt = html.escape(output.metadata[kind]["alt"])
            results.append(f'<img src="data:{kind};base64,{data[kind]}" alt="{alt}">')
        else:
            results.append(
                data.get("text/html") or f"<samp>{html.escape(data['text/plain'].rstrip())}</samp>"
            )
    fenced = f"```python\n{code}\n```"
    if results and (cell.metadata.get("slideshow", {}).get("code") == "hidden" or "<img" in results[-1]):
        slide.notes.append(fenced)
    else:
        lines = code.splitlines()
        size = "short" * (len(lines) <= 8 and max(map(len, lines)) <= 74)
        slide.steps.append(f'<div class="{size}">{MARKDOWN.render(fenced)}</div>')
    slide.steps += results
