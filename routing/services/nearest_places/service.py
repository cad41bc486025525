"""The few nearest places to each origin."""

from typing import Any

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.services.mapped_points import MappedPoints
from routing.services.matrix.service import MAX_CELLS
from routing.services.nearest_places.reducer import CheapestTrips, no_trips
from routing.services.nearest_places.result import NearestPlaces
from routing.snapping.snapped_points import rows_of_both, snap_both
from routing.support.arguments import checked_count
from routing.trips.many_to_many.driver import many_to_many


def nearest_of(
    context: QueryContext, origins: Any, places: Any, k: int, executor: ThreadExecutor
) -> NearestPlaces:
    k = checked_count("k", k)
    origin_rows, place_rows = rows = rows_of_both(origins, places)
    if not len(place_rows):
        raise InputError("There are no places.", "Give at least one.")
    k = min(k, len(place_rows))
    if len(origin_rows) * k > MAX_CELLS:
        raise InputError(
            f"{len(origin_rows):,} origins times {k:,} places are over the limit of "
            f"{MAX_CELLS:,} rows."
        )
    context = context._replace(scenario=context.scenario.for_questions_about_time)
    origin_points, place_points = snap_both(context, origins, places, rows)
    trips = no_trips(len(origin_points), k)
    reducer = CheapestTrips(k, context.scenario.weights)
    for batch in many_to_many(context, origin_points, place_points, reducer, executor):
        (block_trips,) = batch.values
        reducer.merge(trips, batch.origins.points, block_trips)
    return NearestPlaces.of(
        trips,
        MappedPoints.of(origin_points, origins),
        MappedPoints.of(place_points, places),
        context.scenario.weights.has_closures,
    )
