"""The kernel that gives the trips between a group of nearby ends and all that are within a time."""

import math
from typing import NamedTuple

import numpy as np

from routing.analysis.bounded import Group, search_within
from routing.analysis.lanes import MAX_LANES, Ways, clear_row, extend, set_way
from routing.analysis.meeting import Anchored, beside
from routing.arrays import Array
from routing.jit import helper, inline, kernel, signed, unsigned
from routing.query.ends import connector_m, flood, is_one_spot, walk
from routing.query.located import Side
from routing.query.rows import partner
from routing.query.scratch import Plan, Scratch
from routing.query.seeds import direct_way, measure_part
from routing.search.bounds import FORWARD
from routing.search.frontier import reached_count
from routing.search.graph import INFINITY, NONE
from routing.sphere import DEGREE_M

_GROUP_SHARE = 0.6  # of the distance that the time allows: the furthest that ends share a search


class Table(NamedTuple):
    """Trips, in a row for each of some `snaps` of the other side. Those in time are exact."""

    trips: Ways
    """Without lengths, their costs lack the ways to the road."""
    snaps: Array
    row_of_snap: Array
    """Only true where `snaps` agrees, so that it needs no clearing."""
    cut_off_rows: Array

    @classmethod
    def of(cls, others: Anchored, has_lengths: bool) -> "Table":
        count = len(others.end_of_snap)
        trips = Ways.with_room(2 * count, has_lengths)
        return cls(trips, *np.zeros((3, count), np.int32))


class Filled(NamedTuple):
    next_end: int
    width: int
    row_count: int
    state_count: int


@kernel
def fill_table(
    scratch: Scratch, plan: Plan, side: int, searched: Side, others: Anchored, group: Group,
    table: Table, start: int, limit_s: float, connectors: bool,
) -> Filled:  # fmt: skip
    """Fill in the trips of a searched end, and of those after it that lie near."""
    about, most_lanes = scratch.network.about, signed(MAX_LANES)
    spread_m = _GROUP_SHARE * limit_s * about.street_kph / 3.6
    while True:
        next_end, width = _choose_lanes(searched, group, start, spread_m, most_lanes)
        for lane in range(width):
            group.walks_m[lane] = connectors * connector_m(searched.snaps[group.snaps[lane]])
            group.limits_s[lane] = limit_s - group.walks_m[lane] * 3.6 / about.walking_kph + 1e-6
        if search_within(scratch, plan, side, searched.snaps, others, group, width):
            row_count = _meet_others(scratch, searched, others, group, table, width)
            if row_count != NONE:
                break
        most_lanes = width // 2
    state_count = reached_count(scratch.space.frontiers[0])
    _take_direct_ways(scratch, plan, side, searched, others, group, table, width)
    for row in range(row_count if connectors else 0):
        _add_walks(scratch, plan, group, table, row, width, others.walks_m[table.snaps[row]])
    _drop_needless_moves(
        scratch, plan, side, searched, others, group, table, width, row_count, limit_s
    )
    return Filled(next_end, width, row_count, state_count)


@inline
def _choose_lanes(
    searched: Side, group: Group, start: int, spread_m: float, most_lanes: int
) -> tuple[int, int]:
    """The first end that is left out, and the number of lanes."""
    first, width = searched.snaps[start], signed(0)
    for end in range(start, len(searched.moved)):
        snap, lane_count = searched.snaps[end], 1 + (searched.moved[end] != end)
        east = (snap.road_lon - first.road_lon) * math.cos(math.radians(first.road_lat))
        is_near = DEGREE_M * math.hypot(snap.road_lat - first.road_lat, east) <= spread_m
        if width and not (is_near and width + lane_count <= most_lanes):
            return end, width
        for variant in range(lane_count):
            group.ends[width], group.snaps[width] = end, searched.moved[end] if variant else end
            width += 1
    return len(searched.moved), width


