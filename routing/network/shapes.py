"""The geometry of edges, whole or in part."""

import numpy as np

from routing.network.model import Shapes
from routing.support import sphere
from routing.support.arrays import Array, require_int32_count, rows_of_items
from routing.support.jit import inline, kernel, pinned, signed, unsigned
from routing.support.sphere import E7

STRETCH = np.dtype(
    [
        ("edge", "i4"),  # the directed edge
        ("point", "i4"),  # the index of its first point in the line of its leg
        ("start", "f8"),
        ("end", "f8"),
        ("length_m", "f8"),
        ("duration_s", "f8"),  # including the turn into it
        ("turn_s", "f4"),  # the time for that turn alone
        ("cost", "f4"),  # not including that turn
    ]
)
"""A directed edge, travelled from the fraction `start` of its length to the fraction `end`."""

NO_NODE_IDS, NO_HEIGHTS = np.zeros(0, np.int64), np.zeros(0, np.float32)

_HALF_TURN_E7 = 180 * E7
# Working out distances and bearings takes ten times the memory of the points, so it is sliced.
_EDGES_PER_SLICE = 1 << 14


def build_shapes(
    first_point: Array, points_e7: Array, node_ids: Array = NO_NODE_IDS
) -> tuple[Shapes, Array]:
    """The shapes of edges with these points, and each edge's length in metres."""
    require_int32_count(len(points_e7))
    lengths_m, fractions = np.empty(len(first_point) - 1), np.empty(len(points_e7), np.float32)
    for start in range(0, len(lengths_m), _EDGES_PER_SLICE):
        first = first_point[start : start + _EDGES_PER_SLICE + 1]
        edges, points = slice(start, start + _EDGES_PER_SLICE), slice(first[0], first[-1])
        lengths_m[edges], fractions[points] = _lengths_and_fractions(
            first - first[0], points_e7[points] / E7
        )
    shapes = Shapes(first_point.astype(np.int32), points_e7, fractions, node_ids, NO_HEIGHTS)
    return shapes, lengths_m


def _lengths_and_fractions(first_point: Array, points_deg: Array) -> tuple[Array, Array]:
    """The lengths of some lines, and how far along its line each point lies."""
    steps_m = np.append(0, sphere.distance_m(points_deg[:-1], points_deg[1:]))
    steps_m[first_point[:-1]] = 0
    line, along_m = rows_of_items(first_point), np.cumsum(steps_m)
    along_m -= along_m[first_point[:-1]][line]
    lengths_m = along_m[first_point[1:] - 1]
    fractions = along_m / np.maximum(lengths_m, 1e-9)[line]
    fractions[first_point[1:] - 1] = 1
    return lengths_m, fractions


def departure_bearings_deg(shapes: Shapes) -> Array:
    """By directed edge, the compass direction of its first segment."""
    points_e7, slices = shapes.points_e7, [np.zeros(0)]
    for edge in range(0, len(shapes.first_point) - 1, _EDGES_PER_SLICE):
        bounds = shapes.first_point[edge : edge + _EDGES_PER_SLICE + 1]
        first, last = bounds[:-1], bounds[1:] - 1
        start = np.column_stack([first, last]).ravel()
        toward = np.column_stack([first + 1, last - 1]).ravel()
        slices.append(sphere.bearing_deg(points_e7[start] / E7, points_e7[toward] / E7))
    return np.concatenate(slices)


def stretches_of(directed_edges: Array, start: Array | float = 0, end: Array | float = 1) -> Array:
    """STRETCH records for these directed edges, with only the geometry filled in."""
    stretches = np.zeros(len(directed_edges), STRETCH)
    stretches["edge"], stretches["start"], stretches["end"] = directed_edges, start, end
    return stretches


def lines(shapes: Shapes, stretches: Array) -> tuple[Array, Array]:
    """The points of stretches as rows of lat, lon, and the index of each stretch's first point."""
    edges = stretches["edge"] >> 1
    max_points = int((shapes.first_point.take(edges + 1) - shapes.first_point.take(edges)).sum())
    points, first = np.empty((max_points, 2)), np.empty(len(stretches) + 1, np.int64)
    point_count = _write_lines(pinned(shapes), stretches, points, first)
    return points[:point_count], first


