"""Conditional tags, such as `motor_vehicle:conditional=no @ (Mo-Sa 10:00-19:00)`.

Conditions on a vehicle's size are settled by its profile. What is left are *times*, in the syntax
of opening hours, and the tags that hold depend on which of those do.
"""

import functools
import operator
import re
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from itertools import chain, combinations
from typing import Any, NamedTuple

from routing.osm import values
from routing.osm.access import CLOSED, DESTINATION, TagDict
from routing.osm.profiles import Profile

SUFFIX = ":conditional"

_COMPARISON = re.compile(
    r"(?:max)?(weight|weightrating|axleload|length|width|height)\s*([<>]=?|=)\s*(.+)"
)
_OPERATORS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
}
_SETTINGS = {"weight": "weight_t", "weightrating": "weight_t", "axleload": "axle_load_t"}
_PURPOSES = ("destination", "delivery", "customers", "customer", "residents")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_NEXT_CLAUSE = re.compile(r";(?=[^@;()]*@)")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_BARE_HOURS = re.compile(
    r"(?:^|(?<=Mo |Tu |We |Th |Fr |Sa |Su )|(?<=\d,))(\d\d?)h?-(\d\d?)h?(?=$|[,;])"
)
_NEEDS_PLACE = re.compile(r"PH|sun(?:rise|set)|dawn|dusk")
_MOST_TIMES_COMBINED, _MAX_CHARACTERS = 3, 255  # OSM allows no longer value

Judge = Callable[[TagDict], tuple[tuple[int, ...], tuple[float, ...]]]
"""Gives the levels and speeds, by direction, that plain tags stand for."""


class _Clause(NamedTuple):
    key: str
    value: str
    times: frozenset[str]
    is_for_trip_ends: bool
    is_unreadable: bool


class Conditional:
    """The tags of one element, for one profile."""

    def __init__(self, profile: Profile, tags: TagDict) -> None:
        self._plain = {key: value for key, value in tags.items() if not key.endswith(SUFFIX)}
        self._clauses = [
            clause
            for key, text in tags.items()
            if key.endswith(SUFFIX)
            for clause in _clauses(profile, key.removesuffix(SUFFIX), text)
        ]
        self.times = sorted({time for clause in self._clauses for time in clause.times})
        self.is_unreadable = any(clause.is_unreadable for clause in self._clauses)

    def tags(
        self, holding: Collection[str], for_trip_ends: bool = False, unreadable: bool = False
    ) -> TagDict:
        """While these times hold. Of several clauses for a key, the last counts."""
        return self._plain | {
            clause.key: clause.value
            for clause in self._clauses
            if clause.times.issubset(holding)
            and clause.is_for_trip_ends <= for_trip_ends
            and clause.is_unreadable <= unreadable
        }

    def verdict(self, judge: Judge, holding: Collection[str]) -> tuple[list[int], list[float]]:
        """What cannot be read restricts but never permits. What is for deliveries serves ends."""
        usual = judge(self.tags(holding))
        levels, speeds_kph = list(usual[0]), list(usual[1])
        if self.is_unreadable:
            for side, (level, kph) in enumerate(
                zip(*judge(self.tags(holding, unreadable=True)), strict=True)
            ):
                levels[side], speeds_kph[side] = (
                    max(levels[side], level),
                    min(speeds_kph[side], kph),
                )
        if any(clause.is_for_trip_ends for clause in self._clauses):
            for side, (level, kph) in enumerate(zip(*judge(self.tags(holding, True)), strict=True)):
                if max(level, DESTINATION) < levels[side]:
                    levels[side], speeds_kph[side] = max(level, DESTINATION), kph
        return levels, speeds_kph

    def at_any_time(self, judge: Judge) -> tuple[list[int], list[float]]:
        """For a trip without a time. A direction that is CLOSED has a speed if it ever opens.

        What is sometimes banned serves trip ends only, and what is sometimes allowed stays closed.
        """
        always = [time for time in self.times if _outlook(time) == {True}]
        levels, speeds_kph = self.verdict(judge, always)
        varying = [time for time in self.times if time not in always]
        for some in chain(*(combinations(varying, n + 1) for n in range(_MOST_TIMES_COMBINED))):
            is_past = any(_outlook(time) == {False} for time in some)
            for side, (level, kph) in enumerate(
                zip(*self.verdict(judge, [*always, *some]), strict=True)
            ):
                speeds_kph[side] = speeds_kph[side] or kph
                if not is_past:
                    levels[side] = max(levels[side], DESTINATION if level == CLOSED else level)
        return levels, speeds_kph


