"""Heights from rasters, and what slopes do to walking and cycling."""

import pickle
from xml.etree import ElementTree

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest
import rasterio
import shapely

from routing import InputError, Router
from routing.profiles.profile import FOOT
from routing.server.osrm.node_ids import nodes_along, nodes_around
from tests.support.drawings import Drawing

ROAD = Drawing("a---m---b---n---c---o---d", {"amb": "", "bnc": "", "cod": ""})  # 1,200 m eastward
UP, DOWN = (ROAD["a"], ROAD["d"]), (ROAD["d"], ROAD["a"])
CELL_M, VOID = 10, -32768


def hillside(path, crs="EPSG:32632", valley_m=0, void=False):
    """Ground that rises 8% to the east, perhaps with a valley or a void at n."""
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(*ROAD["a"][::-1])
    east_m = CELL_M * (np.arange(200) + 0.5) - 400
    heights_m = np.tile(500 + 0.08 * east_m, (80, 1))
    heights_m[:, abs(east_m - 600) < 100] -= valley_m
    if void:
        heights_m[:, abs(east_m - 600) < 100] = VOID
    transform = rasterio.Affine(CELL_M, 0, x - 400, 0, -CELL_M, y + 400)
    with rasterio.open(path, "w", "GTiff", 200, 80, 1, crs, transform, "float32") as raster:
        raster.write(heights_m, 1)
    return path


@pytest.mark.parametrize("crs", ["EPSG:32632", "EPSG:2056"])
def test_a_climb_is_slow_and_a_descent_quick(crs, tmp_path):
    elevation = hillside(tmp_path / "hill.tif", crs)
    for profile, up_kph, down_kph in (("bike", 6.6, 31.4), ("foot", 3.8, 5.4), ("car", 25, 25)):
        router = ROAD.router(tmp_path, profile, elevation=elevation)
        up, down = router.route(*UP), router.route(*DOWN)
        speeds_kph = [3.6 * route.distance_m / route.duration_s for route in (up, down)]
        assert speeds_kph == pytest.approx([up_kph, down_kph], abs=0.1)
        assert (up.ascent_m, up.descent_m, down.descent_m) == pytest.approx((96, 0, 96), abs=1)
        assert up.heights_m == pytest.approx(500 + 16 * np.arange(7), abs=1)


def test_gpx_has_the_heights_that_are_known(tmp_path):
    for elevation, count in ((hillside(tmp_path / "hill.tif"), 7), (None, 0)):
        route = ROAD.router(tmp_path, "bike", elevation=elevation).route(*UP)
        route.save(tmp_path / "up.gpx")
        elements = ElementTree.parse(tmp_path / "up.gpx").findall(".//{*}trkpt/{*}ele")
        assert [float(element.text) for element in elements] == pytest.approx(
            500 + 16 * np.arange(count), abs=1
        )
        assert route.to_dict()["restricted"] is False


def test_heights_are_cut_with_the_route_and_survive_pickling_and_saving(tmp_path):
    router = ROAD.router(tmp_path, "bike", elevation=[hillside(tmp_path / "hill.tif")])
    router.save(tmp_path / "hill.routing")
    trip = np.add(ROAD["c"], ROAD["o"]) / 2, np.add(ROAD["a"], ROAD["m"]) / 2
    route = Router.from_file(tmp_path / "hill.routing").route(*trip)
    assert pickle.loads(pickle.dumps(route)).heights_m[[0, -1]] == pytest.approx([572, 508], abs=1)
    assert router.with_profile("foot").route(*trip).descent_m == pytest.approx(64, abs=1)


@pytest.mark.parametrize(
    ("tags", "ground", "descent_m"),
    [("", {"valley_m": 60}, 47), ("bridge=yes", {"valley_m": 60}, 0), ("", {"void": True}, 0)],
)
def test_a_bridge_or_a_void_does_not_follow_the_ground(tags, ground, descent_m, tmp_path):
    drawing = Drawing(ROAD.picture, ROAD.ways | {"bnc": tags})
    router = drawing.router(tmp_path, "bike", elevation=hillside(tmp_path / "hill.tif", **ground))
    assert router.route(*UP).descent_m == pytest.approx(descent_m, abs=3)


