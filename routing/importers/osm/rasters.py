"""Reading the height of the ground, in metres, from GeoTIFF and SRTM files and zips of those."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.support.arrays import Array
from routing.support.progress import notice
from routing.support.sphere import DEGREE_M

_RASTER_SUFFIXES = (".tif", ".tiff", ".hgt")
# These may hold heights too, so a user must be told that they were not read.
_OTHER_SUFFIXES = (
    ".7z", ".adf", ".asc", ".bil", ".dem", ".dt0", ".dt1", ".dt2", ".flt", ".gpkg", ".grd", ".gz",
    ".img", ".jp2", ".las", ".laz", ".nc", ".tar", ".vrt", ".xyz", ".zip",
)  # fmt: skip
_MAX_NAMES_SHOWN = 5

_MIN_HEIGHT_M, _MAX_HEIGHT_M = -500, 9000  # any other value is a void that is not declared
# A void is one value. If more of the cells than this are too high in other ways, the unit is wrong.
_MAX_SHARE_TOO_HIGH = 0.1
_TILE_CELLS = 2048  # a raster is read in squares of this many cells a side

_METRES_BY_UNIT_PATTERN = {
    r"m|met(er|re)s?|m\.?a\.?s\.?l\.?": 1.0,
    r"dm|decimet(er|re)s?": 0.1,
    r"cm|centimet(er|re)s?": 0.01,
    r"mm|millimet(er|re)s?": 0.001,
    r"km|kilomet(er|re)s?": 1000.0,
    r"(u\.?s\.? ?)?survey (ft|foot|feet)|us ?(ft|foot|feet)|(ft|foot|feet) ?us": 1200 / 3937,
    r"(international )?(ft|foot|feet)": 0.3048,
}
_UNIT_TAGS = ("unit", "units", "vertical_unit", "vertical_units", "z_unit", "z_units")
_STATE_THE_UNIT = "State the unit of its heights, as with: gdal_edit -units ft FILE (or m, or cm)."


class GroundSample(NamedTuple):
    """What rasters say of some points."""

    heights_m: Array
    """By point, its height, or NaN."""
    is_covered: Array
    """By point, whether a raster covers it, if only with a void."""
    cell_m: float
    """The size of the largest cells that gave a height."""


class _Raster(NamedTuple):
    """A file, or an entry of a zip file."""

    file: Path
    entry: str = ""

    def __str__(self) -> str:
        return f"{self.entry} in {self.file}" if self.entry else str(self.file)


def files_in_folder(folder: Path) -> list[Path]:
    """The rasters and zip files in a folder. A notice names whatever else may hold heights."""
    paths = [path for path in sorted(folder.iterdir()) if not path.name.startswith(".")]
    files = [path for path in paths if path.name.lower().endswith((*_RASTER_SUFFIXES, ".zip"))]
    _require_any(files, folder)
    _report_unused(
        f"only {', '.join(_RASTER_SUFFIXES)} and .zip files directly in {folder} are read",
        (
            path.name
            for path in paths
            if path not in files and (path.is_dir() or path.suffix.lower() in _OTHER_SUFFIXES)
        ),
    )
    return files


def sample_ground(files: Sequence[Path], points_deg: Array) -> GroundSample:
    """The heights at some rows of lat, lon. The first raster that has a height counts.

    Raises:
        InputError: A file cannot be read, holds something else than heights, or leaves their unit
            in doubt. Or none has a height for any point.
    """
    if not find_spec("rasterio"):
        raise InputError("Elevation needs an extra.", "Run: pip install 'osm-routing[elevation]'.")
    heights_m, is_covered = np.full(len(points_deg), np.nan), np.zeros(len(points_deg), bool)
    largest_cell_m, unused = 0.0, []
    for raster in (raster for file in files for raster in _rasters_of(file)):
        missing = np.flatnonzero(np.isnan(heights_m))
        sample = _sample(raster, points_deg[missing])
        heights_m[missing] = sample.heights_m
        is_covered[missing] |= sample.is_covered
        if np.isnan(sample.heights_m).all():
            unused.append(str(raster))
        else:
            largest_cell_m = max(largest_cell_m, sample.cell_m)
    if np.isnan(heights_m).all():
        raise InputError(
            f"{', '.join(map(str, files))} has no heights where these roads are.",
            f"Values below {_MIN_HEIGHT_M} m or above {_MAX_HEIGHT_M:,} m count as voids.",
        )
    _report_unused("it has no heights for these roads beyond those of earlier files", unused)
    return GroundSample(heights_m, is_covered, largest_cell_m)


def _rasters_of(file: Path) -> list[_Raster]:
    """The file itself, or the rasters in a zip file, less any pictures that come with them."""
    if file.suffix.lower() != ".zip":
        return [_Raster(file)]
    try:
        with zipfile.ZipFile(file) as archive:
            # macOS adds a hidden file of the same suffix for each real one.
            names = [name for name in archive.namelist() if PurePosixPath(name).name[:1] != "."]
    except zipfile.BadZipFile as error:
        raise InputError(f"Cannot read {file} as GeoTIFF or SRTM: {error}") from None
    rasters = [_Raster(file, name) for name in names if name.lower().endswith(_RASTER_SUFFIXES)]
    _require_any(rasters, file)
    others = (name for name in names if name.lower().endswith(_OTHER_SUFFIXES))
    _report_unused(f"only {', '.join(_RASTER_SUFFIXES)} files in {file} are read", others)
    pictures = []
    for raster in rasters:
        with _opened(raster) as dataset:
            if _is_picture(dataset):
                pictures.append(raster)
    if pictures == rasters:  # Reading the first of them refuses it.
        return rasters
    _report_unused("it is a picture or a mask", map(str, pictures))
    return [raster for raster in rasters if raster not in pictures]


def _require_any(rasters: Sequence[object], path: Path) -> None:
    if not rasters:
        raise InputError(
            f"{path} holds no elevation: no {', '.join(_RASTER_SUFFIXES)} file.",
            "Convert other formats to GeoTIFF, as with gdal_translate.",
        )


def _report_unused(reason: str, names: Iterable[str]) -> None:
    if unused := list(names):
        rest = len(unused) - _MAX_NAMES_SHOWN
        listed = ", ".join(unused[:_MAX_NAMES_SHOWN]) + (f" and {rest:,} more" if rest > 0 else "")
        notice(f"Elevation not used, as {reason}: {listed}.")


@contextmanager
def _opened(raster: _Raster) -> Iterator[Any]:
    """A rasterio dataset. Whatever goes wrong in reading it becomes an `InputError`."""
    import pyproj
    import rasterio

    path = f"/vsizip/{raster.file}/{raster.entry}" if raster.entry else str(raster.file)
    # The driver is named, since some others would follow references in the file to the internet.
    is_srtm = (raster.entry or raster.file.name).lower().endswith((".hgt", ".hgt.gz"))
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            rasterio.open(path, driver="SRTMHGT" if is_srtm else "GTiff") as dataset,
        ):
            yield dataset
    except (rasterio.errors.RasterioError, pyproj.exceptions.ProjError) as error:
        raise InputError(f"Cannot read {raster} as GeoTIFF or SRTM: {error}") from None


def _sample(raster: _Raster, points_deg: Array) -> GroundSample:
    import pyproj

    with _opened(raster) as dataset:
        if _is_picture(dataset):
            raise InputError(
                f"{raster} is a picture or a mask, not heights: it has {dataset.count} "
                f"band{'s' * (dataset.count > 1)} of {dataset.dtypes[0]}.",
                "Give an elevation model, with a height in each cell. If it is one, keep only "
                "that band, and state its unit, as with: gdal_edit -units m FILE.",
            )
        if not dataset.crs:
            raise InputError(f"{raster} does not say where it lies.", "Give it a CRS.")
        if dataset.count > 1:
            _report_unused("heights are taken from band 1", [f"the other bands of {raster}"])
        crs = pyproj.CRS(dataset.crs.to_wkt())
        unit_m = _height_unit_m(raster, dataset, crs)
        to_raster = pyproj.Transformer.from_crs(4326, crs.to_2d(), always_xy=True)
        x, y = to_raster.transform(points_deg[:, 1], points_deg[:, 0])
        a, b, c, d, e, f = (~dataset.transform)[:6]
        cells = np.column_stack([d * x + e * y + f, a * x + b * y + c])  # row and column
        is_covered = ((cells >= 0) & (cells <= dataset.shape)).all(axis=1)
        heights_m, covered = np.full(len(cells), np.nan), np.flatnonzero(is_covered)
        # A cell's value is the height at its centre.
        cells = (cells[covered] - 0.5).clip(0, np.array(dataset.shape) - 1)
        tile_row, tile_column = (cells // _TILE_CELLS).T
        tile_of_point = tile_row * dataset.width + tile_column
        for tile in np.unique(tile_of_point):
            rows = np.flatnonzero(tile_of_point == tile)
            heights_m[covered[rows]] = _interpolated_m(raster, dataset, cells[rows], unit_m)
        map_unit_m = DEGREE_M if crs.is_geographic else crs.axis_info[0].unit_conversion_factor
        return GroundSample(heights_m, is_covered, map_unit_m * dataset.res[1])


def _is_picture(dataset: Any) -> bool:
    """Whether a raster holds colours, or mere bytes such as those of a hillshade or a mask."""
    if dataset.colorinterp[0].name not in ("gray", "undefined"):
        return True
    if dataset.count > 2 and "int" in dataset.dtypes[0]:
        return True
    is_scaled = (dataset.scales[0], dataset.offsets[0]) != (1, 0)
    return dataset.dtypes[0] == "uint8" and not is_scaled and not _band_unit(dataset)


def _band_unit(dataset: Any) -> str:
    """The name of the unit of the first band, or "" if the raster gives none."""
    tags = {key.lower(): value for key, value in (dataset.tags() | dataset.tags(1)).items()}
    names = (name.strip() for name in (dataset.units[0], *map(tags.get, _UNIT_TAGS)) if name)
    return next((name for name in names if name.lower() not in ("unknown", "unspecified")), "")


def _height_unit_m(raster: _Raster, dataset: Any, crs: Any) -> float:
    """The metres of height in one unit of a raster's values. It is negative for depths."""
    name = _band_unit(dataset)
    vertical = next((axis for axis in crs.axis_info if axis.direction in ("up", "down")), None)
    if vertical:
        unit_m = float(vertical.unit_conversion_factor)
        if name not in ("", vertical.unit_name) and abs(_unit_m(raster, name) / unit_m - 1) > 0.001:
            raise InputError(
                f"{raster} gives its heights in {quoted(name)}, but its CRS says "
                f"{quoted(vertical.unit_name)}.",
                "Correct the one that is wrong, as with gdal_edit -units or -a_srs.",
            )
        return unit_m if vertical.direction == "up" else -unit_m
    if name:
        return _unit_m(raster, name)
    if crs.is_projected and crs.axis_info[0].unit_conversion_factor != 1:
        raise InputError(
            f"{raster} has coordinates in {quoted(crs.axis_info[0].unit_name)}, and does not say "
            "whether its heights are in that unit or in metres.",
            _STATE_THE_UNIT,
        )
    return 1.0


