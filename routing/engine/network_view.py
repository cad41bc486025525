"""What a result keeps of the router that gave it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from routing.network.changes.summary import NO_CHANGES, ChangeSummary
from routing.network.circumstances import Circumstances
from routing.network.edge_labels import EdgeLabels
from routing.network.excerpt import excerpt
from routing.network.line_features import FeatureColumns
from routing.network.link_columns import LinkColumns
from routing.network.local_time import TripTime
from routing.network.model import Network, both_directions
from routing.network.node_keys import NodeKeys
from routing.network.weights import Weights
from routing.search.graph import FORWARD, NONE
from routing.storage.files import FilePath, require_writable
from routing.support.arrays import Array


class DataSource(NamedTuple):
    """What saving a result must know of where it came from."""

    path: Path | None
    """The file that was loaded, which no output may replace."""
    credit: str | None
    """The credit that outputs carry."""
    circumstances: Circumstances | None = None
    """The vehicle, the time and the changes, if they are still known."""


class NetworkView(NamedTuple):
    """Enough of a scenario to name, measure and draw a result's roads, but not to search.

    A result that is pickled takes only an *excerpt* along: the few roads that it refers to.
    """

    network: Network
    """It is pinned for kernels, unless it is an excerpt."""
    nodes: NodeKeys
    edge_labels: EdgeLabels
    metric: str
    weight_per_cost: float
    source_path: Path | None
    """The file that was loaded, which no output may replace."""
    credit: str | None
    """The credit that outputs carry."""
    levels: Array | None = None
    """Each directed edge's level of access at the time of the trip. None for the network's own."""
    weights: Weights | None = None
    """From these a map tells which roads were changed. An excerpt has none."""
    feature_columns: FeatureColumns | None = None
    """The user's table, if the network was made from GIS lines."""
    link_columns: LinkColumns | None = None
    """The capacities and other numbers of a TNTP file."""
    figure_notices: dict[str, str] | None = None
    """As in `FigureNotices`, if the network was made from a graph file."""
    has_unused_hours: bool = False
    """Whether the router has speeds by the hour, which go unused for want of a time."""
    changes: ChangeSummary = NO_CHANGES
    time: TripTime | None = None
    """That of the query. Only `QueryContext.network_view` has it, as queries share a scenario."""

    @property
    def circumstances(self) -> Circumstances:
        untimed = Circumstances.of(self.network, self.metric, self.changes)
        if self.time is None:
            return untimed
        if self.time.direction == FORWARD:
            return replace(untimed, departure=self.time.shown())
        return replace(untimed, arrival=self.time.shown())

    @property
    def source(self) -> DataSource:
        return DataSource(self.source_path, self.credit, self.circumstances)

    def require_writable(self, path: FilePath) -> None:
        require_writable(path, self.source_path)

    def excerpt_for(
        self, snaps: Array, *stretch_arrays: Array
    ) -> tuple["NetworkView", Array, list[Array]]:
        """The excerpt that some SNAP and STRETCH records need, and copies that refer to it."""
        snaps, copies = snaps.copy(), [stretches.copy() for stretches in stretch_arrays]
        on_edge, on_junction = snaps["edge"] != NONE, snaps["junction"] != NONE
        travelled = [stretches["edge"] >> 1 for stretches in copies]
        edges = np.unique(np.concatenate([snaps["edge"][on_edge], *travelled]))
        edge_ends = self.network.edges.head.reshape(-1, 2)[edges]
        junctions = np.unique(np.append(edge_ends, snaps["junction"][on_junction]))

        snaps["edge"][on_edge] = edges.searchsorted(snaps["edge"][on_edge])
        snaps["junction"][on_junction] = junctions.searchsorted(snaps["junction"][on_junction])
        for stretches in copies:
            directed = stretches["edge"]
            stretches["edge"] = 2 * edges.searchsorted(directed >> 1) + (directed & 1)
        network = excerpt(self.network, edges, junctions)
        ways = np.unique(self.network.edges.way[edges])
        view = self._replace(
            network=network,
            nodes=self.nodes.subset(network.junctions),
            edge_labels=EdgeLabels(network, self.edge_labels.by_edge[both_directions(edges)]),
            levels=None,
            weights=None,
            link_columns=self.link_columns and self.link_columns.subset(ways),
            feature_columns=self.feature_columns and self.feature_columns.subset(ways),
        )
        return view, snaps, copies
