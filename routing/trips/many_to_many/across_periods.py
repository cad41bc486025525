"""The trips of a matrix during which a speed or a rule changes.

The matrix is first filled under the weights of the query's time. The trips that outlast those are
then searched again in a `TimeWindow`, by one tree from each end whose time is known.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.engine.scenario import Scenario
from routing.engine.scratch import ANSWER
from routing.engine.time_window import LOOK_AHEAD_S, TimeWindow
from routing.network.spatial import is_unsnapped
from routing.search.graph import FORWARD, INFINITY, NONE
from routing.support.arrays import Array
from routing.support.cancellation import raise_if_cancelled
from routing.support.jit import kernel, pinned, signed
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, RESTRICTED, TARGET_MOVED, Cells
from routing.trips.many_to_many.blocks import Block, TripEnds
from routing.trips.many_to_many.reducer import Reducer, add_trip
from routing.trips.many_to_many.searcher import ManyToManyQuery
from routing.trips.timed_kernels import answer_by_timed_tree
from routing.trips.timed_legs import in_wide_enough_window, leg_across_periods, outlasts_period

_ENDS_PER_BLOCK = 4
# For more trips than this, one tree is quicker than A* is for each.
_MAX_SEPARATE_TRIPS = 4
# A tree first grows only to so many times the cost that its trips had under fixed weights.
_LIKELY_MOST_SLOWING = 2
# If a greater share of the edges changes its speed, hardly a trip is left as it was.
_MAX_SHARE_FOR_SCREENING = 0.02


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
    in_doubt = trips_in_doubt(context, query.origins, query.targets, cells)
    if in_doubt.any():
        in_doubt &= _may_be_changed(context, duration_s[in_doubt], cells_under)
    correction = _Correction(query, cells, in_doubt)
    near_rows = np.flatnonzero(in_doubt.any(axis=1 - context.time.direction))
    blocks = ((correction, near_rows[rows]) for rows in ranges(len(near_rows), _ENDS_PER_BLOCK))
    list(ThreadExecutor().map(_correct_block, context, blocks))


def reduce_cells(query: ManyToManyQuery, cells: Cells) -> Any:
    """What a query's reducer makes of the trips in its matrix."""
    context, origins, targets, reducer, _ = query
    block = Block.of(context, FORWARD, origins, targets)
    block_input = reducer.block_input(origins, targets, None)
    accumulator = reducer.start(context, block, cells.flags.size, block_input)
    _add_cells(pinned(cells), context.scenario.weights.penalty, block, pinned(accumulator))
    return reducer.finish(accumulator, block)


def trips_in_doubt(
    context: QueryContext, origins: TripEnds, targets: TripEnds, cells: Cells
) -> Array:
    """By cell of a matrix under the context's weights, whether its trip outlasts those."""
    weights, (cost, _, duration_s) = context.scenario.weights, cells.figures
    weight = cost * weights.per_cost
    penalties = np.where(cells.flags & RESTRICTED, np.floor(weight / weights.penalty), 0)
    in_doubt: Array = outlasts_period(context, weight, duration_s, penalties)
    in_doubt[is_unsnapped(_first_snaps(origins))] = False
    in_doubt[:, is_unsnapped(_first_snaps(targets))] = False
    return in_doubt


def _first_snaps(ends: TripEnds) -> Array:
    return np.asarray(ends.snaps[ends.first_snap[:-1]])


def _may_be_changed(
    context: QueryContext, durations_s: Array, cells_under: Callable[[Scenario], Cells]
) -> Array | bool:
    """A trip is not if it has no route in the best case, or is the same as in the worst case."""
    has_unrouted = np.isnan(durations_s).any()
    longest_s = np.fmax.reduce(durations_s, initial=LOOK_AHEAD_S if has_unrouted else 0)
    window = TimeWindow.of(context, longest_s)
    factors = window.graph.factors
    has_few_changes = (factors != factors[0]).any(axis=0).mean() <= _MAX_SHARE_FOR_SCREENING
    if not (has_unrouted or has_few_changes):
        return True
    best = cells_under(window.best_case).figures
    may_be_changed = ~np.isnan(best[0])
    if has_few_changes:
        may_be_changed &= (best != cells_under(window.worst_case()).figures).any(axis=0)
    return np.asarray(may_be_changed)


class _Correction(NamedTuple):
    query: ManyToManyQuery
    cells: Cells
    in_doubt: Array
    """By origin and target."""


