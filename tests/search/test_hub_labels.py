"""Hub labels, A* with a hierarchy, and the choice of directions, beyond their being exact."""

import pickle
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node, Router, StorageError
from routing.engine import planner, preprocessing
from routing.search.graph import BACKWARD, FORWARD
from routing.search.hub_labels.structure import label_of
from tests.support.points import awkward_points
from tests.support.searchers import force_searchers

TRIP = (60.1699, 24.9514), (60.1654, 24.9356)


def random_digraph(seed, node_count=40):
    """It has no coordinates, many ties, free edges, and nodes that others cannot reach."""
    rng = random.Random(seed)
    graph = nx.gnm_random_graph(node_count, 2 * node_count, seed, directed=True)
    nx.set_edge_attributes(graph, {edge: rng.randint(0, 4) for edge in graph.edges}, "weight")
    return graph


@pytest.fixture(scope="module")
def helsinki():
    return Router.sample().with_changes(slow={"Kaivokatu": 2})


@pytest.mark.parametrize("seed", range(4))
def test_every_hub_is_at_its_true_cost_and_all_pairs_are_right(seed, monkeypatch):
    force_searchers(monkeypatch, "labels")
    graph = random_digraph(seed)
    router = Router.from_networkx(graph, "weight")
    router.prepare("hub")
    true_costs = nx.floyd_warshall_numpy(graph, router.network.junctions.ids.tolist())
    labels, per_cost = router._scenario.prepared("hub").record, router._scenario.weights.per_cost
    state_of_rank = np.argsort(labels.hierarchy.rank)
    for rank, state in enumerate(state_of_rank):
        for direction, costs in ((FORWARD, true_costs[state]), (BACKWARD, true_costs[:, state])):
            label = label_of.py_func(labels, rank, direction)
            hub_states = state_of_rank[label["rank"]]
            np.testing.assert_array_equal(label["cost"] / per_cost, costs[hub_states])
            assert (label["parent"][1:] < np.arange(1, len(label))).all()

    nodes = [Node(node) for node in router.network.junctions.ids.tolist()]
    expected = np.where(np.isinf(true_costs), np.nan, true_costs)
    np.testing.assert_array_equal(router.matrix(nodes).cost, expected)
    trips = router.route_many([a for a in nodes for _ in nodes], nodes * len(nodes))
    np.testing.assert_array_equal(trips["cost"], expected.ravel())


def test_labels_that_outgrow_their_estimate_are_the_same(monkeypatch):
    def labels_of_a_grid():
        router = Router.from_networkx(nx.grid_2d_graph(9, 9))
        router.prepare("hub")
        return router._scenario.prepared("hub").record.hubs

    roomy = labels_of_a_grid()
    monkeypatch.setattr(preprocessing, "estimated_hub_count", lambda _: 1)
    assert np.array_equal(labels_of_a_grid(), roomy)


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_batches_and_matrices_are_the_same_with_labels(profile, monkeypatch):
    router = Router.sample(profile).with_changes(close="Kaivokatu")
    points = awkward_points(router)
    by_trees = router.matrix(points[:2], points).cost
    before = router.matrix(points).to_frame()
    router.prepare("hub")
    force_searchers(monkeypatch, "labels")
    assert router.route(*TRIP).algorithm == "hub"
    np.testing.assert_array_equal(router.matrix(points).cost[:2], by_trees)
    batch = router.route_many(points.repeat(len(points), axis=0), np.tile(points, (len(points), 1)))
    for table in (batch, router.matrix(points).to_frame()):
        np.testing.assert_array_equal(table["cost"], before["cost"])
        np.testing.assert_allclose(table["distance_m"], before["distance_m"], atol=0.01)
        assert table["restricted"].tolist() == before["restricted"].tolist()


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_trips_between_nodes_are_the_same_with_labels(profile):
    router = Router.sample(profile).with_changes(close="Kaivokatu")
    ids = np.random.default_rng(0).choice(router.network.junctions.ids, (2, 3000))
    ids[1, :20] = ids[0, :20]
    origins, targets = ([Node(node) for node in row] for row in ids.tolist())
    before = router.route_many(origins, targets)
    router.prepare("hub")
    after = router.route_many(origins, targets)
    exact = before.columns.drop(["distance_m", "duration_s"])
    assert after[exact].equals(before[exact])
    assert after.notices == before.notices
    # Equally quick routes may differ in length.
    assert np.isclose(after["distance_m"], before["distance_m"], equal_nan=True).mean() > 0.999
    with_unknown = router.route_many([Node(-5), *origins[1:]], targets)
    assert with_unknown["status"][0] == "bad_input"
    assert with_unknown["cost"][1:].equals(before["cost"][1:])


def test_labels_survive_saving_and_pickling(tmp_path):
    router = Router.sample().with_changes(slow={"Kaivokatu": 3})
    preparation, cost = router.prepare("hub"), router.route(*TRIP, "dijkstra").cost
    assert preparation.time_s > router.prepared["ch"].time_s
    router.save(tmp_path / "labelled.routing")
    for copy in Router.from_file(tmp_path / "labelled.routing"), pickle.loads(pickle.dumps(router)):
        assert copy.prepared["hub"] == preparation
        assert (copy.route(*TRIP).algorithm, copy.route(*TRIP).cost) == ("hub", cost)


def test_labels_that_would_not_fit_are_refused_before_they_are_built(monkeypatch):
    router = Router.from_networkx(nx.grid_2d_graph(9, 9))
    monkeypatch.setattr(preprocessing, "usable_bytes", lambda: 1000)
    monkeypatch.delattr(preprocessing, "build_hub_labels")
    with pytest.raises(StorageError, match=r"Hub labels would take about .* Use 'ch'"):
        router.prepare("hub")
    assert "hub" not in router.prepared


