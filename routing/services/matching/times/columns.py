"""Which columns of a table hold the times of its fixes."""

import re
from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from routing.errors import InputError, quoted
from routing.io.tables.coordinate_names import words_of
from routing.services.matching.times.cells import EARLIEST_UNIX_TIME_S
from routing.services.matching.times.reading import read_times, seconds_of
from routing.services.matching.times.zones import has_local_times, in_zones
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

# The first of these that a table has is its column of times. Case and punctuation do not count.
_USUAL_NAMES = (
    "time", "timestamp", "datetime", "times", "timeutc", "utctime", "timestamputc", "gpstime",
    "recordedat", "unixtime", "epoch", "seconds", "ts", "t",
)  # fmt: skip
# Any other name that matches may be that of the times, if the cells bear it out.
_TIME_NAME = re.compile(
    r"time(?! ?zone)|zeit|tijd|millis|hhmm|elapsed|. at$"
    r"|\b(ts|tst|t|utc|gmt|epoch|unix|clock|when|sec|secs|seconds|heure|hora|ora|tid|aika|czas)\b"
)
_DATE_NAME = re.compile(r"\b(gps|utc)?date\b|\b(day|datum|fecha|data|dato|pvm)\b|ddmm|mmdd")
_ZONE_NAME = re.compile(r"time ?zone|\btz\b|utc ?offset")
# Of several columns, the receiver's own counts, and not that of a server which heard from it.
_RECEIVER_NAME = re.compile(r"gps|gnss|fix|device|location|position|record")
_DATE_PARTS, _CLOCK_PARTS = ("year", "month", "day"), ("hour", "minute", "second")
_CLOCK_IN_CELL = re.compile(r"(?<![\d:])\d\d?:\d\d:\d\d(?!:)")
_MAX_DISORDER = 0.1
_NO_ZONE_KEY, _ZONE_SAMPLE = "names no zone", 100


def find_times(
    table: pd.DataFrame, named: "pd.Series | None", row_trace: Array, notices: list[str]
) -> "pd.Series | None":
    """The time of each row, as a datetime or in seconds, or None if the table has no times.

    They come from the column that the user `named`, or else from one with a usual name, or else
    from any that holds times. Columns that look like times and are not used get a notice.
    """
    table = _with_parts_joined(table.loc[:, ~table.columns.duplicated()])
    words_by_name = {name: " ".join(words_of(str(name))) for name in table.columns}
    date_names = [name for name, words in words_by_name.items() if _DATE_NAME.search(words)]
    zone_names = [name for name, words in words_by_name.items() if _ZONE_NAME.search(words)]

    def read(cells: pd.Series, notices: list[str]) -> "pd.Series | None":
        # A logger may have "UTC date" and "UTC time" beside "local date" and "local time".
        words = set(words_of(str(cells.name)))
        other_names = [name for name in date_names if name != cells.name]
        other_names.sort(key=lambda name: -len(words.intersection(words_by_name[name].split())))
        date_cells = table[other_names[0]] if other_names else None
        times = read_times(cells, date_cells, row_trace, notices)
        if times is not None and other_names and times.dtype.kind != "M":
            notices.append(
                f"The column {quoted(other_names[0])} is not used: the times are seconds."
            )
        if times is not None and times.dtype.kind == "M":
            times = times.copy()
            times.attrs[_NO_ZONE_KEY] = has_local_times(cells.dropna().iloc[:_ZONE_SAMPLE]).any()
        if times is not None and zone_names and table[zone_names[0]].notna().any():
            if times.dtype.kind == "M" and (is_local := has_local_times(cells)).any():
                times.attrs.clear()
                return in_zones(times, is_local, table[zone_names[0]])
            why = "name their own zone" if times.dtype.kind == "M" else "are seconds"
            notices.append(f"The column {quoted(zone_names[0])} is not used: the times {why}.")
        return times

    if named is not None:
        return read(named, notices)
    names_by_letters = {words.replace(" ", ""): name for name, words in words_by_name.items()}
    for letters in _USUAL_NAMES:
        if letters in names_by_letters:
            times = read(table[names_by_letters[letters]], notices)
            if times is not None:
                return times

    likely_names = [
        name
        for name, words in words_by_name.items()
        if _TIME_NAME.search(words) or name in date_names or _begins_with_time(table[name])
    ]
    readings, errors = {}, []
    for name in likely_names:
        try:
            times = read(table[name], [])
        except InputError as error:
            if _has_digits_of_time(table[name]) and name not in date_names:
                errors.append(error)
        else:
            if times is not None and _can_time_fixes(times, row_trace):
                readings[name] = times
    if errors and not readings:
        raise errors[0]
    if not readings and isinstance(table.index, pd.DatetimeIndex):
        return table.index.to_series()
    chosen = _choose(readings, words_by_name) if readings else None
    unused = [name for name in readings or likely_names if name != chosen]
    if unused := [name for name in unused if table[name].notna().any()]:
        notices.append(f"Not used as the times of the fixes: {', '.join(map(quoted, unused))}.")
    return None if chosen is None else read(table[chosen], notices)


