"""`sinkhorn-course update` on real folders. The two .xz files have each release's lessons, as text."""

import io
import json
import lzma
import os
import shutil
import subprocess
import sys
import warnings
from contextlib import suppress
from itertools import count
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ottools.course import edition, notebook
from ottools.course.notebook import exercise_names
from sinkhorn_course import base, cli, update
from sinkhorn_course.folder import copy_missing_lessons
from sinkhorn_course.handins.copies import course
from sinkhorn_course.handins.marking import Marking

RELEASES = {
    name: json.loads(lzma.decompress(Path(__file__).with_name(f"{name}_release.json.xz").read_bytes()))
    for name in ("first", "second")
}
each_release = pytest.mark.parametrize("released", RELEASES.values(), ids=RELEASES)
ONE, TWO = "01_one.ipynb", "02_two.ipynb"


def load(path):
    return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)


def change(path, index, text, insert=False):
    lesson = load(path)
    if insert:
        lesson.cells.insert(index, new_code_cell(text))
    else:
        lesson.cells[index].source = text
    nbformat.write(lesson, path)


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def former(folder, name):
    return [path.read_bytes() for path in sorted(folder.glob(f"{update.FORMER_FILES}/*/{name}"))]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        cli.main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return run


@pytest.fixture
def lecturer(tmp_path_factory, monkeypatch):
    """A lecturer's own edition, of two lessons."""
    folder = tmp_path_factory.mktemp("edition")
    monkeypatch.setattr(edition, "FOLDER", folder)
    for name in (ONE, TWO):
        cells = [new_markdown_cell(f"# {name}"), *(new_code_cell(f"{x} = {name[1]}") for x in "abc")]
        nbformat.write(new_notebook(cells=cells), folder / name)
    return folder


@pytest.fixture
def folder(lecturer, tmp_path_factory):
    """A folder with work in both lessons. The lecturer has since corrected the first."""
    folder = tmp_path_factory.mktemp("mine") / "my cöurse"
    copy_missing_lessons(folder)
    change(folder / ONE, 1, "a = 'mine'")
    change(folder / TWO, 1, "a = 'mine'")
    change(lecturer / ONE, 2, "b = 'corrected'")
    return folder


MERGED = [f"# {ONE}", "a = 'mine'", "b = 'corrected'", "c = 1"]


def test_the_start_names_only_real_updates_and_changes_nothing(folder, lecturer, run):
    tidied = load(lecturer / TWO)
    tidied.cells[2].update(execution_count=5, metadata={"tags": ["tidied"]}, id="pasted")
    nbformat.write(tidied, lecturer / TWO)
    before = files(folder)
    said = run(folder, "--no-open")
    assert "01_one" in said and "02_two" not in said
    assert "sinkhorn-course update " in said and said.count(str(folder)) == 2
    assert files(folder) == before
    run("update", folder)
    assert "update" not in run(folder, "--no-open")


def test_it_keeps_the_work_and_the_former_file_and_twice_is_once(folder, run):
    before = files(folder)
    said = run("update", folder)
    assert edition.sources(folder / ONE) == MERGED
    assert f"{ONE}: of its cells, 1 replaced, 1 of yours kept." in said and TWO not in said
    assert former(folder, ONE) == [before[Path(ONE)]] and former(folder, TWO) == []
    after = files(folder)
    assert run("update", folder) == f"The lessons in {folder} are up to date.\n"
    assert files(folder) == after and len(list((folder / update.FORMER_FILES).iterdir())) == 1


def test_a_term_of_editions(folder, lecturer, run):
    saved = [(folder / ONE).read_bytes()]
    run("update", folder)
    change(folder / ONE, 3, "print(b)", insert=True)
    saved.append((folder / ONE).read_bytes())
    change(lecturer / ONE, 1, "a = 'theirs'")
    change(lecturer / ONE, 2, "b = 'corrected again'")
    (lecturer / TWO).rename(lecturer / "03_three.ipynb")
    dropped = (folder / TWO).read_bytes()
    said = run("update", folder)
    assert edition.sources(folder / ONE) == [*MERGED[:2], "b = 'corrected again'", "print(b)", "c = 1"]
    assert """Cell 2, "a = 'mine'": both you and the edition changed it""" in said
    assert "03_three.ipynb: newly copied" in said and f"has that name: {TWO}" in said
    assert (folder / TWO).read_bytes() == dropped and former(folder, ONE) == saved
    assert b"```\na = 'theirs'\n```" in former(folder, "01_one-changes.md")[1]
    assert update.pending(folder) == []


