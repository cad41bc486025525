"""Which roads a trace is matched to, in drawn towns and on the sample."""

import json
import pickle
import random
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import shapely

from routing import InputError, NoRouteError, Router
from routing.services.matching import matcher
from routing.support import sphere
from tests.support.drawings import DEGREE_M, Drawing
from tests.support.gps_traces import drive, drive_through, junctions_passed
from tests.support.random_towns import BLOCK_M, Town

LADDER = """
a 1 b   c   d 2 e

f   g 3 h   i   j
"""
STREETS = dict.fromkeys(["ab", "bc", "cd", "de", "fghij", "af", "bg", "ch", "di", "ej"], "")
TOWN = Drawing(LADDER, STREETS)
LONG_ROAD = Drawing("a" + " " * 80 + "b", {"ab": ""})


@pytest.fixture
def router(tmp_path):
    return TOWN.router(tmp_path)


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize("seed", range(20))
def test_a_legal_drive_is_found_again_and_any_other_stays_legal(seed, tmp_path):
    rng = random.Random(seed)
    town = Town(rng)
    router = town.drawing.router(tmp_path)
    path = rng.choice([node for node in town.nodes if town.exits[node]])
    while len(path) < 12 and (moves := town.moves(path[-4:])):
        path += rng.choice(moves)[-1]
    (route,) = router.match(drive_through(town.drawing, path, noise_m=5, seed=seed)).routes
    assert path[1:-1] in junctions_passed(route)
    assert route.distance_m == pytest.approx(BLOCK_M * (len(path) - 1), abs=60)

    unchecked_path = path[0]
    while len(unchecked_path) < 12:
        streets = [street for street in town.streets if unchecked_path[-1] in street]
        unchecked_path += rng.choice(sorted(streets)).replace(unchecked_path[-1], "")
    for route in router.match(
        drive_through(town.drawing, unchecked_path, noise_m=5, seed=seed)
    ).routes:
        since_turning = ""
        for u, v in route.edges[["u", "v"]].map(chr).to_numpy():
            assert v in town.exits[u]
            goes_on = since_turning and since_turning[-2] != v
            since_turning = since_turning + v if goes_on else u + v
            assert since_turning[-2] == u
            assert town.is_legal(since_turning)


@pytest.mark.parametrize(
    ("tags", "is_restricted"),
    [
        ("access=destination", True),
        ("access=private", True),
        ("'motor_vehicle:conditional=no @ (07:00-09:00)'", True),
        ("highway=service service=parking_aisle", False),
        ("highway=living_street surface=cobblestone", False),
    ],
)
def test_the_road_that_was_driven_wins_over_a_better_one(tags, is_restricted, tmp_path):
    town = Drawing("a b      c d\n  e      f", {"abcd": "highway=primary", "befc": tags})
    router = town.router(tmp_path)
    (route,) = router.match(drive_through(town, "abefcd", mps=6, noise_m=5)).routes
    assert route.way_ids == [1, 2, 1]
    assert route.restricted == is_restricted
    assert route.duration_s < 600


def test_a_closed_road_is_not_matched(router):
    closed = TOWN.way_id("cd")
    match = router.with_changes(close=[closed]).match(drive_through(TOWN, "1bcd2"))
    assert {TOWN.way_id("bc"), closed} & set(match.edges["way_id"]) == {TOWN.way_id("bc")}


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_a_u_turn_in_the_street(profile, tmp_path):
    (route,) = TOWN.router(tmp_path, profile).match(drive_through(TOWN, "1bg3gb1")).routes
    assert junctions_passed(route) == "bggb"
    assert route.distance_m == pytest.approx(600, abs=10)
    assert route.notices == ["The trace turns back in the road."]
    assert "uturn" in [step.turn for step in route.steps]


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("where", ["c", "1"])
def test_a_long_wait_adds_no_travel(router, where, seed):
    trace = drive_through(TOWN, "abcde", every_s=1, noise_m=10, seed=seed)
    arrival_s = TOWN.length_m("a" + where) / 10
    trace.loc[trace["time"] > arrival_s, "time"] += 600
    scatter = np.random.default_rng(seed).normal(0, 10 / DEGREE_M, (600, 2)) * (1, 1.47)
    wait = pd.DataFrame(TOWN[where] + scatter, columns=["lat", "lon"])
    match = router.match(pd.concat([trace, wait.assign(time=arrival_s + 0.5 + wait.index)]))
    (route,) = match.routes
    assert route.distance_m == pytest.approx(800, abs=60)
    assert (match.points["status"] == "ok").mean() > 0.99


