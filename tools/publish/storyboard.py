"""A lesson as a list of slides, laid out by its cells' slide metadata (see docs/writing-a-lesson.md)."""

import html
import re
import textwrap
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from tools.publish import cells, live


def _extent(text: str) -> str:
    """What the style sheet needs, to set code or its output as large as will fit."""
    lines = text.splitlines()
    return f'style="--columns: {max(map(len, lines))}; --lines: {len(lines)}"'


def _python(code: str, *_: str) -> str:
    coloured = highlight(code, get_lexer_by_name("python"), HtmlFormatter(nowrap=True))
    return f"<pre {_extent(code)}><code>{coloured}</code></pre>"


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
    is_in_lecture: bool = False

    def as_html(self, anchor: str = "") -> str:
        """A slide with an `anchor` opens a lesson, and can be linked to."""
        speaks_for_itself = re.match('<img|<div class="explorer', "".join(self.steps))  # it has a headline
        title = self.title or ("" if speaks_for_itself else self.topic)
        topic = "" if title == self.topic else self.topic
        steps = "".join(
            f'<div class="step{" fragment" * (k > 0)}">{step}</div>' for k, step in enumerate(self.steps)
        )
        # A browser would break the line between a formula and its full stop.
        steps = re.sub(r'(<span class="math inline">[^<]*)(</span>)([.,:?]+)', r"\1\3\2", steps)
        notes = MARKDOWN.render("\n\n".join(self.notes))
        opening = f'<section id="{anchor}" class="first">' if anchor else "<section>"
        return (
            f'{opening}<div class="page"><header><p>{MARKDOWN.renderInline(topic)}</p>'
            f"<h2>{MARKDOWN.renderInline(title)}</h2></header>{steps}</div>"
            f'<aside class="notes">{notes}</aside></section>'
        )


def slides_of(lesson: list[Any]) -> list[Slide]:
    """The slides for a lesson's cells. The first has its title and its question, and the rest as notes."""
    heading, question, *rest = lesson[0].source.split("\n\n")
    deck = [Slide(heading.removeprefix("# "), steps=[MARKDOWN.render(question)], notes=rest)]
    by_id = {cell.id: cell for cell in lesson}
    for cell in lesson[1:]:
        layout = cell.metadata.get("slideshow", {})
        kind, is_prose = layout.get("slide_type", "fragment"), cell.cell_type == "markdown"
        if kind == "notes":
            deck[-1].notes.append(cell.source if is_prose else _fenced(cell.source))
        elif kind != "skip":
            text = _start(deck, cell, is_new=kind in ("slide", "subslide"))
            deck[-1].is_in_lecture |= layout.get("lecture", False)
            if "picture" in layout:
                deck[-1].steps += [
                    _image(out) for out in by_id[layout["picture"]].outputs if _image_kind(out)
                ]
            if text:
                _add_prose(deck, text)
            if not is_prose:
                _add_code(deck[-1], cell)
            elif "point" in layout:
                deck[-1].notes.append(cell.source)
    return deck


def _start(deck: list[Slide], cell: Any, is_new: bool) -> str:
    """Start a slide if the cell does, and give what is left of its text once the title has been taken."""
    prose = cell.source if cell.cell_type == "markdown" else ""
    point, topic = cell.metadata.get("slideshow", {}).get("point"), deck[-1].topic
    if heading := re.match(r"(#+) (.*)", prose):
        deck.append(Slide(topic if len(heading[1]) > 2 else heading[2], heading[2]))
        return point or prose[heading.end() :].strip()
    if not is_new:
        return point or prose
    if point:
        title, _, text = point.partition("\n\n")
    else:
        lead = re.match(r"\*\*([^*]*)\.\*\* (.*)", prose, re.DOTALL)
        title, text = lead.groups() if lead else ("", prose)
    deck.append(Slide(topic, title))
    return text


def _add_prose(deck: list[Slide], text: str) -> None:
    if answer := re.match(r"<details>\s*<summary>(.*?)</summary>(.*)</details>", text, re.DOTALL):
        deck.append(Slide(deck[-1].topic, title=answer[1]))
        deck[-1].steps += [MARKDOWN.render(part) for part in answer[2].strip().split("\n\n")]
    elif deck[-1].title == "Recap":
        deck[-1].steps += [
            MARKDOWN.render(f"- {sentence}") for sentence in re.split(r"(?<=\.) (?=[A-Z])", text)
        ]
    else:  # if a last formula's sentence goes on, it does so in the notes
        deck[-1].steps.append(MARKDOWN.render(re.sub(r",(\s*(\\end\{aligned\}\s*)?\$\$)$", r"\1", text)))


def _add_code(slide: Slide, cell: Any) -> None:
    """A picture stands in for the code that drew it, and so do printed results if the code is "hidden"."""
    code = cell.source
    if cells.is_exercise(cell):
        code = code[: code.index("task = ")].strip()
        code = re.sub(
            r'(?m)^ +""".*', lambda line: textwrap.fill(line[0], 66, subsequent_indent="    "), code
        )
        slide.notes += [f"**{name}.**\n\n{text}" for name, text in cells.help_for(cell).items()]
    if cell.metadata.get("slideshow", {}).get("code") == "hidden" or any(map(_image_kind, cell.outputs)):
        slide.notes.append(_fenced(code))
    else:  # an assert that holds shows a room nothing
        slide.steps.append(MARKDOWN.render(_fenced(re.sub(r"(?m)^assert .*\n?", "", code))))
    slide.steps += _results(cell)


def _results(cell: Any) -> list[str]:
    results = []
    for output in cell.outputs:
        data = output.get("data", {"text/plain": output.get("text", "")})
        if output.get("metadata", {}).get("explorer"):
            results.append(f'<div class="explorer" data-prevent-swipe>{live.explorer_html(output)}</div>')
        elif _image_kind(output):
            results.append(_image(output))
        elif "text/html" in data:
            results.append(data["text/html"])
        else:
            text = data["text/plain"].rstrip()
            results.append(f"<samp {_extent(text)}>{html.escape(text)}</samp>")
    return results


def _image(output: Any) -> str:
    kind = _image_kind(output)
    return (
        f'<img src="data:{kind};base64,{output.data[kind]}" alt="{html.escape(output.metadata[kind].alt)}">'
    )


def _image_kind(output: Any) -> str | None:
    return next((kind for kind in output.get("data", {}) if kind.startswith("image/")), None)


def _fenced(code: str) -> str:
    return f"```python\n{code.strip()}\n```"
