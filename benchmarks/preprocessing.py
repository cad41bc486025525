"""What the hierarchy, hub labels and sweeps buy, beside OSRM, pandana and SciPy.

python -m benchmarks.preprocessing FILE [routes] [tables] [pairs] [trees]
"""

import contextlib
import sys
from functools import cache, partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from scipy.sparse import csgraph, csr_array

from benchmarks.common import (
    median_s,
    osrm_dataset,
    random_points,
    random_trips,
    show,
    side_by_side,
)
from routing import Node, Router
from routing.network.weights import search_graphs

TRIPS, TABLE_SIDE, NODE_PAIRS, TREES = 5000, 1000, 200_000, 60


def routes(source: Path) -> None:
    import osrm

    router, peer = _roads(source), _osrm(source)

    def ours(algorithm, origin, target):
        route = router.route(origin, target, algorithm)
        return route.distance_m, route.duration_s, route.coordinates

    def theirs(origin, target):
        asked = osrm.RouteParameters(coordinates=[origin[::-1], target[::-1]], overview="full")
        try:
            route = peer.Route(asked)["routes"][0]
        except RuntimeError:  # no route
            return None
        return route["distance"], route["duration"], route["geometry"]

    trips = random_trips(router, TRIPS)
    for algorithm in _in_turn(router):
        times = side_by_side({"ours": partial(ours, algorithm), "osrm": theirs}, trips)
        show(f"Route with full geometry, {algorithm}", times["ours"], "OSRM Route", times["osrm"])


def tables(source: Path) -> None:
    import osrm

    router, peer = _roads(source), _osrm(source)
    points = random_points(router, 2 * TABLE_SIDE, seed=1)
    asked = osrm.TableParameters(
        coordinates=[(lon, lat) for lat, lon in points.tolist()],
        sources=list(range(TABLE_SIDE)),
        destinations=list(range(TABLE_SIDE, 2 * TABLE_SIDE)),
        annotations=["duration", "distance"],
    )
    for algorithm in _in_turn(router):
        ours_s = median_s(lambda: router.matrix(points[:TABLE_SIDE], points[TABLE_SIDE:]))
        job = f"{TABLE_SIDE} x {TABLE_SIDE} with distances, {algorithm}"
        show(job, ours_s, "OSRM Table", median_s(lambda: peer.Table(asked)))


def pairs(source: Path) -> None:
    """On the junction graph, since pandana knows no turns."""
    import pandana

    graph = _junction_graph(source)
    router = Router.from_networkx(graph, weight="travel_time")
    connected = sorted(max(nx.strongly_connected_components(graph), key=len))
    ids = np.random.default_rng(0).choice(connected, (2, NODE_PAIRS))
    nodes = pd.DataFrame.from_dict(dict(graph.nodes(data=True)), orient="index")
    edges = pd.DataFrame(graph.edges(data="travel_time"), columns=["u", "v", "time"])
    with contextlib.redirect_stdout(None):
        peer = pandana.Network(nodes.x, nodes.y, edges.u, edges.v, edges[["time"]], twoway=False)
    ours = partial(router.route_many, *([Node(node) for node in row] for row in ids.tolist()))
    theirs = partial(peer.shortest_path_lengths, *ids)
    router.prepare("hub")
    assert np.allclose(ours()["cost"], theirs(), atol=0.5)  # pandana truncates to thousandths
    show(f"{NODE_PAIRS:,} node pairs, hub", median_s(ours), "pandana", median_s(theirs, 3))
    table = pd.DataFrame({"from_node": ids[0], "to_node": ids[1]})
    table_s = median_s(partial(router.route_many, table))
    show("The same from a table of ids", table_s, "pandana", median_s(theirs, 3))
    _show_preparation(router, "hub")


def trees(source: Path) -> None:
    """SciPy gets the very graph that we search, and finds only costs. We find distances too."""
    junction_router = Router.from_networkx(_junction_graph(source), weight="travel_time")
    for name, router in (("junction graph", junction_router), ("with turns", _roads(source))):
        router.prepare("ch")
        network = router.network
        graph = search_graphs(network, router._scenario.weights)[0]
        weights = graph.arc_weights() / router._scenario.weights.per_cost
        matrix = csr_array((weights, graph.head, graph.first_out), shape=(graph.size, graph.size))
        has_state = np.flatnonzero(np.diff(network.turns.first_state))
        junctions = np.random.default_rng(0).choice(has_state, TREES)
        nodes = map(Node, network.junctions.ids[junctions].tolist())
        cases = list(zip(nodes, network.turns.first_state[junctions], strict=True))
        jobs = {
            "ours": lambda node, _, router=router: router.costs_from(node),
            "scipy": lambda _, state, matrix=matrix: csgraph.dijkstra(matrix, indices=state),
        }
        times = side_by_side(jobs, cases)
        show(f"One to all, {name}", times["ours"], "scipy csgraph.dijkstra", times["scipy"])


def _in_turn(router: Router):
    for algorithm in ("ch", "hub"):
        router.prepare(algorithm)
        yield algorithm
        _show_preparation(router, algorithm)


def _show_preparation(router: Router, algorithm: str) -> None:
    preparation = router.prepared[algorithm]
    print(f"  {algorithm}: {preparation.time_s:.2f} s, {preparation.size_bytes / 1e6:.0f} MB")


def _roads(source: Path) -> Router:
    """A changed router keeps nothing in the cache, so it starts without hub labels."""
    return Router.from_file(source).with_changes()


@cache
def _junction_graph(source: Path) -> nx.MultiDiGraph:
    return Router.from_file(source).to_networkx()


@cache
def _osrm(source: Path):
    import osrm

    dataset = str(osrm_dataset(source))
    return osrm.OSRM(storage_config=dataset, use_shared_memory=False, algorithm="CH")


if __name__ == "__main__":
    print(Path(sys.argv[1]).name)
    jobs = {job.__name__: job for job in (routes, tables, pairs, trees)}
    for job_name in sys.argv[2:] or jobs:
        jobs[job_name](Path(sys.argv[1]))