def have_dates(times: "pd.Series | None") -> bool:
    """Whether a result of `find_times` has datetimes or Unix times, and not bare seconds."""
    if times is None:
        return False
    return bool(times.dtype.kind == "M" or times.median() >= EARLIEST_UNIX_TIME_S)


def lack_time_zone(times: "pd.Series | None") -> bool:
    """Whether a result of `find_times` has datetimes that count as UTC for want of a zone."""
    if times is None or times.dtype.kind != "M":
        return False
    return bool(times.attrs.get(_NO_ZONE_KEY, times.dt.tz is None))


def _with_parts_joined(table: pd.DataFrame) -> pd.DataFrame:
    """With one column for year, month and day, and one for hour, minute and second."""
    if table.shape[1] < 5:  # there is no room for three parts beside lat and lon
        return table
    by_part = {str(name).lower().removesuffix("s"): name for name in table.columns}
    for short, part in ("min", "minute"), ("sec", "second"):
        with suppress(KeyError):
            by_part.setdefault(part, by_part[short])
    for joined, parts, mark in ("date", _DATE_PARTS, "-"), ("time", _CLOCK_PARTS, ":"):
        if joined not in by_part and all(part in by_part for part in parts):
            names = [by_part[part] for part in parts]
            first, *others = (
                table[name].astype("string").str.replace(r"\.0$", "", regex=True) for name in names
            )
            table = table.drop(columns=names).assign(
                **{joined: first.str.cat(others, sep=mark).array}
            )
    return table


def _begins_with_time(cells: pd.Series) -> bool:
    if cells.dtype.kind in "biuf":
        return False
    return cells.dtype.kind in "Mm" or any(map(_CLOCK_IN_CELL.search, map(str, cells.iloc[:3])))


def _has_digits_of_time(cells: pd.Series) -> bool:
    """Whether it has as many digits as a time of day, unlike a wait of "5 min"."""
    return any(sum(map(str.isdigit, str(cell))) >= len("hmmss") for cell in cells.iloc[:3])


def _can_time_fixes(times: pd.Series, row_trace: Array) -> bool:
    """Whether times can be those of the fixes, unlike a trip's start or the length of each step."""
    time_s = seconds_of(times)
    step_s = pd.Series(time_s).groupby(row_trace).diff().dropna()
    change_s = step_s[step_s != 0]
    if change_s.empty or (change_s % DAY_S == 0).all():
        return False
    if times.dtype.kind == "M" or np.nanmedian(time_s) > EARLIEST_UNIX_TIME_S:
        return True
    is_ordered = min((change_s > 0).mean(), (change_s < 0).mean()) <= _MAX_DISORDER
    return bool(is_ordered and len(change_s) > _MAX_DISORDER * len(step_s))


def _choose(readings: dict[Hashable, pd.Series], words_by_name: dict[Hashable, str]) -> Hashable:
    """The one column to use, among several that could each be the times."""
    seconds = pd.DataFrame({name: seconds_of(times) for name, times in readings.items()})
    dated = [name for name in readings if seconds[name].median() > EARLIEST_UNIX_TIME_S]
    names = dated or list(readings)
    names = [name for name in names if _RECEIVER_NAME.search(words_by_name[name])] or names
    offsets_s = seconds[names].sub(seconds[names[0]], axis=0)
    if (offsets_s.max() - offsets_s.min() > 1).any():
        raise InputError(
            f"The times could be in any of the columns {', '.join(map(quoted, names))}.",
            "Choose one with time= or --time.",
        )
    return names[0]
