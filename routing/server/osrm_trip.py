"""OSRM's trip service, as a call to `Router.tour`."""

from dataclasses import replace

from routing.errors import NoRouteError, OffNetworkError
from routing.results.route import Route
from routing.results.tour import Tour
from routing.router import Router
from routing.server.osrm_query import Query
from routing.server.osrm_route import route_object
from routing.server.osrm_services import _add_waypoints, _widest_radius_m
from routing.server.replies import Json, RefusalError


def trip(router: Router, query: Query) -> Json:
    try:
        order, route = _round_trip(router, query) if query.roundtrip else _one_way(router, query)
    except NoRouteError as error:
        raise RefusalError("NoTrips", f"No trip visits every coordinate. {error}") from None

    # Waypoints come in the order of the request, and each tells its place in the trip.
    places = [order.index(index) for index in range(len(order))]
    reply: Json = {"code": "Ok"}
    _add_waypoints(reply, "waypoints", router, query, enumerate(route.waypoints[p] for p in places))
    for described, place in zip(reply.get("waypoints", ()), places, strict=False):
        described |= {"trips_index": 0, "waypoint_index": place}
    visited = [query.points[index] for index in order + order[:1] * query.roundtrip]
    reply["trips"] = [route_object(route, replace(query, points=visited))]
    if notices := route.notices:
        reply["trips"][0]["notices"] = notices
    return reply


def _one_way(router: Router, query: Query) -> tuple[list[int], Route]:
    tour = _whole_tour(router, query, query.points, query.source, query.destination)
    return tour.order, tour.route


def _round_trip(router: Router, query: Query) -> tuple[list[int], Route]:
    points = query.points
    if query.destination == "any":
        tour = _whole_tour(router, query, points, "first", "start")
        return tour.order, tour.route
    # The last coordinate is the last before the way back, which no tour of ours asks for.
    if query.source == "first":
        order = _whole_tour(router, query, points, "first", "last").order
    else:
        backwards = _whole_tour(router, query, points[::-1], "first", "start").order
        order = [len(points) - 1 - index for index in (*backwards[1:], backwards[0])]
    first, *others = (points[index] for index in order)
    limit_m = _widest_radius_m(router, query)
    return order, router.route(
        first, first, via=others, turn_at_via=True, max_snap_m=limit_m, connectors=False
    )


def _whole_tour(
    router: Router, query: Query, points: list[tuple[float, float]], start: str, end: str
) -> Tour:
    """OSRM's reply has no place for a stop that is left out, so that fails the request."""
    limit_m = _widest_radius_m(router, query)
    tour = router.tour(points, start=start, end=end, max_snap_m=limit_m, connectors=False)
    for stop in tour.unserved:
        if stop.status == OffNetworkError.status:
            raise OffNetworkError(stop.reason)
    if tour.unserved:
        raise NoRouteError(tour.notices[0])
    return tour