def test_a_new_link_has_an_even_slope(tmp_path):
    router = ROAD.router(tmp_path, "bike", elevation=hillside(tmp_path / "hill.tif", valley_m=60))
    ends = np.add(ROAD["a"], ROAD["m"]) / 2, np.add(ROAD["o"], ROAD["d"]) / 2
    link = geopandas.GeoDataFrame(
        {"speed_kph": [30]}, geometry=[shapely.LineString(np.flip(ends, 1))]
    )
    route = router.with_changes(add=link).route(*UP)
    assert route.heights_m == pytest.approx([500, 508, 588, 596], abs=1)


def test_without_elevation_an_incline_tag_counts_and_there_are_no_heights(tmp_path):
    router = Drawing(ROAD.picture, {"ambncod": "incline=8%"}).router(tmp_path, "bike")
    up, down = router.route(*UP), router.route(*DOWN)
    assert up.duration_s > 4 * down.duration_s
    assert up.heights_m is up.ascent_m is up.descent_m is None


def test_bad_elevation_is_refused_by_its_cause(tmp_path):
    (tmp_path / "text.tif").write_text("no raster")
    (tmp_path / "empty").mkdir()
    elsewhere = Drawing(ROAD.picture, ROAD.ways, origin=(48, 9.5))
    for drawing, file, cause in (
        (ROAD, tmp_path / "text.tif", "as GeoTIFF or SRTM"),
        (ROAD, tmp_path / "empty", "holds no elevation"),
        (elsewhere, hillside(tmp_path / "hill.tif"), "no heights where these roads are"),
    ):
        with pytest.raises(InputError, match=cause):
            drawing.router(tmp_path, "bike", elevation=file)


def test_the_climb_to_a_real_pass(shared):
    router = Router.from_file(
        shared / "data/andorra.osm.pbf", "bike", elevation=shared / "elevation"
    )
    town, envalira = (42.5075, 1.5218), (42.5400, 1.7197)  # at 1,023 m and 2,408 m
    up, down = router.route(town, envalira), router.route(envalira, town)
    assert up.ascent_m - up.descent_m == pytest.approx(1385, abs=40)
    assert up.descent_m < 100
    assert up.duration_s > 2.5 * down.duration_s


def test_another_profile_is_not_built_on_heights_that_have_changed(tmp_path):
    router = ROAD.router(tmp_path, "bike", elevation=hillside(tmp_path / "hill.tif"))
    hillside(tmp_path / "hill.tif", valley_m=60)
    with pytest.raises(InputError, match=r"hill\.tif has changed"):
        router.with_profile(FOOT.replace(calmness=0.123))


def ground(path, heights_of, cell_m=30):
    """A raster whose heights are a function of a grid of the metres east of the road's start."""
    x, y = pyproj.Transformer.from_crs(4326, 32632, always_xy=True).transform(*ROAD["a"][::-1])
    east_m = np.tile(cell_m * (np.arange(80) + 0.5) - 600, (80, 1))
    transform = rasterio.Affine(cell_m, 0, x - 600, 0, -cell_m, y + 1200)
    with rasterio.open(path, "w", "GTiff", 80, 80, 1, "EPSG:32632", transform, "float32") as raster:
        raster.write(heights_of(east_m), 1)
    return path


def hill_m(east_m):
    return 500 + 40 * np.sin(np.pi * east_m.clip(0, 1200) / 1200) ** 2


STRAIGHT = "a" + "-" * 23 + "d"  # The same road, with a node at each end alone.


@pytest.mark.parametrize("profile", ["bike", "foot"])
def test_a_hill_counts_however_few_nodes_the_road_has(profile, tmp_path):
    elevation, letters = ground(tmp_path / "hill.tif", hill_m), "aefghijklmnopqrstuvwxyzbd"
    dense, sparse = (
        drawing.router(tmp_path, profile, elevation=elevation).route(*UP)
        for drawing in (Drawing(letters, {letters: ""}), Drawing(STRAIGHT, {"ad": ""}))
    )
    assert (sparse.ascent_m, sparse.descent_m) == pytest.approx((40, 40), abs=4)
    assert sparse.heights_m.max() == pytest.approx(540, abs=3)
    assert sparse.duration_s == pytest.approx(dense.duration_s, rel=0.03)
    assert sparse.distance_m == pytest.approx(1200, abs=0.1)


