"""How many opportunities each origin has within some times."""

import math
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, one_of
from routing.services.accessibility.place_weights import read_place_weights
from routing.services.accessibility.reducer import DECAYS, OpportunitySums
from routing.services.accessibility.result import Accessibility, SumColumn
from routing.services.mapped_points import MappedPoints
from routing.services.time_limits import checked_minutes
from routing.snapping.snapped_points import SnappedPoints, rows_of_both, snap_both
from routing.support.arguments import is_number
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.trips.many_to_many.driver import many_to_many


def accessibility(
    context: QueryContext,
    origins: Any,
    places: Any,
    weights: Any,
    minutes: Any,
    decay: str,
    half_life_minutes: float | None,
    executor: ThreadExecutor,
) -> Accessibility:
    limits_minutes, decay = checked_minutes(minutes), one_of("decay", decay, DECAYS)
    limits_s = 60 * np.array(limits_minutes)
    rates_per_s = _decay_rates_per_s(decay, limits_s, half_life_minutes)
    rows = rows_of_both(origins, places)
    weight_table = read_place_weights(places, len(rows[1]), weights)
    if not len(rows[1]):  # Zeros would pass for an answer.
        raise InputError("There are no places.", "Give at least one.")
    context.scenario.require_durations()
    context = context._replace(scenario=context.scenario.for_questions_about_time)

    origin_points, place_points = snap_both(context, origins, places, rows)
    if weights is None:
        place_points = place_points.counted_once(places, "weights")
    _report_places_off_network(place_points)

    reducer = OpportunitySums(weight_table.to_numpy().T, limits_s, decay, rates_per_s)
    sums = np.zeros((len(weight_table.columns), len(limits_s), len(origin_points)))
    for batch in many_to_many(context, origin_points, place_points, reducer, executor):
        for points, block_sums in batch.values:
            sums[:, :, points] += block_sums

    columns = _sum_columns(list(weight_table.columns), limits_minutes, decay)
    return Accessibility.of(
        columns,
        sums.reshape(len(columns), len(origin_points)),
        MappedPoints.of(origin_points, origins),
        place_points,
    )


def _decay_rates_per_s(decay: str, limits_s: Array, half_life_minutes: float | None) -> Array:
    """For each limit, the r of 1 - r t or of exp(-r t)."""
    if half_life_minutes is None:
        return np.zeros(len(limits_s)) if decay == "step" else np.asarray(1 / limits_s)
    if decay != "exponential" or not (is_number(half_life_minutes) and half_life_minutes > 0):
        raise InputError("half_life_minutes must be above 0, and goes with decay='exponential'.")
    return np.full(len(limits_s), math.log(2) / (60 * half_life_minutes))


def _report_places_off_network(places: SnappedPoints) -> None:
    """The result has no row that could tell of them."""
    if not places.errors:
        return
    first = places.errors[min(places.errors)]
    if len(places.errors) == len(places):  # Zeros would pass for an answer.
        cause = f"None of the places is on the network. The first: {first.cause}"
        raise type(first)(cause, first.hint)
    notice(
        f"Places that are not on the network, and count for nobody: {len(places.errors):,} of "
        f"{len(places):,}. The first: {first}"
    )


def _sum_columns(
    weight_names: list[Any], limits_minutes: list[float], decay: str
) -> list[SumColumn]:
    limits = [int(limit) if limit.is_integer() else limit for limit in limits_minutes]
    with_decay = "" if decay == "step" else f", with {decay} decay"
    return [
        SumColumn(
            label=limit if len(weight_names) == 1 else f"{name}_{limit}",
            title=f"{name[:1].upper()}{name[1:]} within {limit} min{with_decay}",
            unit=name,
        )
        for name in map(str, weight_names)
        for limit in limits
    ]
