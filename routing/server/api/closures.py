"""The parameter `close`, as what `Router` takes."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from routing.approach import Approach
from routing.errors import InputError, OffNetworkError, quoted
from routing.place import Waypoint
from routing.router import Router
from routing.server.api.street_names import street_as_mapped
from routing.server.limits import MAX_AREA_CORNERS, MAX_AREA_SPAN_KM, MAX_CLOSURE_GAP_M
from routing.support import sphere
from routing.support.arrays import Array

if TYPE_CHECKING:
    from routing.router import Road

_POINT = r"\s*-?[0-9]+(?:\.[0-9]+)?\s*,\s*-?[0-9]+(?:\.[0-9]+)?\s*"
_POINTS = re.compile(f"(?P<points>{_POINT}(?:;{_POINT})*)")
_POINT_ON_WAY = re.compile(f"(?P<points>{_POINT})@(?P<way_id>-?[0-9]{{1,18}})")
# A point on a road is closed as a disc of a decimetre around it, which touches no other road.
_BARRIER_RADIUS_DEG = 1e-6
# The way that a closure names is sought among so many of the nearest edges.
_NEAREST_EDGES = 8


class RequestedClosure(NamedTuple):
    """One value of the parameter `close`."""

    roads: "Road | None"
    """What to pass to `Router` as `close`. It is None for a road that the profile lacks."""
    label: str
    close: str
    """A value that stands for the same road in every profile."""
    points: list[list[float]]
    """Rows of lat, lon: none for a street, one on a road, or an area's corners."""
    notices: tuple[str, ...] = ()


def read_closure(
    router: Router, geocoding_router: Router, text: str, within_m: float = MAX_CLOSURE_GAP_M
) -> RequestedClosure:
    """Read a street's name, a point on or near a road, or the corners of an area.

    Args:
        router: That of the profile whose roads are closed.
        geocoding_router: The one that has the index of addresses.
        text: The parameter's value.
        within_m: How far a point may be from its road.
    """
    parsed = _POINT_ON_WAY.fullmatch(text) or _POINTS.fullmatch(text)
    if not parsed:
        return _street(router, geocoding_router, text.strip())
    points = np.array([point.split(",") for point in parsed["points"].split(";")], float)
    if not (np.abs(points) <= (90, 180)).all():
        raise InputError(f"close is {quoted(text)}, which is out of range.", "Give lat,lon.")
    if len(points) > 1:
        return _area(text, points)

    lat, lon = points[0].tolist()
    nearest = _nearest_roads(router, lat, lon, within_m)
    if parsed.re is _POINTS:
        if not nearest:
            raise InputError(
                f"No road of this {router.profile} network is within {within_m:.0f} m of the "
                "point to close.",
                "Choose a point on a road.",
            )
        return _barrier(router, nearest[0])
    for road in nearest:
        if road.way_id == int(parsed["way_id"]):
            return _barrier(router, road)._replace(close=text)
    notice = (
        f"The closure at {lat:.5f}, {lon:.5f} changes nothing, because its road is no part of "
        f"this {router.profile} network."
    )
    return RequestedClosure(None, "Road of another profile", text, [[lat, lon]], (notice,))


def road_name_or_number(router: Router, road: Waypoint) -> str:
    """What the road of a waypoint is called. It is empty if that has no name and no number."""
    if road.road or road.edge is None:
        return road.road
    network = router.network
    (edge,) = router._engine.edge_index.labels.find(np.array([road.edge]))
    return network.ways.texts.at(network.ways.ref[network.edges.way[edge >> 1]])


def _street(router: Router, geocoding_router: Router, text: str) -> RequestedClosure:
    name = street_as_mapped(router, geocoding_router, text)
    notices = () if name == text else (f"The closure {quoted(text)} is taken as {quoted(name)}.",)
    return RequestedClosure(name, name, text, [], notices)


def _nearest_roads(router: Router, lat: float, lon: float, within_m: float) -> list[Waypoint]:
    point = Approach((lat, lon), any_road=True)
    try:
        return list(router.nearest(point, _NEAREST_EDGES, max_snap_m=within_m))
    except OffNetworkError:
        return []


def _barrier(router: Router, road: Waypoint) -> RequestedClosure:
    import shapely

    disc = shapely.Point(road.lon, road.lat).buffer(_BARRIER_RADIUS_DEG)
    label = road_name_or_number(router, road) or "Unnamed road"
    on_way = "" if road.way_id is None else f"@{road.way_id}"
    close = f"{road.lat:.7f},{road.lon:.7f}{on_way}"
    return RequestedClosure(disc, label, close, [[road.lat, road.lon]])


def _area(text: str, corners: Array) -> RequestedClosure:
    import shapely

    if not 3 <= len(corners) <= MAX_AREA_CORNERS:
        raise InputError(f"An area to close needs from 3 to {MAX_AREA_CORNERS} corners.")
    corners[:, 1] = sphere.near_deg(corners[:, 1], corners[0, 1])
    if sphere.distance_m(corners[:, None], corners[None]).max() > 1000 * MAX_AREA_SPAN_KM:
        raise InputError(
            f"An area to close may be {MAX_AREA_SPAN_KM} km across.", "Draw it smaller."
        )
    return RequestedClosure(shapely.Polygon(corners[:, ::-1]), "Area", text, corners.tolist())
