"""Tables of places as DataFrames: reading one from a file, and finding the locations in one."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from routing.errors import InputError, quoted
from routing.io.gis.points import points_on_shapes
from routing.io.tables.blocks import as_text
from routing.io.tables.columns import (
    ORIGIN,
    SHAPE,
    TARGET,
    LocationColumns,
    TripEnd,
    column_named,
    find_columns,
    find_coordinate_columns,
    find_plain_columns,
    find_shape_columns,
    find_trip_columns,
    is_node_column,
)
from routing.io.tables.location_cells import (
    LocationReader,
    is_ready_to_look_up,
    lies_on_shapes,
    plain_nodes,
    with_town_rule,
)
from routing.io.tables.locations import LocationRows, Role
from routing.io.tables.numbers import (
    CommaFileText,
    has_possible_thousands,
    numbers_unless_codes,
    read_decimals,
)
from routing.io.tables.reading import MAX_WHOLE_ROWS, Chunk, OpenTable, TableFile, open_table
from routing.io.tables.stop_columns import find_stop_columns
from routing.network.node_keys import NodeColumn
from routing.storage.files import FilePath
from routing.support.arrays import Array

_ENDS: dict[Role, TripEnd] = {"origin": ORIGIN, "target": TARGET}
# The key in `DataFrame.attrs` of the header that a file had, and of the columns chosen in it.
_CHOSEN_COLUMNS = "routing_location_columns"
_LOCATION = "routing_location"  # the name of the column that `frame_with_locations` adds
_ROWS_LOOKED_AT_FIRST = 100  # these mostly show that a table has more than towns


def read_places(path: FilePath, role: Role | None = None) -> pd.DataFrame:
    """A file with a place in each row, in any form that the commands read.

    It is a GeoDataFrame if its places are the shapes of a GIS file. Its index is that of `row_ids`.
    A column of text that holds only numbers becomes one of numbers, unless they are codes.
    """
    with open_table(TableFile(path), partial(place_columns, role=role)) as table:
        return _as_frame(table, _whole(table, path), table.layout)


def read_trips(path: FilePath) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A file with a trip in each row, as `routing batch` reads it: its origins and its targets.

    Both tables have all the columns of the file, and the same index.
    """
    with open_table(TableFile(path), find_trip_columns, lines_are_trips=True) as table:
        chunk = _whole(table, path)
    coordinates = [column for columns in table.layout.values() for column in columns.lat_lon]
    ids = row_ids(chunk.cells, coordinates)
    origins, targets = (_as_frame(table, chunk, table.layout[end], ids) for end in (ORIGIN, TARGET))
    return origins, targets


def has_columns_of_both_ends(frame: pd.DataFrame) -> bool:
    """Whether a DataFrame gives other locations as origins than it does as targets."""
    if _has_shapes(frame) or _CHOSEN_COLUMNS in frame.attrs:
        return False
    header = tuple(map(str, frame.columns.tolist()))
    try:
        return _frame_columns(header, "origin") != _frame_columns(header, "target")
    except InputError:
        return False


