"""Tours against brute force on the matrix, and on drawn roads where the answer is plain."""

import json
import pickle
import subprocess
import sys
from datetime import timedelta
from itertools import pairwise, permutations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from routing import AddressNotFoundError, InputError, Node, NoRouteError, Router
from routing.services.tours import ordering
from tests.support.delivery_days import random_stops
from tests.support.drawings import Drawing

ENDS = [("first", "start"), ("first", "last"), ("first", "any"), ("any", "last"), ("any", "any")]
LINE = Drawing("a 1  2  3  4  5 b", {"ab": ""})
MONDAY = "2027-03-01"


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.fixture
def line(tmp_path):
    return LINE.router(tmp_path)


def points(drawing, marks):
    return [drawing[mark] for mark in marks]


def least_cost(cost, start, end):
    """The cost of the cheapest order of all stops, found by trying every one."""
    orders = np.array(list(permutations(range(start == "first", len(cost) - (end == "last")))), int)
    before = [0] * (start == "first")
    after = {"start": [0], "last": [len(cost) - 1], "any": []}[end]
    orders = np.hstack(
        [np.tile(before, (len(orders), 1)), orders, np.tile(after, (len(orders), 1))]
    )
    orders = orders.astype(int)
    return cost[orders[:, :-1], orders[:, 1:]].sum(axis=1).min()


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize(("count", "ends"), list(product(range(2, 10), ENDS)))
def test_up_to_nine_stops_equal_brute_force(router, count, ends, monkeypatch):
    stops = random_stops(router, count, 10 * count + ENDS.index(ends))
    least = least_cost(router.matrix(stops).cost, *ends)
    tour = router.tour(stops, start=ends[0], end=ends[1])
    assert sorted(tour.order) == list(range(count))
    assert (tour.route.cost, tour.optimal) == (pytest.approx(least), True)

    monkeypatch.setattr(ordering, "_MAX_EXACT_CLIENTS", 0)
    assert router.tour(stops, start=ends[0], end=ends[1]).cost == pytest.approx(least)


def least_working_s(duration_s, order, earliest_s, latest_s):
    """Nothing is lost by leaving as late as the windows allow."""
    trips = list(pairwise((0, *order, 0)))
    begins_s = np.cumsum([duration_s[trip] + 120 for trip in trips[:-1]]) - 120
    now_s = departure_s = (latest_s[list(order)] - begins_s).min()
    for before, stop in trips:
        now_s = max(now_s + duration_s[before, stop], earliest_s[stop]) + 120
    return now_s - 120 - departure_s


def best_by_brute_force(matrix, earliest_s, latest_s, demand, capacity):
    """The most stops that two vehicles can serve, and their least working time for those."""
    least = {frozenset(): 0.0}
    stops = range(1, len(demand))
    for order in (order for size in stops for order in permutations(stops, size)):
        now_s, is_in_time = 0, True
        for before, stop in pairwise((0, *order)):
            now_s = max(now_s + matrix.duration_s[before, stop], earliest_s[stop])
            is_in_time, now_s = is_in_time and now_s <= latest_s[stop], now_s + 120
        if is_in_time and demand[list(order)].sum() <= capacity:
            cost = least_working_s(matrix.duration_s, order, earliest_s, latest_s)
            least[frozenset(order)] = min(cost, least.get(frozenset(order), np.inf))
    pairs = ((a, b) for a, b in product(least, least) if not a & b)
    negated_count, cost = min((-len(a | b), least[a] + least[b]) for a, b in pairs)
    return -negated_count, cost


