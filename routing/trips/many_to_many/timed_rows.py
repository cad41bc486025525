"""Searching some trips of a matrix again, so that they follow the time.

A *row* here is all trips of one *near* end: an origin for a departure, or a target for an arrival.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from routing.engine import planner
from routing.engine.context import QueryContext
from routing.engine.scenario import Scenario
from routing.engine.scratch import ANSWER, SearchSetup
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.network.weights import search_graphs
from routing.search.graph import BACKWARD, FORWARD, INFINITY
from routing.search.hierarchy.timed_tree import FixedPeriod
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import pinned
from routing.trips.latest_departure import leg_at_time
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.timed_kernels import (
    answer_by_timed_tree,
    grow_through_period,
    grow_timed_tree,
    write_timed_seeds,
)
from routing.trips.timed_legs import in_wide_enough_window

# For more trips than this, one tree is quicker than A* is for each.
_MAX_SEPARATE_TRIPS = 4
# From this many trees on, it pays to customize a hierarchy for each of their periods. In more
# periods than that, a tree is quicker without.
_TREES_TO_REPAY_HIERARCHIES, _MAX_PERIODS_BY_HIERARCHY = 8, 4
# Dijkstra's algorithm is quicker than a hierarchy until this share of a usual trip's duration.
_MAX_SHARE_BY_DIJKSTRA = 0.6
# A window has room for trips that take this many times as long as they would under fixed weights.
_LIKELY_SLOWING = 1.15
# A tree first grows only to so many times the cost that its trips had under fixed weights.
_LIKELY_MOST_SLOWING = 2


class MatrixCorrection(NamedTuple):
    """A matrix that was filled under fixed weights. Its arrays are by origin and target."""

    query: ManyToManyQuery
    cells: Cells
    may_change: Array
    """Whether a trip outlasts those weights, and so must be searched again."""
    meets_ban: Array
    """`correct_rows` sets it for the trips to an arrival that a changing ban has diverted."""
    row_count: int
    """How many near ends have a trip that time may change."""
    fixed_periods: dict[Scenario, FixedPeriod]
    """Those that its trees have needed so far."""


class _Trips(NamedTuple):
    """Some trips of one row, which share the snap of their near end."""

    cells: Array
    """The index of each in the flattened matrix."""
    near_snap: Array
    far_snaps: Array

    def take(self, is_taken: Array) -> "_Trips":
        return _Trips(self.cells[is_taken], self.near_snap, self.far_snaps[is_taken])


def correct_rows(context: QueryContext, correction: MatrixCorrection, near_rows: Array) -> None:
    """Write the figures of these rows' trips that time may change."""
    assert context.time
    query, flags, may_change = correction.query, correction.cells.flags, correction.may_change
    near, far, moved_bits = query.origins, query.targets, (ORIGIN_MOVED, TARGET_MOVED)
    row_step, column_step = flags.shape[1], 1
    if context.time.direction != FORWARD:
        row_step, column_step = column_step, row_step
        near, far, moved_bits = far, near, moved_bits[::-1]
        flags, may_change = flags.T, may_change.T
    for row in near_rows.tolist():
        raise_if_cancelled()
        is_near_moved, is_far_moved = (flags[row] & bit > 0 for bit in moved_bits)
        for moved in (0, 1):  # An end that may move has a second snap, which needs its own tree.
            columns = np.flatnonzero(may_change[row] & (is_near_moved == moved))
            if len(columns):
                trips = _Trips(
                    row * row_step + columns * column_step,
                    near.snaps.take([near.first_snap[row] + moved]),
                    far.snaps.take(far.first_snap[columns] + is_far_moved[columns]),
                )
                _correct(context, correction, trips)


def correct_trips(context: QueryContext, correction: MatrixCorrection, trips: Array) -> None:
    """Search these cells of the flattened matrix, each just as a single route is searched."""
    origins, targets = correction.query.origins, correction.query.targets
    answers = np.zeros(len(trips), ANSWER)
    answers["weight"] = INFINITY
    for index, cell in enumerate(trips.tolist()):
        origin, target = divmod(cell, targets.row_count)
        ends = origins.snaps[origins.first_snap[origin]], targets.snaps[targets.first_snap[target]]
        expected_s = correction.cells.figures.item(2, origin, target)
        timed = leg_at_time(context, ends[0].tobytes() + ends[1].tobytes(), expected_s)
        # A time limit counts back from the deadline, also for a trip that arrives early.
        if timed and timed.lead_s <= correction.query.reducer.max_duration_s:
            answers[index] = timed.leg[: len(ANSWER.names or ())]
    _write(correction.cells, trips, answers)


