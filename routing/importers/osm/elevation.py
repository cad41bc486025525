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
from routing.support.arrays import Array, owners
from routing.support.progress import notice
from routing.support.sphere import DEGREE_M, E7

_PLAUSIBLE_M = -500, 9000  # anything else is a void that the file does not declare
_TILE_CELLS = 2048  # a raster is read a square at a time
# A road is graded, and keeps off the slopes, treetops and roofs that share its cells.
_SMOOTHING_CELLS, _LEAST_SMOOTHING_M = 2, 20
_TIED = 1e9  # a hold so strong that the point stays where it is
_SUFFIXES = (".hgt", ".tif", ".tiff")
_METRES_PER_UNIT = {"ft": 0.3048, "foot": 0.3048, "feet": 0.3048, "us survey foot": 1200 / 3937}


def road_heights_m(
    files: Sequence[Path], shapes: Shapes, lengths_m: Array, is_off_ground: Array
) -> Array:
    """By point, and NaN where no file reaches. `is_off_ground` is by edge.

    Bridges, tunnels and voids get an even slope between the heights at their ends.
    """
    if not find_spec("rasterio"):
        raise InputError("Elevation needs an extra: pip install 'osm-routing[elevation]'.")
    _, example, node = np.unique(shapes.node_ids, return_index=True, return_inverse=True)
    points_deg = shapes.points_e7[example] / E7
    heights_m, is_covered = np.full(len(example), np.nan), np.zeros(len(example), bool)
    smoothing_m = float(_LEAST_SMOOTHING_M)
    for file in files:
        missing = np.flatnonzero(np.isnan(heights_m))
        heights_m[missing], is_within, cell_m = _sampled(file, points_deg[missing])
        smoothing_m = max(smoothing_m, _SMOOTHING_CELLS * cell_m * is_within.any())
        is_covered[missing] |= is_within
    if np.isnan(heights_m).all():
        raise InputError(f"{', '.join(map(str, files))} has no heights where these roads are.")
    if not is_covered.all():
        notice(
            f"The elevation data leaves out {1 - is_covered.mean():.0%} of the roads' points, "
            "which count as level."
        )

    edge = owners(shapes.first_point)
    heights_m[np.bincount(node, ~is_off_ground[edge]) == 0] = np.nan
    point = np.flatnonzero((edge[:-1] == edge[1:]) & is_covered[node[:-1]] & is_covered[node[1:]])
    gaps_m = np.maximum(np.diff(shapes.fractions)[point] * lengths_m[edge[point]], 0.5)
    links = node[point], node[point + 1], gaps_m
    return _smoothed(_filled(heights_m, *links), *links, smoothing_m)[node].astype(np.float32)


