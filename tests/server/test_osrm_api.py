"""OSRM's services, over HTTP."""

from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest

from routing import Router
from routing.server import polyline
from routing.support import sphere

POINTS = [(60.1692, 24.9507), (60.1660, 24.9400), (60.1740, 24.9500)]
TRIP, TOUR = (";".join(f"{lon},{lat}" for lat, lon in POINTS[:count]) for count in (2, 3))
PIKE_M = 0.01 * sphere.DEGREE_M


def answer(client, url):
    """The JSON of a request that must succeed."""
    reply = client.get(url)
    assert reply.status_code == 200, reply.text
    assert reply.json()["code"] == "Ok"
    return reply.json()


def route(client, trip, options="", profile="driving"):
    return answer(client, f"/route/v1/{profile}/{trip}?{options}")["routes"][0]


def refusal(client, url):
    """The code of a request that must be refused."""
    reply = client.get(url)
    assert reply.status_code == 400
    return reply.json()["code"]


def test_a_route_in_full(town):
    reply = answer(town, "/route/v1/driving/0.002,-0.0001;0.008,0?geometries=geojson")
    assert reply["waypoints"] == [
        {
            "location": [0.002, 0],
            "name": "Pike",
            "distance": pytest.approx(11.12, 1e-3),
            "hint": "",
        },
        {
            "location": [0.008, 0],
            "name": "Pike",
            "distance": pytest.approx(0, abs=1e-3),
            "hint": "",
        },
    ]
    (best,) = reply["routes"]
    assert best["geometry"] == {"type": "LineString", "coordinates": [[0.002, 0], [0.008, 0]]}
    figures = {"distance": 667.2, "duration": best["duration"], "weight": best["weight"]}
    assert best["legs"] == [figures | {"summary": "", "steps": []}]


def test_figures_and_lines_are_the_routers(http, sample_router):
    expected = sample_router.route(*POINTS[:2])
    full = route(http, TRIP, "overview=full&geometries=geojson")
    assert full["distance"] == round(expected.distance_m, 1)
    assert full["duration"] == round(expected.duration_s, 1)
    line = np.array(full["geometry"]["coordinates"])[:, ::-1]
    np.testing.assert_allclose(line, expected.coordinates, rtol=0, atol=1e-6)
    for name, digits in (("polyline", 5), ("polyline6", 6)):
        text = route(http, TRIP, f"overview=full&geometries={name}")["geometry"]
        np.testing.assert_allclose(polyline.decode(text, digits), line, rtol=0, atol=10**-digits)
    assert 2 < len(polyline.decode(route(http, TRIP)["geometry"], 5)) < len(line)
    assert "geometry" not in route(http, TRIP, "overview=false")


def test_a_trip_of_no_length_has_steps(http):
    lat, lon = POINTS[0]
    (leg,) = route(http, f"{lon},{lat};{lon},{lat}", "steps=true")["legs"]
    assert [step["maneuver"]["type"] for step in leg["steps"]] == ["depart", "arrive"]


def test_steps_join_up_and_add_up(http, sample_router):
    best = route(http, TOUR, "steps=true&overview=by_legs&geometries=geojson")
    expected = sample_router.route(POINTS[0], POINTS[2], via=[POINTS[1]]).steps
    steps = [step for leg in best["legs"] for step in leg["steps"]]
    assert [(s["maneuver"]["type"], s["name"]) for s in steps] == [
        (s.action, s.name) for s in expected
    ]
    for leg in best["legs"]:
        for figure in ("distance", "duration", "weight"):
            assert sum(step[figure] for step in leg["steps"]) == pytest.approx(leg[figure], abs=1)
        lines = [step["geometry"]["coordinates"] for step in leg["steps"]]
        joined = [point for line in lines[:-1] for point in line[:-1]] + lines[-1][:1]
        assert joined == leg["geometry"]["coordinates"]
        assert len(leg["summary"].split(", ")) == 2
    for step in steps:
        maneuver, (junction,) = step["maneuver"], step["intersections"]
        if maneuver["type"] != "arrive":  # An arrival may have the side of the stop.
            assert ("modifier" in maneuver) == (maneuver["type"] != "depart")
        if "out" in junction:
            assert junction["bearings"][junction["out"]] == maneuver["bearing_after"]
            assert junction["entry"][junction["out"]]


