import io
from itertools import islice

import numpy as np
import pytest
from PIL import Image

import ottools
from ottools import Problem, examples, explorers, textbook

INF = np.inf


def noise(*shape):
    return np.random.default_rng(0).random(shape)


def descent(problem):
    positions = [problem.source_xy + step / 10 for step in range(6)]
    return explorers.Descent(problem, positions, [ottools.exact(*problem.arrays).plan] * 6, range(6, 0, -1))


AS_IN_THE_LESSONS = {
    "Morph": explorers.Morph,
    "ShipByHand": lambda: explorers.ShipByHand(examples.noodles()),
    "MoveSite": lambda: explorers.MoveSite(examples.cement()),
    "Corners": lambda: explorers.Corners(examples.flour()),
    "SetPrices": lambda: explorers.SetPrices(examples.flour()),
    "Multiplier": explorers.Multiplier,
    "RegDial": lambda: explorers.RegDial(examples.cement()),
    "EntropicPath": lambda: explorers.EntropicPath(examples.flour()),
    "ScaleByHand": lambda: explorers.ScaleByHand(examples.flour()),
    "HalfSteps": lambda: explorers.HalfSteps(examples.cement()),
    "StoppingRules": lambda: explorers.StoppingRules(examples.cement()),
    "DyingKernel": lambda: explorers.DyingKernel(examples.cement()),
    "Descent": lambda: descent(examples.cement()),
    "Race": lambda: explorers.Race(
        range(1, 51),
        {reg: {"slow": (1 - reg) ** np.arange(50), "quick": [1, 1e-12]} for reg in (0.1, 0.5)},
        "error",
    ),
    "Flow": lambda: explorers.Flow(examples.horse(20), {reg: {"a": noise(3, 20, 2) * reg} for reg in (1, 2)}),
    "Recolour": lambda: explorers.Recolour(examples.photo("rocket"), examples.photo("coffee")),
    "Unshuffle": lambda: explorers.Unshuffle(
        noise(2, 4, 16), [[0, 1, 2, 3], [3, 0, 1, 2]], {"a": noise(3, 2, 4, 4)}
    ),
}
ANY_SHAPE = ["ShipByHand", "SetPrices", "RegDial", "ScaleByHand", "HalfSteps", "StoppingRules", "DyingKernel"]
OWN_PROBLEMS = {
    "shares": Problem([[1200, 5300, 800], [4100, 900, 2500]], [0.25, 0.75], [1 / 3] * 3),
    "negative, with a zero weight": Problem([[-3, -1, 0], [2, -5, 1]], [7, 2], [0, 4, 5]),
    "all equal": Problem(np.ones((2, 3)), [3, 3], [2, 2, 2], source_names=["$x^$", "<b>"], unit="$"),
    "forbidden": Problem([[1, INF], [2, 3], [1e30, 1]], [1, 2, 3], [2, 4]),
    "one row": Problem([[1, 2]], [3], [1, 2]),
}


def ends(control):
    if hasattr(control, "options"):
        return control.options[0][1], control.options[-1][1]
    return (10**control.min, 10**control.max) if hasattr(control, "base") else (control.min, control.max)


def drawing(explorer):
    """The pixels below the headline, which alone should not count as a change."""
    assert explorer.message.value == ""
    return np.asarray(Image.open(io.BytesIO(explorer.image.value)))[35:]


def test_every_explorer_is_listed_here():
    assert set(explorers.__all__) - {"Explorer"} == set(AS_IN_THE_LESSONS)


@pytest.mark.parametrize("name", AS_IN_THE_LESSONS)
def test_every_control_changes_the_picture_and_reset_restores_it(name):
    explorer = AS_IN_THE_LESSONS[name]()
    start, start_values = drawing(explorer), explorer.values
    for control in explorer.controls.values():
        assert control.description
        pictures = []
        for value in ends(control):
            control.value = value
            pictures.append(drawing(explorer))
        assert not np.array_equal(*pictures)
        explorer.reset_button.click()
        assert explorer.values == start_values
        np.testing.assert_array_equal(drawing(explorer), start)


