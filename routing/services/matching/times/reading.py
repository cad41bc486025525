"""Reading a column of times, with the dates from another column if it has none itself."""

import numpy as np
import pandas as pd

from routing.errors import InputError
from routing.io.tables.numbers import BLANK_WORDS, read_decimals
from routing.services.matching.times.cells import HOUR_S, as_texts, describe_cell, steps_in_traces
from routing.services.matching.times.dates import read_dates_s
from routing.services.matching.times.digits import (
    are_dates_and_times,
    as_dates_and_clocks,
    read_clock_digits,
    read_counts_s,
)
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

_CELLS_TO_SAMPLE = 100
_UNIX_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("s")
_MAX_DISORDER = 0.1

# Names that stand for several zones, such as CST and IST, are left out, and so are refused.
ZONE_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3,
    "JST": 9, "AEST": 10, "AEDT": 11, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6,
    "PST": -8, "PDT": -7,
}  # fmt: skip
_DATE_AND_CLOCK = (
    r"^(?P<date>.*?)[\sT_,-]*(?<![\d:])"
    r"(?P<hour>\d\d?):(?P<minute>[0-5]?\d)(?::(?P<second>[0-6]?\d(?:[.,]\d+)?))?"
    r"\s*(?:(?P<half>[AP])\.?M\.?)?"
    rf"\s*(?P<zone>{'|'.join(ZONE_HOURS)})?"
    r"\s*(?:(?P<sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?(?:\s*[A-Z]+)?)?"
    r"\s*(?:\(.*\)|\[.*])?(?P<date_after>\s\S*\d.*|(?<=\s)\d.*)?$"
)
# These write a clock with colons, where it has points, hyphens or nothing between its parts.
_OTHER_CLOCKS = r"(^|[\sT_])(\d\d?)[.-](\d\d)[.-](\d\d)$", r"(\d[\sT_])(\d\d)(\d\d)(\d\d)(?!\d)"


def read_times(
    cells: pd.Series, date_cells: "pd.Series | None", row_trace: Array, notices: list[str]
) -> "pd.Series | None":
    """A column's times as datetimes or as seconds, or None if it is blank.

    Text that names no zone is taken as UTC. A time of day without a date counts the seconds since
    its trace's first midnight. A few cells that cannot be read are missing, with a notice.

    Raises:
        InputError: Half of the cells cannot be read, or they have two readings.
    """
    if cells.dtype.kind == "M":
        return cells
    is_filled = np.asarray(cells.notna() & (cells != ""))
    if not is_filled.any():
        return None
    if cells.dtype.kind == "m":
        times = _dated_counts(cells.dt.total_seconds().to_numpy(), date_cells, row_trace)
    elif np.isnan(read_decimals(cells[is_filled].iloc[:_CELLS_TO_SAMPLE])).mean() < 0.5:
        times = _from_numbers(cells, date_cells, row_trace)
    else:
        times = _from_texts(cells, date_cells, row_trace)

    unread = np.flatnonzero(is_filled & times.isna().to_numpy())
    if len(unread):
        unread = unread[~as_texts(cells.iloc[unread]).str.match(BLANK_WORDS).to_numpy(bool)]
    if len(unread) and len(unread) >= times.count():
        raise InputError(
            f"{describe_cell(cells, unread[0])}, which is no time.",
            "Write times as 2027-03-01 08:00:15, perhaps with +01:00 after it, or as seconds.",
        )
    if len(unread):
        notices.append(
            f"Times that cannot be read: {len(unread):,}. {describe_cell(cells, unread[0])}."
        )
    return times if times.count() else None


def seconds_of(times: pd.Series) -> Array:
    """The result of `read_times` as plain seconds, with NaN for each missing time."""
    if times.dtype.kind == "M":
        epoch = _UNIX_EPOCH if times.dt.tz else _UNIX_EPOCH.tz_localize(None)
        times = (times - epoch).dt.total_seconds()
    return np.asarray(times.to_numpy(float, na_value=np.nan))


def _from_numbers(cells: pd.Series, date_cells: "pd.Series | None", row_trace: Array) -> pd.Series:
    numbers = read_decimals(cells)
    numbers = np.where(np.isfinite(numbers), numbers, np.nan)
    if np.isnan(numbers).all():
        return pd.Series(numbers)
    if are_dates_and_times(numbers):
        return _from_texts(cells, None, row_trace, as_dates_and_clocks(cells))
    clock_s = read_clock_digits(cells, numbers, row_trace, has_dates=date_cells is not None)
    if clock_s is not None:
        return _dated_clocks(clock_s, date_cells, row_trace)
    return _dated_counts(read_counts_s(numbers, cells.name), date_cells, row_trace)


