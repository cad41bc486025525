"""Classic contraction: remove the states one by one, adding shortcuts that keep every distance.

Removing a state v needs a shortcut for each pair of links u -> v -> w, unless a *witness search*
finds another path from u to w that costs no more. States go in the order of a priority that is
updated lazily, when a state comes up for removal. The kernel works in slices, so that Python can
show progress, grow arrays and hear Ctrl-C. Read `contract`, `_contract_slice` and
`_find_shortcuts` first.

Geisberger, Sanders, Schultes and Delling, "Contraction Hierarchies: Faster and Simpler
Hierarchical Routing in Road Networks", 2008.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from routing.search.frontier import (
    UNSEEN,
    Frontier,
    clear,
    least_key,
    open_count,
    pop,
    push,
    reach,
)
from routing.search.graph import INFINITY, NONE, Graph
from routing.search.hierarchy.core import best_core_size, with_core
from routing.search.hierarchy.measures import with_measures
from routing.search.hierarchy.structure import HALVES, IN, NO_MEASURES, OUT, Hierarchy
from routing.support.arrays import Array, joined_ranges, offsets, rows_of_items
from routing.support.jit import inline, kernel, signed, view

LINK = np.dtype([("weight", "i8"), ("other", "u4"), ("arc", "i4")])
"""An arc or shortcut, as one of its ends lists it. Shortcuts are numbered on after the arcs."""

_LIST = np.dtype([("start", "u4"), ("count", "u4"), ("capacity", "u4")])
"""Where a list of links lies in the pool. One that outgrows its capacity moves to the end."""

_PRIORITY_TERMS = np.dtype([("level", "i4"), ("growth", "i4")])
"""A state's `level` is one above its highest removed neighbour's. `_growth` gives the other."""

_SHORTCUT = np.dtype([("weight", "i8"), ("inward", "u4"), ("outward", "u4")])
"""A shortcut that may be added, and where its two halves lie in the pool."""

_EXTRA_CAPACITY = 2  # links that each list can gain before it has to move
_LINKS_SCANNED_PER_SLICE = 3_000_000  # That takes less than a tenth of a second.

# The entries of `_Work.counters`.
_POOL_END = 0  # the first unused link of the pool
_ARC_COUNT = 1  # how many arcs and shortcuts there are
_REMOVED_COUNT = 2  # how many states have been removed
_CAPACITY_NEEDED = 3  # how many free entries each growing array must have for the next state

# These were tuned on Porto by car and on foot, on Porto tiled 4 x 4, and on plain grids.
_MAX_LINKS_PER_WITNESS_SEARCH = 8000  # A witness that is missed costs only a needless shortcut.
_CHECK_SPACING = 3  # A witness search checks for success after 1, 3, 9, 27... settled states.
_LEVEL_PRIORITY, _LINK_PRIORITY, _HOP_PRIORITY = 8, 64, 32  # the factors of a priority's terms
# A state with so many pairs of links is a hub. It waits, unexamined, for its neighbours to go.
_HUB_PAIRS, _HUB_PRIORITY = 1 << 16, 1 << 10
_TIER_GROWTH = 4  # Each tier of ranks is this many times as large as the one above it.
_PRIORITY_TOLERANCE = 4  # A state whose priority has risen no more than this is not queued again.


class _Work(NamedTuple):
    """The graph that remains, and all else that contraction writes to."""

    lists: Array
    """By list: its _LIST. State s has the lists 2s + OUT and 2s + IN."""
    pool: Array
    """The LINK records of all lists."""
    halves: Array
    """By arc or shortcut: the two that it joins, if it is a shortcut."""
    hops: Array
    """By arc or shortcut: how many of the graph's arcs it stands for."""
    priority_terms: Array
    """By state: its _PRIORITY_TERMS."""
    order: Array
    """The states in the order of their removal."""
    queue: Frontier
    """The states that remain, by priority."""
    witnesses: Frontier
    """The memory of the witness search."""
    to_beat: Array
    """By state: a path to it that costs less than this is a witness. It is 0 if none is sought."""
    shortcuts: Array
    """The _SHORTCUT records that removing the current state needs."""
    counters: Array


