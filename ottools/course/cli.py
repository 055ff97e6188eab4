"""`sinkhorn-course`: copy the lessons to the learner's folder, and open them in JupyterLab."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ottools.course.edition import copy_missing_lessons, differs, lessons

FIRST_LESSON = "00_start_here.ipynb"
MAX_UPLOAD = 500_000_000  # bytes; at the default of 10 MB, a large photograph would silently never arrive


def lab_arguments(folder: Path) -> list[str]:
    """JupyterLab on loopback, with its token, and with nothing that calls the network."""
    return [
        f"--ServerApp.root_dir={folder.resolve()}",
        "--ServerApp.ip=127.0.0.1",
        f"--LabApp.default_url=/lab/tree/{FIRST_LESSON}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        # In a container, root is often the only user.
        *(["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]


def _without_news(_: object, page_config: dict[str, Any]) -> dict[str, Any]:
    """JupyterLab's offer of news would cover the corner of every picture."""
    disabled = [*page_config.get("disabledExtensions", []), "@jupyterlab/apputils-extension:announcements"]
    return page_config | {"disabledExtensions": disabled}


def open_lab(folder: Path) -> None:
    from jupyterlab.labapp import LabApp

    print(
        "Opening JupyterLab. Leave this window open while you work, and press Ctrl+C twice to stop.",
        flush=True,
    )
    server = LabApp.initialize_server(lab_arguments(folder))
    server.web_app.settings["page_config_hook"] = _without_news
    server.web_app.settings["websocket_max_message_size"] = MAX_UPLOAD
    server.start()


def start(arguments: Sequence[str], default: str) -> None:
    parser = argparse.ArgumentParser(
        prog="sinkhorn-course",
        description="Copy the lessons that FOLDER lacks, and open JupyterLab there. No file is overwritten.",
        epilog="To see which exercises pass: sinkhorn-course progress [FOLDER ...]",
    )
    parser.add_argument("folder", nargs="?", default=default, metavar="FOLDER", help="default: my-course")
    parser.add_argument("--no-open", action="store_true", help="only copy the lessons")
    options = parser.parse_args(arguments)
    folder = Path(options.folder).expanduser()
    try:
        copied = copy_missing_lessons(folder)
    except OSError as error:
        sys.exit(
            f"Cannot put the lessons in {folder}: {error.strerror}. Name a folder that you can write to."
        )
    print(f"Your lessons are in {folder.resolve()} ({len(copied)} newly copied).")
    if changed := [lesson.name for lesson in lessons() if differs(lesson, folder)]:
        print("These differ from the installed edition, through your work or an update, and were left alone:")
        print(*(f"    {name}" for name in changed), sep="\n")
        print("For a fresh copy of one, rename yours and run this command again.")
    if not all(map(find_spec, ("torch", "sklearn"))):
        print("Lessons 09, 10, 11 and 13 need PyTorch and scikit-learn: the course's `torch` extra has both.")
    if not options.no_open:
        open_lab(folder)


def show_progress(arguments: Sequence[str], default: str) -> None:
    parser = argparse.ArgumentParser(
        prog="sinkhorn-course progress",
        description="Show which exercises pass in the saved lessons: by name for one folder, and in a row "
        "each for several. The files are not changed. This executes the code in the notebooks, with your "
        "permissions, so use it only on work that you trust.",
    )
    parser.add_argument("folders", nargs="*", default=[default], metavar="FOLDER", help="default: my-course")
    parser.add_argument("--timeout", type=int, default=180, metavar="SECONDS", help="for each notebook (180)")
    options = parser.parse_args(arguments)
    folders = [Path(folder).expanduser() for folder in options.folders]
    if options.timeout < 1:
        parser.error("--timeout must be at least 1")
    if len(folders) == 1 and not any((folders[0] / lesson.name).exists() for lesson in lessons()):
        sys.exit(f"There are no lessons in {folders[0].resolve()}. Name the folder that you work in.")
    from ottools.course import progress

    if len(folders) > 1:
        lines = progress.for_a_class(folders, options.timeout)
    else:
        lines = progress.for_a_learner(folders[0], options.timeout)
    for line in lines:
        print(line, flush=True)


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    default = os.environ.get("SINKHORN_COURSE_FOLDER", "my-course")
    # Otherwise a "python3" kernel from the user's home, which lacks ottools, could take the place of ours.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if arguments[:1] == ["progress"]:
        show_progress(arguments[1:], default)
    else:
        start(arguments, default)


if __name__ == "__main__":
    main()
