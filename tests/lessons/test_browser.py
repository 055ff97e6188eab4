"""A learner's round trip, in JupyterLab and Chromium."""

import subprocess
import sys
from importlib.util import find_spec
from urllib.parse import urlsplit

import nbformat
import numpy as np
import pytest
from PIL import Image

playwright = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright")
from tools import browser  # noqa: E402

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not browser.CHROMIUM, reason="there is no Chromium or Chrome on PATH"),
]
expect = playwright.expect
expect.set_options(timeout=1000 * browser.PATIENCE)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("browser") / "my course"


@pytest.fixture(scope="module")
def server(folder):
    with browser.course_server(folder) as server:
        yield server


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as chromium:
        yield chromium


@pytest.fixture
def page(server, chromium):
    with browser.new_page(browser=chromium) as page:
        yield page
    browser.end_kernels(server)


def place_of(text, path):
    cells = nbformat.read(path, as_version=4).cells
    return next(k for k, cell in enumerate(cells) if cell.cell_type == "code" and text in cell.source)


def test_run_drag_answer_save_and_reopen(folder, server, page):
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

    page.goto("about:blank")
    browser.end_kernels(server)
    subprocess.run([sys.executable, "-m", "ottools.course.cli", folder, "--no-open"], check=True)  # next day
    lesson = browser.open_lesson(page, server, "01_noodles.ipynb")
    expect(lesson).to_contain_text("return plan.sum(axis=1)")
    expect(lesson).to_contain_text("Correct.")
    browser.command(page, "notebook:run-all-cells")
    expect(lesson.locator("img.widget-image")).to_be_visible()
    nbformat.validate(nbformat.read(folder / "01_noodles.ipynb", as_version=4))


def test_a_middle_cell_just_works_on_a_new_kernel(folder, server, page):
    path = (folder / "05_derivation.ipynb").rename(folder / "my derivation.ipynb")
    lesson = browser.open_lesson(page, server, path.name)
    place = place_of("the dual at its prices", path)
    page.evaluate("place => { jupyterapp.shell.currentWidget.content.activeCellIndex = place }", place)
    browser.command(page, "notebook:run-cell")
    output = lesson.locator(".jp-Cell.jp-mod-active .jp-OutputArea")
    expect(output).to_contain_text("cells of my derivation.ipynb first, as last saved")
    expect(output).to_contain_text(nbformat.read(path, as_version=4).cells[place].outputs[0].text)


def test_a_large_photograph_is_uploaded_and_saved_at_full_size(tmp_path, folder, server, page):
    path = tmp_path / "été 1.jpg"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), np.uint8)).save(
        path, quality=97
    )
    assert path.stat().st_size > 11e6  # more than JupyterLab accepts by default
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
    assert Image.open(folder / "recoloured.jpg").size == (4000, 3000)


@pytest.mark.skipif(not find_spec("jupyterlab_deck"), reason="lecturing in JupyterLab needs the teach extra")
def test_sliders_stay_live_in_a_lecture(folder, server, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    lesson = browser.open_lesson(page, server, "06_sinkhorn.ipynb")
    browser.command(page, "notebook:run-all-cells")
    lesson.get_by_role("heading", name="06 · Sinkhorn's algorithm").click()
    browser.command(page, "deck:start")
    picture = lesson.locator("img.widget-image")
    expect(picture).to_be_hidden()
    while browser.active_cell(page) < place_of("explorers.", folder / "06_sinkhorn.ipynb"):
        browser.next_slide(page)
    expect(picture).to_be_visible()
    expect(lesson.get_by_role("heading", name="06 · Sinkhorn's algorithm")).to_be_hidden()
    address = picture.get_attribute("src")
    browser.drag(page, lesson.locator(".noUi-target").first, 0.5)
    expect(picture).not_to_have_attribute("src", address)
    expect(picture).to_be_in_viewport(ratio=1)
    for _ in range(4):  # the keys still lead on from a slider
        browser.next_slide(page)
    expect(picture).to_be_hidden()
