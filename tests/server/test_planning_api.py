"""Stops, alternatives, closures, trucks, GPX uploads and files, under /api."""

import json

import httpx
import pytest
import shapely

from routing import Router
from routing.errors import OffNetworkError
from routing.io.gpx import MAX_UPLOAD_BYTES, MAX_UPLOAD_FIXES
from routing.server import limits
from tests.support.asgi import client_of, run_async
from tests.support.gps_traces import gpx

TRIP = {"from": "Unioninkatu 34", "to": "Fredrikinkatu 32"}
STOPS = ["Unioninkatu 34", "Bulevardi 12", "Fabianinkatu 15", "Annankatu 20"]
ALONG_PIKE = {"from": "0,0", "to": "0,0.01"}
AROUND_PIKE = "-0.001,0.004;0.001,0.004;0.001,0.006;-0.001,0.006"


def roads_of(route):
    return {{1: "Pike", 2: "Lane"}[way_id] for way_id in route["way_ids"]}


def test_locate_gives_the_place_and_its_road(town):
    reply = town.get("/api/locate", params={"q": "-0.001,0.005"}).json()
    assert (reply["place"]["lat"], reply["waypoint"]["road"]) == (-0.001, "Pike")
    assert reply["waypoint"]["snap_distance_m"] == pytest.approx(111, abs=1)


def test_a_route_through_stops_and_their_best_order(http, sample_router):
    question = {"from": STOPS[0], "via": STOPS[1:-1], "to": STOPS[-1]}
    route = http.get("/api/trace", params=question | {"turn_at_via": True}).json()["route"]
    expected = sample_router.route(STOPS[0], STOPS[-1], via=STOPS[1:-1], turn_at_via=True)
    assert route["cost"] == expected.cost
    for end in ("last", "start"):
        reply = http.get("/api/tour", params=question | {"end": end}).json()
        tour = sample_router.tour(STOPS, end=end)
        assert (reply["order"], reply["duration_s"]) == (tour.order, tour.duration_s)


def test_alternatives_and_the_file_of_one(http):
    trip = {"from": "Annankatu 15", "to": "Siltavuorenpenger", "profile": "foot"}
    routes = [
        option["route"] for option in http.get("/api/alternatives", params=trip).json()["routes"]
    ]
    expected = Router.sample("foot").alternatives(trip["from"], trip["to"])
    assert [route["cost"] for route in routes] == [route.cost for route in expected]
    saved = http.get("/api/route.geojson", params=trip | {"alternative": 1}).json()
    assert saved["features"][0]["properties"]["cost"] == pytest.approx(expected[1].cost)


def test_a_reply_brings_the_files_of_its_own_routes(http):
    trip = {"from": "Annankatu 15", "to": "Siltavuorenpenger", "profile": "bike", "count": 4}
    options = http.get("/api/alternatives", params=trip | {"files": True}).json()["routes"]
    assert len(options) > 2
    for position, option in enumerate(options):
        saved = json.loads(option["files"]["route.geojson"])
        assert saved["features"][0]["properties"]["cost"] == pytest.approx(option["route"]["cost"])
        assert saved["description"].splitlines() == ["By bike", *option["route"]["notices"]]
        if position:
            again = http.get("/api/route.gpx", params=trip | {"alternative": position})
            assert again.text == option["files"]["route.gpx"]


@pytest.mark.parametrize(("typed", "name"), [("Pïke", "Pike"), ("a 1", "A1"), ("lane", "lane")])
def test_the_name_of_a_closure_may_be_misspelt(town, typed, name):
    assert town.get("/api/closure", params={"close": typed}).json()["label"] == name


def test_a_town_beside_a_street_does_not_close_its_namesakes(serve, shared):
    url = serve("--osm", shared / "data/liechtenstein.osm.pbf").url
    with httpx.Client(base_url=url, trust_env=False, timeout=300) as client:
        refusal = client.get("/api/closure", params={"close": "Landstrasse, Schaan"}).json()
        trip = {"from": "Vaduz", "to": "Malbun", "close": "Landstraße"}
        route = client.get("/api/trace", params=trip).json()["route"]
    assert "only a part of what is called 'Landstrasse'" in refusal["cause"]
    assert "4 separate places" in route["notices"][-1]


