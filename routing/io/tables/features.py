"""GIS files as tables, with the places of their shapes as columns of degrees."""

import json
import warnings
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from routing.errors import InputError, quoted
from routing.io.tables.columns import LINE_END, LINE_START, SHAPE
from routing.io.tables.locations import as_rows
from routing.support.arrays import Array
from routing.support.progress import notice

GIS_SUFFIXES = ".gpkg", ".geojson", ".json", ".geojsonl", ".shp", ".zip", ".gpx", ".kml", ".fgb"

_GPX_LAYERS = "waypoints", "route_points", "track_points"  # the first that has points is read
# GDAL adds these to every KML file. They say how to draw a place, and nothing about it.
_KML_STYLE_FIELDS = "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon"


def read_layer(path: Path, layer: str | None, encoding: str | None) -> tuple[pa.Table, Any]:
    """The attributes of a file's features, and their GeoSeries, which is None for a bare table."""
    import geopandas
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely.errors import ShapelyError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # GDAL's remarks on heights, measures and repeated ids
            about = _chosen_layer(path, layer)
            meta, cells = pyogrio.read_arrow(
                path, about["layer_name"], encoding, return_fids=True, datetime_as_string=True
            )
        cells.validate(full=True)
        shapes = None
        if meta["geometry_type"]:
            wkb = cells.columns[-1].to_numpy(zero_copy_only=False)
            shapes = geopandas.GeoSeries.from_wkb(wkb, crs=meta["crs"], on_invalid="fix")
            cells = cells.remove_column(cells.num_columns - 1)
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError(
            f"{path.name} has text that is not {encoding or 'UTF-8'}. Save it as UTF-8 or, for a "
            "Shapefile, name its encoding, as in --encoding cp1252."
        ) from None
    except (DataLayerError, DataSourceError, ShapelyError, OSError) as error:
        cause = str(error).replace(str(path), path.name).split(";")[0].rstrip(".")
        raise InputError(
            f"Cannot read {path.name} as a GIS file: {cause}. Export it again, in UTF-8. A "
            "Shapefile needs its .shx, .dbf and .prj beside it."
        ) from None
    if about["driver"] == "GeoJSON":
        _require_all_features(path, len(cells))
    return _attributes(cells, about), shapes


def parquet_shapes(path: Path, stream: IO[bytes], metadata: dict[bytes, bytes] | None) -> Any:
    """The GeoSeries of a GeoParquet file, or None for plain Parquet."""
    if b"geo" not in (metadata or {}):
        return None
    import geopandas
    from pyproj.exceptions import CRSError
    from shapely.errors import ShapelyError

    try:
        column = json.loads((metadata or {})[b"geo"])["primary_column"]
        return geopandas.read_parquet(stream, columns=[column]).geometry
    except (KeyError, ValueError, CRSError, ShapelyError) as error:
        raise InputError(
            f"Cannot read the shapes of {path.name}: {error}. Export it again."
        ) from None


def place_columns(path: Path, shapes: Any, *, lines_are_trips: bool) -> dict[str, pa.Array]:
    """A point on each shape, or else the two ends of each line, in degrees of WGS 84."""
    if shapes is None:
        return {}
    if (shapes.isna() | shapes.is_empty).all():
        notice(f"No feature of {path.name} has a shape with numbers for its coordinates.")
        return {}
    places = {SHAPE: shapes}
    if lines_are_trips and shapes.geom_type.dropna().str.endswith("LineString").all():
        places = {LINE_START: _line_ends(shapes, 0), LINE_END: _line_ends(shapes, -1)}
    return {
        name: pa.array(degrees, from_pandas=True)
        for names, located in places.items()
        for name, degrees in zip(names, _degrees(path, located).T, strict=True)
    }


def _require_all_features(path: Path, count: int) -> None:
    """GDAL passes over a malformed feature without a word."""
    try:
        listed_count = len(json.loads(path.read_bytes())["features"])
    except (ValueError, KeyError):  # zipped, or a single feature
        return
    if listed_count > count:
        raise InputError(
            f"{path.name} lists {listed_count:,} features, of which only {count:,} can be read. "
            'Each must have "type": "Feature".'
        )


def _line_ends(lines: Any, index: int) -> Any:
    import geopandas
    import shapely

    parts = shapely.get_geometry(np.asarray(lines.array), index)
    return geopandas.GeoSeries(shapely.get_point(parts, index), crs=lines.crs)


def _degrees(path: Path, shapes: Any) -> Array:
    from pyproj.exceptions import ProjError

    try:
        points = np.asarray(as_rows(shapes))
    except ProjError:  # as for a site plan's own grid
        points = np.full((len(shapes), 2), np.inf)
    if not (np.abs(points) <= (90, 180)).all(axis=1).any():
        declared = f"the CRS {quoted(shapes.crs.name)}" if shapes.crs else "no CRS"
        raise InputError(
            f"{path.name} has {declared}, which puts its coordinates nowhere on Earth. Export it "
            "with the CRS that they are in. A Shapefile keeps that in its .prj file."
        )
    return points.round(9)  # a tenth of a millimetre, which hides the noise of reprojecting


def _chosen_layer(path: Path, name: str | None) -> dict[str, Any]:
    import pyogrio

    names = [layer for layer, _ in pyogrio.list_layers(path)]
    chosen = [n for n in names if name is None or n.casefold() == name.strip().casefold()]
    if not chosen:
        has = ", ".join(map(quoted, names)) or "none"
        raise InputError(f"{path.name} has no layer {quoted(name or '')}. It has: {has}.")
    layers = {n: pyogrio.read_info(path, n, force_feature_count=True) for n in chosen}
    filled = [about for about in layers.values() if about["features"]]
    if name is None and layers[chosen[0]]["driver"] == "GPX":
        filled = [layers[layer] for layer in _GPX_LAYERS if layers[layer]["features"]][:1]
    # A GeoPackage keeps styles and notes in tables without shapes.
    filled = [about for about in filled if about["geometry_type"]] or filled
    if len(filled) > 1:
        rivals = ", ".join(quoted(about["layer_name"]) for about in filled)
        raise InputError(f"{path.name} has the layers {rivals}. Choose with --layer.")
    if not filled:
        raise InputError(f"{path.name} has no features. Export it again with some.")
    return filled[0]  # type: ignore[no-any-return]


def _attributes(cells: pa.Table, about: dict[str, Any]) -> pa.Table:
    """The columns that the user made. The first of `cells` is GDAL's number for each feature."""
    numbers, cells = cells.columns[0], cells.remove_column(0)
    if about["driver"] in ("GPX", "KML", "LIBKML"):  # whose fields are fixed, and mostly unused
        cells = cells.select(
            [
                name
                for name in cells.column_names
                if cells[name].null_count < len(cells) and name not in _KML_STYLE_FIELDS
            ]
        )
    # A GeoPackage's key and the whole-number ids of GeoJSON features become those numbers.
    name = about["fid_column"] or "id"
    is_own_key = about["driver"] == "GPKG" and name != "fid"
    is_own_id = about["driver"] == "GeoJSON" and numbers.to_pylist() != list(range(len(numbers)))
    if (is_own_key or is_own_id) and name not in cells.column_names:
        cells = cells.add_column(0, name, numbers)
    return cells.replace_schema_metadata()
