"""The one reader of numbers, and the commands that use it."""

import re
from decimal import Decimal
from math import nan
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from routing import InputError
from routing.io.tables.edge_value_files import read_edge_values
from routing.io.tables.numbers import read_decimals, read_numbers
from routing.network.changes.edge_values import COST, SPEED


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.200", "850.5"], [1.2, 850.5]),
        (["1,200", "850,5"], [1.2, 850.5]),
        (["1 200", " -2,5 ", "1e3"], [1200, -2.5, 1000]),
        (["", None, "n/a", "-", "7"], [nan, nan, nan, nan, 7]),
        ([1.234, "850,5", Decimal("2.5"), pd.NA], [1.234, 850.5, 2.5, nan]),
        (pd.Series([1, None], dtype="Int64"), [1, nan]),
        (pd.Series(["2,5", None], dtype="category"), [2.5, nan]),
        (np.array(["2,5", "3"]), [2.5, 3]),
        (pa.array([1, None]), [1, nan]),
        (["\uff15", "\uff12\uff0e\uff15"], [5, 2.5]),
        ([], []),
    ],
)
def test_numbers(cells, expected):
    np.testing.assert_array_equal(read_numbers(cells, "kg"), expected)


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        (["850,5", "1.200"], "'1.200' in row 'b' may have a decimal mark or a thousands separator"),
        (["850.5", "1,200"], "'1,200' in row 'b' may have"),
        (["850", "1,200"], "'1,200' in row 'b' may have"),
        (["850,5", "1,200", "2.5"], "'1,200' in row 'b' may have"),
        ([3, "5 kg"], "'5 kg' in row 'b' is not a number"),
    ],
)
def test_a_refusal_names_the_row(cells, problem):
    with pytest.raises(InputError, match=f"kg: {problem}"):
        read_numbers(pd.Series(cells, list("abc"[: len(cells)])), "kg")


def test_degrees_have_no_thousands():
    np.testing.assert_array_equal(read_decimals(["60,169", "north", 24.9]), [60.169, nan, 24.9])


def test_tours_costs_and_speeds(run):
    Path("stops.csv").write_text("address;demand\nUnioninkatu 34;850,5\nFredrikinkatu 32;1.200")
    assert "'demand': '1.200' in row 2 may" in run("tour", "stops.csv", "--capacity", 900).refusal
    Path("roads.csv").write_text("way_id;cost;speed_kph\n1;850,5;30,125\n2;1.200;50")
    assert read_edge_values("roads.csv", SPEED)["speed_kph"].tolist() == [30.125, 50]
    with pytest.raises(InputError, match=r"roads\.csv, column 'cost': '1\.200' in row 2 may"):
        read_edge_values("roads.csv", COST)


@pytest.mark.parametrize(
    "text",
    [
        "address;demand\nUnioninkatu 34;1.200\nFredrikinkatu 32;850,5",
        "address;demand\nUnioninkatu 34;1.200\nFredrikinkatu 32;2.500",
        "lat\tlon\tdemand\n60,1699\t24,9384\t1.200\n60,1712\t24,9441\t2.500",
    ],
)
def test_points_that_may_group_thousands_are_refused_by_every_way_in(run, router, text):
    Path("in.csv").write_text(text)
    refusal = "'1.200' in row .* may have a decimal mark or a thousands separator"
    assert re.search(refusal, run("tour", "in.csv").refusal)
    assert re.search(
        refusal, run("accessibility", "in.csv", "in.csv", "--weights", "demand").refusal
    )
    with pytest.raises(InputError, match=refusal):
        router.tour("in.csv")
    with pytest.raises(InputError, match=refusal):
        router.accessibility("in.csv", "in.csv", weights="demand")
    with pytest.raises(InputError, match=refusal):
        router.flows("in.csv", "Annankatu 20", "demand")


def test_a_workbook_and_a_frame_of_text_are_refused_too(router, tmp_path):
    stops = pd.DataFrame({"address": ["Unioninkatu 34"] * 2, "demand": ["850,5", "1.200"]})
    stops.to_excel(tmp_path / "stops.xlsx", index=False)
    for table in (stops, tmp_path / "stops.xlsx"):
        with pytest.raises(InputError, match=r"'1\.200' in row . may"):
            router.tour(table)


@pytest.mark.parametrize("rows", [",1.200\nAnnankatu 20,2.500", ";1.200\nAnnankatu 20;2.5"])
def test_points_are_decimal_where_the_file_or_the_column_shows_it(router, tmp_path, rows):
    (path := tmp_path / "in.csv").write_text(f"address{rows[0]}demand\nBulevardi 12{rows}")
    assert router.tour(path, start="any", end="any").rounds[0].load == pytest.approx(3.7)


def test_costs_among_semicolons(tmp_path):
    (path := tmp_path / "roads.csv").write_text("way_id;cost\n1;1.200\n2;2.500")
    with pytest.raises(InputError, match=r"'1\.200' in row 1 may"):
        read_edge_values(path, COST)
