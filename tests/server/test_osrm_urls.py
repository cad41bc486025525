"""Reading OSRM's requests, without a server."""

import contextlib

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing.errors import RoutingError
from routing.server.osrm import SERVICES
from routing.server.osrm_query import parse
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


def _answer_or_refuse(router, url, body=None):
    with contextlib.suppress(RefusalError, RoutingError):
        query = parse(url, body)
        assert orjson.loads(to_json(SERVICES[query.service](router, query)))["code"] == "Ok"


@settings(derandomize=True, deadline=None, max_examples=500)
@given(_service, _points, st.lists(_option, max_size=3), st.just("") | _junk, st.integers(0, 90))
def test_any_url_is_answered_or_refused(sample_router, service, points, options, junk, position):
    coordinates = ";".join(f"{lon},{lat}" for lon, lat in points)
    url = f"/{service}/v1/car/{coordinates}?{'&'.join(map('='.join, options))}"
    _answer_or_refuse(sample_router, url[:position] + junk + url[position:])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(_service, _points | _json, st.dictionaries(st.sampled_from(sorted(_OPTIONS)), _json))
def test_any_body_is_answered_or_refused(sample_router, service, points, options):
    body = orjson.dumps({"coordinates": points} | options)
    _answer_or_refuse(sample_router, f"/{service}/v1/car", body)
