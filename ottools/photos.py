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
from PIL import Image, ImageCms, ImageFilter, ImageOps

from ottools.recolouring import GRID, Blend, ColourMap, in_bytes, reduced

__all__ = ["Transfer", "read", "save"]

MAX_PIXELS = 210_000_000
OVERSHOOT = 1.5  # resizing in mode I or F takes a bright edge past white, by less than this factor
SAMPLE = 200_000  # pixels that are enough to find a palette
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
    return Image.fromarray(in_bytes(photo))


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


def recoloured(image: Image.Image, colour_map: ColourMap, reg: float) -> Image.Image:
    """What `recolouring.Canvas` does, at Pillow's speed and with little memory."""
    table = Blend(colour_map, colour_map.grid)(colour_map.new_palette(reg))
    look_up = ImageFilter.Color3DLUT(GRID, table.ravel())
    curves = [*colour_map.curves.ravel().tolist(), *range(256)][: 256 * len(image.getbands())]
    result, rows = Image.new(image.mode, image.size), max(1, STRIP // image.width)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        result.paste(strip.point(curves).filter(look_up), (0, top))
    return result


class Transfer:
    """Lesson 12's method, from `photo` to the colours of `reference`. Both go through `read`.

    The boxes, the blend and λ follow each picture's own range of colours, as the end of that lesson says.
    """

    def __init__(self, photo: Any, reference: Any) -> None:
        self.photo, self.reference = read(photo), read(reference)
        self._map = ColourMap(*(reduced(np.asarray(one), SAMPLE) for one in (self.photo, self.reference)))

    def recolour(self, reg: float, image: Image.Image | None = None) -> Image.Image:
        """The photograph in its new colours, at full size; or `image`, a smaller copy of it."""
        return recoloured(image or self.photo, self._map, reg)
