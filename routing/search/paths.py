"""Finding a path with any kind of path finder, and turning what it leaves into arcs.

A *path finder* is a record of all that one algorithm needs: a graph with a heuristic, a hierarchy,
or hub labels. Compiled code calls `find_path` and `write_arcs`, which choose their code by its
class. So a new algorithm needs only a record of its own, and to be registered with those two. The
other functions here are for Python to call.
"""

from typing import TypeAlias

import numpy as np

from routing.search.best_first import (
    Bidirectional,
    SearchResult,
    Unidirectional,
    bidirectional_search,
    search,
)
from routing.search.graph import INFINITY, NONE, Graph, add_measure, lightest_arc, seeds
from routing.search.hierarchy.query import query
from routing.search.hierarchy.structure import Hierarchy, link_between
from routing.search.hierarchy.unpacking import unpack
from routing.search.hub_labels.query import read_labels
from routing.search.hub_labels.structure import HubLabels
from routing.search.workspace import NO_TRACE, Workspace
from routing.support.arrays import Array
from routing.support.jit import kernel, pinned, prefetch, signed, singledispatch, unsigned

PathFinder: TypeAlias = Unidirectional | Bidirectional | Hierarchy | HubLabels


@singledispatch
def find_path(
    path_finder: PathFinder,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    """Search as this kind of path finder does.

    The path that is found is cheaper than `limit`, and is left in the workspace's `path`.
    """
    raise NotImplementedError


@singledispatch
def write_arcs(path_finder: PathFinder, path: Array, arcs: Array) -> int:
    """Write to `arcs` the graph's arcs along a `path` that `find_path` left.

    Returns their number, or NONE if `arcs` is too short.
    """
    raise NotImplementedError


@write_arcs.register(Unidirectional)
@write_arcs.register(Bidirectional)
def _copy_arcs(_: PathFinder, path: Array, arcs: Array) -> int:
    if len(path) > len(arcs):
        return NONE
    for index in range(len(path)):
        arcs[index] = path[index]
    return len(path)


find_path.register(Unidirectional)(search)
find_path.register(Bidirectional)(bidirectional_search)
find_path.register(Hierarchy)(query)
find_path.register(HubLabels)(read_labels)
write_arcs.register(Hierarchy)(unpack)


@write_arcs.register(HubLabels)
def _copy_arcs_of_links(labels: HubLabels, links: Array, arcs: Array) -> int:
    count = signed(0)
    for link in links:
        prefetch(labels.arcs, labels.first_arc[unsigned(link)])
    for link in links:
        along = labels.arcs[labels.first_arc[unsigned(link)] : labels.first_arc[unsigned(link + 1)]]
        if count + len(along) > len(arcs):
            return NONE
        for index in range(len(along)):
            arcs[unsigned(count + index)] = along[index]
        count += len(along)
    return count


@singledispatch
def add_path_measures(path_finder: PathFinder, path: Array, measure: np.record) -> bool:
    """Add a path's figures without unpacking it, if the path finder can. Returns whether it did."""
    return False


@add_path_measures.register(Hierarchy)
def _add_measures_of_links(hierarchy: Hierarchy, links: Array, measure: np.record) -> bool:
    if not len(hierarchy.measures):
        return False
    for link in links:
        add_measure(measure, hierarchy.measures[link])
    return True


@add_path_measures.register(HubLabels)
def _add_measures_of_labels(labels: HubLabels, links: Array, measure: np.record) -> bool:
    return add_path_measures(labels.hierarchy, links, measure)  # type: ignore[no-any-return]


def run_search(
    path_finder: PathFinder,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int = INFINITY,
    trace: Array = NO_TRACE,
) -> SearchResult:
    """Call `find_path` from Python."""
    return _find_path_kernel(pinned(path_finder), workspace, sources, targets, limit, trace)


def shortest_path_tree(graph: Graph, workspace: Workspace, sources: Array) -> Array:
    """Label every state that the sources lead to. Returns them in the order of their costs."""
    result = run_search(Unidirectional(graph), workspace, sources, seeds([]), trace=workspace.trace)
    return workspace.trace["state"][: result.settled]


def costs_from(graph: Graph, workspace: Workspace, sources: Array) -> Array:
    """By state: the least cost from the `sources`, which is INFINITY where there is no path."""
    run_search(Unidirectional(graph), workspace, sources, seeds([]))
    frontier, costs = workspace.frontiers[0], np.full(graph.size, INFINITY)
    costs[frontier.reached_states] = frontier.labels["cost"][frontier.reached_states]
    return costs


def arcs_between(graph: Graph, tails: Array, heads: Array) -> Array:
    """The lightest arc from each tail to its head."""
    arcs = np.zeros(len(tails), np.int32)
    _find_arcs(pinned(graph), tails.astype(np.int64), heads.astype(np.int64), arcs)
    return arcs


def links_between(
    hierarchy: Hierarchy, direction: int, low_ranks: Array, high_ranks: Array
) -> Array:
    """The link that joins each low rank and its high one."""
    links = np.zeros(len(low_ranks), np.int32)
    _find_links(
        pinned(hierarchy), direction, low_ranks.astype(np.int64), high_ranks.astype(np.int64), links
    )
    return links


def unpack_links(hierarchy: Hierarchy, links: Array) -> tuple[Array, Array]:
    """Unpack each link. Returns `first` and `arcs`: link i has `arcs[first[i]:first[i + 1]]`."""
    first, arcs = np.zeros(len(links) + 1, np.int64), np.zeros(16 * len(links) + 64, np.int32)
    while not _unpack_each(pinned(hierarchy), links, first, arcs):
        arcs = np.zeros(4 * len(arcs), np.int32)
    return first, arcs[: first[-1]].copy()


@kernel
def _find_path_kernel(
    path_finder: PathFinder,
    workspace: Workspace,
    sources: Array,
    targets: Array,
    limit: int,
    trace: Array,
) -> SearchResult:
    return find_path(path_finder, workspace, sources, targets, limit, trace)  # type: ignore[no-any-return]


@kernel
def _unpack_each(hierarchy: Hierarchy, links: Array, first: Array, arcs: Array) -> bool:
    """Fill `first` and `arcs`. Returns False if `arcs` is too short."""
    for index in range(len(links)):
        count = write_arcs(hierarchy, links[index : index + 1], arcs[first[index] :])
        if count == NONE:
            return False
        first[index + 1] = first[index] + count
    return True


@kernel
def _find_arcs(graph: Graph, tails: Array, heads: Array, arcs: Array) -> None:
    for index in range(len(arcs)):
        arcs[index] = lightest_arc(graph, tails[index], heads[index])


@kernel
def _find_links(
    hierarchy: Hierarchy, direction: int, low_ranks: Array, high_ranks: Array, links: Array
) -> None:
    for index in range(len(links)):
        links[index] = link_between(hierarchy, low_ranks[index], direction, high_ranks[index])
