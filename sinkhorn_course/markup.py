"""Markdown as HTML for MathJax, for sheets and slides. It needs the `teach` extra."""

import html
from collections.abc import Callable
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


def _maths(tex: str, options: dict[str, Any]) -> str:
    if not options["display_mode"]:
        return rf"\({html.escape(tex)}\)"
    style = "aligned" if "{aligned}" in tex else ""
    return rf'<div class="{style}">\[{html.escape(tex)}\]</div>'


def markdown(highlight: Callable[..., str] | None = None) -> MarkdownIt:
    plain = MarkdownIt("commonmark", {"highlight": highlight})
    return plain.enable("table").use(dollarmath_plugin, renderer=_maths)