def _sampled(file: Path, points_deg: Array) -> tuple[Array, Array, float]:
    """Heights between the four nearest cells, whether the raster has any, and its cell size."""
    import pyproj
    import rasterio

    try:
        with warnings.catch_warnings(action="ignore"), _opened(file) as raster:
            if not raster.crs:
                raise InputError(f"{file} does not say where it lies. Give it a CRS.")
            to_raster = pyproj.Transformer.from_crs(4326, raster.crs.to_wkt(), always_xy=True)
            x, y = to_raster.transform(points_deg[:, 1], points_deg[:, 0])
            unit_m = DEGREE_M if raster.crs.is_geographic else raster.crs.linear_units_factor[1]
            cell_m = unit_m * raster.res[1]
            a, b, c, d, e, f = (~raster.transform)[:6]
            cells = np.column_stack([d * x + e * y + f, a * x + b * y + c])
            is_within = ((cells >= 0) & (cells <= raster.shape)).all(axis=1)
            heights_m, within = np.full(len(cells), np.nan), np.flatnonzero(is_within)
            cells = (cells[within] - 0.5).clip(0, np.array(raster.shape) - 1)  # from the centres
            tile = (cells // _TILE_CELLS) @ (1 << 24, 1)
            for rows in (np.flatnonzero(tile == own) for own in np.unique(tile)):
                heights_m[within[rows]] = _interpolated(raster, cells[rows])
    except (
        rasterio.errors.RasterioError,
        zipfile.BadZipFile,
        pyproj.exceptions.ProjError,
    ) as error:
        raise InputError(f"Cannot read {file} as GeoTIFF or SRTM: {error}") from None
    return heights_m, is_within, cell_m


def _opened(file: Path) -> Any:
    """Only by drivers that read this very file: others may follow its pointers to the internet."""
    import rasterio

    path, name = str(file), file.name
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            rasters = [own for own in archive.namelist() if own.lower().endswith(_SUFFIXES)]
        name = rasters[0] if rasters else ""
        path = f"/vsizip/{file}/{name}"
    return rasterio.open(path, driver="SRTMHGT" if ".hgt" in name.lower() else "GTiff")


def _interpolated(raster: Any, cells: Array) -> Array:
    from scipy.ndimage import map_coordinates

    low = cells.min(axis=0).astype(int)
    high = np.minimum(cells.max(axis=0).astype(int) + 2, raster.shape)
    grid = raster.read(1, window=tuple(zip(low.tolist(), high.tolist(), strict=True)), masked=True)
    grid = grid.astype(float).filled(np.nan) * raster.scales[0] + raster.offsets[0]
    grid *= _METRES_PER_UNIT.get((raster.units[0] or "").lower(), 1)
    is_known = (grid > _PLAUSIBLE_M[0]) & (grid < _PLAUSIBLE_M[1])
    total, share = (
        map_coordinates(own, (cells - low).T, order=1, mode="nearest")
        for own in (np.where(is_known, grid, 0), is_known.astype(float))
    )
    return np.asarray(total / np.where(share > 0.99, share, np.nan))


def _filled(heights_m: Array, tail: Array, head: Array, gaps_m: Array) -> Array:
    """Each unknown height is the mean of its neighbours', the nearer counting for more."""
    from scipy.sparse import csgraph, csr_array, linalg

    size, is_known = len(heights_m), ~np.isnan(heights_m)
    near = np.flatnonzero(~(is_known[tail] & is_known[head]))
    group = components(size, tail[near], head[near], connection="weak")
    unknown = np.flatnonzero(~is_known & (np.bincount(group, is_known) > 0)[group])
    if len(unknown):
        links = csr_array((1 / gaps_m[near], (tail[near], head[near])), shape=(size, size))
        rows = csr_array(csgraph.laplacian(links + links.T))[unknown]
        heights_m[unknown] = linalg.spsolve(
            rows[:, unknown].tocsc(), -rows @ np.nan_to_num(heights_m)
        )
    return heights_m


def _smoothed(heights_m: Array, tail: Array, head: Array, gaps_m: Array, reach_m: float) -> Array:
    """As a taut string, which is drawn to the ground all along. An even slope stays as it is."""
    from scipy.sparse import csgraph, csr_array, diags_array, linalg

    kept, size = ~np.isnan(heights_m[tail] + heights_m[head]), len(heights_m)
    tail, head, gaps_m = tail[kept], head[kept], gaps_m[kept]
    links = csr_array((reach_m**2 / gaps_m, (tail, head)), shape=(size, size))
    ends = np.append(tail, head)
    hold = np.bincount(ends, np.tile(gaps_m / 2, 2), size) + 1
    hold[np.bincount(ends, minlength=size) == 1] = _TIED  # or the end of a slope would be flattened
    pull = csr_array(csgraph.laplacian(links + links.T))
    matrix, ground_m = pull + diags_array(hold), np.nan_to_num(heights_m)
    scale = diags_array(1 / matrix.diagonal())
    return np.asarray(heights_m + linalg.cg(matrix, -pull @ ground_m, M=scale, rtol=1e-4)[0])