@pytest.mark.parametrize("seed", range(12))
def test_windows_and_capacities_equal_brute_force(router, seed):
    stops, rng = random_stops(router, 7, seed), np.random.default_rng(seed)
    earliest_s, demand = rng.integers(0, 900, 7).astype(float), rng.integers(1, 6, 7)
    latest_s = earliest_s + rng.integers(30, 500, 7)
    earliest_s[0], latest_s[0], demand[0] = 0, 86_400, 0
    earliest, latest = (
        [timedelta(seconds=time_s) for time_s in side] for side in (earliest_s, latest_s)
    )
    tour = router.tour(
        stops, service_minutes=2, earliest=earliest, latest=latest, demand=demand, capacity=[9, 9]
    )
    count, least_s = best_by_brute_force(router.matrix(stops), earliest_s, latest_s, demand, 9)
    assert (len(tour.order) - 1, tour.working_s) == (count, pytest.approx(least_s))
    assert sorted([*tour.order, *(stop.position for stop in tour.unserved)]) == list(range(7))
    for vehicle_round in tour.rounds:
        assert vehicle_round.load == demand[vehicle_round.order].sum() <= 9
        for stop, arrival_s, wait_s, _ in vehicle_round.visits:
            assert earliest_s[stop] - 1e-6 <= arrival_s + wait_s <= latest_s[stop]


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_the_route_takes_the_time_of_the_plan_on_changed_roads(profile):
    router = Router.sample(profile)
    router = router.with_changes(speed_kph=router.edges().speed_kph.iloc[::3] / 2)
    stops, slow = random_stops(router, 40, 1), {"Mannerheimintie": 3}
    tour, matrix = router.tour(stops, service_minutes=3, slow=slow), router.matrix(stops, slow=slow)
    planned_s = matrix.duration_s[tour.order, np.roll(tour.order, -1)]
    assert [leg.duration_s for leg in tour.route.legs] == pytest.approx(planned_s)
    assert tour.rounds[0].total_s == pytest.approx(planned_s.sum() + 39 * 180)
    assert router.tour(stops, service_minutes=3, slow=slow).order == tour.order


def test_a_stop_on_a_cut_off_road_has_one_place_for_arriving_and_leaving(tmp_path):
    # One can drive into "be" but not out of it.
    town = Drawing("a 1 b     e\n         3\n\nd 2 c", {"abcda": "", "be": "oneway=yes"})
    router, stops = town.router(tmp_path), points(town, "123")
    tour = router.tour(stops)
    assert not tour.unserved
    assert [point.moved for point in tour.route.waypoints].count(True) == 1
    assert town.way_id("be") not in tour.route.way_ids
    assert "cut off" in tour.notices[0]
    assert town.way_id("be") in router.tour(stops, end="last").route.way_ids


def test_a_banned_turn_at_a_stop_on_a_junction_is_named(tmp_path):
    ways = {"ab": "oneway=yes", "bc": "", "bd": "oneway=yes", "cd": "", "da": ""}
    ways |= {"ce": "", "df": ""}  # dead ends to turn in
    town = Drawing("a 1 b   c e\n    2\n    d\n    f", ways, turns=["no_right_turn ab b bd"])
    tour = town.router(tmp_path).tour([town["1"], Node(ord("b")), town["2"]], end="last")
    assert "through traffic may not" in tour.notices[0]
    assert (
        not town.router(tmp_path).tour([town["1"], Node(ord("b")), town["c"]], end="last").notices
    )


def test_each_stop_that_is_left_out_has_its_reason(tmp_path):
    town = Drawing("a 1 2 b 3 c 4 d\n 5 6 7 8", {"ab": "", "bc": "", "cd": ""})
    stops = pd.DataFrame(
        {
            "address": [*points(town, "12"), "Nowhere 1", (0, 0), *points(town, "34567")],
            "kg": [0, 1, 1, 1, 1, 1, 9, 1, 2],
            "by": [None] * 7 + ["07:00", None],
        },
        index=list("ABCDEFGHI"),
    )
    tour = town.router(tmp_path).tour(
        stops, demand="kg", capacity=2, latest="by", depart_at=f"{MONDAY} 08:00",
        close=town.way_id("bc"),
    )  # fmt: skip
    frame = tour.to_frame()
    assert "".join(frame.index) in ("ABACDEFGHI", "AIABCDEFGH")
    assert frame.status[["C", "D", "E", "F", "G", "H"]].tolist() == [
        "address_not_found", "off_network", "no_route", "no_route", "not_served", "not_served",
    ]  # fmt: skip
    for stop, words in {"E": "closed", "G": "demand is 9", "H": "by 2027-03-01 07:00"}.items():
        assert words in frame.reason[stop]
    assert len(json.loads(json.dumps(tour.to_dict(), allow_nan=False))["unserved"]) == 7
    assert pickle.loads(pickle.dumps(tour)).to_frame().equals(frame)


