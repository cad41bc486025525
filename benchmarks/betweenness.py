"""Exact edge betweenness beside igraph and NetworKit, each with all the cores that it can use.

python -m benchmarks.betweenness FILE [--whole]

The peers know no turns, so they get the graph of junctions. Ours runs on that same graph, where the
results must agree, and also on the network with its turns, which is more work. Our time is that
of a first call, with ordering the network and making the table.

On a large network the peers take many minutes. So there igraph's time is scaled up from some of the
origins, and NetworKit, which cannot do that, is left out. `--whole` runs both in full.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import igraph
import networkit
import networkx as nx
import numpy as np

from benchmarks.common import seconds, show
from routing import Router
from routing.support.threads import core_count

MAX_WHOLE_JUNCTIONS, SAMPLED_ORIGINS = 20_000, 300


def timed(job: Callable[[], Any]) -> tuple[Any, float, float]:
    """The result, the seconds, and the seconds of all threads together."""
    start_s, start_cpu_s = time.perf_counter(), time.process_time()
    result = job()
    return result, time.perf_counter() - start_s, time.process_time() - start_cpu_s


def peer_times(ends: np.ndarray, weights: list[int], ours: np.ndarray, whole: bool) -> dict:
    """By peer, its seconds and its CPU seconds."""
    size = int(ends.max()) + 1
    graph = igraph.Graph(size, ends.tolist(), directed=True)
    if size > MAX_WHOLE_JUNCTIONS and not whole:
        origins = np.random.default_rng(0).choice(size, SAMPLED_ORIGINS, replace=False).tolist()
        _, *times_s = timed(lambda: graph.edge_betweenness(weights=weights, sources=origins))
        return {"igraph, scaled up": [time_s * size / len(origins) for time_s in times_s]}
    expected, *igraph_s = timed(lambda: graph.edge_betweenness(weights=weights))
    assert np.allclose(ours, expected, rtol=1e-9)

    networkit.setNumberOfThreads(core_count())
    other = networkit.Graph(size, weighted=True, directed=True)
    for (tail, head), weight in zip(ends.tolist(), weights, strict=True):
        other.addEdge(tail, head, weight)
    other.indexEdges()
    _, *networkit_s = timed(networkit.centrality.Betweenness(other, computeEdgeCentrality=True).run)
    return {"igraph": igraph_s, "NetworKit": networkit_s}


def compare(source: Path, profile: str, whole: bool) -> None:
    router = Router.from_file(source, profile)
    with_turns, *with_turns_s = timed(router.betweenness)
    # The peers refuse weights of zero.
    weights_ms = (1000 * with_turns["cost"]).round().clip(lower=1).astype(int).tolist()
    ends = np.unique(with_turns[["u", "v"]], return_inverse=True)[1].reshape(-1, 2)
    graph = nx.MultiDiGraph(crs="EPSG:4326")
    for (tail, head), weight, line in zip(
        ends.tolist(), weights_ms, with_turns.geometry, strict=True
    ):
        for node, (lon, lat) in ((tail, line.coords[0]), (head, line.coords[-1])):
            graph.add_node(node, x=lon, y=lat)
        graph.add_edge(tail, head, weight=weight)
    table, *same_graph_s = timed(Router.from_networkx(graph, weight="weight").betweenness)

    peers = peer_times(
        table[["u", "v"]].to_numpy(), table["cost"].tolist(), table["betweenness"], whole
    )
    print(f"{source.name}, {profile}: {len(graph):,} junctions, {core_count()} cores")
    fastest = min(peers, key=lambda name: peers[name][0])
    show("  The same graph", same_graph_s[0], fastest, peers[fastest][0])
    show("  Ours with turns and access rules", with_turns_s[0], fastest, peers[fastest][0])
    all_times = {"ours": same_graph_s, "ours with turns": with_turns_s} | peers
    print(
        "  CPU time:",
        ", ".join(f"{name} {seconds(cpu_s)}" for name, (_, cpu_s) in all_times.items()),
    )


def main(source: Path, whole: bool) -> None:
    with tempfile.TemporaryDirectory() as empty:
        os.environ["ROUTING_CACHE_DIR"] = empty  # No order of the network may be at hand.
        Router.sample().betweenness()
        for profile in ("car", "foot"):
            compare(source, profile, whole)


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--whole" in sys.argv[2:])
