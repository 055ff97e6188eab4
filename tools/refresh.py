"""Run the lessons, and store them in their committed form: executed, with pictures in place of widgets."""

import sys
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient

from ottools.course.base import stamped
from tools import reference

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    notebook: Any = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, kernel_name="python3", record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.extra_arguments = ["--log-level=ERROR"]
    client.execute()
    notebook.metadata = nbformat.from_dict(METADATA | {"course": notebook.metadata.get("course", {})})
    for cell in notebook.cells:
        if "outputs" in cell:  # a widget is nothing without its kernel, and each explorer has its still
            cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]
    # With its base, a lesson that is copied by hand or downloaded can be updated too.
    nbformat.write(nbformat.from_dict(stamped(notebook, path.name)), path)


def main(names: list[str]) -> None:
    """`names` are the starts of lessons' file names, such as 04. With none, refresh every lesson."""
    starts = tuple(Path(name).name for name in names) or ("",)
    paths = [path for path in sorted(NOTEBOOKS.glob("*.ipynb")) if path.name.startswith(starts)]
    if not paths:
        sys.exit(f"No lesson's name starts with {' or '.join(starts)}.")
    for path in paths:
        start = time.perf_counter()
        refresh(path)
        print(
            f"{path.name}: {time.perf_counter() - start:.1f} s, {path.stat().st_size / 1000:.0f} kB",
            flush=True,
        )
    reference.PAGE.write_text(reference.page(), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
