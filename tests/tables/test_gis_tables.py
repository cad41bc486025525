"""GIS files as the input of a batch or a matrix."""

import json
import zipfile
from pathlib import Path

import geopandas
import pytest
import shapely

DEPOT = "Unioninkatu 34"
POINTS = [(24.9384, 60.1699), (24.9441, 60.1712)]


@pytest.fixture
def shops():
    columns = {"name": ["007", "Öljy €"], "city": "Helsinki"}
    return geopandas.GeoDataFrame(columns, geometry=shapely.points(POINTS), crs=4326)


@pytest.fixture
def expected_m(router):
    return pytest.approx([router.route(DEPOT, p[::-1]).distance_m for p in POINTS], abs=0.02)


def distances_m(outcome):
    return [float(cell) for cell in outcome.column("distance_m")]


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize("crs", [4326, 3067, 3879])
@pytest.mark.parametrize("suffix", ["gpkg", "geojson", "shp", "fgb", "parquet"])
def test_points_in_any_format_and_crs(run, shops, expected_m, suffix, crs):
    name, frame = f"shops.{suffix}", shops.to_crs(crs)
    if suffix == "parquet":
        frame.to_parquet(name)
    else:
        frame.to_file(name, **({"SPATIAL_INDEX": "NO"} if suffix == "fgb" else {}))
    outcome = run("batch", name, "--from", DEPOT)
    assert outcome.column("name") == ["007", "Öljy €"]
    assert distances_m(outcome) == expected_m
    assert run("matrix", name).column("target_name") == ["007", "Öljy €"] * 2
    for output in ("out.gpkg", "out.parquet", "out.xlsx"):
        assert run("batch", name, "--from", DEPOT, "--output", output).code == 0


@pytest.mark.parametrize(
    "template", ["{wpt}<trk><trkseg><trkpt lat='1' lon='1'/></trkseg></trk>", "<rte>{rtept}</rte>"]
)
def test_gpx_gives_its_waypoints_or_else_its_route(run, expected_m, template):
    points = {
        tag: "".join(
            f"<{tag} lat='{lat}' lon='{lon}'><name>Stop</name><src>GPS</src></{tag}>"
            for lon, lat in POINTS
        )
        for tag in ("wpt", "rtept")
    }
    Path("in.gpx").write_text(f"<gpx version='1.1'>{template.format(**points)}</gpx>")
    outcome = run("batch", "in.gpx", "--from", DEPOT)
    assert (outcome.column("name"), distances_m(outcome)) == (["Stop"] * 2, expected_m)
    assert "magvar" not in outcome.cells[0]


def test_a_zipped_shapefile_and_geojson_under_another_name(run, shops, expected_m):
    shops.to_file("shops.shp")
    with zipfile.ZipFile("packed.zip", "w") as archive:
        for file in Path().glob("shops.*"):
            archive.write(file)
    Path("shops.txt").write_text(shops.to_json())
    for name in ("packed.zip", "shops.txt"):
        assert distances_m(run("batch", name, "--from", DEPOT)) == expected_m


def test_kml(run, shops, expected_m):
    shops.to_file("shops.kml", driver="KML")
    assert distances_m(run("batch", "shops.kml", "--from", DEPOT)) == expected_m


def test_a_line_is_a_trip_and_an_area_a_place(run, shops, router, expected_m):
    lines = [shapely.LineString([POINTS[0], (25, 60), POINTS[1]]), None]
    shops.set_geometry(lines, crs=4326).to_file("lines.gpkg")
    outcome = run("batch", "lines.gpkg")
    trip = router.route(POINTS[0][::-1], POINTS[1][::-1])
    assert float(outcome.rows[0]["distance_m"]) == pytest.approx(trip.distance_m, abs=0.01)
    assert outcome.column("status") == ["ok", "bad_input"]
    shops.to_crs(3067).buffer(0.005).to_file("areas.gpkg")
    assert distances_m(run("batch", "areas.gpkg", "--from", DEPOT)) == expected_m


def test_a_point_is_the_end_that_no_column_names(run, shops, expected_m):
    shops.to_file("shops.gpkg")
    assert "a trip needs two" in run("batch", "shops.gpkg").refusal
    shops.assign(origin=DEPOT).to_file("trips.gpkg")
    assert distances_m(run("batch", "trips.gpkg")) == expected_m


def test_shapes_count_before_stale_columns_and_an_address_fills_a_gap(run, shops):
    shops.loc[1, "geometry"] = None
    shops.assign(lat=1.0, lon=1.0, address="Fredrikinkatu 32").to_file("shops.geojson")
    outcome = run("batch", "shops.geojson", "--from", DEPOT)
    assert outcome.column("target_precision") == ["coordinates", "house"]
    assert outcome.column("status") == ["ok", "ok"]


def test_the_ids_of_geojson_features_are_kept(run, shops):
    collection = shops.to_geo_dict()
    for feature, number in zip(collection["features"], (17, 4), strict=True):
        feature["id"] = number
    Path("in.geojson").write_text(json.dumps(collection))
    assert run("batch", "in.geojson", "--from", DEPOT).column("id") == ["17", "4"]


def test_several_layers_need_a_choice(run, shops):
    shops.to_file("in.gpkg", layer="shops")
    shops[:1].to_file("in.gpkg", layer="depots")
    assert "'shops', 'depots'. Choose with --layer" in run("matrix", "in.gpkg").refusal
    assert "no layer 'x'" in run("matrix", "in.gpkg", "--layer", "x").refusal
    assert len(run("matrix", "in.gpkg", "--layer", "Depots", "--to-layer", "shops").rows) == 2


def test_unusable_files_are_refused_with_the_cause(run, shops):
    shops.to_crs(3067).to_file("shops.shp")
    Path("shops.prj").unlink()
    assert "has no CRS" in run("matrix", "shops.shp").refusal
    Path("shops.shx").unlink()
    assert "shx" in run("matrix", "shops.shp").refusal
    Path("cut.geojson").write_text(shops.to_json()[:150])
    assert "Cannot read cut.geojson as a GIS file" in run("matrix", "cut.geojson").refusal
    Path("old.geojson").write_text(shops.to_json(ensure_ascii=False), encoding="cp1252")
    assert "not UTF-8" in run("matrix", "old.geojson").refusal
    Path("odd.geojson").write_text(shops.to_json().replace('"Feature"', '"feature"', 1))
    assert "only 1 can be read" in run("matrix", "odd.geojson").refusal
    Path("none.geojson").write_text(shops[:0].to_json())
    assert "no features" in run("matrix", "none.geojson").refusal
