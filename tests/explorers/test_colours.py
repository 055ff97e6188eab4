import io
import json
import subprocess
import sys
from base64 import b64decode

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist

from ottools import examples, explorers, photos
from ottools.explorers import colours, revive
from tests.optional import ot

CAT, COFFEE, ROCKET = (
    (255 * examples.photo(name)).round().astype(np.uint8) for name in ("chelsea", "coffee", "rocket")
)
SMALL = ROCKET[::5, ::5], COFFEE[::5, ::5]


@pytest.fixture
def explorer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return explorers.Recolour(*SMALL)


def do(explorer, kind, **details):
    return json.loads(explorer.answer({"type": kind, **details}))


def upload(explorer, name, file, content, **shape):
    """In two parts, as the painter sends a large file."""
    half, about = len(content) // 2, {"name": name, "file": file, "size": len(content), **shape}
    do(explorer, "upload", start=0, files=[memoryview(content[:half])], **about)
    return do(explorer, "upload", start=half, files=[memoryview(content[half:])], **about)


def as_file(pixels, kind="PNG", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def opened(address):
    return np.array(Image.open(io.BytesIO(b64decode(address.partition(",")[2]))), float)


def pictures(explorer):
    marks = (mark for panel in explorer.scene.panels for mark in panel.marks)
    return [opened(mark["picture"]) for mark in marks if mark["kind"] == "image"]


def transferred(photo, reference, reg):
    return np.array(photos.Transfer(photo, reference).recolour(reg), float)


def test_the_picture_is_the_photograph_up_to_the_line_and_then_the_result_at_the_typed_reg(explorer):
    do(explorer, "type", name="reg", text="0.043")
    panel = explorer.scene.panels[2]
    do(explorer, "drag", panel=2, handle=0, drag=1, to=[panel.x(60), 0], moved=[0, 0])
    photo, reference, result = pictures(explorer)
    assert explorer.values == {"reg": 0.043, "wipe": 60} and "λ = 0.043 " in explorer.headline
    np.testing.assert_array_equal([photo, reference], SMALL)
    np.testing.assert_array_equal(result[:, :54], photo[:, :54])
    np.testing.assert_allclose(result[:, 54:], transferred(*SMALL, 0.043)[:, 54:], atol=1)


def test_the_spread_is_that_of_pots_plan(explorer):
    def spread(points, weights):
        return np.cov(points.T, aweights=weights, ddof=0).trace() ** 0.5

    explorer.set(reg=0.07)
    it = explorer.pair.map
    x, y = 0.3 * it.colours / spread(it.colours, it.source), 0.3 * it.wanted / spread(it.wanted, it.target)
    new = ot.sinkhorn(it.source, it.target, cdist(x, y, "sqeuclidean"), 0.07) @ it.wanted / it.source[:, None]
    assert f"{spread(new, it.source) / spread(it.wanted, it.target):.0%} of the spread" in explorer.headline


def test_the_lessons_challenge_is_met_at_the_reg_that_it_names():
    explorer = explorers.Recolour(ROCKET, COFFEE)
    for reg in (0.01, 1, 0.1, 0.3):
        explorer.set(reg=reg)
    assert not explorer.is_solved
    explorer.set(reg=0.2)
    assert explorer.is_solved


def test_the_lessons_fog_lifts():
    explorer = explorers.Recolour(0.405 + 0.1 * COFFEE / 255, COFFEE)
    explorer.set(wipe=0)
    assert np.abs(pictures(explorer)[2] - COFFEE).mean() < 10


def test_a_move_sends_only_the_result(explorer):
    do(explorer, "hello")
    assert [bool(panel) for panel in do(explorer, "slide", name="reg", position=0)["panels"]] == [0, 0, 1]


@pytest.mark.parametrize("photo", [[[9]], np.zeros((1, 900, 3)), np.ones((900, 1, 4)), np.eye(4)])
def test_flat_thin_and_grey_pictures_are_shown(photo):
    explorer = explorers.Recolour(photo, photo)
    explorer.set(wipe=0)
    np.testing.assert_allclose(pictures(explorer)[2], photos.read(photo), atol=1)
    assert "100%" in json.loads(explorer.view())["headline"]


def test_a_recipe_holds_reduced_pictures_and_no_path(tmp_path):
    large = Image.fromarray(CAT).resize((1600, 400))
    large.save(path := tmp_path / "private.bmp")
    explorer = explorers.Recolour(path, reference=large)
    explorer.set(reg=0.05)
    again = revive(explorer.recipe)
    (photo, reference), named = again.arguments
    assert (photo.shape, reference.shape, named) == ((183, 734, 3), (78, 313, 3), {})
    assert again.view() == explorer.view()
    assert Image.open(explorer.save(tmp_path / "result.png")).size == (1600, 400)


def test_uploads_replace_the_pictures_and_reset_brings_them_back(explorer):
    first, cat = explorer.view(whole=True), CAT[::4, ::4]
    explorer.set(reg=0.1, wipe=0)
    assert upload(explorer, "photo", "cat.png", as_file(cat))["message"] == ""
    upload(explorer, "reference", "rocket.png", as_file(SMALL[0]))
    np.testing.assert_allclose(pictures(explorer)[2], transferred(cat, SMALL[0], 0.1), atol=1)
    assert revive(explorer.recipe).headline == explorer.headline
    do(explorer, "press", name="reset")
    assert explorer.view(whole=True) == first


@pytest.mark.parametrize(
    ("content", "shape", "reason"),
    [
        (b"a letter", {}, "This is not a picture"),
        (b"", {}, "This is not a picture"),
        (b"", {"width": 0}, "This is not a picture"),
        (bytes(16), {"width": 2}, "This picture is wholly transparent"),
    ],
)
def test_a_file_that_is_of_no_use_is_named_and_changes_nothing(explorer, content, shape, reason):
    before = explorer.scene
    assert upload(explorer, "photo", "a.txt", content, **shape)["message"].startswith(f"a.txt: {reason}")
    explorer.set()
    assert explorer.scene.panels[0] is before.panels[0]


def test_saving_replaces_no_file_and_leaves_out_the_line(explorer, tmp_path):
    (tmp_path / "recoloured.jpg").write_text("mine")
    assert "recoloured 2.jpg" in do(explorer, "press", name="Save at full size")["message"]
    assert (tmp_path / "recoloured.jpg").read_text() == "mine"
    np.testing.assert_array_equal(Image.open(explorer.save("a.png")), transferred(*SMALL, 0.01))
    cut_out = np.dstack([SMALL[0], SMALL[1][..., 0]])
    upload(explorer, "photo", "cut out.png", as_file(cut_out))
    np.testing.assert_array_equal(np.asarray(Image.open(explorer.save()))[..., 3], cut_out[..., 3])


@pytest.mark.slow
def test_a_page_needs_numpy_alone(explorer, numpy_alone):
    code = f"""{numpy_alone}
from ottools.explorers import colours, revive
colours.IN_PAGE, explorer = True, revive(input())
explorer.answer(dict(type="upload", name="reference", start=0, size=4, width=1, files=[b"abc\\xff"]))
print(explorer.answer(dict(type="press", name="Save at full size")))
"""
    view = json.loads(subprocess.check_output([sys.executable, "-c", code], input=explorer.recipe, text=True))
    saved = opened(view["controls"][-2]["download"]["address"])
    assert saved.shape == SMALL[0].shape and (saved == list(b"abc")).all()


@pytest.mark.slow
@pytest.mark.parametrize("in_page", [False, True])
def test_a_phones_photograph_is_chosen_and_saved_in_a_browser(explorer, in_page, monkeypatch, tmp_path):
    expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need playwright").expect
    from tools import browser

    if not browser.CHROMIUM:
        pytest.skip("there is no Chromium or Chrome on PATH")
    monkeypatch.setattr(colours, "IN_PAGE", in_page)
    exif, upright = Image.Exif(), Image.fromarray(CAT).resize((2000, 500))
    exif[0x0112] = 6  # orientation: turn clockwise to view
    phone = as_file(np.rot90(upright), "JPEG", exif=exif, quality=95) + bytes(4_000_000)  # more than one part

    def choose(label, name, content):
        (tmp_path / name).write_bytes(content)
        with page.expect_file_chooser() as chooser:
            root.get_by_role("button", name=label).click()
        chooser.value.set_files(tmp_path / name)

    with browser.new_page() as page:
        root, patience = browser.alone(page, explorer), {"timeout": 1000 * browser.PATIENCE}
        for _ in range(2):  # the same file again
            choose("Your colours", "&lt;b.jpg", b"a letter")
            expect(root.locator(".ot-message")).to_contain_text(
                "&lt;b.jpg: This is not a picture", **patience
            )
            browser.press(root, "Reset")
            assert root.locator(".ot-message").text_content() == ""

        choose("Your photograph", "room.jpg", phone)
        canvas = root.locator("canvas").last
        expect(canvas).to_have_attribute("height", "183", **patience)  # 135,000 pixels, four times as wide
        browser.type_in(root, "λ", "0.043")
        assert browser.shown(root) == browser.expected(explorer)
        np.testing.assert_array_equal(
            opened(canvas.evaluate("it => it.toDataURL()"))[..., :3], pictures(explorer)[2]
        )
        if in_page:
            with page.expect_download() as download:
                browser.press(root, "Save at 1,600 × 400")
            saved = Image.open(download.value.path())
        else:
            browser.press(root, "Save at full size")
            saved = Image.open(tmp_path / "recoloured.jpg")
        assert saved.size == ((1600, 400) if in_page else (2000, 500)) and saved.mode == "RGB"
        assert np.abs(saved - transferred(upright.resize(saved.size), SMALL[1], 0.043)).mean() < 3
