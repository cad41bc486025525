"""The endpoints under /api, and their description."""

import dataclasses
import subprocess
import sys
from importlib.util import find_spec

import pytest
import shapely

from routing.engine.methods import ALGORITHMS
from routing.maps.static_files import bundle
from tests.support.requirements import skip_outside_ci

TRIP = {"from": "Unioninkatu 34", "to": "Fredrikinkatu 32"}


def test_health_and_info(http, sample_router):
    assert http.get("/health").json() == {"status": "ok"}
    info = http.get("/api/info").json()
    assert info["profiles"] == ["car", "bike", "foot", "truck"]
    assert info["bounds"] == list(sample_router.bounds)
    assert info["example"] == list(TRIP.values())
    assert {"auto", "dijkstra", "ch"} < set(info["algorithms"])


def test_only_the_sample_has_an_example(town):
    assert town.get("/api/info").json()["example"] is None


def test_geocode_and_suggest(http, sample_router):
    expected = dataclasses.asdict(sample_router.geocode("Unioninkatu 34")) | {"notices": []}
    assert http.get("/api/geocode", params={"q": "unioninkatu 34"}).json() == expected
    (notice,) = http.get("/api/geocode", params={"q": "unioninkatu 999"}).json()["notices"]
    assert "999 is not in the map data" in notice
    suggested = http.get("/api/suggest", params={"q": "Unionink", "limit": 2}).json()
    assert (len(suggested), suggested[0]["label"]) == (2, "Unioninkatu, Helsinki")


def test_trace(http, sample_router):
    reply = http.get("/api/trace", params=TRIP | {"algorithm": "dijkstra"}).json()
    expected = sample_router.route(*TRIP.values(), "dijkstra")
    assert reply["route"]["distance_m"] == expected.distance_m
    assert reply["scene"]["search"]["step_count"] == expected.stats.settled
    assert "coordinates" not in reply["route"]
    walk = http.get("/api/trace", params=TRIP | {"profile": "foot"}).json()["route"]
    assert walk["duration_s"] > 2 * expected.duration_s


def test_roads_are_only_those_in_the_box(town):
    box = {"south": -0.01, "north": 0.01, "west": -0.01}
    replies = [town.get("/api/roads", params=box | {"east": east}).json() for east in (0.05, 1)]
    assert [reply["bounds"][3] for reply in replies] == [0.01, 0.101]


def test_isochrone(http, sample_router):
    reply = http.get("/api/isochrone", params={"from": TRIP["from"], "minutes": "2,1"}).json()
    expected = sample_router.isochrone(TRIP["from"], [1, 2]).polygons
    assert [feature["properties"]["minutes"] for feature in reply["features"]] == [1, 2]
    assert shapely.geometry.shape(reply["features"][1]["geometry"]).equals(expected.geometry[1])
    assert reply["origin"]["label"] == "Unioninkatu 34, Helsinki"
    question = {"from": TRIP["from"], "minutes": "1", "direction": "to"}
    (inward,) = http.get("/api/isochrone", params=question).json()["features"]
    area_km2 = sample_router.isochrone(TRIP["from"], 1, direction="to").polygons["area_km2"][0]
    assert inward["properties"]["area_km2"] == area_km2 != expected["area_km2"][0]


def test_isochrone_by_distance(http, sample_router):
    question = {"from": TRIP["from"], "distance_m": "900,300", "scene": True}
    reply = http.get("/api/isochrone", params=question).json()
    expected = sample_router.isochrone(TRIP["from"], distance_m=[300, 900])
    rows = expected.polygons.drop(columns="geometry").to_dict("records")
    assert [feature["properties"] for feature in reply["features"]] == rows
    assert (reply["scene"]["limits"], reply["notices"]) == ([300, 900], expected.notices)


@pytest.mark.parametrize(
    ("url", "status", "code", "named"),
    [
        ("/api/geocode", 400, "bad_input", "q"),
        (f"/api/suggest?q={'a' * 201}", 400, "bad_input", "200"),
        ("/api/geocode?q=Qqqzzz 1", 404, "address_not_found", "Qqqzzz"),
        ("/api/trace?from=0,0&to=0,0.01&algorithm=magic", 400, "bad_input", "magic"),
        ("/api/trace?from=0,0&to=0,0.01&profile=../car", 400, "bad_input", "../car"),
        ("/api/trace?from=0,0&to=5,5", 422, "off_network", "km"),
        ("/api/trace?from=0,0&to=0,0.1", 422, "no_route", "No route"),
        ("/api/isochrone?from=0,0&minutes=121", 400, "bad_input", "120"),
        ("/api/isochrone?from=0,0&distance_m=100001", 400, "bad_input", "100000"),
        ("/api/isochrone?from=0,0&distance_m=9&minutes=1", 400, "bad_input", "only one"),
        ("/api/isochrone?from=0,0&direction=up", 400, "bad_input", "direction"),
        ("/api/roads?south=nan&west=0&north=1&east=1", 400, "bad_input", "south"),
        ("/docs", 404, "not_found", "openapi.json"),
        ("/static/..%2Fapp.py", 404, "not_found", "Not Found"),
        ("/assets/..%2Ffiles.py", 404, "not_found", "Not Found"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_errors_have_a_code_a_cause_and_a_hint(town, url, status, code, named):
    reply = town.get(url)
    assert (reply.status_code, reply.json()["code"]) == (status, code)
    problem = reply.json()
    assert named in problem["message"]
    assert problem["message"] == f"{problem['cause']} {problem['hint']}".strip()


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_every_algorithm_can_be_traced_on_a_trip_that_goes_nowhere(town, algorithm):
    reply = town.get("/api/trace", params={"from": "0,0", "to": "0,0", "algorithm": algorithm})
    assert reply.json()["route"]["distance_m"] == 0


def test_an_ambiguous_address_comes_with_candidates(http):
    reply = http.get("/api/trace", params=TRIP | {"to": "R-kioski"})
    assert (reply.status_code, reply.json()["code"]) == (422, "ambiguous_address")
    assert len({(place["lat"], place["lon"]) for place in reply.json()["candidates"]}) > 1


def test_the_page_and_its_files(http):
    page = http.get("/")
    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'self';" in page.headers["content-security-policy"]
    assert http.get("/static/app.js").headers["content-type"].startswith("text/javascript")
    for suffix in (".js", ".css"):
        assert http.get(f"/assets/drawing{suffix}").text == bundle(suffix)


@pytest.mark.slow
def test_schemathesis_finds_no_failure(serve, tmp_path):
    if not find_spec("schemathesis"):
        skip_outside_ci("needs schemathesis")
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{serve().url}/openapi.json"]
    command += ["--checks", checks, "--seed", "1", "--max-examples", "50", "--workers", "1"]
    command += ["--phases", "examples,coverage,fuzzing", "--request-timeout", "300"]
    command += ["--suppress-health-check", "too_slow"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 18" in result.stdout
