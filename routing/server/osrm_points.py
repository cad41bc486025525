"""A request's coordinates on their way to the road: their wishes, their radii, their waypoints."""

from collections.abc import Callable, Sequence

import numpy as np

from routing.approach import Approach
from routing.errors import OffNetworkError, RoutingError
from routing.place import Waypoint
from routing.router import Router
from routing.server.osrm_query import Query
from routing.server.osrm_steps import location
from routing.server.replies import Json, RefusalError
from routing.snapping.waypoints import Contact, label
from routing.support.arrays import Array

_Location = Approach | tuple[float, float]


class Coordinates:
    """`Router` takes one limit for all locations, so this holds each to its own radius."""

    def __init__(self, router: Router, query: Query) -> None:
        self._router, self._query = router, query
        self._has_wishes = bool(query.bearings or query.approaches or query.snapping == "any")
        self.locations: Sequence[_Location] = query.points
        if self._has_wishes:
            self.locations = list(map(self._approach, range(len(query.points))))
        self.limit_m = (
            max(map(self._radius_m, range(len(query.radiuses)))) if query.radiuses else None
        )

    def take(self, indexes: Sequence[int]) -> list[_Location] | Array:
        taken = [self.locations[index] for index in indexes]
        return taken if self._has_wishes else np.array(taken)

    def nearest(self, index: int, count: int = 1) -> list[Waypoint]:
        """Refuses the request if there is none."""
        point, radius_m = self.locations[index], self._radius_m(index)
        try:
            return list(self._router.nearest(point, count, max_snap_m=radius_m))
        except OffNetworkError as error:
            raise _no_segment(index, error) from None

    def require_roads(self) -> None:
        """Refuse the request, in the name of the first coordinate that has no road."""
        for index in range(len(self.locations)):
            self.nearest(index)

    def in_table(
        self, indexes: Sequence[int], end_at: Callable[[int], Waypoint | RoutingError]
    ) -> list[Waypoint | RoutingError]:
        """The ends of one side. One may be without a road, unless it has a radius or a bearing."""
        query, ends = self._query, []
        for position, index in enumerate(indexes):
            end = end_at(position)
            if self.limit_m is not None and isinstance(end, Waypoint):
                end = self._beyond_radius(index, end) or end
            if isinstance(end, RoutingError) and any(
                own and own[index] is not None for own in (query.radiuses, query.bearings)
            ):
                raise _no_segment(index, end)
            ends.append(end)
        return ends

    def waypoint_object(self, index: int, point: Waypoint | Contact | RoutingError) -> Json:
        """Refuses the request if a waypoint lies beyond its radius."""
        described: Json
        if isinstance(point, RoutingError):
            where = location(*self._query.points[index])
            described = {"location": where, "name": "", "distance": None, "notice": str(point)}
        elif self.limit_m is not None and (error := self._beyond_radius(index, point)):
            raise _no_segment(index, error)
        else:
            where = location(point.lat, point.lon)
            described = {"location": where, "name": point.road, "distance": point.snap_distance_m}
            if point.moved and isinstance(point, Waypoint):
                described["notice"] = point.notice
        if self._query.generate_hints:
            described["hint"] = ""
        return described

    def _approach(self, index: int) -> Approach:
        query = self._query
        heading_deg, tolerance_deg = (query.bearings and query.bearings[index]) or (None, 180)
        return Approach(
            query.points[index],
            heading_deg,
            tolerance_deg=tolerance_deg,
            side=query.approaches[index] if query.approaches else None,
            any_road=query.snapping == "any",
        )

    def _radius_m(self, index: int) -> float:
        given_m = self._query.radiuses[index] if self._query.radiuses else None
        return self._router.max_snap_m if given_m is None else given_m

    def _beyond_radius(self, index: int, point: Waypoint | Contact) -> RoutingError | None:
        if point.snap_distance_m > (radius_m := self._radius_m(index)):
            name = label(self._query.points[index])
            return OffNetworkError(f"{name} has no usable road within {radius_m:g} m.")
        return None


def _no_segment(index: int, error: RoutingError) -> RefusalError:
    """VROOM reads the index from the message, so that is OSRM's to the letter."""
    message = f"Could not find a matching segment for coordinate {index}"
    return RefusalError("NoSegment", message, reason=str(error))
