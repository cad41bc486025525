"""Searching some trips of a matrix again, so that they follow the time.

A *row* here is all trips of one *near* end: an origin for a departure, or a target for an arrival.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.scratch import ANSWER, SearchSetup
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.search.graph import FORWARD, INFINITY
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.trips.latest_departure import leg_at_time
from routing.trips.many_to_many.all_trips import (
    ARRIVES_EARLY,
    ORIGIN_MOVED,
    RESTRICTED,
    TARGET_MOVED,
    Cells,
)
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.timed_kernels import answer_by_timed_tree, grow_timed_tree, write_timed_seeds
from routing.trips.timed_legs import in_wide_enough_window

MAX_SEPARATE_TRIPS = 4
"""For more trips of a row than this, one tree is quicker than A* is for each."""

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
    max_durations_s: Array
    """By near end, how long before or after its time a tree must look."""


class _Trips(NamedTuple):
    """Some trips of one row, which share the snap of their near end."""

    cells: Array
    """The index of each in the flattened matrix."""
    near_snap: Array
    far_snaps: Array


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
            cells = row * row_step + columns * column_step
            if len(cells) > MAX_SEPARATE_TRIPS:
                trips = _Trips(
                    cells,
                    near.snaps.take([near.first_snap[row] + moved]),
                    far.snaps.take(far.first_snap[columns] + is_far_moved[columns]),
                )
                _correct_by_tree(context, correction, trips, correction.max_durations_s.item(row))
            elif len(cells):
                correct_trips(context, correction, cells)


def correct_trips(context: QueryContext, correction: MatrixCorrection, trips: Array) -> None:
    """Search these cells of the flattened matrix, each just as a single route is searched."""
    origins, targets = correction.query.origins, correction.query.targets
    answers, is_early = np.zeros(len(trips), ANSWER), np.zeros(len(trips), bool)
    answers["weight"] = INFINITY
    for index, cell in enumerate(trips.tolist()):
        origin, target = divmod(cell, targets.row_count)
        ends = origins.snaps[origins.first_snap[origin]], targets.snaps[targets.first_snap[target]]
        expected_s = correction.cells.figures.item(2, origin, target)
        timed = leg_at_time(context, ends[0].tobytes() + ends[1].tobytes(), expected_s)
        if timed:
            answers[index] = timed.leg[: len(ANSWER.names or ())]
            is_early[index] = timed.is_early
    write_answers(correction.cells, trips, answers)
    correction.cells.flags.flat[trips[is_early]] |= ARRIVES_EARLY


def _correct_by_tree(
    context: QueryContext, correction: MatrixCorrection, trips: _Trips, max_duration_s: float
) -> None:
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
    elif scenario.weights.unit == "s" and max_duration_s < math.inf:
        per_s = max(scenario.weight_bounds.max_weight_per_s, scenario.weights.per_cost)
        last_limit = per_s * (max_duration_s + 1)

    def search(window: TimeWindow) -> tuple[tuple[TimeWindow, Array, float], float]:
        for limit in dict.fromkeys([np.fmin(first_limit, last_limit), last_limit]):
            answers = _tree_answers(context, window.tree, trips, limit)
            durations_s = answers["duration"][answers["weight"] < INFINITY]
            if len(durations_s) >= needed_count:
                break
        least_s = 0 if len(durations_s) >= needed_count else LOOK_AHEAD_S
        longest_s = min(durations_s.max(initial=least_s), max_duration_s)
        return (window, answers, limit), longest_s

    expected_s = min(np.sort(old_durations_s)[needed_count - 1], max_duration_s)
    window, answers, limit = in_wide_enough_window(context, expected_s, search)
    write_answers(cells, trips.cells, answers)
    if context.arrival and window.changes_access:
        without_bans = _tree_answers(context, window.lenient_tree, trips, limit)
        correction.meets_ban.put(trips.cells, without_bans["weight"] != answers["weight"])


def _tree_answers(context: QueryContext, setup: SearchSetup, trips: _Trips, limit: float) -> Array:
    """An ANSWER record for each trip. Its weight is INFINITY unless it is below the limit."""
    answers, limit = np.zeros(len(trips.far_snaps), ANSWER), int(min(limit, INFINITY))
    start = context.connectors, -context.steady_s
    with context.scenario.engine.workspace() as workspace:
        scratch = workspace.scratch
        count = write_timed_seeds(scratch, setup, trips.near_snap, *start, scratch.sources)
        grow_timed_tree(scratch, setup, scratch.sources[:count], limit)
        ends = trips.near_snap, trips.far_snaps
        answer_by_timed_tree(scratch, setup, *ends, *start, limit, answers)
    return answers


def write_answers(cells: Cells, trips: Array, answers: Array) -> None:
    """Write ANSWER records into these cells of the flattened matrix."""
    has_route = answers["weight"] < INFINITY
    new = answers["weight"] / cells.weight_per_cost, answers["length"], answers["duration"]
    for plane, figures in zip(cells.figures, new, strict=True):
        plane.put(trips, np.where(has_route, figures, np.nan))
    restricted = np.where(has_route & (answers["penalties"] > 0), RESTRICTED, 0)
    cells.flags.put(trips, cells.flags.take(trips) & (ORIGIN_MOVED | TARGET_MOVED) | restricted)
