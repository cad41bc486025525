"""Graphs from NetworkX, OSMnx and GraphML files, and back again."""

import math
import pickle

import networkx as nx
import numpy as np
import osmnx as ox
import pytest
import shapely

from routing import AddressNotFoundError, InputError, Node, NoRouteError, Router


@pytest.fixture(scope="module")
def osmnx_graph(tmp_path_factory, pytestconfig):
    """The sample as OSMnx simplifies it, with parallel edges and attributes that are lists."""
    import osmium

    file, source = (
        tmp_path_factory.mktemp("osmnx") / "roads.osm",
        pytestconfig.rootpath / "data/Helsinki.osm.pbf",
    )
    with osmium.BackReferenceWriter(file, source) as writer:
        for way in osmium.FileProcessor(source).with_locations():
            if (
                way.is_way()
                and "highway" in way.tags
                and all(n.location.valid() for n in way.nodes)
            ):
                writer.add(way)
    graph = ox.truncate.largest_component(ox.graph_from_xml(file), strongly=True)
    return ox.add_edge_travel_times(ox.add_edge_speeds(graph))


def random_pairs(graph):
    return np.random.default_rng(0).choice(list(graph), (15, 2)).tolist()


@pytest.mark.sampled(every=4)
@pytest.mark.parametrize("projected", [False, True])
@pytest.mark.parametrize("weight", ["length", "travel_time"])
def test_an_osmnx_graph_gives_osmnx_routes(osmnx_graph, projected, weight):
    assert any(isinstance(way_id, list) for *_, way_id in osmnx_graph.edges(data="osmid"))
    router = Router.from_networkx(
        ox.project_graph(osmnx_graph) if projected else osmnx_graph, weight
    )
    for source, target in random_pairs(osmnx_graph):
        start = osmnx_graph.nodes[source]
        route = router.route((start["y"], start["x"]), Node(target))
        assert route.cost == pytest.approx(
            nx.dijkstra_path_length(osmnx_graph, source, target, weight)
        )
        edges = ox.routing.route_to_gdf(osmnx_graph, route.nodes, weight=weight)
        assert route.distance_m == pytest.approx(edges["length"].sum())
        assert route.duration_s == pytest.approx(edges["travel_time"].sum())
        assert set(route.way_ids) == set(edges["osmid"].explode())
        assert shapely.hausdorff_distance(route.geometry, edges.union_all()) < 1e-6


@pytest.mark.slow
@pytest.mark.parametrize(("metric", "weight"), [("time", "travel_time"), ("distance", "length")])
def test_graphml(osmnx_graph, metric, weight, tmp_path):
    ox.save_graphml(osmnx_graph, tmp_path / "town.GraphML")
    router = Router.from_file(tmp_path / "town.GraphML", metric=metric)
    for source, target in random_pairs(osmnx_graph):
        expected = nx.dijkstra_path_length(osmnx_graph, source, target, weight)
        assert router.route(Node(source), Node(target)).cost == pytest.approx(expected)
    with pytest.raises(AddressNotFoundError, match="no addresses"):
        router.geocode("Unioninkatu 34")


def test_osmnx_accepts_what_comes_back(tmp_path):
    router = Router.sample()
    graph, (nodes, edges) = router.to_networkx(), router.to_geodataframes()
    assert set(ox.graph_from_gdfs(nodes, edges).edges) == set(graph.edges)
    assert ox.graph_to_gdfs(graph, nodes=False)["length"].sum() == pytest.approx(
        edges["length"].sum()
    )
    assert ox.basic_stats(graph)["n"] == len(nodes)
    assert ox.convert.to_undirected(ox.project_graph(graph)).number_of_edges() < len(edges)
    ox.save_graphml(graph, tmp_path / "out.graphml")
    assert len(ox.load_graphml(tmp_path / "out.graphml").edges) == len(edges)


def two_way_street():
    graph = nx.DiGraph()
    graph.add_nodes_from([(1, {"x": 9.0, "y": 47.0}), (2, {"x": 9.0, "y": 47.01})])
    graph.add_weighted_edges_from([(1, 2, 100), (2, 1, 300)])
    return graph


def test_a_point_in_mid_edge_can_go_both_ways():
    router, middle = Router.from_networkx(two_way_street()), (47.0025, 9.0)
    assert [router.route(middle, Node(end)).cost for end in (1, 2)] == pytest.approx([75, 75])
    assert math.isnan(router.route(middle, Node(1)).duration_s)


