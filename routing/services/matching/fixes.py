"""A user's traces, in whatever table they come, as FIX records in the order of travel."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.frames import points_in_frame
from routing.io.tables.numbers import read_numbers
from routing.services.matching.fix_times import find_time_column, read_times, seconds_of
from routing.services.matching.model import FIX
from routing.support import sphere
from routing.support.arguments import is_number
from routing.support.arrays import Array

MAX_ACCURACY_M = 200

# Even a perfect fix misses its road: a lane is not the centre line, and that is not drawn exactly.
_ROAD_ERROR_M = 4.0

# A step between two fixes is a gap if it is this many times its trace's median step, within these
# limits. Steps are measured in seconds where the fixes have times, and otherwise in metres.
_TIMED_GAP_STEPS, _MIN_GAP_S, _MAX_GAP_S = 5, 60, 300
_UNTIMED_GAP_STEPS, _MIN_GAP_M, _MAX_GAP_M = 10, 1000, 5000

# A vehicle that has moved less than this during a gap was parked, so its trace is not split.
_PARKED_WITHIN_M = 100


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
    """A FIX for each row that has valid coordinates, trace after trace, in the order of travel."""
    fix_rows: Array
    """The position in the table of each of `fixes`."""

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
    times = _times(table, time)
    time_s = np.full(len(table), np.nan) if times is None else seconds_of(times)
    row_trace = _number_traces(table, key_columns)

    rows = np.flatnonzero((np.abs(points[:, 0]) <= 90) & (np.abs(points[:, 1]) <= 180))
    rows = rows[_travel_order(row_trace[rows], time_s[rows])]
    fixes = np.zeros(len(rows), FIX)
    fixes["lat"], fixes["lon"], fixes["time_s"] = points[rows, 0], points[rows, 1], time_s[rows]
    fixes["sigma_m"] = np.hypot(_accuracies_m(table, accuracy_m), _ROAD_ERROR_M)[rows]
    fixes["is_first"] = np.diff(row_trace[rows], prepend=-1) != 0
    _mark_gaps(fixes, row_trace[rows], max_gap_s)
    return Traces(table, key_columns, points, times, row_trace, fixes, rows)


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
            names = ["lat", "lon", "time"][: max(2, table.shape[1])]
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


def _times(table: pd.DataFrame, name: Hashable | None) -> "pd.Series | None":
    """The times in the column that the user named, in a usual column, or in the index."""
    if name is None:
        name = find_time_column(table)
    if name is None:
        return table.index.to_series() if isinstance(table.index, pd.DatetimeIndex) else None
    return read_times(_column(table, name, "time"), name)


def _number_traces(table: pd.DataFrame, key_columns: list[Hashable]) -> Array:
    """The number of each row's trace. Traces are numbered as they first appear."""
    row_trace = np.zeros(len(table), np.int64)
    for name in key_columns:
        codes, values = pd.factorize(_column(table, name, "by"), use_na_sentinel=False)
        row_trace = pd.factorize(row_trace * len(values) + codes)[0]
    return row_trace


def _accuracies_m(table: pd.DataFrame, accuracy_m: Any) -> Array:
    """The accuracy of each row, from one number, one for each row, or a column's name."""
    values = _column(table, accuracy_m, "accuracy_m") if isinstance(accuracy_m, str) else accuracy_m
    accuracies_m = None
    if is_number(values):
        accuracies_m = np.full(len(table), values, float)
    elif pd.api.types.is_list_like(values, allow_sets=False) and not isinstance(values, dict):
        cells = values if hasattr(values, "dtype") else list(values)
        if getattr(cells, "ndim", 1) == 1 and len(cells) in (1, len(table)):
            accuracies_m = np.broadcast_to(read_numbers(cells, "accuracy_m"), len(table))
    if accuracies_m is None or not ((accuracies_m >= 0) & (accuracies_m <= MAX_ACCURACY_M)).all():
        raise InputError(
            f"accuracy_m is {quoted(accuracy_m)}.",
            f"Give metres from 0 to {MAX_ACCURACY_M}: one number, or one for each fix.",
        )
    return accuracies_m


def _travel_order(fix_trace: Array, time_s: Array) -> Array:
    """The indexes that sort fixes by trace and then by time.

    A fix without a time stays behind the one before it in its trace.
    """
    order = np.argsort(fix_trace, kind="stable")
    fix_trace, time_s = fix_trace[order], time_s[order]
    if np.isnan(time_s).any():
        time_s = pd.Series(time_s).groupby(fix_trace).ffill().fillna(-np.inf).to_numpy()
    goes_back_in_time = (time_s[1:] < time_s[:-1]) & (fix_trace[1:] == fix_trace[:-1])
    if goes_back_in_time.any():
        return np.asarray(order[np.lexsort((time_s, fix_trace))])
    return order


def _mark_gaps(fixes: Array, fix_trace: Array, max_gap_s: float | None) -> None:
    """Set `is_first` after each gap in time, and `longest_step_m` for each fix without a time.

    A gap in time is certain. What looks like a gap in space may be an outlier, so there the kernels
    decide.
    """
    points, starts_trace = np.column_stack([fixes["lat"], fixes["lon"]]), fixes["is_first"].copy()
    step_s = np.where(starts_trace, np.nan, np.diff(fixes["time_s"], prepend=np.nan))

    def steps_into_m(rows: Array) -> Array:
        return sphere.distance_m(points[rows - 1], points[rows])

    gap_s: Any = max_gap_s or _MIN_GAP_S
    if max_gap_s is None and (step_s > gap_s).any():
        gap_s = np.clip(_TIMED_GAP_STEPS * _median_step(step_s, fix_trace), _MIN_GAP_S, _MAX_GAP_S)
    after_gap = np.flatnonzero(step_s > gap_s)
    fixes["is_first"][after_gap[steps_into_m(after_gap) > _PARKED_WITHIN_M]] = True

    fixes["longest_step_m"] = np.inf
    untimed = np.flatnonzero(~(step_s > 0) & ~starts_trace)
    if len(untimed):
        gap_m = _UNTIMED_GAP_STEPS * _median_step(steps_into_m(untimed), fix_trace[untimed])
        fixes["longest_step_m"][untimed] = np.clip(gap_m, _MIN_GAP_M, _MAX_GAP_M)


def _median_step(steps: Array, step_trace: Array) -> Array:
    """For each step, the median of those in its trace that are above 0, or 0 if none is."""
    positive_steps = pd.Series(np.where(steps > 0, steps, np.nan))
    return np.asarray(positive_steps.groupby(step_trace).transform("median").fillna(0))