def contract(
    graph: Graph, arc_measures: Array, advance: Callable[[float], None], order: Array | None = None
) -> Hierarchy:
    """Build the hierarchy of a graph, with its measures and its core.

    Args:
        graph: Any graph.
        arc_measures: The MEASURE of each arc.
        advance: It is called now and then with the number of states removed meanwhile.
        order: If it is given, the states are removed in this order, and not by priority.
    """
    work = _initial_work(graph)
    _enqueue(work, np.zeros(0, np.int64) if order is None else np.argsort(order))
    while work.counters[_REMOVED_COUNT] < graph.size:
        removed_before = work.counters[_REMOVED_COUNT]
        _contract_slice(work, order is None)
        advance(work.counters[_REMOVED_COUNT] - removed_before)
        work = _with_capacity(work)

    # Only the core must be ranked in the exact order of removal. Below it, each tier keeps the
    # graph's own numbering, so that neighbours stay close in memory.
    order, core_size = work.order, best_core_size(graph.size)
    end, tier = graph.size - core_size, core_size
    while end > 0:
        tier *= _TIER_GROWTH
        order[max(0, end - tier) : end].sort()
        end -= tier
    lists = work.lists.reshape(-1, 2)[order].ravel()
    counts = lists["count"].astype(np.int64)
    links = work.pool[joined_ranges(lists["start"].astype(np.int64), counts)]
    shortcuts = work.halves[len(graph.head) : work.counters[_ARC_COUNT]]
    del work, lists
    rank = np.empty(graph.size, np.int32)
    rank[order] = np.arange(graph.size)
    links["other"] = rank[links["other"]]
    hierarchy = hierarchy_from_links(rank, offsets(counts), links, shortcuts, len(graph.head))
    halves_first = np.argsort(links["arc"]).astype(np.int32)
    return with_core(with_measures(hierarchy, arc_measures, halves_first), core_size)


def hierarchy_from_links(
    rank: Array, first_link: Array, links: Array, shortcuts: Array, arc_count: int
) -> Hierarchy:
    """Make a hierarchy, without measures or a core, from its lists of LINK records.

    `shortcuts` has a row for each, of the two arcs or shortcuts that it joins. They are numbered
    on from `arc_count`.
    """
    link_of = np.zeros(arc_count + len(shortcuts), np.int32)
    link_of[links["arc"]] = np.arange(len(links))
    halves = np.empty(len(links), HALVES)
    halves["first"], halves["second"] = links["arc"], NONE
    shortcut_links = np.flatnonzero(links["arc"] >= arc_count)
    shortcut_rows = links["arc"][shortcut_links] - arc_count
    for column, half in enumerate(("first", "second")):
        halves[half][shortcut_links] = link_of[shortcuts[shortcut_rows, column]]
    return Hierarchy(
        rank=rank,
        parent=np.zeros(0, np.int32),
        first_link=first_link.astype(np.uint32),
        other=links["other"].copy(),
        weight=links["weight"].copy(),
        halves=halves,
        measures=NO_MEASURES,
        core_costs=np.zeros((0, 0), np.int64),
    )


