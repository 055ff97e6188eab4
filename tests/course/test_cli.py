import nbformat
import pytest

from ottools.course import cli, edition


def test_it_copies_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    folder = tmp_path / "my cöurse"
    cli.main([str(folder), "--no-open"])
    assert sorted(path.name for path in folder.iterdir()) == [lesson.name for lesson in edition.lessons()]

    (folder / "01_noodles.ipynb").write_text("my work")
    (folder / cli.FIRST_LESSON).unlink()
    cli.main([str(folder), "--no-open"])
    assert (folder / "01_noodles.ipynb").read_text() == "my work"
    assert (folder / cli.FIRST_LESSON).read_bytes() == edition.lessons()[0].read_bytes()
    said = capsys.readouterr().out
    assert "(1 newly copied)" in said and "rename yours" in said
    assert [line.strip() for line in said.splitlines() if line.endswith(".ipynb")] == ["01_noodles.ipynb"]


def test_running_a_lesson_does_not_make_it_differ(tmp_path):
    lesson = edition.copy_missing_lessons(tmp_path)[1]
    notebook = nbformat.read(lesson, as_version=4)
    notebook.cells[1].execution_count = 99
    notebook.cells.append(nbformat.v4.new_code_cell())  # Shift+Enter on the last cell adds one
    nbformat.write(notebook, tmp_path / lesson.name)
    assert not edition.differs(lesson, tmp_path)


def test_an_interrupted_copy_leaves_no_half_lesson(tmp_path, monkeypatch):
    def interrupted(_, destination):
        destination.write_text("{")
        raise KeyboardInterrupt

    monkeypatch.setattr(edition.shutil, "copyfile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        cli.copy_missing_lessons(tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_a_file_in_place_of_the_folder_is_explained(tmp_path):
    (tmp_path / "taken").touch()
    with pytest.raises(SystemExit, match="Cannot put the lessons in"):
        cli.main([str(tmp_path / "taken"), "--no-open"])
