"""The analyst's commands give what the Python calls give, beside the user's columns."""

import json
from functools import partial
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest

from routing.maps.legends import format_figure

HOMES = """id,lat,lon,people
007,60.1693,24.9511,10
008,60.1654,24.9356,20
far,0,0,30
009,60.1731,24.9490,40
"""
WORK = """name;address;Jobs
Library;Unioninkatu 34;1 200
=Bakery;Fredrikinkatu 32;2,5
"""
WORK_ADDRESSES = ["Unioninkatu 34", "Fredrikinkatu 32"]


@pytest.fixture(autouse=True)
def homes(run):
    Path("homes.csv").write_text(HOMES)
    Path("work.csv").write_text(WORK)
    return pd.read_csv("homes.csv", index_col="id")


def numbers(outcome, name):
    return [float(cell or "nan") for cell in outcome.column(name)]


def close_to(values):
    return pytest.approx(list(values), abs=1e-3, nan_ok=True)


def test_nearest_of(run, router, homes):
    outcome = run("nearest-of", "homes.csv", "work.csv", "--k", 2)
    expected = router.nearest_of(homes, pd.Series(WORK_ADDRESSES, ["Library", "'=Bakery"]), 2)
    assert outcome.column("origin_id") == expected["origin"].tolist()
    assert outcome.column("place_name") == expected["place"].fillna("").tolist()
    assert numbers(outcome, "duration_s") == close_to(expected["duration_s"])
    assert outcome.column("status") == expected["status"].tolist()
    assert "Origins: 4 (3 ok, 1 off_network)" in outcome.err


def test_accessibility(run, router, homes):
    words = "accessibility", "homes.csv", "work.csv", "--weights", "jobs", "--minutes", "2,9"
    outcome = run(*words, "--decay", "linear")
    expected = router.accessibility(homes, WORK_ADDRESSES, [1200, 2.5], [2, 9], decay="linear")
    assert outcome.cells[0][:6] == ["id", "lat", "lon", "people", "jobs_2", "jobs_9"]
    assert numbers(outcome, "jobs_9") == close_to(expected[9])
    rows = json.loads(run(*words, "--json", "--map", "a.html", "--map-column", "jobs_9").out)[
        "rows"
    ]
    assert [row["jobs_9"] for row in rows] == [1202.5, 1202.5, None, 1202.5]
    assert "Jobs within 9 min" in Path("a.html").read_text()


@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "parquet", "xlsx"])
def test_areas_keep_their_shapes_and_columns(run, router, homes, suffix):
    points = geopandas.points_from_xy(homes["lon"], homes["lat"], crs=4326)
    zones = geopandas.GeoDataFrame({"zone": homes.index, "credit": 1}, geometry=points).drop(2)
    zones = zones.to_crs(3067).assign(geometry=lambda frame: frame.buffer(40))
    zones.to_file("zones.gpkg")
    words = "zones.gpkg", "amenity=pharmacy", "--minutes", 2, "--output", f"out.{suffix}"
    assert run("accessibility", *words).code == 0
    read = {"parquet": pd.read_parquet, "xlsx": partial(pd.read_excel, engine="openpyxl")}.get(
        suffix, geopandas.read_file
    )
    saved = read(f"out.{suffix}")
    assert (
        saved["places_2"].tolist()
        == router.accessibility(zones, "amenity=pharmacy", minutes=2)[2].tolist()
    )
    assert len(saved.filter(like="credit").columns) == 1 + hasattr(saved, "to_crs")
    if hasattr(saved, "to_crs"):
        assert saved.to_crs(3067).area.tolist() == pytest.approx(zones.area.tolist(), rel=1e-4)


