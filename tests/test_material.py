"""A lecturer's own exercises and questions, found by name."""

import pytest

import ottools
from ottools import material
from ottools.questions import Choice, Worked, calculation, number

MODULE = """
import ottools

def {name}(x, y):
    return x {sign} y

EXERCISES = [ottools.Exercise({name}, inputs=[{{"x": 5, "y": 3}}])]
"""


@pytest.fixture(params=["beside the lessons", "in the working folder"])
def module(request, tmp_path, monkeypatch):
    if request.param == "beside the lessons":
        monkeypatch.setattr(material, "FOLDERS", [*material.FOLDERS, tmp_path])
    else:
        monkeypatch.chdir(tmp_path)
    return tmp_path / "week 5.py"


def test_an_exercise_is_found_and_follows_its_file(module):
    module.write_text(MODULE.format(name="gap", sign="-"))
    assert ottools.exercise("gap").check(lambda x, y: x - y)
    assert "x - y" in ottools.exercise("gap").solution().details
    module.write_text(MODULE.format(name="gap", sign="+"))
    assert not ottools.exercise("gap").check(lambda x, y: x - y)
    assert "x + y" in ottools.exercise("gap").solution().details


def test_a_name_that_is_taken_is_refused_and_harms_no_other(module):
    module.write_text(MODULE.format(name="update_v", sign="-"))
    with pytest.raises(ValueError, match=r"called 'update_v', in .*sinkhorn\.py and .*week 5\.py"):
        ottools.exercise("update_v")
    assert ottools.exercise("repair_columns").name == "repair_columns"


def test_a_script_that_is_not_asked_for_never_runs(module):
    module.write_text("import ottools\nraise SystemExit\n# Exercise(update_v, hints=[])\nExercise(other, [])")
    module.with_name("folder.py").mkdir()
    module.with_name("binary.py").write_bytes(bytes(range(256)))
    assert ottools.exercise("update_v").name == "update_v"


@pytest.mark.parametrize("name", ["06_sinkhorn.py", "sinkhorn (1).py"])
def test_a_copy_of_one_of_our_modules_is_passed_over(module, name):
    ours = (material.LESSONS / "material" / "06_sinkhorn.py").read_text(encoding="utf-8")
    module.with_name(name).write_text(f"{ours}\nraise SystemExit", encoding="utf-8")
    assert ottools.exercise("update_v").check(lambda kernel, u, target: target / (u @ kernel))
    assert ottools.question("repaired_entry").ask().right


@pytest.mark.parametrize(
    "call", ["ottools.Exercise(hints=['a (b, c)'], oracle=gap, ", "ottools.Exercise(\n    # it\n    gap,"]
)
def test_an_exercise_is_found_however_its_call_is_laid_out(module, call):
    module.write_text(MODULE.format(name="gap", sign="-").replace("ottools.Exercise(gap, ", call))
    assert ottools.exercise("gap").check(lambda x, y: x - y)


def test_a_module_that_is_not_valid_python_is_named(module):
    module.write_text(MODULE.format(name="gap", sign="- )"))
    with pytest.raises(ValueError, match=r"week 5\.py mentions it, but is not valid Python.*line 5"):
        ottools.exercise("gap")


def test_one_that_is_left_out_of_the_list_is_named(module):
    module.write_text(MODULE.format(name="gap", sign="-").replace("EXERCISES", "TASKS"))
    with pytest.raises(ValueError, match="its list EXERCISES does not hold it"):
        ottools.exercise("gap")


def test_arguments_without_values_are_named():
    with pytest.raises(ValueError, match=r"no value for x or y\. Give it inputs="):
        ottools.Exercise(lambda x, y: x + y)


def test_a_calculation_is_drawn_again_until_its_options_differ():
    @calculation
    def square(random):
        x = int(random.integers(0, 5))
        return Worked(f"{x} squared?", x * x, "Times itself.", [(2 * x, "Doubled.")]) if x != 3 else None

    assert {square.ask(seed).right.text for seed in range(50)} == {"$1$", "$16$"}


def test_a_faulty_question_says_so():
    with pytest.raises(ValueError, match="must be a pair"):
        Choice("mine", "Which?", right="ab", wrong=["cd"])
    with pytest.raises(ValueError, match="no options that all differ"):
        Choice("mine", "Which?", right=("a", "Yes."), wrong=[("a", "No.")]).ask()


def test_an_option_stays_text_in_its_fold():
    asked = Choice("mine", "Which?", ("`a<b` or <i> if $x<1$", "Yes."), [("c", "No.")]).ask()
    assert "<code>a&lt;b</code> or &lt;i&gt; if $x<1$</summary>" in asked.as_markdown()


@pytest.mark.parametrize(
    ("value", "decimals", "text"), [(0.125, 2, "0.13"), (2.5, 0, "3"), (100, 0, "100"), (-1e-9, 3, "0")]
)
def test_numbers_are_rounded_as_by_hand(value, decimals, text):
    assert number(value, decimals) == text
