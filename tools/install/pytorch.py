"""PyTorch, installed so that a running kernel never sees half of it.

pip puts what is missing into a folder of its own, and may not change any package that is there already.
Then the packages are moved into the environment. torch and scikit-learn go last.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tools.install import environment
from tools.install.installers import pip_settings
from tools.install.job import CONFLICT, NO_BUILD, Failed, Job

CPU_INDEX = "https://download.pytorch.org/whl/cpu"
STAGE = environment.FOLDER / "t"  # a short name, as the paths inside torch are almost too long for Windows


def install_torch(job: Job, *requirements: str) -> None:
    shutil.rmtree(STAGE, ignore_errors=True)  # left by an installation that was cut short
    STAGE.mkdir()
    # Python 3.11 brings a setuptools that is too old for torch, and that no lesson uses.
    pins = [f"{name}=={version}" for name, version in environment.packages().items() if name != "setuptools"]
    (STAGE / "pins.txt").write_text("\n".join(pins))
    options = ["--only-binary=:all:", "--prefix", str(STAGE / "p"), "--constraint", str(STAGE / "pins.txt")]
    for build in [[]] if "torch" in environment.packages() else builds(job):
        try:
            job.run("pip", "install", *options, *requirements, *build, TMPDIR=str(STAGE))
            break
        except Failed as failure:
            if (cause := str(failure)) not in (CONFLICT, NO_BUILD):
                shutil.rmtree(STAGE)  # the disk may be full
                raise  # another build would fail too, and may be ten times the size
    else:
        raise Failed(cause)
    with environment.changing():
        moves = _moves(STAGE / "p", environment.FOLDER)
        for source, target in sorted(moves, key=lambda move: move[0].name in ("sklearn", "torch")):
            source.rename(target)
    shutil.rmtree(STAGE)


def builds(job: Job) -> Iterator[list[str]]:
    """pip's arguments for each build worth trying, the best first. With none, pip chooses for itself."""
    settings, is_linux = pip_settings(), sys.platform == "linux"  # there, pip's choice brings GB of CUDA
    yield from _cpu_builds(job, settings) if is_linux else [[]]
    # If the user has given pip an index of their own, we do not ask PyTorch's.
    own_index = "pypi.org" not in settings.get("index-url", "pypi.org") or "no-index" in settings
    if index := os.environ.get("SINKHORN_COURSE_TORCH_INDEX", "" if own_index else CPU_INDEX):
        page = ["--find-links", f"{index.rstrip('/')}/torch/"]  # the other packages come from the usual place
        for build in _cpu_builds(job, settings, *page, "--no-index", "--retries=0", "--timeout=10"):
            yield build + page
    if is_linux:
        yield []


def _cpu_builds(job: Job, settings: dict[str, str], *options: str) -> Iterator[list[str]]:
    # `pip index` would not read the [install] section of pip's files.
    variables = {"PIP_" + name.upper().replace("-", "_"): value for name, value in settings.items()}
    with suppress(Failed):
        listing = job.run("pip", "index", "versions", "torch", *options, **variables | {"PIP_QUIET": "0"})
        versions = listing.partition("Available versions:")[2].partition("\n")[0]
        yield from ([f"torch=={version}"] for version in re.findall(r"[\d.]+\+cpu(?![.\w])", versions))


def _moves(source: Path, target: Path) -> Iterator[tuple[Path, Path]]:
    if source.exists() and not os.path.lexists(target):
        yield source, target
    elif source.is_dir():
        for entry in source.iterdir():
            yield from _moves(entry, target / entry.name)
