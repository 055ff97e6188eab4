import numpy as np
import pandas as pd
import pytest

from ottools import Problem, examples
from ottools.explorers import Depots, revive
from ottools.explorers.depots import CITIES, DEPOTS
from tests.explorers.test_explorers import drag
from tests.optional import ot


def cheapest(depots, cities):
    """POT's plan, and its cost."""
    depots, cities = np.array(depots, dtype=float), np.array(cities, dtype=float)
    costs, stock, orders = Problem.from_lat_lon(
        depots[:, :2], cities[:, :2], depots[:, 2], cities[:, 2]
    ).arrays
    spare = max(stock.sum() - orders.sum(), 0)
    plan = ot.emd(stock.copy(), np.r_[orders, spare], np.c_[costs, 0 * stock])[:, :-1]
    return plan, (costs * plan).sum()


def bundled():
    tables = (pd.read_csv(examples.DATA / f"{name}.csv") for name in ("depots", "cities"))
    return [table[["latitude", "longitude", "pallets"]].to_numpy() for table in tables]


def scattered(spare):
    random = np.random.default_rng(3)
    depots, cities = (random.uniform([-40, 110, 50], [-10, 150, 400], (count, 3)) for count in (7, 30))
    depots[:, 2] *= (1 + spare) * cities[:, 2].sum() / depots[:, 2].sum()
    return depots, cities


@pytest.mark.parametrize("places", [bundled(), (DEPOTS, CITIES), scattered(0.2), scattered(0)])
def test_the_saving_is_pots_and_the_promise_is_its_first_slope(places):
    depots, cities = places
    plan, cost = cheapest(depots, cities)
    explorer, random = Depots(depots, cities, plan), np.random.default_rng(0)
    for latitude, longitude, _ in random.permutation(cities)[:5] + 0.1:
        stock = round(random.uniform(0.3, 1) * explorer.most)
        explorer.set(latitude=latitude, longitude=longitude, stock=stock)
        saved, promised = (float(explorer.headline.split()[k].replace(",", "")) for k in (4, -1))
        first, whole = (
            cost - cheapest([*depots, [latitude, longitude, t]], cities)[1] for t in (0.01, stock)
        )
        assert [saved, promised] == pytest.approx([whole, first / 0.01 * stock], abs=0.6)


def test_a_small_remote_city_meets_the_challenge():
    depots, cities = bundled()
    explorer = revive(Depots(depots, cities, cheapest(depots, cities)[0]).recipe)
    assert not explorer.is_solved
    drag(explorer, "The new depot", y=45.8)
    explorer.set(longitude=-108.5)
    assert explorer.is_solved


def test_it_finds_a_small_plan_itself():
    np.testing.assert_allclose(Depots().plan, cheapest(DEPOTS, CITIES)[0], atol=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0, 0]], CITIES), "three numbers"),
        (([[0, 0, 1]], CITIES), "hold enough"),
        (([[0, 0, 9]] * 101, CITIES), "room for 100"),
        ((DEPOTS, CITIES, np.ones((3, 6))), "fill every"),
        (([[0, 0, 1], [0, 9, 1]], [[1, 0, 1], [1, 9, 1]], [[0, 1], [1, 0]]), "not a cheapest"),
    ],
)
def test_unsuitable_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        Depots(*arguments)
