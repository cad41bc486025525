"""The trips of a matrix during which a speed or a rule changes.

The matrix is first filled under the weights of the query's time. The trips that outlast those are
searched again in a `TimeWindow`, by one tree from each end whose time is known.
Last, the trips that are to arrive after a ban has got in their way are searched one by one.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.scenario import Scenario
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.errors import InputError
from routing.network.spatial import is_unsnapped
from routing.search.graph import BACKWARD, FORWARD, INFINITY, NONE
from routing.support.arrays import Array
from routing.support.jit import kernel, pinned, signed
from routing.trips.ban_changes import BanChanges
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.early_trips import (
    EndBounds,
    first_snaps,
    may_arrive_early,
    moves_with_time,
)
from routing.trips.many_to_many.reducer import add_trip
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.many_to_many.timed_rows import MatrixCorrection, correct_rows, correct_trips
from routing.trips.many_to_many.timed_sweeps import correct_by_sweeps
from routing.trips.timed_legs import outlasts_period

_ENDS_PER_BLOCK, _TRIPS_PER_BLOCK = 4, 32
# If a greater share of the edges changes its speed, hardly a trip is left as it was.
_MAX_SHARE_FOR_SCREENING = 0.02
# A trip's cost and its duration are rounded apart, but never by this much.
_ROUNDING_S = 1

CellsUnder = Callable[[Scenario], Cells]
"""Gives a query's matrix under other fixed weights."""


def follow_changes(query: ManyToManyQuery, cells: Cells, cells_under: CellsUnder) -> None:
    """Correct a query's matrix, which was filled as if its context's weights held throughout.

    A trip that the query's reducer does not need may be left without a route.
    """
    context, limit_s = query.context, query.reducer.max_duration_s
    assert context.time
    may_change = trips_that_may_change(context, query.origins, query.targets, cells)
    max_durations_s = np.full(may_change.shape[context.time.direction], limit_s)
    is_limited = limit_s < math.inf or query.reducer.nearest_count
    if is_limited and may_change.any() and (bans := BanChanges.beginning(context)):
        is_short, may_be_early = _short_and_early_trips(query, cells, bans, limit_s, cells_under)
        cells.figures[:, may_change & ~is_short] = np.nan
        may_change &= is_short
        max_durations_s[(may_change & may_be_early).any(axis=0)] = math.inf
    _search_again(query, cells, may_change, max_durations_s, cells_under)


def keep_early_trips(
    query: ManyToManyQuery, cells: Cells, cells_under: CellsUnder, limit_s: float
) -> None:
    """As `follow_changes`, for just the trips that may arrive early and take at most this long.

    All others are left without a route. So is every trip that is over within its period.
    """
    context, durations_s = query.context, cells.figures[2]
    bans = BanChanges.beginning(context)
    assert bans
    is_kept = trips_that_may_change(context, query.origins, query.targets, cells)
    is_kept &= ~(durations_s <= context.steady_s)
    if is_kept.any():
        is_kept &= _short_and_early_trips(query, cells, bans, limit_s, cells_under)[1]
    _search_again(query, cells, is_kept, np.full(query.targets.row_count, np.inf), cells_under)
    cells.figures[:, ~is_kept] = np.nan


def _short_and_early_trips(
    query: ManyToManyQuery, cells: Cells, bans: BanChanges, limit_s: float, cells_under: CellsUnder
) -> tuple[Array, Array]:
    """By trip, whether it could be short enough to count, and whether it could also be early."""
    context, k = query.context, query.reducer.nearest_count
    origins = EndBounds.of(context, bans, query.origins, FORWARD)
    targets = EndBounds.of(context, bans, query.targets, BACKWARD)
    window, may_move = (
        TimeWindow.of(context, LOOK_AHEAD_S),
        origins.may_move[:, None] | targets.may_move,
    )
    limits_s, weights = np.full((len(may_move), 1), limit_s), context.scenario.weights
    if k and k <= query.targets.row_count and weights.unit == "s" and not weights.has_preferences:
        # An origin needs no trip that is longer than k others are at the most.
        durations_s, worst_s = cells.figures[2], cells_under(window.worst_case()).figures[0]
        worst_s = np.where(may_move | ~(worst_s < LOOK_AHEAD_S), np.inf, worst_s + _ROUNDING_S)
        most_s = np.where(durations_s <= context.steady_s, durations_s, worst_s)
        limits_s = np.minimum(limits_s, np.partition(most_s, k - 1)[:, k - 1 : k])
    is_short, is_early = np.array(True), may_arrive_early(origins, targets, limits_s)
    if is_early.any() and np.isfinite(limits_s).any():
        is_short = may_move | (cells_under(window.best_case.by_time).figures[2] <= limits_s)
    return is_short, is_early & is_short


