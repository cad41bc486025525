"""OSRM's route service, as a call to `Router.route` or `Router.alternatives`."""

from routing.errors import OffNetworkError
from routing.router import Router
from routing.server.osrm.coordinates import RequestCoordinates
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.route_objects import route_object
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route, contacts_of


def route(router: Router, query: OsrmQuery) -> Json:
    coordinates, point_count = RequestCoordinates(router, query), len(query.points)
    if query.continue_straight and point_count > 2 and not router.network.about.is_vehicle:
        raise RefusalError(
            "NotImplemented", f"The {router.profile} profile does not support continue_straight."
        )
    try:
        routes = _find_routes(router, query, coordinates)
    except OffNetworkError:
        coordinates.require_roads()
        raise

    # A contact is much quicker to get than a whole waypoint, which only a moved end needs.
    best = routes[0]
    waypoints = [
        coordinates.waypoint_object(index, best.waypoints[index] if contact.moved else contact)
        for index, contact in enumerate(contacts_of(best))
    ]
    if 0 < len(query.waypoints) < point_count:
        waypoints = [waypoints[index] for index in query.waypoints]
        routes[0] = best.stopping_at(query.waypoints)
    reply: Json = {"code": "Ok"} if query.skip_waypoints else {"code": "Ok", "waypoints": waypoints}
    reply["routes"] = [route_object(option, query) for option in routes]
    return reply


def _find_routes(router: Router, query: OsrmQuery, coordinates: RequestCoordinates) -> list[Route]:
    """The best route, followed by any alternatives."""
    origin, *via, target = coordinates.locations
    max_snap_m = coordinates.max_snap_m
    if query.alternatives and not via:
        return router.alternatives(
            origin, target, 1 + query.alternatives, max_snap_m=max_snap_m, connectors=False
        )
    best = router.route(
        origin,
        target,
        via=tuple(via),
        turn_at_via=query.continue_straight is False,
        max_snap_m=max_snap_m,
        connectors=False,
    )
    return [best]
