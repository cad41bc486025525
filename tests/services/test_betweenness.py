"""Edge betweenness, against NetworkX, igraph and the listing of every legal path."""

import json
import math
import random
from collections import Counter, defaultdict
from concurrent.futures import CancelledError
from itertools import pairwise
from threading import Event

import igraph
import networkx as nx
import numpy as np
import pytest

from routing import InputError, Node, Router
from routing.services.betweenness import service
from routing.support.cancellation import run_cancellable
from tests.support.drawings import Drawing
from tests.support.random_towns import Town


def by_ends(table):
    return table.groupby(["u", "v"])["betweenness"].sum().to_dict()


def assert_equals_igraph(graph):
    table = Router.from_networkx(graph, weight="weight").betweenness()
    edges = list(graph.edges(data="weight"))
    peer = igraph.Graph(len(graph), [edge[:2] for edge in edges], directed=True)
    values = peer.edge_betweenness(weights=[edge[2] for edge in edges])
    expected = sorted((*edge, value) for edge, value in zip(edges, values, strict=True))
    actual = table.round({"cost": 6}).sort_values(["u", "v", "cost"])
    assert actual[["u", "v", "cost", "betweenness"]].to_numpy() == pytest.approx(np.array(expected))


def grid(side, weights, seed=0):
    graph = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side)).to_directed()
    rng = random.Random(seed)
    nx.set_edge_attributes(graph, {edge: rng.choice(weights) for edge in graph.edges}, "weight")
    return graph


@pytest.mark.parametrize(
    ("side", "weights"), [(9, [1]), (12, [1, 2, 10**12])], ids=["equal", "some huge"]
)
def test_ties_on_a_grid_are_shared_as_networkx_shares_them(side, weights):
    graph = grid(side, weights)
    expected = nx.edge_betweenness_centrality(graph, normalized=False, weight="weight")
    assert by_ends(Router.from_networkx(graph).betweenness()) == pytest.approx(expected)


@pytest.mark.parametrize("weights", [[1, 2, 3], [0.1, 0.2, 0.3], list(range(100, 900))])
def test_a_grid_of_many_batches_equals_igraph(weights):
    assert_equals_igraph(grid(22, weights))


@pytest.mark.parametrize("seed", range(12))
def test_parallel_edges_loops_and_separate_parts_equal_igraph(seed):
    rng, graph = random.Random(seed), nx.MultiDiGraph()
    graph.add_nodes_from(range(size := rng.choice([2, 9, 40, 150])))
    for _ in range(rng.randint(size, 3 * size)):
        tail = rng.randrange(size)
        graph.add_edge(tail, (tail + rng.randint(-4, 4)) % size, weight=rng.randint(1, 3))
    assert_equals_igraph(graph)


def test_each_direction_of_an_undirected_edge_has_that_edges_value():
    graph = grid(5, [1]).to_undirected()
    actual = by_ends(Router.from_networkx(graph).betweenness())
    for (u, v), value in nx.edge_betweenness_centrality(graph, normalized=False).items():
        assert (actual[u, v], actual[v, u]) == pytest.approx((value, value))


def shared_equally(paths_by_pair):
    """By edge, its betweenness, given each pair's paths as pairs of a cost and the nodes."""
    totals = Counter()
    for paths in paths_by_pair.values():
        least = min(cost for cost, _ in paths)
        best = [nodes for cost, nodes in paths if cost == least]
        for nodes in best:
            for edge in pairwise(nodes):
                totals[edge] += 1 / len(best)
    return totals


@pytest.mark.parametrize("seed", range(4))
def test_edges_of_no_cost_tie_with_others_unless_they_form_a_cycle(seed):
    graph = grid(3, [0, 1, 1], seed)
    free = nx.DiGraph([(u, v) for u, v, weight in graph.edges(data="weight") if not weight])
    on_cycles = {edge for cycle in nx.simple_cycles(free) for edge in pairwise([*cycle, cycle[0]])}
    expected = shared_equally(
        {
            (origin, target): [
                ((nx.path_weight(graph, path, "weight"), len(on_cycles & {*pairwise(path)})), path)
                for path in nx.all_simple_paths(graph, origin, target)
            ]
            for origin in graph
            for target in graph
            if origin != target
        }
    )
    table = Router.from_networkx(graph).betweenness()
    assert by_ends(table) == pytest.approx({edge: expected[edge] for edge in graph.edges})
    assert any("cycles of no cost" in text for text in table.notices) == bool(on_cycles)