def test_a_fixed_end_that_fails_raises_an_error_about_that_stop(line):
    with pytest.raises(AddressNotFoundError) as raised:
        line.tour(["Nowhere 1", LINE["1"]])
    assert raised.value.stops == (0,)
    with pytest.raises(AddressNotFoundError) as raised:
        line.tour([*points(LINE, "12"), "Nowhere 1"], end="last")
    assert raised.value.stops == (2,)
    with pytest.raises(NoRouteError, match="cannot start") as raised:
        line.tour(points(LINE, "12"), close=1)
    assert raised.value.stops == (0,)
    with pytest.raises(NoRouteError, match="too late") as raised:
        line.tour(points(LINE, "15"), end="last", max_minutes=0.1)
    assert raised.value.stops == (0, 1)


def test_no_route_between_the_fixed_ends_names_both():
    router = Router.from_networkx(nx.DiGraph([(0, 1), (1, 2)]))
    with pytest.raises(NoRouteError, match="No route from") as raised:
        router.tour([Node(2), Node(1), Node(0)], end="last")
    assert raised.value.stops == (0, 2)


def test_a_sheet_is_taken_as_a_file_or_as_a_table_of_text(router, tmp_path):
    path = tmp_path / "stops.csv"
    path.write_text(
        "name;street;number;town;minutes;until;kg\n"
        "Depot;Unioninkatu;34;Helsinki;;;\n"
        "Florist;Annankatu;20;Helsinki;2,5;10:00;1,5\n"
        "Baker;Bulevardi;12;Helsinki;n/a;9.30;2\n"
    )
    keywords = {"service_minutes": "minutes", "latest": "until", "demand": "kg", "capacity": 5}
    expected = router.tour(["Unioninkatu 34", "Annankatu 20", "Bulevardi 12"])
    for stops in (path, str(path), pd.read_csv(path, sep=";", dtype=str, keep_default_na=False)):
        tour = router.tour(stops, depart_at=f"{MONDAY} 08:00", **keywords)
        assert (tour.order, tour.rounds[0].load) == (expected.order, 3.5)
        assert tour.rounds[0].total_s == pytest.approx(tour.duration_s + 150)


def test_a_tour_saves_its_visits_as_a_table(line, tmp_path):
    tour = line.tour(points(LINE, "135"), depart_at=f"{MONDAY} 08:00")
    tour.save(tmp_path / "tour.csv")
    assert pd.read_csv(tmp_path / "tour.csv")["position"].tolist() == [*tour.order, 0]
    with pytest.raises(InputError, match=r"\.gpx"):
        tour.save(tmp_path / "tour.txt")


def test_waiting_and_service_are_in_the_times(line):
    earliest = [None, None, "9:00 am"]
    tour = line.tour(
        points(LINE, "135"), end="last", depart_at=f"{MONDAY} 08:00", earliest=earliest,
        service_minutes=[10, 5, 1],
    )  # fmt: skip
    frame = tour.to_frame()
    leaving_s = 3600 - tour.duration_s - 300  # It reaches the last stop as that opens.
    assert tour.rounds[0].departure_s == pytest.approx(leaving_s)
    assert frame.arrival_s[0] == pytest.approx(leaving_s - 600)
    assert frame.arrival_s[1] == pytest.approx(leaving_s + tour.route.legs[0].duration_s)
    assert tour.working_s == pytest.approx(tour.duration_s + 360)
    assert frame.departure[2] == pd.Timestamp(f"{MONDAY} 09:01")


def test_a_time_limit_shares_the_work_and_idle_vehicles_are_named(line):
    stops = points(LINE, "31245")
    alone = line.tour(stops, vehicles=3, service_minutes=10)
    assert [vehicle_round.vehicle for vehicle_round in alone.rounds] == [1]
    assert "only 1 of the 3" in alone.notices[0]
    shared = line.tour(stops, vehicles=3, service_minutes=10, max_minutes=25)
    assert sorted(sorted(vehicle_round.order) for vehicle_round in shared.rounds) == [
        [0, 1, 2],
        [0, 3, 4],
    ]
    with pytest.raises(InputError, match="2 vehicles"):
        _ = shared.route


