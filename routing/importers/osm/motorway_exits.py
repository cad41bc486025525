"""The numbers, names and destinations of motorway junctions, from OSM's nodes."""

import numpy as np

from routing.importers.osm.reader import Nodes
from routing.network.exits import Exits

_SIGNED_KEYS = (
    "ref", "ref:left", "ref:right", "name", "destination", "exit_to", "exit_to:left",
    "exit_to:right",
)  # fmt: skip


def find_exits(nodes: Nodes) -> Exits:
    kind, kinds = nodes.tags.column("highway")
    rows = np.flatnonzero((np.array(kinds) == "motorway_junction")[kind]).tolist()
    return Exits.of(
        {
            nodes.ids.item(row): {k: v for k, v in nodes.tags[row].items() if k in _SIGNED_KEYS}
            for row in rows
        }
    )
