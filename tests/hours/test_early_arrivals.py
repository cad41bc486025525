"""Trips that must pass a street before a ban begins, and so arrive before their deadline."""

import random
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from routing import Node, NoRouteError, Router
from tests.support.drawings import Drawing
from tests.support.timed_bans import NOON, timed_grid
from tests.support.timed_dijkstra import TimedRoads, random_speeds

CLOSE = {"abs": 0.1, "nan_ok": True}
LIMIT_S = 90


class ClosingTown:
    """A grid in which streets close around noon, and stay closed until after the deadline."""

    def __init__(self, seed, tmp_path):
        self.rng = rng = random.Random(seed)
        self.drawing, bans = timed_grid(rng, ban_share=0.35, ban_minutes=(300, 301))
        self.router = usual = self.drawing.router(tmp_path)
        speeds = random_speeds(rng, range(1, len(self.drawing.ways) + 1) if seed % 2 else [])
        if len(speeds):
            self.router = usual.with_changes(speed_kph=speeds)
        self.oracle = TimedRoads(usual, speeds, bans)
        self.ids = sorted(map(ord, self.drawing.cells))
        self.nodes = list(map(Node, self.ids))
        self.deadline_s = [100, 230, 400, 7200][seed // 2 % 4] + rng.randrange(20)
        self.when = {"arrive_by": NOON + timedelta(seconds=self.deadline_s)}

    def routed_s(self, origins, targets):
        return np.array([[self._duration_s(a, b) for b in targets] for a in origins])

    def _duration_s(self, origin, target):
        try:
            return self.router.route(origin, target, **self.when).duration_s
        except NoRouteError:
            return np.nan

    def brute_force_s(self, origin, target):
        """The duration of the latest trip that is in time. No ban ends, so halving finds it."""
        early_s, late_s = -1000.0, self.deadline_s
        while late_s - early_s > 0.005:
            middle_s = (early_s + late_s) / 2
            if self.oracle.arrivals_s(origin, middle_s).get(target, np.inf) <= self.deadline_s:
                early_s = middle_s
            else:
                late_s = middle_s
        return self.oracle.arrivals_s(origin, early_s)[target] - early_s


def says_early(result):
    return any("arrive early" in notice for notice in result.notices)


def seconds_by_node(router, isochrone):
    """The time of each junction that lies at the far end of one of an isochrone's stretches."""
    stretches, (_, end_s) = isochrone.stretches, isochrone.costs_of_stretches
    heads = router.network.junctions.ids[router.network.edges.head[stretches["edge"]]]
    return pd.Series(end_s, heads)[stretches["end"] == 1].groupby(level=0).min()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_tables_with_a_limit_have_the_trips_of_route(seed, tmp_path):
    town = ClosingTown(seed, tmp_path)
    router, when, ids = town.router, town.when, town.rng.sample(town.ids, 7)
    points = list(map(Node, ids))
    expected_s = town.routed_s(points, points)
    brute_force_s = [town.brute_force_s(ids[0], target) for target in ids[1:]]
    assert expected_s[0, 1:] == pytest.approx(brute_force_s, **CLOSE)

    is_in_time = expected_s <= LIMIT_S
    sparse = router.matrix(points, max_minutes=LIMIT_S / 60, **when)
    assert sparse["duration_s"].to_numpy() == pytest.approx(expected_s[is_in_time], **CLOSE)
    for direction, axis in ("from", 1), ("to", 0):
        sums = router.accessibility(
            points, points, minutes=LIMIT_S / 60, direction=direction, **when
        )
        assert sums.iloc[:, 0].tolist() == is_in_time.sum(axis=axis).tolist()
    # For so many origins, one search from all places is the quickest.
    nearest_s = router.nearest_of(points * 10, points, k=3, **when)["duration_s"].to_numpy()
    assert nearest_s == pytest.approx(np.tile(np.sort(expected_s)[:, :3].ravel(), 10), **CLOSE)
    for costs, row_s in (router.costs_from, expected_s[0]), (router.costs_to, expected_s[:, 0]):
        assert costs(points[0], **when)["duration_s"][ids].to_numpy() == pytest.approx(
            row_s, **CLOSE
        )


@pytest.mark.slow
@pytest.mark.parametrize("direction", ["from", "to"])
@pytest.mark.parametrize("seed", range(16))
def test_an_isochrone_has_the_trips_of_route(seed, direction, tmp_path):
    town = ClosingTown(seed, tmp_path)
    centre = town.rng.choice(town.nodes)
    ends = ([centre], town.nodes) if direction == "from" else (town.nodes, [centre])
    expected_s = pd.Series(town.routed_s(*ends).ravel(), town.ids).drop(centre.id)
    isochrone = town.router.isochrone(centre, LIMIT_S / 60, direction=direction, **town.when)
    reached = seconds_by_node(town.router, isochrone).drop(centre.id, errors="ignore")
    assert set(reached.index) == set(expected_s.index[expected_s <= LIMIT_S])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_an_isochrone_to_a_place_has_those_who_depart_before_a_ban(seed, tmp_path):
    town = ClosingTown(seed, tmp_path)
    centre = town.rng.choice(town.nodes)
    town.when = {"depart_at": NOON + timedelta(seconds=town.rng.uniform(-60, 60))}
    expected_s = pd.Series(town.routed_s(town.nodes, [centre]).ravel(), town.ids).drop(centre.id)
    isochrone = town.router.isochrone(centre, LIMIT_S / 60, direction="to", **town.when)
    reached = seconds_by_node(town.router, isochrone).drop(centre.id, errors="ignore")
    assert set(reached.index) == set(expected_s.index[expected_s <= LIMIT_S])


def shortcut_town(tmp_path, ban, *, has_detour=True):
    """From a to d, it is far quicker by the street from b to c, which has a ban."""
    picture = "a b c d" + "\n" * 30 + "  e f"
    ways = {"ab": "", "bc": ban, "cd": ""} | ({"befc": ""} if has_detour else {})
    return Drawing(picture, ways).router(tmp_path), Node(ord("a")), Node(ord("d"))


@pytest.mark.parametrize(
    ("level", "has_detour", "minutes_after_ban", "is_early"),
    [
        ("no", True, 2, True),
        ("no", True, 60, False),
        ("no", False, 180, True),
        ("destination", True, 2, True),
    ],
)
def test_a_short_trip_counts_however_early_it_is(
    level, has_detour, minutes_after_ban, is_early, tmp_path
):
    ban = f"access:conditional='{level} @ 12:00-20:00'"
    router, a, d = shortcut_town(tmp_path, ban, has_detour=has_detour)
    when = {"arrive_by": NOON + timedelta(minutes=minutes_after_ban)}
    route = router.route(a, d, **when)
    assert (route.duration_s < 90) == is_early == (route.arrival < NOON + timedelta(minutes=1))

    sparse = router.matrix([a], [d], max_minutes=1.5, **when)
    sums = router.accessibility([a], [d], minutes=1.5, **when)
    assert len(sparse) == sums.iloc[0, 0] == is_early
    nearest = router.nearest_of([a], [d], **when)
    assert nearest["duration_s"].iloc[0] == pytest.approx(route.duration_s, **CLOSE)
    isochrones = (
        router.isochrone(a, 1.5, **when),
        router.isochrone(d, 1.5, direction="to", **when),
    )
    for isochrone, far_end in zip(isochrones, (d, a), strict=True):
        reached_s = seconds_by_node(router, isochrone).get(far_end.id, np.nan)
        assert reached_s == pytest.approx(route.duration_s if is_early else np.nan, **CLOSE)
        assert isochrone.polygons.is_valid.all()
    batch = router.route_many([a], [d], **when)
    assert (f"departs at {route.departure:%Y-%m-%d %H:%M:%S}" in batch["reason"][0]) == is_early
    tables = sparse, sums, nearest, batch, router.flows([a], [d], **when)
    for result in *tables, router.matrix([a], [d], **when), *isochrones:
        assert says_early(result) == is_early


@pytest.mark.parametrize(
    ("ban", "lead_s", "is_reached", "is_late"),
    [
        ("12:00-20:00", 100, True, False),
        ("12:00-20:00", 5, False, False),
        ("06:00-12:00", 40, True, True),
    ],
)
def test_an_isochrone_to_a_place_follows_a_ban_after_the_departure(
    ban, lead_s, is_reached, is_late, tmp_path
):
    router, a, d = shortcut_town(tmp_path, f"access:conditional='no @ {ban}'")
    when = {"depart_at": NOON - timedelta(seconds=lead_s)}
    assert (router.route(a, d, **when).duration_s < 240) == (is_reached and not is_late)
    isochrone = router.isochrone(d, [3.5, 4], direction="to", **when)
    assert (a.id in seconds_by_node(router, isochrone)) == is_reached
    assert any("leaving a little later" in notice for notice in isochrone.notices) == is_late
    assert not says_early(isochrone)


def test_an_isochrone_has_the_trips_that_leave_after_a_ban_has_ended(tmp_path):
    router, a, d = shortcut_town(tmp_path, "access:conditional='no @ 06:00-12:00'")
    when = {"arrive_by": NOON + timedelta(minutes=1)}
    isochrone = router.isochrone(a, 3, **when)
    expected_s = router.route(a, d, **when).duration_s
    assert seconds_by_node(router, isochrone)[d.id] == pytest.approx(expected_s, **CLOSE)
    assert not says_early(isochrone)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_an_isochrone_misses_no_route_while_bans_begin_and_end(seed, tmp_path):
    rng = random.Random(seed)
    drawing, _ = timed_grid(rng)
    router, nodes = drawing.router(tmp_path), [Node(ord(mark)) for mark in sorted(drawing.cells)]
    when, centre = {"arrive_by": NOON + timedelta(seconds=rng.uniform(60, 240))}, rng.choice(nodes)
    for direction, costs in ("from", router.costs_from), ("to", router.costs_to):
        durations_s = costs(centre, **when)["duration_s"].drop(centre.id)
        isochrone = router.isochrone(centre, LIMIT_S / 60, direction=direction, **when)
        in_time = set(durations_s.index[durations_s <= LIMIT_S])
        assert in_time <= set(seconds_by_node(router, isochrone).index)


def test_a_route_says_why_it_arrives_early():
    router, trip = Router.sample(), ((60.1679, 24.9531), (60.1778, 24.9451))
    early = router.route(*trip, arrive_by="2027-03-01 07:02")
    [notice] = early.notices
    assert f"the trip departs at {early.departure:%Y-%m-%d %H:%M:%S}, and arrives early" in notice
    assert list(router.route_many(*zip(trip), arrive_by="2027-03-01 07:02")["reason"]) == [notice]
    for time in "06:30", "07:30":
        assert router.route(*trip, arrive_by=f"2027-03-01 {time}").notices == []