@pytest.mark.parametrize("profile", ["bike", "foot"])
def test_a_trip_on_one_side_of_a_hill_has_the_speed_of_that_side(profile, tmp_path):
    elevation, picture = ground(tmp_path / "hill.tif", hill_m), "a-1---------b---------2-d"
    uncut, cut = (
        Drawing(picture, ways).router(tmp_path, profile, elevation=elevation)
        for ways in ({"abd": ""}, {"ab": "", "bd": ""})
    )
    marks = [Drawing(picture, {})[mark] for mark in "1b2"]
    matrix, expected = uncut.matrix(marks), cut.matrix(marks)
    assert matrix.duration_s[0, 1] > 1.2 * matrix.duration_s[1, 2]
    np.testing.assert_allclose(matrix.duration_s, expected.duration_s, atol=3)
    np.testing.assert_allclose(matrix.cost, expected.cost, atol=4)


@pytest.mark.parametrize("tags", ["bridge=yes", "tunnel=yes"])
def test_a_bridge_or_a_tunnel_ignores_the_hill_between_its_nodes(tags, tmp_path):
    drawing = Drawing("e-" + STRAIGHT + "-f", {"ea": "", "ad": tags, "df": ""})
    elevation = ground(tmp_path / "hill.tif", lambda east_m: hill_m(east_m - 100))
    route = drawing.router(tmp_path, "bike", elevation=elevation).route(drawing["e"], drawing["f"])
    assert route.ascent_m < 0.5


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(5))
def test_noise_between_nodes_is_no_climb(seed, tmp_path):
    rng = np.random.default_rng(seed)
    elevation = ground(tmp_path / "flat.tif", lambda east_m: rng.normal(500, 2, east_m.shape))
    route = Drawing(STRAIGHT, {"ad": ""}).router(tmp_path, "bike", elevation=elevation).route(*UP)
    assert route.ascent_m < 6


def test_a_hill_does_not_change_a_car_in_a_bend(tmp_path):
    drawing = Drawing(STRAIGHT + "\n" * 4 + " " * 24 + "e", {"ade": "highway=primary"})
    level, hilly = (
        drawing.router(tmp_path, elevation=elevation).route(drawing["a"], drawing["e"])
        for elevation in (None, ground(tmp_path / "hill.tif", hill_m))
    )
    assert hilly.ascent_m > 30
    assert hilly.duration_s == level.duration_s


def test_a_pair_of_nodes_names_the_segment_over_a_hill(tmp_path):
    drawing = Drawing(STRAIGHT + "---e", {"ade": ""})
    router = drawing.router(tmp_path, elevation=ground(tmp_path / "hill.tif", hill_m))
    speeds = pd.DataFrame({"u": [ord("a")], "v": [ord("d")], "speed_kph": [3.6]})
    route = router.with_changes(speed_kph=speeds).route(drawing["a"], drawing["e"])
    assert route.duration_s == pytest.approx(1200 + 200 / 25 * 3.6, abs=1)


def test_osrm_gets_only_real_nodes_on_a_hill(tmp_path):
    drawing = Drawing("a---1---------------2---d", {"ad": ""})
    router = drawing.router(tmp_path, elevation=ground(tmp_path / "hill.tif", hill_m))
    route, shapes = router.route(drawing["2"], drawing["1"]), router.network.shapes
    segment_count = len(route.coordinates) - 1
    ids = nodes_along(shapes, route.stretches, segment_count).tolist()
    assert ids == [ord("d")] * segment_count + [ord("a")]
    labels = router._engine.edge_index.labels
    assert sorted(nodes_around(shapes, labels, route.waypoints[0])) == [ord("a"), ord("d")]