@pytest.mark.parametrize(
    ("close", "label"), [("pike", "pike"), ("0.0001,0.005", "Pike"), (AROUND_PIKE, "Area")]
)
def test_closing_by_name_point_or_area(town, close, label):
    assert town.get("/api/closure", params={"close": close}).json()["label"] == label
    trip = {"from": "0.0002,0.0002", "to": "0.0002,0.0098", "close": close}
    reply = town.get("/api/trace", params=trip).json()
    assert roads_of(reply["route"]) == {"Lane"}
    assert "Pike" in roads_of(reply["unclosed"]["route"])

    def area_km2(**closed):
        question = {"from": trip["from"], "minutes": "1", **closed}
        (band,) = town.get("/api/isochrone", params=question).json()["features"]
        return band["properties"]["area_km2"]

    assert area_km2(close=close) < area_km2()


@pytest.mark.parametrize(
    ("path", "question", "code", "stops"),
    [
        ("trace", {"via": "Qqqzzz"}, "address_not_found", [1]),
        ("trace", {"via": ["0,0.002", "5,5"]}, "off_network", [2]),
        ("trace", {"via": ["0,0.002", "0,0.1"]}, "no_route", [1, 2]),
        ("trace", {"via": "0.004,0.004", "close": "Lane"}, "no_route", [1]),
        ("tour", {"via": ["0,0.002", "0,0.1"]}, "no_route", [2]),
        ("alternatives", {"to": "5,5"}, "off_network", [1]),
    ],
)
def test_an_error_names_the_stops_at_fault(town, path, question, code, stops):
    problem = town.get(f"/api/{path}", params=ALONG_PIKE | question).json()
    assert (problem["code"], problem["stops"]) == (code, stops)


def test_an_error_has_the_cause_and_hint_that_python_gives(town, toll_town):
    with pytest.raises(OffNetworkError) as raised:
        Router.from_file(toll_town).route("0,0", "5,5")
    expected = raised.value.to_dict()
    expected["code"] = expected.pop("status")
    assert town.get("/api/trace", params={"from": "0,0", "to": "5,5"}).json() == expected


@pytest.mark.parametrize(
    ("path", "question", "named"),
    [
        ("trace", {"via": ["0,0"] * (limits.MAX_STOPS - 1)}, "via: List should have at most 23"),
        ("tour", {"via": ["a" * 201]}, "via: String should have at most 200"),
        ("trace", {"close": ["Pike"] * (limits.MAX_CLOSURES + 1)}, "at most 20"),
        ("trace", {"close": ";".join(["0,0"] * (limits.MAX_AREA_CORNERS + 1))}, "3 to 30 corners"),
        ("trace", {"close": "0,0;0,1;1,1"}, "50 km"),
        ("trace", {"close": "91,0"}, "out of range"),
        ("trace", {"close": "-0.001,0.005"}, "within 50 m"),
        ("closure", {"close": "Nowhere Road"}, "is called 'Nowhere Road'"),
        ("closure", {"close": "1,1;1,1.01;1.01,1"}, "No road of this car network is there"),
        ("alternatives", {"count": 9}, "count"),
        ("route.gpx", {"alternative": 5}, "no alternative 5"),
        ("route.shp", {}, "format"),
        ("trace", {"height_m": 3}, "only the profile truck"),
        ("trace", {"profile": "truck", "height_m": "nan"}, "height_m"),
        ("trace", {"depart_at": "soon"}, "'soon'"),
    ],
)
def test_what_is_past_a_limit_is_refused(town, path, question, named):
    stops = {} if path == "closure" else ALONG_PIKE
    reply = town.get(f"/api/{path}", params=stops | question)
    assert reply.status_code == 400
    assert named in reply.json()["message"]


