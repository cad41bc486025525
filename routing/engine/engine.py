"""Everything that queries on one network share, whatever their weights."""

import weakref
from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.network_view import NetworkView
from routing.engine.workspace import QueryWorkspace
from routing.errors import AddressNotFoundError, InputError, one_of, quoted
from routing.geocode.coordinates import parse_coordinates
from routing.io.sources import NetworkSource
from routing.network.changes.edge_index import EdgeIndex
from routing.network.credit import credit_for
from routing.network.edge_labels import EdgeLabels
from routing.network.figure_notices import FIGURE_NOTICES, FigureNotices
from routing.network.line_features import LINE_FEATURES, FeatureColumns, LineFeatures
from routing.network.link_columns import LINK_COLUMNS, LinkColumns
from routing.network.model import Network, require_coordinates
from routing.network.node_keys import NodeKeys
from routing.network.ordering import dissection_order
from routing.network.scenery import LazyScenery
from routing.network.segment_grid import NO_GRID, SegmentGrid, is_grid_due
from routing.network.spatial import bounds_deg
from routing.network.weights import Weights
from routing.place import Node, Place
from routing.search.graph import NONE
from routing.search.hierarchy.customizable import (
    CchTopology,
    ContractionOrder,
    TooDenseError,
    build_cch_topology,
)
from routing.storage.artifacts import Artifact
from routing.storage.cache import ArtifactCache
from routing.support.jit import pinned, timed
from routing.support.memory import release_memory
from routing.support.progress import progress
from routing.support.sphere import E7

if TYPE_CHECKING:
    from routing.geocode.geocoder import Geocoder
    from routing.network.timetable import Timetable

GEOCODERS = ("offline", "nominatim")

# These come from the source beside the network, and still hold when links are added to that.
_SOURCE_ARTIFACTS = "addresses", LINK_COLUMNS, LINE_FEATURES, FIGURE_NOTICES


