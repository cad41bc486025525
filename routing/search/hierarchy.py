"""A contraction hierarchy, and its queries.

States are known by their rank. A query climbs from both ends until it reaches the *core*, the
few highest states, and a table of all distances within the core joins the two climbs.
"""

import math
from collections.abc import Callable
from typing import Annotated, NamedTuple

import numpy as np

from routing.arrays import Array, Int32s, Int64s, UInt32s, offsets, spans
from routing.jit import inline, kernel, prefetch, signed, unsigned, view
from routing.search.best_first import Outcome
from routing.search.contraction import IN, LINK, OUT, contract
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
from routing.search.graph import INFINITY, MEASURE, NONE, Graph, add_measure, cheapest_seed
from routing.search.workspace import Workspace, record
from routing.storage.parts import stored

_TIER_GROWTH = 4
_MAX_CORE = 4096


@stored(version=2)
class Hierarchy(NamedTuple):
    rank: Int32s
    first_link: UInt32s
    """List 2r + OUT leaves rank r upward, and list 2r + IN comes down to it."""
    links: Annotated[Array, LINK]
    link_measures: Annotated[Array, MEASURE]
    halves: Int32s
    """By shortcut: the two arcs or shortcuts that it joins, and the hops of the first."""
    hops: Int32s
    core_costs: Int64s


class Climb(NamedTuple):
    settled: int
    relaxed: int
    peak_open: int
    entrances: int


def build_hierarchy(
    graph: Graph,
    measures: Callable[[], Array],
    advance: Callable[[float], None],
    order: Array | None = None,
) -> Hierarchy:
    """`measures` gives those of the arcs, which need take no memory until the end."""
    order, lists, links, halves, hops = contract(graph, advance, order)
    core_size = _core_size(graph.size)
    # Only the core must be in the exact order. Below it, neighbours had better stay neighbours.
    end, tier = graph.size - core_size, core_size
    while end > 0:
        tier *= _TIER_GROWTH
        order[max(0, end - tier) : end].sort()
        end -= tier
    counts = lists["count"][order].ravel().astype(np.int64)
    links = links[spans(lists["start"][order].ravel().astype(np.int64), counts)]
    first_link = offsets(counts).astype(np.uint32)
    rank = np.empty(graph.size, np.int32)
    rank[order] = np.arange(graph.size)
    links["other"] = rank[links["other"]]
    halves = np.column_stack([halves, hops[halves[:, 0]]])
    link_measures = measure_links(links, halves, measures())
    costs, transposed = (np.full((core_size, core_size), INFINITY) for _ in range(2))
    hierarchy = Hierarchy(rank, first_link, links, link_measures, halves, hops.copy(), costs)
    _fill_core(hierarchy, (costs, transposed))
    return hierarchy


def measure_links(links: Array, halves: Array, arc_measures: Array) -> Array:
    measures = np.concatenate([arc_measures, np.zeros(len(halves), MEASURE)])
    _add_halves(halves, measures)
    return measures.take(links["arc"])


