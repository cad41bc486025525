"""Searches on a junction graph beside NetworkX and SciPy, and loading beside OSMnx.

python -m benchmarks.graphs FILE
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import osmium
from scipy.sparse import csgraph

from benchmarks.common import copy_for_peers, run_python, show, side_by_side
from routing import Node, Router

TRIPS, SLOW_TRIPS = 500, 100


def searches(graph: nx.MultiDiGraph, pairs: np.ndarray) -> None:
    router = Router.from_networkx(graph, weight="travel_time")
    router.prepare("alt")
    simple = nx.DiGraph()  # NetworkX is quicker without parallel edges, and SciPy would add them up
    by_weight = sorted(graph.edges(data="travel_time"), key=lambda edge: -edge[2])
    simple.add_weighted_edges_from(by_weight)
    matrix, row = nx.to_scipy_sparse_array(simple), {node: i for i, node in enumerate(simple)}
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)

    def ours(algorithm: str, source: int, target: int) -> float:
        return router.route(Node(source), Node(target), algorithm).cost

    for source, target in pairs[:10].tolist():
        expected = nx.dijkstra_path_length(simple, source, target)
        assert abs(ours("alt", source, target) - expected) < 1e-6

    jobs = {name: partial(ours, name) for name in ("dijkstra", "astar", "alt")}
    jobs["scipy"] = lambda s, _: csgraph.dijkstra(matrix, indices=row[s], return_predecessors=True)
    times = side_by_side(jobs, pairs[:TRIPS].tolist())
    slow_jobs = {"dijkstra": jobs["dijkstra"], "networkx": partial(nx.dijkstra_path, simple)}
    slow = side_by_side(slow_jobs, pairs[:SLOW_TRIPS].tolist())
    show("Dijkstra", slow["dijkstra"], "networkx.dijkstra_path", slow["networkx"])
    show("Dijkstra", times["dijkstra"], "scipy csgraph.dijkstra", times["scipy"])
    show("A*", times["astar"], "our Dijkstra", times["dijkstra"])
    show("ALT", times["alt"], "our Dijkstra", times["dijkstra"])


def loading(source: Path) -> None:
    """Whole processes. OSMnx gets a file with only the roads that we keep, to spare it the rest."""
    with tempfile.TemporaryDirectory() as folder:
        roads = Path(folder, "roads.osm.pbf")
        copy_for_peers(source, copy := Path(folder, "all.osm.pbf"))
        wanted = set(Router.from_file(copy).network.ways.ids.tolist())
        with osmium.BackReferenceWriter(roads, copy, remove_tags=False) as writer:
            for way in osmium.FileProcessor(copy, osmium.osm.WAY):
                if way.id in wanted:
                    writer.add(way)
        peer_s, peer_mb = run_python(
            f"import osmnx.graph; osmnx.graph.graph_from_pbf({str(roads)!r})"
        )
    code = f"import routing; routing.Router.from_file({str(source)!r})"
    ours_s, ours_mb = sorted(run_python(code, cold=True) for _ in range(3))[1]
    show("Loading for cars, whole process", ours_s, "osmnx.graph_from_pbf", peer_s)
    print(f"  peak memory: {ours_mb:.0f} MB against {peer_mb:.0f} MB ({ours_mb / peer_mb:.2f})")


def main(source: Path) -> None:
    router = Router.from_file(source)
    graph = router.to_networkx()
    connected = sorted(max(nx.strongly_connected_components(graph), key=len))
    pairs = np.random.default_rng(0).choice(connected, (TRIPS, 2))
    print(f"{source.name}: {len(graph):,} junctions")
    searches(graph, pairs)
    loading(source)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
