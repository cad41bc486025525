"""What a trace records of hierarchies, landmarks and preprocessing."""

import pickle

import networkx as nx
import numpy as np
import pytest

import routing
from routing.maps import scenes

TRIP = "Unioninkatu 34", "Fredrikinkatu 32"


def test_a_traced_route_does_not_depend_on_what_is_prepared(build_town, monkeypatch, tmp_path):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path))  # Other tests prepare the same town.
    town = build_town()
    before = town.route("auto")
    town.router.prepare("ch")
    after = town.route("auto")
    assert (after.algorithm, after.stats.settled) == ("astar", before.stats.settled)
    assert town.route("auto", trace=False).algorithm == "ch"


@pytest.mark.parametrize("algorithm", ["ch", "cch"])
def test_an_upward_search_only_rises_and_its_path_lies_on_the_route(algorithm):
    route = routing.Router.sample().route(*TRIP, algorithm, via=["Kaivokatu 1"], trace=True)
    search = route.trace.hierarchy
    children = search.states[search.states["parent"] >= 0]
    parents = search.states[children["parent"]]
    assert (parents["rank"] < children["rank"]).all()
    assert (parents[["leg", "side"]] == children[["leg", "side"]]).all()
    assert (children["opened"] == parents["settled"] + 1).all()

    path = search.states[search.states["on_path"]]
    assert np.abs(path["point"][:, None] - route.coordinates).sum(axis=2).min(axis=1).max() < 1e-6
    for number, leg in enumerate(route.legs):
        leg_path = path[path["leg"] == number]
        up, down = (
            max(leg_path[leg_path["side"] == side], key=lambda row: row["rank"]) for side in (0, 1)
        )
        if up["rank"] == down["rank"]:
            assert up["g"] + down["g"] == pytest.approx(leg.cost)
        else:
            assert min(up["rank"], down["rank"]) >= search.state_count - search.core_size
            assert up["g"] + down["g"] <= leg.cost


def test_an_upward_search_costs_what_its_path_does_without_the_walk_to_the_road():
    router = routing.Router.sample("foot")
    search = router.route(*TRIP, "ch", trace=True).trace.hierarchy
    on_roads = router.route(*TRIP, connectors=False).cost
    assert search.leg_costs == [pytest.approx(on_roads)]
    assert on_roads < router.route(*TRIP).cost


def test_the_landmark_of_a_row_gives_its_bound():
    graph = nx.grid_2d_graph(12, 12)
    for (row, column), data in graph.nodes(data=True):
        data.update(y=row / 1000, x=column / 1000)
    router = routing.Router.from_networkx(graph)
    router.prepare("alt", landmarks=3, strategy="farthest")
    ends = (3, 2), (8, 10)
    route = router.route(*map(routing.Node, ends), "alt", trace=True)
    landmarks, heads = np.rint(1000 * route.trace.landmarks), route.network.edges.head
    assert set(route.trace.rows["side"]) == {0, 1}
    for row, edge in zip(route.trace.rows, route.trace.stretches["edge"], strict=True):
        here = np.rint(route.network.junctions.points_e7[heads[edge ^ row["side"]]] / 1e4)
        to_here, to_end = (
            np.abs(landmarks[row["landmark"]] - place).sum()
            for place in (here, ends[1 - row["side"]])
        )
        assert row["h"] == (abs(to_here - to_end) if row["landmark"] >= 0 else 0)


def test_a_trace_knows_what_its_preprocessing_cost(town):
    preparation = town.router.prepare("ch")
    route = pickle.loads(pickle.dumps(town.route("ch")))
    search = scenes.route_scene(route)["search"]
    assert search["preparation_s"] == preparation.time_s
    assert search["preparation_bytes"] == preparation.size_bytes
    assert town.route("astar").trace.preparation_bytes == 0
