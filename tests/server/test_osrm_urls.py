"""Reading and answering OSRM's requests, without a server."""

from collections import Counter

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.errors import RoutingError
from routing.server.osrm.dispatch import SERVICES
from routing.server.osrm.query import parse
from routing.server.replies import RefusalError, to_json

ROUTE, TABLE = "/route/v1/car/1,2;3,4", "/table/v1/car/1,2;3,4"
NEAREST = "/nearest/v1/car/1,2"


@pytest.mark.parametrize(
    "coordinates",
    [
        "0,-2.5;0,4",
        "0,-2.5;0,4.json",
        "0%2C-2.5%3B0.0%2C4.",
        "0e-7,-2.5;0,4",
        "polyline(~ggN?_ptf@?)",
        "polyline(~ggN%3F_ptf%40%3F)",
        "polyline6(~xqwC?_ivkK?).json",
    ],
)
def test_forms_of_coordinates(coordinates):
    query = parse(f"/route/v1/car/{coordinates}?steps=true")
    assert (query.points, query.steps) == ([(-2.5, 0), (4, 0)], True)


def test_a_json_body_reads_as_the_url_does():
    members = {
        "coordinates": [[1, 2], [3, 4]],
        "steps": True,
        "format": "json",
        "annotations": ["speed", "distance"],
        "radiuses": [None, "unlimited"],
        "bearings": [None, [10, 180]],
        "exclude": ["toll", "ferry"],
    }
    options = "steps=true&annotations=speed,distance&radiuses=;unlimited&exclude=toll,ferry"
    assert parse("/route/v1/car", orjson.dumps(members)) == parse(f"{ROUTE}?{options}")


@pytest.mark.parametrize(
    ("url", "code", "named"),
    [
        ("/route/v1/car", "InvalidUrl", "lon,lat"),
        ("/guess/v1/car/1,2", "InvalidService", "guess"),
        ("/route/v2/car/1,2;3,4", "InvalidVersion", "v1"),
        ("/route/v1/car/1,2", "InvalidOptions", "two"),
        ("/route/v1/car/1,2;nan,4", "InvalidQuery", "nan"),
        ("/route/v1/car/1,2;3,4,5", "InvalidQuery", "3,4,5"),
        ("/route/v1/car/1,2;3,91", "InvalidValue", "91"),
        ("/table/v1/car/1,2;1e999,4", "InvalidOptions", "range"),
        (f"{NEAREST};3,4", "InvalidOptions", "one"),
        (f"{ROUTE}?file=roads.osm", "InvalidQuery", "file"),
        (f"{ROUTE}?arrive_by=2027-03-01T09:00", "InvalidQuery", "/api/route.geojson"),
        (f"{ROUTE}?steps=1", "InvalidQuery", "steps"),
        (f"{ROUTE}?radiuses=1", "InvalidOptions", "radiuses"),
        (f"{ROUTE}?radiuses=nan;1", "InvalidOptions", "radiuses"),
        (f"{ROUTE}?exclude=hills", "InvalidValue", "exclude"),
        (f"{ROUTE}?waypoints=1;0", "InvalidValue", "waypoints"),
        (f"{TABLE}?steps=true", "InvalidQuery", "steps"),
        (f"{TABLE}?sources=2", "InvalidOptions", "sources"),
        (f"{TABLE}?scale_factor=0", "InvalidOptions", "scale_factor"),
        (f"{NEAREST}?number=0", "InvalidOptions", "number"),
        (f"{ROUTE}?bearings=;90", "InvalidQuery", "bearings"),
        (f"{ROUTE}?bearings=;361,20", "InvalidOptions", "bearings"),
        (f"{ROUTE}?approaches=left;", "InvalidQuery", "approaches"),
        (f"{ROUTE}?snapping=none", "InvalidQuery", "snapping"),
        # What we lack.
        (f"{ROUTE}.flatbuffers", "NotImplemented", "flatbuffers"),
        # Limits.
        (f"{NEAREST}?number=101", "TooBig", "100"),
        pytest.param(ROUTE + ";1,2" * 499, "TooBig", "500", id="points"),
        pytest.param(TABLE + ";1,2" * 999, "TooBig", "1,000,000", id="cells"),
        pytest.param(TABLE + ";1,2" * 1999 + "?sources=0", "TooBig", "2,000", id="targets"),
        pytest.param(TABLE + "?sources=0" + ";0" * 2000, "TooBig", "2,000", id="indexes"),
    ],
)
def test_refusals_have_osrms_code_and_name_the_fault(url, code, named):
    with pytest.raises(RefusalError, match=named) as refusal:
        parse(url)
    assert (refusal.value.code, refusal.value.status) == (code, 400)


