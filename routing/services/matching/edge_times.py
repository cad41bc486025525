"""When a vehicle entered and left each edge, from the times of its fixes."""

import numpy as np

from routing.services.matching.routes import MatchedRoutes, RunningTotals
from routing.support.arrays import Array, rows_of_items


def expected_progress(matched: MatchedRoutes, stretches: Array) -> RunningTotals:
    """The router's durations added up along the routes, or the lengths if it has no durations."""
    if np.isfinite(stretches["duration_s"]).all():
        moving_s = stretches["duration_s"] - stretches["turn_s"]
        return matched.running_totals(moving_s, stretches["turn_s"], matched.weights.sections)
    return matched.running_totals(stretches["length_m"])


def traversal_times_s(matched: MatchedRoutes, stretches: Array) -> tuple[Array, Array]:
    """When each traversal starts, and when it ends.

    The time between two fixes is shared out in proportion to the router's durations. Before a
    route's first fix with a time, and after its last, the times are NaN.
    """
    progress, time_s = expected_progress(matched, stretches), matched.fixes["time_s"]
    fix_route = rows_of_items(matched.first_fix)
    traversal_route = rows_of_items(matched.first_traversal)
    timed = np.flatnonzero(~np.isnan(time_s))
    if not len(timed):
        return np.full(len(traversal_route), np.nan), np.full(len(traversal_route), np.nan)
    # Adding the route's number keeps the start of each route apart from the end of the one before.
    timed_progress = np.maximum.accumulate(progress.at_fix + fix_route)[timed]

    def time_at_s(traversal_progress: Array) -> Array:
        position = traversal_progress + traversal_route
        route_there = np.interp(position, timed_progress, fix_route[timed], left=-1, right=-1)
        interpolated_s = np.interp(position, timed_progress, time_s[timed])
        return np.where(route_there == traversal_route, interpolated_s, np.nan)

    start_s = time_at_s(progress.before_traversal[:-1])
    end_s = time_at_s(progress.before_traversal[1:])
    start_s[matched.first_traversal[:-1]] = time_s[matched.first_fix[:-1]]
    end_s[matched.first_traversal[1:] - 1] = time_s[matched.first_fix[1:] - 1]
    return start_s, end_s
