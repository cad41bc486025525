"""Links that a user adds to the network."""

import random

import geopandas
import networkx as nx
import numpy as np
import pytest
import shapely

from routing import InputError, Node, Router
from tests.support.drawings import EXACT_ALGORITHMS, STEADY_CAR, Drawing
from tests.support.random_towns import Town

RIVER = Drawing(
    "a-1-3-5-b\n  7-8   |\nd-2-4-6-c", {"ab": "name=North", "bc": "", "cd": "name=South"}
)


def lines(*paths, **columns):
    """A table of new links, each through the marks of RIVER in one of the paths."""
    shapes = [shapely.LineString([RIVER[mark][::-1] for mark in path]) for path in paths]
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=4326)


def length_m(router, trip, algorithm="auto"):
    return round(router.route(RIVER[trip[0]], RIVER[trip[1]], algorithm).distance_m)


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_a_bridge_joins_roads_midway_and_leaves_the_rest_as_it_was(profile, tmp_path):
    router = RIVER.router(tmp_path, profile)
    bridged = router.with_changes(add=lines("12", "56", name=["New Bridge", None]).to_crs(3857))
    for algorithm in EXACT_ALGORITHMS:
        assert length_m(bridged, "ad", algorithm) == 300
    assert (length_m(router, "ad"), length_m(bridged, "ab")) == (900, 400)
    route = bridged.route("North", "South")
    assert route.distance_m < router.route("North", "South").distance_m
    assert "New Bridge" in [step.name for step in bridged.route(RIVER["a"], RIVER["d"]).steps]
    old, new = router.edges(), bridged.edges()
    uncut = old[old["way_id"] == RIVER.way_id("bc")]
    assert new.loc[uncut.index].equals(uncut)
    assert set(bridged.with_changes(close=old).edges()["way_id"]) == {-1, -2}
    assert new["length_m"].sum() == pytest.approx(old["length_m"].sum() + 400, abs=0.1)
    bridged.save(tmp_path / "saved")
    assert length_m(Router.from_file(tmp_path / "saved").with_changes(add=lines("ad")), "ad") == 100


def test_columns_give_speed_direction_and_cost(tmp_path):
    router = RIVER.router(tmp_path, STEADY_CAR)
    bridged = router.with_changes(add=lines("ad", oneway=[True], speed_kph=[72]))
    assert bridged.route(RIVER["a"], RIVER["d"]).duration_s == pytest.approx(5, abs=0.01)
    assert length_m(bridged, "da") == 900
    assert length_m(router.with_changes(add=lines("ad", cost=[500])), "ad") == 900


def test_new_lines_join_each_other_and_earlier_changes_stay(tmp_path):
    router = RIVER.router(tmp_path, STEADY_CAR).with_changes(speed_kph={"North": 18})
    bridged = router.with_changes(close=RIVER.way_id("bc"), add=lines("12", "78", "84"))
    assert length_m(bridged, "bc") == 700
    assert bridged.route(RIVER["8"], RIVER["1"]).distance_m == pytest.approx(150, abs=0.1)
    assert bridged.route(RIVER["a"], RIVER["b"]).duration_s == pytest.approx(80, abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_cutting_streets_keeps_every_turn_restriction(seed, tmp_path):
    """Each new link is a loop that leads nowhere, and is closed again."""
    town = Town(random.Random(seed))
    router, loops = town.drawing.router(tmp_path, metric="distance"), []
    for street in town.streets:
        for share in (0.3, 0.6):
            lat, lon = np.average([town.drawing[node] for node in street], 0, [share, 1 - share])
            loops.append(shapely.LineString([(lon, lat), (lon + 1e-4, lat + 1e-4), (lon, lat)]))
    cut = router.with_changes(add=loops)
    edges, nodes = cut.edges(), [Node(ord(node)) for node in town.nodes]
    matrix = cut.matrix(nodes, close=edges[edges["way_id"] < 0])
    np.testing.assert_allclose(matrix.cost, router.matrix(nodes).cost, atol=0.05)


def test_an_imported_graph_takes_links_too():
    graph = nx.relabel_nodes(nx.path_graph(4), dict(enumerate("abcd")))
    for node, data in graph.nodes.items():
        data["y"], data["x"] = RIVER[node]
    router = Router.from_networkx(graph)
    with pytest.raises(InputError, match="Give each new link a cost"):
        router.with_changes(add=lines("12"))
    route = router.with_changes(add=lines("12", cost=[0.25])).route(Node("a"), Node("d"))
    assert route.cost == pytest.approx(0.75, abs=1e-4)
    assert route.nodes[::3] == ["a", "d"]


@pytest.mark.parametrize(
    ("links", "cause"),
    [
        (shapely.LineString([(0, 0), (0, 1)]), "do not end near a road"),
        (shapely.Point(9.5, 47), "are no lines"),
        (lines("12").to_crs(3857).set_crs(None, allow_override=True), "are no lines"),
        (lines("12", "34", speed_kph=[5, -5]), "links 1 have no usable speed_kph"),
        (lines("12", highway=["footway"]), "closed to the car profile"),
        (lines(), "has 0 lines"),
        ("bridge", "Give a GeoDataFrame"),
    ],
)
def test_bad_links_are_refused(links, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        RIVER.router(tmp_path).with_changes(add=links)
