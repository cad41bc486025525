"""The columns and layers of tables of speeds, costs and new links are used, or named."""

import json

import geopandas
import pandas as pd
import pytest
import shapely

from routing import InputError, NoRouteError
from tests.support.drawings import STEADY_CAR, Drawing

U = Drawing("a-1-b\n    |\nd-2-c", {"ab": "", "bc": "", "cd": ""})


@pytest.fixture
def router(tmp_path):
    return U.router(tmp_path, STEADY_CAR)


def shapes(*geometries, **columns):
    return geopandas.GeoDataFrame(columns, geometry=list(geometries), crs=4326)


def line(marks):
    return shapely.LineString([U[mark][::-1] for mark in marks])


def zone(west, east):
    """A polygon round the top road, between the longitudes of two marks."""
    return shapely.box(U[west][1], U["a"][0] - 1e-4, U[east][1], U["a"][0] + 1e-4)


def top_road(router):
    return router.edges().query("way_id == 1").iloc[0]


@pytest.mark.parametrize("is_file", [False, True])
@pytest.mark.parametrize(
    ("columns", "speed_kph"),
    [
        ({"speed_mph": [10]}, 16.09),
        ({"Speed (mph)": ["12,5"], "unit": ["mph"]}, 20.12),
        ({"speed_kph": [16], "speed_mph": [10]}, 16),
        ({"speed": ["12,5"], "year": [2026]}, 12.5),
    ],
)
def test_speeds_in_other_units_and_as_text(router, tmp_path, caplog, is_file, columns, speed_kph):
    table = pd.DataFrame({"way_id": [1], **columns})
    table.to_csv(tmp_path / "speeds.csv", index=False)
    changed = router.with_changes(speed_kph=tmp_path / "speeds.csv" if is_file else table)
    assert top_road(changed)["speed_kph"] == pytest.approx(speed_kph, abs=0.01)
    assert ("['year']" in caplog.text) == ("year" in columns)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"period": ["am", "pm"]}, "'period' gives the rows different times"),
        ({"speed_mph": [30, 30]}, "give different values of speed_kph"),
        ({"unit": ["km/h", "mph"]}, "'unit' has 'mph'"),
        ({"direction": ["forward", "backward"]}, "'direction', but a way"),
    ],
)
def test_columns_that_change_what_speeds_mean_are_refused(router, tmp_path, columns, cause):
    table = pd.DataFrame({"way_id": [1, 2], "speed_kph": [30, 30], **columns})
    table.to_csv(tmp_path / "speeds.csv", index=False)
    for speeds in (table, tmp_path / "speeds.csv"):
        with pytest.raises(InputError, match=cause):
            router.with_changes(speed_kph=speeds)


def test_the_name_of_a_series_does_not_settle_its_unit(router):
    with pytest.raises(InputError, match="called 'speed_mph'"):
        router.with_changes(speed_kph=router.edges()["speed_kph"].rename("speed_mph"))


def test_costs_as_text_have_one_reading(router):
    assert top_road(router.with_changes(cost={1: "850,5"}))["cost"] == 850.5
    costs = pd.DataFrame({"way_id": [1, 2], "cost": ["1.200", "850,5"]})
    for form in (costs, costs.set_index("way_id")["cost"], {1: "1.200", 2: "850,5"}):
        with pytest.raises(InputError, match=r"'1\.200' in row . may have"):
            router.with_changes(cost=form)


@pytest.mark.parametrize("name", ["zones.geojson", "zones.gpkg", "zones.parquet", "zones.csv"])
def test_speeds_by_neighbouring_polygons(run, tmp_path, name):
    zones = shapes(zone("a", "1"), zone("1", "b"), speed_kph=[9, 18])
    if name == "zones.csv":
        zones.to_csv(tmp_path / name, index=False)
    elif name == "zones.parquet":
        zones.to_crs(3857).to_parquet(tmp_path / name)
    else:
        zones.assign(osm_id=[2, 3]).to_crs(3857).to_file(tmp_path / name)
    ends = (f"{lat},{lon}" for lat, lon in (U["a"], U["b"]))
    outcome = run("route", *ends, "--osm", U.write(tmp_path / "u.osm"), "--speeds", name, "--json")
    assert json.loads(outcome.out)["duration_s"] == pytest.approx(40 + 20, abs=0.05)


