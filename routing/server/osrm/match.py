"""OSRM's match service, as a call to `Router.match`."""

import dataclasses
import math
from typing import TYPE_CHECKING, Any

import numpy as np

from routing.router import Router
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.route_objects import route_object
from routing.server.osrm.step_objects import rounded_lon_lat
from routing.server.replies import Json, RefusalError
from routing.services.route.result import Route
from routing.support import sphere

if TYPE_CHECKING:
    import pandas

_DEFAULT_ACCURACY_M = 10.0


def match(router: Router, query: OsrmQuery) -> Json:
    for name in ("bearings", "approaches"):
        if getattr(query, name):
            raise RefusalError("NotImplemented", f"The match service does not support {name}.")
    fixes = np.array(query.points)
    if query.timestamps:
        fixes = np.column_stack([fixes, query.timestamps])
    max_gap_s = math.inf if query.gaps == "ignore" else None
    result = router.match(fixes, _accuracies_m(query), max_gap_s=max_gap_s)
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
    for point in points.itertuples():
        tracepoints[point.Index] = {
            "location": rounded_lon_lat(point.road_lat, point.road_lon),
            "name": point.road,
            "distance": point.snap_distance_m,
            "matchings_index": int(point.route),
            "waypoint_index": waypoint_index.get(point.Index),
            "alternatives_count": int(point.rival_count),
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
    accuracies_m = [_DEFAULT_ACCURACY_M if radius_m is None else radius_m for radius_m in radiuses]
    if max(accuracies_m) > MAX_ACCURACY_M:
        raise RefusalError("TooBig", f"For matching, radiuses may be up to {MAX_ACCURACY_M} m.")
    return accuracies_m
