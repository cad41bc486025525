"""A grid that finds the nearest road several times as quickly as the tree of `spatial.py`.

Each cell lists the segments that pass through it or near it, so a point looks at one list. That
settles the matter only if a road is near, and other points are left to the tree. Both give the
same snap. The grid is not stored, and is built only when many points are to be snapped.
"""

import math
from typing import NamedTuple

import numpy as np

from routing.network.model import Network
from routing.network.spatial import (
    UNIT_M,
    bounds_deg,
    leaf_segments,
    place_on_edge,
    squared_to_segment,
)
from routing.search.graph import NONE
from routing.support.arrays import Array, offsets
from routing.support.jit import inline, kernel, pinned, prefetch, select, signed, unsigned
from routing.support.sphere import E7

_MIN_CELL_M = 35
_MARGIN = 0.8
"""A cell also lists the segments that are within this share of its size."""
_MIN_POINTS, _POINTS_PER_SEGMENT = 5000, 0.3
"""Snapping so many points by the tree takes about as long as building the grid."""
_MAX_SEGMENTS = 2_000_000
"""The grid takes about 150 bytes for each."""
_PREFETCH_AHEAD, _NUMBERS_PER_CACHE_LINE = 3, 16
_MAX_LON_DEG = 170
"""The grid does not wrap around longitude 180, so it serves no network that comes near that."""


class SegmentGrid(NamedTuple):
    """Most cells of a region are empty, so cells that lie far apart may share a list."""

    rows_per_unit: float
    """A unit is 1e-7 degrees. Row 0 begins at the equator, and column 0 at longitude 0."""
    columns_per_unit: float
    row_stride: int
    """How many lists lie between a cell's and that of the cell north of it."""
    first: Array
    """List i is `segments[first[i]:first[i + 1]]`. The number of lists is a power of two."""
    segments: Array
    """Rows of an edge, and the point at which the segment begins."""

    @classmethod
    def of(cls, network: Network) -> "SegmentGrid":
        """The grid of a network, pinned for kernels."""
        south, west, north, east = bounds_deg(network.tree)
        segment_count = _segment_count(network)
        # Long segments get large cells, so that each is in only a few lists.
        steps = np.abs(np.diff(network.shapes.points_e7.astype(float), axis=0))
        steps[network.shapes.first_point[1:-1] - 1] = 0  # These lead from one edge to the next.
        rows_per_unit = 1 / max(_MIN_CELL_M / UNIT_M, steps.sum() / segment_count / 2)
        columns_per_unit = rows_per_unit * math.cos(math.radians((south + north) / 2))
        row_stride = int((east - west) * E7 * columns_per_unit) + 3 | 1
        cell_count = row_stride * (int((north - south) * E7 * rows_per_unit) + 3)
        list_count = 1 << min(cell_count, 4 * segment_count).bit_length()

        # The first pass only counts. The second moves each list's position from start to end.
        layout, sizes = (rows_per_unit, columns_per_unit, row_stride), np.zeros(list_count + 1, int)
        _list_segments(network, pinned(cls(*layout, sizes, np.empty((0, 2), np.int32))))
        first = offsets(sizes[:-1])
        segments = np.empty((first[-1], 2), np.int32)
        _list_segments(network, pinned(cls(*layout, first.copy(), segments)))
        return pinned(cls(*layout, first, segments))


NO_GRID = pinned(SegmentGrid(1.0, 1.0, 1, np.zeros(2, np.int64), np.zeros((0, 2), np.int32)))
"""A grid with one empty list, which leaves every point to the tree."""


def is_grid_due(network: Network, point_count: float) -> bool:
    """Whether a network can have a grid, and snapping so many points repays building it."""
    segment_count = _segment_count(network)
    if point_count < max(_MIN_POINTS, _POINTS_PER_SEGMENT * segment_count):
        return False
    if not network.about.has_coordinates or not 0 < segment_count <= _MAX_SEGMENTS:
        return False
    _, west, _, east = bounds_deg(network.tree)
    return max(-west, east) < _MAX_LON_DEG


def _segment_count(network: Network) -> int:
    return len(network.shapes.points_e7) - (len(network.shapes.first_point) - 1)