def test_an_undirected_graph_with_any_keys_and_no_coordinates(tmp_path):
    router = Router.from_networkx(nx.grid_2d_graph(3, 3))
    router.save(tmp_path / "grid.routing")
    for opened in (router, Router.from_file(tmp_path / "grid.routing")):
        route = opened.route(Node((2, 0)), Node((0, 0)))
        assert (route.cost, route.nodes) == (2, [(2, 0), (1, 0), (0, 0)])
        assert route.to_dict()["distance_m"] is None
    with pytest.raises(InputError, match="no coordinates"):
        router.route((1.0, 2.0), Node((0, 0)))


def test_nodes_that_cannot_be_written_are_not_saved(tmp_path):
    with pytest.raises(InputError, match="cannot be saved"):
        Router.from_networkx(nx.path_graph([object(), object()])).save(tmp_path / "g.routing")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("value", [-1, math.nan, -math.inf, None, "far", [1, 2]])
def test_a_bad_weight_names_its_edge(value):
    graph = two_way_street()
    graph[2][1]["weight"] = value
    with pytest.raises(InputError, match="from 2 to 1"):
        Router.from_networkx(graph, "weight")


def test_an_infinite_weight_closes_its_edge():
    graph = two_way_street()
    graph[2][1]["weight"] = math.inf
    with pytest.raises(NoRouteError):
        Router.from_networkx(graph).route(Node(2), Node(1))


def test_weights_too_far_apart_to_add_are_refused():
    graph = nx.path_graph(9)
    nx.set_edge_attributes(graph, 0.1, "weight")
    graph[0][1]["weight"] = 1e30
    with pytest.raises(InputError, match="too widely"):
        Router.from_networkx(graph)


@pytest.mark.parametrize(
    ("graph", "weight", "cause"),
    [
        (two_way_street(), "wieght", "Choose from: weight"),
        (two_way_street(), ["x"], "weight"),
        (nx.Graph(), None, "no nodes"),
        ("x", None, "not a NetworkX"),
    ],
)
def test_bad_graphs_are_refused(graph, weight, cause):
    with pytest.raises(InputError, match=cause):
        Router.from_networkx(graph, weight)


def test_small_weights_are_not_rounded_away_by_many_huge_ones():
    graph = nx.path_graph(30)
    nx.set_edge_attributes(graph, 1e18, "weight")
    graph[0][1]["weight"] = 3
    with pytest.raises(InputError, match="too widely"):
        Router.from_networkx(graph)


def test_plain_graphml_keeps_its_lines_and_is_walked_at_walking_pace(tmp_path):
    graph = two_way_street()
    bend = "LINESTRING (9 47, 9.01 47, 9.01 47.01, 9 47.01)"
    graph[1][2].update(highway="primary", travel_time=1, osmid=7, geometry=bend)
    graph[2][1].update(highway="primary", travel_time=1, osmid=7)
    nx.write_graphml(graph, tmp_path / "plain.graphml")
    route = Router.from_file(tmp_path / "plain.graphml", "foot").route((47, 9), (47.01, 9))
    assert route.distance_m == pytest.approx(2628.5, abs=1)
    assert route.duration_s == pytest.approx(route.distance_m * 3.6 / 5)


def test_speeds_and_lengths_stand_in_for_travel_times():
    graph = nx.DiGraph()
    graph.add_edge(1, 3, length=1000, speed_kph=10)
    graph.add_edges_from([(1, 2), (2, 3)], length=1000, speed_kph=100)
    route = Router.from_networkx(graph).route(Node(1), Node(3))
    assert (route.nodes, route.cost, route.duration_s) == ([1, 2, 3], 72, 72)
    assert Router.from_networkx(graph, "length").route(Node(1), Node(3)).nodes == [1, 3]
    graph[1][2]["travel_time"] = 100
    assert Router.from_networkx(graph).route(Node(1), Node(3)).cost == 136
    graph[1][3]["speed_kph"] = 0
    with pytest.raises(InputError, match="from 1 to 3 has speed_kph = 0"):
        Router.from_networkx(graph)


def test_a_hub_needs_no_memory_for_all_pairs_of_its_neighbours():
    router = Router.from_networkx(nx.relabel_nodes(nx.star_graph(20_000), np.str_))
    assert router.prepare("ch").size_bytes < 20e6  # of which the core's table is 13 MB
    copy = pickle.loads(pickle.dumps(router))
    assert copy.route(Node("1"), Node("2")).nodes == ["1", "0", "2"]
