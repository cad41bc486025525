"""The trips between the n-th origin and the n-th target, as a table."""

from typing import TYPE_CHECKING, Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.io.tables.locations import as_rows, ids_of
from routing.network.model import require_coordinates
from routing.network.spatial import SNAP
from routing.services.result_table import TableDetails
from routing.services.route_many.result import Trips
from routing.snapping.locations import resolve_many
from routing.snapping.snapped_points import SnappedPoints
from routing.trips.pairs import OPAQUE_SNAP, search_pairs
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
    for ids in (ids_of(targets), ids_of(origins)):
        if ids is not None and len(ids) == trip_count:
            frame.index = ids
    details = TableDetails(scenario.network_view.source)
    if not with_lines:
        return Trips(frame).with_details(details)

    from routing.services.route_many.result_with_lines import TripLines

    return TripLines(frame, geometry=results.lines, crs=4326).with_details(details)
