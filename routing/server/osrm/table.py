"""OSRM's table service, as a call to `Router.matrix`."""

import numpy as np

from routing.errors import RoutingError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm.coordinates import RequestCoordinates
from routing.server.osrm.query import OsrmQuery
from routing.server.replies import Json
from routing.support import sphere
from routing.support.arrays import Array


def table(router: Router, query: OsrmQuery) -> Json:
    coordinates = RequestCoordinates(router, query)
    origins = coordinates.take(query.sources)
    is_square = query.destinations == query.sources
    matrix = router.matrix(
        origins,
        origins if is_square else coordinates.take(query.destinations),
        max_snap_m=coordinates.max_snap_m,
        connectors=False,
    )
    sources = coordinates.table_ends(query.sources, matrix.origin)
    destinations = coordinates.table_ends(query.destinations, matrix.target)
    source_is_off_road = np.array([isinstance(end, RoutingError) for end in sources])
    destination_is_off_road = np.array([isinstance(end, RoutingError) for end in destinations])
    if source_is_off_road.all() and destination_is_off_road.all():
        coordinates.require_roads()  # Most likely, lon and lat are swapped.
    for figures in (matrix.cost, matrix.distance_m, matrix.duration_s):
        figures[source_is_off_road] = figures[:, destination_is_off_road] = np.nan

    reply: Json = {"code": "Ok"}
    if not query.skip_waypoints:
        describe = coordinates.waypoint_object
        reply["sources"] = list(map(describe, query.sources, sources))
        reply["destinations"] = list(map(describe, query.destinations, destinations))
    restricted_cells = np.argwhere(matrix.restricted)
    if len(restricted_cells):
        reply["restricted_cells"] = np.ascontiguousarray(restricted_cells)

    distance_m, duration_s = matrix.distance_m, matrix.duration_s
    with np.errstate(over="ignore"):  # An absurd speed or factor gives null.
        if query.fallback_speed:  # Cells without a route get the straight line, at that speed.
            points = np.array(query.points)
            starts, ends = points[query.sources], points[query.destinations]
            if query.fallback_coordinate == "snapped":
                starts, ends = _snapped(sources, starts), _snapped(destinations, ends)
            rows, columns = cells = np.nonzero(np.isnan(matrix.cost))
            distance_m[cells] = sphere.distance_m(starts[rows], ends[columns])
            duration_s[cells] = distance_m[cells] / query.fallback_speed
            reply["fallback_speed_cells"] = np.column_stack(cells)
        if "duration" in query.annotations:
            reply["durations"] = (duration_s * query.scale_factor).round(1)
    if "distance" in query.annotations:
        reply["distances"] = distance_m.round(1)
    return reply


def _snapped(ends: list[Waypoint | RoutingError], requested: Array) -> Array:
    """Rows of lat, lon: where each end meets the road, or its `requested` point if it does not."""
    pairs = zip(ends, requested.tolist(), strict=True)
    return np.array(
        [(end.lat, end.lon) if isinstance(end, Waypoint) else point for end, point in pairs]
    )
