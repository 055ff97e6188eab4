"""Time a newcomer's first start: a fresh clone and empty caches, up to a checked answer in lesson 00.

python -m tools.benchmarks.start dd07b90 HEAD
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, build_opener

import psutil  # type: ignore[import-untyped]
from playwright.sync_api import Page, expect

from tools import browser

ROOT = Path(__file__).resolve().parents[2]
PYTHON = Path(sys.base_prefix, "python.exe" if os.name == "nt" else "bin/python3")
ANSWER = "def total_stock(source):\n    return source.sum()\n\n\n"


def wait_for_server(course: subprocess.Popen[bytes], home: Path) -> dict[str, Any]:
    fetch = build_opener(ProxyHandler({})).open
    while course.poll() is None:
        for path in home.glob("jpserver-*.json"):
            with suppress(OSError, ValueError):
                server: dict[str, Any] = json.loads(path.read_bytes())
                fetch(f"{server['url']}api/status?token={server['token']}").close()
                return server
        time.sleep(0.05)
    raise RuntimeError(f"The course did not start:\n{(home / 'log').read_text(encoding='utf-8')}")


def answer_lesson_00(page: Page, server: dict[str, Any]) -> None:
    """Fill in the exercise, run the whole lesson, and wait for the verdict."""
    lesson = browser.open_lesson(page, server, "00_start_here.ipynb")
    page.evaluate(
        """answer => {
            const cells = [...jupyterapp.shell.currentWidget.model.cells].map(cell => cell.sharedModel);
            const cell = cells.find(cell => cell.source.startsWith("def total_stock"));
            cell.source = answer + cell.source.slice(cell.source.indexOf("task ="));
        }""",
        ANSWER,
    )
    browser.command(page, "notebook:run-all-cells")
    expect(lesson).to_contain_text("Correct.", timeout=120_000)


def first_start(revision: str, home: Path) -> str:
    clone = home / "clone"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    commit = subprocess.check_output(["git", "rev-parse", revision], cwd=ROOT, text=True).strip()
    subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
    config = {"LabApp": {"open_browser": False, "expose_app_in_browser": True}}
    (home / "jupyter_lab_config.json").write_text(json.dumps(config))
    places = ("PIP_CACHE_DIR", "UV_CACHE_DIR", "MPLCONFIGDIR", "IPYTHONDIR", "JUPYTER_DATA_DIR")
    env = os.environ | {name: str(home / name) for name in places}
    env |= {"JUPYTER_CONFIG_DIR": str(home), "JUPYTER_RUNTIME_DIR": str(home)}
    with browser.new_page() as page, (home / "log").open("wb") as log:
        began = time.monotonic()
        course = subprocess.Popen([PYTHON, "course.py"], cwd=clone, env=env, stdout=log, stderr=log)
        try:
            server = wait_for_server(course, home)
            opened = time.monotonic() - began
            lines = (home / "log").read_bytes().count(b"\n")
            answer_lesson_00(page, server)
            answered = time.monotonic() - began
        finally:
            with suppress(psutil.NoSuchProcess):
                for process in [*psutil.Process(course.pid).children(recursive=True), course]:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
            course.wait()
    return f"| {revision} | {opened:.1f} s | {answered:.1f} s | {lines} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the first start of each revision, from empty caches.")
    parser.add_argument("revisions", nargs="*", default=["HEAD"], metavar="REVISION")
    print("| Revision | JupyterLab answers | An answer is checked | Lines of output |\n|:--|--:|--:|--:|")
    for revision in parser.parse_args().revisions:
        with TemporaryDirectory(ignore_cleanup_errors=True) as home:
            print(first_start(revision, Path(home)), flush=True)


if __name__ == "__main__":
    main()