def _initial_work(graph: Graph) -> _Work:
    """List each useful arc at both its ends."""
    tail, head, weight = rows_of_items(graph.first_out), graph.head, graph.arc_weights()
    # Loops and closed arcs are on no shortest path, and of parallel arcs only the lightest is.
    pair = tail.astype(np.int64) * graph.size + head
    arcs = np.lexsort((weight, pair)).astype(np.int32)
    is_lightest = np.diff(pair[arcs], prepend=-1) != 0
    arcs = arcs[is_lightest & ((tail != head) & (weight < INFINITY))[arcs]]
    del pair, is_lightest

    lists = np.zeros((graph.size, 2), _LIST)
    for direction, ends in ((OUT, tail), (IN, head)):
        lists["count"][:, direction] = np.bincount(ends[arcs], minlength=graph.size)
    lists["capacity"] = lists["count"] + _EXTRA_CAPACITY
    first = offsets(lists["capacity"].ravel())
    lists["start"] = first[:-1].reshape(-1, 2)
    pool = np.zeros(2 * first[-1], LINK)
    for direction, ends, others in ((OUT, tail, head), (IN, head, tail)):
        sorted_arcs = arcs[np.argsort(ends[arcs], kind="stable")]
        slots = joined_ranges(first[direction:-1:2], lists["count"][:, direction].astype(np.int64))
        pool["weight"][slots], pool["other"][slots] = weight[sorted_arcs], others[sorted_arcs]
        pool["arc"][slots] = sorted_arcs

    hops = np.zeros(4 * len(head), np.int32)
    hops[: len(head)] = 1
    return _Work(
        lists=lists.ravel(),
        pool=pool,
        halves=np.zeros((len(hops), 2), np.int32),
        hops=hops,
        priority_terms=np.zeros(graph.size, _PRIORITY_TERMS),
        order=np.zeros(graph.size, np.int32),
        queue=Frontier.of_size(graph.size),
        witnesses=Frontier.of_size(graph.size),
        to_beat=np.zeros(graph.size, np.int64),
        shortcuts=np.zeros(0, _SHORTCUT),
        counters=np.array([first[-1], len(head), 0, 0]),
    )


def _with_capacity(work: _Work) -> _Work:
    """Grow whichever arrays were too small for the next state."""
    pool_end, arc_count, _, needed = work.counters.tolist()

    def grown(array: Array, used: int) -> Array:
        if used + needed <= len(array):
            return array
        larger = np.zeros((2 * (used + needed), *array.shape[1:]), array.dtype)
        larger[:used] = array[:used]
        return larger

    return work._replace(
        pool=grown(work.pool, pool_end),
        halves=grown(work.halves, arc_count),
        hops=grown(work.hops, arc_count),
        shortcuts=grown(work.shortcuts, 0),
    )


@kernel
def _enqueue(work: _Work, ranks: Array) -> None:
    """Queue every state: by its rank if there are `ranks`, and otherwise with priority 0."""
    clear(work.queue)
    for state in range(len(work.priority_terms)):
        reach(work.queue, state)
        push(work.queue, state, ranks[state] if len(ranks) else state)


@kernel
def _contract_slice(work: _Work, by_priority: bool) -> None:
    """Remove states until a slice of the work is done, or an array has to grow."""
    queue, counters, total_scanned = work.queue, work.counters, 0
    while open_count(queue) and total_scanned < _LINKS_SCANNED_PER_SLICE:
        key = least_key(queue)
        state = pop(queue)
        total_scanned += 1
        # Neighbours' removals may have raised its level, which is cheap to take into account.
        next_key = _priority_key(work, state) if by_priority else key
        if next_key >> 32 <= key >> 32:  # The shift leaves only the priority.
            counters[_CAPACITY_NEEDED] = _capacity_needed(work, state)
            if not _has_capacity(work):
                push(queue, state, key)
                return
            count, scanned = _find_shortcuts(work, state)
            total_scanned += scanned
            work.priority_terms[state].growth = _growth(work, state, count)
            next_key = _priority_key(work, state)
            if not by_priority or next_key >> 32 <= (key >> 32) + _PRIORITY_TOLERANCE:
                _contract_state(work, state, count)
                continue
        push(queue, state, next_key)


