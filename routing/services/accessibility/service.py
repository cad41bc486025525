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
from routing.services.assumptions import RIM, LazyNotices, rim_points, speed_notices
from routing.services.mapped_points import MappedPoints
from routing.services.time_limits import checked_minutes
from routing.services.timed_rule_check import TimedRuleCheck, max_cost_within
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
    sum_shape = len(weight_table.columns), len(limits_s)
    sums = _sums(context, origin_points, place_points, reducer, sum_shape, executor)

    def figures_of(rules: QueryContext, some_origins: SnappedPoints) -> Array:
        again = _sums(rules, some_origins, place_points, reducer, sum_shape, ThreadExecutor())
        return -again.reshape(-1, len(some_origins)).T

    def assumptions() -> list[str]:
        max_cost = max_cost_within(context, limits_s[-1])
        check = TimedRuleCheck(context, origin_points, place_points, figures_of, max_cost)
        return [
            *_rim_notices(context, origin_points, limits_s),
            *check.notices(limits_s[-1]),
            *speed_notices(origin_points.network_view),
        ]

    columns = _sum_columns(list(weight_table.columns), limits_minutes, decay)
    return Accessibility.of(
        columns,
        sums.reshape(len(columns), len(origin_points)),
        MappedPoints.of(origin_points, origins),
        place_points,
        LazyNotices(assumptions),
    )


def _sums(
    context: QueryContext,
    origins: SnappedPoints,
    places: SnappedPoints,
    reducer: OpportunitySums,
    sum_shape: tuple[int, int],
    executor: ThreadExecutor,
) -> Array:
    """By kind of weight, by limit and by origin. `sum_shape` has the numbers of the first two."""
    sums = np.zeros((*sum_shape, len(origins)))
    for batch in many_to_many(context, origins, places, reducer, executor):
        for points, block_sums in batch.values:
            sums[:, :, points] += block_sums
    return sums


def _rim_notices(context: QueryContext, origins: SnappedPoints, limits_s: Array) -> list[str]:
    """A notice if some origins reach the rim in time, and so may have places beyond it."""
    rim = rim_points(context)
    if rim is None:
        return []
    reducer = OpportunitySums(np.ones((1, len(rim))), limits_s, "step", np.zeros(len(limits_s)))
    (reached,) = _sums(context, origins, rim, reducer, (1, len(limits_s)), ThreadExecutor())
    counts = [
        f"{count:,} of {len(origins):,} within {limit_s / 60:g} min"
        for count, limit_s in zip(np.count_nonzero(reached, axis=1), limits_s, strict=True)
        if count
    ]
    if not counts:
        return []
    return [
        f"Origins that reach {RIM}: {', '.join(counts)}. Their sums lack whatever lies beyond it."
    ]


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