def _unit_m(raster: _Raster, name: str) -> float:
    """The length of a unit such as "ft", "Foot_US" or "metres above sea level"."""
    words = re.sub(r"[\s_()-]+", " ", name.lower()).strip()
    for pattern, length_m in _METRES_BY_UNIT_PATTERN.items():
        if re.fullmatch(rf"({pattern})( .*)?", words):
            return length_m
    raise InputError(
        f"{raster} holds values in {quoted(name)}, which is no known unit of height.",
        f"Give an elevation model. If it is one: {_STATE_THE_UNIT}",
    )


def _interpolated_m(raster: _Raster, dataset: Any, cells: Array, unit_m: float) -> Array:
    """Bilinear heights at fractional rows and columns. They are NaN beside a void."""
    from scipy.ndimage import map_coordinates

    low = cells.min(axis=0).astype(int)
    high = np.minimum(cells.max(axis=0).astype(int) + 2, dataset.shape)
    grid = dataset.read(1, window=tuple(zip(low.tolist(), high.tolist(), strict=True)), masked=True)
    grid = (grid.astype(float).filled(np.nan) * dataset.scales[0] + dataset.offsets[0]) * unit_m
    too_high = grid[grid > _MAX_HEIGHT_M]
    if np.count_nonzero(too_high < too_high.max(initial=0)) > _MAX_SHARE_TOO_HIGH * grid.size:
        raise InputError(
            f"{raster} has heights such as {np.median(too_high):,.0f} m, which no road has.",
            _STATE_THE_UNIT,
        )
    is_known = (grid > _MIN_HEIGHT_M) & (grid < _MAX_HEIGHT_M)
    weighted_sum_m, known_share = (
        map_coordinates(layer, (cells - low).T, order=1, mode="nearest")
        for layer in (np.where(is_known, grid, 0), is_known.astype(float))
    )
    return np.asarray(weighted_sum_m / np.where(known_share > 0.99, known_share, np.nan))
