"""The upward search of a hierarchy: from some seeds, along links to higher ranks only.

A hierarchy with an elimination tree is searched along that tree, with no priority queue: Dibbelt,
Strasser and Wagner, "Customizable Contraction Hierarchies", 2016. Any other is searched by
Dijkstra's algorithm with stall-on-demand: Geisberger, Sanders, Schultes and Delling, "Contraction
Hierarchies: Faster and Simpler Hierarchical Routing in Road Networks", 2008.

A state is *stalled* if it is cheaper to come down to it from a higher state than to go up to it.
No best path then goes up through it. These searches have no heuristic, so a label's `estimate`
holds 1 if its state is stalled, and otherwise 0.
"""

from typing import NamedTuple

from routing.search.frontier import (
    UNSEEN,
    Frontier,
    clear,
    open_count,
    pop,
    push,
    reach,
    reached_count,
)
from routing.search.graph import INFINITY, NONE, cheapest_seed
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.workspace import record_step
from routing.support.arrays import Array
from routing.support.jit import helper, inline, prefetch, signed, unsigned


class UpwardStats(NamedTuple):
    """The work of one upward search, counted as in `SearchResult`."""

    settled: int
    relaxed: int
    peak_open: int


@helper
def upward_search(
    hierarchy: Hierarchy,
    frontier: Frontier,
    direction: int,
    ends: Array,
    stop_rank: int,
    trace: Array,
) -> UpwardStats:
    """Label, by rank, the states that the seeds `ends` reach by going up.

    States from `stop_rank` on get labels, but the search does not go on from them.
    """
    clear(frontier)
    if len(hierarchy.parent):
        return _elimination_tree_search(hierarchy, frontier, direction, ends, stop_rank, trace)
    return _dijkstra_with_stall_on_demand(hierarchy, frontier, direction, ends, stop_rank, trace)


@inline
def _elimination_tree_search(
    hierarchy: Hierarchy,
    frontier: Frontier,
    direction: int,
    ends: Array,
    stop_rank: int,
    trace: Array,
) -> UpwardStats:
    """Only the seeds' ancestors can be reached, so relax the links of those in order of rank."""
    labels = frontier.labels
    # First list the ancestors. A walker goes up the tree from each seed. The lowest walker moves
    # next, and walkers that meet become one. Their ranks are kept as the keys of the idle heap.
    walkers, walker_count = frontier.heap, 0
    for index in range(len(ends)):
        if cheapest_seed(ends, signed(ends[index].state), None) == index:  # one for each state
            walkers[walker_count].key = hierarchy.rank[ends[index].state]
            walker_count += 1
    while walker_count:
        state = len(labels)
        for walker in walkers[:walker_count]:
            state = min(state, walker.key)
        if state >= stop_rank:
            break
        ensure_label(frontier, state)
        prefetch(hierarchy.other, hierarchy.first_link[2 * state + direction])
        prefetch(hierarchy.weight, hierarchy.first_link[2 * state + direction])
        # Replace the walkers at this state by one at its parent. Adding truth values to the
        # counts saves branches that cannot be predicted.
        elsewhere_count = 0
        for index in range(walker_count):
            walkers[elsewhere_count].key = walkers[index].key
            elsewhere_count += walkers[index].key != state
        walkers[elsewhere_count].key = hierarchy.parent[state]
        walker_count = elsewhere_count + (hierarchy.parent[state] != NONE)
    ancestor_count = reached_count(frontier)

    for end in ends:
        state = signed(hierarchy.rank[end.state])
        ensure_label(frontier, state)
        labels[state].cost = min(labels[state].cost, end.cost)

    settled = relaxed = 0
    for index in range(ancestor_count):
        state = signed(frontier.reached[index])
        cost = labels[state].cost
        if cost < INFINITY:
            for link in links_of(hierarchy, state, direction):
                if stop_rank < len(labels):  # The ancestors from there on were not listed.
                    ensure_label(frontier, signed(hierarchy.other[link]))
                # Relax the link. Both fields are always written, which again saves a branch.
                higher, new_cost = labels[hierarchy.other[link]], cost + hierarchy.weight[link]
                old_parent = higher.parent
                higher.parent = state if new_cost < higher.cost else old_parent
                higher.cost = min(new_cost, higher.cost)
                relaxed += 1
            record_step(trace, settled, frontier, direction, state)
            settled += 1
    return UpwardStats(settled, relaxed, 0)


@inline
def ensure_label(frontier: Frontier, state: int) -> None:
    """Give a state a label of infinite cost, unless it has a label already."""
    label = frontier.labels[unsigned(state)]
    if label.slot == UNSEEN:
        reach(frontier, state)
        label.cost, label.estimate, label.parent = INFINITY, 0, NONE


@inline
def mark_stalled(hierarchy: Hierarchy, frontier: Frontier, direction: int, trace: Array) -> None:
    """Stall states after an elimination tree search that went to the very top and left `trace`.

    It works from the top down, and gives each stalled state its lower cost.
    """
    labels = frontier.labels
    for index in range(len(trace) - 1, -1, -1):
        label = labels[trace[index].state]
        least = label.cost
        for link in links_of(hierarchy, signed(trace[index].state), 1 - direction):
            least = min(least, labels[hierarchy.other[link]].cost + hierarchy.weight[link])
        is_stalled = least < label.cost
        label.estimate, label.cost = is_stalled, least


@inline
def _dijkstra_with_stall_on_demand(
    hierarchy: Hierarchy,
    frontier: Frontier,
    direction: int,
    ends: Array,
    stop_rank: int,
    trace: Array,
) -> UpwardStats:
    """Dijkstra's algorithm on the upward links, which does not go on from a stalled state."""
    other, weight = hierarchy.other, hierarchy.weight
    for index in range(len(ends)):
        if ends[index].cost < INFINITY:
            rank = signed(hierarchy.rank[ends[index].state])
            _relax(hierarchy, frontier, rank, ends[index].cost, signed(NONE), stop_rank)
    settled = relaxed = peak_open = 0
    while open_count(frontier):
        peak_open = max(peak_open, open_count(frontier))
        state = pop(frontier)
        label = frontier.labels[state]
        cost, is_stalled = label.cost, False
        for link in links_of(hierarchy, state, 1 - direction):
            higher = frontier.labels[other[link]]
            is_stalled |= (higher.slot != UNSEEN) & (higher.cost + weight[link] < cost)
        label.estimate = is_stalled
        if not is_stalled:
            for link in links_of(hierarchy, state, direction):
                head = signed(other[link])
                _relax(hierarchy, frontier, head, cost + weight[link], state, stop_rank)
                relaxed += 1
        record_step(trace, settled, frontier, direction, state)
        settled += 1
    return UpwardStats(settled, relaxed, peak_open)


@inline
def _relax(
    hierarchy: Hierarchy, frontier: Frontier, state: int, cost: int, parent: int, stop_rank: int
) -> None:
    """Take the way to `state` through `parent`, at `cost`, if it is the first or a cheaper one."""
    label = frontier.labels[state]
    if label.slot == UNSEEN:
        reach(frontier, state)
    elif cost >= label.cost:
        return
    label.cost, label.estimate, label.parent = cost, 0, parent
    if state < stop_rank:
        prefetch(hierarchy.other, hierarchy.first_link[2 * state])
        prefetch(hierarchy.weight, hierarchy.first_link[2 * state])
        push(frontier, state, cost)
