"""What a user asks of a tour and of each stop, checked and in seconds."""

import contextlib
import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime, time, timedelta
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from routing.errors import InputError, one_of, quoted
from routing.network.timetable import read_departure
from routing.support.arrays import Array

MAX_STOPS = 1000
MAX_VEHICLES = 100
MAX_DAYS = 7

_DAY_S = 24 * 3600
_TIME_OF_DAY = re.compile(r"(\d\d?)[:.h](\d\d)(?::(\d\d))? ?(?:([ap])\.?m\.?)?", re.IGNORECASE)
_DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]\d")

Amounts: TypeAlias = "float | str | Iterable[float | None]"
"""One for all stops, the name of their column, or one for each."""
_Time: TypeAlias = "str | time | datetime | timedelta"
Times: TypeAlias = "_Time | Iterable[_Time | None]"
"""Likewise."""


class TourOptions(NamedTuple):
    """The keywords of `Router.tour`, as they were given."""

    start: Any
    end: Any
    service_minutes: Any
    earliest: Any
    latest: Any
    demand: Any
    vehicles: Any
    capacity: Any
    max_minutes: Any
    seed: Any
    depart_at: Any


class TourProblem(NamedTuple):
    """Times count from the departure.

    Arrays have an item for each stop, and one more for *anywhere*: a stop that asks for nothing
    and is no distance from any other, which stands for an end that is left open.
    """

    start: int
    end: int
    service_s: Array
    earliest_s: Array
    latest_s: Array
    demand: Array
    capacities: Array
    """By vehicle. Infinite if there is no limit."""
    longest_s: float
    departure: datetime | None
    seed: int

    @property
    def anywhere(self) -> int:
        return len(self.demand) - 1

    @property
    def leave_s(self) -> float:
        """When vehicles leave the start."""
        return float(self.earliest_s[self.start] + self.service_s[self.start])

    @property
    def deadline_s(self) -> float:
        """When they must have reached the end."""
        last_service_s = 0 if self.end == self.start else self.service_s[self.end]
        return float(min(self.latest_s[self.end], self.longest_s - last_service_s))

    def clock(self, after_s: float) -> str:
        """A moment, for a message."""
        if self.departure is None:
            return f"minute {after_s / 60:.1f}"
        return f"{self.departure + timedelta(seconds=after_s):%Y-%m-%d %H:%M}"


def read_needs(stops: Any, count: int, wishes: TourOptions) -> TourProblem:
    """`stops` are as they were given, since some wishes may name their columns."""
    if not 2 <= count <= MAX_STOPS:
        raise InputError(f"A tour takes from 2 to {MAX_STOPS:,} stops, not {count:,}.")
    start, end = _ends(wishes, count)
    departure = None if wishes.depart_at is None else read_departure(wishes.depart_at)

    def by_stop(name: str, blank: float, read: Callable[[Any], float]) -> Array:
        given, values = getattr(wishes, name), np.full(count + 1, blank, float)
        for position, value in _each(name, given, stops, count, {start, end}):
            try:
                values[position] = read(value)
            except ValueError as error:
                where, advice = f" at position {position}", str(error)
                if value is given:
                    where, advice = "", f"{error}, or the name of a column of the stops"
                elif isinstance(stops, pd.DataFrame | pd.Series):
                    where = f" in row {stops.index[position]}"
                raise InputError(f"{name} is {quoted(value)}{where}. Give {advice}.") from None
        return values

    earliest_s = by_stop("earliest", -math.inf, lambda value: _after_s(value, departure))
    latest_s = by_stop("latest", math.inf, lambda value: _after_s(value, departure))
    # As in opening hours, 22:00 to 02:00 ends on the next day.
    for position, value in _each("latest", wishes.latest, stops, count, {start, end}):
        if latest_s[position] < earliest_s[position] and _time_of_day_s(value) is not None:
            latest_s[position] += _DAY_S
    if wishes.demand is None and wishes.capacity is not None:
        wishes = wishes._replace(demand=1)
    return TourProblem(
        start=start,
        end=end,
        service_s=by_stop("service_minutes", 0, _duration_s),
        earliest_s=earliest_s.clip(0),
        latest_s=latest_s,
        demand=by_stop("demand", 0, _amount),
        capacities=_capacities(wishes.vehicles, wishes.capacity),
        longest_s=_longest_s(wishes.max_minutes),
        departure=departure,
        seed=_whole("seed", wishes.seed, 0, 2**32 - 1),
    )


def _ends(wishes: TourOptions, count: int) -> tuple[int, int]:
    starts = {"first": 0, "any": count}
    ends = {"start": 0, "last": count - 1, "any": count}
    start, end = one_of("start", wishes.start, starts), one_of("end", wishes.end, ends)
    if (start, end) == ("any", "start"):
        raise InputError("A round trip starts at the first stop. Let it end at 'last' or 'any'.")
    return starts[start], ends[end]


