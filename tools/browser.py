"""The course in a real JupyterLab, driven through Chromium. Used by the browser tests and the benchmark."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

from playwright.sync_api import Browser, Locator, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
PATIENCE = 180  # seconds; only a failure waits this long, so it can allow for a busy machine


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@contextmanager
def new_page(width: int = 1280, height: int = 900, browser: Browser | None = None) -> Iterator[Page]:
    """A page with no history, in this browser or in a new one."""
    with (
        nullcontext(browser) if browser else chromium() as opened,
        opened.new_page(viewport={"width": width, "height": height}) as page,
    ):
        page.set_default_timeout(1000 * PATIENCE)
        yield page


def ask(server: dict[str, Any], path: str, method: str = "GET") -> Any:
    """The answer of the server's API, which no proxy has a say in."""
    address, headers = f"{server['url']}api/{path}", {"Authorization": f"token {server['token']}"}
    with build_opener(ProxyHandler({})).open(
        Request(address, None, headers, method=method), None, PATIENCE
    ) as reply:
        return json.loads(reply.read() or "null")


@contextmanager
def course_server(folder: Path) -> Iterator[dict[str, Any]]:
    """Run `sinkhorn-course FOLDER` with settings of its own, and give the server's address and token."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        config = {"LabApp": {"open_browser": False, "expose_app_in_browser": True}}
        (home / "jupyter_lab_config.json").write_text(json.dumps(config))
        env = os.environ | dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"), scratch)
        with (home / "log").open("w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "ottools.course.cli", folder], env=env, stdout=log, stderr=log
            )
            try:
                yield _once_it_answers(process, home)
            finally:
                process.terminate()
                process.wait(PATIENCE)


def _once_it_answers(process: subprocess.Popen[bytes], home: Path) -> dict[str, Any]:
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(StopIteration, ValueError, OSError):  # no file yet, half a file, or no answer
            server = json.loads(next(home.glob("jpserver-*.json")).read_text())
            ask(server, "status")
            return server
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
            break
    raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")


def end_kernels(server: dict[str, Any]) -> None:
    for session in ask(server, "sessions"):
        ask(server, f"sessions/{session['id']}", "DELETE")


def command(page: Page, name: str, **arguments: Any) -> None:
    """Run a JupyterLab command, as its menu item would, and wait for it."""
    page.evaluate(
        "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
    )


def open_lesson(page: Page, server: dict[str, Any], name: str) -> Locator:
    page.goto(f"{server['url']}lab/tree/{name}?token={server['token']}&reset")
    page.wait_for_function(
        """name => {
            const context = window.jupyterapp?.shell.currentWidget?.sessionContext;
            return context?.path === name && context.session?.kernel?.status === "idle";
        }""",
        arg=name,
    )
    return page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")


def active_cell(page: Page) -> int:
    return page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex")


def next_slide(page: Page) -> None:
    """Press Space in a lecture, and wait for its effect, which after a slider may only be on the focus."""
    state = "[jupyterapp.shell.currentWidget.content.activeCellIndex, document.activeElement]"
    before = page.evaluate_handle(state)
    page.keyboard.press("Space")
    page.wait_for_function(f"before => {state}.some((now, k) => now !== before[k])", arg=before)


def drag(page: Page, slider: Locator, share: float) -> None:
    """Drag a slider's handle to a share of its length."""
    for _ in range(10):  # JupyterLab may still be scrolling, and take the handle from under the mouse
        slider.locator(".noUi-handle").hover()
        page.mouse.down()
        if slider.locator(".noUi-active").count():
            break
        page.mouse.up()
    box = slider.bounding_box()
    assert box is not None
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
    page.mouse.up()
