"""PHAST: the costs from a source to many targets, in one pass over a hierarchy's downward links.

A best path rises in rank and then falls. An upward search finds the rising parts. The falling parts
need no queue: once the costs of all higher states are known, that of a state is the least over the
links that come down to it. So a *sweep* visits the states from the top down, in an order that is
the same for every source. That lets it read its links straight through memory, and carry several
sources at once in the *lanes* of a vector. It visits only the states that lead down to a target.

Sources and targets may swap roles.

Delling, Goldberg, Nowatzyk and Werneck, "PHAST: Hardware-Accelerated Shortest Path Trees", 2013.
Delling, Goldberg and Werneck, "Faster Batched Shortest Paths in Road Networks", 2011.
"""

from typing import NamedTuple

import numpy as np

from routing.search.graph import INFINITY, MEASURE, NONE, add_measure, set_measure
from routing.search.hierarchy.bottom_up import ranks_bottom_up
from routing.search.hierarchy.structure import Hierarchy, links_of
from routing.search.workspace import Workspace
from routing.support.arrays import Array, group_offsets, offsets, take_rows
from routing.support.jit import helper, inline, kernel, pinned, prefetch, signed, unsigned

LANES = 8
"""How many sources share a sweep. Their costs at one state fill a cache line."""

_STATES_PER_CHUNK = 2048
"""States with consecutive numbers are neighbours. A *chunk* is the targets at so many states, with
the rows that they need and earlier chunks do not. Those rows then stay in the processor's cache."""
_NO_CHUNK = (1 << 31) - 1
_LINKS_AHEAD = 64
# Rows with this many links or more are not sorted by their number of links.
_MAX_SORTED_LINK_COUNT = 15


class SweepPlan(NamedTuple):
    """What all sweeps of one hierarchy have in common."""

    bottom_up: Array
    """The ranks, in an order in which every link leads to a later one."""
    is_useful: Array
    """By link: whether a best path may use it.

    A customizable hierarchy has every shortcut that any weights could need. Under one set of
    weights, a way over higher states beats a sixth of them or more.
    """


class Sweep(NamedTuple):
    """The downward links that lead to some targets, in the order in which they are relaxed.

    A *row* is a state or a target. The links of a target's row are its seeds.
    """

    first_link: Array
    """By row: its first link. Row r has the links `first_link[r]:first_link[r + 1]`."""
    higher: Array
    """By link: the earlier row that it comes down from."""
    weight: Array
    measures: Array
    row_of_rank: Array
    """By rank: the row of that state, or NONE if it leads down to no target."""
    row_of_target: Array


class SweepPaths(NamedTuple):
    """The best paths that a sweep has found. With w lanes, row r has the cells from r * w on."""

    cost: Array
    measures: Array
    best_links: Array
    """Memory for the link by which each lane reaches the current row."""

    @classmethod
    def empty(cls, sweep: Sweep, width: int) -> "SweepPaths":
        cell_count = (len(sweep.first_link) - 1) * width
        cost, measures = np.empty(cell_count, np.int64), np.empty(cell_count, MEASURE)
        return cls(cost, measures, np.empty(LANES, np.int64))


@inline
def clear_paths(paths: SweepPaths) -> None:
    for cell in range(len(paths.cost)):
        paths.cost[cell] = INFINITY


@inline
def start_lane(
    sweep: Sweep, paths: SweepPaths, width: int, lane: int, workspace: Workspace, state_count: int
) -> None:
    """Give a lane the paths of the `measured_upward_search` that has just run."""
    for step in workspace.trace[:state_count]:
        row = sweep.row_of_rank[step.state]
        if row != NONE:
            paths.cost[row * width + lane] = workspace.frontiers[0].labels[step.state].cost
            set_measure(paths.measures[row * width + lane], workspace.measures[step.state])


@helper
def sweep_one(sweep: Sweep, paths: SweepPaths, start: int, stop: int) -> None:
    """Extend the paths of one source down to some rows. All earlier rows must have been swept."""
    cost, one = paths.cost, unsigned(1)
    for row in range(unsigned(start), unsigned(stop)):
        # Only the best links' measures are read, which the processor cannot foresee.
        prefetch(sweep.measures, signed(sweep.first_link[row]) + _LINKS_AHEAD)
        prefetch(sweep.weight, signed(sweep.first_link[row]) + 2 * _LINKS_AHEAD)
        least, best_link = cost[row], signed(NONE)
        for link in range(unsigned(sweep.first_link[row]), unsigned(sweep.first_link[row + one])):
            new_cost = cost[sweep.higher[link]] + sweep.weight[link]
            best_link = signed(link) if new_cost < least else best_link
            least = min(new_cost, least)
        cost[row] = least
        _measure(sweep, paths, best_link, row, one, unsigned(0))


