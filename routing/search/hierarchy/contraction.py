"""Contract a graph: remove its states one by one, adding shortcuts that keep every distance.

States go in the order of a priority that is updated lazily, when a state comes up for removal.
The kernel works in slices, so that Python can show progress, grow arrays and hear Ctrl-C.
"""

import math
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
from routing.search.hierarchy.query import (
    HALVES,
    IN,
    NO_MEASURES,
    OUT,
    Hierarchy,
    measured,
    with_core,
)
from routing.support.arrays import Array, offsets, owners, spans
from routing.support.jit import inline, kernel, signed, view

LINK = np.dtype([("weight", "i8"), ("other", "u4"), ("arc", "i4")])
"""An arc or shortcut, as one of its ends sees it."""

_LIST = np.dtype([("start", "u4"), ("count", "u4"), ("capacity", "u4")])
_STATE = np.dtype([("level", "i4"), ("growth", "i4"), ("key", "i8")])
_SHORTCUT = np.dtype([("weight", "i8"), ("inward", "u4"), ("outward", "u4")])
_SPARE_LINKS = 2
_SLICE_EFFORT = 3_000_000  # links scanned: less than a tenth of a second
_POOL_END, _ARC_COUNT, _DONE, _NEEDED = range(4)

# Tuned on Porto by car and on foot, on Porto tiled 4 x 4, and on plain grids.
_WITNESS_LIMIT = 8000  # links scanned; a witness that is missed costs a needless shortcut
_REVIEW_SPACING = 3
_LEVEL_PRIORITY, _LINK_PRIORITY, _HOP_PRIORITY = 8, 64, 32
_HUB_PAIRS, _HUB_PRIORITY = 1 << 16, 1 << 10  # a hub waits, unexamined, for its neighbours to go
_TIER_GROWTH, _MAX_CORE = 4, 4096
_TOLERANCE = 4  # a priority that has risen no more than this is not worth a second look


class _Work(NamedTuple):
    lists: Array
    pool: Array
    halves: Array
    hops: Array
    states: Array
    order: Array
    queue: Frontier
    witnesses: Frontier
    to_beat: Array
    """By state: one more than the cost at which a path to it makes a shortcut needless, or 0."""
    shortcuts: Array
    counters: Array


def contract(
    graph: Graph, arc_measures: Array, advance: Callable[[float], None], order: Array | None = None
) -> Hierarchy:
    """`advance` hears of each state removed. An `order`, if given, replaces the priorities."""
    work = _start(graph)
    _enqueue(work, np.zeros(0, np.int64) if order is None else np.argsort(order))
    while (done := work.counters[_DONE]) < graph.size:
        _contract_some(work, order is None)
        advance(work.counters[_DONE] - done)
        work = _with_room(work)

    # Only the core must be in the exact order. Below it, neighbours had better stay neighbours.
    order, core_size = work.order, best_core_size(graph.size)
    end, tier = graph.size - core_size, core_size
    while end > 0:
        tier *= _TIER_GROWTH
        order[max(0, end - tier) : end].sort()
        end -= tier
    lists = work.lists.reshape(-1, 2)[order].ravel()
    counts = lists["count"].astype(np.int64)
    links = work.pool[spans(lists["start"].astype(np.int64), counts)]
    shortcuts = work.halves[len(graph.head) : work.counters[_ARC_COUNT]]
    del work, lists
    rank = np.empty(graph.size, np.int32)
    rank[order] = np.arange(graph.size)
    links["other"] = rank[links["other"]]
    hierarchy = linked(rank, offsets(counts), links, shortcuts, len(graph.head))
    by_age = np.argsort(links["arc"]).astype(np.int32)
    return with_core(measured(hierarchy, arc_measures, by_age), core_size)


def linked(
    rank: Array, first_link: Array, links: Array, shortcuts: Array, arc_count: int
) -> Hierarchy:
    """`shortcuts` are numbered after the arcs, and each is a row of the two that it joins."""
    link_of = np.zeros(arc_count + len(shortcuts), np.int32)
    link_of[links["arc"]] = np.arange(len(links))
    halves = np.empty(len(links), HALVES)
    halves["first"], halves["second"] = links["arc"], NONE
    joined = np.flatnonzero(links["arc"] >= arc_count)
    for column, half in enumerate(("first", "second")):
        halves[half][joined] = link_of[shortcuts[links["arc"][joined] - arc_count, column]]
    return Hierarchy(
        rank, np.zeros(0, np.int32), first_link.astype(np.uint32), links["other"].copy(),
        links["weight"].copy(), halves, NO_MEASURES, np.zeros((0, 0), np.int64),
    )  # fmt: skip


