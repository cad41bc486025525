"""The times in conditional tags, such as "Mo-Fr 07:00-09:00".

A *time* is a string in OSM's syntax of opening hours, which the package opening-hours-py evaluates.
This module first corrects the usual ways in which mappers depart from that syntax.
"""

import functools
import re
from datetime import datetime
from itertools import chain
from typing import Any

NEGATION = "not "
"""A prefix that turns a time into its opposite, which the syntax itself cannot do."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = "|".join(_MONTHS)
_DAYS = "mon|monday|tues?|tuesday|wed|wednesday|thur?s?|thursday|fri|friday|sat|saturday|sun|sunday"
# Patterns and their replacements, applied in this order. Each comment shows what is corrected.
_CORRECTIONS: dict[str, Any] = {
    r'(?<=[\w])\s*"[^"]*"': "",  # a comment in quotes
    r"\s*[-–—]\s*": "-",  # Mo – Fr
    rf"(?i)\b(?:{_DAYS}|mo|tu|we|th|fr|sa|su)\b": lambda day: day[0][:2].title(),  # monday
    rf"(?i)\b({_MONTH})[a-z]*\b": lambda month: month[1].title(),  # march
    r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b": lambda iso: (  # 2027-03-01
        f"{iso[1]} {_MONTHS[int(iso[2]) - 1]} {iso[3]}"
    ),
    rf"^(\d\d?)\.? ?({_MONTH})-(\d\d?)\.? ?({_MONTH})": r"\2 \1-\4 \3",  # 1 Mar-31 Oct
    rf"^(\d{{4}} (?:{_MONTH}))-(\d{{4}} (?:{_MONTH}))$": r"\1 01-\2 31",  # 2027 Mar-2027 Oct
    r"\b(\d\d?)[.h]([0-5]\d)\b": r"\1:\2",  # 7.30 and 7h30
    # 0730-1800. A range that begins with 20xx is left alone, as it is one of years.
    r"\b([01]\d|2[1-4])([0-5]\d)-([01]\d|2[0-4])([0-5]\d)\b": r"\1:\2-\3:\4",
    # Mo-Fr 7-18 and 7h-18h
    r"(?:^|(?<=Mo |Tu |We |Th |Fr |Sa |Su )|(?<=\d,))(\d\d?)h?-(\d\d?)h?(?=$|[,;])": r"\1:00-\2:00",
    r"\b(\d:\d\d)": r"0\1",  # 7:30
}
_DEPENDS_ON_PLACE = re.compile(r"PH|sun(?:rise|set)|dawn|dusk")


@functools.lru_cache(4096)
def parse_time_condition(text: str) -> str | None:
    """The text in valid syntax, or None if it cannot be read or needs school holidays."""
    import opening_hours

    for pattern, replacement in _CORRECTIONS.items():
        text = re.sub(pattern, replacement, text)
    is_decidable = text and '"' not in text and not re.search(r"\bSH\b(?! (?:off|closed))", text)
    return text if is_decidable and opening_hours.validate(text) else None


def active_periods(
    time: str, place: tuple[float, float], start: datetime, end: datetime
) -> list[tuple[datetime, datetime]]:
    """The start and end of each period between two moments during which a time holds.

    `place` is a lat and lon, which decide the public holidays and the hours of daylight.
    """
    if time.startswith(NEGATION):
        gaps = active_periods(time.removeprefix(NEGATION), place, start, end)
        moments = [start, *chain.from_iterable(gaps), end]
        spans = zip(moments[::2], moments[1::2], strict=True)
        return [(since, until) for since, until in spans if since < until]
    hours = _opening_hours(time, place if _DEPENDS_ON_PLACE.search(time) else None)
    return [
        (since.replace(tzinfo=None), (until or end).replace(tzinfo=None))
        for since, until, state, _ in hours.intervals(start, end)
        if str(state) != "closed"
    ]


def always_holds(time: str) -> bool:
    """Whether a time holds now and for good, as "24/7" does."""
    return _final_state(time) is True


def never_holds(time: str) -> bool:
    """Whether a time will never hold again, as with the dates of finished road works."""
    return _final_state(time) is False


@functools.lru_cache(4096)
def _final_state(time: str) -> bool | None:
    """Whether a time holds from now on, or None if that may still change."""
    hours, now = _opening_hours(time.removeprefix(NEGATION), None), datetime.now()
    if _DEPENDS_ON_PLACE.search(time) or hours.next_change(now) is not None:
        return None
    is_closed = bool(hours.is_closed(now))
    return is_closed if time.startswith(NEGATION) else not is_closed


@functools.lru_cache(4096)
def _opening_hours(time: str, place: tuple[float, float] | None) -> Any:
    import opening_hours

    return opening_hours.OpeningHours(time, coords=place)
