"""Conditions that name no dates, such as `winter`, `snow` or `school days`.

The calendar settles such a condition only in part: it is surely winter in January, surely not in
July, and April is in doubt. So each has a time when it *may* hold, and a season also has one when
it *surely* does. These are times like those of `opening_hours.py`, with names such as
"maybe winter", for which `calendar_time` gives the dates in a region.
"""

import re
from typing import NamedTuple

from routing.profiles.public_holidays import HolidayRegion

WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")

_SCHOOL_DAYS = "maybe school days"
_TROPICS_DEG = 23.4
# The dates north of the tropics, and those south of them.
_SEASONS = {
    "surely winter": ("Dec-Feb", "Jun-Aug"),
    "maybe winter": ("Oct 15-May 15", "Apr 15-Nov 15"),
    "surely spring": ("Apr-May", "Oct-Nov"),
    "maybe spring": ("Mar-Jun", "Sep-Dec"),
    "surely summer": ("Jun-Aug", "Dec-Feb"),
    "maybe summer": ("Apr-Oct", "Oct-Apr"),
    "surely autumn": ("Oct-Nov", "Apr-May"),
    "maybe autumn": ("Sep-Dec", "Mar-Jun"),
}
VAGUE_TIMES = frozenset([*_SEASONS, _SCHOOL_DAYS])


class VagueTime(NamedTuple):
    possible: str
    """The time outside which the condition does not hold."""
    certain: str | None = None
    """The time during which it does, if there is one."""
    is_weather: bool = False


_WINTRY = "(?:snow(?:y|fall)?|ice|icy|frost|winter)"
_TIMES_BY_PATTERN = {
    "winter(?: ?time| season| months)?": VagueTime("maybe winter", "surely winter"),
    "spring": VagueTime("maybe spring", "surely spring"),
    "summer(?: ?time| season| months)?": VagueTime("maybe summer", "surely summer"),
    "autumn|fall": VagueTime("maybe autumn", "surely autumn"),
    rf"{_WINTRY}(?:(?: ?[,;/] ?| or ){_WINTRY})*": VagueTime("maybe winter", is_weather=True),
    "school[ _-]?(?:days?|hours)": VagueTime(_SCHOOL_DAYS),
}


def split_vague_time(condition: str) -> tuple[VagueTime | None, str]:
    """The vague time that a condition begins or ends with, and the rest, which narrows it.

    For "winter 22:00-06:00" the rest is the hours. A list of rules is left whole, since the word
    may belong to only one of them.
    """
    for pattern, vague_time in _TIMES_BY_PATTERN.items():
        word = rf'"?(?:(?:on|in|during) )?(?:{pattern})"?'
        match = re.fullmatch(rf"(?i){word}(?::? +([^;]+))?|([^;]*?[^;, ]) +{word}", condition)
        if match:
            return vague_time, match[1] or match[2] or ""
    return None, condition


def names_school_days(vague_time: VagueTime) -> bool:
    return vague_time.possible == _SCHOOL_DAYS


def calendar_time(time: str, region: HolidayRegion) -> str:
    """One of `VAGUE_TIMES` in the syntax of opening hours."""
    if time == _SCHOOL_DAYS:
        weekend = region.calendar.weekend
        working_days = (name for day, name in enumerate(WEEKDAYS) if day not in weekend)
        return f"{','.join(working_days)}; PH off"
    if abs(region.lat) < _TROPICS_DEG:  # There the date does not tell what is meant by a season.
        return "24/7" if time.startswith("maybe") else "off"
    northern, southern = _SEASONS[time]
    return northern if region.lat > 0 else southern
