"""A customizable contraction hierarchy: its links are found once, and weighed for any weights.

`build_cch_topology` contracts the states in a nested-dissection order with no witness search, and
so adds every shortcut that any weights could need. On roads that still leaves few links.

`customize` then weighs the links from the lowest rank up. A link from u to w weighs the least of
its own arc and its *lower triangles*: the ways from u to w through one state below both.

Dibbelt, Strasser and Wagner, "Customizable Contraction Hierarchies", 2016.
"""

from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np

from routing.search.graph import INFINITY, NONE, Graph, arc_weight
from routing.search.hierarchy.core import best_core_size
from routing.search.hierarchy.structure import HALVES, IN, NO_MEASURES, OUT, Hierarchy
from routing.storage.artifacts import stored
from routing.support.arrays import Array, Int32s, UInt32s, group_offsets, offsets, rows_of_items
from routing.support.jit import inline, kernel, pinned, signed, unsigned
from routing.support.memory import release_mapped_pages, release_memory
from routing.support.threads import in_parallel

_FAN = np.dtype([("link", "u4"), ("start", "u4"), ("end", "u4")])
"""A *fan* of lower triangles that share one side.

`link` joins a state u to a lower state v. The links `start:end` join v to states above u, and each
of them makes a triangle with `link` and one of u's own links.
"""

# A hierarchy may have so many links for each state, and so many more. Roads need 7 to 11 a state.
_MAX_LINKS_PER_STATE, _FREE_LINKS = 60, 4_000_000
_STATES_PER_SLICE = 200_000  # Between slices, Python can hear Ctrl-C.
_STATES_PER_RUN = 15_000  # A run of ranks is what one thread customizes at a time.
_RUNS_PER_BATCH = 64  # Between batches, the mapped pages of the topology are released.


class TooDenseError(Exception):
    """The graph has no narrow cuts, so its hierarchy would link nearly everything."""


@stored(version=1)
class ContractionOrder(NamedTuple):
    """The ranks alone, which is all that a saved file needs. The rest is quick to build again."""

    rank: Int32s


@stored(version=1)
class CchTopology(NamedTuple):
    """All of a hierarchy that no weight changes. Its first four fields are those of `Hierarchy`."""

    rank: Int32s
    parent: Int32s
    first_link: UInt32s
    other: UInt32s
    link_arc: Int32s
    """By link: an arc of the graph with the same ends, or NONE."""
    parallel_arc: Int32s
    """By arc: the next with the same ends, or NONE."""
    first_fan: UInt32s
    """By list, like `first_link`: the first of the fans that hold its links' lower triangles."""
    fans: Annotated[Array, _FAN]
    first_in_run: Int32s
    """By run: its lowest rank. The last entry is the lowest rank of the core.

    A *run* is some whole branches of the elimination tree below the core. No link joins two runs,
    so they can be customized in parallel.
    """

    @property
    def core_size(self) -> int:
        """How many of the highest ranks belong to no run."""
        return len(self.rank) - int(self.first_in_run[-1])


class _FillIn(NamedTuple):
    """The memory for finding the links, which are the *fill-in* of Gaussian elimination.

    The lists are filled from the lowest rank up, and each is sorted by rank. Once it is filled, a
    list waits at each of its links' higher ends in turn, to pass its further links on to that
    state. Fields that are not described here become those of `CchTopology`.
    """

    first_arc: Array
    """By list: where its part of `arcs` begins."""
    arcs: Array
    """The graph's arcs, grouped by the list of their lower end."""
    arc_other: Array
    """By arc: the rank of its higher end."""
    first_link: Array
    other: Array
    cursor: Array
    """By list: its first link to a state whose own lists are yet to be filled."""
    first_waiting: Array
    """By list: the first of the lower lists that wait for it, or NONE."""
    next_waiting: Array
    """By list: the next one that waits for the same list as it does, or NONE."""
    link_at: Array
    """By rank: the link to it in the list being filled. Values before that list are outdated."""
    link_arc: Array
    parallel_arc: Array
    first_fan: Array
    fans: Array