def ends_of_trips(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """As `read_trips`, for a DataFrame. Each of the two copies remembers its end's columns."""
    header = tuple(map(str, frame.columns.tolist()))
    columns_by_end = find_trip_columns(header)
    origins, targets = frame.copy(deep=False), frame.copy(deep=False)
    origins.attrs[_CHOSEN_COLUMNS] = header, columns_by_end[ORIGIN]
    targets.attrs[_CHOSEN_COLUMNS] = header, columns_by_end[TARGET]
    return origins, targets


def frame_with_locations(
    table: OpenTable[LocationColumns], cells: pa.Table, locations: list[Any]
) -> pd.DataFrame:
    """A table whose `locations` a command has looked up, with its rows counted from 1."""
    series = [as_written(column, table.expects_commas) for column in cells.columns]
    series.append(pd.Series(np.fromiter(locations, object, len(locations))))
    frame = pd.DataFrame(dict(enumerate(series)))
    frame.columns, frame.index = [*cells.column_names, _LOCATION], range(1, len(cells) + 1)
    # The table's own columns of locations count as used, though only the added one is read.
    frame.attrs[_CHOSEN_COLUMNS] = tuple(frame.columns), table.layout
    return frame


def location_columns(frame: pd.DataFrame) -> set[int]:
    """The positions of the columns that give a DataFrame's origins, targets or places."""
    header = tuple(map(str, frame.columns.tolist()))
    if len(header) == 1:
        return {0}
    file_header, columns = frame.attrs.get(_CHOSEN_COLUMNS, (None, None))
    positions = set(columns.used) if file_header == header else set()
    for role in _ENDS:
        with suppress(InputError):
            positions.update(_frame_columns(header, role).used)
    return positions


def row_ids(cells: pa.Table, coordinate_columns: Sequence[int]) -> pd.Index:
    """What names the rows: the column `id`, or else the first, or else numbers from 1.

    A column serves only if it tells all rows apart, and does not hold coordinates.
    """
    first = None if 0 in coordinate_columns else 0
    for column in (column_named(cells.column_names, "id"), first):
        if column is not None:
            ids = id_texts(cells[column])
            if ids.is_unique and "" not in ids:
                return ids
    return pd.RangeIndex(1, len(cells) + 1)


def id_texts(column: pa.ChunkedArray) -> pd.Index:
    """A column as ids, which are text without spaces around it."""
    return pd.Index(pc.utf8_trim_whitespace(as_text(column)).fill_null("").to_pandas()).rename(None)


def locations_in_frame(frame: pd.DataFrame, role: Role | None = None) -> LocationRows:
    """What `locations.as_rows` gives for a DataFrame or a GeoDataFrame."""
    header = tuple(map(str, frame.columns.tolist()))
    if _LOCATION in header:
        return list(frame[_LOCATION])
    file_header, columns = frame.attrs.get(_CHOSEN_COLUMNS, (None, None))
    if file_header != header:
        if _has_shapes(frame):
            return _locations_of_shapes(frame, header, role)
        if len(header) == 1 and not is_node_column(header[0]):
            return list(frame.iloc[:, 0])
        columns = _frame_columns(header, role)
    return _locations(frame, columns, role)


def points_in_frame(frame: pd.DataFrame) -> Array:
    """Rows of lat, lon, for a table such as a GPS trace, in which no address may stand in."""
    if _has_shapes(frame):
        return points_on_shapes(frame)
    try:
        lat_lon = find_coordinate_columns(list(map(str, frame.columns)))
    except InputError:
        raise InputError(
            f"The trace has the columns {quoted(list(frame.columns))}.", "It needs lat and lon."
        ) from None
    return _points(frame, lat_lon)


def _whole(table: OpenTable[Any], path: FilePath) -> Chunk:
    name = os.path.basename(path)  # noqa: PTH119 (it takes any PathLike)
    too_long = InputError(
        f"{name} has more than {MAX_WHOLE_ROWS:,} rows, which is the limit.", "Split it."
    )
    return table.whole(MAX_WHOLE_ROWS, too_long)


def _as_frame(
    table: OpenTable[Any], chunk: Chunk, columns: LocationColumns, ids: pd.Index | None = None
) -> pd.DataFrame:
    cells, header = chunk.cells, chunk.cells.column_names
    ids = row_ids(cells, columns.lat_lon) if ids is None else ids
    has_shapes = lies_on_shapes(table, columns)
    id_column = column_named(header, "id")
    is_index = id_column is not None and ids.equals(id_texts(cells[id_column]))
    text_columns = {id_column, *columns.used, *find_stop_columns(tuple(header))["name"]}
    dropped = {id_column} if is_index else set()
    if has_shapes:  # GeoParquet has them as a column of bytes too
        dropped.add(column_named(header, "geometry"))

    positions = [column for column in range(len(header)) if column not in dropped]
    frame = pd.DataFrame(
        {
            column: cells[column].to_pandas()
            if column in text_columns
            else _typed(cells[column], table.expects_commas)
            for column in positions
        }
    )
    if chunk.faults:  # the error takes the place of the location, so that the row fails with it
        for column in columns.used:
            values = frame[column].to_numpy(object, copy=True)
            values[list(chunk.faults)] = list(chunk.faults.values())
            frame[column] = values
    frame.columns = [header[column] for column in positions]
    if has_shapes:
        import geopandas

        frame = geopandas.GeoDataFrame(frame, geometry=table.shapes.array)
    frame.index = ids.rename(header[id_column]) if is_index else ids
    frame.attrs[_CHOSEN_COLUMNS] = tuple(frame.columns), columns.among(positions)
    return frame


def _typed(column: pa.ChunkedArray, expects_commas: bool) -> pd.Series:
    """Text as numbers, if all of it is. Other text is left for `read_numbers` to refuse on use."""
    is_text = pa.types.is_string(column.type)
    numbers = numbers_unless_codes(column, expects_commas=expects_commas) if is_text else None
    if numbers is None:
        return as_written(column, expects_commas)
    is_whole = (np.abs(numbers) < 2**53).all() and (numbers == np.rint(numbers)).all()
    return pd.Series(numbers.astype(np.int64) if is_whole else numbers)


def as_written(column: pa.ChunkedArray, expects_commas: bool) -> pd.Series:
    """The cells unchanged. If `read_numbers` will need to know of their file, they tell it."""
    if expects_commas and has_possible_thousands(column):
        return pd.Series(list(map(CommaFileText, column.to_pylist())), dtype=object)
    return column.to_pandas()


def place_columns(header: Sequence[str], role: Role | None = None) -> LocationColumns:
    """The columns of a table's places. Without a role, they must be the same for either end."""
    if role is not None:
        return _columns_of_end(header, _ENDS[role])
    choices, errors = [], []
    for end in _ENDS.values():
        try:
            choices.append(_columns_of_end(header, end))
        except InputError as error:
            errors.append(error)
    if not choices:
        raise errors[0]
    if choices[0] != choices[-1]:
        origins, targets = ([header[column] for column in choice.used] for choice in choices)
        raise InputError(
            f"the locations could be in {quoted(origins)} or in {quoted(targets)}.",
            "Give a table with the columns of only one end.",
        )
    return choices[0]


def _columns_of_end(header: Sequence[str], end: TripEnd) -> LocationColumns:
    return find_columns(header, end._replace(option=None), is_only_end=True)


@lru_cache(maxsize=64)
def _frame_columns(header: tuple[str, ...], role: Role | None) -> LocationColumns:
    """The location columns of a DataFrame that did not come from a file."""
    plain_columns = find_plain_columns(header)
    if plain_columns is not None and not _are_of_other_end(header, plain_columns, role):
        return plain_columns
    try:
        return place_columns(header, role)
    except InputError as error:
        raise InputError(f"Cannot tell the locations: {error.cause}", error.hint) from None


def _are_of_other_end(header: Sequence[str], columns: LocationColumns, role: Role | None) -> bool:
    """Whether a table has both ends of trips, and these columns are not those of the `role`."""
    if role is None:
        return False
    try:
        columns_by_end = find_trip_columns(header)
    except InputError:
        return False
    return columns in columns_by_end.values() and columns != columns_by_end[_ENDS[role]]


def _has_shapes(frame: pd.DataFrame) -> bool:
    return hasattr(frame, "to_crs") and frame.active_geometry_name is not None


def _locations_of_shapes(
    frame: pd.DataFrame, header: tuple[str, ...], role: Role | None
) -> LocationRows:
    """A point on each shape. An address in the other columns stands in for a missing shape."""
    points = points_on_shapes(frame)
    if not np.isnan(points).any():
        return points
    columns = find_shape_columns([*header, *SHAPE])
    degrees = pd.DataFrame(points, columns=SHAPE)
    table = pd.concat([pd.DataFrame(frame).reset_index(drop=True), degrees], axis=1)
    return _locations(table, columns, role)


def _points(frame: pd.DataFrame, lat_lon: Sequence[int]) -> Array:
    return np.column_stack([read_decimals(frame.iloc[:, column]) for column in lat_lon])


def _locations(frame: pd.DataFrame, columns: LocationColumns, role: Role | None) -> LocationRows:
    """The commonest tables, of plain degrees, of nodes and of whole addresses, take short cuts."""
    if columns.lat_lon:
        points = _points(frame, columns.lat_lon)
        if np.abs(points[:, 0]).max(initial=0) <= 90 and np.abs(points[:, 1]).max(initial=0) <= 180:
            return points
    elif columns.is_node:
        cells = frame.iloc[:, columns.used[0]]
        if cells.dtype.kind == "i" and not cells.hasnans:
            return NodeColumn(cells.to_numpy(np.int64, copy=True))
    elif len(columns.used) == 1 and columns.with_house_numbers is None:
        addresses = list(frame.iloc[:, columns.used[0]].tolist())
        if set(map(type, addresses)) == {str} and all(map(is_ready_to_look_up, set(addresses))):
            return addresses

    cells, objects = _as_cells(frame, columns)
    columns = columns.among(columns.used)
    if nodes := plain_nodes(cells, columns):
        return nodes
    columns = with_town_rule(columns, [cells[:_ROWS_LOOKED_AT_FIRST], cells])
    end = _ENDS[role or "origin"]._replace(name=role or "location", option=None)
    points, other_rows = LocationReader().read(Chunk(cells, {}), columns, end)
    objects = {row: value for row, value in objects.items() if row in other_rows}
    other_rows |= objects
    has_address = any(isinstance(location, str) for location in other_rows.values())
    if columns.lat_lon and not has_address and not objects:
        for row, location in other_rows.items():
            if isinstance(location, tuple):
                points[row] = location
        return points
    if len(other_rows) == len(points):
        return list(other_rows.values())
    return [other_rows.get(row, tuple(point)) for row, point in enumerate(points.tolist())]


def _as_cells(frame: pd.DataFrame, columns: LocationColumns) -> tuple[pa.Table, dict[int, Any]]:
    """The used columns as a file would give them, and by row the locations that are objects.

    A DataFrame may hold a `Place`, a `Node`, a pair or an error where a file has only text.
    """
    arrays, objects = [], {}
    for column in columns.used:
        series = frame.iloc[:, column]
        if series.dtype.kind == "f":
            arrays.append(pa.array(series, pa.float64(), from_pandas=True))
            continue
        if pd.api.types.infer_dtype(series) == "string":
            arrays.append(pa.array(series, pa.string(), from_pandas=True))
            continue
        texts: list[str | None] = [None] * len(series)
        for row, (cell, is_blank) in enumerate(zip(series.tolist(), series.isna(), strict=True)):
            if is_blank:
                continue
            is_id = columns.is_node and isinstance(cell, Real)
            is_object = column in columns.street and not (isinstance(cell, str) or is_id)
            if is_object or isinstance(cell, InputError):
                objects[row] = cell
            else:
                texts[row] = str(cell)
        arrays.append(pa.array(texts, pa.string()))
    return pa.table(arrays, [str(frame.columns[column]) for column in columns.used]), objects
