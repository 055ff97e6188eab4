import io

import numpy as np
import pytest
from PIL import Image, ImageCms
from scipy.spatial.distance import cdist
from scipy.special import softmax

import ottools
from ottools import examples, photos, recolouring

CLEAN = (255 * examples.photo("chelsea")[::4, ::4]).round().astype(np.uint8)
GREY = CLEAN[..., 1]
COFFEE = examples.photo("coffee")[::3, ::3]


def encoded(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def test_a_phones_rotation_is_applied_and_its_notes_are_dropped(tmp_path):
    exif, path = Image.Exif(), tmp_path / "mon été 1.JPG"
    exif[0x0112], exif[0x010F] = 6, "a maker"  # orientation: turn clockwise to view
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.fromarray(np.rot90(CLEAN)).save(path, exif=exif, icc_profile=profile, quality=100, subsampling=0)
    np.testing.assert_allclose(photos.read(str(path)), CLEAN, atol=4)
    assert not Image.open(photos.save(path, tmp_path / "copy.jpg")).getexif()


@pytest.mark.parametrize(
    ("photo", "expected"),
    [
        (encoded(Image.fromarray(GREY)), GREY),
        (encoded(Image.fromarray(GREY).convert("P"), "GIF"), GREY),
        (encoded(Image.fromarray(GREY.astype(np.uint16) * 257)), GREY),
        (encoded(Image.fromarray(GREY.astype(">u2") * np.array(257, ">u2")), "TIFF"), GREY),
        (encoded(Image.fromarray(CLEAN).convert("CMYK"), "TIFF"), CLEAN),
        (encoded(Image.fromarray(CLEAN), icc_profile=b"broken"), CLEAN),
        (Image.fromarray(GREY).convert("I"), GREY),
        (Image.fromarray(GREY.astype(np.int32) * 257), GREY),
        (Image.fromarray(GREY).convert("F"), GREY),
        (Image.fromarray(GREY / np.float32(255)), GREY),
        (CLEAN.tolist(), CLEAN),
        (CLEAN / 255, CLEAN),
        (CLEAN.astype(np.uint16) * 257, CLEAN),
    ],
    ids=[
        "grey",
        "palette",
        "16-bit",
        "16-bit TIFF",
        "CMYK",
        "bad profile",
        "I",
        "deep I",
        "F",
        "F to 1",
        "list",
        "floats",
        "uint16",
    ],
)
def test_every_kind_of_file_gives_the_same_pixels(photo, expected):
    np.testing.assert_array_equal(photos.read(photo), Image.fromarray(expected).convert("RGB"))


def with_profile(image, profile, kind="PNG", **options):
    return np.asarray(photos.read(encoded(image, kind, icc_profile=profile, **options)))


def linear_profile(space):
    """sRGB's profile, with a gamma of 1 in place of its curves. As GRAY, it has one curve."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    curve = profile.index(b"para")
    profile[curve : curve + 12] = b"curv" + bytes(8)
    profile[16:20] = space
    return bytes(profile.replace(b"rTRC", b"kTRC") if space == b"GRAY" else profile)


def in_srgb(linear):
    """The formula of the sRGB standard."""
    light = linear / 255
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("mode", ["L", "LA", "I;16"])
@pytest.mark.parametrize("space", [b"GRAY", b"RGB "])
def test_a_grey_pictures_profile_is_applied_and_its_alpha_is_kept(mode, space):
    pixels = {"L": GREY, "LA": np.dstack([GREY, CLEAN[..., 0]]), "I;16": GREY.astype(np.uint16) * 257}[mode]
    result = with_profile(Image.fromarray(pixels), linear_profile(space))
    np.testing.assert_allclose(result[..., :3], np.dstack([in_srgb(GREY)] * 3), atol=1.5)
    np.testing.assert_array_equal(result[..., 3:], CLEAN[..., : mode == "LA"])


@pytest.mark.parametrize("mode", ["RGB", "P", "L"])
@pytest.mark.parametrize("has_key", [False, True])
def test_a_palette_or_a_transparent_colour_reads_as_the_same_picture_in_rgba(mode, has_key):
    image = Image.fromarray(CLEAN).convert(mode)
    key = {"transparency": image.getpixel((0, 0))} if has_key else {}
    result = with_profile(image, linear_profile(b"RGB "), **key)
    np.testing.assert_allclose(result[..., :3], in_srgb(np.asarray(image.convert("RGB"))), atol=1.5)
    is_key = (np.atleast_3d(image) == image.getpixel((0, 0))).all(axis=2, keepdims=True)
    np.testing.assert_array_equal(result[..., 3:], 255 * ~is_key[..., : int(has_key)])


@pytest.mark.parametrize(("white", "dtype"), [(1, np.float32), (255, np.float32), (255, np.int32)])
def test_an_edge_that_resizing_takes_past_white_does_not_blacken_the_picture(white, dtype):
    edge = Image.fromarray((np.array([[0.4, 0.4, 1, 1]]) * white).astype(dtype)).resize((16, 1))
    assert edge.getextrema()[1] > white
    assert np.asarray(photos.read(edge))[0, [0, -1], 0].tolist() == [102, 255]


def test_sixteen_bits_are_read_in_either_byte_order():
    assert photos.read(np.full((1, 1), 29 * 257, ">u2")).getpixel((0, 0)) == (29, 29, 29)


def test_a_transparent_grey_of_sixteen_bits():
    file = encoded(Image.fromarray(np.array([[257, 258, 65_535]], np.uint16)), transparency=258)
    assert np.asarray(photos.read(file)).tolist() == [[[1, 1, 1, 255], [1, 1, 1, 0], [255] * 4]]


def test_reading_changes_neither_the_callers_image_nor_pillows_limit():
    image, limit = Image.fromarray(CLEAN), Image.MAX_IMAGE_PIXELS
    image.info["note"] = "mine"
    photos.read(image).paste("red", (0, 0, 5, 5))
    assert image.info == {"note": "mine"} and np.array_equal(image, CLEAN) and limit == Image.MAX_IMAGE_PIXELS


def test_only_an_opaque_picture_is_saved_as_jpeg(tmp_path):
    image = Image.fromarray(CLEAN).convert("RGBA")
    assert np.abs(np.array(Image.open(photos.save(image, tmp_path / "a.jpg")), float) - CLEAN).mean() < 3
    image.putpixel((0, 0), (0, 0, 0, 254))
    with pytest.raises(ValueError, match="no transparent parts"):
        photos.save(image, tmp_path / "b.jpg")


@pytest.mark.slow
def test_a_phone_photograph_of_64_megapixels_is_recoloured_like_its_small_copy():
    small = Image.fromarray(CLEAN[:51, :68])
    large = small.resize((9248, 6936), Image.Resampling.NEAREST)
    transfer = photos.Transfer(large, COFFEE)
    result = transfer.recolour(0.01)
    assert result.size == large.size
    np.testing.assert_array_equal(result.reduce(136), transfer.recolour(0.01, small))


def test_it_is_the_lessons_method_with_what_the_lesson_says_that_it_adds():
    transfer, pixels = photos.Transfer(CLEAN, COFFEE), CLEAN.reshape(-1, 3) / 255
    (colours, source, variances), (wanted, target, _) = map(
        recolouring.palette, (CLEAN, np.asarray(transfer.reference))
    )
    assert source @ colours == pytest.approx(pixels.mean(axis=0))
    assert source @ variances + np.cov(colours.T, aweights=source, ddof=0).trace() == pytest.approx(
        pixels.var(axis=0).sum()
    )
    x, y = (
        0.3 * cloud / np.cov(cloud.T, aweights=weights, ddof=0).trace() ** 0.5
        for cloud, weights in ((colours, source), (wanted, target))
    )
    plan = ottools.sinkhorn(cdist(x, y, "sqeuclidean"), source, target, 0.01).plan
    squared = cdist(pixels, colours, "sqeuclidean")
    shares = softmax(-squared / (2 * (squared + variances).min(axis=1, keepdims=True) + 1e-9), axis=1)
    expected = pixels + shares @ (plan @ wanted / source[:, None] - colours)
    assert np.abs(np.reshape(transfer.recolour(0.01), (-1, 3)) - 255 * expected.clip(0, 1)).mean() < 2


def recoloured(photo, reference, reg=0.001):
    return np.array(photos.Transfer(photo, reference).recolour(reg), float)


@pytest.mark.parametrize(
    ("ours", "theirs"), [((104, 127), (0, 256)), ((0, 256), (104, 127)), ((3, 9), (90, 210))]
)
def test_a_grey_ramp_goes_to_the_same_quantiles_of_another(ours, theirs):
    ramp, wanted = np.arange(*ours), np.arange(*theirs)
    expected = wanted[0] - 0.5 + len(wanted) * (np.arange(len(ramp)) + 0.5) / len(ramp)
    result = recoloured(ramp[None], wanted[None])[0]
    np.testing.assert_allclose(result, np.transpose([expected] * 3), atol=3)


@pytest.mark.parametrize("reg", [0.001, 0.01])
@pytest.mark.parametrize("bright_rows", [0, 1])
def test_a_dull_copy_gets_its_colours_back_even_with_a_few_bright_pixels(reg, bright_rows):
    dull = 0.405 + 0.1 * COFFEE
    dull[:bright_rows, :40] = 1
    result = recoloured(dull, COFFEE, reg)
    assert np.abs(result - 255 * COFFEE)[1:].mean() < 10
    assert (result[:bright_rows, :40] > 200).all()


def test_a_narrow_reference_keeps_its_range_and_the_picture_its_detail():
    dull = 0.405 + 0.1 * COFFEE
    assert np.abs(recoloured(COFFEE, dull, 0.01) - 255 * dull).max() < 4
    assert (recoloured(COFFEE, [[[10, 200, 90]]]) == [10, 200, 90]).all()


def test_flat_colours_go_to_flat_colours():
    flag = np.array([[[200, 10, 10], [10, 200, 30], [20, 20, 220], [127, 127, 127]]])
    wanted = 40 + flag // 2
    np.testing.assert_allclose(recoloured(flag, wanted[:, ::-1]), wanted, atol=1)


def test_a_flat_colour_becomes_the_mean_of_the_colours_wanted():
    result = photos.Transfer(Image.new("RGB", (7, 1), "red"), CLEAN).recolour(0.001)
    np.testing.assert_allclose(np.asarray(result)[0], [CLEAN.mean(axis=(0, 1))] * 7, atol=1)


def test_transparent_pixels_do_not_count_and_stay_transparent():
    cut_out = np.zeros((*np.multiply(GREY.shape, (2, 1)), 4), np.uint8)
    cut_out[: len(GREY)] = np.dstack([CLEAN, np.full_like(GREY, 255)])
    result = np.asarray(photos.Transfer(encoded(Image.fromarray(cut_out)), COFFEE).recolour(0.01))
    np.testing.assert_array_equal(result[..., 3], cut_out[..., 3])
    np.testing.assert_allclose(
        result[: len(GREY), :, :3], photos.Transfer(CLEAN, COFFEE).recolour(0.01), atol=1
    )


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (b"a letter", "not a picture.*JPEG or PNG"),
        (encoded(Image.fromarray(CLEAN), "JPEG")[:2000], "truncated"),
        (b"P4 15000 15000 ", "limit of 210,000,000 pixels"),
        (b"P4 90000 90000 ", "limit of 210,000,000 pixels"),
        (b"P5 16384 12288 255 ", "truncated"),  # 200 megapixels get as far as being decoded
        (encoded(Image.new("RGBA", (2, 2))), "wholly transparent"),
        ("no such file.jpg", "There is no file at"),
        (CLEAN.astype(float), "floats from 0 to 1"),
        (np.zeros((3, 8, 8)), "height × width"),
    ],
    ids=["text", "cut short", "large", "huge", "largest", "invisible", "missing", "scale", "channels first"],
)
def test_what_is_no_usable_picture_is_explained(photo, message):
    with pytest.raises(ValueError, match=message):
        photos.Transfer(photo, CLEAN)


@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize("reg", [0.001, 0.1])
def test_numpy_paints_what_pillow_does(reg, channels):
    pixels = np.dstack([CLEAN, GREY])[..., :channels]
    pixels[0, :2, :3] = [[0] * 3, [255] * 3]  # the grid's first and last corners
    colour_map = recolouring.ColourMap(pixels, recolouring.in_bytes(COFFEE))
    ours = recolouring.Canvas(colour_map, pixels).painted(colour_map.new_palette(reg))
    np.testing.assert_allclose(ours, np.array(photos.Transfer(pixels, COFFEE).recolour(reg), float), atol=1)


def test_a_reduced_picture_has_the_means_of_what_can_be_seen():
    pixels = np.dstack([CLEAN, 255 * (GREY > 110).astype(np.uint8)])[:72, :111]
    blocks = pixels.reshape(24, 3, 37, 3, 4)
    means, seen = blocks.mean(axis=(1, 3)), np.ma.array(blocks, mask=blocks[..., [3] * 4] == 0)
    np.testing.assert_allclose(recolouring.reduced(pixels[..., :3], 24 * 37, 3), means[..., :3], atol=0.5)
    means[..., :3] = seen.mean(axis=(1, 3)).filled(0)[..., :3]
    np.testing.assert_allclose(recolouring.reduced(pixels, 24 * 37, 3), means, atol=0.5)
    for shape in ((1, 5000, 3), (5000, 1, 3)):
        assert recolouring.reduced(np.zeros(shape, np.uint8), 100).size == 300