def test_going_back_to_an_older_edition_and_forward_again_loses_nothing(folder, lecturer, run):
    older = (lecturer / ONE).read_bytes()
    change(lecturer / ONE, 4, "d = 1", insert=True)
    newer = (lecturer / ONE).read_bytes()
    run("update", folder)
    change(folder / ONE, 4, "d = 'mine'")
    for content in (older, newer):
        (lecturer / ONE).write_bytes(content)
        run("update", folder)
        assert edition.sources(folder / ONE) == [*MERGED, "d = 'mine'"]


def test_a_copy_with_no_record_keeps_every_cell_in_doubt_and_gets_a_record(folder, lecturer, run):
    shutil.copyfile(lecturer / ONE, folder / ONE)
    change(folder / ONE, 1, "a = 'mine'")
    change(lecturer / ONE, 2, "new = 1", insert=True)
    change(lecturer / ONE, 4, "c = 'in doubt'")
    run("update", folder)
    assert edition.sources(folder / ONE) == [*MERGED[:2], "new = 1", *MERGED[2:]]
    change(lecturer / ONE, 3, "b = 'certain'")
    run("update", folder)
    assert edition.sources(folder / ONE)[3] == "b = 'certain'"


def test_an_edition_made_from_a_learners_copy_does_not_pass_on_its_record(folder, lecturer, tmp_path, run):
    shutil.copyfile(folder / ONE, lecturer / ONE)
    run(tmp_path, "--no-open")
    change(lecturer / ONE, 1, "a = 'final'")
    run("update", tmp_path)
    assert edition.sources(tmp_path / ONE) == edition.sources(lecturer / ONE)


def test_a_stale_tab_that_is_saved_over_the_update_is_updated_again(folder, run):
    in_the_tab = (folder / ONE).read_bytes()
    run("update", folder)
    (folder / ONE).write_bytes(in_the_tab)
    change(folder / ONE, 3, "c = 'later'")
    run("update", folder)
    assert edition.sources(folder / ONE) == [*MERGED[:3], "c = 'later'"]


def test_the_advice_on_open_lessons_saves_first_and_never_reloads(folder, run):
    said = run("update", folder)
    assert "Save and then Overwrite" in said and "update once more" in said and "Reload" not in said


def test_a_save_during_the_update_is_not_overwritten(folder, run, monkeypatch, capsys):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=ONE):
        patch.setattr(os, "fsync", lambda _: change(folder / ONE, 3, "c = 'just saved'"))
        run("update", folder)
    assert "saved just now" in capsys.readouterr().out
    run("update", folder)
    assert edition.sources(folder / ONE) == [*MERGED[:3], "c = 'just saved'"]


def test_a_file_from_another_editor_gives_the_same_result(folder, run):
    lesson = json.loads((folder / ONE).read_bytes()) | {"nbformat_minor": 0}
    lesson["cells"].append(new_markdown_cell("half an emoji: \ud83d"))
    for cell in lesson["cells"]:
        cell["metadata"]["id"] = cell.pop("id")
        cell["source"] = "".join(cell["source"]) + "\r\n"
    (folder / ONE).write_bytes(json.dumps(lesson, indent=2).replace("\n", "\r\n").encode("utf-8-sig"))
    run("update", folder)
    assert edition.sources(folder / ONE) == [*MERGED, "half an emoji: \ud83d"]
    assert nbformat.validator.isvalid(json.loads((folder / ONE).read_bytes()))


@pytest.mark.parametrize(
    "content",
    ["", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "code", "source": 1}]}', "[" * 100_000],
    ids=lambda content: content[:16],
)
def test_a_file_that_is_no_notebook_is_named_and_costs_only_itself(folder, lecturer, capsys, content):
    (folder / ONE).write_text(content)
    change(lecturer / TWO, 2, "b = 'corrected'")
    with pytest.raises(SystemExit, match=f"Not updated: {ONE}$"):
        cli.main(["update", str(folder)])
    assert "not a notebook" in capsys.readouterr().out
    assert (folder / ONE).read_text() == content and "b = 'corrected'" in edition.sources(folder / TWO)


