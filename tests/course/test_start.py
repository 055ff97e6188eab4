"""course.py's decisions, with a stand-in for pip and for the environment."""

import importlib.util
import shutil
import sys
from pathlib import Path
from subprocess import CompletedProcess
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]
EVERYTHING = ["new environment", ".", "torch==2.13.0", ".[teach]", ".[dev]"]


@pytest.fixture
def machine(tmp_path, monkeypatch):
    root = tmp_path / "a folder with spaces"
    root.mkdir()
    for name in ("course.py", "pyproject.toml"):
        shutil.copy(ROOT / name, root)
    spec = importlib.util.spec_from_file_location("course", root / "course.py")
    course = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(course)
    state = SimpleNamespace(course=course, outcomes={}, done=[], launched=[], real_run=course.run)

    def create(folder, clear=False, with_pip=False, **_):
        if clear:
            shutil.rmtree(folder, ignore_errors=True)
            state.done.append("new environment")
        course.PYTHON.parent.mkdir(parents=True, exist_ok=True)
        course.PYTHON.touch()

    def run(command, **_):
        if "install" not in command:
            return CompletedProcess(command, 0 if course.PYTHON.exists() else 1)
        state.done.append(command[-1])
        outcome = state.outcomes.get(command[-1], 0)
        if outcome is KeyboardInterrupt:
            raise outcome
        return CompletedProcess(command, outcome)

    def main(*arguments):
        state.done.clear()
        course.main(list(arguments))
        return state.done

    monkeypatch.setattr(course.venv, "create", create)
    monkeypatch.setattr(course.subprocess, "run", run)
    monkeypatch.setattr(course, "run", lambda *arguments, **_: state.launched.append(arguments))
    state.main = main
    return state


def test_after_set_up_nothing_is_installed_again(machine):
    assert machine.main() == EVERYTHING
    assert machine.main() == machine.main("test") == []


def test_the_default_folder_is_beside_course_py(machine, tmp_path, monkeypatch):
    monkeypatch.delenv("SINKHORN_COURSE_FOLDER", raising=False)
    monkeypatch.setattr(machine.course, "PYTHON", Path(sys.executable))
    for folder in ([], ["elsewhere"]):
        assert machine.real_run("-m", "ottools.course.cli", "--no-open", *folder, cwd=tmp_path) == 0
    for folder in (machine.course.ROOT / "my-course", tmp_path / "elsewhere"):
        assert (folder / "01_noodles.ipynb").exists()


def test_without_torch_the_course_opens_and_says_so(machine, capsys):
    machine.outcomes["torch==2.13.0"] = 1
    machine.main()
    assert machine.main() == []
    assert len(machine.launched) == 2
    assert capsys.readouterr().out.count("Lessons 00 to 08, 12 and 14 work without it") == 2
    assert machine.main("setup") == ["torch==2.13.0"]


@pytest.mark.parametrize("interruption", [KeyboardInterrupt, -9])
def test_an_interrupted_install_starts_afresh(machine, interruption):
    machine.outcomes["torch==2.13.0"] = interruption
    with pytest.raises((KeyboardInterrupt, SystemExit)):
        machine.main()
    machine.outcomes.clear()
    assert machine.main() == EVERYTHING


def test_a_failed_install_stops_and_is_tried_again(machine):
    machine.outcomes["."] = 1
    with pytest.raises(SystemExit):
        machine.main()
    assert machine.launched == []
    machine.outcomes.clear()
    assert machine.main() == EVERYTHING[1:]


def test_new_requirements_are_installed(machine):
    machine.main()
    (machine.course.ROOT / "pyproject.toml").write_text("changed")
    assert machine.main() == EVERYTHING[1:]
