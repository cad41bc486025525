"""What is shown is what is saved: on the screen, in each download, and on paper."""

import json
import random
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pytest

import routing
from routing.errors import RoutingError
from routing.languages import wording_for
from tests.support.sample_trip import TRIP

expect = pytest.importorskip("playwright.sync_api").expect

TRIP_COUNT = 24


@pytest.fixture(scope="session")
def rush_hour(tmp_path_factory):
    """A file in which every third of the sample's ways is slow from 8 to 9."""
    path = tmp_path_factory.mktemp("live") / "rush-hour.csv"
    way_ids = routing.Router.sample().edges()["way_id"].unique()[::3]
    path.write_text("way_id,hour,speed_kph\n" + "".join(f"{way},8,7\n" for way in way_ids))
    return path


def random_trip(chance, edges):
    """The members of a URL. `edges` are those of the network for cars."""
    points = edges.sample(chance.choice([2, 2, 2, 3, 5]), random_state=chance.getrandbits(32))
    origin, *via, target = (
        f"{point.y:.6f},{point.x:.6f}" for point in points.representative_point()
    )
    time = {chance.choice(["depart_at", "arrive_by"]): chance.choice(["07:58", "08:30", "23:00"])}
    return {
        "from": origin,
        "via": via,
        "to": target,
        "profile": chance.choice(["car", "car", "truck", "bike", "foot"]),
        "algorithm": chance.choice(["astar", "dijkstra", "greedy", "greedy", "alt", "ch"]),
        "close": chance.sample(sorted(set(edges["name"].dropna()) - {""}), chance.randrange(3)),
        "alternatives": "true",
        "choice": chance.randrange(3),
        "language": chance.choice(["en", "de", "ko"]),
        "units": chance.choice(["metric", "imperial"]),
        **{name: f"2027-03-01T{hour}" for name, hour in time.items() if chance.random() < 0.6},
    }


def possible_routes(router, trip):
    """What Python gives for a trip: its algorithm's route, and the alternatives."""
    ends = trip["from"], trip["to"]
    conditions = {name: trip.get(name) or None for name in ("close", "depart_at", "arrive_by")}
    route = router.route(*ends, trip["algorithm"], via=trip["via"], turn_at_via=True, **conditions)
    return [route, *([] if trip["via"] else router.alternatives(*ends, **conditions))]


def assert_saves_what_it_shows(live, router, trip):
    """Returns the route that is shown, or None if there rightly is none."""
    try:
        routes = possible_routes(router, trip)
    except RoutingError:
        assert live.alert.inner_text()
        assert live.page.locator(".download").count() == 0
        return None
    (feature,) = json.loads(live.download("GeoJSON")[1])["features"]
    line = np.fliplr(feature["geometry"]["coordinates"])
    # Two routes may have the same line, or the same directions, so both must fit.
    instructions, wording = live.instructions, (trip["language"], trip["units"])
    route = next(
        route
        for route in routes
        if list(route.directions(*wording)) == instructions
        and route.coordinates.shape == line.shape
        and np.allclose(route.coordinates, line, 0, 1e-7)
    )
    gpx = ElementTree.fromstring(live.download("GPX")[1])
    track = [(point.get("lat"), point.get("lon")) for point in gpx.iterfind(".//{*}trkpt")]
    assert np.allclose(np.array(track, float), line, 0, 1e-6)

    saved = feature["properties"]
    assert saved["duration_s"] == pytest.approx(route.duration_s, abs=0.02)
    assert live.status.inner_text() == live.page.evaluate("formatTravel", saved)
    remarks, description = live.remarks.text_content(), gpx.findtext(".//{*}desc")
    assert [notice for notice in route.notices if notice not in remarks] == []
    caption = live.page.locator("#circumstances").text_content()
    on_level_ground = wording_for(*wording).text("Times for level ground")
    assert (on_level_ground in caption) == (trip["profile"] == "foot")
    assert ("assume level ground" in remarks) == (trip["profile"] == "bike")
    of_result = live.page.locator("#remarks .notice:not(:has(.pin))").all_text_contents()
    assert caption
    assert [text for text in (caption, *of_result) if text not in description] == []
    return route


def test_random_trips_save_what_they_show_with_all_notices(desktop, rush_hour, page):
    @cache
    def router_of(profile):
        router = routing.Router.sample(profile)
        return router.with_changes(speed_kph=rush_hour) if profile in ("car", "truck") else router

    chance, edges = random.Random(1), routing.Router.sample().edges()
    desktop.visit("--speeds", rush_hour, **TRIP)
    shown = []
    for _ in range(TRIP_COUNT):
        trip = random_trip(chance, edges)
        desktop.go_to(**trip)
        shown.append(assert_saves_what_it_shows(desktop, router_of(trip["profile"]), trip))
    routes = list(filter(None, shown))
    assert sum(bool(route.notices) for route in routes) >= 5
    assert sum(not route.optimal for route in routes) >= 5


def test_a_download_needs_no_server(desktop, page):
    """So new speeds, or another run of a search, cannot put another route into the file."""
    desktop.visit(**TRIP)
    page.route("**/api/*", lambda route: route.abort())
    (feature,) = json.loads(desktop.download("GeoJSON")[1])["features"]
    assert desktop.status.inner_text() == page.evaluate("formatTravel", feature["properties"])


def test_paper_says_what_the_route_is_for_and_shows_all_of_it(desktop, low_town, page):
    ends = {"from": "0,-0.001", "to": "0,0.011"}
    desktop.visit(*low_town, **ends, profile="truck", height_m=3.8, depart_at="2027-03-01T12:00")
    page.locator("#directions button").nth(1).click()  # That is a close-up.
    page.get_by_role("slider").fill("1")

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    paper = page.locator("#side").inner_text()
    for words in ("By truck", "height 3.8 m", "2027", "12:00", "too high for <i>Low (3.5 m)"):
        assert words in paper
    assert page.locator(".not-yet-found").count() == 0
    frame, line = (page.locator(name).bounding_box() for name in (".panel-map", ".route-line"))
    for start, size in (("x", "width"), ("y", "height")):
        assert 0 < line[start] - frame[start] < frame[size] - line[size]
