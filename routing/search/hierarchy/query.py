"""A contraction hierarchy, and its queries.

States are known by their rank, and a *link* is an arc or a shortcut between a state and a higher
one. A query climbs from both ends. If there is a *core* of the few highest states, the climbs stop
there, and a table of all distances within it joins them.
"""

from typing import Annotated, NamedTuple

import numpy as np

from routing.search.best_first import SearchResult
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
from routing.search.graph import INFINITY, MEASURE, NONE, add_measure, cheapest_seed, set_measure
from routing.search.workspace import Workspace, record
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s, Int64s, UInt32s
from routing.support.jit import helper, inline, kernel, pinned, prefetch, signed, unsigned

OUT, IN = 0, 1

HALVES = np.dtype([("first", "<i4"), ("second", "<i4")])
"""The two links that a shortcut joins, or else an arc and NONE."""

NO_MEASURES = np.zeros(0, MEASURE)
_FEW_ENTRANCES = 64  # up to here, trying every pair is quicker than weeding some out
_IN_ORDER = np.zeros(0, np.int32)


@stored(version=2)
class Hierarchy(NamedTuple):
    rank: Int32s
    parent: Int32s
    """By rank: the elimination tree, in which links lead only to ancestors. It may be empty."""
    first_link: UInt32s
    """List 2r + OUT leaves rank r upward, and list 2r + IN comes down to it."""
    other: UInt32s
    """By link, like the next three: its higher end."""
    weight: Int64s
    halves: Annotated[Array, HALVES]
    measures: Annotated[Array, MEASURE]
    """Empty until `measured`."""
    core_costs: Int64s


@stored(version=1)
class LinkMeasures(NamedTuple):
    """Those of a hierarchy that was stored without them, since single routes need none."""

    measures: Annotated[Array, MEASURE]


class Climb(NamedTuple):
    settled: int
    relaxed: int
    peak_open: int


def measured(hierarchy: Hierarchy, arc_measures: Array, order: Array | None = None) -> Hierarchy:
    """With the measures of its links, which many trips need so as not to unpack them.

    `order` has the links with every shortcut after its halves, if their own does not.
    """
    hierarchy = hierarchy._replace(measures=np.empty(len(hierarchy.other), MEASURE))
    _measure_links(pinned(hierarchy), arc_measures, _IN_ORDER if order is None else order)
    return hierarchy


def with_core(hierarchy: Hierarchy, size: int) -> Hierarchy:
    """Among these highest ranks, links must lead only upward."""
    costs, transposed = (np.full((size, size), INFINITY) for _ in range(2))
    hierarchy = hierarchy._replace(core_costs=costs)
    _fill_core(pinned(hierarchy), (costs, transposed))
    return hierarchy


@kernel
def _measure_links(hierarchy: Hierarchy, arc_measures: Array, order: Array) -> None:
    measures = hierarchy.measures
    for index in range(len(measures)):
        link = order[index] if len(order) else index
        own, halves = measures[link], hierarchy.halves[link]
        if halves.second != NONE:
            set_measure(own, measures[unsigned(halves.first)])
            add_measure(own, measures[unsigned(halves.second)])
        elif halves.first != NONE:
            set_measure(own, arc_measures[unsigned(halves.first)])
        else:
            own.length = own.duration = own.penalties = 0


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
                onward = table[hierarchy.other[link] - floor, low + 1 :]
                weight = hierarchy.weight[link]
                for index in range(len(row)):
                    row[index] = min(row[index], weight + onward[index])
            for high in range(low + 1, size):
                tables[1 - side][high, low] = table[low, high]