def test_annotations_describe_each_segment(http):
    for leg in route(http, TOUR, "annotations=true&overview=by_legs")["legs"]:
        annotation = leg["annotation"]
        assert annotation.pop("metadata") == {"datasource_names": ["profile"]}
        assert len(annotation.pop("nodes")) == len(annotation["distance"]) + 1
        assert {len(v) for v in annotation.values()} == {
            len(polyline.decode(leg["geometry"], 5)) - 1
        }
        assert sum(annotation["distance"]) == pytest.approx(leg["distance"], abs=0.5)
        assert leg["duration"] / 3 < sum(annotation["duration"]) <= leg["duration"]
        by_speed_m = np.multiply(annotation["speed"], annotation["duration"])
        np.testing.assert_allclose(by_speed_m, annotation["distance"], rtol=0.03, atol=0.02)
    assert list(route(http, TRIP, "annotations=speed")["legs"][0]["annotation"]) == ["speed"]


@pytest.mark.parametrize("point", ["0,0", "0.005,0"])
def test_a_trip_that_goes_nowhere(town, point):
    best = route(town, f"{point};{point}", "steps=true&annotations=true&geometries=geojson")
    assert best["distance"] == 0
    assert len(best["geometry"]["coordinates"]) == 2
    assert [s["maneuver"]["type"] for s in best["legs"][0]["steps"]] == ["depart", "arrive"]


def test_a_via_point_on_a_junction_adds_nothing(town):
    best = route(town, "0.005,0;0.01,0;0.0075,0.0025", "steps=true")
    assert [leg["distance"] for leg in best["legs"]] == [556.0, 393.1]


def test_exclude(town):
    assert route(town, "0,0;0.01,0", "steps=true")["legs"][0]["steps"][0]["ref"] == "A1"
    assert route(town, "0,0;0.01,0", "steps=true&exclude=toll")["legs"][0]["summary"] == "Lane"
    table = answer(town, "/table/v1/car/0,0;0.01,0?exclude=toll&annotations=distance")
    assert table["distances"][0][1] == pytest.approx(2**0.5 * PIKE_M, abs=0.1)
    assert "durations" not in table


def test_continue_straight(town):
    there_and_back = "0.002,0;0.003,0;0.001,0"
    assert route(town, there_and_back, "continue_straight=false")["distance"] == 333.6
    assert route(town, there_and_back)["distance"] > 2 * PIKE_M
    url = f"/route/v1/foot/{there_and_back}?continue_straight=true"
    assert refusal(town, url) == "NotImplemented"


@pytest.mark.parametrize("service", ["route", "table"])
def test_each_point_has_its_own_radius(town, service):
    url = f"/{service}/v1/car/0.002,-0.0001;0.008,-0.02"  # These are 11 m and 2.2 km from the road.
    answer(town, f"{url}?radiuses=12;unlimited")
    answer(town, f"{url}?radiuses=;2300")
    refused = {"radiuses=10;unlimited": 0, "radiuses=;2200": 1, "bearings=;0,5": 1}
    if service == "route":
        refused |= {"": 1, "radiuses=unlimited;": 1}
    for options, index in refused.items():
        reply = town.get(f"{url}?{options}").json()
        assert reply["code"] == "NoSegment"
        assert reply["message"] == f"Could not find a matching segment for coordinate {index}"
        assert "road" in reply["reason"]


@pytest.mark.parametrize("options", ["", "radiuses=unlimited;;", "skip_waypoints=true"])
def test_a_point_far_from_any_road_gives_a_table_nulls(town, options):
    table = answer(town, f"/table/v1/car/0,0;0.008,-0.02;0.01,0?{options}")
    is_null = [[cell is None for cell in row] for row in table["durations"]]
    assert is_null == [[False, True, False], [True] * 3, [False, True, False]]
    if "sources" in table:
        assert table["sources"][1]["location"] == [0.008, -0.02]
        assert "road" in table["sources"][1]["notice"]
    assert refusal(town, "/table/v1/car/5,5;6,6") == "NoSegment"


