"""How many opportunities each origin has within some times."""

from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.errors import InputError, one_of
from routing.maps.nouns import Noun, capitalized
from routing.search.graph import BACKWARD, FORWARD
from routing.services.accessibility import notices
from routing.services.accessibility.catchments import Catchments
from routing.services.accessibility.decay import read_decay
from routing.services.accessibility.place_weights import read_place_weights, read_population
from routing.services.accessibility.result import WITH_COMPETITION, Accessibility, SumColumn
from routing.services.assumptions import LazyNotices
from routing.services.mapped_points import MappedPoints
from routing.services.matrix.service import MAX_CELLS
from routing.services.time_limits import checked_minutes
from routing.snapping.snapped_points import rows_of_both, snap_both
from routing.support.arguments import checked_flag

_DIRECTIONS = {"from": FORWARD, "to": BACKWARD}


def accessibility(
    context: QueryContext,
    origins: Any,
    places: Any,
    weights: Any,
    minutes: Any,
    executor: ThreadExecutor,
    *,
    population: Any,
    competition: bool,
    from_or_to: str,
    decay: Any,
    **decay_parameters: float | None,
) -> Accessibility:
    limits_minutes = checked_minutes(minutes)
    limits_s = 60 * np.array(limits_minutes)
    decay = read_decay(decay, limits_s, **decay_parameters)
    direction = _DIRECTIONS[one_of("direction", from_or_to, _DIRECTIONS)]
    competition = checked_flag("competition", competition)
    rows = rows_of_both(origins, places)
    place_weights = read_place_weights(places, len(rows[1]), weights)
    residents = read_population(origins, len(rows[0]), population)
    if not len(rows[1]):  # Zeros would pass for an answer.
        raise InputError("There are no places.", "Give at least one.")
    column_count = len(place_weights.names) * len(limits_s)
    _require_size(len(rows[0]), "origins", column_count)
    if competition:
        _require_size(len(rows[1]), "places", column_count)
    context.scenario.require_durations()
    context = context._replace(scenario=context.scenario.for_questions_about_time)

    origin_points, place_points = snap_both(context, origins, places, rows)
    if weights is None:
        place_points = place_points.counted_once(places, "weights")
    if residents is None and competition:
        origin_points = origin_points.counted_once(origins, "population")
    notices.report_places_off_network(place_points)

    catchments = Catchments(
        context, origin_points, place_points, direction, limits_s, decay, executor
    )
    amounts, left_out = place_weights.numbers[:, None], []
    if competition:
        people = np.ones(len(origin_points)) if residents is None else residents.counts
        sums, demand = catchments.sums_with_competition(amounts, people)
        left_out = notices.competition_notices(catchments, people, demand)
    else:
        sums = catchments.sums(amounts)

    mapped_origins = MappedPoints.of(origin_points, origins, "origin", residents)
    mapped_places = MappedPoints.of(place_points, places, "place")
    units = {name: name for name in place_weights.names}
    if weights is None:
        units["places"] = mapped_places.noun.many
    competitor = (residents or mapped_origins).noun if competition else None
    return Accessibility.of(
        _sum_columns(units, limits_minutes, catchments, competitor),
        sums.reshape(column_count, len(origin_points)),
        mapped_origins,
        mapped_places,
        direction,
        LazyNotices(lambda: left_out + notices.assumptions(catchments, amounts, competition)),
    )


def _require_size(point_count: int, role: str, column_count: int) -> None:
    if point_count * column_count > MAX_CELLS:
        raise InputError(
            f"{point_count:,} {role} times {column_count:,} sums are over the limit of "
            f"{MAX_CELLS:,} figures.",
            "Give fewer weights or time limits at once.",
        )


def _sum_columns(
    units: dict[str, str],
    limits_minutes: list[float],
    catchments: Catchments,
    competitor: Noun | None,
) -> list[SumColumn]:
    """`units` has, by the name of each weight, what a legend calls it."""
    limits = [int(limit) if limit.is_integer() else limit for limit in limits_minutes]
    per_head = f" per {competitor.one}" if competitor else ""
    remarks = "" if catchments.direction == FORWARD else ", travelling to each origin"
    if catchments.decay.name != "step":
        remarks += f", with {catchments.decay.name.replace('gaussian', 'Gaussian')} decay"
    if competitor:
        remarks += " (2SFCA)"
    settings = (
        "from the origins" if catchments.direction == FORWARD else "to the origins",
        WITH_COMPETITION if competitor else "without competition",
    )
    return [
        SumColumn(
            label=limit if len(units) == 1 else f"{name}_{limit}",
            title=f"{capitalized(unit)}{per_head} within {limit} min{remarks}",
            unit=unit + per_head,
            full_label=f"{name}_{limit}",
            settings=(*settings, catchments.decay.description(position)),
        )
        for name, unit in units.items()
        for position, limit in enumerate(limits)
    ]
