"""Areas around sets of roads. The roads are drawn on a grid, thickened, and traced."""

import math
from typing import Any, NamedTuple

import contourpy
import numpy as np
import shapely
from contourpy import FillType, LineType, ZInterp

from routing.network.model import Network, Shapes
from routing.network.shapes import lines, wrapped_e7
from routing.support.arrays import Array, offsets, rows_of_items, take_rows
from routing.support.jit import inline, kernel, signed, unsigned
from routing.support.sphere import DEGREE_M, E7, near_deg, signed_deg

# The grid is so many cells wide for one origin, and grows up to the maximum for many.
_CELLS_ACROSS, _MAX_CELLS_ACROSS, _MIN_CELL_M = 200, 3000, 10
# Gaps between roads up to twice this wide are filled, by a morphological closing.
_CLOSING_M, _MIN_CLOSING_CELLS = 80, 3
# A smaller hole is just a large block of houses.
_MIN_HOLE_M2, _MIN_HOLE_CELLS = 250_000, 100
# A road that is this close to a reached one is a part of the same street, however far the way
# round. The two carriageways of a dual one may be further apart.
_SAME_STREET_M, _SAME_DUAL_CARRIAGEWAY_M = 25, 60
# A far road takes the ground around it out of the area, for at most so many cells.
_MAX_CLEARING_CELLS = 4
_ROUNDING_DEG = 1e-9


class CellGrid(NamedTuple):
    """Square cells over some roads, in rows from south to north."""

    corner: Array
    """The lat and lon of the centre of the first cell."""
    cell_deg: Array
    cell_m: float
    near_lon: float
    """The grid's longitudes lie within half a turn of this, so they may run on past 180."""
    area: Array
    """By row and column, whether the cell belongs to the area around the roads."""

    def positions(self, points: Array) -> Array:
        """For rows of lat, lon, the fractional row and column."""
        points = np.column_stack([points[:, 0], near_deg(points[:, 1], self.near_lon)])
        return np.asarray((points - self.corner) / self.cell_deg)

    def lon_lats(self, positions: Array) -> Array:
        """For fractional rows and columns, the lon and lat."""
        return np.asarray((self.corner + positions * self.cell_deg)[:, ::-1])


class _Lines(NamedTuple):
    """Some of the lines in a table. Line i has the points `first[i]:first[i + 1]`."""

    points_e7: Array
    first: Array
    chosen: Array


class TracedArea(NamedTuple):
    """An area around some roads, and what it was made from."""

    shape: shapely.MultiPolygon
    """It is valid, and in lon, lat."""
    grid: CellGrid
    roads: tuple[_Lines, _Lines]


def outline(shapes: Shapes, stretches: Array, connectors: Array) -> TracedArea:
    """An area that holds the stretches, and the straight ways to them.

    `connectors` has two rows of lat, lon for each of those.
    """
    origin, roads = connectors[0], _roads(shapes, stretches, connectors)
    cells_across = min(
        _MAX_CELLS_ACROSS, _CELLS_ACROSS * (1 + 2 * math.sqrt(len(connectors) / 2 - 1))
    )
    corners = np.reshape([_bounds(*part, origin[0], origin[1]) for part in roads], (-1, 2))
    low, high = corners.min(axis=0), corners.max(axis=0)
    metres_per_degree = DEGREE_M * np.array([1, max(0.01, math.cos(math.radians(origin[0])))])
    cell_m = float(max(_MIN_CELL_M, ((high - low) * metres_per_degree).max() / cells_across))
    cell_deg = cell_m / metres_per_degree
    closing_cells = max(_MIN_CLOSING_CELLS, round(_CLOSING_M / cell_m))
    margin_cells = closing_cells + 3
    corner = low - margin_cells * cell_deg

    has_road = np.zeros(((high - corner) / cell_deg).astype(int) + margin_cells + 2, bool)
    for part in roads:
        _rasterize(*part, corner, cell_deg, origin[1], has_road)
    grid = CellGrid(corner, cell_deg, cell_m, origin[1], _thicken(has_road, closing_cells))
    return TracedArea(_trace(grid), grid, roads)


