"""A request's coordinates: as locations for `Router`, and as the waypoints of the reply."""

from collections.abc import Callable, Sequence

import numpy as np

from routing.approach import Approach
from routing.errors import OffNetworkError, RoutingError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm.query import OsrmQuery
from routing.server.osrm.step_objects import rounded_lon_lat
from routing.server.replies import Json, RefusalError
from routing.snapping.waypoints import Contact, label
from routing.support.arrays import Array

_Location = Approach | tuple[float, float]


class RequestCoordinates:
    """The coordinates of a request with their bearings, approaches and radiuses.

    OSRM has a radius for each coordinate, but `Router` takes one limit for all. So the router is
    given the largest, and each waypoint is checked against its own radius afterwards. An `index`
    is a position among the request's coordinates.

    Attributes:
        locations: The coordinates, as `Router` takes them.
        max_snap_m: The largest radius, or None if the request gave none.
    """

    def __init__(self, router: Router, query: OsrmQuery) -> None:
        self._router, self._query = router, query
        self._has_approaches = bool(query.bearings or query.approaches or query.snapping == "any")
        self.locations: Sequence[_Location] = query.points
        if self._has_approaches:
            self.locations = [self._approach(index) for index in range(len(query.points))]
        self.max_snap_m: float | None = None
        if query.radiuses:
            self.max_snap_m = max(map(self._radius_m, range(len(query.radiuses))))

    def take(self, indexes: Sequence[int]) -> list[_Location] | Array:
        """Some of the locations. Plain points come as an array, which a matrix reads faster."""
        locations = [self.locations[index] for index in indexes]
        return locations if self._has_approaches else np.array(locations)

    def nearest(self, index: int, count: int = 1) -> list[Waypoint]:
        """The nearest roads within a coordinate's radius. Refuses the request if there is none."""
        location, radius_m = self.locations[index], self._radius_m(index)
        try:
            return list(self._router.nearest(location, count, max_snap_m=radius_m))
        except OffNetworkError as error:
            raise _no_segment(index, error) from None

    def require_roads(self) -> None:
        """Refuse the request, in the name of the first coordinate with no road in its radius.

        The router's own error cannot tell which that is, since it knows only the largest radius.
        """
        for index in range(len(self.locations)):
            self.nearest(index)

    def table_ends(
        self, indexes: Sequence[int], end_at: Callable[[int], Waypoint | RoutingError]
    ) -> list[Waypoint | RoutingError]:
        """The waypoint of each source, or each destination, or the reason why it has none.

        `end_at` gives the matrix's answer for a position in `indexes`. A coordinate without a road
        fails the whole request only if it has a radius or a bearing of its own.
        """
        ends = []
        for position, index in enumerate(indexes):
            end = end_at(position)
            if self.max_snap_m is not None and isinstance(end, Waypoint):
                end = self._radius_error(index, end) or end
            if isinstance(end, RoutingError) and self._has_radius_or_bearing(index):
                raise _no_segment(index, end)
            ends.append(end)
        return ends

    def waypoint_object(self, index: int, point: Waypoint | Contact | RoutingError) -> Json:
        """OSRM's Waypoint object. Refuses the request if the point lies beyond its radius."""
        described: Json
        if isinstance(point, RoutingError):
            location = rounded_lon_lat(*self._query.points[index])
            described = {"location": location, "name": "", "distance": None, "notice": str(point)}
        elif self.max_snap_m is not None and (error := self._radius_error(index, point)):
            raise _no_segment(index, error)
        else:
            described = {
                "location": rounded_lon_lat(point.lat, point.lon),
                "name": point.road,
                "distance": point.snap_distance_m,
            }
            if point.moved and isinstance(point, Waypoint):
                described["notice"] = point.notice
        if self._query.generate_hints:
            described["hint"] = ""
        return described

    def _approach(self, index: int) -> Approach:
        query = self._query
        bearing = query.bearings[index] if query.bearings else None
        heading_deg, tolerance_deg = bearing or (None, 180)
        return Approach(
            query.points[index],
            heading_deg,
            tolerance_deg=tolerance_deg,
            side=query.approaches[index] if query.approaches else None,
            any_road=query.snapping == "any",
        )

    def _has_radius_or_bearing(self, index: int) -> bool:
        options = self._query.radiuses, self._query.bearings
        return any(values and values[index] is not None for values in options)

    def _radius_m(self, index: int) -> float:
        radius_m = self._query.radiuses[index] if self._query.radiuses else None
        return self._router.max_snap_m if radius_m is None else radius_m

    def _radius_error(self, index: int, point: Waypoint | Contact) -> RoutingError | None:
        """The error for a point on the road that lies beyond its coordinate's radius, or None."""
        radius_m = self._radius_m(index)
        if point.snap_distance_m > radius_m:
            name = label(self._query.points[index])
            return OffNetworkError(f"{name} has no usable road within {radius_m:g} m.")
        return None


def _no_segment(index: int, error: RoutingError) -> RefusalError:
    """VROOM reads the index from the message, so that is OSRM's to the letter."""
    message = f"Could not find a matching segment for coordinate {index}"
    return RefusalError("NoSegment", error.cause, error.hint, message=message, reason=str(error))
