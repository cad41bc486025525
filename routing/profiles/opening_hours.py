"""Times in the syntax of opening hours, and as mappers write them instead."""

import functools
import re
from datetime import datetime
from itertools import chain
from typing import Any

NOT = "not "
"""In front of a time: whenever that does not hold."""

_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = "|".join(_MONTHS)
_DAYS = "mon|monday|tues?|tuesday|wed|wednesday|thur?s?|thursday|fri|friday|sat|saturday|sun|sunday"
_RESPELLINGS: dict[str, Any] = {
    r'(?<=[\w])\s*"[^"]*"': "",  # a comment
    r"\s*[-–—]\s*": "-",
    rf"(?i)\b(?:{_DAYS}|mo|tu|we|th|fr|sa|su)\b": lambda day: day[0][:2].title(),
    rf"(?i)\b({_MONTH})[a-z]*\b": lambda month: month[1].title(),
    r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b": lambda iso: (
        f"{iso[1]} {_MONTHS[int(iso[2]) - 1]} {iso[3]}"
    ),
    rf"^(\d\d?)\.? ?({_MONTH})-(\d\d?)\.? ?({_MONTH})": r"\2 \1-\4 \3",
    rf"^(\d{{4}} (?:{_MONTH}))-(\d{{4}} (?:{_MONTH}))$": r"\1 01-\2 31",
    r"\b(\d\d?)[.h]([0-5]\d)\b": r"\1:\2",
    r"\b([01]\d|2[1-4])([0-5]\d)-([01]\d|2[0-4])([0-5]\d)\b": r"\1:\2-\3:\4",  # but 20xx is a year
    r"(?:^|(?<=Mo |Tu |We |Th |Fr |Sa |Su )|(?<=\d,))(\d\d?)h?-(\d\d?)h?(?=$|[,;])": r"\1:00-\2:00",
    r"\b(\d:\d\d)": r"0\1",
}
_NEEDS_PLACE = re.compile(r"PH|sun(?:rise|set)|dawn|dusk")


@functools.lru_cache(4096)
def read_time(text: str) -> str | None:
    """In the syntax of opening hours, if it can be read. School holidays cannot."""
    import opening_hours

    for pattern, spelling in _RESPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    is_known = text and '"' not in text and not re.search(r"\bSH\b(?! (?:off|closed))", text)
    return text if is_known and opening_hours.validate(text) else None


def periods(
    time: str, place: tuple[float, float], start: datetime, end: datetime
) -> list[tuple[datetime, datetime]]:
    """When a time holds between two moments. The place's lat and lon decide holidays and sunset."""
    if time.startswith(NOT):
        gaps = periods(time.removeprefix(NOT), place, start, end)
        moments = [start, *chain.from_iterable(gaps), end]
        spans = zip(moments[::2], moments[1::2], strict=True)
        return [(since, until) for since, until in spans if since < until]
    hours = _opening_hours(time, place if _NEEDS_PLACE.search(time) else None)
    return [
        (since.replace(tzinfo=None), (until or end).replace(tzinfo=None))
        for since, until, state, _ in hours.intervals(start, end)
        if str(state) != "closed"
    ]


@functools.lru_cache(4096)
def outlook(time: str) -> set[bool]:
    """Whether it holds, at any moment from now on."""
    hours, now = _opening_hours(time.removeprefix(NOT), None), datetime.now()
    is_settled = not _NEEDS_PLACE.search(time) and hours.next_change(now) is None
    return {hours.is_closed(now) == time.startswith(NOT)} if is_settled else {True, False}


@functools.lru_cache(4096)
def _opening_hours(time: str, place: tuple[float, float] | None) -> Any:
    import opening_hours

    return opening_hours.OpeningHours(time, coords=place)
