"""Finding and reading the times in a table of fixes."""

import warnings
from collections.abc import Hashable

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.io.tables.numbers import read_decimals
from routing.support.arrays import Array

# The first of these that a table has is its column of times. Case and punctuation do not count.
_TIME_COLUMN_NAMES = (
    "time", "timestamp", "datetime", "times", "timeutc", "utctime", "timestamputc", "gpstime",
    "recordedat", "unixtime", "epoch", "seconds", "ts", "t",
)  # fmt: skip
_LARGEST_UNIX_TIME_S = 1e11  # a greater number counts milliseconds, or something finer still
_SHORTEST_STEP_S = 0.005
_CELLS_TO_SAMPLE = 100
_UNIX_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("s")


def find_time_column(table: pd.DataFrame) -> Hashable | None:
    """The column with a usual name for times, or else the only column of datetimes, or None."""
    columns_by_plain_name = {"".join(words_of(str(name))): name for name in table.columns}
    for plain_name in _TIME_COLUMN_NAMES:
        if plain_name in columns_by_plain_name:
            return columns_by_plain_name[plain_name]  # type: ignore[no-any-return]
    datetime_columns = [name for name, dtype in table.dtypes.items() if dtype.kind == "M"]
    return datetime_columns[0] if len(datetime_columns) == 1 else None


def read_times(cells: pd.Series, column_name: Hashable) -> "pd.Series | None":
    """A column's times as datetimes or as seconds, or None if it is blank.

    A few cells that cannot be read become missing values. If half of them cannot, that is an error.
    """
    if cells.dtype.kind == "M":
        return cells
    if cells.dtype.kind == "m":
        return cells.dt.total_seconds()
    filled = cells[cells.notna() & (cells != "")]
    if filled.empty:
        return None
    if np.isnan(read_decimals(filled.iloc[:_CELLS_TO_SAMPLE])).mean() < 0.5:
        return _in_seconds(pd.Series(read_decimals(cells), cells.index), column_name)
    times = _parse_datetimes(cells, len(filled))
    if times.count() <= len(filled) / 2:
        example = quoted(cells[times.isna()].dropna().iloc[0])
        raise InputError(
            f"The column {quoted(column_name)} holds {example}, which is no time.",
            "Write times as 2027-03-01 08:00:15, or as seconds.",
        )
    return times


def seconds_of(times: pd.Series) -> Array:
    """The result of `read_times` as plain seconds, with NaN for each missing time."""
    if times.dtype.kind == "M":
        epoch = _UNIX_EPOCH if times.dt.tz else _UNIX_EPOCH.tz_localize(None)
        times = (times - epoch).dt.total_seconds()
    return np.asarray(times.to_numpy(float, na_value=np.nan))


def _in_seconds(numbers: pd.Series, column_name: Hashable) -> pd.Series:
    """Seconds, from numbers that count those, or Unix time in any finer unit."""
    seconds = numbers.where(np.isfinite(numbers))
    while seconds.median() > _LARGEST_UNIX_TIME_S:
        seconds /= 1000
    steps_s = seconds.diff().abs()
    if steps_s[steps_s > 0].quantile(0.9) < _SHORTEST_STEP_S:
        raise InputError(
            f"The times in {quoted(column_name)} are too close together to be seconds.",
            "If they are a spreadsheet's days, format them as dates and times.",
        )
    return seconds


def _parse_datetimes(texts: pd.Series, filled_count: int) -> pd.Series:
    """Datetimes in UTC, which is also taken to be the zone of a text that names none."""
    times = pd.to_datetime(texts, errors="coerce", utc=True, format="ISO8601")
    if times.count() > filled_count / 2:
        return times
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pandas warns of each format that it guesses
        readings = [
            pd.to_datetime(texts, errors="coerce", utc=True, dayfirst=is_day_first)
            for is_day_first in (True, False)
        ]
    # Mistaking days for months loses some dates, and spreads the others over the year.
    return min(readings, key=lambda reading: (-reading.count(), reading.max() - reading.min()))
