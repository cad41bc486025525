"""Searching some trips of a matrix again, so that they follow the time.

A *row* here is all trips of one *near* end: an origin for a departure, or a target for an arrival.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.scratch import ANSWER, SearchSetup
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.search.graph import FORWARD, INFINITY
from routing.search.hierarchy.structure import Hierarchy
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.trips.latest_departure import leg_at_time
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.timed_kernels import (
    answer_by_timed_tree,
    finish_timed_tree,
    grow_timed_tree,
    write_timed_seeds,
)
from routing.trips.timed_legs import in_wide_enough_window

# A tree takes as long as A* does for so many trips, or with a hierarchy for one in so many states.
_TRIPS_PER_TREE, _STATES_PER_GUIDED_TRIP = 4, 8000
# From this many trees on, it pays to customize the hierarchy of their last period.
_TREES_TO_REPAY_HIERARCHY = 4
# A tree first grows only to so many times the cost that its trips had under fixed weights.
_LIKELY_MOST_SLOWING = 2


class Correction(NamedTuple):
    """A matrix that was filled under fixed weights. Its arrays are by origin and target."""

    query: ManyToManyQuery
    cells: Cells
    in_doubt: Array
    meets_ban: Array
    """`correct_rows` sets it for the trips to an arrival that a changing ban has diverted."""
    row_count: int
    """How many near ends have a trip in doubt."""


class _Trips(NamedTuple):
    """Some trips of one row, which share the snap of their near end."""

    cells: tuple[Array, Array]
    """The origin and the target of each."""
    near_snap: Array
    far_snaps: Array

    def take(self, is_taken: Array) -> "_Trips":
        origins, targets = self.cells
        cells = origins[is_taken], targets[is_taken]
        return _Trips(cells, self.near_snap, self.far_snaps[is_taken])


def correct_rows(context: QueryContext, correction: Correction, near_rows: Array) -> None:
    """Write the figures of these rows' trips that are in doubt."""
    assert context.time
    query, flags, in_doubt = correction.query, correction.cells.flags, correction.in_doubt
    near, far, moved_bits = query.origins, query.targets, (ORIGIN_MOVED, TARGET_MOVED)
    is_forward = context.time.direction == FORWARD
    if not is_forward:
        near, far, moved_bits, flags, in_doubt = far, near, moved_bits[::-1], flags.T, in_doubt.T
    for row in near_rows.tolist():
        raise_if_cancelled()
        is_near_moved, is_far_moved = (flags[row] & bit > 0 for bit in moved_bits)
        for moved in (0, 1):  # An end that may move has a second snap, which needs its own tree.
            columns = np.flatnonzero(in_doubt[row] & (is_near_moved == moved))
            if len(columns):
                rows = np.full(len(columns), row)
                trips = _Trips(
                    (rows, columns) if is_forward else (columns, rows),
                    near.snaps.take([near.first_snap[row] + moved]),
                    far.snaps.take(far.first_snap[columns] + is_far_moved[columns]),
                )
                _correct(context, correction, trips)


def correct_trips(context: QueryContext, correction: Correction, trips: Array) -> None:
    """Search each row of an origin and a target just as a single route is searched."""
    origins, targets = correction.query.origins, correction.query.targets
    answers = np.zeros(len(trips), ANSWER)
    answers["weight"] = INFINITY
    for index, (origin, target) in enumerate(trips.tolist()):
        ends = origins.snaps[origins.first_snap[origin]], targets.snaps[targets.first_snap[target]]
        expected_s = correction.cells.figures.item(2, origin, target)
        timed = leg_at_time(context, ends[0].tobytes() + ends[1].tobytes(), expected_s)
        # A time limit counts back from the deadline, also for a trip that arrives early.
        if timed and timed.lead_s <= correction.query.reducer.max_duration_s:
            answers[index] = timed.leg[: len(ANSWER.names or ())]
    _write(correction.cells, (trips[:, 0], trips[:, 1]), answers)


