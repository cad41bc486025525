"""Every kind of result says what its figures take for granted, and only where that matters."""

import pickle

import numpy as np
import pandas as pd
import pytest

from routing import Node
from tests.support.drawings import STEADY_CAR, Drawing

# From 1 to 2 it is 400 m by the High Road, and 700 m round it. Nothing from 3 to 1 comes near.
PICTURE = "x-3-a-1-b---c-2-d\n\n\n        e---f"
QUERIES = {
    "route": lambda router, a, b, **options: router.route(a, b, **options),
    "tour": lambda router, a, b, **options: router.tour([a, b], **options),
    "batch": lambda router, a, b, **options: router.route_many([a], [b], **options),
    "matrix": lambda router, a, b, **options: router.matrix([a], [b], **options),
    "block": lambda router, a, b, **options: next(router.matrix_blocks([a], [b], **options)),
    "sparse": lambda router, a, b, **options: router.matrix([a], [b], max_minutes=1, **options),
    "nearest": lambda router, a, b, **options: router.nearest_of([a], [b], **options),
    "sums": lambda router, a, b, **options: router.accessibility([a], [b], minutes=1, **options),
    "flows": lambda router, a, b, **options: router.flows([a], [b], **options),
}
each_query = pytest.mark.parametrize("query", QUERIES.values(), ids=QUERIES)


def short_cut(tags):
    return Drawing(PICTURE, {"xab": "", "bc": f"name='High Road' {tags}", "cd": "", "befc": ""})


@pytest.fixture(scope="module", params=["wet", "07:00-09:00"])
def banned(request, tmp_path_factory):
    """A router with a ban on the High Road, its drawing, and what notices must say of it."""
    drawing = short_cut(f"access:conditional='no @ {request.param}'")
    why = "'wet'" if request.param == "wet" else "the time"
    router = drawing.router(tmp_path_factory.mktemp("banned"), STEADY_CAR)
    return router, drawing, f"High Road, where access depends on {why}"


@each_query
def test_a_ban_in_doubt_is_named_where_it_diverts(banned, query):
    router, drawing, words = banned
    result = query(router, drawing["1"], drawing["2"])
    (notice,) = result.notices
    assert words in notice
    assert pickle.loads(pickle.dumps(result)).notices == [notice]
    assert query(router, drawing["3"], drawing["1"]).notices == []
    assert query(router, drawing["1"], drawing["2"], close="High Road").notices == []
    at_noon = query(router, drawing["1"], drawing["2"], depart_at="2027-03-01 12:00").notices
    assert at_noon == ([notice] if "wet" in words else [])


@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize(
    ("keyword", "near", "far"), [("minutes", 0.15, 1), ("distance_m", 90, 600)]
)
def test_an_isochrone_names_a_ban_in_doubt(banned, direction, keyword, near, far):
    router, drawing, words = banned
    (notice,) = router.isochrone(drawing["1"], direction=direction, **{keyword: far}).notices
    assert words in notice
    assert router.isochrone(drawing["1"], direction=direction, **{keyword: near}).notices == []


def test_one_diverted_origin_among_many_is_found(banned):
    router, drawing, words = banned
    origins = [drawing["c"]] * 40 + [drawing["3"]]
    assert words in router.matrix(origins, [drawing["2"]]).notices[0]
    assert words in router.route_many([drawing["c"]] * 300 + origins, drawing["2"]).notices[0]


@pytest.mark.parametrize("condition", ["24/7", "2001 Jan 01-2001 Feb 01"])
def test_a_ban_that_no_time_changes_is_not_named(condition, tmp_path):
    drawing = short_cut(f"access:conditional='no @ {condition}'")
    assert drawing.router(tmp_path).route(drawing["1"], drawing["2"]).notices == []


@pytest.fixture(scope="module")
def slowing(tmp_path_factory):
    """From noon on, the High Road has 5 m/s in place of 10. It is entered after 10 s."""
    drawing = short_cut("maxspeed=45 maxspeed:conditional='22.5 @ 12:00-13:00'")
    return drawing.router(tmp_path_factory.mktemp("slowing"), STEADY_CAR), drawing


