"""Times of day and dates, as people type them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache

DAY_S = 24 * 3600

_CLOCK = re.compile(
    r"(?P<hours>\d\d?)"
    r"(?:(?:[:.]| ?h ?|u)(?P<minutes>\d\d)(?:[:.](?P<seconds>\d\d(?:\.\d+)?))?)?"
    r" ?(?:(?P<half>[ap])(?:\.? ?m\.?)?|(?P<unit>h|hrs?|u|uhr|uur|o'clock))?",
    re.ASCII,
)
_CLOCK_WORDS = {"noon": DAY_S // 2, "12 noon": DAY_S // 2, "midday": DAY_S // 2, "midnight": DAY_S}
_DATE_AND_TIME = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(?P<date>\d{1,4}([-/]|\. ?)\d\d?\2\d{1,4}"
    r"|\d\d?\.?[ -][a-z]{3,9}\.?,?[ -]\d{2,4}|[a-z]{3,9}\.? \d\d?,? \d{4})"
    r"\.?(?:(?:,? (?:at )?|t)(?P<time>.+))?",
    re.ASCII,
)
_FORMATS_WITH_MONTH_NAMES = "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"


def nearest_second(moment: datetime) -> datetime:
    """An arrival as it is shown. One that is just in time for 09:00 must not read 08:59."""
    return (moment + timedelta(seconds=0.5)).replace(microsecond=0)


def plain_text(text: str) -> str:
    """In lower case, with digits of ordinary width and one ordinary space between words."""
    return " ".join(unicodedata.normalize("NFKC", text).lower().split())


def clock_time_s(text: str) -> float | None:
    """The seconds since midnight of 09:30, 9.30, 9h30, 9 AM or 24:00. None for any other text.

    A bare number is no time of day, since it may as well count minutes.
    """
    text = plain_text(text)
    parts = _CLOCK.fullmatch(text)
    if parts is None or text.isdecimal():
        return _CLOCK_WORDS.get(text)
    hours, minutes = int(parts["hours"]), int(parts["minutes"] or 0)
    seconds = float(parts["seconds"] or 0)
    if parts["half"] == "a" and hours > 12:
        return None
    if parts["half"] and hours <= 12:
        hours = hours % 12 + (12 if parts["half"] == "p" else 0)
    total_s = 3600 * hours + 60 * minutes + seconds
    return total_s if max(minutes, seconds) < 60 and total_s <= DAY_S else None


@lru_cache(maxsize=256)  # Many routes share one departure, and a short one takes microseconds.
def datetime_readings(text: str, *, needs_time: bool = False) -> Mapping[str, datetime]:
    """What a date, with or without a time of day after it, may mean.

    Returns:
        The readings by the order of their parts: "ymd", "dmy", "mdy", or "named" where the month
        has its name. 01/03/2027 has two readings, and a text that is no date has none.
    """
    parts = _DATE_AND_TIME.fullmatch(plain_text(text))
    if parts is None or (needs_time and not parts["time"]):
        return {}
    time_s = clock_time_s(parts["time"]) if parts["time"] else 0
    if time_s is None:
        return {}
    return {
        order: datetime.combine(day, time()) + timedelta(seconds=time_s)
        for order, day in _date_readings(parts["date"]).items()
        if day.year < date.max.year
    }


def _date_readings(text: str) -> dict[str, date]:
    parts = re.findall(r"\w+", text)
    if not "".join(parts).isdecimal():
        for date_format in _FORMATS_WITH_MONTH_NAMES:
            with suppress(ValueError):
                return {"named": datetime.strptime(" ".join(parts), date_format).date()}
        return {}

    first, second, third = map(int, parts)
    if len(parts[0]) == 4:
        candidates = {"ymd": (first, second, third)}
    else:
        year = 2000 + third if len(parts[2]) == 2 else third
        candidates = {"dmy": (year, second, first)}
        if "." not in text:  # Wherever dates have points, the day comes before the month.
            candidates["mdy"] = year, first, second
    readings = {}
    for order, year_month_day in candidates.items():
        with suppress(ValueError):
            readings[order] = date(*year_month_day)
    return readings
