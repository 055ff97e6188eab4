"""The book: the README, the lessons and the manual, through Sphinx."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from sphinx.cmd.build import build_main

from ottools.course.edition import lessons
from tools.publish import cells

SETTINGS = {
    "project": "Optimal transport and the Sinkhorn algorithm",
    "html_title": "Optimal transport and Sinkhorn",
    "author": "the course's authors",
    "extensions": ["myst_nb", "sphinx-mathjax-offline"],
    "myst_enable_extensions": ["dollarmath"],
    "myst_heading_anchors": 3,
    "nb_execution_mode": "off",
    "html_theme": "sphinx_book_theme",
    "html_theme_options": {"use_download_button": False, "navbar_persistent": []},
    "html_static_path": ["book.css"],
    "html_css_files": ["book.css"],
    "html_show_copyright": False,
    "html_show_search_summary": False,  # a browser will not fetch them from files
    "html_copy_source": False,
}


def build(site: Path) -> None:
    with TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        shutil.copytree(cells.ROOT / "docs", source / "docs")
        for name in ("CHANGELOG.md", "LICENSE"):
            shutil.copy(cells.ROOT / name, source)
        (source / "notebooks").mkdir()
        decks = ["# Slides\n\nSpace goes forward, and S opens the speaker's notes.\n"]
        for lesson in lessons():
            notebook = _for_reading(cells.read(lesson))
            nbformat.write(notebook, source / "notebooks" / lesson.name)
            decks.append(f'- <a href="slides/{lesson.stem}.html">{cells.title(notebook)}</a>')
        contents = [("Lessons", "notebooks/*"), ("Manual", "decks\ndocs/*\nCHANGELOG")]
        trees = [
            f"```{{toctree}}\n:hidden:\n:glob:\n:caption: {name}\n\n{pages}\n```" for name, pages in contents
        ]
        pages = {
            "index.md": [(cells.ROOT / "README.md").read_text(encoding="utf-8"), *trees],
            "decks.md": decks,
            "book.css": [".highlight pre { white-space: pre-wrap; }", "article details { margin: 0.5em 0; }"],
            "conf.py": [f"{name} = {value!r}" for name, value in SETTINGS.items()],
        }
        for name, lines in pages.items():
            (source / name).write_text("\n".join(lines), encoding="utf-8")
        built = Path(scratch, "book")  # not in `site`, since myst-nb leaves its working files beside the book
        if build_main(["-q", "-d", str(Path(scratch, "cache")), str(source), str(built)]):
            raise SystemExit("The book could not be built: see the messages above.")
        shutil.copytree(built, site, dirs_exist_ok=True)


def _for_reading(notebook: Any) -> Any:
    """Fold an exercise's hints and solution beneath it, one by one, and give Sphinx each picture's text."""
    kept = []
    for cell in notebook.cells[:-1]:  # the last cell links to the neighbours, which the book does itself
        kept.append(cell)
        if cells.is_exercise(cell):
            folds = (
                f"<details>\n<summary>{name}</summary>\n\n{text}\n\n</details>"
                for name, text in cells.help_for(cell).items()
            )
            kept.append(nbformat.v4.new_markdown_cell("\n\n".join(folds)))
        for output in cell.get("outputs", []):
            for kind, details in output.get("metadata", {}).items():
                if kind.startswith("image/"):
                    cell.metadata["mystnb"] = {"image": {"alt": details["alt"]}}
    notebook.cells = kept
    notebook.metadata.language_info["pygments_lexer"] = "python"
    return notebook
