"""GPX and GeoJSON as their specifications want them, also at longitude 180."""

import json
from xml.etree import ElementTree

import geopandas
import pytest
import shapely

from routing import InputError, Router
from routing.io.gis.writing import areas_as_geojson
from tests.support.drawings import Drawing

GPX = {"": "http://www.topografix.com/GPX/1/1"}


@pytest.fixture
def drawing():
    return Drawing("a-1-2---b-3-c", {"abc": ""}, origin=(-16.8, 179.9975))


def test_gpx_has_the_waypoints_and_then_the_track(tmp_path, drawing):
    route = drawing.router(tmp_path).route(drawing["1"], drawing["3"], via=[drawing["2"]])
    route.save(tmp_path / "trip.gpx")
    root = ElementTree.parse(tmp_path / "trip.gpx").getroot()
    assert [child.tag.split("}")[1] for child in root] == ["metadata", "wpt", "wpt", "wpt", "trk"]
    stops = geopandas.read_file(tmp_path / "trip.gpx", layer="waypoints")
    assert list(stops["name"]) == [point.label for point in route.waypoints]
    assert list(stops.geometry.x) == pytest.approx([drawing[mark][1] for mark in "123"], abs=1e-6)
    lons = [float(point.get("lon")) for point in root.iterfind("trk/trkseg/trkpt", GPX)]
    assert lons == pytest.approx(route.coordinates[:, 1], abs=1e-7)


def test_gpx_has_no_longitude_of_plus_180(tmp_path):
    nodes = '<node id="1" lat="0" lon="179.999"/><node id="2" lat="0" lon="180"/>'
    way = '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/></way>'
    (tmp_path / "edge.osm").write_text(f'<osm version="0.6">{nodes}{way}</osm>')
    route = Router.from_file(tmp_path / "edge.osm").route((0, 179.999), (0, 180))
    route.save(tmp_path / "trip.gpx")
    points = ElementTree.parse(tmp_path / "trip.gpx").iterfind(".//*[@lon]")
    assert [point.get("lon") for point in points] == ["179.9990000", "-180.0000000"] * 2


@pytest.mark.parametrize(("trip", "first_edge"), [("13", 180), ("31", -180)])
def test_geojson_cuts_a_route_at_180_and_has_no_crs(tmp_path, drawing, trip, first_edge):
    origin, target = (drawing[mark] for mark in trip)
    drawing.router(tmp_path).route(origin, target).save(tmp_path / "trip.geojson")
    collection = json.loads((tmp_path / "trip.geojson").read_text("utf-8"))
    assert "crs" not in collection
    first, second = collection["features"][0]["geometry"]["coordinates"]
    ends = [first[0][0], first[-1][0], second[0][0], second[-1][0]]
    assert ends == pytest.approx([origin[1], first_edge, -first_edge, target[1]], abs=1e-6)


def test_geojson_cuts_areas_at_180_and_winds_them_anticlockwise(tmp_path, drawing):
    reach = drawing.router(tmp_path).isochrone(drawing["2"], 2)
    reach.save(tmp_path / "reach.geojson")
    saved = json.loads((tmp_path / "reach.geojson").read_text("utf-8"))
    for collection in (saved, areas_as_geojson(reach.polygons)):
        area = shapely.geometry.shape(collection["features"][0]["geometry"])
        assert area.area == pytest.approx(reach.polygons.geometry[0].area, rel=1e-3)
        assert area.bounds[::2] == (-180, 180)
        assert all(part.exterior.is_ccw for part in area.geoms)
    with pytest.raises(InputError, match="GPX holds only routes"):
        reach.save(tmp_path / "reach.gpx", edges=True)
