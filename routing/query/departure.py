"""Trips during which a timed rule begins or ends.

Weights stand for one moment. So a search starts from the most lenient rules of the time that it may
take, and whatever it then passes while that is banned is closed for the next search.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from routing.arrays import Array
from routing.errors import NoRouteError
from routing.query.job import Job
from routing.query.timetable import Passage, Phases, Timetable
from routing.results.route import Route

Answer = TypeVar("Answer")

_PATIENCE_S = 6 * 3600  # how late a ban may end, for a trip that has no route until then


class _Rules(NamedTuple):
    job: Job
    timetable: Timetable
    phases: Phases

    @classmethod
    def of(cls, job: Job) -> "_Rules":
        assert job.departure
        timetable = job.scenario.engine.timetable
        return cls(job._replace(departure=None), timetable, timetable.phases(job.departure))

    def within(self, duration_s: float) -> Array:
        return self.timetable.levels_within(self.phases, duration_s)

    def under(self, levels: Array) -> Job:
        start = self.job.scenario
        if (levels == self.within(0)[0]).all():
            return self.job
        weigh = self.timetable.weights_under
        return self.job._replace(
            scenario=start.derived(
                ("on the way", levels.tobytes()), lambda: weigh(start.weights, levels)
            )
        )


def lawful(
    job: Job, search: Callable[[Job], Answer], passage: Callable[[Answer], Passage]
) -> Answer:
    """The answer that passes everything at a time when it may. Raises what `search` does."""
    rules = _Rules.of(job)
    try:
        answer = search(rules.job)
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


def is_lawful(job: Job, route: Route, like: Route) -> bool:
    """Whether a route meets no stricter rule than one that is known to be lawful."""
    rules = _Rules.of(job)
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


def doubtful(job: Job, costs: Array, durations_s: Array, search: Callable[[Job], Array]) -> Array:
    """Which of many trips, answered by the rules at departure, need `lawful`.

    `search` gives the costs of them all, with NaN for no route. One that costs the same under the
    strictest and the most lenient rules is in no doubt.
    """
    rules, failed = _Rules.of(job), np.isnan(costs)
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
