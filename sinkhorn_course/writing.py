"""Writing a file so that an interruption never leaves half of it."""

import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from ottools.course.notebook import Notebook

UNFINISHED = ".unfinished"  # ends the name of a file that is still being written


def serialise(notebook: Notebook) -> bytes:
    """The layout in which Jupyter saves. An unpaired surrogate, which UTF-8 lacks, stays a JSON escape."""
    text = json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def write_whole(
    path: Path, content: bytes, mode: int | None = None, check: Callable[[], None] | None = None
) -> None:
    """Write beside `path`, and then rename. `check` runs just before that, and may raise to prevent it."""
    scratch = path.with_name(f".{secrets.token_hex(4)}{UNFINISHED}")
    try:
        with scratch.open("xb") as file:
            if mode is not None:
                scratch.chmod(mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if check:
            check()
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
