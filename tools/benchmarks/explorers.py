"""Time every explorer in JupyterLab, from a key press on its first slider to the new picture on the screen.

The baseline is `ipywidgets.interact` around a fresh three-panel figure, in the same browser.
"""

from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import Locator

from ottools.course.edition import lessons
from tools import browser

BASELINE = """
import ipywidgets, matplotlib.pyplot as plt, ottools
cement = ottools.examples.cement()

@ipywidgets.interact(step=(1, 40))
def fresh(step):
    plan = ottools.sinkhorn(*cement.arrays, step / 10).plan
    figure, (left, middle, right) = plt.subplots(1, 3, figsize=(9.2, 3.4), layout="constrained")
    middle.imshow(plan)
    right.plot(plan.ravel())
    for i, start in enumerate(cement.source_xy):
        for j, end in enumerate(cement.target_xy):
            left.plot(*zip(start, end), linewidth=plan[i, j] / 70)
            middle.text(j, i, f"{plan[i, j]:.0f}", ha="center")
    plt.show()
"""

# An image's load event does not bubble, so listen while it travels down. Then wait for the next frame.
STOPWATCH = """output => {
    window.lap = new Promise(done => {
        let start;
        output.addEventListener("keydown", () => { start = performance.now() }, {capture: true, once: true});
        const stop = () => requestAnimationFrame(() => done(performance.now() - start));
        output.addEventListener("load", stop, {capture: true, once: true});
    });
}"""


def milliseconds(output: Locator) -> float:
    output.locator("img").last.scroll_into_view_if_needed()
    output.locator(".noUi-handle").first.focus()
    laps = []
    output.page.keyboard.press("Home")  # some sliders open at their last notch
    output.page.wait_for_timeout(500)
    for key in (["ArrowRight"] * 4 + ["ArrowLeft"] * 4) * 3:
        output.page.wait_for_timeout(100)
        output.evaluate(STOPWATCH)
        output.page.keyboard.press(key)
        laps.append(output.page.evaluate("Promise.race([lap, new Promise((_, no) => setTimeout(no, 9000))])"))
    return float(median(laps))


def main() -> None:
    with (
        TemporaryDirectory() as scratch,
        browser.course_server(Path(scratch)) as server,
        browser.new_page() as page,
    ):
        baseline = nbformat.read(lessons()[0], as_version=4)
        baseline.cells = [nbformat.v4.new_code_cell(BASELINE)]
        nbformat.write(baseline, Path(scratch, "baseline.ipynb"))
        for name in ["baseline.ipynb", *(lesson.name for lesson in lessons())]:
            lesson = browser.open_lesson(page, server, name)
            browser.command(page, "notebook:run-all-cells")
            page.wait_for_timeout(1500)
            outputs = lesson.locator(".jp-Cell-outputArea", has=page.locator(".noUi-handle")).all()
            print(f"{name:30}", *(f"{milliseconds(output):5.0f} ms" for output in outputs), flush=True)


if __name__ == "__main__":
    main()
