"""When speeds and timed rules change, and the weights between those changes.

A *period* is a span of time in which nothing changes. Hourly speeds and timed rules both go by the
local clock, while a trip goes by real time. They differ on the days when the clocks change, so this
is the one place that turns the first into the second.
"""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

import numpy as np

from routing.engine.engine import Engine
from routing.network.hourly_speeds import WEEK_S, HourlySpeeds
from routing.network.local_time import TripTime, map_zone
from routing.network.timetable import Conditions
from routing.network.weights import Weights, with_duration_factors
from routing.search.graph import FORWARD, NONE
from routing.support.arrays import Array
from routing.support.time_text import DAY_S

Value = TypeVar("Value")

MAX_WINDOW_S = 7 * DAY_S
"""Whatever holds so long after a trip's first period is taken to hold for ever."""

_EPOCH = datetime(1970, 1, 1)
_MONDAY_S = 4 * DAY_S  # The first Monday after the epoch begins then.
_CLOCK_CHANGE_STEP_S = 900  # Clocks change at a whole quarter of an hour.
_MAX_REMEMBERED_DAYS = 1000
# The hourly speeds and all that is remembered for their periods may take about this much memory.
# Reading the speeds leaves memory behind that the process keeps, so they count several times.
_MEMORY_BYTES, _BYTES_PER_BYTE_OF_SPEEDS = 520e6, 2.5
_LEAST_REMEMBERED, _MOST_REMEMBERED = 8, 2000
# Bytes for each period and state. Routes need the period's weights, its window, and two sets of
# link weights for their heuristic. A whole hierarchy makes those within the period quicker still.
_BYTES_WITH_HEURISTIC, _BYTES_WITH_HIERARCHY = 90, 400


class Period(NamedTuple):
    """What holds during a period. Periods that are equal have the same weights."""

    speeds: int
    """A row of the `HourlySpeeds`, or NONE."""
    rules: int
    """A number for the verdicts of all timed rules, or NONE if the network has no such rule."""


USUAL = Period(NONE, NONE)

_PeriodRun = tuple[tuple[Period, ...], tuple[float, ...]]
"""Some periods in a row, and how many seconds after the first one each ends."""


