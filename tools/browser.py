"""The course in a real JupyterLab, driven through Chromium. Used by the browser tests and the benchmark."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Locator, Page, sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def new_page(width: int = 1280, height: int = 900) -> Iterator[Page]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(viewport={"width": width, "height": height})
        browser.close()


@contextmanager
def course_server(folder: Path) -> Iterator[dict[str, Any]]:
    """Run `sinkhorn-course FOLDER` with settings of its own, and give the server's address and token."""
    with TemporaryDirectory() as scratch:
        home = Path(scratch)
        config = {"LabApp": {"open_browser": False, "expose_app_in_browser": True}}
        (home / "jupyter_lab_config.json").write_text(json.dumps(config))
        env = os.environ | {"JUPYTER_CONFIG_DIR": scratch, "JUPYTER_RUNTIME_DIR": scratch}
        with (home / "log").open("w") as log:
            server = subprocess.Popen(
                [sys.executable, "-m", "ottools.course.cli", folder], env=env, stdout=log, stderr=log
            )
            try:
                deadline = time.monotonic() + 60
                while "is running at" not in (home / "log").read_text():
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(f"JupyterLab did not start:\n{(home / 'log').read_text()}")
                    time.sleep(0.1)
                yield json.loads(next(home.glob("jpserver-*.json")).read_text())
            finally:
                server.terminate()
                server.wait(60)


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
        timeout=60_000,
    )
    return page.locator(".jp-NotebookPanel:not(.lm-mod-hidden)")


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