def linestrings(points: Array, first: Array, near_lon: float | None = None) -> Array:
    """What `lines` gives, as shapely lines that run on past longitude 180 instead of jumping back.

    Longitudes lie within half a turn of `near_lon`, or else of each line's first point.
    """
    import shapely

    xy = points.take((1, 0), axis=1)
    if near_lon is not None:
        xy[:, 0] = sphere.near_deg(xy[:, 0], near_lon)
    elif len(xy) and np.ptp(xy[:, 0]) > 180:
        xy[:, 0] = sphere.near_deg(xy[:, 0], xy[first[rows_of_items(first)], 0])
    return np.asarray(shapely.from_ragged_array(shapely.GeometryType.LINESTRING, xy, (first,)))


@kernel
def _write_lines(shapes: Shapes, stretches: Array, points: Array, first: Array) -> int:
    count = 0
    for index in range(len(stretches)):
        first[index] = count
        count = write_line(shapes, stretches[index], points, count)
    first[len(stretches)] = count
    return count


@inline
def write_line(shapes: Shapes, stretch: np.record, points: Array, row: int) -> int:
    """Write a stretch's points into `points` from `row` on, and return the row after the last."""
    edge, is_reversed = signed(stretch.edge >> 1), stretch.edge & 1
    low, high = signed(shapes.first_point[edge]), shapes.first_point[edge + 1] - 1
    point, step = (high, -1) if is_reversed else (low, 1)
    if stretch.end - stretch.start == 1:  # It is the whole edge.
        for offset in range(high - low + 1):
            _write_point(shapes, point + offset * step, points, row + offset)
        return row + high - low + 1  # type: ignore[no-any-return]
    start, end = (
        (1 - stretch.start, 1 - stretch.end) if is_reversed else (stretch.start, stretch.end)
    )
    points[row, 0], points[row, 1] = point_at(shapes, edge, start)
    row += 1
    for inner in range(point + step, point + step * (high - low), step):
        if min(start, end) < shapes.fractions[inner] < max(start, end):
            _write_point(shapes, inner, points, row)
            row += 1
    points[row, 0], points[row, 1] = point_at(shapes, edge, end)
    return row + 1


@inline
def _write_point(shapes: Shapes, point: int, points: Array, row: int) -> None:
    points[unsigned(row), 0] = shapes.points_e7[unsigned(point), 0] / E7
    points[unsigned(row), 1] = shapes.points_e7[unsigned(point), 1] / E7


@inline
def wrapped_e7(longitude_e7: float) -> float:
    """A longitude, or a difference of two, brought between -180 and 180 degrees."""
    if longitude_e7 > _HALF_TURN_E7:
        return longitude_e7 - 2 * _HALF_TURN_E7
    return longitude_e7 + 2 * _HALF_TURN_E7 if longitude_e7 < -_HALF_TURN_E7 else longitude_e7


@inline
def point_between(shapes: Shapes, point: int, share: float) -> tuple[float, float]:
    """The lat and lon at this share of the way from a point to the next."""
    lat, lon = np.float64(shapes.points_e7[point, 0]), np.float64(shapes.points_e7[point, 1])
    lat += share * (shapes.points_e7[point + 1, 0] - lat)
    lon += share * wrapped_e7(shapes.points_e7[point + 1, 1] - lon)
    return lat / E7, wrapped_e7(lon) / E7


@inline
def point_at(shapes: Shapes, edge: int, fraction: float) -> tuple[float, float]:
    """The lat and lon at this fraction of an edge's length."""
    low, high = signed(shapes.first_point[edge]), shapes.first_point[edge + 1] - 1
    if fraction <= 0 or fraction >= 1:
        point = low if fraction <= 0 else high
        return shapes.points_e7[point, 0] / E7, shapes.points_e7[point, 1] / E7
    while shapes.fractions[low + 1] < fraction:
        low += 1
    before, after = shapes.fractions[low], shapes.fractions[low + 1]
    return point_between(shapes, low, (fraction - before) / (after - before))
