"""Timing every entrant on every trip, in an order that favours none."""

import math
import random
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from routing.compare.entrants import Entrant
from routing.compare.trips import Trip
from routing.engine.context import QueryContext
from routing.engine.methods import SearchMethod
from routing.engine.preprocessing import Preparation
from routing.errors import SearchAbandonedError
from routing.services.route.service import find_route

# An entrant keeps the processor for a few trips, as it would in use. Changing after every trip
# would charge the fast searches for refilling the caches that a slow one has just emptied.
_TRIPS_PER_TURN = 10


class Sample(NamedTuple):
    """One query. If the search gave up, the figures are missing."""

    name: str
    trip: int
    query_ms: float = math.nan
    search_ms: float = math.nan
    settled: float = math.nan
    cost: float = math.nan
    figure: float = math.nan
    """The duration or the length, if that is the metric, and otherwise the cost."""
    restricted: float = math.nan
    is_exact: float = math.nan


class Timings(NamedTuple):
    samples: pd.DataFrame
    """By name and trip: the figures of `Sample`, from the best run."""
    preparations: dict[str, Preparation]


def time_entrants(
    context: QueryContext,
    entrants: Sequence[Entrant],
    trips: Sequence[Trip],
    runs: Sequence[int],
    advance: Callable[[float], None],
) -> Timings:
    """`runs` indexes `trips`. A trip that it names several times keeps its best time.

    Only one set of landmarks is held at a time. So each ALT variant has a heat of its own, and
    the turns of the other entrants are dealt over those heats.
    """
    methods: dict[str, SearchMethod] = {}
    preparations: dict[str, Preparation] = {}
    batches = [runs[at : at + _TRIPS_PER_TURN] for at in range(0, len(runs), _TRIPS_PER_TURN)]
    rng, by_name = random.Random(0), {entrant.name: entrant for entrant in entrants}

    def enter(group: Sequence[Entrant]) -> list[tuple[str, Sequence[int]]]:
        for entrant in group:
            methods[entrant.name], preparations[entrant.name] = entrant.prepare(context.scenario)
        return [(entrant.name, batch) for entrant in group for batch in batches]

    others = enter([entrant for entrant in entrants if not entrant.landmarks])
    rng.shuffle(others)
    heats = [[entrant] for entrant in entrants if entrant.landmarks] or [[]]
    samples = []
    for number, heat in enumerate(heats):
        turns = enter(heat) + others[number :: len(heats)]
        rng.shuffle(turns)
        for name, batch in turns:
            _warm_up(context, methods[name], trips[0])
            samples += [_time(context, by_name[name], methods[name], at, trips[at]) for at in batch]
            advance(len(batch))
        for entrant in heat:
            del methods[entrant.name]
    return Timings(pd.DataFrame(samples).groupby(["name", "trip"]).min(), preparations)


def _warm_up(context: QueryContext, method: SearchMethod, trip: Trip) -> None:
    """A trip of no length loads the kernels, and clears the labels that another entrant left."""
    find_route(context, method, [trip.stops[0]] * 2)


def _time(
    context: QueryContext, entrant: Entrant, method: SearchMethod, number: int, trip: Trip
) -> Sample:
    name, method = entrant.name, entrant.aimed(context, method, trip.stops)
    start_s = time.perf_counter()
    try:
        found = find_route(context, method, trip.stops)
    except SearchAbandonedError:
        return Sample(name, number)
    query_s = time.perf_counter() - start_s
    stats = found.stats
    figure = {"s": found.duration_s, "m": found.distance_m}.get(
        context.scenario.weights.unit, found.cost
    )
    return Sample(
        name,
        number,
        query_s * 1000,
        stats.time_s * 1000,
        stats.settled,
        found.cost,
        figure,
        float(found.restricted),
        float(found.optimal),
    )
