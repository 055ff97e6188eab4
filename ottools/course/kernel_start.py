"""Run by every kernel of this environment as it starts: if its notebook is a lesson, attach kernel.py.

It is installed in etc/ipython, outside the package, because importing ottools loads NumPy, which other
notebooks should not wait for. data/kernel-config.json names it in `code_to_run`: people set `extensions`
and `exec_lines` themselves, and either their list or ours would be lost.
"""

import os
from pathlib import Path
from typing import Any


def lesson(shell: Any) -> tuple[Path, int] | None:
    """The kernel's notebook if it is a lesson, and the file's number, which a renaming keeps."""
    path = Path(shell.user_ns.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    try:
        text, number = path.read_bytes(), path.stat().st_ino
    except OSError:
        return None
    is_lesson = b"ottools.exercise(" in text or (b"ottools" in text and b'"course": {' in text)
    return (path.absolute(), number) if is_lesson else None


def watch(shell: Any) -> None:
    at_start = lesson(shell)

    def first_cell(info: Any) -> None:
        if not info.cell_id:  # nbclient, nbval and consoles name no cell
            return
        shell.events.unregister("pre_run_cell", first_cell)
        if found := at_start or lesson(shell):  # VS Code names the notebook after the kernel has started
            from ottools.course.kernel import Companion

            Companion(shell, *found).before(info)

    shell.events.register("pre_run_cell", first_cell)


if __name__ == "__main__":
    from IPython.core.getipython import get_ipython

    watch(get_ipython())
