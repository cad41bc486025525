"""Random graphs with one-way, parallel, zero-length and loop edges, and disconnected parts."""

import random
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from routing import InputError, Node, NoRouteError, Router, SearchAbandonedError
from routing.search.graph import INFINITY, MEASURE, Graph, seeds
from routing.search.hierarchy.contraction import contract
from routing.search.hierarchy.core import with_core
from routing.search.hierarchy.customizable import (
    EarlierCustomization,
    build_cch_topology,
    customize,
)
from routing.search.paths import run_search, unpack_links
from routing.search.workspace import Workspace
from routing.support.arrays import group_offsets
from tests.support.drawings import EXACT_ALGORITHMS

WEIGHTS = (
    lambda rng: rng.randint(0, 3),  # many ties and zeros
    lambda rng: rng.random() * 100,
    lambda rng: rng.choice([0, 10 ** rng.uniform(-2, 6)]),
)


def random_graph(seed):
    """A graph with coordinates and weights, and 25 pairs of its nodes."""
    rng = random.Random(seed)
    graph, size = nx.MultiDiGraph(crs="epsg:4326"), rng.randint(1, 70)
    for node in range(size):
        graph.add_node(node, x=9 + rng.randint(0, 8) / 100, y=47 + rng.randint(0, 8) / 100)
    for _ in range(rng.randint(0, 3 * size)):
        u, weight = rng.randrange(size), WEIGHTS[seed % len(WEIGHTS)](rng)
        v = min(size - 1, max(0, u + rng.randint(-6, 6)))
        graph.add_weighted_edges_from([(u, v, weight), (v, u, weight)][: rng.randint(1, 2)])
    return graph, [(rng.randrange(size), rng.randrange(size)) for _ in range(25)]


def path_cost(graph, nodes):
    return sum(min(data["weight"] for data in graph[u][v].values()) for u, v in pairwise(nodes))


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize("seed", range(60))
def test_exact_algorithms_give_networkx_cost_along_a_real_path(seed):
    graph, trips = random_graph(seed)
    router = Router.from_networkx(graph, "weight")
    router.prepare(
        "alt", landmarks=1 + seed % 7, strategy=("avoid", "farthest", "random")[seed // 3 % 3]
    )
    for source, target in trips:
        if not nx.has_path(graph, source, target):
            for algorithm in EXACT_ALGORITHMS:
                with pytest.raises(NoRouteError):
                    router.route(Node(source), Node(target), algorithm)
            continue
        routes = [
            router.route(Node(source), Node(target), name, trace=True) for name in EXACT_ALGORITHMS
        ]
        assert len({route.cost for route in routes}) == 1
        for route in routes:
            expected = pytest.approx(nx.dijkstra_path_length(graph, source, target), rel=1e-6)
            assert (route.cost, path_cost(graph, route.nodes)) == (expected, expected)
            assert (route.nodes[0], route.nodes[-1], route.optimal) == (source, target, True)


@pytest.mark.parametrize("seed", range(30))
def test_inexact_algorithms_keep_their_own_promises(seed):
    graph, trips = random_graph(seed)
    router = Router.from_networkx(graph, "weight")
    for source, target in (trip for trip in trips if nx.has_path(graph, *trip)):
        ends, best = (Node(source), Node(target)), nx.dijkstra_path_length(graph, source, target)
        routes = {name: router.route(*ends, name) for name in ("bfs", "dfs", "greedy", "beam")}
        routes["weighted"] = router.route(*ends, "weighted", bound_weight=1.5)
        for route in routes.values():
            assert route.cost == pytest.approx(path_cost(graph, route.nodes), rel=1e-6)
            assert (route.nodes[0], route.nodes[-1], route.optimal) == (source, target, False)
        assert routes["weighted"].cost <= 1.5 * best * (1 + 1e-6)
        assert len(routes["bfs"].nodes) == nx.shortest_path_length(graph, source, target) + 1


def test_weighted_astar_on_roads_is_within_its_weight_and_settles_less():
    router = Router.sample("foot")
    trips = np.random.default_rng(0).choice(router.network.junctions.points_e7 / 1e7, (40, 2))
    exact = [router.route(*trip, "astar") for trip in trips]
    weighted = [router.route(*trip, "weighted", bound_weight=1.3) for trip in trips]
    assert all(a.cost <= w.cost <= 1.3 * a.cost for a, w in zip(exact, weighted, strict=True))
    assert sum(w.stats.settled for w in weighted) < sum(a.stats.settled for a in exact)


def test_a_beam_that_runs_dry_does_not_deny_the_route():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from([("start", "trap", 1), ("start", "on", 2), ("on", "goal", 1)])
    router, ends = Router.from_networkx(graph), (Node("start"), Node("goal"))
    with pytest.raises(SearchAbandonedError, match="may exist"):
        router.route(*ends, "beam", beam_width=1)
    assert router.route(*ends, "beam", beam_width=2).cost == 3


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "fast"},
        {"algorithm": "weighted", "bound_weight": 0.5},
        {"beam_width": 3},
        {"algorithm": "beam", "beam_width": True},
        {"algorithm": "weighted", "bound_weight": "2"},
    ],
)
def test_bad_search_settings_are_refused(options):
    with pytest.raises(InputError):
        Router.from_networkx(nx.path_graph(3)).route(Node(0), Node(2), **options)


