"""Lines, in the format that a request asks for."""

from itertools import pairwise
from typing import Any

from routing.server import polyline
from routing.server.osrm.query import OsrmQuery
from routing.support.arrays import Array

_POLYLINE_DIGITS = {"polyline": 5, "polyline6": 6}


def geometry(points: Array, query: OsrmQuery) -> Any:
    """The line through rows of lat, lon."""
    if query.geometries == "geojson":
        return {"type": "LineString", "coordinates": points.take((1, 0), axis=1).round(6)}
    return polyline.encode(points, _POLYLINE_DIGITS[query.geometries])


def geometries_between(points: Array, rows: list[int], query: OsrmQuery) -> list[Any]:
    """A line from each of the ascending `rows` of `points` to the next."""
    if query.geometries == "geojson":
        return [geometry(points_between(points, *ends), query) for ends in pairwise(rows)]
    return polyline.encode_parts(points, rows, _POLYLINE_DIGITS[query.geometries])


def points_between(points: Array, first: int, last: int) -> Array:
    """The rows from `first` to `last`. A line needs two, even where it has no length."""
    return points[first : last + 1] if first < last else points[[last, last]]
