"""What results say of a location, and of where it meets the road."""

from typing import TypeAlias

import numpy as np

from routing.errors import quoted
from routing.network.model import Network
from routing.osm.rules import FRAGMENT
from routing.place import Node, Place, Waypoint
from routing.search.graph import NONE

Resolved: TypeAlias = Place | Node | tuple[float, float]


def label(location: Resolved) -> str:
    if isinstance(location, tuple):
        return f"{location[0]:.6f}, {location[1]:.6f}"
    return location.label if isinstance(location, Place) else f"node {quoted(location.id)}"


def waypoint(network: Network, location: Resolved, snap: np.void) -> Waypoint:
    _, _, _, _, edge, _, _, lat, lon, distance_m, moved_off, _ = snap.item()
    ways, name, notice = network.ways, label(location), ""
    road = "" if edge == NONE else ways.texts.at(ways.name.item(network.edges.way.item(edge)))
    precision = (
        "node" if isinstance(location, Node) else getattr(location, "precision", "coordinates")
    )
    if moved_off:
        cause = "is avoided, so the trip uses another"
        if moved_off & FRAGMENT:
            cause = "is cut off from the others, so the trip uses the main network"
        notice = f"The road nearest to {name} {cause}, {distance_m:.0f} m away."
    notices = (*getattr(location, "notices", ()), *([notice] if notice else []))
    return Waypoint(lat, lon, distance_m, name, precision, road, bool(moved_off), notice, notices)
