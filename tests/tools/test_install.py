"""The course installed from a wheel and from git, and run from another directory."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from ottools.course.edition import lessons

pytest.importorskip("hatchling", reason="building offline needs the dev extra")
ROOT = Path(__file__).parents[2]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]


def run(*command, cwd):
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": ""}
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_course_carries_its_lessons_and_data(tmp_path, route, monkeypatch):
    monkeypatch.delenv("SINKHORN_COURSE_FOLDER", raising=False)
    source, environment = tmp_path / "source", tmp_path / "environment"
    for name in ("ottools", "sinkhorn_course", "notebooks"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        run(sys.executable, "-m", "pip", "wheel", *OFFLINE, source, cwd=tmp_path)
        requirement = next(tmp_path.glob("*.whl"))
    else:
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "An edition"]):
            run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", *command, cwd=source)
        requirement = f"git+{source.as_uri()}"

    # The new environment borrows our libraries, but not the link to this checkout.
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": environment})
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))
    python, command = Path(paths["scripts"], "python"), Path(paths["scripts"], "sinkhorn-course")
    run(python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, requirement, cwd=tmp_path)
    source.rename(tmp_path / "gone")

    run(command, "--no-open", cwd=tmp_path)
    for lesson in lessons():
        copy, original = (
            json.loads(path.read_bytes()) for path in (tmp_path / "my-course" / lesson.name, lesson)
        )
        assert [cell["source"] for cell in copy["cells"]] == [cell["source"] for cell in original["cells"]]
    assert not (environment / "etc").exists(), "installing the course must change no kernel"
    script = "import ottools; print(ottools.__file__, ottools.examples.photo('rocket').shape, end=' ')"
    said = run(python, "-c", f"{script}; ottools.exercise('total_stock').check(sum)", cwd=tmp_path)
    assert said.startswith(str(environment)) and "Correct" in said