def test_options_that_ask_for_nothing_pass():
    options = "hints=abc;&bearings=;&approaches=unrestricted;&snapping=default"
    assert parse(f"{ROUTE}?{options}&alternatives=0&continue_straight=default&") == parse(ROUTE)


def _reply(router, url, body=None):
    query = parse(url, body)
    return orjson.loads(to_json(SERVICES[query.service](router, query)))


def _path(service, points):
    """The path of a request for these pairs of lon, lat."""
    return f"/{service}/v1/car/{';'.join(f'{lon},{lat}' for lon, lat in points)}"


def _ask(router, service, points, options, is_posted):
    """The reply to a request for pairs of lat, lon, which is sent as a URL or as a body."""
    lon_lats = [(lon, lat) for lat, lon in points]
    if is_posted:
        body = orjson.dumps({"coordinates": lon_lats} | options)
        return _reply(router, f"/{service}/v1/car", body)
    settings = "&".join(f"{name}={text}" for name, text in options.items())
    return _reply(router, f"{_path(service, lon_lats)}?{settings}")


# Points of the sample between which a car can drive in both directions.
_STOPS = [(60.1692, 24.9507), (60.1660, 24.9400), (60.1740, 24.9500), (60.1654, 24.9356)]
_stops = st.lists(st.sampled_from(_STOPS), min_size=2, max_size=4, unique=True)
# Options that change what a reply shows of a route, but not the route.
_display_options = st.fixed_dictionaries(
    {},
    optional={
        "steps": st.sampled_from(["true", "false"]),
        "annotations": st.sampled_from(["true", "speed", "distance,duration"]),
        "geometries": st.sampled_from(["geojson", "polyline", "polyline6"]),
        "overview": st.sampled_from(["simplified", "full", "by_legs", "false"]),
    },
)
_few_examples = settings(derandomize=True, deadline=None, max_examples=40)


def _assert_describes(described, route, options):
    """Check one of OSRM's Route objects against the route, and against the display options."""
    figures = described["distance"], described["duration"]
    assert figures == pytest.approx((route.distance_m, route.duration_s), abs=0.051)
    assert ("geometry" in described) == (options.get("overview") not in ("by_legs", "false"))
    for leg in described["legs"]:
        assert bool(leg["steps"]) == (options.get("steps") == "true")
        assert ("annotation" in leg) == ("annotations" in options)


@_few_examples
@given(_stops, _display_options, st.booleans())
def test_a_valid_route_request_gets_the_routers_route(sample_router, stops, options, is_posted):
    reply = _ask(sample_router, "route", stops, options, is_posted)
    expected = sample_router.route(stops[0], stops[-1], via=stops[1:-1], connectors=False)
    (route,) = reply["routes"]
    _assert_describes(route, expected, options)
    assert len(route["legs"]) == len(stops) - 1
    assert [point["name"] for point in reply["waypoints"]] == [
        waypoint.road for waypoint in expected.waypoints
    ]


@_few_examples
@given(_stops, _display_options, st.booleans())
def test_a_valid_trip_request_gets_the_routers_tour(sample_router, stops, options, is_posted):
    (trip,) = _ask(sample_router, "trip", stops, options, is_posted)["trips"]
    _assert_describes(trip, sample_router.tour(stops, connectors=False).route, options)


@_few_examples
@given(_stops, _display_options, st.booleans())
def test_a_valid_match_request_gets_the_routers_match(sample_router, stops, options, is_posted):
    fixes = sample_router.route(*stops[:2], connectors=False).coordinates[:20]
    (matching,) = _ask(sample_router, "match", fixes.tolist(), options, is_posted)["matchings"]
    (expected,) = sample_router.match(fixes, 10).routes
    _assert_describes(matching, expected, options)


@_few_examples
@given(_stops, st.integers(1, 3), st.booleans())
def test_a_valid_table_request_gets_the_routers_matrix(sample_router, stops, factor, is_posted):
    options = {"sources": "1;0", "annotations": "true", "scale_factor": factor}
    table = _ask(sample_router, "table", stops, options, is_posted)
    expected = sample_router.matrix([stops[1], stops[0]], stops, connectors=False)
    np.testing.assert_allclose(table["durations"], factor * expected.duration_s, atol=0.051)
    np.testing.assert_allclose(table["distances"], expected.distance_m, atol=0.051)


