"""Many locations, in whatever collection the user has."""

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import Coordinate, coordinate_named, coordinate_pairs
from routing.support.arrays import Array

_PLAIN_DEGREES = Coordinate("lat", ()), Coordinate("lon", ())


def is_single(value: Any) -> bool:
    """Whether this is one location, or nonsense, rather than a collection of locations."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return True
    is_pair = isinstance(value, tuple | list | np.ndarray) and len(value) == 2
    return is_pair and all(isinstance(item, Real) for item in value)


def ids_of(values: Any) -> Any:
    """The index of a Series or DataFrame, or None."""
    return values.index if hasattr(values, "iloc") else None


def as_rows(values: Any) -> list[Any] | Array:
    """A list of locations, or an array with rows of lat, lon."""
    if hasattr(values, "to_crs") and getattr(values, "active_geometry_name", True) is not None:
        return _from_geometry(values)
    if hasattr(values, "columns"):
        return _from_table(values)
    if is_single(values):
        return [values]
    if isinstance(values, set | dict):
        raise InputError(f"{quoted(values)} has no rows. Give a list, an array or a DataFrame.")
    if isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        if values.size and (values.ndim != 2 or values.shape[1] != 2):
            raise InputError(
                f"An array of locations has rows of lat, lon, not the shape {values.shape}."
            )
        return values.reshape(-1, 2).astype(float)
    return values.tolist() if hasattr(values, "tolist") else list(values)


def _from_geometry(frame: Any) -> Array:
    """A line or an area is entered at a point that lies on it."""
    import shapely

    shapes = (frame.to_crs(4326) if frame.crs else frame).geometry
    points = shapely.point_on_surface(np.asarray(shapes.array))
    points[shapely.is_empty(points)] = None
    return np.column_stack([shapely.get_y(points), shapely.get_x(points)])


def _from_table(table: Any) -> list[Any] | Array:
    import pandas as pd

    names = [str(name).strip().lower() for name in table.columns]
    named = (coordinate_named(str(name)) for name in table.columns)
    coordinates = {column: found for column, found in enumerate(named) if found}
    if "address" in names:  # depot_lat or x may be another place than the address
        coordinates = {c: own for c, own in coordinates.items() if own in _PLAIN_DEGREES}
    if len(pairs := coordinate_pairs(coordinates)) == 1:
        columns = table.iloc[:, list(pairs[0])].apply(pd.to_numeric, errors="coerce")
        return np.asarray(columns.to_numpy(float, na_value=np.nan))
    if len(names) == 1 or names.count("address") == 1:
        return list(table.iloc[:, names.index("address") if len(names) > 1 else 0])
    raise InputError(
        f"Cannot tell the locations from the columns {quoted(list(table.columns))}. "
        "Give one column each named lat and lon, or one named address."
    )
