"""From a user's locations and limits to an `Isochrone`."""

from functools import partial
from typing import Any

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor, ranges
from routing.errors import InputError, NoRouteError, RoutingError, one_of
from routing.network.model import require_coordinates
from routing.place import Waypoint
from routing.search.graph import BACKWARD, FORWARD
from routing.services.assumptions import LazyNotices
from routing.services.isochrone.assumptions import assumptions
from routing.services.isochrone.limits import IsochroneLimits
from routing.services.isochrone.near_bans import reach_with_bans
from routing.services.isochrone.result import Isochrone, failures_by_name
from routing.snapping.closures import is_on_closed_road
from routing.snapping.snapped_points import SnappedPoints
from routing.snapping.waypoints import label, waypoint
from routing.support.arrays import Array
from routing.support.progress import progress
from routing.trips.ban_changes import BanChanges

_DIRECTIONS = {"from": FORWARD, "to": BACKWARD}
_ORIGINS_PER_BLOCK = 8


def isochrone(
    context: QueryContext,
    locations: Any,
    limits: IsochroneLimits,
    from_or_to: str,
    is_for_each: bool,
    executor: ThreadExecutor,
) -> Isochrone:
    direction = _DIRECTIONS[one_of("direction", from_or_to, _DIRECTIONS)]
    context = context._replace(scenario=limits.scenario_for(context.scenario))
    require_coordinates(context.scenario.network)

    points = SnappedPoints.of(context, locations)
    snaps, failures = _snaps_and_failures(context, points, direction)
    usable = [point for point in range(len(points)) if point not in failures]
    if not usable:
        raise failures.get(0) or InputError("There are no locations.", "Give at least one.")
    snaps, names = snaps.take(usable), range(len(points)) if points.ids is None else points.ids

    areas_by_origin = None
    if is_for_each:
        areas = _areas_of_each(context, direction, snaps, limits.costs, executor)
        areas_by_origin = list(zip((names[point] for point in usable), areas, strict=True))
    origins: list[Waypoint] = [
        waypoint(points.network_view, points.location(point), snap)
        for point, snap in zip(usable, snaps, strict=True)
    ]
    reach = reach_with_bans(context, direction, snaps, limits.costs)
    return Isochrone(
        points.network_view,
        reach,
        limits,
        origins,
        failures_by_name(failures, names),
        areas_by_origin,
        points.column_notices,
        LazyNotices(partial(assumptions, context, snaps, reach, limits.costs[-1])),
        context.scenario,
    )


def _snaps_and_failures(
    context: QueryContext, points: SnappedPoints, direction: int
) -> tuple[Array, dict[int, RoutingError]]:
    """Each point's snap, as for a trip to or from the main network, and why some are no use."""
    snaps = points.snaps.take(points.snaps_for_main_network(direction))
    failures, scenario = dict(points.errors), context.scenario
    is_shut_in = is_on_closed_road(scenario.network, scenario.weights, snaps, direction)
    for point in np.flatnonzero(is_shut_in).tolist():
        name = label(points.location(point))
        failures[point] = NoRouteError(
            f"Nothing can be reached: {name} lies on a road that is closed."
        )
    return snaps, failures


def _areas_of_each(
    context: QueryContext,
    direction: int,
    snaps: Array,
    limits: list[float],
    executor: ThreadExecutor,
) -> list[list[Any]]:
    """For each snap, a shapely area for each limit."""
    # What changes on the way is not sent to a cluster.
    if context.steady_s < limits[-1] or BanChanges.beginning(context):
        executor = ThreadExecutor()
    blocks = (
        (direction, snaps[rows.start : rows.stop], limits)
        for rows in ranges(len(snaps), _ORIGINS_PER_BLOCK)
    )
    areas = []
    with progress("Drawing areas", len(snaps)) as advance:
        for block_areas in executor.map(_block_areas, context, blocks):
            areas += block_areas
            advance(len(block_areas))
    return areas


def _block_areas(
    context: QueryContext, direction: int, snaps: Array, limits: list[float]
) -> list[list[Any]]:
    return [
        reach_with_bans(context, direction, snaps[row : row + 1], limits).areas(
            context.scenario, limits
        )
        for row in range(len(snaps))
    ]