def _each(name: str, given: Any, stops: Any, count: int, ends: set[int]) -> list[tuple[int, Any]]:
    """The positions that have a value. One value for all is not meant for the fixed ends."""
    if isinstance(given, str) and given in getattr(stops, "columns", ()):
        given = stops[given].to_numpy(object)
    elif isinstance(given, pd.Series) and isinstance(stops, pd.DataFrame | pd.Series):
        given = _aligned(name, given, stops.index)
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [None if position in ends else given for position in range(count)]
    values = list(given)
    if isinstance(given, Mapping | set) or len(values) != count:
        raise InputError(
            f"{name} needs one value, a list of one for each of the {count:,} stops, or the name "
            "of their column."
        )
    return [(position, value) for position, value in enumerate(values) if not _is_blank(value)]


def _aligned(name: str, values: pd.Series, index: pd.Index) -> pd.Series:
    if values.index.equals(index):
        return values
    if not (values.index.is_unique and values.index.isin(index).any()):
        raise InputError(f"The index of {name} does not name the stops. Give it theirs, or a list.")
    return values.reindex(index)


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else pd.isna(value) is True


def _amount(value: Any) -> float:
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if 0 <= (amount := float(value)) < math.inf:
            return amount
    raise ValueError("a number from 0 on")


def _duration_s(minutes: Any) -> float:
    if isinstance(minutes, timedelta | np.timedelta64):
        minutes = pd.Timedelta(minutes).total_seconds() / 60
    return _within_limit_s(60 * _amount(minutes))


def _within_limit_s(value_s: float) -> float:
    if abs(value_s) > MAX_DAYS * _DAY_S:
        raise ValueError(f"a time within {MAX_DAYS} days of the departure")
    return value_s


def _after_s(value: Any, departure: datetime | None) -> float:
    """One side of a time window."""
    if isinstance(value, timedelta | np.timedelta64):
        return _within_limit_s(pd.Timedelta(value).total_seconds())
    of_day_s = _time_of_day_s(value)
    has_date = isinstance(value, datetime | np.datetime64) or (
        isinstance(value, str) and _DATE_AND_TIME.match(value.strip())
    )
    if of_day_s is None and not has_date:
        raise ValueError("a time such as '09:30' or '2027-03-01 09:30'")
    if departure is None:
        raise ValueError("the time of departure too (depart_at, --depart-at)")
    if of_day_s is not None:
        return of_day_s - (departure - datetime.combine(departure, time())).total_seconds()
    try:
        return _within_limit_s((read_departure(value) - departure).total_seconds())
    except InputError:
        raise ValueError("the map's local time, without a zone: '2027-03-01 09:30'") from None


def _time_of_day_s(value: Any) -> float | None:
    text = f"{value:%H:%M:%S}" if isinstance(value, time) and not value.tzinfo else value
    if not (isinstance(text, str) and (parts := _TIME_OF_DAY.fullmatch(text.strip()))):
        return None
    hours, minutes, seconds = (int(part or 0) for part in parts.groups()[:3])
    if parts[4] and hours <= 12:
        hours = hours % 12 + (12 if parts[4].lower() == "p" else 0)
    total_s = 3600 * hours + 60 * minutes + seconds
    return total_s if max(minutes, seconds) < 60 and total_s <= _DAY_S else None


def _capacities(vehicles: Any, capacity: Any) -> Array:
    count = None if vehicles is None else _whole("vehicles", vehicles, 1, MAX_VEHICLES)
    if capacity is None:
        return np.full(count or 1, math.inf)
    is_one = isinstance(capacity, str) or not isinstance(capacity, Iterable)
    each = [capacity] * (count or 1) if is_one else list(capacity)
    if not all(isinstance(own, Real) and 0 < float(own) < math.inf for own in each):
        raise InputError(f"capacity is {quoted(capacity)}. Give numbers above 0.")
    if count is not None and len(each) != count:
        raise InputError(f"There are {count} vehicles and {len(each)} capacities. Give one each.")
    _whole("The number of capacities", len(each), 1, MAX_VEHICLES)
    return np.array(each, float)


def _longest_s(max_minutes: Any) -> float:
    try:
        return math.inf if max_minutes is None else _duration_s(max_minutes)
    except ValueError as error:
        raise InputError(f"max_minutes is {quoted(max_minutes)}. Give {error}.") from None


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not (isinstance(value, Integral) and least <= int(value) <= most):
        raise InputError(f"{name} is {quoted(value)}. Give a whole number from {least} to {most}.")
    return int(value)