def _search_again(
    query: ManyToManyQuery,
    cells: Cells,
    may_change: Array,
    max_durations_s: Array,
    cells_under: CellsUnder,
) -> None:
    """Correct some trips. The arguments are those of a `MatrixCorrection`."""
    context, duration_s = query.context, cells.figures[2]
    assert context.time
    if not may_change.any():
        return
    may_be_changed = may_change & _may_be_changed(context, duration_s[may_change], cells_under)
    far_axis = 1 - context.time.direction
    _check_search_count(
        query,
        int(may_be_changed.any(axis=far_axis).sum()),
        "Give the time at the location that they share, which takes one search: arrive_by "
        "(--arrive-by) for the trips to it, or depart_at (--depart-at) for those from it.",
    )
    correct_by_sweeps(query, cells, may_be_changed)
    near_rows = np.flatnonzero(may_be_changed.any(axis=far_axis))
    correction = MatrixCorrection(
        query, cells, may_be_changed, np.zeros_like(may_change), max_durations_s
    )
    blocks = ((correction, near_rows[rows]) for rows in ranges(len(near_rows), _ENDS_PER_BLOCK))
    list(ThreadExecutor().map(correct_rows, context, blocks))

    if context.arrival:
        window = _window_for(context, duration_s[may_change])
        depend_on_departure = may_change & _depend_on_departure(query, window, cells_under)
        trips = np.flatnonzero(correction.meets_ban | depend_on_departure)
        hint = "A ban begins or ends shortly before that arrival. Give another time."
        _check_search_count(query, len(trips), hint)
        singles = ((correction, trips[rows]) for rows in ranges(len(trips), _TRIPS_PER_BLOCK))
        list(ThreadExecutor().map(correct_trips, context, singles))


def reduce_cells(query: ManyToManyQuery, cells: Cells) -> Any:
    """What a query's reducer makes of the trips in its matrix."""
    context, origins, targets, reducer, _ = query
    block = Block.of(context, FORWARD, origins, targets)
    block_input = reducer.block_input(origins, targets, None)
    accumulator = reducer.start(context, block, cells.flags.size, block_input)
    _add_cells(pinned(cells), context.scenario.weights.penalty, block, pinned(accumulator))
    return reducer.finish(accumulator, block)


def trips_that_may_change(
    context: QueryContext, origins: TripEnds, targets: TripEnds, cells: Cells
) -> Array:
    """By cell of a matrix under the context's weights, whether its trip outlasts those."""
    weights, (cost, _, duration_s) = context.scenario.weights, cells.figures
    # Mostly all trips but a few are plainly over in time, so only the others are looked at.
    is_over = duration_s <= context.steady_s
    if weights.unit == "s" and weights.has_preferences:
        is_over &= cost <= context.steady_s
    trips, may_change = np.flatnonzero(~is_over), np.zeros(is_over.shape, bool)
    if len(trips):
        weight, is_restricted = (
            cost.take(trips) * weights.per_cost,
            cells.flags.take(trips) & RESTRICTED,
        )
        penalties = np.where(is_restricted, np.floor(weight / weights.penalty), 0)
        may_change.put(trips, outlasts_period(context, weight, duration_s.take(trips), penalties))
        may_change[is_unsnapped(first_snaps(origins))] = False
        may_change[:, is_unsnapped(first_snaps(targets))] = False
    return may_change


def _may_be_changed(
    context: QueryContext, durations_s: Array, cells_under: CellsUnder
) -> Array | bool:
    """By trip, whether following the clock could change it, or True if that holds of all.

    It could not if the trip has no route in the best case, or is the same then as in the worst.
    """
    has_unrouted, window = np.isnan(durations_s).any(), _window_for(context, durations_s)
    factors = window.graph.factors
    has_few_changes = (factors != factors[0]).any(axis=0).mean() <= _MAX_SHARE_FOR_SCREENING
    if not (has_unrouted or has_few_changes):
        return True
    best = cells_under(window.best_case).figures
    may_be_changed = ~np.isnan(best[0])
    if has_few_changes:
        may_be_changed &= (best != cells_under(window.worst_case()).figures).any(axis=0)
    return np.asarray(may_be_changed)


def _window_for(context: QueryContext, durations_s: Array) -> TimeWindow:
    """For trips of these durations, which are NaN where there is no route."""
    least_s = LOOK_AHEAD_S if np.isnan(durations_s).any() else 0
    return TimeWindow.of(context, np.fmax.reduce(durations_s, initial=least_s))


def _depend_on_departure(
    query: ManyToManyQuery, window: TimeWindow, cells_under: CellsUnder
) -> Array:
    """By trip, whether the rules of its departure may move an end, or let a bicycle be ridden."""
    context, at_arrival = query.context, query.context.scenario
    moves = [moves_with_time(context, window, ends) for ends in (query.origins, query.targets)]
    depends: Array = moves[0][:, None] | moves[1]
    for earlier in window.periods_with_other_rules():
        if (earlier.weights.access.is_pushed != at_arrival.weights.access.is_pushed).any():
            old, new = cells_under(at_arrival).figures, cells_under(earlier).figures
            depends |= ~np.isclose(old, new, equal_nan=True).all(axis=0)
    return depends


def _check_search_count(query: ManyToManyQuery, count: int, hint: str) -> None:
    if count > (limit := query.reducer.max_timed_searches):
        raise InputError(
            f"A speed or a rule changes during {count:,} of these trips, which would each need a "
            f"search of their own. The limit is {limit:,}.",
            hint,
        )


@kernel
def _add_cells(cells: Cells, penalty: int, block: Block, accumulator: Any) -> None:
    origins, targets = block.ends
    trip = block.trip[0]
    trip.bucket_entry = trip.direct_edge = NONE
    for row in range(len(origins.points)):
        for column in range(len(targets.points)):
            cost, flags = cells.figures[0, row, column], cells.flags[row, column]
            trip.origin = origins.first_snap[row] + (flags & ORIGIN_MOVED > 0)
            trip.target = targets.first_snap[column] + (flags & TARGET_MOVED > 0)
            trip.weight = INFINITY
            if not math.isnan(cost):
                trip.weight = signed(np.rint(cost * cells.weight_per_cost))
            trip.length, trip.duration = (
                cells.figures[1, row, column],
                cells.figures[2, row, column],
            )
            trip.penalties = trip.weight // penalty if flags & RESTRICTED else 0
            add_trip(accumulator, block, trip)