@pytest.mark.parametrize(
    ("clock", "expected_s"),
    [("11:59:00", 40), ("11:59:40", 50), ("11:59:55", 60), ("12:30:00", 60), ("12:59:40", 45)],
)
def test_a_route_is_timed_with_the_limits_that_it_meets(slowing, clock, expected_s):
    router, drawing = slowing
    ends, when = (drawing["1"], drawing["2"]), {"depart_at": f"2027-03-01 {clock}"}
    routes = [
        router.route(*ends, **when),
        router.route(*ends, via=[drawing["b"]], **when),
        router.route(*ends, via=[drawing["b"]], turn_at_via=True, **when),
        router.alternatives(*ends, **when)[0],
        router.tour(ends, end="last", **when).rounds[0].route,
    ]
    for route in routes:
        assert route.duration_s == pytest.approx(expected_s, abs=0.1)
        assert route.edges["duration_s"].sum() == pytest.approx(expected_s, abs=0.1)
        assert route.notices == []


def test_a_speed_of_the_user_does_not_change_on_the_way(slowing):
    router, drawing = slowing
    trip = drawing["1"], drawing["2"]
    when = {"depart_at": "2027-03-01 11:59:55"}
    route = router.with_changes(speed_kph={"High Road": 72}).route(*trip, **when)
    assert (route.duration_s, route.notices) == (pytest.approx(30, abs=0.1), [])
    slowed = router.route(*trip, slow={"High Road": 1.2}, **when)
    assert slowed.duration_s == pytest.approx(68, abs=0.1)


@pytest.mark.parametrize("name", ["batch", "matrix", "sparse", "nearest"])
def test_many_trips_follow_a_limit_that_changes(slowing, name):
    router, drawing = slowing
    for clock, expected_s in ("11:50", 40), ("11:59:40", 50), ("11:59:55", 60):
        result = QUERIES[name](router, drawing["1"], drawing["2"], depart_at=f"2027-03-01 {clock}")
        assert result.to_frame()["duration_s"].max() == pytest.approx(expected_s, abs=0.1)
        assert result.notices == []


@pytest.mark.parametrize("name", sorted(set(QUERIES) - {"flows"}))
def test_cycling_times_say_that_they_assume_level_ground(name, tmp_path):
    drawing = short_cut("")
    bike, trip = drawing.router(tmp_path, "bike"), (drawing["3"], drawing["1"])
    (notice,) = QUERIES[name](bike, *trip).notices
    assert "level ground" in notice
    assert bike.isochrone(trip[0], 1).notices == [notice]
    assert bike.isochrone(trip[0], distance_m=100).notices == []
    measured = bike.with_changes(speed_kph=pd.Series(11.0, bike.edges().index))
    assert QUERIES[name](measured, *trip).notices == []


# Each half of the crossing is 1,000 m long and takes 10 minutes. The wait is 30 minutes.
FERRY = "route=ferry duration=00:10 interval=01:00"
SEA = Drawing(
    "a-b---------1---------x-------------------c-2-d",
    {"ab": "", "bx": FERRY, "xc": FERRY, "cd": ""},
)


@pytest.mark.parametrize("profile", [STEADY_CAR, "foot"], ids=["car", "foot"])
def test_towards_a_place_only_the_quay_waits_for_the_ferry(profile, tmp_path):
    router = SEA.router(tmp_path, profile)

    def far_half(minutes):
        edges = router.isochrone(SEA["c"], minutes, direction="to").edges
        return edges.loc[edges.bounds["minx"] < SEA["x"][1] - 1e-6]

    assert router.route(SEA["1"], SEA["c"]).duration_s == pytest.approx(15 * 60, abs=0.1)
    assert far_half(15).total_bounds[0] == pytest.approx(SEA["1"][1], abs=1e-5)
    assert far_half(45)["length_m"].sum() == pytest.approx(1000 - 30, abs=0.1)
    (at_quay,) = far_half(50.01).query("20 < length_m < 40")["minutes_at_start"]
    assert at_quay == pytest.approx(50, abs=0.001)


def test_a_route_says_that_its_ferry_is_an_estimate(tmp_path):
    router = SEA.router(tmp_path)
    route = router.route(SEA["a"], SEA["d"])
    (notice,) = route.notices
    assert "takes a ferry" in notice
    assert pickle.loads(pickle.dumps(route)).notices == [notice]
    assert router.tour([SEA["a"], SEA["d"]]).notices == [notice]
    assert router.route(SEA["2"], SEA["d"]).notices == []