def test_decimal_loads_fill_a_vehicle_exactly(line):
    assert not line.tour(points(LINE, "1234"), demand=0.1, capacity=0.3).unserved


def test_each_leg_obeys_the_rules_of_its_own_time(tmp_path):
    ban = "'motor_vehicle:conditional=no @ (09:00-18:00)'"
    town = Drawing("a 1 b  3  c 2 d\n\n    e     f", {"ab": "", "bc": ban, "cd": "", "befc": ""})
    router, at_eight = town.router(tmp_path), f"{MONDAY} 08:00"
    tour = router.tour(points(town, "12"), service_minutes=90, depart_at=at_eight)
    assert [leg.distance_m for leg in tour.route.legs] == pytest.approx([500, 700], abs=1)

    late = router.tour(points(town, "13"), earliest=[None, "10:00"], depart_at=at_eight)
    assert late.order == [0, 1]
    assert town.way_id("bc") not in late.route.way_ids
    assert "is closed at" in late.notices[0]

    back_by = [timedelta(seconds=5400 + 2 * tour.route.legs[0].duration_s + 1), None]
    missed = router.tour(points(town, "12"), service_minutes=90, latest=back_by, depart_at=at_eight)
    assert (missed.order, missed.unserved[0].status) == ([0], "not_served")


def test_a_graph_without_coordinates_and_with_one_way_arcs():
    graph = nx.DiGraph([(0, 1), (0, 2), (1, 3), (2, 3), (3, 4)])
    tour = Router.from_networkx(graph).tour([Node(n) for n in range(5)], end="last")
    assert (tour.cost, len(tour.order), tour.unserved[0].status) == (3, 4, "no_route")
    assert tour.to_dict()["duration_s"] is None
    assert len(tour.to_frame()) == 5


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"end": "home"}, "Unknown end"),
        ({"start": "any"}, "round trip"),
        ({"service_minutes": -1}, "from 0 on"),
        ({"service_minutes": [1, 2]}, "each of the 3 stops"),
        ({"service_minutes": 1e300}, "within 7 days"),
        ({"demand": [0, "lots", 1]}, "demand: 'lots' in row 1 is not a number"),
        ({"demand": [0, -1, 1]}, "-1 at position 1"),
        ({"demand": [0, "1.200", "850,5"]}, "'1.200' in row 1 may have a decimal mark or"),
        ({"demand": True}, "demand is True"),
        ({"service_minutes": True}, "service_minutes is True"),
        ({"max_minutes": True}, "max_minutes is True"),
        ({"max_minutes": "30"}, "max_minutes is '30'"),
        ({"vehicles": True}, "vehicles is True"),
        ({"capacity": True}, "capacity is True"),
        ({"capacity": {1: 5}}, "above 0"),
        ({"seed": True}, "seed is True"),
        ({"demand": "kg"}, "name of a column"),
        ({"latest": "09:00"}, "depart_at"),
        ({"latest": 9, "depart_at": MONDAY}, "such as '09:30'"),
        ({"latest": "25:00", "depart_at": MONDAY}, "such as '09:30'"),
        ({"vehicles": 0}, "from 1 to 100"),
        ({"vehicles": 3, "capacity": [1, 2]}, "3 vehicles and 2"),
        ({"capacity": float("nan")}, "above 0"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_are_refused(line, keywords, words):
    with pytest.raises(InputError, match=words):
        line.tour(points(LINE, "123"), **keywords)


@pytest.mark.parametrize("count", [0, 1, 1001])
def test_too_few_or_many_stops_are_refused(line, count):
    with pytest.raises(InputError, match="from 2 to 1,000"):
        line.tour([LINE["1"]] * count)


def test_pyvrp_is_not_imported_until_it_is_needed():
    code = "import sys, routing.cli, routing.router; sys.exit('pyvrp' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
