import re
from itertools import product
from pathlib import Path

import geopandas
import pyarrow.parquet as pq
import pytest
import shapely

from routing.cli.table_jobs import matrix_job

ORIGINS = {"01": "Unioninkatu 34", "02": "Nowhere Lane 7", "03": "Fredrikinkatu 32"}
TARGETS = {"a": (60.1699, 24.9384), "b": (0.5, 0.5), "c": (60.1712, 24.9441)}


@pytest.fixture(autouse=True)
def _tables(run, monkeypatch):
    monkeypatch.setattr(matrix_job, "_ORIGINS_PER_CHUNK", 2)
    monkeypatch.setattr(matrix_job, "_CELLS_PER_WRITE", 60)
    Path("o.csv").write_text("id,address\n" + "".join(f"{k},{v}\n" for k, v in ORIGINS.items()))
    rows = (f"{key};{lat};{lon}\n" for key, (lat, lon) in TARGETS.items())
    Path("t.csv").write_text("id;lat;lon\n" + "".join(rows))


def test_pairs_come_in_order_and_equal_single_routes(run, router):
    outcome = run("matrix", "o.csv", "t.csv")
    pairs = [(row["origin_id"], row["target_id"]) for row in outcome.rows]
    assert pairs == list(product(ORIGINS, TARGETS))
    statuses = ["ok", "off_network", "ok"]
    assert outcome.column("status") == [*statuses, *["address_not_found"] * 3, *statuses]
    for (origin, target), row in zip(pairs, outcome.rows, strict=True):
        if row["status"] == "ok":
            route = router.route(ORIGINS[origin], TARGETS[target])
            assert float(row["distance_m"]) == pytest.approx(route.distance_m, abs=6e-4)
            assert float(row["duration_s"]) == pytest.approx(route.duration_s, abs=6e-4)
        else:
            assert row["cost"] == ""
            assert ("Nowhere" if origin == "02" else "0.500000") in row["reason"]
    assert outcome.rows[0]["origin_precision"] == "house"
    assert outcome.err.endswith(
        "Pairs: 9 (4 ok, 3 address_not_found, 2 off_network). With an end over 100 m from the "
        "road: 2. With an end moved to another road: 2.\n"
    )
    assert "cut off" in outcome.rows[-1]["reason"]


def test_one_table_is_both_sides(run):
    assert run("matrix", "o.csv").out == run("matrix", "o.csv", "o.csv").out
    assert run("matrix", "o.csv", "--output", "m.parquet").code == 0
    assert pq.read_table("m.parquet")["distance_m"].to_pylist()[::4] == [0, None, 0]


def test_a_pair_without_a_route_says_so(run, router):
    start, end = ORIGINS["01"], TARGETS["a"]
    door = router.route(start, end).to_geodataframe().geometry.iloc[0].coords[0]
    moat = shapely.Point(door).buffer(0.002).boundary.buffer(0.0001)
    geopandas.GeoSeries([moat], crs=4326).to_file("moat.geojson")
    row = run("matrix", "o.csv", "t.csv", "--close", "moat.geojson").rows[0]
    assert (row["status"], row["duration_s"]) == ("no_route", "")


def test_wide_is_the_same_numbers_as_a_grid(run):
    wide = run("matrix", "o.csv", "t.csv", "--wide", "duration_s")
    assert wide.column("id") == list(ORIGINS)
    cells = [row[target] for row in wide.rows for target in TARGETS]
    assert cells == run("matrix", "o.csv", "t.csv").column("duration_s")


def test_semicolons_come_with_decimal_commas(run):
    grid = run("matrix", "t.csv", "o.csv", "--wide", "distance_m", "--semicolons")
    assert grid.out.startswith('"id";"lat";')
    assert re.search(r';"\d+,\d{1,3}";', grid.out)


def test_rough_matches_are_counted_once_for_each_row(run):
    Path("s.csv").write_text("address\nUnioninkatu\nFredrikinkatu 32\n")
    assert run("matrix", "s.csv").err.endswith("only to a street: 1.\n")
    assert run("matrix", "o.csv", "s.csv").err.endswith("only to a street: 1.\n")


def test_no_pair_with_a_route_is_no_answer(run):
    Path("far.csv").write_text("lat,lon\n0.5,0.5\n")
    outcome = run("matrix", "o.csv", "far.csv")
    assert (outcome.code, len(outcome.out.splitlines())) == (1, 4)


def test_refusals(run, monkeypatch):
    assert "replace an input" in run("matrix", "o.csv", "t.csv", "--output", "t.csv").refusal
    assert ".xlsx or .parquet" in run("matrix", "o.csv", "--output", "m.gpkg").refusal
    assert "distance_m, duration_s" in run("matrix", "o.csv", "--wide", "speed").refusal
    Path("none.csv").write_text("address\n")
    assert "no targets" in run("matrix", "o.csv", "none.csv").refusal
    monkeypatch.setattr(matrix_job, "MAX_TARGETS", 2)
    assert "may have 2 targets" in run("matrix", "o.csv").refusal
