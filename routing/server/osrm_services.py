"""OSRM's route, table and nearest services, as calls to `Router`."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from routing import sphere
from routing.arrays import Array
from routing.errors import RoutingError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm_match import match
from routing.server.osrm_query import Query
from routing.server.osrm_route import location, route_object
from routing.server.replies import Json, RefusalError


def route(router: Router, query: Query) -> Json:
    points = query.points
    if query.continue_straight and len(points) > 2 and not router.network.about.is_vehicle:
        raise RefusalError(
            "NotImplemented", f"The {router.profile} profile does not support continue_straight."
        )
    found = router.route(
        points[0],
        points[-1],
        via=tuple(points[1:-1]),
        turn_at_via=query.continue_straight is False,
        max_snap_m=_widest_radius_m(router, query),
        connectors=False,
    )
    reply: Json = {"code": "Ok"}
    _add_waypoints(reply, "waypoints", router, query, enumerate(found.waypoints))
    reply["routes"] = [route_object(found, query)]
    if notices := found.notices:
        reply["routes"][0]["notices"] = notices
    return reply


def table(router: Router, query: Query) -> Json:
    points = np.array(query.points)
    origins = points[query.sources]
    targets = origins if query.destinations == query.sources else points[query.destinations]
    matrix = router.matrix(
        origins,
        targets,
        max_snap_m=_widest_radius_m(router, query),
        connectors=False,
    )
    starts, ends = _on_roads(matrix.origin, len(origins)), _on_roads(matrix.target, len(targets))
    reply: Json = {"code": "Ok"}
    _add_waypoints(reply, "sources", router, query, zip(query.sources, starts, strict=True))
    _add_waypoints(reply, "destinations", router, query, zip(query.destinations, ends, strict=True))

    if len(restricted := np.argwhere(matrix.restricted)):
        reply["restricted_cells"] = np.ascontiguousarray(restricted)

    distance_m, duration_s = matrix.distance_m, matrix.duration_s
    with np.errstate(over="ignore"):  # an absurd speed or factor gives null
        if query.fallback_speed:
            if query.fallback_coordinate == "snapped":
                origins, targets = _lat_lon(starts), _lat_lon(ends)
            rows, columns = cells = np.nonzero(np.isnan(matrix.cost))
            distance_m[cells] = sphere.distance_m(origins[rows], targets[columns])
            duration_s[cells] = distance_m[cells] / query.fallback_speed
            reply["fallback_speed_cells"] = np.column_stack(cells)
        if "duration" in query.annotations:
            reply["durations"] = (duration_s * query.scale_factor).round(1)
    if "distance" in query.annotations:
        reply["distances"] = distance_m.round(1)
    return reply


def nearest(router: Router, query: Query) -> Json:
    limit_m = _widest_radius_m(router, query)
    found = router.nearest(query.points[0], query.number, max_snap_m=limit_m)
    reply: Json = {"code": "Ok"}
    _add_waypoints(reply, "waypoints", router, query, ((0, point) for point in found))
    return reply


SERVICES = {"route": route, "table": table, "nearest": nearest, "match": match}


def _radius_m(router: Router, query: Query, index: int) -> float:
    given_m = query.radiuses[index]
    return router.max_snap_m if given_m is None else given_m


def _widest_radius_m(router: Router, query: Query) -> float | None:
    """`Router` takes one limit for all points. `_add_waypoints` holds each to its own."""
    if not query.radiuses:
        return None
    return max(_radius_m(router, query, index) for index in range(len(query.points)))


def _add_waypoints(
    reply: Json, key: str, router: Router, query: Query, found: Iterable[tuple[int, Waypoint]]
) -> None:
    """`found` pairs each waypoint with the index of the coordinate that it stands for."""
    objects = []
    for index, point in found:
        distance_m = point.snap_distance_m
        if query.radiuses and distance_m > (radius_m := _radius_m(router, query, index)):
            raise RefusalError(
                "NoSegment", f"Coordinate {index} has no road within {radius_m:g} m."
            )
        described: dict[str, Any] = {
            "location": location(point.lat, point.lon),
            "name": point.road,
            "distance": distance_m,
        }
        if point.moved:
            described["notice"] = point.notice
        if query.generate_hints:
            described["hint"] = ""
        objects.append(described)
    if not query.skip_waypoints:
        reply[key] = objects


def _on_roads(waypoint_at: Callable[[int], Waypoint | RoutingError], count: int) -> list[Waypoint]:
    points = []
    for point in map(waypoint_at, range(count)):
        if isinstance(point, RoutingError):
            raise point
        points.append(point)
    return points


def _lat_lon(points: list[Waypoint]) -> Array:
    return np.array([(point.lat, point.lon) for point in points])
