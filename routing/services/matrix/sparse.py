"""`Router.matrix(max_minutes=)`: only the trips that take no longer than some time."""

from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, quoted
from routing.search.graph import INFINITY
from routing.services.assumptions import LazyNotices, speed_notices
from routing.services.listed_trips import LISTED_TRIP, OPAQUE_TRIP, list_trip, listed_trip_columns
from routing.services.matrix.service import MAX_CELLS
from routing.services.result_table import ResultFrame, TableDetails
from routing.services.time_limits import checked_minutes
from routing.services.timed_rule_check import TimedRuleCheck, max_cost_within
from routing.snapping.snapped_points import SnappedPoints, snap_both
from routing.support.arrays import Array
from routing.trips.many_to_many.blocks import Block
from routing.trips.many_to_many.driver import many_to_many
from routing.trips.many_to_many.reducer import Reducer, add_trip


class SparseMatrix(ResultFrame):
    """The rows of `Matrix.to_frame` for the trips that take no longer than `max_minutes`."""


def sparse_matrix(
    context: QueryContext, origins: Any, targets: Any, max_minutes: Any, executor: ThreadExecutor
) -> SparseMatrix:
    minutes, *further_limits = checked_minutes(max_minutes)
    if further_limits:
        raise InputError(f"max_minutes is {quoted(max_minutes)}.", "Give one number.")
    context.scenario.require_durations()
    starts, ends = snap_both(context, origins, targets)
    trips = _trips_in_time(context, starts, ends, minutes, executor)
    rows, columns = starts.point_of_snap[trips["origin"]], ends.point_of_snap[trips["target"]]
    trips = trips.take(np.argsort(rows << 32 | columns))
    labels = {"origin": starts.labels(trips["origin"]), "target": ends.labels(trips["target"])}
    figures = listed_trip_columns(trips, starts, ends, has_closures=False)

    def notices() -> list[str]:
        of_targets = [] if ends is starts else ends.failure_notices("Targets")
        return starts.failure_notices("Origins") + of_targets

    def figures_of(rules: QueryContext, some_starts: SnappedPoints) -> Array:
        listed = _trips_in_time(rules, some_starts, ends, minutes, ThreadExecutor())
        points, count = some_starts.point_of_snap[listed["origin"]], len(some_starts)
        sums = (np.bincount(points, listed[name], count) for name in ("cost", "duration"))
        return np.column_stack([-np.bincount(points, minlength=count), *sums])

    view, limit_s = starts.network_view, 60 * minutes
    check = TimedRuleCheck(context, starts, ends, figures_of, max_cost_within(context, limit_s))
    assumptions = LazyNotices(lambda: check.notices(limit_s) + speed_notices(view))
    details = TableDetails(view.source, notices, assumptions=assumptions)
    return SparseMatrix(labels | figures, copy=False).with_details(details)


def _trips_in_time(
    context: QueryContext,
    starts: SnappedPoints,
    ends: SnappedPoints,
    minutes: float,
    executor: ThreadExecutor,
) -> Array:
    """LISTED_TRIP records, in no order."""
    pieces, trip_count = [np.zeros(0, OPAQUE_TRIP)], 0
    for batch in many_to_many(context, starts, ends, TripsInTime(60 * minutes), executor):
        pieces += batch.values
        trip_count += sum(map(len, batch.values))
        if trip_count > MAX_CELLS:
            raise InputError(
                f"Over {MAX_CELLS:,} trips take at most {minutes:g} minutes.",
                "Give fewer origins at a time.",
            )
    return np.concatenate(pieces).view(LISTED_TRIP)


class TripList(NamedTuple):
    max_duration_s: float
    weight_per_cost: float
    trips: Array
    """LISTED_TRIP records."""
    size: Array
    """One number: how many there are so far."""


class TripsInTime(Reducer):
    """Lists the trips that are in time."""

    keeps_every_trip = True

    def __init__(self, max_duration_s: float) -> None:
        self.max_duration_s = max_duration_s

    def start(
        self, context: QueryContext, block: Block, max_trips: int, block_input: Any
    ) -> TripList:
        trips, size = np.empty(max_trips, LISTED_TRIP), np.zeros(1, np.int64)
        return TripList(self.max_duration_s, context.scenario.weights.per_cost, trips, size)

    def finish(self, accumulator: TripList, block: Block) -> Array:
        return accumulator.trips[: accumulator.size[0]].view(OPAQUE_TRIP).copy()


@add_trip.register(TripList)
def _list_if_in_time(listing: TripList, block: Block, trip: np.record) -> None:
    if trip.weight < INFINITY and trip.duration <= listing.max_duration_s:
        list_trip(block, trip, listing.weight_per_cost, listing.trips[listing.size[0]])
        listing.size[0] += 1
