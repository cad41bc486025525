"""A customizable contraction hierarchy that counts the paths that tie.

A link between two vertices stands for the shortest of the paths between them that pass only lower
vertices. Such a path is an arc, or it splits at its highest inner vertex into the two sides of one
lower triangle. So customization can count those paths while it weighs them. And every path of the
graph is exactly one path of links that first climbs and then descends, so none is counted twice.

Vertices are known by their ranks here.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.search.graph import NONE
from routing.search.hierarchy.customizable import CchTopology, build_cch_topology
from routing.services.betweenness.junction_graph import JunctionGraph
from routing.support.arrays import Array, group_offsets
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import inline, kernel, pinned, signed

_LINKS_PER_SLICE = 100_000  # Between slices, Python can hear Ctrl-C.


class CountedHierarchy(NamedTuple):
    """The links of a hierarchy, with their weights and their numbers of paths."""

    topology: CchTopology
    arc_weight: Array
    tolerance: float
    """Paths tie if their weights differ by no more than this."""
    weight: Array
    """By link: the weight of the paths that it stands for."""
    paths: Array
    """By link: how many those are."""


def counted_hierarchy(graph: JunctionGraph) -> CountedHierarchy:
    """Contract the graph in its order.

    Raises:
        TooDenseError: There would be too many links.
    """
    size = len(graph.order)
    topology = build_cch_topology(group_offsets(graph.tail, size), graph.head, graph.order)
    weight, paths = np.zeros((2, len(topology.other)))
    hierarchy = CountedHierarchy(topology, graph.weight, graph.tolerance, weight, paths)
    link_to = np.full(size, NONE)
    for start, stop in _slices(topology):
        _weigh_and_count(pinned(hierarchy), link_to, start, stop)
    return hierarchy


def arc_flows(hierarchy: CountedHierarchy, link_flows: Array) -> Array:
    """By arc: its flow, if that of each link is shared equally among the link's paths."""
    flow_per_path = link_flows / hierarchy.paths
    flows, link_to = (
        np.zeros(len(hierarchy.arc_weight)),
        np.full(len(hierarchy.topology.rank), NONE),
    )
    for start, stop in _slices(hierarchy.topology, descending=True):
        _hand_down(pinned(hierarchy), link_to, flow_per_path, flows, start, stop)
    return flows


def _slices(topology: CchTopology, descending: bool = False) -> Iterator[tuple[int, int]]:
    """Ranges of ranks that have about equally many links."""
    size = len(topology.rank)
    starts = np.flatnonzero(np.diff(topology.first_link[:-1:2] // _LINKS_PER_SLICE, prepend=-1))
    slices = list(zip(starts.tolist(), [*starts[1:].tolist(), size], strict=True))
    for bounds in reversed(slices) if descending else slices:
        raise_if_cancelled()
        yield bounds


@kernel
def _weigh_and_count(hierarchy: CountedHierarchy, link_to: Array, start: int, stop: int) -> None:
    """Fill in `weight` and `paths` for the ranks `start:stop`, once those below are done."""
    topology, weight, paths = hierarchy.topology, hierarchy.weight, hierarchy.paths
    for link_list in range(2 * start, 2 * stop):
        first, end = _index_links(topology, link_list, link_to)
        for link in range(first, end):
            weight[link], arc = np.inf, topology.link_arc[link]
            while arc != NONE:
                _relax(hierarchy, link, hierarchy.arc_weight[arc], 1.0)
                arc = topology.parallel_arc[arc]
        for fan in topology.fans[topology.first_fan[link_list] : topology.first_fan[link_list + 1]]:
            for side in range(fan.start, fan.end):
                link = link_to[topology.other[side]]
                _relax(
                    hierarchy, link, weight[fan.link] + weight[side], paths[fan.link] * paths[side]
                )


@inline
def _relax(hierarchy: CountedHierarchy, link: int, weight: float, paths: float) -> None:
    """Let some paths of one weight replace those of a link, or join them if they tie."""
    if weight < hierarchy.weight[link] - hierarchy.tolerance:
        hierarchy.weight[link], hierarchy.paths[link] = weight, paths
    elif weight <= hierarchy.weight[link] + hierarchy.tolerance:
        hierarchy.paths[link] += paths


@kernel
def _hand_down(
    hierarchy: CountedHierarchy,
    link_to: Array,
    flow_per_path: Array,
    flows: Array,
    start: int,
    stop: int,
) -> None:
    """Pass the flow on the links of the ranks `start:stop` to their arcs and lower triangles."""
    topology, weight, paths = hierarchy.topology, hierarchy.weight, hierarchy.paths
    for link_list in range(2 * stop - 1, 2 * start - 1, -1):
        first, end = _index_links(topology, link_list, link_to)
        for link in range(first, end):
            arc = topology.link_arc[link]
            while arc != NONE:
                if hierarchy.arc_weight[arc] <= weight[link] + hierarchy.tolerance:
                    flows[arc] = flow_per_path[link]
                arc = topology.parallel_arc[arc]
        for fan in topology.fans[topology.first_fan[link_list] : topology.first_fan[link_list + 1]]:
            for side in range(fan.start, fan.end):
                link = link_to[topology.other[side]]
                if weight[fan.link] + weight[side] <= weight[link] + hierarchy.tolerance:
                    flow_per_path[fan.link] += flow_per_path[link] * paths[side]
                    flow_per_path[side] += flow_per_path[link] * paths[fan.link]


@inline
def _index_links(topology: CchTopology, link_list: int, link_to: Array) -> tuple[int, int]:
    """Note each link of a list under its higher end. Returns the range of those links."""
    first, end = signed(topology.first_link[link_list]), signed(topology.first_link[link_list + 1])
    for link in range(first, end):
        link_to[topology.other[link]] = link
    return first, end
