"""Joining opposite links into edges, so that a trip from the middle of one can leave either way."""

import numpy as np

from routing.search.graph import NONE
from routing.support.arrays import Array, group_offsets
from routing.support.jit import kernel


def paired_links(tail: Array, head: Array, junction_count: int) -> tuple[Array, Array]:
    """The edges of some straight links. Each runs from its lower junction, and is sorted by that.

    Returns:
        By edge, a row of its two junctions. And by directed edge, its link or NONE.
    """
    first = group_offsets(np.minimum(tail, head), junction_count)
    # There are at most as many edges as links. Memory that is never written to costs nothing.
    ends, links = np.empty((len(tail), 2), np.int32), np.empty((len(tail), 2), np.int32)
    sorted_links, next_waiting = np.empty_like(tail), np.empty_like(tail)
    first_waiting = np.full(junction_count, NONE, np.int32)
    _sort_by_lower_end(tail, head, first.copy(), sorted_links)
    edge_count = _pair(tail, head, first, sorted_links, first_waiting, next_waiting, ends, links)
    return ends[:edge_count], links[:edge_count].ravel()


@kernel
def _sort_by_lower_end(tail: Array, head: Array, next_place: Array, sorted_links: Array) -> None:
    for link in range(len(tail)):
        low = min(tail[link], head[link])
        sorted_links[next_place[low]] = link
        next_place[low] += 1


@kernel
def _pair(
    tail: Array,
    head: Array,
    first: Array,
    sorted_links: Array,
    first_waiting: Array,
    next_waiting: Array,
    ends: Array,
    links: Array,
) -> int:
    """Fill in `ends` and `links` by edge, and count the edges.

    An edge that has only its forward link waits for a backward one, in a linked list that starts
    at `first_waiting[its higher junction]` and goes on through `next_waiting`.
    """
    edge_count = 0
    for low in range(len(first) - 1):
        first_edge = edge_count
        for index in range(first[low], first[low + 1]):
            link = sorted_links[index]
            if tail[link] == low:
                high = head[link]
                ends[edge_count, 0], ends[edge_count, 1] = low, high
                links[edge_count, 0], links[edge_count, 1] = link, NONE
                next_waiting[edge_count], first_waiting[high] = first_waiting[high], edge_count
                edge_count += 1
        # The list has the last link first, so this order keeps parallel streets whole.
        for index in range(first[low + 1] - 1, first[low] - 1, -1):
            link = sorted_links[index]
            high = tail[link]
            if high == low:
                continue
            edge = first_waiting[high]
            if edge != NONE:
                links[edge, 1], first_waiting[high] = link, next_waiting[edge]
            else:
                ends[edge_count, 0], ends[edge_count, 1] = low, high
                links[edge_count, 0], links[edge_count, 1] = NONE, link
                edge_count += 1
        for new_edge in range(first_edge, edge_count):
            first_waiting[ends[new_edge, 1]] = NONE
    return edge_count
