"""OSRM's trip service, as a call to `Router.tour`."""

from collections.abc import Sequence
from dataclasses import replace

from routing.errors import NoRouteError, OffNetworkError
from routing.router import Router
from routing.server.osrm_points import Coordinates
from routing.server.osrm_query import Query
from routing.server.osrm_route import route_object
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route
from routing.services.tours.result import Tour
from routing.snapping.locations import Location


def trip(router: Router, query: Query) -> Json:
    coordinates, find = Coordinates(router, query), _round_trip if query.roundtrip else _one_way
    try:
        order, route = find(router, query, coordinates)
    except OffNetworkError:
        coordinates.require_roads()
        raise
    except NoRouteError as error:
        raise RefusalError("NoTrips", f"No trip visits every coordinate. {error}") from None

    # Waypoints come in the order of the request, and each tells its place in the trip.
    places = [order.index(index) for index in range(len(order))]
    waypoints = [
        coordinates.waypoint_object(index, route.waypoints[place])
        | {"trips_index": 0, "waypoint_index": place}
        for index, place in enumerate(places)
    ]
    reply: Json = {"code": "Ok"} if query.skip_waypoints else {"code": "Ok", "waypoints": waypoints}
    visited = [query.points[index] for index in order + order[:1] * query.roundtrip]
    reply["trips"] = [route_object(route, replace(query, points=visited))]
    return reply


def _one_way(router: Router, query: Query, coordinates: Coordinates) -> tuple[list[int], Route]:
    tour = _whole_tour(
        router, coordinates.limit_m, coordinates.locations, query.source, query.destination
    )
    return tour.order, tour.route


def _round_trip(router: Router, query: Query, coordinates: Coordinates) -> tuple[list[int], Route]:
    points, limit_m = coordinates.locations, coordinates.limit_m
    if query.destination == "any":
        tour = _whole_tour(router, limit_m, points, "first", "start")
        return tour.order, tour.route
    # The last coordinate is the last before the way back, which no tour of ours asks for.
    if query.source == "first":
        order = _whole_tour(router, limit_m, points, "first", "last").order
    else:
        backwards = _whole_tour(router, limit_m, points[::-1], "first", "start").order
        order = [len(points) - 1 - index for index in (*backwards[1:], backwards[0])]
    first, *others = (points[index] for index in order)
    return order, router.route(
        first, first, via=others, turn_at_via=True, max_snap_m=limit_m, connectors=False
    )


def _whole_tour(
    router: Router, limit_m: float | None, points: Sequence[Location], start: str, end: str
) -> Tour:
    """OSRM's reply has no place for a stop that is left out, so that fails the request."""
    tour = router.tour(points, start=start, end=end, max_snap_m=limit_m, connectors=False)
    for stop in tour.unserved:
        if stop.status == OffNetworkError.status:
            raise OffNetworkError(stop.reason)
    if tour.unserved:
        raise NoRouteError(tour.notices[0])
    return tour
