"""What a result keeps of the router that gave it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.network.excerpt import excerpt
from routing.network.model import Network
from routing.network.node_keys import NodeKeys
from routing.network.weights import Weights
from routing.search.graph import NONE
from routing.storage.files import FilePath, require_writable
from routing.support.arrays import Array


class NetworkView(NamedTuple):
    network: Network
    """Pinned, unless it is an excerpt."""
    nodes: NodeKeys
    metric: str
    weight_per_cost: float
    source: Path | None
    """The file that was loaded, which no output may replace."""
    edge_numbers: Array | None = None
    """For an excerpt: what its edges are numbered in the whole network."""
    levels: Array | None = None
    """Of access at the time of the trip, by directed edge. None for the network's own."""
    weights: Weights | None = None
    """From which a map tells the changed roads. An excerpt has none."""

    def require_writable(self, path: FilePath) -> None:
        require_writable(path, self.source)

    def reduced(self, snaps: Array, *stretches: Array) -> tuple["NetworkView", Array, list[Array]]:
        """Only the roads that these records refer to, and copies of them that refer to those."""
        snaps, copies = snaps.copy(), [own.copy() for own in stretches]
        on_edge, on_junction = snaps["edge"] != NONE, snaps["junction"] != NONE
        edges = np.unique(
            np.concatenate([snaps["edge"][on_edge], *(s["edge"] >> 1 for s in copies)])
        )
        ends = self.network.edges.head.reshape(-1, 2)[edges]
        junctions = np.unique(np.append(ends, snaps["junction"][on_junction]))
        snaps["edge"][on_edge] = edges.searchsorted(snaps["edge"][on_edge])
        snaps["junction"][on_junction] = junctions.searchsorted(snaps["junction"][on_junction])
        for own in copies:
            own["edge"] = 2 * edges.searchsorted(own["edge"] >> 1) + (own["edge"] & 1)
        network = excerpt(self.network, edges, junctions)
        network_view = self._replace(
            network=network,
            nodes=self.nodes.subset(network.junctions),
            edge_numbers=edges if self.edge_numbers is None else self.edge_numbers[edges],
            levels=None,
            weights=None,
        )
        return network_view, snaps, copies
