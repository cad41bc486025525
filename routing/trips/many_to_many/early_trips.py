"""Ruling out, end by end, most trips that could arrive early. `ban_changes.py` tells why some do.

Such a trip passes a ban, so both its ends are near one. And it has no other way that is quick
enough for leaving after the last ban has begun. The way through one fixed state, the *pivot*, is
such a way for most pairs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.network.weights import search_graphs
from routing.search.graph import BACKWARD, FORWARD, seeds
from routing.search.paths import costs_from
from routing.snapping.snapped_points import snap_in_place
from routing.support.arrays import Array, rows_of_items
from routing.trips.ban_changes import BanChanges
from routing.trips.diversions import least_costs_at
from routing.trips.many_to_many.blocks import TripEnds
from routing.trips.many_to_many.bucket_search import bucket_entries

_PLACE_FIELDS = ["edge", "junction", "fraction", "cut_off"]


class EndBounds(NamedTuple):
    """The origins or the targets of trips that are to arrive by a deadline. Arrays are by row."""

    to_ban_s: Array
    """At least this long lies between the end and the nearest ban."""
    to_pivot: Array
    """At most this share of the time since the last ban began lies between it and the pivot."""
    may_move: Array
    """Whether an earlier departure may put it on another road, for which no bound holds."""

    @classmethod
    def of(
        cls, context: QueryContext, bans: BanChanges, ends: TripEnds, direction: int
    ) -> "EndBounds":
        """For origins if `direction` is FORWARD, and otherwise for targets."""
        may_move = moves_with_time(context, TimeWindow.of(context, LOOK_AHEAD_S), ends)
        network, firsts = context.scenario.network, ends.first_snap[:-1]
        to_ban_s = least_costs_at(network, bans.least_durations_s(context), ends.snaps)
        to_pivot = _most_s_to_pivot(context, bans, ends.snaps, direction) / bans.leads_s.min()
        return cls(
            np.where(may_move, 0, np.minimum.reduceat(to_ban_s, firsts)),
            np.where(may_move, np.inf, np.maximum.reduceat(to_pivot, firsts)),
            may_move,
        )


def may_arrive_early(origins: EndBounds, targets: EndBounds, limits_s: Array) -> Array:
    """By origin and target, whether the trip could arrive early within its origin's limit."""
    is_near = origins.to_ban_s[:, None] + targets.to_ban_s <= limits_s
    return np.asarray(is_near & (origins.to_pivot[:, None] + targets.to_pivot >= 1))


def blocks_with_early_trips(
    context: QueryContext, bans: BanChanges, origins: TripEnds, targets: TripEnds, limit_s: float
) -> Iterator[tuple[TripEnds, TripEnds]]:
    """Blocks that have no trip in common, and have all those that `may_arrive_early`."""
    starts = EndBounds.of(context, bans, origins, FORWARD)
    ends = EndBounds.of(context, bans, targets, BACKWARD)
    is_near = starts.to_ban_s + ends.to_ban_s.min() <= limit_s
    is_far_from_pivot = starts.to_pivot >= 0.5
    for rows in map(np.flatnonzero, (is_near & is_far_from_pivot, is_near & ~is_far_from_pivot)):
        if len(rows):
            is_taken = ends.to_ban_s + starts.to_ban_s[rows].min() <= limit_s
            is_taken &= ends.to_pivot + starts.to_pivot[rows].max() >= 1
            if is_taken.any():
                yield origins.take(rows), targets.take(np.flatnonzero(is_taken))


def moves_with_time(context: QueryContext, window: TimeWindow, ends: TripEnds) -> Array:
    """By row, whether other rules in a window would put that end elsewhere on the roads."""
    snaps, moves = first_snaps(ends), np.zeros(ends.row_count, bool)
    access = context.scenario.weights.access
    for earlier in window.periods_with_other_rules():
        other = earlier.weights.access
        if (other.flags != access.flags).any() or (other.cut_off != access.cut_off).any():
            earlier_snaps = snap_in_place(context.under(earlier), snaps.copy())
            moves |= earlier_snaps[_PLACE_FIELDS] != snaps[_PLACE_FIELDS]
    return moves


def first_snaps(ends: TripEnds) -> Array:
    """By row, where that end meets the road unless it must leave a fragment."""
    return np.asarray(ends.snaps.take(ends.first_snap[:-1]))


def _most_s_to_pivot(
    context: QueryContext, bans: BanChanges, snaps: Array, direction: int
) -> Array:
    """By snap, an upper bound that holds since the last ban began. It is a cost in seconds."""
    most_s, scenario = np.full(len(snaps), np.inf), context.scenario
    is_cost_a_bound = scenario.weights.unit == "s" and not scenario.has_user_costs
    if not (is_cost_a_bound and scenario.timeline.costs_follow_speeds(scenario.weights)):
        return most_s
    window = TimeWindow.of(context, bans.leads_s.min())
    worst = window.worst_case()
    state_costs = scenario.timeline.remembered(
        (window, "costs to pivot"),
        lambda: _costs_to_pivot(worst, bans.least_durations_s(context)),
        lambda costs: costs.nbytes,
    )
    trees, order = planner.tree_method(worst), np.arange(len(snaps))
    end_seeds = bucket_entries(context.under(worst), trees, direction, snaps, order)
    costs = end_seeds["cost"] + state_costs[direction, end_seeds["state"]]
    np.minimum.at(most_s, end_seeds["tag"], costs / worst.weights.per_cost)
    return most_s


def _costs_to_pivot(scenario: Scenario, to_ban_s: Array) -> Array:
    """Two rows by state: to and from the state of the main network that is nearest to a ban."""
    network, weights = scenario.network, scenario.weights
    is_off_main = (weights.access.cut_off != 0) | scenario.forced_penalties.counts.any(axis=0)
    junctions = rows_of_items(network.turns.first_state)
    pivot = seeds([int(np.where(is_off_main, np.inf, to_ban_s[junctions]).argmin())])
    with scenario.engine.workspace() as workspace:
        graphs = reversed(search_graphs(network, weights))
        return np.array([costs_from(graph, workspace.scratch.search, pivot) for graph in graphs])
