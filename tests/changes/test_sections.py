"""Values for parts of edges, against the same streets really cut where the values change."""

import pickle
from itertools import pairwise

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely

import routing
from routing.maps.changes import _marks
from routing.server.osrm.route_objects import _annotations
from tests.support.drawings import STEADY_CAR, Drawing

CORNER, BLOCK_DEG = np.array([9.0, 47.0]), 0.01
JUNCTIONS = [(47 + row * BLOCK_DEG, 9 + column * BLOCK_DEG) for row, column in np.ndindex(4, 4)]
MONDAY = "2027-03-01"
# Polygons reach a millimetre beyond their outlines, and each part is rounded to a millisecond.
CLOSE = {"atol": 0.15, "rtol": 1e-4}


def streets():
    """A grid of three by three blocks. Its streets have different speeds, so few routes tie."""
    lines = []
    for across in range(4):
        for along in range(3):
            ends = np.array([(along, across), (along + 1, across)]) * BLOCK_DEG
            lines += [shapely.LineString(CORNER + xy) for xy in (ends, ends[:, ::-1])]
    speeds_kph = np.random.default_rng(0).integers(25, 60, len(lines))
    return geopandas.GeoDataFrame({"speed_kph": speeds_kph}, geometry=lines, crs=4326)


def random_box(rng):
    corner = CORNER + rng.uniform(-0.3, 2, 2) * BLOCK_DEG
    return shapely.box(*corner.round(6), *(corner + rng.uniform(1.05, 1.6, 2) * BLOCK_DEG).round(6))


