"""Routes that stop at their via points."""

import random
from itertools import pairwise

import numpy as np
import pytest

from routing import NoRouteError, Router
from tests.support.drawings import STEADY_CAR, Drawing
from tests.support.random_towns import Town
from tests.support.timed_bans import NOON, timed_grid


def check_against_tour(router, stops, **options):
    """Assert that a route has the legs of the tour. Returns False if they stop elsewhere."""
    tour = router.tour(stops, **options)
    origin, *via, target = (stops[stop] for stop in [*tour.order, tour.order[0]])
    route = router.route(origin, target, via=via, turn_at_via=True, **options)
    # A tour moves every stop off a fragment, and a route only those that it must.
    pairs = zip(route.waypoints, tour.route.waypoints, strict=True)
    if any((a.lat, a.lon) != (b.lat, b.lon) for a, b in pairs):
        return False
    assert route.cost == pytest.approx(tour.route.cost)
    durations_s = [leg.duration_s for leg in tour.route.legs]
    assert [leg.duration_s for leg in route.legs] == pytest.approx(durations_s)
    return True


def test_a_stop_on_a_junction_is_left_by_any_road(tmp_path):
    picture = "a-1-b---c\n\n    2\n\n    d---e"
    ways = {"ab": "", "bc": "", "bd": "", "ced": ""}
    drawing = Drawing(picture, ways, turns=["no_right_turn ab b bd"])
    router, trip = drawing.router(tmp_path), (drawing["1"], drawing["2"])
    for turn_at_via, path in ((True, "1b2"), (False, "1bced2")):
        route = router.route(*trip, via=[drawing["b"]], turn_at_via=turn_at_via)
        assert route.distance_m == pytest.approx(drawing.length_m(path), abs=0.5)


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(20))
def test_stopping_at_banned_turns_costs_what_the_separate_trips_do(seed, tmp_path):
    rng = random.Random(seed)
    town = Town(rng, street_count=24)
    router, at = town.drawing.router(tmp_path), town.drawing
    for _, path in town.rules[:8]:
        # The stops lie before a restriction, on one of its junctions or streets, and after it.
        middles = [tuple(np.add(at[a], at[b]) / 2) for a, b in pairwise(path)]
        stops = [middles[0], rng.choice([at[path[-2]], middles[-2]]), middles[-1], at[path[1]]]
        try:
            trips = [router.route(*trip) for trip in pairwise(stops)]
        except NoRouteError:
            continue
        if any(trip.notices for trip in trips):  # An end has moved off a fragment.
            continue
        route = router.route(stops[0], stops[-1], via=stops[1:-1], turn_at_via=True)
        assert route.cost == pytest.approx(sum(trip.cost for trip in trips))


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
def test_stopping_at_junctions_equals_the_tour(profile, seed):
    router, rng = Router.sample(profile), np.random.default_rng(seed)
    network = router.network
    restricted_junctions = np.flatnonzero(~network.turns.is_plain)
    junctions_deg = network.junctions.points_e7 / 1e7
    checked_count = 0
    for _ in range(5):
        stops = [
            *rng.choice(junctions_deg[restricted_junctions], 2),
            *rng.choice(junctions_deg, 2),
            *rng.choice(junctions_deg, 2) + 5e-5,
        ]
        checked_count += check_against_tour(router, [tuple(stop) for stop in stops])
    assert checked_count >= 3


def test_a_later_stop_does_not_change_the_first_leg(shared):
    router = Router.from_file(shared / "data/liechtenstein.osm.pbf")
    stops = ["Aeule 3", "Tonagass 10", "Bogengasse 31", "Fukseriweg 11", "Burkatstrasse 21"]
    alone_s = [router.route(*trip).duration_s for trip in pairwise(stops)]
    for count in (4, 5):
        origin, *via, target = stops[:count]
        route = router.route(origin, target, via=via, turn_at_via=True)
        assert [leg.duration_s for leg in route.legs] == pytest.approx(alone_s[: count - 1])


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("seed", range(20))
def test_each_leg_meets_the_rules_of_its_own_time(seed, tmp_path):
    drawing, _ = timed_grid(random.Random(seed))
    router, stops = drawing.router(tmp_path, STEADY_CAR), [drawing[mark] for mark in "gimn"]
    if not router.tour(stops, depart_at=NOON).unserved:
        check_against_tour(router, stops, depart_at=NOON)
