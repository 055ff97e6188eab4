import json
import os

import pytest

from ottools.course import arrival, edition


@pytest.fixture
def news(tmp_path, monkeypatch):
    monkeypatch.setattr(arrival, "LIBRARIES", {"json": "JSON", "a_latecomer": "Latecomer"})
    monkeypatch.setattr(arrival, "NEWS", tmp_path / "news.json")
    return arrival.NEWS


def test_in_ones_own_environment_it_names_the_extra_and_the_lessons(news):
    said = arrival.status()
    assert said.startswith("Latecomer is not installed") and 'pip install ".[torch]"' in said
    for lesson in edition.lessons():
        assert (lesson.name[:2] in said.splitlines()[-1]) == edition.about(lesson).torch


def test_it_says_how_far_the_installation_has_got_until_that_falls_silent(news):
    news.write_text(json.dumps({"doing": "downloading torch, 12 of 190 MB"}))
    assert "being installed in the background (downloading torch, 12 of 190 MB)" in arrival.status()
    os.utime(news, (0, news.stat().st_mtime - 2 * arrival.SILENCE))
    assert "not installed yet" in arrival.status() and "python course.py setup" in arrival.status()


def test_it_says_why_the_installation_failed(news):
    news.write_text(json.dumps({"failed": "The disk is full."}))
    assert "could not be installed. The disk is full.\nTo try again" in arrival.status()


def test_it_falls_silent_when_the_library_arrives(news, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    assert arrival.status()
    (tmp_path / "a_latecomer.py").touch()
    assert arrival.status() == ""
