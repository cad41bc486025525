"""Headings and sides of the road, in every kind of query."""

import pickle
from itertools import product

import numpy as np
import pytest

from routing import Approach, InputError, Node, OffNetworkError, Router
from routing.support import sphere
from tests.support.drawings import EXACT_ALGORITHMS, Drawing

BLOCK = """
    3
a-1-----2-b
|   4     |
d---------c"""
WAYS = {"ab": "name=North", "bc": "name=East", "cd": "name=South", "da": "name=West"}


@pytest.fixture(autouse=True)
def _ten_metre_cells(monkeypatch):
    monkeypatch.setattr("tests.support.drawings.CELL_M", 10)


@pytest.fixture
def block():
    return Drawing(BLOCK, WAYS)


def length_m(router, *stops, **options):
    return round(router.route(stops[0], stops[-1], via=stops[1:-1], **options).distance_m)


def test_a_heading_sends_a_car_round_the_block(block, tmp_path):
    router, one, two = block.router(tmp_path), block["1"], block["2"]
    assert length_m(router, Approach(one, 90), Approach(two, 100)) == 60
    assert length_m(router, Approach(one, 270), two) == 180
    assert length_m(router, one, Approach(two, 270)) == 180


def test_a_heading_picks_the_road_and_is_refused_without_one(block, tmp_path):
    router = block.router(tmp_path)
    assert router.nearest(Approach(block["1"], 360))[0].road == "West"
    assert router.nearest(Approach(block["1"], 20, tolerance_deg=75))[0].road == "North"
    with pytest.raises(OffNetworkError, match="heading"):
        router.route(Approach(block["1"], 45, tolerance_deg=10), block["2"])
    rows = router.route_many([Approach(block["1"], 45, tolerance_deg=10), block["1"]], block["2"])
    assert list(rows["status"]) == ["off_network", "ok"]


def test_a_heading_is_not_followed_against_a_one_way_street(tmp_path):
    block = Drawing(BLOCK, WAYS | {"ab": "name=North oneway=yes"})
    router = block.router(tmp_path)
    assert router.nearest(Approach(block["1"], 270))[0].road == "South"
    assert length_m(router, block["1"], Approach(block["3"], side="kerb")) == 20


@pytest.mark.parametrize(
    ("origin", "inner_side"), [((47, 9.5), "kerb"), ((1.35, 103.8), "opposite")]
)
def test_the_kerb_is_on_the_driving_side(tmp_path, origin, inner_side):
    """Going from 1 to 4, the inside of the block is on the right. Singapore drives on the left."""
    block = Drawing(BLOCK.replace("|   4     |\n", "|   4     |\n\n\n"), WAYS, origin=origin)
    router, outer_side = block.router(tmp_path), "kerb" if inner_side == "opposite" else "opposite"
    assert length_m(router, block["1"], Approach(block["4"], side=inner_side)) == 20
    assert length_m(router, block["1"], Approach(block["4"], side=outer_side)) == 260
    assert length_m(router, block["1"], Approach(block["3"], side=outer_side)) == 20
    assert length_m(router, block["1"], Approach(block["4"], side=outer_side), block["1"]) == 280
    walker = router.with_profile("foot")
    assert (
        length_m(walker, block["1"], Approach(block["4"], side=outer_side), connectors=False) == 20
    )


def test_a_junction_can_have_a_heading(block, tmp_path):
    router = block.router(tmp_path)
    route = router.route(Approach(Node(ord("a")), 90), Approach(Node(ord("d")), 270))
    assert (round(route.distance_m), route.steps[0].bearing_after_deg) == (220, 90)
    assert pickle.loads(pickle.dumps(route)).waypoints[0].label == "node 97"
    with pytest.raises(InputError, match="no node 5"):
        router.route(Approach(Node(5), 90), block["1"])


def test_any_road_may_be_a_bridge(tmp_path):
    drawing = Drawing("a---b\n\n  1\n\n\nd---c", {"ab": "name=High bridge=yes", "bcd": "name=Low"})
    router = drawing.router(tmp_path)
    assert router.nearest(drawing["1"])[0].road == "Low"
    assert router.nearest(Approach(drawing["1"], any_road=True))[0].road == "High"


@pytest.mark.parametrize(("direction", "heading_deg"), [("from", 270), ("to", 90)])
def test_an_isochrone_keeps_to_the_heading(block, tmp_path, direction, heading_deg):
    place = Approach(block["2"], heading_deg)
    reach = block.router(tmp_path).isochrone(place, minutes=[0.05], direction=direction)
    assert reach.edges.total_bounds[2] == pytest.approx(block["2"][1], abs=1e-6)


@pytest.mark.parametrize(
    "options",
    [{"heading_deg": -1}, {"heading_deg": "north"}, {"tolerance_deg": np.nan}, {"side": "left"}],
)
def test_an_approach_that_makes_no_sense_is_refused(options):
    with pytest.raises(InputError, match="Give"):
        Approach((0, 0), **options)


@pytest.mark.parametrize("profile", ["car", "bike", "foot"])
def test_every_query_keeps_to_headings_and_sides_at_the_same_cost(profile):
    router, rng = Router.sample(profile), np.random.default_rng(1)
    points = rng.uniform((60.166, 24.938), (60.176, 24.951), (8, 2))
    headings_deg = rng.uniform(0, 360, 5).tolist()
    places = [Approach(*pair, tolerance_deg=30) for pair in zip(points, headings_deg, strict=False)]
    places += [Approach(point, side="kerb") for point in points[5:]]
    pairs = list(product(range(8), repeat=2))
    batch = router.route_many(*([places[pair[side]] for pair in pairs] for side in range(2)))
    np.testing.assert_array_equal(router.matrix(places).cost.ravel(), batch["cost"])
    assert (batch["status"] == "ok").mean() > 0.7
    for row, (first, second) in enumerate(pairs):
        if first == second or batch["status"][row] != "ok":
            continue
        route = router.route(places[first], places[second], EXACT_ALGORITHMS[row % 4])
        assert route.cost == batch["cost"][row]
        line = router.route(places[first], places[second], connectors=False).coordinates
        for index, segment in ((first, line[:2]), (second, line[-2:])):
            if index < len(headings_deg):
                assert (
                    abs(sphere.signed_deg(sphere.bearing_deg(*segment) - headings_deg[index])) < 31
                )


def test_an_address_keeps_its_label_and_the_command_has_the_options(run):
    router, trip = Router.sample(), ("Unioninkatu 34", "Kaivokatu 1")
    rows = router.route_many([Approach(trip[0], 0)], Approach(trip[1], side="kerb"))
    assert rows["origin_label"][0] == router.geocode(trip[0]).label
    for heading, word in ((0, "north"), (180, "south")):
        assert f"1. Head {word}" in run("route", *trip, "--heading", heading, "--side", "kerb").out
    assert "0 to 360" in run("route", *trip, "--final-heading", 400).refusal
