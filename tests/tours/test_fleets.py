"""Vehicles with shifts, breaks, skills and reloads, and stops with pairs and priorities."""

import json
import pickle
import signal
from contextlib import nullcontext
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from routing import Break, InputError, NoRouteError, Router, Vehicle
from routing.services.tours import ordering
from tests.support.delivery_days import SIX, plan_day, random_day, random_stops
from tests.support.drawings import Drawing
from tests.support.plan_checker import faults

LINE = Drawing("a 1  2  3  4  5 b", {"ab": ""})
DEPOT, STOPS = LINE["1"], [LINE[mark] for mark in "2345"]
MONDAY = "2027-03-01"
LUNCH = Break(30, earliest="12:00", latest="14:00")


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    return LINE.router(tmp_path_factory.mktemp("line"))


@pytest.fixture(autouse=True)
def _short_search(monkeypatch):
    """These problems are small, and what is checked does not need the best plan."""
    monkeypatch.setattr(ordering, "_TOTAL_ITERATIONS", 300)


def left_out(tour):
    return [stop.position for stop in tour.unserved]


@pytest.mark.sampled(every=8)
@pytest.mark.parametrize("seed", range(8))
def test_the_checker_finds_nothing_broken(router, seed):
    stops, vehicles = random_day(router, 15 + 8 * seed, seed)
    priorities = [index % 3 for index in range(len(stops))] if seed % 2 else None
    tour = plan_day(router, stops, vehicles, priority=priorities, balance=seed % 3 == 2)
    assert faults(router, tour, stops, vehicles, SIX) == tour.violations == []
    assert len(tour.order) >= min(len(stops) - 2, 35)
    assert all("would let it in" in stop.reason for stop in tour.unserved)


@pytest.mark.sampled(every=6)
@pytest.mark.parametrize("seed", range(6))
def test_a_given_order_has_the_violations_that_the_checker_finds(router, seed):
    stops, vehicles = random_day(router, 24, seed)
    shuffled = np.random.default_rng(seed).permutation(24).tolist()
    order = [shuffled[:10], shuffled[10:13], shuffled[13:]]
    tour = plan_day(router, stops, vehicles, order=order)
    assert [each.order for each in tour.rounds] == order
    reported = {(violation.limit, violation.vehicle) for violation in tour.violations}
    assert reported == set(faults(router, tour, stops, vehicles, SIX)) != set()


@pytest.mark.slow
def test_the_same_seed_gives_the_same_plan(router):
    day = random_day(router, 40, 1)
    first, second, other = (plan_day(router, *day, seed=seed).to_frame() for seed in (5, 5, 6))
    assert first.equals(second)
    assert not first.equals(other)


def test_a_vehicle_leaves_as_late_as_is_useful(line):
    van = Vehicle(DEPOT, shift=("07:00", "15:00"), name="Blue")
    tour = line.tour(STOPS[:1], vehicles=[van], earliest="10:00", depart_at=f"{MONDAY} 06:00")
    (only,) = tour.rounds
    assert only.departure_s == pytest.approx(4 * 3600 - only.route.legs[0].duration_s)
    assert only.working_s == pytest.approx(tour.duration_s)
    frame = tour.to_frame()
    assert (tour.order, frame.kind.tolist()) == ([0], ["start", "stop", "end"])
    assert frame.position.isna().tolist() == [True, False, True]
    assert json.loads(json.dumps(tour.to_dict(), allow_nan=False))["rounds"][0]["name"] == "Blue"
    assert pickle.loads(pickle.dumps(tour)).to_frame().equals(frame)
    assert line.tour(STOPS, vehicles=van, depart_at=MONDAY).rounds[0].departure_s == 7 * 3600


@pytest.mark.parametrize(
    ("shift", "minutes", "break_count"),
    [
        ("07:00-20:00", 10, 0),
        ("07:00-20:00", 90, 1),
        ("13:00-20:00", 60, 0),
        ("12:30-20:00", 30, 1),
    ],
)
def test_a_break_is_taken_by_a_round_that_meets_its_time(line, shift, minutes, break_count):
    van = Vehicle(DEPOT, shift=shift, breaks=[LUNCH])
    tour = line.tour(STOPS, vehicles=van, service_minutes=minutes, depart_at=MONDAY)
    assert len(tour.rounds[0].breaks) == break_count
    assert tour.working_s == pytest.approx(tour.duration_s + 240 * minutes + 1800 * break_count)


