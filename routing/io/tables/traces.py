"""A file of GPS traces as a table with a row for each fix."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from routing.errors import InputError
from routing.importers.crs import to_degrees_from
from routing.io.device_logs import READERS
from routing.io.gis.reading import read_layer
from routing.io.gis.suffixes import GIS_SUFFIXES
from routing.io.gpx import read_gpx
from routing.io.tables.columns import find_coordinate_columns, is_latitude
from routing.io.tables.numbers import read_decimals
from routing.io.tables.reading import TableFile, open_table
from routing.io.tables.shape_columns import degree_columns
from routing.io.trace_formats import START_BYTES, trace_format
from routing.storage.files import FilePath, existing_file

_ROWS_PER_CHUNK = 100_000


def read_trace_file(
    path: FilePath, by: Any, sheet: str | None = None, encoding: str | None = None
) -> tuple[pd.DataFrame, Any]:
    """The table, and the columns that tell its traces apart: `by`, or those of the format."""
    file = existing_file(path)
    with file.open("rb") as stream:
        format_name = trace_format(stream.read(START_BYTES))
    is_kml = format_name in ("KML", "KMZ")
    if format_name == "gzip":
        raise InputError(f"{file.name} is compressed with gzip.", "Unpack it first.")
    if format_name and not (is_kml and sheet):
        fixes = pd.DataFrame(READERS[format_name](file.read_bytes(), file.name))
        if len(fixes):
            return fixes, by or [name for name in ("track",) if name in fixes]
        if not is_kml:  # its points and lines are read as those of any GIS file
            raise InputError(
                f"The {format_name} file {file.name} has no positions.",
                "Give a log that was recorded with GPS.",
            )
    if file.suffix.lower() == ".gpx" and sheet in (None, "track_points", "route_points"):
        fixes = read_gpx(file, prefers_routes=sheet == "route_points")
        return fixes, by or [name for name in ("track", "segment") if name in fixes]
    if is_kml or file.suffix.lower() in GIS_SUFFIXES:
        attributes, shapes = read_layer(file, sheet, encoding)
        return _with_shapes(attributes.to_pandas(), shapes, file), by
    return _read_table(file, sheet, encoding), by


def projected_to_degrees(table: pd.DataFrame, crs: str) -> pd.DataFrame:
    """A table of fixes whose columns x and y are in a CRS, with lat and lon in their place.

    Raises:
        InputError: The CRS is unknown, or the table has no such columns.
    """
    to_degrees, header = to_degrees_from(crs), list(map(str, table.columns))
    y, x = (None, None) if hasattr(table, "to_crs") else find_coordinate_columns(header)
    if y is None or x is None or is_latitude(header[y]):
        raise InputError(
            "--crs is for columns x and y, and this trace has degrees or a CRS of its own.",
            "Leave out --crs.",
        )
    lon, lat = to_degrees(table.iloc[:, x].to_numpy(), table.iloc[:, y].to_numpy())
    return table.drop(columns=table.columns[[y, x]]).assign(lat=lat, lon=lon)


def _read_table(path: Path, sheet: str | None, encoding: str | None) -> pd.DataFrame:
    with open_table(TableFile(path, sheet, encoding), find_coordinate_columns) as table:
        chunks = list(table.chunks(_ROWS_PER_CHUNK))
    frame = pa.concat_tables(chunk.cells for chunk in chunks).to_pandas(ignore_metadata=True)
    is_faulty = np.concatenate(
        [np.isin(np.arange(len(cells)), list(faults)) for cells, faults in chunks]
    )
    for column in table.layout:
        frame.isetitem(column, np.where(is_faulty, np.nan, read_decimals(frame.iloc[:, column])))
    return _with_shapes(frame, table.shapes, path)


def _with_shapes(frame: pd.DataFrame, shapes: Any, path: Path) -> pd.DataFrame:
    # This also refuses a CRS that puts the shapes nowhere on Earth.
    if not degree_columns(path, shapes, lines_are_trips=False):
        return frame
    import geopandas

    return geopandas.GeoDataFrame(frame, geometry=shapes.array)
