"""Files of lines: their formats and layers, the cache, saved networks and the commands."""

import json
import struct
import zipfile

import geopandas
import httpx
import numpy as np
import pandas as pd
import pyogrio
import pytest
import shapely

from routing import InputError, Router
from routing.io.lines import files
from tests.support.street_lines import at, block, streets

NAMES = ["Etelätie", "Itäkatu", "Pohjoistie", "Länsikatu"]


@pytest.fixture
def lines():
    return block(NAME_FI=NAMES, SPEED=[36, 36, 72, 72], DIR=["FT", "B", "B", "B"]).to_crs(3067)


def write(lines, path):
    if path.suffix == ".parquet":
        lines.to_parquet(path)
    elif path.suffix == ".zip":
        lines.to_file(path.with_suffix(".shp"))
        with zipfile.ZipFile(path, "w") as archive:
            for suffix in (".shp", ".shx", ".dbf", ".prj", ".cpg"):
                archive.write(path.with_suffix(suffix), f"open data/roads{suffix}")
            archive.writestr("__MACOSX/open data/._roads.shp", "not a Shapefile")
    else:
        lines.to_file(path)
    return path


@pytest.mark.parametrize("suffix", [".shp", ".zip", ".gpkg", ".geojson", ".parquet"])
def test_a_file_gives_what_its_table_does(lines, tmp_path, suffix):
    router = Router.from_file(write(lines, tmp_path / f"roads{suffix}"), name="NAME_FI")
    pd.testing.assert_frame_equal(
        router.edges(), Router.from_lines(lines, name="NAME_FI").edges(), check_dtype=False
    )
    assert router.route(at(300, 0), at(0, 0)).duration_s == pytest.approx(45, abs=0.01)
    walk = router.with_profile("foot").route(at(300, 0), at(0, 0))
    assert walk.distance_m == pytest.approx(300, abs=0.1)


def test_the_layer_of_lines_is_chosen_or_asked_for(lines, tmp_path, caplog):
    path = tmp_path / "city.gpkg"
    streets(shapely.Point(0, 0)).to_file(path, layer="stops")
    with pytest.raises(InputError, match=r"no layer of lines.*'stops' \(Point\)"):
        Router.from_file(path)
    lines.to_file(path, layer="roads")
    assert len(Router.from_file(path).edges()) == 7
    assert "are not used: 'stops'" in caplog.text
    lines[:1].to_file(path, layer="rivers")
    with pytest.raises(InputError, match=r"several layers of lines: 'roads', 'rivers'.*layer="):
        Router.from_file(path)
    assert len(Router.from_file(path, layer="Rivers").edges()) == 1


def test_the_cache_follows_a_shapefiles_other_parts_and_repeats_the_notices(
    lines, tmp_path, caplog
):
    path = write(lines, tmp_path / "roads.shp")
    Router.from_file(path)
    first_notices = caplog.messages.copy()
    Router.from_file(path)
    assert caplog.messages == 2 * first_notices
    write(lines.assign(SPEED=10), path)
    assert set(Router.from_file(path).edges()["speed_kph"].round()) == {10}
    path.with_suffix(".prj").unlink()
    with pytest.raises(InputError, match=r"roads\.shp: The lines have no CRS.*--network-crs"):
        Router.from_file(path)
    assert Router.from_file(path, crs=3067).edges()["length_m"].max() == pytest.approx(300)


def test_a_saved_network_opens_whole(tmp_path):
    lines = pd.concat([block(name=NAMES), streets([(150, 4), (150, 99)])]).assign(cost=2.0)
    router = Router.from_lines(lines)
    router.save(tmp_path / "city.routing")
    reopened = Router.from_file(tmp_path / "city.routing")
    pd.testing.assert_frame_equal(reopened.edges(), router.edges())
    assert reopened.line_report().to_dict() == router.line_report().to_dict()
    assert reopened.geocode("Itäkatu / Etelätie").precision == "crossing"
    assert reopened.metric == "cost"


