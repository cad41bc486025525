"""A user's traces, in whatever table they come, as FIX records in the order of travel."""

import warnings
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.locations import as_rows
from routing.services.matching.model import FIX
from routing.support import sphere
from routing.support.arrays import Array

MAX_ACCURACY_M = 200

_TIME_NAMES = (
    "time", "timestamp", "datetime", "times", "timeutc", "utctime", "timestamputc", "gpstime",
    "recordedat", "unixtime", "epoch", "seconds", "ts", "t",
)  # fmt: skip
_LATEST_S = 1e11  # a greater number counts milliseconds, or something finer still
_SHORTEST_STEP_S = 0.005
_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("s")

_ROAD_ERROR_M = 4.0  # a lane is not the centre line, and that is not drawn exactly

# A gap is this many times a trace's usual step, within these limits.
_GAP_STEPS, _GAP_LIMITS_S = 5, (60, 300)
_UNTIMED_GAP_STEPS, _GAP_LIMITS_M = 10, (1000, 5000)
_WAITING_M = 100  # a vehicle that is still this near after a gap has waited


class Traces(NamedTuple):
    table: pd.DataFrame
    """The user's, with a row for each fix."""
    keys: list[Hashable]
    """The columns that tell its traces apart."""
    points: Array
    """By row of the table: lat, lon."""
    times: "pd.Series | None"
    """By row of the table: datetimes, or seconds."""
    trace: Array
    """By row of the table: the number of its trace."""
    fixes: Array
    """Those that have coordinates, trace after trace."""
    rows: Array
    """By fix, its row of the table."""

    def as_times(self, time_s: Array) -> Any:
        """Seconds, in the form in which the user's times came."""
        if self.times is None or self.times.dtype.kind != "M":
            return time_s
        times = pd.to_datetime(np.rint(time_s * 1000), unit="ms", utc=True)
        return times.tz_convert(self.times.dt.tz).array


def read_traces(
    given: Any, accuracy_m: Any, by: Any, time: Hashable | None, max_gap_s: float | None
) -> Traces:
    """The arguments are those of `Router.match`."""
    if not (max_gap_s is None or (isinstance(max_gap_s, Real) and float(max_gap_s) > 0)):
        raise InputError(f"max_gap_s is {quoted(max_gap_s)}. Give a number of seconds above 0.")
    keys = [] if by is None else list(by) if isinstance(by, list | tuple) else [by]
    table, keys = _with_lines_as_points(_as_table(given), keys)
    points = as_rows(table)
    if not isinstance(points, np.ndarray):
        raise InputError(
            f"The trace has the columns {quoted(list(table.columns))}. It needs lat and lon."
        )
    times = _times(table, time)
    time_s = np.full(len(table), np.nan) if times is None else seconds_of(times)
    trace = np.zeros(len(table), np.int64)
    for key in keys:
        codes, names = pd.factorize(column(table, key, "by"), use_na_sentinel=False)
        trace = pd.factorize(trace * len(names) + codes)[0]

    rows = np.flatnonzero((np.abs(points[:, 0]) <= 90) & (np.abs(points[:, 1]) <= 180))
    rows = rows[_travel_order(trace[rows], time_s[rows])]
    fixes = np.zeros(len(rows), FIX)
    fixes["lat"], fixes["lon"], fixes["time_s"] = points[rows, 0], points[rows, 1], time_s[rows]
    fixes["sigma_m"] = np.hypot(_accuracies_m(table, accuracy_m), _ROAD_ERROR_M)[rows]
    fixes["is_first"] = np.diff(trace[rows], prepend=-1) != 0
    _mark_gaps(fixes, trace[rows], max_gap_s)
    return Traces(table, keys, points, times, trace, fixes, rows)


def column(table: pd.DataFrame, name: Hashable, keyword: str) -> pd.Series:
    """A column, or a level of the index."""
    if list(table.columns).count(name) == 1:
        return table[name]
    if name not in list(table.columns) and name in list(table.index.names):
        return table.index.get_level_values(name).to_series(index=table.index)
    raise InputError(
        f"{keyword} is {quoted(name)}, which is not the name of one column among "
        f"{quoted(list(table.columns))}."
    )


def seconds_of(times: pd.Series) -> Array:
    if times.dtype.kind == "M":
        times = (times - (_EPOCH if times.dt.tz else _EPOCH.tz_localize(None))).dt.total_seconds()
    return np.asarray(times.to_numpy(float, na_value=np.nan))


def _as_table(given: Any) -> pd.DataFrame:
    import shapely

    if isinstance(given, shapely.Geometry):
        import geopandas

        given = geopandas.GeoSeries([given], crs=4326)
    if isinstance(given, pd.Series) and hasattr(given, "to_crs"):
        given = given.to_frame("geometry")
    if isinstance(given, pd.DataFrame):
        return given.copy(deep=False)  # results are made from it later, when they are asked for
    try:
        table = pd.DataFrame(given if isinstance(given, np.ndarray | dict) else list(given))
        if isinstance(table.columns, pd.RangeIndex):
            names = ["lat", "lon", "time"][: max(2, table.shape[1])]
            return table.set_axis(names, axis=1) if len(table) else pd.DataFrame(columns=names)
    except (TypeError, ValueError):
        raise InputError(
            f"The trace is {quoted(given)}. Give a file, a table with lat and lon, or rows of "
            "lat, lon and perhaps time."
        ) from None
    return table


