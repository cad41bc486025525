"""--before-and-after, on each command that has it."""

import json
from pathlib import Path

import geopandas
import pandas as pd
import pytest
import shapely

from tests.support.drawings import Drawing

TOWN = Drawing(
    "a-1-b---c-2-d\n    |   |\n    5   6\n    |   |\n    g---h",
    {"ab": "", "bc": "name=Bridge", "cd": "", "bghc": "name=Detour"},
)
CLOSURE = "--close", "Bridge", "--before-and-after"


@pytest.fixture
def ask(run):
    TOWN.write(Path("town.osm"))
    homes = pd.DataFrame([TOWN["1"], TOWN["2"]], columns=["lat", "lon"])
    homes.assign(id=["west", "east"], people=[30, 10]).to_csv("homes.csv", index=False)
    homes[1:].assign(id="old").to_csv("clinics.csv", index=False)
    return lambda *words: run(*words, "--network", "town.osm")


@pytest.mark.parametrize("command", [["nearest-of"], ["accessibility", "--minutes", "1.5"]])
def test_origins_keep_their_columns_and_are_weighted(ask, command):
    outcome = ask(*command, "homes.csv", "clinics.csv", "--population", "people", *CLOSURE)
    assert outcome.column("id") == ["west", "east"]
    assert outcome.column("outcome") == ["loses", "unchanged"]
    assert "Closed: Bridge." in outcome.err
    assert "Worse off: 30 people (75%)" in outcome.err


@pytest.mark.parametrize("command", ["flows", "assign"])
def test_a_new_link_takes_the_flow(ask, command):
    line = shapely.LineString([TOWN[mark][::-1] for mark in "56"])
    geopandas.GeoDataFrame({"name": ["Link"]}, geometry=[line], crs=4326).to_file("link.geojson")
    files = "--output", "roads.gpkg", "--pairs", "pairs.csv", "--json"
    outcome = ask(command, "homes.csv", "--demand", 20, "--add", "link.geojson", *CLOSURE, *files)
    answer = json.loads(outcome.out)
    assert answer["changes"] == ["Closed: Bridge.", "New: Link."]
    assert answer["summary"]["loses"]["demand"] == 40
    assert answer["totals"]["vehicle_km"]["difference"] == pytest.approx(40 * 0.2, rel=1e-3)
    changed = geopandas.read_file("roads.gpkg").query("change != ''")
    assert sorted(zip(changed["change"], changed["difference"], strict=True)) == [
        *[("closed", -20)] * 2,
        *[("new", 20)] * 2,
    ]
    assert pd.read_csv("pairs.csv")["outcome"].value_counts().to_dict() == {
        "loses": 2,
        "unchanged": 2,
    }


def test_new_sites_need_no_other_change(ask):
    words = "best-sites", "homes.csv", "homes.csv", "--existing", "clinics.csv"
    outcome = ask(*words, "--before-and-after")
    assert outcome.column("outcome") == ["gains", "unchanged"]
    assert "New places: west." in outcome.err


def test_betweenness(ask):
    rows = ask("betweenness", *CLOSURE).rows
    assert {row["outcome"] for row in rows if row["name"] == "Detour"} == {"more"}


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--before-and-after"], "needs a change"),
        (["--pairs", "pairs.csv"], "--pairs goes with"),
        (["--tolerance", "1"], "--tolerance goes with"),
        ([*CLOSURE, "--unrouted", "lost.csv"], "Give --pairs"),
    ],
)
def test_options_that_do_not_go_together(ask, words, cause):
    assert cause in ask("flows", "homes.csv", *words).refusal