def town(road_east):
    """A ring, with a main road that stops inside it and a road that leaves it after 1 km."""
    rows = ["a-------n-------b", *[""] * 7, "e-------m       c-1" + "-" * 17 + "r", *[""] * 7]
    ring = dict.fromkeys(["an", "nb", "bc", "cd", "ds", "sf", "fe", "ea"], "")
    ways = ring | {"em": "highway=primary", "cr": road_east}
    return Drawing("\n".join([*rows, "f-------s-------d"]), ways)


def test_the_rim_of_the_data_is_named_where_it_is_reached(tmp_path):
    drawing = town("highway=primary maxspeed=45")
    profile = STEADY_CAR.replace(speeds_kph={"residential": 36, "primary": 36})
    router, homes = drawing.router(tmp_path, profile), [drawing["1"], drawing["e"]]
    (notice,) = router.isochrone(drawing["1"], [1, 2]).notices
    assert "edge of the map data at 1.5 min" in notice
    assert "at 900 m" in router.isochrone(drawing["1"], distance_m=1000).notices[0]
    assert router.isochrone(drawing["e"], 2).notices == []

    (notice,) = router.accessibility(homes, homes, minutes=[1, 2, 5]).notices
    assert "edge of the map data: 1 of 2 within 2 min, 2 of 2 within 5 min." in notice
    assert router.accessibility(homes, homes, minutes=1).notices == []
    (notice,) = router.nearest_of(homes, [drawing["m"]]).notices
    assert "1 of 2" in notice
    assert router.nearest_of(homes, [drawing["c"]]).notices == []


def test_a_lane_that_ends_at_the_shore_is_no_rim(tmp_path):
    drawing = town("")
    assert drawing.router(tmp_path).isochrone(drawing["1"], 30).notices == []


def test_a_flow_counts_the_trips_that_use_any_part_of_an_edge(tmp_path):
    drawing = Drawing("a-1-----b-2-3---c", {"ab": "", "bc": ""})
    origins, targets = [drawing["1"], drawing["3"]], [drawing["3"], drawing["2"]]
    flows = drawing.router(tmp_path).flows(origins, targets, np.diag([8, 4]))
    by_ends = {(chr(row.u), chr(row.v)): row.flow for row in flows.itertuples()}
    expected = {("a", "b"): 8, ("b", "a"): 0, ("b", "c"): 8, ("c", "b"): 4}
    assert by_ends == expected


def test_an_origin_whose_exits_are_closed_has_no_sum(tmp_path):
    drawing = Drawing("a-b-c", {"ab": "", "bc": ""})
    router = drawing.router(tmp_path)
    exits = router.edges().query(f"u == {ord('b')}")
    sums = router.accessibility([Node(ord("b")), drawing["a"]], [drawing["a"]], close=exits)
    assert sums["status"].tolist() == ["no_route", "ok"]
    np.testing.assert_array_equal(sums[15], [np.nan, 1])


def test_an_end_that_moves_onto_a_closed_road_is_told_so(tmp_path):
    drawing = Drawing("a---b---c---d\n\nx1y", {"ab": "name=Shut", "bcd": "", "xy": ""})
    router, trip = drawing.router(tmp_path), ([drawing["1"]], [drawing["d"]])
    reasons = [
        router.nearest_of(*trip, close="Shut")["reason"][0],
        router.flows(*trip, close="Shut").unrouted["reason"][0],
    ]
    assert reasons == ["No route: the origin lies on a road that is closed."] * 2


def test_a_tour_moves_only_the_stops_that_its_route_would(tmp_path):
    # Nothing leads into the one-way street, on which the tour starts and makes its first stop.
    picture = "x-1-y-2-z\n\na-------b-----3-----c-----------d"
    drawing = Drawing(picture, {"xy": "oneway=yes", "yzb": "oneway=yes", "abcd": ""})
    router, stops = drawing.router(tmp_path, STEADY_CAR), [drawing[mark] for mark in "123"]
    route = router.route(stops[0], stops[2], via=stops[1:2], turn_at_via=True)
    tour = router.tour(stops, end="last")
    assert tour.rounds[0].route.distance_m == route.distance_m == pytest.approx(700, abs=1)
    assert tour.notices == []
