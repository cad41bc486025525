"""Conditional tags, such as `motor_vehicle:conditional=no @ (Mo-Sa 10:00-19:00)`.

Such a tag is a list of *clauses*, each a value and its condition. A condition on the vehicle's size
is settled at once by the profile. What is left are *times*, in the syntax of opening hours, such
as "Mo-Sa 10:00-19:00". Given the times that are active at some moment, `ConditionalTags` reduces an
element's tags to plain ones, to which the ordinary rules apply.

A condition is *undecidable* if no map or calendar tells when it holds: it cannot be read, as `wet`
cannot, or it is one of those in `vague_times.py`. While in doubt it restricts, but never permits.
"""

import copy
import operator
import re
from collections.abc import Callable, Collection, Iterator
from itertools import combinations
from typing import NamedTuple

from routing.profiles import tag_values
from routing.profiles.access import CLOSED, DESTINATION
from routing.profiles.access_rules import SIZE_LIMITS
from routing.profiles.opening_hours import (
    NEGATION,
    SUN_OFFSET,
    always_holds,
    never_holds,
    parse_time_condition,
)
from routing.profiles.profile import Profile
from routing.profiles.road_tags import TagDict
from routing.profiles.vague_times import WEEKDAYS, names_school_days, split_vague_time

CONDITIONAL_SUFFIX = ":conditional"

UNDECIDABLE_KEY = "undecidable condition"
"""The importer adds this key to a timed rule whose access an undecidable condition restricts.

Its value is that condition. So a query finds these rules without parsing all the others.
"""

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
_PARENTHESES = re.compile(rf"({SUN_OFFSET})|[()]")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)
# On an element with one of these keys, `opening_hours` are those of a business, not of the road.
_BUSINESS_KEYS = ("amenity", "shop", "tourism", "leisure")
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
    is_for_destination: bool = False
    """Whether it applies only to trips with a purpose there, as in `yes @ delivery`."""
    is_in_doubt: bool = False
    """Whether it may or may not hold during its times, as with `no @ wet`."""
    undecidable_condition: str = ""
    """Its condition as it was written, if that is undecidable at any time of the year."""


class _TimePart(NamedTuple):
    """When one of the parts of a condition that `AND` joins holds."""

    possible: list[str]
    """It may hold only while all of these times are active."""
    certain: list[str] | None
    """It surely holds while all of these are. With None, it never surely does."""
    is_exceptional: bool = False
    """Whether it is the weather or cannot be read, and so is no matter of the calendar."""


