"""Labelled input in any order gives what plain arrays in the right order give."""

import io

import numpy as np
import pytest

import ottools
from ottools import Problem, plots, textbook
from tests.optional import ot

pd = pytest.importorskip("pandas")

COSTS = pd.DataFrame([[1, 2, 3], [4, 1, 2]], index=["North", "South"], columns=list("xyz"))
SOURCE, TARGET = pd.Series({"South": 4, "North": 2}), pd.Series({"z": 3, "y": 2, "x": 1})
ARRAYS = [[1, 2, 3], [4, 1, 2]], [2, 4], [1, 2, 3]

DAYS = pd.date_range("2024-01-01", periods=3)
CELLS = pd.MultiIndex.from_tuples([(1, 2), (2, 1), (1, 1)], names=["row", "column"])


def relabelled(columns, backwards):
    return COSTS.set_axis(columns, axis=1), SOURCE, TARGET.set_axis(backwards)


def through_torch(*problem):
    pytest.importorskip("torch")
    return ottools.nn.SinkhornDistance(1)(*problem)[0].numpy()


SOLVERS = {
    "exact": lambda *problem: ottools.exact(*problem).plan,
    "sinkhorn": lambda *problem: ottools.sinkhorn(*problem, 1).plan,
    "textbook": lambda *problem: textbook.sinkhorn_knopp(*problem, 1)[0],
    "half_steps": lambda *problem: list(zip(range(4), textbook.half_steps(*problem, 1), strict=False))[3][1],
    "Problem": lambda *problem: ottools.sinkhorn(*Problem(*problem).arrays, 1).plan,
    "nn": through_torch,
}


@pytest.fixture(params=SOLVERS)
def solve(request):
    return SOLVERS[request.param]


def from_csv(table):
    return pd.read_csv(io.StringIO(table.to_csv()), index_col=0)


LABELLED = {
    "series": (COSTS, SOURCE, TARGET),
    "dicts": (COSTS, dict(SOURCE), dict(TARGET)),
    "a list beside a series": (COSTS, [2, 4], TARGET),
    "one-column tables": (COSTS, from_csv(SOURCE), from_csv(TARGET)),
    "numbers that a CSV header made text": (
        from_csv(COSTS.set_axis([10, 20, 30], axis=1)),
        SOURCE,
        TARGET.set_axis([30.0, 20.0, 10.0]),
    ),
    "default labels, sorted": (pd.DataFrame(ARRAYS[0]), [2, 4], pd.Series([1, 2, 3])[::-1]),
    "a series with no names": (COSTS, pd.Series([2, 4]), TARGET),
    "a table with no names": (pd.DataFrame(ARRAYS[0]), SOURCE[::-1], TARGET[::-1]),
    "levels in another order": relabelled(CELLS, CELLS[::-1].swaplevel()),
    "levels of another type": relabelled(CELLS, [(1.0, 1.0), (np.int64(2), 1), ("1", "2")]),
    "counts of a table's rows": (COSTS, SOURCE, pd.DataFrame({"shop": list("zzzyyx")}).value_counts()),
    "dates that a CSV header made text": relabelled(DAYS.strftime("%Y-%m-%d"), DAYS[::-1]),
    "two kinds of missing label": relabelled(pd.Index([1, None, 3], dtype="Int64"), [3, np.nan, 1]),
    "the same repeated labels": (
        COSTS.set_axis(list("xxz"), axis=1),
        SOURCE,
        pd.Series([1, 2, 3], list("xxz")),
    ),
}


@pytest.mark.parametrize("form", LABELLED)
def test_labels_pair_the_weights_with_the_costs(solve, form):
    np.testing.assert_allclose(solve(*LABELLED[form]), solve(*ARRAYS), rtol=1e-14)


def test_a_cost_worked_by_hand():
    # x takes 1 from the first row, and the second row's 3 save 1 each: 1 + 2·2 + 3·3 − 3.
    assert ottools.exact(COSTS.reset_index(drop=True), [3, 3], TARGET).cost == pytest.approx(11)


def test_no_depot_of_a_shuffled_table_ships_more_than_its_stock():
    random = np.random.default_rng(0)
    depots, shops = [f"depot {k}" for k in range(40)], [f"shop {k}" for k in range(300)]
    costs = pd.DataFrame(random.random((40, 300)), depots, shops)
    stock, wants = (pd.Series(random.dirichlet([1] * len(names)), names) for names in (depots, shops))
    best = ottools.exact(costs, stock.sort_values(), wants.sort_values())
    np.testing.assert_allclose(
        best.plan, ot.emd(stock.to_numpy(), wants.to_numpy(), costs.to_numpy()), atol=1e-12
    )


