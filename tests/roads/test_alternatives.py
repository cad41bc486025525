"""Routes beside the best one."""

import random
from contextlib import suppress
from itertools import combinations, pairwise

import numpy as np
import pytest

from routing import InputError, NoRouteError, Router
from tests.support.drawings import STEADY_CAR, Drawing
from tests.support.timed_bans import NOON, breaks_a_ban, timed_grid

THREE_WAYS = Drawing(
    """
    m-----------------------------n
s-1-a-----------------------------b-2-t

    p-----------------------------q



    u-----------------------------v""",
    {"sa": "", "bt": "", "ab": "", "amnb": "", "apqb": "", "puvq": ""},
)
TRIP = THREE_WAYS["1"], THREE_WAYS["2"]


def test_each_real_choice_comes_back_and_no_long_way_round(tmp_path):
    router = THREE_WAYS.router(tmp_path, STEADY_CAR)
    routes = router.alternatives(*TRIP, count=5)
    assert [round(route.distance_m) for route in routes] == [1700, 1800, 1900]
    assert [route.optimal for route in routes] == [True, False, False]
    assert len(router.alternatives(*TRIP, count=2)) == 2
    assert len(router.alternatives(*TRIP, count=1)) == 1
    assert len(router.alternatives(TRIP[0], TRIP[0])) == 1
    closed = router.alternatives(*TRIP, close=THREE_WAYS.way_id("ab"))
    assert [round(route.distance_m) for route in closed] == [1800, 1900]


def test_a_way_that_is_just_as_good_is_found(tmp_path):
    drawing = Drawing(
        "    m-------------n\ns-1-a             b-2-t\n    p-------------q",
        {"sa": "", "bt": "", "amnb": "", "apqb": ""},
    )
    for profile in (STEADY_CAR, "foot"):
        router = drawing.router(tmp_path, profile)
        routes = router.alternatives(drawing["s"], drawing["t"])
        assert {route.way_ids[1] for route in routes} == {3, 4}
        assert len(router.alternatives(drawing["a"], drawing["b"])) == 2


@pytest.mark.parametrize(
    ("profile", "metric"), [("car", "time"), ("bike", "time"), ("foot", "distance")]
)
def test_alternatives_are_legal_different_and_sound(profile, metric):
    router = Router.sample(profile, metric)
    network, rng, found = router.network, np.random.default_rng(0), 0
    turns = network.turns
    entries = turns.state_edge.repeat(np.diff(turns.first_arc))
    permitted = set(zip(entries.tolist(), turns.arc_edge.tolist(), strict=True))
    for trip in rng.choice(network.junctions.points_e7, (80, 2)) / 1e7 + 4e-5:
        try:
            best, *others = routes = router.alternatives(*trip)
        except NoRouteError:
            continue
        assert best.cost == router.route(*trip, "dijkstra").cost
        found += bool(others)
        for route in others:
            edges = route.stretches["edge"].tolist()
            assert best.cost <= route.cost <= 1.25 * best.cost
            assert all(pair in permitted or (-1, pair[1]) in permitted for pair in pairwise(edges))
            assert len(set(edges)) == len(edges)
            assert (route.coordinates[[0, -1]] == best.coordinates[[0, -1]]).all()
            assert sum(step.duration_s for step in route.steps) == pytest.approx(route.duration_s)
        for a, b in combinations(routes, 2):
            is_shared = np.isin(a.stretches["edge"] >> 1, b.stretches["edge"] >> 1)
            is_shared &= a.stretches["end"] - a.stretches["start"] == 1
            assert a.stretches["length_m"][is_shared].sum() <= 0.8 * a.distance_m + 1e-6
    assert found > (8 if profile == "car" else 30)


@pytest.mark.parametrize("seed", range(4))
def test_alternatives_keep_the_bans_on_their_way(seed, tmp_path):
    drawing, bans = timed_grid(random.Random(seed))
    router = drawing.router(tmp_path, STEADY_CAR)
    routes = router.alternatives(drawing["g"], drawing["t"], 4, depart_at=NOON)
    assert routes[0].cost == router.route(drawing["g"], drawing["t"], depart_at=NOON).cost
    assert not any(breaks_a_ban(route, NOON, bans) for route in routes)


def assert_fewer_are_the_start_of_more(router, trip, **options):
    """Returns how many routes there are."""
    most = router.alternatives(*trip, 8, **options)
    assert [route.cost for route in most] == sorted(route.cost for route in most)
    for count in range(1, 8):
        lines = [route.geometry for route in router.alternatives(*trip, count, **options)]
        assert lines == [route.geometry for route in most[:count]]
    return len(most)


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("profile", ["foot", "bike", "car"])
def test_fewer_alternatives_are_the_start_of_more(profile, seed):
    router, rng, counts = Router.sample(profile), np.random.default_rng(seed), []
    for trip in rng.choice(router.network.junctions.points_e7, (40, 2)) / 1e7 + 4e-5:
        with suppress(NoRouteError):
            counts.append(assert_fewer_are_the_start_of_more(router, trip))
    assert max(counts) > 1


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(20))
def test_fewer_alternatives_are_the_start_of_more_at_a_time(seed, tmp_path):
    drawing, _ = timed_grid(random.Random(seed))
    router = drawing.router(tmp_path, STEADY_CAR)
    for origin, target in ("at", "pe", "gt", "ta"):
        with suppress(NoRouteError):
            trip = drawing[origin], drawing[target]
            assert_fewer_are_the_start_of_more(router, trip, depart_at=NOON)


@pytest.mark.parametrize("count", [0, 9, 2.5, True])
def test_a_bad_count_is_refused(count, tmp_path):
    with pytest.raises(InputError, match="from 1 to 8"):
        THREE_WAYS.router(tmp_path).alternatives(*TRIP, count)


def test_a_way_that_overlaps_the_best_route_is_no_alternative_to_it():
    trip = (60.164191, 24.945918), (60.173022, 24.946944)
    best, *others = Router.sample("foot").alternatives(
        *trip, close="Kasarmikatu", depart_at="2027-03-01 23:00"
    )
    assert others
    for other in others:
        shared = other.stretches[np.isin(other.stretches["edge"], best.stretches["edge"])]
        assert shared["length_m"].sum() <= 0.8 * best.distance_m
