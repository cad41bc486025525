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
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned

LANES = 8
"""How many sources share a sweep. Their costs at one state fill a cache line."""

_STATES_PER_CHUNK = 4096
# Rows with this many links or more are not sorted by their number of links.
_MAX_SORTED_LINK_COUNT = 15


class SweepPlan(NamedTuple):
    """What all sweeps of one hierarchy have in common."""

    bottom_up: Array
    """The ranks, in an order in which every link leads to a later one."""
    chunk: Array
    """By rank: its piece of that order. A sweep finishes one before the next, to use the cache."""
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
def sweep_one(sweep: Sweep, paths: SweepPaths) -> None:
    """Extend the paths of one source down to every row."""
    cost, one = paths.cost, unsigned(1)
    for row in range(unsigned(len(cost))):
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
    seed_ranks, first_seed = (
        hierarchy.rank[seeds["state"]],
        group_offsets(seeds["tag"], target_count),
    )
    ranks, first_link, links = _links_down_to(hierarchy, plan, 1 - direction, seed_ranks)
    row_of_rank = np.full(len(hierarchy.rank), NONE, np.int32)
    row_of_rank[ranks] = np.arange(len(ranks))

    # A target that is just a state needs no row of its own.
    seed_counts, row_of_target = np.diff(first_seed), np.full(target_count, NONE, np.int32)
    is_state = (seeds["cost"] == 0) & (seeds["length"] == 0) & (seeds["duration"] == 0)
    is_state &= seed_counts[seeds["tag"]] == 1
    row_of_target[seeds["tag"][is_state]] = row_of_rank[seed_ranks[is_state]]
    targets = np.flatnonzero(row_of_target == NONE)
    targets = targets[np.argsort(_sort_key(seed_counts[targets]), kind="stable")]
    row_of_target[targets] = len(ranks) + np.arange(len(targets))
    first_seed, last_links = take_rows(first_seed, targets)

    measures = np.empty(len(links) + len(last_links), MEASURE)
    for field in MEASURE.names or ():
        measures[field] = np.append(hierarchy.measures[field][links], seeds[field][last_links])
    higher_ranks = np.append(hierarchy.other[links], seed_ranks[last_links])
    return Sweep(
        first_link=np.append(first_link[:-1], len(links) + first_seed).astype(np.uint32),
        higher=row_of_rank[higher_ranks].astype(np.uint32),
        weight=np.append(hierarchy.weight[links], seeds["cost"][last_links]),
        measures=measures,
        row_of_rank=row_of_rank,
        row_of_target=row_of_target.astype(np.uint32),
    )


def _links_down_to(
    hierarchy: Hierarchy, plan: SweepPlan, list_direction: int, lowest_ranks: Array
) -> tuple[Array, Array, Array]:
    """The ranks that lead down to some others, in the order of the sweep, and their links.

    Returns those ranks, where the links of each begin, and the links.
    """
    height, link_counts = np.full((2, len(hierarchy.rank)), NONE, np.int32)
    height[lowest_ranks] = 0
    _find_heights(pinned(hierarchy), plan, list_direction, height, link_counts)
    ranks = np.flatnonzero(height != NONE)
    # Within a chunk, rows of one height may come in any order. If those with as many links follow
    # each other, the processor can predict how often the loop over links runs.
    keys = _sort_key(link_counts[ranks]), -height[ranks].astype(np.int16), -plan.chunk[ranks]
    ranks = ranks[np.lexsort(keys)]
    _, links = take_rows(hierarchy.first_link.astype(np.int64), 2 * ranks + list_direction)
    return ranks, offsets(link_counts[ranks]), links[plan.is_useful[links]]


def _sort_key(link_counts: Array) -> Array:
    return np.asarray(np.minimum(link_counts, _MAX_SORTED_LINK_COUNT), np.uint8)


@kernel
def _find_heights(
    hierarchy: Hierarchy, plan: SweepPlan, direction: int, height: Array, link_counts: Array
) -> None:
    """Raise `height` from NONE for each rank that leads down to one that has a height.

    A state ends up higher than all those of its own chunk that it leads down to.
    """
    for rank in plan.bottom_up:
        if height[rank] != NONE:
            link_counts[rank] = 0
            for link in links_of(hierarchy, rank, direction):
                if plan.is_useful[link]:
                    higher = hierarchy.other[link]
                    is_same_chunk = plan.chunk[higher] == plan.chunk[rank]
                    height[higher] = max(height[higher], height[rank] + 1 if is_same_chunk else 0)
                    link_counts[rank] += 1


def plan_sweeps(hierarchy: Hierarchy) -> SweepPlan:
    bottom_up, least_weights = ranks_bottom_up(hierarchy), hierarchy.weight.copy()
    chunk = np.empty(len(bottom_up), np.int32)
    chunk[bottom_up] = np.arange(len(bottom_up)) // _STATES_PER_CHUNK
    _lower_by_triangles(pinned(hierarchy), bottom_up, least_weights, np.full(len(chunk), NONE))
    is_useful = (least_weights == hierarchy.weight) & (least_weights < INFINITY)
    return pinned(SweepPlan(bottom_up, chunk, is_useful))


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
