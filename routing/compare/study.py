"""Running a comparison, from the user's arguments to its table."""

from collections.abc import Sequence
from functools import partial
from numbers import Integral
from typing import Any

from routing.compare.comparison import Comparison
from routing.compare.entrants import Entrant
from routing.compare.summary import speedup_by_rank, summarise
from routing.compare.timing import time_entrants
from routing.compare.trips import Trip, TripSampler
from routing.engine import planner
from routing.engine.context import QueryContext
from routing.errors import InputError, quoted
from routing.services.route.result import Route
from routing.services.route.service import find_route, resolve_stops
from routing.snapping.waypoints import label
from routing.support.progress import notice, progress

MAX_TRIPS = 100_000
_PASSES = 2  # the better time is seldom spoilt by another process, or by a page read from the cache
_SINGLE_TRIP_RUNS = 10  # in each pass


def compare(
    context: QueryContext,
    entrants: Sequence[Entrant],
    origin: Any,
    target: Any,
    count: int,
    seed: int,
) -> Comparison:
    if (origin is None) != (target is None):
        raise InputError("Give both ends of a trip, or neither for random trips.")
    if not (isinstance(count, Integral) and 1 <= count <= MAX_TRIPS):
        raise InputError(
            f"Cannot time {quoted(count)} trips. Give a count from 1 to {MAX_TRIPS:,}."
        )
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed is {quoted(seed)}. Give a whole number from 0 up.")

    sampler = TripSampler(context, seed)
    if origin is None:
        trips, runs = sampler.random_trips(count), list(range(count))
        subject = f"{count:,} random trip{'s' * (count > 1)} (seed {seed})"
    else:
        trips, runs = [_checked_trip(context, origin, target)], [0] * _SINGLE_TRIP_RUNS
        subject = " to ".join(map(label, trips[0].stops))
    rank_trips = dict(enumerate(sampler.rank_trips(), len(trips)))
    runs = [*runs, *rank_trips] * _PASSES

    with progress("Comparing", len(runs) * len(entrants)) as advance:
        samples, preparations = time_entrants(
            context, entrants, [*trips, *rank_trips.values()], runs, advance
        )
    by_trip = samples[samples.index.get_level_values("trip") < len(trips)]
    result = Comparison(summarise(entrants, by_trip, preparations))
    network, metric = context.scenario.network, context.scenario.weights.metric
    source = context.scenario.network_view.source
    result.description = (
        f"{source.name if source else 'An imported graph'}, {network.about.profile} by {metric}, "
        f"{network.turns.state_count:,} states; {subject}"
    )
    result.by_trip = by_trip[["query_ms", "search_ms", "settled", "cost"]]
    ranks = {number: rank_trip.rank for number, rank_trip in rank_trips.items()}
    result.speedup_by_rank = speedup_by_rank(samples, ranks)[list(result.index)]
    if origin is not None:
        result._trace = partial(_trace, context, {e.name: e for e in entrants}, trips[0])
    return result


def _checked_trip(context: QueryContext, origin: Any, target: Any) -> Trip:
    """Find out that there is no route before, not after, preprocessing."""
    stops = resolve_stops(context.scenario.engine, origin, (), target)
    for message in find_route(
        context, planner.method_named(context.scenario, "astar"), stops
    ).notices:
        notice(message)
    return Trip(stops)


def _trace(context: QueryContext, entrants: dict[str, Entrant], single: Trip, name: str) -> Route:
    method, preparation = entrants[name].prepare(context.scenario)
    method = entrants[name].aimed(context, method, single.stops)
    return find_route(context, method, single.stops, is_traced=True, preparation=preparation)