@pytest.mark.parametrize("suffix", [".shp", ".zip", ".gpkg", ".geojson", ".parquet"])
def test_a_file_that_is_cut_short_is_refused(lines, tmp_path, suffix):
    path = write(lines, tmp_path / f"roads{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="roads"):
        Router.from_file(path)


def test_a_shapefile_whose_table_is_cut_short_is_refused(lines, tmp_path):
    table = write(lines, tmp_path / "roads.shp").with_suffix(".dbf")
    table.write_bytes(table.read_bytes()[:-50])
    with pytest.raises(InputError, match=r"roads\.dbf is cut short"):
        Router.from_file(tmp_path / "roads.shp")


def test_a_malformed_feature_is_named_and_an_empty_one_skipped(lines, tmp_path, caplog):
    path, collection = tmp_path / "roads.geojson", json.loads(lines.to_json(to_wgs84=True))
    collection["features"][1]["geometry"] = None
    path.write_text(json.dumps(collection))
    Router.from_file(path)
    assert "Skipped features without a shape: 1, such as feature 1 " in caplog.text
    collection["features"][2]["geometry"]["coordinates"][1][0] = "east"
    path.write_text(json.dumps(collection))
    with pytest.raises(InputError, match=r"geometry of feature 2 .* cannot be read"):
        Router.from_file(path)


def test_an_arc_has_its_length(tmp_path):
    path = tmp_path / "arc.gpkg"
    half_circle = struct.pack("<BII6d", 1, 8, 3, 385e3, 6672e3, 385.1e3, 6672.1e3, 385.2e3, 6672e3)
    shapes = np.array([half_circle], object)
    pyogrio.raw.write(str(path), shapes, [], [], geometry_type="Unknown", crs="EPSG:3067")
    assert Router.from_file(path).edges()["length_m"].max() == pytest.approx(314.2, abs=0.2)


@pytest.mark.parametrize("suffix", [".gpkg", ".parquet"])
def test_too_many_features_are_refused(lines, tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(files, "MAX_FEATURES", 3)
    with pytest.raises(InputError, match="4 features, and 3 is the most"):
        Router.from_file(write(lines, tmp_path / f"roads{suffix}"))


def test_other_networks_refuse_what_is_about_lines():
    with pytest.raises(InputError, match="It is for a file of GIS lines"):
        Router.sample(oneway="DIR")
    with pytest.raises(InputError, match="not made from GIS lines"):
        Router.sample().line_report()


def test_the_commands_take_columns_and_a_layer(lines, tmp_path, run):
    path = tmp_path / "city.gpkg"
    lines.to_file(path, layer="roads")
    lines[:1].to_file(path, layer="rivers")
    options = "--network", path, "--network-layer", "roads", "--name-column", "NAME_FI"
    ends = "Etelätie & Itäkatu", "Etelätie & Länsikatu"
    outcome = run("route", *ends, *options, "--speed-kph", 18, "--oneway-column", "", "--json")
    assert json.loads(outcome.out)["duration_s"] == pytest.approx(60, abs=0.1)


def test_check_lines_writes_the_near_misses(tmp_path, run):
    path, output = tmp_path / "roads.gpkg", tmp_path / "misses.gpkg"
    streets([(0, 0), (200, 0)], [(50, 2), (50, 99)]).to_file(path)
    command = "check-lines", "--network", path, "--output"
    assert "feature 1 ends 2.00 m from feature 0" in run(*command, output).out
    assert geopandas.read_file(output)["gap_m"].tolist() == [2]
    assert json.loads(run(*command, output, "--tolerance-m", 3, "--json").out)["part_count"] == 1
    assert geopandas.read_file(output).empty
    assert "would replace an input" in run(*command, path).refusal


def test_a_real_shapefile_in_feet(shared):
    path = shared / "networks" / "mesa-streets.shp"
    router = Router.from_file(path)
    lengths_m = router.edges().groupby("feature")["length_m"].sum() / 2
    in_feet = geopandas.read_file(path).length
    assert lengths_m.tolist() == pytest.approx((in_feet * 0.3048).tolist(), rel=2e-4)
    assert router.line_report().part_count == 1
    assert (router.compare(trips=5, algorithms=["astar", "ch"]).index.size) == 3


def test_a_map_of_lines_credits_osm_only_for_its_tiles(lines, tmp_path, page):
    route = Router.from_lines(lines).route(at(0, 0), at(300, 100), trace=True)
    route.map().save(tmp_path / "route.html")
    page.goto((tmp_path / "route.html").as_uri())
    credit = page.get_by_text("© OpenStreetMap contributors")
    page.get_by_label("OSM tiles").wait_for()
    assert not credit.is_visible()
    page.get_by_label("OSM tiles").check()
    assert credit.is_visible()


def test_the_server_offers_every_profile_on_lines(lines, tmp_path, serve):
    path = write(lines, tmp_path / "roads.gpkg")
    server = serve("--network", path, "--name-column", "NAME_FI")
    trip = {"from": "Etelätie & Itäkatu", "to": "Etelätie & Länsikatu"}
    for profile, distance_m in (("car", 700), ("foot", 300)):
        reply = httpx.get(f"{server.url}/api/trace", params=trip | {"profile": profile}, timeout=90)
        assert reply.json()["route"]["distance_m"] == pytest.approx(distance_m, abs=0.1)
    ends = ";".join("{1},{0}".format(*at(*point)) for point in ((10, 0), (300, 100)))
    reply = httpx.get(f"{server.url}/route/v1/car/{ends}?steps=true&annotations=true", timeout=90)
    assert reply.json()["routes"][0]["legs"][0]["steps"][1]["name"] == "Itäkatu"
