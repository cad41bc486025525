"""OSRM's trip service, as a call to `Router.tour`."""

from collections.abc import Sequence
from dataclasses import replace

from routing.errors import NoRouteError, OffNetworkError
from routing.router import Router
from routing.server.osrm.coordinates import RequestCoordinates
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.route_objects import route_object
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route
from routing.services.tours.result import Tour
from routing.snapping.locations import Location


def trip(router: Router, query: OsrmQuery) -> Json:
    coordinates = RequestCoordinates(router, query)
    find_trip = _round_trip if query.roundtrip else _one_way_trip
    try:
        order, route = find_trip(router, query, coordinates)
    except OffNetworkError:
        coordinates.require_roads()
        raise
    except NoRouteError as error:
        cause = f"No trip visits every coordinate. {error.cause}"
        raise RefusalError("NoTrips", cause, error.hint) from None

    # Waypoints come in the order of the request, and each tells its position in the trip. R's
    # osrmTrip takes the first two members by position, so those must be these.
    positions = [order.index(index) for index in range(len(order))]
    waypoints = [
        {"waypoint_index": position, "trips_index": 0}
        | coordinates.waypoint_object(index, route.waypoints[position])
        for index, position in enumerate(positions)
    ]
    reply: Json = {"code": "Ok"} if query.skip_waypoints else {"code": "Ok", "waypoints": waypoints}
    visits = [*order, order[0]] if query.roundtrip else order
    visited_points = [query.points[index] for index in visits]
    reply["trips"] = [route_object(route, replace(query, points=visited_points))]
    if 0 < len(query.waypoints) < len(query.points):
        reply["notices"] = ["As in OSRM, a trip does not use waypoints: it stops everywhere."]
    return reply


def _one_way_trip(
    router: Router, query: OsrmQuery, coordinates: RequestCoordinates
) -> tuple[list[int], Route]:
    """The indexes of the coordinates in the order of their visits, and the route through them."""
    tour = _complete_tour(
        router, coordinates.max_snap_m, coordinates.locations, query.source, query.destination
    )
    return tour.order, tour.route


def _round_trip(
    router: Router, query: OsrmQuery, coordinates: RequestCoordinates
) -> tuple[list[int], Route]:
    """As `_one_way_trip`, but the route returns to its start, which the order lists only once."""
    locations, max_snap_m = coordinates.locations, coordinates.max_snap_m
    if query.destination == "any":
        tour = _complete_tour(router, max_snap_m, locations, "first", "start")
        return tour.order, tour.route

    # The last coordinate must be the last visit before the way back, which `Router.tour` has no
    # option for. So the order comes from a related tour, and the route is found afterwards.
    if query.source == "first":
        order = _complete_tour(router, max_snap_m, locations, "first", "last").order
    else:  # Take the round trip that starts at the last coordinate, and begin it one visit later.
        from_last = _complete_tour(router, max_snap_m, locations[::-1], "first", "start").order
        order = [len(locations) - 1 - index for index in (*from_last[1:], from_last[0])]
    start, *via = (locations[index] for index in order)
    return order, router.route(
        start, start, via=via, turn_at_via=True, max_snap_m=max_snap_m, connectors=False
    )


def _complete_tour(
    router: Router, max_snap_m: float | None, locations: Sequence[Location], start: str, end: str
) -> Tour:
    """A tour of every location. OSRM's reply cannot leave a stop out, so that is an error."""
    tour = router.tour(locations, start=start, end=end, max_snap_m=max_snap_m, connectors=False)
    for stop in tour.unserved:
        if stop.status == OffNetworkError.status:
            raise OffNetworkError(stop.reason)
    if tour.unserved:
        raise NoRouteError(tour.notices[0])
    return tour