@pytest.mark.parametrize("seed", range(6))
def test_turn_restrictions_and_closures_equal_a_listing_of_the_legal_paths(seed, tmp_path):
    town = Town(random.Random(seed))
    router = town.drawing.router(tmp_path, metric="distance")
    router = router.with_changes(cost=router.edges()["cost"] * 0 + 100)
    closed = sorted(town.streets)[seed] if seed % 2 else ""
    table = router.betweenness(close=[town.drawing.way_id(closed)] if closed else None)

    paths_by_pair = defaultdict(list)
    for origin in town.nodes:
        # A breadth-first search keeps every path that is among the first to reach its state.
        paths, seen = [origin], set()
        while paths:
            paths = [
                path + state[-1]
                for path in paths
                for state in town.moves(path[-4:])
                if state not in seen and sorted(state[-2:]) != list(closed)
            ]
            seen |= {path[-4:] for path in paths}
            for path in paths:
                if path[-1] != origin:
                    paths_by_pair[origin, path[-1]].append((len(path), list(map(ord, path))))
    used = {edge: value for edge, value in by_ends(table).items() if value}
    assert used == pytest.approx(dict(shared_equally(paths_by_pair)))


@pytest.mark.parametrize("profile", ["car", "foot"])
def test_without_ties_it_equals_the_flows_between_all_junctions(profile, tmp_path):
    drawing = Drawing(
        "a----b------c--g\n\n\nd--e-------f",
        {
            "ab": "",
            "bc": "access=private",
            "cg": "",
            "ad": "",
            "de": "",
            "ef": "",
            "fc": "",
            "be": "",
        },
        nodes={"e": "highway=traffic_signals"},
    )
    router = drawing.router(tmp_path, profile)
    flows = router.flows([Node(ord(letter)) for letter in "abcdefg"])
    table = router.betweenness()
    assert table["betweenness"].to_dict() == pytest.approx(flows["flow"].to_dict())
    assert table.drop(columns="betweenness").to_frame().equals(router.edges())


def test_a_sample_is_scaled_seeded_and_named():
    router = Router.from_networkx(grid(20, [1, 2, 3]))
    exact, estimate = router.betweenness(), router.betweenness(sample=100, seed=1)
    assert estimate["betweenness"].sum() == pytest.approx(exact["betweenness"].sum(), rel=0.05)
    assert estimate["betweenness"].corr(exact["betweenness"]) > 0.9
    assert estimate.equals(router.betweenness(sample=100, seed=1))
    assert not estimate.equals(router.betweenness(sample=100, seed=2))
    assert "100 of the 400 junctions (seed 1)" in estimate.notices[0]
    whole = router.betweenness(sample=5000)
    assert (whole.equals(exact), whole.notices) == (True, [])


@pytest.mark.parametrize(
    "keywords", [{"sample": 0}, {"sample": 0.5}, {"seed": 3}, {"sample": 2, "seed": -1}]
)
def test_bad_samples_are_refused(keywords):
    with pytest.raises(InputError, match=r"sample|seed"):
        Router.from_networkx(grid(3, [1])).betweenness(**keywords)


def test_past_the_limit_it_offers_a_sample(monkeypatch):
    monkeypatch.setattr(service, "MAX_PAIRS", 50)
    router = Router.from_networkx(grid(3, [1]))
    with pytest.raises(InputError, match="sample of at most 5"):
        router.betweenness()
    assert len(router.betweenness(sample=5)) == 24


def test_more_ties_than_a_float_can_count_are_refused():
    graph = nx.MultiDiGraph()
    for node in range(math.ceil(309 / math.log10(4))):
        graph.add_edges_from([(node, node + 1)] * 4, weight=1)
    with pytest.raises(InputError, match="too many to count"):
        Router.from_networkx(graph).betweenness()


def test_it_stops_when_it_is_abandoned():
    abandoned = Event()
    abandoned.set()
    with pytest.raises(CancelledError):
        run_cancellable(abandoned, Router.from_networkx(grid(3, [1])).betweenness)


def test_the_command_writes_a_table_and_a_map_that_name_the_sample(run, tmp_path):
    outcome = run("betweenness", "--sample", 50, "--json", "--map", "map.html")
    answer, expected = json.loads(outcome.out), Router.sample().betweenness(sample=50)
    values = [row["betweenness"] for row in answer["rows"]]
    assert values == pytest.approx(expected["betweenness"].tolist(), abs=1e-3)
    assert answer["notices"] == expected.notices
    assert outcome.err.count("is an estimate") == 1
    assert "is an estimate" in (tmp_path / "map.html").read_text()