@pytest.mark.parametrize(
    "demand",
    [
        "Origin,Destination,Trips\n007,008,5\n009,007,2.5\nfar,008,3\n",
        "A title\nzone;007;008\n007;;5\n009;2,5;0\nfar;;3\n",
    ],
)
def test_flows(run, router, homes, demand):
    Path("demand.csv").write_text(demand)
    words = "--demand", "demand.csv", "--unrouted", "lost.csv", "--output", "flows.gpkg"
    assert run("flows", "homes.csv", *words).code == 0
    expected = router.flows(homes.loc[["007", "009"]], homes.loc[["008", "007"]], [5, 2.5])
    saved = geopandas.read_file("flows.gpkg").set_index("edge")
    assert saved["flow"].equals(expected["flow"])
    assert saved.geom_equals_exact(expected.geometry, 1e-9).all()
    lost = pd.read_csv("lost.csv", dtype=str)
    assert lost.iloc[:, :4].to_numpy().tolist() == [["far", "008", "3", "off_network"]]


@pytest.mark.parametrize("read", [pd.read_csv, pd.read_parquet])
def test_a_long_answer_is_the_same_when_written_in_blocks(run, homes, monkeypatch, read):
    suffix = read.__name__.removeprefix("read_")
    assert run("flows", "homes.csv", "--output", f"whole.{suffix}").code == 0
    monkeypatch.setattr("routing.io.tables.writing._ROWS_PER_BLOCK", 300)
    assert run("flows", "homes.csv", "--output", f"blocks.{suffix}").code == 0
    pd.testing.assert_frame_equal(read(f"blocks.{suffix}"), read(f"whole.{suffix}"))


def test_flows_of_a_table_of_trips(run, router):
    Path("trips.csv").write_text("from,to,vans\nUnioninkatu 34,Fredrikinkatu 32,4\nQqq 1,Zzz 2,1\n")
    reply = json.loads(run("flows", "trips.csv", "--demand", "vans", "--json").out)
    loads = {row["edge"]: row["flow"] for row in reply["rows"] if row["flow"]}
    assert loads == dict.fromkeys(router.route(*WORK_ADDRESSES).edges.index, 4)
    assert [row["status"] for row in reply["unrouted"]] == ["address_not_found"]
    assert max(numbers(run("flows", "trips.csv"), "flow")) == 1


def test_places_can_be_saved_and_stand_for_their_tag(run, router):
    words = "amenity=pharmacy", "--columns", "opening_hours"
    assert run("places", *words).column("osm") == router.places(words[0]).index.tolist()
    assert run("places", *words, "--output", "shops.csv", "--map", "shops.html").code == 0
    by_file, by_tag = (run("nearest-of", "homes.csv", places) for places in ("shops.csv", words[0]))
    assert by_file.column("place_osm") == by_tag.column("place_osm")


def test_a_matrix_of_the_short_trips(run):
    whole = run("matrix", "homes.csv", "amenity=pharmacy").rows
    short = [row for row in whole if float(row["duration_s"] or "inf") <= 150]
    assert 0 < len(short) < len(whole)
    assert run("matrix", "homes.csv", "amenity=pharmacy", "--max-minutes", 2.5).rows == short
    none = run("matrix", "homes.csv", "amenity=pharmacy", "--max-minutes", 0.001)
    assert none.cells == [list(whole[0])]


def test_isochrones_of_many(run, router, homes):
    words = "--minutes", "1,2", "--direction", "to", "--each", "--output", "areas.gpkg"
    outcome = run("isochrone", "homes.csv", *words, "--map", "areas.html")
    expected = router.isochrone(homes, [1, 2], direction="to", each=True).polygons
    saved = geopandas.read_file("areas.gpkg")
    assert "Locations left out: 1. The first is 'far'" in outcome.err
    assert saved["origin_people"].tolist() == ["10", "10", "20", "20", "40", "40"]
    assert np.allclose(saved["area_km2"], expected["area_km2"])
    both = json.loads(run("isochrone", *WORK_ADDRESSES, "--minutes", 1, "--json").out)
    area_km2 = router.isochrone(WORK_ADDRESSES, 1).polygons["area_km2"].item()
    assert [area["properties"]["area_km2"] for area in both["features"]] == [area_km2]
    assert run("isochrone", "amenity=pharmacy", "--minutes", 1).out.startswith("From 6 places")