def test_unsorted_and_repeated_fixes(router):
    trace = drive_through(TOWN, "1bghcd2", noise_m=5)
    jumbled = pd.concat([trace, trace]).sample(frac=1, random_state=0)
    match = router.match(jumbled)
    assert [junctions_passed(route) for route in match.routes] == ["bghcd"]
    assert match.points.index.equals(jumbled.index)
    assert match.points.sort_values("time", kind="stable")["along_m"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("stray", "status"),
    [
        (TOWN["j"], "outlier"),
        (TOWN["3"], "outlier"),
        ((0, 0), "off_network"),
        ((91, 0), "bad_input"),
    ],
)
@pytest.mark.parametrize("columns", [["time", "lat", "lon"], ["lat", "lon"]])
def test_a_stray_fix_is_left_out(router, stray, status, columns):
    trace = drive_through(TOWN, "1bcd2", every_s=3)
    trace.loc[6, ["lat", "lon"]] = stray
    match = router.match(trace[columns])
    assert [junctions_passed(route) for route in match.routes] == ["bcd"]
    assert match.points["status"][lambda statuses: statuses != "ok"].to_dict() == {6: status}
    assert match.points.loc[6, "reason"]
    assert status in match.notices[0]


def test_no_journey_is_invented(tmp_path):
    router, trace = LONG_ROAD.router(tmp_path), drive_through(LONG_ROAD, "ab")
    is_unseen = trace["time"].between(101, 299)
    paused = trace[~is_unseen]
    errand = paused.assign(time=paused["time"] + 900 * (paused["time"] > 200))
    too_fast = paused.assign(time=5 * np.arange(len(paused)))
    off_the_map = trace.assign(lat=trace["lat"] + 0.003 * is_unseen)
    for broken in (errand, too_fast, off_the_map):
        match = router.match(broken)
        assert match.summary["distance_m"].tolist() == pytest.approx([1000, 1050], abs=1)
        assert "split" in match.notices[-1]
    assert len(router.match(errand, max_gap_s=1200).routes) == 1
    assert len(router.match(paused, max_gap_s=100).routes) == 2


def test_rare_fixes_and_parking_are_no_gaps(tmp_path):
    router = LONG_ROAD.router(tmp_path)
    assert len(router.match(drive_through(LONG_ROAD, "ab", every_s=120)).routes) == 1
    parked = drive_through(LONG_ROAD, "ab")
    parked.loc[40:, "time"] += 8 * 3600
    assert len(router.match(parked).routes) == 1


def test_across_longitude_180(tmp_path):
    town = Drawing(LADDER, STREETS, origin=(-16.8, 179.997))
    (route,) = town.router(tmp_path).match(drive_through(town, "1bghcd2", noise_m=3)).routes
    assert junctions_passed(route) == "bghcd"


@pytest.mark.parametrize("rows", [[], [TOWN["1"]], [TOWN["1"]] * 5, [(0, 0), (0, 0.001)]])
def test_a_trace_that_goes_nowhere(router, rows):
    match = router.match(rows)
    assert match.routes == []
    assert match.summary.empty
    assert match.edges.empty
    assert len(match.points) == len(rows)
    assert "ok" not in set(match.points["status"])


@pytest.fixture(scope="module", params=["car", "bike", "foot"])
def fleet(request):
    """A router on the sample, some of its routes, and their fixes."""
    router, rng = Router.sample(request.param, connectors=False), np.random.default_rng(0)
    ends = rng.uniform((60.165, 24.937), (60.177, 24.952), (25, 2, 2))
    routes = [router.route(tuple(a), tuple(b)) for a, b in ends]
    routes = [route for route in routes if route.distance_m > 300]
    traces = [
        drive(route.coordinates, mps=5, noise_m=3, seed=trip).assign(trip=trip)
        for trip, route in enumerate(routes)
    ]
    return router, routes, pd.concat(traces, ignore_index=True)


def test_routes_are_found_again_with_their_figures(fleet):
    router, routes, fixes = fleet
    match = router.match(fixes, accuracy_m=3, by="trip")
    assert match.summary["trip"].tolist() == list(range(len(routes)))
    for driven, matched in zip(routes, match.routes, strict=True):
        assert shapely.hausdorff_distance(driven.geometry, matched.geometry) < 5e-4
        assert matched.distance_m == pytest.approx(driven.distance_m, rel=0.1)
        line = matched.coordinates
        assert sphere.distance_m(line[:-1], line[1:]).sum() == pytest.approx(
            matched.distance_m, 1e-3
        )
        assert sum(step.distance_m for step in matched.steps) == pytest.approx(matched.distance_m)
        assert all(
            a == b for a, b in zip(matched.edges["v"][:-1], matched.edges["u"][1:], strict=True)
        )
        assert pickle.loads(pickle.dumps(matched)).to_dict() == matched.to_dict()


def test_the_tables_agree_with_the_routes(fleet):
    router, _, fixes = fleet
    match = router.match(fixes, accuracy_m=3, by="trip")
    with_legs = match.routes_through(range(len(fixes)))
    for number, route in enumerate(match.routes):
        points, edges = (table[table["route"] == number] for table in (match.points, match.edges))
        assert edges.index.equals(route.edges.index)
        assert edges["elapsed_s"].sum() == pytest.approx(np.ptp(points["time"]))
        assert edges["start_time"].tolist()[1:] == pytest.approx(edges["end_time"].tolist()[:-1])
        assert set(points["edge"]) <= set(edges.index)
        places = shapely.points(points[["road_lon", "road_lat"]])
        assert shapely.distance(route.geometry, places).max() < 1e-7
        steps_m = [after - before for before, after in pairwise(points["along_m"])]
        assert [leg.distance_m for leg in with_legs[number].legs] == pytest.approx(
            steps_m, abs=1e-4
        )
        assert with_legs[number].duration_s == pytest.approx(route.duration_s, abs=1e-3)
        assert with_legs[number].steps[-1].action == "arrive"


