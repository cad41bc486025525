"""Which profiles the server's --speeds, --costs and --add reach, and what it says of the others."""

import json
import math

import httpx
import pytest

from routing.cli.options import NetworkOptions
from routing.errors import InputError
from routing.profiles.profile import PROFILES
from routing.server.app import create_app
from routing.server.osrm import warm_up
from routing.server.processes.editions import Editions
from routing.server.processes.reloading import ChangeFiles, Reloader
from routing.server.routers import Routers, RouterSource
from routing.server.thread_pools import ThreadPools
from tests.support.asgi import run_async
from tests.support.drawings import DEGREE_M

pytestmark = pytest.mark.slow

# Four roads in a row along the equator, each 0.01 degrees long, and one more beyond a gap.
ROAD_M = 0.01 * DEGREE_M
TAGS = [{}, {"maxspeed:hgv": "60"}, {"hgv": "no"}, {}, None, {}]


class Served:
    """A supervisor's side and a worker's application, in one process."""

    def __init__(self, data):
        self.editions, profiles = Editions(), tuple(PROFILES)
        self._data, files = data, ChangeFiles(data.change_files, data.read_changes)
        self._reloader = Reloader(files, data.load_unchanged(), self.editions, profiles)
        try:
            self._reloader.publish(files.read())
        except InputError:
            self.editions.remove()
            raise
        source, pools = (
            RouterSource(data.load_unchanged, profiles, None, self.editions),
            ThreadPools(),
        )
        app = create_app(Routers(source, pools.loading, warm_up), pools, True, ())
        self._client = httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://localhost"
        )

    def rewrite(self, text):
        self._data.change_files[0].write_text(text)
        self._reloader.poll()
        self._reloader.poll()

    def get(self, url):
        return run_async(self._client.get(url))

    def along(self, profile, road, options=""):
        """OSRM's reply for the middle half of a road, which is numbered from 1."""
        west = 0.01 * road - 0.0075
        return self.get(f"/route/v1/{profile}/{west},0;{west + 0.005},0?{options}").json()

    def speed_kph(self, profile, road, options=""):
        (route,) = self.along(profile, road, options)["routes"]
        assert route["distance"] == pytest.approx(ROAD_M / 2, abs=0.1)
        return pytest.approx(3.6 * route["distance"] / route["duration"], rel=0.005)


@pytest.fixture
def served(tmp_path):
    nodes = [f'<node id="{n + 1}" lat="0" lon="{n / 100}"/>' for n in range(7)]
    ways = [
        f'<way id="{n}"><nd ref="{n}"/><nd ref="{n + 1}"/><tag k="highway" v="primary"/>'
        + "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        + "</way>"
        for n, tags in enumerate(TAGS, 1)
        if tags is not None
    ]
    (tmp_path / "row.osm").write_text(f'<osm version="0.6">{"".join(nodes + ways)}</osm>')
    started = []

    def start(option, text, **options):
        file = tmp_path / ("links.geojson" if option == "add" else "values.csv")
        file.write_text(text)
        started.append(Served(NetworkOptions(tmp_path / "row.osm", **{option: [file]}, **options)))
        return started[-1]

    yield start
    for server in started:
        server.editions.remove()


def link(west=0.04, **properties):
    """A link across the gap, which is where road 5 would be."""
    line = {"type": "LineString", "coordinates": [[west, 0], [0.05, 0]]}
    return json.dumps({"type": "Feature", "properties": properties, "geometry": line})


def test_a_truck_takes_the_speeds_of_cars_up_to_its_own_limits(served):
    server = served("speeds", "way_id,speed_kph\n1,20\n2,30\n")
    assert [server.speed_kph("truck", road) for road in (1, 2)] == [20, 30]
    assert "notices" not in server.along("truck", 1)

    server.rewrite("way_id,speed_kph\n1,120\n2,110\n3,100\n")
    assert [server.speed_kph("car", road) for road in (1, 2)] == [120, 110]
    assert [server.speed_kph("truck", road) for road in (1, 2)] == [85, 60]
    assert server.speed_kph("truck", 1, "exclude=toll") == 85
    low = server.get("/api/trace?from=0,0.0025&to=0,0.0075&profile=truck&height_m=3").json()
    assert low["route"]["duration_s"] == pytest.approx(3.6 * ROAD_M / 2 / 85, abs=0.01)