@pytest.mark.parametrize(
    ("words", "content", "cause"),
    [
        ("accessibility homes.csv work.csv --weights beds", "", "needs one column 'beds'"),
        (
            "accessibility homes.csv in.csv --weights n",
            'id,lat,lon,n\na,60,24,"1,200"',
            "thousands",
        ),
        ("accessibility homes.csv in.csv --weights n", "id,lat,lon,n\na,60,24,many", "row 'a'"),
        ("accessibility homes.csv in.csv --weights n", "id,lat,lon,n\na,60,24,", "places 'a'"),
        ("accessibility homes.csv work.csv --output homes.csv", "", "replace an input"),
        (
            "accessibility homes.csv work.csv --map a.html --map-column x",
            "",
            "no column of numbers",
        ),
        ("nearest-of homes.csv amenity=zoo", "", "Nothing in"),
        ("nearest-of homes.csv in.csv", "lat,lon", "has no places"),
        ("nearest-of homes.csv work.csv --output out.txt", "", "must end in"),
        ("flows homes.csv --demand in.csv", "origin,target,demand\n007,7,1", "'7'"),
        ("flows homes.csv --demand in.csv", "a,b,c\n007,008,1", "origin, target and demand"),
        ("flows homes.csv --demand in.csv", "id;007;008\n007;0;1.500\n008;2,5;0", "thousands"),
        ("flows homes.csv --demand people", "", "only if each row"),
        ("flows in.csv --id-column n", "n,lat,lon\na,60,24\na,60,25", "more than once"),
        ("flows homes.csv --output out.csv --unrouted out.csv", "", "Two outputs"),
        ("matrix homes.csv --max-minutes 5 --wide cost", "", "no grid"),
        ("isochrone absent.csv", "", "No such file"),
        ("isochrone Unioninkatu 34", "", "quotes"),
        ("isochrone homes.csv work.csv", "", "stand alone"),
        ("isochrone homes.csv --direction up", "", "from, to"),
    ],
)
def test_bad_input_is_refused_by_its_cause(run, words, content, cause):
    Path("in.csv").write_text(f"{content}\n")
    assert cause in run(*words.split()).refusal
    assert sorted(path.name for path in Path().iterdir()) == ["homes.csv", "in.csv", "work.csv"]


def test_competition_keeps_its_small_ratios_and_the_users_words(run, router, homes):
    homes["people"] *= 10_000
    homes.to_csv("zones.csv")
    Path("clinics.csv").write_text("lat,lon,doctors\n60.17,24.95,3\n60.166,24.94,1\n")
    words = "--weights", "doctors", "--population", "people", "--competition", "--direction", "to"
    words = "accessibility", "zones.csv", "clinics.csv", *words, "--decay", "2=1,15=0.4"
    keywords = {"population": "people", "competition": True, "direction": "to"}
    expected = router.accessibility(
        "zones.csv", "clinics.csv", "doctors", decay={2: 1, 15: 0.4}, **keywords
    )
    outcome = run(*words)
    assert numbers(outcome, "doctors_15") == pytest.approx(list(expected[15]), nan_ok=True)
    assert "doctors_15, over a population of 700,000: mean 0.00000571" in outcome.err
    (summary,) = json.loads(run(*words, "--json", "--map", "a.html").out)["summary"]
    assert (summary["column"], summary["mean"]) == ("doctors_15", pytest.approx(4 / 700_000))
    expected.save("b.html")
    for page in (Path("a.html").read_text(), Path("b.html").read_text()):
        assert "Doctors per person within 15 min" in page
        assert "1,000,000 people in 4 zones" in page
        assert '"Clinic"' in page
    assert "time bands" in run(*words[:-1], "2=1,15=0,4").err


def test_the_headline_of_the_nearest_places_is_that_of_the_median_person(run):
    Path("homes.csv").write_text(HOMES.replace(",10\n", ",900\n"))
    words = "nearest-of", "homes.csv", "amenity=pharmacy", "--population", "people"
    outcome = run(*words, "--json", "--map", "a.html", "--map-column", "distance_m")
    distance_m = json.loads(outcome.out)["rows"][0]["distance_m"]
    page = Path("a.html").read_text()
    assert "Distance to the nearest pharmacy" in page
    assert f'"median person: ", "{format_figure(distance_m)} metres"' in page
