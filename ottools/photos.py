"""Your own photographs, for lesson 12: read one, give it another's colours, and save the result.

The limit is 210,000,000 pixels, which covers a phone's 200 megapixels. Allow 12 bytes of memory for each
pixel. Transparent pixels do not count as colours, and stay transparent.
"""

import io
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageFilter, ImageOps
from scipy.special import softmax

from ottools.problem import Matrix, Vector, squared_distances
from ottools.solvers.entropic import sinkhorn

__all__ = ["Transfer", "read", "save"]

MAX_PIXELS = 210_000_000
OVERSHOOT = 1.5  # resizing in mode I or F takes a bright edge past white, by less than this factor
SAMPLE = 100_000  # pixels that are enough to find a palette
BOXES = 200  # about as many as lesson 12's fixed boxes give for a lively picture
SPREAD = 0.3  # that of a lively picture: the rocket has 0.22, and the coffee 0.39
BLEND = 2  # in boxes 0.1 wide, this gives lesson 12's β of 0.005
GRID = 26  # levels of each channel in the table from which Pillow interpolates a pixel's new colour
STRIP = 4_000_000  # pixels recoloured at a time, to spare a second copy of a large picture


def read(photo: Any) -> Image.Image:
    """A photograph, upright and in RGB or RGBA. Give a path, a file's bytes, a Pillow image or an array.

    An array holds integers from 0 to 255 (to 65,535 if it is uint16), or floats from 0 to 1.
    """
    too_large = f"This picture has more than the limit of {MAX_PIXELS:,} pixels. Make a smaller copy."
    usual_limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, MAX_PIXELS
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = _open(photo)
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(too_large)
        image = ImageOps.exif_transpose(image)  # a copy, which is ours to change; the original can go
        return _in_rgb(image)
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except FileNotFoundError:
        raise ValueError(f"There is no file at {Path(photo).expanduser().resolve()}.") from None
    except (OSError, SyntaxError) as error:
        reason = "it is in no format that we know" if type(error) is Image.UnidentifiedImageError else error
        raise ValueError(
            f"This is not a picture that we can read: {reason}. Use a JPEG or PNG file; export HEIC as JPEG."
        ) from None
    finally:
        Image.MAX_IMAGE_PIXELS = usual_limit


def _open(photo: Any) -> Image.Image:
    if isinstance(photo, Image.Image):
        return photo
    if isinstance(photo, str | Path):
        return Image.open(Path(photo).expanduser())
    if isinstance(photo, bytes | memoryview):
        return Image.open(io.BytesIO(photo))
    pixels = np.asarray(photo)
    white = 65_535 if pixels.dtype.type is np.uint16 else 255 if pixels.dtype.kind in "iu" else 1
    is_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,)) and pixels.dtype.kind in "biuf"
    if not (is_picture and pixels.size and pixels.min() >= 0 and pixels.max() <= white):
        raise ValueError(
            "A picture is height × width (× 3), of integers from 0 to 255 or floats from 0 to 1."
        )
    return Image.fromarray((pixels * np.float32(255 / white)).round().astype(np.uint8))


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Pillow's own conversion would clip deep greys, not scale them. Modes I and F have no fixed white."""
    levels = np.asarray(image)
    whites = {"I": (255, 65_535), "F": (1, 255, 65_535)}.get(image.mode, (65_535,))
    white = next((white for white in whites if levels.max() <= OVERSHOOT * white), whites[-1])
    if white < whites[-1]:
        levels = levels.clip(max=white)
    grey = _open(levels.astype(np.float32) / white)
    if "transparency" in image.info:
        grey.putalpha(_open(levels != image.info["transparency"]))
    return grey


def _in_rgb(image: Image.Image) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode.startswith(("I", "F")):
        image = _in_eight_bits(image)
    if image.has_transparency_data:
        is_grey, image = image.mode in ("1", "L", "LA"), image.convert("RGBA")
        alpha, image = image.getchannel("A"), image.convert("L" if is_grey else "RGB")
    else:
        alpha = None
    if profile:  # phones use a wider range of colours than sRGB
        with suppress(ImageCms.PyCMSError, OSError):
            own, srgb = ImageCms.ImageCmsProfile(io.BytesIO(profile)), ImageCms.createProfile("sRGB")
            if own.profile.xcolor_space == "RGB " and image.mode != "RGB":
                image = image.convert("RGB")
            # For greys, the library's short cut is wrong by up to 10 levels in the shadows.
            flags = ImageCms.Flags.NOOPTIMIZE if image.mode == "L" else ImageCms.Flags.NONE
            image = ImageCms.profileToProfile(image, own, srgb, outputMode="RGB", flags=flags) or image
    if image.mode != "RGB":
        image = image.convert("RGB")
    if alpha:
        image.putalpha(alpha)
    image.info.clear()  # the profile no longer applies, and a saved copy should not tell where it was taken
    return image


def save(photo: Any, path: str | Path) -> Path:
    """Write a picture and return where. If the name is taken, it gets a number: no file is replaced."""
    image, path, encoded = read(photo), Path(path).expanduser(), io.BytesIO()
    kind = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}.get(path.suffix.lower())
    if (kind, image.mode) == ("JPEG", "RGBA") and image.getchannel("A").getextrema() == (255, 255):
        image = image.convert("RGB")
    if kind is None or (kind, image.mode) == ("JPEG", "RGBA"):
        raise ValueError("End the name with .png or, for a picture with no transparent parts, with .jpg.")
    image.save(encoded, kind, quality=95, compress_level=1)
    for number in count(1):
        free = path if number == 1 else path.with_stem(f"{path.stem} {number}")
        with suppress(FileExistsError), free.open("xb") as file:
            file.write(encoded.getvalue())
            break
    return free


