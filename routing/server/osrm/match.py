"""OSRM's match service, as a call to `Router.match`."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.router import Router
from routing.server.osrm.match_directions import match_with_directions
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.route_objects import route_object
from routing.server.osrm.step_objects import rounded_lon_lat
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route
from routing.support import sphere
from routing.support.arrays import Array

if TYPE_CHECKING:
    import pandas

    from routing.services.matching.result import Match

_DEFAULT_ACCURACY_M = 10.0


def match(router: Router, query: OsrmQuery) -> Json:
    accuracies_m = _accuracies_m(query)
    max_gap_s = math.inf if query.gaps == "ignore" else None

    def match_points(points: Array) -> "Match":
        fixes = np.column_stack([points, query.timestamps]) if query.timestamps else points
        return router.match(fixes, accuracies_m, max_gap_s=max_gap_s)

    if query.bearings or query.approaches:
        result = match_with_directions(router, query, accuracies_m, match_points)
    else:
        result = match_points(np.array(query.points))
    points = result.points[result.points["status"] == "ok"]
    if points.empty:
        raise RefusalError("NoMatch", " ".join(["Could not match the trace.", *result.notices]))
    stops = points  # These are the fixes that part the legs.
    if query.waypoints:
        if points["route"].max() > 0 or not set(query.waypoints) <= set(points.index):
            raise RefusalError(
                "NoMatch", "The trace was split, or one of its waypoints could not be matched."
            )
        stops = points.loc[list(query.waypoints)]

    matchings = []
    for number, route in enumerate(result.routes_through(stops.index)):
        stop_points = [query.points[row] for row in stops.index[stops["route"] == number]]
        described = route_object(route, dataclasses.replace(query, points=stop_points))
        described["confidence"] = _confidence(route, points[points["route"] == number])
        matchings.append(described)
    reply: Json = {"code": "Ok", "matchings": matchings}
    if not query.skip_waypoints:
        reply["tracepoints"] = _tracepoints(query, points, stops)
    return reply


def _tracepoints(
    query: OsrmQuery, points: "pandas.DataFrame", stops: "pandas.DataFrame"
) -> list[Json | None]:
    """OSRM's object for each fix that is among the matched `points`, and None for the others."""
    tracepoints: list[Any] = [None] * len(query.points)
    waypoint_index = stops.groupby("route").cumcount().to_dict()
    # The match may have moved a fix to a road that fits its bearing, so its distances will not do.
    fixes = np.array(query.points)[points.index]
    distances_m = sphere.distance_m(fixes, points[["road_lat", "road_lon"]].to_numpy())
    for point, distance_m in zip(points.itertuples(), distances_m.tolist(), strict=True):
        tracepoints[point.Index] = {
            "alternatives_count": int(point.rival_count),
            "waypoint_index": waypoint_index.get(point.Index),
            "matchings_index": int(point.route),
            "location": rounded_lon_lat(point.road_lat, point.road_lon),
            "name": point.road,
            "distance": distance_m,
        }
        if query.generate_hints:
            tracepoints[point.Index]["hint"] = ""
    return tracepoints


def _confidence(route: Route, points: "pandas.DataFrame") -> float:
    """How well the route's length agrees with that of the line through its fixes, from 0 to 1."""
    line = points[["lat", "lon"]].to_numpy()
    lengths_m = float(sphere.distance_m(line[:-1], line[1:]).sum()), route.distance_m
    return round(min(lengths_m) / max(*lengths_m, 1e-9), 4)


def _accuracies_m(query: OsrmQuery) -> list[float]:
    """The accuracy of each fix, which is what `radiuses` means in this service."""
    from routing.services.matching.fixes import MAX_ACCURACY_M

    radiuses = query.radiuses or [None] * len(query.points)
    return [
        _DEFAULT_ACCURACY_M if radius_m is None else min(radius_m, MAX_ACCURACY_M)
        for radius_m in radiuses
    ]