def _roads(shapes: Shapes, stretches: Array, connectors: Array) -> tuple[_Lines, _Lines]:
    """The whole edges, each once and with no copy of their points, and then all other lines."""
    edges, is_whole = stretches["edge"] >> 1, np.zeros(len(shapes.first_point), bool)
    is_whole[edges.compress(stretches["end"] - stretches["start"] == 1)] = True
    points, first = lines(shapes, stretches.take(np.flatnonzero(~is_whole.take(edges))))
    first = np.append(first, len(points) + np.arange(2, len(connectors) + 1, 2))
    points_e7 = np.rint(signed_deg(np.concatenate([points, connectors])) * E7).astype(np.int32)
    return (
        _Lines(shapes.points_e7, shapes.first_point, np.flatnonzero(is_whole)),
        _Lines(points_e7, first.astype(np.int32), np.arange(len(first) - 1)),
    )


def without_roads(area: TracedArea, network: Network, stretches: Array) -> shapely.MultiPolygon:
    """The area, less the ground around some short stretches, half-way to its own roads.

    This is done with exact shapes, since a river may be narrower than a cell of the grid.
    """
    if not len(stretches):
        return area.shape
    grid, (points, first) = area.grid, lines(network.shapes, stretches)
    pieces = shapely.linestrings(grid.positions(points), indices=rows_of_items(first))
    shapely.prepare(area.shape)
    is_covered = shapely.intersects(area.shape, shapely.transform(pieces, grid.lon_lats))
    shapely.destroy_prepared(area.shape)
    if not is_covered.any():
        return area.shape
    pieces, edges = pieces[is_covered], stretches["edge"][is_covered]

    max_gap = 2 * _MAX_CLEARING_CELLS
    roads, gaps = _roads_near(area, pieces, max_gap), np.full(len(pieces), float(max_gap))
    (rows, _), distances = shapely.STRtree(roads).query_nearest(
        pieces, max_gap, return_distance=True, all_matches=False
    )
    gaps[rows] = distances
    is_one_way = network.edges.is_open[edges] != network.edges.is_open[edges ^ 1]
    is_apart = gaps * grid.cell_m > np.where(is_one_way, _SAME_DUAL_CARRIAGEWAY_M, _SAME_STREET_M)
    if not is_apart.any():
        return area.shape
    clearing = shapely.union_all(shapely.buffer(pieces[is_apart], gaps[is_apart] / 2, quad_segs=2))
    clearing = shapely.transform(clearing, grid.lon_lats)
    parts = shapely.get_parts(area.shape - clearing)

    # What is left beyond a far road holds no reached one, and goes too.
    road_lines = shapely.transform(shapely.multilinestrings(roads), grid.lon_lats)
    is_kept = shapely.intersects(road_lines, parts) | ~shapely.dwithin(
        clearing, parts, _ROUNDING_DEG
    )
    return shapely.multipolygons(parts[is_kept])


def _roads_near(area: TracedArea, pieces: Array, cells: int) -> Array:
    """The area's segments within some cells of the pieces, and a few more, in rows and columns."""
    grid, ends_e7 = area.grid, []
    is_near = np.zeros(grid.area.shape, bool)
    _fill_boxes(shapely.bounds(pieces) + np.array([-1, -1, 1, 1]) * (cells + 2), is_near)
    for part in area.roads:
        starts = np.empty(len(part.points_e7), np.int64)
        count = _list_segments(*part, grid.corner, grid.cell_deg, grid.near_lon, is_near, starts)
        ends_e7.append(part.points_e7[(starts[:count, None] + (0, 1)).ravel()])
    ends = grid.positions(np.concatenate(ends_e7) / E7)
    return np.asarray(shapely.linestrings(ends.reshape(-1, 2, 2)))


def _fill_boxes(boxes: Array, cells: Array) -> None:
    """Set the cells in some boxes, each given by its first row and column and its last."""
    for south, west, north, east in boxes.clip(0).astype(int).tolist():
        cells[south : north + 1, west : east + 1] = True


@kernel
def _bounds(
    points_e7: Array, first: Array, chosen: Array, lat: float, lon: float
) -> tuple[float, float, float, float]:
    """The south, west, north and east of some lines and a point, within half a turn of that."""
    south, north, west, east = lat * E7, lat * E7, 0.0, 0.0
    for line in chosen:
        for point in range(unsigned(first[line]), unsigned(first[line + 1])):
            offset = wrapped_e7(points_e7[point, 1] - lon * E7)
            south, north = min(south, points_e7[point, 0]), max(north, points_e7[point, 0])
            west, east = min(west, offset), max(east, offset)
    return south / E7, lon + west / E7, north / E7, lon + east / E7


