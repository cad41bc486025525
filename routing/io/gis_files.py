"""Reading and writing the files of GIS programs, through GDAL.

The command imports this module before it prints its help, so libraries are imported on use.
"""

import json
import re
import struct
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from routing.errors import InputError, quoted
from routing.storage.files import FilePath, existing_file, replacing, require_suffix
from routing.support.progress import notice

if TYPE_CHECKING:
    import pyarrow

    from routing.support.arrays import Array


GIS_SUFFIXES = ".gpkg", ".geojson", ".json", ".geojsonl", ".shp", ".zip", ".gpx", ".kml", ".fgb"
"""The files that can be read."""

_ZIPPED_SUFFIXES = ".shp", ".gpkg", ".geojson", ".fgb"
_OUTPUT_DRIVERS = {".geojson": "GeoJSON", ".json": "GeoJSON", ".gpx": "GPX", ".gpkg": "GPKG"}
# GDAL shows every GPX file as these layers. Each list is in order of preference.
_GPX_POINT_LAYERS = "waypoints", "route_points", "track_points"
_GPX_SHAPE_LAYERS = "tracks", "routes", "waypoints"
# GDAL adds these to every KML file. They say how to draw a place, and nothing about it.
_KML_STYLE_FIELDS = "altitudeMode", "tessellate", "extrude", "visibility", "drawOrder", "icon"

_LayerInfo = dict[str, Any]
"""What `pyogrio.read_info` says of a layer."""


def read_layer(
    path: Path, layer: str | None = None, encoding: str | None = None
) -> "tuple[pyarrow.Table, Any]":
    """The attributes of a file's features, and their GeoSeries, which is None for a bare table.

    Without a `layer`, the file must have features in just one.
    """
    with _gdal_errors_explained(path, encoding):
        chosen = _only_layer(path, layer)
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
            layers = _layers(file, None)
        layers = _filled_layers(layers, _GPX_SHAPE_LAYERS) or layers[:1]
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
        notice(f"Layers of {file.name} that have no {kinds}, and are not used: {_names(unused)}.")
    return pd.concat(compress(frames, is_usable), ignore_index=True)


def read_line_layer(
    path: Path, layer: str | None, encoding: str | None, max_features: int
) -> "tuple[pyarrow.Table, Any, list[str]]":
    """The attributes and the GeoSeries of a file's roads, and the names of its unused layers.

    Without a `layer`, just one must be able to hold lines.
    """
    with _gdal_errors_explained(path, encoding):
        layers = [(dataset, info) for dataset in _datasets(path) for info in _layers(dataset, None)]
    names = [info["layer_name"] for _, info in layers]
    if len(set(names)) < len(names):  # The folders of a zip may hold files of the same name.
        names = [f"{str(file).rpartition('}/')[2]}:{info['layer_name']}" for file, info in layers]
    with_shapes = {
        name: entry
        for name, entry in zip(names, layers, strict=True)
        if entry[1]["geometry_type"] and entry[1]["features"]
    }
    chosen = _line_layer_name(path, {name: info for name, (_, info) in with_shapes.items()}, layer)
    dataset, info = with_shapes.pop(chosen)
    require_feature_count(path.name, info["features"], max_features)
    cells, shapes = _read(dataset, info, encoding)
    if info["driver"] == "GeoJSON":
        _require_readable_lines(dataset, shapes.isna().to_numpy())
    return cells, shapes, [] if layer else list(with_shapes)


def require_feature_count(title: str, count: int, max_features: int) -> None:
    if count > max_features:
        raise InputError(
            f"{title} has {count:,} features, and {max_features:,} is the most.",
            "Use a smaller area.",
        )


def points_on_shapes(shapes: Any) -> "Array":
    """Rows of lat, lon for a GeoSeries or GeoDataFrame, with NaN for a shape that is missing.

    A line or an area is entered at a point that lies on it.
    """
    import numpy as np
    import shapely

    in_degrees = (shapes.to_crs(4326) if shapes.crs else shapes).geometry
    points = shapely.point_on_surface(np.asarray(in_degrees.array))
    points[shapely.is_empty(points)] = None
    return np.column_stack([shapely.get_y(points), shapely.get_x(points)])