def test_a_profile_that_is_loaded_late_gets_the_edition_and_not_the_file(served):
    server = served("speeds", "way_id,speed_kph\n1,20\n")
    server.rewrite("nonsense\n")
    assert server.speed_kph("truck", 1) == 20


def test_a_truck_takes_the_costs_of_cars(served):
    (route,) = served("costs", "way_id,cost\n1,1000\n").along("truck", 1)["routes"]
    assert route["weight"] == 500
    assert route["duration"] == pytest.approx(3.6 * ROAD_M / 2 / 55, abs=0.1)


def test_speeds_that_are_not_applied_are_named_at_the_start_and_in_every_reply(served, caplog):
    server = served("speeds", "way_id,speed_kph\n1,20\n")
    text = "The values of --speeds are for car, and are not applied to foot."
    assert server.speed_kph("foot", 1) == 5
    assert text in caplog.messages
    assert text in server.get("/api/info").json()["changes"]["notices"]
    for service in ("route", "table", "trip", "match"):
        url = f"/{service}/v1/foot/0.002,0;0.003,0?exclude=ferry"
        assert server.get(url).json()["notices"] == [text]
    trip = "from=0,0.002&to=0,0.003&profile=foot"
    assert server.get(f"/api/trace?{trip}").json()["route"]["notices"] == [text]
    assert server.get(f"/api/tour?{trip}").json()["notices"] == [text]
    assert text in server.get("/api/isochrone?from=0,0.002&profile=foot").json()["notices"]
    assert json.loads(server.get(f"/api/route.gpx?{trip}").headers["Routing-Notices"]) == [text]
    assert "notices" not in server.along("car", 1)


def test_the_speeds_of_bicycles_reach_no_truck(served):
    server = served("speeds", "way_id,speed_kph\n1,20\n", profile="bike")
    assert (server.speed_kph("bike", 1), server.speed_kph("truck", 1)) == (20, 55)


def test_a_file_that_fits_no_road_of_a_truck_is_named_in_its_replies(served):
    (text,) = served("speeds", "way_id,speed_kph\n3,20\n").along("truck", 1)["notices"]
    assert text.startswith("A file of --speeds is not applied to truck.")


def test_a_new_road_serves_each_profile_at_a_speed_that_it_can_go(served):
    server = served("add", link(highway="primary", speed_kph=100))
    speeds_kph = [server.speed_kph(name, 5) for name in ("car", "truck", "bike", "foot")]
    assert speeds_kph == [100, 85, 16, 5]


def test_a_link_is_not_extended_round_a_ban(served):
    """It starts 556 m into the road that is closed to trucks."""
    server = served("add", link(0.025, highway="primary"))
    (text,) = server.along("truck", 1)["notices"]
    assert "do not end on roads that are open to truck" in text
    assert "notices" not in server.along("bike", 1)


def test_a_new_footbridge_is_for_walkers_on_a_server_for_cars(served, caplog):
    server, across = served("add", link(highway="footway")), "0.035,0;0.055,0"
    (route,) = server.get(f"/route/v1/foot/{across}").json()["routes"]
    assert route["distance"] == pytest.approx(2 * ROAD_M, abs=0.1)
    (text,) = server.along("car", 1)["notices"]
    assert "closed to car" in text
    assert text in caplog.messages

    server.rewrite(link(highway="motorway"))
    assert "notices" not in server.along("car", 1)
    assert "closed to foot" in server.along("foot", 1)["notices"][0]
    cell = server.get(f"/table/v1/foot/{across}?annotations=distance").json()["distances"][0][1]
    assert not math.isclose(cell or 0, 2 * ROAD_M, rel_tol=0.01)


def test_a_link_that_no_profile_may_use_is_refused(served):
    with pytest.raises(InputError, match="closed to car, bike, foot, truck"):
        served("add", link(highway="primary", access="no"))