@kernel
def _rasterize(
    points_e7: Array,
    first: Array,
    chosen: Array,
    corner: Array,
    cell_deg: Array,
    near_lon: float,
    cells: Array,
) -> None:
    """Set the cells that some lines pass."""
    scale = _scale(corner, cell_deg, near_lon)
    for line in chosen:
        row, column = _cell(points_e7, signed(first[line]), scale)
        cells[unsigned(row), unsigned(column)] = True
        for point in range(first[line] + 1, first[line + 1]):
            next_row, next_column = _cell(points_e7, point, scale)
            rise, run = next_row - row, next_column - column
            step_count = int(max(abs(rise), abs(run))) + 1
            for step in range(1, step_count):
                share = step / step_count
                cells[unsigned(row + share * rise), unsigned(column + share * run)] = True
            row, column = next_row, next_column
            cells[unsigned(row), unsigned(column)] = True


@kernel
def _list_segments(
    points_e7: Array,
    first: Array,
    chosen: Array,
    corner: Array,
    cell_deg: Array,
    near_lon: float,
    cells: Array,
    starts: Array,
) -> int:
    """List the first point of each segment whose box has a cell that is set, and count them."""
    scale, count = _scale(corner, cell_deg, near_lon), 0
    for line in chosen:
        for point in range(signed(first[line]), first[line + 1] - 1):
            a, b = _cell(points_e7, point, scale), _cell(points_e7, point + 1, scale)
            if has_cell(cells, min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])):
                starts[count], count = point, count + 1
    return count


@inline
def has_cell(cells: Array, south: float, west: float, north: float, east: float) -> bool:
    """Whether any cell is set in a box of rows and columns, which may reach beyond the grid."""
    for row in range(max(0, int(south)), min(cells.shape[0], int(north) + 1)):
        for column in range(max(0, int(west)), min(cells.shape[1], int(east) + 1)):
            if cells[unsigned(row), unsigned(column)]:
                return True
    return False


@inline
def _scale(corner: Array, cell_deg: Array, near_lon: float) -> tuple[float, ...]:
    """What `_cell` needs of a grid, worked out once."""
    rows_per_e7, columns_per_e7 = 1 / (cell_deg[0] * E7), 1 / (cell_deg[1] * E7)
    equator_row = 0.5 - corner[0] / cell_deg[0]
    near_column = 0.5 + (near_lon - corner[1]) / cell_deg[1]
    return rows_per_e7, columns_per_e7, equator_row, near_column, near_lon * E7


@inline
def _cell(points_e7: Array, point: int, scale: tuple[float, ...]) -> tuple[float, float]:
    """A point's row and column, whose whole parts are those of its cell."""
    rows_per_e7, columns_per_e7, equator_row, near_column, near_lon_e7 = scale
    east_e7 = wrapped_e7(points_e7[unsigned(point), 1] - near_lon_e7)
    return (
        equator_row + points_e7[unsigned(point), 0] * rows_per_e7,
        near_column + east_e7 * columns_per_e7,
    )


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


def _trace(grid: CellGrid) -> shapely.MultiPolygon:
    """The grid's area as polygons. Small holes are filled, both in those and in the grid.

    A contour half-way between the cells never touches itself, so the polygons are valid.
    """
    area, hole_cells = grid.area, max(_MIN_HOLE_CELLS, _MIN_HOLE_M2 / grid.cell_m**2)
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
    corners = (extreme.reduceat(xy, first_point[:-1]) for extreme in (np.minimum, np.maximum))
    _fill_boxes(np.hstack([corner[~is_kept, ::-1] for corner in corners]), area)
    first_point, points = take_rows(first_point, np.flatnonzero(is_kept))
    lon_lat = grid.corner[::-1] + xy[points] * grid.cell_deg[::-1]
    ragged_offsets = first_point, offsets(is_kept)[first_ring], np.array([0, len(first_ring) - 1])
    (shape,) = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, lon_lat, ragged_offsets)
    if len(first_ring) == 2 or is_kept.all():
        return shape
    polygons = shapely.get_parts(shape)  # One may lie in a hole that is now filled.
    inner = shapely.STRtree(polygons).query(polygons, "contains_properly")[1]
    return shapely.multipolygons(np.delete(polygons, inner))
