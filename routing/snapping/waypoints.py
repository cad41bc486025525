"""What results say of a location, and of where it meets the road."""

import struct
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from routing.approach import Approach
from routing.engine.network_view import NetworkView
from routing.errors import quoted
from routing.languages import ENGLISH, Sentence, ShortDistance, translatable
from routing.network.spatial import SNAP
from routing.place import Node, Place, Waypoint
from routing.profiles.road_flags import FRAGMENT, TEMPORARILY_CLOSED
from routing.search.graph import NONE

PlainLocation: TypeAlias = Place | Node | tuple[float, float]
ResolvedLocation: TypeAlias = PlainLocation | Approach
"""A location that needs no more looking up. An `Approach` among these holds a plain one."""

_SNAP_FIELDS = struct.Struct(f"=dd8xi12xdddi{SNAP.itemsize - 68}x")
"""Reads lat, lon, edge, road_lat, road_lon, distance_m and moved_off from the bytes of a SNAP.

NumPy would take as long over one record as a hierarchy does over a whole search.
"""


class Gap(NamedTuple):
    """A location, the point at which it meets its road, and the distance between them."""

    lat: float
    lon: float
    road_lat: float
    road_lon: float
    distance_m: float


class Contact(NamedTuple):
    """The few fields of a `Waypoint` that the server sends, which are much quicker to make."""

    lat: float
    lon: float
    snap_distance_m: float
    road: str
    moved: bool


def gap(snap_bytes: bytes, index: int) -> Gap:
    """The gap of the SNAP record with this index."""
    lat, lon, _, road_lat, road_lon, distance_m, _ = _SNAP_FIELDS.unpack_from(
        snap_bytes, index * SNAP.itemsize
    )
    return Gap(lat, lon, road_lat, road_lon, distance_m)


def contacts(network_view: NetworkView, snap_bytes: bytes) -> list[Contact]:
    """The contact of each of several SNAP records."""
    return [
        Contact(lat, lon, distance_m, _road_name(network_view, edge), moved_off != 0)
        for _, _, edge, lat, lon, distance_m, moved_off in _SNAP_FIELDS.iter_unpack(snap_bytes)
    ]


def may_have_notices(locations: Sequence[ResolvedLocation], snap_bytes: bytes) -> bool:
    """A quick test that spares making waypoints: coordinates have a notice only if they moved."""
    for location, fields in zip(locations, _SNAP_FIELDS.iter_unpack(snap_bytes), strict=True):
        moved_off = fields[-1]
        if type(location) is not tuple or moved_off:
            return True
    return False


def without_approach(location: ResolvedLocation) -> PlainLocation:
    return location.location if isinstance(location, Approach) else location


def label(location: ResolvedLocation) -> str:
    """What messages and directions call a location."""
    location = without_approach(location)
    if isinstance(location, tuple):
        return f"{location[0]:.6f}, {location[1]:.6f}"
    return location.label if isinstance(location, Place) else f"node {quoted(location.id)}"


def waypoint(network_view: NetworkView, location: ResolvedLocation, snap: np.void) -> Waypoint:
    """The public form of a location and its SNAP record."""
    _, _, _, _, edge, junction, fraction, lat, lon, distance_m, moved_off, *_ = snap.item()
    location = without_approach(location)
    edges, ways, name = network_view.network.edges, network_view.network.ways, label(location)
    edge_label = way_id = None
    if edge != NONE:
        way, junction = edges.way.item(edge), edges.head.item(2 * edge + (fraction <= 0.5))
        first_id = ways.first_id.item(way)
        way_id = ways.ids.item(first_id) if first_id < ways.first_id.item(way + 1) else None
        open_edge = 2 * edge + (0 if edges.is_open.item(2 * edge) else 1)
        edge_label = network_view.edge_labels.by_edge.item(open_edge)
    precision = (
        "node" if isinstance(location, Node) else getattr(location, "precision", "coordinates")
    )
    notices, notice = getattr(location, "notices", ()), ""
    if moved_off:
        notice = Sentence(_why_moved(moved_off), place=name, distance=ShortDistance(distance_m))
        notices = (*notices, notice)
    return Waypoint(
        lat,
        lon,
        distance_m,
        name,
        precision,
        _road_name(network_view, edge),
        bool(moved_off),
        notice,
        tuple(notices),
        edge_label,
        way_id,
        network_view.nodes.of_one(junction),
    )


def joined_notices(location: ResolvedLocation, moved_off: int, distance_m: float) -> str:
    """The notices of a `waypoint` in English, for a table. This is several times as quick."""
    notices = getattr(without_approach(location), "notices", ())
    if moved_off:
        distance = ENGLISH.short_distance(distance_m)
        notices = *notices, _why_moved(moved_off).format(place=label(location), distance=distance)
    return " ".join(notices)


def _why_moved(flags: int) -> str:
    if flags & FRAGMENT:
        return translatable(
            "The road nearest to {place} is cut off from the others, so the trip uses the main "
            "network, {distance} away."
        )
    if flags & TEMPORARILY_CLOSED:
        return translatable(
            "The road nearest to {place} is closed at some times, so the trip uses another, "
            "{distance} away."
        )
    return translatable(
        "The road nearest to {place} is avoided, so the trip uses another, {distance} away."
    )


def _road_name(network_view: NetworkView, edge: int) -> str:
    edges, ways = network_view.network.edges, network_view.network.ways
    return "" if edge == NONE else ways.texts.at(ways.name.item(edges.way.item(edge)))
