"""A user's traces, in whatever table they come, as FIX records in the order of travel."""

import re
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.frames import points_in_frame
from routing.services.matching.accuracies import (
    read_accuracies_m,
    unused_accuracy_notices,
)
from routing.services.matching.clock_jumps import clock_errors_s
from routing.services.matching.model import FIX
from routing.services.matching.times.columns import find_times
from routing.services.matching.times.reading import seconds_of
from routing.services.matching.travel_order import travel_order
from routing.support.arguments import is_number
from routing.support.arrays import Array

MAX_ACCURACY_M = 200
"""A fix that is less accurate than this says nothing about its road, and is left out."""

# Even a perfect fix misses its road: a lane is not the centre line, and that is not drawn exactly.
_ROAD_ERROR_M = 4.0


_KEY_COLUMN = re.compile(
    r"(trip|trace|track|ride|journey|vehicle|device|taxi|truck|driver|user)[ _-]?(id|no|name)?"
)


class Traces(NamedTuple):
    """The user's table, and the fixes that were read from it."""

    table: pd.DataFrame
    """The table as it was given, with a row for each fix."""
    key_columns: list[Hashable]
    """The columns that tell its traces apart."""
    points: Array
    """The lat and lon of each row of the table."""
    times: "pd.Series | None"
    """The time of each row of the table, as a datetime or in seconds."""
    row_trace: Array
    """The number of the trace that each row of the table belongs to."""
    fixes: Array
    """A FIX for each usable row, trace after trace, in the order of travel."""
    fix_rows: Array
    """The position in the table of each of `fixes`."""
    inaccurate_rows: Array
    """The positions of the rows that are left out for their accuracy."""
    notices: list[str]
    """What was not used as it was given."""

    def key_values(self) -> dict[Hashable, Any]:
        """The values in each of the `key_columns`."""
        return {name: _column(self.table, name, "by").array for name in self.key_columns}

    def like_user_times(self, time_s: Array) -> Any:
        """Seconds, converted to datetimes if the user's times were datetimes."""
        if self.times is None or self.times.dtype.kind != "M":
            return time_s
        times = pd.to_datetime(np.rint(time_s * 1000), unit="ms", utc=True)
        return times.tz_convert(self.times.dt.tz).array


def read_traces(
    trace: Any, accuracy_m: Any, by: Any, time: Hashable | None, max_gap_s: float | None
) -> Traces:
    """Check and read the arguments of `Router.match`, once any file has become a table."""
    if max_gap_s is not None and not (is_number(max_gap_s) and max_gap_s > 0):
        raise InputError(f"max_gap_s is {quoted(max_gap_s)}.", "Give a number of seconds above 0.")
    table, key_columns = _with_lines_as_fixes(_as_frame(trace), _key_columns(by))
    points = points_in_frame(table)
    row_trace = _number_traces(table, key_columns)
    notices = [] if key_columns else _unused_key_notices(table)
    time_cells = None if time is None else _column(table, time, "time")
    times = find_times(table, time_cells, row_trace, notices)
    time_s = np.full(len(table), np.nan) if times is None else seconds_of(times)
    if isinstance(accuracy_m, str):
        accuracy_m = _column(table, accuracy_m, "accuracy_m")
    elif is_number(accuracy_m):
        notices += unused_accuracy_notices(table)
    accuracies_m = read_accuracies_m(accuracy_m, len(table), MAX_ACCURACY_M, notices)

    has_place = (np.abs(points[:, 0]) <= 90) & (np.abs(points[:, 1]) <= 180)
    is_inaccurate = has_place & (accuracies_m > MAX_ACCURACY_M)
    rows = np.flatnonzero(has_place & ~is_inaccurate)
    errors_s = clock_errors_s(row_trace[rows], points.take(rows, axis=0), time_s[rows])
    time_s = time_s.copy()
    time_s[rows] -= errors_s
    order, is_impossible = travel_order(row_trace[rows], points.take(rows, axis=0), time_s[rows])
    for is_wrong, remedy in (
        (errors_s != 0, "The clock jumps, so their times are shifted to join the others."),
        (is_impossible, "They are matched in the order of the rows, without times."),
    ):
        if is_wrong.any():
            (first_name,) = table.index[rows[is_wrong][:1]].tolist()
            notices.append(
                f"Fixes with impossible times: {np.count_nonzero(is_wrong):,}, first in row "
                f"{quoted(first_name)}. {remedy}"
            )
    rows, time_s = rows[order], np.where(is_impossible, np.nan, time_s[rows])[order]
    fixes = np.zeros(len(rows), FIX)
    fixes["lat"], fixes["lon"], fixes["time_s"] = points[rows, 0], points[rows, 1], time_s
    fixes["sigma_m"], fixes["weight"] = np.hypot(accuracies_m[rows], _ROAD_ERROR_M), 1
    fixes["is_first"] = np.diff(row_trace[rows], prepend=-1) != 0
    inaccurate_rows = np.flatnonzero(is_inaccurate)
    return Traces(
        table, key_columns, points, times, row_trace, fixes, rows, inaccurate_rows, notices
    )


