"""A trip from the quay waits for its ferry, and one from mid-crossing is aboard already."""

import numpy as np
import pytest
import shapely

from routing import Approach, Node, Router
from routing.storage import container
from tests.support.drawings import DEGREE_M, EXACT_ALGORITHMS, STEADY_CAR, Drawing

# Each half of the crossing is 1,000 m long and takes 10 minutes. The ferry leaves hourly.
FERRY = "route=ferry duration=00:10 interval=01:00"
SEA = Drawing(
    "a-b---------1---------x-------------------c-2-d",
    {"ab": "", "bx": FERRY, "xc": FERRY, "cd": ""},
)
WAIT_S, HALF_S = 1800, 600


@pytest.fixture(params=[STEADY_CAR, "foot"], ids=["car", "foot"])
def router(request, tmp_path):
    return SEA.router(tmp_path, request.param, connectors=False)


@pytest.mark.parametrize(
    ("origin", "target", "expected_s"),
    [
        ("b", "c", WAIT_S + 2 * HALF_S),
        ("c", "b", WAIT_S + 2 * HALF_S),
        ("b", "1", WAIT_S + HALF_S / 2),
        ("1", "c", 1.5 * HALF_S),
        ("1", "b", 0.5 * HALF_S),
        ("x", "c", HALF_S),
        ("x", "1", HALF_S / 2),
    ],
)
def test_only_a_trip_from_a_quay_waits(router, origin, target, expected_s):
    ends, expected = (SEA[origin], SEA[target]), pytest.approx(expected_s, abs=0.1)
    for algorithm in EXACT_ALGORITHMS:
        route = router.route(*ends, algorithm)
        assert (route.cost, route.duration_s) == (expected, expected)
    assert route.edges["duration_s"].sum() == expected
    assert sum(step.duration_s for step in route.steps) == expected
    assert router.route_many([ends[0]], [ends[1]])["duration_s"][0] == expected
    matrix = router.matrix(ends)
    assert (matrix.cost[0, 1], matrix.duration_s[0, 1]) == (expected, expected)


def test_every_way_of_standing_on_the_quay_waits(router):
    lat, lon = SEA["b"]
    beside, on_the_line = (lat + 20 / DEGREE_M, lon), (lat, lon + 5 / DEGREE_M)
    for origin in Node(ord("b")), beside, on_the_line, Approach(SEA["b"], heading_deg=90):
        duration_s = router.route(origin, SEA["c"]).duration_s
        assert duration_s == pytest.approx(WAIT_S + 2 * HALF_S, abs=0.1)


def test_a_via_point_on_the_quay_or_aboard_adds_no_second_wait(router):
    direct_s = router.route(SEA["a"], SEA["d"]).duration_s
    for via in "b1xc":
        route = router.route(SEA["a"], SEA["d"], via=[SEA[via]])
        assert route.duration_s == pytest.approx(direct_s)


@pytest.mark.parametrize(
    ("first", "second", "wait_count"),
    [
        (FERRY, FERRY, 2),
        (f"{FERRY} name=North", f"{FERRY} name=South", 2),
        (f"{FERRY} name=North", f"{FERRY} name=North", 1),
        ("route=ferry interval=01:00", "route=ferry interval=01:00", 1),
    ],
)
def test_changing_to_another_line_on_a_quay_waits_again(first, second, wait_count, tmp_path):
    ways = {"ab": "", "bx": first, "xy": "", "xc": second, "cd": ""}
    drawing = Drawing("a-b---x---c-d\n      y", ways)
    route = drawing.router(tmp_path, STEADY_CAR).route(drawing["a"], drawing["d"])
    assert route.edges["turn_s"].sum() == wait_count * WAIT_S


def test_the_wait_is_no_distance(tmp_path):
    route = SEA.router(tmp_path, STEADY_CAR, "distance").route(SEA["b"], SEA["c"])
    assert (route.cost, route.duration_s) == pytest.approx((2000, WAIT_S + 2 * HALF_S), abs=0.1)


@pytest.mark.parametrize(("centre", "direction", "mark"), [("b", "from", "c"), ("c", "to", "b")])
def test_an_isochrone_counts_the_wait(router, centre, direction, mark):
    areas = router.isochrone(SEA[centre], [35, 51], direction=direction).polygons
    holds_mark = areas.sort_values("minutes").contains(shapely.Point(SEA[mark][::-1]))
    assert holds_mark.tolist() == [False, True]


def test_a_network_with_weights_of_version_1_waits_too(router, tmp_path):
    router.save(tmp_path / "new.routing")
    artifacts = container.read(tmp_path / "new.routing").artifacts
    weights, added = artifacts["weights"], ("closed_parts", "unslowed", "per_waited")
    arrays, info = (
        {name: value for name, value in fields.items() if not name.startswith(added)}
        for fields in (weights.arrays, weights.info)
    )
    earlier = weights._replace(version=1, arrays=arrays, info=info)
    container.write(tmp_path / "old.routing", artifacts | {"weights": earlier})
    route = Router.from_file(tmp_path / "old.routing").route(SEA["b"], SEA["c"])
    np.testing.assert_allclose([route.cost, route.duration_s], WAIT_S + 2 * HALF_S, atol=0.1)
