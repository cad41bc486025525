"""The one rule for trip ends, in every kind of query."""

import contextlib
import math
import random
from itertools import product

import networkx
import numpy as np
import pytest
import shapely

import routing
from routing import InputError, NoRouteError, Place, Router
from tests.support.drawings import EXACT_ALGORITHMS, STEADY_CAR, Drawing
from tests.support.random_towns import BLOCK_M, towns_with_one_main_network

COLUMNS = ["cost", "distance_m", "duration_s", "origin_snap_m", "target_snap_m"]


@pytest.mark.sampled(every=20)
@pytest.mark.parametrize(("seed", "town"), list(enumerate(towns_with_one_main_network(20))))
def test_every_query_equals_the_oracle_and_no_change_makes_a_trip_cheaper(seed, town, tmp_path):
    rng, main = random.Random(seed), town.main_streets()
    router = town.drawing.router(tmp_path, STEADY_CAR)
    points_m = [town.random_point(rng) for _ in range(7)]
    points = [town.lat_lon(point) for point in points_m]
    pairs = list(product(range(len(points)), repeat=2))
    origins, targets = ([points[pair[side]] for pair in pairs] for side in range(2))
    usual = router.matrix(points).to_frame()

    changed = rng.sample(sorted(town.streets), 7)
    factors = {street: rng.uniform(1, 5) for street in changed} | dict.fromkeys(
        changed[:2], math.inf
    )
    way_id = town.drawing.way_id
    changes = {
        "close": [way_id(street) for street in changed[:2]],
        "slow": {way_id(street): factors[street] for street in changed[2:]},
    }
    for options, slowing in (({}, {}), (changes, factors)):

        def cost_of(move, slowing=slowing):
            return BLOCK_M / 10 * slowing.get("".join(sorted(move)), 1)

        batch = router.route_many(origins, targets, **options)
        tall = router.matrix(points, points[:2], **options).to_frame()
        with contextlib.suppress(NoRouteError):  # so that the next matrix has a hierarchy
            router.route(*points[:2], "ch", **options)
        matrix = router.matrix(points, **options).to_frame()
        for table, rows in ((matrix, matrix.index), (tall, matrix.index[matrix["target"] < 2])):
            # Equally quick routes may differ in length.
            same = table.columns.drop(["origin", "target", "distance_m", "duration_s"])
            assert table[same].equals(batch.loc[rows, same].reset_index(drop=True))
        assert not (matrix["cost"] < usual["cost"]).any()
        assert matrix["cost"][usual["cost"].isna()].isna().all()
        assert matrix[COLUMNS[3:]].equals(usual[COLUMNS[3:]])

        for row, (origin, target) in enumerate(pairs):
            trip = town.trip(points_m[origin], points_m[target], main, cost_of)
            batch_row = batch.loc[row]
            algorithm = EXACT_ALGORITHMS[row % len(EXACT_ALGORITHMS)]
            arguments = points[origin], points[target], algorithm
            if trip:
                expected = pytest.approx(trip.cost, abs=0.1) if trip.cost < math.inf else None
                assert (None if math.isnan(batch_row["cost"]) else batch_row["cost"]) == expected
            if batch_row["status"] != "ok":
                with pytest.raises(NoRouteError):
                    router.route(*arguments, **options)
                continue
            route = router.route(*arguments, **options)
            gaps_m = [point.snap_distance_m for point in route.waypoints]
            assert [route.cost, *gaps_m] == batch_row[["cost", *COLUMNS[3:]]].tolist()
            assert " ".join(route.notices) == batch_row["reason"]
            if trip:
                assert gaps_m == pytest.approx(
                    [trip.origin.distance_m, trip.target.distance_m], abs=0.2
                )
                assert tuple(point.moved for point in route.waypoints) == trip.moved


def test_a_matrix_reports_the_road_that_it_measured_from():
    router, trip = Router.sample(), [(60.17368023, 24.94010118), (60.1654, 24.9356)]
    route, matrix = router.route(*trip), router.matrix(trip[:1], trip[1:])
    assert route.waypoints[0].moved
    assert [matrix.origin(0), matrix.target(0)] == route.waypoints
    assert matrix.origin_snap_m[0, 0] == route.waypoints[0].snap_distance_m
    assert matrix.to_frame()["reason"].tolist() == route.notices


