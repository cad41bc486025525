"""`depart_at` on every kind of query. times.toml has the single rules."""

import random
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from routing import InputError, NoRouteError, Router
from routing.profiles.opening_hours import parse_time_condition
from tests.support.drawings import EXACT_ALGORITHMS, STEADY_CAR, Drawing
from tests.support.timed_bans import NOON, breaks_a_ban, timed_grid

BY_DAY = "motor_vehicle:conditional='no @ (07:00-19:00)'"
BRIDGE = Drawing(
    "e-1-a---b-2-f\n    |   |\n    |   |\n    d---c", {"ea": "", "bf": "", "adcb": "", "ab": BY_DAY}
)
TRIP = BRIDGE["1"], BRIDGE["2"]


@pytest.mark.parametrize("seed", range(6))
def test_routes_keep_every_ban_on_the_way_and_all_queries_agree(seed, tmp_path):
    rng = random.Random(seed)
    drawing, bans = timed_grid(rng)
    router = drawing.router(tmp_path, STEADY_CAR)
    departure = NOON - timedelta(seconds=rng.randrange(60))
    points = [drawing[mark] for mark in rng.sample(sorted(drawing.cells), 7)]
    costs = np.full((7, 7), np.nan)
    for row, column in np.ndindex(costs.shape):
        try:
            route = router.route(
                points[row], points[column], rng.choice(EXACT_ALGORITHMS), depart_at=departure
            )
        except NoRouteError:
            continue
        assert not breaks_a_ban(route, departure, bans)
        costs[row, column] = route.cost
    assert np.isfinite(costs).mean() > 0.6
    assert router.matrix(points, depart_at=departure).cost == pytest.approx(costs, nan_ok=True)
    table = router.route_many(
        np.repeat(points, 7, axis=0), points * 7, depart_at=departure, geometry=True
    )
    assert table["cost"].to_numpy() == pytest.approx(costs.ravel(), nan_ok=True)
    assert (table.geometry.isna() == table["cost"].isna()).all()


def test_tables_and_isochrones_mind_a_ban_that_begins_on_the_way(tmp_path):
    router = BRIDGE.router(tmp_path, STEADY_CAR)
    for moment, length_m in (("6:50", 400), ("06:59:55", 700), ("12:00", 700), ("18:59:55", 400)):
        when = {"depart_at": f"2027-03-01 {moment}"}
        assert router.matrix(TRIP, **when).distance_m[0, 1] == pytest.approx(length_m, abs=1)
        assert router.route_many(*TRIP, **when)["distance_m"].item() == pytest.approx(
            length_m, abs=1
        )
        reached = set(router.isochrone(TRIP[0], 0.6, **when).edges["way_id"])
        assert (BRIDGE.way_id("bf") in reached) == (length_m == 400)


def test_without_a_time_the_only_way_is_taken_and_said_to_be_restricted(tmp_path):
    ways = {"ab": "", "bc": BY_DAY, "cd": "", "cb": "oneway=yes"}
    drawing = Drawing("a-1-b---c-2-d", ways)
    router, trip = drawing.router(tmp_path), (drawing["1"], drawing["2"])
    assert "closed at times" in router.route(*trip).notices[0]
    assert not router.route(*trip, depart_at="2027-03-01 20:00").notices
    with pytest.raises(NoRouteError, match="timed ban"):
        router.route(*trip, depart_at=NOON, max_snap_m=10)


def test_changes_hold_at_any_time_and_a_saved_network_keeps_its_times(tmp_path):
    night = {"depart_at": pd.Timestamp("2027-03-01 22:00")}
    router = BRIDGE.router(tmp_path, STEADY_CAR)
    router.prepare("ch")
    bridge = BRIDGE.way_id("ab")
    assert bridge not in router.route(*TRIP, close=bridge, **night).way_ids
    router.with_changes(speed_kph={bridge: 72}).save(tmp_path / "quick.routing")
    route = Router.from_file(tmp_path / "quick.routing").route(*TRIP, **night)
    assert route.duration_s == pytest.approx(30, abs=0.01)


@pytest.mark.parametrize(
    ("written", "meant"),
    {
        "Mon-Fri 7.00–9.00": "Mo-Fr 07:00-09:00", "mo - fr 0700-0900": "Mo-Fr 07:00-09:00",
        "Sunday 7-9": "Su 07:00-09:00", "1 Nov-30 April": "Nov 1-Apr 30",
        '7h30-9h00 "school"': "07:30-09:00",
        "2018-01-05 - 2018-03-01": "2018 Jan 05-2018 Mar 01",
        "2018 Jan-2018 Mar": "2018 Jan 01-2018 Mar 31",
        "2020-2024": "2020-2024", "sunset-sunrise": "sunset-sunrise",
        '"market days"': None, "SH": None,
    }.items(),
)  # fmt: skip
def test_times_are_read_as_they_were_meant(written, meant):
    assert parse_time_condition(written) == meant


def test_an_end_on_a_street_that_is_closed_then_moves_and_says_so(tmp_path):
    middle = np.add(BRIDGE["a"], BRIDGE["b"]) / 2
    router = BRIDGE.router(tmp_path)
    assert not router.route(TRIP[0], middle).notices
    assert "closed at some times" in router.route(TRIP[0], middle, depart_at=NOON).notices[0]


def test_directions_push_a_bicycle_only_when_that_is_the_rule(tmp_path):
    drawing = Drawing(
        "a-b---c-d", {"ab": "", "bc": "bicycle:conditional='dismount @ 10:00-19:00'", "cd": ""}
    )
    router, trip = drawing.router(tmp_path, "bike"), (drawing["a"], drawing["d"])
    for when, is_pushed in ((None, True), (NOON, True), ("2027-03-01 08:00", False)):
        assert any(step.pushed for step in router.route(*trip, depart_at=when).steps) == is_pushed


def test_a_condition_that_cannot_be_read_is_counted(tmp_path):
    ways = BRIDGE.ways | {"ab": "access:conditional='no @ flooding'"}
    skipped = Drawing(BRIDGE.picture, ways).router(tmp_path).skipped
    assert skipped == {"conditions that cannot be read, and count as in force": 1}


@pytest.mark.parametrize("moment", ["soon", "08:00", 8, pd.NaT])
def test_a_bad_moment_is_refused(moment, tmp_path):
    with pytest.raises(InputError, match="depart_at"):
        BRIDGE.router(tmp_path).route(*TRIP, depart_at=moment)
