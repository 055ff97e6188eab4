"""A learner's round trip, in JupyterLab and Chromium."""

from importlib.util import find_spec
from urllib.parse import urlsplit

import nbformat
import numpy as np
import pytest
from PIL import Image

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
from tools import browser  # noqa: E402

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="there is no Chromium or Chrome on PATH")
expect = playwright.expect
expect.set_options(timeout=30_000)


def test_run_drag_answer_save_and_reopen(tmp_path):
    folder = tmp_path / "my course"
    with browser.course_server(folder) as server, browser.new_page() as page:
        assert urlsplit(server["url"]).hostname == "127.0.0.1"
        assert page.request.get(f"{server['url']}api/contents").status == 403
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

        page.goto(f"{server['url']}?token={server['token']}")
        expect(page.get_by_role("heading", name="00 · Start here")).to_be_visible()

        lesson = browser.open_lesson(page, server, "01_noodles.ipynb")
        browser.command(page, "notebook:run-all-cells")
        picture = lesson.locator("img.widget-image")
        expect(picture).to_be_visible()
        expect(lesson.locator(".jp-InputPrompt", has_text="[*]")).to_have_count(0)
        before = picture.screenshot()
        address = picture.get_attribute("src")
        browser.drag(page, lesson.locator(".noUi-target").first, 0.9)
        expect(picture).not_to_have_attribute("src", address)
        page.wait_for_function("image => image.complete", arg=picture.element_handle())
        assert picture.screenshot() != before

        cell = lesson.locator(".jp-CodeCell", has_text='exercise("amounts_sent")')
        for axis, verdict in ((0, "Those are the column sums"), (1, "Correct.")):
            cell.locator(".cm-line").nth(2).click()
            expect(cell.locator(".cm-content")).to_be_focused()
            page.keyboard.press("End")
            page.keyboard.press("Shift+Home")
            page.keyboard.type(f"return plan.sum(axis={axis})")
            expect(cell.locator(".cm-line").nth(2)).to_have_text(f"return plan.sum(axis={axis})")
            page.keyboard.press("Control+Enter")
            expect(cell.locator(".jp-OutputArea")).to_contain_text(verdict)
        browser.command(page, "docmanager:save")
        expect(page.get_by_text("Jupyter news")).to_have_count(0)
        assert hosts <= {"127.0.0.1", None}

    with browser.course_server(folder) as server, browser.new_page() as page:
        lesson = browser.open_lesson(page, server, "01_noodles.ipynb")
        expect(lesson).to_contain_text("return plan.sum(axis=1)")
        expect(lesson).to_contain_text("Correct.")
        browser.command(page, "notebook:run-all-cells")
        expect(lesson.locator("img.widget-image")).to_be_visible()
    nbformat.validate(nbformat.read(folder / "01_noodles.ipynb", as_version=4))


def test_a_large_photograph_is_uploaded_and_saved_at_full_size(tmp_path):
    path = tmp_path / "été 1.jpg"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)).save(
        path, quality=97
    )
    assert path.stat().st_size > 11e6  # more than JupyterLab accepts by default
    with browser.course_server(tmp_path) as server, browser.new_page() as page:
        lesson = browser.open_lesson(page, server, "12_colour_transfer.ipynb")
        browser.command(page, "notebook:run-all-cells")
        picture = lesson.locator("img.widget-image")
        address = picture.get_attribute("src")
        with page.expect_file_chooser() as chooser:
            lesson.get_by_role("button", name="Your photograph").click()
        chooser.value.set_files(path)
        expect(picture).not_to_have_attribute("src", address)
        lesson.get_by_role("button", name="Save at full size").click()
        expect(lesson).to_contain_text("Saved as recoloured.jpg")
    assert Image.open(tmp_path / "recoloured.jpg").size == (4000, 3000)


@pytest.mark.skipif(not find_spec("jupyterlab_deck"), reason="lecturing in JupyterLab needs the teach extra")
def test_sliders_stay_live_in_a_lecture(tmp_path):
    with browser.course_server(tmp_path) as server, browser.new_page(1280, 720) as page:
        lesson = browser.open_lesson(page, server, "06_sinkhorn.ipynb")
        browser.command(page, "notebook:run-all-cells")
        lesson.get_by_role("heading", name="06 · Sinkhorn's algorithm").click()
        browser.command(page, "deck:start")
        picture = lesson.locator("img.widget-image")
        expect(picture).to_be_hidden()
        for _ in range(40):
            if picture.is_visible():
                break
            page.keyboard.press("Space")
            page.wait_for_timeout(300)
        expect(lesson.get_by_role("heading", name="06 · Sinkhorn's algorithm")).to_be_hidden()
        address = picture.get_attribute("src")
        browser.drag(page, lesson.locator(".noUi-target").first, 0.5)
        expect(picture).not_to_have_attribute("src", address)
        expect(picture).to_be_in_viewport(ratio=1)
        for _ in range(4):  # the keys still lead on from a slider
            page.keyboard.press("Space")
            page.wait_for_timeout(300)
        expect(picture).to_be_hidden()