@pytest.mark.parametrize("tags", ["tunnel=yes", "bridge=yes", "highway=motorway", "route=ferry"])
def test_a_trip_starts_on_a_tunnel_bridge_motorway_or_ferry_only_from_a_point_on_it(tags, tmp_path):
    drawing = Drawing("a--1--b\n|  2  |\n|     |\nd-----c", {"ab": tags, "bcda": ""})
    router = drawing.router(tmp_path)
    places = [drawing["1"], drawing["2"], Place(*drawing["1"], "a cafe", "place")]
    gaps_m = [router.route(place, drawing["d"]).waypoints[0].snap_distance_m for place in places]
    assert gaps_m == pytest.approx([0, 100, 150], abs=0.1)
    assert router.route(
        drawing["2"], drawing["d"], close=drawing.way_id("ab")
    ).distance_m == pytest.approx(150, abs=0.1)


def test_a_point_beside_a_motorway_starts_on_it_if_nothing_else_is_within_reach(tmp_path):
    drawing = Drawing("a-----b\n  1 2", {"ab": "highway=motorway"})
    route = drawing.router(tmp_path).route(drawing["1"], drawing["2"])
    assert route.distance_m == pytest.approx(100, abs=0.1)


WALK = Drawing("1\n\na-------b\n      2", {"ab": "name=Quay"})


def test_on_foot_the_way_to_the_road_counts_in_every_query(tmp_path):
    router, trip = WALK.router(tmp_path, "foot"), (WALK["1"], WALK["2"])
    route = router.route(*trip)
    assert route.distance_m == pytest.approx(100 + 300 + 50, abs=0.1)
    assert route.duration_s == pytest.approx(route.distance_m * 3.6 / 5, abs=0.01)
    assert route.cost == pytest.approx(route.duration_s, abs=0.01)
    assert [tuple(route.coordinates[end]) for end in (0, -1)] == list(trip)
    assert [(step.instruction, round(step.distance_m)) for step in route.steps] == [
        ("Head south to the road", 100),
        ("Turn left onto Quay", 300),
        ("Leave the road and head south", 50),
        (f"Arrive at {route.waypoints[-1].label} on Quay", 0),
    ]
    assert router.matrix(list(trip)).distance_m.tolist() == [
        [0, route.distance_m],
        [route.distance_m, 0],
    ]
    assert router.route_many(*trip, geometry=True).geometry[0] == route.geometry
    assert router.route(*trip, connectors=False).distance_m == pytest.approx(300, abs=0.1)
    there_and_back = router.route(trip[0], trip[0], via=[trip[1]])
    assert there_and_back.distance_m == 2 * route.distance_m
    assert sum(step.distance_m for step in there_and_back.steps) == pytest.approx(900, abs=0.2)

    assert router.isochrone(trip[0], 3).edges["length_m"].sum() == pytest.approx(150, abs=0.1)
    short = router.isochrone(trip[0], 0.5)
    assert short.edges.empty
    assert [short.polygons.geometry[0].contains(shapely.Point(WALK[m][::-1])) for m in "1a"] == [
        True,
        False,
    ]


def test_vehicles_count_the_way_to_the_road_only_if_asked(tmp_path):
    trip = WALK["1"], WALK["2"]
    usual = WALK.router(tmp_path).route(*trip)
    walked = WALK.router(tmp_path, connectors=True).route(*trip)
    assert usual.distance_m == pytest.approx(300, abs=0.1)
    assert walked.duration_s - usual.duration_s == pytest.approx(150 * 3.6 / 5, abs=0.1)


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_a_junction_is_closed_only_once_all_its_roads_are(tmp_path, profile):
    star = Drawing("a x b\n\n  c", {"ax": "", "xb": "", "xc": "", "ac": "", "cb": ""})
    router, hub, arms = star.router(tmp_path, profile), star["x"], {"ax", "xb", "xc"}
    for closed in (*(arms - {arm} for arm in arms), arms):
        changed = router.with_changes(close=[star.way_id(arm) for arm in closed])
        for centre in (hub, routing.Node(router.nearest(hub)[0].node)):
            row = changed.accessibility([centre], [star["a"]]).iloc[0]
            tour = changed.tour([star["a"], centre, star["b"]])
            if closed == arms:
                assert row["reason"] == "The origin lies on a road that is closed."
                assert [stop.reason for stop in tour.unserved] == [
                    "It lies on a road that is closed."
                ]
            else:
                assert (row["status"], row.iloc[0], list(tour.unserved)) == ("ok", 1, [])


