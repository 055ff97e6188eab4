"""PyTorch: the choice of a build, and an installation that a running kernel never sees half done.

pip installs what is missing into a folder of its own, and may not change any package that is there already.
Only when it has finished are the packages moved into the environment, with those that lessons import last.
"""

import os
import platform
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from tools.install.environment import Environment, write_json
from tools.install.installers import PIP, describe, get_pip, pip_settings
from tools.install.job import CONFLICT, NO_BUILD, Failed, Job

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
IMPORTED = ("sklearn", "torch")
SITE = "Lib/site-packages" if os.name == "nt" else "lib*/*/site-packages"


def announce(environment: Environment, **news: str) -> None:
    """Leave word for `ottools.course.arrival`: `doing` or `failed`, or neither when nothing is going on."""
    with suppress(OSError):  # on a full disk, or on Windows while a lesson reads it
        write_json(environment.news, news)


def install_torch(job: Job, requirements: list[str]) -> None:
    environment = job.environment
    # The names are short because the paths inside torch come close to the longest that Windows allows.
    stage, ready, scratch = (environment.folder / name for name in ("t", "ready", "tmp"))
    if ready.exists():
        move_in(ready, environment.folder)
    get_pip(job)
    try:
        pins = None
        while pins != _pins(environment):  # a learner may use %pip in the meantime
            pins = _pins(environment)
            for folder in (stage, scratch):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
            (scratch / "pins.txt").write_text(pins)
            _stage(job, [*requirements, "--constraint", str(scratch / "pins.txt")], stage, scratch)
        move_in(stage.rename(ready), environment.folder)
    finally:
        for folder in (stage, scratch):
            shutil.rmtree(folder, ignore_errors=True)


def _pins(environment: Environment) -> str:
    # Python 3.11 brings a setuptools that is too old for torch, and that no lesson uses.
    packages = sorted(environment.packages().items())
    return "".join(f"{name}=={version}\n" for name, version in packages if name != "setuptools")


def _stage(job: Job, arguments: list[str], stage: Path, scratch: Path) -> None:
    # Whatever an interrupted download leaves behind is then ours to clear away.
    variables = PIP | {"TMPDIR": str(scratch)}
    command = [
        "install",
        "--only-binary=:all:",
        "--no-warn-script-location",
        "--prefix",
        str(stage),
        *arguments,
    ]
    progress = partial(_progress, stage=stage, scratch=scratch)
    for build in [[]] if "torch" in job.environment.packages() else builds(job):
        try:
            job.run("pip", *command, *build, variables=variables, describe=progress)
            return
        except Failed as failure:
            if str(failure) not in (CONFLICT, NO_BUILD):
                raise  # another build would fare no better, and may be ten times the size
            if not build:
                cause = str(failure)
    if cause == NO_BUILD:
        system = (
            f"Python {platform.python_version()} on {platform.platform(terse=True)}, {platform.machine()}"
        )
        cause = f"pip finds no recent build of it for {system}. Try an older Python, or conda."
    raise Failed(cause)


def builds(job: Job) -> Iterator[list[str]]:
    """pip's arguments for each build worth trying, the best first. With none, pip chooses for itself."""
    settings = pip_settings(job.environment) or {}
    if sys.platform == "linux":  # where pip's own choice brings several GB of CUDA
        yield from _cpu_builds(job, settings)
    else:
        yield []
    # Someone who has told pip where to look, and nowhere else, is not sent elsewhere.
    own_index = "pypi.org" not in settings.get("index-url", "pypi.org") or "no-index" in settings
    if index := os.environ.get("SINKHORN_COURSE_TORCH_INDEX", "" if own_index else CPU_INDEX):
        # Only torch's page: the other packages still come from where pip would take them.
        page = f"{index.rstrip('/')}/torch/"
        for build in _cpu_builds(
            job, settings, "--no-index", "--find-links", page, "--retries=0", "--timeout=10"
        ):
            yield [*build, "--find-links", page]
    if sys.platform == "linux":
        yield []


def _cpu_builds(job: Job, settings: dict[str, str], *options: str) -> list[list[str]]:
    # `pip index` would not read the [install] section of pip's files.
    variables = {"PIP_" + name.upper().replace("-", "_"): value for name, value in settings.items()} | PIP
    try:
        listing = job.run(
            "pip", "index", "versions", "torch", *options,
            variables=variables | {"PIP_QUIET": "0"},
            describe=lambda _: "looking for a CPU build",
        )  # fmt: skip
    except Failed:
        return []
    versions = listing.partition("Available versions:")[2].partition("\n")[0]
    return [[f"torch=={version}"] for version in re.findall(r"[\d.]+\+cpu(?![.\w])", versions)]


def _progress(output: str, stage: Path, scratch: Path) -> str:
    with suppress(OSError):  # pip is at work in these folders
        if found := re.search(r"Installing collected packages: (.*)", output):
            names = found[1].split(", ")
            done = min(len(list(stage.glob(f"{SITE}/*.dist-info/INSTALLER"))), len(names) - 1)
            return f"unpacking {names[done]}, package {done + 1} of {len(names)}"
        if found := re.search(r"Downloading (?:\S+/)?([\w.]+)-\S+ \(([\d.]+) MB\)\s*$", output):
            size = sum(file.stat().st_size for file in scratch.glob(f"pip-unpack-*/{found[1]}-*"))
            return f"downloading {found[1]}, {size / 1e6:.0f} of {float(found[2]):.0f} MB"
    return describe(output)


def move_in(ready: Path, folder: Path) -> None:
    """Each package appears whole, by a rename. After an interruption, this picks up where it stopped."""
    for source, target in sorted(_moves(ready, folder), key=lambda move: move[0].name in IMPORTED):
        source.rename(target)
    shutil.rmtree(ready)


def _moves(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    if not os.path.lexists(target):
        yield source, target
    elif source.is_dir():
        for entry in source.iterdir():
            yield from _moves(entry, target / entry.name)