def _correct(context: QueryContext, correction: MatrixCorrection, trips: _Trips) -> None:
    """Each step takes the trips that it is the quickest for, and leaves the rest to the next."""
    durations_s, weights = correction.cells.figures[2].ravel(), context.scenario.weights
    while len(trips.cells) > _MAX_SEPARATE_TRIPS and _may_use_hierarchies(correction):
        expected_s = durations_s[trips.cells]
        # These trees tell the time by what is left of a weight without its penalties.
        if not expected_s.max() * weights.per_cost < weights.penalty / 2:
            break
        window = TimeWindow.of(context, _LIKELY_SLOWING * expected_s.max())
        if not window.is_earliest_best or window.period_count > _MAX_PERIODS_BY_HIERARCHY:
            break
        periods, setup = window.periods(), window.tree_of_seeds
        if context.steady_s < _MAX_SHARE_BY_DIJKSTRA * expected_s.mean():
            periods, setup = periods[1:], window.tree_in_first_period
        steps = [
            (window.tree, _fixed_period(correction, each), start_s, end_s)
            for each, start_s, end_s in periods
        ]
        answers = _tree_answers(context, setup, trips, INFINITY, steps)
        _write(correction.cells, trips.cells, answers)
        trips = trips.take(~window.covers(context, durations_s[trips.cells]))
    if len(trips.cells) > _MAX_SEPARATE_TRIPS:
        _correct_by_tree(context, correction, trips)
    elif len(trips.cells):
        correct_trips(context, correction, trips.cells)


def _may_use_hierarchies(correction: MatrixCorrection) -> bool:
    """Whether hierarchies pay. They do not for a few trees, or for trees that can stop early."""
    reducer, engine = correction.query.reducer, correction.query.context.scenario.engine
    needs_all = reducer.max_duration_s == math.inf and reducer.nearest_count is None
    is_repaid = correction.row_count >= _TREES_TO_REPAY_HIERARCHIES
    return needs_all and is_repaid and engine.has_cch_topology


def _fixed_period(correction: MatrixCorrection, scenario: Scenario) -> FixedPeriod:
    if scenario not in correction.fixed_periods:
        direction = FORWARD if correction.query.context.departure else BACKWARD
        method = planner.measured_method(scenario, planner.elimination_tree_method(scenario).name)
        graph = search_graphs(scenario.network, scenario.weights)[direction]
        period = FixedPeriod(method.path_finder, graph, direction, scenario.weights.penalty)
        correction.fixed_periods[scenario] = pinned(period)
    return correction.fixed_periods[scenario]


def _correct_by_tree(context: QueryContext, correction: MatrixCorrection, trips: _Trips) -> None:
    """Correct the trips by one time-dependent tree, which is no larger than the reducer needs."""
    scenario, cells, reducer = context.scenario, correction.cells, correction.query.reducer
    old_costs, _, old_durations_s = cells.figures.reshape(3, -1)[:, trips.cells]
    needed_count = len(old_costs)
    if context.departure and reducer.nearest_count:  # It counts the trips from an origin.
        needed_count = min(needed_count, reducer.nearest_count)
    last_limit = math.inf
    first_limit = _LIKELY_MOST_SLOWING * np.sort(old_costs)[needed_count - 1]
    first_limit *= scenario.weights.per_cost
    if (cells.flags.take(trips.cells) & RESTRICTED).any():
        first_limit = math.inf  # Such a trip may be short, although it costs more than all others.
    elif scenario.weights.unit == "s" and reducer.max_duration_s < math.inf:
        per_s = max(scenario.weight_bounds.max_weight_per_s, scenario.weights.per_cost)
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
        correction.meets_ban.put(trips.cells, without_bans["weight"] != answers["weight"])


def _tree_answers(
    context: QueryContext,
    setup: SearchSetup,
    trips: _Trips,
    limit: float,
    periods: Sequence[tuple[SearchSetup, FixedPeriod, float, float]] = (),
) -> Array:
    """An ANSWER record for each trip. Its weight is INFINITY unless it is below the limit.

    Where the tree of `setup` stops, it goes on through the `periods`, each with a setup that
    does not stop, and its start and end.
    """
    answers, limit = np.zeros(len(trips.far_snaps), ANSWER), int(min(limit, INFINITY))
    start = context.connectors, -context.steady_s
    with context.scenario.engine.workspace() as workspace:
        scratch = workspace.scratch
        count = write_timed_seeds(scratch, setup, trips.near_snap, *start, scratch.sources)
        grow_timed_tree(scratch, setup, scratch.sources[:count], limit)
        ends = trips.near_snap, trips.far_snaps
        for onward, period, start_s, end_s in periods:
            grow_through_period(scratch, onward, period, *ends, *start, start_s, end_s)
        answer_by_timed_tree(scratch, setup, *ends, *start, limit, answers)
    return answers


def _write(cells: Cells, trips: Array, answers: Array) -> None:
    has_route = answers["weight"] < INFINITY
    new = answers["weight"] / cells.weight_per_cost, answers["length"], answers["duration"]
    cells.figures.reshape(3, -1)[:, trips] = np.where(has_route, new, np.nan)
    restricted = np.where(has_route & (answers["penalties"] > 0), RESTRICTED, 0)
    cells.flags.put(trips, cells.flags.take(trips) & (ORIGIN_MOVED | TARGET_MOVED) | restricted)
