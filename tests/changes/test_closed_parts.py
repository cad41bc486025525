"""A shape closes only what it covers. Trips may start and end on the rest of the edge."""

import math
import pickle
import random
from itertools import product

import numpy as np
import pytest
import shapely

from routing import NoRouteError, Router
from routing.maps import scenes
from tests.support.drawings import DEGREE_M, EXACT_ALGORITHMS, STEADY_CAR, Drawing

# The street from a to b is one edge of 1,000 m. The works are at 3, in its middle.
PICTURE = """
e-a-1---2---3---4---5-b-f

  c-------------------d"""
TOWN = Drawing(PICTURE, {"ab": "", "eacdbf": ""})
POINTS = [TOWN[mark] for mark in "1245e"]
# The metres between those points, with the works in the way.
EXPECTED_M = np.array(
    [
        [0, 200, 1600, 1400, 200],
        [200, 0, 1800, 1600, 400],
        [1600, 1800, 0, 200, 1600],
        [1400, 1600, 200, 0, 1400],
        [200, 400, 1600, 1400, 0],
    ]
)

RING = """
s-a-1-g-2-h-3-b-t
  4           i
  k           5
  6           j
  l           7
  c--8-m-n-9--d"""


def around(mark, radius_m=20):
    """A square about a mark of the town."""
    lat, lon = TOWN[mark]
    north = radius_m / DEGREE_M
    east = north / math.cos(math.radians(lat))
    return shapely.box(lon - east, lat - north, lon + east, lat + north)


WORKS = around("3")
WEST, SOUTH, EAST, NORTH = WORKS.bounds
ACROSS = shapely.LineString([(WEST, SOUTH), (WEST, NORTH)])
ALONG = shapely.LineString([(WEST, TOWN["3"][0]), (EAST, TOWN["3"][0])])


@pytest.fixture
def router(tmp_path):
    return TOWN.router(tmp_path, STEADY_CAR)


@pytest.fixture(params=["close", "avoid"])
def works(request):
    return {request.param: WORKS}


def assert_goes_round(router, speed_mps=10, **options):
    matrix = router.matrix(POINTS, **options)
    np.testing.assert_allclose(matrix.distance_m, EXPECTED_M, atol=0.5)
    np.testing.assert_allclose(matrix.duration_s, EXPECTED_M / speed_mps, atol=0.1)
    np.testing.assert_allclose(matrix.cost, EXPECTED_M / speed_mps, atol=0.1)


@pytest.mark.parametrize("shape", [WORKS, ACROSS, ALONG], ids=["polygon", "across", "along"])
@pytest.mark.parametrize("keyword", ["close", "avoid"])
def test_routes_use_the_rest_of_the_street(router, keyword, shape):
    options = {keyword: shape}
    assert_goes_round(router, **options)
    for trip, (origin, target) in enumerate(product(range(len(POINTS)), repeat=2)):
        algorithm = EXACT_ALGORITHMS[trip % len(EXACT_ALGORITHMS)]
        route = router.route(POINTS[origin], POINTS[target], algorithm, **options)
        assert route.distance_m == pytest.approx(EXPECTED_M[origin, target], abs=0.5)
        assert route.stretches["cost"].sum() == pytest.approx(route.cost, abs=0.01)
        assert not route.notices


def test_every_query_uses_the_rest_of_the_street(router, works):
    changed = router.with_changes(**works)
    batch = changed.route_many([POINTS[1]] * len(POINTS), POINTS)
    np.testing.assert_allclose(batch["distance_m"], EXPECTED_M[1], atol=0.5)
    via = changed.route(TOWN["e"], TOWN["4"], via=[TOWN["2"]], turn_at_via=True)
    assert via.distance_m == pytest.approx(400 + 1800, abs=0.5)
    nearest = changed.nearest_of([TOWN["2"]], [TOWN["4"], TOWN["5"]])
    assert nearest["distance_m"].tolist() == pytest.approx([1600], abs=0.5)
    access = changed.accessibility([TOWN["2"]], POINTS, minutes=1)
    assert access.iloc[:, 0].tolist() == [3]
    assert changed.tour(POINTS[:4]).distance_m == pytest.approx(2 * 1800, abs=1)


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("origin", ["2", "e"])
def test_an_isochrone_reaches_as_far_as_the_works(router, works, direction, origin):
    def street_within(minutes):
        roads = router.isochrone(TOWN[origin], minutes, direction=direction, **works).edges
        lines = roads.geometry[
            roads.intersects(shapely.box(WEST - 0.002, SOUTH, EAST + 0.002, NORTH))
        ]
        return shapely.union_all(lines)

    near, far = street_within(1.5), street_within(10)
    assert near.bounds[2] == pytest.approx(WEST, abs=2e-6)
    assert not far.intersects(around("3", 19))
    assert far.distance(shapely.Point(EAST, TOWN["3"][0])) < 2e-6


