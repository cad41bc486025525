"""The signs at motorway junctions, which OSM keeps on nodes and not on ways."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from routing.search.graph import NONE
from routing.support.arrays import Int64s, Texts
from routing.support.jit import inline


class MotorwayExits(NamedTuple):
    """The tags of the nodes where one can leave a motorway, such as the exit's number and name.

    They are found by OSM's ids, which stay true when junctions are added or numbered anew.
    """

    node_ids: Int64s
    """The ids of those nodes, in ascending order."""
    tags: Texts
    """By row of `node_ids`, the node's tags as a JSON object."""

    @classmethod
    def of(cls, tags_by_node: Mapping[int, Mapping[str, str]]) -> "MotorwayExits":
        ids = sorted(tags_by_node)
        return cls(
            np.array(ids, np.int64), Texts.pack(json.dumps(tags_by_node[id_]) for id_ in ids)
        )

    def tags_in(self, row: int) -> dict[str, str]:
        """The tags in a row that `exit_row` gave. There are none in the row NONE."""
        return {} if row == NONE else json.loads(self.tags.at(row))


@inline
def exit_row(exits: MotorwayExits, node_id: int) -> int:
    """The row of a node, found by bisection, or NONE if it is no motorway junction."""
    low, high = 0, len(exits.node_ids)
    while low < high:
        middle = (low + high) // 2
        if exits.node_ids[middle] < node_id:
            low = middle + 1
        else:
            high = middle
    return low if low < len(exits.node_ids) and exits.node_ids[low] == node_id else NONE


NO_MOTORWAY_EXITS = MotorwayExits.of({})
