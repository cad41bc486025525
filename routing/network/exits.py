"""The signs at motorway junctions, which OSM keeps on nodes and not on ways."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from routing.arrays import Int64s, Texts


class Exits(NamedTuple):
    """They go by OSM's ids, so they stay true when junctions are added or numbered anew."""

    node_ids: Int64s
    """Ascending."""
    tags: Texts
    """Of each node, as a JSON object."""

    @classmethod
    def of(cls, tags_by_node: Mapping[int, Mapping[str, str]]) -> "Exits":
        ids = sorted(tags_by_node)
        return cls(
            np.array(ids, np.int64), Texts.pack(json.dumps(tags_by_node[id_]) for id_ in ids)
        )

    def tags_at(self, node_id: int) -> dict[str, str]:
        """Empty for a node that is no motorway junction."""
        row = int(self.node_ids.searchsorted(node_id))
        is_exit = row < len(self.node_ids) and self.node_ids.item(row) == node_id
        return json.loads(self.tags.at(row)) if is_exit else {}


NO_EXITS = Exits.of({})