@pytest.mark.parametrize(
    ("costs", "target", "message"),
    [
        (COSTS, TARGET.rename({"z": "z "}), "'z' is missing from target; 'z ' is missing from the columns"),
        (COSTS, TARGET.drop("y"), "'y' is missing from target"),
        (COSTS, TARGET.rename({"y": "x"}), "'x' is repeated in target; 'y' is missing"),
        (COSTS.set_axis(list("xzz"), axis=1), TARGET, "'z' is repeated in the columns"),
        (COSTS.T, TARGET, "transposed"),
        (*relabelled(pd.Index([0, 1, 2], name="shop"), [3, 1, 0])[::2], "'2' is missing from target"),
        (COSTS.set_axis([2, 1, 5], axis=1), {0: 3, 1: 2, 2: 1}, "'5' is missing from target"),
        (ARRAYS[0], dict(TARGET), "target is a dict, but the columns of cost_matrix have no labels"),
    ],
)
def test_labels_that_do_not_match_are_named(solve, costs, target, message):
    with pytest.raises(ValueError, match=message):
        solve(costs, SOURCE, target)


def test_a_square_table_with_only_a_header_does_not_pair_one_side_by_position():
    distances = pd.read_csv(io.StringIO("x,y,z\n0,1,5\n1,0,2\n5,2,0"))
    assert ottools.exact(distances, TARGET[::-1], TARGET).cost == 0
    for table, bare in ((distances, "rows"), (distances.T, "columns")):
        with pytest.raises(ValueError, match=f"The {bare} of cost_matrix have no labels"):
            ottools.exact(table, TARGET, TARGET)


@pytest.mark.parametrize("columns", [["east", "y"], ["X", "Y"]])
def test_coordinates_that_are_named_nearly_alike_are_not_crossed(columns):
    here, there = pd.DataFrame({"y": [0], "x": [4]}), pd.DataFrame([[4, 3]], columns=columns)
    assert Problem.from_points(here, there[columns[::-1]], [1], [1]).cost_matrix == 3
    with pytest.raises(ValueError, match="in another place"):
        Problem.from_points(here, there, [1], [1])


def test_a_problem_takes_the_tables_names_and_puts_places_in_its_order():
    places = pd.DataFrame({"east": [5, 0], "north": [6, 1]}, ["South", "North"])
    problem = Problem(COSTS, SOURCE, TARGET, source_xy=places, target_names=["z", "x", "y"])
    assert (problem.source_names, problem.target_names) == (["North", "South"], ["x", "y", "z"])
    assert problem.source_xy.tolist() == [[0, 1], [5, 6]]
    assert Problem(COSTS, SOURCE, TARGET, source_names="NS").source_names == ["N", "S"]


def test_labelled_names_and_places_go_to_their_own_rows():
    assert Problem(
        COSTS, SOURCE, TARGET, source_names=pd.Series({"South": "S", "North": "N"})
    ).source_names == ["N", "S"]
    places = {"S": (5, 6), "N": (0, 1)}
    for labelled in (places, pd.DataFrame(places).T):
        assert Problem(*ARRAYS, source_names="NS", source_xy=labelled).source_xy.tolist() == [[0, 1], [5, 6]]
    problem = Problem.from_points(places, [[0, 0]], {"N": 1, "S": 2}, [3])
    assert (problem.source_names, problem.source.tolist()) == (["S", "N"], [2, 1])


def test_names_tell_the_order_of_costs_that_have_no_labels():
    problem = Problem(ARRAYS[0], SOURCE, dict(TARGET), source_names=["North", "South"], target_names="xyz")
    assert (problem.source.tolist(), problem.target.tolist()) == ARRAYS[1:]


def test_points_are_paired_with_their_weights_and_coordinates():
    starts = pd.DataFrame({"east": [0, 3], "north": [0, 0]}, ["North", "South"])
    ends = pd.DataFrame({"north": [4, 0, 0], "east": [0, 1, 3]}, list("xyz"))
    problem = Problem.from_points(starts, ends, SOURCE, TARGET)
    assert [array.tolist() for array in problem.arrays] == [[[4, 1, 3], [5, 2, 0]], *ARRAYS[1:]]
    assert problem.source_names == ["North", "South"]
    pytest.importorskip("torch")
    divergence = ottools.nn.SinkhornDivergence(1)
    assert divergence(starts, ends, SOURCE, TARGET) == divergence(
        problem.source_xy, problem.target_xy, *ARRAYS[1:]
    )