class ConditionalTags:
    """The tags of one element, with their conditions parsed for one profile."""

    times: list[str]
    """Every time that some clause depends on."""
    undecidable_conditions: list[str]
    """The undecidable conditions, as they were written."""

    def __init__(self, profile: Profile, tags: TagDict) -> None:
        self._plain_tags: dict[str, str] = {}
        self._clauses: list[_Clause] = []
        for key, text in tags.items():
            if key.endswith(CONDITIONAL_SUFFIX):
                self._clauses += _parse_clauses(profile, key.removesuffix(CONDITIONAL_SUFFIX), text)
            else:
                self._plain_tags[key] = text
        self._times_without_ferry: frozenset[str] = frozenset()
        if open_time := _opening_hours_of_road(tags):
            closed_times = frozenset([NEGATION + open_time])
            if "route" in tags:  # A way that has this key is a ferry, or a train for cars.
                self._times_without_ferry = closed_times
            self._clauses.append(_Clause(profile.access_keys[0], "no", closed_times))
        self.times = sorted({time for clause in self._clauses for time in clause.times})
        conditions = {clause.undecidable_condition for clause in self._clauses}
        self.undecidable_conditions = sorted(conditions - {""})

    def plain_tags(
        self,
        active_times: Collection[str],
        *,
        for_destination: bool = False,
        with_doubtful: bool = False,
    ) -> TagDict:
        """The tags in force during `active_times`. Of several clauses for a key, the last counts.

        Clauses for destination traffic, and those in doubt, apply only if they are asked for.
        """
        return self._plain_tags | {
            clause.key: clause.value
            for clause in self._clauses
            if clause.times.issubset(active_times)
            and (for_destination or not clause.is_for_destination)
            and (with_doubtful or not clause.is_in_doubt)
        }

    def times_to_try(self) -> list[list[str]]:
        """None of the times, each of them alone, and then all of them together."""
        return [[], *([time] for time in self.times), self.times]

    def possible_tags(self, *, for_destination: bool = False) -> Iterator[TagDict]:
        """The plain tags during each of `times_to_try`, without and with the clauses in doubt."""
        for with_doubtful in (False, True):
            for times in self.times_to_try():
                yield self.plain_tags(
                    times, for_destination=for_destination, with_doubtful=with_doubtful
                )

    def at_best(
        self, evaluator: Evaluator, active_times: Collection[str] | None
    ) -> list[AccessAndSpeed]:
        """As `evaluate`, if the undecidable conditions turn out in the traveller's favour.

        With None for the times, it is as `at_any_time`.
        """
        if_false, if_true = copy.copy(self), copy.copy(self)
        if_false._clauses = [clause for clause in self._clauses if not clause.undecidable_condition]
        if_true._clauses = [clause._replace(is_in_doubt=False) for clause in self._clauses]
        outcomes = [
            tags._over_all_times(evaluator)
            if active_times is None
            else tags.evaluate(evaluator, active_times)
            for tags in (if_false, if_true)
        ]
        return [
            min(pair, key=lambda outcome: outcome.level) for pair in zip(*outcomes, strict=True)
        ]

    def at_best_time(self, evaluator: Evaluator) -> list[AccessAndSpeed]:
        """As `evaluate`, with each direction at the time when its access is the most lenient."""
        permanent_times = list(filter(always_holds, self.times))
        outcomes = [
            self.evaluate(evaluator, [*permanent_times, *times])
            for times in self.times_to_try()
            if not any(map(never_holds, times))
        ]
        return [
            min(of_direction, key=lambda outcome: outcome.level)
            for of_direction in zip(*outcomes, strict=True)
        ]

    def evaluate(self, evaluator: Evaluator, active_times: Collection[str]) -> list[AccessAndSpeed]:
        """The access and speed, forward and backward, during `active_times`.

        A clause in doubt may restrict, but never permits. A clause for deliveries or the like
        may open the element, but only as far as the level DESTINATION.
        """
        by_direction = evaluator(self.plain_tags(active_times))
        if self.undecidable_conditions:
            if_in_force = evaluator(self.plain_tags(active_times, with_doubtful=True))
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
        keeps it for trips that do have a time. So it does if it only may be open, so that a route
        can tell that it was diverted.
        """
        by_direction = self._over_all_times(evaluator)
        if not self.undecidable_conditions:
            return by_direction
        return [
            usual if usual.kph else best._replace(level=usual.level)
            for usual, best in zip(by_direction, self.at_best(evaluator, None), strict=True)
        ]

    def _over_all_times(self, evaluator: Evaluator) -> list[AccessAndSpeed]:
        permanent_times = [time for time in self.times if always_holds(time)]
        # Nearly every ferry rests at night. A trip without a time is one while it runs.
        settled_times = {*permanent_times, *self._times_without_ferry}
        other_times = [time for time in self.times if time not in settled_times]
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
    """The time during which a road, a gate or a ferry is open, if its `opening_hours` give one."""
    text = tags.get("opening_hours", "").strip()
    return (
        parse_time_condition(text)
        if text and not any(key in tags for key in _BUSINESS_KEYS)
        else None
    )


def _parse_clauses(profile: Profile, key: str, text: str) -> Iterator[_Clause]:
    """The clauses of one conditional tag, without any that the vehicle's size rules out."""
    for value, condition in split_clauses(text):
        clause, applies_to_vehicle = _Clause(key, value, frozenset()), True
        time_parts = []
        for part in _AND.split(_PARENTHESES.sub(lambda match: match[1] or " ", condition).strip()):
            size_matches = _compare_size(profile, part.strip().lower())
            if size_matches is not None:
                applies_to_vehicle &= size_matches
            elif all(
                word.strip() in _DESTINATION_PURPOSES for word in re.split("[;,]", part.lower())
            ):
                clause = clause._replace(is_for_destination=True)
            else:
                time_parts.append(_read_time(part.strip()))
        # Durations are for an ordinary day, on which a limit for rain or the like does not hold.
        is_exceptional_speed = key.startswith("maxspeed") and any(
            part.is_exceptional for part in time_parts
        )
        if not applies_to_vehicle or is_exceptional_speed:
            continue
        if clause.is_for_destination and key in SIZE_LIMITS and value == "none":
            # Under this key the exception also lifts a limit for one class or direction.
            clause = clause._replace(key=f"{key}:destination")
        yield from _with_times(clause, time_parts, condition)


def _with_times(clause: _Clause, parts: list[_TimePart], condition: str) -> Iterator[_Clause]:
    """The clause for when all parts surely hold, and one in doubt for when they only may."""
    is_decidable = all(part.certain == part.possible for part in parts)
    if not is_decidable:
        is_enclosed = condition.startswith("(") and condition.endswith(")")
        written = condition[1:-1] if is_enclosed and condition.count("(") == 1 else condition
        clause = clause._replace(undecidable_condition=written or "?")
        times = frozenset(time for part in parts for time in part.possible)
        yield clause._replace(times=times, is_in_doubt=True)
    if all(part.certain for part in parts):
        yield clause._replace(
            times=frozenset(time for part in parts for time in part.certain or ())
        )


def _read_time(text: str) -> _TimePart:
    """What the calendar tells of a part of a condition that is neither a size nor a purpose."""
    vague_time, rest = split_vague_time(text)
    time = parse_time_condition(rest)
    if not time and (rest or not vague_time):
        return _TimePart([], None, is_exceptional=True)
    times = [time] if time else []
    if not vague_time:  # The dates of school holidays, as in "Mo-Fr; SH off", are not known.
        return _TimePart(times, None if "SH" in text else times)
    if names_school_days(vague_time) and time and any(day in time for day in WEEKDAYS):
        return _TimePart(times, None)  # It says itself on which weekdays there is school.
    certain = [*times, vague_time.certain] if vague_time.certain else None
    return _TimePart([*times, vague_time.possible], certain, vague_time.is_weather)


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
