"""The part of the week for which each of a table's speeds or factors holds.

A *long* table says that in columns such as `hour` and `weekday`. A *wide* one has a column of
values for each hour. Either way the result is groups of cells, each with its `Times`.
"""

import re
from collections.abc import Iterator
from datetime import time, timedelta
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from routing.errors import InputError, quoted
from routing.network.changes.columns import Quantity, as_numbers, normalized_column_name
from routing.network.hourly_speeds import WEEK_S
from routing.support.arrays import Array
from routing.support.time_text import DAY_S, clock_time_s, plain_text

_HOUR_S = 3600
_NAMES_BY_ROLE = {
    "hour": ("hour", "hours", "hr", "hour_of_day", "time_of_day"),
    "from": ("from", "from_hour", "start_hour", "from_time", "start_time"),
    "until": ("until", "to_hour", "end_hour", "until_hour", "to_time", "end_time"),
    "weekday": ("weekday", "weekdays", "day_of_week", "dayofweek", "dow", "day", "days"),
}
_DAY_NAMES = "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"
_EVERY_DAY = tuple(range(7))
_DAYS_BY_WORD = {
    **dict.fromkeys(["weekday", "weekdays", "workday", "workdays"], _EVERY_DAY[:5]),
    **dict.fromkeys(["weekend", "weekends"], _EVERY_DAY[5:]),
    **dict.fromkeys(["", "all", "daily", "every day"], _EVERY_DAY),
}
_DASH = re.compile(r" ?(?:[-–—]|\bto\b) ?")
_WIDE_HEADER = re.compile(r"(?P<words>\D*)(?P<hours>\d[\d:h.\-– apm]*)")
_WORD_FOR_HOUR = re.compile(r"(^|[ _])(h|hr|hour)$")
_HINTS = {
    "hour": "Give an hour from 0 to 23, or a span such as 07:00-09:30.",
    "from": "Give a time of day, such as 07:30, or a number of hours up to 24.",
    "weekday": "Give a name or a span such as Mon or Mo-Fr, or 0 for Monday to 6 for Sunday.",
}


class Times(NamedTuple):
    """A span of time on some days of the week. It may run on past midnight."""

    days: tuple[int, ...]
    """Those on which it begins, from 0 for Monday."""
    from_s: int
    duration_s: int

    @property
    def bounds_s(self) -> list[int]:
        """When it begins and ends, in seconds after Monday 00:00."""
        starts_s = [day * DAY_S + self.from_s for day in self.days]
        return [at_s % WEEK_S for start in starts_s for at_s in (start, start + self.duration_s)]

    def hold_at(self, week_s: Array) -> Array:
        starts_s = np.array(self.days)[:, None] * DAY_S + self.from_s
        return np.asarray(((week_s - starts_s) % WEEK_S < self.duration_s).any(axis=0))


class TimedCells(NamedTuple):
    """The values of a table that hold at the same times."""

    times: Times
    rows: Array
    """Their positions in the table."""
    values: Array


class WideColumn(NamedTuple):
    days: tuple[int, ...] | None
    span_s: tuple[int, int]
    unit: float
    """The factor from the unit that its header names."""


class TimeColumns(NamedTuple):
    """The columns of a table that say when its values hold."""

    by_role: dict[str, Any]
    """Those of a long table, by "hour", "from", "until" and "weekday"."""
    wide: dict[Any, WideColumn]

    @classmethod
    def among(cls, names: list[Any], quantity: Quantity) -> "TimeColumns | None":
        """None if a table with these columns has values for all times."""
        name_by_plain = {normalized_column_name(name): name for name in names}
        by_role = {}
        for role, choices in _NAMES_BY_ROLE.items():
            if plain := next((choice for choice in choices if choice in name_by_plain), None):
                by_role[role] = name_by_plain[plain]
        if not {"from", "until"} <= set(by_role):
            by_role = {role: by_role[role] for role in ("hour", "weekday") if role in by_role}
        if "month" in name_by_plain and by_role.get("weekday") == name_by_plain.get("day"):
            by_role.pop("weekday", None)  # It is the day of the month.
        wide = {}
        if quantity.columns.keys().isdisjoint(name_by_plain) and set(by_role) <= {"weekday"}:
            wide = {name: column for name in names if (column := _wide_column(name, quantity))}
        return cls(by_role, wide) if by_role or wide else None

    @property
    def names(self) -> list[Any]:
        return [*self.by_role.values(), *self.wide]

    def cells(self, table: Any, values: Array | None) -> Iterator[TimedCells]:
        """The groups of a table's cells. A long table's `values` are by row.

        Raises:
            InputError: A time cannot be read, or has two readings.
        """
        if {"hour", "from"} <= set(self.by_role):
            raise InputError(
                f"The table has the times of its rows both in {quoted(self.by_role['hour'])} and "
                f"in {quoted(self.by_role['from'])}.",
                "Keep one of them.",
            )
        group_of_row, readings = np.zeros(len(table), np.int64), {}
        for role, name in self.by_role.items():
            codes, distinct = table[name].factorize(use_na_sentinel=False)
            readings[role] = codes, _read_cells(role, table[name], codes, list(distinct))
            group_of_row = group_of_row * len(distinct) + codes
        order = np.argsort(
            group_of_row.astype(np.min_scalar_type(group_of_row.max())), kind="stable"
        )
        for rows in np.split(order, np.flatnonzero(np.diff(group_of_row[order])) + 1):
            cell = {role: read[codes[rows[0]]] for role, (codes, read) in readings.items()}
            days, span_s = cell.get("weekday", _EVERY_DAY), cell.get("hour", (0, DAY_S))
            if "from" in cell:
                span_s = cell["from"], cell["until"]
            if not self.wide:
                assert values is not None
                yield TimedCells(_times(days, span_s, table.index[rows[0]]), rows, values[rows])
            for name, column in self.wide.items():
                numbers = as_numbers(table[name])[rows] * column.unit
                is_filled = ~np.isnan(numbers)
                times = _times(column.days or days, column.span_s, name)
                # Columns without blanks share their rows, which for a week saves much memory.
                filled_rows = rows if is_filled.all() else rows[is_filled]
                yield TimedCells(times, filled_rows, numbers[is_filled])


