"""What results carry of a DIMACS or TNTP file, or of a table of lines: notices and columns."""

import pickle

import pytest

from routing import InputError, Node, Router
from tests.support.graph_files import write_dimacs, write_tntp
from tests.support.street_lines import block

ENDS = Node(1), Node(3)
LINKS = [(1, 2, 700, 2, 5, 0.15, 4), (2, 3, 800, 3, 6, 0.15, 4), (3, 2, 900, 3, 7, 0.15, 4)]
HEADER = "Tail\tHead\tCapacity\tLength (miles)\tFree Flow Time (min)\tB\tPower"


@pytest.fixture
def town(tmp_path):
    return Router.from_file(write_tntp(tmp_path / "Town_net.tntp", 3, LINKS, header=HEADER))


def test_results_say_what_is_unknown_until_speeds_are_set(tmp_path):
    positions = [(9_520_000 + 1000 * step, 47_140_000) for step in range(3)]
    path = write_dimacs(tmp_path / "town.gr", 3, [(1, 2, 5), (2, 3, 5)], positions)
    Router.from_file(path).save(tmp_path / "saved.routing")
    router = Router.from_file(tmp_path / "saved.routing")
    for each, lacks_durations in ((router, True), (router.with_changes(speed_kph=50), False)):
        route = each.route(*ENDS)
        for result in (route, pickle.loads(pickle.dumps(route)), each.matrix(ENDS)):
            text = " ".join(result.notices)
            assert "straight lines" in text
            assert ("durations are unknown" in text) == lacks_durations


def test_results_name_the_unit_of_cost_until_costs_are_set(town):
    expected = "Costs are the free-flow times of Town_net.tntp, in min."
    assert town.route(*ENDS).notices == [expected]
    assert expected in town.flows([Node(1)], [Node(3)]).notices
    assert town.with_changes(cost=1).route(*ENDS).notices == []


def test_a_route_has_the_columns_of_its_links(town):
    route = town.route(Node(3), Node(2))
    for each in (route, pickle.loads(pickle.dumps(route))):
        assert each.edges[["capacity", "free_flow_time"]].to_numpy().tolist() == [[900, 7]]


def test_a_graph_gets_the_columns_that_are_asked_for(town):
    capacities = town.to_networkx(tags=["capacity"]).edges(data="capacity")
    assert sorted(capacities) == [link[:3] for link in LINKS]
    router = Router.from_lines(block(WARD=["a", "b", "c", None]))
    graph = router.to_networkx(tags=["feature", "WARD"])
    wards = {data["feature"]: data.get("WARD") for *_, data in graph.edges(data=True)}
    assert wards == {0: "a", 1: "b", 2: "c", 3: None}
    with pytest.raises(InputError, match=r"no column 'ward'.*'WARD'"):
        router.to_networkx(tags=["ward"])
