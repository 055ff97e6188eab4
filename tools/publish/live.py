"""What makes a page live: the runtime, the painter and our Python, in scripts that load from files too."""

import html
import json
import re
import shutil
from base64 import b64encode
from pathlib import Path
from typing import Any

from ottools.explorers import revive
from ottools.material import FOLDERS, LESSONS
from tools.publish import runtime
from tools.publish.cells import ROOT

PAGE = Path(__file__).with_name("page")
PAINTER = ROOT / "ottools" / "explorers" / "static"
FOR_NOTEBOOKS = ("course", "lessons", "nn", "plots", "static")  # folders of `ottools` that no page can use

NOTICE = f"""The pages of this book run Python with the software below. runtime.js holds it, without the modules that
a page has no use for, and with some others compiled.

Pyodide {runtime.PYODIDE}, under the Mozilla Public License 2.0: pyodide.txt. Source: https://github.com/pyodide/pyodide
Python {runtime.PYTHON}, under the Python Software Foundation's licence: python.txt. Source: https://www.python.org
NumPy {runtime.NUMPY}, under the BSD licence and those of its parts: numpy.txt. Source: https://github.com/numpy/numpy
"""  # noqa: E501


def head(root: str) -> str:
    """The tags that a page needs. `root` is its path to the site's root, such as "" or "../"."""
    folder = html.escape(f"{root.rstrip('/') or '.'}/live")
    return f'<link rel="stylesheet" href="{folder}/live.css">\n<script defer src="{folder}/live.js"></script>'


def explorer_html(output: Any) -> str:
    """A stored still, which is painted as a scene at once, and answers as soon as Python has started."""
    kind = next(kind for kind in output["data"] if kind.startswith("image/"))
    picture, alt = "".join(output["data"][kind].split()), html.escape(output["metadata"][kind]["alt"])
    recipe = output["metadata"].get("explorer")
    still = f'<img src="data:{kind};base64,{picture}" alt="{alt}">'
    if not recipe:
        return still
    data = data_html({"recipe": recipe, "view": revive(recipe).view(whole=True)})
    return f'<div class="ot-live tex2jax_ignore mathjax_ignore">{still}{data}</div>'


def data_html(value: Any) -> str:
    """A value for the scripts. No text in it can end the element, or be taken for a template's `$`."""
    text = json.dumps(value, separators=(",", ":")).replace("<", r"\u003c").replace("$", r"\u0024")
    return f'<script type="application/json">{text}</script>'


def bundle(site: Path) -> None:
    folder, prepared = site / "live", runtime.prepared()
    shutil.copytree(PAGE.with_name("licences"), folder / "licences", dirs_exist_ok=True)
    shutil.copy(prepared / "numpy.txt", folder / "licences")
    (folder / "licences" / "README.txt").write_text(NOTICE, encoding="utf-8")
    (folder / "live.css").write_bytes(
        (PAINTER / "painter.css").read_bytes() + (PAGE / "live.css").read_bytes()
    )
    write_script(folder / "live.js", PAGE / "explorers.js")
    # Two files, so that a reader's browser keeps the large one through a new edition.
    write_data(folder / "runtime.js", b64encode((prepared / "runtime").read_bytes()).decode())
    course = {
        "worker": address_of(PAGE / "worker.js"),
        "files": b64encode(runtime.packed(_python())).decode(),
    }
    write_data(folder / "course.js", course)


def write_data(path: Path, value: Any) -> None:
    """A page that was opened from a file can fetch nothing, but it can run a script. See `load`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"document.currentScript.value = {json.dumps(value)};\n", encoding="utf-8")


def write_script(path: Path, module: Path, *arguments: Any) -> None:
    """A script that calls the module's `start` with the address of its own folder, and these arguments."""
    call = f"module => module.start(folder, ...{json.dumps(arguments)})"
    path.write_text(
        f'{{ const folder = new URL(".", document.currentScript.src);\n'
        f'import("{address_of(module)}").then({call}); }}\n',
        encoding="utf-8",
    )


def address_of(module: Path) -> str:
    """The module and those that it imports as a data: URL, since browsers import no module from a file."""
    code = re.sub(
        r'(?m)^(import .* from )"(.*)";$',
        lambda found: f'{found[1]}"{address_of(module.parent / found[2])}";',
        module.read_text(encoding="utf-8"),
    )
    return f"data:text/javascript;base64,{b64encode(code.encode()).decode()}"


def _python() -> dict[str, bytes]:
    ours = [
        path.relative_to(ROOT)
        for path in sorted([*(ROOT / "ottools").rglob("*.py"), *PAGE.glob("*.py")])
        if not set(path.relative_to(ROOT).parts[1:-1]).intersection(FOR_NOTEBOOKS)
    ]
    files = {path.as_posix(): ROOT / path for path in ours}
    material = (path for folder in FOLDERS for path in sorted(folder.glob("*.py")))
    files |= {f"ottools/lessons/{path.relative_to(LESSONS).as_posix()}": path for path in material}
    return {f"{runtime.SITE_PACKAGES}/{name}": path.read_bytes() for name, path in files.items()}
