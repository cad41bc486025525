"""When a vehicle entered and left each edge, from the times of its fixes."""

import numpy as np

from routing.services.matching.journeys import Journeys
from routing.support.arrays import Array, rows_of_items


def usual_progress(journeys: Journeys, stretches: Array) -> tuple[Array, Array]:
    """`Journeys.progress` in the router's seconds, or in metres if it knows no durations."""
    if np.isfinite(stretches["duration_s"]).all():
        return journeys.progress(stretches["duration_s"] - stretches["turn_s"], stretches["turn_s"])
    return journeys.progress(stretches["length_m"])


def passage_times_s(journeys: Journeys, stretches: Array) -> tuple[Array, Array]:
    """When each passage starts and ends. NaN before a route's first time and after its last.

    The time between two fixes is shared out as the router's durations are.
    """
    before, at_fix = usual_progress(journeys, stretches)
    time_s, fix_route = journeys.fixes["time_s"], rows_of_items(journeys.first_fix)
    timed, route = np.flatnonzero(~np.isnan(time_s)), rows_of_items(journeys.first_passage)
    if not len(timed):
        return np.full(len(route), np.nan), np.full(len(route), np.nan)
    # Each route is moved on by one, or its start would be the end of the one before.
    known = np.maximum.accumulate(at_fix + fix_route)[timed]
    times_s = []
    for wanted in (before[:-1] + route, before[1:] + route):
        is_within = np.interp(wanted, known, fix_route[timed], -1, -1) == route
        times_s.append(np.where(is_within, np.interp(wanted, known, time_s[timed]), np.nan))
    times_s[0][journeys.first_passage[:-1]] = time_s[journeys.first_fix[:-1]]
    times_s[1][journeys.first_passage[1:] - 1] = time_s[journeys.first_fix[1:] - 1]
    return times_s[0], times_s[1]