def feature_driver(path: FilePath) -> str:
    """GDAL's name for the format of an output. A name with an unknown suffix is refused."""
    return _OUTPUT_DRIVERS[require_suffix(path, _OUTPUT_DRIVERS)]


def write_features(
    frame: Any, path: FilePath, credit: str | None, notes: Sequence[str] = ()
) -> None:
    """Write a GeoDataFrame as GeoJSON or GeoPackage, whole or not at all.

    The `credit` becomes a column, and the `notes` become the lines of the layer's description.
    """
    from pyogrio.errors import DataLayerError, DataSourceError

    driver = feature_driver(path)
    if driver == "GPX":
        raise InputError(f"{path}: GPX holds only routes.", "End the name in .geojson or .gpkg.")
    # The standard has no crs member, cuts shapes at longitude 180, and fixes which way rings run.
    options = {"RFC7946": "YES", "COORDINATE_PRECISION": 9} if driver == "GeoJSON" else {}
    if notes:
        options["DESCRIPTION"] = "\n".join(notes)
    with replacing(path) as draft:
        try:
            credited = frame.assign(credit=credit) if credit else frame
            credited.to_file(draft, driver, layer="features", **options)
        except (DataLayerError, DataSourceError) as error:
            raise OSError(str(error)) from error


def areas_as_geojson(areas: Any) -> dict[str, Any]:
    """A GeoDataFrame of polygons as a FeatureCollection of RFC 7946, like the files."""
    import shapely
    from shapely.affinity import translate

    def cut_at_antimeridian(area: Any) -> Any:
        if area.is_empty or -180 <= area.bounds[0] <= area.bounds[2] <= 180:
            return area
        world = shapely.box(-180, -90, 180, 90)
        cuts = [translate(area, shift_deg).intersection(world) for shift_deg in (-360, 0, 360)]
        return shapely.MultiPolygon([part for part in shapely.get_parts(cuts) if part.area])

    shapes = shapely.orient_polygons([cut_at_antimeridian(area) for area in areas.geometry])
    return dict(areas.set_geometry(shapes, crs=areas.crs).to_geo_dict(drop_id=True))


def _features(path: Path, layer: _LayerInfo) -> Any:
    """A layer as a GeoDataFrame. One that names no CRS is taken to be in lon, lat."""
    import geopandas

    attributes, shapes = _read(path, layer, None)
    frame = geopandas.GeoDataFrame(attributes.to_pandas(), geometry=shapes.array)
    return frame.to_crs(4326) if frame.crs else frame.set_crs(4326)


def _read(path: Path, layer: _LayerInfo, encoding: str | None) -> "tuple[pyarrow.Table, Any]":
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
        _require_all_features(path, len(cells))
    elif path.suffix.lower() == ".shp" and path.is_file():
        _require_whole_shapefile(path)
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


def _layers(path: Path, name: str | None) -> list[_LayerInfo]:
    """The layer of this name, in any letter case, or without a name all of them."""
    import pyogrio

    names = [layer for layer, _ in pyogrio.list_layers(path)]
    wanted = None if name is None else name.strip().casefold()
    chosen = [layer for layer in names if wanted in (None, layer.casefold())]
    if not chosen:
        all_names = ", ".join(map(quoted, names)) or "none"
        raise InputError(f"{path.name} has no layer {quoted(name or '')}.", f"It has: {all_names}.")
    return [pyogrio.read_info(path, layer, force_feature_count=True) for layer in chosen]


def _filled_layers(layers: list[_LayerInfo], gpx_names: tuple[str, ...]) -> list[_LayerInfo]:
    """The layers that have features. Of a GPX file, those among `gpx_names`, in that order."""
    if len(layers) > 1 and layers[0]["driver"] == "GPX":
        layers = [layer for name in gpx_names for layer in layers if layer["layer_name"] == name]
    filled = [layer for layer in layers if layer["features"]]
    # A GeoPackage keeps styles and notes in tables without shapes.
    return [layer for layer in filled if layer["geometry_type"]] or filled


def _only_layer(path: Path, name: str | None) -> _LayerInfo:
    filled = _filled_layers(_layers(path, name), _GPX_POINT_LAYERS)
    if not filled:
        raise InputError(f"{path.name} has no features.", "Export it again with some.")
    if len(filled) > 1 and filled[0]["driver"] != "GPX":
        raise InputError(f"{path.name} has the layers {_names(filled)}.", "Choose with --layer.")
    return filled[0]


