"""Cells that hold a time, a time window or a duration, as people and spreadsheets write them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from routing.errors import quoted
from routing.io.tables.numbers import BLANK_WORDS
from routing.io.tables.stop_headers import SECONDS_BY_UNIT
from routing.support.time_text import DAY_S, clock_time_s, datetime_readings, plain_text

# A spreadsheet counts days from the first of these dates. A time without a date gets a placeholder
# date, which is no later than the second.
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_LAST_PLACEHOLDER_DATE = date(1900, 1, 1)
_SERIAL_DATE = re.compile(r"[4-6]\d{4}[.,]\d+")
_DAY_FRACTION = re.compile(r"0[.,]\d+")
_POINTED_CLOCK = re.compile(r"\d\d?\.[0-5]\d")
# An offset west of Greenwich needs its seconds, since "2027-03-01 09:00-12:00" looks like a window.
_ZONED_MOMENT = re.compile(
    r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|\+\d\d:?\d\d|(?<=:\d\d:\d\d)-\d\d:?\d\d)", re.I
)
_CLOCK_DIGITS = re.compile(r"\d\d[0-5]\d")

_ANY_TIME = re.compile(r"any ?(time)?|all day")
_OPENS = re.compile(r"(?:from|after|not before|ab|von|nach|de|dès|après|dalle|desde|van|>=?) ?")
_CLOSES = re.compile(r"(?:by|before|until|till|bis|vor|avant|entro|hasta|voor|tot|<=?) ?")
_RANGE_MARK = re.compile(r"[-\u2010-\u2015~/]|\.\.+| (?:to|until|till|bis|à|a|às|alle|tot|do) ")
_BETWEEN_WINDOWS = re.compile(r"\s*[,;&+|\n]\s*|\s+(?:/|and|or|und|oder|et|ou|y|e|o)\s+")
_CLOCK_DURATION = re.compile(r"(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?")
_AMOUNT_AND_UNIT = re.compile(r"(\d+(?:[.,]\d\d?)?) ?([a-z]+)\.? ?")


class BadValueError(Exception):
    """A value cannot be used. The message is a phrase that says what to give instead.

    The caller knows which column and row it came from, and turns this into an `InputError`.
    """


class ClockTime(NamedTuple):
    """A time of day on a day that is not yet known."""

    since_midnight_s: float


CellTime: TypeAlias = ClockTime | datetime | timedelta


def is_blank(cell: Any) -> bool:
    """Whether a cell is missing, empty, or a word for that such as n/a."""
    if isinstance(cell, str):
        return not cell.strip() or bool(re.match(BLANK_WORDS, cell.strip()))
    return pd.isna(cell) is True


class TimeReader:
    """Reads the times of a table. Where a cell has two readings, the other cells may settle it."""

    def __init__(self, cells: Iterable[Any], near: datetime | None, within: timedelta) -> None:
        """A date that they do not settle is taken to lie `within` so long of `near`."""
        self._near, self._within = near, within
        texts = {str(cell).strip() for cell in cells}
        readings = map(datetime_readings, texts)
        self._date_orders = {order for each in readings if len(each) == 1 for order in each}
        # 0900 shows that 1430 is a time and no count of minutes.
        self._has_clock_digits = any(
            text[0] == "0" for text in filter(_CLOCK_DIGITS.fullmatch, texts)
        )
        # 0.25 is 00:25 beside 9.30, but a quarter of the day beside 0.375.
        pointed = set(filter(_POINTED_CLOCK.fullmatch, texts))
        fractions = set(filter(_DAY_FRACTION.fullmatch, texts))
        self._has_pointed_clocks = bool(pointed - fractions)
        self._has_day_fractions = bool(fractions - pointed)

    def read(self, cell: Any) -> CellTime:
        """The time in a cell that is not blank. Raises `BadValueError` if there is none."""
        if isinstance(cell, timedelta | np.timedelta64):
            return timedelta(seconds=pd.Timedelta(cell).total_seconds())
        if isinstance(cell, np.datetime64):
            cell = pd.Timestamp(cell)
        if isinstance(cell, time) and cell.tzinfo:
            raise BadValueError("the map's local time, or a date with the time and its zone")
        if isinstance(cell, time):
            return _clock_time(cell)
        if isinstance(cell, float | np.floating) and 1 <= cell <= 24:
            raise BadValueError(
                "a time such as '09:30', since the number 9.3 may mean that or 09:18. "
                "With dtype=str, pandas keeps 9.30 as text"
            )
        moment = cell if isinstance(cell, datetime) else self._read_text(str(cell).strip())
        if isinstance(moment, datetime) and moment.date() <= _LAST_PLACEHOLDER_DATE:
            return _clock_time(moment.time())
        return moment

    def _read_text(self, text: str) -> ClockTime | datetime:
        if _DAY_FRACTION.fullmatch(text) and self._is_day_fraction(text):
            return ClockTime(_days_in_whole_minutes(text).total_seconds())
        if _SERIAL_DATE.fullmatch(text):
            return _SPREADSHEET_EPOCH + _days_in_whole_minutes(text)
        if _CLOCK_DIGITS.fullmatch(text) and self._has_clock_digits:
            text = f"{text[:2]}:{text[2:]}"
        if (time_s := clock_time_s(text)) is not None:
            return ClockTime(time_s)
        if readings := datetime_readings(text, needs_time=True):
            return self._settled(readings)
        if _ZONED_MOMENT.fullmatch(text):
            with suppress(ValueError):
                return datetime.fromisoformat(text.upper())
        raise BadValueError("a time such as '09:30' or '2027-03-01 09:30'")

    def _is_day_fraction(self, text: str) -> bool:
        if not _POINTED_CLOCK.fullmatch(text):
            return True
        if self._has_day_fractions == self._has_pointed_clocks:
            raise BadValueError(
                f"a time with a colon, since this may be 00:{text[2:]} or a spreadsheet's "
                "fraction of a day"
            )
        return self._has_day_fractions

    def _settled(self, readings: Mapping[str, datetime]) -> datetime:
        """The one reading that there is, or that the other dates or the nearness leave."""
        moments = set(readings.values())
        like_others = {readings[order] for order in self._date_orders & readings.keys()}
        nearby = {each for each in moments if abs(each - (self._near or each)) <= self._within}
        for candidates in (moments, like_others, nearby):
            if len(candidates) == 1:
                return candidates.pop()
        choices = " or ".join(quoted(f"{moment:%Y-%m-%d %H:%M}") for moment in sorted(moments))
        raise BadValueError(f"{choices}, whichever it means")


def windows_in(cell: Any) -> list[tuple[str | None, str | None]]:
    """The `window_ends` of each window in a cell such as "08:00-12:00, 14:00-17:00"."""
    with suppress(BadValueError):  # A date may have a comma too.
        return [window_ends(cell)]
    return [window_ends(part) for part in _BETWEEN_WINDOWS.split(str(cell).strip())]


def window_ends(cell: Any) -> tuple[str | None, str | None]:
    """The texts of the two ends of 09:00-12:00, 9-12 or "before 10:00". An open end is None."""
    text = plain_text(str(cell))
    if _ANY_TIME.fullmatch(text):
        return None, None
    if (closes := _CLOSES.match(text)) and _is_time(end := text[closes.end() :]):
        return None, end
    if opens := _OPENS.match(text):
        text = text[opens.end() :]
        if _is_time(text):
            return text, None
    # Dates have hyphens too, so each mark is tried.
    for mark in _RANGE_MARK.finditer(text):
        start, end = _with_full_hours(text[: mark.start()].strip(), text[mark.end() :].strip())
        if (start or end) and all(_is_time(side) for side in (start, end) if side):
            return start or None, end or None
    raise BadValueError("a time window, such as '09:00-12:00', 'before 12:00' or 'after 9:00'")


def written_duration_s(cell: Any, unit_s: float | None) -> float | None:
    """The seconds of a timedelta, "5 min", "1h30" or "0:05:00". None if the cell has no unit.

    `unit_s` is the unit that the cell's column names, which tells what 1:30 means.
    """
    if isinstance(cell, timedelta | np.timedelta64):
        return float(pd.Timedelta(cell).total_seconds())
    if not isinstance(cell, str | time):
        return None
    text = plain_text(str(cell))
    if clock := _CLOCK_DURATION.fullmatch(text):
        first, second, seconds = map(float, clock.groups("0"))
        if clock[3] or unit_s == SECONDS_BY_UNIT["h"] or (first == 0 and unit_s is None):
            return 3600 * first + 60 * second + seconds
        raise BadValueError("minutes, or h:mm:ss, since this may be h:mm or mm:ss")
    text = re.sub(r"(?<=h) ?(\d\d)$", r"\1min", text.removeprefix("pt"))
    terms = _AMOUNT_AND_UNIT.findall(text)
    has_known_units = all(unit in SECONDS_BY_UNIT for _, unit in terms)
    if not (terms and has_known_units) or _AMOUNT_AND_UNIT.sub("", text):
        return None
    return sum(float(amount.replace(",", ".")) * SECONDS_BY_UNIT[unit] for amount, unit in terms)


def _clock_time(moment: time) -> ClockTime:
    return ClockTime(3600 * moment.hour + 60 * moment.minute + moment.second)


def _days_in_whole_minutes(text: str) -> timedelta:
    """A spreadsheet's number of days. It is rounded, as 0.3958 stands for 09:30."""
    return timedelta(minutes=round(float(text.replace(",", ".")) * DAY_S / 60))


def _is_time(text: str) -> bool:
    return clock_time_s(text) is not None or bool(datetime_readings(text, needs_time=True))


def _with_full_hours(start: str, end: str) -> tuple[str, str]:
    """The ends of a range, each readable by itself: 9-12 has no minutes, and 1-3 pm one "pm"."""
    if not (start and end):
        return start, end
    is_bare = start.isdecimal() and end.isdecimal()
    start, end = (
        f"{side[:2]}:{side[2:] or '00'}" if side.isdecimal() else side for side in (start, end)
    )
    start_s, end_s = clock_time_s(start), clock_time_s(end)
    if start_s is None or end_s is None:
        return start, end
    if is_bare and end_s < start_s <= DAY_S / 2:
        raise BadValueError("hours up to 24, or am and pm, since 9-5 may end at 05:00 or at 17:00")
    afternoon_s = clock_time_s(f"{start} pm")
    if "p" in end and afternoon_s is not None and afternoon_s <= end_s:
        return f"{start} pm", end
    if "a" in end and afternoon_s is not None and end_s < start_s:  # 10-2 am begins at 22:00.
        return f"{start} {'am' if start_s == afternoon_s else 'pm'}", end
    return start, end