def _correct_block(context: QueryContext, correction: _Correction, near_rows: Array) -> None:
    assert context.time
    query, cells, in_doubt = correction
    figures, flags = cells.figures, cells.flags
    near, far, moved_bits = query.origins, query.targets, (ORIGIN_MOVED, TARGET_MOVED)
    if context.time.direction != FORWARD:
        figures, flags, in_doubt = figures.transpose(0, 2, 1), flags.T, in_doubt.T
        near, far, moved_bits = far, near, moved_bits[::-1]
    for row in near_rows.tolist():
        raise_if_cancelled()
        is_near_moved, is_far_moved = (flags[row] & bit > 0 for bit in moved_bits)
        for moved in (0, 1):  # An end that may move has a second snap, which needs its own tree.
            columns = np.flatnonzero(in_doubt[row] & (is_near_moved == moved))
            if not len(columns):
                continue
            near_snap = near.snaps[[near.first_snap[row] + moved]]
            far_snaps = far.snaps[far.first_snap[columns] + is_far_moved[columns]]
            if len(columns) <= _MAX_SEPARATE_TRIPS:
                first_snaps = near.snaps[[near.first_snap[row]]], far.snaps[far.first_snap[columns]]
                answers = _separate_answers(context, *first_snaps, figures[2, row, columns])
            else:
                is_restricted = bool((flags[row, columns] & RESTRICTED).any())
                old_figures = figures[:, row, columns]
                answers = _tree_answers(
                    context, query.reducer, near_snap, far_snaps, old_figures, is_restricted
                )
            has_route = answers["weight"] < INFINITY
            new = answers["weight"] / cells.weight_per_cost, answers["length"], answers["duration"]
            figures[:, row, columns] = np.where(has_route, new, np.nan)
            restricted = np.where(has_route & (answers["penalties"] > 0), RESTRICTED, 0)
            flags[row, columns] = flags[row, columns] & sum(moved_bits) | restricted


def _separate_answers(
    context: QueryContext, near_snap: Array, far_snaps: Array, expected_s: Array
) -> Array:
    """An ANSWER record for the trip between the near end and each far one."""
    assert context.time
    answers = np.zeros(len(far_snaps), ANSWER)
    answers["weight"] = INFINITY
    for index, far_snap in enumerate(far_snaps):
        ends = [near_snap.tobytes(), far_snap.tobytes()]
        requests = b"".join(ends if context.time.direction == FORWARD else reversed(ends))
        if leg := leg_across_periods(context, requests, expected_s.item(index)):
            answers[index] = leg[: len(ANSWER.names or ())]
    return answers


def _tree_answers(
    context: QueryContext,
    reducer: Reducer,
    near_snap: Array,
    far_snaps: Array,
    old_figures: Array,
    is_restricted: bool,
) -> Array:
    """As `_separate_answers`, by a tree that is no larger than the reducer needs."""
    scenario, (old_costs, _, old_durations_s) = context.scenario, old_figures
    needed_count = min(reducer.nearest_count or len(far_snaps), len(far_snaps))
    last_limit = math.inf
    first_limit = _LIKELY_MOST_SLOWING * np.sort(old_costs)[needed_count - 1]
    first_limit *= scenario.weights.per_cost
    if is_restricted:  # Such a trip may be short, although it costs more than all others.
        first_limit = math.inf
    elif scenario.weights.unit == "s" and reducer.max_duration_s < math.inf:
        per_s = max(scenario.max_weight_per_s, scenario.weights.per_cost)
        last_limit = per_s * (reducer.max_duration_s + 1)

    def search(window: TimeWindow) -> tuple[Array, float]:
        answers, setup = np.zeros(len(far_snaps), ANSWER), window.method("dijkstra").setup
        with scenario.engine.workspace() as workspace:
            for limit in dict.fromkeys([np.fmin(first_limit, last_limit), last_limit]):
                answer_by_timed_tree(
                    workspace.scratch,
                    setup,
                    near_snap,
                    far_snaps,
                    context.connectors,
                    -context.steady_s,
                    int(min(limit, INFINITY)),
                    answers,
                )
                durations_s = answers["duration"][answers["weight"] < INFINITY]
                if len(durations_s) >= needed_count:
                    return answers, min(durations_s.max(), reducer.max_duration_s)
        return answers, min(max(durations_s.max(initial=0), LOOK_AHEAD_S), reducer.max_duration_s)

    expected_s = np.sort(old_durations_s)[needed_count - 1]
    return in_wide_enough_window(context, min(expected_s, reducer.max_duration_s), search)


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
