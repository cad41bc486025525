"""The geometry of edges, whole or in part."""

from typing import Any

import numpy as np

from routing import sphere
from routing.arrays import Array, owners
from routing.jit import inline, kernel, signed, unsigned
from routing.network.model import Shapes
from routing.sphere import E7

STRETCH = np.dtype(
    [("edge", "i8"), ("start", "f8"), ("end", "f8"), ("length_m", "f8"), ("duration_s", "f8")]
)
"""A directed edge, travelled from the fraction `start` of its length to the fraction `end`."""

_HALF_TURN_E7 = 180 * E7


def build_shapes(first_point: Array, points_e7: Array) -> tuple[Shapes, Array]:
    """The shapes, and each edge's length in metres."""
    points_deg = points_e7 / E7
    steps_m = np.zeros(len(points_deg))
    steps_m[1:] = sphere.distance_m(points_deg[:-1], points_deg[1:])
    del points_deg
    steps_m[first_point[:-1]] = 0
    edge = owners(first_point)
    along_m = np.cumsum(steps_m)
    along_m -= along_m[first_point[:-1]][edge]
    lengths_m = along_m[first_point[1:] - 1]
    fractions = (along_m / np.maximum(lengths_m, 1e-9)[edge]).astype(np.float32)
    fractions[first_point[1:] - 1] = 1
    return Shapes(first_point.astype(np.int32), points_e7, fractions), lengths_m


def departure_bearings_deg(shapes: Shapes) -> Array:
    """By directed edge, the direction of its first segment."""
    first, last = shapes.first_point[:-1], shapes.first_point[1:] - 1
    start = np.column_stack([first, last]).ravel()
    toward = np.column_stack([first + 1, last - 1]).ravel()
    return sphere.bearing_deg(shapes.points_e7[start] / E7, shapes.points_e7[toward] / E7)


def stretches_of(directed_edges: Array, start: Array | float = 0, end: Array | float = 1) -> Array:
    stretches = np.zeros(len(directed_edges), STRETCH)
    stretches["edge"], stretches["start"], stretches["end"] = directed_edges, start, end
    return stretches


def lines(shapes: Shapes, stretches: Array, *, joined: bool = False) -> tuple[Array, Array]:
    """Rows of lat, lon, and the `first` array that parts them into stretches.

    If `joined`, they form one line, and a stretch's first point is the last of the one before.
    """
    edges = stretches["edge"] >> 1
    most_points = int((shapes.first_point[edges + 1] - shapes.first_point[edges]).sum())
    points, first = np.empty((most_points, 2)), np.empty(len(stretches) + 1, np.int64)
    return points[: write_lines(shapes, stretches, joined, points, first)], first


def linestring(points: Array) -> Any:
    """A shapely line in lon, lat, which runs on past longitude 180 instead of jumping back."""
    import shapely

    return shapely.linestrings(sphere.near_deg(points[:, 1], points[0, 1]), points[:, 0])


def linestrings(shapes: Shapes, stretches: Array, near_lon: float | None = None) -> Array:
    """A `linestring` for each stretch.

    Longitudes lie within half a turn of `near_lon`, or else of each line's first point.
    """
    import shapely

    points, first = lines(shapes, stretches)
    line = owners(first)
    lon = sphere.near_deg(points[:, 1], points[first[line], 1] if near_lon is None else near_lon)
    return np.asarray(shapely.linestrings(lon, points[:, 0], indices=line), object)


@kernel
def write_lines(shapes: Shapes, stretches: Array, joined: bool, points: Array, first: Array) -> int:
    count = 0
    for index in range(len(stretches)):
        stretch = stretches[index]
        edge, is_reversed = stretch.edge >> 1, stretch.edge & 1
        low, high = shapes.first_point[edge], shapes.first_point[edge + 1] - 1
        start, end = stretch.start, stretch.end
        if is_reversed:
            start, end = 1 - start, 1 - end
        if joined and index:
            first[index] = count - 1
        else:
            first[index] = count
            points[count, 0], points[count, 1] = point_at(shapes, edge, start)
            count += 1
        for step in range(1, high - low):
            point = unsigned(high - step if is_reversed else low + step)
            if abs(end - start) == 1 or min(start, end) < shapes.fractions[point] < max(start, end):
                points[count, 0] = shapes.points_e7[point, 0] / E7
                points[count, 1] = shapes.points_e7[point, 1] / E7
                count += 1
        points[count, 0], points[count, 1] = point_at(shapes, edge, end)
        count += 1
    first[len(stretches)] = count
    return count


@inline
def wrapped_e7(longitude_e7: float) -> float:
    """A longitude, or a difference of two, brought within half a turn."""
    if longitude_e7 > _HALF_TURN_E7:
        return longitude_e7 - 2 * _HALF_TURN_E7
    return longitude_e7 + 2 * _HALF_TURN_E7 if longitude_e7 < -_HALF_TURN_E7 else longitude_e7


@inline
def point_between(shapes: Shapes, point: int, share: float) -> tuple[float, float]:
    """Lat and lon, this share of the way from a point to the next."""
    lat, lon = np.float64(shapes.points_e7[point, 0]), np.float64(shapes.points_e7[point, 1])
    lat += share * (shapes.points_e7[point + 1, 0] - lat)
    lon += share * wrapped_e7(shapes.points_e7[point + 1, 1] - lon)
    return lat / E7, wrapped_e7(lon) / E7


@inline
def point_at(shapes: Shapes, edge: int, fraction: float) -> tuple[float, float]:
    low, high = signed(shapes.first_point[edge]), shapes.first_point[edge + 1] - 1
    if fraction <= 0 or fraction >= 1:
        point = low if fraction <= 0 else high
        return shapes.points_e7[point, 0] / E7, shapes.points_e7[point, 1] / E7
    while shapes.fractions[low + 1] < fraction:
        low += 1
    before, after = shapes.fractions[low], shapes.fractions[low + 1]
    return point_between(shapes, low, (fraction - before) / (after - before))