def _with_lines_as_points(
    table: pd.DataFrame, keys: list[Hashable]
) -> tuple[pd.DataFrame, list[Hashable]]:
    """Each line of a GeoDataFrame is a trace without times, whose fixes are its points."""
    import shapely

    if getattr(table, "active_geometry_name", None) is None:
        return table, keys
    if not (shapely.get_dimensions(np.asarray(table.geometry.array)) > 0).any():
        return table, keys
    shapes = (table.to_crs(4326) if table.crs else table).geometry
    lines, row = shapely.get_parts(np.asarray(shapes.array), return_index=True)
    xy, line = shapely.get_coordinates(lines, return_index=True)
    own = {key: column(table, key, "by").array.take(row[line]) for key in keys}
    points = {"line": line, "lat": xy[:, 1], "lon": xy[:, 0]}
    return pd.DataFrame(own | points, table.index[row[line]]), [*keys, "line"]


def _times(table: pd.DataFrame, name: Hashable | None) -> "pd.Series | None":
    if name is None:
        plain = {"".join(words_of(str(own))): own for own in table.columns}
        dated = [own for own, kind in table.dtypes.items() if kind.kind == "M"]
        name = next((plain[own] for own in _TIME_NAMES if own in plain), None)
        if name is None and len(dated) == 1:
            name = dated[0]
    if name is None:
        return table.index.to_series() if isinstance(table.index, pd.DatetimeIndex) else None
    values = column(table, name, "time")
    if values.dtype.kind == "M":
        return values
    if values.dtype.kind == "m":
        return values.dt.total_seconds()
    filled = values[values.notna() & (values != "")]
    if filled.empty:
        return None
    if _numbers(filled.iloc[:100]).notna().mean() > 0.5:
        return _as_seconds(_numbers(values), name)
    times = _parsed(values, len(filled))
    if times.count() <= len(filled) / 2:
        raise InputError(
            f"The column {quoted(name)} holds {quoted(values[times.isna()].dropna().iloc[0])}, "
            "which is no time. Write times as 2027-03-01 08:00:15, or as seconds."
        )
    return times


def _numbers(values: pd.Series) -> pd.Series:
    if values.dtype.kind == "O":
        values = values.astype(str).str.replace(",", ".")
    return pd.to_numeric(values, errors="coerce").astype(float)


def _as_seconds(numbers: pd.Series, name: Hashable) -> pd.Series:
    seconds = numbers.where(np.isfinite(numbers))
    while seconds.median() > _LATEST_S:
        seconds /= 1000
    steps_s = seconds.diff().abs()
    if steps_s[steps_s > 0].quantile(0.9) < _SHORTEST_STEP_S:
        raise InputError(
            f"The times in {quoted(name)} are too close together to be seconds. If they are a "
            "spreadsheet's days, format them as dates and times."
        )
    return seconds


def _parsed(texts: pd.Series, filled_count: int) -> pd.Series:
    """In UTC, which is also taken for times without a zone."""
    times = pd.to_datetime(texts, errors="coerce", utc=True, format="ISO8601")
    if times.count() > filled_count / 2:
        return times
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas remarks on each guess
        readings = [
            pd.to_datetime(texts, errors="coerce", utc=True, dayfirst=is_day_first)
            for is_day_first in (True, False)
        ]
    # Mistaking days for months loses some dates, and spreads the others over the year.
    return min(readings, key=lambda own: (-own.count(), own.max() - own.min()))


def _accuracies_m(table: pd.DataFrame, given: float | Sequence[float] | str) -> Array:
    values = column(table, given, "accuracy_m") if isinstance(given, str) else given
    try:
        accuracies_m = np.broadcast_to(np.asarray(values, float), len(table))
        if ((accuracies_m >= 0) & (accuracies_m <= MAX_ACCURACY_M)).all():
            return accuracies_m
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"accuracy_m is {quoted(given)}. Give metres from 0 to {MAX_ACCURACY_M}: one number, or "
        "one for each fix."
    )


def _travel_order(trace: Array, time_s: Array) -> Array:
    """By trace and time. A fix without a time stays behind the one before it in its trace."""
    order = np.argsort(trace, kind="stable")
    trace, time_s = trace[order], time_s[order]
    if np.isnan(time_s).any():
        time_s = pd.Series(time_s).groupby(trace).ffill().fillna(-np.inf).to_numpy()
    if ((time_s[1:] < time_s[:-1]) & (trace[1:] == trace[:-1])).any():
        return np.asarray(order[np.lexsort((time_s, trace))])
    return order


def _mark_gaps(fixes: Array, trace: Array, max_gap_s: float | None) -> None:
    """A gap in time is certain. One in space may be an outlier, so the kernels decide."""
    points, is_first = np.column_stack([fixes["lat"], fixes["lon"]]), fixes["is_first"].copy()
    step_s = np.where(is_first, np.nan, np.diff(fixes["time_s"], prepend=np.nan))

    def steps_m(rows: Array) -> Array:
        return sphere.distance_m(points[rows - 1], points[rows])

    def usual(steps: Array, rows: Array | slice) -> Array:
        moving = pd.Series(np.where(steps > 0, steps, np.nan))
        return np.asarray(moving.groupby(trace[rows]).transform("median").fillna(0))

    gap_s: Any = max_gap_s or _GAP_LIMITS_S[0]
    if max_gap_s is None and (step_s > gap_s).any():
        gap_s = np.clip(_GAP_STEPS * usual(step_s, slice(None)), *_GAP_LIMITS_S)
    late = np.flatnonzero(step_s > gap_s)
    fixes["is_first"][late[steps_m(late) > _WAITING_M]] = True

    fixes["longest_step_m"] = np.inf
    if len(untimed := np.flatnonzero(~(step_s > 0) & ~is_first)):
        usual_m = usual(steps_m(untimed), untimed)
        fixes["longest_step_m"][untimed] = np.clip(_UNTIMED_GAP_STEPS * usual_m, *_GAP_LIMITS_M)