def _datasets(path: Path) -> list[Path]:
    """The file itself or, for a zip, GDAL's name for each GIS file in any of its folders."""
    if path.suffix.lower() != ".zip":
        return [path]
    import zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    except zipfile.BadZipFile:
        raise InputError(
            f"{path.name} is no zip file, or is cut short.", "Copy it again."
        ) from None
    return [
        Path(f"/vsizip/{{{path}}}/{member}")
        for member in members
        # A Mac adds a file of its own beside each, with a name that begins with a dot.
        if member.lower().endswith(_ZIPPED_SUFFIXES) and not Path(member).name.startswith(".")
    ]


def _line_layer_name(path: Path, layers: dict[str, _LayerInfo], wanted: str | None) -> str:
    """The layer that the user named, or else the only one of lines."""
    listed = ", ".join(f"{quoted(name)} ({info['geometry_type']})" for name, info in layers.items())
    has = f"Its layers with shapes are: {listed}." if layers else "It has no features with shapes."
    if wanted is not None:
        for name in layers:
            if name.casefold() == wanted.strip().casefold():
                return name
        raise InputError(f"{path.name} has no layer of lines called {quoted(wanted)}.", has)
    kinds = {name: info["geometry_type"] for name, info in layers.items()}
    # A layer of mixed shapes may hold lines too.
    names = [name for name in kinds if re.search("Line|Curve$|Unknown|Collection", kinds[name])]
    if not names:
        raise InputError(f"{path.name} has no layer of lines, which a network needs.", has)
    if len(names) > 1:
        raise InputError(
            f"{path.name} has several layers of lines: {', '.join(map(quoted, names))}.",
            "Choose one with layer= or --network-layer.",
        )
    return names[0]


def _names(layers: list[_LayerInfo]) -> str:
    return ", ".join(quoted(layer["layer_name"]) for layer in layers)


def _require_all_features(path: Path, read_count: int) -> None:
    """GDAL passes over a malformed feature of GeoJSON without a word."""
    listed_count = len(_listed_features(path))
    if listed_count > read_count:
        raise InputError(
            f"{path.name} lists {listed_count:,} features, of which only {read_count:,} can be "
            "read.",
            'Each must have "type": "Feature".',
        )


def _require_whole_shapefile(path: Path) -> None:
    """GDAL passes over what a Shapefile has lost. The headers of its parts state their sizes."""
    for part in filter(Path.is_file, (path, path.with_suffix(".dbf"), path.with_suffix(".DBF"))):
        with part.open("rb") as stream:
            header = stream.read(28).ljust(28, b"\0")
        record_count, header_bytes, record_bytes = struct.unpack_from("<IHH", header, 4)
        table_bytes = header_bytes + record_count * record_bytes
        shape_bytes = 2 * int.from_bytes(header[24:], "big")
        if part.stat().st_size < (shape_bytes if part == path else table_bytes):
            raise InputError(f"{part.name} is cut short.", "Copy it again.")


def _require_readable_lines(path: Path, is_missing: "Array") -> None:
    """GDAL gives a feature of GeoJSON no shape if one of its coordinates is malformed."""
    features = _listed_features(path) if is_missing.any() else []
    for row in is_missing[: len(features)].nonzero()[0].tolist():
        geometry = features[row].get("geometry")
        coordinates = geometry.get("coordinates") if isinstance(geometry, dict) else geometry
        # A line of one point, or of none, is merely too short.
        if coordinates and not (isinstance(coordinates, list) and len(coordinates) == 1):
            raise InputError(
                f"{path.name}: the geometry of feature {row} (counted from 0) cannot be read: "
                f"{quoted(geometry)}.",
                "Correct or remove that feature.",
            )


def _listed_features(path: Path) -> list[Any]:
    """The features in a file of GeoJSON, or none if it is zipped or holds a single feature."""
    try:
        return list(json.loads(path.read_bytes())["features"])
    except (ValueError, KeyError, FileNotFoundError):
        return []


def _attributes(cells: "pyarrow.Table", layer: _LayerInfo) -> "pyarrow.Table":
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
