"""Trips during which a timed rule begins or ends.

Weights stand for one moment. So a search starts from the most lenient rules of the time that it may
take, and whatever it then passes while that is banned is closed for the next search.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from routing.engine.context import QueryContext
from routing.errors import NoRouteError
from routing.network.timetable import Passage, Phases, Timetable
from routing.services.route.result import Route
from routing.support.arrays import Array

Answer = TypeVar("Answer")

_PATIENCE_S = 6 * 3600  # how late a ban may end, for a trip that has no route until then


class _Rules(NamedTuple):
    context: QueryContext
    timetable: Timetable
    phases: Phases

    @classmethod
    def of(cls, context: QueryContext) -> "_Rules":
        assert context.departure
        timetable = context.scenario.engine.timetable
        return cls(context._replace(departure=None), timetable, timetable.phases(context.departure))

    def within(self, duration_s: float) -> Array:
        return self.timetable.levels_within(self.phases, duration_s)

    def under(self, levels: Array) -> QueryContext:
        start = self.context.scenario
        if (levels == self.within(0)[0]).all():
            return self.context
        weigh = self.timetable.weights_under
        return self.context._replace(
            scenario=start.derived(
                ("on the way", levels.tobytes()), lambda: weigh(start.weights, levels)
            )
        )


def reroute_until_legal(
    context: QueryContext,
    search: Callable[[QueryContext], Answer],
    passage: Callable[[Answer], Passage],
) -> Answer:
    """The answer that passes everything at a time when it may. Raises what `search` does."""
    rules = _Rules.of(context)
    try:
        answer = search(rules.context)
        rows = rules.within(passage(answer).leave_s.max(initial=0))
        if (rows == rows[0]).all():
            return answer
    except NoRouteError:
        rows = rules.within(_PATIENCE_S)
    levels = rows.min(axis=0)
    while True:
        try:
            answer = search(rules.under(levels))
        except NoRouteError as error:
            raise NoRouteError(f"{error} Or a timed ban is in the way: try another time.") from None
        met = rules.timetable.levels_met(rules.phases, passage(answer))
        if (met <= levels).all():
            return answer
        levels = np.maximum(levels, met)


def is_as_legal(context: QueryContext, route: Route, like: Route) -> bool:
    """Whether a route meets no stricter rule than one that is known to be lawful."""
    rules = _Rules.of(context)
    met, known = (
        rules.timetable.levels_met(rules.phases, passage_of(own)) for own in (route, like)
    )
    return bool((met <= known).all())


def passage_of(route: Route) -> Passage:
    stretches = route.stretches
    leave_s = np.cumsum(stretches["duration_s"])
    walk_s = route.duration_s - stretches["duration_s"].sum()  # to and from the road
    enter_s = leave_s - stretches["duration_s"] + stretches["turn_s"]
    return Passage(stretches["edge"], enter_s, leave_s + walk_s, is_path=True)


def needs_time_check(
    context: QueryContext, costs: Array, durations_s: Array, search: Callable[[QueryContext], Array]
) -> Array:
    """Which of many trips, answered by the rules at departure, need `reroute_until_legal`.

    `search` gives the costs of them all, with NaN for no route. One that costs the same under the
    strictest and the most lenient rules is in no doubt.
    """
    rules, failed = _Rules.of(context), np.isnan(costs)
    in_doubt = np.zeros(costs.shape, bool)
    rows = rules.within(durations_s[~failed].max(initial=0))
    if len(changes := np.flatnonzero((rows != rows[0]).any(axis=1))):
        for levels in (rows.min(axis=0), rows.max(axis=0)):
            if (levels != rows[0]).any():
                in_doubt |= search(rules.under(levels)) != costs
        in_doubt &= durations_s >= rules.phases.start_s[changes[0]]
    if failed.any() and ((levels := rules.within(_PATIENCE_S).min(axis=0)) != rows[0]).any():
        in_doubt |= failed & ~np.isnan(search(rules.under(levels)))
    return in_doubt
