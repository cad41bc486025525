"""Areas around sets of roads. The roads are drawn on a grid, thickened, and traced."""

import math
from typing import Any

import contourpy
import numpy as np
import shapely
from contourpy import FillType, LineType, ZInterp

from routing.network.model import Shapes
from routing.network.shapes import lines
from routing.support.arrays import Array, offsets, take_rows
from routing.support.jit import kernel, unsigned
from routing.support.sphere import DEGREE_M, near_deg

# The grid is so many cells wide for one origin, and grows up to the maximum for many.
_CELLS_ACROSS, _MAX_CELLS_ACROSS, _MIN_CELL_M = 200, 3000, 10
# Gaps between roads up to twice this wide are filled, by a morphological closing.
_CLOSING_M, _MIN_CLOSING_CELLS = 80, 3
# A smaller hole is just a large block of houses.
_MIN_HOLE_M2, _MIN_HOLE_CELLS = 250_000, 100


def outline(shapes: Shapes, stretches: Array, connectors: Array) -> shapely.MultiPolygon:
    """A valid area in lon, lat that holds the stretches, and the straight ways to them.

    `connectors` has two rows of lat, lon for each of those.
    """
    origin = connectors[0]
    connectors[:, 1] = near_deg(connectors[:, 1], origin[1])
    cells_across = min(
        _MAX_CELLS_ACROSS, _CELLS_ACROSS * (1 + 2 * math.sqrt(len(connectors) / 2 - 1))
    )
    # Most roads come in both directions, and need be drawn only once.
    is_drawn = np.zeros(2 * len(shapes.first_point), bool)
    edge, is_whole = stretches["edge"], stretches["end"] - stretches["start"] == 1
    is_drawn[edge.compress(is_whole & (edge & 1 == 0))] = True
    points, first = lines(shapes, stretches.compress(~is_drawn.take(edge ^ 1)))
    lat, lon = points.T
    if lon.max(initial=origin[1]) - lon.min(initial=origin[1]) > 180:
        lon[:] = near_deg(lon, origin[1])
    low, high = connectors.min(axis=0), connectors.max(axis=0)
    low = np.array([lat.min(initial=low[0]), lon.min(initial=low[1])])
    high = np.array([lat.max(initial=high[0]), lon.max(initial=high[1])])
    metres_per_degree = DEGREE_M * np.array([1, max(0.01, math.cos(math.radians(origin[0])))])
    cell_m = max(_MIN_CELL_M, ((high - low) * metres_per_degree).max() / cells_across)
    cell_deg = cell_m / metres_per_degree
    closing_cells = max(_MIN_CLOSING_CELLS, round(_CLOSING_M / cell_m))
    margin_cells = closing_cells + 3
    corner = low - margin_cells * cell_deg

    grid = np.zeros(((high - corner) / cell_deg).astype(int) + margin_cells + 2, bool)
    _rasterize(connectors, np.arange(0, len(connectors) + 1, 2), corner, cell_deg, grid)
    _rasterize(points, first, corner, cell_deg, grid)
    hole_cells = max(_MIN_HOLE_CELLS, _MIN_HOLE_M2 / cell_m**2)
    return _contours(_thicken(grid, closing_cells), hole_cells, corner, cell_deg)


@kernel
def _rasterize(points: Array, first: Array, corner: Array, cell_deg: Array, grid: Array) -> None:
    """Set the cells that some lines pass. Line i has the points `first[i]:first[i + 1]`."""
    south, west = corner[0], corner[1]
    rows_per_deg, columns_per_deg = 1 / cell_deg[0], 1 / cell_deg[1]
    for line in range(len(first) - 1):
        for point in range(first[line], first[line + 1] - 1):
            row = (points[point, 0] - south) * rows_per_deg + 0.5
            column = (points[point, 1] - west) * columns_per_deg + 0.5
            rise = (points[point + 1, 0] - points[point, 0]) * rows_per_deg
            run = (points[point + 1, 1] - points[point, 1]) * columns_per_deg
            step_count = int(max(abs(rise), abs(run))) + 1
            rise, run = rise / step_count, run / step_count
            for step in range(step_count + 1):
                grid[unsigned(row + step * rise), unsigned(column + step * run)] = True


def _thicken(grid: Array, closing_cells: int) -> Array:
    """Widen the roads by a cell, and fill the gaps between them."""
    # The grid is treated as flat. Its margin keeps roads from spreading round the end of a row.
    row = grid.shape[1]
    area = _dilate(_dilate(grid.ravel(), row), 1)
    for _ in range(2):  # Grow the area, and then grow the outside back.
        for _ in range(closing_cells):
            area = _dilate(area, row, 1)
        area = ~area
    return area.reshape(grid.shape)


def _dilate(cells: Array, *steps: int) -> Array:
    """The cells, and those that lie one of the steps before or after one."""
    dilated = cells.copy()
    for step in steps:
        dilated[step:] |= cells[:-step]
        dilated[:-step] |= cells[step:]
    return dilated


def _contours(
    area: Array, hole_cells: float, corner: Array, cell_deg: Array
) -> shapely.MultiPolygon:
    """A contour half-way between the cells never touches itself, so the polygons are valid."""
    y, x = np.indices(area.shape, float)
    # `contour_generator` takes longer to look for gaps in the data than this does to trace them.
    tracer: Any = contourpy.SerialContourGenerator(
        x, y, area.astype(float), None, corner_mask=False, quad_as_tri=False,  # type: ignore[arg-type]
        line_type=LineType.Separate, fill_type=FillType.ChunkCombinedOffsetOffset,
        z_interp=ZInterp.Linear,
    )  # fmt: skip
    (xy,), (first_point,), (first_ring,) = tracer.filled(0.5, 2)
    first_point, first_ring = first_point.astype(int), first_ring.astype(int)
    shoelace_sums = np.append(0, np.cumsum(xy[:-1, 0] * xy[1:, 1] - xy[1:, 0] * xy[:-1, 1]))
    is_kept = (
        np.abs(shoelace_sums[first_point[1:] - 1] - shoelace_sums[first_point[:-1]]) / 2
        >= hole_cells
    )
    is_kept[first_ring[:-1]] = True  # These are the outer rings.
    first_point, points = take_rows(first_point, np.flatnonzero(is_kept))
    lon_lat = corner[::-1] + xy[points] * cell_deg[::-1]
    ragged_offsets = first_point, offsets(is_kept)[first_ring], np.array([0, len(first_ring) - 1])
    (shape,) = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, lon_lat, ragged_offsets)
    if len(first_ring) == 2 or is_kept.all():
        return shape
    polygons = shapely.get_parts(shape)  # One may lie in a hole that is now filled.
    inner = shapely.STRtree(polygons).query(polygons, "contains_properly")[1]
    return shapely.multipolygons(np.delete(polygons, inner))
