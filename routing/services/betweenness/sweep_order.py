"""The links that a sweep follows, laid out in the order in which it reads them."""

from typing import NamedTuple

import numpy as np

from routing.search.hierarchy.structure import IN, OUT
from routing.services.betweenness.depth_first import depth_first
from routing.services.betweenness.needed_links import needed_links
from routing.services.betweenness.path_counts import CountedHierarchy
from routing.support.arrays import (
    Array,
    group_offsets,
    offsets,
    rows_of_items,
    take_rows,
)

_LINK = np.dtype([("weight", "f8"), ("paths", "f8"), ("other", "u4")], align=True)
"""A link. `other` is its higher end: a rank if it leads up, and a depth if it leads down."""

_VISIT = np.dtype(
    [("vertex", "u4"), ("depth", "u4"), ("first", "u4"), ("end", "u4"), ("is_target", "?")],
    align=True,
)
"""A vertex, its depth in the elimination tree, and the range of the links that lead down to it."""


class SweepOrder(NamedTuple):
    """The needed links of a hierarchy, for a depth-first walk of its elimination tree.

    Every link joins a vertex to one of its ancestors in that tree. So the walk has to remember only
    one vertex at each depth, which fits in the processor's cache however large the network is.
    """

    visits: Array
    """A _VISIT for each vertex that is a target or leads down to one, parents first."""
    links: Array
    """The _LINKs that lead up, by rank, and then those that lead down, by visit."""
    first_up: Array
    """By rank: where its links that lead up begin."""
    hierarchy_link: Array
    """By item of `links`: its number in the hierarchy."""
    height: int
    """One more than the greatest depth."""
    tolerance: float
    """Paths tie if their weights differ by no more than this."""


def sweep_order(hierarchy: CountedHierarchy, targets: Array) -> SweepOrder:
    """`targets` are ranks."""
    topology, size = hierarchy.topology, len(hierarchy.topology.rank)
    link_list, is_needed = rows_of_items(topology.first_link), needed_links(hierarchy)
    up, down = (np.flatnonzero(is_needed & (link_list & 1 == way)) for way in (OUT, IN))
    is_target = np.zeros(size, bool)
    is_target[targets] = True
    is_visited = is_target.copy()
    is_visited[topology.other[down]] = True
    vertices, depth = depth_first(topology.parent, is_visited)

    first_down, items = take_rows(group_offsets(link_list[down] >> 1, size), vertices)
    down = down[items]
    visits = np.empty(len(vertices), _VISIT)
    visits["vertex"], visits["depth"] = vertices, depth[vertices]
    visits["first"], visits["end"] = len(up) + first_down[:-1], len(up) + first_down[1:]
    visits["is_target"] = is_target[vertices]
    hierarchy_link = np.append(up, down)
    links = np.empty(len(hierarchy_link), _LINK)
    links["weight"] = hierarchy.weight[hierarchy_link]
    links["paths"] = hierarchy.paths[hierarchy_link]
    links["other"] = np.append(topology.other[up], depth[topology.other[down]])
    first_up = offsets(np.bincount(link_list[up] >> 1, minlength=size))
    height = int(depth.max()) + 1
    return SweepOrder(visits, links, first_up, hierarchy_link, height, hierarchy.tolerance)