@helper
def sweep_lanes(sweep: Sweep, paths: SweepPaths) -> None:
    """As `sweep_one`, for `LANES` sources. The loop over them becomes vector instructions."""
    cost, best_links, width, one = paths.cost, paths.best_links, unsigned(LANES), unsigned(1)
    for row in range(unsigned(len(sweep.first_link) - 1)):
        here = row * width
        for lane in range(width):
            best_links[lane] = NONE
        for link in range(unsigned(sweep.first_link[row]), unsigned(sweep.first_link[row + one])):
            above, weight = sweep.higher[link] * width, sweep.weight[link]
            for lane in range(width):
                new_cost, old_cost = cost[above + lane] + weight, cost[here + lane]
                old_link = best_links[lane]
                best_links[lane] = signed(link) if new_cost < old_cost else old_link
                cost[here + lane] = min(new_cost, old_cost)
        for lane in range(width):
            _measure(sweep, paths, best_links[lane], row, width, lane)


@inline
def _measure(sweep: Sweep, paths: SweepPaths, link: int, row: int, width: int, lane: int) -> None:
    """Measure a lane's path to a row, if that ends with a link. Only the best link is measured."""
    if link != NONE:
        above = paths.measures[sweep.higher[unsigned(link)] * width + lane]
        measure = paths.measures[row * width + lane]
        set_measure(measure, above)
        add_measure(measure, sweep.measures[unsigned(link)])


def build_sweep(
    hierarchy: Hierarchy, plan: SweepPlan, direction: int, seeds: Array, target_count: int
) -> Sweep:
    """The sweep that follows an upward search in this `direction`.

    Args:
        hierarchy: A hierarchy that has its measures.
        plan: What `plan_sweeps` gives for it.
        direction: FORWARD if the targets are at the ends of the paths, and BACKWARD if they are at
            their starts.
        seeds: The seeds of all targets, in their order. A seed's tag is the number of its target.
        target_count: How many there are, with those that have no seed.
    """
    seeds = seeds[seeds["cost"] < INFINITY]
    seed_ranks, seed_targets = hierarchy.rank[seeds["state"]], seeds["tag"].copy()
    first_seed = group_offsets(seed_targets, target_count)
    seed_counts, target_chunks = np.diff(first_seed), np.zeros(target_count, np.int32)
    target_chunks[seed_targets] = seeds["state"] // _STATES_PER_CHUNK
    states = _states_above(hierarchy, plan, 1 - direction, seed_ranks, target_chunks[seed_targets])

    # A target that is just a state needs no row of its own.
    is_state = (seeds["cost"] == 0) & (seeds["length"] == 0) & (seeds["duration"] == 0)
    is_state &= seed_counts[seed_targets] == 1
    needs_row = np.ones(target_count, bool)
    needs_row[seed_targets[is_state]] = False
    targets = np.flatnonzero(needs_row)

    # Within a chunk, rows of one height may come in any order. If those with as many links follow
    # each other, the processor can predict how often the loop over links runs.
    link_counts = np.append(states.link_counts, seed_counts[targets])
    heights = np.append(states.heights, np.full(len(targets), NONE)).astype(np.int16)
    chunks = np.append(states.chunks, target_chunks[targets])
    order = np.lexsort((_sort_key(link_counts), -heights, chunks))
    rows = np.empty(len(order), np.int32)
    rows[order] = np.arange(len(order))
    row_of_rank = np.full(len(hierarchy.rank), NONE, np.int32)
    row_of_target = np.empty(target_count, np.uint32)
    row_of_rank[states.ranks], row_of_target[targets] = np.split(rows, [len(states.ranks)])
    row_of_target[seed_targets[is_state]] = row_of_rank[seed_ranks[is_state]]

    first_link, link_order = take_rows(offsets(link_counts), order)
    _, target_seeds = take_rows(first_seed, targets)

    def by_link(of_hierarchy: Array, of_seeds: Array) -> Array:
        return np.append(of_hierarchy[states.links], of_seeds[target_seeds]).take(link_order)

    measures = np.empty(len(link_order), MEASURE)
    for field in MEASURE.names or ():
        measures[field] = by_link(hierarchy.measures[field], seeds[field])
    return Sweep(
        first_link=first_link.astype(np.uint32),
        higher=row_of_rank[by_link(hierarchy.other, seed_ranks)].astype(np.uint32),
        weight=by_link(hierarchy.weight, seeds["cost"]),
        measures=measures,
        row_of_rank=row_of_rank,
        row_of_target=row_of_target,
    )


