"""OSRM's route, table and nearest services, as calls to `Router`."""

import numpy as np

from routing.errors import OffNetworkError, RoutingError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm_nodes import nodes_around
from routing.server.osrm_points import Coordinates
from routing.server.osrm_query import Query
from routing.server.osrm_route import route_object
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route, contacts_of
from routing.support import sphere
from routing.support.arrays import Array


def route(router: Router, query: Query) -> Json:
    coordinates = Coordinates(router, query)
    points = coordinates.locations
    if query.continue_straight and len(points) > 2 and not router.network.about.is_vehicle:
        raise RefusalError(
            "NotImplemented", f"The {router.profile} profile does not support continue_straight."
        )
    try:
        found, *others = _routes(router, query, coordinates)
    except OffNetworkError:
        coordinates.require_roads()
        raise
    waypoints = [
        coordinates.waypoint_object(index, found.waypoints[index] if contact.moved else contact)
        for index, contact in enumerate(contacts_of(found))
    ]
    if 0 < len(query.waypoints) < len(points):
        waypoints = [waypoints[index] for index in query.waypoints]
        found = found.stopping_at(query.waypoints)
    reply: Json = {"code": "Ok"} if query.skip_waypoints else {"code": "Ok", "waypoints": waypoints}
    reply["routes"] = [route_object(own, query) for own in (found, *others)]
    return reply


def _routes(router: Router, query: Query, coordinates: Coordinates) -> list[Route]:
    (origin, *via, target), limit_m = coordinates.locations, coordinates.limit_m
    if query.alternatives and not via:
        return router.alternatives(
            origin, target, 1 + query.alternatives, max_snap_m=limit_m, connectors=False
        )
    may_turn = query.continue_straight is False
    return [
        router.route(
            origin,
            target,
            via=tuple(via),
            turn_at_via=may_turn,
            max_snap_m=limit_m,
            connectors=False,
        )
    ]


def table(router: Router, query: Query) -> Json:
    coordinates = Coordinates(router, query)
    origins = coordinates.take(query.sources)
    is_square = query.destinations == query.sources
    matrix = router.matrix(
        origins,
        origins if is_square else coordinates.take(query.destinations),
        max_snap_m=coordinates.limit_m,
        connectors=False,
    )
    starts = coordinates.in_table(query.sources, matrix.origin)
    ends = coordinates.in_table(query.destinations, matrix.target)
    is_lost = [np.array([isinstance(end, RoutingError) for end in own]) for own in (starts, ends)]
    if is_lost[0].all() and is_lost[1].all():  # as when lon and lat are swapped
        coordinates.require_roads()
    reply: Json = {"code": "Ok"}
    if not query.skip_waypoints:
        reply["sources"] = list(map(coordinates.waypoint_object, query.sources, starts))
        reply["destinations"] = list(map(coordinates.waypoint_object, query.destinations, ends))
    for figures in (matrix.cost, matrix.distance_m, matrix.duration_s):
        figures[is_lost[0]] = figures[:, is_lost[1]] = np.nan

    if len(restricted := np.argwhere(matrix.restricted)):
        reply["restricted_cells"] = np.ascontiguousarray(restricted)

    distance_m, duration_s = matrix.distance_m, matrix.duration_s
    with np.errstate(over="ignore"):  # an absurd speed or factor gives null
        if query.fallback_speed:
            points = np.array(query.points)
            froms, tos = points[query.sources], points[query.destinations]
            if query.fallback_coordinate == "snapped":
                froms, tos = _lat_lon(starts, froms), _lat_lon(ends, tos)
            rows, columns = cells = np.nonzero(np.isnan(matrix.cost))
            distance_m[cells] = sphere.distance_m(froms[rows], tos[columns])
            duration_s[cells] = distance_m[cells] / query.fallback_speed
            reply["fallback_speed_cells"] = np.column_stack(cells)
        if "duration" in query.annotations:
            reply["durations"] = (duration_s * query.scale_factor).round(1)
    if "distance" in query.annotations:
        reply["distances"] = distance_m.round(1)
    return reply


def nearest(router: Router, query: Query) -> Json:
    coordinates, shapes = Coordinates(router, query), router.network.shapes
    found = coordinates.nearest(0, query.number)
    waypoints = [coordinates.waypoint_object(0, point) for point in found]
    if len(shapes.node_ids):
        for described, point in zip(waypoints, found, strict=True):
            described["nodes"] = nodes_around(shapes, point)
    return {"code": "Ok"} if query.skip_waypoints else {"code": "Ok", "waypoints": waypoints}


def _lat_lon(points: list[Waypoint | RoutingError], given: Array) -> Array:
    """Where they meet the road, or as they were given if they do not."""
    pairs = zip(points, given.tolist(), strict=True)
    return np.array(
        [(own.lat, own.lon) if isinstance(own, Waypoint) else raw for own, raw in pairs]
    )
