"""Where the stops of a tour meet the road, and what it takes to travel between them.

A matrix moves a point off a cut-off road only for the trips that need that. But a vehicle must
leave a stop from where it arrived, so here each stop has one place for all its trips. Once the
order is known, `driving.py` takes back the moves that it does not need.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.place import Place
from routing.services.timed_rule_check import all_trips
from routing.services.tours.problem import TourProblem
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, TARGET_MOVED


class TourStops(NamedTuple):
    """The stops on the road. The matrices have a last row and column of 0 for the dummy stop."""

    points: SnappedPoints
    snaps: Array
    """The one SNAP record of each stop."""
    cost: Array
    """The cost from each stop to each other, which is infinite if there is no route."""
    duration_s: Array
    """Likewise, the duration."""

    def label(self, stop: int) -> str:
        """What messages call a stop."""
        return label(self.points.location(stop))


def snap_stops(context: QueryContext, rows: Any, problem: TourProblem) -> TourStops:
    """Snap the locations in `rows`, and make the matrices between them.

    All trips follow the rules at the departure, since it is not yet known when each will be made.
    """
    context = context._replace(departure=None)
    points = SnappedPoints.of(context, None, rows)
    if problem.names:
        points = replace(points, locations=_named_locations(points, problem.names))
    cells, snaps = all_trips(context, points, points), points.snaps[: len(points)]

    has_moved_end = (cells.flags & (ORIGIN_MOVED | TARGET_MOVED)) > 0
    if has_moved_end.any():
        # Nothing need lead to the start of a one-way tour, or away from its end.
        stop, is_round_trip = np.arange(len(points)), problem.start == problem.end
        is_entered = (stop != problem.start) | is_round_trip
        is_left = (stop != problem.end) | is_round_trip
        if has_moved_end[np.ix_(is_left, is_entered)].any():
            cannot_enter = is_entered & ((snaps["cut_off"] & NO_WAY_IN) != 0)
            cannot_leave = is_left & ((snaps["cut_off"] & NO_WAY_OUT) != 0)
            snaps = points.snaps[np.where(cannot_enter | cannot_leave, points.moved_snap, stop)]
        placed = replace(points, snaps=snaps, moved_snap=stop)
        cells = all_trips(context, placed, placed)

    trip_cost, _, trip_duration_s = cells.figures
    has_no_route = np.isnan(trip_cost)
    cost, duration_s = np.zeros((2, len(points) + 1, len(points) + 1))
    cost[:-1, :-1] = np.where(has_no_route, np.inf, trip_cost)
    duration_s[:-1, :-1] = np.where(has_no_route, np.inf, trip_duration_s)
    return TourStops(points, snaps, cost, duration_s)


def _named_locations(points: SnappedPoints, names: dict[int, str]) -> list[ResolvedLocation]:
    """With the user's names for them, which maps, GPX files and directions then show."""
    locations = [points.location(stop) for stop in range(len(points))]
    for stop in names.keys() - points.errors.keys():
        location = locations[stop]
        if isinstance(location, Place) and location.label != names[stop]:
            locations[stop] = replace(location, label=f"{names[stop]}, {label(location)}")
        elif type(location) is tuple:
            locations[stop] = Place(*location, names[stop], "coordinates")
    return locations