def test_a_target_inside_a_closure_is_not_reached():
    router = Router.sample()
    target = router.geocode("Fredrikinkatu 32")
    area = shapely.Point(target.lon, target.lat).buffer(0.004)
    with pytest.raises(NoRouteError, match="target lies on a road that is closed"):
        router.route("Unioninkatu 34", target, close=area)
    with pytest.raises(NoRouteError, match="lies on a road that is closed"):
        router.isochrone(target, close=area)
    row = router.route_many("Unioninkatu 34", target, close=area).loc[0]
    assert (row["status"], "target lies on" in row["reason"]) == ("no_route", True)

    with pytest.raises(InputError, match=r"touches no road.*Swap lat and lon"):
        router.route("Unioninkatu 34", target, close=shapely.transform(area, np.fliplr))
    with pytest.raises(InputError, match=r"touches no road.*Check its place"):
        router.route("Unioninkatu 34", target, close=shapely.box(0, 0, 1, 1))


def test_a_closure_does_not_let_a_vehicle_turn_back_at_a_via_point(tmp_path):
    drawing = Drawing("a-1-2-b---c\n|         |\ne---------d", {"ab": "", "bc": "", "cdea": ""})
    router, options = (
        drawing.router(tmp_path),
        {"via": [drawing["2"]], "close": drawing.way_id("bc")},
    )
    with pytest.raises(NoRouteError, match="turn_at_via"):
        router.route(drawing["1"], drawing["a"], **options)
    route = router.route(drawing["1"], drawing["a"], turn_at_via=True, **options)
    assert route.distance_m == pytest.approx(300, abs=0.1)


def test_an_end_that_is_moved_off_an_avoided_road_says_so(tmp_path):
    drawing = Drawing("a-1---b\n|     |\nd--2--c", {"ab": "toll=yes", "bcda": ""})
    router, trip = drawing.router(tmp_path), (drawing["1"], drawing["2"])
    route = router.route(*trip, avoid="tolls")
    assert [point.moved for point in route.waypoints] == [True, False]
    assert "is avoided" in route.notices[0]
    assert (
        router.matrix(*([end] for end in trip), avoid="tolls").to_frame()["reason"][0]
        == route.notices[0]
    )


def test_a_route_through_a_restricted_road_says_so_in_every_query():
    router, trip = Router.sample(), [(60.17713, 24.94206), (60.16983, 24.95328)]
    assert router.route(*trip).notices == []
    for algorithm in EXACT_ALGORITHMS:
        (notice,) = router.route(*trip, algorithm, close=26431226).notices
        assert "destination-only" in notice
        for table in (
            router.route_many(*trip, close=26431226),
            router.matrix(trip[:1], trip[1:], close=26431226).to_frame(),
        ):
            assert table.loc[0, ["status", "reason", "restricted"]].tolist() == ["ok", notice, True]


def test_an_isochrone_takes_the_quickest_ways_whatever_the_metric():
    by_time, by_distance = (
        Router.sample(metric=metric).isochrone("Unioninkatu 34", 2)
        for metric in ("time", "distance")
    )
    assert by_distance.edges.equals(by_time.edges)


def test_the_way_to_the_road_may_be_far_longer_than_a_whole_graph():
    graph = networkx.Graph([(0, 1, {"length": 15})])
    graph.add_nodes_from([(0, {"x": 0, "y": 0}), (1, {"x": 0.0001, "y": 0})])
    router = Router.from_networkx(graph, weight="length")
    route = router.route((0.008, 0), (0.008, 0.0001), connectors=True)
    assert route.cost == pytest.approx(15 + 2 * 889.6, abs=0.1)
