"""Public roads that can only be reached through private or destination-only ones."""

import numpy as np

from routing.arrays import Array
from routing.network.roads import Roads
from routing.osm.rules import CLOSED, DESTINATION, PRIVATE
from routing.search.graph import components

_MAX_POCKET_EDGES = 500


def with_pockets(roads: Roads, edge_level: Array, gate_level: Array) -> Array:
    """Edge levels, with each small pocket raised to the level of the road or gate before it.

    Leaving a restricted road is penalised. Without this, a trip into a pocket would pay that
    penalty on its last metres, and a search would settle the whole network before accepting it.
    """
    edge_count = len(edge_level)
    edge, junction = np.repeat(np.arange(edge_count), 2), roads.edges.head
    end_level = np.maximum(edge_level[edge], gate_level[junction])

    def areas(below_level: int) -> Array:
        linked = end_level < below_level
        size = edge_count + len(gate_level)
        ends = edge[linked], edge_count + junction[linked]
        return components(size, *ends, connection="weak")[:edge_count]

    levels = edge_level.copy()
    outer = None
    for level in (PRIVATE, DESTINATION):
        if not (end_level == level).any():
            continue
        outer = areas(CLOSED) if outer is None else outer
        inner = areas(level)
        is_public = edge_level < level
        length_m = np.bincount(inner, roads.costs.length_m[::2] * is_public)[inner]
        longest_m = np.zeros(outer.max() + 1)
        np.maximum.at(longest_m, outer, length_m)
        is_pocket = (length_m < longest_m[outer]) & (np.bincount(inner)[inner] < _MAX_POCKET_EDGES)
        levels[is_pocket] = np.maximum(levels[is_pocket], level)
    return levels
