"""OSRM's match service, and the options that only it has."""

import dataclasses
import math
import re
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from routing import sphere
from routing.errors import quoted
from routing.results.route import Route
from routing.router import Router
from routing.server.osrm_query import Query
from routing.server.osrm_route import route_object
from routing.server.osrm_steps import location
from routing.server.replies import Json, RefusalError

if TYPE_CHECKING:
    import pandas

_ACCURACY_M = 10.0
_WHOLE_NUMBERS = re.compile(r"[0-9]{1,15}(;[0-9]{1,15})*")
# What an item of these options may be if it asks for nothing.
_UNSUPPORTED = {"bearings": r"([0-9]{1,3},180)?", "approaches": r"(unrestricted)?"}


class _Options(NamedTuple):
    accuracies_m: list[float]
    timestamps: list[int] | None
    max_gap_s: float | None
    waypoints: list[int] | None


def match(router: Router, query: Query) -> Json:
    options = _read_options(query)
    columns = [query.points] + ([options.timestamps] if options.timestamps else [])
    found = router.match(
        np.column_stack(columns), options.accuracies_m, max_gap_s=options.max_gap_s
    )
    points = found.points[found.points["status"] == "ok"]
    if points.empty:
        raise RefusalError("NoMatch", " ".join(["Could not match the trace.", *found.notices]))
    stops = points
    if options.waypoints:
        if points["route"].max() > 0 or not set(options.waypoints) <= set(points.index):
            raise RefusalError(
                "NoMatch", "The trace was split, or one of its waypoints could not be matched."
            )
        stops = points.loc[options.waypoints]

    matchings = []
    for number, route in enumerate(found.routes_through(stops.index)):
        own = [query.points[row] for row in stops.index[stops["route"] == number]]
        described = route_object(route, dataclasses.replace(query, points=own))
        described["confidence"] = _confidence(route, points[points["route"] == number])
        matchings.append(described)
    reply: Json = {"code": "Ok", "matchings": matchings}
    if not query.skip_waypoints:
        reply["tracepoints"] = _tracepoints(query, points, stops)
    return reply


def _tracepoints(
    query: Query, points: "pandas.DataFrame", stops: "pandas.DataFrame"
) -> list[Json | None]:
    tracepoints: list[Any] = [None] * len(query.points)
    waypoint_index = stops.groupby("route").cumcount().to_dict()
    for point in points.itertuples():
        tracepoints[point.Index] = {
            "location": location(point.road_lat, point.road_lon),
            "name": point.road,
            "distance": point.snap_distance_m,
            "matchings_index": int(point.route),
            "waypoint_index": waypoint_index.get(point.Index),
            "alternatives_count": int(point.rival_count),
        } | ({"hint": ""} if query.generate_hints else {})
    return tracepoints


def _confidence(route: Route, points: "pandas.DataFrame") -> float:
    """How well the route's length agrees with that of the line through its fixes, from 0 to 1."""
    line = points[["lat", "lon"]].to_numpy()
    lengths_m = float(sphere.distance_m(line[:-1], line[1:]).sum()), route.distance_m
    return round(min(lengths_m) / max(*lengths_m, 1e-9), 4)


def _read_options(query: Query) -> _Options:
    from routing.matching.fixes import MAX_ACCURACY_M

    given, count = query.given, len(query.points)
    for name, harmless in _UNSUPPORTED.items():
        if not all(re.fullmatch(harmless, item) for item in given.get(name, "").split(";")):
            raise RefusalError("NotImplemented", f"The match service does not support {name}.")
    _word(given, "tidy", "false", "true")  # repeated and close fixes are always coped with
    max_gap_s = math.inf if _word(given, "gaps", "split", "ignore") == "ignore" else None

    accuracies_m = [_ACCURACY_M if own is None else own for own in query.radiuses or [None] * count]
    if max(accuracies_m) > MAX_ACCURACY_M:
        raise RefusalError("TooBig", f"For matching, radiuses may be up to {MAX_ACCURACY_M} m.")

    timestamps, waypoints = _whole_numbers(given, "timestamps"), _whole_numbers(given, "waypoints")
    if timestamps and len(timestamps) != count:
        raise RefusalError("InvalidOptions", f"timestamps needs {count} items: one per coordinate.")
    if timestamps and timestamps != sorted(timestamps):
        raise RefusalError("InvalidValue", "timestamps must not fall.")
    if waypoints and waypoints != sorted({0, *waypoints, count - 1} & set(range(count))):
        raise RefusalError("InvalidValue", f"waypoints must rise from 0 to {count - 1}.")
    return _Options(accuracies_m, timestamps, max_gap_s, waypoints)


def _word(given: dict[str, str], name: str, *choices: str) -> str:
    """The first choice is the default."""
    if (word := given.get(name, choices[0])) not in choices:
        raise RefusalError("InvalidQuery", f"{name} cannot be {quoted(word)}.")
    return word


def _whole_numbers(given: dict[str, str], name: str) -> list[int] | None:
    if name not in given:
        return None
    if not _WHOLE_NUMBERS.fullmatch(given[name]):
        raise RefusalError("InvalidQuery", f"{name} cannot be {quoted(given[name])}.")
    return [int(item) for item in given[name].split(";")]
