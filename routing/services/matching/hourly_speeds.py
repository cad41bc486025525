"""Speeds for each hour of the day, from the times of matched traces.

As in `speeds.py`, what is learnt is a factor on the router's durations, in levels that each correct
the one before: all roads, a class of road, a square of the map, a street, and an edge. One hour has
too few traces for that, so each level also draws on the hours around it. It does not draw on the
whole day, since the places that are slow in the rush are seldom slow at night.
"""

from datetime import UTC
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.network.changes.edge_values import SPEED
from routing.network.local_time import map_zone
from routing.network.model import Network
from routing.services.export.edges import edge_table_index, speeds_kph
from routing.services.matching.edge_times import traversal_times_s
from routing.services.matching.routes import MatchedRoutes
from routing.services.matching.speeds import (
    CRAWL_KPH,
    MAX_RATIO_OVER_MEDIAN,
    MIN_FACTOR,
    TOP_KPH,
    Passages,
    road_classes,
    squares,
)
from routing.support.arrays import Array
from routing.support.progress import notice

_ONE_HOUR_ALONE, _WHOLE_DAY = 0.1, np.inf


class _Level(NamedTuple):
    """Groups of edges, each of which gets one correction for each hour."""

    group: Array
    """By edge, the number of its group."""
    prior_s: Array | float
    """By group, so many seconds of travel count as having needed no correction."""
    spread_h: float
    """The standard deviation of the bell curve by which other hours count."""


def learn_hourly_speeds(
    matched: MatchedRoutes, has_dates: bool, is_local_time: bool
) -> pd.DataFrame:
    """See `Match.speeds_kph`. `has_dates` is False if the times are bare seconds.

    Times that name no zone are read as the map's local time, as `depart_at` is.
    """
    passages = Passages.of(matched)
    if not has_dates:
        raise InputError(
            "The traces' times have no dates, so their hours on the map are not known.",
            "Give dates and times.",
        )
    network, edges = matched.network_view.network, passages.edges
    zone, usual_s = map_zone(network) or UTC, matched.weights.duration_s[edges]
    start_s, end_s = traversal_times_s(matched, passages.stretches)
    times = pd.to_datetime((start_s + end_s) / 2, unit="s", utc=True)
    hour = (times if is_local_time else times.tz_convert(zone)).hour
    is_usable = hour.notna() & (passages.due_s > 0) & ~passages.is_ferry[passages.edge_row]
    hours, hour_row = np.unique(hour[is_usable].astype(int), return_inverse=True)
    if not len(hours):
        raise InputError(
            "There are no speeds to learn: no whole edge was driven between two times."
        )

    def sum_by_hour_and_edge(values: Array) -> Array:
        cells = hour_row * len(edges) + passages.edge_row[is_usable]
        sums = np.bincount(cells, values[is_usable], len(hours) * len(edges))
        return sums.reshape(len(hours), -1)

    # No speed changes the delay of a turn, so only the rest of the time is compared.
    taken_s = sum_by_hour_and_edge(passages.elapsed_s - passages.turn_s)
    expected_s = sum_by_hour_and_edge(passages.due_s - passages.turn_s)
    factor = _factors(hours, taken_s, expected_s, _levels(network, edges, usual_s))
    usual_kph = speeds_kph(network.edges.length_m[edges], usual_s).clip(max=SPEED.most)
    learnt_kph = np.where(passages.is_ferry, usual_kph, usual_kph / factor).clip(
        np.minimum(CRAWL_KPH, usual_kph / 2), np.maximum(usual_kph, TOP_KPH)
    )
    columns = {
        "hour": hours.repeat(len(edges)),
        "speed_kph": learnt_kph.ravel(),
        "observations": sum_by_hour_and_edge(is_usable).astype(int).ravel(),
    }
    rows = np.tile(np.arange(len(edges)), len(hours))
    table = pd.DataFrame(columns, edge_table_index(matched.network_view, edges)[rows])
    about_zone = f"Hours are local time in {zone}."
    if is_local_time:
        about_zone += (
            " The traces name no zone, so they are taken to be in that time too. If they are in "
            "UTC, add a column timezone that says so."
        )
    table.attrs["notices"] = [about_zone, *_gap_notices(hours.tolist())]
    for message in table.attrs["notices"]:
        notice(message)
    return table


def _levels(network: Network, edges: Array, usual_s: Array) -> list[_Level]:
    """The figures were chosen by cross-validation on the odd trips of `benchmarks/taxis.py`."""
    all_roads, each_edge = np.zeros(len(edges), int), np.arange(len(edges))
    way, street_key = network.edges.way[edges >> 1], network.edges.street_key[edges >> 1]
    # A way without a name counts as a street of its own.
    street = pd.factorize(street_key.astype(np.int64) << 32 | np.where(street_key, 0, way))[0]
    large_square, small_square, _ = squares(network, edges)
    traversal_s = np.maximum(usual_s, 1)
    return [
        _Level(all_roads, 10, _WHOLE_DAY),
        _Level(all_roads, 60, 1),
        _Level(all_roads, 2000, _ONE_HOUR_ALONE),
        _Level(road_classes(network, edges), 4000, 1.5),
        _Level(large_square, 2000, 1.5),
        _Level(small_square, 1200, 1.5),
        _Level(street, 600, 1.5),
        _Level(each_edge, 4 * traversal_s, 1.5),
        _Level(each_edge, 20 * traversal_s, _ONE_HOUR_ALONE),
    ]


def _factors(hours: Array, taken_s: Array, expected_s: Array, levels: list[_Level]) -> Array:
    """By hour and edge, as the sums of seconds are, how many times its usual duration it takes."""
    factor, apart_h = np.ones(taken_s.shape), np.abs(hours[:, None] - hours)
    apart_h = np.minimum(apart_h, 24 - apart_h)
    for group, prior_s, spread_h in levels:
        closeness = np.exp(-0.5 * (apart_h / spread_h) ** 2)
        group_taken_s, group_expected_s = (
            closeness @ np.array([np.bincount(group, row) for row in seconds]) + prior_s
            for seconds in (taken_s, expected_s * factor)
        )
        factor *= (group_taken_s / group_expected_s).clip(MIN_FACTOR)[:, group]
    # An edge would need an absurd speed to make up for a turn that vehicles took more quickly.
    median = np.median(factor, axis=1, keepdims=True).clip(MIN_FACTOR, 1)
    return np.asarray(np.maximum(factor, median / MAX_RATIO_OVER_MEDIAN))


def _gap_notices(driven_hours: list[int]) -> list[str]:
    spans = [
        list(hours)
        for is_driven, hours in groupby(range(24), driven_hours.__contains__)
        if not is_driven
    ]
    if not spans:
        return []
    texts = (f"{hours[0]:02}:00 to {hours[-1] + 1:02}:00" for hours in spans)
    return [f"Nobody drove in these hours, which keep the usual speeds: {', '.join(texts)}."]