def test_a_result_gives_tables_with_the_labels_that_came_in():
    costs = COSTS.set_axis(pd.Index([10, 20, 30], name="shop"), axis=1)
    best = ottools.exact(costs, SOURCE, TARGET.set_axis([30, 20, 10]))
    assert (best.table() * costs).to_numpy().sum() == best.cost == 10
    pd.testing.assert_index_equal(best.table().columns, costs.columns)
    routes = best.routes()
    assert routes.iloc[0].to_dict() == {
        "source": "North",
        "target": 10,
        "amount": 1,
        "unit_cost": 1,
        "cost": 1,
    }
    assert routes.cost.sum() == 10 and (routes.amount > 0).all()
    assert routes.groupby("source").amount.sum().to_dict() == dict(SOURCE)
    assert ottools.sinkhorn(ARRAYS[0], SOURCE[::-1], ARRAYS[2], 1).table().index.tolist() == [
        "North",
        "South",
    ]


@pytest.mark.parametrize(
    ("cell", "fault"), [("", "is empty"), ("tbd", "holds 'tbd'"), ('"1,5"', "holds '1,5'"), (" ", "is empty")]
)
@pytest.mark.parametrize("types", [{}, {"dtype_backend": "numpy_nullable"}])
def test_a_cell_that_is_empty_or_text_is_named_by_its_labels(solve, cell, fault, types):
    def read(text):
        return pd.read_csv(io.StringIO(text), index_col=0, **types)

    with pytest.raises(ValueError, match=f"In cost_matrix, the cell in row 'South', column 'y' {fault}"):
        solve(read(f",x,y,z\nNorth,1,2,3\nSouth,4,{cell},2"), SOURCE, TARGET)
    with pytest.raises(ValueError, match=f"In target, the cell in row 'z' {fault}"):
        solve(COSTS, SOURCE, read(f",wants\nz,{cell}\ny,2\nx,1"))


def test_great_circles_between_places_in_any_order_of_columns():
    starts = pd.DataFrame({"stock": [1, 1], "Lon": [0, 179.5], "Lat": [90, 0]}, ["pole", "east"])
    problem = Problem.from_lat_lon(starts, [[0, -179.5], [0, -0.5], [60, 179.5]], starts.stock, [1, 1, 1])
    degrees = [[90, 90, 30], [1, 180, 60]]
    np.testing.assert_allclose(problem.cost_matrix, np.radians(degrees) * 6371.0088, rtol=1e-7)
    assert problem.source_names == ["pole", "east"]
    assert ottools.exact(problem, mass=2).routes().target.tolist() == ["c", "a"]
    with pytest.raises(ValueError, match="from_lat_lon"):
        Problem.from_points(starts[["Lat", "Lon"]], [[0, 0]], [1, 1], [2])
    with pytest.raises(ValueError, match="latitude 139 and longitude 35 in row 0.*latitude first"):
        Problem.from_lat_lon([[139, 35]], [[0, 0]], [1], [1])


def test_a_map_across_the_date_line_keeps_neighbours_together():
    problem = Problem.from_lat_lon([[-17, 179]], [[-17, -179]], [1], [1])
    assert (problem.target_xy - problem.source_xy)[0] == pytest.approx(
        [problem.cost_matrix.item(), 0], rel=1e-3
    )


def test_a_labelled_plan_is_measured_and_drawn_by_its_labels():
    plan = pd.DataFrame([[3, 1, 0], [0, 1, 1]], ["South", "North"], list("zyx"))
    assert textbook.marginal_error(plan, SOURCE[::-1], TARGET[::-1]) == 0
    assert "costs 10.00" in plots.plan(plan, Problem(COSTS, SOURCE, TARGET)).alt


@pytest.mark.parametrize("solve", [ottools.exact, Problem])
def test_a_bad_weight_in_a_dict_is_named_by_its_key(solve):
    with pytest.raises(ValueError, match="In source, the cell in row 'South' holds '-4'"):
        solve(COSTS, {"South": -4, "North": 2}, TARGET)