def palette(image: Image.Image) -> tuple[Matrix, Vector, Vector]:
    """The mean colour of each box, its share of the picture, and its variance.

    The box with the most weight times width is cut in two, again and again, so the boxes are small where
    the colours are crowded, and a few stray pixels still get one of their own.
    """
    step = max(1, int((image.width * image.height / SAMPLE) ** 0.5))
    sample = image.resize((-(-image.width // step), -(-image.height // step)), Image.Resampling.NEAREST)
    pixels = np.asarray(sample.convert("RGBA")).reshape(-1, 4)
    if not pixels[:, 3].any():
        raise ValueError("This picture is wholly transparent, so it has no colours to work with.")
    boxes = [_Box(pixels[pixels[:, 3] > 0].astype(float))]
    while len(boxes) < BOXES and (worst := max(boxes, key=lambda box: box.error)).error > 0:
        boxes.remove(worst)
        boxes += worst.halves()
    weights = np.array([box.weight for box in boxes])
    colours, variances = np.array([box.mean for box in boxes]), np.array([box.variances for box in boxes])
    return colours / 255, weights / weights.sum(), variances.sum(axis=1) / 255**2


class _Box:
    """Pixels of like colour, as rows of red, green, blue and opacity."""

    def __init__(self, pixels: Matrix) -> None:
        self.pixels, colours, opacity = pixels, pixels[:, :3], pixels[:, 3]
        self.weight = opacity.sum()
        self.mean = opacity @ colours / self.weight  # sums of whole numbers, so a flat box has no variance
        self.variances = opacity @ (colours - self.mean) ** 2 / self.weight
        self.error = self.weight * self.variances.sum() ** 0.5

    def halves(self) -> list["_Box"]:
        channel = self.variances.argmax()
        is_low = self.pixels[:, channel] < self.mean[channel]
        return [_Box(self.pixels[is_low]), _Box(self.pixels[~is_low])]


def _spread(colours: Matrix, weights: Vector) -> float:
    """The root of the mean squared distance from the mean colour."""
    return float(weights @ ((colours - weights @ colours) ** 2).sum(axis=1)) ** 0.5


def _standard(colours: Matrix, weights: Vector) -> Matrix:
    """The palette, centred and stretched to a fixed spread, so that λ does the same for a dull picture."""
    return (colours - weights @ colours) * SPREAD / (_spread(colours, weights) or 1)


def _shares(points: Matrix, colours: Matrix, variances: Vector) -> NDArray[np.float32]:
    """Lesson 12's soft shares. A point's β follows its mean squared distance to the nearest box."""
    squared = squared_distances(points.astype(np.float32), colours.astype(np.float32))
    blends = BLEND * (squared + variances.astype(np.float32)).min(axis=1, keepdims=True)
    blends += 1e-9  # a flat colour's would be 0
    return softmax(-np.minimum(squared / blends, 40), axis=1)  # floats that nearly underflow are slow


def _table_levels(channel: Vector) -> Vector:
    """Levels from 0 to 255 that lie closest where the palette's colours do."""
    crowded = np.quantile(255 * channel, np.linspace(0, 1, 2 * GRID // 3), method="nearest")
    levels = np.union1d(crowded.round(), [0, 255])
    while len(levels) < GRID:
        widest = np.diff(levels).argmax()
        levels = np.insert(levels, widest + 1, (levels[widest] + levels[widest + 1]) // 2)
    return levels


class Transfer:
    """Lesson 12's method, from `photo` to the colours of `reference`. Both go through `read`.

    The boxes, the blend and λ follow each picture's own range of colours, as the end of that lesson says.
    """

    def __init__(self, photo: Any, reference: Any) -> None:
        self.photo, self.reference = read(photo), read(reference)
        self.colours, self.source, variances = palette(self.photo)
        self.wanted, self.target, _ = palette(self.reference)
        ours, theirs = (self.colours, self.source), (self.wanted, self.target)
        self._costs = squared_distances(_standard(*ours), _standard(*theirs))
        # A pixel's difference from its palette colour shrinks to suit a duller reference.
        self._detail = min(1, _spread(*theirs) / (_spread(*ours) or 1))

        # Pillow's table has even steps, and red changes fastest in it. Curves take our levels to those steps.
        levels = [_table_levels(channel) for channel in self.colours.T]
        curves = [np.interp(range(256), channel, np.linspace(0, 255, GRID)) for channel in levels]
        self._curves = np.round([*curves, range(256)]).astype(int)
        self._grid = np.stack(np.meshgrid(*levels[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3) / 255
        self._shares = _shares(self._grid, self.colours, variances)

    def recolour(self, reg: float, image: Image.Image | None = None) -> Image.Image:
        """The photograph in its new colours, at full size; or `image`, a smaller copy of it."""
        plan = sinkhorn(self._costs, self.source, self.target, reg, 1e-6).plan
        shifts = plan @ self.wanted / self.source[:, None] - self._detail * self.colours
        table = (self._detail * self._grid + self._shares @ shifts.astype(np.float32)).astype(np.float32)
        look_up, image = ImageFilter.Color3DLUT(GRID, table.ravel()), image or self.photo
        curves = self._curves[: len(image.getbands())].ravel().tolist()
        result, rows = Image.new(image.mode, image.size), max(1, STRIP // image.width)
        for top in range(0, image.height, rows):
            strip = image.crop((0, top, image.width, min(top + rows, image.height)))
            result.paste(strip.point(curves).filter(look_up), (0, top))
        return result