@pytest.mark.parametrize("cause", ["read-only", "another notebook", "edition's own file"])
def test_a_file_that_must_not_be_merged_is_left_alone(folder, lecturer, capsys, cause):
    if cause == "read-only":
        (folder / ONE).chmod(0o444)
    elif cause == "another notebook":
        shutil.copyfile(folder / TWO, folder / ONE)
    else:
        (lecturer / ONE).write_text("<<<<<<< HEAD")
    before = files(folder)
    with pytest.raises(SystemExit, match=ONE):
        cli.main(["update", str(folder)])
    assert cause in capsys.readouterr().out and files(folder) == before


def test_work_follows_a_renumbered_lesson_once_it_has_the_new_name(folder, lecturer, run):
    for place in (lecturer, folder):
        (place / ONE).rename(place / "05_one.ipynb")
    run("update", folder)
    assert edition.sources(folder / "05_one.ipynb") == MERGED


@pytest.mark.skipif(os.name == "nt", reason="links and modes are POSIX's")
def test_a_link_stays_a_link_and_a_private_file_stays_private(folder, tmp_path, run):
    (folder / ONE).rename(tmp_path / "synced.ipynb").chmod(0o600)
    (folder / ONE).symlink_to(tmp_path / "synced.ipynb")
    run("update", folder)
    assert (folder / ONE).is_symlink() and edition.sources(tmp_path / "synced.ipynb") == MERGED
    assert [path.stat().st_mode & 0o777 for path in folder.rglob("01_one*")] == [0o600] * 3


def test_neither_the_edition_nor_the_former_files_are_ever_updated(folder, lecturer, run):
    run("update", folder)
    before = files(lecturer), files(folder)
    run("update", lecturer)
    with pytest.raises(SystemExit, match="holds former files"):
        run("update", next((folder / update.FORMER_FILES).iterdir()))
    assert (files(lecturer), files(folder)) == before


def test_it_makes_no_folder(tmp_path, run):
    with pytest.raises(SystemExit, match="There are no lessons in"):
        run("update", tmp_path / "mistyped")
    assert list(tmp_path.iterdir()) == []


def test_a_learners_text_stays_text(folder, run):
    change(folder / ONE, 2, "\x1b[2J\x9b\u202eλ\n```\n<script>")
    said = run("update", folder)
    assert r"\x1b[2J\x9b\u202eλ" in said and said.replace("\n", "").isprintable()
    assert b"````diff\n" in former(folder, "01_one-changes.md")[0]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("failure", [Killed, OSError])
def test_failing_at_any_file_operation_loses_nothing(folder, lecturer, tmp_path, monkeypatch, failure):
    """From the chosen operation on, all fail: as after a kill, nothing can be tidied away."""
    shutil.copyfile(lecturer / TWO, lecturer / "03_new.ipynb")
    original = (folder / ONE).read_bytes()
    list(update.Update(shutil.copytree(folder, tmp_path / "undisturbed")))
    expected = {path.name: path.read_bytes() for path in (tmp_path / "undisturbed").glob("*.ipynb")}

    def failing(function):
        def call(*arguments, **options):
            if next(calls) >= moment:
                raise failure
            return function(*arguments, **options)

        return call

    for moment in count():
        trial, calls = shutil.copytree(folder, tmp_path / str(moment)), count()
        with monkeypatch.context() as patch, suppress(failure):
            patch.setattr(io, "open", failing(io.open))
            for name in ("mkdir", "chmod", "replace", "unlink"):
                patch.setattr(os, name, failing(getattr(os, name)))
            patch.setattr(os, "fsync", failing(lambda _: None))
            list(update.Update(trial))
        now = (trial / ONE).read_bytes()
        assert now == original or (now == expected[ONE] and former(trial, "01_one-changes.md"))
        list(update.Update(trial))
        assert {path.name: path.read_bytes() for path in trial.iterdir() if path.is_file()} == expected
        assert set(former(trial, ONE)) == {original}
        if next(calls) <= moment:
            break
    assert moment > 20