@pytest.mark.parametrize(
    ("name", "own"),
    [(name, own) for name in ANY_SHAPE for own in OWN_PROBLEMS]
    + [(name, own) for name in ("Corners", "EntropicPath") for own in list(OWN_PROBLEMS)[:3]],
)
def test_the_learners_own_problem_works_at_both_ends(name, own):
    explorer = getattr(explorers, name)(OWN_PROBLEMS[own])
    for end in (0, 1):
        explorer.set(**{key: ends(control)[end] for key, control in explorer.controls.items()})
        assert explorer.message.value == "" and "nan" not in explorer.headline


def test_move_site_takes_the_learners_own_map():
    explorer = explorers.MoveSite(
        Problem.from_points([[0, 0], [900, 0]], [[0, 300], [900, 400]], [1, 1], [1, 1])
    )
    explorer.set(y=0)
    assert explorer.headline.endswith("costs 300.00")


@pytest.mark.parametrize(
    ("name", "problem", "message"),
    [
        ("RegDial", np.eye(2), "Wrap your costs"),
        ("RegDial", Problem(np.eye(13), np.ones(13), np.ones(13)), "room for 12"),
        ("Corners", examples.cement(), "2 sources, 3 targets"),
        ("Corners", Problem([[1]], [1], [1]), "2 sources, 3 targets"),
        ("MoveSite", examples.flour(), "from_points"),
        ("HalfSteps", Problem([[0, INF], [1, 0]], [7, 3], [3, 7]), "No plan avoids"),
    ],
)
def test_an_unsuitable_problem_is_refused(name, problem, message):
    with pytest.raises(ValueError, match=message):
        getattr(explorers, name)(problem)


def test_trouble_shows_as_text_and_passes(monkeypatch):
    def fail(values):
        raise ValueError("<b>no</b>")

    explorer = explorers.Multiplier()
    with monkeypatch.context() as patch:
        patch.setattr(explorer, "draw", fail)
        explorer.set(price=3)
    assert explorer.message.value == "&lt;b&gt;no&lt;/b&gt;"
    explorer.set(price=4)
    assert explorer.message.value == ""


@pytest.mark.parametrize(
    ("name", "values", "headline"),
    [
        ("ShipByHand", {"route0_1": 400, "route1_2": 400, "route2_0": 400}, "Feasible. Cost 2,100"),
        ("MoveSite", {"x": 6}, "uses 5 routes and costs 10,820"),
        ("Corners", {"cost0": 2}, "A tie: every plan on the marked edge costs 250"),
        ("SetPrices", {"g0": 1, "g1": 2, "g2": 2}, "Income 200.0, and the prices are acceptable"),
        ("SetPrices", {"f1": 1, "g0": 1, "g1": 2, "g2": 1}, "Income 210.0. The gap is closed"),
        ("SetPrices", {"g0": 2}, "not acceptable"),
        ("Race", {"reg": 0.1, "iteration": 50}, "At λ = 0.1, after iteration 50"),
        ("Multiplier", {"price": 4}, "2 + 1 = 3 tonnes: exactly the order"),
        ("RegDial", {"reg": 0.1}, "costs 10,829.9"),
        ("StoppingRules", {"reg": 0.07}, "movement rule stops at iteration 3;"),
        ("DyingKernel", {"reg": 0.07}, "float32 has lost 1 of 12 entries, and float64 0"),
    ],
)
def test_the_explorers_show_what_the_lessons_say(name, values, headline):
    explorer = AS_IN_THE_LESSONS[name]()
    explorer.set(**values)
    assert headline in explorer.headline


def test_the_scalings_can_be_found_on_the_sliders_notches():
    flour = examples.flour()
    explorer, kernel, v = explorers.ScaleByHand(flour), np.exp(-flour.cost_matrix), np.ones(3)
    for _ in range(6):
        u = 10 ** np.log10(flour.source / (kernel @ v)).round(2)
        v = 10 ** np.log10(flour.target / (u @ kernel)).round(2)
    explorer.set(**dict(zip(explorer.controls, [*u, *v], strict=True)))
    assert explorer.headline.startswith("All sums fit")


def test_half_steps_plays_the_textbooks_iterates():
    explorer = explorers.HalfSteps(examples.cement())
    np.testing.assert_allclose(
        explorer.plans[0.5], list(islice(textbook.half_steps(*examples.cement().arrays, 0.5), 41))
    )
    explorer.player.value = 4
    assert explorer.headline.startswith("Half-step 4: columns")
