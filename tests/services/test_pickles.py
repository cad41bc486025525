"""Results travel between processes with their own data, and without the network."""

import pickle

import networkx as nx
import pytest

from routing import Node, Router

STOPS = ["Unioninkatu 34", "Fredrikinkatu 32", (60.17368023, 24.94010118), (0, 0)]


@pytest.fixture(scope="module")
def router():
    return Router.sample("foot")


def sent(result, router, share):
    data = pickle.dumps(result)
    assert len(data) < share * len(pickle.dumps(router.network))
    return pickle.loads(pickle.dumps(pickle.loads(data)))


def test_a_route(router):
    route = router.route(*STOPS[:2], via=[STOPS[2]])
    copy = sent(route, router, 0.06)
    assert copy.to_dict() == route.to_dict()
    assert (copy.nodes, copy.legs, copy.geometry) == (route.nodes, route.legs, route.geometry)
    assert "Fredrikinkatu" in copy.map().get_root().render()


def test_a_traced_route(router):
    route = router.route(*STOPS[:2], "alt", trace=True)
    assert sent(route, router, 0.3).explored.equals(route.explored)


def test_a_route_between_any_nodes():
    router = Router.from_networkx(nx.grid_2d_graph(30, 30))
    for target in ((2, 0), (0, 0)):
        route = router.route(Node((0, 0)), Node(target))
        assert sent(route, router, 0.05).nodes == route.nodes


def test_a_matrix(router):
    matrix = router.matrix(STOPS)
    copy = sent(matrix, router, 0.02)
    assert copy.to_frame().equals(matrix.to_frame())
    assert [copy.origin(row) for row in range(3)] == [matrix.origin(row) for row in range(3)]


def test_an_isochrone(router):
    reach = router.isochrone(STOPS[0], [1, 2])
    copy = sent(reach, router, 0.06)
    assert copy.polygons.equals(reach.polygons)
    assert copy.edges.equals(reach.edges)
