"""Every kind of query against a plain time-dependent Dijkstra, with turns, speeds and bans."""

import random
from collections import Counter
from datetime import timedelta
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node, NoRouteError, Router
from routing.services.junction_costs import service as junction_costs
from routing.trips.many_to_many import across_periods
from tests.support.drawings import EXACT_ALGORITHMS, Drawing
from tests.support.timed_bans import NOON, timed_grid
from tests.support.timed_dijkstra import TimedRoads, random_speeds

# Durations are rounded to a millisecond for each edge, and a slower period magnifies that.
CLOSE = {"abs": 0.05, "nan_ok": True}


class Town:
    def __init__(self, seed, tmp_path, *, with_bans):
        self.rng = rng = random.Random(seed)
        self.drawing, bans = timed_grid(rng, ban_share=0.3 if with_bans else 0)
        usual = self.drawing.router(tmp_path)
        speeds = random_speeds(rng, range(1, len(self.drawing.ways) + 1))
        self.router, self.oracle = (
            usual.with_changes(speed_kph=speeds),
            TimedRoads(usual, speeds, bans),
        )
        if seed % 2:  # A large network has no memory for a hierarchy in each period.
            self.router._scenario.timeline.has_room_for_hierarchies = False
        self.ids = rng.sample(sorted(map(ord, self.drawing.cells)), 8)
        self.nodes = list(map(Node, self.ids))
        self.start_s = -rng.uniform(0, 120)
        self.time = NOON + timedelta(seconds=self.start_s)

    def durations_s(self):
        rows = [self.oracle.arrivals_s(origin, self.start_s) for origin in self.ids]
        return (
            np.array([[row.get(node, np.nan) for node in self.ids] for row in rows]) - self.start_s
        )

    def points_on_streets(self, count):
        streets = self.rng.choices(sorted(self.drawing.ways), k=count)
        ends = [np.array([self.drawing[mark] for mark in street]) for street in streets]
        return [tuple(a + (b - a) * self.rng.uniform(0.1, 0.9)) for a, b in ends]


def nodes_at_heads(router, edges):
    return router.network.junctions.ids[router.network.edges.head[edges]].tolist()


def duration_or_nan(router, *ends, **options):
    try:
        return router.route(*ends, **options).duration_s
    except NoRouteError:
        return np.nan


