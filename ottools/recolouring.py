"""Lesson 12's method on arrays of pixels. It needs NumPy alone, so it runs in the book's pages too."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ottools.problem import Matrix, Vector, squared_distances
from ottools.solvers.entropic import sinkhorn

Pixels = NDArray[np.uint8]  # height × width × 3, or × 4 with opacity

BOXES = 200  # about as many as lesson 12's fixed boxes give for a lively picture
SPREAD = 0.3  # that of a lively picture: the rocket has 0.22, and the coffee 0.39
BLEND = 2  # in boxes 0.1 wide, this gives lesson 12's β of 0.005
GRID = 26  # levels of each channel in the table from which a pixel's new colour is interpolated
TOLERANCE = 1e-4  # of the plan's sums, which is far less than a step of 1/255 in colour


def in_bytes(picture: ArrayLike) -> Pixels:
    """A copy of an array, with levels from 0 to 255. A grey one keeps its two axes."""
    pixels = np.asarray(picture)
    white = 65_535 if pixels.dtype.type is np.uint16 else 255 if pixels.dtype.kind in "iu" else 1
    is_picture = pixels.ndim >= 2 and pixels.shape[2:] in ((), (3,), (4,)) and pixels.dtype.kind in "biuf"
    if not (is_picture and pixels.size and pixels.min() >= 0 and pixels.max() <= white):
        raise ValueError(
            "A picture is height × width (× 3), of integers from 0 to 255 or floats from 0 to 1."
        )
    return (pixels if white == 255 else (pixels * np.float32(255 / white)).round()).astype(np.uint8)


def reduced(pixels: Pixels, count: int, samples: int = 1) -> Pixels:
    """The picture with at most `count` pixels. Each new one is the mean of `samples` × `samples` old ones."""
    scale = (count / pixels[..., 0].size) ** 0.5
    if scale >= 1:
        return pixels
    height, width = (min(max(int(scale * side + 1e-9), 1), count) for side in pixels.shape[:2])
    rows, columns = (
        (2 * np.arange(samples * new) + 1) * old // (2 * samples * new)
        for new, old in zip((height, width), pixels.shape, strict=False)
    )
    blocks = pixels[np.ix_(rows, columns)].reshape(height, samples, width, samples, -1).astype(np.float32)
    weights = np.ones_like(blocks)
    if pixels.shape[2] == 4:  # the colour of a transparent pixel means nothing
        weights[..., :3] = blocks[..., 3:]
    totals, weight = (part.sum(axis=1).sum(axis=2) for part in (weights * blocks, weights))
    return (totals / weight.clip(1)).round().astype(np.uint8)


def palette(picture: Pixels) -> tuple[Matrix, Vector, Vector]:
    """The mean colour of each box, its share of the picture, and its variance.

    The box with the most weight times width is cut in two, again and again, so the boxes are small where
    the colours are crowded, and a few stray pixels still get one of their own.
    """
    pixels = np.full((picture[..., 0].size, 4), 255.0)
    pixels[:, : picture.shape[2]] = picture.reshape(len(pixels), -1)
    if not pixels[:, 3].any():
        raise ValueError("This picture is wholly transparent, so it has no colours to work with.")
    boxes = [_Box(pixels[pixels[:, 3] > 0])]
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


def spread(colours: Matrix, weights: Vector) -> float:
    """The root of the mean squared distance from the mean colour."""
    return float(weights @ ((colours - weights @ colours) ** 2).sum(axis=1)) ** 0.5


def _standard(colours: Matrix, weights: Vector) -> Matrix:
    """The palette, centred and stretched to a fixed spread, so that λ does the same for a dull picture."""
    return (colours - weights @ colours) * SPREAD / (spread(colours, weights) or 1)


def _shares(points: Matrix, colours: Matrix, variances: Vector) -> NDArray[np.float32]:
    """Lesson 12's soft shares. A point's β follows its mean squared distance to the nearest box."""
    squared = squared_distances(points.astype(np.float32), colours.astype(np.float32))
    blends = BLEND * (squared + variances.astype(np.float32)).min(axis=1, keepdims=True)
    blends += 1e-9  # a flat colour's would be 0
    shares = np.exp(-np.minimum(squared / blends, 40))  # floats that nearly underflow are slow
    return shares / shares.sum(axis=1, keepdims=True)


def _table_levels(channel: Vector) -> Vector:
    """Levels from 0 to 255 that lie closest where the palette's colours do."""
    crowded = np.quantile(255 * channel, np.linspace(0, 1, 2 * GRID // 3), method="nearest")
    levels = np.union1d(crowded.round(), [0, 255])
    while len(levels) < GRID:
        widest = np.diff(levels).argmax()
        levels = np.insert(levels, widest + 1, (levels[widest] + levels[widest + 1]) // 2)
    return levels


class ColourMap:
    """From the colours of `photo` to those of `reference`: all that does not depend on λ.

    The boxes, the blend and λ follow each picture's own range of colours, as the end of lesson 12 says.
    """

    def __init__(self, photo: Pixels, reference: Pixels) -> None:
        self.colours, self.source, self.variances = palette(photo)
        self.wanted, self.target, _ = palette(reference)
        ours, theirs = (self.colours, self.source), (self.wanted, self.target)
        self.costs = squared_distances(_standard(*ours), _standard(*theirs))
        # A pixel's difference from its palette colour shrinks to suit a duller reference.
        self.detail = min(1, spread(*theirs) / (spread(*ours) or 1))

        # Pillow's table has even steps, and red changes fastest in it. Curves take our levels to those steps.
        levels = [_table_levels(channel) for channel in self.colours.T]
        curves = [np.interp(range(256), channel, np.linspace(0, 255, GRID)) for channel in levels]
        self.curves = np.round(curves).astype(int)
        self.grid = np.stack(np.meshgrid(*levels[::-1], indexing="ij")[::-1], axis=-1).reshape(-1, 3) / 255

    def new_palette(self, reg: float) -> Matrix:
        """Where the barycentric map sends each colour of the photograph's palette."""
        plan = sinkhorn(self.costs, self.source, self.target, reg, TOLERANCE).plan
        return plan @ self.wanted / plan.sum(axis=1, keepdims=True)


class Blend:
    """Carries a new palette to these `points` of the cube, by soft shares that are worked out once."""

    def __init__(self, colour_map: ColourMap, points: Matrix) -> None:
        self.shares = _shares(points, colour_map.colours, colour_map.variances)
        self.kept = (colour_map.detail * (points - self.shares @ colour_map.colours)).astype(np.float32)

    def __call__(self, new_palette: Matrix) -> NDArray[np.float32]:
        return self.kept + self.shares @ new_palette.astype(np.float32)


class Canvas:
    """A picture that is ready to take new palettes quickly. Its colours are interpolated from the grid's."""

    def __init__(self, colour_map: ColourMap, pixels: Pixels) -> None:
        self.opacity = pixels[..., 3:]
        # Each distinct colour is worked out once, from the eight corners of its cell in the grid.
        codes, self.places = np.unique(pixels[..., :3] @ 256 ** np.arange(3), return_inverse=True)
        steps = np.array([curve[codes // 256**k % 256] for k, curve in enumerate(colour_map.curves)])
        steps = (steps * ((GRID - 1) / 255)).astype(np.float32)
        below = np.minimum(steps // 1, GRID - 2)
        nearness = 1 - (steps - below), steps - below
        corners, strides = np.array(list(product((0, 1), repeat=3))), GRID ** np.arange(3)
        self.weights = np.dstack([nearness[r][0] * nearness[g][1] * nearness[b][2] for r, g, b in corners])
        self.weights = self.weights.reshape(-1, 1, 8)
        nodes = (strides @ below.astype(int))[:, None] + corners @ strides
        is_used = np.bincount(nodes.ravel(), minlength=GRID**3) > 0
        self.nodes = (is_used.cumsum() - 1)[nodes]
        self.blend = Blend(colour_map, colour_map.grid[is_used])

    def painted(self, new_palette: Matrix) -> Pixels:
        corners = (255 * self.blend(new_palette) + 0.5).take(self.nodes, axis=0)
        colours = (self.weights @ corners).clip(0, 255).astype(np.uint8).reshape(-1, 3)
        painted = colours.take(self.places, axis=0)
        return np.dstack([painted, self.opacity]) if self.opacity.size else painted
