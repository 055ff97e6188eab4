"""Record the README's moving picture: a mouse drags the playground in Chromium, and this Python answers.

python -m tools.record
"""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Locator

from ottools.explorers import Playground
from tools import browser

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "drag.gif"
FRAME = 40  # milliseconds
COLOURS = 63

# A screenshot has no pointer, so we draw one that follows the mouse.
POINTER = """() => {
    document.body.insertAdjacentHTML("beforeend", `
        <svg width="26" height="32" style="position: fixed; z-index: 9; margin: -2px; pointer-events: none">
            <path d="M2 2v23l6-5.5 4 9.5 4-1.7-4-9.3h8z" fill="#222" stroke="#fff" stroke-width="1.6"/>
        </svg>`);
    const {style} = document.body.lastElementChild;
    onpointermove = ({x, y}) => Object.assign(style, {left: `${x}px`, top: `${y}px`});
}"""

THUMB = """slider => {
    const {x, y, width, height} = slider.getBoundingClientRect();
    return [x + 8 + (width - 16) * slider.value / slider.max, y + height / 2];
}"""


class Film:
    """Moves the mouse, and takes a frame once each move has been answered."""

    def __init__(self, explorer: Locator, start: tuple[float, float]) -> None:
        self.explorer, self.mouse, self.place = explorer, explorer.page.mouse, np.array(start)
        self.frames: list[Image.Image] = []
        self.mouse.move(*start)

    def take(self, count: int = 1) -> None:
        picture = browser.settle(self.explorer).page.screenshot()
        self.frames += [Image.open(io.BytesIO(picture)).convert("RGB")] * count

    def glide(self, to: tuple[float, float], count: int, bend: float = 0.1) -> None:
        """As a hand moves: along an arc, and slowly at both ends."""
        start, way = self.place, to - self.place
        for share in (1 - np.cos(np.linspace(0, np.pi, count + 1)[1:])) / 2:
            self.place = start + share * way + bend * np.sin(np.pi * share) * way[::-1] * [-1, 1]
            self.mouse.move(*self.place)
            self.take()

    def drag(self, start: tuple[float, float], by: tuple[float, float], count: int, bend: float = 0) -> None:
        self.glide(start, 10)
        self.mouse.down()
        self.take(3)
        self.glide((start[0] + by[0], start[1] + by[1]), count, bend)
        self.mouse.up()
        self.take(8)

    def save(self, path: Path) -> None:
        """With one palette and no dithering, a frame stores only what has changed."""
        sample = Image.fromarray(np.vstack([np.asarray(frame) for frame in self.frames[::10]]))
        palette = sample.quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=3)
        first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self.frames)
        first.save(path, save_all=True, append_images=rest, duration=FRAME, loop=0, optimize=True)


def main() -> None:
    with browser.new_page(width=960) as page:
        explorer = browser.alone(page, Playground())
        height = explorer.locator(".ot-controls").evaluate("bar => bar.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": 960, "height": round(height) + 6})
        page.evaluate(POINTER)

        def place_of(label: str) -> tuple[float, float]:
            return browser.centre(browser.handle(explorer, label))

        film = Film(explorer, (380, 120))
        film.take(10)
        film.drag(place_of("Move d"), (-230, 95), 34, bend=-0.2)
        film.drag(place_of("Move C"), (130, 5), 24, bend=-0.2)
        film.drag(place_of("supply of A"), (70, 0), 18)
        film.drag(explorer.get_by_role("slider", name="λ").evaluate(THUMB), (-70, 0), 20)
        film.take(20)
        film.save(PICTURE)
    print(f"{PICTURE.name}: {len(film.frames) * FRAME / 1000:.1f} s, {PICTURE.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
