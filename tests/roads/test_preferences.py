"""Calm cycling, ferries and squares, where more must be checked than the path taken."""

import pytest

from routing import BIKE, Router
from tests.support.drawings import Drawing


def test_calmness_runs_from_the_fastest_route_to_the_calmest(tmp_path):
    picture = "z-a-----------b-y\n  m-----------n\n\n  p-----------q"
    ways = {"za": "", "ab": "highway=primary", "amnb": "highway=tertiary", "mpqn": "", "by": ""}
    drawing = Drawing(picture, ways)
    for calmness, way in ((0, "ab"), (0.3, "amnb"), (1, "mpqn")):
        router = drawing.router(tmp_path, BIKE.replace(calmness=calmness))
        route = router.route(drawing["z"], drawing["y"])
        assert route.way_ids[len(route.way_ids) // 2] == drawing.way_id(way)
        assert route.duration_s == pytest.approx(route.distance_m * 3.6 / 16, abs=15)


@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
@pytest.mark.parametrize(("tags", "wait_s"), [("duration=00:10", 300), ("interval=00:30", 900)])
def test_one_waits_once_for_a_ferry(profile, tags, wait_s, tmp_path):
    ways = {"ab": "", "bxc": f"route=ferry {tags}", "xy": "route=ferry", "cd": ""}
    drawing = Drawing("a-b---x---c-d\n      y", ways)
    edges = drawing.router(tmp_path, profile).route(drawing["a"], drawing["d"]).edges
    assert edges["turn_s"].sum() == pytest.approx(wait_s, abs=5)


def test_a_square_of_the_sample_is_crossed():
    route = Router.sample("foot").route((60.1722387, 24.9403226), (60.1722493, 24.9392172))
    assert route.distance_m < 70
