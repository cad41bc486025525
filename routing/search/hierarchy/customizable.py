"""A customizable contraction hierarchy: its links are found once, and weighed for any weights.

Removing the states in a nested-dissection order, with every shortcut that could ever be needed,
leaves few links. A link from u to w then weighs the least of its own arc and its *lower
triangles*: the ways from u to w through one state below both.
"""

from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from routing.search.graph import INFINITY, NONE, Graph, arc_weight
from routing.search.hierarchy.contraction import best_core_size
from routing.search.hierarchy.query import HALVES, IN, NO_MEASURES, OUT, Hierarchy
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s, UInt32s, group_offsets, offsets, owners
from routing.support.jit import inline, kernel, pinned, signed, unsigned
from routing.support.memory import release_mapped_pages, release_memory
from routing.support.threads import in_parallel

_FAN = np.dtype([("link", "u4"), ("start", "u4"), ("end", "u4")])
"""Lower triangles that share a side: that link, and the run of links that are their other sides."""

_MAX_LINKS_PER_STATE, _FREE_LINKS = 60, 4_000_000  # roads need 7 to 11 per state
_STATES_PER_RUN, _STATES_PER_SLICE = 15_000, 200_000
_RUNS_PER_BATCH = 64


class TooDenseError(Exception):
    """The graph has no narrow cuts, so its hierarchy would link nearly everything."""


@stored(version=1)
class Order(NamedTuple):
    """All that a saved file needs of a skeleton and its hierarchies. The rest is quick to build."""

    rank: Int32s


@stored(version=1)
class CchTopology(NamedTuple):
    """All of a hierarchy that no weight changes. Its first fields are those of `Hierarchy`."""

    rank: Int32s
    parent: Int32s
    first_link: UInt32s
    other: UInt32s
    link_arc: Int32s
    """An arc with the same ends, or NONE."""
    parallel_arc: Int32s
    """By arc: the next with the same ends, or NONE."""
    first_fan: UInt32s
    """By list, like `first_link`."""
    fans: Annotated[Array, _FAN]
    first_in_run: Int32s
    """The ranks below the core, in runs that share no link. The last is the core's lowest."""

    @property
    def core_size(self) -> int:
        return len(self.rank) - int(self.first_in_run[-1])


class _Fill(NamedTuple):
    first_arc: Array
    arcs: Array
    """By list: the arcs between its state and higher ones."""
    arc_other: Array
    first_link: Array
    other: Array
    cursor: Array
    """By list: its first link to a state whose own lists are yet to be filled."""
    waiting: Array
    """By list: the first list whose cursor points at its state. `queued` chains the others."""
    queued: Array
    link_at: Array
    """By rank: its link in the list being filled, if that is not before the list's start."""
    link_arc: Array
    parallel_arc: Array
    first_fan: Array
    fans: Array


