"""The match service's `bearings` and `approaches`, which say how a trace passes its fixes.

`Router.match` goes by positions alone. So a trace is matched, and then checked against these.
"""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from routing.approach import Approach
from routing.errors import OffNetworkError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm.query import OsrmQuery
from routing.services.route.result import Route
from routing.support import sphere
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.services.matching.result import Match

_REACH_PER_ACCURACY = 3  # OSRM seeks a fix's roads within this many of its radiuses.
_SAME_POINT_M = 0.5
_SAME_HEADING_DEG = 10


def match_with_directions(
    router: Router,
    query: OsrmQuery,
    accuracies_m: list[float],
    match_points: Callable[[Array], "Match"],
) -> "Match":
    """A match in which every matched fix is passed with its bearing, and on its side.

    A fix that is passed otherwise is tried again on the nearest road that fits its bearing. If that
    does not help it is left unmatched, so that one bad bearing never adds a loop to the route.

    Args:
        router: The router that matches.
        query: The request.
        accuracies_m: The accuracy of each fix.
        match_points: Matches rows of lat, lon, and passes over those that are NaN.
    """
    points, moved_rows = np.array(query.points), set()
    while True:
        result = match_points(points.copy())
        misfits = list(_misfits(router, query, result))
        if not misfits:
            return result
        for row in misfits:
            road = None
            if row not in moved_rows and query.bearings and (bearing := query.bearings[row]):
                reach_m = _REACH_PER_ACCURACY * accuracies_m[row]
                road = _road_with_heading(router, query.points[row], *bearing, reach_m)
            points[row] = (road.lat, road.lon) if road else np.nan
            moved_rows.add(row)


def _misfits(router: Router, query: OsrmQuery, result: "Match") -> Iterator[int]:
    """The positions of the matched fixes that are passed against their bearing or approach."""
    matched = result.points[result.points["status"] == "ok"]
    for number, route in enumerate(result.routes_through(matched.index)):
        line_rows = [0, *(leg.points[1] for leg in route.legs)]
        for row, line_row in zip(matched.index[matched["route"] == number], line_rows, strict=True):
            headings_deg = _headings_deg(route.coordinates, line_row)
            if headings_deg and not any(
                _has_bearing(query, row, heading_deg)
                and _has_side(router, query, row, route, line_row, heading_deg)
                for heading_deg in headings_deg
            ):
                yield row


def _headings_deg(line: Array, row: int) -> list[float]:
    """The headings with which a line reaches one of its points, and leaves it."""
    apart = np.flatnonzero(sphere.distance_m(line, line[row]) > _SAME_POINT_M)
    segments = [(before, row) for before in apart[apart < row][-1:]]
    segments += [(row, after) for after in apart[apart > row][:1]]
    return [float(sphere.bearing_deg(line[start], line[end])) % 360 for start, end in segments]


def _has_bearing(query: OsrmQuery, row: int, heading_deg: float) -> bool:
    if not (bearing := query.bearings and query.bearings[row]):
        return True
    bearing_deg, tolerance_deg = bearing
    return abs(round(heading_deg - bearing_deg + 180) % 360 - 180) <= tolerance_deg


def _has_side(
    router: Router, query: OsrmQuery, row: int, route: Route, line_row: int, heading_deg: float
) -> bool:
    """Whether a fix is on the side that it asks for. On a one-way road or on foot, either does."""
    fix, on_road = np.array(query.points[row]), route.coordinates[line_row]
    side = query.approaches and query.approaches[row]
    if not side or not router.network.about.is_vehicle:
        return True
    if sphere.distance_m(fix, on_road) <= _SAME_POINT_M:
        return True
    is_on_right = math.sin(math.radians(float(sphere.bearing_deg(on_road, fix)) - heading_deg)) > 0
    is_at_kerb = is_on_right == (route.steps[0].driving_side == "right")
    back_deg = (heading_deg + 180) % 360
    return is_at_kerb == (side == "kerb") or not _road_with_heading(
        router, tuple(on_road), back_deg, _SAME_HEADING_DEG, _SAME_POINT_M
    )


def _road_with_heading(
    router: Router,
    point: tuple[float, ...],
    heading_deg: float,
    tolerance_deg: float,
    reach_m: float,
) -> Waypoint | None:
    """The nearest point within reach on a road that can be travelled with this heading."""
    approach = Approach(point, heading_deg, tolerance_deg=tolerance_deg, any_road=True)
    try:
        return router.nearest(approach, max_snap_m=reach_m)[0]
    except OffNetworkError:
        return None
