"""What results carry of a DIMACS or TNTP file, or of a table of lines: notices and columns."""

import pickle

import pytest

from routing import InputError, Node, Router
from tests.support.graph_files import write_tntp
from tests.support.street_lines import block

LINKS = [(1, 2, 700, 2, 5, 0.15, 4), (2, 3, 800, 3, 6, 0.15, 4), (3, 2, 900, 3, 7, 0.15, 4)]
HEADER = "Tail\tHead\tCapacity\tLength (miles)\tFree Flow Time (min)\tB\tPower"


@pytest.fixture
def town(tmp_path):
    return Router.from_file(write_tntp(tmp_path / "Town_net.tntp", 3, LINKS, header=HEADER))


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
