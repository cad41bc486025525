"""What the columns of a table of speeds, costs, factors or new links mean."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.support.arrays import Array

_WAY_COLUMNS = ("way_id", "way", "osm_way_id", "osm_id", "osmid")
_NODE_PAIR_COLUMNS = (
    ("u", "v"),
    ("from_osm_id", "to_osm_id"),
    ("from_node", "to_node"),
    ("from_node_id", "to_node_id"),
    ("osm_start_node_id", "osm_end_node_id"),
    ("from", "to"),
)
DIRECTION_COLUMNS = ("direction", "dir", "travel_direction", "dir_travel")
DURATION_COLUMNS = ("duration_s", "travel_time")
"""The tables that a router makes have one of these beside their speeds and costs."""
_UNIT_COLUMNS = ("unit", "units", "speed_unit", "speed_units")
# These say in which part of the day or the week a row holds.
_PERIOD_COLUMNS = (
    *("hour", "hours", "hr", "hour_of_day", "start_hour", "end_hour", "from_hour", "to_hour"),
    *("time_of_day", "period", "time_period", "until", "weekday", "day", "day_of_week", "dow"),
)
# A name with one of these words may tell when a row holds, or merely when it was measured.
_TIME_WORDS = {"hour", "time", "date", "datetime", "timestamp", "month", "year", "duration"}


class Quantity(NamedTuple):
    """A kind of value that a user can give to roads."""

    keyword: str
    """The argument of `Router.with_changes` that takes it."""
    columns: Mapping[str, float]
    """What a table may call it, the usual name first, and the factor from that name's unit."""
    least: float
    most: float
    hint: str
    """What an error suggests for a value that is out of range."""


def normalized_column_name(column: Any) -> str:
    """A column's name in lower case and with underscores: "Speed (km/h)" gives "speed_km_h"."""
    return "_".join("".join(c if c.isalnum() else " " for c in str(column).lower()).split())


def named_columns(table: Any) -> list[Any]:
    """The columns of a DataFrame, and the named levels of its index or of a Series' index."""
    columns = [column for _, column in table.items()] if hasattr(table, "columns") else []
    levels = (level for level, name in enumerate(table.index.names) if name is not None)
    return columns + [table.index.get_level_values(level) for level in levels]


def key_columns(names: list[str]) -> dict[str, int]:
    """Among normalized names of columns, find those that say which road a row is about.

    Returns:
        The position of each such column, by its role: "edge", "u", "v", "way_id", "key" or
        "length_m". The last two only tell apart the roads between the same two nodes.
    """
    pair = next((pair for pair in _NODE_PAIR_COLUMNS if set(pair) <= set(names)), ())
    name_by_role = dict(zip("uv", pair, strict=False))
    if way_column := next((name for name in _WAY_COLUMNS if name in names), None):
        name_by_role["way_id"] = way_column
    other_roles = ("edge", "key", "length_m") if pair else ("edge",)
    name_by_role |= {role: role for role in other_roles if role in names}
    return {role: names.index(name) for role, name in name_by_role.items()}


def bears_on_values(name: str, quantity: Quantity) -> bool:
    """Whether a column of this normalized name holds values, or says how or when they apply."""
    words = set(name.split("_"))
    return (
        name in (*DIRECTION_COLUMNS, *_UNIT_COLUMNS, *_PERIOD_COLUMNS)
        or not words.isdisjoint(_TIME_WORDS)
        or not words.isdisjoint(quantity.columns)
    )


def quantity_in(table: Any, quantity: Quantity) -> Array | None:
    """By row, the quantity in its usual unit, or NaN. None if the table has no column for it.

    Raises:
        InputError: Two columns give a row different values, or a column states another unit.
    """
    names = [name for name in table.columns if normalized_column_name(name) in quantity.columns]
    if not names:
        return None
    numbers, *other_columns = (
        as_numbers(table[name]) * quantity.columns[normalized_column_name(name)] for name in names
    )
    for others in other_columns:
        numbers = np.where(np.isnan(numbers), others, numbers)
        # The tolerance allows for a speed that was converted and then rounded.
        differs = ~np.isnan(others) & ~np.isclose(numbers, others, rtol=0.05)
        if differs.any():
            raise InputError(
                f"The columns {quoted(names)} give different values of {quantity.keyword}, as in "
                f"row {quoted(table.index[differs].tolist()[0])}.",
                "Keep only one of them.",
            )
    for name in table.columns:
        if normalized_column_name(name) in _UNIT_COLUMNS and "speed" in quantity.columns:
            _require_unit(table[name], quantity, normalized_column_name(names[0]))
    return numbers


def unused_columns(columns: list[Any], *quantities: Quantity) -> list[Any]:
    """The names of those columns that seem to bear on the quantities, but are not read.

    Raises:
        InputError: The rows are for different times of the day or the week.
    """
    unused = []
    for column in columns:
        name = normalized_column_name(column.name)
        if name in _PERIOD_COLUMNS and column.nunique() > 1:
            raise InputError(
                f"The column {quoted(column.name)} gives the rows different times, which cannot "
                "be used here.",
                "Only speed_kph and slow in with_changes (--speeds, --slow-by-hour) have times, "
                "in the columns hour, or from and until, and weekday.",
            )
        is_read = name in _UNIT_COLUMNS or any(name in quantity.columns for quantity in quantities)
        if not is_read and any(bears_on_values(name, quantity) for quantity in quantities):
            unused.append(column.name)
    return unused


def as_numbers(values: Any) -> Array:
    """An array of floats, with NaN for each value that is not a number."""
    try:
        return np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        import pandas as pd

        numbers = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
        return np.asarray(numbers.to_numpy(float, na_value=np.nan))


def _require_unit(units: Any, speed: Quantity, speed_column: str) -> None:
    """Refuse a column of units unless each is the one in which the speeds are being read."""
    for row, unit in units.dropna().drop_duplicates().items():
        name = normalized_column_name(unit)
        if name and speed.columns.get(f"speed_{name}") != speed.columns[speed_column]:
            raise InputError(
                f"The column {quoted(units.name)} has {quoted(unit)} in row {quoted(row)}, but a "
                "speed's unit is read from the name of its column.",
                "Call that speed_kph or speed_mph.",
            )
