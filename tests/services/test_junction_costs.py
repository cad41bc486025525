"""`costs_from` and `costs_to`, and the sweeps behind them and behind wide matrices."""

import json
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node, NoRouteError, OffNetworkError, Router
from routing.search import phast
from routing.services.junction_costs import one_sweep
from routing.trips.many_to_many import sweep_search
from tests.support.drawings import STEADY_CAR
from tests.support.points import awkward_points
from tests.support.searchers import force_searchers
from tests.support.timed_bans import NOON, timed_grid

FIGURES = ["cost", "distance_m", "duration_s"]
START = "Unioninkatu 34"


@pytest.mark.parametrize("searcher", ["sweeps", "trees"])
@pytest.mark.parametrize("seed", range(4))
def test_costs_are_those_of_networkx(monkeypatch, searcher, seed):
    force_searchers(monkeypatch, searcher)
    rng, graph = random.Random(seed), nx.MultiDiGraph()
    graph.add_nodes_from(f"n{node}" for node in range(50))
    for _ in range(110):
        graph.add_edge(*rng.choices(list(graph), k=2), weight=rng.randint(0, 5))
    if seed % 2:  # With coordinates the hierarchy is a customizable one.
        graph.graph["crs"] = "epsg:4326"
        for node in graph:
            graph.add_node(node, x=9 + rng.random() / 10, y=47 + rng.random() / 10)
    router = Router.from_networkx(graph, "weight")
    for node in rng.sample(list(graph), 5):
        for costs, oriented in ((router.costs_from, graph), (router.costs_to, graph.reverse())):
            table = costs(Node(node))
            assert sorted(table.index) == sorted(graph)
            expected = nx.single_source_dijkstra_path_length(oriented, node)
            assert table["cost"].dropna().to_dict() == expected


@pytest.mark.sampled(every=2)
@pytest.mark.parametrize("profile", ["car", "foot"])
def test_each_row_is_the_route_to_that_node(profile):
    router = Router.sample(profile).with_changes(close="Kaivokatu")
    router.prepare("ch")
    for point in awkward_points(router)[18:-1]:
        for direction in ("from", "to"):
            try:
                costs = getattr(router, f"costs_{direction}")(point)
            except NoRouteError:
                assert router.route_many(point, START)["status"].item() == "no_route"
                continue
            nodes = [Node(node) for node in costs.index]
            trips = router.route_many(*((point, nodes) if direction == "from" else (nodes, point)))
            np.testing.assert_array_equal(costs["cost"], trips["cost"])
            # Equally quick routes may differ in length.
            assert np.isclose(costs[FIGURES], trips[FIGURES], equal_nan=True).mean() > 0.999


def test_a_sweep_in_many_chunks_and_parts_gives_the_costs_of_trees(monkeypatch):
    monkeypatch.setattr(phast, "_STATES_PER_CHUNK", 50)
    monkeypatch.setattr(one_sweep, "_MIN_JUNCTIONS_PER_THREAD", 100)
    monkeypatch.setattr(one_sweep, "core_count", lambda: 2)
    unprepared, prepared = (Router.sample("foot").with_changes(close="Kaivokatu") for _ in range(2))
    prepared.prepare("ch")
    force_searchers(monkeypatch, "trees")
    for query in (Router.costs_from, Router.costs_to):
        for place in (START, (60.1712, 24.9441)):  # The second sweep reuses the first one's memory.
            table, expected = query(prepared, place), query(unprepared, place)
            assert len(table) > 2 * one_sweep._JUNCTIONS_PER_BATCH
            assert table["cost"].equals(expected["cost"])
            # Equally quick routes may differ in length.
            assert np.isclose(table, expected, equal_nan=True).mean() > 0.99


