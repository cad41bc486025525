"""Real clients of OSRM. Both default to a public server, so each is given our URL."""

import os
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from routing.maps import assets
from tests.support.requirements import skip_outside_ci

pytestmark = pytest.mark.slow

NODE_MODULES = Path(
    os.environ.get("ROUTING_NODE_MODULES", Path(__file__).parents[2] / "node_modules")
)
POINTS = [(60.1692, 24.9507), (60.1660, 24.9400), (60.1740, 24.9500)]
LON_LAT = [[lon, lat] for lat, lon in POINTS]

# A control on a map, as a site would make it. Resolves to the first route, or to the error.
_ROUTE_IN_BROWSER = """([serviceUrl, points]) => new Promise((resolve) => {
  const map = L.map(document.body.appendChild(document.createElement("div")), {preferCanvas: true});
  map.setView(points[0], 14);
  L.Routing.control({
    router: L.Routing.osrmv1({serviceUrl}),
    waypoints: points.map((point) => L.latLng(point)),
    createMarker: () => null,
  })
    .on("routesfound", ({routes: [{summary, instructions, coordinates}]}) =>
      resolve({summary, instructions, end: coordinates.at(-1)}))
    .on("routingerror", ({error}) => resolve({error: error.message}))
    .addTo(map);
})"""


@pytest.fixture
def expected(sample_router):
    return sample_router.route(POINTS[0], POINTS[2], via=[POINTS[1]])


@pytest.fixture
def routingpy(serve):
    if not find_spec("routingpy"):
        skip_outside_ci("needs routingpy")
    from routingpy import OSRM

    return OSRM(base_url=serve().url)


@pytest.mark.parametrize("geometries", [None, "polyline6", "geojson"])
def test_routingpy_directions(routingpy, expected, geometries):
    (directions,) = routingpy.directions(
        LON_LAT,
        radiuses=[100] * 3,
        alternatives=True,
        steps=True,
        annotations=True,
        geometries=geometries,
        overview="full",
    )
    assert (directions.distance, directions.duration) == pytest.approx(
        (expected.distance_m, expected.duration_s), abs=1
    )
    np.testing.assert_allclose(
        directions.geometry, expected.coordinates[:, ::-1], rtol=0, atol=1e-5
    )


def test_routingpy_matrix(routingpy, sample_router):
    matrix = routingpy.matrix(LON_LAT, sources=[0, 2])
    expected = sample_router.matrix(POINTS[::2], POINTS)
    assert matrix.durations == expected.duration_s.round(1).tolist()
    assert matrix.distances == expected.distance_m.round(1).tolist()


def test_routingpy_reports_a_refusal(routingpy):
    from routingpy.exceptions import RouterApiError

    with pytest.raises(RouterApiError, match="bearings"):
        routingpy.directions(LON_LAT, bearings=[[400, 10]] * 3)


@pytest.fixture
def site(serve, page):
    """A page of another origin than the servers under test, with Leaflet Routing Machine."""
    script = NODE_MODULES / "leaflet-routing-machine/dist/leaflet-routing-machine.js"
    if not script.exists():
        skip_outside_ci(f"needs the npm package leaflet-routing-machine in {NODE_MODULES}")
    origin = serve().url.replace("127.0.0.1", "localhost")
    page.goto(f"{origin}/health")
    page.add_script_tag(path=assets()["leaflet.js"])
    page.add_script_tag(path=script)
    yield origin
    assert page.outside_requests == []


def test_leaflet_routing_machine(serve, page, site, expected):
    service_url = f"{serve('--allow-origin', site).url}/route/v1"
    route = page.evaluate(_ROUTE_IN_BROWSER, [service_url, [list(point) for point in POINTS]])
    assert route["summary"]["totalDistance"] == round(expected.distance_m, 1)
    assert [row["road"] for row in route["instructions"]] == [step.name for step in expected.steps]
    assert route["instructions"][0]["text"] == "Head east on Aleksanterinkatu"
    assert route["instructions"][-1]["type"] == "DestinationReached"
    end = route["end"]["lat"], route["end"]["lng"]
    assert end == pytest.approx(tuple(expected.coordinates[-1]), abs=1e-5)


def test_a_site_that_is_not_allowed_reads_nothing(serve, page, site):
    arguments = [f"{serve().url}/route/v1", [list(point) for point in POINTS]]
    assert page.evaluate(_ROUTE_IN_BROWSER, arguments)["error"].startswith("HTTP request failed")
