"""The times in conditional tags, such as "Mo-Fr 07:00-09:00".

A *time* is a string in OSM's syntax of opening hours, which the package opening-hours-py evaluates.
This module first corrects the usual ways in which mappers depart from that syntax.
"""

import functools
import re
from datetime import datetime, timedelta
from itertools import chain
from typing import Any

from routing.profiles.public_holidays import HolidayRegion
from routing.profiles.vague_times import VAGUE_TIMES, WEEKDAYS, calendar_time

NEGATION = "not "
"""A prefix that turns a time into its opposite, which the syntax itself cannot do."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = "|".join(_MONTHS)
# The names of months, also in those other languages that begin them as English does.
_MONTH_NAMES = (
    "jan(?:uary?|uari|vier|eiro)?|feb(?:ruary?|ruari|rero|braio)?|mar(?:ch|s|zo|ço)?|apr(?:ile?)?|"
    "mayo?|jun(?:e|io?|ho)?|jul(?:y|io?|ho)?|aug(?:ust|usti|ustus)?|sep(?:t|tember|ti?embre)?|"
    "oct(?:ober|obre|ubre)?|nov(?:ember|i?embre|embro)?|dec(?:ember|embre)?"
)
_WEEKDAY = "|".join(WEEKDAYS)
_DAYS = "mon|monday|tues?|tuesday|wed|wednesday|thur?s?|thursday|fri|friday|sat|saturday|sun|sunday"
_SUN = "sunrise|sunset|dawn|dusk"
_CLOCK = r"\d\d:\d\d"
_AFTER_DATES = rf"$|[,;:]| (?:(?:{_WEEKDAY})(?!\[)|PH|\d\d?:)"
_BARE_HOURS = r"\d\d?h?-\d\d?h?"
_ENCLOSED_OFFSET = rf"\( *(?i:{_SUN}) *[+-] *\d[^()-]*\)"

SUN_OFFSET = rf"{_ENCLOSED_OFFSET}(?= *[-–—])|[-–—] *{_ENCLOSED_OFFSET}"
"""The pattern of "(sunset-00:30)" at either end of a range, where the parentheses have a meaning.

