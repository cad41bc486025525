"""Many points are snapped by a grid, which must agree with the tree that snaps a few."""

import numpy as np
import pytest

from routing import Approach, Router
from routing.network import segment_grid
from routing.network.spatial import SNAP
from routing.snapping.locations import requests_at_points
from routing.snapping.snapped_points import SnappedPoints, snap_in_place


def assert_snaps_are_those_of_the_tree(router, count, **keywords):
    rng, context = np.random.default_rng(0), router._context._replace(**keywords)
    corners = rng.choice(router.network.shapes.points_e7, count) / 1e7
    # Points on corners and junctions are equally near to several segments.
    points = corners + rng.normal(size=corners.shape) * rng.choice(
        [0, 1e-5, 2e-4, 2e-3], (count, 1)
    )
    assert not context.scenario.engine.has_segment_grid
    expected = snap_in_place(context, requests_at_points(points))
    snaps = SnappedPoints.of(context, points).snaps[:count]
    assert context.scenario.engine.has_segment_grid
    for field in SNAP.names:
        np.testing.assert_array_equal(snaps[field], expected[field], field)


@pytest.fixture(autouse=True)
def _grid_at_once(monkeypatch):
    monkeypatch.setattr(segment_grid, "_MIN_POINTS", 0)
    monkeypatch.setattr(segment_grid, "_POINTS_PER_SEGMENT", 0)


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_the_grid_snaps_as_the_tree_does(profile):
    assert_snaps_are_those_of_the_tree(Router.sample(profile), 8000)


def test_the_grid_minds_the_limit_on_the_distance():
    assert_snaps_are_those_of_the_tree(Router.sample(), 600, max_snap_m=10.0)


@pytest.mark.parametrize("extract", ["andorra", "sao-paulo", "monaco"])
def test_the_grid_snaps_as_the_tree_does_in_other_parts_of_the_world(shared, extract):
    router = Router.from_file(shared / "data" / f"{extract}.osm.pbf", "foot")
    assert_snaps_are_those_of_the_tree(router, 50_000)


def test_headings_hold_among_many_points():
    router = Router.sample()
    points = router.network.junctions.points_e7[:300] / 1e7 + 5e-5
    locations = [Approach(tuple(point), heading_deg=90) for point in points.tolist()]
    few = SnappedPoints.of(router._context, locations).snaps[:300]
    many = SnappedPoints.of(router._context, locations * 2).snaps[:300]
    assert few["barred"].any()
    assert many.tolist() == few.tolist()


def test_routes_are_the_same_once_hub_labels_have_brought_the_grid():
    router = Router.sample().with_changes()
    rng = np.random.default_rng(0)
    points = rng.choice(router.network.shapes.points_e7, (40, 2)) / 1e7
    trips = (points + rng.normal(0, 2e-4, points.shape)).tolist()
    by_tree = [router.route(*trip, "dijkstra") for trip in trips]
    assert not router._engine.has_segment_grid
    router.prepare("hub")
    assert router._engine.has_segment_grid
    for trip, expected in zip(trips, by_tree, strict=True):
        route = router.route(*trip, "hub")
        assert (route.waypoints, route.cost) == (expected.waypoints, expected.cost)
