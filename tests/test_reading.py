"""A file as a spreadsheet saves it gives the same table as a clean one, or a message with the cause."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

import ottools

CLEAN = "name,latitude,pallets\nMálaga,36.72,1200\nNA,-8.4,800\n007,0.125,35\n"
TABLE = pd.DataFrame(
    {"latitude": [36.72, -8.4, 0.125], "pallets": [1200, 800, 35]},
    pd.Index(["Málaga", "NA", "007"], name="name"),
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200")


@pytest.fixture
def read(tmp_path):
    def read(content, name="places.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ottools.read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        GERMAN,
        GERMAN.replace("\n", "\r\n").encode("cp1252"),
        GERMAN.replace("1.200", "1\u202f200").replace("-", "−"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " | ").encode("utf-8-sig"),
        CLEAN.replace("1200", '"1,200"'),
        f"Depots, March\n\n{GERMAN};;\n\n",
        f"Depots, March\nExported on Monday, 3 March\n{GERMAN.replace('1.200', '1200')}",
        f"sep=;\n{GERMAN}",
        "Depots,,,\n,,,\n" + re.sub("(?m)^(?=.)", ",", CLEAN).replace("\n,NA", "\n,,,\n,NA"),
        "latitude,name,pallets\n36.72,Málaga,1200\n-8.4,NA,800\n0.125,007,35",
    ],
)
def test_the_same_table_however_it_is_saved(read, content):
    pd.testing.assert_frame_equal(read(content), TABLE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("name;pallets\nA;800\nB;1.200\n", r"Cell B3, 1\.200, may mean 1\.2 or 1200.*decimal="),
        ('name,pallets\nA,"1,200"\n', "Cell B2, 1,200, may mean"),
        ("name;lat;pallets\nA;37.39;800\nB;39.47;1.200\n", "Cell C3, 1.200, may mean"),
        (f"{CLEAN}Total,,2035\n", "Cell A5, 'Total', is a total.*Delete"),
        (f"{CLEAN}Summe:,,2000\n", "Cell A5, 'Summe:', is a total"),
        (f"{CLEAN}Source: our books\n", "Row 5 has only 'Source: our books'"),
        (f"{CLEAN},,2035\n", "Cell A5 has no name"),
        ("name,a,b\nA,1,2\nB,3,4\nC,5,7\nKokku,9,13\n", "Row 5 is the total"),
        ("name,a\nA,10\nB,20\nC,35\nAll depots,65\n", "Row 5 is the total"),
        ("name,a\nA,10\nB,20\nNorth Total,30\nC,35\nSouth Total,35\n", "Row 4 is the total"),
        ("name;lat;pallets\nX;40.1;1.125\nY;41.2;875\n", "Cell C2, 1.125, may mean"),
        ("name;lat;pallets\nX;40.1;1.200\nY;41.2;2.500\n", "Cell C2, 1.200, may mean"),
        ("shop,pallets\n502,15\n501,3\n", "'shop' holds whole numbers.*names='shop'"),
        ("code,region,a\n101,North,5\n102,North,6\n", "'code' holds whole numbers"),
        ("Madrid,1200\nBilbao,800\n", "Row 1 has numbers where the headings should be.*names='Madrid'"),
        ("depot,pallets\nA,1,200\nB,2,500\n", "Cell C2 has no heading"),
        ("depot,pallets,\nA,60,open\nB,50,open\nC,30,new\n", "Cell C2 has no heading"),
        ("depot,,pallets\nA,open,60\nB,open,50\n", "Cell B2 has no heading"),
        (",a,b,c,\nA,4,6,9,19\nB,5,3,7,15\nC,2,8,1,11\n", "Cell E2 has no heading"),
        ("Freight,2024\n,10,20\nA,1,2\nB,3,4\n", "Cell C2 has no heading.*If row 1 is a title"),
        ("Madrid,ES,500\nBilbao,ES,800\nLeon,ES,20\n", "Row 1 has numbers where the headings should be"),
        ("depot,price,pallets\nA,4,60\nB,6,50\nTotal stock,,110\n", "Row 4 is the total"),
        ("depot,price,pallets\nA,4,60\nB,6,50\nC,5,30\nEverything,,140\n", "Row 5 is the total"),
        ("depot,price,pallets\nA,4,60\nB,6,50\nNorth Total,5,110\nC,1,7\n", "Row 4 is the total"),
        ("name,a\nA,60\nB,50\nC,30\nD,20\nSouth Total,50\n", "Row 6 is the total"),
        ("name,a\nNorth Total,110\nA,60\nB,50\nC,30\n", "Row 2 is the total"),
        ("name;a\nA;60,4\nB;50,4\nC;30,4\nTotal tons;141,3\n", "Row 5 is the total"),
        ("name,kind,a\nA,shop,60\nB,shop,50\nNorth,Total,110\n", "Row 4 is the total"),
        ("name,a\n北京,60\n天津,50\n华北合计,110\n", "Row 4 is the total"),
        ("name,a\nA,60\nB,50\nEindtotaal,110\n", "Cell A4, 'Eindtotaal', is a total"),
        ("from,to,rate\nA,x,€18\nA,y,3\nB,x,4\n", "Row 2 has no numbers.*write its numbers as digits"),
        ("Stock,March 2024\ndepot,pallets\nA,5\nB,20\n", "Row 2 has no numbers.*row 1 is a title"),
        (",a,b,Total\nA,1,2,3\n", "Cell D1, 'Total', heads a column of totals"),
        ("name,lat\nA,1\nB,2\nC,40,42\n", "Cell C4 has no heading"),
        ("Madrid,40.42,900\nBilbao,43.26,800\n", "Row 1 has numbers where the headings should be"),
        ("pallets\n1,5\n2,5\n", 'one column with decimal commas.*decimal=","'),
        ("pallets\n3\n1,5\n4\n7\n8\n", "one column with decimal commas"),
        ("Stock,March\nBy,Ann\ndepot,pallets\nA,5\nB,20\n", "Row 2 has no numbers.*row 1 is a title"),
        ("Stock,March\nYear,2024\n\ndepot,pallets\nA,5\nB,20\n", "Row 4 has no numbers.*row 1 is a title"),
        ("name,a,a\nA,1,2\n", "Two columns in row 1 are called 'a'"),
        (CLEAN + CLEAN, "Cell A5, 'name', is a total or a heading"),
        ('name,a\n"A,1\nB,2\n', "quote that is not closed"),
        ("", "must have a row of headings"),
        (b"\x89PNG\0\0", "not text"),
    ],
)
def test_what_is_in_doubt_is_refused_with_the_file_and_the_cell(read, content, cause):
    with pytest.raises(ValueError, match=f"Cannot use places.csv. .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "d,a,b\nA,inf,1\nB,2,2\nC,1,1\nD,inf,4\n",
        "d,a\nA,1e-10\nB,2e-10\nC,1e-10\nD,7e-10\n",
        "d,a\nA,10\nB,10\nTotal Wine,10\nD,10\n",
        "d,a\nMission,10\nCastro,20\nSoMa,45\nD,5\n",
        "d,a\nA,10\nB,20\nTotality,30\nD,0\n",
    ],
)
def test_a_row_that_is_no_total_is_kept(read, content):
    assert len(read(content)) == 4


def test_the_decimal_mark_can_be_given_and_beside_commas_it_is_the_point(read):
    assert read("name;pallets\nB;1.200\n", decimal=",").pallets["B"] == 1200
    assert read("name;pallets\nB;1.200\n", decimal=".").pallets["B"] == 1.2
    assert read("pallets\n1.200,5\n800\n\n-2,25", decimal=",").pallets.tolist() == [1200.5, 800, -2.25]
    assert read("name,latitude\nA,40.417\nB,-3.700\n").latitude.tolist() == [40.417, -3.7]


def test_codes_are_names_on_request_and_pair_by_label(read):
    costs = read("depot,501,502\nA,1,2\nB,5,9", names="Depot")
    wants = read("shop,pallets\n502,15\n501,3", names="shop").pallets
    # A's 5 pallets save most at 502. B sends the other 10 there, and 3 to 501.
    assert ottools.exact(costs, [5, 20], wants, mass=18).cost == pytest.approx(5 * 2 + 10 * 9 + 3 * 5)
    assert read("x,y\n0,1\n2,5", names="").to_numpy().tolist() == [[0, 1], [2, 5]]
    assert read("id,name,a\n7,North,5\n8,South,6").index.tolist() == ["North", "South"]
    with pytest.raises(ValueError, match="no column 'code', but .'x', 'y'."):
        read("x,y\n0,1\n2,5", names="code")


def test_costs_keep_their_labels_and_text_among_them_is_named_by_the_solver(read):
    costs = read("Freight\n;10;20\n1;4,5;inf\n2;2;3\n")
    assert costs.to_dict() == {"10": {"1": 4.5, "2": 2}, "20": {"1": np.inf, "2": 3}}
    with pytest.raises(ValueError, match="row 'B', column 'b' holds 'tbd'"):
        ottools.exact(read(",a,b\nA,1,2\nB,3,tbd\n"), [1, 1], [1, 1])


def test_a_workbook_with_a_title_a_wrong_size_and_a_second_tab(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Depots"], [], ["name", *TABLE], *TABLE.itertuples()]:
        book.active.append(row)
    book.create_sheet("Notes").append(["None"])
    book.save(tmp_path / "right.xlsx")
    with zipfile.ZipFile(tmp_path / "right.xlsx") as old, zipfile.ZipFile(tmp_path / "a.XLSX", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'ref="A1:C6"', b'ref="A1:B4"'))
    pd.testing.assert_frame_equal(ottools.read_table(tmp_path / "a.XLSX", sheet="Sheet"), TABLE)
    with pytest.raises(ValueError, match="tabs Sheet, Notes"):
        ottools.read_table(tmp_path / "a.XLSX")


def test_what_is_written_stays_text_and_replaces_no_file(tmp_path):
    table = TABLE.rename(index={"NA": "=1+1"})
    for name in ("a.xlsx", "a.csv"):
        ottools.write_table(table, tmp_path / name)
        with pytest.raises(FileExistsError):
            ottools.write_table(table, tmp_path / name)
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(it, "s") for it in ["name", *table.index]]
    for name in ("a.xlsx", "a.csv"):
        pd.testing.assert_frame_equal(ottools.read_table(tmp_path / name), table)
    assert (tmp_path / "a.csv").read_bytes().decode().splitlines()[::2] == [
        '\ufeff"name","latitude","pallets"',
        '"\'=1+1",-8.4,800',
    ]


def test_a_name_that_no_workbook_can_hold_is_shown_as_text(tmp_path):
    with pytest.raises(ValueError, match=re.escape(r"control character in 'a\x1b[2J'")):
        ottools.write_table(pd.DataFrame({"x": [1]}, ["a\x1b[2J"]), tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


def test_codes_are_written_and_row_numbers_are_not(tmp_path):
    best = ottools.exact(pd.DataFrame([[1, 2], [2, 1]], [101, 102], ["a", "b"]), [1, 3], [1, 3])
    tables = best.table(), best.routes()[1:], pd.DataFrame({"a": [5]})
    for k, (table, last) in enumerate(zip(tables, ([102, 0, 3], [102, "b", 3, 1, 3], [5]), strict=True)):
        ottools.write_table(table, tmp_path / f"{k}.xlsx")
        assert list(list(openpyxl.load_workbook(tmp_path / f"{k}.xlsx").active.values)[-1]) == last


def test_the_solvers_refuse_text():
    with pytest.raises(ValueError, match="row '0', column '0' holds '400'. That is text.*read_table"):
        ottools.exact(pd.DataFrame([["400", "1.900"]]), [2], [1, 1])
    with pytest.raises(ValueError, match="holds the text '1.900'"):
        ottools.sinkhorn([[1, 2]], [2], np.array([0.1, "1.900"], dtype=object), 1)


@pytest.mark.parametrize(
    "solve", [ottools.exact, ottools.Problem, lambda *arrays: ottools.sinkhorn(*arrays, 1)]
)
@pytest.mark.parametrize("total", ["Total", "Soma", "Total stock", "North subtotal", ("All", "")])
def test_the_solvers_refuse_totals(solve, total):
    costs = pd.DataFrame([[4, 6, 9, 19], [5, 3, 7, 15], [9, 9, 16, 34]], [*"AB", total], [*"abc", total])
    stock, wants = pd.Series([60, 50, 110], costs.index), pd.Series([30, 40, 30, 100], costs.columns)
    for arrays in ((costs, stock.to_numpy(), wants.to_numpy()), (costs.to_numpy(), stock, wants)):
        with pytest.raises(ValueError, match=re.escape(f"{total!r} looks like a total")):
            solve(*arrays)


def test_a_result_has_a_table_for_each_side():
    costs = pd.DataFrame([[4, 6, 9], [5, 3, 7]], ["North", "South"], [*"abc"])
    best = ottools.exact(costs, {"South": 50, "North": 60}, [30, 40, 30], mass=100)
    # South's stock is worth 2 a unit: one more would serve c for 7 in place of 9.
    assert best.sources().to_dict("index") == {
        "North": {"weight": 60, "shipped": 50, "left": 10, "price": 0},
        "South": {"weight": 50, "shipped": 50, "left": 0, "price": -2},
    }
    assert best.targets().price.to_dict() == {"a": 4, "b": 5, "c": 9} and not best.targets().left.any()


@pytest.mark.parametrize("size", [2, 5])
def test_no_plan_blames_only_the_places_at_fault_by_their_labels(size):
    names = [f"{block}{k}" for block in "ABCDEF" for k in range(size)]
    costs = pd.DataFrame(np.where(np.kron(np.eye(6), np.ones((size, size))), 1, np.inf), names, names)
    stock = np.repeat([1, 1, 1, 1.5, 0.5, 1], size)
    with pytest.raises(ValueError, match="No plan") as refusal:
        ottools.exact(costs, stock, np.ones(6 * size))
    assert set(re.findall(r"'([A-F])\d'", str(refusal.value))) == {"D"}
    costs.loc["B1"] = np.inf
    with pytest.raises(ValueError, match=r"source\['B1'\] has a weight"):
        ottools.sinkhorn(costs, np.ones(6 * size), np.ones(6 * size), 1)