def test_a_break_fills_a_wait(line):
    times = ["11:00", "11:30", "13:00", "13:30"]
    van = Vehicle(DEPOT, breaks=[Break(30, "12:00", "12:00")])
    tour = line.tour(STOPS, vehicles=van, earliest=times, latest=times, depart_at=MONDAY)
    assert (tour.order, tour.rounds[0].breaks) == ([0, 1, 2, 3], [(2, 43_200, 45_000)])


def test_times_belong_to_a_night_shift(line):
    van = Vehicle(DEPOT, shift=("22:00", "06:00"), breaks=[Break(30, "02:00", "03:00")])
    earliest, latest = ["23:00", "01:00", "05:00", None], ["23:30", "01:30", None, "04:00"]
    for depart_at in (MONDAY, f"{MONDAY} 09:00", f"{MONDAY} 22:30"):
        tour = line.tour(STOPS, vehicles=van, earliest=earliest, latest=latest, depart_at=depart_at)
        frame = tour.to_frame().set_index("kind")
        assert not tour.unserved
        assert f"{frame.departure['start']:%d %H}" == "01 23"
        assert f"{frame.arrival['break']:%d %H}" == "02 02"


def test_a_window_that_ends_just_before_it_starts_is_queried(line):
    with pytest.raises(InputError, match=r"'09:30'.*23\.5 hours"):
        line.tour([DEPOT, *STOPS], earliest="10:00", latest="09:30", depart_at=MONDAY)


def test_thirds_fill_a_vehicle_exactly(line):
    assert not line.tour([DEPOT, *STOPS[:3]], demand=2 / 3, capacity=2).unserved
    assert len(line.tour([DEPOT, *STOPS], demand=2 / 3, capacity=2).unserved) == 1


def test_a_later_window_is_used_when_the_first_is_missed(line):
    earliest, latest = [["06:00", "14:00"]], [["06:30", "15:00"]]
    keywords = {"earliest": earliest, "latest": latest, "depart_at": f"{MONDAY} 08:00"}
    tour = line.tour(STOPS[:1], vehicles=Vehicle(DEPOT), **keywords)
    assert tour.rounds[0].visits[1].arrival_s == pytest.approx(6 * 3600)


def test_a_stop_with_priority_goes_before_several_without(line):
    keywords = {"vehicles": Vehicle(DEPOT, capacity=3), "demand": [1, 1, 1, 3]}
    assert left_out(line.tour(STOPS, **keywords)) == [3]
    assert left_out(line.tour(STOPS, priority=[0, 0, 0, 1], **keywords)) == [0, 1, 2]


def test_a_vehicle_reloads(line):
    van = Vehicle(DEPOT, capacity=2, reload=True, reload_minutes=20)
    (only,) = line.tour(STOPS, vehicles=van).rounds
    assert only.kinds == ["start", "stop", "stop", "reload", "stop", "stop", "end"]
    assert only.loads == [2, 1, 0, 2, 1, 0, 0]
    assert only.working_s == pytest.approx(only.route.duration_s + 1200)


def test_a_pickup_comes_before_its_delivery_and_shares_its_fate(line):
    pairs = {"pickup_of": [None, None, "b", "a"], "delivery_of": ["a", "b", None, None]}
    van = Vehicle(DEPOT, "any", capacity=1)
    assert line.tour(STOPS, vehicles=van, **pairs).order == [2, 1, 3, 0]
    tour = line.tour([*STOPS[:3], "Nowhere 1"], vehicles=van, **pairs)
    assert left_out(tour) == [0, 3]
    assert "Its pickup is left out" in tour.unserved[0].reason


