"""Whether a ban makes some trips of a query arrive early, and whether one in doubt bears on it.

For that, the query is repeated under the other rules, for a few origins at first, until a figure
differs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from routing.engine.context import QueryContext
from routing.engine.executors import ThreadExecutor
from routing.engine.scenario import Scenario
from routing.snapping.snapped_points import SnappedPoints
from routing.support.arrays import Array
from routing.trips.ban_changes import EARLY_ARRIVAL_NOTICE
from routing.trips.diversions import SOME_TRIPS_AVOID, Doubts
from routing.trips.many_to_many.all_trips import RESTRICTED, Cells
from routing.trips.many_to_many.driver import fill_cells, has_early_trip
from routing.trips.timed_rules import leg_between, passage_of

_FIRST_ORIGINS, _MAX_TRIPS_AT_A_TIME = 16, 4_000_000
# Of the origins whose figures differ, so many are looked at for a trip that shows why.
_MAX_EXAMPLES = 8
# Sums that were added up in another order, and weights that were rounded again, differ this much.
_TOLERANCE = 1e-6


@dataclass
class TimedRuleCheck:
    """A query from some origins to some targets, which can be repeated under other rules."""

    context: QueryContext
    origins: SnappedPoints
    targets: SnappedPoints
    figures_of: Callable[[QueryContext, SnappedPoints], Array]
    """Answers the query for some of the origins, with a row for each. Less must be better."""
    max_cost: float = np.inf
    """No trip that costs more bears on the query."""
    _notices_by_rules: dict[Scenario, list[str]] = field(default_factory=dict)
    _has_early_trip: bool = False
    _on_time_within_s: float = 0
    """No trip that takes at most this long has been found to arrive early."""

    def notices(self, max_duration_s: float) -> list[str]:
        """What to say of the query, if its longest trip takes this long."""
        notices, remembered = [], self._notices_by_rules
        if not (len(self.origins) and len(self.targets)):
            return []
        if not self._has_early_trip and max_duration_s > self._on_time_within_s:
            ends = self.origins, self.targets
            self._has_early_trip = has_early_trip(self.context, *ends, max_duration_s)
            self._on_time_within_s = max_duration_s
        if self._has_early_trip:
            notices.append(EARLY_ARRIVAL_NOTICE)
        for doubts in Doubts.both_kinds(self.context, max_duration_s):
            if doubts.if_open.scenario not in remembered:
                remembered[doubts.if_open.scenario] = self._diversion_notices(doubts)
            notices += remembered[doubts.if_open.scenario]
        return notices

    def _diversion_notices(self, doubts: Doubts) -> list[str]:
        least_costs = np.full(len(self.origins), np.inf)
        np.minimum.at(
            least_costs, self.origins.point_of_snap, doubts.least_costs(self.origins.snaps)
        )
        least_costs += doubts.least_costs(self.targets.snaps).min()
        nearest_first = np.argsort(least_costs)[: np.count_nonzero(least_costs < self.max_cost)]
        for points, gain in self._gains(doubts.if_open, nearest_first):
            for point in points[(gain > 0).any(axis=1)][:_MAX_EXAMPLES]:
                if notices := self._example_notices(doubts, self.origins.take(np.array([point]))):
                    return notices
        return []

    def _gains(self, other_rules: QueryContext, points: Array) -> Iterator[tuple[Array, Array]]:
        """Some points at a time, and the sign of what each figure gains under the other rules."""
        step = max(_FIRST_ORIGINS, _MAX_TRIPS_AT_A_TIME // len(self.targets))
        for batch in np.split(points, range(_FIRST_ORIGINS, len(points), step)):
            if len(batch):
                origins = self.origins.take(batch)
                old, new = (
                    np.nan_to_num(self.figures_of(context, origins), nan=np.inf, posinf=np.inf)
                    for context in (self.context, other_rules)
                )
                is_same = np.isclose(old, new, rtol=_TOLERANCE)
                yield batch, np.where(is_same, 0, np.where(new < old, 1, -1))

    def _example_notices(self, doubts: Doubts, origin: SnappedPoints) -> list[str]:
        """Those of the shortest diverted trip from an origin, which any query is concerned with."""
        taken = all_trips(self.context, origin, self.targets)
        costs_if_open = all_trips(doubts.if_open, origin, self.targets).figures[0, 0]
        # A trip that passes through a restricted road anyway has a notice of its own.
        is_diverted = (taken.flags[0] & RESTRICTED == 0) & np.isfinite(costs_if_open)
        is_diverted &= ~(taken.figures[0, 0] <= costs_if_open * (1 + _TOLERANCE))
        if not is_diverted.any():
            return []
        target = np.where(is_diverted, costs_if_open, np.inf).argmin()
        leg = leg_between(
            doubts.if_open, origin.snaps[0].tobytes() + self.targets.snaps[target].tobytes()
        )
        if leg is None:
            return []
        return doubts.notices(passage_of(leg.stretches, leg.duration_s), opening=SOME_TRIPS_AVOID)


def longest(figures: Array) -> float:
    """The greatest of some trips' durations or costs, which are NaN where there is no route."""
    return float(np.fmax.reduce(figures, axis=None, initial=0))


def max_cost_within(context: QueryContext, duration_s: float) -> float:
    """What a trip that takes this long may cost, without penalties."""
    scenario = context.scenario
    is_plain_time = scenario.weights.unit == "s" and not scenario.weights.has_preferences
    return duration_s if is_plain_time else np.inf


def all_trips(context: QueryContext, origins: SnappedPoints, targets: SnappedPoints) -> Cells:
    """The matrix between points that have been snapped."""
    cells = Cells.empty(context, len(origins), len(targets))
    return fill_cells(cells, context, origins, targets, ThreadExecutor())
