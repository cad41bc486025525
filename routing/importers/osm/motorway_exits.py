"""The numbers, names and destinations of motorway junctions, from OSM's nodes."""

import numpy as np

from routing.importers.osm.reader import OsmNodes
from routing.network.exits import MotorwayExits

# The keys whose values may stand on the sign for an exit.
_SIGN_KEYS = (
    "ref", "ref:left", "ref:right", "name", "destination", "exit_to", "exit_to:left",
    "exit_to:right",
)  # fmt: skip


def find_exits(nodes: OsmNodes) -> MotorwayExits:
    """The tags of each `highway=motorway_junction` that directions need, by node id."""
    rows = np.flatnonzero(nodes.tags.has("highway", "motorway_junction")).tolist()
    return MotorwayExits.of(
        {
            nodes.ids.item(row): {k: v for k, v in nodes.tags[row].items() if k in _SIGN_KEYS}
            for row in rows
        }
    )
