"""A file of speeds or costs: by label, by way id, by pair of nodes or by shape."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, quoted
from routing.io.gis.reading import read_features
from routing.io.gis.suffixes import GIS_SUFFIXES
from routing.io.tables.frames import as_written
from routing.io.tables.numbers import read_decimals, read_numbers
from routing.io.tables.reading import TableFile, open_table
from routing.network.changes.columns import (
    DURATION_COLUMNS,
    Quantity,
    bears_on_values,
    key_columns,
    normalized_column_name,
)
from routing.network.changes.edge_values import FACTOR, SPEED
from routing.network.changes.other_traffic import PROFILE_KEY
from routing.network.changes.periods import TimeColumns
from routing.storage.files import FilePath, as_path
from routing.support.arrays import Array

_ROWS_PER_CHUNK = 100_000
# Lengths tell parallel roads apart, and the others tell whether a duration was edited.
_FIGURE_COLUMNS = ("length_m", "turn_s", *DURATION_COLUMNS)
_SHAPE_COLUMNS = ("geometry", "geom", "wkt")


class _Layout(NamedTuple):
    columns: dict[str, int]
    """The positions of the columns that are read, by the names that they are given."""
    is_osrm: bool
    """Whether the file is in OSRM's format, so that its first row is data and not a header."""


def read_edge_values(path: FilePath, quantity: Quantity) -> pd.DataFrame:
    """A table of any quantity by road, with its rows numbered from 1.

    A file of speeds may be one of OSRM's segment speeds, which has no header: from_osm_id,
    to_osm_id, km/h, and perhaps more.
    """
    return with_numbers(_read_table(path, quantity), quantity, str(path))


def with_numbers(table: Any, quantity: Quantity, title: str) -> Any:
    """A DataFrame in which this quantity and other figures are numbers, even if they were text."""
    table = table.copy(deep=False)
    times = TimeColumns.among(list(table.columns), quantity)
    for name, cells in table.items():
        if normalized_column_name(name) in quantity.columns or (times and name in times.wide):
            table[name] = read_quantity(cells, quantity, f"{title}, column {quoted(name)}")
        elif normalized_column_name(name) in _FIGURE_COLUMNS:
            table[name] = read_decimals(cells)
    return table


def read_quantity(cells: Any, quantity: Quantity, title: str) -> Array:
    """The numbers in a column, with NaN for each blank. `title` is what errors call it."""
    if quantity is SPEED:  # No speed has a thousands separator, so 12,345 has only one reading.
        speeds = read_decimals(cells)
        if not np.isnan(speeds).any():
            return speeds
    return read_numbers(cells, title)


def _read_table(path: FilePath, quantity: Quantity) -> pd.DataFrame:
    is_gis_file = as_path(path).suffix.lower() in GIS_SUFFIXES
    frame = read_features(path) if is_gis_file else _read_cells(path, quantity)
    if frame.empty:
        raise InputError(f"{path} has no rows below its header.")
    return frame.set_axis(range(1, len(frame) + 1))


def _read_cells(path: FilePath, quantity: Quantity) -> pd.DataFrame:
    with open_table(TableFile(path), lambda header: _layout(header, quantity)) as table:
        is_osrm = table.layout.is_osrm
        names, columns = list(table.layout.columns), list(table.layout.columns.values())
        parts = []
        if is_osrm:
            parts.append(pa.table([[table.schema.names[column]] for column in columns], names))
        for cells, faults in table.chunks(_ROWS_PER_CHUNK):
            if faults and not is_osrm:
                fault = faults[min(faults)]
                raise InputError(f"{path}: {fault.cause}", fault.hint)
            if faults and cells.num_columns == len(columns):  # some rows go on after the speed
                is_longer = np.isin(np.arange(len(cells)), list(faults))
                speeds = pc.if_else(
                    is_longer, pc.replace_substring_regex(cells[2], ",.*", ""), cells[2]
                )
                cells = cells.set_column(2, names[2], speeds)
            parts.append(cells.select(columns).rename_columns(names))
    whole, may_group = pa.concat_tables(parts), table.expects_commas and quantity is not SPEED
    frame = pd.DataFrame({name: as_written(whole[name], may_group) for name in names})
    if "geometry" not in frame:
        return frame

    import geopandas

    shapes = table.shapes
    if shapes is None:
        shapes = geopandas.GeoSeries.from_wkt(frame["geometry"], on_invalid="ignore")
    return geopandas.GeoDataFrame(frame.drop(columns="geometry"), geometry=shapes.array)


def _layout(header: list[str], quantity: Quantity) -> _Layout:
    names = list(map(normalized_column_name, header))
    shapes = [names.index(name) for name in _SHAPE_COLUMNS if name in names]
    keys = key_columns(names) or ({"geometry": shapes[0]} if shapes else {})
    starts_with_ids = all(cell.strip().lstrip("-").isdecimal() for cell in header[:2])
    if quantity is SPEED and len(header) >= 3 and starts_with_ids:
        return _Layout({"u": 0, "v": 1, quantity.keyword: 2}, is_osrm=True)
    if quantity in (SPEED, FACTOR) and TimeColumns.among(header, quantity):
        # Any other column may name the roads, or must be reported for not doing so.
        others = (
            column for column, name in enumerate(names) if name and column not in keys.values()
        )
        return _Layout(keys | {header[column]: column for column in others}, is_osrm=False)
    if keys and not quantity.columns.keys().isdisjoint(names):
        others = (
            column
            for column, name in enumerate(names)
            if bears_on_values(name, quantity) or name in (PROFILE_KEY, "turn_s")
        )
        return _Layout(keys | {header[column]: column for column in others}, is_osrm=False)
    raise InputError(
        f"It needs the column {quantity.keyword}, beside edge, way_id, geometry, or u and v, "
        "which are the OSM nodes that a road leads from and to."
    )