def build_cch_topology(first_out: Array, head: Array, order: Array) -> CchTopology:
    """Find the links of a graph whose states are contracted in this `order`, lowest first.

    Raises:
        TooDenseError: There would be too many links.
    """
    size, tail = len(order), rows_of_items(first_out)
    rank, parent, first_in_run = _ranks(order, tail, head)
    tail, head = rank[tail], rank[head]
    arcs = np.flatnonzero(tail != head).astype(np.int32)  # A loop is on no shortest path.
    lists = (2 * np.minimum(tail, head) + np.where(tail < head, OUT, IN))[arcs]
    capacity = 8 * size
    fill = _FillIn(
        first_arc=group_offsets(lists, 2 * size),
        arcs=arcs[np.argsort(lists, kind="stable")],
        arc_other=np.maximum(tail, head),
        first_link=np.zeros(2 * size + 1, np.uint32),
        other=np.zeros(capacity, np.uint32),
        cursor=np.zeros(2 * size, np.uint32),
        first_waiting=np.full(2 * size, NONE, np.int32),
        next_waiting=np.zeros(2 * size, np.int32),
        link_at=np.full(size, NONE),
        link_arc=np.zeros(capacity, np.int32),
        parallel_arc=np.full(len(head), NONE, np.int32),
        first_fan=np.zeros(2 * size + 1, np.uint32),
        fans=np.zeros(capacity, _FAN),
    )
    del tail, head, arcs, lists
    done, max_links = 0, min(_FREE_LINKS + _MAX_LINKS_PER_STATE * size, 2**31 - 1)
    while done < size:
        stop = min(size, done + _STATES_PER_SLICE)
        done = _fill_lists(pinned(fill), done, stop)
        if done < stop:
            if capacity >= max_links:
                raise TooDenseError
            capacity = min(max_links, capacity * 3 // 2 + 2 * size)
            for array in (fill.other, fill.link_arc, fill.fans):
                array.resize(capacity, refcheck=False)

    link_count, fan_count = fill.first_link[-1], fill.first_fan[-1]
    return CchTopology(
        rank=rank,
        parent=parent,
        first_link=fill.first_link,
        other=fill.other[:link_count],
        link_arc=fill.link_arc[:link_count],
        parallel_arc=fill.parallel_arc,
        first_fan=fill.first_fan,
        fans=fill.fans[:fan_count],
        first_in_run=first_in_run,
    )


def _ranks(order: Array, tail: Array, head: Array) -> tuple[Array, Array, Array]:
    """Rank the states so that they get the same links as in `order`, but suit caches and threads.

    The states with the largest branches of the elimination tree go on top, as the core, and each
    branch below them stays together. Returns `rank`, `parent` and `first_in_run`.
    """
    size = len(order)
    place = np.empty(size, np.int32)
    place[order] = np.arange(size)
    higher, lower = np.maximum(place[tail], place[head]), np.minimum(place[tail], place[head])
    parent, branch_size, rank = (np.full(size, NONE, np.int32) for _ in range(3))
    lower = lower[np.argsort(higher, kind="stable")]
    # Until the ranks are known, their array serves as the kernel's working memory.
    _grow_elimination_tree(group_offsets(higher, size), lower, parent, rank, branch_size)
    core_size = min(size - 1, best_core_size(size))
    is_core = branch_size > np.partition(branch_size, -1 - core_size)[-1 - core_size]
    core_start = size - np.count_nonzero(is_core)
    # A branch's root has its parent in the core, or has none: NONE reads the appended entry.
    is_root = ~is_core & np.append(is_core, True)[parent]
    first_in_branch = offsets(branch_size[is_root])
    rank[is_core], rank[is_root] = np.arange(core_start, size), first_in_branch[1:] - 1
    _number_branches(parent, branch_size, is_core | is_root, np.empty(size, np.int32), rank)
    by_rank = np.empty(size, np.int32)
    by_rank[rank] = np.arange(size)
    starts_run = np.diff(first_in_branch // _STATES_PER_RUN, prepend=-1) > 0
    first_in_run = np.append(first_in_branch[starts_run], core_start).astype(np.int32)
    return rank[place], np.append(rank, np.int32(NONE))[parent[by_rank]], first_in_run


class EarlierCustomization(NamedTuple):
    """A hierarchy on the same topology, for weights that are much the same."""

    hierarchy: Hierarchy
    changed_arcs: Array
    """The arcs whose weights differ from those that it was customized for."""


def customize(
    topology: CchTopology, graph: Graph, like: EarlierCustomization | None = None
) -> Hierarchy:
    """Customization: the hierarchy for a graph's weights, without a core or measures.

    If it is to be `like` another, only the links above the changed arcs are weighed again.
    """
    size, link_count = len(topology.rank), len(topology.other)
    if like is None:
        release_memory(topology.fans.nbytes)
        weight, halves = np.empty(link_count, np.int64), np.empty(link_count, HALVES)
        is_stale = np.ones(size, bool)
    else:
        old, arcs = like
        weight = old.weight.copy()
        halves = old.halves.view(np.int64).copy().view(HALVES)  # Numbers copy quicker than records.
        tails, is_stale = graph.first_out.searchsorted(arcs, "right") - 1, np.zeros(size, bool)
        is_stale[np.minimum(topology.rank[tails], topology.rank[graph.head[arcs]])] = True
    hierarchy = Hierarchy(
        rank=topology.rank,
        parent=topology.parent,
        first_link=topology.first_link,
        other=topology.other,
        weight=weight,
        halves=halves,
        measures=NO_MEASURES,
        core_costs=np.zeros((0, 0), np.int64),
    )
    # A view made in the kernel would have numba import its array functions, which slows each start.
    records = pinned(topology), pinned(graph), pinned(hierarchy)
    arguments = *records, halves.view(np.uint64), is_stale, like is not None

    def weigh(start: int, end: int) -> None:
        _customize_ranks(
            *arguments, start, end, np.empty(size, np.uint32), np.empty(size, np.int64)
        )

    runs = [run for run in pairwise(topology.first_in_run.tolist()) if is_stale[slice(*run)].any()]
    for first in range(0, len(runs), _RUNS_PER_BATCH):
        if first:  # Of a country's topology, only the part in use need be in memory.
            release_mapped_pages()
        in_parallel(weigh, runs[first : first + _RUNS_PER_BATCH])
    weigh(size - topology.core_size, size)
    return hierarchy


@kernel
def _fill_lists(fill: _FillIn, start: int, stop: int) -> int:
    """Find the links of the ranks `start:stop`.

    Returns `stop`, or else the first rank for whose links the arrays may be too short.
    """
    first_link, other = fill.first_link, fill.other
    for state in range(start, stop):
        if first_link[2 * state] + 2 * (len(fill.link_at) - state) > len(other):
            return state
        for direction in range(2):
            _fill_list(fill, state, direction)
        # The lists that led here move on to their next state, and this state's own join them.
        for direction in range(2):
            below = signed(fill.first_waiting[2 * state + direction])
            while below != NONE:
                next_below = signed(fill.next_waiting[below])
                _move_cursor(fill, below, signed(fill.cursor[below]) + 1)
                below = next_below
            _move_cursor(fill, 2 * state + direction, signed(first_link[2 * state + direction]))
    return stop


@inline
def _fill_list(fill: _FillIn, state: int, direction: int) -> None:
    """Find the links and the fans of one list.

    A state is linked to each higher one that an arc joins it to, or that it can reach through one
    lower state.
    """
    list_index, other, link_at = 2 * state + direction, fill.other, fill.link_at
    start = end = signed(fill.first_link[list_index])
    fan_count, below = signed(fill.first_fan[list_index]), signed(fill.first_waiting[list_index])
    arcs = fill.arcs[fill.first_arc[list_index] : fill.first_arc[list_index + 1]]
    for arc in arcs:
        end = _insert_link(fill, start, end, signed(fill.arc_other[arc]))
    while below != NONE:
        # The lower state's other list, `below ^ 1`, has the links that lead on from there.
        fan, onward = fill.fans[fan_count], signed(fill.cursor[below ^ 1])
        fan.link, fan.end = fill.cursor[below], fill.first_link[(below ^ 1) + 1]
        fan.start = onward + (onward < fan.end and other[onward] == state)
        for link in range(signed(fan.start), signed(fan.end)):
            end = _insert_link(fill, start, end, signed(other[link]))
        fan_count += fan.start < fan.end  # An empty fan is overwritten by the next.
        below = signed(fill.next_waiting[below])
    fill.first_link[list_index + 1], fill.first_fan[list_index + 1] = end, fan_count
    for link in range(start, end):
        link_at[other[link]], fill.link_arc[link] = link, NONE
    for arc in arcs:
        link = link_at[fill.arc_other[arc]]
        fill.parallel_arc[arc], fill.link_arc[link] = fill.link_arc[link], arc


@inline
def _insert_link(fill: _FillIn, start: int, end: int, state: int) -> int:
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
def _move_cursor(fill: _FillIn, below: int, link: int) -> None:
    """Move the cursor of the list `below` to `link`, and let it wait at that link's higher end."""
    fill.cursor[below] = link
    if link < fill.first_link[below + 1]:
        # A link that comes down to a state is the first side of triangles of links that go out.
        above = 2 * signed(fill.other[link]) + 1 - (below & 1)
        fill.next_waiting[below], fill.first_waiting[above] = fill.first_waiting[above], below


@kernel
def _grow_elimination_tree(
    first: Array, lower: Array, parent: Array, ancestor: Array, branch_size: Array
) -> None:
    """Fill `parent` and `branch_size` by Liu's algorithm. Every link then leads to an ancestor.

    State s has the lower neighbours `lower[first[s]:first[s + 1]]`. `ancestor` must be all NONE,
    and serves to shorten the walks up the tree.
    """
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
def _customize_ranks(
    topology: CchTopology,
    graph: Graph,
    hierarchy: Hierarchy,
    both_halves: Array,
    is_stale: Array,
    is_partial: bool,
    start: int,
    end: int,
    link_to: Array,
    old_weights: Array,
) -> None:
    """Weigh the links of each rank in `start:end` that `is_stale`.

    If the customization `is_partial`, a rank whose weights change makes its higher neighbours
    stale. `both_halves` is `hierarchy.halves`, with each record read as one number. `link_to` and
    `old_weights` are working memory, with an entry for each state.
    """
    first_link, other, weight = topology.first_link, topology.other, hierarchy.weight
    for state in range(start, end):
        if not is_stale[state]:
            continue
        is_stale[state] = False
        first, last = signed(first_link[2 * state]), signed(first_link[2 * state + 2])
        compared_end = last if is_partial else first
        for link in range(first, compared_end):
            old_weights[link - first] = weight[link]
        for direction in range(2):
            _customize_list(topology, graph, hierarchy, both_halves, 2 * state + direction, link_to)
        has_changed = False
        for link in range(first, compared_end):
            has_changed |= old_weights[link - first] != weight[link]
        for link in range(first, last if has_changed else first):
            is_stale[other[link]] = True


@inline
def _customize_list(
    topology: CchTopology,
    graph: Graph,
    hierarchy: Hierarchy,
    both_halves: Array,
    list_index: int,
    link_to: Array,
) -> None:
    """Give each link of a list the weight of its lightest arc or lower triangle."""
    other, weight, halves = topology.other, hierarchy.weight, hierarchy.halves
    for link in range(
        unsigned(topology.first_link[list_index]), unsigned(topology.first_link[list_index + 1])
    ):
        link_to[other[link]], least, lightest = link, INFINITY, signed(NONE)
        arc = signed(topology.link_arc[link])
        while arc != NONE:
            if arc_weight(graph, arc) < least:
                least, lightest = arc_weight(graph, arc), arc
            arc = signed(topology.parallel_arc[arc])
        weight[link], halves[link].first, halves[link].second = least, lightest, NONE
    # Read as one number, both halves can be replaced without a branch. The fan's shared link is
    # the first half of a link in an OUT list, and the second half of one in an IN list.
    shift = unsigned(32 * (list_index & 1))
    for index in range(
        unsigned(topology.first_fan[list_index]), unsigned(topology.first_fan[list_index + 1])
    ):
        fan = topology.fans[index]
        shared_weight, shared = weight[fan.link], unsigned(fan.link) << shift
        for link in range(unsigned(fan.start), unsigned(fan.end)):
            above, triangle_weight = link_to[other[link]], shared_weight + weight[link]
            old, new = both_halves[above], shared | link << (unsigned(32) - shift)
            both_halves[above] = new if triangle_weight < weight[above] else old
            weight[above] = min(triangle_weight, weight[above])
