"""The kernel of `bounded_search.py`: it searches from each group, and hands over the trips."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import Scratch
from routing.network.model import Network
from routing.network.weights import Weights
from routing.search.frontier import reached_count
from routing.search.graph import FORWARD, INFINITY, NONE, SEED
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, pinned, signed, unsigned
from routing.trips.many_to_many.blocks import MOVED, Block
from routing.trips.many_to_many.end_index import seeds_of_snap, snaps_beside
from routing.trips.many_to_many.end_runs import EndRuns, prefetch_seeds, seeds_at_state
from routing.trips.many_to_many.group_dijkstra import (
    GroupSearch,
    group_width,
    row_if_reached,
    search_from_group,
)
from routing.trips.many_to_many.lanes import (
    MAX_LANES,
    LanePaths,
    LaneTrips,
    clear_row,
    relax_lanes,
    set_path,
)
from routing.trips.many_to_many.reducer import add_lane_trips
from routing.trips.many_to_many.trip_rules import complete_trip, is_used

_IS_LISTED, _HAS_DIRECT_WAY = 1, 2
_RUNS_AHEAD = 2


class ReachedEnds(NamedTuple):
    """The runs of the other side that a group may reach in time."""

    runs: Array
    marks: Array
    """By run, the bits _IS_LISTED and _HAS_DIRECT_WAY."""
    direct_lanes: Array
    """By snap, a bit for each lane to which it may have a direct way."""
    paths: LanePaths
    """One row, for the whole trips to a snap that need more than a choice between two seeds."""
    costless_seed: Array

    @classmethod
    def empty(cls, snap_count: int, with_lengths: bool) -> "ReachedEnds":
        # `_list_once` writes one item beyond the list.
        runs, marks = np.empty(snap_count + 1, np.int64), np.zeros(snap_count, np.int8)
        paths = LanePaths.empty(MAX_LANES, with_lengths)
        return pinned(cls(runs, marks, np.zeros(snap_count, np.int64), paths, np.zeros(1, SEED)))


class _Group(NamedTuple):
    """The searched snaps that share a search."""

    first: int
    width: int
    moved_lanes: int
    """A bit for each lane whose snap has been moved off a fragment."""
    lanes_near_fragments: int
    """A bit for each lane whose snap is near a fragment. See `end_runs.near_fragment`."""
    is_forced: bool
    """Whether any of them forces a penalty."""


@kernel
def reduce_by_groups(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    runs: EndRuns,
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
    searched, penalty = block.ends[block.direction], weights.penalty
    while first < len(searched.snaps) and max_work > 0:
        width = group_width(searched.snaps, first, search.group_radius_m)
        while not search_from_group(scratch, weights, block, first, width, runs, search):
            width //= 2
        moved_lanes, lanes_near_fragments, is_forced = 0, 0, False
        for lane in range(width):
            moved_lanes |= (searched.roles[first + lane] == MOVED) << lane
            lanes_near_fragments |= search.is_near_fragment[lane] << lane
            is_forced |= search.forced_counts[lane] != 0
        group = _Group(first, width, moved_lanes, lanes_near_fragments, is_forced)

        run_count = _list_reached_runs(scratch, block, group, runs, search, reached)
        for position in range(run_count):
            run, soon = reached.runs[position], min(position + _RUNS_AHEAD, run_count - 1)
            prefetch_seeds(runs, reached.runs[soon])
            needs_rules = is_forced or reached.marks[run] & _HAS_DIRECT_WAY
            needs_rules = needs_rules or not runs.is_ordinary[run]
            needs_rules = needs_rules or _lanes_to_check(block, group, runs, signed(run))
            reached.marks[run] = 0
            other, stop = run, signed(runs.run_stops[run])
            while other < stop:
                if not needs_rules and len(seeds_of_snap(runs.ends, other)) <= 2:
                    count, trips = stop - other, _trips_to_run(scratch, width, runs, run, search)
                else:
                    count = 1
                    trips = _any_trips(scratch, weights, block, group, runs, other, search, reached)
                limit_s = search.max_duration_s
                add_lane_trips(
                    accumulator, block, first, width, other, count, trips, limit_s, penalty
                )
                other += count
            max_work -= width * (stop - run)
        max_work -= width * reached_count(scratch.search.frontiers[0])
        first += width
    return first


@helper
def _list_reached_runs(
    scratch: Scratch,
    block: Block,
    group: _Group,
    runs: EndRuns,
    search: GroupSearch,
    reached: ReachedEnds,
) -> int:
    """List the runs beside the group, and those that its search met in time. Counts them."""
    frontier, network, count = scratch.search.frontiers[0], scratch.network, signed(0)
    snaps, other_snaps = block.ends[block.direction].snaps, block.ends[1 - block.direction].snaps
    for lane in range(group.width):
        snap = snaps[group.first + lane]
        for edge_end in range(2):
            for other in snaps_beside(network, runs.ends.by_junction, snap, edge_end):
                origin, target = snap, other_snaps[other]
                if block.direction != FORWARD:
                    origin, target = target, origin
                if _needs_direct_way(network, origin, target):
                    run = signed(runs.run_of_snap[other])
                    count = _list_once(reached, count, run, True)
                    reached.marks[run] |= _HAS_DIRECT_WAY
                    reached.direct_lanes[other] |= 1 << lane
    for row in range(reached_count(frontier)):
        for seed in seeds_at_state(runs, frontier.reached[row]):
            is_in_time = search.least_duration_s[row] + seed.duration <= search.max_duration_s
            count = _list_once(reached, count, signed(seed.tag), is_in_time)
    return count


@inline
def _needs_direct_way(network: Network, origin: np.record, target: np.record) -> bool:
    """Whether two neighbours may have a direct way that beats every path between their seeds."""
    if origin.junction == NONE:
        return bool(origin.edge == target.edge)
    if target.junction != NONE:
        return bool(origin.junction == target.junction)
    # No turn at a plain junction costs anything, so one of the target's seeds is that very way.
    return not network.turns.is_plain[origin.junction]


@inline
def _list_once(reached: ReachedEnds, count: int, run: int, is_wanted: bool) -> int:
    """Returns how many are listed, with this one. It has no branch, which would be mispredicted."""
    marks = reached.marks[unsigned(run)]
    reached.marks[unsigned(run)] = marks | is_wanted * _IS_LISTED
    reached.runs[unsigned(count)] = run
    return count + signed(is_wanted & (marks == 0))


@inline
def _lanes_to_check(block: Block, group: _Group, runs: EndRuns, other: int) -> int:
    """A bit for each lane whose trip to a snap may not be used. See `end_runs.near_fragment`."""
    if block.ends[1 - block.direction].roles[other] == MOVED:
        return group.lanes_near_fragments
    return group.moved_lanes if runs.is_near_fragment[other] else 0


@inline
def _trips_to_run(
    scratch: Scratch, width: int, runs: EndRuns, run: int, search: GroupSearch
) -> LaneTrips:
    """For a run whose snaps have one or two seeds, of which the search has reached at least one."""
    start, stop = runs.ends.first_seed_of_snap[run], runs.ends.first_seed_of_snap[run + 1]
    seeds, seed_count = runs.ends.seeds_by_snap[start:], signed(stop - start)
    first, second = 0, seed_count - 1
    first_row = row_if_reached(scratch, signed(seeds[first].state))
    second_row = row_if_reached(scratch, signed(seeds[second].state))
    if first_row == NONE:
        first, first_row = second, second_row
    elif second_row == NONE:
        second, second_row = first, first_row
    cells = unsigned(first_row * width), unsigned(second_row * width)
    return LaneTrips(search.paths, cells, seeds, seed_count, (first, second))


@helper
def _any_trips(
    scratch: Scratch,
    weights: Weights,
    block: Block,
    group: _Group,
    runs: EndRuns,
    other: int,
    search: GroupSearch,
    reached: ReachedEnds,
) -> LaneTrips:
    """The group's trips to one snap of any kind. They are written into `reached.paths`."""
    first, width, _, _, is_forced = group
    _join_paths(scratch, search, width, seeds_of_snap(runs.ends, other), reached.paths)
    if is_forced or runs.ends.forced_counts[other]:
        for lane in range(width):  # These become true weights again.
            forced_count = search.forced_counts[lane] + runs.ends.forced_counts[other]
            reached.paths.cost[lane] += forced_count * weights.penalty
    direct_lanes, reached.direct_lanes[other] = reached.direct_lanes[other], 0
    lanes_to_check = _lanes_to_check(block, group, runs, other)
    if direct_lanes | lanes_to_check:
        _apply_trip_rules(
            scratch, weights, block, first, other, direct_lanes, lanes_to_check, reached.paths
        )
    return LaneTrips(reached.paths, (unsigned(0), unsigned(0)), reached.costless_seed, 1, (0, 0))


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
    # A single lane is likely to be checked against the next snap too, so its fragment is explored.
    has_one_lane = lanes_to_check & (lanes_to_check - 1) == 0
    outer_end = block.direction if has_one_lane else 1 - block.direction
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
        is_in_doubt = lanes_to_check >> lane & 1 and trips.duration[lane] < np.inf
        if is_in_doubt and not is_used(scratch, weights, block, origin, target, outer_end):
            trips.cost[lane], trips.duration[lane] = INFINITY, np.inf
        lane += 1