def test_small_blocks_and_arrays_that_must_grow_change_nothing(fleet, monkeypatch):
    router, _, fixes = fleet
    fixes = fixes.sort_values("time")  # so that the trips are interleaved
    whole = router.match(fixes, accuracy_m=40, by="trip")
    monkeypatch.setattr(matcher, "_FIXES_PER_BLOCK", 50)
    monkeypatch.setattr(matcher, "_INITIAL_HYPOTHESES_PER_FIX", 1)
    monkeypatch.setattr(matcher, "_INITIAL_ARCS_PER_FIX", 1)
    pd.testing.assert_frame_equal(
        router.match(fixes, accuracy_m=40, by="trip").points, whole.points
    )


def test_numbers_and_times_may_be_typed_as_text(router):
    trace = drive_through(TOWN, "1bghcd2", noise_m=5).assign(accuracy=7.5)
    as_text = trace.map(lambda number: str(number).replace(".", ","))
    pd.testing.assert_frame_equal(
        router.match(as_text, "accuracy").points, router.match(trace, 7.5).points
    )


@pytest.mark.parametrize(
    "keywords",
    [
        {"accuracy_m": True},
        {"accuracy_m": None},
        {"accuracy_m": [5, 5]},
        {"max_gap_s": True},
        {"max_gap_s": "60"},
        {"by": True},
        {"time": np.arange(3)},
    ],
)
def test_an_argument_of_the_wrong_type_is_refused(router, keywords):
    with pytest.raises(InputError, match=f"^{next(iter(keywords))} is"):
        router.match(drive_through(TOWN, "1bcd2"), **keywords)


def test_a_match_gives_a_frame_a_dict_and_files(router, tmp_path):
    trips = [drive_through(TOWN, marks).assign(trip=marks) for marks in ("1bcd2", "fghij")]
    fixes = pd.concat(trips, ignore_index=True)
    fixes.loc[3, "lat"] = np.nan
    match = router.match(fixes.assign(time=pd.to_datetime(fixes["time"], unit="s")), by="trip")
    assert match.to_frame().equals(match.summary)
    described = json.loads(json.dumps(match.to_dict(), allow_nan=False))
    assert (len(described["routes"]), len(described["points"])) == (2, len(fixes))
    assert described["notices"] == match.notices != []

    for suffix in ("csv", "xlsx", "parquet", "gpkg", "geojson", "gpx"):
        match.save(tmp_path / f"match.{suffix}")
    assert pd.read_csv(tmp_path / "match.csv")["trip"].tolist() == ["1bcd2", "fghij"]
    assert len(json.loads((tmp_path / "match.geojson").read_text())["features"]) == 2
    assert (tmp_path / "match.gpx").read_text().count("<trk>") == 2
    with pytest.raises(InputError, match=r"\.gpx"):
        match.save(tmp_path / "match.txt")
    with pytest.raises(InputError, match="rows is 3"):
        match.routes_through(3)

    router.match([]).save(tmp_path / "empty.csv")
    assert pd.read_csv(tmp_path / "empty.csv").empty
    with pytest.raises(NoRouteError):
        router.match([]).save(tmp_path / "empty.gpx")


def test_an_imported_graph(router):
    imported = Router.from_networkx(router.to_networkx())
    (route,) = imported.match(drive_through(TOWN, "1bghcd2", noise_m=5)).routes
    assert junctions_passed(route) == "bghcd"


def test_real_taxis(shared):
    router = Router.from_file(shared / "data/porto.osm.pbf")
    match = router.match(shared / "traces/porto-taxis.csv", by="trip")
    points = match.points[match.points["status"] == "ok"]
    assert len(points) > 0.98 * len(match.points)
    line = points[["lat", "lon"]].to_numpy()
    straight_m = sphere.distance_m(line[:-1], line[1:])[np.diff(points["route"]) == 0].sum()
    assert 1 < match.summary["distance_m"].sum() / straight_m < 1.12

    edges = router.edges(geometry=False).assign(learnt_kph=match.speeds_kph())
    edges["seen_kph"] = match.edges.groupby("edge")["observed_kph"].max()
    slowest_kph = np.minimum(2.99, edges["speed_kph"] / 2.01)
    assert edges["learnt_kph"].between(slowest_kph, 130.01).all()
    assert not (
        edges["learnt_kph"] > 1.5 * edges[["speed_kph", "seen_kph"]].max(axis=1, skipna=False)
    ).any()