def test_files_are_those_that_python_saves(town, toll_town, tmp_path):
    router = Router.from_file(toll_town)
    router.route(*ALONG_PIKE.values()).save(tmp_path / "route.gpx")
    reply = town.get("/api/route.gpx", params=ALONG_PIKE)
    assert reply.content == (tmp_path / "route.gpx").read_bytes()
    assert reply.headers["content-disposition"] == 'attachment; filename="route.gpx"'
    router.isochrone("0,0", [1]).save(tmp_path / "reach.geojson")
    reply = town.get("/api/isochrone.geojson", params={"from": "0,0", "minutes": "1"})
    assert reply.json() == json.loads((tmp_path / "reach.geojson").read_text())


@pytest.mark.slow
def test_trucks_have_their_size_and_their_number_is_limited(toll_town, tmp_path, monkeypatch):
    low = tmp_path / "low.osm"
    low.write_text(toll_town.read_text().replace('k="toll" v="yes"', 'k="maxheight" v="3.5"'))
    monkeypatch.setattr("routing.server.routers.MAX_TRUCK_SIZES", 2)
    monkeypatch.setattr("routing.server.routers.MAX_TRUCKS_LOADED", 1)
    loads, with_profile = [], Router.with_profile
    monkeypatch.setattr(
        Router, "with_profile", lambda *arguments: loads.append(1) or with_profile(*arguments)
    )

    async def replies(*heights_m):
        client = client_of(lambda: Router.from_file(low), profiles=("car", "truck"))
        questions = (
            ALONG_PIKE | {"profile": "truck", "height_m": height_m} for height_m in heights_m
        )
        return [(await client.get("/api/trace", params=question)).json() for question in questions]

    *routes, refusal = run_async(replies(3.4, 3.6, 3.6, 4, 3.4, 3.3))
    takes_pike = ["Pike" in roads_of(reply["route"]) for reply in routes]
    assert takes_pike == [True, False, False, False, True]
    assert "2 sizes of truck" in refusal["message"]
    assert len(loads) == 4  # 4 m is the usual truck, and 3.6 m took the place of 3.4 m


@pytest.mark.parametrize("form", [{}, {"point": "rtept", "around": "<rte>{}</rte>"}])
def test_a_gpx_file_is_matched(town, form):
    fixes = [(0.00002, 0.001 * step) for step in range(1, 6)]
    file = gpx([*fixes, ("north", 0)], fixes[::-1], **form)
    reply = town.post("/api/match", content=file).json()
    assert [roads_of(route) for route in reply["routes"]] == [{"Pike"}, {"Pike"}]
    assert (reply["matched_count"], reply["fix_count"]) == (10, 11)
    saved = town.post("/api/match.geojson", content=file).json()
    assert shapely.geometry.shape(saved["features"][0]["geometry"]).bounds == (0.001, 0, 0.005, 0)


def test_the_times_in_a_gpx_file_split_it_at_a_gap(town):
    times = "10:00:00", "10:00:10", "10:00:20", "10:30:00", "10:30:10", "10:30:20"
    points = "".join(
        f'<trkpt lat="0" lon="{0.001 * step}"><time>2027-03-01T{time}Z</time></trkpt>'
        for step, time in enumerate(times, 2)
    )
    reply = town.post("/api/match", content=f"<gpx><trk><trkseg>{points}</trkseg></trk></gpx>")
    assert len(reply.json()["routes"]) == 2


@pytest.mark.parametrize(
    ("file", "status", "named"),
    [
        (lambda: "lat,lon\n0,0", 400, "no GPX file"),
        (lambda: f"<!DOCTYPE gpx>{gpx([(0, 0)])}", 400, "DOCTYPE"),
        (lambda: "<kml/>", 400, "is KML, and not GPX"),
        (lambda: "<gpx/>", 400, "no track or route"),
        (lambda: gpx([(5, 5), (5, 5.001)]), 422, "Nothing was matched"),
        (lambda: gpx([(0, 0)] * (MAX_UPLOAD_FIXES + 1)), 413, "20,000"),
        (lambda: " " * (MAX_UPLOAD_BYTES + 1), 413, "5 MB"),
        (lambda: iter([b" " * MAX_UPLOAD_BYTES, b" "]), 413, "5 MB"),
    ],
)
def test_an_upload_that_cannot_be_used(town, file, status, named):
    reply = town.post("/api/match", content=file())
    assert reply.status_code == status
    assert named in reply.json()["message"]
