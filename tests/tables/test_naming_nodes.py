"""Nodes as text: in Python, on the command line and in tables."""

import json

import networkx as nx
import pandas as pd
import pytest

from routing import AddressNotFoundError, InputError, Node, Router
from tests.support.graph_files import write_dimacs


@pytest.fixture
def ring(tmp_path):
    return write_dimacs(tmp_path / "ring.gr", 3, [(1, 2, 7), (2, 3, 5), (3, 1, 1)])


@pytest.mark.parametrize("text", ["node 3", "Node:3", "node/3", " 3 "])
def test_text_names_a_node(ring, text):
    assert Router.from_file(ring).route("1", text).nodes == [1, 2, 3]


def test_a_node_that_does_not_exist_is_named(ring):
    with pytest.raises(InputError, match="no node 4 among"):
        Router.from_file(ring).route("1", "4")


def test_text_names_the_nodes_of_any_graph():
    router = Router.from_networkx(nx.path_graph(["mill", "7", (0, 1)]))
    assert router.route("mill", "node (0, 1)", via=["7"]).nodes == ["mill", "7", (0, 1)]


def test_where_there_are_addresses_a_bare_number_is_no_node():
    router = Router.sample()
    first, *_, last = router.route("Unioninkatu 34", "Fredrikinkatu 32").nodes
    route = router.route(f"node {first}", f"node {last}")
    assert route.cost == router.route(Node(first), Node(last)).cost
    assert router.route_many(pd.DataFrame({"from_node": [str(first)], "to_node": [float(last)]}))[
        "cost"
    ].tolist() == [route.cost]
    place = router.geocode(f"node {first}")
    assert (place.lat, place.lon) == tuple(route.coordinates[0])
    with pytest.raises(AddressNotFoundError):
        router.geocode(str(first))


@pytest.mark.parametrize("ids", [[1, 3], [1.0, 3.0], ["1", "node 3"], [Node(1), Node(3)]])
@pytest.mark.parametrize("others", [{}, {"name": ["Mill", "Ford"]}])
def test_a_column_of_nodes(ring, ids, others):
    table = pd.DataFrame(others | {"Node ID": ids})
    assert Router.from_file(ring).matrix(table).cost.tolist() == [[0, 12], [1, 0]]


def test_the_command_routes_between_nodes_without_coordinates(run, ring):
    assert json.loads(run("route", "1", "node 3", "--osm", ring, "--json").out)["cost"] == 12
    lines = run("route", "1", "3", "--network", ring).out.splitlines()
    assert {"Cost      12 (weight)", "Nodes: 1, 2, 3"} <= set(lines)


@pytest.mark.parametrize("header", ["from,to", "from_node,to_node"])
def test_a_table_of_trips_between_nodes(run, ring, tmp_path, header):
    (tmp_path / "trips.csv").write_text(f"{header}\n1,3\n3,2\n1,9\n")
    outcome = run("batch", "trips.csv", "--network", ring)
    assert outcome.column("cost") == ["12", "8", ""]
    assert "no node 9" in outcome.column("reason")[2]
    assert Router.from_file(ring).route_many(tmp_path / "trips.csv")["cost"].tolist()[:2] == [12, 8]


def test_the_matrix_command_takes_a_table_of_nodes(run, ring, tmp_path):
    (tmp_path / "nodes.csv").write_text("node\n1\n3\n")
    assert run("matrix", "nodes.csv", "--network", ring).column("cost") == ["0", "12", "1", "0"]


@pytest.mark.parametrize("cell_type", [int, str])
@pytest.mark.parametrize("key_type", [int, str])
def test_a_column_of_numbers_names_nodes_whether_or_not_they_are_text(cell_type, key_type):
    graph = nx.relabel_nodes(nx.path_graph(30), key_type)
    router = Router.from_networkx(graph)
    router.prepare("hub")
    table = pd.DataFrame({"from_node": [0, 29, 7], "to_node": [5, 2, 7]}).astype(cell_type)
    assert router.route_many(table)["cost"].tolist() == [5, 27, 0]
    table.loc[1, "to_node"] = cell_type(30)
    trips = router.route_many(table)
    assert trips["cost"].dropna().tolist() == [5, 0]
    assert "no node 30 among" in trips["reason"][1]


def test_a_node_with_leading_zeros_is_not_its_number():
    router = Router.from_networkx(nx.path_graph(["007", "1", "7"]))
    trips = router.route_many(pd.DataFrame({"from_node": ["007"], "to_node": ["7"]}))
    assert trips["cost"].tolist() == [2]
