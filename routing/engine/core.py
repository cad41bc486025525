"""Everything that queries on one network share."""

from collections.abc import Hashable
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing.engine.preparation import Prepared
from routing.engine.scratch import ScratchPool
from routing.engine.store import Store
from routing.errors import AddressNotFoundError, InputError, one_of, quoted
from routing.geocode.coordinates import parse_coordinates
from routing.network.changes import ChangeReader, Changes
from routing.network.model import Network
from routing.network.node_keys import NodeKeys
from routing.network.spatial import bounds_deg
from routing.place import Place
from routing.search.bounds import CHORD, NO_BOUND
from routing.storage.container import Part

if TYPE_CHECKING:
    from routing.geocode.geocoder import Geocoder

GEOCODERS = ("offline", "nominatim")
MAX_SNAP_M = 1000.0


class Engine:
    def __init__(
        self,
        store: Store,
        geocoder: str = "offline",
        max_snap_m: float = MAX_SNAP_M,
        node_keys: list[Hashable] | None = None,
    ) -> None:
        self.store = store
        self.network = network = store.parts["network"].to(Network)
        self.max_snap_m = snap_limit_m(max_snap_m)
        self.nodes = NodeKeys(network.junctions, node_keys)
        self.prepared = Prepared(store, network)
        self.scratch = ScratchPool(network)
        self.changes = ChangeReader(network)
        self.chord_bound = NO_BOUND._replace(
            kind=CHORD, scale=network.weight_per_distance, positions=network.positions
        )
        self.is_online = one_of("geocoder", geocoder, GEOCODERS) == "nominatim"

    def __reduce__(self) -> tuple[Any, ...]:
        """Enough for a worker that searches between snapped points."""
        return received, (self.searchable_parts(), "offline", self.max_snap_m, None)

    def whole(self) -> tuple[Any, ...]:
        """The arguments with which `received` makes an equal engine, in any process."""
        addresses = self.store.addresses()
        parts = self.searchable_parts() | ({"addresses": addresses} if addresses else {})
        return (
            parts,
            "nominatim" if self.is_online else "offline",
            self.max_snap_m,
            self.nodes.given,
        )

    def searchable_parts(self) -> dict[str, Part]:
        return {"network": self.store.parts["network"], **self.prepared.parts}

    def geocode(self, text: str) -> Place:
        if not isinstance(text, str):
            raise InputError(f"{quoted(text)} is not text. Give an address, or 'lat,lon'.")
        if point := parse_coordinates(text):
            return Place(*point, f"{point[0]:.6f}, {point[1]:.6f}", "coordinates")
        if self.is_online:
            from routing.online import nominatim

            has_extent = self.network.meaning.has_coordinates and len(self.network.tree.leaves)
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

        index = self.store.addresses()
        return Geocoder(index) if index else None


class Job(NamedTuple):
    """What all trips of one call share."""

    engine: Engine
    changes: Changes | None
    limit_m: float
    """For snapping."""


def received(parts: dict[str, Part], *settings: Any) -> Engine:
    """Engines travel as their arrays, since the receiver may not see the sender's disk."""
    for part in parts.values():
        # Arrays off the wire may be read-only or unaligned, which kernels are not compiled for.
        part.arrays.update(
            {key: np.require(a, None, ["C", "A", "W"]) for key, a in part.arrays.items()}
        )
    return Engine(Store(parts), *settings)


def snap_limit_m(limit_m: float) -> float:
    if not (isinstance(limit_m, Real) and float(limit_m) >= 0):
        raise InputError(f"The snap limit is {quoted(limit_m)}. Give a distance in metres.")
    return min(float(limit_m), 1e9)
