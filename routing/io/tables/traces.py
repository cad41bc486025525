"""A file of GPS traces as a table of fixes, and the tables of a match as files."""

from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
import pyarrow as pa

from routing.errors import InputError
from routing.io.gis_files import write_features
from routing.io.tables import features
from routing.io.tables.columns import listed
from routing.io.tables.coordinate_names import coordinate_named, coordinate_pairs
from routing.io.tables.reading import Source, open_table
from routing.io.tables.writing import SHAPE_FORMATS, write_cells
from routing.storage.files import FilePath, as_path, existing_file

_ROWS_PER_CHUNK = 100_000
# By layer, GDAL's columns that tell traces apart, and our names for them.
_GPX_KEYS = {
    "track_points": {"track_fid": "track", "track_seg_id": "segment"},
    "route_points": {"route_fid": "track"},
}


def read_trace_file(
    path: FilePath, by: Any, sheet: str | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, Any]:
    """The table, and the columns that tell its traces apart: `by`, or those of a GPX file."""
    file = existing_file(path)
    if file.suffix.lower() == ".gpx":
        return _read_gpx(file, by, sheet)
    if file.suffix.lower() in features.GIS_SUFFIXES:
        return _read_features(file, sheet, encoding), by
    return _read_table(Source(file, sheet, encoding)), by


def write_frame(frame: pd.DataFrame, path: FilePath) -> None:
    """A GeoDataFrame in any format. In a plain table it has no shapes."""
    if as_path(path).suffix.lower() in SHAPE_FORMATS:
        write_features(frame, path)
        return
    cells = pa.Table.from_pandas(
        frame.drop(columns="geometry", errors="ignore"), preserve_index=False
    )
    write_cells(path, cells.replace_schema_metadata())


def _read_gpx(path: Path, by: Any, layer: str | None) -> tuple[pd.DataFrame, Any]:
    """Its tracks or, if it has none, its routes."""
    errors = []
    for name in [layer] if layer else _GPX_KEYS:
        try:
            table = _read_features(path, name, None)
        except InputError as error:
            errors.append(error)
        else:
            keys = _GPX_KEYS.get(name, {})
            return table.rename(columns=keys), by or list(keys.values())
    raise InputError(f"Found no track or route. {errors[0]}")


def _read_features(path: Path, layer: str | None, encoding: str | None) -> pd.DataFrame:
    attributes, shapes = features.read_layer(path, layer, encoding)
    return _with_shapes(attributes.to_pandas(), shapes, path)


def _with_shapes(table: pd.DataFrame, shapes: Any, path: Path) -> pd.DataFrame:
    # This also refuses a CRS that puts the shapes nowhere on Earth.
    if not features.place_columns(path, shapes, lines_are_trips=False):
        return table
    return geopandas.GeoDataFrame(table, geometry=shapes.array)


def _read_table(source: Source) -> pd.DataFrame:
    with open_table(source, _coordinate_columns) as table:
        chunks, metadata = list(table.chunks(_ROWS_PER_CHUNK)), table.schema.metadata
    frame = pa.concat_tables(chunk.cells for chunk in chunks).to_pandas(ignore_metadata=True)
    is_faulty = np.concatenate(
        [np.isin(np.arange(len(cells)), list(faults)) for cells, faults in chunks]
    )
    for position in table.layout:
        degrees = frame.iloc[:, position]
        if pd.api.types.is_string_dtype(degrees):
            degrees = pd.to_numeric(degrees.str.replace(",", "."), errors="coerce")
        frame.isetitem(position, degrees.mask(is_faulty))
    path = as_path(source.path)
    with path.open("rb") as stream:
        return _with_shapes(frame, features.parquet_shapes(path, stream, metadata), path)


def _coordinate_columns(header: list[str]) -> tuple[int, int]:
    named = {at: own for at, name in enumerate(header) if (own := coordinate_named(name))}
    if len(pairs := coordinate_pairs(named)) != 1:
        raise InputError(
            f"cannot tell the fixes from the columns {listed(header)}. The header should name "
            "one column lat and one lon."
        )
    return pairs[0]