def _from_texts(
    cells: pd.Series,
    date_cells: "pd.Series | None",
    row_trace: Array,
    texts: "pd.Series | None" = None,
) -> pd.Series:
    """`texts` stand in for the cells, if those had to be rewritten."""
    if texts is None:
        times = pd.to_datetime(cells, errors="coerce", utc=True, format="ISO8601")
        if times.count() == np.count_nonzero(cells.notna() & (cells != "")):
            return times
        texts = as_texts(cells).str.upper()
    for pattern in _OTHER_CLOCKS:
        texts = texts.str.replace(pattern, r"\1\2:\3:\4", regex=True)
    parts = texts.astype(object).str.extract(_DATE_AND_CLOCK).fillna("")
    hour, minute, second, zone_hour, zone_minute = (
        read_decimals(parts[name])
        for name in ("hour", "minute", "second", "zone_hour", "zone_minute")
    )
    hour = np.where(parts["half"] == "", hour, hour % 12 + 12 * (parts["half"] == "P"))
    clock_s = HOUR_S * hour + 60 * minute + np.nan_to_num(second)
    offset_s = np.where(parts["sign"] == "-", -1, 1) * (
        HOUR_S * np.nan_to_num(zone_hour) + 60 * np.nan_to_num(zone_minute)
    )
    zone_s = np.where(parts["sign"] == "", HOUR_S * parts["zone"].map(ZONE_HOURS), offset_s)
    clock_s -= np.nan_to_num(zone_s)

    dates = (parts["date"] + " " + parts["date_after"]).str.strip()
    if 2 * np.count_nonzero(dates != "") > np.count_nonzero(~np.isnan(clock_s)):
        return _as_datetimes(read_dates_s(dates, cells, clock_s, row_trace) + clock_s)
    may_be_minutes = (hour == 0).any() and not (hour == 23).any() and (parts["half"] == "").all()
    if may_be_minutes and np.isnan(second).all() and date_cells is None:
        raise InputError(
            f"{describe_cell(cells, int(np.nanargmax(clock_s)))}, which may be hours and minutes, "
            "or minutes and seconds.",
            "Write all three, as in 00:15:30.",
        )
    return _dated_clocks(np.where(dates == "", clock_s, np.nan), date_cells, row_trace)


def _dated_clocks(clock_s: Array, date_cells: "pd.Series | None", row_trace: Array) -> pd.Series:
    """Times of day, on their dates if there are any. Without those, the rows show each midnight."""
    if date_cells is None or np.isnan(clock_s).all() or not (as_texts(date_cells) != "").any():
        return pd.Series(clock_s + DAY_S * _midnights_passed(clock_s, row_trace))
    date_s = _dates_in_column_s(date_cells, clock_s, row_trace)
    if 2 * np.count_nonzero(~np.isnan(date_s)) <= np.count_nonzero(~np.isnan(clock_s)):
        raise InputError(
            f"{describe_cell(date_cells, int(np.isnan(date_s).argmax()))}, which is no date.",
            "Write dates as 2027-03-01, or leave that column out.",
        )
    # Some logs give every row the day on which their trace began.
    has_one_date = pd.Series(date_s).groupby(row_trace).transform("nunique").to_numpy() == 1
    return _as_datetimes(
        date_s + clock_s + DAY_S * has_one_date * _midnights_passed(clock_s, row_trace)
    )


def _dated_counts(count_s: Array, date_cells: "pd.Series | None", row_trace: Array) -> pd.Series:
    """Seconds as they are, unless they start again from 0 at midnight or on each date."""
    largest_s = np.nanmax(count_s, initial=0)
    has_dates = date_cells is not None and date_cells.nunique() > 1
    if largest_s > DAY_S or (largest_s < DAY_S - HOUR_S and not has_dates):
        return pd.Series(count_s)
    step_s = steps_in_traces(count_s, row_trace)
    if not ((step_s < 0).any() and (step_s > 0).any()):
        return pd.Series(count_s)
    return _dated_clocks(count_s, date_cells if has_dates else None, row_trace)


def _dates_in_column_s(date_cells: pd.Series, clock_s: Array, row_trace: Array) -> Array:
    # A spreadsheet's dates come with the time 00:00, and pandas makes floats of digits with blanks.
    texts = as_texts(date_cells).str.replace(r"[\sT]\d\d?:\d\d.*$|\.0$", "", regex=True)
    return read_dates_s(texts.str.upper(), date_cells, clock_s, row_trace)


def _midnights_passed(clock_s: Array, row_trace: Array) -> Array:
    """For each row, how many times its trace's clock has gone from about 24:00 to about 00:00."""
    step_s = np.nan_to_num(steps_in_traces(clock_s, row_trace))
    passes_midnight = np.abs(np.abs(step_s) - DAY_S) < HOUR_S
    is_shuffled = ((np.abs(step_s) > HOUR_S) & ~passes_midnight).mean() > _MAX_DISORDER
    if is_shuffled or not passes_midnight.any():
        return np.zeros(len(clock_s))
    days = pd.Series(-np.sign(step_s) * passes_midnight).groupby(row_trace).cumsum()
    return np.asarray(days - days.groupby(row_trace).transform("min"))


def _as_datetimes(unix_time_s: Array) -> pd.Series:
    milliseconds = pd.Series(np.rint(1000 * unix_time_s))
    return pd.to_datetime(milliseconds, errors="coerce", unit="ms", utc=True)
