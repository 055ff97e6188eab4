"""What holds for every question. The file named after a lesson checks its answers, by other means."""

import re
from pathlib import Path

import pytest

import ottools
from ottools.course.edition import lessons
from ottools.material import LESSONS, modules
from tests.material.drawing import numbers_in

OURS = [name for name, paths in modules("question").items() if paths[0].parent == LESSONS / "material"]
CALCULATIONS = [name for name in OURS if ottools.question(name).ask().is_calculation]


def test_the_questions_of_every_lesson_are_seen_here():
    assert {modules("question")[name][0].stem for name in OURS} == {lesson.stem for lesson in lessons()}


def words(*texts):
    """A formula counts as one, as on a slide."""
    return len(re.sub(r"\$+[^$]+\$+", "x", " ".join(texts)).split())


@pytest.mark.parametrize("name", OURS)
def test_it_has_one_right_option_a_reason_for_each_and_fits_on_its_slides(name):
    for asked in map(ottools.question(name).ask, range(20)):
        wrong = [option for option in asked.options if not option.is_right]
        assert len(wrong) == len(asked.options) - 1 and len(wrong) in (2, 3)
        assert "?" in asked.text and all(words(option.why) >= 5 for option in asked.options)
        assert words(asked.text, *(option.text for option in asked.options)) <= 95
        assert words(asked.text, asked.right.text, asked.right.why) <= 100
        assert words(*(part for option in wrong for part in (option.text, option.why))) <= 100
        everything = " ".join([asked.text, *(option.text + option.why for option in asked.options)])
        assert everything.count("$") % 2 == 0 and "\t" not in everything
        assert not re.search(r"np\.(int|float)64\(|\d\.\d{7}|[+-] -\d|[\a\b\f\r\v]", everything)


@pytest.mark.parametrize("name", OURS)
def test_a_seed_decides_it_and_the_right_option_moves_about(name):
    question = ottools.question(name)
    assert question.ask("Ada") == question.ask("Ada") and ottools.question(name, 3).ask() == question.ask(3)
    places = {asked.options.index(asked.right) for asked in map(question.ask, range(60))}
    assert places == set(range(len(question.ask().options)))


@pytest.mark.parametrize("name", CALCULATIONS)
def test_a_calculation_has_numbers_for_a_class_that_can_be_worked_by_hand(name):
    shown = [ottools.question(name).ask(seed) for seed in range(400)]
    assert len({asked.text for asked in shown}) >= 160 and len({asked.right.text for asked in shown}) >= 8
    for value in {value for asked in shown for value in numbers_in(asked.text)}:
        assert len(f"{abs(value):f}".replace(".", "").strip("0")) <= 3, "more than three significant digits"


def test_every_calculation_is_checked_from_its_text():
    tests = "".join(path.read_text(encoding="utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert [name for name in CALCULATIONS if f'draws("{name}"' not in tests] == []