def test_an_end_inside_the_shape_fails_or_moves(router):
    with pytest.raises(NoRouteError, match="the target lies on a road that is closed"):
        router.route(TOWN["1"], TOWN["3"], close=WORKS)
    with pytest.raises(NoRouteError, match="lies on a road that is closed"):
        router.isochrone(TOWN["3"], 5, close=WORKS)
    route = router.route(TOWN["1"], TOWN["3"], avoid=WORKS)
    assert "is avoided" in route.notices[0]
    assert route.distance_m == pytest.approx(100 + 100 + 500, abs=0.5)


def test_a_map_marks_the_closed_part(router, works):
    scene = scenes.route_scene(router.route(TOWN["1"], TOWN["2"], **works))
    assert scene["changes"] is not None


def test_changes_stack(router, works):
    changed = router.with_changes(**works)
    assert_goes_round(changed.with_changes(speed_kph=18), 5)
    assert_goes_round(changed.with_changes(slow=2), 5)
    assert_goes_round(router.with_changes(slow=2), 5, **works)
    # Between two closures, only a trip that stays there has a route.
    distances_m = changed.matrix(POINTS[:2], close=around("a")).distance_m
    np.testing.assert_allclose(distances_m, EXPECTED_M[:2, :2], atol=0.5)
    assert np.isnan(changed.matrix(POINTS, close=around("a")).cost[:2, 2:]).all()
    for closed in around("1"), TOWN.way_id("ab"):
        for variant in (
            changed.with_changes(close=closed),
            router.with_changes(close=closed).with_changes(**works),
        ):
            with pytest.raises(NoRouteError, match="the origin lies on a road that is closed"):
                variant.route(TOWN["1"], TOWN["2"])
    for variant in (
        changed.with_changes(avoid=TOWN.way_id("ab")),
        router.with_changes(avoid=TOWN.way_id("ab")).with_changes(**works),
    ):
        assert "is avoided" in variant.route(TOWN["2"], TOWN["e"]).notices[0]


def test_the_parts_survive_pickling_and_saving(router, works, tmp_path):
    changed = router.with_changes(**works)
    changed.prepare("ch")
    changed.save(tmp_path / "works.routing")
    assert_goes_round(pickle.loads(pickle.dumps(changed)))
    assert_goes_round(Router.from_file(tmp_path / "works.routing"))


def test_the_parts_survive_a_time_of_departure(works, tmp_path):
    limit = "'maxspeed:conditional=22.5 @ (07:00-19:00)'"
    router = Drawing(PICTURE, dict.fromkeys(TOWN.ways, limit)).router(tmp_path, STEADY_CAR)
    assert_goes_round(router.with_changes(**works), 5, depart_at="2027-03-01 12:00")


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(20))
def test_a_shape_equals_closing_a_way_of_its_own(seed, tmp_path):
    rng = random.Random(seed)
    sides = {"aghb": "gh", "bijd": "ij", "dnmc": "nm", "clka": "lk"}
    tags = {side: rng.choice(["", "", "oneway=yes"]) for side in sides}
    whole = Drawing(RING, {"sa": "", "bt": ""} | tags)
    pieces = {side[at : at + 2]: tags[side] for side in sides for at in range(3)}
    split = Drawing(RING, {"sa": "", "bt": ""} | pieces)
    closed = rng.sample(sorted(sides.values()), rng.randint(1, 2))
    shapes = [
        shapely.LineString([whole[mark][::-1] for mark in piece]).buffer(1e-5) for piece in closed
    ]
    points, profile = [whole[mark] for mark in "123456789abst"], rng.choice([STEADY_CAR, "foot"])
    expected = split.router(tmp_path, profile).matrix(points, close=list(map(split.way_id, closed)))
    matrix = whole.router(tmp_path, profile).matrix(points, close=shapes)
    # Two ends at the same point need no road.
    is_trip = ~np.eye(len(points), dtype=bool)
    np.testing.assert_allclose(matrix.cost[is_trip], expected.cost[is_trip], atol=0.05)


def test_the_parts_survive_a_new_link_that_cuts_their_edge(router, works):
    lat, lon = TOWN["2"]
    link = shapely.LineString([(lon, lat), (lon, TOWN["c"][0])])
    changed = router.with_changes(**works).with_changes(add=link)
    distances_m = changed.matrix([TOWN["1"], TOWN["4"]], [TOWN["2"], TOWN["5"]]).distance_m
    np.testing.assert_allclose(distances_m, [[200, 1200], [1200, 200]], atol=0.5)
    assert changed.route(TOWN["2"], (lat, WEST - 1e-5)).distance_m == pytest.approx(179, abs=1)


def test_flows_load_the_rest_of_the_street(router, works):
    flows = router.flows([TOWN["2"]], [TOWN["1"], TOWN["4"]], [[5, 7]], **works)
    assert flows.loc[flows["way_id"] == TOWN.way_id("ab"), "flow"].sum() == 5 + 7 + 7


def test_the_parts_hold_for_an_isochrone_under_another_metric(works, tmp_path):
    edges = TOWN.router(tmp_path, STEADY_CAR, "distance").isochrone(TOWN["2"], 0.5, **works).edges
    assert edges.total_bounds[2] == pytest.approx(WEST, abs=2e-6)
