"""The kernel of `bounded_search.py`: it searches from each group, and hands over the trips."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.weights import Weights
from routing.search.frontier import reached_count
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned
from routing.trips.many_to_many.blocks import ONLY, Block
from routing.trips.many_to_many.end_index import (
    EndIndex,
    seeds_at_state,
    seeds_of_snap,
    snaps_beside,
)
from routing.trips.many_to_many.group_dijkstra import (
    GroupSearch,
    group_width,
    row_if_reached,
    search_from_group,
)
from routing.trips.many_to_many.lanes import MAX_LANES, LanePaths, clear_row, relax_lanes, set_path
from routing.trips.many_to_many.reducer import add_lane_trips
from routing.trips.many_to_many.trip_rules import complete_trip, is_used

_IS_LISTED = 1 << MAX_LANES


class ReachedEnds(NamedTuple):
    """The snaps of the other side that a group may reach in time."""

    snaps: Array
    marks: Array
    """By snap, the bit _IS_LISTED, and a bit for each lane to which it may have a direct way."""
    paths: LanePaths
    """One row, which holds the group's trips to one of these snaps at a time."""

    @classmethod
    def empty(cls, snap_count: int, with_lengths: bool) -> "ReachedEnds":
        snaps, marks = np.zeros((2, snap_count), np.int64)
        return pinned(cls(snaps, marks, LanePaths.empty(MAX_LANES, with_lengths)))


@kernel
def reduce_by_groups(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    index: EndIndex,
    search: GroupSearch,
    reached: ReachedEnds,
    accumulator: Any,
    first: int,
    max_work: int,
) -> int:
    """Hand over the trips of a block's searched snaps, from the `first` on.

    It stops after the group that takes it past `max_work`, which counts each trip and each state of
    each lane as one. Returns the first snap that is left.
    """
    searched, others = block.ends[block.direction], block.ends[1 - block.direction]
    while first < len(searched.snaps) and max_work > 0:
        width = group_width(searched.snaps, first, search.group_radius_m)
        while not search_from_group(scratch, weights, block, first, width, index, search):
            width //= 2
        movable_lanes, any_lane_is_forced = 0, False
        for lane in range(width):
            movable_lanes |= (searched.roles[first + lane] != ONLY) << lane
            any_lane_is_forced |= search.forced_counts[lane] != 0
        reached_end_count = _list_reached_ends(scratch, block, first, width, index, search, reached)

        for other in reached.snaps[:reached_end_count]:
            _join_paths(scratch, search, width, seeds_of_snap(index, other), reached.paths)
            if any_lane_is_forced or index.forced_counts[other]:
                for lane in range(width):  # These become true weights again.
                    forced_count = search.forced_counts[lane] + index.forced_counts[other]
                    reached.paths.cost[lane] += forced_count * weights.penalty
            direct_lanes = reached.marks[other] & ~_IS_LISTED
            reached.marks[other] = 0
            lanes_to_check = movable_lanes if others.roles[other] == ONLY else (1 << width) - 1
            if direct_lanes | lanes_to_check:
                _apply_trip_rules(
                    scratch,
                    weights,
                    block,
                    first,
                    other,
                    direct_lanes,
                    lanes_to_check,
                    reached.paths,
                )
            add_lane_trips(
                accumulator,
                block,
                first,
                width,
                other,
                reached.paths,
                search.max_duration_s,
                weights.penalty,
            )
        max_work -= width * (reached_end_count + reached_count(scratch.search.frontiers[0]))
        first += width
    return first


@helper
def _list_reached_ends(
    scratch: Scratch,
    block: Block,
    first: int,
    width: int,
    index: EndIndex,
    search: GroupSearch,
    reached: ReachedEnds,
) -> int:
    """List the snaps beside the group, and those that its search met in time. Counts them."""
    frontier, snaps = scratch.search.frontiers[0], block.ends[block.direction].snaps
    count = signed(0)
    for lane in range(width):
        snap = snaps[first + lane]
        for edge_end in range(2):
            for other in snaps_beside(scratch.network, index.by_junction, snap, edge_end):
                count = _list_once(reached, count, signed(other), signed(1 << lane))
    for row in range(reached_count(frontier)):
        for seed in seeds_at_state(index, frontier.reached[row]):
            if search.least_duration_s[row] + seed.duration <= search.max_duration_s:
                count = _list_once(reached, count, signed(seed.tag), signed(0))
    return count


@inline
def _list_once(reached: ReachedEnds, count: int, snap: int, direct_lanes: int) -> int:
    """Returns how many are listed, with this one."""
    marks = reached.marks[unsigned(snap)]
    reached.marks[unsigned(snap)] = marks | _IS_LISTED | direct_lanes
    if marks:
        return count
    reached.snaps[unsigned(count)] = snap
    return count + 1


@inline
def _join_paths(
    scratch: Scratch, search: GroupSearch, width: int, seeds: Array, trips: LanePaths
) -> None:
    """Find each lane's cheapest path to a snap. Every seed counts, even one that is too slow."""
    clear_row(trips, signed(0), width, search.reduced.penalty)
    for seed in seeds:
        row = row_if_reached(scratch, signed(seed.state))
        if row != NONE:
            relax_lanes(search.paths, row, seed.cost, seed, trips, signed(0), width)


@helper
def _apply_trip_rules(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    first: int,
    other: int,
    direct_lanes: int,
    lanes_to_check: int,
    trips: LanePaths,
) -> None:
    """Apply `trip_rules.py` to the few lanes that it can bear on. Each has a bit in a mask."""
    trip, lane = block.trip[0], signed(0)
    while (direct_lanes | lanes_to_check) >> lane:
        origin, target = first + lane, other
        if block.direction != FORWARD:
            origin, target = target, origin
        if direct_lanes >> lane & 1:
            trip.origin, trip.target, trip.weight = origin, target, trips.cost[lane]
            trip.duration = trips.duration[lane]
            trip.length = trips.length[lane] if len(trips.length) else 0.0
            complete_trip(scratch, weights, block, trip)
            set_path(trips, lane, trip.weight, trip)
        if lanes_to_check >> lane & 1 and not is_used(
            scratch, weights, block, origin, target, 1 - block.direction
        ):
            trips.cost[lane], trips.duration[lane] = INFINITY, np.inf
        lane += 1
