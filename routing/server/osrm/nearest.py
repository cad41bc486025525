"""OSRM's nearest service, as a call to `Router.nearest`."""

from routing.router import Router
from routing.server.osrm.coordinates import RequestCoordinates
from routing.server.osrm.node_ids import nodes_around
from routing.server.osrm.query import OsrmQuery
from routing.server.replies import Json


def nearest(router: Router, query: OsrmQuery) -> Json:
    coordinates, shapes = RequestCoordinates(router, query), router.network.shapes
    waypoint_objects = []
    for waypoint in coordinates.nearest(0, query.number):
        described = coordinates.waypoint_object(0, waypoint)
        if len(shapes.node_ids):
            described["nodes"] = nodes_around(shapes, router._engine.edge_index.labels, waypoint)
        waypoint_objects.append(described)
    if query.skip_waypoints:
        return {"code": "Ok"}
    return {"code": "Ok", "waypoints": waypoint_objects}
