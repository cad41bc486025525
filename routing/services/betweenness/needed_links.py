"""Which links of a hierarchy lie on best routes, so that sweeps can leave out the others."""

from typing import NamedTuple

import numpy as np

from routing.search.graph import NONE
from routing.search.hierarchy.customizable import CchTopology
from routing.services.betweenness.depth_first import depth_first
from routing.services.betweenness.path_counts import CountedHierarchy
from routing.support.arrays import (
    Array,
    offsets,
    rows_of_items,
    stable_order,
)
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import kernel, pinned, signed

_VERTICES_PER_SLICE = 10_000  # Between slices, Python can hear Ctrl-C.


class _Separators(NamedTuple):
    """By vertex, its *separator*: the ancestors that it or a vertex below it is linked to."""

    first: Array
    """By vertex: where its `depths` begin."""
    depths: Array
    """The depth of each of those ancestors."""


def needed_links(hierarchy: CountedHierarchy) -> Array:
    """By link: whether it is a shortest way between its ends. No route uses any other."""
    parent = hierarchy.topology.parent
    vertices, depth = depth_first(parent, np.ones(len(parent), bool))
    height, separators = depth.max() + 1, pinned(_separators(hierarchy.topology, depth))
    costs, is_needed = np.zeros((2, height, height)), np.zeros(len(hierarchy.weight), bool)
    for start in range(0, len(vertices), _VERTICES_PER_SLICE):
        raise_if_cancelled()
        some_vertices = vertices[start : start + _VERTICES_PER_SLICE]
        _mark_needed(pinned(hierarchy), separators, some_vertices, depth, costs, is_needed)
    return is_needed


def _separators(topology: CchTopology, depth: Array) -> _Separators:
    """The first pass counts each separator's vertices, and the second lists them."""
    size, order = len(topology.rank), stable_order(topology.other)
    lower_ends = rows_of_items(topology.first_link[::2])[order]
    tree_and_links = topology.parent, depth, lower_ends, topology.other[order]
    sizes = np.zeros(size, np.int64)
    _list_separators(*tree_and_links, np.full(size, NONE), sizes, np.empty(0, np.uint32))
    first = offsets(sizes)
    depths = np.empty(first[-1], np.uint32)
    _list_separators(*tree_and_links, np.full(size, NONE), first.copy(), depths)
    return _Separators(first, depths)


@kernel
def _list_separators(
    parent: Array,
    depth: Array,
    lower_ends: Array,
    higher_ends: Array,
    last_added: Array,
    next_position: Array,
    depths: Array,
) -> None:
    """Add each link's higher end to the separators of all vertices on the way up to it.

    The links must be in order of their higher ends. If `depths` is empty, this only counts.
    """
    for link in range(len(lower_ends)):
        vertex, higher = signed(lower_ends[link]), signed(higher_ends[link])
        while vertex != higher and last_added[vertex] != higher:
            last_added[vertex] = higher
            if len(depths):
                depths[next_position[vertex]] = depth[higher]
            next_position[vertex] += 1
            vertex = signed(parent[vertex])


@kernel
def _mark_needed(
    hierarchy: CountedHierarchy,
    separators: _Separators,
    vertices: Array,
    depth: Array,
    costs: Array,
    is_needed: Array,
) -> None:
    """Walk on through these vertices, keeping the least costs between each and its separator.

    `costs[OUT, i, j]` is that from the ancestor at depth i to the one at depth j, and
    `costs[IN, i, j]` is that of the way back. Of two vertices in a separator, the higher is in the
    separator of the lower, so every cost that is read has been worked out.
    """
    topology = hierarchy.topology
    for vertex in vertices:
        level = depth[vertex]
        separator = separators.depths[separators.first[vertex] : separators.first[vertex + 1]]
        for direction in range(2):
            least, link_list = costs[direction, level], 2 * vertex + direction
            links = range(topology.first_link[link_list], topology.first_link[link_list + 1])
            for above in separator:
                least[above] = np.inf
            for link in links:
                weight, onward = (
                    hierarchy.weight[link],
                    costs[direction, depth[topology.other[link]]],
                )
                for above in separator:
                    least[above] = min(least[above], weight + onward[above])
            for link in links:
                limit = least[depth[topology.other[link]]] + hierarchy.tolerance
                is_needed[link] = hierarchy.weight[link] <= limit
            for above in separator:
                costs[1 - direction, above, level] = least[above]
