"""Timing every variant on every trip, in an order that favours none of them."""

import math
import random
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from routing.compare.trips import SampleTrip
from routing.compare.variants import Variant
from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.preprocessing import Preparation
from routing.errors import NoRouteError, SearchAbandonedError
from routing.services.route.service import find_route

# A variant runs several trips in a row, as it would in use. Changing after every trip would charge
# the fast searches for refilling the processor's caches, which a slow one has just emptied.
_TRIPS_PER_BATCH = 10


class QueryTiming(NamedTuple):
    """The figures of one query. If the search gave up or found no route, they are NaN."""

    name: str
    """The variant's name."""
    trip: int
    query_ms: float = math.nan
    search_ms: float = math.nan
    settled: float = math.nan
    cost: float = math.nan
    measure: float = math.nan
    """The route's duration or length, if that is the metric, and otherwise its cost."""
    is_restricted: float = math.nan
    """1 if the route uses a restricted road, and otherwise 0."""
    is_exact: float = math.nan
    """1 if the algorithm guarantees the least cost, and otherwise 0."""


class _Batch(NamedTuple):
    """Some trips that one variant runs without interruption."""

    variant: Variant
    trip_numbers: Sequence[int]


def time_variants(
    context: QueryContext,
    variants: Sequence[Variant],
    trips: Sequence[SampleTrip],
    runs: Sequence[int],
    advance: Callable[[float], None],
) -> tuple[pd.DataFrame, dict[str, Preparation]]:
    """Run every variant on the trips whose numbers are in `runs`, in shuffled batches.

    Only one set of landmarks is held in memory at a time. So the work has a phase for each set,
    and the batches of the other variants are dealt out evenly among those phases.

    Returns:
        The figures of `QueryTiming`, indexed by name and trip, from each trip's quickest run; and
        what each variant's preprocessing cost, by name.
    """
    methods: dict[str, SearchMethod] = {}
    preparations: dict[str, Preparation] = {}
    rng = random.Random(0)

    def prepare(*sharing: Variant) -> list[_Batch]:
        """Prepare once for variants that differ only in their directions."""
        scenario = context.scenario
        method, preparation = sharing[0]._replace(both_ways=None).prepare(scenario)
        for variant in sharing:
            methods[variant.name] = method.in_directions(scenario.network, variant.both_ways)
            preparations[variant.name] = preparation
        return [
            _Batch(variant, runs[start : start + _TRIPS_PER_BATCH])
            for variant in sharing
            for start in range(0, len(runs), _TRIPS_PER_BATCH)
        ]

    def run_shuffled(batches: list[_Batch]) -> list[QueryTiming]:
        rng.shuffle(batches)
        timings = []
        for variant, trip_numbers in batches:
            method = methods[variant.name]
            _warm_up(context, method, trips[0])
            for number in trip_numbers:
                timings.append(_time_query(context, variant, method, number, trips[number]))
            advance(len(trip_numbers))
        return timings

    by_landmarks: dict[tuple[int, str | None], list[Variant]] = {}
    for variant in variants:
        if variant.landmarks:
            by_landmarks.setdefault((variant.landmarks, variant.strategy), []).append(variant)
    others = [batch for variant in variants if not variant.landmarks for batch in prepare(variant)]
    rng.shuffle(others)
    timings = [] if by_landmarks else run_shuffled(others)
    for phase, sharing in enumerate(by_landmarks.values()):
        timings += run_shuffled(prepare(*sharing) + others[phase :: len(by_landmarks)])
        for variant in sharing:
            del methods[variant.name]
    return pd.DataFrame(timings).groupby(["name", "trip"]).min(), preparations


def _warm_up(context: QueryContext, method: SearchMethod, trip: SampleTrip) -> None:
    """A trip of no length loads the kernels, and clears the labels that another variant left."""
    find_route(context, method, [trip.stops[0]] * 2)


def _time_query(
    context: QueryContext, variant: Variant, method: SearchMethod, number: int, trip: SampleTrip
) -> QueryTiming:
    method = variant.method_for_trip(context, method, trip.stops)
    start_s = time.perf_counter()
    try:
        result = variant.at_time(context, trip.stops, find_route(context, method, trip.stops))
    except (SearchAbandonedError, NoRouteError):  # A ban may begin on the way.
        return QueryTiming(variant.name, number)
    query_s = time.perf_counter() - start_s
    measure_by_unit = {"s": result.duration_s, "m": result.distance_m}
    return QueryTiming(
        name=variant.name,
        trip=number,
        query_ms=query_s * 1000,
        search_ms=result.stats.time_s * 1000,
        settled=result.stats.settled,
        cost=result.cost,
        measure=measure_by_unit.get(context.scenario.weights.unit, result.cost),
        is_restricted=float(result.restricted),
        is_exact=float(result.optimal),
    )
