"""Time `progress` on a class whose answers differ, alone or beside a former revision.

python -m tools.benchmarks.handins
python -m tools.benchmarks.handins --folders 4 --against dd07b90
"""

import argparse
import ast
import io
import os
import random
import re
import subprocess
import sys
import tarfile
import time
import tomllib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil  # type: ignore[import-untyped]

import ottools
from ottools.course.notebook import exercise_names, read, text_of
from sinkhorn_course.writing import serialise

ROOT = Path(__file__).resolve().parents[2]


def worked(lesson: Path, learner: int, share_wrong: float = 0.2) -> tuple[bytes, int]:
    """A copy with every exercise tried, in code that no other learner has, and how many are right."""
    notebook, rng, right = read(lesson), random.Random(f"{learner} {lesson.name}"), 0
    assert notebook
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code" and (names := exercise_names(text := text_of(cell))):
            name, mine = names[0], f"attempt_{learner}"
            solution = ast.parse(ottools.exercise(name).solution_text).body[0]
            assert isinstance(solution, ast.FunctionDef)
            solution.name, solution.returns = mine, None
            for argument in solution.args.args:
                argument.annotation = None
            if rng.random() < share_wrong:
                solution.body = ast.parse(f"return {-1.5 - learner}").body
            else:
                right += 1
            answer = f"{name} = {mine}{'' if solution.args.args else '()'}"
            cell["source"] = f"{ast.unparse(solution)}\n\n{answer}\n{text[text.index('task = ') :]}"
    return serialise(notebook), right


def measure(label: str, source: Path, home: Path, folders: int, numbers: list[str]) -> str:
    """Hand in worked copies of the lessons in `source`, and mark them with its own `progress`."""
    expected = {}
    for learner in range(folders):
        (folder := home / f"learner{learner:02}").mkdir(parents=True)
        expected[folder.name] = 0
        for lesson in sorted((source / "notebooks").glob("[0-9]*.ipynb")):
            if lesson.name[:2] in numbers:
                content, right = worked(lesson, learner)
                (folder / lesson.name).write_bytes(content)
                expected[folder.name] += right
    project = tomllib.loads((source / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    module = project["scripts"]["sinkhorn-course"].partition(":")[0]
    command = [sys.executable, "-m", module, "progress", *expected]
    began, load, busy = time.monotonic(), psutil.getloadavg()[0], {}
    with (home / "log").open("wb") as log:
        process = psutil.Popen(command, cwd=home, env=os.environ | {"PYTHONPATH": str(source)}, stdout=log)
        while process.poll() is None:
            # Sampled, since the system credits a parent only with children that it has waited for. The time
            # of each process's own finished children is included, so only direct children are asked.
            with suppress(psutil.Error):
                for each in [process, *process.children()]:
                    times = each.cpu_times()
                    busy[each.pid] = sum(times[:2] if each is process else times[:4])
            time.sleep(0.05)
    wall = time.monotonic() - began
    totals = re.findall(
        r"^(learner\d+) .* !?(\d+)$", (home / "log").read_text(encoding="utf-8"), re.MULTILINE
    )
    agree = sum(expected[name] == int(total) for name, total in totals)
    loads = f"{load:.1f}, {psutil.getloadavg()[0]:.1f}"
    return f"| {label} | {wall:.1f} s | {sum(busy.values()):.1f} s | {loads} | {agree} of {folders} |"


def main() -> None:
    parser = argparse.ArgumentParser(description="Time `progress` on a class of worked lessons.")
    parser.add_argument("--folders", type=int, default=80)
    parser.add_argument("--lessons", nargs="+", default=["01", "02", "03", "04", "05", "06"], metavar="NN")
    parser.add_argument("--against", nargs="+", default=[], metavar="REVISION")
    options = parser.parse_args()
    if options.folders < 2:
        parser.error("a class has at least 2 folders")
    print("| Revision | Wall time | CPU time | Load before, after | Totals right |\n|:--|--:|--:|--:|--:|")
    for revision in [None, *options.against]:
        with TemporaryDirectory() as scratch:
            source = Path(scratch, "source") if revision else ROOT
            if revision:
                archive = subprocess.check_output(["git", "archive", revision], cwd=ROOT)
                with tarfile.open(fileobj=io.BytesIO(archive)) as files:
                    files.extractall(source, filter="data")
            home = Path(scratch, "class")
            print(measure(revision or "this", source, home, options.folders, options.lessons), flush=True)


if __name__ == "__main__":
    main()
