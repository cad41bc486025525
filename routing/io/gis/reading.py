"""Reading the features of a GIS file: a table's rows, roads to change, or a network's lines."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from routing.errors import InputError
from routing.io.gis.completeness import (
    require_all_features,
    require_readable_lines,
    require_whole_shapefile,
)
from routing.io.gis.layers import (
    GPX_SHAPE_LAYERS,
    LayerInfo,
    datasets_of,
    filled_layers,
    layer_names,
    layers_of,
    line_layer_name,
    only_layer,
)
from routing.storage.files import FilePath, existing_file
from routing.support.progress import notice

if TYPE_CHECKING:
    import pyarrow

# GDAL adds these to every KML file. They say how to draw a place, and nothing about it.
_KML_STYLE_FIELDS = "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon"


def read_layer(
    path: Path, layer: str | None = None, encoding: str | None = None
) -> "tuple[pyarrow.Table, Any]":
    """The attributes of a file's features, and their GeoSeries, which is None for a bare table.

    Without a `layer`, the file must have features in just one.
    """
    with _gdal_errors_explained(path, encoding):
        chosen = only_layer(path, layer)
    return _read(path, chosen, encoding)


def read_features(path: FilePath, *, only_lines: bool = False) -> Any:
    """A file of roads to change or to add, as a GeoDataFrame in lon, lat. It may be empty.

    It has the features of all layers. A notice names those that are left out because they hold
    only points or, with `only_lines`, no lines.
    """
    import pandas as pd
    import shapely

    file = existing_file(path)
    try:
        with _gdal_errors_explained(file, None):
            layers = layers_of(file, None)
        layers = filled_layers(layers, GPX_SHAPE_LAYERS) or layers[:1]
        frames = [_features(file, layer) for layer in layers if layer["geometry_type"]]
    except InputError as error:
        raise InputError(f"{path} holds no shapes. {error.cause}", error.hint) from None
    if not frames:
        raise InputError(f"{path} holds no shapes.", "Give GeoJSON or a GeoPackage.")
    dimensions = {1} if only_lines else {1, 2}
    is_usable = [
        not dimensions.isdisjoint(shapely.get_dimensions(frame.geometry.array)) for frame in frames
    ]
    if not any(is_usable):  # The caller says what is wrong with its shapes.
        return frames[0]
    if unused := [layer for layer, usable in zip(layers, is_usable, strict=True) if not usable]:
        kinds = "lines" if only_lines else "lines or areas"
        notice(
            f"Layers of {file.name} that have no {kinds}, and are not used: {layer_names(unused)}."
        )
    return pd.concat(compress(frames, is_usable), ignore_index=True)


def read_line_layer(
    path: Path, layer: str | None, encoding: str | None, max_features: int
) -> "tuple[pyarrow.Table, Any, list[str]]":
    """The attributes and the GeoSeries of a file's roads, and the names of its unused layers.

    Without a `layer`, just one must be able to hold lines.
    """
    with _gdal_errors_explained(path, encoding):
        layers = [
            (dataset, info) for dataset in datasets_of(path) for info in layers_of(dataset, None)
        ]
    names = [info["layer_name"] for _, info in layers]
    if len(set(names)) < len(names):  # The folders of a zip may hold files of the same name.
        names = [f"{str(file).rpartition('}/')[2]}:{info['layer_name']}" for file, info in layers]
    with_shapes = {
        name: entry
        for name, entry in zip(names, layers, strict=True)
        if entry[1]["geometry_type"] and entry[1]["features"]
    }
    chosen = line_layer_name(path, {name: info for name, (_, info) in with_shapes.items()}, layer)
    dataset, info = with_shapes.pop(chosen)
    require_feature_count(path.name, info["features"], max_features)
    cells, shapes = _read(dataset, info, encoding)
    if info["driver"] == "GeoJSON":
        require_readable_lines(dataset, shapes.isna().to_numpy())
    return cells, shapes, [] if layer else list(with_shapes)


def require_feature_count(title: str, count: int, max_features: int) -> None:
    if count > max_features:
        raise InputError(
            f"{title} has {count:,} features, and {max_features:,} is the most.",
            "Use a smaller area.",
        )


def _features(path: Path, layer: LayerInfo) -> Any:
    """A layer as a GeoDataFrame. One that names no CRS is taken to be in lon, lat."""
    import geopandas

    attributes, shapes = _read(path, layer, None)
    frame = geopandas.GeoDataFrame(attributes.to_pandas(), geometry=shapes.array)
    return frame.to_crs(4326) if frame.crs else frame.set_crs(4326)


def _read(path: Path, layer: LayerInfo, encoding: str | None) -> "tuple[pyarrow.Table, Any]":
    import geopandas
    import pyogrio

    with _gdal_errors_explained(path, encoding):
        metadata, cells = pyogrio.read_arrow(
            path, layer["layer_name"], encoding, return_fids=True, datetime_as_string=True
        )
        cells.validate(full=True)
        shapes = None
        if metadata["geometry_type"]:
            wkb = cells.columns[-1].to_numpy(zero_copy_only=False)
            try:
                shapes = geopandas.GeoSeries.from_wkb(wkb, crs=metadata["crs"], on_invalid="fix")
            except NotImplementedError:  # Only the slower reader turns arcs into straight pieces.
                shapes = pyogrio.read_dataframe(
                    path, layer["layer_name"], columns=[], on_invalid="fix"
                ).geometry
            cells = cells.remove_column(cells.num_columns - 1)
    if layer["driver"] == "GeoJSON":
        require_all_features(path, len(cells))
    elif path.suffix.lower() == ".shp" and path.is_file():
        require_whole_shapefile(path)
    return _attributes(cells, layer), shapes


@contextmanager
def _gdal_errors_explained(path: Path, encoding: str | None) -> Iterator[None]:
    import pyarrow as pa
    from pyogrio.errors import DataLayerError, DataSourceError
    from shapely.errors import ShapelyError

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # GDAL remarks on heights, measures and repeated ids
            yield
    except (UnicodeError, pa.ArrowInvalid):
        raise InputError(
            f"{path.name} has text that is not {encoding or 'UTF-8'}.",
            "Save it as UTF-8 or, for a Shapefile, name its encoding, as in --encoding cp1252, or "
            "--network-encoding cp1252 for the network.",
        ) from None
    except (DataLayerError, DataSourceError, ShapelyError, OSError) as error:
        cause = str(error).replace(str(path), path.name).split(";")[0].rstrip(".")
        raise InputError(
            f"Cannot read {path.name} as a GIS file: {cause}.",
            "Export it again, in UTF-8. A Shapefile needs its .shx, .dbf and .prj beside it.",
        ) from None


def _attributes(cells: "pyarrow.Table", layer: LayerInfo) -> "pyarrow.Table":
    """The columns that the user made. The first of `cells` is GDAL's number for each feature."""
    numbers, cells = cells.columns[0], cells.remove_column(0)
    driver = layer["driver"]
    if driver in ("GPX", "KML", "LIBKML"):  # their fields are fixed, and mostly unused
        cells = cells.select(
            [
                name
                for name in cells.column_names
                if cells[name].null_count < len(cells) and name not in _KML_STYLE_FIELDS
            ]
        )
    # GDAL uses a GeoPackage's key and the whole-number ids of GeoJSON features as those numbers.
    name = layer["fid_column"] or "id"
    is_users_key = driver == "GPKG" and name != "fid"
    is_users_id = driver == "GeoJSON" and numbers.to_pylist() != list(range(len(numbers)))
    if (is_users_key or is_users_id) and name not in cells.column_names:
        cells = cells.add_column(0, name, numbers)
    return cells.replace_schema_metadata()