def has_conditions(tags: TagDict) -> bool:
    return any(key.endswith(SUFFIX) for key in tags)


def split_clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each value, and its condition."""
    for clause in _NEXT_CLAUSE.split(text[:_MAX_CHARACTERS]):
        value, _, condition = clause.partition("@")
        yield value.strip(), condition.strip(" ;")


def periods(
    time: str, place: tuple[float, float], start: datetime, end: datetime
) -> list[tuple[datetime, datetime]]:
    """When a time holds between two moments. The place's lat and lon decide holidays and sunset."""
    hours = _opening_hours(time, place if _NEEDS_PLACE.search(time) else None)
    return [
        (since.replace(tzinfo=None), (until or end).replace(tzinfo=None))
        for since, until, state, _ in hours.intervals(start, end)
        if str(state) != "closed"
    ]


def _clauses(profile: Profile, key: str, text: str) -> Iterator[_Clause]:
    """Those that can hold for this profile."""
    for value, condition in split_clauses(text):
        times, is_for_trip_ends, is_unreadable, can_hold = set(), False, False, True
        for part in _AND.split(condition.replace("(", " ").replace(")", " ").strip()):
            if (fits := _fits(profile, part.strip().lower())) is not None:
                can_hold &= fits
            elif all(word.strip() in _PURPOSES for word in re.split("[;,]", part.lower())):
                is_for_trip_ends = True
            elif time := _time(part.strip()):
                times.add(time)
            else:
                is_unreadable = True
        if can_hold:
            yield _Clause(key, value, frozenset(times), is_for_trip_ends, is_unreadable)


def _fits(profile: Profile, text: str) -> bool | None:
    """Whether a comparison such as `weight>7.5` holds. None if this is none."""
    if not (match := _COMPARISON.fullmatch(text)):
        return None
    setting = _SETTINGS.get(match[1], f"{match[1]}_m")
    limit = (values.weight_t if setting.endswith("_t") else values.length_m)(match[3])
    return (
        None if limit is None else bool(_OPERATORS[match[2]](getattr(profile, setting) or 0, limit))
    )


@functools.lru_cache(4096)
def _time(text: str) -> str | None:
    """In the syntax of opening hours, if it can be read. School holidays cannot."""
    import opening_hours

    text = _ISO_DATE.sub(lambda date: f"{date[1]} {_MONTHS[int(date[2]) - 1]} {date[3]}", text)
    text = _BARE_HOURS.sub(lambda hours: f"{hours[1]:0>2}:00-{hours[2]:0>2}:00", text)
    is_known = text and '"' not in text and not re.search(r"\bSH\b(?! (?:off|closed))", text)
    return text if is_known and opening_hours.validate(text) else None


@functools.lru_cache(4096)
def _outlook(time: str) -> set[bool]:
    """Whether it holds, at any moment from now on."""
    hours, now = _opening_hours(time, None), datetime.now()
    is_settled = not _NEEDS_PLACE.search(time) and hours.next_change(now) is None
    return {not hours.is_closed(now)} if is_settled else {True, False}


@functools.lru_cache(4096)
def _opening_hours(time: str, place: tuple[float, float] | None) -> Any:
    import opening_hours

    return opening_hours.OpeningHours(time, coords=place)
