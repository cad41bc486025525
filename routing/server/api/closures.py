"""The parameter `close`, as what `Router` takes."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from routing.approach import Approach
from routing.errors import InputError, quoted
from routing.router import Router
from routing.server.limits import MAX_AREA_CORNERS, MAX_AREA_SPAN_KM
from routing.support import sphere

if TYPE_CHECKING:
    from routing.router import Road

_POINT = r"\s*-?[0-9]+(?:\.[0-9]+)?\s*,\s*-?[0-9]+(?:\.[0-9]+)?\s*"
_POINTS = re.compile(f"{_POINT}(?:;{_POINT})*")
# A point on a road is closed as a disc of a decimetre around it, which touches no other road.
_BARRIER_RADIUS_DEG = 1e-6


class RequestedClosure(NamedTuple):
    """One value of the parameter `close`."""

    roads: "Road"
    """What to pass to `Router` as `close`."""
    label: str
    points: list[list[float]]
    """Rows of lat, lon: none for a street, one on a road, or an area's corners."""


def read_closure(router: Router, text: str) -> RequestedClosure:
    """Read a street's name, a point on or near a road, or the corners of an area."""
    import shapely

    if not _POINTS.fullmatch(text):
        return RequestedClosure(text.strip(), text.strip(), [])
    points = np.array([point.split(",") for point in text.split(";")], float)
    if not (np.abs(points) <= (90, 180)).all():
        raise InputError(f"close is {quoted(text)}, which is out of range.", "Give lat,lon.")
    if len(points) == 1:
        road = router.nearest(Approach(tuple(points[0]), any_road=True))[0]
        barrier = shapely.Point(road.lon, road.lat).buffer(_BARRIER_RADIUS_DEG)
        return RequestedClosure(barrier, road.road or "Unnamed road", [[road.lat, road.lon]])

    if not 3 <= len(points) <= MAX_AREA_CORNERS:
        raise InputError(f"An area to close needs from 3 to {MAX_AREA_CORNERS} corners.")
    points[:, 1] = sphere.near_deg(points[:, 1], points[0, 1])
    if sphere.distance_m(points[:, None], points[None]).max() > 1000 * MAX_AREA_SPAN_KM:
        raise InputError(
            f"An area to close may be {MAX_AREA_SPAN_KM} km across.", "Draw it smaller."
        )
    return RequestedClosure(shapely.Polygon(points[:, ::-1]), "Area", points.tolist())
