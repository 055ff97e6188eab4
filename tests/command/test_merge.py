"""The merge, on notebooks in memory."""

import copy as copying
import random
from itertools import pairwise

import nbformat
import pytest

from sinkhorn_course.base import base_of, stamped
from sinkhorn_course.changes import Changes
from sinkhorn_course.dependencies import names_in
from sinkhorn_course.merge import merge, merged_notebook

NAME = "01_lesson.ipynb"


def cell(source, name=None, **more):
    """A code cell whose id is its first letter, unless it is given one. False gives it none."""
    made = {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
    return made | ({} if name is False else {"id": name or source[0]}) | more


def cells(spec):
    return [cell(source) for source in spec.split()] if isinstance(spec, str) else spec


def lesson(spec):
    return stamped({"cells": cells(spec), "metadata": {}, "nbformat": 4, "nbformat_minor": 5}, NAME)


def updated(copy, edition):
    merged = merge(base_of(copy, NAME)[1], copy, edition)
    changes = Changes(merged)
    result = merged_notebook(merged.after, copy, edition)
    assert len({each["id"] for each in result["cells"]}) == len(result["cells"])
    return result, changes


def three_way(base, mine, theirs):
    result, changes = updated(lesson(base) | {"cells": cells(mine)}, lesson(theirs))
    assert nbformat.validator.isvalid(result)
    return result["cells"], changes


def texts(found):
    return [each["source"] for each in found]


# a1 is the learner's version of cell a, and a2 the edition's. x and y are the learner's, n is the edition's.
@pytest.mark.parametrize(
    ("mine", "theirs", "expected", "notes"),
    [
        ("a b c d", "a2 n c d", "a2 n c d", []),
        ("a b1 x c d", "a b c2 d", "a b1 x c2 d", []),
        ("a b1 c d", "a b2 c d", "a b1 c d", ['Cell 2, "b1": both']),
        ("a b2 c d", "a b2 c d", "a b2 c d", []),
        ("a b1 c d", "a c d", "a b1 c d", ['Cell 2, "b1": the edition removed']),
        ("a c d", "a2 b c d", "a2 c d", []),
        ("a c d", "a b2 n c d", "a n c d", ['The cell "b2": the edition changed it, but you had deleted']),
        ("x a b c d y", "n a b c d m", "x n a b c d y m", []),
        ("a b x c d", "a d", "a x d", []),
        ("a b x c d", "a n c d", "a n x c d", []),
        ("a b x c d", "n", "n x", []),
        ("a b1 x c d", "a c d b", "a c d b1 x", []),
        ("d a b c", "a b2 c d2", "d2 a b2 c", []),
        ("b a c d", "a b d c", "b a d c", []),
        ("c d a b", "a n b c m d", "c m d a n b", []),
    ],
)
def test_each_kind_of_change(mine, theirs, expected, notes):
    result, changes = three_way("a b c d", mine, theirs)
    assert texts(result) == expected.split()
    assert all(note.startswith(start) for note, start in zip(changes.notes, notes, strict=True))


def test_outputs_stay_with_the_text_that_made_them():
    def ran(source, text):
        return cell(source, outputs=[{"output_type": "stream", "name": "stdout", "text": text}])

    mine = [ran("a", "mine"), ran("b", "mine"), ran("c1", "mine")]
    result, _ = three_way("a b c", mine, [ran("a", "theirs"), ran("b2", "theirs"), ran("c2", "theirs")])
    assert [each["outputs"][0]["text"] for each in result] == ["mine", "theirs", "mine"]


def test_tags_come_from_the_side_that_changed_them_or_from_both():
    def tagged(source, *tags):
        return cell(source, metadata={"tags": list(tags)})

    result, _ = three_way(
        [tagged("a", "old"), tagged("b", "old"), tagged("c", "old")],
        [tagged("a", "old"), tagged("b", "mine"), tagged("c", "old", "mine")],
        [tagged("a2", "new"), tagged("b2", "old"), tagged("c2", "old", "new")],
    )
    assert texts(result) == ["a2", "b2", "c2"]
    assert [each["metadata"]["tags"] for each in result] == [["new"], ["mine"], ["old", "mine", "new"]]


def test_an_attachment_is_part_of_its_cell():
    def picture(name, data=None):
        attached = {"attachments": {"p.png": {"image/png": data}}} if data else {}
        return {"cell_type": "markdown", "id": name, "source": name, "metadata": {}} | attached

    base = [picture("a"), picture("b", "old")]
    mine, theirs = [picture("a", "mine"), base[1]], [base[0] | {"source": "a2"}, picture("b", "new")]
    assert three_way(base, mine, theirs)[0] == [mine[0], theirs[1]]


def test_the_notebook_keeps_its_metadata_and_takes_the_editions_facts():
    copy, edition = lesson("a"), lesson("a2")
    copy["metadata"] |= {"authors": ["Ada"], "title": "mine", "course": {"minutes": 5}}
    edition["metadata"] |= {"title": "theirs", "course": {"minutes": 9}}
    assert updated(copy, edition)[0]["metadata"] == edition["metadata"] | {
        "authors": ["Ada"],
        "title": "mine",
    }


@pytest.mark.parametrize("ids", [[False] * 5, list("vwxyz"), ["same"] * 5, ["no good!"] * 5, list("nmopq")])
def test_cells_are_known_without_their_ids(ids):
    mine = [cell(source, name) for source, name in zip(["a", "b1", "c", "x", "d"], ids, strict=True)]
    result, changes = three_way("a b c d", mine, [*cells("a2 b2 c d2"), cell("e")])
    assert texts(result) == ["a2", "b1", "c", "x", "d2", "e"]
    assert [note[:18] for note in changes.notes] == ['Cell 2, "b1": both']


def test_an_edition_that_numbers_its_cells_afresh_is_followed():
    def numbered(spec):
        return [cell(source, str(index)) for index, source in enumerate(spec.split())]

    result, changes = three_way(numbered("a b c"), numbered("a b1 c"), numbered("n a b c"))
    assert texts(result) == ["n", "a", "b1", "c"] and not changes.notes


def test_a_split_cell_and_a_duplicate_are_the_learners():
    mine = [cell("a", "p"), cell("half", "q"), cell("b", "duplicate"), cell("b1"), cell("c")]
    result, changes = three_way([cell("a\nhalf"), *cells("b c")], mine, [cell("a2\nhalf"), *cells("b2 c2")])
    assert texts(result) == ["a", "half", "b", "b1", "c2"] and len(changes.notes) == 2


def test_a_new_cell_arrives_although_the_learner_wrote_the_same_elsewhere():
    theirs = cells("a n b c")
    assert texts(three_way("a b c", [*cells("a b c"), cell("n", "mine")], theirs)[0]) == list("anbcn")
    assert texts(three_way("a b c", [cell("a"), cell("n", "mine"), *cells("b c")], theirs)[0]) == list("anbc")


def test_an_exercise_is_known_by_its_name():
    def exercise(name, body, identity):
        return cell(f'{body}\nottools.exercise("{name}")', identity)

    base, answer = [cell("a"), exercise("f", "...", "e")], exercise("f", "42", "pasted")
    result, _ = three_way(base, [answer, base[0]], [base[0], exercise("f", "...  # here", "rewritten")])
    assert texts(result) == [answer["source"], "a"]

    another = exercise("g", "...", "e")
    result, _ = three_way(base, [base[0], answer | {"id": "e"}], [base[0], another])
    assert texts(result) == ["a", another["source"], answer["source"]]


def test_a_kept_cell_that_uses_a_renamed_variable_is_pointed_out():
    base = [cell("plan = 1", "a"), cell("print(plan)", "b")]
    mine = [*base, cell("%time pass\nprint(plan * 2, never_set)", "x")]
    _, changes = three_way(base, mine, [cell("best = 1", "a"), cell("print(best)", "b")])
    assert changes.notes == [
        'Cell 3, "%time pass": check it. It uses `plan`, which cell 1 does not set for it now.'
    ]
    assert "- plan = 1\n+ best = 1" in changes.page(NAME)


def test_a_kept_cell_that_would_meet_an_older_value_is_pointed_out():
    base = [cell("plan = 1", "a"), cell("plan = 2", "b")]
    mine = [*base, cell("plan += 1", "x")]
    assert "`plan`" in three_way(base, mine, [base[0], cell("other = 2", "b")])[1].notes[0]


def test_a_kept_cell_between_the_halves_of_a_cell_that_the_edition_split_is_pointed_out():
    base = [cell("cost = 1\nplan = 2", "a")]
    theirs = [cell("cost = 1", "a"), cell("plan = 2", "n"), cell("more = 3")]
    result, changes = three_way(base, [*base, cell("print(plan)", "x"), cell("y = 1")], theirs)
    assert texts(result) == ["cost = 1", "print(plan)", "y = 1", "plan = 2", "more = 3"]
    assert changes.notes == [
        'Cell 2, "print(plan)": check it. It uses `plan`, which cell 1 does not set for it now.'
    ]


def test_a_name_that_only_the_editions_text_of_an_edited_cell_sets_is_pointed_out():
    base = [cell("reg = 1", "a"), cell("seen = reg", "b")]
    theirs = [cell("reg = 1\nsteps = 7", "a"), cell("seen = reg, steps", "b")]
    result, changes = three_way(base, [cell("reg = 5", "a"), base[1]], theirs)
    assert texts(result) == ["reg = 5", "seen = reg, steps"]
    assert "It uses `steps`, which cell 1 does not set" in changes.notes[1] and "steps = 7" in changes.page(
        NAME
    )


@pytest.mark.parametrize(
    ("code", "sets", "reads"),
    [
        ("a = 1\nb = a + c", "a b", "c"),
        ("a = a + 1", "a", "a"),
        ("a += 1", "a", "a"),
        ("for a in b:\n    c = a\n    d(c)", "a c", "b d"),
        ("def f(a, b=c):\n    e = a + d", "f", "c d"),
        ("import a.b as c, d.e\nc(d)", "c d", ""),
        ("def unfinished(:", "", ""),
    ],
)
def test_the_names_that_a_cell_sets_and_reads(code, sets, reads):
    assert names_in(code) == (set(sets.split()), set(reads.split()))


def edit(rng, before, side, moves):
    """Random changes by one side. The first word of a cell's text says which cell it is."""
    after = []
    for each in copying.deepcopy(before):
        luck = rng.random()
        if luck > 0.15:
            after.append(each | {"source": f"{each['source']} {side}"} if luck > 0.75 else each)
    for number in range(rng.randrange(4)):
        after.insert(rng.randint(0, len(after)), cell(f"#{side}{number}", f"{side}{number}"))
    for _ in range(rng.randrange(3) if moves and after else 0):
        after.insert(rng.randrange(len(after)), after.pop(rng.randrange(len(after))))
    return after


def by_name(found):
    named = {each["source"].split()[0]: each["source"] for each in found}
    assert len(named) == len(found)
    return named


def in_order(first, second):
    return [name for name in first if name in second] == [name for name in second if name in first]


@pytest.mark.slow
def test_random_changes_on_both_sides_over_several_editions():
    for seed in range(100):
        rng = random.Random(seed)
        copy = edition = lesson([cell(f"#{number}", f"c{number}") for number in range(rng.randint(1, 10))])
        for turn in range(3):
            i_move, they_move = rng.random() < 0.4, rng.random() < 0.4
            base = by_name(edition["cells"])
            copy = copy | {"cells": edit(rng, copy["cells"], f"mine{turn}", i_move)}
            pristine, edition = edition, lesson(edit(rng, edition["cells"], f"theirs{turn}", they_move))
            mine, theirs = by_name(copy["cells"]), by_name(edition["cells"])
            assert updated(pristine, edition)[0] == edition, seed
            assert texts(updated(copy, pristine)[0]["cells"]) == texts(copy["cells"]), seed

            without_ids = copy | {"cells": [each | {"id": ""} for each in copy["cells"]]}
            copy, changes = updated(copy, edition)
            result, page = by_name(copy["cells"]), changes.page(NAME)
            for name in {*base, *mine, *theirs}:
                touched = mine.get(name) != base.get(name)
                assert result.get(name) == (mine if touched else theirs).get(name), seed
                if touched and theirs.get(name) not in (None, base.get(name)):
                    assert f"```\n{theirs[name]}\n```" in page, seed
            assert by_name(updated(without_ids, edition)[0]["cells"]) == result, seed
            for above, name in pairwise(mine):
                if "mine" in name and above in result:
                    assert (above, name) in pairwise(filter(mine.get, result)), seed
            if in_order(base, theirs):
                assert in_order(mine, result), seed
            if in_order(base, mine) and not any("mine" in name for name in mine):
                assert in_order(theirs, result), seed
            again, news = updated(copy, edition)
            assert texts(again["cells"]) == texts(copy["cells"]) and not news.merge.has_changes, seed