@inline
def snap_by_grid(network: Network, grid: SegmentGrid, snap: np.record, radius_m: float) -> bool:
    """Put a snap without a heading or a side on the nearest edge of any kind.

    Returns False if none is within the radius, or near enough to be sure that it is the nearest.
    """
    lat, lon, cos_lat = snap.lat * E7, snap.lon * E7, math.cos(math.radians(snap.lat))
    y, x = lat * grid.rows_per_unit, lon * grid.columns_per_unit
    row, column = math.floor(y), math.floor(x)
    # Every segment within this distance is in the cell's list, with 1% to spare for rounding.
    reach = 0.99 * min(
        (_MARGIN + min(y - row, row + 1 - y)) / grid.rows_per_unit,
        (_MARGIN + min(x - column, column + 1 - x)) / grid.columns_per_unit * cos_lat,
    )
    best, best_item, best_share = min(reach, radius_m / UNIT_M) ** 2, signed(NONE), 0.0
    cell = _list_of_cell(grid, row, column)
    for item in range(unsigned(grid.first[cell]), unsigned(grid.first[cell + 1])):
        point = unsigned(grid.segments[item, 1])
        squared, share = squared_to_segment(network.shapes.points_e7, point, lat, lon, cos_lat)
        best_item = select(squared < best, signed(item), best_item)
        best_share, best = select(squared < best, share, best_share), min(best, squared)
    if best_item == NONE:
        return False
    edge, point = signed(grid.segments[best_item, 0]), signed(grid.segments[best_item, 1])
    snap.distance_m, snap.barred = math.sqrt(best) * UNIT_M, 0
    place_on_edge(network, snap, edge, point, best_share, cos_lat)
    return True


@inline
def prefetch_cells(grid: SegmentGrid, snaps: Array, index: int) -> None:
    """Start loading what later snaps will need: first where their list is, and then the list."""
    if index + 2 * _PREFETCH_AHEAD < len(snaps):
        prefetch(grid.first, _list_of_point(grid, snaps[index + 2 * _PREFETCH_AHEAD]))
        prefetch_cell(grid, snaps[index + _PREFETCH_AHEAD])


@inline
def prefetch_cell(grid: SegmentGrid, snap: np.record) -> None:
    """Start loading the list for a snap."""
    start = 2 * grid.first[_list_of_point(grid, snap)]
    for line in range(3):
        prefetch(grid.segments, start + line * _NUMBERS_PER_CACHE_LINE)


@inline
def _list_of_point(grid: SegmentGrid, snap: np.record) -> int:
    if math.isnan(snap.lat):
        return 0
    y, x = snap.lat * E7 * grid.rows_per_unit, snap.lon * E7 * grid.columns_per_unit
    return _list_of_cell(grid, math.floor(y), math.floor(x))


@kernel
def _list_segments(network: Network, grid: SegmentGrid) -> None:
    """Add each segment to its cells' lists, at the positions in `grid.first`, which advance.

    Later leaves come first, since those win a tie in `snap_within`.
    """
    for leaf in range(len(network.tree.leaves) - 1, -1, -1):
        edge, start, end = leaf_segments(network, leaf)
        for point in range(start, end):
            _list_segment(grid, network.shapes.points_e7, signed(edge), signed(point))


@inline
def _list_segment(grid: SegmentGrid, points_e7: Array, edge: int, point: int) -> None:
    y, x = points_e7[point, 0] * grid.rows_per_unit, points_e7[point, 1] * grid.columns_per_unit
    rise = points_e7[point + 1, 0] * grid.rows_per_unit - y
    run = points_e7[point + 1, 1] * grid.columns_per_unit - x
    for row in _cells_near(y, y + rise):
        # The part of the segment that is near this row lies between two shares of its length.
        start, end = 0.0, 1.0
        if rise:
            start = min(1.0, max(0.0, (row - _MARGIN - y) / rise))
            end = min(1.0, max(0.0, (row + 1 + _MARGIN - y) / rise))
        for column in _cells_near(x + start * run, x + end * run):
            cell = _list_of_cell(grid, row, column)
            if len(grid.segments):
                grid.segments[grid.first[cell], 0] = edge
                grid.segments[grid.first[cell], 1] = point
            grid.first[cell] += 1


@inline
def _cells_near(start: float, end: float) -> range:
    """The rows, or the columns, that are within the margin of an interval."""
    return range(math.floor(min(start, end) - _MARGIN), math.floor(max(start, end) + _MARGIN) + 1)


@inline
def _list_of_cell(grid: SegmentGrid, row: int, column: int) -> int:
    list_count = len(grid.first) - 1
    return (row * grid.row_stride + column) & (list_count - 1)