def contracted(graph, order, rng):
    return contract(graph, np.zeros(len(graph.head), MEASURE), lambda _: None, order)


def customized(graph, order, rng):
    cch_topology = build_cch_topology(graph.first_out, graph.head, order)
    return with_core(customize(cch_topology, graph), cch_topology.core_size)


def customized_in_part(graph, order, rng):
    """Customize for weights that differ on four arcs, and then update that to the graph's own."""
    cch_topology = build_cch_topology(graph.first_out, graph.head, order)
    changed, weights = rng.integers(len(graph.head), size=4), graph.arc_weights()
    weights[changed] = [0, 1, 5000, INFINITY]
    return customize(
        cch_topology,
        graph,
        EarlierCustomization(customize(cch_topology, graph.reweighed(weights)), changed),
    )


@pytest.mark.sampled(every=7)
@pytest.mark.parametrize("build", [contracted, customized, customized_in_part])
@pytest.mark.parametrize("seed", range(20))
def test_any_order_keeps_every_distance(seed, build):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 90))
    tail, head = rng.integers(size, size=(2, 3 * size))
    weight = rng.integers(0, (3, 1000)[seed % 2], 3 * size)
    graph = Graph.without_turns(group_offsets(tail, size), head.astype(np.int32), weight)
    hierarchy = build(graph, rng.permutation(size), rng)
    oracle, tails = nx.MultiDiGraph(), np.repeat(np.arange(size), np.diff(graph.first_out))
    oracle.add_nodes_from(range(size))
    oracle.add_weighted_edges_from(zip(tails, graph.head, weight.tolist(), strict=True))
    workspace = Workspace.of_size(size)
    for source in range(0, size, 5):
        expected = nx.single_source_dijkstra_path_length(oracle, source)
        for target in range(size):
            ends = seeds([source]), seeds([target])
            result = run_search(hierarchy, workspace, *ends)
            arcs = unpack_links(hierarchy, workspace.path[: result.arc_count])[1]
            assert result.cost == expected.get(target, INFINITY)
            if target in expected:
                assert weight[arcs].sum() == result.cost
                assert [source, *graph.head[arcs]] == [*tails[arcs], target]


@pytest.mark.parametrize(
    "graph", [nx.grid_2d_graph(40, 40), nx.star_graph(3000), nx.empty_graph(5)]
)
def test_a_graph_without_positions_gets_a_sparse_customizable_hierarchy(graph):
    router, (first, *_, last) = Router.from_networkx(graph), list(graph)
    assert router.prepare("cch").size_bytes < 2000 * len(graph)
    expected = nx.shortest_path_length(graph, first).get(last, np.nan)
    np.testing.assert_equal(router.matrix([Node(first)], [Node(last)]).cost[0, 0], expected)


def test_a_graph_without_narrow_cuts_is_contracted_instead(monkeypatch):
    monkeypatch.setattr("routing.search.hierarchy.customizable._FREE_LINKS", 0)
    graph = nx.random_geometric_graph(400, 0.9, seed=0)
    for data in graph.nodes.values():
        data["x"], data["y"] = data.pop("pos")
    router = Router.from_networkx(graph)
    with pytest.raises(InputError, match="no narrow cuts"):
        router.prepare("cch")
    assert router.route(Node(0), Node(1), "ch").cost == nx.shortest_path_length(graph, 0, 1)


def test_landmarks_guide_the_search_in_every_large_component():
    towns = nx.disjoint_union_all([nx.grid_2d_graph(35, 35)] * 3)
    router = Router.from_networkx(towns)
    for first in range(0, len(towns), 35 * 35):
        ends = Node(first + 40), Node(first + 1100)
        plain, guided = router.route(*ends, "dijkstra"), router.route(*ends, "alt")
        assert guided.cost == plain.cost
        assert guided.stats.settled < plain.stats.settled / 5


def test_the_figures_of_a_search_along_a_line():
    stats = Router.from_networkx(nx.path_graph(10)).route(Node(0), Node(5), "dijkstra").stats
    assert (stats.settled, stats.relaxed, stats.peak_open) == (6, 9, 1)
    assert stats.time_s > 0


@pytest.mark.parametrize("algorithm", EXACT_ALGORITHMS)
def test_a_trace_lists_what_was_settled_in_order(algorithm):
    router = Router.sample()
    route = router.route("Unioninkatu 34", "Fredrikinkatu 32", algorithm, trace=True)
    explored, rows = route.explored, route.trace.rows
    assert explored["order"].tolist() == sorted(explored["order"])
    # The trip ends on a junction, and no edge leads to the states that a backward search starts at.
    assert 0 <= route.stats.settled - explored["order"].nunique() <= 1
    assert (rows["opened"] <= rows["settled"])[rows["settled"] >= 0].all()
    if algorithm in ("dijkstra", "astar"):
        assert (np.diff(explored["f"]) > -1e-9).all()
        assert explored["f"].max() <= route.cost
        assert set(route.way_ids[:-1]) <= set(explored["way_id"])
    with pytest.raises(InputError, match="trace=True"):
        _ = router.route("Unioninkatu 34", "Fredrikinkatu 32").explored


def test_auto_takes_the_fastest_that_is_prepared():
    router, used = Router.from_networkx(nx.path_graph(4)), []
    for preparation in ("alt", "ch", "ch"):
        used.append(router.route(Node(0), Node(3)).algorithm)
        router.prepare(preparation)
    assert used == ["astar", "alt", "ch"]