def _unused_key_notices(table: pd.DataFrame) -> list[str]:
    """A notice for each column that seems to tell several traces apart."""
    return [
        f"The column {quoted(name)} has several values, but all rows are matched as one trace. To "
        "match each by itself, give its name as `by`."
        for name, cells in table.items()
        if _KEY_COLUMN.fullmatch(str(name).lower()) and cells.astype(str).nunique() > 1
    ]


def _key_columns(by: Any) -> list[Hashable]:
    if by is None:
        return []
    return list(by) if isinstance(by, list | tuple) else [by]


def _column(table: pd.DataFrame, name: Any, keyword: str) -> pd.Series:
    """The column, or the level of the index, that the argument `keyword` names."""
    if isinstance(name, Hashable) and not isinstance(name, bool):
        if list(table.columns).count(name) == 1:
            return table[name]
        if name not in list(table.columns) and name in list(table.index.names):
            return table.index.get_level_values(name).to_series(index=table.index)
    raise InputError(
        f"{keyword} is {quoted(name)}, which is not the name of one column among "
        f"{quoted(list(table.columns))}."
    )


def _as_frame(trace: Any) -> pd.DataFrame:
    """A table, a shape, or rows of lat, lon and perhaps time, as a DataFrame."""
    import shapely

    if isinstance(trace, shapely.Geometry):
        import geopandas

        trace = geopandas.GeoSeries([trace], crs=4326)
    if isinstance(trace, pd.Series) and hasattr(trace, "to_crs"):
        trace = trace.to_frame("geometry")
    if isinstance(trace, pd.DataFrame):
        # The result reads this table later, by when the user may have changed the original.
        return trace.copy(deep=False)
    try:
        table = pd.DataFrame(trace if isinstance(trace, np.ndarray | dict) else list(trace))
        if isinstance(table.columns, pd.RangeIndex):
            # An array's numbers count seconds, and so are never the digits of a clock.
            time_name = "seconds" if isinstance(trace, np.ndarray) else "time"
            names = ["lat", "lon", time_name][: max(2, table.shape[1])]
            return table.set_axis(names, axis=1) if len(table) else pd.DataFrame(columns=names)
    except (TypeError, ValueError):
        raise InputError(
            f"The trace is {quoted(trace)}.",
            "Give a file, a table with lat and lon, or rows of lat, lon and perhaps time.",
        ) from None
    return table


def _with_lines_as_fixes(
    table: pd.DataFrame, key_columns: list[Hashable]
) -> tuple[pd.DataFrame, list[Hashable]]:
    """Make each line of a GeoDataFrame a trace without times, whose fixes are the line's points.

    Returns the new table and key columns. Any other table comes back unchanged.
    """
    import shapely

    if getattr(table, "active_geometry_name", None) is None:
        return table, key_columns
    if not (shapely.get_dimensions(np.asarray(table.geometry.array)) > 0).any():
        return table, key_columns
    shapes = (table.to_crs(4326) if table.crs else table).geometry
    lines, line_row = shapely.get_parts(np.asarray(shapes.array), return_index=True)
    lon_lat, point_line = shapely.get_coordinates(lines, return_index=True)
    rows = line_row[point_line]
    keys = {name: _column(table, name, "by").array.take(rows) for name in key_columns}
    points = {"line": point_line, "lat": lon_lat[:, 1], "lon": lon_lat[:, 0]}
    return pd.DataFrame(keys | points, table.index[rows]), [*key_columns, "line"]


def _number_traces(table: pd.DataFrame, key_columns: list[Hashable]) -> Array:
    """The number of each row's trace. Traces are numbered as they first appear."""
    row_trace = np.zeros(len(table), np.int64)
    for name in key_columns:
        codes, values = pd.factorize(_column(table, name, "by"), use_na_sentinel=False)
        row_trace = pd.factorize(row_trace * len(values) + codes)[0]
    return row_trace
