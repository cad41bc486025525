"""Conditional tags, such as `motor_vehicle:conditional=no @ (Mo-Sa 10:00-19:00)`.

Such a tag is a list of *clauses*, each a value and its condition. A condition on the vehicle's size
is settled at once by the profile. What is left are *times*, in the syntax of opening hours, such
as "Mo-Sa 10:00-19:00". Given the times that are active at some moment, `ConditionalTags` reduces an
element's tags to plain ones, to which the ordinary rules apply.
"""

import operator
import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from routing.profiles import tag_values
from routing.profiles.access import CLOSED, DESTINATION
from routing.profiles.opening_hours import NEGATION, always_holds, never_holds, parse_time_condition
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict

CONDITIONAL_SUFFIX = ":conditional"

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
_WEIGHT_FIELDS = {"weight": "weight_t", "weightrating": "weight_t", "axleload": "axle_load_t"}
_DESTINATION_PURPOSES = ("destination", "delivery", "customers", "customer", "residents")
# A semicolon also occurs within a time, so it ends a clause only if another "@" follows.
_CLAUSE_SEPARATOR = re.compile(r"(?:;|(?<=\)) *,)(?=[^@;()]*@)")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
# On an element with one of these keys, `opening_hours` are those of a business, not of the road.
_BUSINESS_KEYS = ("amenity", "shop", "tourism", "leisure", "route")
_MAX_SIMULTANEOUS_TIMES = 3  # larger combinations are not tried, as their number explodes

OPENING_HOURS_KEYS = ("opening_hours", *_BUSINESS_KEYS)
"""The keys that `ConditionalTags` reads beside the conditional ones."""


class AccessAndSpeed(NamedTuple):
    """How a way, a node or a turn may be passed in one direction."""

    level: int
    """One of the levels in `access.py`."""
    kph: float
    """The speed, or 0 if it cannot be passed."""
    is_pushed: bool = False


Evaluator = Callable[[TagDict], list[AccessAndSpeed]]
"""Applies a profile's rules to plain tags, and returns the result forward and backward."""


class _Clause(NamedTuple):
    key: str
    value: str
    times: frozenset[str]
    """It applies only while all of these are active."""
    is_for_destination: bool
    """Whether it applies only to trips with a purpose there, as in `yes @ delivery`."""
    is_unreadable: bool
    """Whether some part of its condition is not understood, as in `no @ wet`."""


class ConditionalTags:
    """The tags of one element, with their conditions parsed for one profile."""

    times: list[str]
    """Every time that some clause depends on."""
    has_unreadable_clause: bool

    def __init__(self, profile: Profile, tags: TagDict) -> None:
        self._plain_tags: dict[str, str] = {}
        self._clauses: list[_Clause] = []
        for key, text in tags.items():
            if key.endswith(CONDITIONAL_SUFFIX):
                self._clauses += _parse_clauses(profile, key.removesuffix(CONDITIONAL_SUFFIX), text)
            else:
                self._plain_tags[key] = text
        if open_time := _opening_hours_of_road(tags):
            self._clauses.append(
                _Clause(
                    key=profile.access_keys[0],
                    value="no",
                    times=frozenset([NEGATION + open_time]),
                    is_for_destination=False,
                    is_unreadable=False,
                )
            )
        self.times = sorted({time for clause in self._clauses for time in clause.times})
        self.has_unreadable_clause = any(clause.is_unreadable for clause in self._clauses)

    def plain_tags(
        self,
        active_times: Collection[str],
        *,
        for_destination: bool = False,
        with_unreadable: bool = False,
    ) -> TagDict:
        """The tags in force during `active_times`. Of several clauses for a key, the last counts.

        Clauses for destination traffic, and unreadable ones, apply only if they are asked for.
        """
        return self._plain_tags | {
            clause.key: clause.value
            for clause in self._clauses
            if clause.times.issubset(active_times)
            and (for_destination or not clause.is_for_destination)
            and (with_unreadable or not clause.is_unreadable)
        }

    def evaluate(self, evaluator: Evaluator, active_times: Collection[str]) -> list[AccessAndSpeed]:
        """The access and speed, forward and backward, during `active_times`.

        An unreadable clause may restrict, but never permits. A clause for deliveries or the like
        may open the element, but only as far as the level DESTINATION.
        """
        by_direction = evaluator(self.plain_tags(active_times))
        if self.has_unreadable_clause:
            if_in_force = evaluator(self.plain_tags(active_times, with_unreadable=True))
            by_direction = list(map(_stricter, by_direction, if_in_force))
        if any(clause.is_for_destination for clause in self._clauses):
            exceptions = evaluator(self.plain_tags(active_times, for_destination=True))
            for direction, exception in enumerate(exceptions):
                level = max(exception.level, DESTINATION)
                if level < by_direction[direction].level:
                    by_direction[direction] = exception._replace(level=level)
        return by_direction

    def at_any_time(self, evaluator: Evaluator) -> list[AccessAndSpeed]:
        """The access and speed, forward and backward, for a trip without a time of departure.

        What is sometimes banned gets the level DESTINATION, and what is only sometimes allowed
        stays CLOSED. A CLOSED direction still has a speed if it ever opens, so that the network
        keeps it for trips that do have a time.
        """
        permanent_times = [time for time in self.times if always_holds(time)]
        other_times = [time for time in self.times if time not in permanent_times]
        by_direction = self.evaluate(evaluator, permanent_times)
        for count in range(1, _MAX_SIMULTANEOUS_TIMES + 1):
            for times in combinations(other_times, count):
                is_over = any(map(never_holds, times))
                meanwhile = self.evaluate(evaluator, [*permanent_times, *times])
                by_direction = [
                    _allowing_for(usual, temporary, is_over)
                    for usual, temporary in zip(by_direction, meanwhile, strict=True)
                ]
        return by_direction