class Timeline:
    """The periods of one router, and what has lately been made for them."""

    def __init__(self, engine: Engine, speeds: HourlySpeeds | None = None) -> None:
        self.speeds = speeds
        self._engine = engine
        self._starts_by_day: dict[int, list[tuple[float, Period]]] = {}
        self._periods_around_day: dict[int, tuple[list[float], list[Period]]] = {}
        self._pairs_by_first_end: dict[tuple[int, float], _PeriodRun] = {}
        self._rules_by_verdicts: dict[bytes, int] = {}
        self._conditions: list[Conditions] = []
        self._remembered: dict[Hashable, tuple[Any, Callable[[Any], int]]] = {}
        self._lock = threading.Lock()
        self.link_weights: WeakValueDictionary[Hashable, Array] = WeakValueDictionary()
        """Those of the windows' heuristics, which neighbouring windows share."""

    @cached_property
    def zone(self) -> tzinfo | None:
        return map_zone(self._engine.network)

    @cached_property
    def has_changes(self) -> bool:
        return len(self._engine.timetable) > 0 or self.speeds is not None

    @cached_property
    def closes_roads(self) -> bool:
        """Whether a trip may have a route at one time, and none at another."""
        has_zero_speed = self.speeds is not None and np.isinf(self.speeds.factors.max(initial=1))
        return bool(len(self._engine.timetable) or has_zero_speed)

    def period_at(self, timestamp: float, direction: int) -> tuple[Period, float]:
        """The period after a moment (FORWARD) or before it, and for how long it lasts that way.

        One that lasts for days is said to end sooner, which only costs a very long trip some time.
        """
        day = int(timestamp // DAY_S)
        bounds, periods = self._periods_around_day.get(day) or self._periods_around(day)
        if direction == FORWARD:
            index = bisect_right(bounds, timestamp)
            return periods[index - 1], bounds[index] - timestamp
        index = bisect_left(bounds, timestamp) - 1
        return periods[index], timestamp - bounds[index]

    def periods_from(self, timestamp: float, direction: int) -> Iterator[tuple[Period, float]]:
        """The periods from a moment on, or back from it, each with the timestamp of its end."""
        while True:
            period, steady_s = self.period_at(timestamp, direction)
            timestamp = round(timestamp + (steady_s if direction == FORWARD else -steady_s), 3)
            yield period, timestamp

    def periods_covering(self, time: TripTime, duration_s: float) -> _PeriodRun:
        """Two periods or more, for a trip of this duration."""
        step_s = time.steady_s if time.direction == FORWARD else -time.steady_s
        first_end = time.direction, round(time.timestamp + step_s, 3)
        pair = self._pairs_by_first_end.get(first_end)
        if pair and time.steady_s + pair[1][1] >= duration_s:
            return pair
        periods, ends = [], []
        for period, end in self.periods_from(time.timestamp, time.direction):
            periods.append(period)
            ends.append(end)
            is_long_enough = abs(end - time.timestamp) >= duration_s
            if len(ends) > 1 and (is_long_enough or abs(end - ends[0]) >= MAX_WINDOW_S):
                break
        run = tuple(periods), tuple(abs(end - ends[0]) for end in ends)
        if len(periods) == 2:
            self._pairs_by_first_end[time.direction, ends[0]] = run
        return run

    def weights_under_rules(self, usual: Weights, period: Period) -> Weights:
        """The weights with a period's bans, but still with the usual speeds."""
        if period.rules == NONE:
            return usual
        return self._engine.timetable.weights_at(usual, self._conditions[period.rules])

    def costs_follow_speeds(self, weights: Weights) -> bool:
        """Whether an edge that takes twice as long at some hour also costs twice as much.

        With speeds by the hour, it does not for a cyclist or a walker who has preferences. Those
        keep them out of fast traffic, so they must stay. If they were weighed against changing
        speeds, a later departure might switch to a quicker way, and arrive earlier.
        """
        about = self._engine.network.about
        if self.speeds and weights.has_preferences and about.is_from_osm and not about.has_motor:
            return False
        return weights.unit == "s" or weights.metric == "free_flow_time"

    def with_factors(self, weights: Weights, factors: Array) -> Weights:
        """The weights under some `duration_factors`."""
        scales_costs = self.costs_follow_speeds(weights)
        network = self._engine.network
        return with_duration_factors(network, weights, factors, scales_costs=scales_costs)

    def duration_factors(self, usual: Weights, period: Period) -> Array:
        """By item, how many times its usual duration it takes during a period.

        `network/sections.py` says what items are. An edge with sections has the least of theirs.
        """
        sections, edge_count = usual.sections, len(usual.edge)
        speeds = self.speeds and self.speeds.cut_like(sections)
        factors = np.ones(edge_count + len(sections), np.float32)
        if speeds:
            factors = speeds.factors_in(period.speeds)
        if period.rules != NONE:
            holding = self._conditions[period.rules]
            items, of_limits = self._engine.timetable.duration_factors(usual, holding)
            if speeds:
                of_limits[speeds.is_measured[items] & (factors[items] != 1)] = 1
            factors[items] *= of_limits
        factors[sections["edge"]] = np.inf
        np.minimum.at(factors, sections["edge"], factors[edge_count:].copy())
        return factors

    def remembered(
        self, key: Hashable, make: Callable[[], Value], size_bytes: Callable[[Value], int]
    ) -> Value:
        """What `make` gave for this key, if that was lately enough. Its size may grow later."""
        with self._lock:
            if entry := self._remembered.pop(key, None):
                self._remembered[key] = entry
                return entry[0]  # type: ignore[no-any-return]
        value = make()
        with self._lock:
            value, _ = self._remembered.setdefault(key, (value, size_bytes))
            entries, total_bytes = list(self._remembered.items()), 0
            for count, (old_key, (old, size_of)) in enumerate(reversed(entries), 1):
                total_bytes += size_of(old)
                is_too_much = total_bytes > self._spare_bytes or count > _MOST_REMEMBERED
                if is_too_much and count > _LEAST_REMEMBERED:
                    del self._remembered[old_key]
        return value

    def forget(self) -> None:
        self._remembered = {}

    @cached_property
    def has_room_for_heuristics(self) -> bool:
        """Whether there are hourly speeds, and memory for a heuristic for each of their periods."""
        return self.speeds is not None and self._has_room(_BYTES_WITH_HEURISTIC)

    @cached_property
    def has_room_for_hierarchies(self) -> bool:
        return self._has_room(_BYTES_WITH_HIERARCHY)

    def _has_room(self, bytes_per_period_and_state: int) -> bool:
        each_bytes = bytes_per_period_and_state * self._engine.network.turns.state_count
        return not self.speeds or len(self.speeds.factors) * each_bytes <= self._spare_bytes

    @property
    def _spare_bytes(self) -> float:
        speed_bytes = self.speeds.factors.nbytes if self.speeds else 0
        return _MEMORY_BYTES - _BYTES_PER_BYTE_OF_SPEEDS * speed_bytes

    def _periods_around(self, day: int) -> tuple[list[float], list[Period]]:
        """The bounds and the periods of a day and its two neighbours. Days are those of UTC."""
        if len(self._starts_by_day) > _MAX_REMEMBERED_DAYS:
            self._starts_by_day, self._periods_around_day = {}, {}
            self._pairs_by_first_end = {}
        starts = [start for each in range(day - 1, day + 2) for start in self._starts_on(each)]
        changes = [next(equal) for _, equal in groupby(starts, itemgetter(1))]
        bounds = [*(timestamp for timestamp, _ in changes), float((day + 2) * DAY_S)]
        around = self._periods_around_day[day] = bounds, [period for _, period in changes]
        return around

    def _starts_on(self, day: int) -> list[tuple[float, Period]]:
        """The timestamps of one day at which something may change, each with what follows."""
        if (remembered := self._starts_by_day.get(day)) is not None:
            return remembered
        zone, starts = self.zone or UTC, []

        def offset_s(timestamp: int) -> int:
            moment = (_EPOCH + timedelta(seconds=timestamp)).replace(tzinfo=UTC).astimezone(zone)
            return round((moment.utcoffset() or timedelta()).total_seconds())

        steps = range(day * DAY_S, (day + 1) * DAY_S, _CLOCK_CHANGE_STEP_S)
        for offset, equal_steps in groupby(steps, offset_s):
            span = list(equal_steps)
            local_starts = self._local_starts(span[0] + offset, len(span) * _CLOCK_CHANGE_STEP_S)
            starts += [(span[0] + after_s, period) for after_s, period in local_starts]
        self._starts_by_day[day] = starts
        return starts

    def _local_starts(self, local_s: int, duration_s: int) -> list[tuple[float, Period]]:
        """As `_starts_on`, in seconds after a time by the local clock, which runs on evenly."""
        timetable, week_s = self._engine.timetable, local_s - _MONDAY_S
        rule_starts_s, rules = np.zeros(1), [NONE]
        if len(timetable):
            since = _EPOCH + timedelta(seconds=local_s)
            rule_starts_s, holding = timetable.periods_after(since, duration_s)
            rules = list(map(self._number_of_rules, holding))
        after_s, rows = rule_starts_s, np.full(len(rule_starts_s), NONE)
        if self.speeds:
            after_s = np.union1d(after_s, (self.speeds.start_s - np.int64(week_s)) % WEEK_S)
            after_s = after_s[after_s < duration_s]
            rows = self.speeds.row_at(week_s + after_s)
        rule_periods = rule_starts_s.searchsorted(after_s, "right") - 1
        starts = zip(after_s.tolist(), rows.tolist(), rule_periods.tolist(), strict=True)
        return [(at_s, Period(row, rules[index])) for at_s, row, index in starts]

    def _number_of_rules(self, holding: Conditions) -> int:
        verdicts = self._engine.timetable.key(holding)
        with self._lock:
            if verdicts not in self._rules_by_verdicts:
                self._rules_by_verdicts[verdicts] = len(self._conditions)
                self._conditions.append(holding)
            return self._rules_by_verdicts[verdicts]