def test_prices_choose_between_time_distance_and_vehicles(line):
    times = ["08:00", "08:10", "15:00", "15:10"]
    day = {"vehicles": [Vehicle(DEPOT)] * 2, "earliest": times, "latest": times}

    def round_count(**prices):
        return len(line.tour(STOPS, depart_at=MONDAY, **day, **prices).rounds)

    assert round_count() == round_count(cost_per_hour=30, cost_per_vehicle=150) == 2
    assert round_count(cost_per_hour=30, cost_per_vehicle=250) == 1
    assert round_count(cost_per_km=1) == round_count(cost_per_vehicle=1) == 1


@pytest.mark.slow
def test_balance_shares_the_work_evenly(router):
    stops = random_stops(router, 61, 0)
    assert len(router.tour(stops, vehicles=4, service_minutes=5).rounds) == 1
    tour = router.tour(stops, vehicles=4, service_minutes=5, balance=True)
    working_s = [each.working_s for each in tour.rounds]
    assert len(working_s) == 4
    assert max(working_s) < 1.1 * min(working_s)


@pytest.mark.parametrize(
    ("van", "stops", "words", "remedy"),
    [
        ({"capacity": {"kg": 10}}, {"demand": 3}, "2 kg more capacity", {"capacity": {"kg": 12}}),
        ({}, {"skills": ["", "", "", "Lift"]}, "the skill 'lift'", {"skills": "lift"}),
        ({"max_minutes": 40}, {}, "a day that is 3 min longer", {"max_minutes": 43}),
        ({"shift": "08:00-08:40"}, {}, "ending 3 min later", {"shift": "08:00-08:43"}),
    ],
)
def test_the_remedy_for_a_stop_that_is_left_out_lets_it_in(line, van, stops, words, remedy):
    keywords = {"service_minutes": 10, "depart_at": MONDAY, **stops}
    (stop,) = line.tour(STOPS, vehicles=Vehicle(DEPOT, **van), **keywords).unserved
    assert words in stop.reason
    assert not line.tour(STOPS, vehicles=Vehicle(DEPOT, **remedy), **keywords).unserved


def test_a_fleet_that_serves_nothing_has_no_rounds(line):
    tour = line.tour(STOPS, vehicles=Vehicle(DEPOT, capacity=1), demand=2)
    assert (tour.rounds, tour.to_frame().status.tolist()) == ([], ["not_served"] * 4)
    with pytest.raises(NoRouteError, match="none of its stops"):
        tour.map()


def test_an_edited_table_is_timed_and_checked(line):
    vans = [Vehicle(DEPOT, capacity=3, name=name, breaks=[LUNCH]) for name in ("Red", "Blue")]
    keywords = {"vehicles": vans, "service_minutes": 60, "depart_at": f"{MONDAY} 11:00"}
    planned = line.tour(STOPS, **keywords).to_frame()
    assert line.tour(STOPS, order=planned, **keywords).to_frame().equals(planned)
    edited = planned.assign(vehicle="blue").sort_values("position", ascending=False)
    tour = line.tour(STOPS, order=edited, **keywords)
    assert (tour.order, tour.violations[0][:3]) == ([3, 2, 1, 0], (2, None, "capacity"))
    assert tour.notices[0] == "Blue: The load is 4, and the capacity is 3."
    assert "'vehicle_name' or the times, are not used" in tour.notices[1]
    assert left_out(line.tour(STOPS, order=[[2], [0]], **keywords)) == [1, 3]


