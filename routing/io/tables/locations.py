"""Many locations, in whatever collection or file the user has.

Every query calls this module, so it imports pandas and Arrow only once it has met a table.
"""

import os
from collections.abc import Iterable
from numbers import Real
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from routing.errors import InputError, quoted
from routing.io.gis.points import points_on_shapes
from routing.io.gis.suffixes import GIS_SUFFIXES
from routing.network.node_keys import NodeColumn
from routing.support.arrays import Array
from routing.support.progress import notice

TABLE_SUFFIXES = ".csv", ".tsv", ".xlsx", ".xls", ".parquet", *GIS_SUFFIXES
"""A text that ends in one of these names a file, and is never looked up as an address."""

LocationRows: TypeAlias = list[Any] | NodeColumn | Array
"""A user's locations, before any is looked up. An array has rows of lat, lon."""

Role = Literal["origin", "target"]
"""Which end of the trips a table gives. It decides between columns such as `from` and `to`."""

TABLE_NAME = "name"
"""The key in `DataFrame.attrs` of what a table is called, such as the name of its file."""

_MIN_NODES_IN_COLUMN = 1000  # Copying a longer list of nodes would slow the quickest queries.


def is_table_path(value: Any) -> bool:
    """Whether a value names a table or a GIS file, which need not exist."""
    if isinstance(value, str):
        return value.lower().endswith(TABLE_SUFFIXES)
    return isinstance(value, os.PathLike)


def is_trips_file(value: Any) -> bool:
    """Whether a value names a TNTP file, which can be a demand but is no table of places."""
    is_name = isinstance(value, str | os.PathLike)
    return is_name and os.fspath(value).lower().endswith((".tntp", ".tntp.gz"))


def as_table(value: Any, role: Role | None = None) -> Any:
    """The DataFrame or GeoDataFrame in a file that `value` names, or else `value` as it is.

    The file is read as the commands read it: see `frames.read_places`. The table remembers which
    of its columns were chosen for the `role`, so `as_rows` need not be told again.
    """
    if is_trips_file(value):
        raise InputError(f"{value} is no table of places.", "It can be the demand of flows.")
    if not is_table_path(value):
        return value
    from routing.io.tables.frames import read_places

    table = read_places(value, role)
    table.attrs[TABLE_NAME] = Path(value).stem
    return table


def is_table_of_trips(value: Any) -> bool:
    """Whether a value is a DataFrame that has both ends of a trip in each row."""
    if not hasattr(value, "columns") or not hasattr(value, "attrs"):
        return False
    from routing.io.tables.frames import has_columns_of_both_ends

    return has_columns_of_both_ends(value)


def as_trips(value: Any) -> tuple[Any, Any]:
    """The origins and the targets of a table, or a file, that has a trip in each row."""
    from routing.io.tables.frames import ends_of_trips, read_trips

    if is_table_path(value):
        return read_trips(value)
    if not hasattr(value, "columns"):
        raise InputError("There are no targets.", "Give them, or a table with a trip in each row.")
    return ends_of_trips(value)


def unused_column_notices(*tables: Any) -> list[str]:
    """A notice for each table with columns, such as `depart_at`, that a row cannot set.

    What is no table has none. They are logged too, since the figures may not be the ones meant.
    """
    frames = [table for table in tables if hasattr(table, "columns")]
    if not frames:
        return []
    from routing.io.tables.frames import location_columns
    from routing.io.tables.unused_columns import trip_setting_columns, trip_setting_notices

    notices: list[str] = []
    for frame in frames:
        header = tuple(map(str, frame.columns.tolist()))
        if trip_setting_columns(header):
            notices += trip_setting_notices(header, location_columns(frame))
    notices = list(dict.fromkeys(notices))
    for message in notices:
        notice(message)
    return notices


def is_single(value: Any) -> bool:
    """Whether this is one location, or nonsense, rather than a collection of locations."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return True
    is_pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
    return is_pair and all(isinstance(item, Real) for item in value)


def ids_of(values: Any) -> Any:
    """The index of a Series or DataFrame, or None."""
    return values.index if hasattr(values, "iloc") else None


def as_rows(values: Any, role: Role | None = None) -> LocationRows:
    """A list of locations, a column of nodes, or an array with rows of lat, lon.

    In the list, an `InputError` stands for a row of a table that gives no location. In the array,
    NaN does.
    """
    if hasattr(values, "columns"):
        from routing.io.tables.frames import locations_in_frame

        return locations_in_frame(values, role)
    if hasattr(values, "to_crs"):
        return points_on_shapes(values)
    if isinstance(values, NodeColumn):
        return values
    if is_single(values):
        return [values]
    if isinstance(values, set | dict):
        raise InputError(f"{quoted(values)} has no rows.", "Give a list, an array or a DataFrame.")
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        if values.size and (values.ndim != 2 or values.shape[1] != 2):
            raise InputError(
                f"An array of locations has rows of lat, lon, not the shape {values.shape}."
            )
        return values.reshape(-1, 2).astype(float)
    if isinstance(values, list) and len(values) >= _MIN_NODES_IN_COLUMN:
        return NodeColumn.of(values) or list(values)
    return values.tolist() if hasattr(values, "tolist") else list(values)