@pytest.mark.parametrize("fits", [True, False])
def test_auto_builds_labels_once_batches_have_repaid_them_if_they_fit(monkeypatch, fits):
    graph = nx.grid_2d_graph(9, 9)
    router, nodes = Router.from_networkx(graph), [Node(node) for node in graph]
    monkeypatch.setattr(planner, "_LEAST_LABELLING_EFFORT", 0)
    monkeypatch.setattr(planner, "usable_bytes", lambda: 10**9 if fits else 1000)
    router.route_many(nodes, nodes[::-1])
    assert "hub" not in router.prepared
    for _ in range(40):
        costs = router.route_many(nodes, nodes[0])["cost"]
    assert ("hub" in router.prepared) == fits
    assert costs.tolist() == [sum(node) for node in graph]


def test_the_trace_of_labels_has_both_and_the_hub_where_they_meet(helsinki):
    route = helsinki.route(*TRIP, "hub", trace=True)
    states = route.trace.hierarchy.states
    assert len(states) == route.stats.settled == helsinki.route(*TRIP, "hub").stats.settled
    forward, backward = (states[states["on_path"] & (states["side"] == side)] for side in range(2))
    top, other_top = forward[forward["rank"].argmax()], backward[backward["rank"].argmax()]
    assert top["rank"] == other_top["rank"]
    assert top["g"] + other_top["g"] == pytest.approx(route.cost)


def test_a_perfect_heuristic_settles_only_the_states_of_the_route():
    graph = nx.grid_2d_graph(12, 12)
    rng = random.Random(0)
    nx.set_edge_attributes(graph, {edge: rng.uniform(1, 9) for edge in graph.edges}, "weight")
    router = Router.from_networkx(graph, "weight")
    route = router.route(Node((0, 0)), Node((11, 7)), "astar-ch", trace=True)
    assert route.nodes == nx.dijkstra_path(graph, (0, 0), (11, 7))
    assert route.stats.settled == len(route.nodes)
    settled = route.trace.rows[route.trace.rows["settled"] >= 0]
    assert settled["g"] + settled["h"] == pytest.approx(route.cost)
    assert route.trace.preparation_bytes == router.prepare("astar-ch").size_bytes


@pytest.mark.parametrize("algorithm", ["dijkstra", "astar", "alt"])
def test_both_ways_changes_the_search_and_not_the_route(helsinki, algorithm):
    points = awkward_points(helsinki)[:22]
    costs = helsinki.route_many(points, points[::-1])["cost"].dropna()
    for both_ways in (True, False):
        for row, cost in costs.items():
            route = helsinki.route(points[row], points[-1 - row], algorithm, both_ways=both_ways)
            assert (route.cost, route.algorithm) == (cost, algorithm)
        trace = helsinki.route(*TRIP, algorithm, both_ways=both_ways, trace=True).trace
        assert set(trace.rows["side"]) == ({0, 1} if both_ways else {0})
    default = helsinki.route(*TRIP, algorithm, trace=True).trace
    assert default.both_ways == (algorithm == "alt")


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"algorithm": "ch", "both_ways": False}, "not of 'ch'"),
        ({"algorithm": "weighted", "both_ways": True, "bound_weight": 3}, "not of 'weighted'"),
        ({"both_ways": "no"}, "both_ways"),
        ({"both_ways": True, "bound": lambda *_: 0}, "only to the target"),
    ],
)
def test_both_ways_is_refused_where_it_does_not_apply(helsinki, keywords, cause):
    with pytest.raises(InputError, match=cause):
        helsinki.route(*TRIP, **keywords)


def labelled_graph(nodes):
    """A router on a random graph of these nodes, and the costs between them by NetworkX."""
    rng, graph = np.random.default_rng(0), nx.cycle_graph(nodes, nx.MultiDiGraph)
    graph.add_edges_from((nodes[a], nodes[b]) for a, b in rng.integers(len(nodes), size=(60, 2)))
    for _, _, attributes in graph.edges(data=True):
        attributes["length"] = int(rng.integers(1, 100))
    router = Router.from_networkx(graph, "length")
    router.prepare("hub")
    return router, dict(nx.all_pairs_dijkstra_path_length(graph, weight="length"))


@pytest.mark.parametrize("nodes", [range(40), range(-20, 20), [f"n{node}" for node in range(40)]])
def test_far_more_trips_than_nodes_keep_their_order(nodes):
    router, costs = labelled_graph(nodes)
    origins, targets = np.random.default_rng(1).choice(nodes, (2, 5000)).tolist()
    trips = router.route_many(list(map(Node, origins)), list(map(Node, targets)))
    expected = [costs[origin][target] for origin, target in zip(origins, targets, strict=True)]
    assert trips["cost"].tolist() == trips["distance_m"].tolist() == expected


@pytest.mark.parametrize("stranger", [Node(1.5), Node("1"), Node(2**64 - 1), Node(2**70), None])
def test_a_long_list_of_nodes_fails_only_where_it_has_something_else(stranger):
    router, _ = labelled_graph(range(-1, 39))
    statuses = router.route_many([*[Node(1)] * 1500, stranger], Node(2))["status"]
    assert statuses.tolist() == ["ok"] * 1500 + ["bad_input"]


def test_a_table_of_one_node_serves_every_trip():
    router, costs = labelled_graph(range(40))
    one, many = pd.DataFrame({"node": [7]}), pd.DataFrame({"node": range(40)})
    assert router.route_many(one, many)["cost"].tolist() == [costs[7][node] for node in range(40)]
    assert router.route_many(many, one)["cost"].tolist() == [costs[node][7] for node in range(40)]
