"""The links that a sweep follows, laid out in the order in which it reads them."""

from typing import NamedTuple

import numpy as np

from routing.search.graph import NONE
from routing.search.hierarchy.customizable import CchTopology
from routing.search.hierarchy.structure import IN, OUT
from routing.services.betweenness.path_counts import CountedHierarchy
from routing.support.arrays import (
    Array,
    group_offsets,
    offsets,
    rows_of_items,
    stable_order,
    take_rows,
)
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import kernel, pinned, signed

_VERTICES_PER_SLICE = 10_000  # Between slices, Python can hear Ctrl-C.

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
    link_list, is_needed = rows_of_items(topology.first_link), _needed_links(hierarchy)
    up, down = (np.flatnonzero(is_needed & (link_list & 1 == way)) for way in (OUT, IN))
    is_target = np.zeros(size, bool)
    is_target[targets] = True
    is_visited = is_target.copy()
    is_visited[topology.other[down]] = True
    vertices, depth = _depth_first(topology.parent, is_visited)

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


class _Separators(NamedTuple):
    """By vertex, its *separator*: the ancestors that it or a vertex below it is linked to."""

    first: Array
    """By vertex: where its `depths` begin."""
    depths: Array
    """The depth of each of those ancestors."""


def _needed_links(hierarchy: CountedHierarchy) -> Array:
    """By link: whether it is a shortest way between its ends. No route uses any other."""
    parent = hierarchy.topology.parent
    vertices, depth = _depth_first(parent, np.ones(len(parent), bool))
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


def _depth_first(parent: Array, is_visited: Array) -> tuple[Array, Array]:
    """The vertices to visit, in preorder; and by vertex, how many of its ancestors are visited."""
    depth, position, branch_size = np.zeros((3, len(parent) + 1), np.int64)
    _number_depth_first(parent, is_visited, depth, position, branch_size)
    vertices = np.empty(np.count_nonzero(is_visited), np.int64)
    vertices[position[:-1][is_visited]] = np.flatnonzero(is_visited)
    return vertices, depth


@kernel
def _number_depth_first(
    parent: Array, is_visited: Array, depth: Array, position: Array, branch_size: Array
) -> None:
    """Find each vertex's depth and its position in preorder, counting only those that are visited.

    The last three arrays have a further item, which the parent NONE of the roots picks.
    """
    for vertex in range(len(parent)):
        branch_size[vertex] += is_visited[vertex]
        branch_size[parent[vertex]] += branch_size[vertex]
    next_position = branch_size  # A vertex's size is no longer needed once it has its position.
    next_position[NONE] = 0
    for vertex in range(len(parent) - 1, -1, -1):
        above = parent[vertex]
        depth[vertex] = 0 if above == NONE else depth[above] + is_visited[above]
        position[vertex] = next_position[above]
        next_position[above] += branch_size[vertex]
        next_position[vertex] = position[vertex] + is_visited[vertex]