def query(
    hierarchy: Hierarchy, space: Workspace, sources: Array, targets: Array, limit: int, trace: Array
) -> SearchResult:
    """Find a path cheaper than `limit`, and write its links to the workspace's `path`."""
    floor, link_path = core_floor(hierarchy), space.path
    ahead, behind = space.frontiers
    # The path is written last, so until then its memory can list the entrances to the core.
    ways_in, ways_out = link_path[: len(link_path) // 2], link_path[len(link_path) // 2 :]
    up = upward_search(hierarchy, ahead, signed(OUT), sources, floor, trace)
    in_count = _choose_entrances(hierarchy, ahead, signed(OUT), ways_in, trace[up.settled :])
    settled = up.settled + in_count
    down = upward_search(hierarchy, behind, signed(IN), targets, floor, trace[settled:])
    settled += down.settled
    out_count = _choose_entrances(hierarchy, behind, signed(IN), ways_out, trace[settled:])
    settled, relaxed = settled + out_count, up.relaxed + down.relaxed
    peak_open = max(up.peak_open, down.peak_open)

    best, leaves, joins = limit, NONE, NONE
    for index in range(reached_count(behind)):
        state = signed(behind.reached[index])
        there, back = ahead.labels[state], behind.labels[state]
        if there.slot != UNSEEN and there.cost + back.cost < best:
            best, leaves, joins = there.cost + back.cost, state, state
    for way_in in ways_in[:in_count]:
        row, cost_in = hierarchy.core_costs[way_in - floor], ahead.labels[way_in].cost
        for way_out in ways_out[:out_count]:
            cost = cost_in + row[way_out - floor] + behind.labels[way_out].cost
            if cost < best:
                best, leaves, joins = cost, way_in, way_out
    if leaves == NONE:
        return SearchResult(best, NONE, NONE, 0, settled, relaxed, peak_open, 0)

    first, count = _descend(hierarchy, ahead, signed(OUT), leaves, link_path)
    for index in range(count // 2):
        mirror = count - 1 - index
        link_path[index], link_path[mirror] = link_path[mirror], link_path[index]
    count += _cross_core(hierarchy, leaves, joins, link_path[count:])
    last, more = _descend(hierarchy, behind, signed(IN), joins, link_path[count:])
    source = cheapest_seed(sources, first, hierarchy.rank)
    target = cheapest_seed(targets, last, hierarchy.rank)
    return SearchResult(best, source, target, count + more, settled, relaxed, peak_open, 0)


def unpack(hierarchy: Hierarchy, link_path: Array, arcs: Array) -> int:
    """Write the graph's arcs behind some links, and count them. NONE if there is too little room.

    Shortcuts are split breadth first, and without branches, which lets the processor wait for
    several cache misses at once. A chain of the pieces remembers their order.
    """
    room, size = len(arcs) // 4, len(link_path)
    pieces, following, queue = arcs[room:], arcs[2 * room :], arcs[3 * room :]
    if size >= room:
        return NONE
    for index in range(size):
        pieces[index], following[index], queue[index] = link_path[index], index + 1, index
    done, queued = 0, size
    while done < queued:
        if queued + 2 > room:
            return NONE
        piece = queue[unsigned(done)]
        halves = hierarchy.halves[unsigned(pieces[unsigned(piece)])]
        splits, after = halves.second != NONE, following[unsigned(piece)]
        pieces[unsigned(piece)], pieces[unsigned(size)] = halves.first, halves.second
        following[unsigned(piece)], following[unsigned(size)] = (size if splits else after), after
        queue[unsigned(queued)], queue[unsigned(queued + 1)] = piece, size
        done, queued, size = done + 1, queued + 2 * splits, size + splits
    piece = np.int32(0)
    for index in range(size):
        arcs[index], piece = pieces[unsigned(piece)], following[unsigned(piece)]
    return size


@helper
def upward_search(
    hierarchy: Hierarchy, frontier: Frontier, side: int, ends: Array, floor: int, trace: Array
) -> Climb:
    """Label the states that some seeds reach by going up, and go on from those below `floor`.

    A label whose `bound` is set is on no shortest path.
    """
    clear(frontier)
    if len(hierarchy.parent):
        return _climb_tree(hierarchy, frontier, side, ends, floor, trace)
    return _climb_by_cost(hierarchy, frontier, side, ends, floor, trace)


@inline
def _climb_tree(
    hierarchy: Hierarchy, frontier: Frontier, side: int, ends: Array, floor: int, trace: Array
) -> Climb:
    """Only the seeds' ancestors can be reached, so taking those in order needs no heap."""
    labels, tips, tip_count = frontier.labels, frontier.heap, 0
    for index in range(len(ends)):
        if cheapest_seed(ends, signed(ends[index].state), None) == index:  # each state once
            tips[tip_count].key, tip_count = hierarchy.rank[ends[index].state], tip_count + 1
    while tip_count:  # list the ancestors, from the lowest up, as their paths merge
        state, kept = len(labels), 0
        for tip in tips[:tip_count]:
            state = min(state, tip.key)
        if state >= floor:
            break
        label_once(frontier, state)
        prefetch(hierarchy.other, hierarchy.first_link[2 * state + side])
        prefetch(hierarchy.weight, hierarchy.first_link[2 * state + side])
        for index in range(tip_count):
            tips[kept].key = tips[index].key
            kept += tips[index].key != state
        tips[kept].key = hierarchy.parent[state]
        tip_count = kept + (hierarchy.parent[state] != NONE)
    path_size = reached_count(frontier)
    for end in ends:
        state = signed(hierarchy.rank[end.state])
        label_once(frontier, state)
        labels[state].cost = min(labels[state].cost, end.cost)

    settled = relaxed = 0
    for index in range(path_size):
        state = signed(frontier.reached[index])
        cost = labels[state].cost
        if cost < INFINITY:
            for link in links_of(hierarchy, state, side):
                if floor < len(labels):
                    label_once(frontier, signed(hierarchy.other[link]))
                above, through = labels[hierarchy.other[link]], cost + hierarchy.weight[link]
                parent = above.parent
                above.parent = state if through < above.cost else parent
                above.cost = min(through, above.cost)
                relaxed += 1
            record(trace, settled, frontier, side, state)
            settled += 1
    return Climb(settled, relaxed, 0)


@inline
def label_once(frontier: Frontier, state: int) -> None:
    label = frontier.labels[unsigned(state)]
    if label.slot == UNSEEN:
        reach(frontier, state)
        label.cost, label.estimate, label.parent = INFINITY, 0, NONE


@inline
def stall_tree(hierarchy: Hierarchy, frontier: Frontier, side: int, trace: Array) -> None:
    """After a climb to the top of the tree, mark the states that are cheaper to come down to."""
    labels = frontier.labels
    for index in range(len(trace) - 1, -1, -1):
        label = labels[trace[index].state]
        least = label.cost
        for link in links_of(hierarchy, signed(trace[index].state), 1 - side):
            least = min(least, labels[hierarchy.other[link]].cost + hierarchy.weight[link])
        label.estimate, label.cost = least < label.cost, least


@inline
def _climb_by_cost(
    hierarchy: Hierarchy, frontier: Frontier, side: int, ends: Array, floor: int, trace: Array
) -> Climb:
    """Dijkstra's search, which *stalls* a state that a higher one reaches more cheaply."""
    other, weight = hierarchy.other, hierarchy.weight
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
            above = frontier.labels[other[link]]
            is_stalled |= (above.slot != UNSEEN) & (above.cost + weight[link] < cost)
        label.estimate = is_stalled
        if not is_stalled:
            for link in links_of(hierarchy, state, side):
                _offer(hierarchy, frontier, signed(other[link]), cost + weight[link], state, floor)
                relaxed += 1
        record(trace, settled, frontier, side, state)
        settled += 1
    return Climb(settled, relaxed, peak_open)


@helper
def _choose_entrances(
    hierarchy: Hierarchy, frontier: Frontier, side: int, entrances: Array, trace: Array
) -> int:
    """List the core states reached. Of many, only those that no cheaper one leads to as well."""
    floor = core_floor(hierarchy)
    candidates, size = frontier.heap, 0  # the heap is empty, so its memory is free
    for state in frontier.reached[: reached_count(frontier) if len(hierarchy.core_costs) else 0]:
        cost = frontier.labels[state].cost
        candidates[size].key, candidates[size].state = cost, state - floor
        size += (state >= floor) & (cost < INFINITY)
    if size <= _FEW_ENTRANCES:
        for index in range(size):
            entrances[index] = floor + candidates[index].state
            record(trace, index, frontier, side, signed(entrances[index]))
        return size
    count = 0
    while size:
        least, chosen = INFINITY, 0
        for candidate in candidates[:size]:
            if candidate.key < least:
                least, chosen = candidate.key, signed(candidate.state)
        record(trace, count, frontier, side, floor + chosen)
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


@inline
def links_of(hierarchy: Hierarchy, state: int, side: int) -> range:
    index = unsigned(2 * state + side)
    first, end = hierarchy.first_link[index], hierarchy.first_link[index + unsigned(1)]
    return range(unsigned(first), unsigned(end))


@inline
def link_between(hierarchy: Hierarchy, low: int, side: int, high: int) -> int:
    link = signed(hierarchy.first_link[2 * low + side])
    while hierarchy.other[link] != high:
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
    label.cost, label.estimate, label.parent = cost, 0, parent
    if state < floor:
        prefetch(hierarchy.other, hierarchy.first_link[2 * state])
        prefetch(hierarchy.weight, hierarchy.first_link[2 * state])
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
            other = signed(hierarchy.other[link])
            new_start, new_end = (other, end) if side == OUT else (start, other)
            if hierarchy.weight[link] + costs[new_start - floor, new_end - floor] == remaining:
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