def test_costs_obey_a_ban_that_begins_on_the_way(tmp_path):
    drawing = timed_grid(random.Random(3))[0]
    router, departure = drawing.router(tmp_path, STEADY_CAR), NOON - pd.Timedelta(seconds=40)
    router.prepare("ch")
    costs = router.costs_from(drawing["a"], depart_at=departure)
    nodes = [Node(node) for node in costs.index]
    trips = router.route_many(drawing["a"], nodes, depart_at=departure)
    np.testing.assert_array_equal(costs["cost"], trips["cost"])
    assert not costs["cost"].equals(router.costs_from(drawing["a"])["cost"])


@pytest.mark.parametrize("has_room_for_lanes", [True, False])
@pytest.mark.parametrize("is_tall", [True, False])
def test_a_matrix_by_sweeps_is_that_by_trees(monkeypatch, has_room_for_lanes, is_tall):
    router = Router.sample("foot")
    points = awkward_points(router)
    sides = (points, points[15:]) if is_tall else (points[15:], points)
    with monkeypatch.context() as patch:
        force_searchers(patch, "trees")
        expected = router.matrix(*sides).to_frame()
    force_searchers(monkeypatch, "sweeps")
    if not has_room_for_lanes:
        monkeypatch.setattr(sweep_search, "_MAX_CELLS", 0)
    pd.testing.assert_frame_equal(router.matrix(*sides).to_frame(), expected)
    blocks = pd.concat([block.to_frame() for block in router.matrix_blocks(*sides)])
    pd.testing.assert_frame_equal(blocks.reset_index(drop=True), expected)


def test_one_origin_may_have_more_targets_than_buckets_could_hold():
    router = Router.from_networkx(nx.path_graph(50))
    targets = [Node(node) for node in range(50)] * 4100
    assert router.matrix([Node(0)], targets).cost[0].tolist() == list(range(50)) * 4100


def test_the_result_tells_of_unreached_junctions_and_can_be_saved(tmp_path):
    costs = Router.sample().costs_from(START)
    unreached = costs["cost"].isna().sum()
    assert f"Junctions without a route: {unreached} of {len(costs):,}." in costs.notices
    near = costs[costs["duration_s"] < 30]
    near.save(tmp_path / "near.geojson")
    features = json.loads((tmp_path / "near.geojson").read_text())["features"]
    assert [feature["properties"]["node"] for feature in features] == near.index.tolist()
    end = Router.sample().route(START, Node(near.index[0])).coordinates[-1]
    assert features[0]["geometry"]["coordinates"] == pytest.approx(end[::-1])
    with pytest.raises(InputError, match="Keep its index"):
        near.reset_index().map()


@pytest.mark.slow
def test_the_map_names_its_place_and_counts_junctions():
    costs = Router.sample().costs_from("Unioninkatu 34")
    page = costs.map().get_root().render()
    assert "Time from Unioninkatu 34" in page
    assert f"{len(costs):,} junctions" in page


def test_renaming_one_result_leaves_the_next_alone():
    router = Router.sample()
    first = router.costs_from(START)
    first.index.name, first.columns.name = "junction", "figure"
    first.iloc[:] = 0
    second = router.costs_from(START)
    assert (second.index.name, second.columns.name) == ("node", None)
    assert second["cost"].max() > 0


def test_a_location_without_any_trip_is_refused():
    router = Router.sample()
    with pytest.raises(OffNetworkError):
        router.costs_from((0, 0))
    with pytest.raises(NoRouteError, match="lies on a road that is closed"):
        router.costs_to(START, close="Unioninkatu")


def test_the_commands_write_what_python_gives(run):
    for direction in ("from", "to"):
        costs = getattr(Router.sample(), f"costs_{direction}")(START)
        outcome = run(f"costs-{direction}", START, "--map", "costs.html", "--output", "costs.csv")
        written = pd.read_csv("costs.csv", index_col="node")
        pd.testing.assert_frame_equal(written, costs.to_frame(), atol=0.001)
        assert all(notice in outcome.err for notice in costs.notices)