def _core_size(state_count: int) -> int:
    """The table grows no faster than the graph, except that a small town can spare 13 MB."""
    size = max(int(4 * math.sqrt(state_count)), min(1280, state_count // 12))
    return min(size, state_count, _MAX_CORE)


@kernel
def _add_halves(halves: Array, measures: Array) -> None:
    first_shortcut = len(measures) - len(halves)
    for index in range(len(halves)):
        for half in range(2):
            add_measure(measures[first_shortcut + index], measures[halves[index, half]])


@kernel
def _fill_core(hierarchy: Hierarchy, tables: tuple[Array, Array]) -> None:
    """From the top down: the way from a state to any higher one begins with an upward link."""
    size, floor = len(hierarchy.core_costs), core_floor(hierarchy)
    for low in range(size - 1, -1, -1):
        for side in range(2):
            table = tables[side]
            row = table[low, low + 1 :]
            table[low, low] = 0
            for link in links_of(hierarchy, floor + low, side):
                onward, weight = table[link.other - floor, low + 1 :], link.weight
                for index in range(len(row)):
                    row[index] = min(row[index], weight + onward[index])
            for high in range(low + 1, size):
                tables[1 - side][high, low] = table[low, high]


def query(
    hierarchy: Hierarchy, space: Workspace, sources: Array, targets: Array, limit: int, trace: Array
) -> Outcome:
    """Find a path cheaper than `limit`, and write its links to the workspace's `path`."""
    floor, link_path = core_floor(hierarchy), space.path
    ahead, behind = space.frontiers
    # The path is written last, so until then its memory can list the entrances to the core.
    ways_in, ways_out = link_path[: len(link_path) // 2], link_path[len(link_path) // 2 :]
    up = climb(hierarchy, ahead, signed(OUT), sources, floor, ways_in, trace)
    down = climb(hierarchy, behind, signed(IN), targets, floor, ways_out, trace[up.settled :])
    settled, relaxed = up.settled + down.settled, up.relaxed + down.relaxed
    peak_open = max(up.peak_open, down.peak_open)

    best, leaves, joins = limit, NONE, NONE
    for index in range(reached_count(behind)):
        state = signed(behind.reached[index])
        there, back = ahead.labels[state], behind.labels[state]
        if there.slot != UNSEEN and there.cost + back.cost < best:
            best, leaves, joins = there.cost + back.cost, state, state
    for way_in in ways_in[: up.entrances]:
        row, cost_in = hierarchy.core_costs[way_in - floor], ahead.labels[way_in].cost
        for way_out in ways_out[: down.entrances]:
            cost = cost_in + row[way_out - floor] + behind.labels[way_out].cost
            if cost < best:
                best, leaves, joins = cost, way_in, way_out
    if leaves == NONE:
        return Outcome(best, NONE, NONE, 0, settled, relaxed, peak_open, 0)

    first, count = _descend(hierarchy, ahead, signed(OUT), leaves, link_path)
    for index in range(count // 2):
        mirror = count - 1 - index
        link_path[index], link_path[mirror] = link_path[mirror], link_path[index]
    count += _cross_core(hierarchy, leaves, joins, link_path[count:])
    last, more = _descend(hierarchy, behind, signed(IN), joins, link_path[count:])
    source, target = (
        cheapest_seed(sources, first, hierarchy.rank),
        cheapest_seed(targets, last, hierarchy.rank),
    )
    return Outcome(best, source, target, count + more, settled, relaxed, peak_open, 0)


def unpack(hierarchy: Hierarchy, link_path: Array, arcs: Array) -> int:
    """Count the graph's arcs behind some links. Write them too, if `arcs` is over twice as long."""
    count = 0
    for link in link_path:
        count += hierarchy.hops[hierarchy.links[link].arc]
    if 2 * count >= len(arcs):
        return count

    # Each shortcut sits at the place of its first arc until it is split. Splitting breadth
    # first, and without branches, lets the processor wait for several cache misses at once.
    first_shortcut = len(hierarchy.hops) - len(hierarchy.halves)
    queue, done, queued, place = arcs[count:], 0, 0, 0
    for link in link_path:
        arc = hierarchy.links[link].arc
        arcs[place], queue[queued] = arc, place
        queued, place = queued + (arc >= first_shortcut), place + hierarchy.hops[arc]
    while done < queued:
        place = queue[done]
        halves = hierarchy.halves[arcs[place] - first_shortcut]
        for second in range(2):
            half, at = halves[second], place + second * halves[2]
            arcs[at], queue[queued] = half, at
            queued += half >= first_shortcut
        done += 1
    return count


@inline
def climb(
    hierarchy: Hierarchy,
    frontier: Frontier,
    side: int,
    ends: Array,
    floor: int,
    entrances: Array,
    trace: Array,
) -> Climb:
    """Search upward as far as the rank `floor`, and list the states by which it enters there.

    A state that a higher one reaches more cheaply is *stalled*: it is on no shortest path, and
    its label's bound is set to say so.
    """
    clear(frontier)
    for index in range(len(ends)):
        if ends[index].cost < INFINITY:
            rank = signed(hierarchy.rank[ends[index].state])
            _offer(hierarchy, frontier, rank, ends[index].cost, signed(NONE), floor)
    settled = relaxed = peak_open = 0
    while open_count(frontier):
        peak_open = max(peak_open, open_count(frontier))
        state = pop(frontier)
        label = frontier.labels[state]
        cost, is_stalled = label.cost, False
        for link in links_of(hierarchy, state, 1 - side):
            above = frontier.labels[link.other]
            is_stalled |= (above.slot != UNSEEN) & (above.cost + link.weight < cost)
        label.bound = is_stalled
        if not is_stalled:
            for link in links_of(hierarchy, state, side):
                _offer(hierarchy, frontier, signed(link.other), cost + link.weight, state, floor)
                relaxed += 1
        record(trace, settled, frontier, side, state)
        settled += 1
    entrance_count = _choose_entrances(hierarchy, frontier, side, floor, entrances)
    for state in entrances[:entrance_count]:
        record(trace, settled, frontier, side, signed(state))
        settled += 1
    return Climb(settled, relaxed, peak_open, entrance_count)


@inline
def _choose_entrances(
    hierarchy: Hierarchy, frontier: Frontier, side: int, floor: int, entrances: Array
) -> int:
    """Of the core states reached, list those that no cheaper one leads to at no greater cost."""
    candidates, size = frontier.heap, 0  # the heap is empty, so its memory is free
    for state in frontier.reached[: reached_count(frontier)]:
        candidates[size].key, candidates[size].state = frontier.labels[state].cost, state - floor
        size += state >= floor
    count = 0
    while size:
        least, chosen = INFINITY, 0
        for candidate in candidates[:size]:
            if candidate.key < least:
                least, chosen = candidate.key, signed(candidate.state)
        entrances[count], count, kept = floor + chosen, count + 1, 0
        for index in range(size):
            cost, other = candidates[index].key, signed(candidates[index].state)
            start, end = (chosen, other) if side == OUT else (other, chosen)
            candidates[kept].key, candidates[kept].state = cost, other
            kept += least + hierarchy.core_costs[start, end] > cost
        size = kept
    return count


@inline
def core_floor(hierarchy: Hierarchy) -> int:
    return len(hierarchy.rank) - len(hierarchy.core_costs)


@view
def links_of(hierarchy: Hierarchy, state: int, side: int) -> Array:
    index = unsigned(2 * state + side)
    first, end = hierarchy.first_link[index], hierarchy.first_link[index + unsigned(1)]
    return hierarchy.links[signed(first) : signed(end)]


@inline
def link_between(hierarchy: Hierarchy, low: int, side: int, high: int) -> int:
    link = signed(hierarchy.first_link[2 * low + side])
    while hierarchy.links[link].other != high:
        link += 1
    return link


@inline
def _offer(
    hierarchy: Hierarchy, frontier: Frontier, state: int, cost: int, parent: int, floor: int
) -> None:
    label = frontier.labels[state]
    if label.slot == UNSEEN:
        reach(frontier, state)
    elif cost >= label.cost:
        return
    label.cost, label.bound, label.parent = cost, 0, parent
    if state < floor:
        prefetch(hierarchy.links, hierarchy.first_link[2 * state])
        prefetch(hierarchy.links, hierarchy.first_link[2 * state + 1])
        push(frontier, state, cost)


@inline
def _descend(
    hierarchy: Hierarchy, frontier: Frontier, side: int, state: int, link_path: Array
) -> tuple[int, int]:
    """Write the links from a state down to its seed. Returns that seed's rank, and their number."""
    count = 0
    while frontier.labels[state].parent != NONE:
        parent = signed(frontier.labels[state].parent)
        link_path[count] = link_between(hierarchy, parent, side, state)
        count, state = count + 1, parent
    return state, count


@inline
def _cross_core(hierarchy: Hierarchy, start: int, end: int, link_path: Array) -> int:
    """Write the links between two core states. The lower one is not the summit, so it moves up."""
    floor, costs = core_floor(hierarchy), hierarchy.core_costs
    rising, falling = 0, len(link_path)
    while start != end:
        remaining = costs[start - floor, end - floor]
        side = OUT if start < end else IN
        link = signed(hierarchy.first_link[2 * min(start, end) + side])
        while True:
            other = signed(hierarchy.links[link].other)
            new_start, new_end = (other, end) if side == OUT else (start, other)
            if (
                hierarchy.links[link].weight + costs[new_start - floor, new_end - floor]
                == remaining
            ):
                break
            link += 1
        start, end = new_start, new_end
        if side == OUT:
            link_path[rising], rising = link, rising + 1
        else:
            link_path[falling - 1], falling = link, falling - 1
    for index in range(len(link_path) - falling):
        link_path[rising + index] = link_path[falling + index]
    return rising + len(link_path) - falling