def build_cch_topology(first_out: Array, head: Array, order: Array) -> CchTopology:
    """`order` has the states, lowest first. Raises TooDenseError."""
    size, tail = len(order), owners(first_out)
    rank, parent, first_in_run = _ranks(order, tail, head)
    tail, head = rank[tail], rank[head]
    arcs = np.flatnonzero(tail != head).astype(np.int32)  # a loop is on no shortest path
    lists = (2 * np.minimum(tail, head) + np.where(tail < head, OUT, IN))[arcs]
    room = 8 * size
    fill = _Fill(
        first_arc=group_offsets(lists, 2 * size),
        arcs=arcs[np.argsort(lists, kind="stable")],
        arc_other=np.maximum(tail, head),
        first_link=np.zeros(2 * size + 1, np.uint32),
        other=np.zeros(room, np.uint32),
        cursor=np.zeros(2 * size, np.uint32),
        waiting=np.full(2 * size, NONE, np.int32),
        queued=np.zeros(2 * size, np.int32),
        link_at=np.full(size, NONE),
        link_arc=np.zeros(room, np.int32),
        parallel_arc=np.full(len(head), NONE, np.int32),
        first_fan=np.zeros(2 * size + 1, np.uint32),
        fans=np.zeros(room, _FAN),
    )
    del tail, head, arcs, lists
    done, most = 0, min(_FREE_LINKS + _MAX_LINKS_PER_STATE * size, 2**31 - 1)
    while done < size:
        stop = min(size, done + _STATES_PER_SLICE)
        done = _fill_lists(pinned(fill), done, stop)
        if done < stop:
            if room >= most:
                raise TooDenseError
            room = min(most, room * 3 // 2 + 2 * size)
            for array in (fill.other, fill.link_arc, fill.fans):
                array.resize(room, refcheck=False)

    link_count, fan_count = fill.first_link[-1], fill.first_fan[-1]
    return CchTopology(
        rank, parent, fill.first_link, fill.other[:link_count], fill.link_arc[:link_count],
        fill.parallel_arc, fill.first_fan, fill.fans[:fan_count], first_in_run,
    )  # fmt: skip


def _ranks(order: Array, tail: Array, head: Array) -> tuple[Array, Array, Array]:
    """An order that gives the same links, but is kinder to caches and threads.

    The states with the largest branches of the elimination tree go on top, as the core, and each
    branch below them stays together. Returns `rank`, `parent` and `first_in_run`.
    """
    size = len(order)
    place = np.empty(size, np.int32)
    place[order] = np.arange(size)
    higher, lower = np.maximum(place[tail], place[head]), np.minimum(place[tail], place[head])
    parent, branch_size, rank = (np.full(size, NONE, np.int32) for _ in range(3))
    lower = lower[np.argsort(higher, kind="stable")]
    _grow_elimination_tree(group_offsets(higher, size), lower, parent, rank, branch_size)
    core_size = min(size - 1, best_core_size(size))
    is_core = branch_size > np.partition(branch_size, -1 - core_size)[-1 - core_size]
    floor = size - np.count_nonzero(is_core)
    is_root = ~is_core & np.append(is_core, True)[parent]
    first_in_branch = offsets(branch_size[is_root])
    rank[is_core], rank[is_root] = np.arange(floor, size), first_in_branch[1:] - 1
    _number_branches(parent, branch_size, is_core | is_root, np.empty(size, np.int32), rank)
    by_rank = np.empty(size, np.int32)
    by_rank[rank] = np.arange(size)
    starts_run = np.diff(first_in_branch // _STATES_PER_RUN, prepend=-1) > 0
    first_in_run = np.append(first_in_branch[starts_run], floor).astype(np.int32)
    return rank[place], np.append(rank, np.int32(NONE))[parent[by_rank]], first_in_run


class Template(NamedTuple):
    """A hierarchy on the same skeleton, for weights that are much the same."""

    hierarchy: Hierarchy
    changed_arcs: Array


def customize(cch_topology: CchTopology, graph: Graph, like: Template | None = None) -> Hierarchy:
    """The hierarchy for a graph's weights, without a core or measures.

    With a template, only the links above the arcs that have changed are weighed again.
    """
    size, link_count = len(cch_topology.rank), len(cch_topology.other)
    if like is None:
        release_memory(cch_topology.fans.nbytes)
        weight, halves = np.empty(link_count, np.int64), np.empty(link_count, HALVES)
        is_stale = np.ones(size, bool)
    else:
        old, arcs = like
        weight, halves = old.weight.copy(), old.halves.view(np.int64).copy().view(HALVES)
        tails, is_stale = graph.first_out.searchsorted(arcs, "right") - 1, np.zeros(size, bool)
        is_stale[np.minimum(cch_topology.rank[tails], cch_topology.rank[graph.head[arcs]])] = True
    hierarchy = Hierarchy(
        cch_topology.rank, cch_topology.parent, cch_topology.first_link, cch_topology.other,
        weight, halves,
        NO_MEASURES, np.zeros((0, 0), np.int64),
    )  # fmt: skip
    shared = pinned(cch_topology), pinned(graph), pinned(hierarchy), is_stale, like is not None

    def weigh(start: int, end: int) -> None:
        _weigh_links(*shared, start, end, np.empty(size, np.uint32), np.empty(size, np.int64))

    runs = [
        run for run in pairwise(cch_topology.first_in_run.tolist()) if is_stale[slice(*run)].any()
    ]
    for first in range(0, len(runs), _RUNS_PER_BATCH):
        if first:  # of a country's skeleton, only the part in use need be in memory
            release_mapped_pages()
        in_parallel(weigh, runs[first : first + _RUNS_PER_BATCH])
    weigh(size - cch_topology.core_size, size)
    return hierarchy


@kernel
def _fill_lists(fill: _Fill, start: int, stop: int) -> int:
    """Find the links of these ranks. Returns the first for which there may be no room."""
    first_link, other = fill.first_link, fill.other
    for state in range(start, stop):
        if first_link[2 * state] + 2 * (len(fill.link_at) - state) > len(other):
            return state
        for side in range(2):
            _fill_list(fill, state, side)
        # The lists that led here move on to their next state, and this state's own join them.
        for side in range(2):
            below = signed(fill.waiting[2 * state + side])
            while below != NONE:
                following = signed(fill.queued[below])
                _wait(fill, below, signed(fill.cursor[below]) + 1)
                below = following
            _wait(fill, 2 * state + side, signed(first_link[2 * state + side]))
    return stop


@inline
def _fill_list(fill: _Fill, state: int, side: int) -> None:
    """A state leads up to wherever its arcs do, or the lower states that it leads to."""
    own, other, link_at = 2 * state + side, fill.other, fill.link_at
    start = end = signed(fill.first_link[own])
    fan_count, below = signed(fill.first_fan[own]), signed(fill.waiting[own])
    arcs = fill.arcs[fill.first_arc[own] : fill.first_arc[own + 1]]
    for arc in arcs:
        end = _insert(fill, start, end, signed(fill.arc_other[arc]))
    while below != NONE:
        fan, onward = fill.fans[fan_count], signed(fill.cursor[below ^ 1])
        fan.link, fan.end = fill.cursor[below], fill.first_link[(below ^ 1) + 1]
        fan.start = onward + (onward < fan.end and other[onward] == state)
        for link in range(signed(fan.start), signed(fan.end)):
            end = _insert(fill, start, end, signed(other[link]))
        fan_count, below = fan_count + (fan.start < fan.end), signed(fill.queued[below])
    fill.first_link[own + 1], fill.first_fan[own + 1] = end, fan_count
    for link in range(start, end):
        link_at[other[link]], fill.link_arc[link] = link, NONE
    for arc in arcs:
        link = link_at[fill.arc_other[arc]]
        fill.parallel_arc[arc], fill.link_arc[link] = fill.link_arc[link], arc


@inline
def _insert(fill: _Fill, start: int, end: int, state: int) -> int:
    """Put a state into a sorted list, unless it is there. Returns the list's new end."""
    if fill.link_at[state] >= start:
        return end
    fill.link_at[state], link = start, end
    while link > start and fill.other[link - 1] > state:
        fill.other[link] = fill.other[link - 1]
        link -= 1
    fill.other[link] = state
    return end + 1


@inline
def _wait(fill: _Fill, below: int, link: int) -> None:
    fill.cursor[below] = link
    if link < fill.first_link[below + 1]:
        # A link that comes down to a state is the first side of triangles of links that go out.
        above = 2 * signed(fill.other[link]) + 1 - (below & 1)
        fill.queued[below], fill.waiting[above] = fill.waiting[above], below


@kernel
def _grow_elimination_tree(
    first: Array, lower: Array, parent: Array, ancestor: Array, branch_size: Array
) -> None:
    """Liu's algorithm. Every link then leads to an ancestor."""
    for state in range(len(parent)):
        branch_size[state] = 1
        for below in lower[first[state] : first[state + 1]]:
            while ancestor[below] != NONE and ancestor[below] != state:
                ancestor[below], below = state, ancestor[below]
            if ancestor[below] == NONE and below != state:
                ancestor[below] = parent[below] = state
                branch_size[state] += branch_size[below]


@kernel
def _number_branches(
    parent: Array, branch_size: Array, has_rank: Array, last_free: Array, rank: Array
) -> None:
    """From the top down, give each branch the highest of its parent's ranks that are left."""
    for state in range(len(parent) - 1, -1, -1):
        if not has_rank[state]:
            rank[state] = last_free[parent[state]]
            last_free[parent[state]] -= branch_size[state]
        last_free[state] = rank[state] - 1


@kernel
def _weigh_links(
    cch_topology: CchTopology,
    graph: Graph,
    hierarchy: Hierarchy,
    is_stale: Array,
    is_partial: bool,
    start: int,
    end: int,
    link_to: Array,
    before: Array,
) -> None:
    """Weigh the links of the stale ranks among these, and note which higher ones that spoils."""
    first_link, other, weight = cch_topology.first_link, cch_topology.other, hierarchy.weight
    for state in range(start, end):
        if not is_stale[state]:
            continue
        is_stale[state] = False
        first, last = signed(first_link[2 * state]), signed(first_link[2 * state + 2])
        for link in range(first, last if is_partial else first):
            before[link - first] = weight[link]
        for side in range(2):
            _weigh_list(cch_topology, graph, hierarchy, 2 * state + side, link_to)
        has_changed = False
        for link in range(first, last if is_partial else first):
            has_changed |= before[link - first] != weight[link]
        for link in range(first, last if has_changed else first):
            is_stale[other[link]] = True


@inline
def _weigh_list(
    cch_topology: CchTopology, graph: Graph, hierarchy: Hierarchy, own: int, link_to: Array
) -> None:
    other, weight, halves = cch_topology.other, hierarchy.weight, hierarchy.halves
    for link in range(
        unsigned(cch_topology.first_link[own]), unsigned(cch_topology.first_link[own + 1])
    ):
        link_to[other[link]], least, lightest = link, INFINITY, signed(NONE)
        arc = signed(cch_topology.link_arc[link])
        while arc != NONE:
            if arc_weight(graph, arc) < least:
                least, lightest = arc_weight(graph, arc), arc
            arc = signed(cch_topology.parallel_arc[arc])
        weight[link], halves[link].first, halves[link].second = least, lightest, NONE
    # As one number, both halves are chosen without a branch.
    both, shift = halves.view(np.uint64), unsigned(32 * (own & 1))
    for index in range(
        unsigned(cch_topology.first_fan[own]), unsigned(cch_topology.first_fan[own + 1])
    ):
        fan = cch_topology.fans[index]
        shared_weight, shared = weight[fan.link], unsigned(fan.link) << shift
        for link in range(unsigned(fan.start), unsigned(fan.end)):
            above, through = link_to[other[link]], shared_weight + weight[link]
            old, new = both[above], shared | link << (unsigned(32) - shift)
            both[above] = new if through < weight[above] else old
            weight[above] = min(through, weight[above])