def test_bearings_and_approaches(town):
    trip = "0.002,0;0.003,0.0001"  # The target is north of the road, so on the left.
    around = ("bearings=270,10;", "bearings=;270,10", "approaches=;curb")
    for options in ("bearings=90,10;90,0", "approaches=curb;opposite", "snapping=any", *around):
        distance_m = route(town, trip, options)["distance"]
        assert (distance_m > PIKE_M) == (options in around)
        table = answer(town, f"/table/v1/car/{trip}?annotations=distance&{options}")
        assert table["distances"][0][1] == distance_m
    (nearest,) = answer(town, "/nearest/v1/car/0.002,0?bearings=45,5")["waypoints"]
    assert (nearest["name"], nearest["nodes"]) == ("Lane", [1, 2])


def test_waypoints_that_are_only_passed(http):
    options = "steps=true&annotations=true&overview=full&geometries=geojson"
    plain = route(http, TRIP, options)
    line = np.array(plain["geometry"]["coordinates"])
    on_the_way = [f"{lon},{lat}" for lon, lat in ((line[8] + line[9]) / 2, line[20])]
    trip = TRIP.replace(";", f";{';'.join(on_the_way)};")
    reply = answer(http, f"/route/v1/car/{trip}?{options}&waypoints=0;3")
    (leg,), (expected,) = reply["routes"][0]["legs"], plain["legs"]
    assert len(reply["waypoints"]) == 2
    assert reply["routes"][0]["geometry"] == plain["geometry"]
    assert leg["annotation"]["nodes"] == expected["annotation"]["nodes"]
    assert [step["maneuver"] for step in leg["steps"]] == [s["maneuver"] for s in expected["steps"]]
    assert leg["duration"] == pytest.approx(expected["duration"], abs=0.11)
    assert len(route(http, trip, "waypoints=0;2;3")["legs"]) == 2
    assert route(http, trip, "waypoints=0;1;2;3") == route(http, trip, "")


def test_turning_back_at_a_point_that_is_only_passed_is_a_step(town):
    options = "continue_straight=false&waypoints=0;2&steps=true"
    (leg,) = route(town, "0.002,0;0.003,0;0.001,0", options)["legs"]
    assert [step["maneuver"].get("modifier") for step in leg["steps"]] == [None, "uturn", None]


@pytest.mark.parametrize(
    ("trip", "nodes"),
    [
        ("0.004,0.004;0.006,0.004", [1, 2, 3]),
        ("0.009,0.001;0.007,0.003", [3, 2]),
        ("0.003,0.003;0.001,0.001", [2, 1]),
        ("0.007,0.003;0.007,0.003", [3, 2]),
        ("0.009,0.001;0.009,0", [2, 3, 1]),
    ],
)
def test_nodes_are_those_of_each_segment(town, trip, nodes):
    (leg,) = route(town, trip, "annotations=nodes", "foot")["legs"]
    assert leg["annotation"] == {"nodes": nodes}


def test_a_posted_table_with_all_annotations(town):
    body = {"coordinates": [[0, 0], [0.01, 0]], "annotations": True, "format": "json"}
    assert {"durations", "distances"} <= town.post("/table/v1/car", json=body).json().keys()
    body["format"] = "flatbuffers"
    assert town.post("/table/v1/car", json=body).json()["code"] == "NotImplemented"


def test_no_route(town):
    assert refusal(town, "/route/v1/car/0,0;0.1,0") == "NoRoute"
    assert answer(town, "/table/v1/car/0,0;0.1,0")["durations"] == [[0, None], [None, 0]]


def test_a_table_is_the_routers(http, sample_router):
    table = answer(
        http, f"/table/v1/car/{TOUR}?sources=2;0&destinations=1&annotations=duration,distance"
    )
    trips = [sample_router.route(POINTS[source], POINTS[1]) for source in (2, 0)]
    assert table["durations"] == [[round(trip.duration_s, 1)] for trip in trips]
    assert table["distances"] == [[round(trip.distance_m, 1)] for trip in trips]
    assert [source["name"] for source in table["sources"]] == [t.waypoints[0].road for t in trips]