def test_a_table_of_vehicles_equals_the_vehicles(line):
    van = Vehicle(DEPOT, shift=("11:00", "15:00"), capacity={"kg": 3}, breaks=[LUNCH])
    row = {"start_lat": DEPOT[0], "start_lon": DEPOT[1], "Shift": "11:00-15:00", "Colour": "red"}
    row |= {"Capacity (kg)": 3, "Break (min)": 30, "Break from": "12:00", "Break until": "14:00"}
    keywords = {"demand": 1, "service_minutes": 30, "depart_at": MONDAY}
    tour = line.tour(STOPS, vehicles=pd.DataFrame([row, row]), **keywords)
    assert tour.to_frame().equals(line.tour(STOPS, vehicles=[van, van], **keywords).to_frame())
    assert (
        "Columns of the vehicles that are not used, but shown on the sheets: 'Colour'."
        in tour.notices
    )


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"vehicles": []}, "from 1 to 100"),
        ({"vehicles": [DEPOT]}, "a list of Vehicles"),
        ({"vehicles": Vehicle(DEPOT, shift="7")}, "shift of vehicle 1"),
        ({"vehicles": Vehicle(DEPOT, shift=("07:00", "06:00"))}, "23 hours"),
        ({"vehicles": Vehicle(DEPOT, shift=(None, timedelta(0)))}, "after depart_at"),
        ({"vehicles": Vehicle(DEPOT, breaks=[30])}, "Breaks"),
        ({"vehicles": Vehicle(DEPOT, breaks=[Break(-1)], name="Red")}, "break of Red"),
        ({"vehicles": Vehicle(DEPOT, capacity={"kg": -1})}, "above 0"),
        ({"vehicles": Vehicle(DEPOT, capacity={"kg": 1})}, "lack a column"),
        ({"vehicles": Vehicle(DEPOT, capacity=1), "demand": {"a": 1, "b": 1}}, "none of the"),
        ({"vehicles": Vehicle(DEPOT), "capacity": 3}, "beside the vehicles"),
        ({"vehicles": Vehicle(7)}, "start of vehicle 1"),
        ({"vehicles": pd.DataFrame({"colour": ["red"]})}, "It takes name"),
        ({"vehicles": pd.DataFrame({"Break time": [30]})}, "its unit too"),
        ({"pickup_of": [None, "a", None, None]}, "another with delivery_of"),
        ({"skills": "needs"}, "none of the columns"),
        ({"cost_per_km": -1}, "from 0 on"),
        ({"order": [1, 1]}, "again"),
        ({"order": [4]}, "from 0 to 3"),
        ({"order": pd.array([None, 1], "Int64")}, "from 0 to 3"),
        ({"order": [[1], [2]]}, "2 rounds"),
        ({"order": [1, "reload", 2]}, "may not reload"),
    ],
)
def test_bad_fleets_are_refused(line, keywords, words):
    with pytest.raises(InputError, match=words):
        line.tour(STOPS, depart_at=MONDAY, **keywords)


def test_a_long_search_shows_progress_and_can_be_interrupted(line, monkeypatch):
    """Ctrl-C reaches the search in the Python code that runs between two iterations."""
    steps = []

    def advance(amount):
        steps.append(amount)
        if len(steps) == 10:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(ordering, "progress", lambda *_: nullcontext(advance))
    with pytest.raises(KeyboardInterrupt):
        line.tour(STOPS, vehicles=2)
    assert len(steps) == 10


def test_a_pair_uses_the_windows_that_one_shift_can_meet(line):
    vans = [Vehicle(DEPOT, shift="07:00-12:00"), Vehicle(DEPOT, shift="13:00-18:00")]
    tour = line.tour(
        STOPS[:2], vehicles=vans, pickup_of=["a", None], delivery_of=[None, "a"], depart_at=MONDAY,
        earliest=[["07:00", "14:00"], "15:00"], latest=[["11:00", "14:30"], "16:00"],
    )  # fmt: skip
    assert [(each.vehicle, each.order) for each in tour.rounds] == [(2, [0, 1])]


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize("seed", range(4))
def test_a_plan_keeps_its_windows_when_the_roads_slow_down(tmp_path, seed):
    slow_hours = "maxspeed=50 'maxspeed:conditional=5 @ (08:00-10:00)'"
    road = Drawing("a 1   2   3   4   5   6   7   8   9 b", {"ab": slow_hours})
    router, rng = road.router(tmp_path), np.random.default_rng(seed)
    stops = [
        {"at": road[mark], "service": 5, "windows": [(opens, opens + 30)]}
        for mark, opens in zip("23456789", rng.integers(110, 200, 8).tolist(), strict=True)
    ]
    vehicles = [{"start": road["1"], "end": road["1"], "shift": (0, 400)}] * 2
    tour = plan_day(router, stops, vehicles)
    assert faults(router, tour, stops, vehicles, SIX) == []
    assert len(tour.order) >= 6
    at_six_s = sum(router.route(road["1"], stop["at"]).duration_s for stop in stops)
    assert tour.duration_s > at_six_s
