"""Speeds for each hour of the day, from the times of matched traces.

One hour has too few traces to learn every edge from. So the speeds of all hours together come
first, and each hour corrects them: for all roads, then in squares of the map, and last by edge.
"""

from datetime import UTC
from itertools import groupby

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.network.local_time import map_zone
from routing.profiles.road_flags import FERRY
from routing.search.graph import INFINITY
from routing.services.matching.edge_times import traversal_times_s
from routing.services.matching.routes import MatchedRoutes
from routing.services.matching.speeds import TOP_KPH, elapsed_and_due_s, learn_speeds, squares
from routing.support.arrays import Array
from routing.support.progress import notice

# A prior counts as this many seconds of travel that took just as long as in all hours together.
_HOUR_PRIOR_S, _SQUARE_PRIOR_S = 60, 600
_EDGE_PRIOR_TRAVERSALS = 4
_LEAST_FACTOR, _GREATEST_FACTOR = 1 / 3, 5


def learn_hourly_speeds(matched: MatchedRoutes, has_dates: bool) -> pd.DataFrame:
    """See `Match.speeds_kph`. The times `has_dates` unless they are bare seconds."""
    all_day = learn_speeds(matched)
    if not has_dates:
        raise InputError(
            "The traces' times have no dates, so their hours on the map are not known.",
            "Give dates and times.",
        )
    network, weights = matched.network_view.network, matched.weights
    edges, zone = np.flatnonzero(weights.edge < INFINITY), map_zone(network) or UTC
    all_day_kph, usual_s = all_day.to_numpy(), weights.duration_s[edges]
    all_day_s = 3.6 * network.edges.length_m[edges] / all_day_kph
    is_ferry = network.edges.flags[edges >> 1] & FERRY > 0

    stretches = matched.stretches(matched.traversals)
    row = edges.searchsorted(stretches["edge"])
    elapsed_s, due_s = elapsed_and_due_s(matched, stretches)
    # No speed changes the delay of a turn, so only the rest of the time is compared.
    turn_s = due_s * stretches["turn_s"] / np.maximum(stretches["duration_s"], 1e-9)
    taken_s = elapsed_s - turn_s
    expected_s = (due_s - turn_s) * all_day_s[row] / np.maximum(usual_s[row], 1e-9)
    start_s, end_s = traversal_times_s(matched, stretches)
    times = pd.to_datetime((start_s + end_s) / 2, unit="s", utc=True).tz_convert(zone)
    hour = np.where((due_s > 0) & ~is_ferry[row], times.hour, np.nan)

    levels = [
        (np.zeros(len(edges), int), _HOUR_PRIOR_S),
        *((square, _SQUARE_PRIOR_S) for square in squares(network, edges)[:-1]),
        (np.arange(len(edges)), _EDGE_PRIOR_TRAVERSALS * np.maximum(all_day_s, 1)),
    ]
    tables, driven_hours = [], np.unique(hour[~np.isnan(hour)]).astype(int).tolist()
    for each in driven_hours:
        is_then = hour == each
        taken, expected = (
            np.bincount(row[is_then], seconds[is_then], len(edges))
            for seconds in (taken_s, expected_s)
        )
        factor = np.where(is_ferry, 1, _factors(taken, expected, levels))
        speeds_kph = np.minimum(all_day_kph / factor, np.maximum(all_day_kph, TOP_KPH))
        observations = np.bincount(row[is_then], minlength=len(edges))
        columns = {"hour": each, "speed_kph": speeds_kph, "observations": observations}
        tables.append(pd.DataFrame(columns, all_day.index))
    if not tables:
        raise InputError(
            "There are no speeds to learn: no whole edge was driven between two times."
        )
    table = pd.concat(tables)
    table.attrs["notices"] = [f"Hours are local time in {zone}.", *_gap_notices(driven_hours)]
    for message in table.attrs["notices"]:
        notice(message)
    return table


def _factors(taken_s: Array, expected_s: Array, levels: list[tuple[Array, Array | int]]) -> Array:
    """By edge, its factor once each level, of groups with a prior, has corrected the one before."""
    factor = np.ones(len(taken_s))
    for group, prior_s in levels:
        group_taken_s = np.bincount(group, taken_s) + prior_s
        factor *= (group_taken_s / (np.bincount(group, expected_s * factor) + prior_s))[group]
        factor = factor.clip(_LEAST_FACTOR, _GREATEST_FACTOR)
    return factor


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