def _correct(context: QueryContext, correction: Correction, trips: _Trips) -> None:
    """Each step takes the trips that it is the quickest for, and leaves the rest to the next."""
    cells, reducer, engine = correction.cells, correction.query.reducer, context.scenario.engine
    most_singles = _TRIPS_PER_TREE
    if engine.has_cch_topology:
        most_singles = max(
            most_singles, engine.network.turns.state_count // _STATES_PER_GUIDED_TRIP
        )
    needs_all = reducer.max_duration_s == math.inf and reducer.nearest_count is None
    while engine.has_cch_topology and needs_all:
        durations_s = cells.figures[2][trips.cells]
        durations_s = np.sort(durations_s[~np.isnan(durations_s)])
        if len(durations_s) <= most_singles:
            break
        # A few very long trips are not worth another period, which the tree would grow through.
        window = TimeWindow.of(context, durations_s[-most_singles // 2])
        if not (hierarchy := _last_hierarchy(window, correction.row_count)):
            break
        setup = window.tree_until_last_period
        answers = _tree_answers(context, setup, trips, INFINITY, hierarchy)
        _write(cells, trips.cells, answers)
        trips = trips.take(~window.covers(context, cells.figures[2][trips.cells]))
    if len(trips.far_snaps) > most_singles:
        _correct_by_tree(context, correction, trips)
    elif len(trips.far_snaps):
        correct_trips(context, correction, np.column_stack(trips.cells))


def _last_hierarchy(window: TimeWindow, tree_count: int) -> Hierarchy | None:
    """That of a window's last period, if it can finish so many trees, and is worth it."""
    if not window.is_earliest_best:
        return None
    scenario = window.last_period()
    if tree_count < _TREES_TO_REPAY_HIERARCHY and not scenario.prepared_hierarchy():
        return None
    algorithm = planner.elimination_tree_method(scenario).name
    hierarchy: Hierarchy = planner.measured_method(scenario, algorithm).path_finder
    return pinned(hierarchy)


def _correct_by_tree(context: QueryContext, correction: Correction, trips: _Trips) -> None:
    """The tree is no larger than the reducer needs."""
    scenario, cells, reducer = context.scenario, correction.cells, correction.query.reducer
    old_costs, _, old_durations_s = (plane[trips.cells] for plane in cells.figures)
    needed_count = len(old_costs)
    if context.departure and reducer.nearest_count:  # It counts the trips from an origin.
        needed_count = min(needed_count, reducer.nearest_count)
    last_limit = math.inf
    first_limit = _LIKELY_MOST_SLOWING * np.sort(old_costs)[needed_count - 1]
    first_limit *= scenario.weights.per_cost
    if (cells.flags[trips.cells] & RESTRICTED).any():
        first_limit = math.inf  # Such a trip may be short, although it costs more than all others.
    elif scenario.weights.unit == "s" and reducer.max_duration_s < math.inf:
        per_s = max(scenario.max_weight_per_s, scenario.weights.per_cost)
        last_limit = per_s * (reducer.max_duration_s + 1)

    def search(window: TimeWindow) -> tuple[tuple[TimeWindow, Array, float], float]:
        for limit in dict.fromkeys([np.fmin(first_limit, last_limit), last_limit]):
            answers = _tree_answers(context, window.tree, trips, limit)
            durations_s = answers["duration"][answers["weight"] < INFINITY]
            if len(durations_s) >= needed_count:
                break
        least_s = 0 if len(durations_s) >= needed_count else LOOK_AHEAD_S
        longest_s = min(durations_s.max(initial=least_s), reducer.max_duration_s)
        return (window, answers, limit), longest_s

    expected_s = min(np.sort(old_durations_s)[needed_count - 1], reducer.max_duration_s)
    window, answers, limit = in_wide_enough_window(context, expected_s, search)
    _write(cells, trips.cells, answers)
    if context.arrival and window.changes_access:
        without_bans = _tree_answers(context, window.lenient_tree, trips, limit)
        correction.meets_ban[trips.cells] = without_bans["weight"] != answers["weight"]


def _tree_answers(
    context: QueryContext,
    setup: SearchSetup,
    trips: _Trips,
    limit: float,
    last_hierarchy: Hierarchy | None = None,
) -> Array:
    """An ANSWER record for each trip. Its weight is INFINITY unless it is below the limit."""
    answers, limit = np.zeros(len(trips.far_snaps), ANSWER), int(min(limit, INFINITY))
    start = context.connectors, -context.steady_s
    with context.scenario.engine.workspace() as workspace:
        scratch = workspace.scratch
        count = write_timed_seeds(scratch, setup, trips.near_snap, *start, scratch.sources)
        grow_timed_tree(scratch, setup, scratch.sources[:count], limit)
        if last_hierarchy:
            finish_timed_tree(scratch, setup, last_hierarchy, trips.far_snaps)
        answer_by_timed_tree(
            scratch, setup, trips.near_snap, trips.far_snaps, *start, limit, answers
        )
    return answers


def _write(cells: Cells, trips: tuple[Array, Array], answers: Array) -> None:
    has_route = answers["weight"] < INFINITY
    new = answers["weight"] / cells.weight_per_cost, answers["length"], answers["duration"]
    cells.figures[:, trips[0], trips[1]] = np.where(has_route, new, np.nan)
    restricted = np.where(has_route & (answers["penalties"] > 0), RESTRICTED, 0)
    cells.flags[trips] = cells.flags[trips] & (ORIGIN_MOVED | TARGET_MOVED) | restricted
