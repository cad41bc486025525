"""Isochrones, accessibility and the nearest places take the quickest way that a route may."""

import random
from itertools import pairwise

import numpy as np
import pytest
import shapely

from routing import Router
from tests.support.drawings import Drawing
from tests.support.searchers import force_searchers

KINDS_OF_STREET = [
    *("", "", "oneway=yes", "oneway=-1", "highway=service service=parking_aisle"),
    *("access=destination", "access=destination oneway=yes", "access=private"),
]


def random_grid(rng):
    """Five by five junctions, with many one-way and restricted streets."""
    marks = np.array(list("abcdefghijklmnopqrstuvwxy")).reshape(5, 5)
    picture = "\n\n".join("   ".join(row) for row in marks)
    streets = [a + b for grid in (marks, marks.T) for row in grid for a, b in pairwise(row)]
    return Drawing(picture, {street: rng.choice(KINDS_OF_STREET) for street in streets}), streets


@pytest.mark.sampled(every=8)
@pytest.mark.parametrize("seed", range(32))
def test_they_reach_what_routes_reach_among_restricted_roads(seed, tmp_path, monkeypatch):
    force_searchers(monkeypatch, "special")
    drawing, streets = random_grid(random.Random(seed))
    router = drawing.router(tmp_path)
    points = np.array([np.average([drawing[a], drawing[b]], 0, [2, 1]) for a, b in streets])
    # The oracle searches the whole network, with costs that are plain durations.
    by_time = router.with_changes(cost=router.edges()["duration_s"])
    matrix = by_time.matrix(points)
    times_s = np.nan_to_num(matrix.duration_s, nan=np.inf)

    for minutes in (0.71, 1.53):
        for origins, places in ((slice(None), slice(9)), (slice(9), slice(None))):
            sums = router.accessibility(points[origins], points[places], minutes=minutes)[minutes]
            assert sums.tolist() == (times_s[origins, places] <= 60 * minutes).sum(axis=1).tolist()
        listed = by_time.matrix(points, max_minutes=minutes)
        in_time = times_s <= 60 * minutes
        assert listed["restricted"].tolist() == matrix.restricted[in_time].tolist()
        assert listed["cost"].tolist() == matrix.cost[in_time].tolist()

    nearest_s = router.nearest_of(points, points[::4], 3)["duration_s"].fillna(np.inf)
    assert nearest_s.to_numpy() == pytest.approx(np.sort(times_s[:, ::4])[:, :3].ravel(), abs=0.01)

    is_plain = ~matrix.to_frame()["moved"].to_numpy().reshape(times_s.shape)
    shapes = shapely.points(points[:, ::-1])
    for index in range(0, len(points), 3):
        for direction, cells in (("from", np.s_[index, :]), ("to", np.s_[:, index])):
            reach = router.isochrone(points[index], 1.07, direction=direction)
            if not reach.origin.moved:
                is_inside = shapely.distance(reach.edges.union_all(), shapes) < 1e-7
                is_wrong = (is_inside != (times_s[cells] <= 60 * 1.07)) & is_plain[cells]
                assert not np.array(streets)[is_wrong].tolist(), (streets[index], direction)


def test_an_origin_whose_only_way_out_is_restricted_reaches_the_town(tmp_path):
    town = Drawing(
        "a 1 b   c   d\n\ne   f 2 g   h",
        {"eab": "oneway=yes", "bc": "access=destination", "cdh": "", "efgh": "", "cg": ""},
    )
    router = town.router(tmp_path)
    route = router.route(town["1"], town["2"])
    assert route.restricted
    minutes = route.duration_s / 60 + 0.01
    assert router.accessibility([town["1"]], [town["2"]], minutes=minutes)[minutes].item() == 1
    area = router.isochrone(town["1"], minutes).polygons.geometry[0]
    assert area.contains(shapely.Point(town["2"][::-1]))


def test_a_preference_hides_no_quicker_way_but_a_users_cost_does(tmp_path):
    town = Drawing(
        "a 1 b         c 2 d\n\n\n    e         f",
        {"ab": "", "bc": "highway=service service=parking_aisle", "cd": "", "befc": ""},
    )
    router = town.router(tmp_path).with_changes(speed_kph=30)
    trip = [town["1"]], [town["2"]]
    preferred_s = router.route(town["1"], town["2"]).duration_s
    assert router.nearest_of(*trip)["duration_s"].item() < 0.8 * preferred_s
    minutes = 0.8 * preferred_s / 60
    assert router.accessibility(*trip, minutes=minutes)[minutes].item() == 1

    priced = router.with_changes(cost={town.way_id("bc"): 1000})
    priced.save(tmp_path / "priced.routing")
    for each in (
        priced,
        priced.with_changes(speed_kph=30),
        Router.from_file(tmp_path / "priced.routing"),
    ):
        assert each.nearest_of(*trip)["duration_s"].item() == preferred_s
        assert each.accessibility(*trip, minutes=minutes)[minutes].item() == 0
