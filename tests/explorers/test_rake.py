from itertools import product

import numpy as np
import pytest
from scipy.optimize import linprog

from ottools import explorers
from tests.explorers.test_explorers import do, drag, texts
from tests.optional import ot

CELLS = ["young_town", "young_country", "old_town", "old_country"]


def test_each_half_step_is_pots_projection_and_keeps_the_odds_ratio():
    explorer, table = explorers.Rake(), np.array([[35.0, 5], [20, 20]]) / 0.8
    explorer.set(**dict(zip(CELLS, (35, 5, 20, 20), strict=True)))
    drag(explorer, "The population", x=30, y=65)
    for step in range(31):
        explorer.set(step=step)
        np.testing.assert_allclose(explorer.table, table)
        assert all("odds ratio 7" in texts(explorer.scene.panels[k]) for k in (0, 2))
        repair, goal = (ot.bregman.projC, [65, 35]) if step % 2 else (ot.bregman.projR, [30, 70])
        table = repair(table, np.array(goal))


def test_even_totals_give_the_closed_form():
    explorer = explorers.Rake()
    explorer.set(young=50, town=50, step=30)
    assert explorer.table[0, 0] == pytest.approx(50 * 6**0.5 / (1 + 6**0.5))


@pytest.mark.parametrize("empty", [[], [0], [1], [2], [3], [0, 3], [1, 2]])
def test_the_challenge_is_met_just_when_no_table_fits(empty):
    explorer = explorers.Rake()
    explorer.set(**{CELLS[k]: 0 for k in empty})
    rules = [[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 1, 1]]
    bounds = [(0, 0 if k in empty else None) for k in range(4)]
    for young, town in product((20, 50, 80), repeat=2):
        explorer.set(young=young, town=town)
        fits = linprog(np.zeros(4), A_eq=rules, b_eq=[young, town, 100], bounds=bounds).success
        assert explorer.is_solved != fits


def test_a_whole_group_cannot_be_emptied():
    explorer = explorers.Rake()
    explorer.set(young_country=0)
    view = do(explorer, "type", name="old_country", text="0")
    assert "nobody under 'country'" in view["message"] and explorer.values["old_country"] == 30