def best_core_size(state_count: int) -> int:
    """Its table takes 128 bytes a state, except that a small town can spare 8 MB."""
    size = max(int(4 * math.sqrt(state_count)), min(1024, state_count // 8))
    return min(size, state_count, _MAX_CORE)


def _start(graph: Graph) -> _Work:
    tail, head, weight = owners(graph.first_out), graph.head, graph.arc_weights()
    # Loops and closed arcs are on no shortest path, and of parallel arcs only the lightest is.
    pair = tail.astype(np.int64) * graph.size + head
    arcs = np.lexsort((weight, pair)).astype(np.int32)
    arcs = arcs[
        (np.diff(pair[arcs], prepend=-1) != 0) & ((tail != head) & (weight < INFINITY))[arcs]
    ]
    del pair

    lists = np.zeros((graph.size, 2), _LIST)
    for side, ends in ((OUT, tail), (IN, head)):
        lists["count"][:, side] = np.bincount(ends[arcs], minlength=graph.size)
    lists["capacity"] = lists["count"] + _SPARE_LINKS
    first = offsets(lists["capacity"].ravel())
    lists["start"] = first[:-1].reshape(-1, 2)
    pool = np.zeros(2 * first[-1], LINK)
    for side, ends, others in ((OUT, tail, head), (IN, head, tail)):
        own = arcs[np.argsort(ends[arcs], kind="stable")]
        slots = spans(first[side:-1:2], lists["count"][:, side].astype(np.int64))
        pool["weight"][slots], pool["other"][slots] = weight[own], others[own]
        pool["arc"][slots] = own

    hops = np.zeros(4 * len(head), np.int32)
    hops[: len(head)] = 1
    return _Work(
        lists=lists.ravel(),
        pool=pool,
        halves=np.zeros((len(hops), 2), np.int32),
        hops=hops,
        states=np.zeros(graph.size, _STATE),
        order=np.zeros(graph.size, np.int32),
        queue=Frontier.of_size(graph.size),
        witnesses=Frontier.of_size(graph.size),
        to_beat=np.zeros(graph.size, np.int64),
        shortcuts=np.zeros(0, _SHORTCUT),
        counters=np.array([first[-1], len(head), 0, 0]),
    )


def _with_room(work: _Work) -> _Work:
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
    clear(work.queue)
    for state in range(len(work.states)):
        reach(work.queue, state)
        push(work.queue, state, ranks[state] if len(ranks) else state)


@kernel
def _contract_some(work: _Work, by_priority: bool) -> None:
    queue, counters, effort = work.queue, work.counters, 0
    while open_count(queue) and effort < _SLICE_EFFORT:
        key = least_key(queue)
        state = pop(queue)
        effort += 1
        # Neighbours' removals may have raised its level, which is cheap to take into account.
        next_key = _key(work, state) if by_priority else key
        if next_key >> 32 <= key >> 32:
            counters[_NEEDED] = _room_needed(work, state)
            if not _has_room(work):
                push(queue, state, key)
                return
            count, scanned = _find_shortcuts(work, state)
            effort += scanned
            work.states[state].growth = _growth(work, state, count)
            next_key = _key(work, state)
            if not by_priority or next_key >> 32 <= (key >> 32) + _TOLERANCE:
                _remove(work, state, count)
                continue
        push(queue, state, next_key)


@inline
def _key(work: _Work, state: int) -> int:
    """Equal priorities leave in the order of their states, which keeps memory access local."""
    entry = work.states[state]
    pairs = signed(work.lists[2 * state + IN].count) * signed(work.lists[2 * state + OUT].count)
    hub = min(pairs // _HUB_PAIRS * _HUB_PRIORITY, 1 << 30)
    return (_LEVEL_PRIORITY * entry.level + entry.growth + hub) << 32 | state  # type: ignore[no-any-return]


@inline
def _growth(work: _Work, state: int, count: int) -> int:
    """Links added for each one removed, and the same for the arcs that they stand for."""
    links_removed = hops_removed = 1
    for side in range(2):
        for link in _links(work, state, side):
            links_removed, hops_removed = links_removed + 1, hops_removed + work.hops[link.arc]
    hops_added = 0
    for shortcut in work.shortcuts[:count]:
        hops_added += work.hops[work.pool[shortcut.inward].arc]
        hops_added += work.hops[work.pool[shortcut.outward].arc]
    return _LINK_PRIORITY * count // links_removed + _HOP_PRIORITY * hops_added // hops_removed


@inline
def _room_needed(work: _Work, state: int) -> int:
    """More links than removing a state can add to any array, even if every list has to move."""
    room = 0
    for side in range(2):
        gained = signed(work.lists[2 * state + 1 - side].count)
        for link in _links(work, state, side):
            room += 4 * (work.lists[2 * link.other + 1 - side].count + gained + _SPARE_LINKS)
    return room


@inline
def _has_room(work: _Work) -> bool:
    needed = work.counters[_NEEDED]
    return bool(
        needed <= len(work.shortcuts)
        and needed <= len(work.pool) - work.counters[_POOL_END]
        and needed <= len(work.hops) - work.counters[_ARC_COUNT]
    )


@inline
def _find_shortcuts(work: _Work, state: int) -> tuple[int, int]:
    """List the shortcuts that removing a state needs. Returns their number, and the effort."""
    count = effort = 0
    first_in, first_out = work.lists[2 * state + IN].start, work.lists[2 * state + OUT].start
    inwards, outwards = _links(work, state, IN), _links(work, state, OUT)
    for i in range(len(inwards)):
        source, needs_time_check = signed(inwards[i].other), 0
        for link in outwards:
            if link.other != source:
                work.to_beat[link.other] = inwards[i].weight + link.weight + 1
                needs_time_check += 1
        if needs_time_check and work.lists[2 * source + OUT].count > 1:
            effort += _seek_witnesses(work, source, state, inwards[i].weight)
        for o in range(len(outwards)):
            if work.to_beat[outwards[o].other]:
                shortcut = work.shortcuts[count]
                shortcut.weight = work.to_beat[outwards[o].other] - 1
                shortcut.inward, shortcut.outward = first_in + i, first_out + o
                work.to_beat[outwards[o].other] = 0
                count += 1
    return count, effort


@inline
def _seek_witnesses(work: _Work, source: int, avoided: int, inward_weight: int) -> int:
    """Clear `to_beat` for the states that a bounded search reaches as cheaply some other way.

    Returns the number of links scanned.
    """
    frontier, horizon = work.witnesses, INFINITY
    settled, scanned, next_review = 0, 0, 1
    clear(frontier)
    reach(frontier, source)
    frontier.labels[source].cost = 0
    push(frontier, source, 0)
    while least_key(frontier) < horizon and scanned < _WITNESS_LIMIT:
        cost_here = least_key(frontier)
        for link in _links(work, pop(frontier), OUT):
            cost, head, scanned = cost_here + link.weight, signed(link.other), scanned + 1
            if cost >= horizon:
                continue
            if head == avoided:
                if cost < inward_weight:  # the link from the source is on no shortest path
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
        if settled == next_review:
            horizon, next_review = _review(work, avoided), _REVIEW_SPACING * next_review
    if next_review != _REVIEW_SPACING * settled:
        _review(work, avoided)
    return scanned


@inline
def _review(work: _Work, avoided: int) -> int:
    """Look one link back from each doubtful state for a witness.

    Returns the cost from which no state can be the last but one on a witness still sought.
    """
    horizon = 0
    for outward in _links(work, avoided, OUT):
        to_beat, own_horizon = work.to_beat[outward.other], 0
        if not to_beat:
            continue
        for link in _links(work, signed(outward.other), IN):
            if link.other != avoided:
                before = work.witnesses.labels[link.other]
                if before.slot != UNSEEN and before.cost + link.weight < to_beat:
                    work.to_beat[outward.other] = own_horizon = 0
                    break
                own_horizon = max(own_horizon, to_beat - link.weight)
        horizon = max(horizon, own_horizon)
    return horizon


@inline
def _remove(work: _Work, state: int, count: int) -> None:
    """Cut a state out of its neighbours' lists. Its own stay as they are, for the queries."""
    for side in range(2):
        for link in _links(work, state, side):
            neighbour = work.states[link.other]
            neighbour.level = max(neighbour.level, work.states[state].level + 1)
            theirs = _links(work, signed(link.other), 1 - side)
            theirs[_find(theirs, state)] = theirs[len(theirs) - 1]
            work.lists[2 * link.other + 1 - side].count -= 1

    for shortcut in work.shortcuts[:count]:
        inward, outward = work.pool[shortcut.inward], work.pool[shortcut.outward]
        arc = work.counters[_ARC_COUNT]
        work.counters[_ARC_COUNT] += 1
        work.halves[arc, 0], work.halves[arc, 1] = inward.arc, outward.arc
        work.hops[arc] = work.hops[inward.arc] + work.hops[outward.arc]
        ends = signed(inward.other), signed(outward.other)
        for side in range(2):
            _link(work, ends[side], side, ends[1 - side], shortcut.weight, arc)

    work.order[work.counters[_DONE]] = state
    work.counters[_DONE] += 1


@inline
def _link(work: _Work, state: int, side: int, other: int, weight: int, arc: int) -> None:
    """Add a link, or replace the one to the same state, which the witness search found heavier."""
    entry = work.lists[2 * state + side]
    index = _find(_links(work, state, side), other)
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
def _links(work: _Work, state: int, side: int) -> Array:
    entry = work.lists[2 * state + side]
    return work.pool[signed(entry.start) : signed(entry.start) + signed(entry.count)]


@inline
def _find(links: Array, other: int) -> int:
    for index in range(len(links)):
        if links[index].other == other:
            return index
    return NONE
