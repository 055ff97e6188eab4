"""Your own photographs, for lesson 12: read one, give it another's colours, and save the result.

The limit is 64,000,000 pixels. Transparent pixels do not count as colours, and stay transparent.
"""

import io
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageFilter, ImageOps
from scipy.spatial.distance import cdist
from scipy.special import softmax

from ottools.problem import Matrix, Vector
from ottools.solvers.entropic import sinkhorn

__all__ = ["Transfer", "read", "save"]

MAX_PIXELS = 64_000_000
LEVELS = 10  # a palette cuts red, green and blue into this many steps each
BLEND = 0.005  # the squared distance over which neighbouring palette colours share a pixel
GRID = 25  # steps of the table from which Pillow interpolates each pixel's new colour


def read(photo: Any) -> Image.Image:
    """A photograph, upright and in RGB or RGBA. Give a path, a file's bytes, a Pillow image or an array.

    An array holds integers from 0 to 255 (to 65,535 if it is uint16), or floats from 0 to 1.
    """
    too_large = f"This picture has more than the limit of {MAX_PIXELS:,} pixels. Make a smaller copy."
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = _open(photo)
        if image.width * image.height > MAX_PIXELS:
            raise ValueError(too_large)
        return _in_rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise ValueError(too_large) from None
    except FileNotFoundError:
        raise ValueError(f"There is no file at {Path(photo).expanduser().resolve()}.") from None
    except (OSError, SyntaxError) as error:
        reason = "it is in no format that we know" if type(error) is Image.UnidentifiedImageError else error
        raise ValueError(
            f"This is not a picture that we can read: {reason}. Use a JPEG or PNG file; export HEIC as JPEG."
        ) from None


def _open(photo: Any) -> Image.Image:
    if isinstance(photo, Image.Image):
        return photo
    if isinstance(photo, str | Path):
        return Image.open(Path(photo).expanduser())
    if isinstance(photo, bytes | memoryview):
        return Image.open(io.BytesIO(photo))
    pixels = np.asarray(photo)
    white = 65_535 if pixels.dtype == np.uint16 else 255 if pixels.dtype.kind in "iu" else 1
    is_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,)) and pixels.dtype.kind in "biuf"
    if not (is_picture and pixels.size and pixels.min() >= 0 and pixels.max() <= white):
        raise ValueError(
            "A picture is height × width (× 3), of integers from 0 to 255 or floats from 0 to 1."
        )
    return Image.fromarray((pixels * np.float32(255 / white)).round().astype(np.uint8))


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's own conversion would clip these, not scale them
        image = _open(np.asarray(image).astype(np.float32) / (1 if image.mode == "F" else 65_535))
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if profile := image.info.get("icc_profile"):  # phones use a wider range of colours than sRGB
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, io.BytesIO(profile), srgb, outputMode=mode) or image
    image = image.convert(mode)
    image.info.clear()  # the profile no longer applies, and a saved copy should not tell where it was taken
    return image


def save(photo: Any, path: str | Path) -> Path:
    """Write a picture and return where. If the name is taken, it gets a number: no file is replaced."""
    image, path, encoded = read(photo), Path(path).expanduser(), io.BytesIO()
    kind = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG"}.get(path.suffix.lower())
    if kind is None or (kind, image.mode) == ("JPEG", "RGBA"):
        raise ValueError("End the name with .png or, for a picture with no transparent parts, with .jpg.")
    image.save(encoded, kind, quality=95, compress_level=1)
    for number in count(1):
        free = path if number == 1 else path.with_stem(f"{path.stem} {number}")
        with suppress(FileExistsError), free.open("xb") as file:
            file.write(encoded.getvalue())
            break
    return free


def palette(image: Image.Image) -> tuple[Matrix, Vector]:
    """The mean colour in each occupied box of the colour cube, and its share of the picture."""
    step = max(1, int((image.width * image.height / 250_000) ** 0.5))  # a sample is enough
    sample = image.resize((-(-image.width // step), -(-image.height // step)), Image.Resampling.NEAREST)
    *channels, opacity = np.asarray(sample.convert("RGBA")).reshape(-1, 4).T / 255
    if not opacity.any():
        raise ValueError("This picture is wholly transparent, so it has no colours to work with.")
    box = np.ravel_multi_index(tuple((LEVELS * c).astype(int) for c in channels), [LEVELS] * 3, mode="clip")
    weights = np.bincount(box, opacity)
    sums = np.array([np.bincount(box, opacity * channel) for channel in channels]).T
    return sums[weights > 0] / weights[weights > 0, None], weights[weights > 0] / weights.sum()


class Transfer:
    """Lesson 12's method, from `photo` to the colours of `reference`. Both go through `read`."""

    def __init__(self, photo: Any, reference: Any) -> None:
        self.photo, self.reference = read(photo), read(reference)
        (self.colours, self.source), (self.wanted, self.target) = palette(self.photo), palette(self.reference)
        # In Pillow's table, red changes fastest.
        self._grid = np.indices((GRID,) * 3).reshape(3, -1).T[:, ::-1] / (GRID - 1)
        self._shares = softmax(-cdist(self._grid, self.colours, "sqeuclidean") / BLEND, axis=1)

    def recolour(self, reg: float, image: Image.Image | None = None) -> Image.Image:
        """The photograph in its new colours, at full size; or `image`, a smaller copy of it."""
        plan = sinkhorn(
            cdist(self.colours, self.wanted, "sqeuclidean"), self.source, self.target, reg, 1e-6
        ).plan
        shifts = plan @ self.wanted / self.source[:, None] - self.colours
        table = (self._grid + self._shares @ shifts).astype(np.float32)
        return (image or self.photo).filter(ImageFilter.Color3DLUT(GRID, table.ravel()))