# The releases.


def test_the_shipped_record_is_that_of_the_released_lessons():
    for name, lesson in RELEASES["first"].items():
        assert base.base_of(lesson, name)[1] == [base.mark(cell) for cell in lesson["cells"]]


def release_into(folder, released, worked):
    """The folder that a release made. If `worked`, each exercise has an answer and a cell below."""
    for name, lesson in released.items():
        cells = []
        for cell in lesson["cells"]:
            if worked and "exercise" in cell["metadata"].get("tags", []):
                answer = cell["source"].replace("...", f"return {len(cells)}  # mine")
                cells += [cell | {"source": answer}, new_code_cell(f"print({len(cells)})  # mine")]
            else:
                cells.append(cell)
        (folder / name).write_text(json.dumps(lesson | {"cells": cells}))


@pytest.mark.slow
@each_release
def test_an_untouched_released_folder_is_not_started_and_becomes_this_edition(released, tmp_path, run):
    release_into(tmp_path, released, worked=False)
    lessons = [lesson for lesson in edition.lessons() if lesson.name in released]
    with Marking([tmp_path], course(), seconds=60) as marking:
        (hand_in,) = marking
    assert [report.file for report in hand_in.reports if report.file] == [lesson.name for lesson in lessons]
    assert not any(report.has_work or report.trouble for report in hand_in.reports)
    said = run("progress", tmp_path)
    assert "Correct" not in said and "Not yet" not in said and "Not checked" not in said
    said = run("update", tmp_path)
    assert "yours" not in said.lower() and "check it" not in said
    assert all(edition.sources(tmp_path / lesson.name) == edition.sources(lesson) for lesson in lessons)


@pytest.mark.slow
@each_release
def test_a_worked_released_folder_updates_with_the_work_whole(released, tmp_path, run):
    release_into(tmp_path, released, worked=True)
    before = {name: edition.sources(tmp_path / name) for name in released}
    assert "check it" not in run("update", tmp_path)
    for lesson in (lesson for lesson in edition.lessons() if lesson.name in released):
        after = edition.sources(tmp_path / lesson.name)
        work = [text for text in before[lesson.name] if "# mine" in text]
        assert work and sorted(text for text in after if "# mine" in text) == sorted(work)
        assert all(
            after[after.index(answer) + 1] == below
            for answer, below in zip(work[::2], work[1::2], strict=True)
        )
        answered = set(exercise_names("\n".join(work)))
        rest = [text for text in edition.sources(lesson) if answered.isdisjoint(exercise_names(text))]
        assert [text for text in after if text not in work] == rest
        assert nbformat.validator.isvalid(notebook.read(tmp_path / lesson.name))


@pytest.mark.slow
def test_a_real_kill_loses_nothing(tmp_path, run):
    released = RELEASES["first"]
    release_into(tmp_path, released, worked=True)
    before = files(tmp_path)
    command = [sys.executable, "-m", "sinkhorn_course.cli", "update", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
    assert all(notebook.read(tmp_path / name) for name in released)
    run("update", tmp_path)
    assert update.pending(tmp_path) == []
    for path, content in before.items():
        assert content in [*former(tmp_path, path.name), (tmp_path / path).read_bytes()]


def released_code(released, name):
    """The cells from the top, down to the last that today's lesson lacks. nbval runs the others."""
    code = [notebook.text_of(cell) for cell in released[name]["cells"] if cell["cell_type"] == "code"]
    today = edition.sources(edition.FOLDER / name) or []
    return code[: max((k for k, text in enumerate(code, 1) if text not in today), default=0)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "code",
    [
        pytest.param(code, id=f"{release}-{name}")
        for release, released in RELEASES.items()
        for name in released
        if (code := released_code(released, name))
    ],
)
def test_the_released_code_still_runs(code, tmp_path, monkeypatch):
    if any("import torch" in source for source in code):
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    namespace = {"display": repr}
    with warnings.catch_warnings(action="ignore"):  # some cells overflow on purpose
        for source in code:
            exec(source, namespace)  # it raises if a name has gone, or one of the lesson's assertions fails
