"""What results say of a location, and of where it meets the road."""

from typing import TypeAlias

import numpy as np

from routing.approach import Approach
from routing.errors import quoted
from routing.osm.rules import FRAGMENT, SHUT
from routing.place import Node, Place, Waypoint
from routing.results.basis import Basis
from routing.search.graph import NONE

Bare: TypeAlias = Place | Node | tuple[float, float]
Resolved: TypeAlias = Bare | Approach
"""An `Approach` among these holds a `Bare` location."""


def bare(location: Resolved) -> Bare:
    return location.location if isinstance(location, Approach) else location


def label(location: Resolved) -> str:
    location = bare(location)
    if isinstance(location, tuple):
        return f"{location[0]:.6f}, {location[1]:.6f}"
    return location.label if isinstance(location, Place) else f"node {quoted(location.id)}"


def waypoint(basis: Basis, location: Resolved, snap: np.void) -> Waypoint:
    _, _, _, _, edge, junction, fraction, lat, lon, distance_m, moved_off, *_ = snap.item()
    location = bare(location)
    edges, ways, name, notice = basis.network.edges, basis.network.ways, label(location), ""
    road, row, way_id = "", None, None
    if edge != NONE:
        way, junction = edges.way.item(edge), edges.head.item(2 * edge + (fraction <= 0.5))
        road, first_id = ways.texts.at(ways.name.item(way)), ways.first_id.item(way)
        way_id = ways.ids.item(first_id) if first_id < ways.first_id.item(way + 1) else None
        number = edge if basis.edge_numbers is None else basis.edge_numbers.item(edge)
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
        basis.nodes.of_one(junction),
    )