def _times(days: tuple[int, ...], span_s: tuple[int, int], row: Any) -> Times:
    from_s, until_s = span_s
    if from_s == until_s and from_s:
        raise InputError(
            f"The times in row {quoted(row)} end when they begin.",
            "For a whole day, give 00:00 and 24:00.",
        )
    if from_s % _HOUR_S == 0 and until_s % _HOUR_S >= _HOUR_S - 60:  # As in 07:00-07:59.
        until_s += -until_s % _HOUR_S
    return Times(days, from_s % DAY_S, (until_s - from_s) % DAY_S or DAY_S)


def _read_cells(role: str, column: Any, codes: Array, distinct: list[Any]) -> list[Any]:
    read = {"hour": _span_s, "weekday": _days}.get(role, _time_of_day_s)
    readings = [read(cell) for cell in distinct]
    if None in readings:
        code = readings.index(None)
        row = column.index[[(codes == code).argmax()]].tolist()[0]
        raise InputError(
            f"The column {quoted(column.name)} has {quoted(_text(distinct[code]))} in row "
            f"{quoted(row)}.",
            _HINTS.get(role, _HINTS["from"]),
        )
    return readings


def _text(cell: Any) -> str:
    """A cell as plain text, which is empty if it is blank."""
    if isinstance(cell, Real):
        return "" if np.isnan(float(cell)) else f"{float(cell):g}"
    if isinstance(cell, timedelta):
        minutes = round(cell.total_seconds() / 60)
        return f"{minutes // 60}:{minutes % 60:02}"
    if isinstance(cell, time):
        return f"{cell:%H:%M:%S}"
    return "" if str(cell) in ("None", "<NA>", "NaT") else plain_text(str(cell))


def _time_of_day_s(cell: Any) -> int | None:
    """7.5 is half past seven. 7.30 may be that too, or 7.3 hours, so it is refused as a number."""
    text = _text(cell)
    if re.fullmatch(r"\d\d?([.,](0+|5|25|75))?", text):
        hours = float(text.replace(",", "."))
        return round(hours * _HOUR_S) if hours <= 24 else None
    time_s = clock_time_s(text)
    return None if time_s is None else round(time_s)


def _span_s(cell: Any) -> tuple[int, int] | None:
    """The start and the end of an hour, or of a span such as 7-9."""
    ends_s = [_time_of_day_s(part) for part in _DASH.split(_text(cell))]
    match ends_s:
        case [int(from_s), int(until_s)]:
            return from_s, until_s
        case [int(from_s)] if from_s % _HOUR_S == 0 and from_s < DAY_S:
            return from_s, from_s + _HOUR_S
    return None


def _days(cell: Any) -> tuple[int, ...] | None:
    text = _text(cell)
    if text in _DAYS_BY_WORD:
        return _DAYS_BY_WORD[text]
    days: set[int] = set()
    for part in re.split(r" ?[,;/] ?", text):
        match [_day(name) for name in _DASH.split(part)]:
            case [int(day)]:
                days.add(day)
            case [int(first), int(last)]:
                days.update((first + step) % 7 for step in range((last - first) % 7 + 1))
            case _:
                return None
    return tuple(sorted(days))


def _day(text: str) -> int | None:
    """Numbers count from 0 for Monday, as in Python. A 7 shows that they count in another way."""
    if re.fullmatch(r"[0-6](\.0)?", text):
        return int(text[0])
    name = text.rstrip(".")
    days = (day for day, full in enumerate(_DAY_NAMES) if len(name) > 1 and full.startswith(name))
    return next(days, None)


def _wide_column(header: Any, quantity: Quantity) -> WideColumn | None:
    """What a header such as 8, h08, 07:00-09:00, speed_mph_8 or Mon 08:00 says. None for others."""
    parts = _WIDE_HEADER.fullmatch(_text(header))
    if parts is None or (span_s := _span_s(parts["hours"].strip())) is None:
        return None
    prefix = _WORD_FOR_HOUR.sub("", parts["words"].strip(" _"))
    words = normalized_column_name(prefix)
    if not words or words in quantity.columns:
        return WideColumn(None, span_s, quantity.columns.get(words, 1))
    days = _days(prefix)
    return WideColumn(days, span_s, 1) if days else None