class Engine:
    """A network with its addresses, its scenery, and a pool of workspaces for searching it."""

    def __init__(
        self,
        cache: ArtifactCache,
        source: NetworkSource | None = None,
        geocoder: str = "offline",
        node_keys: dict[int, Hashable] | None = None,
    ) -> None:
        self.cache, self.source = cache, source
        saved_scenery = cache.artifacts.get("scenery")
        self._scenery = LazyScenery(
            source.scenery if source and source.is_osm else lambda: saved_scenery
        )
        self.network = pinned(
            cache.artifacts["network"].to(Network)._replace(scenery=self._scenery)
        )
        self.nodes = NodeKeys(self.network.junctions, node_keys)
        self.edge_index = EdgeIndex(self.network, self.nodes, EdgeLabels(self.network, cache))
        self._segment_grid, self._expected_points = NO_GRID, 0.0
        link_columns = cache.artifacts.get(LINK_COLUMNS)
        self.link_columns = link_columns.to(LinkColumns) if link_columns else None
        features = cache.artifacts.get(LINE_FEATURES)
        self.feature_columns = FeatureColumns(features.to(LineFeatures)) if features else None
        self.geocoder_name = one_of("geocoder", geocoder, GEOCODERS)
        self._idle_workspaces = self._new_pool()
        self._is_too_dense = self._has_looked_for_topology = False
        if (saved := cache.artifacts.get("order")) and not saved.is_current(ContractionOrder):
            del cache.artifacts["order"]

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as its arrays, since the receiver may not see the sender's disk."""
        return _unpickled, (self._routing_parts(), self.geocoder_name, self.nodes.explicit_keys)

    def workspace(self) -> QueryWorkspace:
        """An idle workspace, or a new one. It returns to the pool at the end of a `with`."""
        try:
            return self._idle_workspaces.pop()
        except IndexError:
            pool = self._idle_workspaces  # A new pool is set after its grid, so it is read first.
            return QueryWorkspace(self.network, self._segment_grid, pool)

    def _new_pool(self) -> list[QueryWorkspace]:
        pool: list[QueryWorkspace] = []
        # Workspaces and their pool refer to each other, which would keep their memory until
        # Python next looks for cycles.
        weakref.finalize(self, pool.clear)
        return pool

    @property
    def has_segment_grid(self) -> bool:
        return self._segment_grid is not NO_GRID

    def expect_points(self, count: float) -> None:
        """Note that so many more points will be snapped, and build the grid once that pays."""
        self._expected_points += count
        if not self.has_segment_grid and is_grid_due(self.network, self._expected_points):
            self._segment_grid = SegmentGrid.of(self.network)
            # The workspaces so far lack the grid, so they stay behind in the old pool.
            old_pool, self._idle_workspaces = self._idle_workspaces, self._new_pool()
            old_pool.clear()

    @cached_property
    def figure_notices(self) -> dict[str, str] | None:
        """What a DIMACS or TNTP file leaves unsaid, by figure. None for any other network."""
        artifact = self.cache.artifacts.get(FIGURE_NOTICES)
        return artifact.to(FigureNotices).by_figure if artifact else None

    def artifacts(self) -> dict[str, Artifact]:
        """The artifacts to save: all that cannot be built again, or only slowly."""
        parts = self._routing_parts()
        if scenery := self._scenery.artifact:
            parts["scenery"] = scenery
        if self.has_cch_topology and (cch_topology := self.cch_topology()):
            parts["order"] = Artifact.of(
                ContractionOrder(cch_topology.arrays["rank"]), **cch_topology.info
            )
        return parts

    def _routing_parts(self) -> dict[str, Artifact]:
        self._addresses()  # This builds them, if the source has any.
        artifacts, names = self.cache.artifacts, ("network", *_SOURCE_ARTIFACTS)
        return {name: artifacts[name] for name in names if name in artifacts}

    def with_network(self, network: Network) -> "Engine":
        """An engine for the same place with more links, which keeps the addresses and scenery."""
        artifacts = {
            name: artifact
            for name, artifact in self.cache.artifacts.items()
            if name in ("scenery", *_SOURCE_ARTIFACTS)
        }
        artifacts["network"] = Artifact.of(network._replace(scenery=None))
        keys = self.nodes.explicit_keys
        if keys is not None:
            new_ids = network.junctions.ids[len(self.network.junctions.ids) :].tolist()
            keys = keys | {node_id: ("added", node_id) for node_id in new_ids}
        return Engine(ArtifactCache(artifacts), self.source, self.geocoder_name, keys)

    def view_under(self, weights: Weights) -> NetworkView:
        """What the results of queries under these weights keep of the network."""
        network, is_pushed = self.network, weights.access.is_pushed
        # Where a bicycle must be pushed only at times, directions need to know what holds now.
        if network.about.timed_rules and not np.array_equal(is_pushed, network.edges.is_pushed):
            network = pinned(network._replace(edges=network.edges._replace(is_pushed=is_pushed)))
        return NetworkView(
            network,
            self.nodes,
            self.edge_index.labels,
            weights.metric,
            weights.per_cost,
            self.source.path if self.source else None,
            credit_for(network),
            levels=weights.access.level,
            weights=weights,
            feature_columns=self.feature_columns,
            link_columns=self.link_columns,
            figure_notices=self.figure_notices,
        )

    def cch_topology(self) -> Artifact | None:
        """The shortcuts that suit any weights, or None if the graph is too dense to have them."""
        if not self._is_too_dense:
            try:
                return self.cache.get("cch-topology", self._build_cch_topology)
            except TooDenseError:
                self._is_too_dense = True
        return None

    @property
    def has_cch_topology(self) -> bool:
        """Whether it has been built before, or at least its order, which is most of the work."""
        if not self._has_looked_for_topology and (topology := self.cache.find("cch-topology")):
            self.cache.artifacts["cch-topology"] = topology
        self._has_looked_for_topology = True
        return "cch-topology" in self.cache.artifacts or "order" in self.cache.artifacts

    def _build_cch_topology(self) -> Artifact:
        turns, saved = self.network.turns, self.cache.artifacts.get("order")

        def build() -> CchTopology:
            if saved:
                order = np.argsort(saved.to(ContractionOrder).rank)
            else:
                with progress("Ordering the network", len(self.network.junctions.ids)) as advance:
                    order = dissection_order(self.network, advance)
                release_memory(self.cache.artifacts["network"].size_bytes)
            return build_cch_topology(turns.first_arc, turns.arc_head, order)

        cch_topology, time_s = timed(build)
        return Artifact.of(cch_topology, time_s=saved.info["time_s"] if saved else time_s)

    @cached_property
    def timetable(self) -> "Timetable":
        from routing.network.timetable import Timetable

        return Timetable(self.network)

    @property
    def is_online(self) -> bool:
        return self.geocoder_name == "nominatim"

    def node_named(self, text: str) -> Node | None:
        """The node that a text such as "node 17" names. Where no address could, "17" does too."""
        has_addresses = self.network.about.is_from_osm or self.network.about.is_from_lines
        key = self.nodes.key_in(text, may_be_bare=not (has_addresses or self.is_online))
        return None if key is None else Node(key)

    def geocode(self, text: str) -> Place:
        if not isinstance(text, str):
            raise InputError(f"{quoted(text)} is not text.", "Give an address, or 'lat,lon'.")
        if point := parse_coordinates(text):
            return Place(*point, f"{point[0]:.6f}, {point[1]:.6f}", "coordinates")
        if node := self.node_named(text):
            return self._place_of(node)
        if self.is_online:
            from routing.io.downloads import nominatim

            has_extent = self.network.about.has_coordinates and len(self.network.tree.leaves)
            return nominatim.geocode(text, bounds_deg(self.network.tree) if has_extent else None)
        if self.geocoder is None:
            cause = "an imported graph has no addresses"
            if self.network.about.is_from_lines:
                cause = "the lines of this network have no column of street names"
            raise AddressNotFoundError(
                f"Cannot look up {quoted(text)}: {cause}.",
                "Give coordinates or a node, like 'node 17', or choose the geocoder 'nominatim'.",
            )
        return self.geocoder.geocode(text)

    def _place_of(self, node: Node) -> Place:
        require_coordinates(self.network)
        junction, name = self.nodes.find_one(node.id), f"node {quoted(node.id)}"
        if junction == NONE:
            raise AddressNotFoundError(
                f"There is no {name} among the junctions of this network.", "Check the id."
            )
        lat, lon = (self.network.junctions.points_e7[junction] / E7).tolist()
        return Place(lat, lon, name, "crossing")

    @cached_property
    def geocoder(self) -> "Geocoder | None":
        from routing.geocode.geocoder import Geocoder

        index = self._addresses()
        return Geocoder(index) if index else None

    def _addresses(self) -> Artifact | None:
        """The index of addresses, built when first needed. An imported graph has none."""
        if "addresses" not in self.cache.artifacts and self.source and self.source.is_osm:
            self.cache.artifacts["addresses"] = self.source.addresses()
        if self.feature_columns and "name" in self.feature_columns.features.columns:
            return self.cache.get("addresses", self._index_streets)
        return self.cache.artifacts.get("addresses")

    def _index_streets(self) -> Artifact:
        from routing.geocode.indexing import build_street_index

        with progress("Indexing the street names", None):
            return build_street_index(self.network)


def _unpickled(parts: dict[str, Artifact], *settings: Any) -> Engine:
    return Engine(ArtifactCache(parts), None, *settings)
