"""The arcs behind the parent pointers that a search leaves."""

import numpy as np

from routing.arrays import Array, offsets
from routing.jit import kernel
from routing.search.graph import Graph, lightest_arc
from routing.search.hierarchy import Hierarchy, link_between, unpack


def tree_arcs(
    searched: Graph | Hierarchy, side: int, parents: Array, states: Array
) -> tuple[Array, Array]:
    """The arcs that join each state and its parent, with their `first` array."""
    parents, found = parents.astype(np.int64), np.zeros(len(states), np.int32)
    if isinstance(searched, Graph):
        tails, heads = (states, parents) if side else (parents, states)
        _find_arcs(searched, tails, heads, found)
        return np.arange(len(states) + 1), found
    _find_links(searched, side, parents, states, found)
    first = offsets(searched.hops[searched.links["arc"][found]])
    arcs = np.zeros(2 * first[-1] + 1, np.int32)
    unpack(searched, found, arcs)
    return first, arcs[: first[-1]]


@kernel
def _find_arcs(graph: Graph, tails: Array, heads: Array, arcs: Array) -> None:
    for index in range(len(arcs)):
        arcs[index] = lightest_arc(graph, tails[index], heads[index])


@kernel
def _find_links(hierarchy: Hierarchy, side: int, lows: Array, highs: Array, links: Array) -> None:
    for index in range(len(links)):
        links[index] = link_between(hierarchy, lows[index], side, highs[index])
