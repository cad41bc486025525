"""The few nearest places to each origin."""

from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError
from routing.services.accessibility.place_weights import read_population
from routing.services.assumptions import RIM, LazyNotices, rim_points, speed_notices
from routing.services.listed_trips import costs_without_penalties
from routing.services.mapped_points import MappedPoints
from routing.services.matrix.service import MAX_CELLS
from routing.services.nearest_places.reducer import CheapestTrips, no_trips
from routing.services.nearest_places.result import NearestPlaces
from routing.services.timed_rule_check import TimedRuleCheck, longest
from routing.snapping.snapped_points import SnappedPoints, rows_of_both, snap_both
from routing.support.arguments import checked_count
from routing.support.arrays import Array
from routing.trips.many_to_many.driver import many_to_many


def nearest_of(
    context: QueryContext,
    origins: Any,
    places: Any,
    k: int,
    population: Any,
    executor: ThreadExecutor,
) -> NearestPlaces:
    k = checked_count("k", k)
    origin_rows, place_rows = rows = rows_of_both(origins, places)
    if not len(place_rows):
        raise InputError("There are no places.", "Give at least one.")
    residents = read_population(origins, len(origin_rows), population)
    k = min(k, len(place_rows))
    if len(origin_rows) * k > MAX_CELLS:
        raise InputError(
            f"{len(origin_rows):,} origins times {k:,} places are over the limit of "
            f"{MAX_CELLS:,} rows."
        )
    context = context._replace(scenario=context.scenario.for_questions_about_time)
    origin_points, place_points = snap_both(context, origins, places, rows)
    trips = _cheapest_trips(context, origin_points, place_points, k, executor)

    def figures_of(rules: QueryContext, some_origins: SnappedPoints) -> Array:
        again = _cheapest_trips(rules, some_origins, place_points, k, ThreadExecutor())
        return np.hstack([_plain_costs(rules, again), again["duration"]])

    def assumptions() -> list[str]:
        costs = _plain_costs(context, trips)
        max_cost = np.inf if np.isnan(costs).any() else longest(costs)
        check = TimedRuleCheck(context, origin_points, place_points, figures_of, max_cost)
        return [
            *_rim_notices(context, origin_points, np.fmax.reduce(costs, axis=1)),
            *check.notices(longest(trips["duration"])),
            *speed_notices(origin_points.network_view),
        ]

    return NearestPlaces.of(
        trips,
        MappedPoints.of(origin_points, origins, "origin", residents),
        MappedPoints.of(place_points, places),
        context.scenario.weights.has_closures,
        LazyNotices(assumptions),
    )


def _cheapest_trips(
    context: QueryContext,
    origins: SnappedPoints,
    places: SnappedPoints,
    k: int,
    executor: ThreadExecutor,
) -> Array:
    """A row of k LISTED_TRIP records for each origin, the nearest first."""
    trips, reducer = no_trips(len(origins), k), CheapestTrips(k, context.scenario.weights)
    for batch in many_to_many(context, origins, places, reducer, executor):
        (block_trips,) = batch.values
        reducer.merge(trips, batch.origins.points, block_trips)
    return trips


def _plain_costs(context: QueryContext, trips: Array) -> Array:
    """The costs by which trips are ranked, which leave out penalties."""
    weights = context.scenario.weights
    return costs_without_penalties(trips, weights.penalty / weights.per_cost)


def _rim_notices(context: QueryContext, origins: SnappedPoints, costs: Array) -> list[str]:
    """A notice if some origins have the rim nearer than these costs of their furthest places."""
    rim = rim_points(context)
    if rim is None:
        return []
    to_rim = _cheapest_trips(context, origins, rim, 1, ThreadExecutor())
    count = np.count_nonzero(_plain_costs(context, to_rim)[:, 0] < costs)
    if not count:
        return []
    return [
        f"Origins that are nearer to {RIM} than to a place listed for them: {count:,} of "
        f"{len(origins):,}. A nearer place may lie beyond it."
    ]
