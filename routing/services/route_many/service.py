"""The trips between the n-th origin and the n-th target, as a table."""

from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.io.tables.locations import as_rows, ids_of, unused_column_notices
from routing.network.model import require_coordinates
from routing.network.spatial import SNAP
from routing.services.result_table import TableDetails
from routing.services.route_many.result import Trips
from routing.snapping.locations import resolve_many
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.trips.diversions import Doubts
from routing.trips.pairs import OPAQUE_SNAP, PairResults, search_pairs
from routing.trips.timed_rules import leg_between, passage_of
from routing.trips.trip_table import trip_frame

if TYPE_CHECKING:
    from routing.services.route_many.result_with_lines import TripLines


def route_many(
    context: QueryContext, origins: Any, targets: Any, with_lines: bool, executor: ThreadExecutor
) -> "Trips | TripLines":
    scenario, origin_rows, target_rows = (
        context.scenario,
        as_rows(origins, "origin"),
        as_rows(targets, "target"),
    )
    trip_count = len(target_rows) if len(origin_rows) == 1 else len(origin_rows)
    if len(target_rows) not in (1, trip_count):
        raise InputError(
            f"There are {len(origin_rows):,} origins and {len(target_rows):,} targets.",
            "Give as many of each, or a single one. For every origin to every target, use matrix.",
        )
    if with_lines:
        require_coordinates(scenario.network)

    # The kernel snaps both ends of each trip as it goes. A single location serves every row.
    resolved = [resolve_many(scenario.engine, rows) for rows in (origin_rows, target_rows)]
    ends = np.empty((trip_count, 2), SNAP)
    for column, locations in enumerate(resolved):
        ends.view(OPAQUE_SNAP)[:, column] = locations.requests.view(OPAQUE_SNAP)
    results = search_pairs(context, ends, executor, with_lines=with_lines)

    trips = np.arange(trip_count)
    origin_points, target_points = (
        SnappedPoints.from_snaps(
            context, locations, ends[:, column], trips % len(locations.requests)
        )
        for column, locations in enumerate(resolved)
    )
    frame = trip_frame(
        results.figures(scenario.weights.per_cost),
        results.answers["penalties"] > 0,
        origin_points,
        trips,
        target_points,
        trips,
        scenario.weights.has_closures,
    )
    if notices := _diversion_notices(context, ends, results, executor):
        reasons = frame.loc[list(notices), "reason"] + " " + list(notices.values())
        frame.loc[list(notices), "reason"] = reasons.str.strip()
    for ids in (ids_of(targets), ids_of(origins)):
        if ids is not None and len(ids) == trip_count:
            frame.index = ids
    details = TableDetails(
        scenario.network_view.source, unused_column_notices(origins, targets).copy
    )
    if not with_lines:
        return Trips(frame).with_details(details)

    from routing.services.route_many.result_with_lines import TripLines

    return TripLines(frame, geometry=results.lines, crs=4326).with_details(details)


def _diversion_notices(
    context: QueryContext, ends: Array, results: PairResults, executor: ThreadExecutor
) -> dict[int, str]:
    """By the number of each trip that an undecidable rule diverts, what to say of that."""
    if not context.scenario.network.about.timed_rules:
        return {}
    costs, _, durations_s = results.figures(context.scenario.weights.per_cost)
    doubts = Doubts.of(context, np.nanmax(durations_s, initial=0))
    if doubts is None:
        return {}
    # A trip through a restricted road has its reason already.
    trips = np.flatnonzero(np.isfinite(costs) & (results.answers["penalties"] == 0))
    trips = trips[doubts.least_costs(ends[trips]).sum(axis=1) < costs[trips]]
    if not len(trips):
        return {}
    if_open = search_pairs(doubts.if_open, ends[trips], executor)
    costs_if_open = if_open.figures(doubts.if_open.scenario.weights.per_cost)[0]
    legs = (
        (trip, leg_between(doubts.if_open, ends[trip].tobytes()))
        for trip in trips[costs_if_open < costs[trips]].tolist()
    )
    return {
        trip: " ".join(doubts.notices(passage_of(leg.stretches, leg.duration_s)))
        for trip, leg in legs
        if leg is not None
    }