On its own, the same text is the range from sunset until half past midnight.
"""


def _numeric_dates(match: re.Match[str]) -> str:
    first_day, first_month, last_day, last_month = map(int, match.groups())
    return f"{_MONTHS[first_month - 1]} {first_day}-{_MONTHS[last_month - 1]} {last_day}"


def _months_from_a_year(match: re.Match[str]) -> str:
    year, first, last = match.groups()
    last_year = int(year) + (_MONTHS.index(last) < _MONTHS.index(first))
    return f"{year} {first}-{last_year} {last}"


def _weeks(match: re.Match[str]) -> str:
    before, first, last = match.groups()
    return f"{before}{first}-53,01-{last}" if int(first) > int(last) else match[0]


def _span_of_days(match: re.Match[str]) -> str:
    first_day, since, last_day, until = match.groups()
    days = (WEEKDAYS * 2)[WEEKDAYS.index(first_day) :]
    if first_day == last_day:
        return f"{first_day} {since}-{until}"
    whole_days = [f"{day} 00:00-24:00" for day in days[1 : days.index(last_day)]]
    last_hours = [] if until == "00:00" else [f"{last_day} 00:00-{until}"]
    return ", ".join([f"{first_day} {since}-24:00", *whole_days, *last_hours])


def _sun_offset(match: re.Match[str]) -> str:
    hours, minutes = divmod(int(match[3]) * (60 if match[4] == "h" else 1), 60)
    return f"{match[1]}{match[2]}{hours:02}:{minutes:02}"


# Patterns and their replacements, applied in this order. Each comment shows what is corrected.
_CORRECTIONS: dict[str, Any] = {
    r'(?<=[\w)])\s*"[^"]*"': "",  # a comment in quotes
    r"\s*[-–—]\s*|\s+to\s+": "-",  # Mo – Fr
    r"\s*([+-])\s*(\d+ days?)\b": r" \1\2",  # PH-1 day
    rf"(?i)\b(?:{_DAYS}|mo|tu|we|th|fr|sa|su)\b": lambda day: day[0][:2].title(),  # monday
    rf"(?i)\b(?:{_MONTH_NAMES})\b": lambda month: month[0][:3].title(),  # march
    rf"(?i)\b(?:{_SUN})\b": lambda event: event[0].lower(),  # Sunset
    rf"(?:(?<=PH) (?={_WEEKDAY})|(?<={_WEEKDAY}) (?=PH))": ",",  # Su PH
    r"(?<=\d)(?:st|nd|rd|th)\b": "",  # Nov 1st
    r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b": lambda iso: (  # 2027-03-01
        f"{iso[1]} {_MONTHS[int(iso[2]) - 1]} {iso[3]}"
    ),
    r"^(\d\d?)\.(0?[1-9]|1[0-2])\.-(\d\d?)\.(0?[1-9]|1[0-2])\.": _numeric_dates,  # 1.11.-31.3.
    rf"^(\d\d?)\.? ?({_MONTH})-(\d\d?)\.? ?({_MONTH})": r"\2 \1-\4 \3",  # 1 Mar-31 Oct
    rf"\b(\d{{4}}) ({_MONTH})-({_MONTH})\b(?! \d\d?\b(?!:))": _months_from_a_year,  # 2026 Nov-Mar
    rf"\b(\d{{4}} (?:{_MONTH}))-(?=\d{{4}} )": r"\1 01-",  # 2027 Mar-2027 Oct
    rf"\b({_MONTH})-(?=(?:{_MONTH}) \d\d?\b(?![-:.h]))": r"\1 01-",  # Nov-Apr 15
    # Oct 15-Apr. The package takes a day beyond the end of a month for its last.
    rf"\b((?:{_MONTH}) \d\d?-(?:\d{{4}} )?(?:{_MONTH}))(?={_AFTER_DATES})": r"\1 31",
    r"(week ?(?:[\d-]+,)*)(\d\d?)-(\d\d?)\b": _weeks,  # week 45-10
    r"\b(\d\d?)[.h]([0-5]\d)\b": r"\1:\2",  # 7.30 and 7h30
    # 0730-1800. A range that begins with 20xx is left alone, as it is one of years.
    r"\b([01]\d|2[1-4])([0-5]\d)-([01]\d|2[0-4])([0-5]\d)\b": r"\1:\2-\3:\4",
    # Mo-Fr 7-18 and 7h-18h
    rf"(?:^|(?<=(?:{_WEEKDAY}|PH) )|(?<=:\d\d,)){_BARE_HOURS}(?:,{_BARE_HOURS})*(?=$|[,;])": (
        lambda hours: re.sub(r"(\d+)h?", r"\1:00", hours[0])
    ),
    r"\b(\d:\d\d)": r"0\1",  # 7:30
    rf"\b({_WEEKDAY}) ({_CLOCK})-({_WEEKDAY}) ({_CLOCK})": _span_of_days,  # Fr 22:00-Mo 05:00
    r"(?<=\() +| +(?=\))": "",  # ( sunset+01:00 )
    rf"({_SUN}) *\+ *": r"\1+",  # sunset + 01:00
    rf"({_SUN})([+-])(\d{{1,3}}) ?(h|min)[a-z]*": _sun_offset,  # sunset+30 min
    # An offset without its parentheses, unless it can be a range, as in sunset-06:00.
    rf"(?<!\()(?:(?:{_SUN})(?:\+{_CLOCK}|-{_CLOCK}(?=-))|(?<=-)(?:{_SUN})-{_CLOCK})": r"(\g<0>)",
}
_PUBLIC_HOLIDAY = re.compile(r"\bPH\b(?: ([+-]\d+) days?)?")
_DAY = timedelta(days=1)


@functools.lru_cache(4096)
def parse_time_condition(text: str) -> str | None:
    """The text in valid syntax, or None if it cannot be read or holds only in school holidays."""
    import opening_hours

    for pattern, replacement in _CORRECTIONS.items():
        text = re.sub(pattern, replacement, text)
    is_decidable = text and '"' not in text and not re.search(r"\bSH\b(?! (?:off|closed))", text)
    # The package must also take the weekdays that `_with_holidays_as_weekdays` puts in.
    forms = text, _PUBLIC_HOLIDAY.sub("Mo[1-1],Tu[1-1]", text)
    return text if is_decidable and all(map(opening_hours.validate, forms)) else None


def depends_on_region(time: str) -> bool:
    """Whether a time refers to public holidays, the sun or a season."""
    return time in VAGUE_TIMES or bool(re.search(f"PH|{_SUN}", time))


def active_periods(
    time: str, region: HolidayRegion | None, start: datetime, end: datetime
) -> list[tuple[datetime, datetime]]:
    """The start and end of each period between two moments during which a time holds.

    The moments are at most two weeks apart. Only a time that `depends_on_region` needs one.
    """
    if time.startswith(NEGATION):
        gaps = active_periods(time.removeprefix(NEGATION), region, start, end)
        moments = [start, *chain.from_iterable(gaps), end]
        spans = zip(moments[::2], moments[1::2], strict=True)
        return [(since, until) for since, until in spans if since < until]
    place = None
    if region:
        time = calendar_time(time, region) if time in VAGUE_TIMES else time
        time = _with_holidays_as_weekdays(time, region, start, end)
        place = (region.lat, region.lon) if re.search(_SUN, time) else None
    hours = _opening_hours(time, place)
    return [
        (since.replace(tzinfo=None), (until or end).replace(tzinfo=None))
        for since, until, state, _ in hours.intervals(start, end)
        if str(state) != "closed"
    ]


def _with_holidays_as_weekdays(
    time: str, region: HolidayRegion, start: datetime, end: datetime
) -> str:
    """A time in which `PH` is replaced by the region's holidays between two moments.

    opening-hours-py takes no calendar but its own, which lacks all states and many countries. So
    each holiday is written as the nth such weekday of its month, which fits wherever `PH` does,
    and matches no other day within four weeks.
    """

    def weekdays(match: re.Match[str]) -> str:
        offset = int(match[1] or 0) * _DAY
        # The hours of the day before the start may run on past midnight.
        days = (start + count * _DAY for count in range(-1, (end - start).days + 2))
        holidays = [day for day in days if (day - offset).date() in region.calendar]
        # A list cannot be empty, so a day after the end stands for none.
        pairs = ((day.weekday(), (day.day + 6) // 7) for day in holidays or [end + 3 * _DAY])
        # After a month, the shorter "We[1]" would be read as a date.
        return ",".join(f"{WEEKDAYS[weekday]}[{nth}-{nth}]" for weekday, nth in pairs)

    return _PUBLIC_HOLIDAY.sub(weekdays, time)


def always_holds(time: str) -> bool:
    """Whether a time holds now and for good, as "24/7" does."""
    return _final_state(time) is True


def never_holds(time: str) -> bool:
    """Whether a time will never hold again, as with the dates of finished road works."""
    return _final_state(time) is False


@functools.lru_cache(4096)
def _final_state(time: str) -> bool | None:
    """Whether a time holds from now on, or None if that may still change."""
    if depends_on_region(time):
        return None
    hours, now = _opening_hours(time.removeprefix(NEGATION), None), datetime.now()
    if hours.next_change(now) is not None:
        return None
    is_closed = bool(hours.is_closed(now))
    return is_closed if time.startswith(NEGATION) else not is_closed


@functools.lru_cache(4096)
def _opening_hours(time: str, place: tuple[float, float] | None) -> Any:
    import opening_hours

    return opening_hours.OpeningHours(time, coords=place, auto_country=False)