@pytest.mark.sampled(every=12)
@pytest.mark.parametrize("with_bans", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_arrivals_equal_those_of_a_plain_dijkstra(seed, with_bans, tmp_path):
    town = Town(seed, tmp_path, with_bans=with_bans)
    router, nodes, expected_s, when = (
        town.router,
        town.nodes,
        town.durations_s(),
        {"depart_at": town.time},
    )
    routed_s = [
        [duration_or_nan(router, a, b, town.rng.choice(EXACT_ALGORITHMS), **when) for b in nodes]
        for a in nodes
    ]
    assert np.array(routed_s) == pytest.approx(expected_s, **CLOSE)
    assert router.matrix(nodes, **when).duration_s == pytest.approx(expected_s, **CLOSE)
    trips = router.route_many([a for a in nodes for _ in nodes], nodes * len(nodes), **when)
    assert trips["duration_s"].to_numpy() == pytest.approx(expected_s.ravel(), **CLOSE)
    from_first = router.costs_from(nodes[0], **when)["duration_s"][town.ids]
    assert from_first.to_numpy() == pytest.approx(expected_s[0], **CLOSE)
    to_first = router.costs_to(nodes[0], **when)["duration_s"][town.ids]
    assert to_first.to_numpy() == pytest.approx(expected_s[:, 0], **CLOSE)


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("seed", range(6))
def test_questions_about_time_follow_the_clock(seed, tmp_path):
    town = Town(seed, tmp_path, with_bans=seed % 2 == 1)
    router, nodes, expected_s, when = (
        town.router,
        town.nodes,
        town.durations_s(),
        {"depart_at": town.time},
    )
    counts = router.accessibility(nodes, nodes, minutes=1.5, **when).iloc[:, 0]
    assert counts.tolist() == (expected_s <= 90).sum(axis=1).tolist()
    assert len(router.matrix(nodes, max_minutes=1.5, **when)) == (expected_s <= 90).sum()
    nearest_s = router.nearest_of(nodes, nodes, k=3, **when)["duration_s"].to_numpy()
    assert nearest_s == pytest.approx(np.sort(expected_s)[:, :3].ravel(), **CLOSE)

    arrivals_s = town.oracle.arrivals_s(town.ids[0], town.start_s)
    stretches = router.isochrone(nodes[0], 1.5, **when).stretches
    reached = {town.ids[0], *nodes_at_heads(router, stretches["edge"][stretches["end"] == 1])}
    assert reached == {node for node, at_s in arrivals_s.items() if at_s - town.start_s <= 90}


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("seed", range(6))
def test_flows_lie_on_the_routes_of_their_time(seed, tmp_path):
    town = Town(seed, tmp_path, with_bans=False)
    router, nodes, when = town.router, town.nodes[:4], {"depart_at": town.time}
    routes = [router.route(a, b, **when) for a in nodes for b in nodes if a != b]
    flows = router.flows(nodes, **when)["flow"]
    assert flows[flows > 0].to_dict() == Counter(
        edge for route in routes for edge in route.edges.index
    )


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("seed", range(6))
def test_leaving_later_never_arrives_earlier(seed, tmp_path):
    town = Town(seed, tmp_path, with_bans=False)
    ends = town.points_on_streets(2)
    routes = [
        town.router.route(*ends, depart_at=town.time + timedelta(seconds=3 * step))
        for step in range(40)
    ]
    assert all(a.arrival <= b.arrival + timedelta(seconds=0.01) for a, b in pairwise(routes))
    for route in routes[::10]:
        assert route.edges["duration_s"].sum() == pytest.approx(route.duration_s)


@pytest.mark.sampled(every=12)
@pytest.mark.parametrize("with_bans", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_arrive_by_gives_the_latest_departure_that_is_in_time(seed, with_bans, tmp_path):
    town = Town(seed, tmp_path, with_bans=with_bans)
    router, deadline = town.router, town.time + timedelta(minutes=2)
    points = town.nodes[:3] + town.points_on_streets(2)
    durations_s = np.zeros((5, 5))
    for row, column in np.ndindex(5, 5):
        ends, via = (points[row], points[column]), points[:1] if row == column else ()
        route = router.route(*ends, via=via, arrive_by=deadline)
        again = router.route(*ends, via=via, depart_at=route.departure)
        assert route.arrival == again.arrival <= deadline
        later = route.departure + timedelta(seconds=0.1)
        later_s = duration_or_nan(router, *ends, via=via, depart_at=later)
        assert not later_s <= (deadline - later).total_seconds()
        durations_s[row, column] = 0 if via else route.duration_s
    matrix = router.matrix(points, arrive_by=deadline)
    assert matrix.duration_s == pytest.approx(durations_s, **CLOSE)


@pytest.mark.parametrize("keyword", ["depart_at", "arrive_by"])
@pytest.mark.parametrize("direction", ["from", "to"])
def test_an_isochrone_holds_just_the_trips_that_are_in_time(keyword, direction, tmp_path):
    town = Town(3, tmp_path, with_bans=False)
    router, when, centre = town.router, {keyword: town.time}, town.points_on_streets(1)[0]
    costs = (router.costs_from if direction == "from" else router.costs_to)(centre, **when)
    stretches = router.isochrone(centre, 1.5, direction=direction, **when).stretches
    in_time = set(costs.index[costs["duration_s"] <= 90])
    assert len(in_time) > 1
    assert set(nodes_at_heads(router, stretches["edge"][stretches["end"] == 1])) == in_time


def test_alternatives_and_traces_follow_the_clock(tmp_path):
    town = Town(1, tmp_path, with_bans=False)
    router, ends = town.router, (Node(ord("a")), Node(ord("t")))
    best, *others = router.alternatives(*ends, depart_at=town.time)
    traced = router.route(*ends, depart_at=town.time, trace=True)
    assert best.arrival == traced.arrival
    assert set(traced.edges["way_id"]) <= set(traced.explored["way_id"])
    assert others
    for route in others:
        vias = list(map(Node, route.nodes[1:-1]))
        along = router.route(*ends, via=vias, depart_at=town.time)
        assert route.duration_s == pytest.approx(along.duration_s, **CLOSE)
    for route in router.alternatives(*ends, arrive_by=town.time):
        assert timedelta(0) <= town.time - route.arrival < timedelta(seconds=0.1)


@pytest.mark.sampled(every=12)
@pytest.mark.parametrize("with_bans", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_every_table_with_arrive_by_has_the_trips_of_route(seed, with_bans, tmp_path):
    town = Town(seed, tmp_path, with_bans=with_bans)
    router, when = town.router, {"arrive_by": town.time + timedelta(minutes=2.5)}
    points = town.nodes[:4] + town.points_on_streets(3)
    expected_s = np.array([[duration_or_nan(router, a, b, **when) for b in points] for a in points])
    assert router.matrix(points, **when).duration_s == pytest.approx(expected_s, **CLOSE)
    trips = router.route_many([a for a in points for _ in points], points * len(points), **when)
    assert trips["duration_s"].to_numpy() == pytest.approx(expected_s.ravel(), **CLOSE)
    to_first = router.costs_to(points[0], **when)["duration_s"][town.ids[:4]]
    assert to_first.to_numpy() == pytest.approx(expected_s[:4, 0], **CLOSE)
    from_first = router.costs_from(points[0], **when)["duration_s"][town.ids[:4]]
    assert from_first.to_numpy() == pytest.approx(expected_s[0, :4], **CLOSE)
    nearest_s = router.nearest_of(points, points, k=2, **when)["duration_s"].to_numpy()
    assert nearest_s == pytest.approx(np.sort(expected_s)[:, :2].ravel(), **CLOSE)
    in_time_s = router.matrix(points, max_minutes=1.25, **when)["duration_s"].to_numpy()
    assert in_time_s == pytest.approx(expected_s[expected_s <= 75], **CLOSE)


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("keyword", ["depart_at", "arrive_by"])
@pytest.mark.parametrize("seed", range(3))
def test_hierarchies_change_no_trip_across_periods(seed, keyword, tmp_path):
    town = Town(seed, tmp_path, with_bans=False)
    router, when = town.router, {keyword: town.time}
    points = town.nodes + town.points_on_streets(12)
    plain = [[router.route(a, b, "dijkstra", **when) for b in points] for a in points]
    router.prepare("ch")
    matrix, algorithms = router.matrix(points, **when), set()
    for row, column in np.ndindex(len(points), len(points)):
        expected = plain[row][column].duration_s, plain[row][column].distance_m
        route = router.route(points[row], points[column], **when)
        algorithms.add(route.algorithm)
        assert (route.duration_s, route.distance_m) == pytest.approx(expected, **CLOSE)
        in_matrix = matrix.duration_s[row, column], matrix.distance_m[row, column]
        assert in_matrix == pytest.approx(expected, **CLOSE)
    assert "astar-ch" in algorithms


@pytest.mark.slow
@pytest.mark.parametrize("keyword", ["depart_at", "arrive_by"])
@pytest.mark.parametrize("connectors", [True, False])
def test_sweeps_give_the_trips_of_plain_trees_on_real_streets(keyword, connectors, monkeypatch):
    """These have private roads and fragments, and the trips pass up to four periods."""
    usual, rng = Router.sample(), np.random.default_rng(0)
    usual.prepare("ch")
    usual_kph = usual.edges(geometry=False)["speed_kph"]
    spans = "11:54-11:58", "11:58-12:01", "12:01-12:05"
    speeds = pd.DataFrame({span: usual_kph * rng.uniform(0.5, 1, len(usual_kph)) for span in spans})
    router = usual.with_changes(speed_kph=speeds)
    points = rng.choice(usual.network.junctions.points_e7, 80) / 1e7 + rng.normal(0, 1e-4, (80, 2))
    options = {keyword: NOON, "connectors": connectors}
    swept = router.matrix(points, **options)
    monkeypatch.setattr(across_periods, "correct_by_sweeps", lambda *_: None)
    plain = router.matrix(points, **options)
    assert swept.duration_s == pytest.approx(plain.duration_s, **CLOSE)
    assert swept.distance_m == pytest.approx(plain.distance_m, **CLOSE)
    assert swept.cost == pytest.approx(plain.cost, **CLOSE)


@pytest.mark.parametrize(
    ("profile", "shunned"),
    [("car", "highway=service service=parking_aisle"), ("bike", "highway=trunk")],
)
def test_no_preference_lets_a_later_departure_arrive_earlier(profile, shunned, tmp_path):
    """The quick way is shunned, until the other one has become slow enough to cost more."""
    picture = "a b         c d\n\n  e         f"
    drawing = Drawing(picture, {"ab": "", "bc": shunned, "cd": "", "befc": ""})
    slow = pd.DataFrame({"way_id": [drawing.way_id("befc")], "hour": 8, "factor": 20})
    usual, ends = drawing.router(tmp_path, profile), (Node(ord("a")), Node(ord("d")))
    router, eight = usual.with_changes(slow=slow), pd.Timestamp("2027-03-01 08:00")
    assert drawing.way_id("befc") in usual.route(*ends).way_ids
    times = pd.date_range(end=eight, periods=120, freq="10s")
    arrivals = [router.route(*ends, depart_at=time).arrival for time in times]
    assert arrivals == sorted(arrivals)
    for deadline in pd.date_range(eight, periods=5, freq="3min"):
        assert timedelta(0) <= deadline - router.route(*ends, arrive_by=deadline).arrival
    takes_shunned = drawing.way_id("bc") in router.route(*ends, depart_at=eight).way_ids
    assert takes_shunned == (profile == "car")


def test_a_search_from_every_junction_is_refused_past_a_limit(tmp_path, monkeypatch):
    town = Town(0, tmp_path, with_bans=False)
    monkeypatch.setattr(junction_costs, "MAX_TIMED_SEARCHES", 5)
    with pytest.raises(InputError, match=r"limit is 5\. .* arrive_by"):
        town.router.costs_to(town.nodes[0], depart_at=town.time)
    assert town.router.costs_to(town.nodes[0], arrive_by=town.time)["duration_s"].notna().all()