@_few_examples
@given(st.sampled_from(_STOPS), st.integers(1, 5), st.booleans())
def test_a_valid_nearest_request_gets_the_routers_roads(sample_router, stop, count, is_posted):
    waypoints = _ask(sample_router, "nearest", [stop], {"number": count}, is_posted)["waypoints"]
    assert [(point["name"], point["distance"]) for point in waypoints] == [
        (waypoint.road, waypoint.snap_distance_m) for waypoint in sample_router.nearest(stop, count)
    ]


# What follows makes requests of which most are invalid.
_OPTIONS = {
    "radiuses": ["0;0", ";unlimited", "1e308;5;", "50"],
    "exclude": ["toll", "motorway,ferry"],
    "steps": ["true"],
    "annotations": ["true", "speed", "distance,duration"],
    "geometries": ["geojson", "polyline6"],
    "overview": ["full", "by_legs", "false"],
    "continue_straight": ["true", "false"],
    "sources": ["0", "1;1", "all"],
    "destinations": ["1;0", "-1"],
    "fallback_speed": ["1e-320", "5"],
    "fallback_coordinate": ["snapped"],
    "scale_factor": ["1e308"],
    "number": ["100"],
    "skip_waypoints": ["true"],
    "waypoints": ["0;1", "0;2"],
    "approaches": ["curb;opposite", "curb", ";curb;"],
    "snapping": ["any"],
    "bearings": [";", "0,0;90,45", "360,10", ";10,90;"],
}
_junk = st.text("0123456789.,;-e%?&=()/ \n\0é٣\ud800polyine_~", max_size=12)
_point = st.one_of(
    st.tuples(st.floats(24.935, 24.954), st.floats(60.164, 60.179)),
    st.sampled_from([(24.9507, 60.1692), (180, 90), (-180, -90), (0, 0)]),
)
_points = st.lists(_point, min_size=1, max_size=3)
_option = st.sampled_from(sorted(_OPTIONS)).flatmap(
    lambda name: st.tuples(st.just(name), st.sampled_from(_OPTIONS[name]) | _junk)
)
_service = st.sampled_from(sorted(SERVICES))
_json = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-2, 2) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("a"), inner),
)


_MEMBER_WITH_ANSWER = {"route": "routes", "trip": "trips", "match": "matchings"}


def _outcome(router, url, body=None):
    """Whether a request is "answered" or "refused". Any other error fails the test."""
    try:
        reply = _reply(router, url, body)
    except (RefusalError, RoutingError):
        return "refused"
    query = parse(url, body)
    assert reply["code"] == "Ok"
    if query.service == "table":
        for name in query.annotations:
            assert np.shape(reply[f"{name}s"]) == (len(query.sources), len(query.destinations))
    elif query.service == "nearest":
        assert query.skip_waypoints or 1 <= len(reply["waypoints"]) <= query.number
    else:
        route = reply[_MEMBER_WITH_ANSWER[query.service]][0]
        legs_m = sum(leg["distance"] for leg in route["legs"])
        assert route["distance"] == pytest.approx(legs_m, abs=0.2)
    return "answered"


def test_any_url_is_answered_or_refused(sample_router):
    outcomes = Counter()

    @settings(derandomize=True, deadline=None, max_examples=500)
    @given(
        _service, _points, st.lists(_option, max_size=3), st.just("") | _junk, st.integers(0, 90)
    )
    def ask(service, points, options, junk, position):
        url = f"{_path(service, points)}?{'&'.join(map('='.join, options))}"
        outcomes[_outcome(sample_router, url[:position] + junk + url[position:])] += 1

    ask()
    assert outcomes.keys() == {"answered", "refused"}


def test_any_body_is_answered_or_refused(sample_router):
    outcomes = Counter()

    @settings(derandomize=True, deadline=None, max_examples=200)
    @given(_service, _points | _json, st.dictionaries(st.sampled_from(sorted(_OPTIONS)), _json))
    def ask(service, points, options):
        body = orjson.dumps({"coordinates": points} | options)
        outcomes[_outcome(sample_router, f"/{service}/v1/car", body)] += 1

    ask()
    assert outcomes.keys() == {"answered", "refused"}
