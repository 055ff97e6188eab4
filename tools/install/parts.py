"""The parts of the course's environment. Each is installed once, when it is first wanted."""

import os
import sys
import threading
import time
import tomllib
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tools.install import environment
from tools.install.installers import install, install_link, install_nbgrader
from tools.install.job import LOG, Failed, Job
from tools.install.pytorch import install_torch

PROJECT = tomllib.loads((environment.ROOT / "pyproject.toml").read_text(encoding="utf-8"))
# With the build tools at hand, a clone that has moved can be linked again without a network.
LIBRARIES = PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]
EXTRAS = PROJECT["project"]["optional-dependencies"]
# Each part's title, its installer, and that installer's arguments. When those change, it is installed again.
PARTS: dict[str, tuple[str, Callable[..., None], list[str]]] = {
    "libraries": ("JupyterLab and the libraries", install, LIBRARIES),
    "course": ("the course", install_link, [str(Path(__file__).with_name("link"))]),
    "torch": ("PyTorch", install_torch, EXTRAS["torch"]),
    "teach": ("the tools for lectures", install, EXTRAS["teach"]),
    "dev": ("the test tools", install, EXTRAS["dev"]),
    "homework": ("nbgrader", install_nbgrader, EXTRAS["homework"]),
}


def has(name: str) -> bool:
    return environment.stamps().get(name) == PARTS[name][2]


def _install(name: str, wait: Callable[[str], None], again: bool, in_background: bool = False) -> None:
    (cache := environment.ROOT / ".cache").mkdir(exist_ok=True)
    with (cache / "install.lock").open("ab") as lock:
        while not environment.try_to_lock(lock):
            wait("waiting for another start of the course, which is installing")
            if has(name) and not again:
                return
        job = Job(wait, lock, in_background)
        if not environment.is_whole():
            venv.create(environment.FOLDER, clear=True, symlinks=os.name != "nt")
            _tell_lessons()
        with environment.changing():
            if "pip" not in environment.packages():
                job.run("ensurepip")
        if again or not has(name):
            LOG.write_bytes(b"")
            _, installer, arguments = PARTS[name]
            installer(job, *arguments)
            environment.stamp(name, arguments)


def add(name: str, again: bool = False) -> bool:
    """Install a part, with one line of output, and say whether it is there. `again` ignores its stamp."""
    if has(name) and not again:
        return True
    title, began, is_terminal = f"Installing {PARTS[name][0]} ...", time.monotonic(), sys.stdout.isatty()

    def show(doing: str, end: str = "") -> None:
        line = f"{doing} ({time.monotonic() - began:.0f} s)"
        if is_terminal or end:  # a terminal's line is redrawn, which fails if it wraps
            print(f"\r{title} {line:80}"[:80] if is_terminal else line, end=end, flush=True)
        time.sleep(0.05)

    print(title, end=" ", flush=True)
    try:
        _install(name, show, again)
    except (Failed, OSError, ValueError) as failure:  # venv refuses some names of folders with a ValueError
        show("failed", "\n")
        with suppress(OSError):
            sys.stdout.buffer.write(LOG.read_bytes())
        print(f"\nCould not install {PARTS[name][0]}. {failure}", flush=True)
        return False
    show("done", "\n")
    return True


def _tell_lessons(**news: str) -> None:
    """For `ottools.course.arrival`: `doing` or `failed`, or neither when nothing is going on."""
    with suppress(OSError):  # on a full disk, or on Windows while a lesson reads it
        environment.write_json(environment.FOLDER / "course-torch.json", news)


@contextmanager
def torch_in_the_background() -> Iterator[None]:
    """Install PyTorch while the block runs. If the block ends first, so does the installation."""
    stop = threading.Event()

    def wait(doing: str) -> None:
        _tell_lessons(doing=doing)
        if stop.wait(0.2):
            _tell_lessons()
            sys.exit()  # ends this thread alone

    def work() -> None:
        try:
            _install("torch", wait, again=False, in_background=True)
        except (Failed, OSError) as failure:
            _tell_lessons(failed=f"{failure}\nThe installer's log is {LOG}")
            print(f"Could not install PyTorch. {failure} The next start will try again.", flush=True)

    _tell_lessons(doing="starting")
    (thread := threading.Thread(target=work)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