@inline
def _priority_key(work: _Work, state: int) -> int:
    """A state's key in the queue, which is `priority << 32 | state`. The least goes first.

    So equal priorities leave in the order of their states, which keeps memory access local.
    """
    terms = work.priority_terms[state]
    pairs = signed(work.lists[2 * state + IN].count) * signed(work.lists[2 * state + OUT].count)
    hub = min(pairs // _HUB_PAIRS * _HUB_PRIORITY, 1 << 30)
    return (_LEVEL_PRIORITY * terms.level + terms.growth + hub) << 32 | state  # type: ignore[no-any-return]


@inline
def _growth(work: _Work, state: int, count: int) -> int:
    """How much removing a state, with the `count` shortcuts that it needs, makes the graph grow.

    It weighs the links added for each one removed, and the same for the arcs that they stand for.
    """
    links_removed = hops_removed = 1
    for direction in range(2):
        for link in _links(work, state, direction):
            links_removed, hops_removed = links_removed + 1, hops_removed + work.hops[link.arc]
    hops_added = 0
    for shortcut in work.shortcuts[:count]:
        hops_added += work.hops[work.pool[shortcut.inward].arc]
        hops_added += work.hops[work.pool[shortcut.outward].arc]
    return _LINK_PRIORITY * count // links_removed + _HOP_PRIORITY * hops_added // hops_removed


@inline
def _capacity_needed(work: _Work, state: int) -> int:
    """An upper limit on what removing a state adds to any array, even if every list has to move."""
    capacity = 0
    for direction in range(2):
        gained = signed(work.lists[2 * state + 1 - direction].count)
        for link in _links(work, state, direction):
            neighbour_list = work.lists[2 * link.other + 1 - direction]
            capacity += 4 * (neighbour_list.count + gained + _EXTRA_CAPACITY)
    return capacity


@inline
def _has_capacity(work: _Work) -> bool:
    needed = work.counters[_CAPACITY_NEEDED]
    return bool(
        needed <= len(work.shortcuts)
        and needed <= len(work.pool) - work.counters[_POOL_END]
        and needed <= len(work.hops) - work.counters[_ARC_COUNT]
    )


@inline
def _find_shortcuts(work: _Work, state: int) -> tuple[int, int]:
    """List the shortcuts that removing a state needs. Returns their number, and the links scanned.

    Each incoming link gets one witness search, which seeks the ends of all the outgoing links.
    """
    count = total_scanned = 0
    first_in, first_out = work.lists[2 * state + IN].start, work.lists[2 * state + OUT].start
    inwards, outwards = _links(work, state, IN), _links(work, state, OUT)
    for in_index in range(len(inwards)):
        source, sought_count = signed(inwards[in_index].other), 0
        for link in outwards:
            if link.other != source:
                work.to_beat[link.other] = inwards[in_index].weight + link.weight + 1
                sought_count += 1
        # A source with no other link has no other path.
        if sought_count and work.lists[2 * source + OUT].count > 1:
            total_scanned += _witness_search(work, source, state, inwards[in_index].weight)
        for out_index in range(len(outwards)):
            if work.to_beat[outwards[out_index].other]:
                shortcut = work.shortcuts[count]
                shortcut.weight = work.to_beat[outwards[out_index].other] - 1
                shortcut.inward, shortcut.outward = first_in + in_index, first_out + out_index
                work.to_beat[outwards[out_index].other] = 0
                count += 1
    return count, total_scanned


@inline
def _witness_search(work: _Work, source: int, avoided: int, inward_weight: int) -> int:
    """Dijkstra's algorithm from `source`, on the graph that remains without the `avoided` state.

    It clears `to_beat` for each state to which it finds a witness. It stops at the *horizon*, the
    cost beyond which no witness can lie, or when it has taken too long. Returns the links scanned.
    """
    frontier, horizon = work.witnesses, INFINITY
    settled, scanned, next_check = 0, 0, 1
    clear(frontier)
    reach(frontier, source)
    frontier.labels[source].cost = 0
    push(frontier, source, 0)
    while least_key(frontier) < horizon and scanned < _MAX_LINKS_PER_WITNESS_SEARCH:
        cost_here = least_key(frontier)
        for link in _links(work, pop(frontier), OUT):
            cost, head, scanned = cost_here + link.weight, signed(link.other), scanned + 1
            if cost >= horizon:
                continue
            if head == avoided:
                if cost < inward_weight:  # Then the link from the source is on no shortest path.
                    for outward in _links(work, avoided, OUT):
                        work.to_beat[outward.other] = 0
                    return scanned
                continue
            label = frontier.labels[head]
            if label.slot == UNSEEN:
                reach(frontier, head)
            elif cost >= label.cost:
                continue
            label.cost = cost
            push(frontier, head, cost)
        settled += 1
        if settled == next_check:
            horizon, next_check = _check_witnesses(work, avoided), _CHECK_SPACING * next_check
    if next_check != _CHECK_SPACING * settled:  # States were settled since the last check.
        _check_witnesses(work, avoided)
    return scanned


@inline
def _check_witnesses(work: _Work, avoided: int) -> int:
    """Look one link back from each state that still needs a witness, for a label that gives one.

    Returns the new horizon: the cost from which no state can be the last but one on a witness.
    """
    horizon = 0
    for outward in _links(work, avoided, OUT):
        to_beat, link_horizon = work.to_beat[outward.other], 0
        if not to_beat:
            continue
        for link in _links(work, signed(outward.other), IN):
            if link.other != avoided:
                label = work.witnesses.labels[link.other]
                if label.slot != UNSEEN and label.cost + link.weight < to_beat:
                    work.to_beat[outward.other] = link_horizon = 0
                    break
                link_horizon = max(link_horizon, to_beat - link.weight)
        horizon = max(horizon, link_horizon)
    return horizon


@inline
def _contract_state(work: _Work, state: int, count: int) -> None:
    """Cut a state out of its neighbours' lists, and add the `count` shortcuts that replace it.

    Its own lists stay as they are, and become its upward links in the hierarchy.
    """
    for direction in range(2):
        for link in _links(work, state, direction):
            neighbour = work.priority_terms[link.other]
            neighbour.level = max(neighbour.level, work.priority_terms[state].level + 1)
            neighbour_links = _links(work, signed(link.other), 1 - direction)
            last_link = neighbour_links[len(neighbour_links) - 1]
            neighbour_links[_find_link(neighbour_links, state)] = last_link
            work.lists[2 * link.other + 1 - direction].count -= 1

    for shortcut in work.shortcuts[:count]:
        inward, outward = work.pool[shortcut.inward], work.pool[shortcut.outward]
        arc = work.counters[_ARC_COUNT]
        work.counters[_ARC_COUNT] += 1
        work.halves[arc, 0], work.halves[arc, 1] = inward.arc, outward.arc
        work.hops[arc] = work.hops[inward.arc] + work.hops[outward.arc]
        ends = signed(inward.other), signed(outward.other)
        for direction in range(2):
            _add_link(work, ends[direction], direction, ends[1 - direction], shortcut.weight, arc)

    work.order[work.counters[_REMOVED_COUNT]] = state
    work.counters[_REMOVED_COUNT] += 1


@inline
def _add_link(work: _Work, state: int, direction: int, other: int, weight: int, arc: int) -> None:
    """Add a link, or replace the one to the same state, which the witness search found heavier."""
    entry = work.lists[2 * state + direction]
    index = _find_link(_links(work, state, direction), other)
    if index == NONE:
        index = signed(entry.count)
        if entry.count == entry.capacity:
            start = work.counters[_POOL_END]
            for offset in range(index):
                work.pool[start + offset] = work.pool[entry.start + offset]
            entry.start, entry.capacity = start, 2 * index
            work.counters[_POOL_END] += entry.capacity
        entry.count += 1
    link = work.pool[entry.start + index]
    link.weight, link.other, link.arc = weight, other, arc


@view
def _links(work: _Work, state: int, direction: int) -> Array:
    """The LINK records in a state's OUT or IN list."""
    entry = work.lists[2 * state + direction]
    return work.pool[signed(entry.start) : signed(entry.start) + signed(entry.count)]


@inline
def _find_link(links: Array, other: int) -> int:
    """The index of the link whose far end is `other`, or NONE."""
    for index in range(len(links)):
        if links[index].other == other:
            return index
    return NONE
