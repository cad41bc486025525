"""A file's own ways may have negative ids, as a user's new links do."""

import pickle

import pytest
import shapely

from routing import Router
from routing.maps import scenes
from tests.support.drawings import Drawing, write_osm

DRAWING = Drawing(
    "a-b-c-d-e\n|       |\nf-g-h-i-j",
    {"ab": "", "bc": "", "cd": "bridge=yes", "de": "", "af": "", "ej": "", "fghij": ""},
)


@pytest.fixture
def router(tmp_path):
    nodes, ways, _ = DRAWING.elements()
    ways[2].set("id", "-3")
    return Router.from_file(write_osm(tmp_path / "edited.osm", nodes + ways))


@pytest.mark.slow
def test_only_added_links_are_drawn_as_new(router, tmp_path):
    trip = DRAWING["a"], DRAWING["e"]
    assert scenes.route_scene(router.route(*trip))["changes"] is None

    for ends in ("bg", "di"):
        router = router.with_changes(add=shapely.LineString([DRAWING[end][::-1] for end in ends]))
    router.save(tmp_path / "linked.routing")
    route = Router.from_file(tmp_path / "linked.routing").route(*trip)
    assert scenes.route_scene(route)["changes"]
    for network in (route.network, pickle.loads(pickle.dumps(route)).network):
        ways = network.edges.way
        assert (network.ways.are_added(ways) == (network.ways.first_ids(ways) < -3)).all()


def test_a_point_beside_such_a_bridge_snaps_to_it_as_to_any_other(router, tmp_path):
    (lat, west), (_, east) = DRAWING["c"], DRAWING["d"]
    beside = lat + 0.00007, (west + east) / 2
    usual = DRAWING.router(tmp_path).route(beside, DRAWING["j"])
    assert router.route(beside, DRAWING["j"]).distance_m == usual.distance_m
