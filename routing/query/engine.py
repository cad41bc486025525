"""Everything that queries on one network share, whatever their weights."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from routing.errors import AddressNotFoundError, InputError, one_of, quoted
from routing.geocode.coordinates import parse_coordinates
from routing.jit import pinned
from routing.network.model import Network
from routing.network.node_keys import NodeKeys
from routing.network.ordering import dissection_order
from routing.network.spatial import bounds_deg
from routing.place import Place
from routing.progress import progress
from routing.query.changes import EdgeFinder
from routing.query.query import Query
from routing.search.customizable import Skeleton, TooDenseError, build_skeleton
from routing.storage.cache import Shelf
from routing.storage.parts import Part
from routing.store import Source

if TYPE_CHECKING:
    from routing.geocode.geocoder import Geocoder

GEOCODERS = ("offline", "nominatim")


class Engine:
    def __init__(
        self,
        shelf: Shelf,
        source: Source | None = None,
        geocoder: str = "offline",
        node_keys: dict[int, Hashable] | None = None,
    ) -> None:
        self.shelf, self.source = shelf, source
        self.network = pinned(shelf.parts["network"].to(Network))
        self.nodes = NodeKeys(self.network.junctions, node_keys)
        self.edge_finder = EdgeFinder(self.network)
        self.geocoder_name = one_of("geocoder", geocoder, GEOCODERS)
        self._idle: list[Query] = []

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels as its arrays, since the receiver may not see the sender's disk."""
        return _received, (self.parts(), self.geocoder_name, self.nodes.given)

    def query(self) -> Query:
        try:
            return self._idle.pop()
        except IndexError:
            return Query(self.network, self._idle)

    def parts(self) -> dict[str, Part]:
        addresses = self._addresses()
        return self.shelf.parts | ({"addresses": addresses} if addresses else {})

    def skeleton(self) -> Skeleton | None:
        """What hierarchies for any weights share. None if the graph is too dense to have one."""
        try:
            return self.shelf.get("skeleton", self._dissect).to(Skeleton)
        except TooDenseError:
            return None

    def _dissect(self) -> Part:
        network = self.network
        with progress("Ordering the network", len(network.junctions.ids)) as advance:
            order = dissection_order(network, advance)
            return Part.of(build_skeleton(network.turns.first_arc, network.turns.arc_head, order))

    @property
    def is_online(self) -> bool:
        return self.geocoder_name == "nominatim"

    def geocode(self, text: str) -> Place:
        if not isinstance(text, str):
            raise InputError(f"{quoted(text)} is not text. Give an address, or 'lat,lon'.")
        if point := parse_coordinates(text):
            return Place(*point, f"{point[0]:.6f}, {point[1]:.6f}", "coordinates")
        if self.is_online:
            from routing.downloads import nominatim

            has_extent = self.network.about.has_coordinates and len(self.network.tree.leaves)
            return nominatim.geocode(text, bounds_deg(self.network.tree) if has_extent else None)
        if self.geocoder is None:
            raise AddressNotFoundError(
                f"Cannot look up {quoted(text)}: an imported graph has no addresses. "
                "Give coordinates or routing.Node(id), or choose the geocoder 'nominatim'."
            )
        return self.geocoder.geocode(text)

    @cached_property
    def geocoder(self) -> "Geocoder | None":
        from routing.geocode.geocoder import Geocoder

        index = self._addresses()
        return Geocoder(index) if index else None

    def _addresses(self) -> Part | None:
        """Built when it is first needed. Only OSM files, and what was saved of them, have one."""
        if "addresses" not in self.shelf.parts and self.source and self.source.is_osm:
            self.shelf.parts["addresses"] = self.source.addresses()
        return self.shelf.parts.get("addresses")


def _received(parts: dict[str, Part], *settings: Any) -> Engine:
    return Engine(Shelf(parts), None, *settings)
