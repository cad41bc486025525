"""Conditional tags, such as `motor_vehicle:conditional=no @ (Mo-Sa 10:00-19:00)`.

Conditions on a vehicle's size are settled by its profile. What is left are *times*, in the syntax
of opening hours, and the tags that hold depend on which of those do.
"""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from itertools import chain, combinations
from typing import NamedTuple

from routing.profiles import tag_values
from routing.profiles.access import CLOSED, DESTINATION, OPEN, TagDict
from routing.profiles.opening_hours import NOT, outlook, read_time
from routing.profiles.profile import Profile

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
_NEXT_CLAUSE = re.compile(r"(?:;|(?<=\)) *,)(?=[^@;()]*@)")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
_BUSINESSES = ("amenity", "shop", "tourism", "leisure", "route")  # whose hours are not the road's
_MOST_TIMES_COMBINED, _MAX_CHARACTERS = 3, 255  # OSM allows no longer value

OPENING_KEYS = ("opening_hours", *_BUSINESSES)
"""Beside the conditional keys, these bear on the time."""


class Passing(NamedTuple):
    """In one direction."""

    level: int
    kph: float
    is_pushed: bool = False


Judge = Callable[[TagDict], list[Passing]]
"""Gives what plain tags stand for, by direction."""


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
        is_road = not any(key in tags for key in _BUSINESSES)
        hours = tags.get("opening_hours", "").strip() if is_road else ""
        if hours and (time := read_time(hours)):
            closing = _Clause(profile.access_keys[0], "no", frozenset([NOT + time]), False, False)
            self._clauses.append(closing)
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

    def verdict(self, judge: Judge, holding: Collection[str]) -> list[Passing]:
        """What cannot be read restricts but never permits. What is for deliveries serves ends."""
        passings = judge(self.tags(holding))
        if self.is_unreadable:
            passings = list(map(_stricter, passings, judge(self.tags(holding, unreadable=True))))
        if any(clause.is_for_trip_ends for clause in self._clauses):
            for side, own in enumerate(judge(self.tags(holding, for_trip_ends=True))):
                if max(own.level, DESTINATION) < passings[side].level:
                    passings[side] = own._replace(level=max(own.level, DESTINATION))
        return passings

    def at_any_time(self, judge: Judge) -> list[Passing]:
        """For a trip without a time. A direction that is CLOSED has a speed if it ever opens.

        What is sometimes banned serves trip ends only, and what is sometimes allowed stays closed.
        """
        always = [time for time in self.times if outlook(time) == {True}]
        passings = self.verdict(judge, always)
        varying = [time for time in self.times if time not in always]
        for some in chain(*(combinations(varying, n + 1) for n in range(_MOST_TIMES_COMBINED))):
            is_past = any(outlook(time) == {False} for time in some)
            for side, own in enumerate(self.verdict(judge, [*always, *some])):
                usual = passings[side]
                if not usual.kph or (own.is_pushed and not is_past):
                    usual = own._replace(level=usual.level)
                level = OPEN if is_past else DESTINATION if own.level == CLOSED else own.level
                passings[side] = usual._replace(level=max(usual.level, level))
        return passings


def _stricter(a: Passing, b: Passing) -> Passing:
    return Passing(max(a.level, b.level), min(a.kph, b.kph), a.is_pushed or b.is_pushed)


def has_conditions(tags: TagDict) -> bool:
    return "opening_hours" in tags or any(key.endswith(SUFFIX) for key in tags)


def split_clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each value, and its condition."""
    for clause in _NEXT_CLAUSE.split(text[:_MAX_CHARACTERS]):
        value, _, condition = clause.partition("@")
        yield value.strip(), condition.strip(" ;")


def _clauses(profile: Profile, key: str, text: str) -> Iterator[_Clause]:
    """Those that can hold for this profile."""
    for value, condition in split_clauses(text):
        times, is_for_trip_ends, is_unreadable, can_hold = set(), False, False, True
        for part in _AND.split(condition.replace("(", " ").replace(")", " ").strip()):
            if (fits := _fits(profile, part.strip().lower())) is not None:
                can_hold &= fits
            elif all(word.strip() in _PURPOSES for word in re.split("[;,]", part.lower())):
                is_for_trip_ends = True
            elif time := read_time(part.strip()):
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
    limit = (tag_values.weight_t if setting.endswith("_t") else tag_values.length_m)(match[3])
    if limit is None:
        return None
    return bool(_OPERATORS[match[2]](getattr(profile, setting) or 0, limit))
