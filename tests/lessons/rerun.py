"""A pytest plugin: when nbval has run a lesson, run its cells again in the same kernel, from the bottom up.

Each cell must show what it showed the first time. The tag `run-once` spares one that times itself, or that
takes seconds. A lesson's tests share a kernel, so pytest-xdist must keep them together (`--dist loadfile`).
"""

import hashlib

import pytest
from nbval.plugin import IPyNbFile, NbCellError


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    if isinstance(collector, IPyNbFile) and report.passed:
        collector.add_marker(pytest.mark.slow)
        report.result.append(RunAgain.from_parent(collector, name="again", cells=list(report.result)))
    return report


class RunAgain(pytest.Item):
    def __init__(self, cells, **place):
        super().__init__(**place)
        self.cells = cells

    def runtest(self):
        for cell in self.cells:
            if cell.test_outputs is None:  # it was not selected
                cell.runtest()
        differences = []
        for cell in reversed(self.cells):
            if "run-once" not in cell.cell.metadata.get("tags", []):
                first = shown(cell)
                cell.runtest()
                if shown(cell) != first:
                    differences.append(f"{cell.cell.source}\n\nshowed {first}\nand then {shown(cell)}")
        if differences:
            pytest.fail("\n\n".join(differences), pytrace=False)

    def repr_failure(self, excinfo):
        if isinstance(excinfo.value, NbCellError):
            return f"When run again after Run All:\n{self.cells[0].repr_failure(excinfo)}"
        return super().repr_failure(excinfo)

    def reportinfo(self):
        return self.path, 0, f"{self.path.name}, run again"


def shown(cell):
    """The text and the pictures that one of nbval's cells showed when it last ran."""
    parts = []
    for output in cell.test_outputs:
        data = output.get("data", {"text/plain": output.get("text")})
        pictures = [data[kind] for kind in data if kind.startswith("image/")]
        digests = [f"picture {hashlib.sha256(picture.encode()).hexdigest()[:12]}" for picture in pictures]
        parts += digests or [data.get("text/plain")]  # beside a picture, text may hold an address in memory
    return parts