def random_points(rng, count):
    lines = rng.choice(streets().geometry.to_numpy(), count // 2 + 1).repeat(2)[:count]
    points = shapely.line_interpolate_point(lines, rng.uniform(0.02, 0.98, count), normalized=True)
    return [(point.y, point.x) for point in points]


def cut_streets(boxes):
    """The streets with a junction wherever they cross an outline. Each piece is a way."""
    outlines, rows = shapely.union_all(shapely.boundary(boxes)), []
    for street in streets().itertuples():
        pieces = shapely.get_parts(street.geometry.difference(outlines))
        rows += [
            (f"piece {len(rows) + n}", street.speed_kph, piece) for n, piece in enumerate(pieces)
        ]
    return geopandas.GeoDataFrame(rows, columns=["name", "speed_kph", "geometry"], crs=4326)


def by_hour(box, column, values):
    table = {"from": ["07:00", "08:00"], "until": ["08:00", "09:00"], column: values}
    return geopandas.GeoDataFrame(table, geometry=[box, box], crs=4326)


CHANGES = {
    "slow": lambda box: {"slow": {box: 7}},
    "faster": lambda box: {"speed_kph": {box: 130}},
    "slower": lambda box: {"speed_kph": {box: 9}},
    "cost": lambda box: {"cost": {box: 4000}},
    "hourly speed": lambda box: {"speed_kph": by_hour(box, "speed_kph", [8, 90])},
    "hourly factor": lambda box: {"slow": by_hour(box, "factor", [0.5, 6])},
}


def on_whole_edges(router, change, box):
    """The same change, for the edges of a cut network that lie in its box."""
    ((keyword, values),) = change.items()
    edges = router.edges()
    inside = edges[shapely.contains(box, shapely.centroid(edges.geometry.to_numpy()))]
    if not isinstance(values, dict):
        labels = pd.DataFrame({"edge": inside.index})
        return {keyword: pd.DataFrame(values.drop(columns="geometry")).merge(labels, "cross")}
    shares = 2 * inside["length_m"] / inside["length_m"].sum() if keyword == "cost" else 1
    return {keyword: pd.Series(values[box] * shares, inside.index)}


def routers(seed, kinds):
    """A router with a change of each kind in a random box, and its oracle."""
    rng = np.random.default_rng(seed)
    boxes = [random_box(rng) for _ in kinds]
    router, oracle = map(routing.Router.from_lines, (streets(), cut_streets(boxes)))
    for kind, box in zip(kinds, boxes, strict=True):
        router = router.with_changes(**CHANGES[kind](box))
        oracle = oracle.with_changes(**on_whole_edges(oracle, CHANGES[kind](box), box))
    return router, oracle, random_points(rng, 12)


def assert_same_matrix(router, oracle, points, **time):
    matrix, expected = router.matrix(points, **time), oracle.matrix(points, **time)
    np.testing.assert_allclose(matrix.cost, expected.cost, **CLOSE)
    np.testing.assert_allclose(matrix.duration_s, expected.duration_s, **CLOSE)
    return matrix


def reached_m(router, origin, **options):
    """A measure of the length of road that is reached, in whichever direction."""
    edges = router.isochrone(origin, **options).edges
    roads = shapely.union_all(shapely.buffer(edges.geometry.to_numpy(), 1e-6))
    return roads.length / 2 * 100_000


STACKS = [
    ["slow"],
    ["faster"],
    ["cost"],
    ["slow", "slower"],
    ["faster", "slow", "slow"],
    ["cost", "slower", "slow"],
    ["slower", "cost"],
]


def test_a_trip_pays_for_a_slow_polygon_only_inside_it():
    line = shapely.LineString([(9, 47), (9.02, 47)])
    lines = geopandas.GeoDataFrame({"speed_kph": [36]}, geometry=[line], crs=4326)
    router, slow = routing.Router.from_lines(lines), {shapely.box(9.017, 46, 9.019, 48): 10}
    for trip, factor in [((9.001, 9.008), 1), ((9.0185, 9.0175), 10), ((9.016, 9.018), 5.5)]:
        route = router.route(*((47, lon) for lon in trip), slow=slow)
        assert route.duration_s == pytest.approx(factor * route.distance_m / 10, abs=0.01)
        assert route.cost == pytest.approx(route.duration_s, abs=0.01)


@pytest.mark.sampled(every=5)
@pytest.mark.parametrize(("seed", "kinds"), list(enumerate(STACKS)))
def test_routes_and_matrices_are_those_of_cut_streets(seed, kinds):
    router, oracle, points = routers(seed, kinds)
    matrix = assert_same_matrix(router, oracle, points)
    for index in range(len(points) - 1):
        route = router.route(points[index], points[index + 1])
        assert route.cost == pytest.approx(matrix.cost[index, index + 1], abs=1e-9)
        assert route.duration_s == matrix.duration_s[index, index + 1]
        assert route.edges["duration_s"].sum() == pytest.approx(route.duration_s)
        assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kinds"), list(enumerate(STACKS, 10)))
def test_every_query_is_that_of_cut_streets(seed, kinds):
    router, oracle, points = routers(seed, kinds)
    for ask in (
        lambda each: each.route_many(points, points[::-1])["duration_s"],
        lambda each: each.route(points[0], points[1], via=points[2:6], turn_at_via=True).cost,
        lambda each: each.nearest_of(points[:6], points[6:], k=2)["duration_s"],
        lambda each: each.accessibility(points, points, minutes=[1, 3]).select_dtypes("number"),
        lambda each: each.costs_from(points[0]).loc[each.nearest(JUNCTIONS)["node"], "cost"],
        lambda each: each.route(points[0], points[1]).edges["duration_s"].sum(),
        lambda each: each.tour(points[:5]).cost,
    ):
        np.testing.assert_allclose(ask(router), ask(oracle), **CLOSE)
    for origin in points[:4]:
        for options in ({"minutes": 1}, {"minutes": 3, "direction": "to"}):
            expected_m = reached_m(oracle, origin, **options)
            assert reached_m(router, origin, **options) == pytest.approx(expected_m, abs=2)


@pytest.mark.slow
def test_exact_algorithms_agree_to_the_last_unit():
    router, _, points = routers(1, ["faster", "cost", "slow"])
    for algorithm in ("alt", "ch", "hub"):
        router.prepare(algorithm)
    for origin, target in pairwise(points):
        names = "dijkstra", "bidirectional", "astar", "alt", "ch", "hub", "astar-ch"
        routes = [router.route(origin, target, name) for name in names]
        assert len({(route.cost, route.duration_s) for route in routes}) == 1


HOURLY_STACKS = [
    ["hourly speed"],
    ["hourly factor"],
    ["slow", "hourly speed", "hourly factor"],
    ["hourly speed", "slower", "slow"],
    ["cost", "hourly factor"],
]


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kinds"), list(enumerate(HOURLY_STACKS, 20)))
@pytest.mark.parametrize("clock", ["07:20", "07:59"])
def test_hours_hold_on_their_sections(seed, kinds, clock):
    router, oracle, points = routers(seed, kinds)
    moment = f"{MONDAY} {clock}"
    matrix = assert_same_matrix(router, oracle, points, depart_at=moment)
    assert_same_matrix(router, oracle, points, arrive_by=f"{MONDAY} 08:01")
    for index in range(4):
        route = router.route(points[index], points[index + 1], depart_at=moment)
        assert route.duration_s == pytest.approx(matrix.duration_s[index, index + 1], abs=0.01)
        assert route.edges["duration_s"].sum() == pytest.approx(route.duration_s, abs=0.01)
        for options in (
            {"minutes": 2, "depart_at": moment},
            {"minutes": 2, "direction": "to", "arrive_by": f"{MONDAY} 08:01"},
        ):
            expected_m = reached_m(oracle, points[index], **options)
            assert reached_m(router, points[index], **options) == pytest.approx(expected_m, abs=2)


@pytest.mark.slow
def test_a_speed_of_zero_by_the_hour_closes_only_its_polygon():
    box = shapely.box(9.007, 46.999, 9.008, 47.001)
    usual = routing.Router.from_lines(streets())
    router = usual.with_changes(speed_kph=by_hour(box, "speed_kph", [0, 0]))
    closed = usual.with_changes(close=box)
    points = [(47, 9.001), (47, 9.005), (47, 9.009), (47.01, 9.015)]
    for clock in ("07:20", "07:59:50"):
        matrix = router.matrix(points, depart_at=f"{MONDAY} {clock}")
        np.testing.assert_allclose(matrix.duration_s, closed.matrix(points).duration_s, **CLOSE)


@pytest.mark.parametrize("seed", [30, 31])
def test_factors_of_one_query_come_on_top_of_sections(seed):
    router, _, points = routers(seed, ["slower"])
    rng = np.random.default_rng(seed + 100)
    slow = {random_box(rng): 3, random_box(rng): 5}
    changed = router.with_changes(slow=slow)
    assert np.array_equal(router.matrix(points, slow=slow).cost, changed.matrix(points).cost)


@pytest.mark.slow
@pytest.mark.parametrize("kinds", [["slow", "cost"], ["faster", "hourly factor"]])
def test_a_new_link_leaves_sections_where_they_were(kinds):
    router, oracle, points = routers(40, kinds)
    ends = shapely.points(random_points(np.random.default_rng(41), 24)[::2])
    lines = shapely.linestrings(shapely.get_coordinates(ends)[:, ::-1].reshape(-1, 2, 2))
    links = geopandas.GeoDataFrame({"speed_kph": [20] * len(lines)}, geometry=lines, crs=4326)
    router, oracle = router.with_changes(add=links), oracle.with_changes(add=links)
    assert_same_matrix(router, oracle, points, depart_at=f"{MONDAY} 07:59")


def test_sections_are_saved_and_pickled(tmp_path):
    router, _, points = routers(50, ["slow", "hourly speed"])
    router.save(tmp_path / "changed.routing")
    time = {"depart_at": f"{MONDAY} 07:10"}
    expected = router.matrix(points, **time).duration_s
    for copy in (
        routing.Router.from_file(tmp_path / "changed.routing"),
        pickle.loads(pickle.dumps(router)),
    ):
        assert np.array_equal(copy.matrix(points, **time).duration_s, expected)


@pytest.mark.slow
def test_the_outline_of_an_isochrone_ends_in_the_slow_section():
    router = routing.Router.from_lines(streets())
    box = shapely.box(9.006, 46.999, 9.009, 47.001)
    isochrone = router.isochrone((47, 9.001), 1.5, slow={box: 100})
    area = isochrone.polygons.geometry.iloc[0]
    assert area.contains(shapely.Point(9.0059, 47))
    assert not area.intersects(shapely.Point(9.008, 47))


@pytest.mark.slow
def test_assigned_traffic_pays_for_its_own_sections():
    router, oracle, points = routers(70, ["slow", "slower"])
    trips = points[:-1], points[1:], np.ones(len(points) - 1)
    totals, expected = (each.assign(*trips, capacity=1e6).totals for each in (router, oracle))
    assert totals == pytest.approx(expected, rel=1e-3, abs=1e-6)


# One edge of 800 m, with nodes every 200 m, which takes 80 s.
ROAD = Drawing("a-1-b-2-c-3-d-4-e", {"abcde": ""})


def segment_speeds(**speeds_kph):
    rows = [(ord(nodes[0]), ord(nodes[1]), kph) for nodes, kph in speeds_kph.items()]
    return pd.DataFrame(rows, columns=["u", "v", "speed_kph"])


def duration_s(router, origin, target, **options):
    return router.route(ROAD[origin], ROAD[target], **options).duration_s


def test_the_speed_of_a_segment_holds_on_it_and_in_its_direction(tmp_path):
    router = ROAD.router(tmp_path, STEADY_CAR).with_changes(speed_kph=segment_speeds(cd=3.6))
    durations_s = [duration_s(router, *trip) for trip in ("12", "23", "32", "ae", "ea")]
    assert durations_s == pytest.approx([20, 110, 20, 260, 80], abs=0.02)
    annotations = _annotations(router.route(ROAD["1"], ROAD["3"]), ["speed", "duration"])
    assert annotations["speed"].tolist() == [10, 10, 1]
    assert annotations["duration"] == pytest.approx([10, 20, 100], abs=0.02)
    marks = _marks(
        router.network, router.route(ROAD["1"], ROAD["3"]).weights, *np.array([[0], [1]])
    )
    np.testing.assert_allclose(marks, [[0, 0.5, 0.75, 1]], atol=1e-4)


def test_a_segment_that_is_closed_leaves_the_rest_of_its_edge_open(tmp_path):
    router = ROAD.router(tmp_path, STEADY_CAR).with_changes(speed_kph=segment_speeds(cd=0))
    assert [duration_s(router, *trip) for trip in ("12", "41")] == pytest.approx([20, 60], abs=0.02)
    with pytest.raises(routing.NoRouteError):
        duration_s(router, "2", "4")
    for direction, longest_m in ("from", 400), ("to", 800):
        edges = router.isochrone(ROAD["1"], 5, direction=direction).edges
        assert edges["length_m"].max() == pytest.approx(longest_m, abs=0.1)


def test_a_timed_limit_still_holds_beside_a_section_with_its_own_speed(tmp_path):
    drawing = Drawing(ROAD.picture, {"abcde": "'maxspeed:conditional=18 @ (07:00-19:00)'"})
    usual, time = drawing.router(tmp_path, STEADY_CAR), {"depart_at": f"{MONDAY} 12:00"}
    router = usual.with_changes(speed_kph=segment_speeds(de=72))
    assert duration_s(usual, "1", "2", **time) > 39
    assert duration_s(router, "1", "2", **time) == pytest.approx(
        duration_s(usual, "1", "2", **time), abs=0.01
    )
    assert duration_s(router, "d", "e", **time) == pytest.approx(10, abs=0.01)