def test_fallback_speed_and_scale_factor(town):
    url = "/table/v1/car/0,-0.001;0.1,0?sources=0&fallback_speed=10&scale_factor=2"
    table = answer(town, f"{url}&fallback_coordinate=snapped&annotations=distance,duration")
    assert table["distances"] == [[0, round(10 * PIKE_M, 1)]]
    assert table["durations"] == [[0, round(2 * PIKE_M, 1)]]
    assert table["fallback_speed_cells"] == [[0, 1]]
    assert answer(town, url)["durations"][0][1] > table["durations"][0][1]


def test_nearest(town):
    waypoints = answer(town, "/nearest/v1/car/0.005,0.001?number=2&generate_hints=false")[
        "waypoints"
    ]
    assert [(point["name"], round(point["distance"])) for point in waypoints] == [
        ("Pike", 111),
        ("Lane", 315),
    ]
    assert "hint" not in waypoints[0]
    assert len(answer(town, "/nearest/v1/car/0.005,0.001?number=2&radiuses=200")["waypoints"]) == 1


@pytest.mark.parametrize(("name", "profile"), [("cycling", "bike"), ("walking", "foot")])
def test_profiles(town, toll_town, name, profile):
    best = route(town, "0,0;0.01,0", "steps=true", name)
    expected = Router.from_file(toll_town, profile).route((0, 0), (0, 0.01))
    assert best["duration"] == round(expected.duration_s, 1)
    assert best["legs"][0]["steps"][0]["mode"] == name
    assert refusal(town, "/route/v1/boat/0,0;0.01,0") == "InvalidValue"


def test_a_pushed_bicycle_has_its_mode(http):
    (leg,) = route(http, "24.935693,60.17045;24.952842,60.173893", "steps=true", "bike")["legs"]
    assert {step["mode"] for step in leg["steps"]} == {"cycling", "pushing bike"}


def test_a_polyline_with_a_bare_question_mark(town):
    assert route(town, "polyline(???o}@)", "overview=false")["distance"] == round(PIKE_M, 1)


def test_methods(town):
    posted = town.post("/route/v1/car", json={"coordinates": [[0, 0], [0.01, 0]]})
    assert posted.json() == answer(town, "/route/v1/car/0,0;0.01,0")
    assert town.post("/route/v1/car", content=b"[").json()["code"] == "InvalidQuery"
    assert town.post("/route/v1/car", content=b" " * 200_001).status_code == 413
    assert town.head("/route/v1/car/0,0;0.01,0").status_code == 200
    assert town.put("/route/v1/car/0,0;0.01,0").status_code == 405
    assert town.options("/route/v1/car/0,0;0.01,0").status_code == 204


def test_concurrent_requests_get_the_answers_of_single_ones(http):
    urls = []
    for points in np.random.default_rng(0).uniform((24.937, 60.165), (24.952, 60.178), (40, 4, 2)):
        tour = [f"{lon:.6f},{lat:.6f}" for lon, lat in points]
        urls += [
            f"/route/v1/car/{';'.join(tour[:2])}",
            f"/route/v1/car/{';'.join(tour)}?steps=true",
            f"/route/v1/car/{';'.join(tour[:2])}?exclude=ferry",
            f"/table/v1/car/{';'.join(tour)}",
        ]
    expected = [answer(http, url) for url in urls]
    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(lambda url: answer(http, url), urls)) == expected


def test_alternatives_are_those_of_the_router(serve):
    url, trip = serve().url, [(60.1645, 24.9400), (60.1745, 24.9530)]
    expected = Router.sample("foot").alternatives(*trip, connectors=False)
    path = f"{url}/route/v1/foot/" + ";".join(f"{lon},{lat}" for lat, lon in trip)
    for option, count in (("false", 1), ("true", 2), ("2", 3)):
        reply = httpx.get(f"{path}?alternatives={option}", trust_env=False, timeout=300)
        routes = reply.json()["routes"]
        lengths_m = [route.distance_m for route in expected[:count]]
        assert [route["distance"] for route in routes] == pytest.approx(lengths_m, abs=0.1)
    assert len(expected) == 3


def test_steps_have_their_classes(town):
    def classes(options):
        reply = town.get(f"/route/v1/car/0,0;0.01,0?steps=true{options}").json()
        steps = reply["routes"][0]["legs"][0]["steps"]
        return [step["intersections"][0].get("classes") for step in steps]

    assert classes("") == [["toll"], None]
    assert not any(classes("&exclude=toll"))
