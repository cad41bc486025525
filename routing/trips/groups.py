"""The kernel that finds the trips between groups of nearby ends and all that are within a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from routing.engine.scratch import Plan, Scratch
from routing.search.frontier import reached_count
from routing.search.graph import INFINITY, NONE
from routing.snapping.placement import flood
from routing.support.arrays import Array
from routing.support.jit import helper, inline, kernel, signed, unsigned
from routing.support.sphere import DEGREE_M
from routing.trips.batches import MAX_LANES, Lanes, Ways, clear_row, extend, set_way
from routing.trips.bounded import Search, row_of_reached, search_within
from routing.trips.meeting import Anchored, beside, measure_direct_way, seeds_at, seeds_of
from routing.trips.rows import partner
from routing.trips.tallies import add_trips

_IS_LISTED = 1 << MAX_LANES


class Candidates(NamedTuple):
    """The snaps of the other side that a group may reach in time."""

    snaps: Array
    marks: Array
    """By snap: _IS_LISTED, and a bit for each lane that it lies beside."""
    trips: Ways
    """One row, for one of them at a time."""

    @classmethod
    def of(cls, others: Anchored, has_lengths: bool) -> "Candidates":
        snaps, marks = np.zeros((2, len(others.end_of_snap)), np.int64)
        return cls(snaps, marks, Ways.with_room(MAX_LANES, has_lengths))


@kernel
def group_width(snaps: Array, first: int, spread_m: float) -> int:
    """How many snaps from this one on lie near enough to share a search."""
    lat, lon = snaps[first].road_lat, snaps[first].road_lon
    shrink, width = math.cos(math.radians(lat)), signed(1)
    for snap in snaps[first + 1 : first + MAX_LANES]:
        if (
            not DEGREE_M * math.hypot(snap.road_lat - lat, (snap.road_lon - lon) * shrink)
            <= spread_m
        ):
            break
        width += 1
    return width


@kernel
def tally_groups(
    scratch: Scratch, plan: Plan, lanes: Lanes, others: Anchored, search: Search,
    candidates: Candidates, tally: Any, first: int, most_work: int,
) -> int:  # fmt: skip
    """Tally the trips of the lanes from this one on. Returns the first that is left.

    Trips that are in time are exact. It stops after the group that takes it past `most_work`, of
    which each trip and each state of a lane is one.
    """
    while first < len(lanes.snaps) and most_work > 0:
        width = group_width(lanes.snaps, first, search.spread_m)
        while not search_within(scratch, plan, lanes, first, width, others, search):
            width //= 2
        cut_off_lanes = 0
        for lane in range(width):
            cut_off_lanes |= (lanes.searched.snaps[lanes.ends[first + lane]].cut_off != 0) << lane
        count = _list_candidates(scratch, lanes, first, width, others, search, candidates)
        for other in candidates.snaps[:count]:
            _join(scratch, search, width, seeds_of(others, other), candidates.trips)
            if candidates.marks[other] != _IS_LISTED:
                _take_direct_ways(scratch, plan, lanes, first, others, other, candidates)
            doubtful_lanes = (1 << width) - 1 if others.is_cut_off[other] else cut_off_lanes
            if doubtful_lanes:
                _drop_needless_moves(
                    scratch, plan, lanes, first, doubtful_lanes, others, other, candidates.trips
                )
            candidates.marks[other] = 0
            add_trips(tally, first, width, other, candidates.trips)
        most_work -= width * (count + reached_count(scratch.space.frontiers[0]))
        first += width
    return first


@helper
def _list_candidates(
    scratch: Scratch, lanes: Lanes, first: int, width: int, others: Anchored, search: Search,
    candidates: Candidates,
) -> int:  # fmt: skip
    frontier, count = scratch.space.frontiers[0], signed(0)
    for lane in range(width):
        for end in range(2):
            for other in beside(scratch.network, others, lanes.snaps[first + lane], end):
                count = _with_candidate(candidates, count, signed(other), signed(1 << lane))
    for row in range(reached_count(frontier)):
        for seed in seeds_at(others, frontier.reached[row]):
            if search.soonest_s[row] + seed.duration <= search.limit_s:
                count = _with_candidate(candidates, count, signed(seed.tag), signed(0))
    return count


@inline
def _with_candidate(candidates: Candidates, count: int, snap: int, lanes_beside: int) -> int:
    """Their number, once this one is listed."""
    marks = candidates.marks[unsigned(snap)]
    candidates.marks[unsigned(snap)] = marks | _IS_LISTED | lanes_beside
    if marks:
        return count
    candidates.snaps[unsigned(count)] = snap
    return count + 1


@inline
def _join(scratch: Scratch, search: Search, width: int, seeds: Array, trips: Ways) -> None:
    """By every seed, since a way that is too slow still displaces a dearer one."""
    clear_row(trips, signed(0), width)
    for seed in seeds:
        row = row_of_reached(scratch, signed(seed.state))
        if row != NONE:
            extend(search.states, row, seed.cost, seed, trips, signed(0), width)


@helper
def _take_direct_ways(
    scratch: Scratch, plan: Plan, lanes: Lanes, first: int, others: Anchored, other: int,
    candidates: Candidates,
) -> None:  # fmt: skip
    answer, trips = scratch.answers[0], candidates.trips
    for lane in range(MAX_LANES):
        if candidates.marks[other] >> lane & 1:
            measure_direct_way(
                scratch, plan.weights, lanes.side, lanes.snaps[first + lane], others, other, answer
            )
            if answer.weight < INFINITY and answer.weight <= trips.cost[lane]:
                set_way(trips, lane, answer.weight, answer)


@helper
def _drop_needless_moves(
    scratch: Scratch, plan: Plan, lanes: Lanes, first: int, doubtful_lanes: int, others: Anchored,
    other: int, trips: Ways,
) -> None:  # fmt: skip
    """Of the snaps that two ends have, keep the pair that their trip would use."""
    side, end, lane = 1 - lanes.side, others.end_of_snap[other], signed(0)
    flood(scratch, plan.weights, others.side.snaps[end], side)
    while doubtful_lanes >> lane:
        if doubtful_lanes >> lane & 1:
            own_end = lanes.ends[first + lane]
            used = partner(
                scratch, plan.weights, side, others.side, end, other, lanes.searched, own_end
            )
            if used != lanes.indexes[first + lane]:
                trips.duration[lane] = np.inf
        lane += 1
