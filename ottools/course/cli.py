"""`sinkhorn-course`: open a learner's folder of lessons, update it, or show their progress."""

import argparse
import io
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NoReturn

from ottools.course import arrival
from ottools.course.edition import copy_missing_lessons, has_lessons
from ottools.course.update import FORMER_FILES, Update, pending

FOLDER_VARIABLE = "SINKHORN_COURSE_FOLDER"  # the default folder; course.py sets it
COURSE_PY_COMMANDS = ("publish", "refresh", "setup", "test")
# What people type to other programs, and so would try here.
FOREIGN_COMMANDS = (
    *("build", "check", "clean", "info", "init", "install", "launch", "list", "open", "pull", "reset"),
    *("run", "serve", "sheet", "start", "status", "stop", "sync", "uninstall", "upgrade", "version"),
)


def _as_text(line: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def _say(line: str) -> None:
    print(_as_text(line), flush=True)


def _stop(line: str) -> NoReturn:
    sys.exit(_as_text(line))


def _no_lessons(folder: Path) -> NoReturn:
    _stop(f"There are no lessons in {folder.resolve()}. Name the folder that you work in.")


def _command(*words: str) -> str:
    """A command to be typed, in the way that this one was started."""
    through_course_py = __name__ == "__main__" and FOLDER_VARIABLE in os.environ
    program = ["python", "course.py"] if through_course_py else ["sinkhorn-course"]
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([*program, *words])


def _meant(letters: str) -> str | None:
    """The command of which this is the start, or a misspelling."""
    commands = [*COMMANDS, *COURSE_PY_COMMANDS]
    begun = [command for command in commands if len(letters) > 1 and command.startswith(letters)]
    as_long = [command for command in commands if abs(len(command) - len(letters)) <= 1]
    # At 0.7, one wrong letter in four is a misspelling.
    return next(iter(begun or get_close_matches(letters, as_long, cutoff=0.7)), None)


def _agrees(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except (EOFError, KeyboardInterrupt):
        return False


def _refuse_a_command(word: str, may_ask: bool) -> None:
    """Stop if FOLDER was meant as a command. A path, or a folder that is empty or has lessons, was not."""
    folder, letters = Path(word), re.sub("[-_.,;]", "", word.lower())
    if not letters.isalpha() or has_lessons(folder) or (folder.is_dir() and not any(folder.iterdir())):
        return
    if meant := _meant(letters):
        in_a_clone = f"`python course.py {meant}`, in a clone of the course"
        advice = f"Did you mean {f'`{_command(meant)}`' if meant in COMMANDS else in_a_clone}?"
    else:
        # Any other word could be either, and only the person who typed it knows which.
        unsure = may_ask and word.isalpha() and not folder.exists() and sys.stdin and sys.stdin.isatty()
        question = f"{word} is not a command. Make a folder of that name for your lessons?"
        if letters not in FOREIGN_COMMANDS and (not unsure or _agrees(question)):
            return
        advice = f"The commands are {' and '.join(COMMANDS)}, and `{_command()}` alone opens the lessons."
    problem = "A command must come first." if word in COMMANDS else f"There is no command {word!r}."
    _stop(f"{problem} {advice} For a folder of that name, write ./{word}")


def start(arguments: Sequence[str], default: str) -> None:
    parser = argparse.ArgumentParser(
        prog="sinkhorn-course",
        description="Copy the lessons that FOLDER lacks, and open JupyterLab there. No file is overwritten.",
        epilog="other commands, each with its own --help:\n"
        "  sinkhorn-course update [FOLDER]        bring the lessons up to date, and keep your work\n"
        "  sinkhorn-course progress [FOLDER ...]  show which exercises pass",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("folder", nargs="?", metavar="FOLDER", help="default: my-course")
    parser.add_argument("--no-open", action="store_true", help="only copy the lessons")
    options, surplus = parser.parse_known_args(arguments)
    folder = Path(options.folder or default).expanduser()
    try:
        if options.folder:
            _refuse_a_command(options.folder, may_ask=not (options.no_open or surplus))
        if surplus:
            parser.error(_as_text(f"unrecognized arguments: {' '.join(surplus)}"))
        copied = copy_missing_lessons(folder)
    except OSError as error:
        _stop(f"Cannot put the lessons in {folder}: {error.strerror}. Name a folder that you can write to.")
    _say(f"Your lessons are in {folder.resolve()} ({len(copied)} newly copied).")
    if behind := pending(folder):
        _say(f"There are updates for {', '.join(lesson.stem for lesson in behind)}.")
        command = _command("update", *([str(folder.resolve())] if options.folder else []))
        _say(f"To take them and keep your work, run: {command}")
    if about_torch := arrival.status():
        print(about_torch, flush=True)
    if not options.no_open:
        from ottools.course.lab import open_lab

        open_lab(folder)


def update(arguments: Sequence[str], default: str) -> None:
    parser = argparse.ArgumentParser(
        prog="sinkhorn-course update",
        description="Bring the lessons in FOLDER to the installed edition. Cells that you never touched are "
        "replaced, and those that you edited or added stay. Each former file is kept in "
        f"FOLDER/{FORMER_FILES}, beside a page that shows what changed. Save your open lessons first.",
    )
    parser.add_argument("folder", nargs="?", default=default, metavar="FOLDER", help="default: my-course")
    folder = Path(parser.parse_args(arguments).folder).expanduser().resolve()
    if not has_lessons(folder):
        _no_lessons(folder)
    if folder.parent.name == FORMER_FILES:
        _stop(f"{folder} holds former files, which stay as they are. Name the folder that you work in.")
    job = Update(folder)
    try:
        for line in job:
            _say(line)
    except OSError as error:
        _stop(f"Cannot update the lessons in {folder}: {error.strerror}. Nothing is lost.")
    except KeyboardInterrupt:
        _stop("Stopped. Nothing is lost: run the same command again to finish.")
    if job.failed:
        _stop(f"Not updated: {', '.join(lesson.name for lesson in job.failed)}")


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
    if len(folders) == 1 and not has_lessons(folders[0]):
        _no_lessons(folders[0])
    from ottools.course import progress

    if len(folders) > 1:
        lines = progress.for_a_class(folders, options.timeout)
    else:
        lines = progress.for_a_learner(folders[0], options.timeout)
    for line in lines:
        print(line, flush=True)


COMMANDS = {"update": update, "progress": show_progress}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    default = os.environ.get(FOLDER_VARIABLE, "my-course")
    # Otherwise a "python3" kernel from the user's home, which lacks ottools, could take the place of ours.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal can show a λ
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    if arguments and arguments[0] in COMMANDS:
        COMMANDS[arguments[0]](arguments[1:], default)
    else:
        start(arguments, default)


if __name__ == "__main__":
    main()
