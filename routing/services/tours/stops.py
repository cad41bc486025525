"""Where the stops of a tour meet the road, and what it takes to travel between them.

A matrix moves a point off a cut-off road only for the trips that need that. But a vehicle must
leave a stop from where it arrived, so here each stop has one place for all its trips. Once the
order is known, `driving.py` takes back the moves that it does not need.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from routing.engine.context import QueryContext
from routing.network.local_time import TripTime
from routing.network.model import NO_WAY_IN, NO_WAY_OUT
from routing.place import Place
from routing.services.timed_rule_check import all_trips
from routing.services.tours.problem import TourProblem
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import ResolvedLocation, label
from routing.support.arrays import Array
from routing.trips.many_to_many.all_trips import ORIGIN_MOVED, TARGET_MOVED, Cells


class TourStops(NamedTuple):
    """The stops and depots on the road. The matrices end with zeros for the dummy stop."""

    points: SnappedPoints
    snaps: Array
    """The one SNAP record of each stop."""
    cost: Array
    """The cost from each stop to each other, or infinity. The two below are of those routes."""
    duration_s: Array
    distance_m: Array

    def label(self, stop: int) -> str:
        """What messages call a stop."""
        return label(self.points.location(stop))


def locate_stops(context: QueryContext, rows: Any, problem: TourProblem) -> TourStops:
    """Snap the stops in `rows` and the depots, and make the matrices between them.

    All trips follow the rules at the start of the first shift, since it is not yet known when each
    will be made.
    """
    if problem.departure:
        context = context_after(context, problem.departure, problem.first_shift_s)
        context = context._replace(departure=None)
    if problem.depots:
        stop_rows = map(tuple, rows.tolist()) if isinstance(rows, np.ndarray) else rows
        rows = [*stop_rows, *problem.depots]
    points = SnappedPoints.of(context, None, rows)
    if problem.names:
        points = replace(points, locations=_named_locations(points, problem.names))
    cells, snaps = all_trips(context, points, points), points.snaps[: len(points)]

    has_moved_end = (cells.flags & (ORIGIN_MOVED | TARGET_MOVED)) > 0
    if has_moved_end.any():
        # Nothing need lead to the start of a one-way tour, or away from its end.
        stop = np.arange(len(points))
        is_start = np.isin(stop, [vehicle.start for vehicle in problem.vehicles])
        is_end = np.isin(stop, [vehicle.end for vehicle in problem.vehicles])
        is_entered, is_left = ~is_start | is_end, ~is_end | is_start
        if has_moved_end[np.ix_(is_left, is_entered)].any():
            cannot_enter = is_entered & ((snaps["cut_off"] & NO_WAY_IN) != 0)
            cannot_leave = is_left & ((snaps["cut_off"] & NO_WAY_OUT) != 0)
            snaps = points.snaps[np.where(cannot_enter | cannot_leave, points.moved_snap, stop)]
        placed = replace(points, snaps=snaps, moved_snap=stop)
        cells = all_trips(context, placed, placed)

    return TourStops(points, snaps, *_matrices(cells))


def matrices_between(context: QueryContext, points: SnappedPoints) -> tuple[Array, Array, Array]:
    """The cost, duration and distance, as in `TourStops`."""
    return _matrices(all_trips(context, points, points))


def _matrices(cells: Cells) -> tuple[Array, Array, Array]:
    has_no_route = np.isnan(cells.figures[0])
    cost, distance_m, duration_s = (
        np.pad(np.where(has_no_route, np.inf, figure).astype(float), (0, 1))
        for figure in cells.figures
    )
    return cost, duration_s, distance_m


def context_after(context: QueryContext, departure: TripTime, time_s: float) -> QueryContext:
    """The context of a trip that starts this long after a tour's departure."""
    return context.at(departure.later(time_s))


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