class _SweptStates(NamedTuple):
    """The states that lead down to some targets. All fields but `links` have an item for each."""

    ranks: Array
    chunks: Array
    heights: Array
    """A state is higher than all those of its own chunk that it leads down to."""
    link_counts: Array
    links: Array
    """The useful links that come down to one state after another."""


def _states_above(
    hierarchy: Hierarchy, plan: SweepPlan, list_direction: int, seed_ranks: Array, chunks: Array
) -> _SweptStates:
    """`chunks` has, for each of the `seed_ranks`, the chunk of its target."""
    chunk = np.full(len(hierarchy.rank), _NO_CHUNK, np.int32)
    np.minimum.at(chunk, seed_ranks, chunks)
    height, link_counts = np.zeros((2, len(chunk)), np.int32)
    _spread_chunks(pinned(hierarchy), plan, list_direction, chunk, height, link_counts)
    ranks = np.flatnonzero(chunk != _NO_CHUNK)
    _, links = take_rows(hierarchy.first_link.astype(np.int64), 2 * ranks + list_direction)
    useful_links = links[plan.is_useful[links]]
    return _SweptStates(ranks, chunk[ranks], height[ranks], link_counts[ranks], useful_links)


def _sort_key(link_counts: Array) -> Array:
    return np.asarray(np.minimum(link_counts, _MAX_SORTED_LINK_COUNT), np.uint8)


@kernel
def _spread_chunks(
    hierarchy: Hierarchy,
    plan: SweepPlan,
    direction: int,
    chunk: Array,
    height: Array,
    link_counts: Array,
) -> None:
    """Put each rank into the first chunk that it leads down to. The arrays are by rank."""
    for rank in plan.bottom_up:
        if chunk[rank] != _NO_CHUNK:
            for link in links_of(hierarchy, rank, direction):
                if plan.is_useful[link]:
                    higher = hierarchy.other[link]
                    if chunk[rank] < chunk[higher]:
                        chunk[higher], height[higher] = chunk[rank], 0
                    if chunk[rank] == chunk[higher]:
                        height[higher] = max(height[higher], height[rank] + 1)
                    link_counts[rank] += 1


def plan_sweeps(hierarchy: Hierarchy) -> SweepPlan:
    bottom_up, least_weights = ranks_bottom_up(hierarchy), hierarchy.weight.copy()
    _lower_by_triangles(pinned(hierarchy), bottom_up, least_weights, np.full(len(bottom_up), NONE))
    is_useful = (least_weights == hierarchy.weight) & (least_weights < INFINITY)
    return pinned(SweepPlan(bottom_up, is_useful))


@kernel
def _lower_by_triangles(
    hierarchy: Hierarchy, bottom_up: Array, weight: Array, link_to: Array
) -> None:
    """From the top down, lower each link's weight to that of a way through a higher neighbour."""
    other = hierarchy.other
    for rank in bottom_up[::-1]:
        for direction in range(2):
            for link in links_of(hierarchy, rank, direction):
                link_to[other[link]] = link
            for link in links_of(hierarchy, rank, direction):
                for down in links_of(hierarchy, signed(other[link]), 1 - direction):
                    to_top = link_to[other[down]]
                    if to_top != NONE:
                        weight[link] = min(weight[link], weight[to_top] + weight[down])
                for onward in links_of(hierarchy, signed(other[link]), direction):
                    to_top = link_to[other[onward]]
                    if to_top != NONE:
                        weight[to_top] = min(weight[to_top], weight[link] + weight[onward])
            for link in links_of(hierarchy, rank, direction):
                link_to[other[link]] = NONE
