"""The height of every point of the roads, from rasters of the ground."""

import warnings
import zipfile
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from routing.errors import InputError
from routing.network.model import Shapes
from routing.search.graph import components
from routing.support.arrays import Array, rows_of_items
from routing.support.progress import notice
from routing.support.sphere import DEGREE_M, E7

_MIN_HEIGHT_M, _MAX_HEIGHT_M = -500, 9000  # any other value is a void that is not declared
_TILE_CELLS = 2048  # a raster is read in squares of this many cells a side
# Heights are smoothed over this distance. A road is graded, and does not follow the slopes,
# treetops and roofs that share its cells.
_SMOOTHING_CELLS, _MIN_SMOOTHING_M = 2, 20
_FIXED_POINT_WEIGHT = 1e9  # smoothing does not move a point with this weight
_RASTER_SUFFIXES = (".hgt", ".tif", ".tiff")
_METRES_PER_UNIT = {"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200 / 3937}


def road_heights_m(
    files: Sequence[Path], shapes: Shapes, lengths_m: Array, is_off_ground: Array
) -> Array:
    """The height of each point of the shapes, or NaN where no file reaches.

    `is_off_ground` marks the edges on bridges, in tunnels and on ferries. Those, and the rasters'
    voids, get an even slope between the heights at their ends. The first file with a height counts.
    """
    if not find_spec("rasterio"):
        raise InputError("Elevation needs an extra.", "Run: pip install 'osm-routing[elevation]'.")
    _, first_point, node = np.unique(shapes.node_ids, return_index=True, return_inverse=True)
    points_deg = shapes.points_e7[first_point] / E7
    heights_m, is_covered = np.full(len(points_deg), np.nan), np.zeros(len(points_deg), bool)
    smoothing_m = float(_MIN_SMOOTHING_M)
    for file in files:
        missing = np.flatnonzero(np.isnan(heights_m))
        heights_m[missing], is_within, cell_m = _sample_raster(file, points_deg[missing])
        if is_within.any():
            smoothing_m = max(smoothing_m, _SMOOTHING_CELLS * cell_m)
        is_covered[missing] |= is_within
    if np.isnan(heights_m).all():
        raise InputError(f"{', '.join(map(str, files))} has no heights where these roads are.")
    if not is_covered.all():
        notice(
            f"The elevation data leaves out {1 - is_covered.mean():.0%} of the roads' points, "
            "which count as level."
        )

    edge = rows_of_items(shapes.first_point)
    is_on_ground = np.bincount(node, ~is_off_ground[edge]) > 0  # by node: on any of its edges
    heights_m[~is_on_ground] = np.nan
    # A segment joins a point to the next one of its edge.
    point = np.flatnonzero((edge[:-1] == edge[1:]) & is_covered[node[:-1]] & is_covered[node[1:]])
    gaps_m = np.maximum(np.diff(shapes.fractions)[point] * lengths_m[edge[point]], 0.5)
    tail, head = node[point], node[point + 1]
    _fill_unknown_heights(heights_m, tail, head, gaps_m)
    return _smoothed(heights_m, tail, head, gaps_m, smoothing_m)[node].astype(np.float32)


def _sample_raster(file: Path, points_deg: Array) -> tuple[Array, Array, float]:
    """Each point's height or NaN, whether the raster covers each, and its cell size in metres."""
    import pyproj
    import rasterio

    try:
        with warnings.catch_warnings(action="ignore"), _open_raster(file) as raster:
            if not raster.crs:
                raise InputError(f"{file} does not say where it lies.", "Give it a CRS.")
            to_raster = pyproj.Transformer.from_crs(4326, raster.crs.to_wkt(), always_xy=True)
            x, y = to_raster.transform(points_deg[:, 1], points_deg[:, 0])
            unit_m = DEGREE_M if raster.crs.is_geographic else raster.crs.linear_units_factor[1]
            cell_m = unit_m * raster.res[1]
            a, b, c, d, e, f = (~raster.transform)[:6]
            cells = np.column_stack([d * x + e * y + f, a * x + b * y + c])  # row and column
            is_within = ((cells >= 0) & (cells <= raster.shape)).all(axis=1)
            heights_m, within = np.full(len(cells), np.nan), np.flatnonzero(is_within)
            # A cell's value is the height at its centre.
            cells = (cells[within] - 0.5).clip(0, np.array(raster.shape) - 1)
            tile_row, tile_column = (cells // _TILE_CELLS).T
            tile_of_point = tile_row * raster.width + tile_column
            for tile in np.unique(tile_of_point):
                rows = np.flatnonzero(tile_of_point == tile)
                heights_m[within[rows]] = _interpolated(raster, cells[rows])
    except (
        rasterio.errors.RasterioError,
        zipfile.BadZipFile,
        pyproj.exceptions.ProjError,
    ) as error:
        raise InputError(f"Cannot read {file} as GeoTIFF or SRTM: {error}") from None
    return heights_m, is_within, cell_m


def _open_raster(file: Path) -> Any:
    """Open a raster, or the first one in a zip file.

    The driver is named, because some others would follow references in the file to the internet.
    """
    import rasterio

    path, name = str(file), file.name
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            rasters = [
                entry for entry in archive.namelist() if entry.lower().endswith(_RASTER_SUFFIXES)
            ]
        name = rasters[0] if rasters else ""
        path = f"/vsizip/{file}/{name}"
    return rasterio.open(path, driver="SRTMHGT" if ".hgt" in name.lower() else "GTiff")


def _interpolated(raster: Any, cells: Array) -> Array:
    """Bilinear heights in metres at fractional rows and columns. They are NaN beside a void."""
    from scipy.ndimage import map_coordinates

    low = cells.min(axis=0).astype(int)
    high = np.minimum(cells.max(axis=0).astype(int) + 2, raster.shape)
    grid = raster.read(1, window=tuple(zip(low.tolist(), high.tolist(), strict=True)), masked=True)
    grid = grid.astype(float).filled(np.nan) * raster.scales[0] + raster.offsets[0]
    grid *= _METRES_PER_UNIT.get((raster.units[0] or "").lower(), 1)
    is_known = (grid > _MIN_HEIGHT_M) & (grid < _MAX_HEIGHT_M)
    weighted_sum_m, known_share = (
        map_coordinates(layer, (cells - low).T, order=1, mode="nearest")
        for layer in (np.where(is_known, grid, 0), is_known.astype(float))
    )
    return np.asarray(weighted_sum_m / np.where(known_share > 0.99, known_share, np.nan))


def _fill_unknown_heights(heights_m: Array, tail: Array, head: Array, gaps_m: Array) -> None:
    """Set each NaN to the mean of its neighbours' heights, the nearer ones counting for more.

    Segment i joins the nodes `tail[i]` and `head[i]`, which are `gaps_m[i]` apart. Nodes that are
    joined to no known height stay NaN.
    """
    from scipy.sparse import csgraph, csr_array, linalg

    size, is_known = len(heights_m), ~np.isnan(heights_m)
    segments = np.flatnonzero(~(is_known[tail] & is_known[head]))
    tail, head, gaps_m = tail[segments], head[segments], gaps_m[segments]
    component = components(size, tail, head, connection="weak")
    has_known_height = np.bincount(component, is_known) > 0
    unknown = np.flatnonzero(~is_known & has_known_height[component])
    if len(unknown):
        closeness = csr_array((1 / gaps_m, (tail, head)), shape=(size, size))
        equations = csr_array(csgraph.laplacian(closeness + closeness.T))[unknown]
        heights_m[unknown] = linalg.spsolve(
            equations[:, unknown].tocsc(), -equations @ np.nan_to_num(heights_m)
        )


def _smoothed(
    heights_m: Array, tail: Array, head: Array, gaps_m: Array, smoothing_m: float
) -> Array:
    """Laplacian smoothing along the segments, which leaves an even slope as it is.

    Think of the road as a taut string that springs pull towards the measured heights. The linear
    system gives how far each node moves until the two forces balance.
    """
    from scipy.sparse import csgraph, csr_array, diags_array, linalg

    has_heights, size = ~np.isnan(heights_m[tail] + heights_m[head]), len(heights_m)
    tail, head, gaps_m = tail[has_heights], head[has_heights], gaps_m[has_heights]
    stiffness = csr_array((smoothing_m**2 / gaps_m, (tail, head)), shape=(size, size))
    ends = np.append(tail, head)
    node_weights = np.bincount(ends, np.tile(gaps_m / 2, 2), size) + 1
    # A dead end is held in place, or the last part of a slope would be flattened.
    node_weights[np.bincount(ends, minlength=size) == 1] = _FIXED_POINT_WEIGHT
    laplacian = csr_array(csgraph.laplacian(stiffness + stiffness.T))
    matrix = laplacian + diags_array(node_weights)
    preconditioner = diags_array(1 / matrix.diagonal())
    forces = -laplacian @ np.nan_to_num(heights_m)
    shifts_m, _ = linalg.cg(matrix, forces, M=preconditioner, rtol=1e-4)
    return np.asarray(heights_m + shifts_m)
