"""What `Router.compare` does: choose the trips, time each variant on them, and make the table."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from routing.compare.result import Comparison
from routing.compare.summary import speedup_by_rank, summarise
from routing.compare.timing import time_variants
from routing.compare.trips import SampleTrip, TripSampler
from routing.compare.variants import Variant
from routing.engine.context import QueryContext
from routing.errors import InputError, StorageError
from routing.services.assumptions import unused_hour_notices
from routing.services.result_table import TableDetails
from routing.services.route.result import Route
from routing.services.route.service import best_route, find_route, resolve_stops
from routing.services.route.timed import RouteOptions, route_at_time, route_outlasts_period
from routing.snapping.waypoints import label
from routing.support.arguments import checked_count
from routing.support.progress import notice, progress

_DEFAULT_TRIP_COUNT, _DEFAULT_SEED = 100, 0  # as in `Router.compare`
_NO_STRAIGHT_LINE_BOUND = (
    "Straight lines give A* no bound here, so it settles what Dijkstra does. That happens when a "
    "graph has no coordinates, or an arc of cost 0 joins two different places."
)
_MAX_TRIP_COUNT = 100_000

# Every trip runs in each pass, and its best time counts. That is seldom spoilt by another process,
# or by a page that had to be read from disk.
_PASSES = 2
_SINGLE_TRIP_RUNS_PER_PASS = 10


def compare(
    context: QueryContext,
    variants: Sequence[Variant],
    origin: Any,
    target: Any,
    trip_count: int,
    seed: int,
) -> Comparison:
    """Time the variants on the trip from `origin` to `target`, or else on random trips."""
    is_single_trip = origin is not None
    if is_single_trip != (target is not None):
        raise InputError("Give both ends of a trip, or neither for random trips.")
    trip_count = checked_count("trips", trip_count, 1, _MAX_TRIP_COUNT)
    seed = checked_count("seed", seed, 0)
    if is_single_trip and (trip_count, seed) != (_DEFAULT_TRIP_COUNT, _DEFAULT_SEED):
        keyword = "seed" if trip_count == _DEFAULT_TRIP_COUNT else "trips"
        raise InputError(
            f"{keyword} applies to random trips, and not to a single one.",
            "Leave it out, or leave out the origin and the target.",
        )

    sampler = TripSampler(context, seed)
    notices: list[str] = []
    if is_single_trip:
        trip, notices = _checked_trip(context, origin, target)
        trips, runs = [trip], [0] * _SINGLE_TRIP_RUNS_PER_PASS
        trips_text = " to ".join(map(label, trip.stops))
    else:
        trips, runs = sampler.random_trips(trip_count), list(range(trip_count))
        trips_text = f"{trip_count:,} random {'trip' if trip_count == 1 else 'trips'} (seed {seed})"

    variants, left_out = _variants_that_fit_in_memory(context, variants)
    notices += [*left_out, *(text for text in _time_notices(context, trips) if text not in notices)]
    if not context.scenario.weights.per_distance:
        notices.append(_NO_STRAIGHT_LINE_BOUND)

    # The trips by Dijkstra rank are timed with the others, and numbered after them.
    rank_trips = sampler.rank_trips()
    rank_by_trip = {number: trip.rank for number, trip in enumerate(rank_trips, len(trips))}
    runs = [*runs, *rank_by_trip] * _PASSES
    with progress("Comparing", len(runs) * len(variants)) as advance:
        timings, preparations = time_variants(context, variants, trips + rank_trips, runs, advance)

    by_trip = timings[timings.index.get_level_values("trip") < len(trips)]
    table = summarise(variants, by_trip, preparations)
    # The map calls this with the name of each row that it shows.
    traced_route = partial(_traced_route, context, variants, trips[0]) if is_single_trip else None
    details = TableDetails(
        source=context.network_view.source,
        notices=notices.copy,
        subject=traced_route,
        extras={
            "description": f"{_describe_network(context)}; {trips_text}",
            "by_trip": by_trip[["query_ms", "search_ms", "settled", "cost"]],
            "speedup_by_rank": speedup_by_rank(timings, rank_by_trip)[list(table.index)],
        },
    )
    return Comparison(table).with_details(details)


def _checked_trip(context: QueryContext, origin: Any, target: Any) -> tuple[SampleTrip, list[str]]:
    """The user's trip and its notices. It is routed once, to fail before any preprocessing."""
    stops = resolve_stops(context.scenario.engine, origin, (), target)
    if context.departure:
        notices = route_at_time(context, stops, RouteOptions("astar")).notices
    else:
        notices = best_route(context, stops, "astar").notices
    for message in notices:
        notice(message)
    return SampleTrip(stops), notices


def _time_notices(context: QueryContext, trips: Sequence[SampleTrip]) -> list[str]:
    if context.steady_s == math.inf:
        return unused_hour_notices(context.scenario.network_view)
    routes = (best_route(context, trip.stops, "astar") for trip in trips)
    count = sum(route_outlasts_period(context, route) for route in routes)
    if not count:
        return []
    which = "the trip" if len(trips) == 1 else f"{count:,} of the {len(trips):,} trips"
    return [
        f"A speed or a rule changes during {which}. Each algorithm is then followed by a search "
        "from the origin that follows the clock: 'astar' for 'alt', 'astar-ch' for the "
        "hierarchies, and 'dijkstra' for 'bidirectional'. Query times include both searches, and "
        "the states settled are those of the second."
    ]


def _variants_that_fit_in_memory(
    context: QueryContext, variants: Sequence[Variant]
) -> tuple[list[Variant], list[str]]:
    """The variants, less the optional ones that would take too much memory, and notices of that."""
    feasible, notices = [], []
    for variant in variants:
        try:
            if variant.is_optional:
                variant.prepare(context.scenario)
            feasible.append(variant)
        except StorageError as error:
            notices.append(f"{variant.name} is left out. {error.cause}")
            notice(notices[-1])
    return feasible, notices


def _describe_network(context: QueryContext) -> str:
    network, metric = context.scenario.network, context.scenario.weights.metric
    source = context.scenario.network_view.source_path
    return (
        f"{source.name if source else 'An imported graph'}, {network.about.profile} by {metric}, "
        f"{network.turns.state_count:,} states"
    )


def _traced_route(
    context: QueryContext, variants: Sequence[Variant], trip: SampleTrip, name: str
) -> Route:
    """The trip's route by the variant of this name, with the trace of its search."""
    variant = next(variant for variant in variants if variant.name == name)
    method, preparation = variant.prepare(context.scenario)
    method = variant.method_for_trip(context, method, trip.stops)
    route = find_route(context, method, trip.stops, is_traced=True, preparation=preparation)
    return variant.at_time(context, trip.stops, route, is_traced=True)