def test_overlapping_polygons_must_agree(router):
    with pytest.raises(InputError, match="different values"):
        router.with_changes(speed_kph=shapes(zone("a", "1"), zone("a", "b"), speed_kph=[9, 18]))


@pytest.mark.parametrize(
    ("column", "value", "lengths_m"),
    [
        ("oneway", "FT", [100, 500]),
        ("ONE_WAY", "tf", [500, 100]),
        ("Dir", "B", [100, 100]),
        ("Oneway", "Yes", [100, 500]),
        ("oneway", -1.0, [500, 100]),
    ],
)
def test_directions_of_new_links(router, column, value, lengths_m):
    linked = router.with_changes(add=shapes(line("ad"), speed_mph=[50], **{column: [value]}))
    routes = linked.route(U["a"], U["d"]), linked.route(U["d"], U["a"])
    assert [round(route.distance_m) for route in routes] == lengths_m
    assert set(linked.edges().query("way_id < 0")["speed_kph"].round()) == {80}


@pytest.mark.parametrize("values", [["yes", "T"], ["FT", "N"]])
def test_unclear_directions_are_refused(router, values):
    with pytest.raises(InputError, match=f"link 1 has '{values[1]}' in the column 'oneway'"):
        router.with_changes(add=shapes(line("ad"), line("12"), oneway=values))


def test_every_layer_of_a_file_is_used_or_named(router, tmp_path, caplog):
    path = tmp_path / "works.gpkg"
    shapes(shapely.Point(U["2"][::-1])).to_file(path, layer="signs")
    shapes(line("ab")).to_file(path, layer="north")
    shapes(line("cd")).to_crs(3857).to_file(path, layer="south")
    assert set(router.with_changes(close=path).edges()["way_id"]) == {U.way_id("bc")}
    assert "are not used: 'signs'" in caplog.text


def test_a_gpx_file_closes_its_tracks_and_its_routes(router, tmp_path):
    def points(tag, marks):
        return "".join(f'<{tag} lat="{U[mark][0]}" lon="{U[mark][1]}"/>' for mark in marks)

    (tmp_path / "works.gpx").write_text(
        f'<gpx version="1.1">{points("wpt", "b")}<rte>{points("rtept", "cd")}</rte>'
        f"<trk><trkseg>{points('trkpt', 'ab')}</trkseg></trk></gpx>"
    )
    closed = router.with_changes(close=tmp_path / "works.gpx")
    assert set(closed.edges()["way_id"]) == {U.way_id("bc")}
    with pytest.raises(NoRouteError):
        closed.route(U["1"], U["c"])


def test_the_numbers_of_new_links_may_be_text(router):
    linked = router.with_changes(add=shapes(line("ad"), speed_kph=["7,2"], cost=["850,5"]))
    link = linked.edges().query("way_id < 0").iloc[0]
    assert (link["duration_s"], link["cost"]) == pytest.approx((50, 850.5), abs=0.01)
    with pytest.raises(InputError, match=r"'1\.200' in row 0 may have"):
        router.with_changes(add=shapes(line("ad"), line("12"), cost=["1.200", "850,5"]))


@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_lengths_with_decimal_commas_fit_another_profile(dialect, tmp_path, caplog):
    town = Drawing("a-b-c\n  d", {"abc": "", "bd": "highway=cycleway"})
    edges = town.router(tmp_path).edges(geometry=False).assign(speed_kph=7.5)
    edges.to_csv(tmp_path / "speeds.csv", index=False, **dialect)
    bike = town.router(tmp_path, "bike").with_changes(speed_kph=tmp_path / "speeds.csv")
    assert bike.edges().query("way_id == 1")["speed_kph"].tolist() == pytest.approx([7.5] * 4, 1e-3)
    assert "other traffic" not in caplog.text
