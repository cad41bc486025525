"""What results say of a location, and of where it meets the road."""

import struct
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.engine.network_view import NetworkView
from routing.errors import quoted
from routing.network.spatial import SNAP
from routing.place import Node, Place, Waypoint
from routing.profiles.way_rules import FRAGMENT, SHUT
from routing.search.graph import NONE

Bare: TypeAlias = Place | Node | tuple[float, float]
ResolvedLocation: TypeAlias = Bare | Approach
"""An `Approach` among these holds a `Bare` location."""


_ANSWER = struct.Struct(f"=dd8xi12xdddi{SNAP.itemsize - 68}x")
"""Of a SNAP: lat, lon, edge, road_lat, road_lon, distance_m and moved_off."""


class Gap(NamedTuple):
    """Between a location and its road: those fields of a SNAP, which NumPy is slow to read."""

    lat: float
    lon: float
    road_lat: float
    road_lon: float
    distance_m: float


def gap(snap_bytes: bytes, index: int) -> Gap:
    lat, lon, _, road_lat, road_lon, distance_m, _ = _ANSWER.unpack_from(
        snap_bytes, index * SNAP.itemsize
    )
    return Gap(lat, lon, road_lat, road_lon, distance_m)


class Contact(NamedTuple):
    """Some fields of a `Waypoint`, for a server. A whole one takes half as long as a search."""

    lat: float
    lon: float
    snap_distance_m: float
    road: str
    moved: bool


def contacts(network_view: NetworkView, snap_bytes: bytes) -> list[Contact]:
    return [
        Contact(lat, lon, distance_m, _road_name(network_view, edge), moved_off != 0)
        for _, _, edge, lat, lon, distance_m, moved_off in _ANSWER.iter_unpack(snap_bytes)
    ]


def may_have_notices(locations: Sequence[ResolvedLocation], snap_bytes: bytes) -> bool:
    """Whether their waypoints may. Those of plain coordinates have one only if they were moved."""
    for location, answer in zip(locations, _ANSWER.iter_unpack(snap_bytes), strict=True):
        if type(location) is not tuple or answer[-1]:
            return True
    return False


def _road_name(network_view: NetworkView, edge: int) -> str:
    edges, ways = network_view.network.edges, network_view.network.ways
    return "" if edge == NONE else ways.texts.at(ways.name.item(edges.way.item(edge)))


def bare(location: ResolvedLocation) -> Bare:
    return location.location if isinstance(location, Approach) else location


def label(location: ResolvedLocation) -> str:
    location = bare(location)
    if isinstance(location, tuple):
        return f"{location[0]:.6f}, {location[1]:.6f}"
    return location.label if isinstance(location, Place) else f"node {quoted(location.id)}"


def waypoint(network_view: NetworkView, location: ResolvedLocation, snap: np.void) -> Waypoint:
    _, _, _, _, edge, junction, fraction, lat, lon, distance_m, moved_off, *_ = snap.item()
    location = bare(location)
    edges, ways, name, notice = (
        network_view.network.edges,
        network_view.network.ways,
        label(location),
        "",
    )
    road, row, way_id = _road_name(network_view, edge), None, None
    if edge != NONE:
        way, junction = edges.way.item(edge), edges.head.item(2 * edge + (fraction <= 0.5))
        first_id = ways.first_id.item(way)
        way_id = ways.ids.item(first_id) if first_id < ways.first_id.item(way + 1) else None
        number = edge if network_view.edge_numbers is None else network_view.edge_numbers.item(edge)
        row = 2 * number + (not edges.is_open.item(2 * edge))
    precision = (
        "node" if isinstance(location, Node) else getattr(location, "precision", "coordinates")
    )
    if moved_off:
        cause = "is avoided, so the trip uses another"
        if moved_off & SHUT:
            cause = "is closed at some times, so the trip uses another"
        if moved_off & FRAGMENT:
            cause = "is cut off from the others, so the trip uses the main network"
        notice = f"The road nearest to {name} {cause}, {distance_m:.0f} m away."
    notices = (*getattr(location, "notices", ()), *([notice] if notice else []))
    return Waypoint(
        lat,
        lon,
        distance_m,
        name,
        precision,
        road,
        bool(moved_off),
        notice,
        notices,
        row,
        way_id,
        network_view.nodes.of_one(junction),
    )
