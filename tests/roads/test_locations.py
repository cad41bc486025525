"""The forms that a location may take, and where on the road it lands."""

import math

import numpy as np
import pytest
import shapely

from routing import InputError, Node, OffNetworkError, Place, Router
from routing.network.shapes import lines, linestrings, stretches_of
from routing.support import sphere
from tests.support.drawings import Drawing

STREET = Drawing("a-1---2-b", {"ab": ""})


def test_every_kind_of_location_gives_the_same_route(tmp_path):
    router, (lat, lon) = STREET.router(tmp_path), STREET["a"]
    forms = [
        (lat, lon), [lat, lon], np.array([lat, lon]), f"{lat},{lon}", shapely.Point(lon, lat),
        Place(lat, lon, "here", "house"), Node(ord("a")),
    ]  # fmt: skip
    distances = [router.route(form, STREET["2"]).distance_m for form in forms]
    assert distances == pytest.approx([300] * len(forms), abs=0.05)


@pytest.mark.parametrize(
    "location",
    [
        None,
        5,
        (1,),
        (1, 2, 3),
        ("a", "b"),
        (math.nan, 1),
        (91, 0),
        b"ab",
        shapely.Point(),
        Node("x"),
        Node(10**30),
    ],
)
def test_what_is_no_location_is_refused(location, tmp_path):
    with pytest.raises(InputError):
        STREET.router(tmp_path).route(location, STREET["2"])


def test_a_far_point_is_refused_unless_the_limit_is_raised(tmp_path):
    router, far = STREET.router(tmp_path), (47.02, 9.5)
    with pytest.raises(OffNetworkError, match=r"2\.22 km .* 1000 m"):
        router.route(far, STREET["2"])
    route = router.route(far, STREET["2"], max_snap_m=3000)
    assert route.waypoints[0].snap_distance_m == pytest.approx(2224, abs=1)


def test_swapped_coordinates_are_pointed_out(tmp_path):
    with pytest.raises(OffNetworkError, match="Swap lat and lon"):
        STREET.router(tmp_path).route(STREET["1"][::-1], STREET["2"])


def test_a_moved_end_is_reported(tmp_path):
    drawing = Drawing("a-1-------b\n\n       e2f", {"ab": "", "ef": ""})
    route = drawing.router(tmp_path).route(drawing["1"], drawing["2"])
    assert [point.moved for point in route.waypoints] == [False, True]
    assert "cut off" in route.notices[0]
    assert "100 m away" in route.notices[0]


def test_an_address_prefers_its_street_and_avoids_tunnels_and_motorways(tmp_path):
    picture = "a-----b\nc--1--d\ne-----f\ng-----h"
    ways = {"ab": "highway=motorway", "cd": "tunnel=yes", "ef": "name=Back", "gh": "name=Front"}
    drawing = Drawing(picture, ways)
    router = drawing.router(tmp_path)
    places = [
        drawing["1"],
        *(Place(*drawing["1"], "", "house", street) for street in ("", "front")),
    ]
    assert [round(router.nearest(place)[0].snap_distance_m) for place in places] == [0, 50, 100]


def test_the_nearest_edges_are_those_that_shapely_finds():
    graph = Router.sample("foot").to_networkx()
    for *_, data in graph.edges(data=True):  # so that no tunnel, bridge or ferry is passed over
        data["highway"] = "footway"
        data.pop("tunnel", None), data.pop("bridge", None)
    router = Router.from_networkx(graph)
    edges = stretches_of(2 * np.arange(len(router.network.edges.way)))
    south, west, north, east = router.bounds
    shapes = linestrings(*lines(router.network.shapes, edges))
    for lat, lon in np.random.default_rng(0).uniform((south, west), (north, east), (50, 2)):
        metres = sphere.DEGREE_M * np.array([math.cos(math.radians(lat)), 1])
        flat = shapely.transform(shapes, lambda xy, origin=(lon, lat), m=metres: (xy - origin) * m)
        expected = np.sort(shapely.distance(flat, shapely.Point(0, 0)))[:3]
        distances_m = [point.snap_distance_m for point in router.nearest((lat, lon), 3)]
        assert distances_m == pytest.approx(expected, abs=0.01)


def test_a_route_across_longitude_180_has_a_short_line(tmp_path):
    drawing = Drawing("a-1-----2-b", {"ab": ""}, origin=(-16.8, 179.998))
    route = drawing.router(tmp_path).route(drawing["1"], drawing["2"])
    assert np.abs(route.coordinates[:, 1]).max() <= 180
    assert route.to_geodataframe().geometry[0].length < 0.01


def test_turn_at_via_lets_a_car_turn_back(tmp_path):
    route = STREET.router(tmp_path).route(
        STREET["1"], STREET["a"], via=[STREET["2"]], turn_at_via=True
    )
    assert [round(leg.distance_m) for leg in route.legs] == [200, 300]


def test_too_many_via_points_are_refused(tmp_path):
    with pytest.raises(InputError, match="at most 500"):
        STREET.router(tmp_path).route(STREET["1"], STREET["2"], via=[STREET["a"]] * 499)