def _stricter(a: AccessAndSpeed, b: AccessAndSpeed) -> AccessAndSpeed:
    return AccessAndSpeed(max(a.level, b.level), min(a.kph, b.kph), a.is_pushed or b.is_pushed)


def _allowing_for(
    usual: AccessAndSpeed, temporary: AccessAndSpeed, is_over: bool
) -> AccessAndSpeed:
    """What a trip without a time gets, given what holds during some period.

    A period that `is_over` for good restricts nothing.
    """
    level = usual.level
    if not is_over:
        level = max(level, DESTINATION if temporary.level == CLOSED else temporary.level)
    takes_temporary_speed = not usual.kph or (temporary.is_pushed and not is_over)
    return (temporary if takes_temporary_speed else usual)._replace(level=level)


def has_conditions(tags: TagDict) -> bool:
    return "opening_hours" in tags or any(key.endswith(CONDITIONAL_SUFFIX) for key in tags)


def split_clauses(text: str) -> Iterator[tuple[str, str]]:
    """The value and the condition of each clause in the text of a conditional tag."""
    for clause in _CLAUSE_SEPARATOR.split(text[: tag_values.MAX_VALUE_LENGTH]):
        value, _, condition = clause.partition("@")
        yield value.strip(), condition.strip(" ;")


def _opening_hours_of_road(tags: TagDict) -> str | None:
    """The time during which a road or a gate is open, if its `opening_hours` give one."""
    text = tags.get("opening_hours", "").strip()
    return (
        parse_time_condition(text)
        if text and not any(key in tags for key in _BUSINESS_KEYS)
        else None
    )


def _parse_clauses(profile: Profile, key: str, text: str) -> Iterator[_Clause]:
    """The clauses of one conditional tag, without any that the vehicle's size rules out."""
    for value, condition in split_clauses(text):
        times = set()
        is_for_destination = is_unreadable = False
        applies_to_vehicle = True
        for part in _AND.split(condition.replace("(", " ").replace(")", " ").strip()):
            size_matches = _compare_size(profile, part.strip().lower())
            if size_matches is not None:
                applies_to_vehicle &= size_matches
            elif all(
                word.strip() in _DESTINATION_PURPOSES for word in re.split("[;,]", part.lower())
            ):
                is_for_destination = True
            elif time := parse_time_condition(part.strip()):
                times.add(time)
            else:
                is_unreadable = True
        if applies_to_vehicle:
            yield _Clause(key, value, frozenset(times), is_for_destination, is_unreadable)


def _compare_size(profile: Profile, text: str) -> bool | None:
    """Whether the vehicle meets a condition such as `weight>7.5`. None for any other text."""
    if not (match := _COMPARISON.fullmatch(text)):
        return None
    dimension, comparison, limit_text = match.groups()
    if dimension in _WEIGHT_FIELDS:
        size, limit = getattr(profile, _WEIGHT_FIELDS[dimension]), tag_values.weight_t(limit_text)
    else:
        size, limit = getattr(profile, f"{dimension}_m"), tag_values.length_m(limit_text)
    return None if limit is None else bool(_OPERATORS[comparison](size or 0, limit))
