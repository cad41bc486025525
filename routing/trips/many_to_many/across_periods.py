"""The trips of a matrix during which a speed or a rule changes.

The matrix is first filled under the weights of the query's time. The trips that outlast those are
searched again in a `TimeWindow`, by one tree from each end whose time is known.
Last, the trips that are to arrive just after a ban has got in their way are searched one by one.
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
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.snapping.snapped_points import snap_in_place
from routing.support.arrays import Array
from routing.support.jit import kernel, pinned, signed
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.reducer import add_trip
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.many_to_many.timed_rows import MatrixCorrection, correct_rows, correct_trips
from routing.trips.timed_legs import outlasts_period

_ENDS_PER_BLOCK, _TRIPS_PER_BLOCK = 4, 32
# If a greater share of the edges changes its speed, hardly a trip is left as it was.
_MAX_SHARE_FOR_SCREENING = 0.02
_PLACE_FIELDS = ["edge", "junction", "fraction", "cut_off"]


def follow_changes(
    query: ManyToManyQuery, cells: Cells, cells_under: Callable[[Scenario], Cells]
) -> None:
    """Correct a query's matrix, which was filled as if its context's weights held throughout.

    `cells_under` gives the same matrix under other fixed weights. A trip that the query's reducer
    does not need may be left without a route.
    """
    context, (cost, _, duration_s) = query.context, cells.figures
    assert context.time
    if duration_s.max() <= context.steady_s and (
        context.scenario.weights.unit != "s" or cost.max() <= context.steady_s
    ):
        return
    may_change = trips_that_may_change(context, query.origins, query.targets, cells)
    if not may_change.any():
        return
    may_be_changed = may_change & _may_be_changed(context, duration_s[may_change], cells_under)
    near_rows = np.flatnonzero(may_be_changed.any(axis=1 - context.time.direction))
    _check_search_count(
        query,
        len(near_rows),
        "Give the time at the location that they share, which takes one search: arrive_by "
        "(--arrive-by) for the trips to it, or depart_at (--depart-at) for those from it.",
    )
    correction = MatrixCorrection(
        query, cells, may_be_changed, np.zeros_like(may_change), len(near_rows), {}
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
    weight = cost * weights.per_cost
    penalties = np.where(cells.flags & RESTRICTED, np.floor(weight / weights.penalty), 0)
    may_change: Array = outlasts_period(context, weight, duration_s, penalties)
    may_change[is_unsnapped(_first_snaps(origins))] = False
    may_change[:, is_unsnapped(_first_snaps(targets))] = False
    return may_change


def _first_snaps(ends: TripEnds) -> Array:
    return np.asarray(ends.snaps[ends.first_snap[:-1]])


def _may_be_changed(
    context: QueryContext, durations_s: Array, cells_under: Callable[[Scenario], Cells]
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
    query: ManyToManyQuery, window: TimeWindow, cells_under: Callable[[Scenario], Cells]
) -> Array:
    """By trip, whether the rules of its departure may move an end, or let a bicycle be ridden."""
    context, sides = query.context, (_first_snaps(query.origins), _first_snaps(query.targets))
    depends, at_arrival = np.zeros((len(sides[0]), len(sides[1])), bool), context.scenario
    for earlier in window.periods_with_other_rules():
        for side, by_end in zip(sides, (depends, depends.T), strict=True):
            snaps = snap_in_place(context.under(earlier), side.copy())
            by_end[snaps[_PLACE_FIELDS] != side[_PLACE_FIELDS]] = True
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
