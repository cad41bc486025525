"""Loading a DIMACS graph of a million nodes, beside NetworkX building the same graph.

python -m benchmarks.dimacs [NODES]

The graph is a grid of streets with gaps, so that it has 2.5 arcs for each node, as the challenge's
road graphs do. Our time is for both files and an empty cache. NetworkX is handed the arcs as a
list, so its time includes neither reading nor coordinates.
"""

import math
import os
import sys
import tempfile
import time
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.common import median_s, run_python, show
from routing import Node, Router

SHARE_OF_STREETS = 0.625
BLOCK_MICRODEGREES = 1000


def write_grid(path: Path, node_count: int) -> np.ndarray:
    """Write a graph and its coordinates. Returns the arcs, as rows of tail, head and weight."""
    rng, side = np.random.default_rng(0), math.isqrt(node_count)
    nodes = np.arange(1, side * side + 1).reshape(side, side)
    across = np.column_stack([nodes[:, :-1].ravel(), nodes[:, 1:].ravel()])
    along = np.column_stack([nodes[:-1].ravel(), nodes[1:].ravel()])
    streets = np.vstack([across, along])
    streets = streets[rng.random(len(streets)) < SHARE_OF_STREETS]
    weights = rng.integers(1000, 3000, len(streets)).repeat(2)
    arcs = np.column_stack([np.hstack([streets, streets[:, ::-1]]).reshape(-1, 2), weights])
    np.savetxt(path, arcs, "a %d %d %d", header=f"p sp {nodes.size} {len(arcs)}", comments="")

    xy = np.indices(nodes.shape).reshape(2, -1).T * BLOCK_MICRODEGREES + (-100_000_000, 40_000_000)
    xy += rng.integers(0, BLOCK_MICRODEGREES // 2, xy.shape)
    positions, header = np.column_stack([nodes.ravel(), xy]), f"p aux sp co {nodes.size}"
    np.savetxt(path.with_suffix(".co"), positions, "v %d %d %d", header=header, comments="")
    return arcs


def load_without_cache(path: Path) -> Router:
    os.environ["ROUTING_CACHE_DIR"] = tempfile.mkdtemp(dir=path.parent)
    return Router.from_file(path)


def main(node_count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "grid.gr")
        arcs = write_grid(path, node_count)
        print(f"{math.isqrt(node_count) ** 2:,} nodes, {len(arcs):,} arcs")
        code = f"import routing; routing.Router.from_file({str(path)!r})"
        process_s, peak_mb = run_python(code, cold=True)
        ours_s = median_s(lambda: load_without_cache(path), runs=3)
        router = Router.from_file(path)

        graph, rows = nx.MultiDiGraph(), arcs.tolist()
        start = time.perf_counter()
        graph.add_weighted_edges_from(rows)
        peer_s = time.perf_counter() - start
        origin = rows[len(rows) // 4][0]
        target, cost = nx.single_source_dijkstra_path_length(graph, origin, 200_000).popitem()
        assert router.route(Node(origin), Node(target)).cost == cost
    show("Loading a DIMACS graph", ours_s, "networkx.MultiDiGraph", peer_s)
    print(f"  a whole process: {process_s:.2f} s, peak memory {peak_mb:.0f} MB")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
