"""Set the course up in .venv, and run it.

    python course.py [FOLDER] [--no-open]   open your copy of the lessons (default: my-course)
    python course.py progress [FOLDER ...]  run your saved lessons, and show which exercises pass
    python course.py publish                build the book and the slides in site/
    python course.py test [PYTEST OPTIONS]  run every test, the lessons included
    python course.py setup                  only install, and try again whatever failed before
    python course.py refresh [LESSON ...]   for authors: store the lessons, executed, and the reference

This file uses the standard library only, and syntax that an old Python can read far enough to refuse.
"""

import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = VENV / "course.json"  # which parts are installed, and for which edition
UNFINISHED = VENV / "course.unfinished"  # exists while the environment is being changed

# What pip is asked for, and what to say if it fails.
PARTS = {
    "course": (["-e", "."], "The course could not be installed. Check the messages above and your network."),
    "torch": (
        ["-e", ".[torch]", "torch==2.13.0"],
        "PyTorch is not installed. Lessons 00 to 08, 12 and 14 work without it.",
    ),
    "teach": (["-e", ".[teach]"], "The tools for lectures are not installed. The lessons work without them."),
    "tests": (["-e", ".[dev]"], "The test tools are not installed. The lessons work without them."),
}


def edition() -> str:
    """Changes whenever the installation goes stale: with new requirements, or when the folder moves."""
    return hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + repr((ROOT, PARTS)).encode()).hexdigest()


def has_pip() -> bool:
    try:
        return subprocess.run([PYTHON, "-c", "import pip"], capture_output=True).returncode == 0
    except OSError:
        return False


def make_environment() -> None:
    """Start afresh: an interrupted pip leaves packages that look installed and are not."""
    print("Making a Python environment in", VENV, flush=True)
    try:
        PYTHON.unlink(missing_ok=True)  # first, so that a half-cleared environment cannot pass for a good one
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
        UNFINISHED.touch()
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        UNFINISHED.unlink()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"That failed: {error}\nOn Debian or Ubuntu, install the package python3-venv and try again."
        )


def install(requirements: "list[str]") -> bool:
    print("Installing", requirements[-1], "(this happens once, and can take a few minutes)", flush=True)
    UNFINISHED.touch()
    pip = subprocess.run(
        [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", *requirements], cwd=ROOT
    )
    if pip.returncode not in (0, 1):  # pip did not finish by itself
        sys.exit("The installation was cut short. Run the same command again.")
    UNFINISHED.unlink()
    return pip.returncode == 0


def set_up(needed: "list[str]", retry: bool = False) -> None:
    """Install each part once. One that failed is tried again only if it is needed, or on request."""
    if UNFINISHED.exists() or not has_pip():
        make_environment()
    try:
        record = json.loads(RECORD.read_text())
    except (OSError, ValueError):
        record = {}
    if record.get("edition") != edition():
        record = {"edition": edition()}
    for part, (requirements, complaint) in PARTS.items():
        if part not in record or (not record[part] and (retry or part in needed)):
            record[part] = install(requirements)
            RECORD.write_text(json.dumps(record))
        if not record[part]:
            print(complaint, "To try again: python course.py setup", flush=True)
            if part in needed:
                sys.exit(1)


def run(*arguments: str, cwd: "Path | None" = None) -> int:
    """Run the environment's Python to its end. Ctrl+C reaches it too, and it decides when to stop."""
    path = str(PYTHON.parent) + os.pathsep + os.environ.get("PATH", "")
    env = {"SINKHORN_COURSE_FOLDER": str(ROOT / "my-course"), **os.environ, "PATH": path}
    process = subprocess.Popen([PYTHON, *arguments], cwd=cwd, env=env)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("The course needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ".")
    command, rest = (arguments[0] if arguments else ""), arguments[1:]
    if command in ("-h", "--help", "help"):
        print(__doc__.rsplit("\n\n", 1)[0])
        return 0
    if command == "setup":
        set_up(["course"], retry=True)
        return 0
    if command == "test":
        set_up(["course", "tests"])
        return run("-m", "pytest", *rest, cwd=ROOT)
    if command == "refresh":
        set_up(["course", "torch"])
        return run("-m", "tools.refresh", *rest, cwd=ROOT)
    if command == "publish":
        set_up(["course", "teach"])
        return run("-m", "tools.publish", *rest, cwd=ROOT)
    set_up(["course"])
    return run("-P", "-m", "ottools.course.cli", *arguments)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("Stopped. Run the same command again to finish the set-up.")