@helper
def _meet_others(
    scratch: Scratch, searched: Side, others: Anchored, group: Group, table: Table, width: int
) -> int:
    """Give a row to the ends beside the group, and those that may be in time.

    Returns their number, or NONE if there is no room.
    """
    frontier, count = scratch.space.frontiers[0], signed(0)
    for lane in range(width):
        for end in range(2):
            for entry in beside(scratch.network, others, searched.snaps[group.snaps[lane]], end):
                count = _with_row(table, signed(entry.tag), count, width)
                if count == NONE:
                    return count
    walked_m_per_s = scratch.network.about.walking_kph / 3.6
    for state_row in range(reached_count(frontier)):
        state, spare_s = frontier.reached[state_row], group.spare_s[state_row]
        for entry in others.entries[others.first_entry[state] : others.first_entry[state + 1]]:
            if others.walks_m[unsigned(entry.tag)] <= (spare_s - entry.duration) * walked_m_per_s:
                count = _with_row(table, signed(entry.tag), count, width)
                if count == NONE:
                    return count
    # A way that is too slow still displaces a dearer one.
    for state_row in range(reached_count(frontier)):
        state = frontier.reached[state_row]
        for entry in others.entries[others.first_entry[state] : others.first_entry[state + 1]]:
            row = _row_of(table, signed(entry.tag), count)
            if row != NONE and entry.cost < INFINITY and not entry.penalties:
                extend(group.states, state_row, entry.cost, entry, table.trips, row, width)
    return count


@inline
def _row_of(table: Table, snap: int, count: int) -> int:
    row = table.row_of_snap[unsigned(snap)]
    return signed(row if row < count and table.snaps[unsigned(row)] == snap else NONE)


@inline
def _with_row(table: Table, snap: int, count: int, width: int) -> int:
    """The number of rows, once this snap has one."""
    if _row_of(table, snap, count) != NONE:
        return count
    if (count + 1) * width > len(table.trips.cost):
        return signed(NONE)
    table.snaps[count], table.row_of_snap[snap] = snap, count
    clear_row(table.trips, count, width)
    return count + 1


@inline
def _add_walks(
    scratch: Scratch, plan: Plan, group: Group, table: Table, row: int, width: int, other_m: float
) -> None:
    trips, here = table.trips, unsigned(row * width)
    per_m, kph = plan.weights.per_walked_m, scratch.network.about.walking_kph
    for lane in range(unsigned(width)):
        trips.duration[here + lane] += walk(group.walks_m[lane] + other_m, per_m, kph)[2]
    for lane in range(unsigned(width if len(trips.length) else 0)):
        cost, length_m, _ = walk(group.walks_m[lane] + other_m, per_m, kph)
        trips.cost[here + lane] += cost
        trips.length[here + lane] += length_m


@helper
def _take_direct_ways(
    scratch: Scratch, plan: Plan, side: int, searched: Side, others: Anchored, group: Group,
    table: Table, width: int,
) -> None:  # fmt: skip
    network, weights, answer = scratch.network, plan.weights, scratch.answers[0]
    for lane in range(width):
        own = searched.snaps[group.snaps[lane]]
        for end in range(2):
            for entry in beside(network, others, own, end):
                other = others.side.snaps[entry.tag]
                cell = table.row_of_snap[entry.tag] * width + lane
                origin, target = (own, other) if side == FORWARD else (other, own)
                direct = direct_way(network, weights, origin, target)
                if direct.weight < INFINITY and direct.weight <= table.trips.cost[cell]:
                    measure_part(network, weights, direct.edge, direct.end - direct.start, answer)
                    set_way(table.trips, cell, direct.weight, answer)
                if (
                    group.walks_m[lane] and direct.weight == 0 and is_one_spot(origin, target)
                ):  # cancel the walks to come
                    cost, answer.length, answer.duration = walk(
                        -2 * group.walks_m[lane], weights.per_walked_m, network.about.walking_kph
                    )
                    set_way(table.trips, cell, cost, answer)


@helper
def _drop_needless_moves(
    scratch: Scratch, plan: Plan, side: int, searched: Side, others: Anchored, group: Group,
    table: Table, width: int, row_count: int, limit_s: float,
) -> None:  # fmt: skip
    """Of the snaps that two ends have, keep the pair that their trip would use."""
    cut_off_count, duration_s = 0, table.trips.duration
    for row in range(row_count):
        table.cut_off_rows[cut_off_count] = row
        cut_off_count += others.is_cut_off[table.snaps[row]]
    for lane in range(width):
        end, own = group.ends[lane], group.snaps[lane]
        flood(scratch, plan.weights, searched.snaps[end], side)
        is_cut_off = searched.snaps[end].cut_off != 0
        for index in range(row_count if is_cut_off else cut_off_count):
            row = index if is_cut_off else signed(table.cut_off_rows[index])
            if duration_s[row * width + lane] <= limit_s:
                other = table.snaps[row]
                column = others.end_of_snap[other]
                used = partner(scratch, plan.weights, side, searched, end, own, others.side, column)
                if used != other:
                    duration_s[row * width + lane] = np.inf
